"""`bucket_script` and `bucket_selector`: a value computed from each bucket's metrics, and HAVING.

A pivot runs the compiled script on its cells' outputs. A search runs the same compilation on
arrays of the buckets' values, as those may come from other pipelines.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any, NoReturn, Self

import sqlalchemy as sa
from pydantic import BeforeValidator, Field, model_validator

from transformd import sql
from transformd.aggregations.core.answers import Bucket, Results
from transformd.aggregations.core.base import CellReader, Node, Output, PipelineNode
from transformd.aggregations.core.levels import Grain
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.metrics.sql_aggregates import unless_emptied
from transformd.aggregations.pipelines.inputs import Computed, Input, NumericPipeline
from transformd.aggregations.response.figures import Figures
from transformd.errors import Invalid, at
from transformd.expressions.columns import enclose, words_of
from transformd.expressions.scripts import Script, Variables
from transformd.expressions.types import Type
from transformd.expressions.values import to_float
from transformd.options import checked_by, refusal
from transformd.sql import Expr, check_text


def _by_name(paths: Any) -> Any:
    """As in Elasticsearch, a lone path is `params._value`, and a list `params._value0` and so on."""
    if isinstance(paths, list):
        return {f"_value{index}": path for index, path in enumerate(paths)}
    return {"_value": paths} if isinstance(paths, str) else paths


@dataclass(frozen=True)
class _Formula:
    inputs: Mapping[str, Input]
    sql: Expr
    """Over the cells' outputs in a pivot, and in a search over `_input0`, `_input1` and so on."""

    def run(self, buckets: list[Bucket], results: Results) -> Iterable[tuple[Any, bool]]:
        """For each bucket, the result and whether some input was a gap."""
        columns = [[source.read(bucket) for bucket in buckets] for source in self.inputs.values()]
        named = {f"_input{index}": column for index, column in enumerate(columns)}
        gaps = (None in values for values in zip(*columns, strict=True))
        return zip(results.evaluate(self.sql, named), gaps, strict=True)


class Scripted(NumericPipeline):
    buckets_path: Annotated[dict[str, str], BeforeValidator(_by_name), Field(min_length=1)] = {}  # noqa: RUF012
    script: Script | None = None
    params: dict[str, Any] | None = None
    sql: Annotated[str, Field(min_length=1), checked_by(check_text)] | None = None

    @model_validator(mode="after")
    def _one_language(self) -> Self:
        if self.sql is not None and (others := self.model_fields_set - {"sql"}):
            raise refusal(
                '"sql" names its siblings itself, and takes no option; remove this', min(others)
            )
        for key in ("buckets_path", "script") if self.sql is None else ():
            if not getattr(self, key):
                raise refusal(f'the key "{key}" is missing; add it')
        return self

    def paths(self) -> Iterable[str]:
        return words_of(self.sql) if self.sql else self.buckets_path.values()

    @property
    def painless(self) -> Script:
        assert self.script
        return self.script.with_params(self.params)

    def sql_output(self, scope: Scope, siblings: Mapping[str, Node]) -> Output | None:
        with at("sql"):
            return _output_of(self.sql, scope, siblings) if self.sql else None

    def formula(
        self, scope: Scope, siblings: Mapping[str, Node], build: Callable[[Variables], Expr]
    ) -> _Formula:
        inputs, variables = {}, {}
        for index, (name, path) in enumerate(self.buckets_path.items()):
            with at("buckets_path", name):
                inputs[name] = self.input(path, scope, siblings)
                value = inputs[name].in_sql() if scope.in_pivot else sql.ref(f"_input{index}")
            variables[name] = (value, Type.FLOAT)
        with at("script"):
            return _Formula(inputs, build(variables))


