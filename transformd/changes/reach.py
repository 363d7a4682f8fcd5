"""How far changes to looked-up tables reach. A build takes those that reach too far to merge."""

from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.changes.source import Source
from transformd.compiler.plan import Plan
from transformd.compiler.reached import Reached
from transformd.compiler.reading import Pass
from transformd.compiler.statement import Statement, parameter
from transformd.expressions.columns import reference
from transformd.expressions.lookups import column_of, leading_to
from transformd.expressions.types import Lookup
from transformd.store.catalog import MEMBERS, TREE
from transformd.store.connections import Session
from transformd.time.instants import DAY, EARLIEST, FOREVER, LATEST
from transformd.time.ranges import EVERYTHING, NOTHING, TIMELESS, Ranges

MOST_REACHED = 100_000
_MOST_OF_A_LARGE_TABLE = 1_000_000
_BUILT_FOR_ONE_REACHED = 25
"""How many rows a build reads in the time that merging a reached one takes."""
_ROWS = Statement.fixed(
    f"{TREE} SELECT sum(c.reltuples)::bigint FROM {MEMBERS} WHERE c.relkind = 'r'"
)


def divide(source: Source, session: Session, read: Pass) -> tuple[Pass | None, Ranges]:
    """What remains of a pass to merge, and the times to read again in place of the rest."""
    if not _reaches(source, session, read, MOST_REACHED):
        return read, NOTHING
    times, table = NOTHING, source.plan.table
    if timed := _confined_in_time(source.plan):
        for lookup in timed:
            times |= _times_reached(source, session, read, lookup)
        read = replace(read, read=replace(read.read, leaves_out=tuple(x.name for x in timed)))
    rows = session.value(_ROWS, {"table": table.qualified}) or 0
    most = max(MOST_REACHED, min(rows // _BUILT_FOR_ONE_REACHED, _MOST_OF_A_LARGE_TABLE))
    return (None, EVERYTHING) if _reaches(source, session, read, most) else (read, times)


def buckets(source: Source, session: Session, read: Pass, changed: set[str]) -> Ranges:
    """The times that changes to some lookups reach, by queries that Citus can send to its workers."""
    plan, times = source.plan, NOTHING
    if plan.bucketing is None:
        return EVERYTHING
    field = plan.bucketing.column.column.name
    timed = {lookup.name for lookup in _confined_in_time(plan) if lookup.as_of is None}
    if changed & leading_to(plan.table, [field]) - timed:
        return EVERYTHING  # nothing here says where the rows were
    for name in sorted(changed):
        lookup = plan.table.lookups[name]
        find = _times_reached if name in timed else _times_of_keys
        times |= find(source, session, read, lookup)
    return times


def with_slack(plan: Plan, times: Ranges, more: int = 0) -> Ranges:
    """Take in the periods that rows of those times can have, with a zone for each row."""
    assert plan.bucketing
    slack = plan.bucketing.column.slack + more
    return (times & TIMELESS) | Ranges.of(
        (max(start - slack, EARLIEST), end + slack if end + slack < LATEST else FOREVER)
        for start, end in times - TIMELESS
    )


def _reaches(source: Source, session: Session, read: Pass, rows: int) -> bool:
    count = partial(source.reading.reached_by(read.read).count, parameter("most", "bigint"))
    query = source.statement(
        ("reach", read.read), count, pinned=source.reading.is_pinned(read.read)
    )
    return bool(session.value(query, {**read.parameters, "most": rows}) == rows)


def _confined_in_time(plan: Plan) -> list[Lookup]:
    """Those whose changes say themselves in which buckets their rows were and are."""
    if plan.bucketing is None:
        return []
    field = plan.bucketing.column.column.name
    holder = plan.table.owner(field)[0].known_as
    return [
        lookup
        for lookup in plan.table.lookups.values()
        if (lookup.as_of[0] == field if lookup.as_of else lookup.name == holder)
    ]


def _times_reached(source: Source, session: Session, read: Pass, lookup: Lookup) -> Ranges:
    plan, reached = source.plan, source.reading.reached_by(read.read)
    query = source.statement(("times reached", lookup.name), lambda: _spans(plan, reached, lookup))
    if not (spans := session.run(query, read.parameters)):
        return NOTHING
    if lookup.as_of is None:
        buckets = source.reading.buckets_at({start for start, _ in spans} - {None})
        return with_slack(plan, buckets) | TIMELESS
    ((start, end),), (ours, theirs) = spans, lookup.as_of
    types = {plan.table.columns[ours].base_type, lookup.table.columns[theirs].base_type}
    times = Ranges.between(
        EARLIEST if start is None else start, FOREVER if end is None else end + 1
    )
    # A wall clock or a date is compared in some zone.
    return with_slack(plan, times, 2 * DAY * bool(types & {"timestamp", "date"})) | TIMELESS


def _spans(plan: Plan, reached: Reached, lookup: Lookup) -> sa.Select[Any, Any]:
    """For `as_of`, when the changed rows are in force. Else the bucket of each, and no end."""
    assert plan.bucketing
    time, rounding = plan.bucketing.column, plan.bucketing.rounding
    if lookup.as_of is None:
        buckets = sa.select(rounding.sql(time.instant), sa.null())
        return buckets.select_from(reached.images[lookup.table.alias]).distinct()
    return reached.in_force(
        lookup, lambda bound: time.reading(sql.cast(bound, time.column.declared_type)).instant
    )


def _times_of_keys(source: Source, session: Session, read: Pass, lookup: Lookup) -> Ranges:
    """Of the present rows whose keys are among the changed ones, column by column."""
    plan, reading = source.plan, source.reading
    rows, keys = sa.select(reading.origin()).select_from(reading.source).distinct(), {}
    # The keys make a round trip. As a subquery, they crash the planner of Citus 14.0.
    for number, (ours, theirs) in enumerate(lookup.on.items()):
        if not (column := lookup.table.columns[theirs]).is_array:
            values = sql.cast(sa.func.array_agg(column_of(lookup)(theirs)), "text")
            images = sa.select(values).select_from(
                reading.reached_by(None).images[lookup.table.alias]
            )
            keys[f"keys{number}"] = session.value(Statement.of(images), read.parameters)
            given = parameter(f"keys{number}", f"{column.declared_type}[]")
            value = column.collated(reference(plan.table, plan.table.columns[ours]))
            rows = rows.where(value == sa.any_(given))
    starts = {start for (start,) in session.run(Statement.of(rows), keys)}
    return with_slack(plan, reading.buckets_at(starts))
