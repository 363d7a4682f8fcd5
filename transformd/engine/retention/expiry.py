"""`retention_policy`: dropping destination rows that have grown old."""

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.chain import drops_buckets
from transformd.compiler.statement import parameter
from transformd.compiler.storage import BUCKET, NO_BUCKET
from transformd.engine.retention import removed
from transformd.engine.storage.tables import Tables
from transformd.progress.history import History
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.time.instants import HOUR, to_sql_text

# Children that start along with their parent must get to see all of its first build.
_WAIT_FOR_CHILDREN = HOUR


def is_due(tables: Tables, dest: Session, history: History) -> bool:
    if tables.plan.config.retention_policy is None or not tables.layout.is_published:
        return False
    if _droppable_before(tables, dest, history) > history.progress.sealing.dropped_before:
        return True
    query = tables.statement(
        "has expired",
        lambda: sa.select(sa.exists().where(tables.publishing.expired())),
        pinned=True,
    )
    return bool(dest.value(query, history.expiry))


def drop(tables: Tables, dest: Session, history: History) -> int:
    """Gives the number of destination rows dropped."""
    if tables.plan.config.retention_policy is None or not tables.layout.is_published:
        return 0
    publishing = tables.publishing
    _drop_cells(tables, dest, history)

    def build() -> sql.Select:
        dropped = sa.delete(publishing.relation).where(publishing.expired())
        return sql.count_of(dropped.returning(sql.literal(1)).cte("_dropped"))

    statement = tables.statement("drop expired", build, pinned=True)
    return int(dest.value(statement, history.expiry))


def _droppable_before(tables: Tables, dest: Session, history: History) -> int:
    """Cells outlast their rows until every child has sealed what it made of them."""
    backfill, dropped_before = history.progress.backfill, history.progress.sealing.dropped_before
    has_waited = backfill.is_built and history.now - backfill.built_at >= _WAIT_FOR_CHILDREN
    if not (has_waited and tables.plan.bucketing and drops_buckets(tables.plan)):
        return dropped_before
    before = tables.plan.bucketing.rounding.ceil(history.expired_before)
    if before > dropped_before and (children := tables.layout.children):
        before = min(before, stored.least_sealed(dest, list(children.values())))
    return max(before, dropped_before)


def _drop_cells(tables: Tables, dest: Session, history: History) -> None:
    before = _droppable_before(tables, dest, history)
    if before == history.progress.sealing.dropped_before:
        return
    history.progress.sealing.drop(before, history.now)
    for name in (*tables.layout.tables, *removed.tables(tables.layout)):
        table = sql.table("transformd", name, BUCKET)
        bucket = table.c[BUCKET]
        old = sa.delete(table).where(bucket > NO_BUCKET, bucket < parameter("end", "timestamptz"))
        dest.run(
            tables.statement(("drop cells", name), old.self_group), {"end": to_sql_text(before)}
        )
