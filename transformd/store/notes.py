"""What a parent tells its children: which of its cells have changed. It commits with the change."""

from dataclasses import dataclass

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.selection import MOST_LISTED, Selection, cell_parameters
from transformd.compiler.statement import Parameters, Statement, parameter
from transformd.compiler.storage import BUCKET, CellTable
from transformd.store.connections import Session
from transformd.time.ranges import Ranges

_TAKE = Statement.fixed(
    """
    WITH taken AS (DELETE FROM transformd.parent_changes WHERE transform = %(number)s::int RETURNING *),
    size AS (SELECT coalesce(sum(json_array_length(cells)), 0) <= %(most)s::int AS is_small FROM taken)
    SELECT ARRAY(SELECT ROW(lower(r), upper(r), cells IS NOT NULL AND is_small)
                 FROM taken, unnest(buckets) r),
           (SELECT json_agg(cell)::text FROM taken, json_array_elements(cells) cell WHERE is_small)
    FROM size
    """,
    pinned=True,
)
_FOLD = Statement.fixed("""
    WITH crowded AS (
        SELECT transform FROM transformd.parent_changes WHERE transform = ANY(%(children)s::int[])
        GROUP BY 1 HAVING count(*) > 50
    ), taken AS (
        DELETE FROM transformd.parent_changes WHERE transform IN (TABLE crowded) RETURNING *
    )
    INSERT INTO transformd.parent_changes (transform, buckets)
    SELECT transform, range_agg(buckets) FROM taken GROUP BY 1
""")
ARE_WAITING = "EXISTS (SELECT FROM transformd.parent_changes WHERE transform = %(number)s::int)"


@dataclass(frozen=True)
class Notes:
    buckets: Ranges
    """Changed as wholes."""
    cell_buckets: Ranges
    cells: str | None
    """The keys of single cells, as JSON rows of the parent's root table."""


def note_statement(root: CellTable) -> sa.Insert:
    """It reads the keys of emptied cells too, so it must run before they are published."""
    keys = (sql.ref(name) for name in (BUCKET, *(key.name for key in root.keys)))
    cells = sa.select(*keys).select_from(root.selected(listed=True, by=BUCKET).subquery("_cells"))
    rows = sa.select(sa.func.json_agg(sql.raw("_keys"))).select_from(cells.subquery("_keys"))
    notes = sql.table("transformd", "parent_changes", "transform", "buckets", "cells")
    children = sa.func.unnest(parameter("children", "int[]"))
    values = sa.select(children, parameter("buckets", "tstzmultirange"), rows.scalar_subquery())
    return sa.insert(notes).from_select(list(notes.c), values)


def note_parameters(
    children: list[int], changed: Selection, cell_buckets: Ranges
) -> list[Parameters]:
    both = ((changed.buckets, Selection().cells), (cell_buckets, changed.cells))
    return [
        {
            "children": sql.array_text(map(str, children)),
            "buckets": buckets.to_sql_text(),
            **cell_parameters(cells),
        }
        for buckets, cells in both
        if buckets
    ]


def take(session: Session, number: int) -> Notes:
    ranges, cells = session.one(_TAKE, {"number": number, "most": MOST_LISTED})
    whole, listed = (
        Ranges.of((a, b) for a, b, has in ranges if has == wanted) for wanted in (False, True)
    )
    return Notes(whole, listed, cells)


def fold(session: Session, children: list[int]) -> None:
    """Keep just the buckets for a child that lags far behind, which bounds its notes."""
    session.run(_FOLD, {"children": sql.array_text(map(str, children))})
