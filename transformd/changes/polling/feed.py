"""Polling: windows find the new rows, hints most of the others, and the sweep the rest."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.changes.feed import Changes, Description, Gauge, Hint, Parent, Poll
from transformd.changes.polling import plan_notes
from transformd.changes.polling.accounting import Accountant, Merged
from transformd.changes.polling.counters import Activity
from transformd.changes.polling.gauge import PollingGauge
from transformd.changes.polling.hints import Hints, Look
from transformd.changes.polling.lookups import SmallTables, with_copies
from transformd.changes.polling.purges import PurgeCounter
from transformd.changes.polling.rewritten import RewrittenRows
from transformd.changes.source import Source
from transformd.changes.table import TableFeed
from transformd.compiler.live import backlog
from transformd.compiler.plan import Plan
from transformd.compiler.publishing import Publishing
from transformd.compiler.statement import parameter
from transformd.progress.history import History
from transformd.progress.tally import Counts
from transformd.progress.trails import SerialMark
from transformd.store import catalog
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.transactions import Transaction
from transformd.time.instants import EARLIEST, MINUTE
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges

_FEW_PAGES = 2000


@dataclass(frozen=True)
class PolledSource(Source):
    hints: Hints = field(kw_only=True)
    finds_groups: bool = field(kw_only=True)
    """With no date bucket: whether reading some groups again costs less than reading all."""


@dataclass
class PollingPoll(Poll):
    activity: Activity = field(default_factory=Activity)
    follows: int = 0
    """When the counters had last been taken in."""
    has_hints: bool = False


@dataclass
class PolledChanges(Changes):
    start: int = EARLIEST
    """Where the frontier was."""
    mark: SerialMark | None = None
    """The rows past it are among the changes."""
    merged: Merged = field(default_factory=Merged)


@dataclass
class _IdlePolls:
    """What the last of them saw, which is not worth a write."""

    snapshot: str | None = None
    """At which hints found nothing."""
    counts: dict[int, Counts] | None = None


@dataclass(frozen=True)
class PollingFeed(TableFeed[PollingPoll]):
    source: PolledSource
    _idle: _IdlePolls = field(default_factory=_IdlePolls, init=False)

    counts_writes = True

    @classmethod
    def inspect(
        cls, session: Session, draft: Definition, parent: Parent | None = None
    ) -> PolledSource:
        config, source = draft.config, with_copies(super().inspect(session, draft))
        hints = Hints.of(session, source.reading, reads_elsewhere=bool(source.outside_reads))
        finds_groups = not (source.plan.bucketing or config.latest) and any(
            catalog.time_index(session, source.relation, name) for name in source.plan.key_columns
        )
        return source.extended(PolledSource, hints=hints, finds_groups=finds_groups)

    def describe(self) -> Description:
        config = self.definition.config
        sweep = f"{config.sweep_share * 100:g}% of the time"
        return Description(
            f"new rows every {config.frequency}, and looks for changes to old ones for up to {sweep}",
            notes=list(plan_notes.of(self.source, self.source.hints)),
        )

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

    def poll(self, tx: Transaction, *, follow_clock: bool) -> PollingPoll:
        snapshot, frontier, _ = self.probe(tx, follow_clock=follow_clock)
        history, tally = History(self.source.plan, tx.progress, snapshot.now), tx.progress.tally
        # Before the checkpoint's snapshot, so that it sees every row that has been counted.
        activity = self.source.hints.counters.read(tx.source)
        if not (has_changes := tally.differs(activity.counts, activity.epoch)):
            self._idle.counts = activity.counts
        has_changes |= bool(last_checks(history))
        has_changes |= self._small_tables.have_changed(tx.source, tx.progress.lookups)
        return PollingPoll(
            snapshot.now, frontier, has_changes, activity=activity, follows=tally.read_at
        )

    def has_hints(self, tx: Transaction, poll: PollingPoll, hints: Collection[Hint]) -> bool:
        progress, snapshot = tx.progress, poll.activity.snapshot
        if snapshot == self._idle.snapshot or not self.source.hints.heaps:
            return False  # nothing has committed on the whole server
        look = Look(progress.trails, poll.activity, snapshot, progress.frontier, hints)
        found = self.source.hints.find(tx.source, look)
        has_rows = bool(found.buckets or found.new)
        poll.has_hints = has_rows or not progress.trails.cover(found.pages, found.keys)
        self._idle.snapshot = None if poll.has_hints else snapshot
        return poll.has_hints

    def changes(self, tx: Transaction, poll: PollingPoll, *, cautious: bool) -> PolledChanges:
        plan, start = self.source.plan, tx.progress.frontier
        opened = self.open_window(tx, self.look(tx)[0], poll.frontier, poll.now)
        changes = PolledChanges(opened.snapshot, opened.window, start=start)
        history = History(plan, tx.progress, changes.snapshot.now)
        tx.progress.tally.refresh(self._idle.counts)
        changes.merged = self._accountant.take_in(
            tx, replace(history, now=poll.now), poll.activity, poll.follows, start
        )
        if not plan.follows_buckets:
            self._follow_rewritten(tx, history, poll, changes, cautious=cautious)
        elif plan.bucketing and changes.window and history.mergeable and not cautious:
            closed = plan.bucketing.rounding.ceil(start)
            if closed <= changes.window.end:
                changes.reread(Ranges.between(start, closed))  # once, as it closes
        self._small_tables.follow(tx, history, changes, start, cautious=cautious)
        if due := last_checks(history):
            changes.reread(due)
            changes.unchecked = due & history.newly_overdue
            tx.progress.sealing.check(due.end)
        return changes

    def follow_hints(
        self, tx: Transaction, poll: PollingPoll, changes: Changes, hints: Collection[Hint]
    ) -> None:
        assert isinstance(changes, PolledChanges)
        progress, snapshot = tx.progress, changes.snapshot
        history = History(self.source.plan, progress, snapshot.now)
        has_news = poll.has_hints or poll.has_changes or changes.window or tx.record.built
        if not (self.source.hints.heaps and has_news):
            return
        merged_after = changes.mark.last if changes.mark else None
        look = Look(progress.trails, poll.activity, snapshot.id, changes.start, hints, merged_after)
        found = self.source.hints.find(tx.source, look)
        if any(bucket in history.sealed for bucket in +found.unmerged):
            with suppress(psycopg.DataError), tx.source.savepoint():
                admitted = self.source.hints.find(tx.source, look, admitted_only=True)
                changes.sealed_writes += _within(admitted.unmerged, history.sealed)
        progress.trails.follow(found.pages, found.keys, wants_index=self.source.hints.wants_index)
        progress.trails.note(snapshot.id)
        progress.tally.see(found.new.total(), poll.now)
        located = history.cover(self.source.reading.buckets_at(found.buckets)) - progress.pending
        # Sealing waits for no hint.
        closing = Ranges.between(
            EARLIEST, max(progress.sealing.checked_before, history.sealable_before)
        )
        changes.reread(located & closing)
        progress.sweep.locate(located - closing, poll.now)
        changes.is_news |= bool(located or changes.sealed_writes)

    def applied(self, tx: Transaction, poll: PollingPoll, changes: Changes) -> None:
        assert isinstance(changes, PolledChanges)
        if changes.window:
            tx.progress.trails.note(changes.snapshot.id)
        if (merged := changes.merged).buckets:
            tally, rows = tx.progress.tally, max(_within(tx.growth, merged.buckets).total(), 0)
            tally.see(rows, poll.now, tally.ahead - rows * merged.is_ahead)

    @property
    def useless_hints(self) -> set[Hint]:
        hints = self.source.hints
        of_heaps = set() if hints.heaps else {Hint.HEAP_END, Hint.ROW_VERSIONS}
        return of_heaps if hints.serial_key else of_heaps | {Hint.SERIAL_KEY}

    def has_purge_to_count(self, history: History) -> bool:
        return self._purges.is_due(history)

    def count_purge(self, tx: Transaction, history: History) -> None:
        self._purges.count(tx.source, history)

    def heap_pages(self, session: Session, times: Ranges) -> dict[int, int]:
        hints, members = self.source.hints, self.definition.layout.source.members
        spans = {oid: members[oid].times if oid in members else EVERYTHING for oid in hints.heaps}
        heaps = sorted((oid for oid in spans if spans[oid] & times), key=lambda oid: spans[oid].end)
        pages = hints.counters.read(session).pages
        return {oid: pages[oid] for oid in heaps if pages[oid]}

    def young_buckets(self, tx: Transaction, oid: int, pages: range) -> Ranges:
        hints, xid = self.source.hints, tx.progress.trails.cleared_before
        if xid is None or oid not in hints.heaps:
            return NOTHING
        starts = hints.young_buckets(tx.source, oid, pages, xid, tx.progress.frontier)
        return self.source.reading.buckets_at(starts)

    @classmethod
    def gauge(cls, plan: Plan) -> Gauge:
        return PollingGauge(plan)

    def backlog(self) -> backlog.Backlog:
        plan, reading, known = self.source.plan, self.source.reading, super().backlog()
        if plan.is_clipped or not plan.sync:
            return known
        # The cells may hold these rows already, or their former versions.
        is_new = plan.sync.within(parameter("frontier", "timestamptz"), sql.raw(backlog.LATEST))
        buckets = sa.select(reading.origin()).select_from(reading.source).where(is_new).distinct()
        return replace(known, rereads=[backlog.spans_of(plan, sql.render(buckets))])

    @cached_property
    def _purges(self) -> PurgeCounter:
        return PurgeCounter(self.source, self.definition.layout.source.fingerprint)

    @cached_property
    def _accountant(self) -> Accountant:
        return Accountant(self.source, self.definition.layout.source)

    @cached_property
    def _small_tables(self) -> SmallTables:
        return SmallTables(self.source)

    def _follow_rewritten(
        self,
        tx: Transaction,
        history: History,
        poll: PollingPoll,
        changes: PolledChanges,
        *,
        cautious: bool,
    ) -> None:
        config, key, window = self.definition.config, self.source.hints.serial_key, changes.window
        is_small = 0 < sum(poll.activity.pages.values()) <= _FEW_PAGES
        by_cell = bool(config.latest) or (self.source.finds_groups and not is_small)
        rows = RewrittenRows(self.source, tx.source, changes, by_cell)
        mark, frontier = tx.progress.window.serial_mark, tx.progress.frontier
        if key is None or config.settings.align_checkpoints or self.source.relation.lookups:
            tx.progress.window.mark(None)
        elif not history.mergeable:  # a build will read all the rows that are there now
            new = rows.follow_key(key, None, frontier, frontier)
            tx.progress.window.mark(replace(new, changed_until=EARLIEST))
        else:
            mark = mark if mark and mark.column == key.column.name else None
            tx.progress.window.mark(new := rows.follow_key(key, mark, changes.start, frontier))
            if mark and new.last > mark.last and cautious:
                changes.reread(EVERYTHING)
            elif mark and new.last > mark.last:
                rows.merge_new(mark, may_be_counted=bool(tx.record.built))
                changes.mark = mark
            window &= Ranges.between(EARLIEST, new.changed_until)
        if window and history.mergeable and not cautious:
            changes.sealed_writes += _within(rows.reread(window, history.sealed), history.sealed)


def _within(rows: Counter[int], buckets: Ranges) -> Counter[int]:
    return Counter({bucket: count for bucket, count in rows.items() if bucket in buckets})


def last_checks(history: History) -> Ranges:
    """The buckets to read once more, because they are about to be sealed."""
    config, sealing = history.plan.config, history.progress.sealing
    if not history.progress.backfill.is_built:
        return NOTHING
    lead = max(3 * config.period, min(MINUTE, (config.retention or 0) // 10))
    soon_aged = replace(history, now=history.now + lead).aged_before
    start = max(sealing.checked_before, sealing.sealed_before)
    return Ranges.between(start, min(soon_aged, history.finished_before))
