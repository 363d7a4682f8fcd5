"""What a poll and a checkpoint would ask of the log, as SQL for a live view or a search."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import SIGN
from transformd.changes.feed import AnyPoll, Unapplied
from transformd.changes.source import Source
from transformd.changes.table import TableFeed
from transformd.changes.triggers.design import Time
from transformd.changes.triggers.names import Names, watermark
from transformd.changes.triggers.partial_entries import PartialEntries
from transformd.compiler import aging
from transformd.compiler.live.backlog import (
    ALL_TIMES,
    EARLIEST,
    LAYOUT,
    PROGRESS,
    Backlog,
    cover,
    ranges_at,
    time_at,
)
from transformd.compiler.logged import ORIGIN, unseen_by
from transformd.compiler.reading import Form, Read, Reading
from transformd.compiler.statement import Statement, bind, marker
from transformd.progress.history import History
from transformd.store import progress as stored
from transformd.store.catalog import Relation
from transformd.store.connections import Session
from transformd.store.definitions import Definition, SourceRecord
from transformd.store.transactions import DatabasePair
from transformd.time.instants import interval_sql
from transformd.time.ranges import Ranges

_SNAPSHOT = marker("snapshot", "pg_snapshot")
# A reader sees its own writes too.
_WINDOWS_DUE = f"""
    jsonb_array_elements({PROGRESS} -> 'unsettled') _window WHERE EXISTS (
        SELECT FROM jsonb_array_elements_text(_window -> 'writers') _writer
        WHERE pg_visible_in_snapshot(_writer::xid8, pg_current_snapshot())
           OR _writer::xid8 = pg_current_xact_id_if_assigned())"""
_COMPILED: dict[str, tuple[Definition, Reading, Statement]] = {}
"""By token. A dashboard searches again and again."""


def of_log(of_table: Backlog, partial: PartialEntries) -> Backlog:
    plan, log = partial.reading.plan, partial.reading.log
    assert log
    names = Names(log.capture)
    is_whole = [
        f"{LAYOUT} #> '{{source,log}}' = {sql.quote_text(json.dumps(asdict(log)))}",
        *of_table.is_whole,
        f"""{names.last_value("alarm")} = ({PROGRESS} ->> 'alarm')::bigint
            AND {PROGRESS} -> 'idle_writers' = '[]'
            AND pg_snapshot_xmax(pg_current_snapshot()) >= pg_snapshot_xmax({_SNAPSHOT})
            AND EXISTS (SELECT FROM {names("readers")} WHERE id = {sql.quote_text(log.reader)}
                        AND ({PROGRESS} ->> 'beat')::bigint IN (beat, next_beat))""",
    ]
    if sync := plan.sync:
        lead = min(sync.zone.offsets) if sync.is_local else 0
        mark = f"{names.last_value(watermark(Time.of(sync)))}::numeric * 1000"
        is_whole.append(f"{mark} >= ({PROGRESS} ->> 'frontier')::numeric + ({lead})")
    rereads = []
    if plan.follows_buckets:
        window = f"tstzrange({time_at('start', '_window')}, {time_at('end', '_window')})"
        times = f"tstzmultirange({window}) + {ranges_at('buckets', '_window')}"
        rereads.append(f"SELECT unnest({times}) FROM {_WINDOWS_DUE}")
    else:  # the window's rows may have been in any bucket
        is_whole.append(f"NOT EXISTS (SELECT FROM {_WINDOWS_DUE})")
    entries = f"{names('log')} WHERE {unseen_by(_SNAPSHOT)} AND {log.concerns_reader}"
    spans = f"""SELECT unnest(ARRAY[{partial.span}, tstzrange('-infinity', {EARLIEST})])
                FROM {entries} AND buckets IS NOT NULL"""
    return Backlog(
        is_whole,
        f"EXISTS (SELECT FROM {entries})",
        rereads,
        [spans, *partial.spans_sql()],
        {Read(Form.LOG): {"built_ranges": "'{}'", "built_snapshots": "'{}'"}},
    )


def of_lookups(tables: Mapping[int, Backlog], slack: int | None) -> Backlog:
    """From those of its tables by oid, the source's first. What one can't merge may be in any bucket.

    With `slack`, the source's own rows are within that of the times that it gives.
    """
    own = {
        oid: {
            "progress": f"{PROGRESS} #> '{{lookups,logs,{oid}}}'",
            "layout": f"jsonb_build_object('source', {LAYOUT} #> '{{source,others,{oid}}}')",
        }
        for oid in list(tables)[1:]
    }

    def of_all(texts: Callable[[Backlog], Sequence[str | None]]) -> list[str]:
        return [
            bind(text, **own.get(oid, {}))
            for oid, table in tables.items()
            for text in filter(None, texts(table))
        ]

    def widened(queries: Sequence[str]) -> list[str]:
        more = sql.render(interval_sql(slack or 0))
        span = f"tstzrange(lower(_span) - {more}, upper(_span) + {more})"
        return [f"SELECT {span} FROM ({q}) _own(_span) WHERE NOT isempty(_span)" for q in queries]

    timed = None if slack is None else next(iter(tables.values()))
    others = of_all(lambda table: () if table is timed else table.rereads_for_entries)
    unmergeable = " UNION ALL ".join(f"({query})" for query in others)
    return Backlog(
        of_all(lambda table: table.is_whole),
        " OR ".join(of_all(lambda table: [table.has_entries])),
        widened(timed.rereads if timed else ()),
        [
            f"SELECT unnest({ALL_TIMES}) WHERE EXISTS ({unmergeable})",
            *widened(timed.rereads_for_entries if timed else ()),
        ],
        deltas={Read(Form.REACHED): {}},
    )


@dataclass(frozen=True)
class LogFeed(TableFeed[AnyPoll]):
    """One whose triggers log every change, of one table or of several."""

    hears_of_every_change = True
    keeps_log = True
    installs_in_source = True

    @classmethod
    def unapplied(
        cls,
        session: Session,
        definition: Definition,
        relation: Relation,
        databases: DatabasePair,
        history: History,
    ) -> Unapplied | None:
        layout, progress = definition.layout, history.progress
        if layout.source.log is None:  # they are still 0.2.0's triggers
            return None if cls.waiting(session, definition, progress)[1] else Unapplied()
        known = _COMPILED.get(layout.token)
        if known is None or known[0] != definition:
            alone = Source.recalled(relation, history.plan, history.now)
            if (source := cls.recall(alone, layout)) is None:
                return None
            summary = _summary(source.reading, cls(definition, source, databases).backlog())
            known = _COMPILED[layout.token] = definition, source.reading, summary
        _, reading, summary = known
        parameters = {
            "progress": stored.serialize(progress),
            "layout": json.dumps({"source": _without_members(layout.source)}),
            **history.log_parameters,
        }
        try:
            with session.savepoint():
                is_located, doubted, starts, removed = session.one(summary, parameters)
        except (psycopg.ProgrammingError, psycopg.DataError):
            return None  # the log has gone, or we can't read it
        buckets = Ranges.of(doubted) | reading.buckets_at(starts or ())
        return Unapplied(buckets, removed) if is_located else None


def _without_members(record: SourceRecord) -> dict[str, Any]:
    """As it is stored."""
    others = {oid: _without_members(other) for oid, other in record.others.items()}
    return {"stamp": record.fingerprint, "log": record.log and asdict(record.log), "others": others}


def _summary(reading: Reading, backlog: Backlog) -> Statement:
    """For a transform that follows its buckets. An entry of many rows does not count as located."""
    plan = reading.plan
    is_located = " AND ".join(f"({condition})" for condition in backlog.is_whole)
    is_located += f" AND isempty({cover(plan, backlog.rereads_for_entries)})"
    doubted = (
        f"ARRAY(SELECT ROW(lower(_d), upper(_d)) FROM unnest({cover(plan, backlog.rereads)}) _d)"
    )
    if reading.reached:  # one entry may reach every bucket, so raw rows are no way to take it in
        return Statement.of(
            f"SELECT {is_located} AND NOT ({backlog.has_entries}), {doubted}, NULL, 0", pinned=True
        )
    logged = (
        sa.select(sa.func.array_agg(ORIGIN.distinct()), sa.func.count().filter(SIGN < 0))
        .select_from(reading.logged_rows())
        .where(reading.before_frontier(), sa.not_(aging.has_aged()))
    )
    return Statement.of(
        f"SELECT {is_located}, {doubted}, * FROM ({sql.render(logged)}) _logged", pinned=True
    )
