"""What a parent tells its children, as JSON rows in `parent_changes`.

A row names a changed cell by its keys, and the child rebuilds the cell that it belongs to. A row
from a merge also has the level, sign and states of a delta, and the child merges that delta itself.
"""

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import SIGN
from transformd.compiler.selection import MOST_LISTED
from transformd.compiler.statement import parameter
from transformd.compiler.storage import BUCKET, CellTable
from transformd.sql import Expr, Select
from transformd.time.instants import EARLIEST, interval_sql, to_sql

LEVEL = "_level"

_MOST_BYTES_OF_DELTAS = 2**20


def of_cells(root: CellTable) -> sa.Insert:
    """It reads the keys of emptied cells too, so it must run before they are published."""
    cells = sa.select(*root.key_columns).select_from(
        root.selected(listed=True, by=BUCKET).subquery("_cells")
    )
    return _for_each_child(sa.select(parameter("buckets", "tstzmultirange"), _as_json(cells)))


def of_deltas(table: CellTable, deltas: Select) -> sa.Insert:
    """For a merge."""
    return _for_each_child(record_of(table, deltas, has_states=True))


def record_of(table: CellTable, deltas: Select, *, has_states: bool) -> Select:
    """Deltas that are too large leave their keys, and too many just their buckets."""
    told = deltas.cte("_told")
    bucketing, start = table.plan.bucketing, sql.ref(BUCKET)
    # Ranges that reach too far only make a child rebuild more, in the rare case that it uses them.
    end = start + interval_sql(bucketing.rounding.longest) if bucketing else start
    span = sa.func.tstzrange(start, sa.func.greatest(end, to_sql(EARLIEST)))
    size = sa.func.sum(sa.func.pg_column_size(sql.raw(told.name)))
    choices = [
        (sa.func.count() <= MOST_LISTED, _as_json(sa.select(*table.key_columns).select_from(told)))
    ]
    if has_states and all(slot.state.merges for slot in table.level.slots.values()):
        level = sql.label(sql.literal(table.level.name, "text"), LEVEL)
        # As text, which brings every value of every type back unchanged.
        states = (sql.label(sql.cast(sql.ref(n), "text"), f"_{n}") for n in _carried(table))
        whole = sa.select(level, *table.key_columns, SIGN, *states).select_from(told)
        choices.insert(0, (size <= _MOST_BYTES_OF_DELTAS, _as_json(whole)))
    record = sa.select(sa.func.range_agg(span.distinct()), sa.case(*choices)).select_from(told)
    return record.having(sa.func.count() > 0)


def deltas_parameter(level_name: str) -> str:
    return f"parts_{level_name}"


def recorded_deltas(table: CellTable) -> Select:
    """The deltas that `of_deltas` recorded, as rows of the parent's table with a sign."""
    states = _carried(table)
    types = {name: table.columns[name] for name in (BUCKET, *(key.name for key in table.keys))}
    declared = types | {"_sign": "int"} | {f"_{name}": "text" for name in states}
    rows = (
        sa.func.json_to_recordset(parameter(deltas_parameter(table.level.name), "json"))
        .table_valued(*(sa.column(name, sql.SqlType(kind)) for name, kind in declared.items()))
        .render_derived(name="_noted", with_types=True)
    )
    typed = (sql.label(sql.cast(sql.ref(f"_{n}"), kind), n) for n, kind in states.items())
    return sa.select(*table.key_columns, *table.ids(), SIGN, *typed).select_from(rows)


def _carried(table: CellTable) -> dict[str, str]:
    slots = table.level.slots
    return {name: kind for name, kind in table.states.items() if not slots[name].state.is_derived}


def _as_json(rows: Select) -> Expr:
    every = sa.select(sa.func.json_agg(sql.raw("_rows"))).select_from(rows.subquery("_rows"))
    return every.scalar_subquery()


def _for_each_child(record: Select) -> sa.Insert:
    records = sql.table("transformd", "parent_changes", "transform", "buckets", "cells")
    children = sa.func.unnest(parameter("children", "int[]"))
    values = sa.select(children, sql.raw("_note.*")).select_from(record.subquery("_note"))
    return sa.insert(records).from_select(list(records.c), values)
