"""What a parent lacks in some of its buckets, its child lacks in every bucket that holds one."""

from collections.abc import Mapping

from transformd.aggregations.core.levels import Level
from transformd.compiler.chain import ChainReading
from transformd.compiler.reading import Reading
from transformd.compiler.storage import CellTable
from transformd.time.ranges import EVERYTHING, Ranges


def inherited(reading: Reading, tables: Mapping[Level, CellTable]) -> dict[str, Ranges]:
    """As `Layout.unfilled`: where states and keys can't be read from the source."""
    if not isinstance(reading, ChainReading):
        return {}
    bucketing = reading.plan.bucketing
    return {
        tables[level].path(name): bucketing.rounding.cover(gap) if bucketing else EVERYTHING
        for level, derivation in reading.derivations.items()
        for name, gap in derivation.unfilled.items()
    }
