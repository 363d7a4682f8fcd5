"""What a search fetches for an aggregation tree, and the buckets that it builds from that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Protocol

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Grain, Level
from transformd.sql import Expr, Select

if TYPE_CHECKING:
    from transformd.aggregations.core.base import Node, Output

MOST_BUCKETS = 65_536
RANK = "_rank"


@dataclass(frozen=True, eq=False)
class View:
    """Which of a grain's buckets are shown inside each enclosing bucket, and in what order.

    The expressions are over the grain's key and state columns.
    """

    grain: Grain
    nodes: Mapping[str, "Node"]
    qualifies: tuple[Expr, ...] = ()
    order: tuple[Expr, ...] = ()
    size: int | None = None
    universe: Level | None = None
    """Its keys are buckets too, though no row here has them."""
    shows_empty: bool = False
    """Whether buckets with no rows are shown, in which a `time_shift` may yet find some."""

    def top(self, buckets: Select, parent: Expr | None = None) -> Select:
        """Those of one parent's buckets that are shown, or of each `parent`'s, with their `RANK`."""
        buckets, size = buckets.where(*self.qualifies), sql.literal(self.size)
        first = buckets.order_by(*self.order).limit(size)
        if parent is None:
            return first
        if self.size and len(self.grain.keys) == len(self.grain.own_keys):
            buckets = first  # there is one parent, and a sort with a limit keeps only a small heap
        rank = sql.label(sa.func.row_number().over(partition_by=parent, order_by=self.order), RANK)
        ranked = sa.select(sql.raw("*"), rank).select_from(buckets.subquery("_qualified"))
        shown = sa.select(sql.raw("*")).select_from(ranked.subquery("_ranked"))
        return shown.where(size >= sql.ref(RANK)) if self.size else shown


@dataclass(slots=True)
class Cell:
    """One fetched bucket of a view."""

    id: int
    keys: Sequence[Any]
    count: int
    total: int
    """The counts of all buckets beside it that qualify, shown or not."""
    row: Sequence[Any]
    positions: Mapping["Output", int]


@dataclass(slots=True)
class Bucket:
    """One bucket of the response, while it is being filled."""

    cell: Cell
    nodes: Mapping[str, "Node"]
    count: int
    body: dict[str, Any]
    key: Any = None
    """Sorts as the key does."""
    name: str = ""
    """The key as text."""
    values: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What each metric and pipeline gave, for paths to read."""
    inner: dict[str, list["Bucket"]] = field(default_factory=dict)


class Results(Protocol):
    """The fetched cells of one search."""

    def cells(self, view: View, parent: Cell) -> list[Cell]: ...

    def empty(self, view: View) -> Cell:
        """The outputs of a bucket with no rows."""

    def spend(self, buckets: int) -> None:
        """Count buckets against the limit, before they are made."""

    def evaluate(self, formula: Expr, columns: Mapping[str, list[float | None]]) -> list[Any]:
        """An expression's value for each row of some columns of doubles."""


def sort_buckets(
    buckets: list[Bucket], order: Sequence[tuple[Callable[[Bucket], Any], bool]]
) -> None:
    """By several values, each descending or not. A missing value is last in both directions."""
    for read, descending in reversed(order):
        values = [(read(bucket), bucket) for bucket in buckets]
        known = [pair for pair in values if not is_gap(pair[0])]
        known.sort(key=lambda pair: pair[0], reverse=descending)
        buckets[:] = [bucket for _, bucket in known] + [b for value, b in values if is_gap(value)]


def is_gap(value: Any) -> bool:
    return value is None or value != value


def double_text(number: float) -> str:
    """As Java prints a double, which is how Elasticsearch names ranges: `6.0`, `1.5E7`."""
    exact = Decimal(repr(float(number)))
    if not exact.is_finite():
        return str(exact)
    if not exact or 1e-3 <= abs(number) < 1e7:
        return f"{exact:f}"
    mantissa, exponent = f"{exact.normalize():E}".split("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"
