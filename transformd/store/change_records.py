"""What a parent tells its children: which of its cells have changed. It commits with the change."""

from collections import defaultdict
from dataclasses import dataclass

from transformd import sql
from transformd.compiler.change_records import LEVEL
from transformd.compiler.selection import Selection, cell_parameters
from transformd.compiler.statement import Parameters, Statement
from transformd.store.connections import Session
from transformd.time.instants import to_sql_text
from transformd.time.ranges import Ranges

_MOST_STORED_BYTES = 2**21
_TAKE = Statement.indexed(f"""
    WITH taken AS (DELETE FROM transformd.parent_changes WHERE transform = %(number)s::int RETURNING *),
    size AS (SELECT sum(pg_column_size(cells)) <= {_MOST_STORED_BYTES} AS is_small FROM taken)
    SELECT ARRAY(SELECT ROW(lower(r), upper(r), cells IS NOT NULL AND is_small)
                 FROM taken, unnest(buckets) r),
           ARRAY(SELECT ROW(cells->0->>'{LEVEL}', json_array_length(cells), cells::text)
                 FROM taken WHERE cells IS NOT NULL AND is_small ORDER BY number)
    FROM size
    """)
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
_FORGET_CELLS = Statement.fixed(
    "UPDATE transformd.parent_changes SET cells = NULL WHERE transform = ANY(%(children)s::int[])"
)
_WAIT_BEFORE = Statement.fixed("""
    SELECT EXISTS (SELECT FROM transformd.parent_changes
                   WHERE transform = ANY(%(children)s::int[]) AND lower(buckets) < %(time)s::timestamptz)
""")
ARE_WAITING = "EXISTS (SELECT FROM transformd.parent_changes WHERE transform = %(number)s::int)"


@dataclass(frozen=True)
class ChangeRecords:
    buckets: Ranges
    """Changed as wholes."""
    cell_buckets: Ranges
    cells: str | None
    """The keys of single cells, as JSON rows."""
    deltas: dict[str, str]
    """Deltas to merge, as JSON rows, by the name of the parent's level."""
    delta_count: int


def record_parameters(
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


def take(session: Session, number: int, *, with_deltas: bool) -> ChangeRecords:
    """Unless `with_deltas`, a delta counts only as the keys of its cell."""
    ranges, lists = session.one(_TAKE, {"number": number})
    whole, listed = (
        Ranges.of((a, b) for a, b, has in ranges if has == wanted) for wanted in (False, True)
    )
    rows, count = defaultdict(list), 0
    for level, length, text in lists:
        has_deltas = with_deltas and level
        rows[level if has_deltas else ""].append(text[1:-1])
        count += length if has_deltas else 0
    arrays = {level: f"[{','.join(texts)}]" for level, texts in rows.items()}
    return ChangeRecords(whole, listed, arrays.pop("", None), arrays, count)


def wait_before(session: Session, children: list[int], time: int) -> bool:
    """Whether any record of theirs may be of rows before a time."""
    given = {"children": sql.array_text(map(str, children)), "time": to_sql_text(time)}
    return bool(session.value(_WAIT_BEFORE, given))


def forget_cells(session: Session, *children: int) -> None:
    """Their records then name whole buckets, and no key."""
    session.run(_FORGET_CELLS, {"children": sql.array_text(map(str, children))})


def fold(session: Session, children: list[int]) -> None:
    """Keep just the buckets for a child that lags far behind, which bounds its records."""
    session.run(_FOLD, {"children": sql.array_text(map(str, children))})
