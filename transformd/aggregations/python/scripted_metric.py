"""`scripted_metric`: a user's own Python functions over batches of rows."""

import ast
import re
from pathlib import Path
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field, JsonValue, ValidationInfo, field_validator

from transformd import sql
from transformd.aggregations.core.base import Aggregation, Children, MetricNode, Node, Output
from transformd.aggregations.core.levels import Join
from transformd.aggregations.core.ranking import family
from transformd.aggregations.core.scope import Scope, column_name
from transformd.errors import Invalid, at, suggest
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.options import Options, checked_by, refusal
from transformd.time.durations import DurationText, parse_duration
from transformd.time.instants import DAY, SECOND

_STEPS = ("init_script", "map_script", "combine_script", "reduce_script")
_LONGEST_FILE = 64 * 1024
_LEAST_MEMORY = 128 * 2**20


def _parse_size(text: str) -> int:
    found = re.fullmatch(r"(\d{1,6})\s*([mg])i?b", text.strip().lower())
    size = int(found[1]) << {"m": 20, "g": 30}[found[2]] if found else 0
    if size < _LEAST_MEMORY:
        raise Invalid(f'"{text}" won\'t do; write a size of 128mb or more, such as 512mb or 2gb')
    return size


def _parse_timeout(text: str) -> float:
    if not 0 < parse_duration(text) <= DAY:
        raise Invalid(f'"{text}" won\'t do; write a time above zero and up to 1d, such as 30s')
    return parse_duration(text) / SECOND


class PythonSource(Options):
    """A stored config has the file's text, so it runs the same anywhere, whatever becomes of the file."""

    path: str
    name: str
    text: str

    @staticmethod
    def read(reference: str, base: Path) -> "PythonSource":
        file, _, name = reference.rpartition(":")
        if not (file.endswith(".py") and name.isidentifier()):
            raise Invalid('name a Python function, as in "letters.py:count"')
        path = (base / file).absolute()
        try:
            if path.stat().st_size > _LONGEST_FILE:
                raise Invalid(f"{path} is over 64 KiB; move some of it into an installed package")
            return PythonSource(path=str(path), name=name, text=path.read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
            raise Invalid(f"can't read {path}: {reason}; it belongs beside the config") from None

    def line(self) -> int:
        """Where the file defines or imports it. The file is not run."""
        try:
            nodes = ast.walk(ast.parse(self.text, self.path))
        except (SyntaxError, ValueError) as error:
            line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            raise Invalid(f"{self.path}:{line}: {reason}; correct the file") from None
        lines: dict[str, int] = {}
        for node in nodes:
            match node:
                case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                    lines.setdefault(name, node.lineno)
                case ast.alias():
                    lines.setdefault(node.asname or node.name, node.lineno)
        if self.name not in lines:
            raise Invalid(f'{self.path} has no function "{self.name}"{suggest(self.name, lines)}')
        return lines[self.name]


class ScriptedMetric(Aggregation):
    type_name = "scripted_metric"
    meaningless = ("timeout", "max_memory")

    init_script: PythonSource | str | None = None
    map_script: PythonSource | str
    combine_script: PythonSource | str | None = None
    reduce_script: PythonSource | str | None = None
    params: dict[str, JsonValue] = {}  # noqa: RUF012
    fields: Annotated[list[str], Field(min_length=1, max_length=200)] | None = None
    timeout: Annotated[DurationText, checked_by(_parse_timeout)] = "30s"
    max_memory: Annotated[str, checked_by(_parse_size)] = "1gb"

    @field_validator(*_STEPS)
    @classmethod
    def _read_files(cls, script: PythonSource | str | None, info: ValidationInfo) -> Any:
        """Only what came from a file has a base. Nothing is read for a request over HTTP."""
        base = (info.context or {}).get("base")
        try:
            return PythonSource.read(script, base) if base and isinstance(script, str) else script
        except Invalid as error:
            raise refusal(error.reason) from None

    def meaning(self, written: dict[str, Any]) -> dict[str, Any]:
        steps = {step: _meaning(function) for step, function in self._functions().items()}
        return super().meaning(written) | steps

    def lower(self, scope: Scope, children: Children) -> Node:
        from transformd.aggregations.python.scripting import runner, states

        fields = scope.fields
        if not fields.trusted:
            raise Invalid("Python is taken only from files and the command line, never over HTTP")
        functions, scripts, shipped, inputs = self._functions(), {}, {}, []
        for step, function in functions.items():
            with at(step):
                scripts[step] = (function.path, function.text, function.name, function.line())
        for index, name in enumerate(self.fields or fields.table.each[0].columns):
            with at("fields", index):
                values = fields.values(name)
            shipped[name] = states.Shipped.of(values)
            inputs.append(f"{values.signature} {family(values.type)}")
        steps = {step: _meaning(function) for step, function in functions.items()}
        limits = runner.Limits(_parse_timeout(self.timeout), _parse_size(self.max_memory))
        signature = fields.signature([steps, self.params, inputs])
        program = states.Program(scripts, self.params, shipped, limits, signature)
        # A level of its own, as its rows are read in pieces that other states could not join again.
        scope = scope.join(
            Join(
                sa.select(sql.label(sa.true(), "_once")).subquery("_scripted"),
                Signature("scripted"),
            )
        )
        scope.state(states.Fingerprint(program))
        scope.state(states.Merges(program))
        combined = column_name(scope.state(states.Combined(program)))
        reduced = scope.state(states.Reduced(program, combined))
        return MetricNode({"value": Output.of(sql.cast(reduced, "jsonb"), Type.JSON)})

    def _functions(self) -> dict[str, PythonSource]:
        functions = {}
        for step in _STEPS:
            with at(step):
                if isinstance(script := getattr(self, step), str):
                    script = PythonSource.read(script, Path())
            if script is not None:
                functions[step] = script
        return functions


def _meaning(function: PythonSource) -> str:
    return sql.digest(function.text, function.name)
