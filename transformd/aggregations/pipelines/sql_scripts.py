"""The `sql` of a `bucket_script` or `bucket_selector`: an expression over its siblings' columns."""

from collections.abc import Mapping
from typing import NoReturn

from transformd import sql
from transformd.aggregations.core.base import Node, Output
from transformd.aggregations.core.levels import Grain
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.metrics.sql_aggregates import unless_emptied
from transformd.errors import Invalid
from transformd.expressions.columns import enclose, words_of
from transformd.expressions.types import Type


class _NoBuckets:
    def buckets(self, grain: Grain) -> NoReturn:
        raise Invalid("this names a sibling with several buckets; name metrics, or a filter's")


def output_of(text: str, scope: Scope, siblings: Mapping[str, Node]) -> Output:
    """PostgreSQL says its type, once the compiler has said those of the siblings."""
    if not scope.in_pivot:
        raise Invalid('only a pivot takes this; in a search, write "buckets_path" and "script"')
    words = words_of(text)
    columns = {"doc_count": Output.of(scope.count(), Type.INTEGER)}
    for name, node in siblings.items():
        if any(f"{word}_".startswith(f"{name}_") for word in words):
            columns |= node.columns(name, _NoBuckets())
    named = {name: column for name, column in columns.items() if name in words}
    row = ", ".join(f"CAST(\0 AS {c.sql_type}) AS {sql.quote(name)}" for name, c in named.items())
    query = f"(SELECT {enclose(text)} FROM (SELECT {row} OFFSET 0) AS _siblings)"
    try:
        result = scope.fields.table.sql_results[query.replace("\0", "NULL")].result
    except KeyError:
        raise Invalid("the types of its siblings have changed; run this transform") from None
    form = sql.escaped(query).replace("\0", "{}")
    value = sql.template(form, *(column.sql for column in named.values()))
    return Output(unless_emptied(value), result.declared)
