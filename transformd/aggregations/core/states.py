"""States: what a cell stores, how rows become one, and how several combine.

One `combine` serves merging new rows into a cell, retracting old ones, chains, and searches of a
rollup. It is an SQL aggregate over *deltas*: states of the same group, each with a sign.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.floats import HUGE, float_sum
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.values import Values, sort_terms
from transformd.sql import Expr

SIGN = sql.ref("_sign")
"""Of a logged row or a delta: 1 if it is added, -1 if it is removed."""
IS_STORED = sql.ref("_is_stored")
"""In a merge, true for the delta that the cell held before."""

Columns = dict[str, Sequence[Any]]
"""Some cells in Python: for each column, its value in each of them."""

_ROUNDING_ERROR = 2.0**-52
_MOST_DRIFT = 1e-10
# Other types may have no equality, like `json`, or a loose one, like `interval`.
_COMPARABLE = {"bytea", *(kind.value for kind in Type if kind is not Type.POINT)}


@dataclass(frozen=True)
class Rows:
    """The rows that a state aggregates."""

    condition: Expr | None = None
    signed: bool = False

    def only(self, aggregate: Any, *conditions: Expr) -> Expr:
        """Wrap every aggregate call in this, so that enclosing filters apply."""
        tests = [*conditions] if self.condition is None else [self.condition, *conditions]
        return (
            sql.template("{} FILTER (WHERE {})", aggregate, sql.all_of(tests))
            if tests
            else aggregate
        )


@dataclass(frozen=True)
class Deltas:
    """The states to combine. Unless `signed`, all are additions and none is stored."""

    column: Expr
    signed: bool = False

    def total(self, column: Expr) -> Expr:
        return sa.func.sum(column * SIGN if self.signed else column)

    def added(self, aggregate: Any) -> Expr:
        return Rows(SIGN > 0 if self.signed else None).only(aggregate)

    def removed(self, aggregate: Any) -> Expr:
        return Rows(SIGN < 0).only(aggregate)


class State(ABC):
    """NULL must be a state's value for no rows, though `aggregate` may give another."""

    signature: Signature
    """Names the stored column, so it must never change. Equal states are shared."""
    sql_type: str
    inputs: Sequence[str] = ()
    """The columns of the states that it is derived from."""
    splits: Sequence[Expr] = ()
    """What else its rows must be grouped by, which gives a cell several deltas."""
    may_tie = False
    """True if it is one row's value, which other rows are likely to have too."""
    shown_as = ""
    """The type to which a result casts its `text`."""

    merges: ClassVar[bool] = True
    """False if `combine` is right only for a single delta."""
    in_python: ClassVar[bool] = False
    """True if the result of `aggregate` or `combine` must pass through `finish`."""
    is_derived: ClassVar[bool] = False
    """True if `finish` computes it from other states, so that it needs no deltas of its own."""
    ships_rows: ClassVar[bool] = False
    """True if `aggregate` gives whole rows, so that a large group must be read in `pieces`."""

    @abstractmethod
    def aggregate(self, rows: Rows) -> Expr: ...

    @abstractmethod
    def combine(self, deltas: Deltas) -> Expr: ...

    def stale(self, deltas: Deltas) -> Expr | None:
        """An aggregate over signed deltas: true if the cell must be rebuilt from its rows."""
        return None

    def attains(self, state: Expr) -> Expr:
        """If it `may_tie`: whether a row alone gives this state, which `stale` then doubts in vain."""
        raise TypeError(f"no single row gives {self.signature}")

    def text(self, column: Expr) -> Expr:
        return column

    def with_text(self, column: Expr, text: Expr) -> Expr:
        return text

    def differs(self, fresh: Expr, stored: Expr, tolerance: float) -> Expr | None:
        """Whether a rebuild found a real change. None if this state has no say."""
        return differ(fresh, stored, self.sql_type, tolerance)

    def finish(self, name: str, cells: Columns) -> Sequence[Any]:
        """The column `name` as it is stored. States finish in the order they were declared."""
        raise TypeError(f"{self.signature} is computed in SQL alone")

    def finish_in_sql(self, name: str) -> Expr | None:
        """`finish` for a live view, over a cell's columns. None if only Python can do it."""
        return None if self.in_python else sql.ref(name)


def differ(left: Expr, right: Expr, sql_type: str, tolerance: float) -> Expr:
    """Floats differ only beyond a relative tolerance, as the order of rows moves their last bits."""
    if sql_type.removesuffix("[]") not in _COMPARABLE:
        left, right = sql.cast(left, "text"), sql.cast(right, "text")
    distinct = left.is_distinct_from(right)
    if sql_type != Type.FLOAT.value:
        return distinct
    scale = sa.func.greatest(sa.func.abs(left), sa.func.abs(right), sql.literal(1e-290))
    near = sa.and_(
        scale < sql.literal(1e307), sa.func.abs(left - right) <= scale * sql.literal(tolerance)
    )
    return sa.and_(distinct, near.is_not(True))


class Count(State):
    """Of rows, or of values that are not missing."""

    sql_type = "bigint"

    def __init__(self, values: Values | None = None) -> None:
        self.values = values
        self.signature = values.signature.under("count") if values else Signature.of("count")

    def aggregate(self, rows: Rows) -> Expr:
        if self.values is None or self.values.not_null:
            return rows.only(sa.func.count())
        if self.values.many:
            return sa.func.coalesce(rows.only(sa.func.sum(self.values.count)), 0)
        return rows.only(sa.func.count(self.values.one))

    def combine(self, deltas: Deltas) -> Expr:
        return sa.func.coalesce(deltas.total(deltas.column), 0)


