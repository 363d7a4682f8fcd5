"""The methods of text, dates and numbers, and Java's static ones."""

from collections.abc import Callable
from dataclasses import replace

from transformd.errors import Invalid, suggest
from transformd.expressions.painless import arithmetic, operators
from transformd.expressions.painless.operands import Operand, as_text, build, convert, number
from transformd.expressions.types import Type
from transformd.time.zones import zone

Method = tuple[int, Callable[..., Operand]]
"""The number of its arguments, and what it does with its receiver and them."""

_C = '{0} COLLATE "C"'
_SUBSTRING = (
    "CASE WHEN {1} >= 0 AND {1} <= {2} AND {2} <= length({0}) "
    "THEN substr({0}, CAST(least({1}, 1e9) AS int) + 1, CAST(least(greatest(1.0 * {2} - {1}, 0), 1e9) AS int)) END"
)
# Chained replacements multiply a text's length, and would soon pass PostgreSQL's limit.
_REPLACE = (
    "CASE WHEN length({2}) <= length({1}) OR CAST(length({0}) AS bigint) * length({2}) <= 10000000 "
    f"THEN replace({_C}, {{1}}, {{2}}) END"
)
_DECIMAL = (
    "'^ *[+-]?([0-9]{{1,200}}([.][0-9]{{0,200}})?|[.][0-9]{{1,200}})([eE][+-]?[0-9]{{1,3}})? *$'"
)


def _of_text(form: str, to: Type, arguments: int = 0) -> Method:
    def call(*inputs: Operand) -> Operand:
        texts = (convert(operand, Type.TEXT) for operand in inputs)
        if to is Type.INTEGER:
            return build(f"CAST({form} AS bigint)", to, *texts, top=31)
        return build(f"({form}) IS TRUE" if to is Type.BOOLEAN else form, to, *texts)

    return arguments, call


def _substring(text: Operand, start: Operand, end: Operand | None = None) -> Operand:
    if end is None:
        form = _SUBSTRING.replace("{2}", "length({0})")
        return build(form, Type.TEXT, text, _position(start))
    return build(_SUBSTRING, Type.TEXT, text, _position(start), _position(end))


def _position(value: Operand) -> Operand:
    return build("nullif(greatest({0}, -1), -1)", Type.INTEGER, arithmetic.to_long(value))


def _part(unit: str) -> Callable[[Operand], Operand]:
    def read(date: Operand) -> Operand:
        form = f"CAST(floor(extract({unit} FROM {date.wall_clock})) AS bigint)"
        part = build(form, Type.INTEGER, date, top=26)
        # Java's year 0 is 1 BC.
        return (
            build("{0} + CAST({0} < 0 AS int)", Type.INTEGER, part, top=20)
            if unit == "year"
            else part
        )

    return read


def _named(pattern: str, unit: str) -> Callable[[Operand], Operand]:
    return lambda date: build(
        f"to_char({date.wall_clock}, 'FM{pattern}')", Type.TEXT, date, ordinal=_part(unit)(date)
    )


def _epoch(per_second: int) -> Callable[[Operand], Operand]:
    form = f"CAST(floor(extract(epoch FROM {{0}}) * {per_second}) AS bigint)"
    return lambda date: build(form, Type.INTEGER, date, top=54)


epoch_millis = _epoch(1000)


def _in_zone(date: Operand, name: Operand) -> Operand:
    if not isinstance(name.constant, str):
        raise Invalid("the zone must be fixed; write ZoneId.of('Europe/Berlin')")
    return replace(date, zone=zone(name.constant).name)


def _comparison(operator: str) -> Method:
    return 1, lambda left, right: operators.compare(operator, left, right)


def _parsed(text: Operand, pattern: str) -> Operand:
    form = f"CASE WHEN {_C} ~ {pattern} THEN CAST(substring({_C} FROM '(' || {pattern} || ')') AS numeric) END"
    return build(form, Type.NUMERIC, convert(text, Type.TEXT))


def _parse_long(text: Operand) -> Operand:
    return arithmetic.to_long(_parsed(text, "'^[+-]?[0-9]{{1,19}}$'"))


