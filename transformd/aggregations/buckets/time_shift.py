"""`time_shift`: the rows that would be in this bucket if they were some time later or earlier.

It is a sibling level in which every enclosing key and condition reads the row's time moved by the
opposite of the shift. A row of 2024 thus lands in the bucket of 2025 that looks back at it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa
from sqlalchemy.sql import operators, visitors

from transformd import sql
from transformd.aggregations.buckets.nodes import Folded
from transformd.aggregations.core.base import Aggregation, Children, Node
from transformd.aggregations.core.levels import Key, Shift
from transformd.aggregations.core.scope import Scope
from transformd.errors import Invalid, at
from transformd.expressions.clauses import Range
from transformd.expressions.signatures import Signature
from transformd.expressions.times import TimeColumn
from transformd.expressions.values import Condition
from transformd.sql import Expr
from transformd.time.durations import SpanText, parse_span
from transformd.time.instants import DAY, interval_text
from transformd.time.zones import ZoneName, zone

_YEAR_ONE = sql.literal("0001-01-01Z", "timestamptz")  # shifting an earlier time could overflow


class TimeShift(Aggregation):
    type_name = "time_shift"
    has_buckets = True

    field: str
    shift: SpanText
    reference_range: Range | None = None
    time_zone: ZoneName | None = None

    def lower(self, scope: Scope, children: Children) -> Node:
        histograms = [key for key in scope.keys if self._buckets_the_field(key, scope)]
        shift = self._shift(scope, histograms)
        if self.reference_range and not histograms:
            with at("reference_range"):
                scope = scope.filter(self.reference_range.condition(scope.fields, self.field))
        mover = _Mover(shift, scope.fields.signature(shift.time.column.name))
        inner = mover.scope(scope)
        if not (
            mover.moved or histograms or any(map(mover.is_named_in, (*scope.where, *scope.filters)))
        ):
            raise Invalid(
                f'nothing here depends on "{self.field}", so there is nothing to shift; put this '
                'under a date_histogram of that field, or add "reference_range"'
            )
        node = Folded.single(inner, children)
        if scope.in_pivot:
            _check_merges(inner, shift, histograms)
        return node

    def _buckets_the_field(self, key: Key, scope: Scope) -> bool:
        with at("field"):
            return key.time is not None and key.time.column == scope.fields.column(self.field)

    def _shift(self, scope: Scope, histograms: list[Key]) -> Shift:
        nearest = histograms[-1] if histograms else None
        with at("field"):
            times = nearest.of if nearest else scope.fields.time(self.field)
            if times.time is None:
                raise Invalid("only a column with one time for each row can be shifted; name one")
        span, reference = parse_span(self.shift), self.reference_range
        if times.time.is_date and span.length % DAY:
            raise Invalid(f'"{self.field}" holds dates, so shift it by whole days', "shift")
        name = "UTC" if times.time.is_date else self.time_zone
        if name is None and nearest and nearest.rounding:
            name = nearest.rounding.zone.name
        shift = Shift(
            times.time,
            span,
            zone(name or (reference and reference.time_zone) or "UTC"),
            times.signature,
        )
        clock = shift.zone.name if shift.is_calendar or span.months else "elapsed"
        return replace(
            shift, signature=times.signature.under(f"shift {span.months}M {span.length}us {clock}")
        )


@dataclass
class _Mover:
    """Rewrites expressions to read the moved time in place of the column."""

    shift: Shift
    field_signature: Signature
    moved: int = 0

    def is_named_in(self, condition: Condition) -> bool:
        """A condition on a rollup's buckets has no column to rewrite, as the buckets are moved."""
        return self.field_signature.text in condition.signature.text

    def scope(self, scope: Scope) -> Scope:
        return replace(
            scope,
            keys=tuple(replace(key, sql=self._rewritten(key.sql)) for key in scope.keys),
            joins=tuple(replace(j, relation=self._rewritten(j.relation)) for j in scope.joins),
            where=tuple(replace(c, sql=self._test(c.sql)) for c in scope.where),
            filters=tuple(map(self._filter, scope.filters)),
            lineage=(*scope.lineage, self.shift.signature),
            shifts=(*scope.shifts, self.shift),
        )

    def _filter(self, condition: Condition) -> Condition:
        """States are named after their filters in any order, so a moved one needs a new name."""
        before, test = self.moved, self._test(condition.sql)
        if self.moved == before and not self.is_named_in(condition):
            return condition
        return Condition(test, condition.signature.under("shifted"))

    def _test(self, test: Expr) -> Expr:
        return sa.and_(*self._loose_bounds(test), self._rewritten(test))

    def _loose_bounds(self, test: Any) -> Iterator[Expr]:
        """No index serves a bound on the moved time, but one serves a wider bound on the column."""
        time, span = self.shift.time, self.shift.span
        operator = getattr(test, "operator", None)
        if operator is operators.and_:
            yield from (bound for part in test.clauses for bound in self._loose_bounds(part))
        elif operator in (operators.ge, operators.lt):
            is_plain = time.column.base_type == "timestamptz" and isinstance(test.right, sa.Cast)
            if is_plain and getattr(test.left, "name", None) == time.native.name:
                # Short months and clock changes move a time by less than this.
                slack = 5 * DAY if span.months else DAY * self.shift.is_calendar
                length = span.length + (slack if operator is operators.lt else -slack)
                way = sql.literal(f"{span.months} months {interval_text(length)}", "interval")
                bound = sa.func.greatest(test.right, _YEAR_ONE) + way
                if operator is operators.lt:
                    yield time.native < bound
                else:
                    yield sa.or_(test.right < _YEAR_ONE, time.native >= bound)

    def _rewritten(self, element: Expr | sa.FromClause) -> Any:
        return visitors.replacement_traverse(element, {}, self._replacement)

    def _replacement(self, element: Any, **_: Any) -> Any:
        time = self.shift.time
        if not (isinstance(element, sa.ColumnClause) and element.is_literal):
            return None
        if element.name == time.native.name:
            self.moved += 1
            return _as_native(time, self.shift.move(_plain(time).instant))
        is_users_sql = element.name.endswith("\n)")
        if is_users_sql and re.search(rf"\b{re.escape(time.column.name)}\b", element.name, re.I):
            raise Invalid(
                f'an enclosing "sql" reads "{time.column.name}", and SQL can\'t be shifted; '
                'use "field" or "script" there'
            )
        return None


