"""Operators and casts. A comparison with a missing value is false, and so is a missing condition."""

import math

from transformd.expressions.painless import arithmetic
from transformd.expressions.painless.operands import Operand, alike, as_text, build, convert, number
from transformd.expressions.types import Type

_JSON_SUM = (
    "CASE WHEN jsonb_typeof({0}) = 'string' OR jsonb_typeof({1}) = 'string' "
    "THEN to_jsonb(({0} #>> '{{}}') || ({1} #>> '{{}}')) ELSE to_jsonb({2}) END"
)


def binary(operator: str, left: Operand, right: Operand) -> Operand:
    if operator in ("&&", "||"):
        word = "AND" if operator == "&&" else "OR"
        sides = (convert(side, Type.BOOLEAN) for side in (left, right))
        return build(f"({{0}} {word} {{1}}) IS TRUE", Type.BOOLEAN, *sides)
    if operator == "?:":
        return arithmetic.one_of("coalesce({0}, {1})", left, right)
    if operator[0] in "=!<>":
        return compare(operator[:2], left, right)
    if operator == "+" and Type.TEXT in (left.type, right.type):
        return build("{0} || {1}", Type.TEXT, as_text(left), as_text(right))
    if operator == "+" and left.type is right.type is Type.JSON:
        return _add_json(left, right)
    return arithmetic.calculate(operator, left, right)


def compare(operator: str, left: Operand, right: Operand) -> Operand:
    if operator in ("==", "!=") and None in (left.type, right.type):
        test = "{0} IS NULL" if operator == "==" else "{0} IS NOT NULL"
        return build(test, Type.BOOLEAN, left if right.type is None else right)
    if operator not in ("==", "!=") and left.type is right.type is Type.JSON:
        left, right = number(left), number(right)
    left, right = alike(left, right)
    sides = [_comparable(side) for side in (left, right)]
    if operator == "!=" and left.type in (Type.FLOAT, Type.NUMERIC):
        return build(
            "({0} <> {1} OR {0} = 'NaN' AND {1} = 'NaN') IS TRUE", Type.BOOLEAN, left, right
        )
    return build(f"({{0}} {operator.replace('==', '=')} {{1}}) IS TRUE", Type.BOOLEAN, *sides)


def conditional(test: Operand, chosen: Operand, otherwise: Operand) -> Operand:
    given = (convert(test, Type.BOOLEAN),)
    return arithmetic.one_of("CASE WHEN {2} THEN {0} ELSE {1} END", chosen, otherwise, given=given)


def prefix(operator: str, value: Operand) -> Operand:
    match operator.strip("() \t\r\n"):
        case "!":
            return build("{0} IS NOT TRUE", Type.BOOLEAN, convert(value, Type.BOOLEAN))
        case "-":
            return arithmetic.negate(value)
        case "+":
            return number(value)
        case "int" | "long" as kind:
            return arithmetic.to_long(value, 32 if kind == "int" else 64)
        case "float" | "double":
            return convert(number(value), Type.FLOAT)
        case "boolean":
            return convert(value, Type.BOOLEAN)
        case "String":
            return convert(value, Type.TEXT)
    return value


def _comparable(value: Operand) -> Operand:
    """PostgreSQL orders NaN above all numbers, and text by the locale. Java does neither."""
    if value.type is Type.TEXT:
        return build('{0} COLLATE "C"', value.type, value)
    if value.type in (Type.FLOAT, Type.NUMERIC) and value.top == math.inf:
        return build("nullif({0}, 'NaN')", value.type, value)
    return value


def _add_json(left: Operand, right: Operand) -> Operand:
    """Only the row can tell whether this adds numbers or joins text."""
    total = arithmetic.calculate("+", Operand("{0}", Type.JSON), Operand("{1}", Type.JSON))
    return build(_JSON_SUM.replace("{2}", total.text), Type.JSON, left, right)
