"""`percentiles` and `percentile_ranks`."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, ClassVar

import sqlalchemy as sa
from pydantic import AfterValidator, Field

from transformd import sql
from transformd.aggregations.core.answers import double_text
from transformd.aggregations.core.base import MetricNode, Node, Output
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.core.states import Opaque, Rows
from transformd.aggregations.metrics.quantile_sketch import (
    SketchedQuantiles,
    SketchedRanks,
    sketch_column,
)
from transformd.aggregations.metrics.sketched import Sketched
from transformd.aggregations.metrics.stats import as_floats, count_of, like
from transformd.aggregations.response.figures import Body, Figures, figures_of, shown
from transformd.expressions.sources import Wanted
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.options import refusal
from transformd.sql import Expr


def _ascending(numbers: list[float]) -> list[float]:
    if len(set(numbers)) < len(numbers):
        raise refusal("a number is in this list twice; remove one")
    return sorted(numbers)


_LISTED = (Field(min_length=1, max_length=1000), AfterValidator(_ascending))


def interpolated(fractions: Expr, value: Expr) -> Expr:
    return sql.template("percentile_cont({}) WITHIN GROUP (ORDER BY {})", fractions, value)


def items(array: Expr, count: int) -> list[Output]:
    """Of a state that is an array of floats."""
    return [Output.of(sql.item(array, sql.literal(n + 1)), Type.FLOAT) for n in range(count)]


class Quantiles(Opaque):
    sql_type = f"{Type.FLOAT.value}[]"

    def __init__(self, values: Values, fractions: Sequence[float]) -> None:
        self.values, self.fractions = as_floats(values), fractions
        self.signature = values.signature.under(f"quantiles {list(fractions)}")

    def aggregate(self, rows: Rows) -> Expr:
        fractions = sql.array_literal(map(str, self.fractions), "float8")
        return rows.only(interpolated(fractions, self.values.one))


class Distribution(Sketched):
    """A result for each of a list of numbers."""

    keyed: bool = True
    tdigest: dict[str, Any] | None = None
    hdr: dict[str, Any] | None = None

    def node(
        self, numbers: Sequence[float], results: Sequence[Output], figures: Figures
    ) -> MetricNode:
        outputs = dict(zip(map(str, numbers), results, strict=True))
        suffixes = {str(number): _suffix(number) for number in numbers}
        return shown(outputs, partial(self._body, numbers, figures), suffixes)

    def sketch(self, scope: Scope, values: Values) -> Expr:
        return sketch_column(scope, values)

    def _body(self, numbers: Sequence[float], figures: Figures, found: Mapping[str, Any]) -> Body:
        if self.keyed:
            return {"values": figures.body({double_text(n): found[str(n)] for n in numbers})}
        return {"values": [{"key": n} | figures.body({"value": found[str(n)]}) for n in numbers]}


def _suffix(number: float) -> str:
    digits = f"{Decimal(str(number)).normalize():f}"
    return "_" + digits.replace(".", "_").replace("-", "minus_")


class Percentiles(Distribution):
    type_name = "percentiles"
    wants: ClassVar[Wanted] = "ordered"

    percents: Annotated[list[Annotated[float, Field(ge=0, le=100)]], *_LISTED] = [  # noqa: RUF012
        1.0, 5.0, 25.0, 50.0, 75.0, 95.0, 99.0
    ]  # fmt: skip

    def measure(self, scope: Scope, values: Values) -> Node:
        fractions = [float(Decimal(str(percent)) / 100) for percent in self.percents]
        found = scope.state(
            SketchedQuantiles(scope, values, fractions)
            if self.approximate
            else Quantiles(values, fractions)
        )
        results = [like(values, item) for item in items(found, len(fractions))]
        node = self.node(self.percents, results, figures_of(self, scope))
        return self.with_sketch(node, scope, values)


class PercentileRanks(Distribution):
    """The percentage of values at or below each limit. Exactly, that is just two counts."""

    type_name = "percentile_ranks"

    limits: Annotated[list[float], *_LISTED, Field(alias="values")]

    def measure(self, scope: Scope, values: Values) -> Node:
        if self.approximate:
            found = scope.state(SketchedRanks(scope, values, self.limits))
            results = items(found, len(self.limits))
        else:
            results = [_rank(scope, values, limit) for limit in self.limits]
        node = self.node(self.limits, results, Figures.of(Type.FLOAT, self.format))
        return self.with_sketch(node, scope, values)


def _rank(scope: Scope, values: Values, limit: float) -> Output:
    bound = sql.literal(values.nearest(limit) if values.type is Type.FLOAT else Decimal(str(limit)))
    below = count_of(scope, values.only(lambda value: value <= bound, f"at most {limit}"))
    total = sa.func.nullif(count_of(scope, values).sql, 0)
    return Output.of(sql.op(sql.literal(100.0) * below.sql, "/", total), Type.FLOAT)
