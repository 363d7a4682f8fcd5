"""The states behind approximate percentiles. `sketches.quantiles` has their format."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.frames import Framed, framed, joined
from transformd.aggregations.core.scope import Scope, column_name
from transformd.aggregations.core.states import Columns, Deltas, Derived, Extreme, Rows
from transformd.aggregations.metrics.stats import as_floats
from transformd.errors import Invalid
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.sql import Expr


class QuantileSketch(Framed):
    retracts = True
    raw_frame = (b"v", 3)

    def __init__(self, values: Values) -> None:
        if values.type.is_time:
            raise Invalid(
                "a time can't be approximate, as 1% of the time since 1970 is months; remove this",
                "approximate",
            )
        self.values = as_floats(values)
        self.signature = values.signature.under("ddsketch")

    def aggregate(self, rows: Rows) -> Expr:
        top_bytes = sa.func.substr(sa.func.float8send(self.values.one), 1, 3)
        return framed(b"v", rows.only(joined(top_bytes)))

    def compact(self, cells: Sequence[bytes | None]) -> Sequence[bytes | None]:
        from transformd.aggregations.metrics.sketches import quantiles

        return quantiles.compact(cells)

    def finish_in_sql(self, name: str) -> Expr:
        return sa.func.transformd.sketch_compact_bins(sql.ref(name))


class NearestZero(Extreme):
    """The greatest negative value or the least positive one, or 0 once that has been removed.

    They matter only to a cell that has both signs, so no other is rebuilt for their sake.
    """

    in_python = True  # so that `SketchedQuantiles` sees it

    def __init__(self, values: Values, *, negative: bool, opposite: Expr | None = None) -> None:
        side = "negative" if negative else "positive"
        one_side = as_floats(values).only(lambda value: value < 0 if negative else value > 0, side)
        super().__init__(one_side, greatest=negative)
        self.signature = values.signature.under(f"nearest {side}")
        self.may_tie = False
        self.opposite = (
            (NearestZero(values, negative=not negative), opposite) if opposite is not None else None
        )

    def combine(self, deltas: Deltas) -> Expr:
        kept = super().combine(deltas)
        if not deltas.signed:
            return kept
        removed = deltas.removed(self._pick(deltas.column))
        return sa.case((removed >= kept if self.greatest else removed <= kept, 0), else_=kept)

    def stale(self, deltas: Deltas) -> Expr:
        if self.opposite is None:
            return sa.false()
        state, column = self.opposite
        ours, theirs = self.combine(deltas), state.combine(Deltas(column, signed=True))
        return sa.and_(ours.is_not(None), theirs.is_not(None), sa.or_(ours == 0, theirs == 0))

    def differs(self, fresh: Expr, stored: Expr, tolerance: float) -> Expr:
        return sa.and_(fresh != stored, fresh != 0, stored != 0)

    def finish(self, name: str, cells: Columns) -> Sequence[Any]:
        return cells[name]

    def finish_in_sql(self, name: str) -> Expr:
        return sql.ref(name)


class SketchedQuantiles(Derived):
    sql_type = f"{Type.FLOAT.value}[]"

    def __init__(self, scope: Scope, values: Values, fractions: Sequence[float]) -> None:
        self.inputs = declare(scope, values)
        self.fractions, self.is_whole = fractions, values.type is Type.INTEGER
        self.signature = values.signature.under(f"sketched quantiles {list(fractions)}")

    def derive(self, cells: Columns) -> Sequence[Any]:
        from transformd.aggregations.metrics.sketches import quantiles

        sketches, negative, positive = (cells[name] for name in self.inputs)
        nearest_zero = list(zip(negative, positive, strict=True))
        return quantiles.quantiles(sketches, self.fractions, nearest_zero, whole=self.is_whole)

    def finish_in_sql(self, name: str) -> Expr:
        sketch = _with_header(*map(sql.ref, self.inputs), is_whole=self.is_whole)
        return sa.func.transformd.sketch_percentiles(sketch, _floats(self.fractions))


class SketchedRanks(Derived):
    sql_type = f"{Type.FLOAT.value}[]"

    def __init__(self, scope: Scope, values: Values, limits: Sequence[float]) -> None:
        self.inputs = declare(scope, values)[:1]
        self.limits, self.is_whole = limits, values.type is Type.INTEGER
        self.signature = values.signature.under(f"sketched ranks {list(limits)}")

    def derive(self, cells: Columns) -> Sequence[Any]:
        from transformd.aggregations.metrics.sketches import quantiles

        return quantiles.ranks(cells[self.inputs[0]], self.limits, whole=self.is_whole)

    def finish_in_sql(self, name: str) -> Expr:
        unknown = sql.literal(None, "float8")
        sketch = _with_header(sql.ref(self.inputs[0]), unknown, unknown, is_whole=self.is_whole)
        return sa.func.transformd.sketch_shares(sketch, _floats(self.limits))


def sketch_column(scope: Scope, values: Values) -> Expr:
    """The sketch, after all else that a percentile needs. docs/metrics.md has the format."""
    columns = map(scope.level().column, declare(scope, values))
    return _with_header(*columns, is_whole=values.type is Type.INTEGER)


def _with_header(sketch: Expr, *nearest: Expr, is_whole: bool) -> Expr:
    sizes = (sa.func.coalesce(sa.func.abs(n), sql.literal("Infinity")) for n in nearest)
    start = sql.literal(f"q\\00{int(is_whole)}", "bytea")
    return sql.template("({} || float8send({}) || float8send({}) || {})", start, *sizes, sketch)


def _floats(numbers: Sequence[float]) -> Expr:
    return sql.array_literal(map(str, numbers), "float8")


def declare(scope: Scope, values: Values) -> list[str]:
    """The names of the sketch and its two `NearestZero`s, which serve any percentile or rank."""
    sketch = scope.state(QuantileSketch(values))
    negative = scope.state(NearestZero(values, negative=True))
    positive = scope.state(NearestZero(values, negative=False, opposite=negative))
    return [column_name(column) for column in (sketch, negative, positive)]
