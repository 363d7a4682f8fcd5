"""What a table's rows are like, from its statistics, its indexes and its first rows."""

from contextlib import suppress
from dataclasses import dataclass, field

import psycopg

from transformd import sql
from transformd.compiler.statement import Parameters, Statement
from transformd.expressions import epochs
from transformd.expressions.fields import Fields
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import INTEGERS, TIMES, Column
from transformd.store import catalog, clocks
from transformd.store.catalog import Relation
from transformd.store.connections import Session
from transformd.time.instants import HOUR
from transformd.time.newest_rows import NewestRows
from transformd.time.zones import Zone, fixed_zone, zone

_SAMPLE_ROWS = 10_000
_MOST_COLUMNS = 200
_HALF_HOUR, _EASTMOST = HOUR // 2, 14 * HOUR
_READABLE = Statement.fixed("""
    SELECT a.attname::text,
           EXISTS (SELECT FROM pg_constraint k
                   WHERE k.conrelid = a.attrelid AND k.contype = 'f' AND a.attnum = ANY(k.conkey)),
           (SELECT n_distinct::float8 FROM pg_stats
            WHERE (schemaname, tablename, attname) = (%(schema)s::name, %(table)s::name, a.attname)
            ORDER BY inherited DESC LIMIT 1),
           (SELECT typtype = 'e' FROM pg_type WHERE oid = a.atttypid)
    FROM pg_attribute a
    WHERE a.attrelid = %(oid)s::oid AND a.attnum > 0 AND NOT a.attisdropped
      AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
    ORDER BY a.attnum
""")
# Before a table's first ANALYZE, the planner can only guess from its size.
_UNANALYZED_ROWS = Statement.fixed("""
    SELECT CASE WHEN reltuples < 0 THEN pg_stat_get_live_tuples(oid) END
    FROM pg_class WHERE oid = %(oid)s::oid
""")
_LABELS = ("text", "varchar", "bpchar", "citext", "name", "bool", "uuid", "inet", *INTEGERS)


@dataclass
class ColumnProfile:
    column: Column
    is_foreign_key: bool
    is_label: bool
    """Whether its type is one that people group by."""
    is_indexed: bool = False
    distinct: int | None = None
    filled: int = 0
    """How many of the sample's rows have a value."""
    least: float | None = None
    """With `greatest`: the sample's range of an integer, of a time in seconds, or of a UUID's milliseconds."""
    greatest: float | None = None


@dataclass
class Profile:
    relation: Relation
    rows: int
    """The planner's guess, unless the sample is the whole table."""
    sampled: int = 0
    columns: list[ColumnProfile] = field(default_factory=list)
    """Those that hold one value and may be read."""


def estimated_rows(session: Session, relation: Relation) -> int:
    if counted := session.value(_UNANALYZED_ROWS, {"oid": relation.oid}):
        return int(counted)
    query = f"EXPLAIN (FORMAT JSON) SELECT FROM {relation.table.qualified}"
    return int(session.value(Statement(query))[0]["Plan"]["Plan Rows"])


def profile(session: Session, name: str) -> Profile:
    relation = catalog.describe(session, name)
    table = relation.table
    found = Profile(relation, estimated_rows(session, relation))
    place: Parameters = {"schema": table.schema, "table": table.name, "oid": relation.oid}
    for column_name, is_foreign_key, distinct, is_enum in session.run(_READABLE, place):
        column = table.columns[column_name]
        if column.is_array or len(found.columns) == _MOST_COLUMNS:
            continue
        one = ColumnProfile(column, is_foreign_key, is_enum or column.base_type in _LABELS)
        if one.is_label or column.base_type in TIMES:
            one.is_indexed = bool(catalog.time_index(session, relation, column_name))
        if distinct:  # below zero, it is a share of the rows
            one.distinct = round(distinct if distinct > 0 else -distinct * found.rows)
        found.columns.append(one)
    # A view may be too slow to sample. Its columns' names and types then have to do.
    with suppress(psycopg.errors.QueryCanceled), session.savepoint():
        _sample(session, found)
    return found


def written_zone(session: Session, relation: Relation, column: Column) -> tuple[Zone, bool]:
    """The likeliest zone of a `timestamp` column, and whether fresh rows bear it out."""
    fields = Fields(relation.table)
    time = TimeColumn(column, fields.reference(column), zone("UTC"))
    zones, rows = [clocks.default_zone(session, relation.oid, time), time.zone], None
    with suppress(psycopg.errors.QueryCanceled), session.savepoint():
        rows = NewestRows(*session.one(Statement.of(clocks.newest_rows(fields, time)))[:2])
    if rows is None:
        return zones[0], False
    # Rails, Django and Prisma write UTC, whatever the default and the database's zone.
    if borne_out := [one for one in zones if rows.follow(one.offset(rows.now))]:
        return borne_out[0], True
    if possible := [one for one in zones if not rows.run_ahead(one.offset(rows.now))]:
        return possible[0], False
    leads = filter(rows.follow, range(0, _EASTMOST + 1, _HALF_HOUR))
    return next(map(fixed_zone, leads), zones[0]), False


def _sample(session: Session, found: Profile) -> None:
    names = ", ".join(sql.quote(one.column.name) for one in found.columns)
    figures = ["count(*)", *(figure for one in found.columns for figure in _figures(one))]
    rows = f"SELECT {names} FROM {found.relation.table.qualified} LIMIT {_SAMPLE_ROWS}"
    found.sampled, *values = session.one(Statement(f"SELECT {', '.join(figures)} FROM ({rows}) s"))
    if found.sampled < _SAMPLE_ROWS:
        found.rows = found.sampled
    for index, one in enumerate(found.columns):
        one.filled, distinct, one.least, one.greatest = values[4 * index : 4 * index + 4]
        one.distinct = one.distinct or distinct


def _figures(one: ColumnProfile) -> list[str]:
    name, base_type = sql.quote(one.column.name), one.column.base_type
    number = "NULL"
    if base_type in TIMES:
        number = f"CASE WHEN isfinite({name}) THEN extract(epoch FROM {name}) END"
    elif base_type in INTEGERS:
        number = name
    elif base_type == "uuid":
        millis = sql.render(epochs.uuid_millis(sql.raw(name)))
        number = f"({millis} * {sql.render(epochs.is_v7(sql.raw(name)))}::int)"
    distinct = f"count(DISTINCT {name})" if one.is_label else "NULL"
    return [f"count({name})", distinct, f"min({number}::float8)", f"max({number}::float8)"]
