"""Triggers that log the changes which a window of the sync field can't find.

Rows at or after the *watermark* are not logged: a later window reads them. For the others the log
holds the columns in use, as text, from before and after the change. Nothing here may fail the
application's write, and two limits keep the log small:

- Past `MOST_IMAGES` rows in one transaction, a *gate* logs only the range of time that they span.
- Entries are numbered by a sequence, and those past a *limit* are dropped. The daemon moves the
  limit on as it reads. If the number passes the limit that it last stored, it rebuilds everything.
"""

from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.reading import Reading
from transformd.compiler.statement import Statement, marker
from transformd.errors import Invalid
from transformd.expressions.times import TimeColumn
from transformd.sql import Expr
from transformd.store.catalog import Relation
from transformd.store.connections import Session
from transformd.store.locks import lock_briefly
from transformd.store.migrate import ensure_schema
from transformd.time.instants import EARLIEST, MILLISECOND

MOST_IMAGES = 10_000
MOST_ENTRIES = 500_000

_EVENTS = {"insert": ("NEW",), "update": ("OLD", "NEW"), "delete": ("OLD",)}
_OURS = Statement.fixed("""
    SELECT format('DROP FUNCTION %s CASCADE', oid::regprocedure) FROM pg_proc
    WHERE pronamespace = to_regnamespace('transformd') AND starts_with(proname, %(prefix)s::text)
""")
_CARRIERS = Statement.fixed("""
    SELECT DISTINCT tgrelid::regclass::text FROM pg_trigger
    WHERE starts_with(tgname, %(prefix)s::text) AND tgparentid = 0
""")
_GRANTS = Statement.fixed("""
    SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', c.oid::regclass,
                           CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END)
    FROM pg_class c, aclexplode(c.relacl) a
    WHERE c.relnamespace = 'transformd'::regnamespace AND starts_with(c.relname, %(prefix)s::text)
      AND a.grantee <> c.relowner
""")
_OWNERS = Statement.fixed("""
    SELECT string_agg(DISTINCT relowner::regrole::text, ', ') FROM pg_class
    WHERE oid = %(oid)s::oid OR oid IN (SELECT relid FROM pg_partition_tree(%(oid)s::oid))
""")
_SCHEMA_IS_EMPTY = Statement("""
    SELECT EXISTS (SELECT FROM pg_namespace n WHERE nspname = 'transformd'
                   AND obj_description(oid, 'pg_namespace') = 'Created by transformd for capture'
                   AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid))
""")
_HAS_SCHEMA = Statement("SELECT to_regnamespace('transformd') IS NOT NULL")


def log_name(token: str) -> str:
    return f"capture_{token}_log"


def trigger_prefix(token: str) -> str:
    return f"transformd_{token}_"


def remove(session: Session, token: str, *, for_good: bool = False) -> None:
    """Drop the triggers, wherever they now are, and all that they use."""
    # The tables first, in the order that writers take their locks.
    for (carrier,) in session.run(_CARRIERS, {"prefix": trigger_prefix(token)}):
        lock_briefly(session, carrier, "ACCESS EXCLUSIVE")
    session.script(*(drop for (drop,) in session.run(_OURS, {"prefix": f"capture_{token}_"})))
    if session.value(_HAS_SCHEMA):
        session.script(f"DROP TABLE IF EXISTS transformd.{log_name(token)} CASCADE")
    if for_good and session.value(_SCHEMA_IS_EMPTY):
        session.script("DROP SCHEMA transformd")


