"""Arithmetic that gives infinity or 0 where PostgreSQL's would fail the whole statement."""

from collections.abc import Callable

import sqlalchemy as sa

from transformd import sql
from transformd.expressions.values import MOST_DIGITS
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
    return _guarded(left, "*", right)


def float_quotient(dividend: Expr, divisor: Expr) -> Expr:
    """Division by zero is NULL."""
    return _guarded(dividend, "/", sa.func.nullif(divisor, 0))


def float_difference(left: Expr, right: Expr) -> Expr:
    is_safe = sa.or_(sa.func.abs(left) < HUGE, sa.func.abs(right) < HUGE)
    return _exact_unless(is_safe, left, "-", right)


def float_stepped(start: Expr, step: Expr, times: float) -> Expr:
    """`start + step * times`, in few words of SQL. It is too slow to run for each row."""
    exact = to_exact(start) + to_exact(step) * sql.literal(str(times), "numeric")
    return sql.template(
        "(SELECT {} FROM (SELECT {} AS _exact OFFSET 0) AS _stepped)",
        nearest_float(sql.ref("_stepped", "_exact")),
        exact,
    )


def saturated(exact: Expr) -> Expr:
    """A `numeric` whose square could overflow becomes infinite."""
    return sql.template(
        "CASE WHEN abs({0}) >= {1} THEN ({0}) * CAST('Infinity' AS numeric) ELSE {0} END",
        exact,
        sql.literal(f"1e{MOST_DIGITS}", "numeric"),
    )


def _guarded(left: Expr, operator: str, right: Expr) -> Expr:
    is_usual = sql.all_of(
        sa.func.abs(side).between(sql.literal(1e-150), sql.literal(1e150)) for side in (left, right)
    )
    return _exact_unless(sa.or_(is_usual, left == 0, right == 0), left, operator, right)


def _exact_unless(is_safe: Expr, left: Expr, operator: str, right: Expr) -> Expr:
    exact = nearest_float(sql.op(to_exact(left), operator, to_exact(right)))
    return sa.case((is_safe.is_not(False), sql.op(left, operator, right)), else_=exact)
