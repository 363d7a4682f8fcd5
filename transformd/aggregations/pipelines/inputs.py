"""What pipelines share: reading a bucket's values as doubles, and what to do at a gap."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.buckets.paths import KEY, Target, resolve
from transformd.aggregations.core.answers import Bucket
from transformd.aggregations.core.base import Node, Output, Pipeline, PipelineNode
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.response.figures import Figures
from transformd.errors import Invalid
from transformd.expressions import jsonb
from transformd.expressions.types import Type
from transformd.expressions.values import to_float
from transformd.sql import Expr
from transformd.time.instants import MILLISECOND

GapPolicy = Literal["skip", "insert_zeros", "keep_values"]

_TIMES = (Type.TIME.value, Type.DATE.value)
_NUMBERS = (Type.INTEGER.value, Type.FLOAT.value, Type.NUMERIC.value, Type.JSON.value)


@dataclass(frozen=True)
class Input:
    """One value of each bucket, which is None at a gap.

    A value that is no finite number is a gap, and so is any metric of a bucket with no rows.
    """

    target: Target
    policy: GapPolicy
    count: Expr

    @property
    def _needs_rows(self) -> bool:
        is_own = self.target.name is None and not self.target.hops
        return not is_own and self.policy != "keep_values"

    def read(self, bucket: Bucket) -> float | None:
        value = self.target.read(bucket) if bucket.count or not self._needs_rows else None
        if self.target.sql_type == Type.JSON.value and type(value) not in (int, float):
            value = None
        if value is not None:
            value = float(value) / (MILLISECOND if self.target.sql_type in _TIMES else 1)
        if value is None or not math.isfinite(value):
            return 0.0 if self.policy == "insert_zeros" else None
        return float(value)

    def in_sql(self) -> Expr:
        """`read`, for a pivot."""
        output = self.target.in_sql()
        value = sql.cast(output.sql, output.sql_type)
        if output.sql_type in _TIMES:
            value = sql.template("extract(epoch FROM {}) * 1000", value)
        if output.sql_type == Type.JSON.value:
            value = jsonb.number(value)
        is_exact = output.sql_type in (Type.NUMERIC.value, Type.JSON.value)
        value = to_float(value, Type.NUMERIC if is_exact else Type.FLOAT)
        usable = [
            sa.func.abs(value) < sql.literal("Infinity"),
            *[self.count > 0] * self._needs_rows,
        ]
        gap = sql.literal(0.0) if self.policy == "insert_zeros" else None
        return sa.case((sql.all_of(usable), value), else_=gap)


class NumericPipeline(Pipeline):
    """A pipeline that reads numbers."""

    gap_policy: GapPolicy = "skip"

    def input(self, path: str, scope: Scope, siblings: Mapping[str, Node]) -> Input:
        count = scope.count()
        target = resolve(path, siblings, Output.of(count, Type.INTEGER))
        if target.name is None and target.part == KEY:
            if scope.holder != "series":
                raise Invalid('"_key" is a number only in a histogram; use a metric, such as min')
            key = scope.keys[-1]
            target = Target(path, (), None, KEY, Output.of(key.column, key.type), key.type.value)
        if target.sql_type not in (*_TIMES, *_NUMBERS):
            raise Invalid(f'"{path}" is {target.sql_type}, but this needs one number; use another')
        return Input(target, self.gap_policy, count)

    def check_in_search(self, scope: Scope, cure: str) -> None:
        if scope.in_pivot:
            raise Invalid(
                f'"{self.type_name}" makes a bucket depend on the others, so a pivot can\'t keep it; '
                f'{cure} when reading the destination, or use "transformd search --transform"'
            )


@dataclass(eq=False)
class Computed(PipelineNode):
    """A pipeline that adds a value to buckets."""

    figures: Figures

    def part(self, name: str, part: str | None) -> tuple[str, Output | None]:
        if part not in (None, "value"):
            raise Invalid(f'"{name}" has no value "{part}"; write {name} alone')
        return "value", None

    def put(self, bucket: Bucket, name: str, **values: float | None) -> None:
        finite: dict[str, Any] = {
            key: value if value is not None and math.isfinite(value) else None
            for key, value in values.items()
        }
        bucket.values[name] = finite
        bucket.body[name] = self.figures.body(finite) | ({"meta": self.meta} if self.meta else {})
