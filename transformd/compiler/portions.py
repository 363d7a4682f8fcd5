"""Reading a group of any size in bounded memory, for a state that ships whole rows to Python.

`GroupBy.of_rows` gives such a group in many parts. `in_portions` joins those up to a fixed size,
each portion is finished by itself, and the small results are combined.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Level
from transformd.compiler.grouping import GroupBy
from transformd.sql import Select

PORTION_BYTES = 8 * 2**20


def in_portions(pieces: sa.FromClause, columns: Sequence[str], level: Level) -> Select:
    """`columns` are the level's states, and whatever tells its cells apart."""
    keys = [sql.ref(name) for name in columns if name not in level.slots]
    sizes = [sa.func.coalesce(sa.func.length(sql.ref(name)), 0) for name in bulky(level)]
    so_far = sa.func.sum(sum(sizes[1:], sizes[0])).over(partition_by=keys, rows=(None, 0))
    portion = sql.label(sql.op(so_far, "/", sql.literal(PORTION_BYTES)), "_portion")
    numbered = sa.select(*map(sql.ref, columns), portion).select_from(pieces)
    cells = GroupBy.of_parts(level, numbered.subquery("_numbered"), columns)
    return cells.select().group_by(sql.ref("_portion"))


def bulky(level: Level) -> list[str]:
    return [name for name, slot in level.slots.items() if slot.state.ships_rows]
