"""The table's own counts of writes, which say when the sweep may rest."""

from transformd.changes.catalog import MEMBERS, TREE
from transformd.changes.source import Source
from transformd.compiler.statement import Statement
from transformd.progress.parts import Activity, Progress
from transformd.store.connections import Session
from transformd.time.instants import DAY, MINUTE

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


def can_rest(session: Session, source: Source, progress: Progress, now: int) -> bool:
    """Whether windows explain every write that the table has counted since the last pass began.

    Counts prove nothing, so no rest lasts over a day.
    """
    before, age = progress.sweep.activity, now - progress.sweep.started_at
    if before is None or not 0 <= age < DAY:
        return False
    activity = read(session, source, progress, progress.frontier)
    if activity is None or activity.changed != before.changed:
        return False
    # Counts lag their rows a little. While they do, a late row could hide among the others.
    return activity.inserted == before.inserted or (
        activity.inserted < before.inserted and age < MINUTE
    )


def read(session: Session, source: Source, progress: Progress, frontier: int) -> Activity | None:
    """None if the table's counters can't tell."""
    plan = source.plan
    if not plan.follows_buckets or any(key.of.many for key in plan.grain.keys):
        rows_explained = 0  # no count of a window's rows is exact
    else:
        rows_explained = progress.window.window_rows
    inserted, changed, are_kept = session.one(_COUNTERS, {"table": plan.table.qualified})
    if not are_kept or source.outside_reads:
        return None
    if plan.sync and plan.follows_buckets and source.sync_index:
        rows_explained += source.rows_from(session, frontier)
    return Activity(inserted - rows_explained, changed)
