"""Polling: windows find the new rows, and the sweep finds the rest."""

from dataclasses import dataclass, replace

from transformd.changes.feed import Changes, Description, Poll
from transformd.changes.polling import counters
from transformd.changes.table import TableFeed
from transformd.compiler.publishing import Publishing
from transformd.progress.history import History
from transformd.progress.parts import Sweep
from transformd.store.definitions import Definition
from transformd.store.transactions import Transaction
from transformd.time.instants import MINUTE
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges


@dataclass(frozen=True)
class PollingFeed(TableFeed[Poll]):
    def describe(self) -> Description:
        config = self.definition.config
        sweep = f"{config.sweep_share * 100:g}% of the time"
        return Description(f"new rows every {config.frequency}, and old buckets for up to {sweep}")

    def follow_definition(
        self, history: History, publishing: Publishing, before: Definition | None
    ) -> Ranges:
        sealing = history.progress.sealing
        if (
            not before
            or before.config.retention == self.definition.config.retention
            or sealing.former_retention
        ):
            return NOTHING
        # No check can have been missed under an age that was not yet set.
        sealing.check(history.aged_before)
        return history.overdue

    def poll(self, tx: Transaction, *, follow_clock: bool) -> Poll:
        snapshot, frontier, _ = self.probe(tx, follow_clock=follow_clock)
        history = History(self.source.plan, tx.progress, snapshot.now)
        return Poll(snapshot.now, frontier, bool(last_checks(history)))

    def changes(self, tx: Transaction, poll: Poll, *, cautious: bool) -> Changes:
        changes = self.open_window(tx, self.look(tx)[0], poll.frontier, poll.now)
        plan = self.source.plan
        history = History(plan, tx.progress, changes.snapshot.now)
        for start, end in changes.window if history.mergeable and not cautious else ():
            if not (plan.follows_buckets and plan.bucketing):
                # The field may be an `updated_at`, so these rows may have been counted before.
                changes.rereads.append(self.source.touched_between(tx.source, start, end))
            elif (closed := plan.bucketing.rounding.ceil(start)) <= end:
                changes.reread(Ranges.between(start, closed))  # once, as it closes
        if due := last_checks(history):
            changes.reread(due)
            changes.unchecked = due & history.newly_overdue
            tx.progress.sealing.check(due.end)
        return changes

    def new_pass(self, tx: Transaction, now: int, frontier: int) -> Sweep:
        activity = counters.read(tx.source, self.source, tx.progress, frontier)
        return Sweep(now, EVERYTHING, activity, is_open=True)

    def can_rest(self, tx: Transaction, now: int) -> bool:
        return counters.can_rest(tx.source, self.source, tx.progress, now)


def last_checks(history: History) -> Ranges:
    """The buckets to read once more, because they are about to be sealed."""
    config, sealing = history.plan.config, history.progress.sealing
    if not history.progress.backfill.is_built:
        return NOTHING
    lead = max(3 * config.period, min(MINUTE, (config.retention or 0) // 10))
    soon_aged = replace(history, now=history.now + lead).aged_before
    start = max(sealing.checked_before, sealing.sealed_before)
    return Ranges.between(start, min(soon_aged, history.finished_before))
