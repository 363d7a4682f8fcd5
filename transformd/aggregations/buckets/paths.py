"""Paths to a value inside a bucket, as orders and pipelines write them: `paid>price.avg`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from transformd import sql
from transformd.aggregations.buckets.nodes import BucketsNode
from transformd.aggregations.core.answers import Bucket
from transformd.aggregations.core.base import Node, Output
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.errors import Invalid, suggest
from transformd.expressions.types import Type

COUNT, KEY, BUCKET_COUNT = "_count", "_key", "_bucket_count"

_STEP = re.compile(r"(?:[^>\[]|\[[^\]]*\])+")
_INDEXED = re.compile(r"(.+?)\[\s*(['\"]?)(.*)\2\s*\]", re.DOTALL)


@dataclass(frozen=True)
class Target:
    """Where a path leads."""

    path: str
    hops: tuple[tuple[str, str | None], ...]
    """The bucket aggregations on the way, each with the key of the bucket to take."""
    name: str | None
    part: str
    """Of the aggregation `name`, or else of the bucket itself."""
    output: Output | None
    """The value in SQL, if the enclosing grain's cells hold it."""
    sql_type: str

    def in_sql(self) -> Output:
        if self.output is None:
            raise Invalid(
                f'"{self.path}" is not known until the buckets are chosen; use a metric, or reach '
                'one through a single bucket such as a filter (in a search, "bucket_sort" can)'
            )
        return self.output

    def is_absent(self, bucket: Bucket) -> bool:
        """Whether it is a pipeline that left this bucket without a value, even a null."""
        return not self.hops and self.name not in (None, *bucket.values, *bucket.inner)

    def read(self, bucket: Bucket) -> Any:
        for name, key in self.hops:
            found = [inner for inner in bucket.inner[name] if key in (None, inner.name)]
            if not found:
                return None
            bucket = found[0]
        if self.name is None:
            return bucket.count if self.part == COUNT else bucket.key
        if self.part == BUCKET_COUNT:
            return len(bucket.inner[self.name])
        return bucket.values.get(self.name, {}).get(self.part)


def first_name(path: str, names: Mapping[str, object]) -> str:
    """The sibling that a path starts at."""
    steps = _STEP.findall(path)
    return _split(steps[0], names)[0] if steps else path


def resolve(path: str, nodes: Mapping[str, Node], count: Output | None = None) -> Target:
    """`count` is that of the bucket that `nodes` are in, if it is not the grain's own."""
    steps = _STEP.findall(path)
    if ">".join(steps) != path or not steps:
        raise Invalid(
            f'"{path}" is not a path; write one such as revenue, price.avg or paid>_count'
        )
    hops: list[tuple[str, str | None]] = []
    count, is_near = count or Output.of(sql.ref(ROW_COUNT), Type.INTEGER), True
    while steps and steps[0] not in (COUNT, KEY):
        name, index, part = _split(steps.pop(0), nodes)
        if name not in nodes:
            raise Invalid(f'there is no aggregation "{name}" here{suggest(name, [*nodes, COUNT])}')
        node = nodes[name]
        if not isinstance(node, BucketsNode):
            if steps:
                raise Invalid(f'"{name}" has no buckets to look into; write {name}.{steps[0]}')
            part, output = node.part(name, index or part)
            kind = output.sql_type if output else Type.FLOAT.value
            return Target(path, tuple(hops), name, part, output if is_near else None, kind)
        if part:
            steps.insert(0, COUNT if part == "doc_count" else part)
        if node.layout != "single" and index is None:
            if steps == [BUCKET_COUNT]:
                return Target(path, tuple(hops), name, BUCKET_COUNT, None, Type.INTEGER.value)
            raise Invalid(f"\"{name}\" has several buckets; pick one, as in {name}['key']>_count")
        index = None if node.layout == "single" else index
        hops.append((name, index))
        nodes, inner_count = node.inside(index)
        count, is_near = inner_count or count, is_near and inner_count is not None
    if steps[1:] or (hops and steps == [KEY]):
        raise Invalid(f'"{path}" leads nowhere; end it with a metric or with _count')
    if steps == [KEY]:
        return Target(path, (), None, KEY, None, Type.FLOAT.value)
    return Target(path, tuple(hops), None, COUNT, count if is_near else None, count.sql_type)


def _split(step: str, names: Mapping[str, object]) -> tuple[str, str | None, str | None]:
    """A name, what follows it in brackets, and what follows it after a dot."""
    if step in names:
        return step, None, None
    if indexed := _INDEXED.match(step):
        return indexed[1], indexed[3], step[indexed.end() :].removeprefix(".") or None
    fitting = [name for name in names if step.startswith(f"{name}.")]
    name = max(fitting, key=len, default=step.partition(".")[0])
    return name, None, step[len(name) + 1 :] or None
