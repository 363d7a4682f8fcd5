"""Whether the buckets of one rounding are whole numbers of another's."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from transformd.time.instants import DAY, month_start
from transformd.time.rounding import Rounding

_FROM, _UNTIL = month_start((2000 - 1970) * 12), month_start((2060 - 1970) * 12)
_SAMPLES = 64


@lru_cache(maxsize=256)
def first_cut(coarse: Rounding, fine: Rounding) -> int | None:
    """A start of `coarse` that falls inside a bucket of `fine`, if there is one.

    Grids repeat, so a run of starts and those around each clock change stand for all. Old zone
    rules, such as local mean times, are left out: they would rule out almost every zone.
    """
    if coarse.signature == fine.signature:
        return None
    return next(
        (start for start in _telling_starts(coarse, fine) if fine.floor(start) != start), None
    )


def survives(rounding: Rounding, move: Callable[[int], int]) -> bool:
    """Whether moving times keeps the rows of each bucket together."""
    return all(
        rounding.floor(move(rounding.next(start) - 1)) == move(start)
        for start in _telling_starts(rounding, rounding)
    )


def _telling_starts(coarse: Rounding, fine: Rounding) -> Iterator[int]:
    start = coarse.floor(_UNTIL - 30 * 365 * DAY)
    for _ in range(_SAMPLES):
        yield (start := coarse.next(start))
    for change in {*coarse.zone.starts, *fine.zone.starts}:
        if _FROM <= change < _UNTIL:
            start = coarse.floor(change + coarse.offset - 1)
            for _ in range(3):
                yield start
                start = coarse.next(start)
