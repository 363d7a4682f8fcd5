"""DDSketch: counts of values in bins that are under 2% wide, so that their middles are within 1%.

A bin follows from the top three bytes of a float by whole-number arithmetic. So it is the same on
every machine, and a removed value leaves the very bin that it entered. Each power of two is a
*page* of 36 bins, and only pages with some count are stored.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from transformd.aggregations.core.frames import frame, frames, lone_frame

Array = NDArray[Any]

_BINS = 36
_STEPS = 2**12  # the part of the mantissa that is in three bytes
_BOUNDS = np.ceil(_STEPS * 2 ** (np.arange(_BINS + 1) / _BINS)).astype(np.int64)
_BIN_OF_STEP = np.repeat(np.arange(_BINS), np.diff(_BOUNDS))
# Bins are numbered in the order of their values, with 0 for zero. NaN is last, as in PostgreSQL.
_INFINITY = 2047 * _BINS
_NAN = _INFINITY + 1
_PAGES = 2**12
_ZERO_PAGE = _PAGES // 2

_RAW = b"v"
_RECORDS = {
    _RAW: np.dtype([("top", ">u2"), ("rest", "u1")]),
    **{
        str(width).encode(): np.dtype([("page", "<u2"), ("counts", f"<u{width}", _BINS)])
        for width in (1, 2, 4, 8)
    },
}
_BYTES_AT_A_TIME = 2**18


@dataclass(frozen=True)
class _Pages:
    ids: Array
    """The cell's position times `_PAGES`, plus the page."""
    counts: Array

    def summed(self) -> "_Pages":
        """With each id once, in order."""
        if (np.diff(self.ids) > 0).all():  # as they are once compacted
            return _Pages(self.ids, self.counts.astype(np.int64))
        order = np.argsort(self.ids, kind="stable")
        ids = self.ids[order]
        starts = _starts(ids)
        return _Pages(
            ids[starts], np.add.reduceat(self.counts.take(order, 0), starts, dtype=np.int64)
        )