_ANY: dict[str, Method] = {"toString": (0, as_text), "equals": _comparison("==")}
_TEXT: dict[str, Method] = {
    "length": _of_text("length({0})", Type.INTEGER),
    "isEmpty": _of_text("{0} = ''", Type.BOOLEAN),
    "toLowerCase": _of_text('lower({0} COLLATE "default")', Type.TEXT),
    "toUpperCase": _of_text('upper({0} COLLATE "default")', Type.TEXT),
    "trim": _of_text("btrim({0}, E' \\t\\n\\r\\f')", Type.TEXT),
    "contains": _of_text(f"strpos({_C}, {{1}}) > 0", Type.BOOLEAN, 1),
    "startsWith": _of_text(f"starts_with({_C}, {{1}})", Type.BOOLEAN, 1),
    "endsWith": _of_text(f"starts_with(reverse({_C}), reverse({{1}}))", Type.BOOLEAN, 1),
    "indexOf": _of_text(f"strpos({_C}, {{1}}) - 1", Type.INTEGER, 1),
    "lastIndexOf": _of_text(
        f"CASE strpos({_C}, {{1}}) WHEN 0 THEN -1 "
        f"ELSE length({{0}}) - length({{1}}) + 1 - strpos(reverse({_C}), reverse({{1}})) END",
        Type.INTEGER,
        1,
    ),
    "equalsIgnoreCase": _of_text(
        'lower({0} COLLATE "default") = lower({1} COLLATE "default")', Type.BOOLEAN, 1
    ),
    "concat": _of_text("{0} || {1}", Type.TEXT, 1),
    "replace": _of_text(_REPLACE, Type.TEXT, 2),
    "substring": (2, _substring),
}
_UNITS = {
    "getYear": "year",
    "getMonthValue": "month",
    "getMonthOfYear": "month",
    "getDayOfMonth": "day",
    "getDayOfYear": "doy",
    "getHour": "hour",
    "getHourOfDay": "hour",
    "getMinute": "minute",
    "getSecond": "second",
}
_DATE: dict[str, Method] = {
    **{name: (0, _part(unit)) for name, unit in _UNITS.items()},
    **dict.fromkeys(("getDayOfWeek", "getDayOfWeekEnum"), (0, _named("DAY", "isodow"))),
    "getMonth": (0, _named("MONTH", "month")),
    **dict.fromkeys(("toEpochMilli", "getMillis"), (0, epoch_millis)),
    **dict.fromkeys(("toEpochSecond", "getEpochSecond"), (0, _epoch(1))),
    "toInstant": (0, lambda date: replace(date, zone="UTC")),
    "withZoneSameInstant": (1, _in_zone),
    "atZone": (1, _in_zone),
    "isBefore": _comparison("<"),
    "isAfter": _comparison(">"),
    "isEqual": _comparison("=="),
}
_NUMBER: dict[str, Method] = {
    "intValue": (0, lambda value: arithmetic.to_long(value, 32)),
    "longValue": (0, arithmetic.to_long),
    "doubleValue": (0, lambda value: convert(number(value), Type.FLOAT)),
}
CLASSES: dict[str, dict[str, Method]] = {
    "Math": arithmetic.MATH,
    "String": {"valueOf": (1, as_text)},
    "Integer": {"parseInt": (1, _parse_long), "toString": (1, as_text)},
    "Long": {"parseLong": (1, _parse_long), "toString": (1, as_text)},
    "Double": {
        "parseDouble": (1, lambda text: convert(_parsed(text, _DECIMAL), Type.FLOAT)),
        "toString": (1, as_text),
        "isNaN": (
            1,
            lambda x: build("({0} = 'NaN') IS TRUE", Type.BOOLEAN, convert(x, Type.FLOAT)),
        ),
    },
    "ZoneId": {"of": (1, lambda name: name)},
}


def call_static(owner: str, name: str, arguments: list[Operand]) -> Operand:
    return _checked(CLASSES[owner], owner, name, len(arguments))(*arguments)


def call(receiver: Operand, name: str, arguments: list[Operand]) -> Operand:
    known = _methods_of(receiver)
    if name == "substring" and len(arguments) == 1 and name in known:
        return _substring(convert(receiver, Type.TEXT), *arguments)
    method = _checked(known, str(receiver), name, len(arguments))
    if receiver.type is Type.JSON and (name in _TEXT or name in _DATE):
        receiver = convert(receiver, Type.TEXT if name in _TEXT else Type.TIME)
    return method(receiver, *arguments)


def read_property(receiver: Operand, name: str) -> Operand:
    """`date.year` is short for `date.getYear()`."""
    known = _methods_of(receiver)
    ending = name[0].upper() + name[1:]
    getter = next((found for found in (f"get{ending}", f"is{ending}") if found in known), name)
    return call(receiver, getter, [])


def _methods_of(receiver: Operand) -> dict[str, Method]:
    if ordinal := receiver.ordinal:
        return {**_ANY, **_TEXT, "getValue": (0, lambda _: ordinal)}
    by_type: dict[Type | None, dict[str, Method]] = {
        Type.TEXT: _TEXT,
        Type.TIME: _DATE,
        Type.JSON: _TEXT | _NUMBER | _DATE,
    }
    return _ANY | (_NUMBER if receiver.is_number else by_type.get(receiver.type, {}))


def _checked(known: dict[str, Method], owner: str, name: str, given: int) -> Callable[..., Operand]:
    if name not in known:
        raise Invalid(f'{owner} has no method "{name}"{suggest(name, known)}')
    count, method = known[name]
    if given != count:
        raise Invalid(f"{name} takes {count} argument{'s' * (count != 1)}, not {given}")
    return method
