"""`terms`, `multi_terms` and `rare_terms`: a bucket for each value."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar

import sqlalchemy as sa
from pydantic import BeforeValidator, Field

from transformd import sql
from transformd.aggregations.buckets.nodes import Keyed
from transformd.aggregations.buckets.ordering import Order, criteria, order_by
from transformd.aggregations.buckets.term_filters import Partition, matches
from transformd.aggregations.core.answers import Bucket, Cell, Results, View
from transformd.aggregations.core.base import Children, Grouper, Node, Output
from transformd.aggregations.core.levels import ROW_COUNT, Key, Level
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.aggregations.response.keys import ShownKey, key_shower, key_text
from transformd.errors import Invalid, at
from transformd.expressions.constants import Constant, as_text
from transformd.expressions.sources import ValueSource, as_strings
from transformd.expressions.types import Type
from transformd.sql import Expr


def _keys_as_text(labels: Any) -> Any:
    """YAML reads a key such as 404 as a number."""
    if not isinstance(labels, dict):
        return labels
    return {
        key if isinstance(key, str) else json.dumps(key, default=str): v
        for key, v in labels.items()
    }


class TermSource(ValueSource):
    format: str | None = None

    def terms(self, scope: Scope, *, keeps_missing: bool = False) -> Grouping:
        values = self.values(scope.fields, "any", scope.inherited)
        if values.type is Type.POINT:
            raise Invalid('points have no terms; group them with "geotile_grid"', "field")
        return Grouping(
            as_strings(values) if values.keys_as_text else values, values, keeps_missing
        )


class Filtered(TermSource):
    include: str | list[Constant] | Partition | None = None
    exclude: str | list[Constant] | None = None

    def admits(self, key: Key) -> Iterator[Expr]:
        if self.include is not None:
            with at("include"):
                yield matches(key, self.include)
        if self.exclude is not None:
            with at("exclude"):
                yield sa.not_(matches(key, self.exclude))


class Ranked(Grouper):
    """Takes the first `size` buckets in some order."""

    retired: ClassVar[Mapping[str, str]] = {"from": 'page with a "bucket_sort" inside it'}

    size: Annotated[int, Field(ge=1, lt=2**31)] = 10
    order: Order = {"_count": "desc"}  # noqa: RUF012
    min_doc_count: Annotated[int, Field(ge=0)] = 1
    collation: Annotated[str, Field(min_length=1)] | None = None
    # These tune Elasticsearch's estimates. Every answer here is exact.
    shard_size: int | None = None
    shard_min_doc_count: int | None = None
    collect_mode: str | None = None
    execution_hint: str | None = None
    show_term_doc_count_error: bool = False

    def ranked(self, inner: Scope, children: Children, *qualifies: Expr) -> View:
        nodes = children(inner)
        with at("collation"):
            sql.check_text(self.collation or "")
        order = order_by(criteria(self.order, nodes), inner.grain.own_keys, self.collation)
        enough = [sql.ref(ROW_COUNT) >= sql.literal(self.min_doc_count)] * (self.min_doc_count > 1)
        return View(inner.grain, nodes, (*qualifies, *enough), order, self.size)


class Terms(Ranked, Filtered):
    type_name = "terms"

    labels: Annotated[dict[str, Constant], BeforeValidator(_keys_as_text)] = {}  # noqa: RUF012

    def grouping(self, scope: Scope) -> Grouping:
        self.check_group(
            "size", "order", "min_doc_count", "include", "exclude", "collation", "labels"
        )
        return self.terms(scope, keeps_missing=self.missing_bucket)

    def lower(self, scope: Scope, children: Children) -> Node:
        self.check_inner()
        inner = scope.bucketed(self.terms(scope))
        view = self.ranked(inner, children, *self.admits(inner.keys[-1]))
        if self.min_doc_count == 0:
            view = replace(view, universe=self._universe(scope), shows_empty=True)
        showers = [key_shower(inner.keys[-1].type, self.format)]
        return TermBuckets(
            view, "list", showers, self.labels, shows_errors=self.show_term_doc_count_error
        )

    def _universe(self, scope: Scope) -> Level:
        """Every term in the table, whatever the query."""
        if scope.in_pivot:
            raise Invalid(
                "every row of the pivot would depend on all the table's terms; use 1 or more",
                "min_doc_count",
            )
        whole = replace(Scope.root(scope.fields, (), in_pivot=False), nestings=scope.nestings)
        for nesting in scope.nestings:
            whole = whole.join(nesting.join)
        if scope.inherited and not scope.inherited.many:
            whole = whole.inheriting(scope.inherited)
        return whole.group(self.terms(whole)).grain.main


class MultiTerms(Ranked):
    type_name = "multi_terms"

    terms: Annotated[list[TermSource], Field(min_length=2, max_length=32)]
    min_doc_count: Annotated[int, Field(ge=1)] = 1

    def grouping(self, scope: Scope) -> Grouping:
        raise Invalid('a group_by has several keys already; give each of these its own "terms"')

    def lower(self, scope: Scope, children: Children) -> Node:
        self.check_inner()
        groupings, showers = [], []
        for index, source in enumerate(self.terms):
            with at("terms", index):
                groupings.append(source.terms(scope))
                showers.append(key_shower(groupings[-1].keys.type, source.format))
        view = self.ranked(scope.group(*groupings).inheriting(None), children)
        return TermBuckets(view, "list", showers, shows_errors=self.show_term_doc_count_error)


class RareTerms(Grouper, Filtered):
    type_name = "rare_terms"

    max_doc_count: Annotated[int, Field(ge=1, le=100)] = 1
    precision: float | None = None

    def grouping(self, scope: Scope) -> Grouping:
        raise Invalid('group by "terms", and keep the rare ones with a "bucket_selector" on _count')

    def lower(self, scope: Scope, children: Children) -> Node:
        self.check_inner()
        inner = scope.bucketed(self.terms(scope))
        key = inner.keys[-1]
        qualifies = (sql.ref(ROW_COUNT) <= sql.literal(self.max_doc_count), *self.admits(key))
        order = order_by(criteria({"_count": "asc"}, {}), [key], None)
        view = View(inner.grain, children(inner), qualifies, order)
        return TermBuckets(view, "list", [key_shower(key.type, self.format)], counts_others=False)


@dataclass(eq=False)
class TermBuckets(Keyed):
    showers: Sequence[Callable[[Any], ShownKey]]
    labels: Mapping[str, Constant] = field(default_factory=dict)
    shows_errors: bool = False
    counts_others: bool = True

    def extras(self) -> list[tuple[str, Output]]:
        if not self.labels:
            return []
        name = key_text(self.view.grain.own_keys)
        table = json.dumps(
            {key: as_text(label) for key, label in self.labels.items()}, ensure_ascii=False
        )
        label = sql.op(sql.literal(table, "jsonb"), "->>", name)
        return [("label", Output.of(sa.func.coalesce(label, name), Type.TEXT))]

    def buckets(self, parent: Bucket, results: Results) -> list[Bucket]:
        cells = results.cells(self.view, parent.cell)
        results.spend(len(cells))
        return [self._bucket(cell) for cell in cells]

    def summary(self, parent: Bucket, results: Results) -> dict[str, Any]:
        if not self.counts_others:
            return {}
        cells = results.cells(self.view, parent.cell)
        others = cells[0].total - sum(cell.count for cell in cells) if cells else 0
        return {"doc_count_error_upper_bound": 0, "sum_other_doc_count": others}

    def _bucket(self, cell: Cell) -> Bucket:
        keys = [show(key) for show, key in zip(self.showers, cell.keys, strict=True)]
        text = "|".join([key.text for key in keys])
        if len(keys) == 1:
            body = keys[0].head
        else:
            parts = [
                k.text if k.is_spelled and not isinstance(k.value, bool) else k.value for k in keys
            ]
            body = {"key": parts, "key_as_string": text}
        if self.labels:
            body["label"] = as_text(self.labels.get(text, text))
        body["doc_count"] = cell.count
        if self.shows_errors:
            body["doc_count_error_upper_bound"] = 0
        return Bucket(cell, self.view.nodes, cell.count, body, [key.sorts_as for key in keys], text)
