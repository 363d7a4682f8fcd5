"""`retention_policy`: dropping destination rows that have grown old."""

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.statement import parameter
from transformd.compiler.storage import BUCKET, NO_BUCKET
from transformd.engine.history import History
from transformd.engine.job import Job, Turn
from transformd.time.instants import to_sql_text


def is_due(job: Job, turn: Turn, history: History) -> bool:
    if job.config.retention_policy is None or not job.definition.layout.is_published:
        return False
    query = job.statement(
        "has expired", lambda: sa.select(sa.exists().where(job.publishing.expired())), pinned=True
    )
    return bool(turn.dest.value(query, {"dropped_before": to_sql_text(history.expired_before)}))


def drop(job: Job, turn: Turn, history: History) -> int:
    """Gives the number of destination rows dropped."""
    if job.config.retention_policy is None or not job.definition.layout.is_published:
        return 0
    publishing, bucketing = job.publishing, job.plan.bucketing
    # Whole buckets can go for good, unless later ones look back at their rows.
    if (
        bucketing
        and publishing.expiring_column is publishing.time_column
        and not job.plan.is_shifted
    ):
        _drop_cells(job, turn, history, bucketing.rounding.ceil(history.expired_before))

    def build() -> sql.Select:
        dropped = (
            sa.delete(publishing.relation).where(publishing.expired()).returning(sql.literal(1))
        )
        return sa.select(sa.func.count()).select_from(dropped.cte("_dropped"))

    statement = job.statement("drop expired", build, pinned=True)
    return int(turn.dest.value(statement, {"dropped_before": to_sql_text(history.expired_before)}))


def _drop_cells(job: Job, turn: Turn, history: History, before: int) -> None:
    if before <= history.progress.dropped_before:
        return
    history.progress.dropped_before = before
    for table in job.tables.values():
        bucket = table.relation.c[BUCKET]
        old = sa.delete(table.relation).where(
            bucket > NO_BUCKET, bucket < parameter("end", "timestamptz")
        )
        turn.dest.run(
            job.statement(("drop cells", table), old.self_group), {"end": to_sql_text(before)}
        )
