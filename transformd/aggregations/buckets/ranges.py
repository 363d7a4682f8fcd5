"""`range`, `date_range` and `ip_range`. A range includes its `from` and excludes its `to`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import pairwise
from typing import Annotated, Any, Self

import sqlalchemy as sa
from pydantic import Field, model_validator

from transformd import sql
from transformd.aggregations.buckets.fixed_list import Choice, Choices, Choosing
from transformd.aggregations.core.answers import MOST_BUCKETS, double_text
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.response.number_formats import number_format
from transformd.errors import Invalid, at
from transformd.expressions import addresses
from transformd.expressions.constants import Constant, as_float, as_number
from transformd.expressions.epochs import epoch_of
from transformd.expressions.sources import ValueSource
from transformd.expressions.types import Type
from transformd.expressions.values import Condition, Function, Values
from transformd.options import Options, refusal
from transformd.sql import Expr
from transformd.time.datemath import DateValue, parse_date
from transformd.time.formats import DateFormatText, format_date
from transformd.time.instants import EARLIEST, LATEST, MILLISECOND, to_sql
from transformd.time.zones import ZoneName, zone

SOME = Field(min_length=1, max_length=MOST_BUCKETS)
Edge = int | Decimal


class NumberBounds(Options):
    key: str | None = None
    start: Constant | None = Field(default=None, alias="from")
    to: Constant | None = None


class DateBounds(Options):
    key: str | None = None
    start: DateValue | None = Field(default=None, alias="from")
    to: DateValue | None = None


class AddressBounds(Options):
    key: str | None = None
    start: str | None = Field(default=None, alias="from")
    to: str | None = None
    mask: str | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.mask is not None and (self.start is not None or self.to is not None):
            raise refusal('"mask" stands in place of "from" and "to"; keep one form', "mask")
        return self


@dataclass(frozen=True)
class ParsedRange:
    """One range, with its bounds parsed. None is an open end."""

    key: str | None
    start: Any
    end: Any

    @property
    def ends(self) -> dict[str, Any]:
        given = {"from": self.start, "to": self.end}
        return {side: bound for side, bound in given.items() if bound is not None}

    @property
    def edges(self) -> tuple[Any, Any]:
        low = -math.inf if self.start is None else self.start
        return low, math.inf if self.end is None else self.end

    def name(self, spell: Callable[[Any], str]) -> str:
        if self.key is not None:
            return self.key
        return "-".join("*" if bound is None else spell(bound) for bound in (self.start, self.end))


class Ranged(Choosing):
    def choice(
        self, name: str, values: Values, span: ParsedRange, test: Function, ends: dict[str, Any]
    ) -> Choice:
        signature = values.signature.under(f"from {span.start} to {span.end}")
        head = ends if self.keyed else {"key": name, **ends}
        return Choice(name, Condition(values.any(test), signature), head, test)

    def number_choices(
        self,
        values: Values,
        ranges: Sequence[NumberBounds],
        pattern: str | None,
        least: float | None = None,
    ) -> Choices:
        """`least` is the lowest value that there can be, and the same as no `from`."""
        with at("format"):
            spell = number_format(pattern) if pattern else double_text
        from_least = [r.replacing(start=None) if r.start == least else r for r in ranges]
        spans, members = _sorted(from_least, _number), []
        for span in spans:
            ends: dict[str, Any] = {} if least is None else {"from": least}
            for side, bound in span.ends.items():
                ends |= {side: float(bound)} | (
                    {f"{side}_as_string": spell(bound)} if pattern else {}
                )
            test = partial(_between, span, partial(_number_literal, values))
            members.append(self.choice(span.name(spell), values, span, test, ends))
        locate = partial(_searched, values, spans)
        return Choices(members, values, locate if _is_disjoint(spans) else None)


class Range(Ranged, ValueSource):
    type_name = "range"

    ranges: Annotated[list[NumberBounds], SOME]
    format: str | None = None

    def choices(self, scope: Scope) -> Choices:
        values = self.values(scope.fields, "ordered", scope.inherited)
        if values.type.is_time:
            raise Invalid('these values are times; write "date_range"', "field")
        return self.number_choices(values, self.ranges, self.format)


class DateRange(Ranged, ValueSource):
    type_name = "date_range"

    ranges: Annotated[list[DateBounds], SOME]
    format: DateFormatText | None = None
    time_zone: ZoneName = "UTC"

    def choices(self, scope: Scope) -> Choices:
        values = self.values(scope.fields, "times", scope.inherited, epoch_of(self.format))
        local, is_date = zone(self.time_zone), values.are_days

        def parse(bound: Any) -> int:
            instant = parse_date(bound, local, scope.fields.now, format=self.format)
            return min(max(instant + local.offset(instant) * is_date, EARLIEST), LATEST)

        spell = partial(format_date, zone=zone("UTC") if is_date else local, format=self.format)
        spans, members = _sorted(self.ranges, parse), []
        for index, span in enumerate(spans):
            ends: dict[str, Any] = {}
            for side, bound in span.ends.items():
                ends |= {side: bound / MILLISECOND, f"{side}_as_string": spell(bound)}
            with at("ranges", index):
                test = partial(_during, values, span)
                members.append(self.choice(span.name(spell), values, span, test, ends))
        return _tested_in_turn(values, spans, members)


class IpRange(Ranged, ValueSource):
    type_name = "ip_range"

    ranges: Annotated[list[AddressBounds], SOME]

    def choices(self, scope: Scope) -> Choices:
        values = self.values(scope.fields, "addresses", scope.inherited)
        spans, members = _sorted(self.ranges, _address), []
        for span in spans:
            ends = {side: addresses.address_text(bound) for side, bound in span.ends.items()}
            last = addresses.LAST_ADDRESS if span.end is None else span.end - 1
            test = partial(addresses.address_between, first=span.start or 0, last=last)
            name = span.name(addresses.address_text)
            members.append(self.choice(name, values, span, test, ends))
        return _tested_in_turn(values, spans, members)


def _sorted(
    ranges: Sequence[NumberBounds | DateBounds | AddressBounds], parse: Callable[[Any], Edge]
) -> list[ParsedRange]:
    spans = []
    for index, bounds in enumerate(ranges):
        with at("ranges", index):
            spans.append(_parsed(bounds, parse))
    return sorted(spans, key=lambda span: span.edges)


def _parsed(
    bounds: NumberBounds | DateBounds | AddressBounds, parse: Callable[[Any], Edge]
) -> ParsedRange:
    if isinstance(bounds, AddressBounds) and bounds.mask is not None:
        with at("mask"):
            first, last = addresses.parse_addresses(bounds.mask)
        end = None if last == addresses.LAST_ADDRESS else last + 1
        return ParsedRange(bounds.mask if bounds.key is None else bounds.key, first or None, end)
    with at("from"):
        start = None if bounds.start is None else parse(bounds.start)
    with at("to"):
        return ParsedRange(bounds.key, start, None if bounds.to is None else parse(bounds.to))


def _number(bound: Constant) -> Decimal:
    as_float(bound)
    number = as_number(bound)
    return Decimal(int(number)) if number == int(number) else number


def _address(text: str) -> int:
    first, last = addresses.parse_addresses(text)
    if first != last:
        raise Invalid(f'"{text}" is a block of addresses; write it as "mask"')
    return first


def _number_literal(values: Values, bound: Decimal) -> Expr:
    """In the values' own type, so that no row needs a cast."""
    if values.type is Type.INTEGER:
        return sql.literal(math.ceil(bound))
    return sql.literal(values.nearest(float(bound)) if values.type is Type.FLOAT else bound)


