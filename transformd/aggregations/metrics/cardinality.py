"""`cardinality`: how many distinct values there are."""

from collections.abc import Sequence
from typing import Any, ClassVar

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.base import Node, Output
from transformd.aggregations.core.frames import Framed, framed, joined
from transformd.aggregations.core.scope import Scope, column_name
from transformd.aggregations.core.states import Columns, Derived, Opaque, Rows
from transformd.aggregations.metrics.sketched import Sketched
from transformd.aggregations.response.figures import counted
from transformd.expressions import jsonb
from transformd.expressions.sources import Wanted
from transformd.expressions.types import Type
from transformd.expressions.values import Values, sort_terms
from transformd.sql import Expr


class DistinctCount(Opaque):
    sql_type = Type.INTEGER.value

    def __init__(self, values: Values) -> None:
        self.values = values
        self.signature = values.signature.under("distinct count")

    def aggregate(self, rows: Rows) -> Expr:
        value, kind = self.values.one, self.values.type
        if kind is Type.POINT:  # points have no equality
            value, kind = sql.cast(value, "text"), Type.TEXT
        if kind is Type.TEXT:  # bytes sort much faster than a language does
            (value,) = sort_terms(value, kind)
        return rows.only(sql.template("count(DISTINCT {})", value))


class DistinctSketch(Framed):
    """`sketches.distinct` has the format."""

    raw_frame = (b"h", 4)

    def __init__(self, values: Values) -> None:
        self.values = values
        self.signature = values.signature.under("hyperloglog")

    def aggregate(self, rows: Rows) -> Expr:
        # Hash partitioning rests on this function, so PostgreSQL can never change it.
        hashed = sql.template(
            'int4send(CAST(hashtextextended(CAST({} AS text) COLLATE "C", 0) << 32 >> 32 AS int4))',
            _one_spelling(self.values),
        )
        return framed(b"h", rows.only(joined(hashed)))

    def compact(self, cells: Sequence[bytes | None]) -> Sequence[bytes | None]:
        from transformd.aggregations.metrics.sketches import distinct

        return distinct.compact(cells)

    def finish_in_sql(self, name: str) -> Expr:
        return sa.func.transformd.sketch_compact_registers(sql.ref(name))


def _one_spelling(values: Values) -> Expr:
    """Values are hashed as text, which is the same for integers of any width, but not for 1 and 1.0."""
    value = values.one
    if values.type is Type.JSON:
        number = sql.cast(sa.func.trim_scale(jsonb.if_number(value)), "text")
        return sa.func.coalesce(number, sql.cast(value, "text"))
    if values.type is Type.NUMERIC:
        return sa.func.trim_scale(value)
    return value + sql.literal(0.0) if values.type is Type.FLOAT else value


class DistinctEstimate(Derived):
    sql_type = Type.INTEGER.value

    def __init__(self, scope: Scope, values: Values) -> None:
        self.inputs = [column_name(scope.state(DistinctSketch(values)))]
        self.signature = values.signature.under("distinct estimate")

    def derive(self, cells: Columns) -> Sequence[Any]:
        from transformd.aggregations.metrics.sketches import distinct

        return list(map(distinct.estimate, cells[self.inputs[0]]))

    def finish_in_sql(self, name: str) -> Expr:
        return sa.func.transformd.distinct_count(sql.ref(self.inputs[0]))


class Cardinality(Sketched):
    type_name = "cardinality"
    wants: ClassVar[Wanted] = "any"

    precision_threshold: int | None = None
    execution_hint: str | None = None

    def measure(self, scope: Scope, values: Values) -> Node:
        count = scope.state(
            DistinctEstimate(scope, values) if self.approximate else DistinctCount(values)
        )
        node = counted(Output.of(sa.func.coalesce(count, 0), Type.INTEGER))
        return self.with_sketch(node, scope, values)

    def sketch(self, scope: Scope, values: Values) -> Expr:
        return scope.state(DistinctSketch(values))
