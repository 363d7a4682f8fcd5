"""A fixed list of buckets, each with a condition: what `filters` and the ranges have in common.

A few such buckets become filters on the enclosing grain's states. Many, or ones with buckets
inside, become a key, so that a search needs one `GROUP BY` for all of them.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.buckets.nodes import Fold, Folded, Keyed, Layout, position
from transformd.aggregations.core.answers import Bucket, Results, View
from transformd.aggregations.core.base import Children, Grouper, Node, Output
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.errors import Invalid
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.values import Condition, Function, Values
from transformd.sql import Expr

_MOST_FOLDED = 1000
_FEW_DISJOINT, _FEW_OVERLAPPING = 3, 24


@dataclass(frozen=True)
class Choice:
    name: str
    condition: Condition
    head: Mapping[str, Any]
    test: Function | None = None
    """Whether one of the values falls in it."""


@dataclass(frozen=True)
class Choices:
    members: Sequence[Choice]
    values: Values | None = None
    locate: Function | None = None
    """If no value can be in two buckets: the position of the one that it is in, from 1."""

    @property
    def positions(self) -> Values | None:
        if self.values is None or self.locate is None:
            return None
        return self.values.map(self.locate, Type.INTEGER, "position")

    @property
    def repeated_name(self) -> str | None:
        counts = Counter(choice.name for choice in self.members)
        return next((name for name, count in counts.items() if count > 1), None)

    def grouping(self, *, keeps_missing: bool) -> Grouping:
        """By name, as a pivot stores them."""
        meaning = json.dumps(sorted((c.name, c.condition.signature.text) for c in self.members))
        signature = Signature(sql.digest(meaning)).under("which")
        if positions := self.positions:
            listed = sql.array_literal((choice.name for choice in self.members), "text")
            keys = replace(
                positions.map(partial(sql.item, listed), Type.TEXT, ""), signature=signature
            )
            return Grouping(keys, keys, keeps_missing)
        names = (sa.case((c.condition.sql, sql.literal(c.name, "text"))) for c in self.members)
        found = sa.func.array_remove(sql.array_of(*names), sql.literal(None))
        keys = Values(found, Type.TEXT, signature, many=True)
        return Grouping(keys, keys, keeps_missing, is_distinct=True)

    def folded(self, scope: Scope, children: Children) -> list[Fold]:
        copies = scope.copies * len(self.members)
        if copies > _MOST_FOLDED:
            raise Invalid(
                f"with the buckets around them, these make over {_MOST_FOLDED:,} sets of columns; "
                "use fewer, or make them a group_by"
            )
        folds = []
        for choice in self.members:
            inner = replace(scope.filter(choice.condition), holder="many", copies=copies)
            if choice.test:
                inner = self._inheriting(inner, choice.test, choice.condition.signature)
            count = Output.of(inner.count(), Type.INTEGER)
            folds.append(Fold(count, children(inner), choice.name, choice.head))
        return folds

    def keyed(self, scope: Scope, children: Children, layout: Layout) -> Node:
        grouping = self.grouping(keeps_missing=False)
        members: dict[int | str, Choice] = {choice.name: choice for choice in self.members}
        if (positions := self.positions) and scope.folds is None:  # numbers group faster than names
            order = sql.digest(*members)
            positions = replace(positions, signature=grouping.keys.signature.under(f"at {order}"))
            grouping, members = Grouping(positions, positions), dict(enumerate(self.members, 1))
        inner = scope.group(grouping)
        key = inner.keys[-1]

        def is_inside(value: Expr) -> Expr:
            tests = {sql.literal(k): c.test(value) for k, c in members.items() if c.test}
            return sa.case(*tests.items(), value=key.sql)

        inner = self._inheriting(inner, is_inside, key.signature)
        return _Listed(View(inner.grain, children(inner), shows_empty=True), layout, members)

    def _inheriting(self, scope: Scope, test: Function, meaning: Signature) -> Scope:
        if self.values is None:
            return scope
        values = self.values
        return scope.inheriting(values.only(test, f"in {meaning}") if values.many else values)


class Choosing(Grouper):
    keyed: bool = False

    @property
    def layout(self) -> Layout:
        return "keyed" if self.keyed else "list"

    def choices(self, scope: Scope) -> Choices:
        raise TypeError(f"{self.type_name} must define choices")

    def grouping(self, scope: Scope) -> Grouping:
        choices = self.choices(scope)
        _check_names(choices)
        return choices.grouping(keeps_missing=self.missing_bucket)

    def lower(self, scope: Scope, children: Children) -> Node:
        self.check_inner()
        choices = self.choices(scope)
        if scope.in_pivot or self.layout == "keyed":
            _check_names(choices)
        few = _FEW_OVERLAPPING if choices.locate is None else _FEW_DISJOINT
        is_small = children.are_metrics and len(choices.members) <= few
        if (is_small if scope.folds is None else scope.folds) or choices.repeated_name is not None:
            return Folded(choices.folded(scope, children), self.layout)
        return choices.keyed(scope, children, self.layout)


@dataclass(eq=False)
class _Listed(Keyed):
    members: Mapping[int | str, Choice]
    """By their keys in SQL."""

    def inside(self, key: str | None) -> tuple[Mapping[str, Node], None]:
        position(key or "", [choice.name for choice in self.members.values()])
        return super().inside(key)

    def buckets(self, parent: Bucket, results: Results) -> list[Bucket]:
        results.spend(len(self.members))
        found = {cell.keys[0]: cell for cell in results.cells(self.view, parent.cell)}
        empty, nodes = results.empty(self.view), self.view.nodes
        return [
            Bucket(cell, nodes, cell.count, {**c.head, "doc_count": cell.count}, index, c.name)
            for index, (key, c) in enumerate(self.members.items())
            for cell in [found.get(key, empty)]
        ]


def _check_names(choices: Choices) -> None:
    if (name := choices.repeated_name) is not None:
        raise Invalid(f'two buckets are called "{name}"; give each its own "key"', "ranges")
