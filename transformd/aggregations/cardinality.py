"""`cardinality`: how many distinct values there are."""

from typing import ClassVar

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.base import Metric, Node, Output
from transformd.aggregations.figures import counted
from transformd.aggregations.scope import Scope
from transformd.aggregations.states import Opaque, Rows
from transformd.expressions.sources import Wanted
from transformd.expressions.types import Type
from transformd.expressions.values import Values, sort_terms
from transformd.sql import Expr


class DistinctCount(Opaque):
    sql_type = Type.INTEGER.value

    def __init__(self, values: Values) -> None:
        self.values = values
        self.signature = f"distinct count({values.signature})"

    def aggregate(self, rows: Rows) -> Expr:
        value, kind = self.values.one, self.values.type
        if kind is Type.POINT:  # points have no equality
            value, kind = sql.cast(value, "text"), Type.TEXT
        if kind is Type.TEXT:  # bytes sort much faster than a language does
            (value,) = sort_terms(value, kind)
        return rows.only(sql.template("count(DISTINCT {})", value))


class Cardinality(Metric):
    type_name = "cardinality"
    wants: ClassVar[Wanted] = "any"

    precision_threshold: int | None = None
    execution_hint: str | None = None

    def measure(self, scope: Scope, values: Values) -> Node:
        count = scope.state(DistinctCount(values))
        return counted(Output.of(sa.func.coalesce(count, 0), Type.INTEGER))