class Total(State):
    """Exact unless the values are floats, which also need a `Drift`."""

    def __init__(self, values: Values, count: Expr) -> None:
        self.values, self.count = values, count
        self.signature = values.signature.under("sum")
        self.sql_type = (Type.FLOAT if values.type is Type.FLOAT else Type.NUMERIC).value

    def aggregate(self, rows: Rows) -> Expr:
        if self.values.type is Type.FLOAT:
            return float_sum(self.values.one, rows.only)
        return rows.only(sa.func.sum(self.values.folded(sa.func.sum)))

    def combine(self, deltas: Deltas) -> Expr:
        total = deltas.total(deltas.column)
        if self.values.type is Type.FLOAT:
            total = float_sum(deltas.column * SIGN if deltas.signed else deltas.column, Rows().only)
        return sa.case((deltas.total(self.count) > 0, total))

    def stale(self, deltas: Deltas) -> Expr | None:
        if self.values.type is Type.INTEGER:
            return None
        # NaN and the infinities can't be subtracted again. NaN sorts above infinity.
        limit = HUGE if self.values.type is Type.FLOAT else sql.literal("Infinity")
        return deltas.removed(sa.func.max(sa.func.abs(deltas.column))) >= limit


class Drift(State):
    """A bound on the rounding error that removed rows have left in a float sum."""

    sql_type = Type.FLOAT.value

    def __init__(self, values: Values, count: Expr, total: Expr) -> None:
        self.values, self.count, self.total = values, count, total
        self.signature = values.signature.under("drift")

    def aggregate(self, rows: Rows) -> Expr:
        if not rows.signed:
            return sql.literal(None)
        size = sa.func.least(sa.func.coalesce(sa.func.abs(self.values.one), 0), HUGE)
        return rows.only(sa.func.sum(size), SIGN < 0)

    def combine(self, deltas: Deltas) -> Expr:
        if not deltas.signed:
            return sql.literal(None)
        # A removed value spoiled each addition that it took part in by at most one rounding.
        additions = sql.cast(sa.func.sum(self.count), "float8")
        magnitude = deltas.removed(sa.func.sum(deltas.column))
        floor = sa.case((magnitude > 0, sa.func.greatest(magnitude, sql.literal(1e-280))))
        new = floor * (additions * sql.literal(_ROUNDING_ERROR))
        drift = sa.func.coalesce(deltas.added(sa.func.sum(deltas.column)), 0) + sa.func.coalesce(
            new, 0
        )
        return sa.case((deltas.total(self.count) > 0, drift))

    def stale(self, deltas: Deltas) -> Expr:
        limit = sql.op(self.combine(deltas), "/", sql.literal(_MOST_DRIFT))
        usual = sa.case((sa.func.abs(self.total) < HUGE, self.total))
        return limit > sa.func.abs(sa.func.coalesce(deltas.total(usual), 0))

    def differs(self, fresh: Expr, stored: Expr, tolerance: float) -> None:
        return None


class Extreme(State):
    """The least or greatest value. Removing that very value makes the cell stale."""

    def __init__(self, values: Values, *, greatest: bool) -> None:
        self.values, self.greatest = values, greatest
        self.signature = values.signature.under("max" if greatest else "min")
        self.sql_type = values.type.value
        self.may_tie = values.type in (Type.INTEGER, Type.FLOAT, Type.NUMERIC, Type.TEXT)

    def _pick(self, value: Expr) -> Expr:
        (ordered,) = sort_terms(value, self.values.type)
        return sa.func.max(ordered) if self.greatest else sa.func.min(ordered)

    def aggregate(self, rows: Rows) -> Expr:
        return rows.only(self._pick(self.values.folded(self._pick)))

    def combine(self, deltas: Deltas) -> Expr:
        return deltas.added(self._pick(deltas.column))

    def stale(self, deltas: Deltas) -> Expr:
        removed, kept = deltas.removed(self._pick(deltas.column)), self.combine(deltas)
        return removed >= kept if self.greatest else removed <= kept

    def attains(self, state: Expr) -> Expr:
        value = sql.cast(self.values.folded(self._pick), self.sql_type)
        if self.sql_type == Type.INTEGER.value:
            return value == state
        # Equal values may be spelled differently, as 1.0 and 1.00 are.
        spelled = (sort_terms(sql.cast(each, "text"), Type.TEXT)[0] for each in (value, state))
        return sql.template("({} = {})", *spelled)

    def differs(self, fresh: Expr, stored: Expr, tolerance: float) -> Expr:
        return fresh.is_distinct_from(stored)


class Opaque(State):
    """A result that only the rows can give, such as an exact percentile. Any change rebuilds."""

    merges = False

    def combine(self, deltas: Deltas) -> Expr:
        # As text, since `max` does not take every type and `array_agg` no NULL array.
        single = sa.func.max(sql.cast(deltas.column, "text"))
        return sql.cast(Rows(IS_STORED if deltas.signed else None).only(single), self.sql_type)

    def stale(self, deltas: Deltas) -> Expr:
        return sa.true()


class Derived(State):
    """A result that Python works out from other states of the same cell, so that outputs stay SQL."""

    in_python = True
    is_derived = True

    @abstractmethod
    def derive(self, cells: Columns) -> Sequence[str | float | list[float] | None]:
        """A value for each cell. A cell has the `inputs`, which must be `in_python` states."""

    def aggregate(self, rows: Rows) -> Expr:
        return sql.literal(None)

    def combine(self, deltas: Deltas) -> Expr:
        """A lone delta needs no `finish`, which publishing a shifted level relies on."""
        if deltas.signed:
            return sql.literal(None)
        lone = sa.func.max(sql.cast(deltas.column, "text"))
        return sql.cast(sa.case((sa.func.count() == 1, lone)), self.sql_type)

    def finish(self, name: str, cells: Columns) -> Sequence[Any]:
        return self.derive(cells)
