"""`histogram`: a bucket for each stretch of numbers."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Annotated, Any, Self

import sqlalchemy as sa
from pydantic import Field, model_validator

from transformd import sql
from transformd.aggregations.buckets.histogram_base import Series
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.aggregations.metrics.stats import as_numbers
from transformd.aggregations.response.keys import ShownKey, key_shower
from transformd.errors import Invalid, at
from transformd.expressions.constants import as_float
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.values import Values, to_float
from transformd.options import refusal
from transformd.sql import Expr

_TINY, _HUGE = 1e-300, 1e307


class Histogram(Series):
    type_name = "histogram"

    fields: Annotated[list[str], Field(min_length=1, max_length=100)] | None = None
    interval: Annotated[float, Field(gt=0)]
    offset: Annotated[float, Field(gt=-1e100, lt=1e100)] = 0.0
    format: str | None = None

    @model_validator(mode="after")
    def _fields_alone(self) -> Self:
        if self.fields and (self.field is not None or self.sql is not None):
            raise refusal('"fields" stands in place of "field" or "sql"; keep one', "fields")
        return self

    def keys(self, scope: Scope, *, keeps_missing: bool) -> Grouping:
        values = self._of_fields(scope) if self.fields else self._numbers(scope)
        interval, offset = sql.literal(float(self.interval)), sql.literal(float(self.offset))

        def key(distance: Expr) -> Expr:
            steps = sa.func.floor(sql.op(distance, "/", interval))
            return steps * interval + offset if self.offset else steps * interval

        def start(value: Expr) -> Expr:
            """In doubles, as Elasticsearch does it."""
            double = to_float(value, values.type)
            distance = double - offset if self.offset else double
            if values.type is Type.INTEGER and 1e-15 < self.interval < 1e15:
                return key(distance)
            # PostgreSQL fails where a double overflows or underflows. Of a tiny distance only the
            # sign matters, and a huge value is its own bucket's start.
            tiny = _TINY * self.interval
            huge = math.nextafter(_HUGE * min(self.interval, 1), math.inf)
            limits = sql.array_literal(map(str, (tiny, huge)), "float8")
            return sql.template(
                "CASE width_bucket(abs({}), {}) WHEN 1 THEN {} WHEN 0 THEN {} ELSE {} END",
                distance,
                limits,
                key(distance),
                key(sa.func.sign(distance) * sql.literal(tiny)),
                double,
            )

        signature = f"histogram {float(self.interval)} {float(self.offset)}"
        return Grouping(values.map(start, Type.FLOAT, signature), values, keeps_missing)

    def grid(self, scope: Scope, grouping: Grouping) -> "_Intervals":
        return _Intervals(float(self.interval), float(self.offset), self.format)

    def _numbers(self, scope: Scope) -> Values:
        return as_numbers(self.values(scope.fields, "ordered", scope.inherited))

    def _of_fields(self, scope: Scope) -> Values:
        """The values of all the fields, as if they were one array."""
        each = []
        for index, name in enumerate(self.fields or ()):
            with at("fields", index):
                each.append(self.replacing(field=name, missing=None)._numbers(scope))
        kinds = {values.type for values in each}
        kind = next(k for k in (Type.FLOAT, Type.NUMERIC, Type.INTEGER) if k in kinds)
        arrays = [
            sql.cast(v.array() if v.many else sql.array_of(v.one), f"{kind.value}[]") for v in each
        ]
        signature = Signature.of("all of", *sorted(values.signature for values in each))
        joined = Values(reduce(sa.func.array_cat, arrays), kind, signature, many=True)
        if self.missing is None:
            return joined
        with at("missing"):
            default = as_float(self.missing)
        floats = joined.map(lambda value: to_float(value, kind), Type.FLOAT, "double")
        return floats.or_else(sql.literal(default), f"or {default}")


@dataclass(frozen=True)
class _Intervals:
    interval: float
    offset: float
    pattern: str | None

    def key_at(self, bound: Any) -> float:
        steps = (as_float(bound) - self.offset) / self.interval
        if math.isinf(steps):
            raise Invalid("this is too many intervals away; use a nearer bound")
        return math.floor(steps) * self.interval + self.offset

    def limit(self, key: Expr, side: str, bound: Any) -> Expr:
        return sql.op(key, ">=" if side == "min" else "<=", sql.literal(as_float(bound)))

    def least_count(self, first: float, last: float) -> int:
        return self._step(last) - self._step(first)

    def keys(self, first: float, last: float) -> Iterator[float]:
        yield from (first, last)
        for step in range(self._step(first) + 1, self._step(last)):
            yield step * self.interval + self.offset

    def has(self, key: float) -> bool:
        return math.isfinite(key)

    def shower(self) -> Callable[[Any], ShownKey]:
        return key_shower(Type.FLOAT, self.pattern)

    def _step(self, key: float) -> int:
        return round((Fraction(key) - Fraction(self.offset)) / Fraction(self.interval))
