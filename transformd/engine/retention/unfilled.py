"""The buckets in which an added aggregation is NULL, because their rows may be gone.

They are those that had aged when it was added, and any that age before a build has filled them.
"""

from dataclasses import replace

from transformd.progress.history import History
from transformd.progress.record import Record
from transformd.store.definitions import Layout
from transformd.store.transactions import Outdated
from transformd.time.instants import EARLIEST
from transformd.time.ranges import NOTHING, Ranges


def begin(layout: Layout, names: list[str], history: History) -> Ranges:
    """Note added columns and states. Gives the buckets to fill."""
    first = history.kept_before
    if first > EARLIEST:
        layout.filled_from.update(dict.fromkeys(names, first))
    if history.progress.backfill.is_built:
        layout.filling += names
    return history.live - Ranges.between(EARLIEST, first)


def update(layout: Layout, record: Record, history: History) -> Ranges:
    """Widen the gaps by buckets that aged unfilled. Gives those, which must be published again."""
    progress, first = record.progress, history.kept_before
    start = min((layout.filled_from.get(name, EARLIEST) for name in layout.filling), default=first)
    aged = Ranges.between(start, first)
    if aged & ((progress.pending - progress.backfill.forced) | progress.brake.held):
        layout.filled_from.update(dict.fromkeys(layout.filling, first))
    else:
        aged = NOTHING
    if _is_filled(record):
        layout.filling = []
    return aged


def narrowed(layout: Layout, history: History) -> Layout:
    """Without the part of each gap, from its end back, that a forced rebuild is about to fill."""
    forced, filled_from = history.progress.backfill.forced, {}
    for name, first in layout.filled_from.items():
        if left := Ranges.between(EARLIEST, first) - forced - history.dropped:
            filled_from[name] = left.end
    return replace(layout, filled_from=filled_from)


def check(layout: Layout, record: Record) -> None:
    """For each poll: have `update` run once more, before a checkpoint seals what was filled last."""
    if layout.filling and _is_filled(record):
        raise Outdated


def _is_filled(record: Record) -> bool:
    return not record.unbuilt and not record.progress.brake.held
