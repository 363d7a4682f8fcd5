"""A table's one capture as the catalog shows it, and what would make it serve its readers."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from transformd import sql
from transformd.changes.triggers import ddl
from transformd.changes.triggers.ddl import FUNCTIONS, SCHEMA, SEQUENCES, TABLES, Ddl
from transformd.changes.triggers.design import Design
from transformd.changes.triggers.names import EVENTS, FILTERED, Names, filter_type, watermark
from transformd.changes.triggers.readers import Reader, Readers
from transformd.changes.triggers.writing import design_in
from transformd.compiler.statement import Statement
from transformd.errors import Invalid
from transformd.store.catalog import TREE, Relation
from transformd.store.connections import Session

_LOCK = Statement.fixed(
    "SELECT pg_advisory_xact_lock(hashtextextended('transformd capture ' || %(name)s::text, 0))"
)
_CARRIERS = Statement.fixed(f"""
    SELECT DISTINCT substring(proname FROM '^capture_([0-9a-f]+)_trigger$'), tgrelid,
           pg_has_role(proowner, 'USAGE')
    FROM pg_proc p LEFT JOIN pg_trigger ON tgfoid = p.oid AND tgparentid = 0
    WHERE pronamespace = {SCHEMA} AND proname ~ '^capture_[0-9a-f]+_trigger$'
    ORDER BY 3 DESC, 1
""")
_EVERY = Statement(f"""
    SELECT substring(relname FROM '^capture_([0-9a-f]+)_readers$') FROM pg_class
    WHERE relnamespace = {SCHEMA} AND relname ~ '^capture_[0-9a-f]+_readers$' ORDER BY 1
