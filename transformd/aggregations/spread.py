"""`median_absolute_deviation` and `boxplot`, which look at a cell's values twice."""

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.base import Metric, Node, Output
from transformd.aggregations.figures import figures_of, shown
from transformd.aggregations.percentiles import Quantiles, interpolated, items
from transformd.aggregations.scope import Scope
from transformd.aggregations.states import Opaque, Rows
from transformd.aggregations.stats import as_floats, extreme_of
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.sql import Expr

_QUARTILES = (0.25, 0.5, 0.75)
_VALUE = sql.ref("_again", "_value")


def _second_look(result: Expr, rows: Rows, values: Values, quartiles: Quantiles) -> Expr:
    """`result` aggregates `_VALUE`, and may use `_quartile`."""
    every = rows.only(sa.func.array_agg(values.one), values.one.is_not(None))
    return sql.template(
        "(SELECT {} FROM (SELECT {} AS _all OFFSET 0) AS _quartiles, unnest({}) AS _again(_value))",
        result,
        quartiles.aggregate(rows),
        every,
    )


def _quartile(number: int) -> Expr:
    return sql.item(sql.ref("_quartiles", "_all"), sql.literal(number))


class Deviation(Opaque):
    sql_type = Type.FLOAT.value

    def __init__(self, values: Values) -> None:
        self.values, self.quartiles = as_floats(values), Quantiles(values, _QUARTILES)
        self.signature = f"median deviation({values.signature})"

    def aggregate(self, rows: Rows) -> Expr:
        median = interpolated(sql.literal(0.5), sa.func.abs(_VALUE - _quartile(2)))
        return _second_look(median, rows, self.values, self.quartiles)


class Whiskers(Opaque):
    """The least and greatest values within one and a half boxes of the box."""

    sql_type = f"{Type.FLOAT.value}[]"

    def __init__(self, values: Values) -> None:
        self.values, self.quartiles = as_floats(values), Quantiles(values, _QUARTILES)
        self.signature = f"whiskers({values.signature})"

    def aggregate(self, rows: Rows) -> Expr:
        reach = (_quartile(3) - _quartile(1)) * sql.literal(1.5)
        ends = sql.array_of(
            sa.func.min(_VALUE).filter(_quartile(1) - reach <= _VALUE),
            sa.func.max(_VALUE).filter(_quartile(3) + reach >= _VALUE),
        )
        return _second_look(ends, rows, self.values, self.quartiles)


class MedianAbsoluteDeviation(Metric):
    type_name = "median_absolute_deviation"

    compression: float | None = None
    execution_hint: str | None = None

    def measure(self, scope: Scope, values: Values) -> Node:
        deviation = Output.of(scope.state(Deviation(values)), Type.FLOAT)
        return shown({"value": deviation}, figures_of(self, scope).body)


class Boxplot(MedianAbsoluteDeviation):
    type_name = "boxplot"

    def measure(self, scope: Scope, values: Values) -> Node:
        results = [
            *(extreme_of(scope, values, greatest=end) for end in (False, True)),
            *items(scope.state(Quantiles(values, _QUARTILES)), 3),
            *items(scope.state(Whiskers(values)), 2),
        ]
        names = ("min", "max", "q1", "q2", "q3", "lower", "upper")
        return shown(dict(zip(names, results, strict=True)), figures_of(self, scope).body)
