"""The statements that create, mend and drop a capture. A table's owner can run them in a migration."""

from collections.abc import Collection
from dataclasses import dataclass

from transformd import sql
from transformd.changes.triggers.design import Design
from transformd.changes.triggers.names import (
    EVENTS,
    FILTERED,
    Names,
    filter_type,
    row_type,
    watermark,
)
from transformd.changes.triggers.writing import Writing
from transformd.expressions.types import Table
from transformd.time.instants import EARLIEST, LATEST, MILLISECOND

SCHEMA = "to_regnamespace('transformd')"
SCHEMA_COMMENT = "Created by transformd for capture"
DESCRIBE_SCHEMA = f"COMMENT ON SCHEMA transformd IS '{SCHEMA_COMMENT}'"
TABLES = {
    # As 0.2.0 made it, so that a log of that version can serve where a new table would be published.
    "log": (
        "xid xid8 NOT NULL",
        "logged_at timestamptz DEFAULT clock_timestamp()",
        "old text[]",
        "new text[]",
        "buckets tstzrange",
        "rows_kept integer",
        "member oid",
    ),
    "readers": (
        "id text PRIMARY KEY",
        "transform text NOT NULL",
        "home text NOT NULL",
        "role name NOT NULL",
        "needs text NOT NULL",
        "mark text NOT NULL",
        "seen pg_snapshot NOT NULL",
        "lapses_at bigint NOT NULL",
        "beat bigint NOT NULL",
        "next_beat bigint NOT NULL",
    ),
    "versions": ("catalog oid", "object oid", "version bigint", "stands_for bigint"),
}
SEQUENCES = ("number", "limit", "alarm")
FUNCTIONS = ("trigger", "entry", "prune")


def guarded_objects(names: Names, *, with_triggers: bool = True) -> str:
    """The objects whose change could lose entries with no alarm, and the `xmin` that would show it.

    Changes of our own must show nothing, so `versions` maps the new `xmin` to the one before.
    """
    function = f"pronamespace = {SCHEMA} AND proname = '{names.prefix}trigger'"
    return f"""
        SELECT o.catalog, o.object, o.carrier, o.version, coalesce(
            (SELECT min(v.stands_for) FROM {names("versions")} v
             WHERE (v.catalog, v.object, v.version) = (o.catalog, o.object, o.version)), o.version
        ) AS stands_for
        FROM (SELECT tableoid, oid, 0::oid, xmin::text::bigint FROM pg_proc WHERE {function}
              UNION ALL
              SELECT tableoid, oid, 0, xmin::text::bigint FROM pg_class
              WHERE relnamespace = {SCHEMA} AND relname = '{names.prefix}alarm'
              UNION ALL
              SELECT tableoid, oid, tgrelid, xmin::text::bigint FROM pg_trigger
              WHERE {with_triggers} AND tgfoid = (SELECT oid FROM pg_proc WHERE {function})
        ) o(catalog, object, carrier, version)"""


def drop(names: Names, keep: Collection[str] = ()) -> str:
    """All of a capture's objects but some, with the triggers that use them."""
    kept = sql.render(sql.array_literal((names.prefix + part for part in keep), "name"))
    return _each(f"""
        SELECT format('DROP %s IF EXISTS %s CASCADE', kind, identity) FROM (
            SELECT 'FUNCTION', oid::regprocedure::text, proname FROM pg_proc WHERE pronamespace = {SCHEMA}
            UNION ALL
            SELECT CASE relkind WHEN 'r' THEN 'TABLE' WHEN 'S' THEN 'SEQUENCE' ELSE 'TYPE' END,
                   oid::regclass::text, relname
            FROM pg_class WHERE relnamespace = {SCHEMA} AND relkind IN ('r', 'S', 'c')
        ) o(kind, identity, name) WHERE {names.among("name")} AND name <> ALL({kept})""")


def drop_by_hand(names: Names) -> str:
    """Short enough for a message. It leaves only small objects that do nothing."""
    functions = ", ".join(map(names, (*FUNCTIONS, "write")))
    tables = ", ".join(map(names, TABLES))
    return f"DROP FUNCTION IF EXISTS {functions} CASCADE; DROP TABLE IF EXISTS {tables} CASCADE"


