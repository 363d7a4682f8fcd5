"""Arithmetic that gives infinity or 0 where PostgreSQL's would fail the whole statement."""

from collections.abc import Callable

import sqlalchemy as sa

from transformd import sql
from transformd.expressions.values import MOST_DIGITS
from transformd.sql import Expr

HUGE = sql.literal(1e290)
"""No sum of smaller floats can overflow. NaN counts as greater."""

# These are text, as each average has several, and a search compiles them while its caller waits.
_EXACT = "CAST(CAST({} AS text) AS numeric)"
_NEAREST = (
    "CAST(CASE WHEN abs({0}) > CAST('1.7976931348623157e308' AS numeric) "
    "THEN ({0}) * CAST('Infinity' AS numeric) "
    "WHEN abs({0}) < CAST('5e-324' AS numeric) THEN 0 ELSE {0} END AS float8)"
)
_SIDES = ("{0}", "{1}")
_IS_USUAL = "abs({}) BETWEEN CAST('1e-150' AS float8) AND CAST('1e150' AS float8)"


def to_exact(value: Expr) -> Expr:
    """A plain cast of a float keeps only 15 digits."""
    return sql.template(_EXACT, value)


def nearest_float(exact: Expr) -> Expr:
    """Past a float's range this is infinite or 0."""
    return sql.template(_NEAREST, exact)


def float_sum(value: Expr, only: Callable[[Expr, Expr], Expr]) -> Expr:
    """The rare huge value is added up apart. `only` puts a condition on an aggregate."""
    usual = only(sa.func.sum(value), sa.func.abs(value) < HUGE)
    huge = only(sa.func.sum(to_exact(value)), sa.func.abs(value) >= HUGE)
    both = _NEAREST.format(f"{{1}} + coalesce({_EXACT.format('{0}')}, 0)")
    return sql.template(f"coalesce({both}, {{0}})", usual, huge)


def float_product(left: Expr, right: Expr) -> Expr:
    return _guarded(left, "*", right)


def float_quotient(dividend: Expr, divisor: Expr) -> Expr:
    """Division by zero is NULL."""
    return _guarded(dividend, "/", sa.func.nullif(divisor, 0))


def float_difference(left: Expr, right: Expr) -> Expr:
    return _exact_unless("abs({0}) < {2} OR abs({1}) < {2}", "-", left, right, HUGE)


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
    are_usual = " AND ".join(map(_IS_USUAL.format, _SIDES))
    return _exact_unless(f"{are_usual} OR ({{0}}) = 0 OR ({{1}}) = 0", operator, left, right)


def _exact_unless(is_safe: str, operator: str, *parts: Expr) -> Expr:
    """The first two `parts` are the operands, and `is_safe` is a template over them all."""
    plain, exact = (f" {operator} ".join(map(form.format, _SIDES)) for form in ("({})", _EXACT))
    return sql.template(
        f"CASE WHEN ({is_safe}) IS NOT FALSE THEN {plain} ELSE {_NEAREST.format(exact)} END", *parts
    )
