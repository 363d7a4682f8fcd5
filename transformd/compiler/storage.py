"""The tables that hold cells: one for each level.

A cell is found by `bucket` and `id`, never by its keys, which may be NULL or too long to index.
A level inside a pivot's row adds `inner_id`, and a shifted level the `origin` bucket of its rows.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Key, Level
from transformd.compiler.plan import Plan
from transformd.compiler.selection import MOST_LISTED
from transformd.compiler.statement import parameter
from transformd.expressions import jsonb
from transformd.expressions.types import Type
from transformd.sql import Expr, Select
from transformd.time.instants import NO_TIME, to_sql
from transformd.time.ranges import Ranges

BUCKET, ID, INNER_ID, ORIGIN, STALE = "bucket", "id", "inner_id", "origin", "stale"
NO_BUCKET = to_sql(NO_TIME)

_LONGEST_ID = 160
_ID_HEADER_BYTES = 12  # the number of keys, and the first one's type and length
# Room for updates on the same page, which keeps them out of the index.
FILL_FACTOR = 90


def identity(keys: Sequence[tuple[Expr, Type]]) -> Expr:
    """Bytes that are equal exactly when `GROUP BY` would put the keys together."""
    parts = [_canonical(sql.cast(value, kind.value), kind) for value, kind in keys]
    if not parts:
        return sql.literal("", "bytea")
    packed = sa.func.record_send(sql.row_of(*parts))
    if not any(kind in (Type.TEXT, Type.JSON, Type.NUMERIC) for _, kind in keys):
        return packed
    return sa.case((sa.func.length(packed) > _LONGEST_ID, sa.func.sha256(packed)), else_=packed)


def _canonical(value: Expr, kind: Type) -> Expr:
    if kind is Type.NUMERIC:
        return sa.func.trim_scale(value)
    if kind is Type.FLOAT:  # -0 is 0, and NaN has many bit patterns
        return sql.cast(value + sql.literal(0.0), "text")
    if kind is Type.JSON:
        return sa.func.coalesce(sa.func.to_jsonb(sa.func.trim_scale(jsonb.if_number(value))), value)
    return value


@dataclass(frozen=True, eq=False)
class CellTable:
    plan: Plan
    level: Level
    schema: str
    name: str
    stand_in: sa.TableClause | None = None
    """What a live view reads in place of the stored cells."""

    @property
    def qualified(self) -> str:
        return sql.quote(self.schema, self.name)

    def path(self, column: str) -> str:
        """How a layout names one of its columns."""
        return f"{self.name}.{column}"

    @property
    def is_root(self) -> bool:
        return self.level is self.plan.root

    @property
    def origin(self) -> str:
        """The column with the bucket in which a cell's rows lie."""
        return ORIGIN if self.level.shifts and self.plan.bucketing else BUCKET

    @cached_property
    def keys(self) -> list[Key]:
        """Those with a column of their own, which is all but the date bucket."""
        time_key = self.plan.bucketing.key.name if self.plan.bucketing else None
        return [key for key in self.level.keys if key.name != time_key]

    @property
    def inner_keys(self) -> list[Key]:
        return self.keys[len(self.plan.other_keys) :]

    @cached_property
    def address(self) -> dict[str, str]:
        """The primary key's columns and types."""
        columns = {BUCKET: "timestamptz", ID: "bytea"}
        if self.inner_keys:
            columns[INNER_ID] = "bytea"
        return columns | {self.origin: "timestamptz"}

    @property
    def near_index_order(self) -> list[Expr]:
        """Without the first bytes that all cells share, as a sort is quick only if those differ."""
        order = [sql.ref(name) for name in self.address]
        if self.plan.bucketing:
            return order
        return [sa.func.substr(sql.ref(ID), _ID_HEADER_BYTES + 1), *order[2:]]

    @cached_property
    def states(self) -> dict[str, str]:
        return {name: slot.state.sql_type for name, slot in self.level.slots.items()}

    @cached_property
    def columns(self) -> dict[str, str]:
        """What describes a cell, in the order that every statement keeps."""
        return self.address | {key.name: key.type.value for key in self.keys} | self.states

    @cached_property
    def relation(self) -> sa.TableClause:
        names = (*self.columns, STALE, "ctid")
        stored = sa.table(self.name, *map(sa.column, names), schema=self.schema)
        return stored if self.stand_in is None else self.stand_in

    def ids(self, values: Mapping[str, Expr] | None = None) -> list[Expr]:
        """The id columns, computed from the keys' `values`, or else from their columns in scope."""
        values = values or {key.name: key.column for key in self.keys}
        outer = self.keys[: len(self.plan.other_keys)]
        groups = {ID: outer, INNER_ID: self.inner_keys}
        return [
            sql.label(identity([(values[key.name], key.type) for key in keys]), name)
            for name, keys in groups.items()
            if name in self.address
        ]

    @property
    def links(self) -> bool:
        """Whether it has segments of series to link. A child gets them linked."""
        return bool(self.level.segments) and self.plan.config.source.transform is None

    @property
    def key_columns(self) -> list[Expr]:
        return [sql.ref(BUCKET), *(key.column for key in self.keys)]

    @property
    def key_texts(self) -> Expr:
        """The `keys` of a listing, from key columns in scope."""
        texts = (sql.cast(key.column, "text") for key in self.plan.other_keys)
        return sql.cast(sql.array_of(*texts), "text[]").label("keys")

    def touched(self, bucket: Expr, rows: sa.FromClause) -> Select:
        """A listing of the cells that some rows with key columns belong to."""
        found = sa.select(bucket, self.ids()[0], self.key_texts).select_from(rows).distinct()
        return sa.select(*listing(sa.select(found.cte("_touched")), bucket.name, with_keys=True))

    def lookup(self, name: str, *conditions: Expr) -> sa.FromClause:
        """Cells found through the index, once for each outer row. The planner can't reorder it."""
        found = sa.select(self.relation).where(*conditions)
        return found.offset(sql.raw("0")).lateral(name)

    def selected(self, *, listed: bool, by: str) -> Select:
        """The cells that `cell_parameters` or `range_parameters` name, by bucket or by origin."""
        cells = self.relation.c
        if listed:
            wanted = listed_cells()
            conditions = [cells[by] == wanted.c._bucket, cells[ID] == wanted.c._id]
        else:
            wanted = listed_ranges()
            conditions = [cells[by] >= wanted.c._start, cells[by] < wanted.c._end]
        found = self.lookup("_found", *conditions)
        return sa.select(found).select_from(wanted.join(found, sa.true()))

    def create(self) -> list[str]:
        columns = [f"{sql.quote(name)} {kind}" for name, kind in self.columns.items()]
        statements = [
            f"CREATE TABLE {self.qualified} ({', '.join(columns)}, {STALE} boolean NOT NULL, "
            f"PRIMARY KEY ({', '.join(self.address)})) WITH (fillfactor = {FILL_FACTOR})"
        ]
        if sketches := [name for name, kind in self.states.items() if kind == "bytea"]:
            # They don't compress, so it is a waste to try on every write.
            uncompressed = ", ".join(
                f"ALTER {sql.quote(name)} SET STORAGE EXTERNAL" for name in sketches
            )
            statements.append(
                f"ALTER TABLE {self.qualified} SET (toast_tuple_target = 8160), {uncompressed}"
            )
        if self.origin == ORIGIN:
            statements.append(f"CREATE INDEX ON {self.qualified} ({ORIGIN}, {ID})")
        return [*statements, *self.create_indexes(self.states)]

    def create_indexes(self, states: Iterable[str]) -> list[str]:
        """Those that some states need: for a series' neighbours, and for the few unreadable values."""
        statements = [
            f"CREATE INDEX ON {self.qualified} ({self.origin}) WHERE {sql.quote(name)} > 0"
            for name in states
            if name in self.level.warnings
        ]
        if self.links:
            name = sql.quote(f"{self.name}_series")
            statements.append(
                f"CREATE INDEX IF NOT EXISTS {name} ON {self.qualified} ({ID}, {BUCKET})"
            )
        return statements


