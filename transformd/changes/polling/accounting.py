"""Keeping the tally: reading what explains the writes that the table has counted."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from transformd.changes.polling.counters import Activity
from transformd.changes.source import Source
from transformd.compiler.statement import parameter
from transformd.progress.history import History
from transformd.progress.tally import LATENESS
from transformd.store.connections import Session
from transformd.store.definitions import SourceRecord
from transformd.store.transactions import Transaction
from transformd.time.instants import LATEST, to_sql_text
from transformd.time.ranges import NOTHING, Ranges

_START, _END, _FRONTIER, _NOW = (
    parameter(name, "timestamptz") for name in ("start", "end", "frontier", "now")
)


class Merged(NamedTuple):
    """The buckets whose growth is to stand for the window's rows, which saves reading them."""

    buckets: Ranges = NOTHING
    is_ahead: bool = False
    """Whether the tally still counts those rows among the ones past the frontier."""


class _Rows(NamedTuple):
    passed: int
    ahead: int
    future: int
    newest: int | None
    """The last time before the clock."""


@dataclass(frozen=True)
class Accountant:
    source: Source
    catalog: SourceRecord

    def take_in(
        self, tx: Transaction, history: History, activity: Activity, follows: int, start: int
    ) -> Merged:
        """The counters as a poll read them, and the rows from `start`, where the frontier was.

        `follows` is the tally's `read_at` then. If it has moved, another process has newer counts.
        """
        tally, now, frontier = tx.progress.tally, history.now, tx.progress.frontier
        counts, is_newest = activity.counts, follows == tally.read_at
        has_counts = is_newest and tally.differs(counts, activity.epoch)
        if not tally.read_at or (has_counts and not tally.can_follow(counts, activity.epoch)):
            fresh = self.source.rows_from(tx.source, now - LATENESS) if counts else 0
            ahead = self.source.rows_from(tx.source, frontier) if counts else 0
            tally.start(counts, activity.epoch, now, ahead=ahead, fresh=fresh)
            return Merged()
        if counts is None or tally.counts is None or not (has_counts or frontier > start):
            return Merged()
        if has_counts:
            tally.count(counts, self._spans, now)
        merged = _counted_by_cells(history, start)
        first = frontier if merged else start
        if self._see_arrivals(tx.source, history):
            passed = (
                self._rows(tx.source, history, first, frontier).passed if first < frontier else 0
            )
            tally.see(passed, now, tally.ahead - passed)
            return Merged(merged, is_ahead=True)
        rows = self._rows(tx.source, history, first)
        tally.see(rows.passed, now, rows.ahead)
        tally.mark_ahead(rows.newest, rows.future)
        return Merged(merged)

    @cached_property
    def _spans(self) -> dict[int, Ranges]:
        return {oid: member.times for oid, member in self.catalog.members.items()}

    def _see_arrivals(self, session: Session, history: History) -> bool:
        """Count just the rows after the last count's newest, if they explain all writes.

        A long delay or an aligned bucket keeps many rows past the frontier. Those that this misses
        leave a write unexplained, and then all are counted again.
        """
        tally = history.progress.tally
        if not (tally.newest_ahead and history.plan.follows_buckets):
            return False
        since, known = tally.newest_ahead
        if not history.progress.frontier < since <= history.now:
            return False
        rows = self._rows(session, history, since)
        if (arrived := rows.ahead - known) < max(tally.unseen, 0):
            return False
        tally.see(0, history.now, tally.ahead + arrived)
        tally.mark_ahead(rows.newest or since - 1, rows.future)
        return True

    def _rows(self, session: Session, history: History, start: int, end: int = LATEST) -> _Rows:
        """Whatever the transform's filters."""

        def build() -> sa.ClauseElement:
            sync, count = self.source.plan.sync, sa.func.count()
            assert sync
            counts = (sync.before(_FRONTIER), sync.at_or_after(_FRONTIER), sync.at_or_after(_NOW))
            newest = sa.func.max(sync.position).filter(sync.before(_NOW))
            rows = sa.select(*map(count.filter, counts), newest)
            return rows.select_from(self.source.reading.source).where(sync.within(_START, _END))

        query = self.source.statement("rows seen", build, pinned=self.source.seeks_new_rows)
        given = {
            "start": start,
            "end": end,
            "frontier": history.progress.frontier,
            "now": history.now,
        }
        return _Rows(*session.one(query, {name: to_sql_text(at) for name, at in given.items()}))


def _counted_by_cells(history: History, start: int) -> Ranges:
    """The window's buckets, if they will grow by just its rows."""
    plan, frontier = history.plan, history.progress.frontier
    if not (plan.follows_buckets and plan.bucketing and plan.counts_each_row):
        return NOTHING
    buckets = plan.bucketing.rounding.cover(Ranges.between(start, frontier))
    # A bucket that closes is read again, and gains the late rows that hints count too.
    may_close = plan.config.sweep_share and plan.bucketing.rounding.ceil(start) <= frontier
    is_merged = history.are_few(buckets) and not buckets - history.mergeable
    return buckets if is_merged and not may_close else NOTHING
