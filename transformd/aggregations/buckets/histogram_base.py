"""What `histogram` and `date_histogram` share: ordered buckets, with the gaps between them filled."""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import Field

from transformd import sql
from transformd.aggregations.buckets.nodes import Keyed
from transformd.aggregations.buckets.ordering import Criteria, Order, criteria
from transformd.aggregations.core.answers import Bucket, Cell, Results, View, sort_buckets
from transformd.aggregations.core.base import Children, Grouper, Node
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.aggregations.response.keys import ShownKey
from transformd.errors import Invalid, at
from transformd.expressions.constants import Constant
from transformd.expressions.sources import ValueSource
from transformd.options import Options
from transformd.sql import Expr


class Bounds(Options):
    min: Constant | None = None
    max: Constant | None = None


class KeyGrid(Protocol):
    """The keys that a histogram can have."""

    def key_at(self, bound: Any) -> Any:
        """The key of the bucket that a written bound is in."""

    def limit(self, key: Expr, side: str, bound: Any) -> Expr:
        """Whether a key is within a written `min` or `max` of `hard_bounds`."""

    def least_count(self, first: Any, last: Any) -> int:
        """At most the number of keys from `first` to `last`, found without listing them."""

    def keys(self, first: Any, last: Any) -> Iterable[Any]: ...

    def has(self, key: Any) -> bool:
        """NaN and the infinities get buckets, but no gap leads to them."""

    def shower(self) -> Callable[[Any], ShownKey]: ...


class Series(Grouper, ValueSource):
    retired: ClassVar[Mapping[str, str]] = {"compute_empty_buckets": 'write "min_doc_count: 0"'}

    min_doc_count: Annotated[int, Field(ge=0)] | None = None
    extended_bounds: Bounds | None = None
    hard_bounds: Bounds | None = None
    order: Order | None = None
    keyed: bool = False

    def keys(self, scope: Scope, *, keeps_missing: bool) -> Grouping:
        raise TypeError(f"{self.type_name} must define keys")

    def grid(self, scope: Scope, grouping: Grouping) -> KeyGrid:
        raise TypeError(f"{self.type_name} must define grid")

    def grouping(self, scope: Scope) -> Grouping:
        self._check_in_pivot()
        self.check_group("order", "hard_bounds", *["min_doc_count"] * (self.min_doc_count != 1))
        return self.keys(scope, keeps_missing=self.missing_bucket)

    def lower(self, scope: Scope, children: Children) -> Node:
        self.check_inner()
        if scope.in_pivot:
            self._check_in_pivot()
        grouping = self.keys(scope, keeps_missing=False)
        grid, inner = self.grid(scope, grouping), scope.bucketed(grouping).holding("series")
        fills = not scope.in_pivot and not self.min_doc_count
        key = inner.keys[-1].column
        qualifies = self._sides("hard_bounds", lambda side, bound: grid.limit(key, side, bound))
        if self.min_doc_count:
            qualifies["count"] = sql.ref(ROW_COUNT) >= sql.literal(self.min_doc_count)
        view = View(
            inner.grain, children(inner), tuple(qualifies.values()), (key,), shows_empty=fills
        )
        extent = self._sides("extended_bounds", lambda _, bound: grid.key_at(bound))
        if len(extent) == 2 and extent["min"] > extent["max"]:
            raise Invalid('"min" is above "max"; swap them', "extended_bounds")
        hard = self._sides("hard_bounds", lambda _, bound: grid.key_at(bound))
        for side, is_beyond in (("min", operator.lt), ("max", operator.gt)):
            if side in extent and side in hard and is_beyond(extent[side], hard[side]):
                raise Invalid(
                    'this lies outside "hard_bounds"; move it in', "extended_bounds", side
                )
        order = criteria(self.order, view.nodes) if self.order else []
        return _Filled(view, "keyed" if self.keyed else "list", grid, grid.shower(), extent, order)

    def _sides(self, option: str, read: Callable[[str, Any], Any]) -> dict[str, Any]:
        found = {}
        for side, bound in getattr(self, option) or ():
            if bound is not None:
                with at(option, side):
                    found[side] = read(side, bound)
        return found

    def _check_in_pivot(self) -> None:
        if self.extended_bounds or self.min_doc_count == 0:
            raise Invalid(
                "a pivot has only the buckets that have rows; remove this, and fill the gaps when "
                'reading, as "transformd search --transform" does',
                "extended_bounds" if self.extended_bounds else "min_doc_count",
            )


@dataclass(eq=False)
class _Filled(Keyed):
    grid: KeyGrid
    show: Callable[[Any], ShownKey]
    extent: Mapping[str, Any]
    order: Criteria

    def buckets(self, parent: Bucket, results: Results) -> list[Bucket]:
        cells = results.cells(self.view, parent.cell)
        if self.view.shows_empty:
            found = self._with_gaps(cells, results)
        else:
            results.spend(len(cells))
            found = [(cell.keys[0], cell) for cell in cells]
        return [
            Bucket(
                cell,
                self.view.nodes,
                cell.count,
                {**shown.head, "doc_count": cell.count},
                key,
                shown.text,
            )
            for key, cell in found
            for shown in [self.show(key)]
        ]

    def arrange(self, buckets: list[Bucket]) -> None:
        sort_buckets(buckets, [(target.read, descending) for target, descending in self.order])

    def _with_gaps(self, cells: list[Cell], results: Results) -> list[tuple[Any, Cell]]:
        """A cell with no rows of its own holds what a `time_shift` found for that bucket."""
        regular = {cell.keys[0]: cell for cell in cells if self.grid.has(cell.keys[0])}
        odd = [
            (cell.keys[0], cell) for cell in cells if cell.count and not self.grid.has(cell.keys[0])
        ]
        keys = {key for key, cell in regular.items() if cell.count}
        least = 0
        if keys or len(self.extent) == 2:
            first = min([*keys, *(key for side, key in self.extent.items() if side == "min")])
            last = max([*keys, *(key for side, key in self.extent.items() if side == "max")])
            results.spend(least := self.grid.least_count(first, last))
            keys.update(self.grid.keys(first, last))
        results.spend(len(keys) + len(odd) - least)
        empty = results.empty(self.view)
        filled = [(key, regular.get(key, empty)) for key in sorted(keys)]
        return (
            [pair for pair in odd if pair[0] < 0]
            + filled
            + [pair for pair in odd if not pair[0] < 0]
        )