def _plain(time: TimeColumn) -> TimeColumn:
    return TimeColumn(time.column, time.native, time.zone, time.epoch)


def _as_native(time: TimeColumn, instant: Expr) -> Expr:
    if time.epoch:
        per_second = 1000 if time.epoch == "epoch_millis" else 1
        seconds = sql.template("extract(epoch FROM {})", instant)
        return sql.cast(sa.func.floor(seconds * sql.literal(per_second)), "bigint")
    if time.column.base_type == "timestamptz":
        return sql.cast(instant, "timestamptz")
    local = zone("UTC") if time.is_date else time.zone
    return sql.cast(sa.func.timezone(local.sql, instant), time.column.base_type)


def _check_merges(inner: Scope, shift: Shift, histograms: list[Key]) -> None:
    """A pivot stores a part for each bucket that is looked at, and combines them in SQL."""
    row_grain = inner.grain
    while row_grain.parent and row_grain.parent.parent:
        row_grain = row_grain.parent
    if all(
        _is_one_to_one(shift, key)
        for key in histograms
        if key.name in {k.name for k in row_grain.keys}
    ):
        return
    levels = [level for level in inner.grain.all_levels() if shift.signature in level.lineage]
    states = [slot.state for level in levels for slot in level.slots.values()]
    if any(state.in_python or not state.merges for state in states):
        raise Invalid(
            "with this shift, a bucket may look back at parts of two buckets, and percentiles, "
            "cardinality and scripted metrics can't be put together from those; shift by whole "
            "buckets, such as 364d or 52w in place of 1y",
            "shift",
        )


def _is_one_to_one(shift: Shift, key: Key) -> bool:
    rounding, span = key.rounding, shift.span
    assert rounding
    on_same_clock = shift.zone.name == rounding.zone.name
    if rounding.months:
        return on_same_clock and not (
            span.length or rounding.offset or span.months % rounding.months
        )
    if span.months or span.length % rounding.length:
        return False
    if rounding.zone.is_fixed:
        return shift.zone.is_fixed or not shift.is_calendar
    is_whole_days = rounding.calendar and rounding.length % DAY == 0 and not rounding.offset
    return on_same_clock and shift.is_calendar and is_whole_days
