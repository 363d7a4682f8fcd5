"""`sum`, `avg`, `min`, `max`, `value_count` and `stats`."""

from functools import partial
from typing import Any, ClassVar

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core import states
from transformd.aggregations.core.base import Metric, Node, Output
from transformd.aggregations.core.floats import float_quotient, nearest_float, saturated
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.response.figures import Body, Figures, counted, figures_of, shown
from transformd.expressions.sources import Wanted
from transformd.expressions.types import Type
from transformd.expressions.values import MOST_DIGITS, Values
from transformd.sql import Expr


def as_numbers(values: Values) -> Values:
    """Times become milliseconds since 1970, exactly."""
    if not values.type.is_time:
        return values
    return values.instants().map(_to_milliseconds, Type.NUMERIC, "milliseconds")


def _to_milliseconds(time: Expr) -> Expr:
    return sql.template("trim_scale(extract(epoch FROM {}) * 1000)", time)


def as_floats(values: Values) -> Values:
    values = as_numbers(values)
    if values.type is Type.NUMERIC:
        return values.map(nearest_float, Type.FLOAT, "float")
    return values.map(lambda value: sql.cast(value, "float8"), Type.FLOAT, "float")


def factor_of(values: Values) -> Expr:
    """An integer or `numeric` value, as a `numeric` that is safe to multiply."""
    exact = sql.cast(values.one, "numeric")
    return exact if values.digits <= MOST_DIGITS else saturated(exact)


def like(values: Values, result: Output) -> Output:
    """A result in the unit of `as_numbers(values)`, as a time again if the values are times."""
    if not values.type.is_time:
        return result
    elapsed = sql.cast(result.sql * sql.literal(1000), "bigint") * sql.literal("1 us", "interval")
    return Output.of(sql.op(sql.literal("epoch", "timestamptz"), "+", elapsed), Type.TIME)


def count_of(scope: Scope, values: Values) -> Output:
    return Output.of(sa.func.coalesce(scope.state(states.Count(values)), 0), Type.INTEGER)


def sum_of(scope: Scope, values: Values) -> Output:
    count = scope.state(states.Count(values))
    values = as_numbers(values)
    state = states.Total(values, count)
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
    divide = float_quotient if Type.FLOAT in types else sql.divide
    return Output.of(divide(float_of(dividend), float_of(divisor)), Type.FLOAT)


def float_of(number: Output) -> Expr:
    is_numeric = number.sql_type == Type.NUMERIC.value
    return nearest_float(number.sql) if is_numeric else sql.cast(number.sql, "float8")


def average_of(scope: Scope, values: Values) -> Output:
    return like(values, ratio(sum_of(scope, values), count_of(scope, values), as_numbers(values)))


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


def stats_body(figures: Figures, values: dict[str, Any]) -> Body:
    count = values["count"] or 0
    rest = {name: values[name] for name in ("min", "max", "avg")} | {"sum": values["sum"] or 0}
    return {"count": count} | (figures if count else Figures()).body(rest)


class Sum(Metric):
    type_name = "sum"
    folds_rows = True

    def measure(self, scope: Scope, values: Values) -> Node:
        figures = figures_of(self, scope)
        return shown(
            {"value": sum_of(scope, values)},
            lambda found: figures.body({"value": found["value"] or 0}),
        )


class Avg(Metric):
    type_name = "avg"
    folds_rows = True
    wants: ClassVar[Wanted] = "ordered"

    def measure(self, scope: Scope, values: Values) -> Node:
        return shown({"value": average_of(scope, values)}, figures_of(self, scope).body)


class ValueCount(Metric):
    type_name = "value_count"
    wants: ClassVar[Wanted] = "any"

    def measure(self, scope: Scope, values: Values) -> Node:
        return counted(count_of(scope, values))


class Min(Metric):
    type_name = "min"
    folds_rows = True
    wants: ClassVar[Wanted] = "ordered"
    greatest: ClassVar[bool] = False

    def measure(self, scope: Scope, values: Values) -> Node:
        extreme = extreme_of(scope, values, greatest=self.greatest)
        return shown({"value": extreme}, figures_of(self, scope).body)


class Max(Min):
    type_name = "max"
    greatest: ClassVar[bool] = True


class Stats(Metric):
    type_name = "stats"
    wants: ClassVar[Wanted] = "ordered"

    def measure(self, scope: Scope, values: Values) -> Node:
        return shown(stats_of(scope, values), partial(stats_body, figures_of(self, scope)))
