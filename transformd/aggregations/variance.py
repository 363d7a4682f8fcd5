"""`extended_stats`: variance from exact sums, so that cells merge without losing precision."""

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.base import Metric, MetricNode, Node, Output
from transformd.aggregations.scope import Scope
from transformd.aggregations.states import Count, Parts, Rows, State
from transformd.aggregations.stats import stats_of
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.sql import Expr

_EXTRA_DIGITS = 40


def _exact(value: Expr) -> Expr:
    """A plain cast of a float keeps only 15 digits."""
    return sql.cast(sql.cast(value, "text"), "numeric")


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
        self.signature = f"{'squares' if squared else 'exact sum'}({values.signature})"

    def aggregate(self, rows: Rows) -> Expr:
        value = self.values.one
        if self.values.type is not Type.FLOAT:
            exact = sql.cast(value, "numeric")
            return rows.only(sa.func.sum(exact * exact if self.squared else value))
        total = _exact(rows.only(sa.func.sum(value)))
        if not self.squared:
            return total
        count = rows.only(sa.func.count(value))
        spread = _exact(rows.only(sa.func.var_pop(value))) * count
        return spread + _precise_ratio(total * total, count)

    def combine(self, parts: Parts) -> Expr:
        return sa.case((parts.total(self.count) > 0, parts.total(parts.column)))

    def stale(self, parts: Parts) -> Expr:
        removed = parts.removed(sa.func.max(sa.func.abs(parts.column)))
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

    sigma: float = 2.0

    def measure(self, scope: Scope, values: Values) -> Node:
        outputs = stats_of(scope, values)
        count = scope.state(Count(values))
        total, squares = (scope.state(Moment(values, count, squared=s)) for s in (False, True))
        spread = sa.func.greatest(squares * count - total * total, 0)
        is_constant = sa.and_(
            outputs["min"].sql == outputs["max"].sql, spread < sql.literal("Infinity")
        )
        size = sql.cast(count, "numeric")
        variance = sa.case((is_constant, 0), else_=sql.divide(spread, size * size))
        kind = Type.NUMERIC if values.type is Type.NUMERIC else Type.FLOAT
        exact_squares = Type.FLOAT if values.type is Type.FLOAT else Type.NUMERIC
        outputs |= {
            "sum_of_squares": Output.of(sql.cast(squares, exact_squares.value), exact_squares),
            "variance": Output.of(sql.cast(variance, kind.value), kind),
            "std_deviation": Output.of(sa.func.sqrt(sql.cast(variance, kind.value)), kind),
        }
        return MetricNode(outputs)
