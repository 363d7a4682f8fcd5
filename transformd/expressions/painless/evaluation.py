"""Runs a script's steps on a stack of operands, resolving `doc`, `params` and `_value`."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.errors import Invalid, suggest
from transformd.expressions.fields import Fields
from transformd.expressions.painless import methods, operands, operators
from transformd.expressions.painless.operands import NULL, Operand, build, constant, convert
from transformd.expressions.painless.syntax import ScriptStep, located, parse, unquote
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.sql import Expr

_BITS = {"int2": 15, "int4": 31}
_WORDS = {"true": True, "false": False, "null": None}
_CONSTANTS: dict[str, dict[str, float]] = {
    "Math": {"PI": math.pi, "E": math.e},
    "Integer": {"MAX_VALUE": 2**31 - 1, "MIN_VALUE": -(2**31)},
    "Long": {"MAX_VALUE": 2**63 - 1, "MIN_VALUE": -(2**63)},
}
_OF_FIELD = ("value", "getValue", "size", "length", "empty", "isEmpty", "contains")


@dataclass(frozen=True)
class _Name:
    """`doc`, `params` or a class."""

    word: str


@dataclass(frozen=True)
class _Data:
    """A list or mapping in `params`."""

    value: list[Any] | dict[str, Any]


_Item = Operand | Values | _Name | _Data


@dataclass
class Evaluation:
    params: Mapping[str, Any]
    fields: Fields | None = None
    variables: Mapping[str, tuple[Expr, Type]] = field(default_factory=dict)
    expressions: list[Expr] = field(default_factory=lambda: [sa.null()])
    """What fills the holes in the result. The first is the item that `_value` is read from."""
    meaning: list[str] = field(default_factory=list)
    """The steps, with each field and parameter replaced by what it stands for."""
    value: Operand | None = None

    def bind_value(self, values: Values) -> None:
        """`_value` is a double even on an integer field, and milliseconds on a date."""
        item = values.read(sql.ref("_item") if values.many else values.source)
        value = _typed(operands.hole(0, item), values)
        value = methods.epoch_millis(value) if value.type is Type.TIME else value
        self.value = convert(value, Type.FLOAT) if value.type is Type.INTEGER else value

    def run(self, source: str) -> Operand:
        stack: list[tuple[_Item, int]] = []
        steps = parse(source)
        for step in steps:
            first = len(stack) - step.inputs
            start = stack[first][1] if step.inputs else len(self.meaning)
            inputs = [item for item, _ in stack[first:]]
            try:
                result = self._step(step, inputs)
                if step is steps[-1]:
                    result = _operand(result)
            except Invalid as error:
                raise located(source, step.position, error.reason) from None
            self._note(step, inputs, result, start)
            stack[first:] = [(result, start)]
        return _operand(stack[0][0])

    def _note(self, step: ScriptStep, inputs: list[_Item], result: _Item, start: int) -> None:
        if isinstance(result, Values):
            self.meaning[start:] = [f"doc {result.signature}"]
        elif isinstance(result, _Data):
            self.meaning[start:] = [f"data {json.dumps(result.value, sort_keys=True, default=str)}"]
        elif (
            isinstance(result, Operand)
            and result.constant is not None
            and (not inputs or isinstance(inputs[0], _Name | _Data))
        ):
            self.meaning[start:] = [f"constant {json.dumps(result.constant)}"]
        else:
            self.meaning.append(f"{step.kind} {''.join(step.word.split())} {step.inputs}")

    def _step(self, step: ScriptStep, inputs: list[_Item]) -> _Item:
        match step.kind:
            case "number":
                return constant(_number(step.word))
            case "string":
                return constant(unquote(step.word))
            case "name":
                return self._name(step.word)
            case "member":
                return self._member(inputs[0], step.word)
            case "index":
                return self._index(inputs[0], _operand(inputs[1]))
            case "call":
                return self._call(inputs[0], step.word, [_operand(item) for item in inputs[1:]])
            case "conditional":
                return operators.conditional(*map(_operand, inputs))
            case "prefix":
                return operators.prefix(step.word, *map(_operand, inputs))
        return operators.binary(step.word, *map(_operand, inputs))

    def _name(self, word: str) -> _Item:
        if word in _WORDS:
            return constant(_WORDS[word])
        if word == "_value" and self.fields is None:  # of a lone `buckets_path`
            return self._index(_Name("params"), constant(word))
        if word == "_value":
            if self.value is None:
                raise Invalid("there is no _value here; add \"field\", or write doc['name'].value")
            return self.value
        if word == "doc" and self.fields is None:
            raise Invalid("this script sees buckets, not rows; use params.name, from buckets_path")
        if word not in ("doc", "params", *methods.CLASSES):
            raise Invalid(
                f"unknown name \"{word[:60]}\"; write doc['{word[:60]}'].value or params.{word[:60]}"
            )
        return _Name(word)

    def _member(self, owner: _Item, name: str) -> _Item:
        if isinstance(owner, Operand):
            return methods.read_property(owner, name)
        if isinstance(owner, Values):
            return self._of_field(owner, name, [])
        if isinstance(owner, _Name) and owner.word in methods.CLASSES:
            return constant(_look_up(_CONSTANTS.get(owner.word, {}), name, "constant"))
        return self._index(owner, constant(name))

    def _index(self, owner: _Item, key: Operand) -> _Item:
        if isinstance(owner, _Data) and key.constant is None and isinstance(owner.value, dict):
            return _mapped(owner.value, key)
        if key.constant is None or isinstance(owner, Operand | Values):
            raise Invalid(
                "only doc and params take [ ], with a fixed name; write doc['name'].value"
            )
        if isinstance(owner, _Data):
            items = owner.value if isinstance(owner.value, dict) else dict(enumerate(owner.value))
            return _parameter(
                _look_up({str(k): v for k, v in items.items()}, str(key.constant), "key")
            )
        name = str(key.constant)
        if owner.word == "doc" and self.fields:
            return self.fields.values(name)
        if name in self.variables:
            expression, kind = self.variables[name]
            variable = self._read(expression, Values(expression, kind, Signature(name)))
            variable = methods.epoch_millis(variable) if variable.type is Type.TIME else variable
            return convert(variable, Type.FLOAT) if variable.type is Type.INTEGER else variable
        return _parameter(_look_up({**self.params, **self.variables}, name, "parameter"))

    def _call(self, owner: _Item, name: str, arguments: list[Operand]) -> _Item:
        if isinstance(owner, Operand):
            return methods.call(owner, name, arguments)
        if isinstance(owner, Values):
            return self._of_field(owner, name, arguments)
        if isinstance(owner, _Name) and owner.word in methods.CLASSES:
            return methods.call_static(owner.word, name, arguments)
        if name == "get" and len(arguments) == 1:
            return self._index(owner, arguments[0])
        if owner == _Name("doc") and name == "containsKey" and len(arguments) == 1:
            self._index(owner, arguments[0])  # a column that is not there is a mistake
            return constant(True)
        if isinstance(owner, _Data) and name in ("contains", "containsKey") and len(arguments) == 1:
            # JSON's keys are text, so a number is looked up by its text, as `[ ]` does.
            by_text = isinstance(owner.value, dict) and all(isinstance(k, str) for k in owner.value)
            wanted = operands.as_text(arguments[0]) if by_text else arguments[0]
            wanted, *items = operands.alike(wanted, *map(constant, owner.value))
            listed = ", ".join(item.text for item in items) or "NULL"
            return build("({0} IN ({1})) IS TRUE", Type.BOOLEAN, wanted, Operand(listed, None))
        raise Invalid(
            f'there is no method "{name}" here; use get(key), or contains(value) on a list'
        )

    def _of_field(self, values: Values, name: str, arguments: list[Operand]) -> Operand:
        _look_up(dict.fromkeys(_OF_FIELD), name, "property of a field")
        if len(arguments) != (name == "contains"):
            raise Invalid(f"{name} takes {'one argument' if name == 'contains' else 'no argument'}")
        if name in ("value", "getValue"):
            return self._read(values.one, values)
        if name in ("empty", "isEmpty"):
            return build("NOT {0}", Type.BOOLEAN, Operand(self._hole(values.exists), None))
        if name == "contains":
            if not values.many:
                return operators.compare("==", self._read(values.one, values), arguments[0])
            test = operators.compare("==", _typed("_each._value", values), arguments[0])
            form = "EXISTS (SELECT FROM unnest({0}) AS _each(_value) WHERE {1})"
            return build(form, Type.BOOLEAN, Operand(self._hole(values.array()), None), test)
        count: Expr = sql.cast(values.exists, "int")
        if values.many:
            count = sa.func.cardinality(values.array(distinct=values.type is Type.TEXT))
        return Operand(self._hole(sql.cast(count, "bigint")), Type.INTEGER, top=31)

    def _read(self, expression: Expr, values: Values) -> Operand:
        return _typed(self._hole(expression), values)

    def _hole(self, expression: Expr) -> str:
        self.expressions.append(expression)
        return operands.hole(len(self.expressions) - 1, expression)


def _typed(text: str, values: Values) -> Operand:
    subjects = (values.origin.subject,) if values.origin else ()
    value = Operand(text, values.type, digits=values.digits, subjects=subjects)
    match values.type:
        case Type.INTEGER:
            bits = _BITS.get(values.column.base_type, 63) if values.column else 63
            return build("CAST({0} AS bigint)", Type.INTEGER, value, top=bits)
        case Type.DATE:
            return build("timezone('UTC', CAST({0} AS timestamp))", Type.TIME, value)
        case Type.TEXT | Type.UUID:
            return build('CAST({0} AS text) COLLATE "C"', Type.TEXT, value)
        case Type.IP:
            return build("host({0})", Type.TEXT, value)
        case Type.POINT:
            raise Invalid('a script can\'t read a point; use "sql", as location[0]')
    return value


def _operand(item: _Item) -> Operand:
    if isinstance(item, Values):
        raise Invalid("a field is a list of values; add .value or .size()")
    if not isinstance(item, Operand):
        raise Invalid(
            "expected one value; name a part of this, as in params.rate or doc['name'].value"
        )
    return item


def _parameter(value: Any) -> _Item:
    return _Data(value) if isinstance(value, list | dict) else constant(value)


def _mapped(mapping: dict[str, Any], key: Operand) -> Operand:
    """`params.rates[doc['currency'].value]`. A key that is not there gives a missing value."""
    choices = operands.alike(*map(constant, mapping.values()), NULL)[:-1]
    if not choices:
        return NULL

    def chosen(results: list[Operand]) -> Operand:
        pairs = zip(mapping, results, strict=True)
        cases = " ".join(f"WHEN {constant(str(k)).text} THEN {v.text}" for k, v in pairs)
        return build(
            "CASE {0} {1} END", results[0].type, operands.as_text(key), Operand(cases, None)
        )

    result = chosen(choices)
    if result.type is not Type.FLOAT:
        return result
    exact = [convert(constant(value), Type.NUMERIC) for value in mapping.values()]
    return replace(result, exact=chosen(exact))


def _look_up(known: Mapping[str, Any], name: str, what: str) -> Any:
    if name not in known:
        raise Invalid(f'unknown {what} "{name[:60]}"{suggest(name[:60], known) or "; define it"}')
    return known[name]


def _number(word: str) -> int | float:
    if len(word) > 400:
        raise Invalid("the number is too long; write a shorter one")
    digits = word.rstrip("lL")
    if digits[:2].lower() == "0x":
        return int(digits, 16)
    if not digits.isdigit():
        return float(word.rstrip("fFdD"))
    if digits.startswith("0") and digits != "0":
        raise Invalid("Java would read a leading 0 as octal; remove it")
    return int(digits)
