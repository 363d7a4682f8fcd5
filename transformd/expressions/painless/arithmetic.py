"""Java's arithmetic, guarded: where PostgreSQL would fail the statement, the result is missing."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from transformd.errors import Invalid
from transformd.expressions.jsonb import USUAL_DIGITS
from transformd.expressions.painless.operands import (
    Operand,
    alike,
    build,
    constant,
    convert,
    exact_form,
    fractional,
    guarded,
    number,
)
from transformd.expressions.types import Type
from transformd.expressions.values import MOST_DIGITS

_MOST_DECIMALS = 16_383
_BOUNDED = (
    f"CASE width_bucket(abs({{0}}), ARRAY[1e{USUAL_DIGITS}, 'Infinity']) "
    "WHEN 1 THEN NULL ELSE {0} END"
)
_AS_LONG = "CASE WHEN {0} >= -9223372036854775808 AND {0} < 9223372036854775808 THEN CAST({0} AS bigint) END"
# The logarithm of a result says beforehand whether it is too small, too large, or neither.
_BY_LOGARITHM = (
    "CASE width_bucket(%s, CAST('{{-745.13,709.7827128933,Infinity}}' AS float8[])) "
    "WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE %s END"
)
_LOG = "ln(abs(nullif({%d}, 0)))"
_ORDINARY = "abs({%d}) BETWEEN 1e-150 AND 1e150"
_SUM = (
    "CASE WHEN abs({0}) < 1e290 OR abs({1}) < 1e290 THEN {0} # {1} "
    "WHEN abs({0} / 2 # {1} / 2) BETWEEN 8.98846567431158e307 AND 1.7976931348623157e308 THEN NULL "
    "ELSE {0} # {1} END"
)
_SIMPLE_REMAINDER = "{0} - {1} * trunc({0} / {1})"
# PostgreSQL has no remainder of doubles. Their mantissas and exponents give it exactly.
_REMAINDER = (
    "CASE WHEN {1} = 0 THEN NULL WHEN abs({0}) >= 'Infinity' OR {1} = 'NaN' THEN 'NaN' "
    "WHEN abs({0}) < abs({1}) THEN {0} "
    f"WHEN abs({{0}}) < 9e15 AND {{1}} = trunc({{1}}) THEN {_SIMPLE_REMAINDER} "
    "ELSE (SELECT sign({0}) * power(CAST(2 AS float8), _e[2] - 1075) "
    "* CAST(mod(_m[1] * power(2.0, _e[1] - _e[2]), _m[2]) AS float8) FROM ("
    "SELECT array_agg(greatest(_bits >> 52, 1)) AS _e, "
    "array_agg(_bits - ((greatest(_bits >> 52, 1) - 1) << 52)) AS _m "
    "FROM unnest(ARRAY[{0}, {1}]) AS _sides(_side), CAST(CAST('x' || encode(float8send(abs(_side)), 'hex') "
    "AS bit(64)) AS bigint) AS _bits) AS _parts) END"
)
_POWER = (
    "CASE WHEN {0} < 0 AND {1} <> trunc({1}) OR {0} = 0 AND {1} < 0 THEN NULL ELSE "
    + _BY_LOGARITHM
    % (
        f"{_LOG % 0} * greatest(least(CASE WHEN abs({{1}}) < 1e-100 THEN 0 ELSE {{1}} END, 1e100), -1e100)",
        "power({0}, {1})",
    )
    + " END"
)
_OF_DOUBLE = {
    "sqrt": "CASE WHEN {0} >= 0 THEN sqrt({0}) END",
    "cbrt": "cbrt({0})",
    "log": "CASE WHEN {0} > 0 THEN ln({0}) END",
    "log10": "CASE WHEN {0} > 0 THEN log({0}) END",
    "exp": _BY_LOGARITHM % ("{0}", "exp({0})"),
    "atan": "atan({0})",
    "tanh": "tanh({0})",
    **{f: f"CASE WHEN abs({{0}}) <= 1 THEN {f}({{0}}) END" for f in ("asin", "acos")},
    **{f: f"CASE WHEN abs({{0}}) < 'Infinity' THEN {f}({{0}}) END" for f in ("sin", "cos", "tan")},
}
_GROWING = {
    _OF_DOUBLE["exp"]: "TRUE",
    _POWER: "NOT ({0} < 0 AND {1} <> trunc({1}) OR {0} = 0 AND {1} < 0)",
}
"""The functions that can overflow, with their domains."""


def calculate(operator: str, left: Operand, right: Operand) -> Operand:
    left, right = alike(number(left), number(right))
    return guarded(
        partial(_calculated, operator),
        left,
        right,
        may_overflow=_may_overflow(operator, left, right),
        domain="{1} <> 0" if operator in "/%" else "TRUE",
    )


def _may_overflow(operator: str, left: Operand, right: Operand) -> bool:
    if left.type is Type.NUMERIC:
        return max(left.digits, right.digits) > MOST_DIGITS
    if left.type is Type.INTEGER:
        return operator in "+-*" and _top(operator, left, right, least_divisor=0) >= 63
    smaller = min(left.top, right.top)
    shrinks = {"*": smaller <= 0, "/": right.bottom >= 0, "%": True}.get(operator, smaller < 960)
    return not (shrinks or _top(operator, left, right, least_divisor=right.bottom) < 1000)


def _calculated(operator: str, left: Operand, right: Operand) -> Operand:
    plain = f"{{0}} {operator} " + ("nullif({1}, 0)" if operator in "/%" else "{1}")
    if left.type is Type.NUMERIC:
        return _of_numerics(operator, plain, left, right)
    if left.type is Type.INTEGER:
        return _of_integers(operator, plain, left, right)
    exact = partial(_of_numerics, operator, plain)
    return _keeping_exact(_of_doubles(operator, plain, left, right), exact, left, right)


def to_long(value: Operand, bits: int = 64) -> Operand:
    """Toward zero. What does not fit is missing."""
    value = number(value)
    fits = value.top < bits - 1 or (value.type is Type.INTEGER and bits == 64)
    return guarded(partial(_whole, bits=bits), value, may_overflow=not fits)


def _whole(value: Operand, bits: int) -> Operand:
    if value.type is not Type.INTEGER:
        whole = build("trunc({0})", value.type, value)
        form = "CAST({0} AS bigint)" if value.top < 63 else _AS_LONG
        value = build(form, Type.INTEGER, whole, top=min(value.top, 63))
    if bits == 64:
        return value
    form = "CASE WHEN {0} BETWEEN -2147483648 AND 2147483647 THEN {0} END"
    return build(form, Type.INTEGER, value, top=31)


def negate(value: Operand) -> Operand:
    value = number(value)
    if value.constant is not None and value.type is Type.INTEGER:
        return constant(-value.constant)
    return (
        calculate("-", constant(0), value)
        if value.type is Type.INTEGER
        else _same_size("-{0}", value)
    )


def _top(operator: str, left: Operand, right: Operand, *, least_divisor: float) -> float:
    return {
        "*": left.top + right.top,
        "/": left.top - least_divisor,
        "%": min(left.top, right.top),
    }.get(operator, max(left.top, right.top) + 1)


def _bounded(value: Operand) -> Operand:
    """A `numeric` so large that the next step could overflow is missing."""
    if value.digits <= MOST_DIGITS:
        return value
    return build(_BOUNDED, Type.NUMERIC, value, digits=USUAL_DIGITS)


def _of_numerics(operator: str, plain: str, left: Operand, right: Operand) -> Operand:
    left, right = _bounded(left), _bounded(right)
    digits = {"*": left.digits + right.digits, "/": left.digits + _MOST_DECIMALS}.get(
        operator, max(left.digits, right.digits) + 1
    )
    return build(plain, Type.NUMERIC, left, right, digits=digits)


def _of_integers(operator: str, plain: str, left: Operand, right: Operand) -> Operand:
    top = _top(operator, left, right, least_divisor=0)
    if top < 63 or operator == "%" or (operator == "/" and right.constant not in (None, -1)):
        return build(plain, Type.INTEGER, left, right, top=min(top, 63))
    form = "div({0}, nullif({1}, 0))" if operator == "/" else plain
    wide = build(form, Type.NUMERIC, convert(left, Type.NUMERIC), right)
    return build(_AS_LONG, Type.INTEGER, wide, top=63)


def _of_doubles(operator: str, plain: str, left: Operand, right: Operand) -> Operand:
    top = _top(operator, left, right, least_divisor=right.bottom)
    bottom = {"*": left.bottom + right.bottom, "/": left.bottom - right.top}.get(
        operator, min(left.bottom, right.bottom) - 53
    )
    if operator == "%":
        whole = bool(right.constant) and right.constant % 1 == 0
        is_simple = whole and left.top < 53 and left.bottom > -900 and right.top < 53
        form = _SIMPLE_REMAINDER if is_simple else _REMAINDER
        return build(form, Type.FLOAT, left, right, top=top if is_simple else math.inf)
    if top < 1000 and bottom > -1000:
        return build(plain, Type.FLOAT, left, right, top=top, bottom=bottom)
    if operator in "+-":
        form = plain if min(left.top, right.top) < 960 else _SUM.replace("#", operator)
        return build(form, Type.FLOAT, left, right)
    sides = enumerate((left, right))
    usual = " AND ".join(_ORDINARY % i for i, x in sides if x.top > 490 or x.bottom < -490)
    logarithm = f"{_LOG % 0} {'+' if operator == '*' else '-'} {_LOG % 1}"
    form = f"CASE WHEN {usual} THEN {plain} ELSE {_BY_LOGARITHM % (logarithm, plain)} END"
    return build(form, Type.FLOAT, left, right)


def _keeping_exact(result: Operand, exactly: Callable[..., Operand], *inputs: Operand) -> Operand:
    exact = [found for operand in inputs if (found := exact_form(operand))]
    if result.type is not Type.FLOAT or len(exact) < len(inputs):
        return result
    return replace(result, exact=exactly(*exact))


def one_of(form: str, *values: Operand, given: tuple[Operand, ...] = ()) -> Operand:
    """`form` picks among `values`, which are its first inputs."""
    same = alike(*values)
    top, bottom = max(v.top for v in same), min(v.bottom for v in same)
    zones = {value.zone for value in values if value.type is not None} or {"UTC"}
    if len(zones) > 1:
        raise Invalid("these dates are in different zones; read the part you need from each one")
    result = build(form, same[0].type, *same, *given, top=top, bottom=bottom, zone=zones.pop())
    exact = [found for value in same if (found := exact_form(value))]
    if result.type is Type.JSON and exact:
        exact = list(map(number, same))
    if result.type in (Type.FLOAT, Type.JSON) and len(exact) == len(same):
        return replace(result, exact=build(form, Type.NUMERIC, *exact, *given))
    return result


def _same_size(form: str, value: Operand) -> Operand:
    def exactly(exact: Operand) -> Operand:
        exact = _bounded(exact)
        return build(form, Type.NUMERIC, exact, digits=exact.digits + 1)

    value = fractional(value)
    if value.type is Type.NUMERIC:
        return exactly(value)
    result = build(form, value.type, value, top=max(value.top, 0) + 1, bottom=min(value.bottom, 0))
    return _keeping_exact(result, exactly, value)


def _round(value: Operand) -> Operand:
    value = fractional(value)
    value = _bounded(value) if value.type is Type.NUMERIC else value
    form = "floor({0}) + CASE WHEN {0} - floor({0}) >= 0.5 THEN 1 ELSE 0 END"
    return to_long(build(form, value.type, value, top=max(value.top, 0) + 1))


def _extreme(comparison: str) -> Callable[[Operand, Operand], Operand]:
    form = (
        "CASE WHEN {0} = 'NaN' OR {1} = 'NaN' THEN {0} + {1} "
        f"WHEN {{0}} {comparison}= {{1}} THEN {{0}} WHEN {{1}} {comparison} {{0}} THEN {{1}} END"
    )
    return lambda left, right: one_of(form, fractional(left), fractional(right))


def _of_double(form: str) -> Callable[..., Operand]:
    def apply(*inputs: Operand) -> Operand:
        doubles = [convert(number(x), Type.FLOAT) for x in inputs]
        operation = partial(build, form, Type.FLOAT)
        if form not in _GROWING:
            return operation(*doubles)
        return guarded(operation, *doubles, may_overflow=True, domain=_GROWING[form])

    return apply


def _scaled(factor: float) -> Callable[[Operand], Operand]:
    return lambda value: calculate("*", convert(number(value), Type.FLOAT), constant(factor))


def _floor_mod(left: Operand, right: Operand) -> Operand:
    form = "CASE WHEN sign({0}) * sign({1}) < 0 THEN {0} + {1} ELSE {0} END"
    remainder = calculate("%", to_long(left), to_long(right))
    return build(form, Type.INTEGER, remainder, to_long(right), top=63)


# Painless has only the `double` forms of these, so even `Math.abs(1)` is a double.
MATH: dict[str, tuple[int, Callable[..., Operand]]] = {
    **{name: (1, _of_double(form)) for name, form in _OF_DOUBLE.items()},
    **{name: (1, partial(_same_size, f"{name}({{0}})")) for name in ("abs", "floor", "ceil")},
    "signum": (1, partial(_same_size, "CASE WHEN {0} = 'NaN' THEN {0} ELSE sign({0}) END")),
    "rint": (1, _of_double("round({0})")),
    "round": (1, _round),
    "toRadians": (1, _scaled(math.pi / 180)),
    "toDegrees": (1, _scaled(180 / math.pi)),
    "min": (2, _extreme("<")),
    "max": (2, _extreme(">")),
    "pow": (2, _of_double(_POWER)),
    "atan2": (2, _of_double("atan2({0}, {1})")),
    "floorMod": (2, _floor_mod),
}
