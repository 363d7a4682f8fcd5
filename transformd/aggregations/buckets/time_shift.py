"""`time_shift`: the rows that would be in this bucket if they were some time later or earlier.

It is a sibling level in which every enclosing key and condition reads the row's time moved by the
opposite of the shift. A row of 2024 thus lands in the bucket of 2025 that looks back at it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sqlalchemy as sa
from sqlalchemy.sql import operators

from transformd import sql
from transformd.aggregations.buckets.nodes import Folded
from transformd.aggregations.core.base import Aggregation, Children, Node
from transformd.aggregations.core.levels import Key, Shift
from transformd.aggregations.core.scope import Scope
from transformd.errors import Invalid, at
from transformd.expressions import epochs
from transformd.expressions.clauses import RangeClause
from transformd.expressions.columns import UserSql
from transformd.expressions.times import TimeColumn
from transformd.expressions.values import Condition
from transformd.sql import Expr
from transformd.time.durations import SpanText, parse_span
from transformd.time.instants import DAY, EARLIEST, LATEST, Instant, add_months, to_sql
from transformd.time.zones import ZoneName, zone


class TimeShift(Aggregation):
    type_name = "time_shift"
    has_buckets = True

    field: str
    shift: SpanText
    reference_range: RangeClause | None = None
    time_zone: ZoneName | None = None

    def lower(self, scope: Scope, children: Children) -> Node:
        with at("field"):
            column = scope.fields.column(self.field)
        if any(key.local for key in scope.keys):
            raise Invalid('"time_shift" needs one time_zone for all rows; name one')
        histograms = [key for key in scope.keys if key.time and key.time.column == column]
        shift = self._shift(scope, histograms)
        if self.reference_range and not histograms:
            with at("reference_range"):
                scope = scope.filter(self.reference_range.condition(scope.fields, self.field))
        _check_no_sql_reads(scope, shift.time)
        if not any(map(shift.time.is_read_by, _enclosing(scope))):
            scope.refuse_unless_old(
                f'nothing here depends on "{self.field}", so there is nothing to shift; put this '
                'under a date_histogram of that field, or add "reference_range"'
            )
        inner = _shifted(scope, shift)
        node = Folded.single(inner, children)
        if scope.in_pivot:
            _check_merges(inner, shift, histograms)
        return node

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
        clock = zone(name or (reference and reference.time_zone) or "UTC")
        return Shift(times.time, span, clock, times.signature)


def _enclosing(scope: Scope) -> list[sa.ClauseElement]:
    parts: tuple[Key | Condition, ...] = (*scope.keys, *scope.where, *scope.filters)
    return [*(part.sql for part in parts), *(join.relation for join in scope.joins)]


def _check_no_sql_reads(scope: Scope, time: TimeColumn) -> None:
    column = sql.meaning_of(scope.fields.reference(time.column))
    if any(column in written.columns for written in sql.find(UserSql, *_enclosing(scope))):
        scope.refuse_unless_old(
            f'an enclosing "sql" reads "{time.column.name}", and SQL can\'t be shifted; '
            'use "field" or "script" there'
        )


def _shifted(scope: Scope, shift: Shift) -> Scope:
    """All that encloses the shift reads the moved time in place of the column."""
    time, field = shift.time, scope.fields.signature(shift.time.column.name)
    moved_time = _as_native(time, shift.move(_plain(time).instant))

    def moved(part: Any) -> Any:
        value = sql.substitute(part.sql, time.native, moved_time)
        if isinstance(part, Condition):
            value = sa.and_(*_loose_bounds(part.sql, shift), value)
        return replace(part, sql=value, moved_by=(*part.moved_by, shift.signature))

    def named(condition: Condition) -> Condition:
        """States are named after their filters in any order, so a moved one needs a new name."""
        # The stored format gives one also to a filter that merely has the field's name as a value.
        if time.is_read_by(condition.sql) or field.text in condition.signature.text:
            return replace(condition, signature=condition.signature.under("shifted"))
        return condition

    return replace(
        scope,
        keys=tuple(map(moved, scope.keys)),
        joins=tuple(
            replace(join, relation=sql.substitute(join.relation, time.native, moved_time))
            for join in scope.joins
        ),
        where=tuple(map(moved, scope.where)),
        filters=tuple(moved(named(condition)) for condition in scope.filters),
        lineage=(*scope.lineage, shift.signature),
        shifts=(*scope.shifts, shift),
    )


def _loose_bounds(test: Any, shift: Shift) -> Iterator[Expr]:
    """No index serves a bound on the moved time, but one serves a wider bound on the column."""
    time, span, operator = _plain(shift.time), shift.span, getattr(test, "operator", None)
    if operator is operators.and_:
        yield from (bound for clause in test.clauses for bound in _loose_bounds(clause, shift))
    elif operator in (operators.ge, operators.lt) and sql.meaning_of(test.left) == sql.meaning_of(
        time.native
    ):
        # Short months, clock changes and a column's own zone each move a time by less than this.
        days = 5 if span.months else shift.is_calendar
        slack = (days + 2 * (time.column.base_type != "timestamptz")) * DAY
        for bound in sql.find(Instant, test.right):
            edge = add_months(bound.value, span.months) + span.length
            if (
                min(bound.value, edge - slack) > EARLIEST
                and max(bound.value, edge + slack) < LATEST
            ):
                if operator is operators.lt:
                    yield time.before(to_sql(edge + slack))
                else:
                    yield time.at_or_after(to_sql(edge - slack))


def _plain(time: TimeColumn) -> TimeColumn:
    return TimeColumn(time.column, time.native, time.zone, time.epoch)


def _as_native(time: TimeColumn, instant: Expr) -> Expr:
    if time.epoch:
        return epochs.to_native(instant, time.epoch, round_up=False)
    if time.column.base_type == "timestamptz":
        return sql.cast(instant, "timestamptz")
    local = zone("UTC") if time.is_date else time.zone
    return sql.cast(sa.func.timezone(local.sql, instant), time.column.base_type)


def _check_merges(inner: Scope, shift: Shift, histograms: list[Key]) -> None:
    """A pivot stores a cell for each bucket that is looked at, and combines them in SQL."""
    row_grain = inner.grain
    while row_grain.parent and row_grain.parent.parent:
        row_grain = row_grain.parent
    row_keys = {key.name for key in row_grain.keys}
    if all(_is_one_to_one(shift, key) for key in histograms if key.name in row_keys):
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
