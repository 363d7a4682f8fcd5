"""Reading a group of any size in bounded memory, for a state that ships whole rows to Python.

Such a level's rows are also grouped by `piece_terms`. `in_portions` then joins a cell's pieces up
to a fixed size, each portion is finished by itself, and `whole` joins the small results.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Level
from transformd.aggregations.core.states import Parts
from transformd.sql import Expr, Select

PORTION_BYTES = 8 * 2**20

# What a scan reads in a moment. SQL has no row number that `GROUP BY` could use on any source.
_MOMENT = sql.raw("date_bin('50 ms', clock_timestamp(), 'epoch')")


def piece_terms(level: Level) -> list[Expr]:
    """What to add to the `GROUP BY` over source rows. Mostly nothing."""
    return [_MOMENT] if _bulky(level) else []


def in_portions(pieces: sa.FromClause, columns: Sequence[str], level: Level) -> Select:
    """`columns` are the level's states, and whatever tells its cells apart."""
    keys = [sql.ref(name) for name in columns if name not in level.slots]
    sizes = [sa.func.coalesce(sa.func.length(sql.ref(name)), 0) for name in _bulky(level)]
    so_far = sa.func.sum(sum(sizes[1:], sizes[0])).over(partition_by=keys, rows=(None, 0))
    portion = sql.label(sql.op(so_far, "/", sql.literal(PORTION_BYTES)), "_portion")
    numbered = sa.select(*map(sql.ref, columns), portion).select_from(pieces)
    return whole(numbered.subquery("_numbered"), columns, level).group_by(sql.ref("_portion"))


def whole(parts: sa.FromClause, columns: Sequence[str], level: Level) -> Select:
    combined = {
        name: sql.cast(slot.state.combine(Parts(sql.ref(name))), slot.state.sql_type)
        for name, slot in level.slots.items()
    }
    return (
        sa.select(*(sql.label(combined.get(name, sql.ref(name)), name) for name in columns))
        .select_from(parts)
        .group_by(*(sql.ref(name) for name in columns if name not in combined))
    )


def _bulky(level: Level) -> list[str]:
    return [name for name, slot in level.slots.items() if slot.state.ships_rows]
