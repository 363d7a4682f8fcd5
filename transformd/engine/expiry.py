"""`retention_policy`: dropping destination rows that have grown old."""

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.chain import drops_buckets
from transformd.compiler.statement import parameter
from transformd.compiler.storage import BUCKET, NO_BUCKET
from transformd.engine.history import History
from transformd.engine.job import Job, Turn
from transformd.store import progress as stored
from transformd.time.instants import HOUR, to_sql_text

# Children that start along with their parent must get to see all of its first build.
_WAIT_FOR_CHILDREN = HOUR


def is_due(job: Job, turn: Turn, history: History) -> bool:
    if job.config.retention_policy is None or not job.definition.layout.is_published:
        return False
    if _droppable_before(job, turn, history) > history.progress.dropped_before:
        return True
    query = job.statement(
        "has expired", lambda: sa.select(sa.exists().where(job.publishing.expired())), pinned=True
    )
    return bool(turn.dest.value(query, {"dropped_before": to_sql_text(history.expired_before)}))


def drop(job: Job, turn: Turn, history: History) -> int:
    """Gives the number of destination rows dropped."""
    if job.config.retention_policy is None or not job.definition.layout.is_published:
        return 0
    publishing = job.publishing
    _drop_cells(job, turn, history)

    def build() -> sql.Select:
        dropped = (
            sa.delete(publishing.relation).where(publishing.expired()).returning(sql.literal(1))
        )
        return sa.select(sa.func.count()).select_from(dropped.cte("_dropped"))

    statement = job.statement("drop expired", build, pinned=True)
    return int(turn.dest.value(statement, {"dropped_before": to_sql_text(history.expired_before)}))


def _droppable_before(job: Job, turn: Turn, history: History) -> int:
    """Cells outlast their rows until every child has sealed what it made of them."""
    progress = history.progress
    if not drops_buckets(job.plan) or not progress.is_built or job.plan.bucketing is None:
        return progress.dropped_before
    if history.now - progress.built_at < _WAIT_FOR_CHILDREN:
        return progress.dropped_before
    before = job.plan.bucketing.rounding.ceil(history.expired_before)
    if before > progress.dropped_before and (children := job.definition.layout.children):
        before = min(before, stored.least_sealed(turn.dest, list(children.values())))
    return max(before, progress.dropped_before)


def _drop_cells(job: Job, turn: Turn, history: History) -> None:
    if (before := _droppable_before(job, turn, history)) == history.progress.dropped_before:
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