def compact(cells: Sequence[bytes | None]) -> list[bytes | None]:
    """One frame for each cell, with the narrowest counts that will do. Equal sets give equal bytes."""
    pages, result = _read(cells), list[bytes | None]([None] * len(cells))
    largest = pages.counts.max(axis=1)
    ids, counts, largest = pages.ids[largest > 0], pages.counts[largest > 0], largest[largest > 0]
    starts = _starts(ids // _PAGES)
    powers = np.searchsorted([2**8, 2**16, 2**32], np.maximum.reduceat(largest, starts), "right")
    packed = {}
    for power in set(powers.tolist()):
        letter = str(2**power).encode()
        records = np.empty(len(ids), _RECORDS[letter])
        records["page"], records["counts"] = ids % _PAGES, np.maximum(counts, 0)
        packed[power] = letter, records.tobytes(), records.itemsize
    spans = np.column_stack(
        [ids[starts] // _PAGES, starts, np.append(starts, len(ids))[1:], powers]
    )
    for cell, start, end, power in spans.tolist():
        letter, data, size = packed[power]
        result[cell] = frame(letter, data[start * size : end * size])
    return result


def quantiles(
    cells: Sequence[bytes | None],
    fractions: Sequence[float],
    nearest_zero: Sequence[tuple[float | None, float | None]],
    *,
    whole: bool,
) -> list[list[float] | None]:
    """As `percentile_cont` would give them, if each value were the middle of its bin.

    Between a negative and a positive value, the small errors of the two could dwarf the result.
    So there each cell's `nearest_zero` stand in for them, where they are neither None nor 0.
    """
    owners, values, counts = _bins(cells, whole=whole)
    starts, reached = _starts(owners), np.cumsum(counts)
    before, sizes = (reached - counts)[starts, None], np.add.reduceat(counts, starts)[:, None]
    places = np.array(fractions) * (sizes - 1)
    low, high = (
        values[np.searchsorted(reached, before + side(places).astype(np.int64), "right")]
        for side in (np.floor, np.ceil)
    )
    exact = np.array(nearest_zero, dtype=float).reshape(-1, 2)[owners[starts]]
    straddles = (low < 0) & (high > 0)
    low = np.where(straddles & (exact[:, :1] < 0), exact[:, :1], low)
    high = np.where(straddles & (exact[:, 1:] > 0), exact[:, 1:], high)
    with np.errstate(all="ignore"):
        found = np.where(places % 1 == 0, low, low + places % 1 * (high - low))
    return _for_each_cell(len(cells), owners[starts], found)


def ranks(
    cells: Sequence[bytes | None], limits: Sequence[float], *, whole: bool
) -> list[list[float] | None]:
    """The percentage of values in the bins whose middles are at or below each limit."""
    owners, values, counts = _bins(cells, whole=whole)
    starts = _starts(owners)
    below = [np.add.reduceat(counts * (values <= limit), starts) for limit in limits]
    found = 100 * np.array(below) / np.add.reduceat(counts, starts)
    return _for_each_cell(len(cells), owners[starts], found.T)


def _for_each_cell(count: int, owners: Array, rows: Array) -> list[list[float] | None]:
    by_cell = dict(zip(owners.tolist(), rows.tolist(), strict=True))
    return [by_cell.get(cell) for cell in range(count)]


def _bins(cells: Sequence[bytes | None], *, whole: bool) -> tuple[Array, Array, Array]:
    """Of each bin in use, in order: its cell, the value that stands for it, and its count."""
    pages = _read(cells)
    rows, slots = np.nonzero(pages.counts > 0)
    owners, page = np.divmod(pages.ids[rows], _PAGES)
    numbers = (page - _ZERO_PAGE) * _BINS + slots
    exponents, bins = np.divmod(np.abs(numbers), _BINS)
    low, high, scale = _BOUNDS[bins], _BOUNDS[bins + 1], (exponents - 1023 - 12).astype(np.int32)
    with np.errstate(all="ignore"):
        middles = np.ldexp(2 * low * high / (low + high), scale)
        if whole:  # small whole numbers have a bin each
            first, beyond = (np.ceil(np.ldexp(bound.astype(float), scale)) for bound in (low, high))
            middles = np.where(beyond - first == 1, first, middles)
        values = np.where(numbers == _NAN, np.nan, np.sign(numbers) * middles)
    return owners, values, pages.counts[rows, slots]


def _read(cells: Sequence[bytes | None]) -> _Pages:
    found = [_Pages(np.empty(0, np.int64), np.empty((0, _BINS), np.int64))]
    for letter, sign, owners, records in _records(cells):
        if letter == _RAW:
            pages = _tally(owners, records)
        else:
            pages = _Pages(owners * _PAGES + records["page"], records["counts"]).summed()
        found.append(_Pages(pages.ids, pages.counts * sign))
    if len(found) <= 2:
        return found[-1]
    ids, counts = zip(*((pages.ids, pages.counts) for pages in found), strict=True)
    return _Pages(np.concatenate(ids), np.concatenate(counts)).summed()


def _records(cells: Sequence[bytes | None]) -> Iterator[tuple[bytes, int, Array, Array]]:
    """Records of one letter and sign with their cells, few enough at a time to bound the memory."""
    alike = defaultdict(list)
    for cell, data in enumerate(cells):
        if (lone := lone_frame(data)) and lone[0] in _RECORDS:
            alike[lone[0], 1].append((cell, lone[1]))
        else:
            for sort, pieces in frames(data, _RECORDS).items():
                alike[sort].append((cell, memoryview(b"".join(pieces))))
    for (letter, sign), found in alike.items():
        positions, payloads = zip(*found, strict=True)
        kind = _RECORDS[letter]
        records = np.frombuffer(b"".join(payloads), kind)
        bounds = np.cumsum([0, *map(len, payloads)]) // kind.itemsize
        step, owners = _BYTES_AT_A_TIME // kind.itemsize, np.array(positions)
        for start in range(0, len(records), step):
            lengths = np.diff(np.clip(bounds, start, start + step))
            yield letter, sign, np.repeat(owners, lengths), records[start : start + step]


def _tally(owners: Array, records: Array) -> _Pages:
    top = records["top"].astype(np.int64)
    exponents, steps = top >> 4 & 2047, (top & 15) << 8 | records["rest"]
    numbers = np.where(exponents == 0, 0, exponents * _BINS + _BIN_OF_STEP[steps])
    numbers = np.where(numbers > _INFINITY, _NAN, np.where(top >> 15, -numbers, numbers))
    places = np.sort((owners * _PAGES + _ZERO_PAGE) * _BINS + numbers)
    firsts = _starts(places)
    ids, slots = np.divmod(places[firsts], _BINS)
    distinct = ids[_starts(ids)]
    counts = np.zeros((len(distinct), _BINS), np.int64)
    counts[np.searchsorted(distinct, ids), slots] = np.diff(firsts, append=len(places))
    return _Pages(distinct, counts)


def _starts(ordered: Array) -> Array:
    """Where each run of equal numbers starts. None of them is negative."""
    return np.flatnonzero(np.diff(ordered, prepend=-1))
