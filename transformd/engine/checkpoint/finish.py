"""The end of a checkpoint: what follows from its work for history, freshness and the log."""

from transformd.changes.source import Snapshot
from transformd.compiler.reading import Form, Pass, Read, bounds
from transformd.engine import durability
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.engine.retention import expiry
from transformd.engine.storage import destination
from transformd.engine.storage.cells import CellWriter
from transformd.store import change_records
from transformd.store import progress as stored
from transformd.store.catalog import TimeIndex
from transformd.store.progress import Progress
from transformd.store.runs import Run
from transformd.time.instants import LATEST
from transformd.time.ranges import NOTHING, Range, Ranges


def conclude(cells: CellWriter) -> None:
    """End a finished build, drop expired rows, and seal. `cells` counts the rows that this writes."""
    compiled, history = cells.compiled, cells.history
    progress = history.progress
    progress.pending &= history.live
    progress.forced &= progress.pending
    progress.sweep.unswept &= history.live
    progress.extent = (progress.extent or _extent(cells)) if progress.pending else None
    if not progress.pending and not progress.is_built:
        progress.is_built, progress.built_at = True, history.now
        progress.checked_before = max(progress.checked_before, history.aged_before)
    _read_ahead_of_sealing(cells)
    if not progress.pending and not compiled.definition.layout.is_published:
        destination.switch(cells)
    cells.statistics.documents_deleted += expiry.drop(compiled, cells.turn, history)
    progress.sealed_before = history.sealable_before
    progress.brake.held -= history.sealed
    if progress.former_retention and progress.former_retention[0] <= progress.sealed_before:
        progress.former_retention = None


def report_freshness(cells: CellWriter, captured_at: int | None) -> None:
    """`captured_at` is a time before which triggers have logged, and we applied, every change."""
    progress = cells.history.progress
    if not cells.compiled.definition.layout.is_published:
        return
    if not progress.pending and not progress.brake.held:
        if progress.sweep.is_open and not progress.sweep.unswept:
            progress.sweep.is_open, progress.verified_at = False, progress.sweep.started_at
        progress.verified_at = captured_at or progress.verified_at
    progress.complete_until = cells.history.complete_until


def save(
    compiled: CompiledTransform, turn: Transaction, sighting: Snapshot, runs: list[Run]
) -> None:
    progress = turn.record.progress
    if capture := compiled.source.capture:
        progress.snapshot = sighting.snapshot
        progress.beat = durability.secure(compiled, turn)
        if sighting.entries:
            trim = compiled.statement("trim", capture.trim, pinned=True)
            turn.source.run(trim, {"snapshot": sighting.snapshot})
    if (children := compiled.definition.layout.children) and progress.checkpoint % 100 == 0:
        change_records.fold(turn.dest, list(children.values()))
    stored.save(turn.dest, compiled.definition.number, progress, state_of(compiled, progress), runs)


def state_of(compiled: CompiledTransform, progress: Progress) -> str:
    """In Elasticsearch's words."""
    if progress.pending or not progress.is_built:
        return "indexing"
    return "started" if compiled.config.is_continuous else "stopped"


def _read_ahead_of_sealing(cells: CellWriter) -> None:
    """Count the rows past the frontier in buckets about to be sealed, which no window could."""
    history, progress = cells.history, cells.history.progress
    if progress.frontier > progress.read_early_at:
        progress.read_early = 0
    if not history.plan.moves_rows_ahead:
        return
    sealing = Ranges.between(progress.sealed_before, history.sealable_before) & history.live
    if not sealing:
        return
    ahead = Pass(Read(Form.WINDOW), bounds(progress.frontier, LATEST), NOTHING)
    if waiting := cells.touched_by(ahead).within(sealing - progress.pending):
        buckets = waiting.buckets | cells.compiled.reading.buckets_of(waiting)
        rows_before = cells.stored_rows(buckets)
        cells.rebuild(waiting, LATEST)
        cells.publish()
        progress.read_early += cells.stored_rows(buckets) - rows_before
        progress.read_early_at = history.now


def _extent(cells: CellWriter) -> Range | None:
    compiled, source, pending = cells.compiled, cells.turn.source, cells.history.progress.pending
    if compiled.inspection.bucket_index is not TimeIndex.ORDERED:
        return None
    span = bounds(pending.start, pending.end)
    first = source.value(compiled.statement("oldest row", compiled.reading.oldest_row), span)
    return None if first is None else (first, source.value(compiled.newest_row, span) + 1)
