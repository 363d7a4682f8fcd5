"""The destination's rows that are out of date, and those that take their place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.compiler.live.cells import (
    REPLACED,
    columns_of,
    is_in,
    listed,
    named,
    ranges,
    step,
    stored_in,
)
from transformd.compiler.outputs import StoredReader
from transformd.compiler.publishing import Publishing
from transformd.compiler.statement import bind
from transformd.compiler.storage import BUCKET, ID, CellTable


def _packed(table: CellTable) -> CellTable:
    """A level's cells for one row, which carries them in an array. A step has no index to look in."""
    columns = ", ".join(f"{sql.quote(name)} {kind}" for name, kind in table.columns.items())
    array = sql.quote(StoredReader({}).alias, named("in", table))
    unpacked = sql.raw_from(f"unnest({array}) AS {sql.quote(table.name)}({columns})")
    return replace(table, stand_in=unpacked)


def changed_rows(publishing: Publishing, steps: Iterator[str], columns: Sequence[str]) -> str:
    """After the steps of `LiveCells`. A row has the `ctid` of one to hide, or NULL and then `columns`."""
    by_name = {column.name: column for column in publishing.columns}
    aliases = {name: f"c{position}" for position, name in enumerate(by_name)}
    gone = sa.table("_gone", *map(sa.column, (*aliases.values(), BUCKET, ID)))
    shown = bind(publishing.shown(), **ranges(REPLACED))
    hidden = [sql.render(publishing.find(gone)), f"SELECT _row FROM ({shown}) _shown"]
    if publishing.time_column is None:
        hidden[-1] += f" WHERE NOT isempty({REPLACED})"
    if publishing.expiring_column:
        hidden.append(sql.render(publishing.expired_rows()))
    nulls = ", ".join(f"CAST(NULL AS {by_name[name].output.sql_type})" for name in columns)
    return f"""
        WITH {", ".join([*steps, *_rows(publishing)])}
        SELECT CAST(NULL AS tid), {", ".join(aliases[name] for name in columns)} FROM _rows WHERE _keep
        UNION ALL
        SELECT _row, {nulls} FROM (({") UNION ALL (".join(hidden)})) _hidden(_row)"""


def _rows(publishing: Publishing) -> Iterator[str]:
    """The steps to `_rows`, and to those of them that may be in the table already."""
    root, *others = publishing.tables.values()
    cells = f"SELECT * FROM {named('new', root)}"
    if others:
        touched = [f"SELECT {BUCKET}, {ID} FROM {named('new', t)}" for t in (root, *others)]
        touched += (
            f"SELECT {BUCKET}, {ID} FROM ({stored_in(table, REPLACED)}) _stored"
            for table in others
            if table.level.shifts
        )
        yield step("_touched", " UNION ".join(touched))
        cells = _whole(root)
    packed = "".join(
        f""" LEFT JOIN (
            SELECT {BUCKET}, {ID}, array_agg(ROW({columns_of(table)})) AS {named("in", table)}
            FROM ({_whole(table)}) _cells WHERE {ROW_COUNT} <> 0 GROUP BY 1, 2
        ) {named("packed", table)} USING ({BUCKET}, {ID})"""
        for table in others
    )
    yield step("_roots", f"SELECT *, CAST(NULL AS tid) AS ctid FROM ({cells}) _cells{packed}")
    tables = {t.level: _packed(t) for t in others}
    roots = sa.select(sql.raw("*")).select_from(sa.table("_roots"))
    rows = replace(publishing, tables={root.level: root, **tables}).rows_of(roots)
    yield step("_rows", sql.render(rows))
    yield step("_gone", f"SELECT * FROM _rows WHERE NOT {BUCKET} <@ {REPLACED}")


def _whole(table: CellTable) -> str:
    """All that a level has for the touched rows: its new cells, and the stored ones that stay."""
    new, columns = named("new", table), columns_of(table)
    stored = bind(table.selected(listed=True, by=BUCKET), **listed("_touched"))
    return f"""
        SELECT {columns} FROM {new}
        UNION ALL SELECT {columns} FROM ({stored}) _stored
        WHERE NOT {table.origin} <@ {REPLACED} AND NOT {is_in(new, table.address)}"""
