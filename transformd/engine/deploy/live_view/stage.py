"""One transform's part in a live view's function. It works out in SQL what `History` and a poll do."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from transformd import sql
from transformd.compiler import aging
from transformd.compiler.live import backlog
from transformd.compiler.live.backlog import (
    ALL_TIMES,
    EARLIEST,
    LATEST,
    LAYOUT,
    NO_TIMES,
    PROGRESS,
    Backlog,
    between,
    ranges_at,
    text_at,
    time_at,
)
from transformd.compiler.live.cells import LiveCells
from transformd.compiler.statement import parameter
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy.live_view import brake
from transformd.store.lookups import finds_one_row
from transformd.store.settings import FIXED, Settings
from transformd.time.instants import DAY, WEEK, interval_sql, to_sql

_FORESIGHT = 12 * WEEK
"""For how long it knows the ages, which depend on clock changes that PostgreSQL may not know of."""
_TIMES = ("now", "frontier", "aged_before", "formerly_aged", "dropped_before")
_BUCKETS = ("forced", "sealed", "followed", "overdue", "watched", "raw", "open")
VARIABLES = {
    "parent": "jsonb",
    "progress": "jsonb",
    "layout": "jsonb",
    "snapshot": "pg_snapshot",
    "former_age": "interval",
    "ages": "interval[]",
    "ages_from": "timestamptz[]",
    "is_whole": "boolean",
    "has_entries": "boolean",
    **dict.fromkeys(_TIMES, "timestamptz"),
    **dict.fromkeys(_BUCKETS, "tstzmultirange"),
}
"""Each stage of a chain sets them anew."""


@dataclass(frozen=True)
class Stage:
    compiled: CompiledTransform
    backlog: Backlog
    has_same_columns: str
    """A condition: whether its tables still have the columns that it was compiled for."""

    @cached_property
    def cells(self) -> LiveCells:
        compiled, source = self.compiled, self.compiled.source
        return LiveCells(
            source.reading,
            compiled.tables.cells,
            self.backlog,
            compiled.definition.layout.unfilled,
            bool(source.bucket_index),
        )

    @property
    def settings(self) -> Settings:
        kept = {**FIXED, **(self.compiled.definition.layout.settings or {})}
        return {name: value for name, value in kept.items() if name != "search_path"}

    def steps(self, *, finishes: bool) -> Iterator[str]:
        may_be_purged = self.refusal("has lost rows, which may have been a purge")
        is_raw = self.compiled.feed.reads_raw_rows
        held = brake.steps(self.compiled.tables, may_be_purged, reads_raw_rows=is_raw)
        return self.cells.steps(held, finishes=finishes)

    def refusal(self, problem: str, cure: str = "run the transform") -> str:
        message = f'the live view can\'t be exact, as "{self.compiled.config.id}" {problem}; {cure}'
        return f"transformd.refuse({sql.quote_text(message)})"

    def unless(self, condition: str, problem: str) -> str:
        return f"IF ({condition}) IS NOT TRUE THEN PERFORM {self.refusal(problem)}; END IF;"

    def load(self) -> str:
        return f"""
            _live.parent := _live.progress;
            SELECT p.detail::jsonb, d.layout::jsonb INTO _live.progress, _live.layout
            FROM transformd.definitions d JOIN transformd.progress p ON p.transform = d.number
            WHERE d.number = {self.compiled.definition.number};"""

    def history(self) -> str:
        """It needs `now` and what was loaded."""
        max_age = self.compiled.config.max_age
        expired = (
            EARLIEST if max_age is None else f"_live.now - {sql.render(interval_sql(max_age))}"
        )
        held, sealed = ranges_at("brake,held"), time_at("sealed_before")
        return f"""
            _live.frontier := {time_at("frontier")};
            _live.snapshot := {PROGRESS} ->> 'snapshot';
            _live.dropped_before := {expired};
            _live.formerly_aged := {time_at("former_retention,0")};
            _live.former_age := {text_at("former_retention,1")} || ' microseconds';
            _live.aged_before := coalesce(_live.formerly_aged, {EARLIEST});
            {self._ages()}
            _live.forced := {ranges_at("forced")};
            _live.sealed := {between(EARLIEST, sealed)} - _live.forced;
            _live.followed := {ALL_TIMES} - _live.sealed - ({held} - _live.forced)
                - {between(EARLIEST, time_at("dropped_before"))} - {self.backlog.orphaned};
            _live.overdue := {between(sealed, "_live.aged_before")} - _live.forced;
            _live.watched := {between("_live.aged_before", LATEST)} * _live.followed - _live.forced;"""

    def _ages(self) -> str:
        plan, week = self.compiled.plan, self.compiled.source.inspected_at // WEEK * WEEK
        if (age := aging.age_of(plan, plan.config)) is None:
            return ""
        known = aging.parameters(age.steps(week - WEEK, week + _FORESIGHT), None)
        is_known = f"_live.now < {sql.render(to_sql(week + _FORESIGHT))}"
        oldest = "_live.now - _live.ages[width_bucket(_live.now, _live.ages_from)]"
        return f"""
            {self.unless(is_known, "has not run for months") * (age.span.longest >= DAY)}
            _live.ages := {sql.quote_text(str(known["ages"]))};
            _live.ages_from := {sql.quote_text(str(known["ages_from"]))};
            _live.aged_before := greatest(_live.aged_before, {backlog.ceil(plan, oldest)});
            IF {PROGRESS} -> 'is_built' = 'false' THEN _live.ages := NULL; END IF;"""

    def if_due(self, answer: str, otherwise: str = "", also_due: Sequence[str] = ()) -> str:
        """After `history`: run `answer` if a checkpoint would have anything to do."""
        plan, layout = self.compiled.plan, self.compiled.definition.layout
        is_due = ["_live.has_entries", "NOT isempty(_live.raw)", *also_due]
        if plan.sync:
            # For `EXISTS`, PostgreSQL would read the table from its start, in hope of an early match.
            since = {"start": parameter("frontier", "timestamptz"), "end": sql.raw(LATEST)}
            newest = self.compiled.source.reading.newest_row(by_sync=True, **since)
            is_due.append(f"({sql.render(newest)}) IS NOT NULL")
        unfilled = {name: asdict(gap) for name, gap in layout.unfilled.items()}
        has_same_gaps = f"{LAYOUT} -> 'unfilled' = {sql.quote_text(json.dumps(unfilled))}"
        return f"""
            BEGIN
                {self._find_raw()}
                IF {" OR ".join(is_due)} THEN
                    {self.unless(has_same_gaps, "is filling a new column")}
                    {answer}
                ELSE {otherwise or "NULL;"} END IF;
            EXCEPTION WHEN data_exception OR raise_exception THEN
                -- The message would show a value from the source.
                PERFORM {self.refusal("has met a value that it can't aggregate")};
            WHEN OTHERS THEN
                -- Without the whole query as its context.
                RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM;
            END;"""

    def _find_raw(self) -> str:
        unread = self.backlog

        def add(queries: Sequence[str]) -> str:
            cover = backlog.cover(self.compiled.plan, queries) if queries else NO_TIMES
            return f"_live.raw := _live.raw + {cover};"

        altered = "reads a table or column that has been renamed, retyped or dropped"
        checks = "".join(
            f"IF _live.is_whole THEN _live.is_whole := ({condition}) IS TRUE; END IF;\n"
            for condition in unread.is_whole
        )
        return f"""
            _live.is_whole := true;
            {checks}
            IF _live.is_whole THEN
                _live.raw := {ranges_at("pending")};
                {add(unread.rereads)}
                _live.has_entries := {unread.has_entries or "false"};
                IF _live.has_entries THEN {add(unread.rereads_for_entries)} END IF;
            ELSE
                {self.unless(self.has_same_columns, altered)}
                {self._check_lookups()}
                _live.has_entries := false;
                _live.raw := {ALL_TIMES};
            END IF;
            _live.raw := _live.raw * _live.followed;
            _live.open := _live.followed - _live.raw;"""

    def _check_lookups(self) -> str:
        """Only a change to the catalog can take a unique index away."""
        table = self.compiled.plan.table
        if not (table.lookups and self.compiled.feed.reads_raw_rows):
            return ""
        return self.unless(finds_one_row(table), "has a lookup that could find two rows")
