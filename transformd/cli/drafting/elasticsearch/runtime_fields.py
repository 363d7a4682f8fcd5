"""Runtime fields that emit one expression, written out as a script wherever they are used."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, LarkError, Tree

from transformd.errors import Invalid
from transformd.expressions.painless.syntax import MAX_BYTES, parse

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_GRAMMAR = rf"""
    start: statement*
    ?statement: "if" brackets statement ("else" statement)? -> choice
              | "{{" statement* "}}"                        -> block
              | "emit" brackets ";"?                        -> emit
              | "return" ";"?                               -> end
    !brackets: "(" (CODE | brackets)* ")"
    CODE: /[^()'"\s]+|{_STRING}/
    %ignore /\s+/
    %ignore /\/\/[^\n]*|\/\*.*?\*\//s
"""
_NAME = r"""(?:\.(?P<bare>\w+)|\[\s*['"](?P<quoted>[^'"]+)['"]\s*\])"""
_PARAMETER = re.compile(rf"{_STRING}|\bparams{_NAME}")
_FIELD = re.compile(rf"{_STRING}|\bdoc{_NAME}(?:\.(?P<part>\w+)(?:\(\))?)?")
_PARTS = {
    "value": "{}",
    "getValue": "{}",
    "empty": "({} == null)",
    "isEmpty": "({} == null)",
    "size": "({} == null ? 0 : 1)",
    "length": "({} == null ? 0 : 1)",
}
_VALUE_TYPES = {
    "keyword": "string",
    **{name: name for name in ("long", "double", "boolean", "date")},
}
_COMPARISONS = {"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
_BY_FIELD = ("term", "terms", "range", "prefix", "wildcard", "match", "match_phrase", "sort")
_SCRIPTS = ("script", "source", "inline")
_MOST_BRANCHES = 100


@dataclass(frozen=True)
class _Field:
    expression: str
    value_type: str


class RuntimeFields:
    def __init__(self, mappings: dict[str, Any]) -> None:
        # One with no script only gives the stored field of its name another type.
        self._names = [n for n, m in mappings.items() if not _is_retyping(m)]
        self._fields: dict[str, _Field] = {}
        for _ in self._names:  # one may read another
            for name in set(self._names) - set(self._fields):
                with suppress(Invalid, LarkError, RecursionError):
                    self._fields[name] = self._read(mappings[name])

    def written_out(self, data: Any, key: str = "") -> Any:
        if isinstance(data, list):
            return [self.written_out(item, key) for item in data]
        if isinstance(data, str) and key in _SCRIPTS:
            return _FIELD.sub(self._in_script, data)
        if not isinstance(data, dict):
            return data
        if condition := self._condition(data):
            return {"script": {"script": condition}}
        options = {name: self.written_out(value, name) for name, value in data.items()}
        field = self._named(options.get("field"))
        if field is None or "script" in options or key in ("metrics", "time"):
            return options
        del options["field"]
        return {"script": field.expression, "value_type": field.value_type, **options}

    def used_by(self, data: Any, key: str = "") -> list[str]:
        """Those that are still named, and would be mistaken for columns."""
        if isinstance(data, list):
            return [name for item in data for name in self.used_by(item, key)]
        names: list[Any] = []
        if isinstance(data, dict):
            names += [n for n in data if key in _BY_FIELD]
            names += [n for inner, value in data.items() for n in self.used_by(value, inner)]
        elif key in _SCRIPTS:
            names += [found["bare"] or found["quoted"] for found in _FIELD.finditer(str(data))]
        elif key in ("field", "unique_key", "sort"):
            names.append(data)
        return [name for name in self._names if name in names]

    def _named(self, name: Any) -> _Field | None:
        return self._fields.get(name) if isinstance(name, str) else None

    def _read(self, mapping: Any) -> _Field:
        match mapping:
            case {"type": str() as kind, "script": str() as source} if kind in _VALUE_TYPES:
                params: Any = {}
            case {"type": str() as kind, "script": {"source": str() as source}} if (
                kind in _VALUE_TYPES
            ):
                params = mapping["script"].get("params") or {}
            case _:
                raise Invalid("no script gives this type")
        if len(source) > MAX_BYTES or len(re.findall(r"\bif\b", source)) > _MOST_BRANCHES:
            raise Invalid("the script is too long")
        expression = _emitted(source, [_parser().parse(source)])
        expression = _PARAMETER.sub(lambda found: _parameter(found, params), expression)
        expression = _FIELD.sub(self._in_script, expression)
        if self.used_by(expression, "script"):
            raise Invalid("it reads a runtime field that is not written out")
        parse(expression)
        return _Field(expression, _VALUE_TYPES[kind])

    def _in_script(self, found: re.Match[str]) -> str:
        field = self._named(found["bare"] or found["quoted"])
        # Scripts read a date as a date, but it is emitted as a number.
        if field is None or field.value_type == "date" or found["part"] not in _PARTS:
            return found[0]
        cast = "(double) " if field.value_type == "double" else ""
        return _PARTS[found["part"]].format(f"({cast}({field.expression}))")

    def _condition(self, query: dict[str, Any]) -> str | None:
        """The script for a query of one runtime field."""
        match list(query.items()):
            case [("exists", {"field": name})] if field := self._named(name):
                return f"({field.expression}) != null"
            case [(kind, dict() as body)] if kind in _BY_FIELD:
                for name, wanted in body.items():
                    if field := self._named(name):
                        with suppress(Invalid):
                            return _test(kind, field, wanted)
        return None


def _is_retyping(mapping: Any) -> bool:
    return isinstance(mapping, dict) and "script" not in mapping and mapping.get("type") != "lookup"


def _test(kind: str, field: _Field, wanted: Any) -> str:
    def compared(operator: str, value: Any) -> str:
        if field.value_type == "string":
            value = value if isinstance(value, str) else _literal(value)
        elif isinstance(value, str) and re.fullmatch(
            r"-?(0|[1-9]\d{0,17})(\.\d+)?|true|false", value
        ):
            value = json.loads(value)
        if isinstance(value, str) != (field.value_type == "string") or field.value_type == "date":
            raise Invalid("a script can't compare these")
        return f"({field.expression}) {operator} {_literal(value)}"

    options = wanted if isinstance(wanted, dict) else {"value": wanted}
    options = {k: v for k, v in options.items() if k not in ("boost", "_name") and v is not None}
    match kind, list(options):
        case "term", ["value"]:
            return compared("==", options["value"])
        case "terms", ["value"] if isinstance(wanted, list):
            return " || ".join(compared("==", value) for value in wanted) or "false"
        case "prefix", ["value"]:
            return f"({field.expression}).startsWith({_literal(options['value'])})"
        case "range", [_, *_] if set(options) <= set(_COMPARISONS) and field.value_type != "string":
            return " && ".join(compared(_COMPARISONS[key], bound) for key, bound in options.items())
    raise Invalid("no script stands for this query")


def _emitted(source: str, statements: list[Any]) -> str:
    """The expression for what the statements emit: one value at most, or else null."""
    if not statements:
        return "null"
    first, *rest = statements
    if first.data == "end":
        return "null"
    if first.data in ("start", "block"):
        return _emitted(source, [*first.children, *rest])
    brackets: Tree[Any] = first.children[0]
    text = source[brackets.meta.start_pos + 1 : brackets.meta.end_pos - 1].strip(" ")
    if first.data == "emit":
        if _emitted(source, rest) != "null":
            raise Invalid("it may emit several values")
        return text
    chosen, otherwise = (_emitted(source, [*first.children[n : n + 1], *rest]) for n in (1, 2))
    if len(chosen) + len(otherwise) > MAX_BYTES:
        raise Invalid("the script is too long")
    return f"({text}) ? ({chosen}) : ({otherwise})"


def _parameter(found: re.Match[str], params: Any) -> str:
    name = found["bare"] or found["quoted"]
    if name is None:
        return found[0]
    return f"({_literal(params.get(name) if isinstance(params, dict) else None)})"


def _literal(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise Invalid("this is not one value")
    return json.dumps(value, ensure_ascii=False)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", propagate_positions=True)
