"""The function behind a live view. It works out in SQL what `History` and a poll do in Python.

It is `STABLE`, so all that it reads is at the reader's snapshot. Its body is text, so nothing depends
on the source's columns.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from transformd import sql
from transformd.changes.catalog import TREE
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
from transformd.compiler.live.rows import LiveRows
from transformd.compiler.statement import Statement, bind, marker, parameter
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy.live_view import brake
from transformd.store.connections import Session
from transformd.time.instants import DAY, WEEK, interval_sql, to_sql

_FORESIGHT = 12 * WEEK
"""For how long it knows the ages, which depend on clock changes that PostgreSQL may not know of."""
_TIMES = ("now", "frontier", "aged_before", "formerly_aged", "dropped_before")
_BUCKETS = ("forced", "followed", "overdue", "watched", "raw", "open")
_VARIABLES = {
    "caller": "name",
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


def basis(compiled: CompiledTransform, now: int) -> str:
    """What a function has built in, and can change with no deployment."""
    layout = compiled.definition.layout
    return str((layout.is_published, layout.unfilled, now // WEEK))


@dataclass(frozen=True)
class Function:
    session: Session
    compiled: CompiledTransform
    name: str
    columns: Sequence[str]
    """In the view's order."""

    def body(self) -> str:
        """Its first line changes whenever the rest does."""
        compiled = self.compiled
        if compiled.definition.layout.is_published:
            steps = [self._check_reader(), self._load(), self._history(), self._answer()]
        else:
            steps = [
                f"PERFORM {self._refusal('is being rebuilt for a new config', 'wait for that')};"
            ]
        declared = " ".join(f"{name} {kind};" for name, kind in _VARIABLES.items())
        text = bind("\n".join(steps), **{name: f"_live.{name}" for name in _VARIABLES})
        mark = f"-- {sql.digest(text)}"
        text = bind(text, mark=sql.quote_text(mark))
        return f"{mark}\n#variable_conflict use_column\n<<_live>> DECLARE {declared}\nBEGIN\n{text}\nEND"

    def _refusal(self, problem: str, cure: str = "run the transform") -> str:
        message = f'the live view can\'t be exact, as "{self.compiled.config.id}" {problem}; {cure}'
        return f"transformd.refuse({sql.quote_text(message)})"

    def _unless(self, condition: str, problem: str) -> str:
        return f"IF ({condition}) IS NOT TRUE THEN PERFORM {self._refusal(problem)}; END IF;"

    def _check_reader(self) -> str:
        """Anyone may call it, and it runs as its owner. No function can change `role` for its caller."""
        name = self.compiled.tables.publishing.qualified
        dest = f"to_regclass({sql.quote_text(name)})"
        denied = sql.quote_text(
            f"the live view is only for roles that may read all rows of {name}; read that table instead"
        )
        return f"""
            _live.caller := coalesce(nullif(current_setting('role'), 'none'), session_user);
            {self._unless(f"{dest} IS NOT NULL", "has lost its destination")}
            IF $1 OR NOT has_table_privilege(_live.caller, {dest}, 'SELECT') OR EXISTS (
                SELECT FROM pg_class c, pg_roles r
                WHERE c.oid = {dest} AND r.rolname = _live.caller AND c.relrowsecurity
                  AND NOT (r.rolsuper OR r.rolbypassrls)
                  AND (c.relforcerowsecurity OR NOT pg_has_role(r.oid, c.relowner, 'USAGE')))
            THEN RAISE insufficient_privilege USING MESSAGE = {denied}; END IF;"""

    def _load(self) -> str:
        definition, dest = self.compiled.definition, self.compiled.tables.publishing.qualified
        file = f"pg_relation_filenode({sql.quote_text(dest)})::text"
        is_this_one = f"""EXISTS (
            SELECT FROM pg_proc WHERE proname = '{self.name}' AND starts_with(prosrc, {marker("mark", "text")}))"""
        return f"""
            SELECT p.detail::jsonb, d.layout::jsonb INTO _live.progress, _live.layout
            FROM transformd.definitions d JOIN transformd.progress p ON p.transform = d.number
            WHERE d.number = {definition.number};
            {self._retry_unless(is_this_one)}
            {self._unless(f"{LAYOUT} #>> '{{dest,file}}' = {file}", "has had its destination emptied or rewritten")}
            _live.now := statement_timestamp();
            _live.frontier := {time_at("frontier")};
            _live.snapshot := {PROGRESS} ->> 'snapshot';"""

    def _retry_unless(self, condition: str) -> str:
        message = "the live view or a table behind it has changed since this snapshot; try again"
        return f"IF NOT {condition} THEN RAISE serialization_failure USING MESSAGE = '{message}'; END IF;"

    def _history(self) -> str:
        max_age = self.compiled.config.max_age
        expired = (
            EARLIEST if max_age is None else f"_live.now - {sql.render(interval_sql(max_age))}"
        )
        held, sealed = ranges_at("brake,held"), time_at("sealed_before")
        return f"""
            _live.dropped_before := {expired};
            _live.formerly_aged := {time_at("former_retention,0")};
            _live.former_age := {text_at("former_retention,1")} || ' microseconds';
            _live.aged_before := coalesce(_live.formerly_aged, {EARLIEST});
            {self._ages()}
            _live.forced := {ranges_at("forced")};
            _live.followed := {ALL_TIMES} - ({between(EARLIEST, sealed)} + {held} - _live.forced)
                - {between(EARLIEST, time_at("dropped_before"))};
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
            {self._unless(is_known, "has not run for months") * (age.span.longest >= DAY)}
            _live.ages := {sql.quote_text(str(known["ages"]))};
            _live.ages_from := {sql.quote_text(str(known["ages_from"]))};
            _live.aged_before := greatest(_live.aged_before, {backlog.ceil(plan, oldest)});
            IF {PROGRESS} -> 'is_built' = 'false' THEN _live.ages := NULL; END IF;"""

    def _answer(self) -> str:
        compiled, unread = self.compiled, self.compiled.feed.backlog()
        plan, publishing = compiled.plan, compiled.tables.publishing
        is_due = ["_live.has_entries", "NOT isempty(_live.raw)"]
        if plan.sync:
            is_new = plan.sync.within(parameter("frontier", "timestamptz"), sql.raw(LATEST))
            is_due.append(sql.render(sa.exists().select_from(plan.fields.relation).where(is_new)))
        if publishing.expiring_column:
            is_due.append(sql.render(publishing.expired_rows().exists()))
        unfilled = {name: asdict(gap) for name, gap in compiled.definition.layout.unfilled.items()}
        has_same_gaps = f"{LAYOUT} -> 'unfilled' = {sql.quote_text(json.dumps(unfilled))}"
        may_be_purged = self._refusal("has lost rows, which may have been a purge")
        rows = LiveRows(compiled.source.reading, publishing, bool(compiled.source.bucket_index))
        return f"""
            BEGIN
                {self._find_raw(unread)}
                IF {" OR ".join(is_due)} THEN
                    {self._unless(has_same_gaps, "is filling a new column")}
                    RETURN QUERY {rows.query(self.columns, brake.steps(compiled, may_be_purged))};
                END IF;
            EXCEPTION WHEN data_exception OR raise_exception THEN
                -- The message would show a value from the source.
                PERFORM {self._refusal("has met a value that it can't aggregate")};
            END;
            {self._retry_unless(self._has_same_files())}"""

    def _find_raw(self, unread: Backlog) -> str:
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
                {self._unless(self._has_same_columns(), altered)}
                _live.raw := {ALL_TIMES};
            END IF;
            _live.raw := _live.raw * _live.followed;
            _live.open := _live.followed - _live.raw;"""

    def _has_same_columns(self) -> str:
        source = self.compiled.source
        used = sql.array_text(column.name for column in source.plan.fields.used_columns)
        table = f"to_regclass({sql.quote_text(source.plan.table.qualified)})"

        def described(number: str) -> str:
            return f"""(
                SELECT concat(string_agg(concat_ws(' ', attname, atttypid, atttypmod, attcollation, {number}),
                                         ' ' ORDER BY attname))
                FROM pg_attribute WHERE attrelid = {table} AND attname = ANY({sql.quote_text(used)}::name[]))"""

        numbered, named = described("attnum"), described("NULL")
        known = self.session.one(Statement(f"SELECT {numbered}, {named}"))
        # In another table, as after a swap, the columns' numbers mean nothing.
        return f"""CASE WHEN {table} = {source.relation.oid} THEN {numbered} = {sql.quote_text(known[0])}
                        WHEN {table} IS NOT NULL THEN {named} = {sql.quote_text(known[1])} END"""

    def _has_same_files(self) -> str:
        """A table that was truncated, rewritten or detached since the snapshot has lost its rows to it.

        This is asked last, when the tables that were read are locked.
        """
        tables = self.compiled.tables
        ours = [tables.publishing.qualified, *(table.qualified for table in tables.cells.values())]
        source = sql.quote_text(self.compiled.plan.table.qualified)
        return f"""NOT EXISTS (
            {bind(Statement.marked(TREE), table=source)}
            SELECT FROM (SELECT oid FROM tree UNION ALL
                         SELECT unnest({sql.quote_text(sql.array_text(ours))}::text[])::regclass) t
            LEFT JOIN LATERAL (SELECT * FROM pg_class WHERE oid = t.oid OFFSET 0) c ON true
            WHERE c.oid IS NULL OR nullif(c.relfilenode, 0) IS DISTINCT FROM pg_relation_filenode(c.oid)
               OR c.relispartition AND pg_partition_root(c.oid) IS DISTINCT FROM pg_partition_root({source}))"""
