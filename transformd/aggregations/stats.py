"""`sum`, `avg`, `min`, `max`, `value_count` and `stats`."""

from typing import ClassVar

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations import states
from transformd.aggregations.base import Metric, MetricNode, Node, Output
from transformd.aggregations.scope import Scope
from transformd.expressions.sources import Wanted
from transformd.expressions.types import Type
from transformd.expressions.values import Values


def count_of(scope: Scope, values: Values) -> Output:
    return Output.of(sa.func.coalesce(scope.state(states.Count(values)), 0), Type.INTEGER)


def sum_of(scope: Scope, values: Values) -> Output:
    count = scope.state(states.Count(values))
    state = states.Sum(values, count)
    total = scope.state(state)
    if values.type is Type.FLOAT:
        scope.state(states.Drift(values, count, total))
    return Output(sa.func.coalesce(total, 0), state.sql_type)


def ratio(dividend: Output, divisor: Output, *inputs: Values) -> Output:
    """`numeric` if some input is and none is a float, else a float."""
    types = {values.type for values in inputs}
    if Type.NUMERIC in types and Type.FLOAT not in types:
        # Without trailing zeros, so that the digits do not depend on rows that are gone.
        exact = [sa.func.trim_scale(sql.cast(side.sql, "numeric")) for side in (dividend, divisor)]
        return Output.of(sql.divide(*exact), Type.NUMERIC)
    floats = [sql.cast(side.sql, "float8") for side in (dividend, divisor)]
    return Output.of(sql.divide(*floats), Type.FLOAT)


def average_of(scope: Scope, values: Values) -> Output:
    return ratio(sum_of(scope, values), count_of(scope, values), values)


def extreme_of(scope: Scope, values: Values, *, greatest: bool) -> Output:
    extreme = scope.state(states.Extreme(values, greatest=greatest))
    return Output.of(extreme, values.type)


def stats_of(scope: Scope, values: Values) -> dict[str, Output]:
    return {
        "count": count_of(scope, values),
        "min": extreme_of(scope, values, greatest=False),
        "max": extreme_of(scope, values, greatest=True),
        "avg": average_of(scope, values),
        "sum": sum_of(scope, values),
    }


class Sum(Metric):
    type_name = "sum"

    def measure(self, scope: Scope, values: Values) -> Node:
        return MetricNode({"value": sum_of(scope, values)})


class Avg(Metric):
    type_name = "avg"

    def measure(self, scope: Scope, values: Values) -> Node:
        return MetricNode({"value": average_of(scope, values)})


class ValueCount(Metric):
    type_name = "value_count"
    wants: ClassVar[Wanted] = "any"

    def measure(self, scope: Scope, values: Values) -> Node:
        return MetricNode({"value": count_of(scope, values)})


class Min(Metric):
    type_name = "min"
    wants: ClassVar[Wanted] = "ordered"
    greatest: ClassVar[bool] = False

    def measure(self, scope: Scope, values: Values) -> Node:
        return MetricNode({"value": extreme_of(scope, values, greatest=self.greatest)})


class Max(Min):
    type_name = "max"
    greatest: ClassVar[bool] = True


class Stats(Metric):
    type_name = "stats"

    def measure(self, scope: Scope, values: Values) -> Node:
        return MetricNode(stats_of(scope, values))
