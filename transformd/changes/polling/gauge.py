"""For `status`: what the next poll would find behind the frontier. It needs no daemon."""

from copy import deepcopy
from dataclasses import dataclass, field

from transformd.changes.feed import Gauge, Unseen
from transformd.changes.polling.hints import MOST_ROWS, Hints, Look
from transformd.changes.source import rows_from
from transformd.compiler.plan import Plan
from transformd.compiler.reading import Reading
from transformd.compiler.statement import StatementCache
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.store.connections import Session
from transformd.time.instants import to_sql_text


@dataclass
class PollingGauge(Gauge):
    plan: Plan
    _hints: Hints | None = None
    _statement: StatementCache = field(default_factory=StatementCache)

    def measure(self, session: Session, progress: Progress) -> Unseen:
        if progress.is_building or not progress.tally.read_at:
            return Unseen()
        # After an error, as for a partition that has gone, the catalog is read again.
        hints, self._hints = self._hints, None
        hints = hints or Hints.of(session, Reading(self.plan, seeks=False), reads_elsewhere=False)
        activity, tally = hints.counters.read(session), deepcopy(progress.tally)
        located = seen = 0
        if self.plan.config.sweep_share and progress.trails.pages:
            trails, frontier = progress.trails, progress.frontier
            look = Look(trails, activity, activity.snapshot, frontier, most_rows=MOST_ROWS // 20)
            new, live = hints.find(session, look).new, History(self.plan, progress, 0).live
            located, seen = sum(n for bucket, n in new.items() if bucket in live), new.total()
        self._hints = hints
        if tally.counts is None or not tally.differs(activity.counts, activity.epoch):
            return Unseen(located)
        if activity.counts is None or not tally.can_follow(activity.counts, activity.epoch):
            return Unseen(located, is_unexplained=True)
        query = self._statement("rows from", lambda: rows_from(self.plan))
        ahead = session.value(query, {"frontier": to_sql_text(progress.frontier)})
        tally.count(activity.counts, {}, tally.moved_at)
        tally.see(seen, tally.moved_at, ahead)
        return Unseen(located, tally.has_unseen_rows or tally.deleted > 0)
