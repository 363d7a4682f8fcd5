"""The two kinds of bucket node: buckets folded into states' filters, and buckets with keys."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.answers import Bucket, Results, View
from transformd.aggregations.core.base import (
    CellReader,
    Children,
    Node,
    Output,
    PipelineNode,
    columns_of,
    needs_of,
    views_of,
)
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.response.keys import json_value, key_json, key_text
from transformd.errors import Invalid, at
from transformd.expressions.types import Type
from transformd.sql import Expr

Layout = Literal["single", "list", "keyed"]

_PAIRS_IN_A_CALL = 50


def answer_inside(groups: list[list[Bucket]], results: Results) -> None:
    """Give buckets their sub-aggregations, the pipelines apart."""
    alike: dict[int, list[Bucket]] = {}
    for bucket in chain.from_iterable(groups):
        alike.setdefault(id(bucket.nodes), []).append(bucket)
    for buckets in alike.values():
        for name, node in buckets[0].nodes.items():
            node.answer(name, buckets, results)
            if node.meta and not isinstance(node, PipelineNode):
                for bucket in buckets:
                    bucket.body[name]["meta"] = node.meta


def run_pipelines(groups: list[list[Bucket]], results: Results) -> None:
    """Each group is the buckets of one aggregation in one parent. Pipelines change it in place."""
    nodes = next((group[0].nodes for group in groups if group), {})
    pipelines = [(name, node) for name, node in nodes.items() if isinstance(node, PipelineNode)]
    for name, node in sorted(pipelines, key=lambda pair: pair[1].turn):
        node.apply(name, groups, results)


class BucketsNode(Node, ABC):
    layout: Layout

    @abstractmethod
    def buckets(self, parent: Bucket, results: Results) -> list[Bucket]: ...

    @abstractmethod
    def inside(self, key: str | None) -> tuple[Mapping[str, Node], Output | None]:
        """For paths: one bucket's nodes, and its count if the enclosing grain holds it."""

    def arrange(self, buckets: list[Bucket]) -> None:
        """Put buckets in their order, now that they have their metrics."""

    def summary(self, parent: Bucket, results: Results) -> dict[str, Any]:
        """What stands beside `buckets` in the response."""
        return {}

    def answer(self, name: str, buckets: list[Bucket], results: Results) -> None:
        groups = [self.buckets(parent, results) for parent in buckets]
        answer_inside(groups, results)
        for group in groups:
            self.arrange(group)
        run_pipelines(groups, results)
        for parent, group in zip(buckets, groups, strict=True):
            parent.inner[name] = group
            if self.layout == "single":
                parent.body[name] = group[0].body
                continue
            shown = (
                {b.name: b.body for b in group}
                if self.layout == "keyed"
                else [b.body for b in group]
            )
            parent.body[name] = {**self.summary(parent, results), "buckets": shown}


@dataclass(frozen=True)
class Fold:
    """A bucket whose states lie in the enclosing grain's cells."""

    count: Output
    nodes: Mapping[str, Node]
    name: str = ""
    head: Mapping[str, Any] = field(default_factory=dict)
    """What describes it in the response, such as `from` and `to`."""

    def columns(self, name: str, reader: CellReader) -> list[tuple[str, Output]]:
        inner = columns_of(self.nodes, reader)
        columns = [(f"{name}_doc_count" if inner else name, self.count)]
        columns += [(f"{name}_{child}", output) for child, output in inner]
        if not (keeps := _keeps(self.nodes)):
            return columns
        kept = sql.all_of(keeps)
        return [(n, replace(o, sql=sa.case((kept, o.sql)))) for n, o in columns]


