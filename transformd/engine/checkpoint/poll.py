"""The steps of a checkpoint that come before its snapshot: is there any work?"""

import time
from dataclasses import dataclass, field

from transformd.changes import upstream
from transformd.changes.feed import Poll
from transformd.changes.zone_watch import Finding
from transformd.engine.backfill.sweep import Sweeper
from transformd.engine.checkpoint import verification
from transformd.engine.compiled import CompiledTransform
from transformd.engine.retention import clock_skew, expiry, unfilled
from transformd.progress.history import History
from transformd.progress.record import Record
from transformd.store.connections import SHORT_WAITS
from transformd.store.transactions import Outdated


@dataclass
class Polled:
    record: Record
    found: Poll
    began: float
    """By the monotonic clock, after any wait for a locked table."""
    is_due: bool = False
    verified_until: int | None = None
    """If it is not due: every change before this is in the destination, as far as can be told."""
    arrivals: Finding = field(default_factory=Finding)


def poll(
    compiled: CompiledTransform, sweeper: Sweeper, last: Record | None, *, follow_clock: bool
) -> Polled:
    """Unless there is work, this writes nothing. `last` is the record of the poll before."""
    feed, tables, began = compiled.feed, compiled.tables, time.monotonic()
    with compiled.glance(last, SHORT_WAITS) as tx:
        record, progress, found = tx.record, tx.progress, feed.poll(tx, follow_clock=follow_clock)
        unfilled.check(tables.layout, record)
        if record.dest_file != tables.layout.dest.file:
            raise Outdated  # the table was dropped or truncated, which a deployment mends
        polled, history = Polled(record, found, began), History(compiled.plan, progress, found.now)
        if tables.layout.follows:
            upstream.look(tx.source, tables.layout.follows, history, found)
        if found.must_wait:
            return polled
        sweeper.start_poll(compiled)
        agenda = sweeper.agenda(compiled, progress, found.now)
        if feed.reads_raw_rows:
            polled.arrivals = compiled.arrivals.look(
                tx.source, progress.window.newest_rows, found.now
            )
            found.issues = {**found.issues, **polled.arrivals.issues}
        polled.is_due = (
            sweeper.next_task(agenda) is not None
            or polled.arrivals.is_news
            or has_work(record, history, found)
            or expiry.is_due(tables, tx.dest, history)
        )
        if sweeper.may_look and not (found.has_changes or found.frontier > progress.frontier):
            with sweeper.looking():
                polled.is_due |= feed.has_hints(tx, found, sweeper.hints)
        polled.verified_until = found.now if feed.hears_of_every_change else agenda.verified_until
        if polled.is_due:
            feed.prepare(tx, found)
    return polled


def has_work(record: Record, history: History, found: Poll) -> bool:
    progress, issues = record.progress, {**found.issues, "clock": clock_skew.issue(history)}
    config = history.plan.config
    issues |= verification.issues(config, progress, history.now, progress.unverified_since)
    return bool(
        found.frontier > progress.frontier
        or found.has_changes
        or progress.is_building
        or progress.brake.held
        or "failure" in record.issues
        or any((kind in record.issues) != bool(issue) for kind, issue in issues.items())
        or history.sealable_before > progress.sealing.sealed_before
    )