@dataclass(frozen=True)
class Ddl:
    names: Names
    design: Design
    table: Table

    def storage(self, damaged: Collection[str], *, is_private: bool) -> list[str]:
        """With `is_private`, the log's two companions are unlogged, and so in no publication."""
        names, log = self.names, self.names("log")
        statements = [f"DROP TABLE {names(part)} CASCADE" for part in damaged]
        for part, columns in TABLES.items():
            kind = "UNLOGGED TABLE" if is_private and part != "log" else "TABLE"
            statements += [
                f"CREATE {kind} IF NOT EXISTS {names(part)} ({', '.join(columns)})",
                # Autovacuum would lock writers out while it shortened the log.
                f"ALTER TABLE {names(part)} REPLICA IDENTITY FULL, DISABLE ROW LEVEL SECURITY, "
                "SET (vacuum_truncate = off)",
            ]
        # Or a write would fail if the default were dropped.
        statements.append(f"ALTER TABLE {log} ALTER logged_at DROP NOT NULL")
        statements.append(f"CREATE INDEX IF NOT EXISTS {names.prefix}log_xid ON {log} (xid)")
        return statements + [
            f"CREATE SEQUENCE IF NOT EXISTS {names(part)} MINVALUE 0" for part in SEQUENCES
        ]

    def persistence(self, *, is_unlogged: bool) -> str:
        """A crash empties an unlogged table. The alarm then falls back, which shows it."""
        return f"ALTER SEQUENCE {self.names('alarm')} SET {'UNLOGGED' if is_unlogged else 'LOGGED'}"

    def types(self, present: Collection[str]) -> list[str]:
        names, times = self.names, self.design.times
        bounds = f"MINVALUE {EARLIEST // MILLISECOND} MAXVALUE {LATEST // MILLISECOND}"
        wanted = {
            watermark(time): f"CREATE SEQUENCE IF NOT EXISTS {names(watermark(time))} {bounds}"
            for time in times
        }
        if times:
            columns = ", ".join(f"time_{time.key} {time.type}" for time in times)
            wanted[row_type(times)] = f"CREATE TYPE {names(row_type(times))} AS ({columns})"
            for name in (filter_type(times, event) for event in FILTERED):
                wanted[name] = f"CREATE DOMAIN {names(name)} AS {names(row_type(times))}"
        return [statement for part, statement in wanted.items() if part not in present]

    def code(self) -> list[str]:
        """It needs no lock on the table."""
        statements = self._writing.functions()
        for event in FILTERED if self.design.times else ():
            name = filter_type(self.design.times, event)
            domain, constraint = self.names(name), self.names.prefix + name
            statements += [
                f"ALTER DOMAIN {domain} DROP CONSTRAINT IF EXISTS {constraint}",
                f"ALTER DOMAIN {domain} ADD CONSTRAINT {constraint} CHECK ({self._writing.filter(event)})",
            ]
        return statements

    def emptying(self) -> list[str]:
        return [f"DELETE FROM {self.names(table)}" for table in ("readers", "log")]

    def dismissal(self) -> str:
        """Of the readers that the design does not serve. They must join again, and so rebuild."""
        served = sql.render(sql.array_literal(self.design.served, "text"))
        return f"DELETE FROM {self.names('readers')} WHERE mark <> ALL({served})"

    def triggers(self) -> list[str]:
        names, times, table, statements = self.names, self.design.times, self.table.qualified, []
        for event in EVENTS:
            trigger, when = names.trigger_prefix + event, ""
            if times and event in FILTERED:
                when = f"WHEN ({self._writing.when(event, names(filter_type(times, event)))}) "
            statements += [
                f"CREATE OR REPLACE TRIGGER {trigger} AFTER {event.upper()} ON {table} FOR EACH ROW "
                f"{when}EXECUTE FUNCTION {names('trigger')}()",
                # So that it also fires for replicated rows.
                f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER {trigger}",
            ]
        in_use = (*TABLES, *SEQUENCES, *FUNCTIONS, *map(watermark, times), row_type(times))
        return [*statements, drop(names, keep=in_use)]

    def revocation(self) -> str:
        """Of all that default privileges have given to others."""
        return _each(f"""
            SELECT DISTINCT format('REVOKE ALL ON %s FROM %s CASCADE', identity,
                                   CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
            FROM (SELECT oid::regclass::text, relname, relowner, relacl FROM pg_class
                  WHERE relnamespace = {SCHEMA}
                  UNION ALL
                  SELECT 'FUNCTION ' || oid::regprocedure, proname, proowner,
                         coalesce(proacl, acldefault('f', proowner))
                  FROM pg_proc WHERE pronamespace = {SCHEMA}
            ) o(identity, name, owner, acl), aclexplode(acl)
            WHERE {self.names.among("name")} AND grantee <> owner""")

    def grants(self, roles: Collection[str], owners: Collection[str]) -> list[str]:
        """Roles are given as SQL."""
        names, users = self.names, ", ".join(sorted(roles))
        watermarks = ", ".join(names(watermark(time)) for time in self.design.times)
        sequences = ", ".join(filter(None, [*map(names, SEQUENCES), watermarks]))
        return [
            f"GRANT SELECT, INSERT, UPDATE, DELETE ON {', '.join(map(names, TABLES))} TO {users}",
            f"GRANT SELECT, UPDATE ON SEQUENCE {sequences} TO {users}",
            f"GRANT EXECUTE ON FUNCTION {names('entry')}, {names('prune')} TO {users}",
            # The table's owners need this one to add partitions. Others could forge entries with it.
            f"GRANT EXECUTE ON FUNCTION {names('trigger')} TO {', '.join(sorted(owners))}",
            *([f"GRANT SELECT ON SEQUENCE {watermarks} TO PUBLIC"] if watermarks else []),
        ]

    def unnoticed(self, statements: list[str], *, with_triggers: bool) -> list[str]:
        """Statements that change guarded objects, without making any reader rebuild."""
        versions = self.names("versions")
        objects = guarded_objects(self.names, with_triggers=with_triggers)
        only = "true" if with_triggers else "catalog <> 'pg_trigger'::regclass"
        return [
            f"WITH old AS (DELETE FROM {versions} WHERE {only}) "
            f"INSERT INTO {versions} SELECT catalog, object, NULL, stands_for FROM ({objects}) o",
            *statements,
            f"UPDATE {versions} v SET version = o.version FROM ({objects}) o "
            "WHERE (v.catalog, v.object) = (o.catalog, o.object) AND v.version IS NULL",
        ]

    @property
    def _writing(self) -> Writing:
        return Writing(self.names, self.design, self.table)


def _each(query: str) -> str:
    """Run the statements that a query gives."""
    loop = f"FOREACH statement IN ARRAY ARRAY({query}) LOOP EXECUTE statement; END LOOP"
    return f"DO $each$ DECLARE statement text; BEGIN {loop}; END $each$"
