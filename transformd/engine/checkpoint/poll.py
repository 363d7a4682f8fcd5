"""The steps of a checkpoint that come before its snapshot. docs/architecture.md argues their order."""

from dataclasses import dataclass, field

from transformd.changes.polling import counters
from transformd.changes.source import Probe
from transformd.changes.triggers import writers
from transformd.changes.triggers.capture import MOST_ENTRIES
from transformd.changes.window import next_frontier
from transformd.engine import durability
from transformd.engine.backfill.sweep import Sweeper
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.engine.retention import expiry
from transformd.engine.storage import destination
from transformd.progress.history import History
from transformd.store.progress import Record, Sweep
from transformd.time.instants import MILLISECOND, SECOND

CLOCK_SLACK = 5 * SECOND


@dataclass
class Poll:
    """What a poll found, and did, before the checkpoint's own transaction."""

    record: Record
    now: int
    frontier: int
    server_run: str
    is_due: bool = False
    open_writers: set[int] = field(default_factory=set)
    log_limit: int = 0
    log_is_lost: bool = False
    doubts_parent: bool = False
    sweeps: bool = False
    next_pass: Sweep | None = None
    """The start of a pass of the sweep, which must be noted before any snapshot that it reads."""


def poll(compiled: CompiledTransform, sweeper: Sweeper | None, *, follow_clock: bool) -> Poll:
    """Unless there is work, this writes nothing."""
    with compiled.glance() as turn:
        record, progress = turn.record, turn.record.progress
        probe = compiled.source.probe(turn.source, progress)
        compiled.check_stamp(probe.stamp)
        destination.check_in_place(compiled, turn)
        frontier = progress.frontier
        following = compiled.following(probe.parent, probe.now)
        if following and following.must_wait:
            return Poll(record, probe.now, frontier, probe.server_run)
        if compiled.config.sync:
            frontier = next_frontier(
                compiled.plan, progress, probe.now, probe.newest_row, follow_clock=follow_clock
            )
        found = Poll(
            record,
            probe.now,
            frontier,
            probe.server_run,
            log_is_lost=_log_is_lost(compiled, turn, probe),
            doubts_parent=probe.doubts_parent,
        )
        found.sweeps = sweeper is not None and sweeper.is_due(compiled, turn, probe.now)
        found.is_due = found.sweeps or _has_work(compiled, turn, found, probe)
        found.is_due |= following is not None and following.is_ahead_of(progress)
        all_pending = (
            progress.pending
            and not History(compiled.plan, progress, probe.now).live - record.unbuilt
        )
        starts_pass = sweeper and found.sweeps and sweeper.needs_new_pass(progress)
        if not following and (all_pending or starts_pass):
            start = frontier if all_pending else progress.frontier
            found.next_pass = counters.new_pass(
                turn.source, compiled.source, progress, probe.now, start
            )
        if found.is_due and compiled.source.capture:
            _move_log_limit(compiled, turn, found, probe)
            if found.log_is_lost or (compiled.plan.sync and frontier > progress.frontier):
                raise_watermark(compiled, turn, frontier)
                found.open_writers = note_writers(compiled, turn)
                wait_for_writers(compiled, turn, found.open_writers)
    return found


def raise_watermark(compiled: CompiledTransform, turn: Transaction, frontier: int) -> None:
    """From now on, writers log every change from before the new frontier."""
    _raise(compiled, turn, "watermark", -(-frontier // MILLISECOND))


def note_writers(compiled: CompiledTransform, turn: Transaction) -> set[int]:
    return writers.open_writers(turn.source, compiled.plan.table.qualified)


def wait_for_writers(
    compiled: CompiledTransform, turn: Transaction, open_writers: set[int]
) -> None:
    known = {xid for window in turn.record.progress.unsettled for xid in window.writers}
    writers.wait_for(turn.source, open_writers - known, min(1, compiled.config.period / SECOND))


def keep_loss_in_sight(compiled: CompiledTransform, turn: Transaction, probe: Probe) -> int:
    """Have any loss of the log look like an overflow. Gives the number of the last entry.

    Raising the watermark and the limit wipes out the other signs, and this poll's checkpoint may
    never commit. An overflow shows until one does.
    """
    limit = turn.record.progress.log_limit
    if probe.entry_number > limit:
        return probe.entry_number
    return _raise(compiled, turn, "number", limit + 1)


def _raise(compiled: CompiledTransform, turn: Transaction, sequence: str, value: int) -> int:
    capture = compiled.source.capture
    assert capture
    statement = compiled.statement(sequence, lambda: capture.raise_to(sequence), pinned=True)
    return int(turn.source.value(statement, {"value": value}))


def _has_work(compiled: CompiledTransform, turn: Transaction, found: Poll, probe: Probe) -> bool:
    record, progress = turn.record, turn.record.progress
    history = History(compiled.plan, progress, probe.now)
    return bool(
        found.frontier > progress.frontier
        or probe.has_entries
        or found.log_is_lost
        or progress.pending
        or not progress.is_built
        or progress.brake.held
        or "failure" in record.issues
        or ("parent" in record.issues) != probe.doubts_parent
        or ("clock" in record.issues) != (progress.frontier > probe.now + CLOCK_SLACK)
        or any(writers.unseen(probe.snapshot, w.writers) != w.writers for w in progress.unsettled)
        or history.last_checks
        or history.sealable_before > progress.sealed_before
        or expiry.is_due(compiled, turn, history)
    )


def _log_is_lost(compiled: CompiledTransform, turn: Transaction, probe: Probe) -> bool:
    """Whether the log has overflowed, or is out of step with our records, as when it is new."""
    progress = turn.record.progress
    if compiled.source.capture is None:
        return False
    overflowed = probe.entry_number > progress.log_limit
    next_xid, stored_next_xid = (
        int(text.split(":")[1]) for text in (probe.snapshot, progress.snapshot)
    )
    went_back = probe.log_limit < progress.log_limit or durability.has_gone_back(
        compiled, turn, probe
    )
    went_back |= (
        compiled.plan.sync is not None and probe.watermark * MILLISECOND < progress.frontier
    )
    return overflowed or went_back or next_xid < stored_next_xid


def _move_log_limit(
    compiled: CompiledTransform, turn: Transaction, found: Poll, probe: Probe
) -> None:
    progress = turn.record.progress
    if not found.log_is_lost and progress.log_limit - probe.entry_number > MOST_ENTRIES * 0.9:
        return
    number = keep_loss_in_sight(compiled, turn, probe) if found.log_is_lost else probe.entry_number
    found.log_limit = _raise(compiled, turn, "limit", number + MOST_ENTRIES)
    # An entry may have been dropped under the old limit just before it moved.
    found.log_is_lost |= (
        compiled.source.probe(turn.source, progress).entry_number > progress.log_limit
    )
