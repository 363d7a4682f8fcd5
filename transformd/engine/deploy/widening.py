"""Following an integer column that became `numeric` or a float, in place, so that history stays.

Other widenings, such as `integer` to `bigint`, change no stored type and need nothing.
"""

from dataclasses import replace

from transformd import sql
from transformd.engine.storage.tables import Tables
from transformd.expressions.types import Type
from transformd.store.connections import Session
from transformd.store.definitions import Layout

_INTEGERS, _WIDER = ("int2", "int4", "int8"), ("numeric", "float4", "float8")
# Each can be cast to those after it.
_NUMBERS = (Type.INTEGER.value, Type.NUMERIC.value, Type.FLOAT.value)


def widened(wanted: Tables, layout: Layout) -> Layout:
    """A stored layout, with the types that it will have once `convert` has run."""
    if not _has_widened(wanted, layout):
        return layout
    states = wanted.cell_columns
    tables = {
        table: {
            name: new if _can_cast(had, new := states.get(table, {}).get(name, had)) else had
            for name, had in types.items()
        }
        for table, types in layout.tables.items()
    }
    # The destination's values are worked out again from the cells, so any type will do.
    outputs = wanted.dest_columns
    columns = {
        name: replace(column, sql_type=outputs.get(name, column).sql_type)
        for name, column in layout.columns.items()
    }
    return replace(layout, tables=tables, columns=columns)


def convert(session: Session, wanted: Tables, layout: Layout) -> bool:
    """Give the cell tables of a stored layout the wanted types. Gives whether any had others."""
    statements = []
    for table in wanted.cells.values():
        had = layout.tables.get(table.name, {})
        changed = {
            name: kind for name, kind in table.columns.items() if had.get(name, kind) != kind
        }
        if changed:
            retypes = (
                f"ALTER COLUMN {sql.quote(name)} TYPE {kind}" for name, kind in changed.items()
            )
            statements.append(f"ALTER TABLE {table.qualified} {', '.join(retypes)}")
        if any(key.name in changed for key in table.keys):
            ids = (f"{column.name} = {sql.render(column.element)}" for column in table.ids())
            statements.append(f"UPDATE {table.qualified} SET {', '.join(ids)}")
    session.script(*statements)
    return bool(statements)


def _has_widened(wanted: Tables, layout: Layout) -> bool:
    assert layout.table
    before, now = layout.table.columns, wanted.plan.table.columns
    return any(
        before[name].base_type in _INTEGERS and now[name].base_type in _WIDER
        for name in before.keys() & now.keys()
    )


def _can_cast(had: str, wanted: str) -> bool:
    if had.endswith("[]") and wanted.endswith("[]"):
        had, wanted = had[:-2], wanted[:-2]
    return had in _NUMBERS and wanted in _NUMBERS[_NUMBERS.index(had) :]