def _between(span: ParsedRange, literal: Callable[[Any], Expr], value: Expr) -> Expr:
    tests = [
        sql.op(value, ">=" if side == "from" else "<", literal(bound))
        for side, bound in span.ends.items()
    ]
    return sql.all_of(tests) if tests else value.is_not(None)


def _during(values: Values, span: ParsedRange, value: Expr) -> Expr:
    """A plain column is compared as it is, which an index or a rollup's buckets can answer."""
    if (time := values.time) is None:
        return _between(span, to_sql, value)
    start = time.is_usable if span.start is None else time.at_or_after(to_sql(span.start))
    return sa.and_(start, time.is_usable if span.end is None else time.before(to_sql(span.end)))


def _is_disjoint(spans: Sequence[ParsedRange]) -> bool:
    return all(a.edges[0] <= a.edges[1] <= b.edges[0] for a, b in pairwise(spans))


def _tested_in_turn(values: Values, spans: Sequence[ParsedRange], members: list[Choice]) -> Choices:
    def locate(value: Expr) -> Expr:
        return sa.case(
            *((c.test(value), sql.literal(n)) for n, c in enumerate(members, 1) if c.test)
        )

    return Choices(members, values, locate if _is_disjoint(spans) else None)


def _searched(values: Values, spans: Sequence[ParsedRange], value: Expr) -> Expr:
    """A binary search among the bounds, which computes the value once however many there are."""
    edges = sorted({bound for span in spans for bound in span.ends.values()})
    if not edges:
        return sa.case((value.is_not(None), sql.literal(1)))
    starting = {s.edges[0]: str(n) for n, s in enumerate(spans, 1) if s.edges[0] < s.edges[1]}
    bounds = sql.array_of(*(_number_literal(values, edge) for edge in edges))
    found: Expr = sa.func.width_bucket(value, bounds) + sql.literal(1)
    slices = [starting.get(edge) for edge in (-math.inf, *edges)]
    if None not in slices and len(slices) == len(spans):
        return found
    return sql.item(sql.array_literal(slices, "int"), found)
