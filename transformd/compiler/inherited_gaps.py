"""What a parent lacks in its sealed buckets, its child lacks in every bucket that holds one."""

from collections.abc import Iterator

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, Level
from transformd.compiler.chain import ChainReading
from transformd.compiler.publishing import Publishing
from transformd.compiler.shifting import looking_back_at
from transformd.time.instants import EARLIEST, FOREVER
from transformd.time.ranges import NOTHING, Ranges


def follow_gaps(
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
            for name in _columns_reading(publishing, level, state):
                yield name, start(max(first, seen_from))


def _columns_reading(publishing: Publishing, level: Level, state: str) -> Iterator[str]:
    """Levels share their states' names, but a column names the table of each inner one it reads."""
    plan = publishing.plan
    outer = plan.grain.levels.values()
    for column in publishing.columns:
        text = sql.render(column.output.sql)
        inner = [other for other, table in publishing.tables.items() if table.name in text]
        if level in outer:
            reads = state in text and not any(state in other.slots for other in inner)
            reads = level is plan.root if state == ROW_COUNT else reads
        else:
            reads = level in inner and (state == ROW_COUNT or state in text)
        if reads and column.key is None:
            yield column.name
