"""Tests of one field against constants: equality, ranges and patterns."""

import json
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

import sqlalchemy as sa

from transformd import sql
from transformd.errors import Invalid, at
from transformd.expressions import addresses, constants, jsonb
from transformd.expressions.constants import Constant
from transformd.expressions.types import Type
from transformd.expressions.values import Condition, Values, sort_terms, unchanged
from transformd.sql import Expr
from transformd.time.instants import EARLIEST, LATEST, to_sql
from transformd.time.ranges import Ranges

MAX_PATTERN = 1000
_COMPARISONS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def equal_to_any(values: Values, wanted: Sequence[Constant]) -> Condition:
    if values.type is Type.IP:
        return _in_blocks(values, [addresses.parse_addresses(str(value)) for value in wanted])
    texts = sorted({text for value in wanted for text in _spellings(values, value)})
    meaning = values.signature.under("in", texts)
    if values.base_type == "interval":
        lengths = list(map(constants.as_interval, wanted))
        return Condition(
            _as_intervals(values, lambda x: sql.among(x, lengths, "interval")), meaning
        )
    kind = values.column.base_type if values.column else None
    if values.many and kind == "text" and values.read is unchanged:
        array = sql.cast(values.source, "text[]")
        return Condition(sql.op(array, "&&", sql.array_literal(texts, "text")), meaning)
    test = _uncast(values).any(lambda value: sql.among(value, texts, values.type.value))
    if values.type is Type.JSON and (written := list(filter(addresses.is_address, wanted))):
        as_addresses = equal_to_any(values.map(jsonb.address, Type.IP, "ip"), written)
        test = sa.or_(test, as_addresses.sql)
    if not values.many and kind in ("bpchar", "citext"):
        # The type's own equality is looser, but its index serves it.
        test = sa.and_(sql.among(values.source, texts), test)
    return Condition(test, meaning)


def within_bounds(values: Values, bounds: Mapping[str, Constant]) -> Condition:
    """`bounds` has some of `gt`, `gte`, `lt` and `lte`. One value must meet them all."""
    if values.type is Type.IP:
        return _in_blocks(values, [_address_bounds(bounds)])
    if values.type is Type.JSON:
        if all(map(constants.is_number, bounds.values())):
            values = values.read_as(jsonb.number, Type.NUMERIC, "each number")
        elif all(map(addresses.is_address, bounds.values())):
            signature = values.signature.under("each string").under("range", dict(bounds))
            return replace(within_bounds(values.addresses(), bounds), signature=signature)
        else:
            values = values.map(jsonb.if_string, Type.TEXT, "each string")
    limits = {}
    for key, bound in bounds.items():
        with at(key):
            limits[key] = _limit(values, key, bound)

    def test(value: Expr) -> Expr:
        (ordered,) = sort_terms(value, values.type)
        return sql.all_of(_COMPARISONS[key](ordered, sql.literal(x)) for key, x in limits.items())

    def test_length(value: Expr) -> Expr:
        return sql.all_of(
            _COMPARISONS[key](value, sql.literal(constants.as_interval(bound), "interval"))
            for key, bound in bounds.items()
        )

    is_length = values.base_type == "interval"
    found = _as_intervals(values, test_length) if is_length else _uncast(values).any(test)
    return Condition(found, values.signature.under("range", limits))


def during(times: Values, ranges: Ranges) -> Condition:
    """An infinite time is a missing one, so it is in no range."""
    column = times.time

    def in_range(value: Expr, start: int, end: int) -> Expr:
        if column is None:
            return sa.and_(value >= to_sql(start), value < to_sql(end))
        return sql.all_of(
            [
                *([column.at_or_after(to_sql(start))] if start > EARLIEST else []),
                *([column.before(to_sql(end))] if end < LATEST else []),
                *([column.is_usable] if start <= EARLIEST or end >= LATEST else []),
            ]
        )

    test = times.any(lambda value: sql.any_of(in_range(value, *part) for part in ranges))
    return Condition(test, times.signature.under("during", ranges.parts), times.signature)