@dataclass(eq=False)
class Folded(BucketsNode):
    folds: Sequence[Fold]
    layout: Layout

    @staticmethod
    def single(scope: Scope, children: Children) -> "Folded":
        """One bucket, of the rows that reach `scope`."""
        count = Output.of(scope.count(), Type.INTEGER)
        return Folded([Fold(count, children(scope.holding("single")))], "single")

    def columns(self, name: str, reader: CellReader) -> list[tuple[str, Output]]:
        return [
            column
            for fold in self.folds
            for prefix in [name if self.layout == "single" else f"{name}_{fold.name}"]
            for column in fold.columns(prefix, reader)
        ]

    def needs(self) -> Iterator[Output]:
        for fold in self.folds:
            yield fold.count
            yield from needs_of(fold.nodes)

    def views(self) -> Iterator[View]:
        for fold in self.folds:
            yield from views_of(fold.nodes)

    def inside(self, key: str | None) -> tuple[Mapping[str, Node], Output]:
        fold = self.folds[0 if key is None else position(key, [f.name for f in self.folds])]
        return fold.nodes, fold.count

    def buckets(self, parent: Bucket, results: Results) -> list[Bucket]:
        if self.layout != "single":
            results.spend(len(self.folds))
        cell = parent.cell
        return [
            Bucket(cell, fold.nodes, count, {**fold.head, "doc_count": count}, index, fold.name)
            for index, fold in enumerate(self.folds)
            for count in [cell.row[cell.positions[fold.count]]]
        ]


@dataclass(eq=False)
class Keyed(BucketsNode):
    """Buckets that are the cells of a finer grain."""

    view: View
    layout: Layout

    def views(self) -> Iterator[View]:
        yield self.view

    def inside(self, key: str | None) -> tuple[Mapping[str, Node], None]:
        return self.view.nodes, None

    def extras(self) -> list[tuple[str, Output]]:
        """What a bucket has in a pivot besides its count and its sub-aggregations."""
        return []

    def columns(self, name: str, reader: CellReader) -> list[tuple[str, Output]]:
        view, keys = self.view, self.view.grain.own_keys
        cells, inner = reader.buckets(view.grain)
        with at("aggregations"):
            value = _json_bucket([*self.extras(), *columns_of(view.nodes, inner)])
        shown = view.top(cells.where(view.grain.main.column(ROW_COUNT) > 0)).add_columns(
            sql.label(key_text(keys), "_name"),
            sql.label(key_json(keys), "_exact"),
            sql.label(value, "_value"),
            sql.label(sql.all_of(_keeps(view.nodes)), "_keep"),
        )
        # Keys that read alike, such as 1 and "1", must not overwrite each other.
        is_shared = sql.raw('count(*) OVER (PARTITION BY "_name") > 1')
        unique = sa.case((is_shared, sql.ref("_exact")), else_=sql.ref("_name"))
        named = (
            sa.select(sql.label(unique, "_name"), sql.ref("_value"))
            .select_from(shown.subquery("_shown"))
            .where(sql.ref("_keep"))
        )
        whole = sa.func.jsonb_object_agg(sql.ref("_name"), sql.ref("_value"))
        gathered = sa.select(sa.func.coalesce(whole, sql.literal("{}")))
        column = gathered.select_from(named.subquery("_named")).scalar_subquery()
        return [(name, Output.of(column, Type.JSON))]


def position(key: str, names: Sequence[str]) -> int:
    if key not in names:
        raise Invalid(f'there is no bucket "{key}"; choose from {", ".join(names[:40])}')
    return names.index(key)


def _keeps(nodes: Mapping[str, Node]) -> list[Expr]:
    return [keep for node in nodes.values() if (keep := node.keeps()) is not None]


def _json_bucket(columns: list[tuple[str, Output]]) -> Expr:
    """The count alone, or an object with the count and `columns`."""
    if not columns:
        return sql.ref(ROW_COUNT)
    members = {"doc_count": sql.ref(ROW_COUNT)}
    for name, output in columns:
        if output.is_sketch:
            raise Invalid(
                '"keep_sketch" needs a column of its own, but these buckets share one of jsonb; '
                'move their key to "group_by"'
            )
        if name in members:
            raise Invalid(f'two values in each bucket would be called "{name}"; rename one')
        members[name] = json_value(sql.cast(output.sql, output.sql_type), output.sql_type)
    flat = [part for name, value in members.items() for part in (sql.literal(name), value)]
    step = 2 * _PAIRS_IN_A_CALL
    whole: Expr = sa.func.jsonb_build_object(*flat[:step])
    for start in range(step, len(flat), step):
        whole = sql.op(whole, "||", sa.func.jsonb_build_object(*flat[start : start + step]))
    return whole
