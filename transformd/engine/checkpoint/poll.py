"""The steps of a checkpoint that come before its snapshot: is there any work?"""

from dataclasses import dataclass, field

from transformd.changes.arrivals import Finding
from transformd.changes.feed import Poll
from transformd.engine.backfill.sweep import Sweeper
from transformd.engine.compiled import CompiledTransform
from transformd.engine.retention import clock_skew, expiry, unfilled
from transformd.engine.storage import destination
from transformd.progress.history import History
from transformd.progress.parts import Sweep
from transformd.progress.record import Record


@dataclass
class Polled:
    record: Record
    found: Poll
    is_due: bool = False
    sweeps: bool = False
    arrivals: Finding = field(default_factory=Finding)
    next_pass: Sweep | None = None
    """The start of a pass of the sweep, which must be noted before any snapshot that it reads."""


def poll(compiled: CompiledTransform, sweeper: Sweeper | None, *, follow_clock: bool) -> Polled:
    """Unless there is work, this writes nothing."""
    feed, tables = compiled.feed, compiled.tables
    with compiled.glance() as tx:
        record, progress, found = tx.record, tx.progress, feed.poll(tx, follow_clock=follow_clock)
        unfilled.check(tables.layout, record)
        destination.check_in_place(tx.dest, tables.layout.dest)
        polled, history = Polled(record, found), History(compiled.plan, progress, found.now)
        if found.must_wait:
            return polled
        polled.sweeps = sweeper is not None and sweeper.is_due(feed, tx, found.now)
        if feed.reads_raw_rows:
            polled.arrivals = compiled.arrivals.look(
                tx.source, progress.window.newest_rows, found.now
            )
            found.issues = {**found.issues, **polled.arrivals.issues}
        polled.is_due = (
            polled.sweeps
            or polled.arrivals.is_news
            or has_work(record, history, found)
            or expiry.is_due(tables, tx.dest, history)
        )
        if progress.pending and not history.live - record.unbuilt:
            polled.next_pass = feed.new_pass(tx, found.now, found.frontier)
        elif sweeper and polled.sweeps and sweeper.needs_new_pass(progress):
            polled.next_pass = feed.new_pass(tx, found.now, progress.frontier)
        if polled.is_due:
            feed.prepare(tx, found)
    return polled


def has_work(record: Record, history: History, found: Poll) -> bool:
    progress, issues = record.progress, {**found.issues, "clock": clock_skew.issue(history)}
    return bool(
        found.frontier > progress.frontier
        or found.has_changes
        or progress.is_building
        or progress.brake.held
        or "failure" in record.issues
        or any((kind in record.issues) != bool(issue) for kind, issue in issues.items())
        or history.sealable_before > progress.sealing.sealed_before
    )
