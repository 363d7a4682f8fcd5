"""`bucket_script` and `bucket_selector`: a value computed from each bucket's metrics, and HAVING.

A pivot runs the compiled script on its cells' outputs. A search runs the same compilation on
arrays of the buckets' values, as those may come from other pipelines.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import BeforeValidator, Field

from transformd import sql
from transformd.aggregations.core.answers import Bucket, Results
from transformd.aggregations.core.base import Node, Output, PipelineNode, Reader
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.pipelines.inputs import Computed, Input, NumericPipeline
from transformd.aggregations.response.figures import Figures
from transformd.errors import Invalid, at
from transformd.expressions.scripts import Script, Variables
from transformd.expressions.types import Type
from transformd.expressions.values import to_float
from transformd.sql import Expr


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
    buckets_path: Annotated[dict[str, str], BeforeValidator(_by_name), Field(min_length=1)]
    script: Script
    params: dict[str, Any] | None = None

    def paths(self) -> Iterable[str]:
        return self.buckets_path.values()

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
        formula = self.formula(scope, siblings, self._number)
        output = Output.of(formula.sql, Type.FLOAT) if scope.in_pivot else None
        return _Value(
            Figures.of(Type.FLOAT, self.format), formula, output, self.gap_policy == "skip"
        )

    def _number(self, variables: Variables) -> Expr:
        result = self.script.with_params(self.params).over(variables)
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

    def columns(self, name: str, reader: Reader) -> list[tuple[str, Output]]:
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
        script = self.script.with_params(self.params)
        return _Having(self.formula(scope, siblings, lambda v: script.over(v, Type.BOOLEAN).one))


@dataclass(eq=False)
class _Having(PipelineNode):
    formula: _Formula

    def keeps(self) -> Expr:
        return self.formula.sql

    def apply(self, name: str, groups: list[list[Bucket]], results: Results) -> None:
        verdicts = iter(self.formula.run(list(chain.from_iterable(groups)), results))
        for group in groups:
            group[:] = [bucket for bucket in group if next(verdicts)[0]]
