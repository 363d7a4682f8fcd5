"""Elasticsearch queries, as conditions on a row."""

from typing import Any

from transformd import sql
from transformd.expressions.fields import Fields
from transformd.expressions.values import Condition
from transformd.options import Options


class Query(Options):
    term: dict[str, Any]

    def condition(self, fields: Fields) -> Condition:
        ((name, wanted),) = self.term.items()
        matches = fields.values(name).any(lambda value: value == sql.literal(wanted))
        return Condition(matches, fields.signature(self.written()))