def is_among(rows: Select) -> Expr:
    """For rows named by their `ctid`. As an array, it can only be a direct fetch."""
    return sql.template("ctid = ANY({})", sql.collect(rows.correlate(None)))


def lies_in(bucket: Expr, buckets: Ranges) -> Expr:
    return sql.op(bucket, "<@", sql.literal(buckets.to_sql_text(), "tstzmultirange"))


def listed_cells() -> sa.FromClause:
    buckets, ids = parameter("cell_buckets", "timestamptz[]"), parameter("cell_ids", "bytea[]")
    return sql.unnest("_listed", _bucket=buckets, _id=ids)


def listed_ranges() -> sa.FromClause:
    starts, ends = (parameter(name, "timestamptz[]") for name in ("range_starts", "range_ends"))
    return sql.unnest("_ranges", _start=starts, _end=ends)


def listing(cells: Select, bucket: str, *, with_keys: bool) -> list[Expr]:
    """Three or four columns that `Source.selection_of` turns into a `Selection`.

    They are the distinct buckets, then the buckets, ids and keys of the first cells.
    """
    every = cells.subquery("_every")
    first = cells.limit(sql.literal(MOST_LISTED + 1)).subquery("_first")
    arrays = [sql.collect(sa.select(every.c[bucket]).distinct())]
    arrays += [sql.collect(sa.select(first.c[name])) for name in (bucket, ID)]
    if with_keys:
        arrays.append(sql.collect(sa.select(sa.func.to_json(first.c["keys"]))))
    return arrays


def cell_tables(plan: Plan, schema: str, prefix: str) -> dict[Level, CellTable]:
    """The root's table comes first."""
    return {
        level: CellTable(plan, level, schema, f"{prefix}_{level.name}") for level in plan.levels
    }
