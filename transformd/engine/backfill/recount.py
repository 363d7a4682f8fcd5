"""Comparing how many rows the source and the cells have. With no filter, an index can tell."""

from itertools import pairwise

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, joined
from transformd.compiler.selection import range_parameters, times_text
from transformd.compiler.statement import Statement, parameter
from transformd.compiler.storage import BUCKET, listed_ranges
from transformd.engine.backfill.chunks import Chunk
from transformd.engine.storage.cells import CellWriter
from transformd.store.catalog import MEMBERS, TREE
from transformd.time.instants import EARLIEST, LATEST
from transformd.time.ranges import TIMELESS, Range, Ranges

_SLICES = 64
_START, _END = sql.ref("_ranges", "_start"), sql.ref("_ranges", "_end")
_IS_VACUUMED = Statement.indexed(
    f"{TREE} SELECT 2 * sum(relallvisible) > sum(relpages) FROM {MEMBERS} WHERE relkind = 'r'"
)


def differing(cells: CellWriter, chunk: Chunk) -> tuple[Ranges, int]:
    """The slices of a chunk whose counts differ, and how many rows were counted."""
    slices, source = _slices(cells, chunk), cells.source
    clip = source.reading.clip(cells.history.progress.frontier)
    ranges = Ranges(tuple(slices))  # they touch, and must stay apart
    stored = cells.tables.statement("recount", lambda: _in_cells(cells), pinned=True)
    known = cells.tx.dest.value(stored, range_parameters(ranges))
    skipped = [max(rows - 1, 0) for rows in known]
    in_source = {
        "starts": times_text(min(start, clip) for start, _ in slices),
        "ends": times_text(min(end, clip) for _, end in slices),
        "skipped": sql.array_text(map(str, skipped)),
    }
    by_page = not _is_index_enough(cells)
    counts = source.statement(
        ("recount", by_page),
        lambda: f"{sql.render(_in_source(cells))} -- {by_page=}",  # each text keeps its first plan
        pinned=source.reading.seeks,
    )
    with cells.tx.source.page_by_page(by_page):
        rest = cells.tx.source.value(counts, in_source)
    fresh = [sum(pair) for pair in zip(skipped, rest, strict=True)]
    found = Ranges.of(part for part, a, b in zip(slices, fresh, known, strict=True) if a != b)
    timeless = chunk.buckets & TIMELESS
    if timeless and sum(cells.source_rows(timeless).values()) != cells.stored_rows(timeless):
        found |= timeless
    return found, sum(fresh)


def _is_index_enough(cells: CellWriter) -> bool:
    """Otherwise the rows' pages must be read too, which a bitmap scan does fastest."""
    plan = cells.source.plan
    if not plan.counts_each_row:
        return False
    return bool(cells.tx.source.value(_IS_VACUUMED, {"table": plan.table.qualified}))


def _slices(cells: CellWriter, chunk: Chunk) -> list[Range]:
    """Of whole buckets. Where each read is a scan, as with BRIN, there are few."""
    assert cells.source.plan.bucketing
    rounding, count = (
        cells.source.plan.bucketing.rounding,
        _SLICES if cells.source.reading.seeks else 4,
    )
    start, end = max(chunk.buckets.start, EARLIEST), min(chunk.buckets.end, LATEST)
    first = cells.tables.edges(cells.tx.dest, start, end)[0] or start  # a chunk may reach far back
    width = max(chunk.rows_end - first, 0) // count if chunk.has_rows else 0
    inner = (rounding.floor(first + width * number) for number in range(count))
    edges = {start, end, *(edge for edge in (*inner, chunk.rows_end) if start < edge < end)}
    return list(pairwise(sorted(edges))) if start < end else []


def _in_source(cells: CellWriter) -> sql.Select:
    """It skips the rows that are expected, which is quicker than counting them."""
    plan = cells.source.plan
    assert plan.bucketing
    slices = sql.unnest(
        "_ranges",
        _start=parameter("starts", "timestamptz[]"),
        _end=parameter("ends", "timestamptz[]"),
        _skipped=parameter("skipped", "bigint[]"),
    )
    filters = (condition.sql for condition in (*plan.admitted, *plan.root.where))
    rows = (
        sa.select(sql.literal(1))
        .select_from(joined(cells.source.reading.source, plan.root.joins))
        .where(plan.bucketing.column.within(_START, _END), *filters)
        .offset(sql.ref("_ranges", "_skipped"))
    )
    return _for_each(slices, sql.count_of(rows.subquery("_rest")))


def _in_cells(cells: CellWriter) -> sql.Select:
    root = cells.tables.root.relation
    within = root.c[BUCKET] >= _START, root.c[BUCKET] < _END
    return _for_each(listed_ranges(), sa.select(sql.total(root.c[ROW_COUNT])).where(*within))


def _for_each(ranges: sa.FromClause, count: sql.Select) -> sql.Select:
    return sa.select(sql.collect(sa.select(count.scalar_subquery()).select_from(ranges)))
