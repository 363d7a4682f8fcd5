"""Doing the work that a checkpoint has planned."""

from transformd.compiler.selection import Selection
from transformd.engine.checkpoint.plan import Work
from transformd.engine.retention import brake
from transformd.engine.storage.cells import CellWriter
from transformd.time.ranges import NOTHING


def apply(cells: CellWriter, work: Work, *, has_brake: bool) -> None:
    history, progress = cells.history, cells.tx.progress

    def braked(work: Work) -> Work:
        work = work.braked(*brake.apply(cells) if has_brake else (NOTHING, NOTHING))
        progress.backfill.defer(work.pending)
        return work

    progress.backfill.defer(work.pending)
    if work.may_follow_purge:
        work = braked(work)
    merges, dirty = work.merges(history.live, cells.source.reading), Selection()
    # An update may leave by the log and come back by the window, which must rewrite no row.
    is_last = not (work.window and work.deltas) and not work.rebuild.cells
    for delta in merges:
        dirty.add(cells.merge(delta.read, delta.buckets, is_last=is_last))
    progress.window.count(cells.statistics.documents_processed)
    if (dirty or work.rebuild) and not work.may_follow_purge:
        work = braked(work)
    dirty.add(work.rebuild)
    cells.rebuild(dirty.within(history.mergeable))
    cells.publish()
