"""`median_absolute_deviation` and `boxplot`, which look at a cell's values twice."""

from typing import ClassVar

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.base import Metric, Node, Output
from transformd.aggregations.core.floats import HUGE, float_difference, float_stepped
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.core.states import Opaque, Rows
from transformd.aggregations.metrics.percentiles import Quantiles, interpolated, items
from transformd.aggregations.metrics.stats import as_floats, extreme_of
from transformd.aggregations.response.figures import figures_of, shown
from transformd.expressions.fields import Fields
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.sql import Expr

_QUARTILES = (0.25, 0.5, 0.75)
_VALUE = sql.ref("_again", "_value")


class _SecondLook(Opaque):
    name: ClassVar[str]

    def __init__(self, values: Values, fields: Fields) -> None:
        self.values, self.quartiles = as_floats(values), Quantiles(values, _QUARTILES)
        self.signature = values.signature.under(self.name)
        # An aggregate that names no column, as of a constant, would belong to the subquery.
        columns = sorted(fields.used) or list(fields.table.columns)
        named = (fields.reference(fields.column(name)) for name in columns[:1])
        self.anchors = [sql.template("(({}) IS NULL OR TRUE)", column) for column in named]

    def second_look(self, result: Expr, rows: Rows, *marks: Expr) -> Expr:
        """`result` aggregates `_VALUE`. It may use `marks`, which are worked out from `_quartile`."""
        enclosing = [] if rows.condition is None else [rows.condition]
        rows, value = Rows(sql.all_of([*enclosing, *self.anchors])), self.values.one
        return sql.template(
            "(SELECT {} FROM (SELECT {} AS _all FROM (SELECT {} AS _all OFFSET 0) AS _quartiles "
            "OFFSET 0) AS _marks, unnest({}) AS _again(_value))",
            result,
            sql.array_of(*marks),
            self.quartiles.aggregate(rows),
            rows.only(sa.func.array_agg(value), value.is_not(None)),
        )


def _quartile(number: int) -> Expr:
    return sql.item(sql.ref("_quartiles", "_all"), sql.literal(number))


def _mark(number: int) -> Expr:
    return sql.item(sql.ref("_marks", "_all"), sql.literal(number))


class Deviation(_SecondLook):
    name = "median deviation"
    sql_type = Type.FLOAT.value

    def aggregate(self, rows: Rows) -> Expr:
        distance = sa.func.abs(float_difference(_VALUE, _mark(1)))
        return self.second_look(interpolated(sql.literal(0.5), distance), rows, _quartile(2))


class Whiskers(_SecondLook):
    """The least and greatest values within one and a half boxes of the box."""

    name = "whiskers"
    sql_type = f"{Type.FLOAT.value}[]"

    def aggregate(self, rows: Rows) -> Expr:
        box = float_difference(_quartile(3), _quartile(1))
        reach = sa.case((box < HUGE, box * sql.literal(1.5)))
        fences = (
            sa.func.coalesce(_quartile(1) - reach, float_stepped(_quartile(1), box, -1.5)),
            sa.func.coalesce(_quartile(3) + reach, float_stepped(_quartile(3), box, 1.5)),
        )
        ends = sql.array_of(
            sa.func.min(_VALUE).filter(_mark(1) <= _VALUE),
            sa.func.max(_VALUE).filter(_mark(2) >= _VALUE),
        )
        return self.second_look(ends, rows, *fences)


class MedianAbsoluteDeviation(Metric):
    type_name = "median_absolute_deviation"

    compression: float | None = None
    execution_hint: str | None = None

    def measure(self, scope: Scope, values: Values) -> Node:
        deviation = Output.of(scope.state(Deviation(values, scope.fields)), Type.FLOAT)
        return shown({"value": deviation}, figures_of(self, scope).body)


class Boxplot(MedianAbsoluteDeviation):
    type_name = "boxplot"

    def measure(self, scope: Scope, values: Values) -> Node:
        results = [
            *(extreme_of(scope, values, greatest=end) for end in (False, True)),
            *items(scope.state(Quantiles(values, _QUARTILES)), 3),
            *items(scope.state(Whiskers(values, scope.fields)), 2),
        ]
        names = ("min", "max", "q1", "q2", "q3", "lower", "upper")
        return shown(dict(zip(names, results, strict=True)), figures_of(self, scope).body)
