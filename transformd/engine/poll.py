"""The steps of a checkpoint that come before its snapshot. docs/architecture.md argues their order."""

from dataclasses import dataclass, field

from transformd.changes import sweep, writers
from transformd.changes.capture import MOST_ENTRIES
from transformd.changes.source import Probe
from transformd.changes.window import next_frontier
from transformd.engine import destination, durability, expiry
from transformd.engine.history import History
from transformd.engine.job import Job, Turn
from transformd.engine.sweeper import Sweeper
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


def poll(job: Job, sweeper: Sweeper | None, *, follow_clock: bool) -> Poll:
    """Unless there is work, this writes nothing."""
    with job.glance() as turn:
        record, progress = turn.record, turn.record.progress
        probe = job.source.probe(turn.source, progress)
        job.check_stamp(probe.stamp)
        destination.check_in_place(job, turn)
        frontier = progress.frontier
        following = job.following(probe.parent, probe.now)
        if following and following.must_wait:
            return Poll(record, probe.now, frontier, probe.server_run)
        if job.config.sync:
            frontier = next_frontier(
                job.plan, progress, probe.now, probe.newest_row, follow_clock=follow_clock
            )
        found = Poll(
            record,
            probe.now,
            frontier,
            probe.server_run,
            log_is_lost=_log_is_lost(job, turn, probe),
            doubts_parent=probe.doubts_parent,
        )
        found.sweeps = sweeper is not None and sweeper.is_due(job, turn, probe.now)
        found.is_due = found.sweeps or _has_work(job, turn, found, probe)
        found.is_due |= following is not None and following.is_ahead_of(progress)
        all_pending = (
            progress.pending and not History(job.plan, progress, probe.now).live - record.unbuilt
        )
        starts_pass = sweeper and found.sweeps and sweeper.needs_new_pass(progress)
        if not following and (all_pending or starts_pass):
            start = frontier if all_pending else progress.frontier
            found.next_pass = sweep.new_pass(turn.source, job.source, progress, probe.now, start)
        if found.is_due and job.source.capture:
            _move_log_limit(job, turn, found, probe)
            if found.log_is_lost or (job.plan.sync and frontier > progress.frontier):
                raise_watermark(job, turn, frontier)
                found.open_writers = note_writers(job, turn)
                wait_for_writers(job, turn, found.open_writers)
    return found


def raise_watermark(job: Job, turn: Turn, frontier: int) -> None:
    """From now on, writers log every change from before the new frontier."""
    _raise(job, turn, "watermark", -(-frontier // MILLISECOND))


def note_writers(job: Job, turn: Turn) -> set[int]:
    return writers.open_writers(turn.source, job.plan.table.qualified)


def wait_for_writers(job: Job, turn: Turn, open_writers: set[int]) -> None:
    known = {xid for window in turn.record.progress.unsettled for xid in window.writers}
    writers.wait_for(turn.source, open_writers - known, min(1, job.config.period / SECOND))


def keep_loss_in_sight(job: Job, turn: Turn, probe: Probe) -> int:
    """Have any loss of the log look like an overflow. Gives the number of the last entry.

    Raising the watermark and the limit wipes out the other signs, and this poll's checkpoint may
    never commit. An overflow shows until one does.
    """
    limit = turn.record.progress.log_limit
    if probe.entry_number > limit:
        return probe.entry_number
    return _raise(job, turn, "number", limit + 1)


def _raise(job: Job, turn: Turn, sequence: str, value: int) -> int:
    capture = job.source.capture
    assert capture
    statement = job.statement(sequence, lambda: capture.raise_to(sequence), pinned=True)
    return int(turn.source.value(statement, {"value": value}))


def _has_work(job: Job, turn: Turn, found: Poll, probe: Probe) -> bool:
    record, progress = turn.record, turn.record.progress
    history = History(job.plan, progress, probe.now)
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
        or expiry.is_due(job, turn, history)
    )


def _log_is_lost(job: Job, turn: Turn, probe: Probe) -> bool:
    """Whether the log has overflowed, or is out of step with our records, as when it is new."""
    progress = turn.record.progress
    if job.source.capture is None:
        return False
    overflowed = probe.entry_number > progress.log_limit
    next_xid, stored_next_xid = (
        int(text.split(":")[1]) for text in (probe.snapshot, progress.snapshot)
    )
    went_back = probe.log_limit < progress.log_limit or durability.has_gone_back(job, turn, probe)
    went_back |= job.plan.sync is not None and probe.watermark * MILLISECOND < progress.frontier
    return overflowed or went_back or next_xid < stored_next_xid


def _move_log_limit(job: Job, turn: Turn, found: Poll, probe: Probe) -> None:
    progress = turn.record.progress
    if not found.log_is_lost and progress.log_limit - probe.entry_number > MOST_ENTRIES * 0.9:
        return
    number = keep_loss_in_sight(job, turn, probe) if found.log_is_lost else probe.entry_number
    found.log_limit = _raise(job, turn, "limit", number + MOST_ENTRIES)
    # An entry may have been dropped under the old limit just before it moved.
    found.log_is_lost |= job.source.probe(turn.source, progress).entry_number > progress.log_limit
