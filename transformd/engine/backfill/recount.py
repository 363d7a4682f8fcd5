"""Comparing how many rows the source and the cells have. With no filter, an index can tell."""

from itertools import pairwise

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, joined
from transformd.compiler.selection import range_parameters, times_text
from transformd.compiler.storage import BUCKET, listed_ranges
from transformd.engine.backfill.chunks import Chunk
from transformd.engine.storage.cells import CellWriter
from transformd.time.instants import EARLIEST, LATEST
from transformd.time.ranges import TIMELESS, Range, Ranges

_SLICES = 64
_START, _END = sql.ref("_ranges", "_start"), sql.ref("_ranges", "_end")


def differing(cells: CellWriter, chunk: Chunk) -> tuple[Ranges, int]:
    """The slices of a chunk whose counts differ, and how many rows were counted."""
    slices, source = _slices(cells, chunk), cells.source
    clip = source.reading.clip(cells.history.progress.frontier)
    ranges = Ranges(tuple(slices))  # they touch, and must stay apart
    in_source = {
        "range_starts": times_text(min(start, clip) for start, _ in slices),
        "range_ends": times_text(min(end, clip) for _, end in slices),
    }
    counts = source.statement("recount", lambda: _in_source(cells), pinned=source.reading.seeks)
    stored = cells.tables.statement("recount", lambda: _in_cells(cells), pinned=True)
    fresh = cells.tx.source.value(counts, in_source)
    known = cells.tx.dest.value(stored, range_parameters(ranges))
    found = Ranges.of(part for part, a, b in zip(slices, fresh, known, strict=True) if a != b)
    timeless = Ranges.between(*chunk.buckets) & TIMELESS
    if timeless and sum(cells.source_rows(timeless).values()) != cells.stored_rows(timeless):
        found |= timeless
    return found, sum(fresh)


def _slices(cells: CellWriter, chunk: Chunk) -> list[Range]:
    """Of whole buckets. Where each read is a scan, as with BRIN, there are few."""
    assert cells.source.plan.bucketing
    rounding, count = (
        cells.source.plan.bucketing.rounding,
        _SLICES if cells.source.reading.seeks else 4,
    )
    start, end = max(chunk.buckets[0], EARLIEST), min(chunk.buckets[1], LATEST)
    first = cells.tables.edges(cells.tx.dest, start, end)[0] or start  # a chunk may reach far back
    width = max(chunk.rows_end - first, 0) // count if chunk.has_rows else 0
    inner = (rounding.floor(first + width * number) for number in range(count))
    edges = {start, end, *(edge for edge in (*inner, chunk.rows_end) if start < edge < end)}
    return list(pairwise(sorted(edges))) if start < end else []


def _in_source(cells: CellWriter) -> sql.Select:
    plan = cells.source.plan
    assert plan.bucketing
    rows = sa.select(sa.func.count()).select_from(
        joined(cells.source.reading.source, plan.root.joins)
    )
    filters = (condition.sql for condition in (*plan.admitted, *plan.root.where))
    return _for_each_range(rows.where(plan.bucketing.column.within(_START, _END), *filters))


def _in_cells(cells: CellWriter) -> sql.Select:
    root = cells.tables.root.relation
    total = sql.cast(sa.func.coalesce(sa.func.sum(root.c[ROW_COUNT]), 0), "bigint")
    return _for_each_range(sa.select(total).where(root.c[BUCKET] >= _START, root.c[BUCKET] < _END))


def _for_each_range(count: sql.Select) -> sql.Select:
    return sa.select(sql.collect(sa.select(count.scalar_subquery()).select_from(listed_ranges())))
