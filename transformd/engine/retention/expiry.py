"""`retention_policy`: dropping destination rows that have grown old."""

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.chain import drops_buckets
from transformd.compiler.statement import parameter
from transformd.compiler.storage import BUCKET, NO_BUCKET
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.progress.history import History
from transformd.store import progress as stored
from transformd.time.instants import HOUR, to_sql_text

# Children that start along with their parent must get to see all of its first build.
_WAIT_FOR_CHILDREN = HOUR


def is_due(compiled: CompiledTransform, turn: Transaction, history: History) -> bool:
    if compiled.config.retention_policy is None or not compiled.definition.layout.is_published:
        return False
    if _droppable_before(compiled, turn, history) > history.progress.dropped_before:
        return True
    query = compiled.statement(
        "has expired",
        lambda: sa.select(sa.exists().where(compiled.publishing.expired())),
        pinned=True,
    )
    return bool(turn.dest.value(query, {"dropped_before": to_sql_text(history.expired_before)}))


def drop(compiled: CompiledTransform, turn: Transaction, history: History) -> int:
    """Gives the number of destination rows dropped."""
    if compiled.config.retention_policy is None or not compiled.definition.layout.is_published:
        return 0
    publishing = compiled.publishing
    _drop_cells(compiled, turn, history)

    def build() -> sql.Select:
        dropped = (
            sa.delete(publishing.relation).where(publishing.expired()).returning(sql.literal(1))
        )
        return sa.select(sa.func.count()).select_from(dropped.cte("_dropped"))

    statement = compiled.statement("drop expired", build, pinned=True)
    return int(turn.dest.value(statement, {"dropped_before": to_sql_text(history.expired_before)}))


def _droppable_before(compiled: CompiledTransform, turn: Transaction, history: History) -> int:
    """Cells outlast their rows until every child has sealed what it made of them."""
    progress = history.progress
    if not drops_buckets(compiled.plan) or not progress.is_built or compiled.plan.bucketing is None:
        return progress.dropped_before
    if history.now - progress.built_at < _WAIT_FOR_CHILDREN:
        return progress.dropped_before
    before = compiled.plan.bucketing.rounding.ceil(history.expired_before)
    if before > progress.dropped_before and (children := compiled.definition.layout.children):
        before = min(before, stored.least_sealed(turn.dest, list(children.values())))
    return max(before, progress.dropped_before)


def _drop_cells(compiled: CompiledTransform, turn: Transaction, history: History) -> None:
    if (before := _droppable_before(compiled, turn, history)) == history.progress.dropped_before:
        return
    history.progress.dropped_before = before
    for table in compiled.tables.values():
        bucket = table.relation.c[BUCKET]
        old = sa.delete(table.relation).where(
            bucket > NO_BUCKET, bucket < parameter("end", "timestamptz")
        )
        turn.dest.run(
            compiled.statement(("drop cells", table), old.self_group), {"end": to_sql_text(before)}
        )
