"""Ordinary reasons for which only old buckets lose rows."""

from collections import Counter
from functools import partial
from itertools import accumulate

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.compiler.reading import Read
from transformd.compiler.selection import Selection, range_parameters
from transformd.compiler.storage import ID
from transformd.engine.retention.census import Census
from transformd.engine.retention.purges import Purge, Stretch
from transformd.engine.storage.cells import CellWriter
from transformd.time.instants import DAY, FOREVER
from transformd.time.ranges import Ranges

_MOST_GROUPS = 10_000


def explain(cells: CellWriter, census: Census, purge: Purge, newest: Stretch) -> bool:
    return (
        _was_a_burst(census, purge)
        or _left_the_filter(cells, purge.first, newest)
        or _groups_are_gone(cells, purge.first, newest)
    )


def _was_a_burst(census: Census, purge: Purge) -> bool:
    """A bad import is deleted from a small table, whose older rows only look like strays beside it."""
    burst = Stretch.of(bucket for bucket in purge.reached if bucket.lost)
    if not burst.lost or burst.buckets.end - burst.buckets.start > 2 * DAY:
        return False
    older = census.stored(census.watched & Ranges.before(burst.buckets.start))
    newer = census.stored(census.watched & Ranges.between(burst.buckets.end, FOREVER))
    totals = accumulate(rows for _, rows in newer)
    return any(older) and all(total < burst.lost + purge.followed for total in totals)


def _left_the_filter(cells: CellWriter, old: Stretch, newest: Stretch) -> bool:
    """The rows are still there, as when old tickets leave a rollup of the open ones."""
    old_rows, new_rows = (
        sum(cells.source.raw_rows(cells.tx.source, each.buckets).values()) for each in (old, newest)
    )
    # The share of the rows that the transform counted, going by the newest.
    counted = max(newest.has, min(newest.had, new_rows)) / max(new_rows, 1)
    if cells.history.progress.brake.marked_at < cells.tables.layout.upgraded_at + DAY:
        counted = 1  # the filter has changed its meaning, so the newest say nothing of the others
    return old_rows > old.has and old_rows * counted >= old.had - old.lost / 2


def _groups_are_gone(cells: CellWriter, old: Stretch, newest: Stretch) -> bool:
    """A customer who left some time ago is deleted. The groups that a purge thins have newer rows."""
    if old.share_lost > 0.75:
        return False
    root, kept = cells.tables.root, _in_source(cells, old.buckets)
    query = cells.tables.statement(
        "stored groups", lambda: _largest_groups(root.selected(listed=False, by=root.origin))
    )
    had: dict[bytes, int] = dict(cells.tx.dest.run(query, range_parameters(old.buckets)))
    if len(living := _in_source(cells, newest.buckets)) >= _MOST_GROUPS:
        return False
    lost = {group: rows - kept.get(group, 0) for group, rows in had.items()}
    if not (total := sum(rows for rows in lost.values() if rows > 0)):
        return cells.history.progress.brake.has_alibi  # these cells have followed already
    return sum(max(lost.get(group, 0), 0) for group in living) <= total / 100


def _in_source(cells: CellWriter, buckets: Ranges) -> dict[bytes, int]:
    reading, groups = cells.source.reading, Counter[bytes]()

    def build(read: Read) -> sql.Select:
        return _largest_groups(reading.deltas(cells.tables.root, read))

    for read in reading.passes(Selection(buckets), cells.history.progress.frontier):
        query = cells.tables.statement(("source groups", read.read), partial(build, read.read))
        groups.update(dict(cells.tx.source.run(query, read.parameters)))
    return groups


def _largest_groups(cells: sql.Select) -> sql.Select:
    rows = sql.cast(sa.func.sum(sql.ref(ROW_COUNT)), "bigint")
    groups = (
        sa.select(sql.ref(ID), rows).select_from(cells.subquery("_cells")).group_by(sql.ref(ID))
    )
    return groups.order_by(rows.desc()).limit(sql.literal(_MOST_GROUPS))
