"""Undoing what a clock that ran ahead did to buckets that have not begun."""

import sqlalchemy as sa

from transformd.compiler.statement import parameter
from transformd.compiler.storage import BUCKET
from transformd.engine.checkpoint.finish import state_of
from transformd.engine.checkpoint.poll import CLOCK_SLACK
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.engine.deploy.install import mark_pending
from transformd.store import progress as stored
from transformd.store.progress import Progress
from transformd.time.instants import EARLIEST, to_sql_text
from transformd.time.ranges import Ranges


def reopen_the_future(compiled: CompiledTransform, polled: Progress, now: int) -> bool:
    """Gives whether it reopened any buckets, in which new rows would all have been too late.

    It may be the present time that is wrong, so no sealed bucket that has cells is reopened.
    """
    is_ahead = _shut_before(polled) > now + CLOCK_SLACK
    if not is_ahead or compiled.plan.bucketing is None or compiled.config.source.transform:
        return False
    rounding = compiled.plan.bucketing.rounding
    with compiled.turn() as turn:
        progress, newest = turn.record.progress, _newest_sealed_bucket(compiled, turn)
        start = max(rounding.floor(now), progress.closed_before)
        start = start if newest is None else max(start, rounding.next(newest))
        if not (reopened := Ranges.between(start, _shut_before(progress))):
            return False
        progress.sealed_before = min(progress.sealed_before, start)
        progress.dropped_before = min(progress.dropped_before, start)
        progress.checked_before = min(progress.checked_before, start)
        mark_pending(turn.dest, compiled, turn.record, reopened)
        stored.save(
            turn.dest, compiled.definition.number, progress, state_of(compiled, progress), []
        )
    return True


def _shut_before(progress: Progress) -> int:
    return max(progress.sealed_before, progress.dropped_before)


def _newest_sealed_bucket(compiled: CompiledTransform, turn: Transaction) -> int | None:
    bucket = compiled.root.relation.c[BUCKET]
    newest = sa.select(sa.func.max(bucket)).where(bucket < parameter("end", "timestamptz"))
    end = {"end": to_sql_text(turn.record.progress.sealed_before)}
    found: int | None = turn.dest.value(compiled.statement("newest sealed", lambda: newest), end)
    return found if found is not None and found >= EARLIEST else None
