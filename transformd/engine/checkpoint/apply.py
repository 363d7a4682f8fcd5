"""Doing the work that a checkpoint has planned."""

from dataclasses import replace

from transformd.compiler.selection import Selection
from transformd.engine.checkpoint.plan import Work
from transformd.engine.retention.brake import Guard
from transformd.engine.storage.cells import CellWriter


def apply(cells: CellWriter, work: Work, guard: Guard) -> None:
    history, progress = cells.history, cells.tx.progress
    progress.backfill.defer(work.pending)
    work = replace(work, pending=work.pending | guard.before_work(work.pending))
    progress.backfill.defer(work.pending)
    merges, dirty = work.merges(history.live, cells.source.reading), Selection()
    # An update may leave by the log and come back by the window, which must rewrite no row.
    is_last = not (work.window and work.deltas) and not work.rebuild.cells
    for delta in merges:
        dirty.add(cells.merge(delta.read, delta.buckets, is_last=is_last))
    dirty.add(work.rebuild)
    cells.rebuild(dirty.within(history.mergeable))
    cells.publish()