""")
# `writer` owns the trigger function, which runs with its rights.
_WRITER = f"""(SELECT proowner FROM pg_proc
               WHERE pronamespace = {SCHEMA} AND proname = %(prefix)s::text || 'trigger')"""
_OBJECTS = Statement.fixed(f"""
    WITH roles AS (SELECT {_WRITER} AS writer)
    SELECT substr(name, length(%(prefix)s::text) + 1), owner::regrole::text, pg_has_role(owner, 'USAGE'),
           is_granted IS TRUE, detail
    FROM roles, LATERAL (
        SELECT relname, relowner, CASE relkind
            WHEN 'r' THEN has_table_privilege(writer, oid, 'INSERT')
                AND (SELECT bool_and(has_table_privilege(c.oid, action))
                     FROM unnest('{{SELECT,INSERT,UPDATE,DELETE}}'::text[]) action)
            WHEN 'S' THEN (SELECT bool_and(has_sequence_privilege(role, c.oid, action))
                           FROM unnest('{{SELECT,UPDATE}}'::text[]) action,
                                unnest(ARRAY[pg_get_userbyid(writer), current_user]) role
                           WHERE writer IS NOT NULL)
                AND (relname !~ '_watermark_' OR has_sequence_privilege('public', oid, 'SELECT'))
            ELSE true END,
            json_build_object(
                'columns', (SELECT count(*) FROM pg_attribute
                            WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
                'is_readable', has_table_privilege(oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE'),
                'is_unlogged', relpersistence = 'u', 'file', pg_relation_filenode(oid),
                'hides_rows', relrowsecurity AND (relforcerowsecurity OR relowner <> writer
                                                  OR NOT pg_has_role(relowner, 'USAGE')))
        FROM pg_class c WHERE relnamespace = {SCHEMA}
        UNION ALL
        SELECT proname, proowner, prosecdef OR has_function_privilege(writer, oid, 'EXECUTE'),
               json_build_object('source', prosrc, 'is_definer', prosecdef)
        FROM pg_proc WHERE pronamespace = {SCHEMA}
        UNION ALL
        SELECT typname, typowner, true, json_build_object(
            'has_check', EXISTS (SELECT FROM pg_constraint WHERE contypid = t.oid))
        FROM pg_type t WHERE typnamespace = {SCHEMA} AND typtype = 'd'
    ) o(name, owner, is_granted, detail)
    WHERE name >= %(prefix)s::text::name AND name < (%(prefix)s::text || '~')::name
""")
_SURROUNDINGS = Statement.indexed(f"""
    {TREE}, members AS (
        SELECT relowner, (
            SELECT count(*) FROM pg_trigger
            WHERE tgrelid = c.oid AND tgenabled = 'A' AND starts_with(tgname, %(triggers)s::text)
        ) AS triggers FROM tree JOIN pg_class c USING (oid))
    SELECT quote_ident(current_user), {_WRITER}::regrole::text,
           ARRAY(SELECT DISTINCT relowner::regrole::text FROM members),
           (SELECT bool_and(triggers = {len(EVENTS)}) FROM members),
           (SELECT bool_and(has_function_privilege(relowner, p.oid, 'EXECUTE')) FROM members, pg_proc p
            WHERE pronamespace = {SCHEMA} AND proname = %(prefix)s::text || 'trigger'),
           {SCHEMA} IS NOT NULL,
           ARRAY(SELECT role::regrole::text FROM unnest(ARRAY[{_WRITER}, to_regrole(quote_ident(current_user))]) role
                 WHERE role IS NOT NULL AND has_schema_privilege(role, {SCHEMA}, 'USAGE') IS NOT TRUE),
           ARRAY(SELECT relowner::regrole::text FROM pg_class WHERE oid = to_regclass(%(table)s::text)
                 AND NOT (has_schema_privilege(relowner, {SCHEMA}, 'CREATE')
                          AND has_schema_privilege(relowner, {SCHEMA}, 'USAGE'))),
           EXISTS (SELECT FROM pg_publication WHERE puballtables)
               OR EXISTS (SELECT FROM pg_publication_namespace WHERE pnnspid = {SCHEMA}),
           current_setting('server_version_num')::int / 10000
""")


class Part(NamedTuple):
    owner: str
    is_ours: bool
    is_granted: bool
    """To us, and to the trigger function."""
    detail: dict[str, object]


class Surroundings(NamedTuple):
    """Roles are given as SQL."""

    role: str
    writer: str | None
    table_owners: list[str]
    has_triggers: bool
    """Whether all three are enabled on the table and each of its partitions."""
    owners_may_execute: bool
    has_schema: bool
    shut_out: list[str]
    """Of us and the writer, who can't use the schema."""
    lack_create: list[str]
    """The table's owner, if it can't create objects there."""
    is_published: bool
    """Whether a publication would take in a new table of the schema."""
    server: int


@dataclass(frozen=True)
class Alteration:
    statements: list[str]
    needs_lock: bool = False
    """On the table, for its triggers."""


def lock(session: Session, name: str) -> None:
    """Keep others from changing a capture until the commit."""
    session.run(_LOCK, {"name": name})


def choose(session: Session, relation: Relation, former: str | None) -> Names:
    """The capture that the table has, or should get. `former` is the one that a transform had."""
    rows = session.run(_CARRIERS)
    here = [name for name, carrier, _ in rows if carrier == relation.oid]
    # The owner of a table needs no other role's capture, unless it has been reading that one.
    for name in sorted(here, key=lambda name: name != former):
        if (
            name == former
            or not relation.is_owned
            or Capture.read(session, Names(name), relation).is_open
        ):
            return Names(name)
    taken = {
        name for name, carrier, is_ours in rows if carrier or (relation.is_owned and not is_ours)
    }
    fresh = (sql.digest(relation.table.qualified, str(n))[:10] for n in itertools.count())
    return Names(next(n for n in itertools.chain([former], fresh) if n and n not in taken))


@dataclass(frozen=True)
class Capture:
    names: Names
    relation: Relation
    parts: Mapping[str, Part]
    around: Surroundings

    @classmethod
    def read(cls, session: Session, names: Names, relation: Relation) -> Self:
        table = {"table": relation.table.qualified, "triggers": names.trigger_prefix}
        around = Surroundings(*session.one(_SURROUNDINGS, {"prefix": names.prefix, **table}))
        if not around.table_owners:
            raise Invalid(f"{relation.table.qualified} has just been renamed or dropped")
        return cls(names, relation, parts_of(session, names), around)

    @property
    def design(self) -> Design | None:
        return design_of(self.parts)

    @property
    def is_ours(self) -> bool:
        """Whether we may replace its code. Its triggers also need the owner of the table."""
        return all(part.is_ours for part in self.parts.values())

    @property
    def is_open(self) -> bool:
        """Whether we can read it, or let ourselves."""
        return self.is_ours or self.has_grants

    @property
    def has_grants(self) -> bool:
        is_granted = all(part.is_granted for part in self.parts.values())
        return is_granted and not self.around.shut_out and self.around.owners_may_execute

    @property
    def has_storage(self) -> bool:
        is_whole = self.parts.keys() >= {*TABLES, *SEQUENCES, "log_xid"} and not damaged(self.parts)
        return is_whole and not any(self.parts[table].detail["hides_rows"] for table in TABLES)

    @property
    def is_sound(self) -> bool:
        """Whether it logs all that its design says."""
        has_parts = self.has_storage and self._has_code and self.around.has_triggers
        return has_parts and self.has_grants and self._lasts_as_table

    def alteration(self, design: Design, readers: Collection[str] = ()) -> Alteration:
        """What would give it a design, and mend it. `readers` are the roles of its other readers."""
        around, had = self.around, self.design
        type_ids = tuple(self.relation.type_ids[value.column] for value in design.values)
        design = replace(design, server=around.server, type_ids=type_ids)
        script = Ddl(self.names, design, self.relation.table)
        types = script.types(self.parts)
        has_triggers = had is not None and had.times == design.times and around.has_triggers
        needs_lock = bool(types) or not (has_triggers and self.has_storage and self._lasts_as_table)
        if had == design and not needs_lock and self.is_sound:
            return Alteration([])
        changes = [*types, *script.code()]
        if not self._lasts_as_table:
            changes.append(script.persistence(is_unlogged=self.relation.is_unlogged))
        if needs_lock:
            changes += [*script.triggers(), script.revocation()]
        if had is None and "readers" in self.parts:
            changes += script.emptying()  # the meaning of the slots went with the function
        users = {around.role, around.writer or "CURRENT_USER", *readers}
        changes += [*script.grants(users, around.table_owners), script.dismissal()]
        # Where we can't keep that record, someone has changed more than we do.
        if had and self.has_storage and (self.parts["versions"].is_granted or not self.is_ours):
            changes = script.unnoticed(changes, with_triggers=needs_lock)
        first = [f"GRANT USAGE ON SCHEMA transformd TO {role}" for role in around.shut_out]
        if not self.has_storage:
            is_private = around.is_published and "log" in self.parts  # as in a takeover
            first += script.storage(damaged(self.parts), is_private=is_private)
        return Alteration([*first, *changes], needs_lock)

    def versions(self, session: Session) -> dict[int, int]:
        """Sums that only changes by others alter: of each table's triggers, and under 0 of the rest."""
        query = f"SELECT carrier, sum(stands_for)::bigint FROM ({ddl.guarded_objects(self.names)}) o GROUP BY 1"
        return dict(session.run(Statement(query)))

    @property
    def _lasts_as_table(self) -> bool:
        is_unlogged = "alarm" in self.parts and self.parts["alarm"].detail["is_unlogged"]
        return is_unlogged == self.relation.is_unlogged

    @property
    def _has_code(self) -> bool:
        times = self.design.times if self.design else ()
        filters = [filter_type(times, event) for event in FILTERED if times]
        return (
            self.parts.keys() >= {*FUNCTIONS, *filters, *map(watermark, times)}
            and bool(self.parts["trigger"].detail["is_definer"])
            and all(self.parts[name].detail["has_check"] for name in filters)
        )


def parts_of(session: Session, names: Names) -> dict[str, Part]:
    return {name: Part(*rest) for name, *rest in session.run(_OBJECTS, {"prefix": names.prefix})}


def design_of(parts: Mapping[str, Part]) -> Design | None:
    return design_in(str(parts["trigger"].detail["source"])) if "trigger" in parts else None


def damaged(parts: Mapping[str, Part]) -> list[str]:
    """The tables that have lost or gained a column."""
    return [
        table
        for table, columns in TABLES.items()
        if table in parts and parts[table].detail["columns"] != len(columns)
    ]


def readers_in(session: Session, names: Names, parts: Mapping[str, Part]) -> list[Reader] | None:
    """None if we can't tell."""
    if "readers" not in parts or "readers" in damaged(parts):
        return []
    is_shown = parts["readers"].detail["is_readable"] and not parts["readers"].detail["hides_rows"]
    return Readers(session, names).every() if is_shown else None


def every(session: Session) -> list[Names]:
    """The captures of a database."""
    return [Names(name) for (name,) in session.run(_EVERY)]


def fingerprint(names: Names, mark: str) -> str:
    """It changes with a capture's objects and the rights on them, but not as other readers join."""
    serves = f"CASE WHEN proname = '{names.prefix}trigger' AND strpos(prosrc, '{mark}') = 0 THEN xmin END"
    rights = "oid, relfilenode, relowner, relacl, relrowsecurity, relforcerowsecurity"
    sums = (
        f"(SELECT sum(hashtext(concat({columns}))) FROM {catalog} WHERE {names.among(name)})"
        for catalog, name, columns in (
            ("pg_class", "relname", rights),
            ("pg_proc", "proname", f"oid, proowner, proacl, {serves}"),
            ("pg_constraint", "conname", "conname"),
        )
    )
    guarded = f"(SELECT sum(stands_for) FROM ({ddl.guarded_objects(names, with_triggers=False)}) o)"
    schema = "(SELECT xmin FROM pg_namespace WHERE nspname = 'transformd')"
    return f"concat_ws(' ', {', '.join([*sums, guarded, schema])})"
