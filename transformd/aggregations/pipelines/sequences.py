"""`bucket_sort`, `derivative` and `cumulative_sum`: pipelines that look at all of a parent's buckets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from transformd.aggregations.buckets.ordering import Direction
from transformd.aggregations.buckets.paths import KEY
from transformd.aggregations.core.answers import Bucket, Results, sort_buckets
from transformd.aggregations.core.base import Node, Output, PipelineNode
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.pipelines.inputs import Computed, Input, NumericPipeline
from transformd.aggregations.response.figures import Figures
from transformd.errors import Invalid, at
from transformd.expressions.types import Type
from transformd.options import Options, as_list
from transformd.time.durations import SpanText, parse_span
from transformd.time.instants import DAY

_NORMALIZED = "normalized_value"
_YEAR = 365.2425 * DAY


class SortOrder(Options):
    order: Direction = "asc"


class BucketSort(NumericPipeline):
    type_name = "bucket_sort"

    sort: Annotated[list[str | dict[str, Direction | SortOrder]], BeforeValidator(as_list)] = []  # noqa: RUF012
    start: Annotated[int, Field(ge=0)] = Field(default=0, alias="from")
    size: Annotated[int, Field(ge=1)] | None = None

    def _sorts(self) -> Iterator[tuple[str, bool]]:
        for item in self.sort:
            for path, way in ({item: "asc"} if isinstance(item, str) else item).items():
                yield path, (way.order if isinstance(way, SortOrder) else way) == "desc"

    def paths(self) -> list[str]:
        return [path for path, _ in self._sorts()]

    def follow(self, scope: Scope, siblings: Mapping[str, Node]) -> PipelineNode:
        self.check_in_search(scope, "use ORDER BY and LIMIT")
        if scope.holder not in ("many", "series"):
            raise Invalid(
                "there is one bucket here, so nothing to sort; put this inside terms or a histogram"
            )
        with at("sort"):
            order = [
                (_key if path == KEY else self.input(path, scope, siblings).read, descending)
                for path, descending in self._sorts()
            ]
        return _Page(order, slice(self.start, self.size and self.start + self.size))


def _key(bucket: Bucket) -> Any:
    return bucket.key


@dataclass(eq=False)
class _Page(PipelineNode):
    order: Sequence[tuple[Callable[[Bucket], Any], bool]]
    page: slice

    def apply(self, name: str, groups: list[list[Bucket]], results: Results) -> None:
        for group in groups:
            whole = [b for b in group if all(read(b) is not None for read, _ in self.order)]
            sort_buckets(whole, self.order)
            group[:] = whole[self.page]


class Sequential(NumericPipeline):
    """A pipeline that goes along a histogram."""

    buckets_path: str
    format: str | None = None

    def paths(self) -> list[str]:
        return [self.buckets_path]

    def values(self, scope: Scope, siblings: Mapping[str, Node], cure: str) -> Input:
        self.check_in_search(scope, cure)
        if scope.holder != "series":
            raise Invalid(
                f'"{self.type_name}" goes from one bucket to the next; put it directly inside a '
                "histogram or date_histogram"
            )
        with at("buckets_path"):
            return self.input(self.buckets_path, scope, siblings)


class Derivative(Sequential):
    type_name = "derivative"

    unit: SpanText | None = None

    def follow(self, scope: Scope, siblings: Mapping[str, Node]) -> PipelineNode:
        values = self.values(scope, siblings, 'use "time_shift" with a "bucket_script", or lag()')
        if self.unit is None:
            return _Differences(Figures.of(Type.FLOAT, self.format), values)
        span = parse_span(self.unit)
        unit = span.length + span.months * _YEAR / 12
        if unit <= 0 or scope.keys[-1].rounding is None:
            raise Invalid("a rate needs a date_histogram, and a unit such as 1s or day", "unit")
        return _Differences(Figures.of(Type.FLOAT, self.format), values, unit)


@dataclass(eq=False)
class _Differences(Computed):
    values: Input
    unit: float | None = None
    """Of the rate, in microseconds."""

    def part(self, name: str, part: str | None) -> tuple[str, Output | None]:
        return (part, None) if part == _NORMALIZED and self.unit else super().part(name, part)

    def apply(self, name: str, groups: list[list[Bucket]], results: Results) -> None:
        for group in groups:
            points = [(bucket, self.values.read(bucket)) for bucket in group]
            for (earlier, before), (bucket, value) in pairwise(points):
                if any(map(self.values.target.is_absent, (earlier, bucket))):
                    continue
                if before is None or value is None:
                    self.put(bucket, name, value=None)
                elif self.unit is None:
                    self.put(bucket, name, value=value - before)
                else:
                    rate = (value - before) / (bucket.key - earlier.key) * self.unit
                    self.put(bucket, name, value=value - before, normalized_value=rate)


class CumulativeSum(Sequential):
    type_name = "cumulative_sum"

    def follow(self, scope: Scope, siblings: Mapping[str, Node]) -> PipelineNode:
        values = self.values(scope, siblings, "use sum() OVER (ORDER BY ...)")
        return _Totals(Figures.of(Type.FLOAT, self.format), values)


@dataclass(eq=False)
class _Totals(Computed):
    values: Input

    def apply(self, name: str, groups: list[list[Bucket]], results: Results) -> None:
        for group in groups:
            total = 0.0
            for bucket in group:
                total += self.values.read(bucket) or 0.0
                self.put(bucket, name, value=total)
