"""Float arithmetic that gives infinity where PostgreSQL's would fail the whole statement."""

from collections.abc import Callable

import sqlalchemy as sa

from transformd import sql
from transformd.sql import Expr

HUGE = sql.literal(1e290)
"""No sum of smaller floats can overflow. NaN counts as greater."""

_LARGEST = sql.literal("1.7976931348623157e308", "numeric")
_SMALLEST = sql.literal("5e-324", "numeric")


def to_exact(value: Expr) -> Expr:
    """A plain cast of a float keeps only 15 digits."""
    return sql.cast(sql.cast(value, "text"), "numeric")


def nearest_float(exact: Expr) -> Expr:
    """Past a float's range this is infinite or 0."""
    return sql.template(
        "CAST(CASE WHEN abs({0}) > {1} THEN ({0}) * CAST('Infinity' AS numeric) "
        "WHEN abs({0}) < {2} THEN 0 ELSE {0} END AS float8)",
        exact,
        _LARGEST,
        _SMALLEST,
    )


def float_sum(value: Expr, only: Callable[[Expr, Expr], Expr]) -> Expr:
    """The rare huge value is added up apart. `only` puts a condition on an aggregate."""
    usual = only(sa.func.sum(value), sa.func.abs(value) < HUGE)
    huge = only(sa.func.sum(to_exact(value)), sa.func.abs(value) >= HUGE)
    return sa.func.coalesce(nearest_float(huge + sa.func.coalesce(to_exact(usual), 0)), usual)


def float_product(left: Expr, right: Expr) -> Expr:
    is_usual = sql.all_of(
        sa.func.abs(side).between(sql.literal(1e-150), sql.literal(1e150)) for side in (left, right)
    )
    is_safe = sa.or_(is_usual, left == 0, right == 0).is_not(False)
    return sa.case((is_safe, left * right), else_=nearest_float(to_exact(left) * to_exact(right)))
