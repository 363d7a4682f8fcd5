"""The code that runs inside the application's own writes. It must never fail, and must cost little.

Three things decide what is logged:

- The *filter* of inserts and deletes lets no trigger fire for a row that is on time, or that a range
  in the log covers. It is a domain's `CHECK`, and calls only built-in functions. PostgreSQL parses a
  `WHEN` anew for each statement but keeps a `CHECK` ready, and replaces it with no lock on the table.
  A function of ours would do as well, until a `REVOKE` of it failed every write.
- The *gate* closes once a transaction has logged `most_images` rows. It keeps its notes in local
  settings, which roll back with a savepoint just as entries do.
- The *alarm* is a sequence. It is set whenever an entry can't be written, for a full log or for any
  error, and every reader that sees it change rebuilds.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from transformd import sql
from transformd.changes.triggers.design import Design, Path, Time, Value
from transformd.changes.triggers.names import Names, watermark
from transformd.compiler.logged import slot_bit
from transformd.expressions import jsonb
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Table

_SHOWS_TOAST_IDS, _GIVES_NULL_IF_DENIED = 17, 18
_DESIGN = TypeAdapter(Design)
_HEADER = re.compile(r"^-- (\{.*\})$", re.MULTILINE)
_ANY_TIME = ("timestamptz", "timestamp", "date")
_SETTINGS = {
    "DateStyle = 'ISO, MDY'": _ANY_TIME,
    "TimeZone = 'UTC'": ("timestamptz",),
    "extra_float_digits = 3": ("float4", "float8"),
    "IntervalStyle = postgres": (),
    "bytea_output = hex": (),
    "lc_monetary = 'C'": (),
    "quote_all_identifiers = off": (),
}
"""Each costs every entry, so it is set only for the common types named here, and for all others."""
_PLAIN = ("int2", "int4", "int8", "numeric", "bool", "text", "varchar", "uuid", "jsonb", "inet")
_COMMON = {*_PLAIN, *(name for types in _SETTINGS.values() for name in types)}


def alarm(sequence: str) -> str:
    """Sets it to a value that it has never had, even if it has been reset or others set it too."""
    clock = "(pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()) OPERATOR(pg_catalog.*) 1e6)::bigint"
    last = f"pg_catalog.pg_sequence_last_value({sequence})"
    return f"pg_catalog.setval({sequence}, greatest({last} OPERATOR(pg_catalog.+) 1, {clock}))"


def design_in(source: str) -> Design | None:
    """From the text of a trigger function."""
    found = _HEADER.search(source)
    return _DESIGN.validate_json(found[1]) if found else None


@dataclass(frozen=True)
class Notes:
    """The local settings of one kind of change."""

    capture: str
    event: str
    times: tuple[Time, ...]

    def name(self, note: str) -> str:
        """Short, as it is looked up for every row."""
        return f"'transformd.{self.event[0]}{self.capture}{note[:1]}{note.partition(' ')[2]}'"

    def of(self, note: str, time: Time) -> str:
        return f"{note} {self.times.index(time)}"

    def text(self, note: str) -> str:
        return f"current_setting({self.name(note)}, true)"

    def number(self, note: str) -> str:
        return f"nullif({self.text(note)}, '')::bigint"

    def set(self, note: str, value: str) -> str:
        return f"set_config({self.name(note)}, ({value})::text, true)"

    def count(self) -> str:
        """Counts a row, and gives how many there have been."""
        return self.set("rows", f"coalesce({self.number('rows')}, 0) + 1") + "::bigint"

    def widen(self, time: Time, value: TimeColumn) -> list[str]:
        """Take a row into the hours that the rows span."""
        hour = f"floor(date_part('epoch', {sql.render(value.instant)}) / 3600)::bigint * 3600"
        start, end = self.of("from", time), self.of("to", time)
        return [
            self.set(start, f"least({self.number(start)}, {hour})"),
            self.set(end, f"greatest({self.number(end)}, {hour} + 3600)"),
        ]

    def span(self, times: Iterable[Time]) -> str:
        """For each time: its key, and the seconds since 1970 at which its range starts and ends."""
        parts = (
            f"'{t.key}', {self.text(self.of('from', t))}, {self.text(self.of('to', t))}"
            for t in times
        )
        return f"ARRAY[{', '.join(parts)}]::text[]"


@dataclass(frozen=True)
class Writing:
    names: Names
    design: Design
    table: Table

    def when(self, event: str, filter_type: str) -> str:
        """The cast runs the filter, which answers in a note. With no answer, the trigger fires."""
        image = "NEW" if event == "insert" else "OLD"
        times = ", ".join(f"{image}.{sql.quote(time.column)}" for time in self.design.times)
        has_run = f"(ROW({times})::{filter_type} IS NULL) IS NOT NULL"
        return f"current_setting({self._notes(event).name('')}, {has_run}) IS DISTINCT FROM 'skip'"

    def filter(self, event: str) -> str:
        design, notes = self.design, self._notes(event)
        times = {t: t.read_from(self.table, f"(VALUE).time_{t.key}") for t in design.times}
        is_closed = f"{notes.text('gate')} <> ''"
        covered = [self._is_covered(notes, time, times[time]) for time in design.bucketed]
        skips = [" AND ".join(covered) or is_closed]
        if design.synced and not (event == "delete" and design.logs_all_deletes):
            skips.append(" AND ".join(self._is_on_time(t, times[t]) for t in design.synced))
        noted = [
            notes.set("", "''"),
            *(s for t in design.bucketed for s in notes.widen(t, times[t])),
        ]
        closing = [
            notes.set(notes.of("closed", t), notes.text(notes.of("from", t)))
            for t in design.bucketed
        ]
        closing.append(notes.set("gate", "'due'"))
        return f"""
            CASE WHEN {" OR ".join(f"({test})" for test in skips)}
                 THEN {notes.text("")} = 'skip' OR {notes.set("", "'skip'")} <> ''
                 WHEN num_nulls({", ".join(noted)}) >= 0
                      AND ({notes.count()} > {design.most_images} OR {is_closed})
                 THEN num_nulls({", ".join(closing)}) >= 0 END"""

    def functions(self) -> list[str]:
        return [self._prune_function(), self._entry_function(), self._trigger_function()]

    def _notes(self, event: str) -> Notes:
        return Notes(self.names.capture, event, self.design.times)

    def _is_on_time(self, time: Time, value: TimeColumn) -> str:
        sequence = f"'{self.names(watermark(time))}'::regclass"
        millis = f"pg_sequence_last_value({sequence})"
        # The filter runs as the writer, whose right to read this may have been revoked.
        if self.design.server < _GIVES_NULL_IF_DENIED:
            millis = f"CASE WHEN has_sequence_privilege({sequence}, 'SELECT') THEN {millis} END"
        bound = sql.raw(f"to_timestamp({millis} / 1000::float8)")
        return sql.render(sql.all_of([value.at_or_after(bound), value.is_finite]))

    def _is_covered(self, notes: Notes, time: Time, value: TimeColumn) -> str:
        start, end = (
            sql.raw(f"to_timestamp({notes.number(notes.of(n, time))}::float8)")
            for n in ("closed", "to")
        )
        return f"CASE WHEN {sql.render(value.at_or_after(start))} THEN {sql.render(value.before(end))} END"

    def _trigger_function(self) -> str:
        """It has no `SET` clause, which would cost every update, so it must qualify every name.

        Its insert stands outside the EXCEPTION block, where it would spend a transaction id.
        """
        names, columns = self.names, sorted({value.column for value in self.design.values})
        old, new = (
            ", ".join(self._compared(image, c) for c in columns) for image in ("OLD", "NEW")
        )
        gates = " ".join(
            f"WHEN TG_OP OPERATOR(pg_catalog.=) '{event.upper()}' "
            f"THEN pg_catalog.{self._notes(event).text('gate')} OPERATOR(pg_catalog.=) 'logged'"
            for event in ("insert", "delete")
        )
        body = f"""
