"""`counter` and `time_weighted_avg`, which look across the edges of date buckets."""

from abc import abstractmethod
from dataclasses import replace
from typing import Literal

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core import series
from transformd.aggregations.core.base import Children, Metric, Node, Output
from transformd.aggregations.core.floats import nearest_float
from transformd.aggregations.core.levels import Key
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.core.series import AFTER, BEFORE, FIRST, LAST, TOTAL, Point, Segment
from transformd.aggregations.response.figures import figures_of, shown
from transformd.errors import Invalid
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.values import Condition
from transformd.sql import Expr
from transformd.time.instants import EARLIEST, LATEST
from transformd.time.ranges import Range


class SeriesMetric(Metric):
    @property
    @abstractmethod
    def step(self) -> series.StepKind: ...

    @abstractmethod
    def result(self, state: Segment, segment: Expr, bucket: Key) -> Output: ...

    def lower(self, scope: Scope, children: Children) -> Node:
        figures, bucket = figures_of(self, scope), self._bucket(scope)
        values = self.values(scope.fields, "numbers", scope.inherited).single()
        if values.many:
            raise Invalid("a series has one value in each row, but this is an array", "field")
        span = None
        if not scope.in_pivot:
            scope, span = self._over_all_time(scope, bucket)
        state = Segment(scope.fields, bucket.of, values, self.step, span)
        return shown({"value": self.result(state, scope.state(state), bucket)}, figures.body)

    def _bucket(self, scope: Scope) -> Key:
        if any(key.local for key in scope.keys):
            raise Invalid(f'"{self.type_name}" needs one time_zone for all rows; name one')
        dates = [key for key in scope.keys if key.rounding]
        if len(dates) != 1 or dates[0].time is None:
            raise Invalid(
                f'"{self.type_name}" follows the rows in the order of their date bucket\'s field; '
                "put it under exactly one date_histogram of a time column"
            )
        if scope.shifts or scope.nestings:
            raise Invalid(
                f'"{self.type_name}" can\'t be inside "time_shift" or "nested"; move it out'
            )
        if scope.in_pivot and scope.grain.parent and scope.grain.parent.parent:
            raise Invalid(
                f'in a pivot, "{self.type_name}" follows the series of a whole row; move the keys '
                'of the buckets around it to "group_by"'
            )
        return dates[0]

    def _over_all_time(self, scope: Scope, bucket: Key) -> tuple[Scope, Range]:
        """A level of its own, which no range of time cuts, and the times that those ranges leave."""
        time, start, end = bucket.time, EARLIEST, LATEST
        assert time
        ranges, others = set(), [key.sql for key in scope.keys if key is not bucket]
        for condition in (*scope.where, *scope.filters):
            name = condition.signature
            if (name.operation, name.inputs) == (
                "during",
                (bucket.of.signature,),
            ) and not name.constant[1:]:
                first, last = name.constant[0] if name.constant else (EARLIEST, EARLIEST)
                start, end = max(start, first), min(end, last)
                ranges.add(name)
            elif condition is not bucket.present:
                others.append(condition.sql)
        if any(map(time.is_read_by, [*others, *(join.relation for join in scope.joins)])):
            raise Invalid(
                f'around "{self.type_name}", only the date_histogram and plain "range" queries may '
                f'read "{time.column.name}"; remove the other query or bucket that does'
            )
        own = Condition(sa.true(), Signature.of("series", constant=[start, end]))
        whole = replace(
            scope,
            where=(*(c for c in scope.where if c.signature not in ranges), own),
            filters=(*(c for c in scope.filters if c.signature not in ranges), own),
            lineage=tuple(step for step in scope.lineage if step not in ranges),
        )
        return whole, (start, end)


class Counter(SeriesMetric):
    type_name = "counter"

    @property
    def step(self) -> series.StepKind:
        return "rise"

    def result(self, state: Segment, segment: Expr, bucket: Key) -> Output:
        entering = state.between(Point.at(segment, BEFORE), Point.at(segment, FIRST))
        inside = sql.item(segment, sql.literal(TOTAL))
        total = sa.func.coalesce(inside, 0) + sa.func.coalesce(entering, 0)
        if state.values.type is Type.FLOAT:
            return Output.of(nearest_float(total), Type.FLOAT)
        return Output.of(sa.func.trim_scale(total), Type.NUMERIC)


class TimeWeightedAvg(SeriesMetric):
    type_name = "time_weighted_avg"

    method: Literal["locf", "linear"] = "locf"

    @property
    def step(self) -> series.StepKind:
        return self.method

    def result(self, state: Segment, segment: Expr, bucket: Key) -> Output:
        assert bucket.rounding
        before, first, last, after = (Point.at(segment, n) for n in (BEFORE, FIRST, LAST, AFTER))
        since_1970 = "to_timestamp(floor({0})) + ({0} - floor({0})) * interval '1 s'"
        opens = bucket.rounding.sql(sql.template(f"({since_1970})", first.time))
        starts_at, null = sql.ref("_bucket", "_start"), sql.literal(None)
        closes = bucket.rounding.next_sql(starts_at)
        edges = (
            sa.func.greatest(series.seconds(starts_at), state.edges.get("start", null)),
            sa.func.least(series.seconds(closes), state.edges.get("end", null)),
        )
        # The series may begin or end inside the bucket.
        bounds = (
            sa.case((outside.time.is_(None), inside.time), else_=edge)
            for outside, inside, edge in zip((before, after), (first, last), edges, strict=True)
        )
        start, end = sql.ref("_covered", "_start"), sql.ref("_covered", "_end")
        area = (
            self._area(before, first, start, first.time)
            + sql.item(segment, sql.literal(TOTAL))
            + self._area(last, after, last.time, end)
        )
        mean = sql.template(
            "(SELECT {} FROM (SELECT {} AS _mean FROM (SELECT {} AS _start, {} AS _end "
            "FROM (SELECT {} AS _start OFFSET 0) _bucket OFFSET 0) _covered OFFSET 0) _exact)",
            nearest_float(sql.ref("_exact", "_mean")),
            sa.case((end > start, sql.op(area, "/", end - start)), else_=last.value),
            *bounds,
            opens,
        )
        return Output.of(mean, Type.FLOAT)

    def _area(self, earlier: Point, later: Point, start: Expr, end: Expr) -> Expr:
        """Under a part of the step between two points. That is its length times its middle's value."""
        value = earlier.value
        if self.method == "linear":
            value = sql.template(
                "((({1} + {2}) * 0.5 - {0}) * {5} + ({4} - ({1} + {2}) * 0.5) * {3}) / ({4} - {0})",
                *(earlier.time, start, end, earlier.value, later.time, later.value),
            )
        return sa.case((end > start, sql.op(end - start, "*", value)), else_=sql.literal(0))
