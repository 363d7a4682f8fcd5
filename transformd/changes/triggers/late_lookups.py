"""With lookups: the logged changes that aged and sealed buckets go without."""

from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import SIGN
from transformd.changes.source import Source
from transformd.compiler import logged
from transformd.compiler.reading import Pass, Read, Reading, is_late
from transformd.compiler.storage import NO_BUCKET
from transformd.progress.history import History
from transformd.sql import Select
from transformd.store.connections import Session


def count(source: Source, session: Session, read: Pass) -> int:
    """As `Reading.too_late`. A change to a looked-up row counts only if it moves a row across the seal."""
    build, pinned = partial(_count, source.reading, read.read), source.reading.is_pinned(read.read)
    query = source.statement(("too late", read.read), build, pinned=pinned)
    return int(session.value(query, read.parameters))


def may_be_lost(source: Source, session: Session, read: Pass, history: History) -> bool:
    """Whether a looked-up row changed in time, but a purge may have taken the rows that it reached.

    Only rows that are still there can be reached, so this takes a checkpoint that comes late.
    """
    query = source.statement("changed and purged", partial(_times, source.reading), pinned=True)
    changed_at, deleted_at = session.one(query, read.parameters)
    if changed_at is None or deleted_at is None or not history.was_down_since(changed_at):
        return False
    then, later = (replace(history, now=time).aged_before for time in (changed_at, deleted_at))
    return later > max(then, history.overdue.start)


def _count(reading: Reading, read: Read) -> Select:
    plan, is_added, pair, late = reading.plan, SIGN > 0, sql.ref("_entry"), is_late()
    wanted = sql.all_of([reading.before_frontier(), *(c.sql for c in plan.root.where)])
    own = sa.func.count().filter(is_added, late, wanted)
    enters = sa.and_(sa.func.bool_or(sa.and_(is_added, late)), sa.func.count().filter(late) == 1)
    leaves = sa.func.bool_or(sa.and_(is_added, sa.not_(late), logged.ORIGIN > NO_BUCKET))
    crosses = sa.or_(enters, sa.and_(leaves, sa.func.bool_or(late)))
    counts = (
        sa.select(sa.case((pair.is_(None), own), else_=sql.cast(crosses, "int")).label("rows"))
        .select_from(reading.logged_rows(read))
        .where(*(condition.sql for condition in plan.admitted))
        .group_by(pair)
        .subquery("_late")
    )
    return sa.select(sql.total(counts.c.rows))


def _times(reading: Reading) -> sa.Select[Any, Any]:
    """Of the first insert or update in a looked-up table, and of the last delete in the source."""
    (own, *others), at = reading.reached_by(None).images.values(), sql.ref("_logged_at")
    changes = (sa.select(sa.func.min(at)).select_from(x).where(sql.ref("_kept")) for x in others)
    deletes = sa.select(sa.func.max(at)).select_from(own).where(sa.not_(sql.ref("_kept")))
    return sa.select(
        sa.func.least(*(each.scalar_subquery() for each in changes)), deletes.scalar_subquery()
    )
