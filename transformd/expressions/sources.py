"""The options by which an aggregation says where its values come from."""

import json
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

import sqlalchemy as sa
from pydantic import model_validator

from transformd import sql
from transformd.errors import Invalid, at
from transformd.expressions import addresses, constants, jsonb
from transformd.expressions.constants import Constant
from transformd.expressions.epochs import EpochFormat, from_number
from transformd.expressions.fields import Fields
from transformd.expressions.painless import arithmetic, operands
from transformd.expressions.scripts import Script
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.options import Options, refusal
from transformd.sql import Expr
from transformd.time import instants
from transformd.time.datemath import parse_date
from transformd.time.zones import zone

Wanted = Literal["any", "numbers", "times", "addresses", "ordered"]
"""`ordered` is times if they are times, else numbers."""
DEFAULT = "or"
"""In a signature: `missing`, with its value as the constant."""
_VALUE_TYPES = {
    "string": Type.TEXT,
    "long": Type.INTEGER,
    "double": Type.FLOAT,
    "number": Type.FLOAT,
    "boolean": Type.BOOLEAN,
    "ip": Type.IP,
}


class ValueSource(Options):
    field: str | None = None
    sql: str | None = None
    script: Script | None = None
    params: dict[str, Any] | None = None
    """The script's, in the older place."""
    missing: Constant | None = None
    value_type: Literal["string", "long", "double", "number", "boolean", "date", "ip"] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.sql is not None and self.field is not None:
            raise refusal('"sql" stands in place of "field"; keep one', "sql")
        if self.params is not None and self.script is None:
            raise refusal('"params" belongs to a script; add "script", or remove it', "params")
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
            values = self._named(fields, wanted, inherited, epoch)
        if self.script is not None:
            with at("script"):
                values = self._scripted(
                    self.script.with_params(self.params), values, fields, wanted
                )
        if values is None:
            raise Invalid('say which values to use, with "field", "script" or "sql"', "field")
        if self.value_type is not None:
            with at("value_type"):
                values = _converted(values, self.value_type)
        with at("script" if self.script else "sql" if self.sql is not None else "field"):
            if wanted == "times":
                values = values.instants(epoch)
            elif wanted == "addresses":
                values = values.addresses()
            elif wanted == "numbers" or (wanted == "ordered" and not values.type.is_time):
                values = values.numbers()
        if self.missing is None:
            return values
        with at("missing"):
            filled = self._or_missing(values, self.missing, fields)
        return replace(filled, keys_as_text=values.keys_as_text)

    def _named(
        self, fields: Fields, wanted: Wanted, inherited: Values | None, epoch: EpochFormat | None
    ) -> Values | None:
        if self.sql is not None:
            return fields.from_sql(self.sql)
        if self.field is not None:
            values = fields.values(self.field)
            # A script or a `value_type` may yet make times of other values.
            is_time = values.type.is_time or values.type is Type.JSON
            if wanted == "times" and (is_time or epoch or fields.epoch(self.field)):
                return fields.time(self.field, epoch)
            return values
        return inherited if self.script is None or self.script.uses_value else None

    def _scripted(
        self, script: Script, values: Values | None, fields: Fields, wanted: Wanted
    ) -> Values:
        adds = wanted != "any" or self.value_type in ("long", "double", "number")
        compute = script.values if values is None else partial(script.applied_to, values)
        result = compute(fields, adds=adds)
        was_time = values is not None and values.type.is_time
        if result.type.is_number and (wanted == "times" or (wanted == "ordered" and was_time)):
            return _converted(result, "date")
        if values is not None or wanted != "any" or self.value_type is not None:
            return result
        if self.missing is not None and isinstance(self.missing, str):
            return _converted(result, "string")  # the keys are strings, so any text can stand in
        return replace(result, keys_as_text=True)

    @property
    def zone_name(self) -> str:
        """In which times are written and shown."""
        name = getattr(self, "time_zone", None)
        return name if isinstance(name, str) else "UTC"

    def _or_missing(self, values: Values, missing: Constant, fields: Fields) -> Values:
        if values.type.is_time:
            if isinstance(missing, bool):
                raise Invalid("the values are times; write a date, such as 2024-03-01")
            # `date_histogram` and `date_range` read it in their own zone and format.
            local = zone("UTC" if values.are_days else self.zone_name)
            written_as = getattr(self, "format", None)
            format = written_as and f"{written_as}||strict_date_optional_time"
            instant = parse_date(missing, local, fields.now, format=format)
            return values.or_else(instants.to_sql(instant), "or time", instant)
        if values.type is Type.INTEGER:
            number = constants.as_number(missing)
            if not -(2**63) <= number < 2**63 or number % 1:
                values = values.map(
                    lambda value: sql.cast(value, "numeric"), Type.NUMERIC, "numeric"
                )
        text = _spelled(missing, values.type)
        if values.type is Type.FLOAT and values.nearest(float(text)) != float(text):
            values = replace(values, column=None, base_type=None)  # no longer all reals
        return values.or_else(sql.literal(text), DEFAULT, text)


def _spelled(value: Constant, of_type: Type) -> str:
    match of_type:
        case Type.INTEGER:
            return str(int(constants.as_number(value)))
        case Type.IP:
            return addresses.address_text(addresses.parse_addresses(str(value))[0])
        case Type.JSON:
            constants.as_text(value)
            return json.dumps(value, ensure_ascii=False)
        case Type.POINT:
            raise Invalid('points take no "missing"; remove it')
    return str(constants.READERS[of_type](value))


def as_strings(values: Values) -> Values:
    """Each value as Java would print it, so that 1.5 and 1.50 are one term."""
    if values.type is Type.NUMERIC:
        trimmed = values.map(sa.func.trim_scale, values.type, "trimmed")
        values = replace(trimmed, signature=values.signature)
    return _converted(values, "string")


def _converted(values: Values, value_type: str) -> Values:
    kind = values.type
    if value_type == "date":
        return (
            values.map(from_number, Type.TIME, "from millis")
            if kind.is_number
            else values.instants()
        )
    to = _VALUE_TYPES[value_type]
    if kind is to or (kind is Type.NUMERIC and to is Type.FLOAT):
        return values
    if kind is Type.JSON and to is Type.TEXT:
        return values.map(jsonb.text, to, value_type)
    if kind is Type.JSON and to in (Type.BOOLEAN, Type.IP):
        return values.read_as(jsonb.address if to is Type.IP else jsonb.boolean, to, value_type)
    if to is Type.TEXT and kind in (Type.IP, Type.UUID, Type.DATE, Type.POINT):
        as_text = sa.func.host if kind is Type.IP else partial(sql.cast, type_name="text")
        return values.map(as_text, to, value_type)
    if to is not Type.TEXT and not (
        to.is_number and (kind.is_number or kind in (Type.JSON, Type.BOOLEAN))
    ):
        raise Invalid(
            f'the values are {kind.value}, not {value_type}; remove it, or convert them with "sql"'
        )
    source = values.numbers() if kind is Type.BOOLEAN and to.is_number else values

    def convert(value: Expr) -> Expr:
        operand = operands.Operand(operands.hole(0, value), source.type)
        if to is Type.FLOAT:
            return operands.filled(operands.convert(operand, to), [value])
        return operands.filled(
            (operands.as_text if to is Type.TEXT else arithmetic.to_long)(operand), [value]
        )

    return (source.read_as if kind is Type.JSON else source.map)(convert, to, value_type)
