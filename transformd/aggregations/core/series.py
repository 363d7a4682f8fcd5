"""The state behind the metrics that follow a *series*: a group's values over all time, in order.

A cell holds a *segment* of it, as an array of exact numbers, with times in seconds since 1970:

    first time, first value, last time, last value, the sum of the steps between its points

Once *linked*, four more follow: the time and value of the point before it, and of the point after.
So a result reads only its own cell, and outlives the purge of its neighbours' rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.floats import to_exact
from transformd.aggregations.core.ranking import FirstRows, Item
from transformd.aggregations.core.states import Deltas, Rows, State
from transformd.expressions.fields import Fields
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.sql import Expr
from transformd.time.instants import EARLIEST, LATEST, SECOND
from transformd.time.ranges import Range

StepKind = Literal["rise", "locf", "linear"]

FIRST, LAST, TOTAL, BEFORE, AFTER = 1, 3, 5, 6, 8
"""Places in a segment. A point's value follows its time."""

# From the point ({0}, {1}) to the point ({2}, {3}). NULL if either is missing.
_STEPS = {
    "rise": "CASE WHEN {3} >= {1} THEN {3} - {1} WHEN {3} < {1} THEN {3} END",
    "locf": "CASE WHEN {2} > {0} THEN ({2} - {0}) * {1} END",
    "linear": "CASE WHEN {2} > {0} THEN ({2} - {0}) * ({1} + {3}) * 0.5 END",
}
_NO_POINT = sql.literal("{NULL,NULL}", "numeric[]")


@dataclass(frozen=True)
class Point:
    time: Expr
    value: Expr

    @staticmethod
    def at(segment: Expr, place: int) -> "Point":
        return Point(*(sql.item(segment, sql.literal(n)) for n in (place, place + 1)))


def seconds(time: Expr) -> Expr:
    return sql.template("extract(epoch FROM {})", time)


def part(array: Expr, first: int, last: int | None = None) -> Expr:
    return sql.template(f"({{}})[{first}:{last or ''}]", array)


def linked(segment: Expr, before: Expr, after: Expr) -> Expr:
    """`before` and `after` are arrays of a time and a value, or NULL."""
    links = (sa.func.coalesce(point, _NO_POINT) for point in (before, after))
    whole = sql.template("({} || {} || {})", part(segment, FIRST, TOTAL), *links)
    return sa.case((segment.is_not(None), whole))


class Segment(State):
    """Rows and merges give it unlinked. Chains and searches combine it once it is linked."""

    sql_type = "numeric[]"

    def __init__(
        self, fields: Fields, times: Values, values: Values, step: StepKind, span: Range | None
    ) -> None:
        self.times, self.values, self.step = times, values, step
        self.span = span
        """In a search, the times whose rows count. The others still lend their points."""
        self._order = FirstRows(fields, [Item.of(times)], [Item.of(values)])
        self.signature = self._order.signature.under(f"segment {step}")
        self.splits = [edge <= seconds(times.one) for edge in self.edges.values()]

    @property
    def looks_ahead(self) -> bool:
        return self.step != "rise"

    @property
    def edges(self) -> dict[str, Expr]:
        """The start and the end of `span`, where it has them."""
        return {
            side: sql.op(sql.literal(edge, "numeric"), "*", sql.literal(str(1 / SECOND), "numeric"))
            for side, edge in zip(("start", "end"), self.span or (), strict=False)
            if EARLIEST < edge < LATEST
        }

    def between(self, earlier: Point, later: Point) -> Expr:
        ends = earlier.time, earlier.value, later.time, later.value
        return sql.template(_STEPS[self.step], *ends)

    def aggregate(self, rows: Rows) -> Expr:
        time, value = self.times.one, self.values.one
        order = [item.directed(item.sql) for item in self._order.items]
        exact = to_exact(value) if self.values.type is Type.FLOAT else sql.cast(value, "numeric")
        counts = time.is_not(None), value.is_not(None)
        times, values = (rows.only(_in_order(n, order), *counts) for n in (seconds(time), exact))
        steps = self._steps(Point(times, values), Point(part(times, 2), part(values, 2)))
        # Not from `times`, which a counter then has no need to sort.
        start, end = (
            seconds(rows.only(pick(time), *counts)) for pick in (sa.func.min, sa.func.max)
        )
        first, last = (sql.item(values, n) for n in (sql.literal(1), sa.func.cardinality(values)))
        return sa.case((values.is_not(None), sql.array_of(start, first, end, last, steps)))

    def combine(self, deltas: Deltas) -> Expr:
        segment = deltas.column
        # A merge joins each segment to the one before it. Linked ones know their own way there,
        # which also holds where a child adds up several series.
        earlier = _points(segment, LAST, 1) if deltas.signed else _points(segment, BEFORE, 2)
        inside = sa.func.sum(sql.item(segment, sql.literal(TOTAL)))
        total = inside + self._steps(earlier, _points(segment, FIRST, 2))
        first, last = sa.func.min(segment), sa.func.max(part(segment, LAST))
        whole = sql.template("({} || {} || {})", part(first, 1, 2), part(last, 1, 2), total)
        if deltas.signed:
            return sa.case((sa.and_(first.is_not(None), sa.not_(_removes(deltas))), whole))
        after = part(last, AFTER - LAST + 1)
        return linked(sa.case((first.is_not(None), whole)), part(first, BEFORE, BEFORE + 1), after)

    def stale(self, deltas: Deltas) -> Expr:
        """Only the rows can tell what lies between a segment's ends, or order equal times."""
        overlaps = sql.template(
            "EXISTS (SELECT FROM unnest({}, {}) _gap(_from, _to) WHERE _gap._to <= _gap._from)",
            _points(deltas.column, LAST, 1).time,
            _points(deltas.column, FIRST, 2).time,
        )
        return sa.or_(_removes(deltas), overlaps)

    def differs(self, fresh: Expr, stored: Expr, tolerance: float) -> Expr:
        """Links count only if the fresh segment has them, as a child's does."""
        length = sa.func.coalesce(sa.func.cardinality(fresh), TOTAL)
        return fresh.is_distinct_from(sql.template("({})[:{}]", stored, length))

    def _steps(self, earlier: Point, later: Point) -> Expr:
        """The sum over arrays of points."""
        arrays = dict(
            zip("abcd", (earlier.time, earlier.value, later.time, later.value), strict=True)
        )
        ends = [sql.ref("_step", name) for name in arrays]
        # In the select list, `unnest` stores no rows.
        items = (
            sql.template(f"unnest({{}}) AS {name}", array)
            for place, (name, array) in enumerate(arrays.items())
            if f"{{{place}}}" in _STEPS[self.step]
        )
        return sql.template(
            "(SELECT coalesce(sum({}), 0) FROM (SELECT {}) _step)",
            self.between(Point(*ends[:2]), Point(*ends[2:])),
            sql.listed(*items),
        )


def _in_order(value: Expr, order: Sequence[Expr]) -> Expr:
    return sql.template(f"array_agg({{}} ORDER BY {', '.join('{}' for _ in order)})", value, *order)


def _points(segment: Expr, place: int, start: int) -> Point:
    """Arrays with one point of each segment in order, from the `start`th on."""
    point = Point.at(segment, place)
    arrays = (
        Rows().only(_in_order(n, [segment]), segment.is_not(None))
        for n in (point.time, point.value)
    )
    return Point(*(part(array, start) for array in arrays))


def _removes(deltas: Deltas) -> Expr:
    return deltas.removed(sa.func.count(deltas.column)) > 0
