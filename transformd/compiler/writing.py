"""Statements that bring stored cells up to date: merge deltas into them, or replace them.

Each first selects the *outcome*, the cells as they should be, and then writes it.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.aggregations.core.states import IS_STORED, SIGN, Deltas
from transformd.compiler import ties
from transformd.compiler.grouping import GroupBy
from transformd.compiler.publishing import REBUILD_TOLERANCE, VERIFY_TOLERANCE, Publishing
from transformd.compiler.reading import Reading
from transformd.compiler.statement import parameter
from transformd.compiler.storage import BUCKET, ID, STALE, CellTable, is_among, lies_in, listing
from transformd.sql import Expr, Select
from transformd.time.ranges import NOTHING, Ranges

OUTCOME_EXTRAS = {
    STALE: "boolean",
    "_row": "tid",
    "_lost": "boolean",
    "_malformed": "bigint",
    "_growth": "bigint",
}
"""What an outcome has after a cell's columns: where it is stored, whether it lacks rows that the
stored cell has, and by how much its counts of malformed values and of rows grow."""

_COUNT, _ROW = sql.ref(ROW_COUNT), sql.ref("_row")


class Written(NamedTuple):
    """The row that `write` gives."""

    rows: int
    sealed_rows: int
    malformed: int
    lost: Sequence[int]
    """The buckets in which some cell lost rows."""
    changed: Sequence[Any]
    stale: Sequence[Any]
    """This and `changed` are listings."""
    growth: Mapping[int, int]
    """Each bucket that was written, and by how many rows it grew."""
    published: int
    publishing_ms: float

    @classmethod
    def of(cls, row: Sequence[Any]) -> "Written":
        pairs, began, published, ended = row[11:]
        growth = dict(pairs)
        return cls(
            row[0], row[1], row[2], row[3], row[4:7], row[7:11], growth, published, ended - began
        )


def in_open_bucket(table: CellTable) -> Expr:
    return sql.op(sql.ref(table.origin), "<@", parameter("open", "tstzmultirange"))


def merged(table: CellTable, deltas: sa.FromClause, source: Reading | None = None) -> Select:
    """The outcome of applying signed deltas to the cells in the `open` buckets.

    With a `source` to look in, a cell that has lost its minimum or maximum may stay fresh.
    """
    columns = [sql.ref(name) for name in table.columns]
    is_open = in_open_bucket(table)
    nowhere = sql.label(sql.literal(None, "tid"), "_row")
    arriving = sa.select(*columns, SIGN, sql.label(sa.false(), "_is_stored"), nowhere)
    addresses = sa.select(*map(sql.ref, table.address)).select_from(deltas).where(is_open)
    wanted = addresses.distinct().subquery("_wanted")
    found = table.lookup(
        "_found", *(table.relation.c[name] == sql.ref("_wanted", name) for name in table.address)
    )
    stored = sa.select(
        *(found.c[name] for name in table.columns), sql.literal(1), sa.true(), found.c.ctid
    ).select_from(wanted.join(found, sa.true()))
    both = sa.union_all(arriving.select_from(deltas).where(is_open), stored).subquery("_parts")

    cells = GroupBy.of_deltas(table.level, both, table.columns, signed=True)
    tests = {n: slot.state.stale(Deltas(sql.ref(n), True)) for n, slot in table.level.slots.items()}
    doubts = {name: test for name, test in tests.items() if test is not None}
    unless_tied = {name: doubts.pop(name) for name in ties.may_tie(table) if source}
    count = cells.states[ROW_COUNT]
    stale = sa.or_(count < 0, sa.and_(count > 0, sql.any_of(doubts.values()))).is_(True)
    malformed = sa.func.sum(_malformed(table, "_parts") * SIGN).filter(sa.not_(IS_STORED))
    growth = sa.func.sum(sql.ref("_parts", ROW_COUNT) * SIGN).filter(sa.not_(IS_STORED))
    extras = _extras(stale, sa.func.max(_ROW), sa.false(), malformed, growth)
    outcome = cells.select().add_columns(*extras)
    return (
        ties.unless_tied(source, table, outcome, unless_tied) if source and unless_tied else outcome
    )


Only = Mapping[str, Ranges] | None
"""If given, just these states count, each in its own buckets. The rest stays as it is stored."""


def rebuild(table: CellTable, deltas: Select, *, listed: bool, only: Only = None) -> Select:
    fresh = deltas.cte("_parts")
    # A state that is yet to be filled is written even if it has no say in what differs.
    tolerance = REBUILD_TOLERANCE if only is None else None
    return write(
        table, _rebuilt(table, fresh, listed=listed, tolerance=tolerance, only=only), fresh
    )


def compare(table: CellTable, deltas: Select, *, listed: bool, only: Only = None) -> Select:
    """The buckets in which a rebuild would change some cell."""
    fresh = deltas.cte("_parts")
    outcome = _rebuilt(table, fresh, listed=listed, tolerance=VERIFY_TOLERANCE, only=only)
    buckets = sa.select(sql.ref(table.origin)).select_from(outcome.subquery("_outcome"))
    return sa.select(sql.collect(buckets.distinct()))


def share_differing(table: CellTable, deltas: Select) -> Select:
    """Of the stored cells in some whole buckets, the share that a rebuild would change."""
    outcome = _rebuilt(table, deltas.cte("_parts"), listed=False, tolerance=VERIFY_TOLERANCE)
    stored = table.selected(listed=False, by=table.origin)
    changed, cells = (
        sa.select(count).select_from(rows.subquery("_counted")).scalar_subquery()
        for count, rows in ((sa.func.count(_ROW), outcome), (sa.func.count(), stored))
    )
    return sa.select(
        sql.op(sql.cast(changed, "float8"), "/", sa.func.greatest(cells, sql.literal(1)))
    )


def losing(table: CellTable, deltas: sa.FromClause) -> Select:
    """Of some whole buckets, those in which a rebuild would take rows from a cell."""
    outcome = _rebuilt(table, deltas, listed=False, tolerance=REBUILD_TOLERANCE).subquery(
        "_outcome"
    )
    return sa.select(sql.ref(table.origin)).select_from(outcome).where(sql.ref("_lost")).distinct()


def _rebuilt(
    table: CellTable,
    deltas: sa.FromClause,
    *,
    listed: bool,
    tolerance: float | None,
    only: Only = None,
) -> Select:
    """The outcome of replacing the selected cells with `deltas`: only those that differ."""
    stored = table.selected(listed=listed, by=table.origin).subquery("_stored")
    fresh = deltas.alias("_fresh")

    def new(name: str) -> Expr:
        return sql.ref("_fresh", name)

    def old(name: str) -> Expr:
        return sql.ref("_stored", name)

    # A full join can only hash or merge, so no estimate can make it quadratic.
    both = fresh.join(stored, sql.all_of(new(n) == old(n) for n in table.address), full=True)
    changes = {
        name: sa.true()
        if tolerance is None
        else slot.state.differs(new(name), old(name), tolerance)
        for name, slot in table.level.slots.items()
    }
    count = sa.func.coalesce(new(ROW_COUNT), 0)
    lost = sa.or_(count < old(ROW_COUNT), sa.and_(count == old(ROW_COUNT), sa.not_(old(STALE))))
    values: dict[str, Expr] = {
        name: sa.func.coalesce(new(name), old(name)) for name in table.columns
    }
    values |= {name: new(name) for name in table.states} | {ROW_COUNT: count}
    for name in table.states if only is not None else ():
        counts = lies_in(values[table.origin], (only or {}).get(name, NOTHING))
        values[name] = sa.case((counts, values[name]), else_=old(name))
        changes[name] = None if (change := changes[name]) is None else sa.and_(counts, change)
    malformed = _malformed(table, "_fresh") - _malformed(table, "_stored")
    return (
        sa.select(
            *sql.labelled(values),
            *_extras(
                sa.false(),
                old("ctid"),
                lost,
                malformed,
                count - sa.func.coalesce(old(ROW_COUNT), 0),
            ),
        )
        .select_from(both)
        .where(sa.or_(old(STALE), *(test for test in changes.values() if test is not None)))
    )


def write(
    table: CellTable, outcome: Select, deltas: sa.CTE, shortcut: Publishing | None = None
) -> Select:
    """Store an outcome, and give one row that tells what changed.

    An emptied cell of the root stays, with a count of 0, until publishing has seen its keys.
    With a `shortcut`, finished cells are published at once, and are not listed as changed.
    """
    cells = outcome.cte("_outcome")
    names = [*table.columns, STALE]
    new = sa.select(*map(sql.ref, names)).select_from(cells).where(_ROW.is_(None), _COUNT != 0)
    update = sa.update(table.relation).where(table.relation.c.ctid == cells.c._row)
    if not table.is_root:
        update = update.where(cells.c[ROW_COUNT] != 0)
    changes = [
        sa.insert(table.relation).from_select(names, new).cte("_added"),
        update.values({name: cells.c[name] for name in (*table.states, STALE)}).cte("_updated"),
    ]
    if not table.is_root:
        emptied = sa.select(_ROW).select_from(cells).where(_COUNT == 0)
        changes.append(sa.delete(table.relation).where(is_among(emptied)).cte("_removed"))
    changed = sa.select(cells.c[BUCKET], cells.c[ID])
    if table.origin != BUCKET:  # a child finds these cells by their origin
        changed = sa.select(
            changed.union(sa.select(cells.c[table.origin], cells.c[ID])).subquery("_both")
        )
    published: list[Expr] = [sql.literal(0)] * 3
    if shortcut:
        is_finished = sa.and_(shortcut.belongs, sa.not_(sql.ref(STALE)))
        changed = changed.where(sa.not_(is_finished))
        published = _timed(shortcut.publish_outcome(cells, is_finished))
    growth = sa.select(sql.row_of(cells.c[BUCKET], sql.total(cells.c._growth))).group_by(
        cells.c[BUCKET]
    )
    stale = sa.select(cells.c[table.origin], cells.c[ID], table.key_texts).where(cells.c[STALE])
    lost = sa.select(cells.c[table.origin]).where(cells.c._lost).distinct()
    sealed = sql.op(sql.ref(table.origin), "<@", parameter("sealed", "tstzmultirange"))
    return sa.select(
        _total(_COUNT, deltas),
        _total(sa.case((sealed, _COUNT)), deltas),
        _total(cells.c._malformed, cells),
        sql.collect(lost),
        *listing(changed, BUCKET, with_keys=False),
        *listing(stale, table.origin, with_keys=True),
        sql.collect(growth.select_from(cells)),
        *published,
    ).add_cte(*changes)


def fill(table: CellTable, deltas: Select, *, in_order: bool) -> Select:
    """Store deltas in buckets that have no cells yet. Gives the rows, buckets and malformed values."""
    columns = sa.select(*map(sql.ref, table.columns), sa.false()).select_from(
        deltas.subquery("_parts")
    )
    if in_order:  # an index takes many entries much faster in its own order
        columns = columns.order_by(*table.near_index_order)
    added = sa.insert(table.relation).from_select([*table.columns, STALE], columns)
    results = [sql.ref(table.origin), _COUNT, _malformed(table, table.name).label("_malformed")]
    cells = added.returning(*results).cte("_added")
    sums = (sql.label(sa.func.sum(cells.c[name]), name) for name in (ROW_COUNT, "_malformed"))
    buckets = sa.select(*sums).group_by(cells.c[table.origin]).subquery("_buckets")
    totals: list[Expr] = [sql.total(_COUNT), sa.func.count(), sql.total(sql.ref("_malformed"))]
    return sa.select(*totals).select_from(buckets)


def _timed(write: Expr) -> list[Expr]:
    """A write between two clock readings in ms. PostgreSQL runs a subquery where it is first needed."""
    clock = sql.raw("date_part('epoch', clock_timestamp()) * 1000")
    return [clock, write, clock]


def _extras(*values: Expr) -> list[Expr]:
    return [
        sql.label(sql.cast(value, kind), name)
        for value, (name, kind) in zip(values, OUTCOME_EXTRAS.items(), strict=True)
    ]


def _malformed(table: CellTable, relation: str) -> Expr:
    counts = (
        sa.func.coalesce(sql.ref(relation, name), sql.literal(0))
        for name in sorted(table.level.warnings)
    )
    return sum(counts, start=sql.literal(0))


def _total(value: Expr, relation: sa.FromClause) -> Expr:
    return sa.select(sql.total(value)).select_from(relation).scalar_subquery()