class BucketScript(Scripted):
    type_name = "bucket_script"

    format: str | None = None

    def follow(self, scope: Scope, siblings: Mapping[str, Node]) -> PipelineNode:
        if typed := self.sql_output(scope, siblings):
            return _Value(Figures(), _Formula({}, typed.sql), typed, skips_gaps=False)
        formula = self.formula(scope, siblings, self._number)
        output = Output.of(formula.sql, Type.FLOAT) if scope.in_pivot else None
        return _Value(
            Figures.of(Type.FLOAT, self.format), formula, output, self.gap_policy == "skip"
        )

    def _number(self, variables: Variables) -> Expr:
        result = self.painless.over(variables)
        if not result.type.is_number:
            raise Invalid(
                f"the script must give a number, but gives {result.type.value}; add ? 1 : 0"
            )
        number = to_float(result.one, result.type)
        if self.gap_policy != "skip":
            return number
        return sa.case((sql.all_of(value.is_not(None) for value, _ in variables.values()), number))


@dataclass(eq=False)
class _Value(Computed):
    formula: _Formula
    output: Output | None
    skips_gaps: bool

    def columns(self, name: str, reader: CellReader) -> list[tuple[str, Output]]:
        return [(name, self.output)] if self.output else []

    def part(self, name: str, part: str | None) -> tuple[str, Output | None]:
        return super().part(name, part)[0], self.output

    def apply(self, name: str, groups: list[list[Bucket]], results: Results) -> None:
        buckets = list(chain.from_iterable(groups))
        for bucket, (value, has_gap) in zip(
            buckets, self.formula.run(buckets, results), strict=True
        ):
            if not (has_gap and self.skips_gaps):
                self.put(bucket, name, value=value)


class BucketSelector(Scripted):
    type_name = "bucket_selector"

    def follow(self, scope: Scope, siblings: Mapping[str, Node]) -> PipelineNode:
        if scope.holder not in ("many", "series"):
            raise Invalid(
                "there is one bucket here, so none to choose from; put this beside that bucket, "
                "with a path such as paid>_count"
            )
        if typed := self.sql_output(scope, siblings):
            if typed.sql_type != Type.BOOLEAN.value:
                raise Invalid(f"this gives {typed.sql_type}; write a test, such as n > 0", "sql")
            return _Having(_Formula({}, typed.sql))
        return _Having(
            self.formula(scope, siblings, lambda v: self.painless.over(v, Type.BOOLEAN).one)
        )


@dataclass(eq=False)
class _Having(PipelineNode):
    formula: _Formula

    def keeps(self) -> Expr:
        return self.formula.sql

    def apply(self, name: str, groups: list[list[Bucket]], results: Results) -> None:
        verdicts = iter(self.formula.run(list(chain.from_iterable(groups)), results))
        for group in groups:
            group[:] = [bucket for bucket in group if next(verdicts)[0]]


class _NoBuckets:
    def buckets(self, grain: Grain) -> NoReturn:
        raise Invalid("this names a sibling with several buckets; name metrics, or a filter's")


def _output_of(text: str, scope: Scope, siblings: Mapping[str, Node]) -> Output:
    """PostgreSQL says its type, once the compiler has said those of the siblings."""
    if not scope.in_pivot:
        raise Invalid('only a pivot takes this; in a search, write "buckets_path" and "script"')
    words = words_of(text)
    columns = {"doc_count": Output.of(scope.count(), Type.INTEGER)}
    for name, node in siblings.items():
        if any(f"{word}_".startswith(f"{name}_") for word in words):
            columns |= node.columns(name, _NoBuckets())
    named = {name: column for name, column in columns.items() if name in words}
    row = ", ".join(f"CAST(\0 AS {c.sql_type}) AS {sql.quote(name)}" for name, c in named.items())
    query = f"(SELECT {enclose(text)} FROM (SELECT {row} OFFSET 0) AS _siblings)"
    try:
        result = scope.fields.table.sql_results[query.replace("\0", "NULL")].result
    except KeyError:
        raise Invalid("the types of its siblings have changed; run this transform") from None
    form = sql.escaped(query).replace("\0", "{}")
    value = sql.template(form, *(column.sql for column in named.values()))
    return Output(unless_emptied(value), result.declared)
