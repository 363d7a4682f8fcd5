"""`extended_stats`: variance from exact sums, so that cells merge without losing precision."""

import math
from functools import partial
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field

from transformd import sql
from transformd.aggregations.core.base import Metric, Node, Output
from transformd.aggregations.core.floats import float_stepped, nearest_float, to_exact
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.core.states import Count, Deltas, Rows, State
from transformd.aggregations.metrics.stats import factor_of, stats_body, stats_of
from transformd.aggregations.response.figures import Body, Figures, figures_of, shown
from transformd.expressions.types import Type
from transformd.expressions.values import MOST_DIGITS, Values
from transformd.sql import Expr

_EXTRA_DIGITS = 40
_HUGE = sql.literal(1e140)
_KINDS = ("", "_population", "_sampling")


def _precise_ratio(dividend: Expr, divisor: Expr) -> Expr:
    """Division keeps as many decimals as its dividend has."""
    decimals = sa.func.coalesce(sa.func.scale(dividend), 0) + sql.literal(_EXTRA_DIGITS)
    return sql.divide(sa.func.round(dividend, decimals), divisor)


class Moment(State):
    """The sum of the values, or of their squares, as `numeric`.

    For floats, the squares are worked out once for each cell from PostgreSQL's stable variance.
    They are exact enough to add, but not to subtract, so a removal rebuilds the cell.
    """

    sql_type = Type.NUMERIC.value

    def __init__(self, values: Values, count: Expr, *, squared: bool) -> None:
        self.values, self.count, self.squared = values, count, squared
        self.signature = values.signature.under("squares" if squared else "exact sum")

    def aggregate(self, rows: Rows) -> Expr:
        value = self.values.one
        if self.values.type is not Type.FLOAT:
            exact = factor_of(self.values)
            plain = value if self.values.digits <= MOST_DIGITS else exact
            return rows.only(sa.func.sum(exact * exact if self.squared else plain))
        # Squares of floats could overflow, so the rare huge value is added up apart, and exactly.
        is_huge, is_usual = sa.func.abs(value) > _HUGE, sa.func.abs(value) <= _HUGE
        huge = to_exact(value) * to_exact(value) if self.squared else to_exact(value)
        usual = to_exact(rows.only(sa.func.sum(value), is_usual))
        if self.squared:
            count = rows.only(sa.func.count(value), is_usual)
            spread = to_exact(rows.only(sa.func.var_pop(value), is_usual)) * count
            usual = spread + _precise_ratio(usual * usual, count)
        rest = rows.only(sa.func.sum(huge), is_huge)
        return sa.func.coalesce(usual + rest, usual, rest)

    def combine(self, deltas: Deltas) -> Expr:
        return sa.case((deltas.total(self.count) > 0, deltas.total(deltas.column)))

    def stale(self, deltas: Deltas) -> Expr:
        removed = deltas.removed(sa.func.max(sa.func.abs(deltas.column)))
        return removed >= sql.literal(0 if self.values.type is Type.FLOAT else "Infinity")

    def differs(self, fresh: Expr, stored: Expr, tolerance: float) -> Expr:
        if self.values.type is not Type.FLOAT:
            return fresh.is_distinct_from(stored)
        near = sa.func.abs(fresh - stored) <= sa.func.abs(stored) * sql.literal(
            str(tolerance), "numeric"
        )
        is_finite = sa.func.abs(stored) < sql.literal("Infinity")
        return sa.and_(fresh.is_distinct_from(stored), sa.and_(near, is_finite).is_not(True))


class ExtendedStats(Metric):
    type_name = "extended_stats"

    sigma: Annotated[float, Field(ge=0)] = 2.0

    def measure(self, scope: Scope, values: Values) -> Node:
        outputs = stats_of(scope, values)
        columns = [*outputs, "sum_of_squares", "variance", "std_deviation"]
        count = scope.state(Count(values))
        total, squares = (scope.state(Moment(values, count, squared=s)) for s in (False, True))
        spread: Expr = sa.func.greatest(squares * count - total * total, 0)
        is_constant = sa.and_(
            outputs["min"].sql == outputs["max"].sql, spread < sql.literal("Infinity")
        )
        spread = sa.case((is_constant, 0), else_=sa.func.trim_scale(spread))
        size = sql.cast(count, "numeric")
        squares_type = Type.FLOAT if values.type is Type.FLOAT else Type.NUMERIC
        outputs["sum_of_squares"] = _typed(squares, squares_type)
        kind = Type.NUMERIC if values.type is Type.NUMERIC else Type.FLOAT
        population, sampling = (sql.divide(spread, size * n) for n in (size, size - 1))
        for suffix, variance in zip(_KINDS, (population, population, sampling), strict=True):
            outputs |= self._spread(suffix, _typed(variance, kind), outputs["avg"])
        body = partial(_body, figures_of(self, scope))
        return shown(outputs, body, {name: f"_{name}" for name in columns})

    def _spread(self, suffix: str, variance: Output, average: Output) -> dict[str, Output]:
        deviation = Output(sa.func.sqrt(variance.sql), variance.sql_type)
        bound = partial(float_stepped, average.sql, deviation.sql)
        return {
            f"variance{suffix}": variance,
            f"std_deviation{suffix}": deviation,
            f"std_upper{suffix}": Output.of(bound(self.sigma), Type.FLOAT),
            f"std_lower{suffix}": Output.of(bound(-self.sigma), Type.FLOAT),
        }


def _typed(exact: Expr, kind: Type) -> Output:
    return Output.of(nearest_float(exact) if kind is Type.FLOAT else exact, kind)


def _body(figures: Figures, values: dict[str, Any]) -> Body:
    if values["count"] == 1:
        values = values | {name: math.nan for name in values if name.endswith("_sampling")}
    spreads = [name + kind for name in ("variance", "std_deviation") for kind in _KINDS]
    bounds = {e + kind: values[f"std_{e}{kind}"] for kind in _KINDS for e in ("upper", "lower")}
    body = stats_body(figures, values)
    body |= figures.body({name: values[name] for name in ("sum_of_squares", *spreads)})
    body["std_deviation_bounds"] = Figures().body(bounds)
    if figures.spell and values["count"]:
        body["std_deviation_bounds_as_string"] = {k: figures.text(v) for k, v in bounds.items()}
    return body
