"""Which changes of a column's type the stored cells can follow, so that history stays.

Others, such as `integer` to `bigint`, change no stored type and need nothing.
"""

from transformd.expressions.types import Table, Type
from transformd.store.definitions import Layout

_INTEGERS, _WIDER = ("int2", "int4", "int8"), ("numeric", "float4", "float8")
# Each can be cast to those after it.
_NUMBERS = (Type.INTEGER.value, Type.NUMERIC.value, Type.FLOAT.value)


def has_widened(stored: Layout, table: Table) -> bool:
    assert stored.table
    before, now = stored.table.columns, table.columns
    return any(
        (before[name].base_type in _INTEGERS and now[name].base_type in _WIDER)
        # A query's columns take their types from the source's, to the last digit of a `varchar`.
        or (table.select and before[name].declared_type != now[name].declared_type)
        for name in before.keys() & now.keys()
    )


def can_cast(had: str, wanted: str) -> bool:
    if had.endswith("[]") and wanted.endswith("[]"):
        had, wanted = had[:-2], wanted[:-2]
    return had == wanted or (had in _NUMBERS and wanted in _NUMBERS[_NUMBERS.index(had) :])
