"""How a bucket's key is shown: in a search response, and as text in a pivot's `jsonb`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.answers import double_text
from transformd.aggregations.core.levels import Key
from transformd.aggregations.response.figures import json_figure
from transformd.aggregations.response.number_formats import number_format
from transformd.errors import at
from transformd.expressions import jsonb
from transformd.expressions.addresses import parse_addresses
from transformd.expressions.types import Type
from transformd.sql import Expr
from transformd.time.formats import date_format
from transformd.time.instants import MILLISECOND
from transformd.time.zones import zone

_ISO = 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'
_YEAR_ONE = sql.literal("0001-01-01Z", "timestamptz")


@dataclass(frozen=True, slots=True)
class ShownKey:
    value: Any
    text: str
    sorts_as: Any
    is_spelled: bool = False
    """Whether the response gives the text beside the value."""

    @property
    def head(self) -> dict[str, Any]:
        if not self.is_spelled:
            return {"key": self.value}
        value = int(self.value) if isinstance(self.value, bool) else self.value
        return {"key": value, "key_as_string": self.text}


def key_shower(
    kind: Type, pattern: str | None = None, zone_name: str = "UTC"
) -> Callable[[Any], ShownKey]:
    """For keys as they are fetched. `pattern` is the `format` option."""
    with at("format"):
        if kind.is_time:
            write, local = date_format(pattern).write, zone(zone_name)
            return lambda time: ShownKey(in_milliseconds(time), write(time, local), time, True)
        if kind is Type.IP:
            return _address
        spell = number_format(pattern) if pattern else None
    return lambda value: _scalar(value, spell)


def in_milliseconds(instant: int) -> int | float:
    whole, rest = divmod(instant, MILLISECOND)
    return instant / MILLISECOND if rest else whole


def _scalar(value: Any, spell: Callable[[Any], str] | None) -> ShownKey:
    if isinstance(value, bool):
        return ShownKey(value, str(value).lower(), (1, str(value).lower()), True)
    if not isinstance(value, int | float | Decimal):
        return ShownKey(str(value), str(value), (1, str(value)))
    figure = value if isinstance(value, int) else json_figure(value or 0)  # -0 is 0
    if isinstance(figure, str):
        return ShownKey(figure, figure, (0, float("-inf" if figure[0] == "-" else "inf")))
    if spell:
        return ShownKey(figure, spell(value), (0, value), True)
    return ShownKey(
        figure, double_text(figure) if isinstance(figure, float) else str(figure), (0, value)
    )


def _address(value: Any) -> ShownKey:
    return ShownKey(str(value), str(value), parse_addresses(str(value)))


def key_text(keys: Sequence[Key]) -> Expr:
    """Several keys are joined by `|`, as in `key_as_string`."""
    return sa.func.concat_ws(sql.literal("|"), *(value_text(k.column, k.type) for k in keys))


def key_json(keys: Sequence[Key]) -> Expr:
    """Text that no other key shares."""
    columns = [key.column for key in keys]
    whole = sa.func.jsonb_build_array(*columns) if keys[1:] else sa.func.to_jsonb(columns[0])
    return sql.cast(whole, "text")


def value_text(value: Expr, kind: Type) -> Expr:
    if kind is Type.TIME:
        pattern = sa.case((value < _YEAR_ONE, sql.literal(f"{_ISO} BC")), else_=sql.literal(_ISO))
        return sa.func.to_char(sa.func.timezone(sql.literal("UTC"), value), pattern)
    if kind is Type.IP:
        return sa.func.abbrev(value)
    if kind is Type.JSON:
        return sa.func.coalesce(value_text(jsonb.if_number(value), Type.NUMERIC), jsonb.text(value))
    if kind is Type.FLOAT:
        text = sql.cast(value + sql.literal(0.0), "text")  # -0 is 0
        return sa.func.regexp_replace(text, sql.literal(r"^-?\d+$"), sql.literal(r"\&.0"))
    return sql.cast(sa.func.trim_scale(value) if kind is Type.NUMERIC else value, "text")


def json_value(value: Expr, sql_type: str) -> Expr:
    """Times in `jsonb` are spelled as the keys are."""
    return value_text(value, Type.TIME) if sql_type == Type.TIME.value else value
