"""What the source database says of a table."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.errors import Forbidden, Invalid, suggest
from transformd.expressions.types import EDITION, Column, Lookup, Table
from transformd.store.connections import Row, Session, all_or_none

# Unlike `pg_partition_tree`, this takes no locks. The fences keep every poll on the catalog's
# indexes, which the planner would pass over, as it expects a large tree.
TREE = """
    WITH RECURSIVE tree(oid, attached) AS (
        SELECT to_regclass(%(table)s::text)::oid, ''
        UNION ALL
        SELECT i.inhrelid, i.xmin::text
        FROM tree, LATERAL (SELECT inhrelid, xmin FROM pg_inherits WHERE inhparent = tree.oid OFFSET 0) i
    )
"""
MEMBERS = "tree, LATERAL (SELECT * FROM pg_class WHERE oid = tree.oid OFFSET 0) c"
_NOW = Statement.indexed("SELECT statement_timestamp()")
_RELATIONS = """
    SELECT c.oid, n.nspname::text, c.relname::text, c.relkind::text, c.relpersistence = 'u',
           row_security_active(c.oid), pg_has_role(c.relowner, 'USAGE'),
           has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT'),
           current_user::text, c.relkind IN ('r', 'p', 'v') AND has_table_privilege(c.oid, 'SELECT'),
           getdatabaseencoding() = 'SQL_ASCII'
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
"""
_NAMED = Statement.indexed(f"""{_RELATIONS} AND c.relname = %(name)s::text
        AND coalesce(n.nspname = %(schema)s::text, pg_table_is_visible(c.oid))""")
_NAMED_ALIKE = Statement.fixed(
    f"""{_RELATIONS} AND lower(c.relname) = lower(%(name)s::text)
        AND coalesce(lower(n.nspname) = lower(%(schema)s::text), pg_table_is_visible(c.oid))"""
)
_ALL_NAMES = Statement.fixed("""
    SELECT CASE WHEN pg_table_is_visible(c.oid) THEN spelled ELSE n.nspname || '.' || spelled END
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
         LATERAL (SELECT CASE WHEN relname ~ '[."]' THEN quote_ident(relname) ELSE relname::text END) s(spelled)
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
      AND n.nspname !~ '^(pg_|information_schema$|transformd$)'
    LIMIT 5000
""")
_ATTRIBUTES = Statement.indexed("""
    SELECT a.attname::text, a.atttypid, a.atttypmod, a.attnotnull, a.attnum, a.attgenerated = 'v',
           CASE WHEN l.collname <> 'default' THEN format('%s.%I', l.collnamespace::regnamespace, l.collname) END,
           l.collisdeterministic IS NOT FALSE,
           (SELECT array_position(k.conkey, a.attnum) FROM pg_constraint k
            WHERE k.conrelid = a.attrelid AND k.contype = 'p'),
           EXISTS (SELECT FROM pg_constraint k WHERE k.conrelid = a.attrelid AND NOT k.convalidated)
    FROM pg_attribute a LEFT JOIN pg_collation l ON l.oid = a.attcollation
    WHERE a.attrelid = %(oid)s::oid AND a.attnum > 0 AND NOT a.attisdropped
    ORDER BY a.attnum
""")
_TYPES = Statement.indexed("""
    WITH RECURSIVE steps(position, type, modifier, is_array) AS (
        SELECT position, type, modifier, false
        FROM unnest(%(types)s::oid[], %(modifiers)s::int[]) WITH ORDINALITY u(type, modifier, position)
        UNION ALL
        SELECT s.position, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
               CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE s.modifier END,
               s.is_array OR t.typtype <> 'd'
        FROM steps s JOIN pg_type t ON t.oid = s.type
        WHERE t.typtype = 'd' OR t.typcategory = 'A'
    )
    SELECT t.typname::text,
           format_type(s.type, s.modifier) || CASE WHEN s.is_array THEN '[]' ELSE '' END, s.is_array,
           (SELECT json_agg(json_build_array(oid::bigint, enumlabel) ORDER BY oid)
            FROM pg_enum WHERE enumtypid = t.oid)
    FROM steps s JOIN pg_type t ON t.oid = s.type
    WHERE t.typtype <> 'd' AND t.typcategory <> 'A'
    ORDER BY s.position
