"""When the sweep should look at old buckets again."""

import time
from dataclasses import dataclass, field

from transformd.changes.catalog import MEMBERS, TREE
from transformd.changes.source import Source
from transformd.compiler.statement import Statement
from transformd.store.connections import Session
from transformd.store.progress import Activity, Progress, Sweep
from transformd.time.instants import DAY, MINUTE
from transformd.time.ranges import EVERYTHING

_COUNTERS = Statement.fixed(
    f"""
    {TREE}
    SELECT sum(pg_stat_get_tuples_inserted(c.oid))::bigint,
           sum(pg_stat_get_tuples_updated(c.oid) + pg_stat_get_tuples_deleted(c.oid))::bigint,
           bool_and(relkind IN ('r', 'p')) AND current_setting('track_counts')::boolean
               AND NOT pg_is_in_recovery() AND to_regclass('pg_catalog.pg_dist_partition') IS NULL
    FROM {MEMBERS}
    """,
    pinned=True,
)
_MOST_SAVED_SECONDS = 60.0


@dataclass
class Budget:
    """Time that the sweep may spend. It is earned as a share of the time that passes."""

    share: float
    _credit: float = 0.0
    _since: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        now = time.monotonic()
        earned = self._credit + (now - self._since) * self.share
        self._credit, self._since = min(earned, _MOST_SAVED_SECONDS * self.share), now
        return self._credit

    def spend(self, seconds: float) -> None:
        self._credit -= seconds


def new_pass(
    session: Session, source: Source, progress: Progress, now: int, frontier: int
) -> Sweep:
    """Windows will explain the rows from `frontier` on."""
    return Sweep(now, EVERYTHING, _activity(session, source, progress, frontier), is_open=True)


def can_rest(session: Session, source: Source, progress: Progress, now: int) -> bool:
    """Whether windows explain every write that the table has counted since the last pass began.

    Counts prove nothing, so no rest lasts over a day.
    """
    before, age = progress.sweep.activity, now - progress.sweep.started_at
    if before is None or not 0 <= age < DAY:
        return False
    activity = _activity(session, source, progress, progress.frontier)
    if activity is None or activity.changed != before.changed:
        return False
    # Counts lag their rows a little. While they do, a late row could hide among the others.
    return activity.inserted == before.inserted or (
        activity.inserted < before.inserted and age < MINUTE
    )


def _activity(
    session: Session, source: Source, progress: Progress, frontier: int
) -> Activity | None:
    """None if the table's counters can't tell."""
    plan = source.reading.plan
    if not plan.follows_buckets or any(key.of.many for key in plan.grain.keys):
        rows_explained = 0  # no count of a window's rows is exact
    else:
        rows_explained = progress.window_rows
    inserted, changed, are_kept = session.one(_COUNTERS, {"table": plan.table.qualified})
    if not are_kept or plan.config.uses_triggers or source.reads_elsewhere:
        return None
    activity = Activity(inserted - rows_explained, changed)
    if plan.sync and plan.follows_buckets and source.index:
        activity.inserted -= source.rows_from(session, frontier)
    return activity