-- {json.dumps(_DESIGN.dump_python(self.design, mode="json"))}
            DECLARE entry pg_catalog.record;
            BEGIN
                BEGIN
                    IF TG_OP OPERATOR(pg_catalog.=) 'UPDATE' THEN
                        IF pg_catalog.record_image_eq(ROW({old}), ROW({new})) THEN RETURN NULL; END IF;
                    ELSIF (CASE {gates} END) THEN
                        RETURN NULL;
                    END IF;
                    entry := {names("entry")}(TG_OP, TG_RELID, OLD, NEW);
                    IF entry.xid IS NULL THEN RETURN NULL; END IF;
                EXCEPTION WHEN OTHERS THEN
                    BEGIN
                        -- Found this way, it needs no right on the schema.
                        PERFORM {alarm("c.oid")} FROM pg_catalog.pg_class c
                        WHERE c.relname OPERATOR(pg_catalog.=) '{names.prefix}alarm'
                          AND c.relkind OPERATOR(pg_catalog.=) 'S'
                          AND pg_catalog.has_table_privilege(c.oid, 'UPDATE');
                    EXCEPTION WHEN OTHERS THEN
                    END;
                    RETURN NULL;
                END;
                INSERT INTO {names("log")} (xid, old, new, buckets, rows_kept, member)
                VALUES (entry.xid, entry.old, entry.new, entry.buckets, entry.rows_kept, entry.member);
                RETURN NULL;
            END"""
        return _function(f"{names('trigger')}() RETURNS trigger SECURITY DEFINER", body)

    def _compared(self, image: str, column: str) -> str:
        """A large document that an update left alone need not be fetched to see that."""
        name = sql.quote(column)
        is_document = self.table.columns[column].base_type in ("json", "jsonb")
        if not is_document or self.design.server < _SHOWS_TOAST_IDS:
            return f"{image}.{name}"
        old, new = (
            f"pg_catalog.pg_column_toast_chunk_id({each}.{name})" for each in ("OLD", "NEW")
        )
        return f"CASE WHEN ({old} OPERATOR(pg_catalog.=) {new}) IS NOT TRUE THEN {image}.{name} END"

    def _entry_function(self) -> str:
        """Its entry has an `xid` only if it should be inserted, and that can't fail."""
        names, design, notes = self.names, self.design, self._notes("update")
        times = [
            (time, time.read_from(self.table, f"{image}.{sql.quote(time.column)}"))
            for image in ("before", "after")
            for time in design.times
        ]
        on_time = [self._is_on_time(time, value) for time, value in times if time in design.synced]
        widening = (s for t, value in times if t in design.bucketed for s in notes.widen(t, value))
        changed = (
            f"CASE WHEN entry.old[{slot}] IS DISTINCT FROM entry.new[{slot}] THEN {slot_bit(slot)} ELSE 0 END"
            for slot in map(design.slot, design.values)
        )
        slots = " | ".join([f"coalesce({notes.number('slots')}, 0)", *changed])
        # Not `nextval`, which would change what `lastval()` gives the application. Writers may
        # then count an entry between them only once, which makes the limit a little higher.
        body = f"""
            DECLARE entry {names("log")}; note text;
            BEGIN
                entry.member := member; -- first, as a record with no field set would come back as NULL
                IF event = 'UPDATE' THEN
                    IF {" AND ".join(on_time) or "false"} THEN RETURN entry; END IF;
                    entry.old := {self._image("before")};
                    entry.new := {self._image("after")};
                    IF entry.old = entry.new THEN RETURN entry; END IF;
                    IF {notes.count()} > {design.most_images} THEN
                        {" ".join(f"note := {step};" for step in widening)}
                        entry.rows_kept := {notes.set("slots", slots)};
                        entry.old := {notes.span(design.bucketed)};
                        note := entry.old::text || entry.rows_kept;
                        IF note = {notes.text("gate")} THEN RETURN entry; END IF;
                        note := {notes.set("gate", "note")};
                        entry.new := NULL;
                        entry.buckets := '(,)';
                    END IF;
                ELSIF event = 'INSERT' THEN {self._whole_row("insert")}
                ELSE {self._whole_row("delete")}
                END IF;
                IF (setval('{names("number")}', {names.last_value("number")} + 1)
                    <= {names.last_value("limit")}) IS NOT TRUE THEN
                    note := {alarm(sql.quote_text(names("alarm")))};
                    RETURN entry;
                END IF;
                LOCK {names("log")} IN ROW EXCLUSIVE MODE;
                IF num_nonnulls(entry.old, entry.new, entry.buckets, entry.rows_kept) = 0 -- or one is gone
                   OR NOT (has_table_privilege('{names("log")}'::regclass, 'INSERT')
                        AND has_schema_privilege('transformd'::regnamespace, 'USAGE'))
                   OR row_security_active('{names("log")}'::regclass) THEN
                    RAISE insufficient_privilege;
                END IF;
                entry.xid := pg_current_xact_id();
                RETURN entry;
            END"""
        types = {self.table.columns[value.column].base_type for value in design.values}
        settings = [s for s, needs in _SETTINGS.items() if types & {*needs} or types - _COMMON]
        head = f"{names('entry')}(event text, member oid, before record, after record)"
        options = " ".join(f"SET {s}" for s in ("search_path = pg_catalog, pg_temp", *settings))
        return _function(f"{head} RETURNS {names('log')} {options}", body)

    def _whole_row(self, event: str) -> str:
        notes = self._notes(event)
        if event == "insert":
            # For `documents_too_late`: the rows that the filter has counted since the last entry.
            rows = f"{notes.number('rows')} - coalesce({notes.number('entered')}, 0)"
            part, image, rows_kept = "new", "after", f"-least(greatest({rows}, 1), 1e9)"
            counting = f"note := {notes.set('entered', notes.text('rows'))};"
        else:
            part, image, rows_kept, counting = "old", "before", "NULL", ""
        return f"""
                    IF {notes.text("gate")} = 'due' THEN
                        note := {notes.set("gate", "'logged'")};
                        entry.old := {notes.span(self.design.bucketed)};
                        entry.rows_kept := {rows_kept};
                        entry.buckets := '(,)';
                    ELSE
                        entry.{part} := {self._image(image)};
                    END IF;
                    {counting}"""

    def _image(self, record: str) -> str:
        def text(value: Value) -> str:
            column = f"{record}.{sql.quote(value.column)}"
            if value not in self.design.values:
                return "NULL"
            if value.paths:
                if value.type == "json":
                    written = sql.raw(f'({column}::text COLLATE "C")')
                    column = sql.render(jsonb.from_json(written, sql.raw(column)))
                wanted = sql.quote_text(json.dumps(_tree(value.paths), ensure_ascii=False))
                # The empty path fetches it once, rather than for each look into it.
                column = f"{self.names('prune')}({column} #> '{{}}', {wanted})"
            return f"{column}::text"

        return f"ARRAY[{', '.join(map(text, self.design.slots))}]::text[]"

    def _prune_function(self) -> str:
        """Keeps the `wanted` keys of a document, and the arrays on the way to them."""
        prune = self.names("prune")
        body = f"""
            DECLARE kept jsonb := '{{}}'; inside jsonb;
            BEGIN
                IF wanted = '[]' OR jsonb_typeof(document) NOT IN ('object', 'array') THEN
                    RETURN document;
                ELSIF jsonb_typeof(document) = 'array' THEN
                    RETURN (SELECT coalesce(jsonb_agg({prune}(item, wanted) ORDER BY place), '[]')
                            FROM jsonb_array_elements(document) WITH ORDINALITY items(item, place));
                END IF;
                FOR pair IN 0 .. jsonb_array_length(wanted) - 1 LOOP
                    inside := {prune}(document -> (wanted -> pair ->> 0), wanted -> pair -> 1);
                    IF inside IS NOT NULL THEN
                        kept := kept || jsonb_build_object(wanted -> pair ->> 0, inside);
                    END IF;
                END LOOP;
                RETURN kept;
            END"""
        return _function(f"{prune}(document jsonb, wanted jsonb) RETURNS jsonb STRICT", body)


def _tree(paths: Iterable[Path]) -> list[Any]:
    """Pairs of a key and the tree below it."""
    below: dict[str, list[Path]] = {}
    for key, *rest in filter(None, paths):
        below.setdefault(key, []).append(tuple(rest))
    return [[key, _tree(rests)] for key, rests in below.items()]


def _function(head: str, body: str) -> str:
    quote = "$body$"
    while quote in body:
        quote = f"{quote[:-1]}_$"
    return f"CREATE OR REPLACE FUNCTION {head} LANGUAGE plpgsql AS {quote}{body}\n{quote}"