""")
_INDEXED = Statement.fixed(f"""
    {TREE} SELECT NOT EXISTS (
        SELECT FROM {MEMBERS}
        WHERE c.relkind <> 'p' AND (c.relispartition OR tree.attached = '') AND NOT EXISTS (
            SELECT FROM pg_index i
            JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam
            JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = ANY(i.indkey)
                AND (a.attnum = i.indkey[0] OR m.amname = 'brin')
            WHERE i.indrelid = c.oid AND i.indisvalid AND i.indpred IS NULL
              AND m.amname = ANY(%(methods)s::name[]) AND a.attname = %(column)s::text))
""")
# Under another collation or operator class, an index may tell apart what `=` does not.
UNIQUE_KEYS = Statement.fixed("""
    SELECT array_agg(attname::text ORDER BY attname)
    FROM pg_index i CROSS JOIN generate_series(0, indnkeyatts - 1) n
    JOIN pg_attribute a ON (a.attrelid, a.attnum) = (indrelid, indkey[n])
    JOIN pg_opclass o ON o.oid = indclass[n] LEFT JOIN pg_collation l ON l.oid = a.attcollation
    WHERE indrelid = %(table)s::text::regclass AND indisunique AND indisvalid AND indpred IS NULL
      AND (opcdefault OR opcname ~ '^(text|varchar)_(pattern_)?ops$' AND a.atttypid < 16384)
      AND (indcollation[n] = attcollation OR collisdeterministic)
    GROUP BY indexrelid, indisprimary, indnkeyatts HAVING count(*) = indnkeyatts
    ORDER BY indisprimary DESC, 1
