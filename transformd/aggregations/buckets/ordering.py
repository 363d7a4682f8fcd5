"""The `order` option of terms and histograms."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import BeforeValidator

from transformd import sql
from transformd.aggregations.buckets.paths import KEY, Target, resolve
from transformd.aggregations.core.base import Node
from transformd.aggregations.core.levels import Key
from transformd.errors import at
from transformd.expressions.types import Type
from transformd.expressions.values import sort_terms
from transformd.options import as_list, in_lower_case
from transformd.sql import Expr

_OLD_NAMES = {"_term": KEY, "_time": KEY}

Direction = Annotated[Literal["asc", "desc"], BeforeValidator(in_lower_case)]
Order = dict[str, Direction] | list[dict[str, Direction]]
Criteria = list[tuple[Target, bool]]
"""What to sort by, and whether it is descending."""


def criteria(order: Order, nodes: Mapping[str, Node]) -> Criteria:
    """Ties break by key, ascending."""
    pairs = [pair for part in as_list(order) for pair in part.items()]
    with at("order"):
        return [
            (resolve(_OLD_NAMES.get(path, path), nodes), direction == "desc")
            for path, direction in [*pairs, (KEY, "asc")]
        ]


def order_by(wanted: Criteria, keys: Sequence[Key], collation: str | None) -> tuple[Expr, ...]:
    with at("order"):
        return tuple(
            (term.desc() if descending else term.asc()).nulls_last()
            for target, descending in wanted
            for term in _terms(target, keys, collation)
        )


def _address_class(address: Expr) -> Expr:
    """IPv4 sorts as `::ffff:a.b.c.d` does, where PostgreSQL would put it first."""
    is_low = address < sql.literal("::ffff:0.0.0.0", "inet")
    return sa.case((sa.func.family(address) == 4, 1), (is_low, 0), else_=2)


def _terms(target: Target, keys: Sequence[Key], collation: str | None) -> Iterator[Expr]:
    if target.name is None and target.part == KEY:
        # A collation may call different texts equal, so their bytes have the last word.
        for name in dict.fromkeys([collation or "C", "C"]):
            for key in keys:
                yield from [_address_class(key.column)] if key.type is Type.IP else []
                yield from sort_terms(key.column, key.type, name)
    else:
        output = target.in_sql()
        is_text = output.sql_type == Type.TEXT.value
        yield from sort_terms(output.sql, Type.TEXT) if is_text else [output.sql]
