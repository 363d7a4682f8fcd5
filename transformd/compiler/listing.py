"""How a statement names a set of cells in its one row of results."""

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.selection import MOST_LISTED
from transformd.compiler.storage import ID
from transformd.sql import Expr, Select


def key_texts(keys: list[Expr]) -> Expr:
    return sql.cast(sql.array_of(*keys), "text[]")


def listing(cells: Select, bucket: str, *, with_keys: bool) -> list[Expr]:
    """Three or four columns that `engine.cells.selection_of` turns into a `Selection`.

    They are the distinct buckets, then the buckets, ids and keys of the first cells.
    """
    every = cells.subquery("_every")
    first = cells.limit(sql.literal(MOST_LISTED + 1)).subquery("_first")
    arrays = [sql.collect(sa.select(every.c[bucket]).distinct())]
    arrays += [sql.collect(sa.select(first.c[name])) for name in (bucket, ID)]
    if with_keys:
        arrays.append(sql.collect(sa.select(sa.func.to_json(first.c["keys"]))))
    return arrays
