"""`global`, `filter`, `filters` and `missing`: buckets of the rows that meet a condition."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.buckets.fixed_list import Choice, Choices, Choosing
from transformd.aggregations.buckets.nodes import Folded, Layout
from transformd.aggregations.core.base import Aggregation, Children, Node
from transformd.aggregations.core.levels import GLOBAL
from transformd.aggregations.core.scope import Scope
from transformd.errors import Invalid, at
from transformd.expressions.queries import Query, signature_of
from transformd.expressions.sources import ValueSource
from transformd.expressions.values import Condition


class Global(Aggregation):
    type_name = "global"
    has_buckets = True

    def lower(self, scope: Scope, children: Children) -> Node:
        if scope.in_pivot:
            raise Invalid(
                '"global" leaves its group, so every row of the pivot would depend on the whole '
                "table; use it in a search, or add a transform without the query"
            )
        if scope.holder is not None:
            raise Invalid('"global" ignores every enclosing bucket; move it to the top level')
        lineage = (GLOBAL,) if scope.where else ()
        return Folded.single(replace(scope, where=(), lineage=lineage), children)


class Filter(Aggregation, Query):
    type_name = "filter"
    has_buckets = True

    def lower(self, scope: Scope, children: Children) -> Node:
        return Folded.single(scope.filter(self.condition(scope.fields)), children)


class Missing(Aggregation, ValueSource):
    type_name = "missing"
    has_buckets = True

    def lower(self, scope: Scope, children: Children) -> Node:
        values = self.values(scope.fields, "any", scope.inherited)
        present = values.time.is_usable if values.time else values.is_present
        absent = Condition(
            sa.not_(sql.is_true(present)), values.signature.under("exists").under("not")
        )
        return Folded.single(scope.filter(absent), children)


class Filters(Choosing):
    type_name = "filters"

    filters: dict[str, Query] | list[Query]
    other_bucket: bool | None = None
    other_bucket_key: str | None = None
    keyed: bool = True

    @property
    def layout(self) -> Layout:
        return "keyed" if self.keyed and isinstance(self.filters, dict) else "list"

    def _in_order(self) -> Sequence[tuple[str | int, Query]]:
        """Elasticsearch sorts named filters."""
        if isinstance(self.filters, dict):
            return [(name, self.filters[name]) for name in sorted(self.filters)]
        return list(enumerate(self.filters))

    def choices(self, scope: Scope) -> Choices:
        if not self.filters:
            raise Invalid("give at least one filter, such as paid: {term: {paid: true}}", "filters")
        conditions = {}
        for name, query in self._in_order():
            with at("filters", name):
                conditions[str(name)] = query.condition(scope.fields)
        if self.other_bucket or (self.other_bucket is None and self.other_bucket_key is not None):
            other = "_other_" if self.other_bucket_key is None else self.other_bucket_key
            if other in conditions:
                raise Invalid(f'a filter is called "{other}" too; rename one', "other_bucket_key")
            conditions[other] = _none_of(list(conditions.values()))
        shows_keys = isinstance(self.filters, dict) and not self.keyed
        return Choices(
            [Choice(name, c, {"key": name} if shows_keys else {}) for name, c in conditions.items()]
        )


def _none_of(conditions: list[Condition]) -> Condition:
    some = sql.is_true(sql.any_of(condition.sql for condition in conditions))
    return Condition(sa.not_(some), signature_of("none of", conditions))
