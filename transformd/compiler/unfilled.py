"""What a parent lacks in its sealed buckets, its child lacks in every bucket that holds one."""

from collections.abc import Iterator

from transformd.aggregations.core.levels import ROW_COUNT, StateColumn
from transformd.compiler.chain import ChainReading
from transformd.compiler.publishing import Publishing
from transformd.compiler.shifting import looking_back_at
from transformd.time.instants import EARLIEST, FOREVER
from transformd.time.ranges import NOTHING, Ranges


def inherit_unfilled(
    reading: ChainReading, publishing: Publishing, filled_from: dict[str, int], sealed_before: int
) -> Ranges:
    """Update a child's `filled_from`. Gives the times that its parent has filled since, by force."""
    had = dict(filled_from)
    kept = ((name, min(first, sealed_before)) for name, first in had.items())
    filled_from.clear()
    for name, first in (*kept, *_inherited(reading, publishing)):
        if first > filled_from.get(name, EARLIEST):
            filled_from[name] = first
    filled = NOTHING
    for name, first in had.items():
        filled |= Ranges.between(filled_from.get(name, EARLIEST), first)
    return filled


def _inherited(reading: ChainReading, publishing: Publishing) -> Iterator[tuple[str, int]]:
    bucketing = reading.plan.bucketing

    def start(first: int) -> int:
        return bucketing.rounding.ceil(first) if bucketing else FOREVER

    for level, derivation in reading.derivations.items():
        for state, first in derivation.filled_from.items():
            yield f"{publishing.tables[level].name}.{state}", start(first)
            seen_from = looking_back_at(level, first) if first < FOREVER else first
            counts_rows = level is reading.plan.root and state == ROW_COUNT
            for column in publishing.columns:
                if not column.key and (counts_rows or StateColumn(level, state) in column.states):
                    yield column.name, start(max(first, seen_from))