@dataclass(frozen=True)
class Capture:
    token: str
    relation: Relation
    reading: Reading

    def name(self, part: str) -> str:
        return f"transformd.capture_{self.token}_{part}"

    def check(self) -> None:
        """Refuse a source whose changes triggers could miss."""
        table, poll = self.relation.table, 'use "capture: poll"'
        if not self.relation.is_table:
            raise Invalid(f"{table.qualified} is not a table, so it takes no triggers; {poll}")
        if not self.relation.is_owned:
            raise Invalid(f"triggers need the owner of {table.qualified}; connect as it, or {poll}")
        for column in self.reading.logged_columns:
            if column.is_virtual:
                raise Invalid(f'triggers can\'t see the virtual column "{column.name}"; {poll}')

    def install(self, session: Session) -> None:
        """Replace any earlier triggers and log. It waits for open writers, but only briefly."""
        had_schema = session.value(_HAS_SCHEMA)
        if not had_schema:
            ensure_schema(session)
            session.script("COMMENT ON SCHEMA transformd IS 'Created by transformd for capture'")
        remove(session, self.token)
        lock_briefly(session, self.relation.table.qualified, "SHARE ROW EXCLUSIVE")
        session.script(*self.statements)
        revokes = session.run(_GRANTS, {"prefix": f"capture_{self.token}_"})
        # Only owners need the function, to add partitions. Others could forge entries with it.
        owners = session.value(_OWNERS, {"oid": self.relation.oid})
        session.script(
            *(revoke for (revoke,) in revokes),
            f"REVOKE ALL ON FUNCTION {self.name('write')} FROM PUBLIC",
            f"GRANT EXECUTE ON FUNCTION {self.name('write')} TO {owners}",
        )

    @cached_property
    def statements(self) -> list[str]:
        log, table = self.name("log"), self.relation.table.qualified
        statements = [
            f"CREATE TABLE {log} (xid xid8 NOT NULL DEFAULT pg_current_xact_id(), "
            "logged_at timestamptz NOT NULL DEFAULT clock_timestamp(), old text[], new text[], "
            "buckets tstzrange, rows_kept integer)",
            f"ALTER TABLE {log} REPLICA IDENTITY FULL",
        ]
        starts = {
            "number": 0,
            "limit": MOST_ENTRIES,
            "watermark": EARLIEST // MILLISECOND,
            "beat": 0,
        }
        for part, start in starts.items():
            # A crash empties an unlogged table. The limit then falls back, which shows it.
            unlogged = "UNLOGGED" if part == "limit" and self.relation.is_unlogged else ""
            statements += [
                f"CREATE {unlogged} SEQUENCE {self.name(part)} MINVALUE {min(start, 0)} OWNED BY {log}.xid",
                f"SELECT setval('{self.name(part)}', {start})",
            ]
        statements += [*self._watermark_function(), self._write_function()]
        for event, images in _EVENTS.items():
            trigger = trigger_prefix(self.token) + event
            tests = [self._is_late(images)] if self.reading.plan.sync else []
            if self.reading.plan.bucketing:
                statements += self._gate_function(event)
                tests.append(self._passes_gate(event, images))
            statements += [
                f"CREATE TRIGGER {trigger} AFTER {event.upper()} ON {table} FOR EACH ROW "
                f"{'WHEN (' + sql.render(sql.all_of(tests)) + ')' if tests else ''} "
                f"EXECUTE FUNCTION {self.name('write')}()",
                # So that it also fires for replicated rows.
                f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER {trigger}",
            ]
        return statements

    def last_value(self, part: str) -> str:
        return f"pg_catalog.pg_sequence_last_value('{self.name(part)}'::pg_catalog.regclass)"

    def raise_to(self, part: str) -> str:
        """Sequences change at once, for every isolation level. This one must never move back."""
        lock = f"SELECT pg_advisory_xact_lock(hashtextextended('{self.name(part)}', 0)) OFFSET 0"
        value = f"greatest({self.last_value(part)}, {marker('value', 'bigint')})"
        return f"SELECT setval('{self.name(part)}', {value}) FROM ({lock}) l"

    def _is_late(self, images: tuple[str, ...]) -> Expr:
        assert self.reading.plan.sync
        watermark = sql.raw(f"{self.name('watermark')}()")
        times = [_in_image(self.reading.plan.sync, image) for image in images]
        on_time = (sa.and_(time.at_or_after(watermark), time.is_finite) for time in times)
        return sql.all_of(on_time).is_not(True)

    def _passes_gate(self, event: str, images: tuple[str, ...]) -> Expr:
        assert self.reading.plan.bucketing
        times = [_in_image(self.reading.plan.bucketing.column, image).instant for image in images]
        return sql.template(
            f"{self.name(f'gate_{event}')}({', '.join('{}' for _ in times)})", *times
        )

    def _watermark_function(self) -> list[str]:
        # `WHEN` runs as the writer, who has no rights on the sequence. A fixed search path would
        # cost time on every row, so each name and operator is qualified instead.
        milliseconds = f"{self.last_value('watermark')}::pg_catalog.float8"
        elapsed = f"{milliseconds} OPERATOR(pg_catalog.*) '1 ms'::pg_catalog.interval"
        body = (
            f"BEGIN RETURN 'epoch'::pg_catalog.timestamptz OPERATOR(pg_catalog.+) ({elapsed}); END"
        )
        return _public_function(self.name("watermark"), "", "timestamptz", body, "SECURITY DEFINER")

    def _setting(self, event: str, part: str) -> str:
        return f"'transformd.c{self.token}_{event}_{part}'"

    def _gate_function(self, event: str) -> list[str]:
        """Whether the trigger must fire. It tracks the transaction's rows in local settings."""
        rows, hours = self._setting(event, "rows"), self._setting(event, "hours")
        first, last = ("least($1, $2)", "greatest($1, $2)") if event == "update" else ("$1", "$1")
        hour = "floor(date_part('epoch', {}) / 3600)"
        body = f"""
            DECLARE
                hours float8[] := nullif(current_setting({hours}, true), '');
                first float8 := {hour.format(first)};
                last float8 := {hour.format(last)};
                seen text;
            BEGIN
                IF first >= hours[1] AND last <= hours[2] THEN
                    IF hours[3] = 1 THEN RETURN false; END IF;
                ELSIF first IS NOT NULL THEN
                    hours := ARRAY[least(first, hours[1]), greatest(last, hours[2]), coalesce(hours[3], 0)];
                    seen := set_config({hours}, hours::text, true);
                END IF;
                seen := coalesce(nullif(current_setting({rows}, true), ''), '0')::int + 1;
                seen := set_config({rows}, seen, true);
                IF seen::int > {MOST_IMAGES} AND hours[3] = 0 THEN
                    hours[3] := 1;
                    seen := set_config({hours}, hours::text, true);
                END IF;
                RETURN true;
            END"""
        arguments = ", ".join("timestamptz" for _ in _EVENTS[event])
        return _public_function(self.name(f"gate_{event}"), arguments, "boolean", body)

    def _write_function(self) -> str:
        def image(record: str) -> str:
            texts = (f"{record}.{sql.quote(c.name)}::text" for c in self.reading.logged_columns)
            return f"ARRAY[{', '.join(texts)}]::text[]"

        prefix = f"'transformd.c{self.token}_' || lower(TG_OP)"
        # The insert stands outside the EXCEPTION block, where it would spend a transaction id.
        body = f"""
            DECLARE
                before text[];
                after text[];
                span tstzrange;
                kept int;
                hours text := current_setting({prefix} || '_hours', true);
            BEGIN
                IF hours LIKE '%,1}}' AND hours = current_setting({prefix} || '_logged', true) THEN
                    RETURN NULL;
                END IF;
                BEGIN
                    IF hours LIKE '%,1}}' THEN
                        span := tstzrange(to_timestamp((hours::float8[])[1] * 3600),
                                          to_timestamp((hours::float8[])[2] * 3600 + 3600));
                        IF isempty(span) THEN span := '[-infinity,infinity)'; END IF;
                        kept := CASE WHEN TG_OP <> 'DELETE' THEN current_setting({prefix} || '_rows')::int END;
                        hours := set_config({prefix} || '_logged', hours, true);
                    ELSE
                        IF TG_OP <> 'INSERT' THEN before := {image("OLD")}; END IF;
                        IF TG_OP <> 'DELETE' THEN after := {image("NEW")}; END IF;
                        IF before = after THEN RETURN NULL; END IF;
                    END IF;
                EXCEPTION WHEN OTHERS THEN
                    before := NULL; after := NULL; span := '[-infinity,infinity)';
                END;
                IF nextval('{self.name("number")}') <= {self.last_value("limit")} THEN
                    INSERT INTO {self.name("log")} (old, new, buckets, rows_kept)
                    VALUES (before, after, span, kept);
                END IF;
                RETURN NULL;
            END"""
        return (
            f"CREATE FUNCTION {self.name('write')}() RETURNS trigger LANGUAGE plpgsql "
            "SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 "
            f"SET DateStyle = 'ISO, MDY' SET IntervalStyle = postgres AS {sql.quote_text(body)}"
        )


def _in_image(time: TimeColumn, image: str) -> TimeColumn:
    return time.reading(sql.raw(f"{image}.{sql.quote(time.column.name)}"))


def _public_function(name: str, takes: str, gives: str, body: str, rights: str = "") -> list[str]:
    return [
        f"CREATE FUNCTION {name}({takes}) RETURNS {gives} LANGUAGE plpgsql {rights} "
        f"AS {sql.quote_text(body)}",
        f"GRANT EXECUTE ON FUNCTION {name} TO PUBLIC",
    ]
