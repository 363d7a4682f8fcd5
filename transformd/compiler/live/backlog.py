"""What a feed has yet to bring, as SQL for a reader who has no daemon to ask.

Such SQL has the parameters of a checkpoint, and also stored JSON: its `progress` and `layout`, and the
progress of its `parent`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from transformd import sql
from transformd.compiler.plan import Plan
from transformd.compiler.reading import Read
from transformd.compiler.statement import marker
from transformd.time import instants
from transformd.time.instants import FOREVER, NO_TIME

PROGRESS, LAYOUT, PARENT = (marker(name, "jsonb") for name in ("progress", "layout", "parent"))
EARLIEST, LATEST = (sql.render(instants.to_sql(t)) for t in (instants.EARLIEST, instants.LATEST))
NO_TIMES = "'{}'::tstzmultirange"
ALL_TIMES = "'{[-infinity,infinity)}'::tstzmultirange"


@dataclass(frozen=True)
class Backlog:
    is_whole: Sequence[str]
    """Conditions, each asked only if those before it hold. If one fails, any row may have changed."""
    has_entries: str | None = None
    """With a log: whether it has any that are new."""
    rereads: Sequence[str] = ()
    """Queries for `tstzrange`s of times whose buckets only the raw rows can give."""
    rereads_for_entries: Sequence[str] = ()
    """More of them, which find nothing unless there are new entries."""
    deltas: Mapping[Read, Mapping[str, str]] = field(default_factory=dict)
    """The reads of those entries, with SQL for their parameters."""
    cells: str | None = None
    """A query for the buckets, ids and keys of single cells to read again."""
    orphaned: str = NO_TIMES
    """The buckets that the source no longer has whole."""


def text_at(path: str, document: str = PROGRESS) -> str:
    """A value in some JSON, by keys and positions with commas between them."""
    return f"({document} #>> '{{{path}}}')"


def time_at(path: str, document: str = PROGRESS) -> str:
    number = text_at(path, document)
    return (
        f"CASE {number} WHEN '{NO_TIME}' THEN '-infinity' WHEN '{FOREVER}' THEN 'infinity' "
        f"ELSE timestamptz 'epoch' + ({number} || ' microseconds')::interval END"
    )


def ranges_at(path: str, document: str = PROGRESS) -> str:
    span = f"tstzrange({time_at('0', '_part')}, {time_at('1', '_part')})"
    return union(f"SELECT {span} FROM jsonb_array_elements({document} #> '{{{path},parts}}') _part")


def union(spans: str) -> str:
    """The multirange of a query's ranges."""
    return f"(SELECT coalesce(range_agg(_span), {NO_TIMES}) FROM ({spans}) _spans(_span))"


def between(start: str, end: str) -> str:
    return f"tstzmultirange(tstzrange({start}, greatest({start}, {end})))"


def floor(plan: Plan, time: str) -> str:
    """As `Rounding.floor`."""
    assert plan.bucketing
    return _if_usable(time, sql.render(plan.bucketing.rounding.sql(sql.raw(f"({time})"))))


def ceil(plan: Plan, time: str) -> str:
    """As `Rounding.ceil`."""
    before = f"({time}) - interval '1 microsecond'"
    return f"(SELECT {following(plan, '_floor')} FROM (SELECT {floor(plan, before)} OFFSET 0) _f(_floor))"


def following(plan: Plan, bucket: str) -> str:
    """A bucket's end."""
    assert plan.bucketing
    end = sql.render(plan.bucketing.rounding.next_sql(sql.raw(f"({bucket})")))
    return _if_usable(bucket, end, too_early=EARLIEST)


def spans_of(plan: Plan, buckets: str) -> str:
    """A query for the ranges of the buckets that a query gives."""
    end = following(plan, "_first") if plan.bucketing else "'infinity'"
    return f"SELECT tstzrange(_first, {end}) FROM ({buckets}) _buckets(_first)"


def cover(plan: Plan, queries: Sequence[str]) -> str:
    """The multirange of the whole buckets that hold some ranges of times."""
    span = "'[-infinity,infinity)'::tstzrange"
    if plan.bucketing:
        span = f"tstzrange({floor(plan, 'lower(_times)')}, {ceil(plan, 'upper(_times)')})"
    every = " UNION ".join(f"({query})" for query in queries)
    return union(f"SELECT {span} FROM ({every}) _every(_times) WHERE NOT isempty(_times)")


def _if_usable(time: str, value: str, too_early: str = "'-infinity'") -> str:
    return (
        f"CASE WHEN {time} < {EARLIEST} THEN {too_early} "
        f"WHEN {time} >= {LATEST} THEN 'infinity' ELSE {value} END"
    )
