"""Typed pieces of SQL, and conversions between their types.

Pieces are text, since SQLAlchemy renders its trees by recursion. A script's own text enters only
through `constant`, which quotes it.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Any

from transformd import sql
from transformd.errors import Invalid
from transformd.expressions import jsonb
from transformd.expressions.types import Type
from transformd.expressions.unreadable import not_of_type
from transformd.expressions.values import NUMERIC_TO_FLOAT, Function
from transformd.sql import Expr
from transformd.time.zones import zone

MAX_SQL = 2_000_000
_WORTH_REPEATING = 1200
_HOLE = re.compile(r"\0(\d+):(\d+)\0")
_NAMES = {
    Type.INTEGER: "a number",
    Type.FLOAT: "a number",
    Type.NUMERIC: "a number",
    Type.BOOLEAN: "a boolean",
    Type.TEXT: "text",
    Type.TIME: "a date",
    None: "null",
}


def _form(function: Function) -> str:
    return sql.escaped(sql.render(function(sql.raw("@")))).replace("@", "{0}")


_FROM_JSON = {
    Type.NUMERIC: _form(jsonb.number),
    Type.BOOLEAN: _form(jsonb.boolean),
    Type.TIME: _form(jsonb.time),
}
_IS_FILLED = _form(jsonb.is_filled)
# Java writes 1.0 and 1.0E7.
_FLOAT_AS_TEXT = (
    "CASE WHEN abs({0}) >= 1e7 AND abs({0}) < 'Infinity' OR abs({0}) < 1e-3 AND {0} <> 0 "
    "THEN regexp_replace(ltrim(to_char(CAST(CAST({0} AS text) AS numeric), '9.9999999999999999EEEE')), "
    "'([.][0-9]([0-9]*[1-9])?)0*e[+]?(-?)0*', E'\\\\1E\\\\3') "
    "ELSE regexp_replace(CAST({0} AS text), '^-?[0-9]+$', E'\\\\&.0') END"
)


@dataclass(frozen=True)
class Operand:
    text: str
    type: Type | None
    """None for `null`."""
    constant: Any = None
    top: float = math.inf
    """Its size is at most 2 to this power. Known sizes spare the guards against overflow."""
    bottom: float = -math.inf
    """Unless it is 0, its size is at least 2 to this power."""
    digits: float = math.inf
    """Of a `numeric`: the most that it has before the point."""
    exact: "Operand | None" = None
    """A double that owes nothing to a float column, as `numeric`: for use beside `numeric`.

    A `+` of two `jsonb` values, which may join text, has their sum here.
    """
    zone: str = "UTC"
    """Of a date."""
    ordinal: "Operand | None" = None
    """Of the name of a day or month."""
    subjects: tuple[str, ...] = ()
    """The fields that it reads, for messages."""
    failures: tuple["ScriptFailure", ...] = ()
    due: "Operand | None" = None
    """Of arithmetic that may overflow: when it would otherwise have a value."""

    @property
    def subject(self) -> str:
        return " or ".join(self.subjects) or "a script"

    @property
    def all_failures(self) -> tuple["ScriptFailure", ...]:
        """A whole run of arithmetic has one test for overflow, so that SQL grows linearly."""
        if self.due is None:
            return self.failures
        subject = f"a script of {' and '.join(self.subjects)}" if self.subjects else "a script"
        overflows = condition("{0} IS NULL AND {1}", self, self.due)
        return (*self.failures, ScriptFailure(f"{subject} overflows", overflows))

    @property
    def is_number(self) -> bool:
        return self.type is not None and self.type.is_number

    @property
    def wall_clock(self) -> str:
        """Of a date: a form for `build`, with the date as `{0}`."""
        return f"timezone({sql.render(zone(self.zone).sql)}, {{0}})"

    @property
    def length(self) -> int:
        return len(self.text) + sum(int(length) for _, length in _HOLE.findall(self.text))

    def __str__(self) -> str:
        return _NAMES.get(self.type, "a jsonb value")


@dataclass(frozen=True)
class ScriptFailure:
    """A way for a script to lose a value, and the test for the rows in which it does."""

    message: str
    test: Operand


NULL = Operand("NULL", None)


def hole(index: int, expression: Expr) -> str:
    """Stands for the `index`th expression given to `filled`."""
    return f"\0{index}:{len(sql.render(expression))}\0"


def filled(operand: Operand, expressions: list[Expr]) -> Expr:
    return sql.template(_HOLE.sub(r"({\1})", sql.escaped(operand.text)), *expressions)


def build(form: str, to: Type | None, *inputs: Operand, **facts: Any) -> Operand:
    """Fill `{0}`, `{1}`... in SQL of our own.

    A long input that the form repeats is computed once, in a subquery, so SQL grows linearly.
    """
    texts, shared = [operand.text for operand in inputs], []
    lengths = [operand.length for operand in inputs]
    if sum(lengths) > MAX_SQL:
        raise Invalid('the script is too complex; simplify it, or write it as "sql"')
    for index, operand in enumerate(inputs):
        if lengths[index] > _WORTH_REPEATING and form.count(f"{{{index}}}") > 1:
            shared.append(f"{operand.text} AS _{index}")
            texts[index] = f"_once._{index}"
    text = form.format(*texts)
    if shared:
        text = f"SELECT {text} FROM (SELECT {', '.join(shared)} OFFSET 0) AS _once"
    subjects = tuple(dict.fromkeys(name for operand in inputs for name in operand.subjects))
    return Operand(f"({text})", to, subjects=subjects, failures=failures_of(*inputs), **facts)


def condition(form: str, *inputs: Operand) -> Operand:
    """`build`, for a test about a script rather than a part of it."""
    return build(form, Type.BOOLEAN, *(Operand(operand.text, None) for operand in inputs))


def failures_of(*operands: Operand) -> tuple[ScriptFailure, ...]:
    return tuple(dict.fromkeys(f for operand in operands for f in operand.all_failures))


def merged(failures: tuple[ScriptFailure, ...]) -> list[ScriptFailure]:
    """One for each message."""
    tests: dict[str, list[str]] = {}
    for failure in failures:
        tests.setdefault(failure.message, []).append(failure.test.text)
    return [
        ScriptFailure(m, Operand(f"({' OR '.join(t)})", Type.BOOLEAN)) for m, t in tests.items()
    ]


def only_if(form: str, test: Operand, operand: Operand) -> Operand:
    """An operand that counts only where `form` holds of `test`, and so can fail only there."""
    failures = tuple(
        ScriptFailure(failure.message, condition(f"{form} AND {{1}}", test, failure.test))
        for failure in merged(operand.all_failures)
    )
    exact = operand.exact and only_if(form, test, operand.exact)
    return replace(operand, failures=failures, due=None, exact=exact)


def guarded(
    operation: Callable[..., Operand], *inputs: Operand, may_overflow: bool, domain: str = "TRUE"
) -> Operand:
    """An operation that gives NULL only for a NULL, outside its `domain`, or on overflow."""
    result = operation(*(replace(operand, due=None) for operand in inputs))
    if not (may_overflow or any(operand.due for operand in inputs)):
        return result
    dues = [operand.due or condition("{0} IS NOT NULL", operand) for operand in inputs]
    tests = [*dues, condition(f"({domain}) IS NOT FALSE", *inputs)] if domain != "TRUE" else dues
    return replace(result, due=Operand(" AND ".join(test.text for test in tests), Type.BOOLEAN))


def constant(value: Any) -> Operand:
    if value is None:
        return NULL
    if isinstance(value, bool | str):
        kind = Type.BOOLEAN if isinstance(value, bool) else Type.TEXT
        return Operand(sql.render(sql.literal(value, kind.value)), kind, value)
    if not isinstance(value, int | float):
        raise Invalid("a script takes text, numbers, booleans and lists of them; pass one of those")
    if not (-(2**63) <= value < 2**63 if isinstance(value, int) else math.isfinite(value)):
        raise Invalid("the number is too large; write a smaller one, or one such as 1e19")
    size = math.log2(abs(value)) if value else 0
    kind = Type.INTEGER if isinstance(value, int) else Type.FLOAT
    exact = Operand(sql.render(sql.literal(Decimal(str(value)))), Type.NUMERIC, digits=309)
    text = sql.render(sql.literal(value, kind.value))
    return Operand(text, kind, value, size, size, exact=exact if kind is Type.FLOAT else None)


def exact_form(number: Operand) -> Operand | None:
    if number.type is Type.INTEGER:
        return build("CAST({0} AS numeric)", Type.NUMERIC, number, digits=19)
    return number if number.type is Type.NUMERIC else number.exact


def number(operand: Operand) -> Operand:
    if operand.is_number:
        return operand
    return convert(operand, Type.INTEGER if operand.type is None else Type.NUMERIC)


def fractional(operand: Operand) -> Operand:
    """A double, or `numeric` if it is that already."""
    operand = number(operand)
    return operand if operand.type is Type.NUMERIC else convert(operand, Type.FLOAT)


def convert(operand: Operand, to: Type) -> Operand:
    """The conversions that need no cast. A `jsonb` value of another type is a failure."""
    if operand.type is to:
        return operand
    if operand.type is None:
        return build(f"CAST(NULL AS {to.value})", to)
    if operand.type is Type.JSON and to is Type.TEXT:
        return build("{0} #>> '{{}}'", to, operand)
    if operand.type is Type.JSON and to is Type.NUMERIC and operand.exact:
        return operand.exact
    if operand.type is Type.JSON and to in _FROM_JSON:
        read = build(_FROM_JSON[to], to, operand, digits=jsonb.USUAL_DIGITS)
        fails = condition(f"{{1}} IS NULL AND {_IS_FILLED}", operand, read)
        failure = ScriptFailure(not_of_type(operand.subject, to), fails)
        return replace(read, failures=(*read.failures, failure))
    if operand.type is Type.JSON and to is Type.FLOAT:
        return convert(number(operand), to)
    if to is Type.JSON:
        return build("to_jsonb({0})", to, operand)
    if to is Type.NUMERIC and (exact := exact_form(operand)):
        return exact
    if to is Type.FLOAT and operand.type is Type.NUMERIC:
        narrow = partial(build, NUMERIC_TO_FLOAT, to)
        return guarded(narrow, operand, may_overflow=operand.digits > 308)
    if to is Type.FLOAT and operand.type is Type.INTEGER:
        widened = build("CAST({0} AS float8)", to, operand, exact=exact_form(operand))
        return replace(widened, constant=operand.constant, top=min(operand.top, 63), bottom=0)
    cure = {
        Type.TIME: "; for arithmetic, add .toEpochMilli()",
        Type.BOOLEAN: "; for a number, write x ? 1 : 0",
    }.get(operand.type, "; compare it, or use another value")
    raise Invalid(f"expected {_NAMES[to]}, but found {operand}{cure}")


def alike(*operands: Operand) -> list[Operand]:
    """In one type: Java's promotion, except that `numeric` wins where it can stay exact."""
    types = {operand.type for operand in operands if operand.type is not None}
    if len(types) > 1 and Type.JSON in types:
        others = types - {Type.JSON}
        to = Type.NUMERIC if all(kind.is_number for kind in others) else min(others, key=str)
        return alike(*(convert(o, to) if o.type is Type.JSON else o for o in operands))
    if len(types) > 1 and all(kind.is_number for kind in types):
        exact = Type.NUMERIC in types and all(o.type is None or exact_form(o) for o in operands)
        types = {Type.NUMERIC if exact else Type.FLOAT}
    if len(types) > 1:
        found = " and ".join(dict.fromkeys(str(o) for o in operands if o.type))
        raise Invalid(f"{found} do not go together; use values of one type")
    to = types.pop() if types else Type.TEXT
    return [convert(operand, to) for operand in operands]


def as_text(operand: Operand) -> Operand:
    """As Java would print it."""
    if operand.type is Type.FLOAT:
        return build(_FLOAT_AS_TEXT, Type.TEXT, operand)
    if operand.type is Type.TIME:
        return _date_as_text(operand)
    if operand.type in (Type.INTEGER, Type.NUMERIC, Type.BOOLEAN):
        return build("CAST({0} AS text)", Type.TEXT, operand)
    return convert(operand, Type.TEXT)


def _date_as_text(date: Operand) -> Operand:
    form = f"""to_char({date.wall_clock}, 'YYYY-MM-DD"T"HH24:MI:SS.MS')"""
    if date.zone == "UTC":
        return build(f"{form} || 'Z'", Type.TEXT, date)
    ahead = f"({date.wall_clock} - timezone('UTC', {{0}}))"
    offset = (
        f"CASE WHEN {ahead} = '0' THEN 'Z' WHEN {ahead} > '0' THEN to_char({ahead}, '+HH24:MI') "
        f"ELSE to_char(-{ahead}, '-HH24:MI') END"
    )
    region = constant("" if date.zone[0] in "+-" else f"[{date.zone}]")
    return build(f"{form} || {offset} || {{1}}", Type.TEXT, date, region)
