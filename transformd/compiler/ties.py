"""When a cell loses its minimum or maximum, another of its rows often has the same value.

Finding one takes a glance at the start of the bucket, where a rebuild would read all of it.
"""

from collections.abc import Mapping

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.compiler.reading import Form, Read, Reading
from transformd.compiler.storage import BUCKET, STALE, CellTable
from transformd.sql import Expr, Select
from transformd.time.instants import interval_sql

_MOST_ROWS = 100_000
"""That one merge looks through, for all its cells together."""
_MOST_FOR_A_CELL = 10_000


def may_tie(table: CellTable) -> list[str]:
    """The states for which a tied row is worth looking for."""
    slots = {} if table.level.shifts else table.level.slots
    return [name for name, slot in slots.items() if slot.state.may_tie]


def unless_tied(
    reading: Reading, table: CellTable, outcome: Select, doubts: Mapping[str, Expr]
) -> Select:
    """An outcome in which a cell is also stale if a state is in doubt, and no row attains it."""
    in_doubt = sa.func.count(sa.case((sql.any_of(doubts.values()), sa.true()))).over()
    flags = (sql.label(test.is_(True), f"_doubts_{name}") for name, test in doubts.items())
    merged = outcome.add_columns(*flags, sql.label(in_doubt, "_in_doubt"))
    untied = (
        sa.and_(_merged(f"_doubts_{name}"), sa.not_(_has_tie(reading, table, name)))
        for name in doubts
    )
    stale = sa.or_(_merged(STALE), sa.and_(_merged(ROW_COUNT) > 0, sql.any_of(untied)))
    names = outcome.selected_columns.keys()
    columns = (sql.label(stale if name == STALE else _merged(name), name) for name in names)
    return sa.select(*columns).select_from(merged.offset(sql.raw("0")).subquery("_merged"))


def _has_tie(reading: Reading, table: CellTable, name: str) -> Expr:
    bucketing, slot = reading.plan.bucketing, table.level.slots[name]
    assert bucketing
    rows, start = reading.rows(table.level, Read(Form.SEEK)), _merged(BUCKET)
    ids = (each.element == _merged(each.name) for each in table.ids(rows.keys))
    is_tied = sql.all_of([slot.state.attains(_merged(name)), *ids, reading.rounded_time() == start])
    # No condition is in the WHERE, so that the limit counts every row that is read.
    counts = sql.all_of([*rows.conditions, *(condition.sql for condition in slot.filters)])
    share = sql.op(
        sql.literal(_MOST_ROWS), "/", sa.func.greatest(_merged("_in_doubt"), sql.literal(1))
    )
    first_rows = (
        sa.select(sql.label(sa.case((counts, is_tied)), "_is_tied"))
        .select_from(rows.relation)
        .where(bucketing.column.within(start, start + interval_sql(bucketing.rounding.longest)))
        .where(reading.before_frontier())
        .order_by(bucketing.column.native)
        .limit(sa.func.least(share, sql.literal(_MOST_FOR_A_CELL)))
    )
    return sa.exists().select_from(first_rows.subquery("_first")).where(sql.ref("_is_tied"))


def _merged(name: str) -> Expr:
    return sql.ref("_merged", name)
