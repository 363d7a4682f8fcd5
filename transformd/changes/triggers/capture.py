"""Triggers that log the changes which a window of the sync field can't find.

GroupBy at or after the *watermark* are not logged: a later window reads them. For the others the log
holds the columns in use, as text, from before and after the change. Nothing here may fail the
application's write, and two limits keep the log small:

- Past `MOST_IMAGES` rows in one transaction, a *gate* logs only the range of time that they span.
- Entries are numbered by a sequence, and those past a *limit* are dropped. The daemon moves the
  limit on as it reads. If the number passes the limit that it last stored, it rebuilds everything.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.changes.triggers.ddl import Triggers, last_value, object_name, trigger_prefix
from transformd.compiler.grouping import GroupBy
from transformd.compiler.reading import Form, Read, Reading
from transformd.compiler.statement import Statement, marker
from transformd.errors import Invalid
from transformd.progress.parts import LogCursor
from transformd.sql import Expr
from transformd.store.catalog import Relation
from transformd.store.connections import Session
from transformd.store.locks import lock_briefly
from transformd.store.migrate import ensure_schema
from transformd.time.instants import EARLIEST, MILLISECOND

MOST_IMAGES = 10_000
MOST_ENTRIES = 500_000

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
        return object_name(self.token, part)

    def check(self) -> None:
        """Refuse a source whose changes triggers could miss."""
        table, poll = self.relation.table, 'use "capture: poll"'
        if not self.relation.is_table:
            raise Invalid(f"{table.qualified} is not a table, so it takes no triggers; {poll}")
        for column in self.reading.logged_columns:
            if column.is_virtual:
                raise Invalid(f'triggers can\'t see the virtual column "{column.name}"; {poll}')

    def install(self, session: Session) -> None:
        """It waits for open writers, but only briefly."""
        had_schema = session.value(_HAS_SCHEMA)
        if not had_schema:
            ensure_schema(session)
            session.script("COMMENT ON SCHEMA transformd IS 'Created by transformd for capture'")
        lock_briefly(session, self.relation.table.qualified, "SHARE ROW EXCLUSIVE")
        session.script(*self.statements)
        revokes = session.run(_GRANTS, {"prefix": f"capture_{self.token}_"})
        # Only owners need the function, to add partitions. Others could forge entries with it.
        owners = session.value(_OWNERS, {"oid": self.relation.oid})
        session.script(
            *(revoke for (revoke,) in revokes),
            f"REVOKE ALL ON FUNCTION {self.name('write')} FROM PUBLIC",
            f"GRANT EXECUTE ON FUNCTION {self.name('write')} TO {owners}",
            f"GRANT SELECT ON SEQUENCE {self.name('watermark')} TO PUBLIC",
        )

    @cached_property
    def statements(self) -> list[str]:
        log = self.name("log")
        statements = [
            f"CREATE TABLE {log} (xid xid8 NOT NULL DEFAULT pg_current_xact_id(), "
            "logged_at timestamptz NOT NULL DEFAULT clock_timestamp(), old text[], new text[], "
            "buckets tstzrange, rows_kept integer, member oid)",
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
        return statements + Triggers(self.token, self.reading, MOST_IMAGES).statements()

    def last_value(self, part: str) -> str:
        return last_value(self.name(part))

    def logged_members(self, session: Session) -> set[int]:
        """The tables and partitions that have entries in the log."""
        query = Statement(f"SELECT DISTINCT member FROM {self.name('log')}")
        return {oid for (oid,) in session.run(query)}

    def trim(self) -> str:
        """Removes the entries that a snapshot has seen."""
        seen = f"pg_visible_in_snapshot(xid, {marker('snapshot', 'pg_snapshot')})"
        # An entry that is visible though its transaction is not came from another cluster.
        is_junk = "NOT pg_visible_in_snapshot(xid, pg_current_snapshot())"
        return f"DELETE FROM {self.name('log')} WHERE {seen} OR {is_junk}"

    def blank(
        self, session: Session, in_group: Callable[[GroupBy], list[Expr]]
    ) -> tuple[int, list[int]]:
        """Remove a group's images. Gives how many entries had one, and their buckets."""
        log, rows = self.name("log"), self.reading.rows(self.reading.plan.root, Read(Form.LOG))
        images = sa.select(*map(sql.ref, ("_entry", "_sign", "_origin"))).select_from(rows.relation)
        images = images.where(*in_group(rows))
        scrub = f"""
            WITH images AS ({sql.render(images)}), scrubbed AS (
                UPDATE {log} SET old = CASE WHEN NOT has_old THEN old END,
                                 new = CASE WHEN NOT has_new THEN new END
                FROM (SELECT _entry, bool_or(_sign < 0) AS has_old, bool_or(_sign > 0) AS has_new
                      FROM images GROUP BY 1) entries
                WHERE ctid = _entry RETURNING 1
            )
            SELECT (SELECT count(*) FROM scrubbed), ARRAY(SELECT DISTINCT _origin FROM images)
        """
        entries, starts = session.one(Statement.of(scrub), {"snapshot": LogCursor.snapshot})
        session.script(f"DELETE FROM {log} WHERE num_nonnulls(old, new, buckets) = 0")
        return entries, starts

    def raise_to(self, session: Session, part: str, value: int) -> int:
        """Sequences change at once, for every isolation level. This one must never move back."""
        lock = f"SELECT pg_advisory_xact_lock(hashtextextended('{self.name(part)}', 0)) OFFSET 0"
        raised = f"greatest({self.last_value(part)}, $1::bigint)"
        text = f"SELECT setval('{self.name(part)}', {raised}) FROM ({lock}) l"
        return int(session.value(Statement(text, ("value",), pinned=True), {"value": value}))
