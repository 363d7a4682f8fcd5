"""The end of a checkpoint: what follows from its work for history and freshness."""

from transformd.engine.retention import expiry, rebuilds
from transformd.engine.storage import destination
from transformd.engine.storage.cells import CellWriter
from transformd.progress.history import History
from transformd.store.catalog import TimeIndex
from transformd.time.instants import LATEST
from transformd.time.ranges import Range, Ranges


def conclude(cells: CellWriter) -> None:
    """End a finished build, drop expired rows, and seal. `cells` counts the rows that this writes."""
    history, progress = cells.history, cells.tx.progress
    progress.backfill.leave(progress.pending & history.live)
    progress.sweep.skip(~history.live)
    progress.backfill.measure(lambda: _extent(cells))
    if not progress.pending and not progress.backfill.is_built:
        progress.backfill.finish(history.now)
        progress.sealing.check(history.aged_before)
    _read_ahead_of_sealing(cells)
    if not progress.pending and not cells.tables.layout.is_published:
        rebuilds.check(cells)
        destination.switch(cells)
    rebuilds.note_oldest_rows(cells)
    cells.statistics.documents_deleted += expiry.drop(cells.tables, cells.tx.dest, history)
    progress.sealing.seal(history.sealable_before, history.now)
    progress.brake.release(history.sealed)


def report_freshness(history: History, complete_at: int | None) -> None:
    """`complete_at` is a time before which every change has been applied."""
    progress = history.progress
    swept_at = None if progress.pending else progress.sweep.end(history.now)
    if not progress.pending and not progress.brake.held:
        progress.freshness.verify(complete_at or swept_at or progress.freshness.verified_at)
    progress.freshness.complete(history.complete_until)


def _read_ahead_of_sealing(cells: CellWriter) -> None:
    """Count the rows past the frontier in buckets about to be sealed, which no window could."""
    history, progress, source = cells.history, cells.tx.progress, cells.source
    progress.sealing.reach(progress.frontier)
    if not history.plan.moves_rows_ahead:
        return
    sealing = Ranges.between(progress.sealing.sealed_before, history.sealable_before) & history.live
    if not sealing:
        return
    ahead = source.touched_between(cells.tx.source, progress.frontier, LATEST)
    if waiting := ahead.within(sealing - progress.pending):
        buckets = waiting.buckets | source.reading.buckets_of(waiting)
        rows_before = cells.stored_rows(buckets)
        cells.rebuild(waiting, LATEST)
        cells.publish()
        progress.sealing.count_early(cells.stored_rows(buckets) - rows_before, history.now)


def _extent(cells: CellWriter) -> Range | None:
    source, session, pending = cells.source, cells.tx.source, cells.tx.progress.pending
    if source.bucket_index is not TimeIndex.ORDERED:
        return None
    first = source.oldest_row(session, pending.start, pending.end)
    last = None if first is None else source.newest_row(session, pending.start, pending.end)
    return None if first is None or last is None else (first, last + 1)
