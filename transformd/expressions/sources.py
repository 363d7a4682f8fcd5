"""The options by which an aggregation says where its values come from."""

import json
from typing import Literal, Self

from pydantic import model_validator

from transformd import sql
from transformd.errors import Invalid, at
from transformd.expressions.fields import Fields
from transformd.expressions.times import EpochFormat
from transformd.expressions.types import Type
from transformd.expressions.values import Values, json_boolean, json_number, json_text
from transformd.options import Options, refusal

Wanted = Literal["any", "numbers", "times", "ordered"]
"""`ordered` is times if they are times, else numbers."""


class ValueSource(Options):
    field: str | None = None
    sql: str | None = None
    missing: str | int | float | bool | None = None
    value_type: Literal["string", "long", "double", "boolean", "date"] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.sql is not None and self.field is not None:
            raise refusal('"sql" stands in place of "field"; keep one', "sql")
        return self

    def values(
        self,
        fields: Fields,
        wanted: Wanted = "any",
        inherited: Values | None = None,
        epoch: EpochFormat | None = None,
    ) -> Values:
        """`inherited` serves when no source is named."""
        with at("sql" if self.sql is not None else "field"):
            if self.sql is not None:
                values = fields.from_sql(self.sql)
            elif self.field is not None:
                as_time = wanted == "times"
                values = fields.time(self.field, epoch) if as_time else fields.values(self.field)
            elif inherited is not None:
                values = inherited
            else:
                raise Invalid('say which values to use, with "field", "script" or "sql"')
            values = self._converted(values)
            if wanted == "times":
                values = values.instants()
            elif wanted == "numbers" or (wanted == "ordered" and not values.type.is_time):
                values = values.numbers()
        if self.missing is None:
            return values
        text = json.dumps(self.missing)
        default = text if values.type is Type.JSON else self.missing
        return values.or_else(sql.literal(default), text)

    def _converted(self, values: Values) -> Values:
        if values.type is not Type.JSON or self.value_type is None:
            return values
        if self.value_type == "date":
            return values.instants()
        read, to = {
            "string": (json_text, Type.TEXT),
            "long": (lambda value: sql.cast(json_number(value), "bigint"), Type.INTEGER),
            "double": (lambda value: sql.cast(json_number(value), "float8"), Type.FLOAT),
            "boolean": (json_boolean, Type.BOOLEAN),
        }[self.value_type]
        return values.map(read, to, self.value_type)
