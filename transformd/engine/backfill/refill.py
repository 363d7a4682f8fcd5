"""Filling added aggregations in the sealed buckets whose rows are all still there.

Those are the buckets in which the source still gives every state that is stored. Only the states
that they lack are written, so no sealed value changes.
"""

import time
from collections.abc import Iterator
from functools import partial
from itertools import groupby

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import LEFT_OUT
from transformd.compiler import writing
from transformd.compiler.selection import Selection, range_parameters
from transformd.compiler.statement import Statement
from transformd.compiler.storage import BUCKET, CellTable
from transformd.compiler.unfilled import inherited
from transformd.engine.backfill.chunks import Chunk, Chunker
from transformd.engine.compiled import CompiledTransform
from transformd.engine.storage.cells import CellWriter
from transformd.progress.record import Record
from transformd.store import definitions
from transformd.store.definitions import Layout
from transformd.time.instants import EARLIEST, LATEST
from transformd.time.ranges import NOTHING, Ranges


def wanted(layout: Layout, record: Record) -> Ranges:
    """The buckets to look at now. Those that may still change come first."""
    if record.progress.is_building:
        return NOTHING
    return layout.refilling & Ranges.between(EARLIEST, record.progress.sealing.sealed_before)


def next_chunk(compiled: CompiledTransform, chunker: Chunker) -> bool:
    """Gives whether there was one."""
    try:
        with compiled.definition.layout.restored_on_error():
            return _next_chunk(compiled, chunker)
    except BaseException:
        compiled.tables.follow_layout()
        chunker.forget()
        raise


def _next_chunk(compiled: CompiledTransform, chunker: Chunker) -> bool:
    layout, began = compiled.definition.layout, time.monotonic()
    with compiled.transaction() as tx:
        if not (buckets := wanted(layout, tx.record)) or not compiled.feed.begin_chunk(tx):
            return False
        cells = compiled.writer(tx)
        chunk = chunker.next(cells.source, tx.source, buckets, LATEST)
        if whole := _whole_buckets(cells, chunk):
            _fill(cells, whole)
        layout.refilling -= chunk.buckets
        rows = cells.stored_rows(chunk.buckets) if chunk.has_rows else 0
        definitions.save(tx.dest, tx.definition)
        compiled.feed.end_chunk(tx)
    chunker.learn(chunk, rows, time.monotonic() - began)
    return True


def _whole_buckets(cells: CellWriter, chunk: Chunk) -> Ranges:
    buckets, bucketing = chunk.buckets, cells.tables.plan.bucketing
    assert bucketing
    found = cells.tables.root.selected(listed=False, by=BUCKET).subquery("_cells")
    query = Statement.of(sa.select(sql.collect(sa.select(found.c[BUCKET]).distinct())))
    stored = set(cells.tx.dest.value(query, range_parameters(buckets)))
    is_purged = cells.source.bucket_index and not chunk.has_rows
    differing = stored if is_purged else set(_differing(cells, chunk))
    # Empty buckets go with those around them, so that a purged year is one range.
    runs = groupby(sorted(stored | differing), key=differing.__contains__)
    gaps = (list(run) for differs, run in runs if differs)
    gone = Ranges.of((run[0], bucketing.rounding.next(run[-1])) for run in gaps)
    return buckets - gone - cells.history.dropped


def _differing(cells: CellWriter, chunk: Chunk) -> Iterator[int]:
    for table in cells.tables.cells.values():
        if LEFT_OUT in table.level.lineage:
            continue
        slots, gaps = table.level.slots, _gaps(cells, table)
        known = {name: ~gaps.get(name, NOTHING) for name in slots if not slots[name].is_check}
        build = partial(writing.compare, table, listed=False, only=known)
        for part in chunk.parts:
            for read in cells.source.reading.passes(Selection(part), LATEST):
                yield from cells.staging.run(table, read, "compare sealed", build)[0]


def _fill(cells: CellWriter, buckets: Ranges) -> None:
    tables, layout, reading = cells.tables, cells.tables.layout, cells.source.reading
    unknown, before = inherited(reading, tables.cells), tables.publishing
    were_null = [before.unfilled_in(column) for column in before.columns]
    for table in tables.cells.values():
        # Linking a series would reach into the buckets around it.
        linked = table.level.segments if table.links else {}
        gaps = {name: gap for name, gap in _gaps(cells, table).items() if name not in linked}
        filled = {
            n: (gap & buckets) - unknown.get(table.path(n), NOTHING) for n, gap in gaps.items()
        }
        build = partial(writing.rebuild, table, listed=False, only=filled)
        for read in reading.passes(Selection(Ranges.union(filled.values())), LATEST):
            cells.staging.run(table, read, "refill", build)
        for name, gap in gaps.items():
            layout.set_unfilled(table.path(name), gap - filled[name])
    tables.follow_layout()
    changed = (
        were - tables.publishing.unfilled_in(column)
        for were, column in zip(were_null, tables.publishing.columns, strict=True)
    )
    cells.publish(Ranges.union(changed))


def _gaps(cells: CellWriter, table: CellTable) -> dict[str, Ranges]:
    unfilled = cells.tables.layout.unfilled
    return {
        name: unfilled[table.path(name)] for name in table.states if table.path(name) in unfilled
    }