def like(values: Values, pattern: str, *, any_case: bool) -> Condition:
    """As in Elasticsearch, only ASCII letters have another case."""
    if values.type is Type.JSON:
        values = values.map(jsonb.text, Type.TEXT, "string")
    elif values.type is Type.UUID:
        values = values.map(lambda value: sql.cast(value, "text"), Type.TEXT, "string")
    elif values.type is not Type.TEXT:
        raise Invalid(f"this needs text, but the values are {values.type.value}; use term or range")
    if any_case:
        values = values.map(_lowercase, Type.TEXT, "lowercase")
        pattern = pattern.translate(_ASCII_LOWER)
    test = values.any(lambda value: sql.op(value, "LIKE", sql.literal(pattern)))
    return Condition(test, values.signature.under("like", pattern))


def escape_like(text: str) -> str:
    return re.sub(r"[\\%_]", r"\\\g<0>", text)


def wildcard_as_like(pattern: str) -> str:
    if len(pattern) > MAX_PATTERN:
        raise Invalid(f"a wildcard may have {MAX_PATTERN:,} characters at most; shorten it")
    pieces = re.findall(r"\\?.", pattern, re.DOTALL)
    return "".join({"*": "%", "?": "_"}.get(piece) or escape_like(piece[-1]) for piece in pieces)


def _lowercase(value: Expr) -> Expr:
    return sa.func.lower(*sort_terms(value, Type.TEXT))


def _uncast(values: Values) -> Values:
    """A `real` compares with doubles as it is, and its index then serves."""
    return replace(values, read=unchanged) if values.base_type == "float4" else values


def _as_intervals(values: Values, tests: Callable[[Expr], Expr]) -> Expr:
    """As text, 10 days would be less than 9."""
    native = replace(values, read=unchanged) if values.column else values
    return native.any(lambda value: tests(sql.cast(value, "interval")))


def _typed(values: Values, value: Constant) -> str | bool | float | Decimal:
    if values.type not in constants.READERS:
        raise Invalid(f"values of type {values.type.value} can't be compared; use exists")
    typed = constants.READERS[values.type](value)
    return values.nearest(typed) if isinstance(typed, float) else typed


def _spellings(values: Values, value: Constant) -> list[str]:
    """SQL's text for each value of the field's type that equals `value`."""
    if values.type is Type.JSON:
        text = constants.as_text(value)
        bare = [str(constants.as_number(value))] if constants.is_number(value) else []
        return [json.dumps(text, ensure_ascii=False), *bare, *({text} & {"true", "false"})]
    typed = _typed(values, value)
    if values.type is Type.INTEGER and isinstance(typed, Decimal):
        return [str(int(typed))] if -(2**63) <= typed < 2**63 and typed == int(typed) else []
    return [str(typed)]


def _limit(values: Values, key: str, bound: Constant) -> sql.Scalar:
    typed = _typed(values, bound)
    if values.type is Type.INTEGER and isinstance(typed, Decimal):
        # A whole number keeps the comparison in integers, which an index can serve.
        return math.floor(typed) if key in ("gt", "lte") else math.ceil(typed)
    return typed


def _address_bounds(bounds: Mapping[str, Constant]) -> tuple[int, int]:
    first, last = 0, addresses.LAST_ADDRESS
    for key, bound in bounds.items():
        with at(key):
            low, high = addresses.parse_addresses(str(bound))
        if key in ("gt", "gte"):
            first = max(first, high + 1 if key == "gt" else low)
        else:
            last = min(last, low - 1 if key == "lt" else high)
    return first, last


def _in_blocks(values: Values, blocks: list[tuple[int, int]]) -> Condition:
    singles = [first for first, last in blocks if first == last]

    def test(value: Expr) -> Expr:
        wide = [addresses.address_between(value, a, b) for a, b in blocks if a != b]
        return sql.any_of([addresses.address_among(value, singles), *wide] if singles else wide)

    return Condition(values.any(test), values.signature.under("addresses", sorted(blocks)))
