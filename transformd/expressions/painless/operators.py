"""Operators and casts. A comparison with a missing value is false, and so is a missing condition."""

import math
from dataclasses import replace

from transformd.expressions.painless import arithmetic
from transformd.expressions.painless.operands import (
    Operand,
    alike,
    as_text,
    build,
    convert,
    failures_of,
    number,
    only_if,
)
from transformd.expressions.types import Type

_JSON_SUM = (
    "CASE WHEN jsonb_typeof({0}) = 'string' AND jsonb_typeof({1}) = 'string' OR {2} IS NULL "
    "AND 'string' IN (jsonb_typeof({0}), jsonb_typeof({1})) "
    "THEN to_jsonb(({0} #>> '{{}}') || ({1} #>> '{{}}')) ELSE to_jsonb({2}) END"
)
_JSON_EQUALS = "({0} = {1} OR jsonb_typeof({0}) <> jsonb_typeof({1}) AND {2} = {3}) IS TRUE"


def binary(operator: str, left: Operand, right: Operand) -> Operand:
    if operator in ("&&", "||"):
        word = "AND" if operator == "&&" else "OR"
        left, right = (convert(side, Type.BOOLEAN) for side in (left, right))
        right = only_if("{0}" if operator == "&&" else "{0} IS NOT TRUE", left, right)
        return build(f"({{0}} {word} {{1}}) IS TRUE", Type.BOOLEAN, left, right)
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
    result = _compared(operator, left, right)
    if operator not in ("==", "!="):
        return result
    return replace(result, failures=failures_of(left, right))  # what is no number equals none


def _compared(operator: str, left: Operand, right: Operand) -> Operand:
    if operator in ("==", "!=") and None in (left.type, right.type):
        test = "{0} IS NULL" if operator == "==" else "{0} IS NOT NULL"
        return build(test, Type.BOOLEAN, left if right.type is None else right)
    if operator in ("==", "!=") and left.type is right.type is Type.JSON:
        differs = f"({{0}} <> {{1}}) IS TRUE AND NOT {_JSON_EQUALS}"
        form = _JSON_EQUALS if operator == "==" else differs
        return build(form, Type.BOOLEAN, left, right, number(left), number(right))
    if left.type is right.type is Type.JSON:
        left, right = number(left), number(right)
    left, right = alike(left, right)
    sides = [_comparable(side) for side in (left, right)]
    if operator == "!=" and left.type in (Type.FLOAT, Type.NUMERIC):
        return build(
            "({0} <> {1} OR {0} = 'NaN' AND {1} = 'NaN') IS TRUE", Type.BOOLEAN, left, right
        )
    return build(f"({{0}} {operator.replace('==', '=')} {{1}}) IS TRUE", Type.BOOLEAN, *sides)


def conditional(test: Operand, chosen: Operand, otherwise: Operand) -> Operand:
    test = convert(test, Type.BOOLEAN)
    if Type.JSON in (chosen.type, otherwise.type):
        chosen, otherwise = alike(chosen, otherwise)
    branches = only_if("{0}", test, chosen), only_if("{0} IS NOT TRUE", test, otherwise)
    return arithmetic.one_of("CASE WHEN {2} THEN {0} ELSE {1} END", *branches, given=(test,))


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
    """Only the row can tell whether this adds numbers or joins text, unless a number is wanted."""
    total = arithmetic.calculate("+", left, right)
    either = build(_JSON_SUM, Type.JSON, left, right, total, exact=total)
    return replace(either, failures=failures_of(left, right))