""")
_UNLOGGED = Statement.fixed(f"{TREE} SELECT bool_or(relpersistence = 'u') FROM {MEMBERS}")
_IS_TAKEN = Statement.fixed("SELECT to_regclass(%(name)s::text) IS NOT NULL")


class TimeIndex(IntEnum):
    """What can be found by a time column without reading all rows."""

    NONE = 0
    RANGES = 1
    """A range of rows, as by BRIN."""
    ORDERED = 2
    """Also the first or last row of a range, as by a B-tree."""


@dataclass(frozen=True)
class Relation:
    table: Table
    oid: int
    kind: str
    """`pg_class.relkind`."""
    is_unlogged: bool
    is_owned: bool
    can_lock: bool = False
    """Locking a view locks the tables behind it. Rights on single columns allow no lock."""
    lookups: Mapping[str, "Relation"] = field(default_factory=dict)
    type_ids: Mapping[str, int] = field(default_factory=dict)
    """Of its own columns."""

    @property
    def each(self) -> list["Relation"]:
        """Itself without its lookups, and then their tables."""
        return [replace(self, table=self.table.each[0], lookups={}), *self.lookups.values()]

    def looking_up(self, lookup: Lookup, found: "Relation") -> "Relation":
        columns = dict(self.table.columns)
        for column in found.table.columns.values():
            name = found.table.field_of(column.name)
            columns[name] = replace(column, name=name, not_null=False)
        table = replace(
            self.table, columns=columns, lookups={**self.table.lookups, lookup.name: lookup}
        )
        return replace(self, table=table, lookups={**self.lookups, lookup.name: found})

    @property
    def is_table(self) -> bool:
        return self.kind in ("r", "p")

    @property
    def stores_rows(self) -> bool:
        """So that it can have indexes."""
        return self.is_table or self.kind == "m"

    @property
    def names(self) -> list[str]:
        """As SQL, with those of its lookups."""
        return [each.table.qualified for each in (self, *self.lookups.values())]

    @property
    def lock(self) -> list[str]:
        """Taken before a snapshot: without it, a table that is being rewritten looks empty."""
        names = (each.table.qualified for each in (self, *self.lookups.values()) if each.can_lock)
        return all_or_none(*(f"LOCK {name} IN ACCESS SHARE MODE" for name in dict.fromkeys(names)))

    def how_to_index(self, column: str, *further: str) -> str:
        """Advice that blocks no writer, and that PostgreSQL takes for this kind of relation.

        The index also gets those `further` columns that are in the same table.
        """
        owner, column = self.table.owner(column)
        further = tuple(name for table, name in map(self.table.owner, further) if table is owner)
        if lookup := owner is not self.table and self.table.lookups[owner.known_as]:
            if lookup.as_of or not lookup.on:
                return (
                    f'no index can serve a field of "{lookup.name}", so use a field of the source'
                )
            if not lookup.is_indexed:
                return self.how_to_index(next(iter(lookup.on)))
            return self.lookups[lookup.name].how_to_index(column, *further)
        name = ", ".join(map(sql.quote, (column, *further)))
        if self.kind in ("v", "f"):
            kind = "view" if self.kind == "v" else "foreign table"
            return f"a {kind} takes no index, so index the column that {name} comes from, in the table behind it"
        if self.kind == "p":
            return f"run on each partition: CREATE INDEX CONCURRENTLY ON <partition> ({name})"
        return f"run: CREATE INDEX CONCURRENTLY ON {self.table.qualified} ({name})"


def split_name(name: str) -> tuple[str | None, str]:
    """`table` or `schema.table`, either part perhaps in double quotes."""
    part = r'"((?:[^"]|"")+)"|([^".]+)'
    match = re.fullmatch(rf"(?:(?:{part})\.)?(?:{part})", name.strip())
    if match is None or "\0" in name:
        raise Invalid(f'"{name}" is not a table\'s name; write table or schema.table')
    schema, table = (
        (quoted or bare or "").replace('""', '"')
        for quoted, bare in (match.group(1, 2), match.group(3, 4))
    )
    return schema or None, table


def describe(session: Session, name: str) -> Relation:
    """The table of that name, or the only one that has it in another letter case."""
    schema, bare = split_name(name)
    wanted = {"schema": schema, "name": bare}
    found = session.run(_NAMED, wanted) or session.run(_NAMED_ALIKE, wanted)
    if len(found) != 1:
        names = [row[0] for row in session.run(_ALL_NAMES)]
        raise Invalid(f'there is no table "{name}"{suggest(name, names) or "; create it first"}')
    return _with_columns(session, _readable(found[0]))


def unique_keys(session: Session, table: Table) -> list[list[str]]:
    """The sets of columns in which no two rows are equal, the primary key first."""
    return [key for (key,) in session.run(UNIQUE_KEYS, {"table": table.qualified})]


def is_taken(session: Session, schema: str | None, name: str) -> bool:
    return bool(session.value(_IS_TAKEN, {"name": sql.quote(*filter(None, (schema, name)))}))


def find_again(session: Session, table: Table) -> Relation | None:
    """A table that was described before, as it is now. None if it has gone."""
    found = session.run(_NAMED, {"schema": table.schema, "name": table.name})
    relation = _with_columns(session, _readable(found[0])) if found else None
    for lookup in table.lookups.values():
        again = relation and find_again(session, lookup.table)
        if not (relation and again):
            return None
        relation = relation.looking_up(
            lookup, replace(again, table=replace(again.table, known_as=lookup.name))
        )
    return relation


def _readable(row: Row) -> Relation:
    oid, schema_name, table_name, kind, unlogged, has_policy, owned, readable, role, *rest = row
    lockable, is_raw = rest
    qualified = sql.quote(schema_name, table_name)
    if not readable:
        raise Forbidden(
            f'role "{role}" can\'t read this table; run: GRANT USAGE ON SCHEMA '
            f"{sql.quote(schema_name)} TO {sql.quote(role)}; "
            f"GRANT SELECT ON {qualified} TO {sql.quote(role)}"
        )
    if has_policy:
        raise Invalid(
            f'row security would hide rows of {qualified} from role "{role}"; connect as a role '
            "that it does not apply to, such as the owner or one with BYPASSRLS"
        )
    table = Table(
        schema_name, table_name, {}, holds_raw_bytes=is_raw, edition=EDITION, first_edition=EDITION
    )
    return Relation(table, oid, kind, unlogged, owned, lockable)


def _with_columns(session: Session, relation: Relation) -> Relation:
    attributes = session.run(_ATTRIBUTES, {"oid": relation.oid})
    types = resolve_types(session, [(row[1], row[2]) for row in attributes])
    columns, key = {}, {}
    for row, typed in zip(attributes, types, strict=True):
        column, _, _, not_null, number, virtual, collation, exact, position, unvalidated = row
        # A foreign table's NOT NULL is a mere claim, as is one that is NOT VALID.
        enforced = not_null and relation.kind != "f" and not unvalidated
        columns[column] = replace(
            typed,
            name=column,
            not_null=enforced,
            collation=collation,
            exact_equality=exact,
            number=number,
            is_virtual=virtual,
        )
        if position is not None:
            key[position] = column
    primary_key = tuple(key[position] for position in sorted(key))
    table = replace(relation.table, columns=columns, primary_key=primary_key)
    return replace(relation, table=table, type_ids={row[0]: row[1] for row in attributes})


def database_clock(session: Session) -> int:
    return int(session.value(_NOW))


def has_unlogged_partition(session: Session, relation: Relation) -> bool:
    return relation.kind == "p" and bool(
        session.value(_UNLOGGED, {"table": relation.table.qualified})
    )


def time_index(session: Session, relation: Relation, column: str) -> TimeIndex:
    """Of a partitioned table, the least that each partition has."""
    owner, column = relation.table.owner(column)
    if lookup := owner is not relation.table and relation.table.lookups[owner.known_as]:
        if not lookup.is_indexed or lookup.as_of:
            return TimeIndex.NONE
        return time_index(session, relation.lookups[lookup.name], column)
    if relation.stores_rows:
        for kind, methods in ((TimeIndex.ORDERED, "{btree}"), (TimeIndex.RANGES, "{btree,brin}")):
            wanted = {"table": relation.table.qualified, "column": column, "methods": methods}
            if session.value(_INDEXED, wanted):
                return kind
        return TimeIndex.NONE
    name = sql.quote(column)
    query = f"SELECT {name} FROM {relation.table.qualified} ORDER BY 1 DESC LIMIT 1"
    explained = session.value(Statement(f"EXPLAIN (FORMAT JSON) {query}", pinned=True))
    kinds = {node["Node Type"] for node in plan_nodes(explained)}
    return TimeIndex.NONE if kinds & {"Sort", "Seq Scan"} else TimeIndex.ORDERED


def plan_nodes(explained: Any) -> Iterator[dict[str, Any]]:
    """Every node in the output of `EXPLAIN (FORMAT JSON)`."""
    if isinstance(explained, dict):
        if "Node Type" in explained:
            yield explained
        explained = list(explained.values())
    if isinstance(explained, list):
        for part in explained:
            yield from plan_nodes(part)


def resolve_types(session: Session, types: list[tuple[int, int]]) -> list[Column]:
    """A nameless column for each oid and modifier."""
    oids, modifiers = (sql.array_text(str(pair[side]) for pair in types) for side in (0, 1))
    found = session.run(_TYPES, {"types": oids, "modifiers": modifiers})
    return [
        Column("", base, declared, is_array, labels=tuple(map(tuple, labels or ())))
        for base, declared, is_array, labels in found
    ]
