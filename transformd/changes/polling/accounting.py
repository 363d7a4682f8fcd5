"""Keeping the tally: reading what explains the writes that the table has counted."""

from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sa

from transformd.changes.polling.counters import Activity
from transformd.changes.source import Source
from transformd.compiler.statement import parameter
from transformd.progress.history import History
from transformd.progress.tally import LATENESS
from transformd.store.connections import Session
from transformd.store.definitions import SourceRecord
from transformd.store.transactions import Transaction
from transformd.time.instants import LATEST, to_sql, to_sql_text
from transformd.time.ranges import NOTHING, Ranges

_START, _END = parameter("start", "timestamptz"), parameter("end", "timestamptz")


@dataclass(frozen=True)
class Accountant:
    source: Source
    catalog: SourceRecord

    def take_in(
        self, tx: Transaction, history: History, activity: Activity, follows: int, start: int
    ) -> Ranges:
        """The counters as a poll read them, and the rows from `start`, where the frontier was.

        `follows` is the tally's `read_at` then. If it has moved, another process has newer counts.
        Gives the buckets whose growth is to stand for the window's rows, which saves reading them.
        """
        tally, now, frontier = tx.progress.tally, history.now, tx.progress.frontier
        counts, is_newest = activity.counts, follows == tally.read_at
        has_counts = is_newest and tally.differs(counts, activity.epoch)
        if not tally.read_at or (has_counts and not tally.can_follow(counts, activity.epoch)):
            fresh = self.source.rows_from(tx.source, now - LATENESS) if counts else 0
            ahead = self.source.rows_from(tx.source, frontier) if counts else 0
            tally.start(counts, activity.epoch, now, ahead=ahead, fresh=fresh)
            return NOTHING
        if counts is None or tally.counts is None or not (has_counts or frontier > start):
            return NOTHING
        if has_counts:
            tally.count(counts, self._spans, now)
        merged = _counted_by_cells(history, start)
        passed, ahead = self._rows(tx.source, frontier if merged else start, frontier)
        tally.see(passed, now, ahead)
        return merged

    @cached_property
    def _spans(self) -> dict[int, Ranges]:
        return {oid: member.times for oid, member in self.catalog.members.items()}

    def _rows(self, session: Session, start: int, frontier: int) -> tuple[int, int]:
        """From `start` up to the frontier, and past it, whatever the transform's filters."""

        def build() -> sa.ClauseElement:
            sync = self.source.plan.sync
            assert sync
            counts = (sa.func.count().filter(sync.before(_END)), sa.func.count())
            rows = sa.select(*counts).select_from(self.source.reading.source)
            return rows.where(sync.within(_START, to_sql(LATEST)))

        query = self.source.statement("rows seen", build, pinned=self.source.seeks_new_rows)
        passed, total = session.one(
            query, {"start": to_sql_text(start), "end": to_sql_text(frontier)}
        )
        return passed, total - passed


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
