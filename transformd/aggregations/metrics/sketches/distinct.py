"""HyperLogLog over 32-bit hashes, with 2**14 registers: a standard error of 0.81%.

Up to 3,000 hashes are kept as they are, so a small count is wrong only if two of them collide.
The estimator is Otmar Ertl's improved one, which needs no table of corrections.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from transformd.aggregations.core.frames import frame, frames, lone_frame

Array = NDArray[Any]

_RAW, _SPARSE, _DENSE = b"h", b"s", b"d"
_LETTERS = (_RAW, _SPARSE, _DENSE)
_HASH = np.dtype(">u4")
_MOST_SPARSE = 3000
_MOST_SPARSE_BYTES = _MOST_SPARSE * _HASH.itemsize
_REGISTERS = 2**14
_RANK_BITS = 18
_PACKED_BYTES = _REGISTERS // 2
_MOST_PACKED = 15
_HASHES_AT_A_TIME = 2**14


def compact(cells: Sequence[bytes | None]) -> list[bytes | None]:
    """One frame for each cell. Equal sets give equal bytes."""
    result, small = list(cells), dict[int, bytes | memoryview]()
    for cell, data in enumerate(cells):
        lone = lone_frame(data)
        if lone and lone[0] == _RAW and len(lone[1]) <= _MOST_SPARSE_BYTES:
            small[cell] = lone[1]
            continue
        found = frames(data, _LETTERS)
        raw, sparse, dense = (found.get((letter, 1), ()) for letter in _LETTERS)
        if not raw and len(sparse) + len(dense) <= 1:
            continue
        packed = [payload[:_PACKED_BYTES] for payload in dense]
        hashes = b"".join([*raw, *sparse, *(payload[_PACKED_BYTES:] for payload in dense)])
        if packed or len(hashes) > _MOST_SPARSE_BYTES:
            result[cell] = _compact_large(packed, np.frombuffer(hashes, _HASH))
        else:
            small[cell] = hashes
    for cell, hashes in zip(small, _without_repeats(list(small.values())), strict=True):
        result[cell] = frame(_SPARSE, hashes)
    return result


def estimate(data: bytes | None) -> int | None:
    """From what `compact` gave."""
    if (lone := lone_frame(data)) is None:
        return None
    letter, payload = lone
    if letter == _SPARSE:
        return len(payload) // _HASH.itemsize
    shares = [count / _REGISTERS for count in _tally(payload)]
    total = _tau(1 - shares[-1])
    for share in shares[-2:0:-1]:
        total = (total + share) / 2
    total = max(total + _sigma(shares[0]), 2**-32)
    return max(round(_REGISTERS / (2 * math.log(2) * total)), _MOST_SPARSE + 1)


def _tally(dense: memoryview) -> list[int]:
    """How many registers hold each rank."""
    packed = np.frombuffer(dense[:_PACKED_BYTES], np.uint8)
    pairs = np.bincount(packed, minlength=256).reshape(16, 16)
    counts: list[int] = (pairs.sum(axis=0) + pairs.sum(axis=1)).tolist()
    counts += [0] * (_RANK_BITS + 1 - _MOST_PACKED)
    for large in np.frombuffer(dense[_PACKED_BYTES:], _HASH).tolist():
        counts[_MOST_PACKED] -= 1
        counts[_RANK_BITS + 1 - (large % 2**_RANK_BITS).bit_length()] += 1
    return counts


def _without_repeats(lists: list[bytes | memoryview]) -> list[bytes]:
    """Sorts many short lists of hashes at once."""
    cells = np.arange(len(lists) + 1) << 32
    sizes = np.array([len(hashes) // _HASH.itemsize for hashes in lists], np.int64)
    marked = _distinct(np.repeat(cells[:-1], sizes) | np.frombuffer(b"".join(lists), _HASH))
    data = marked.astype(_HASH).tobytes()
    bounds = (np.searchsorted(marked, cells) * _HASH.itemsize).tolist()
    return [data[bounds[index] : bounds[index + 1]] for index in range(len(lists))]


def _compact_large(packed: list[memoryview], hashes: Array) -> bytes:
    if not packed and (few := _if_few(hashes)) is not None:
        return frame(_SPARSE, few.astype(_HASH).tobytes())
    registers = _registers(packed, hashes)
    # The rare register that outgrows its four bits follows, as a hash that would set it.
    large = np.flatnonzero(registers > _MOST_PACKED)
    rest = large << _RANK_BITS | 2**_RANK_BITS >> registers[large].astype(np.int64)
    high, low = np.minimum(registers, _MOST_PACKED).reshape(2, -1)
    return frame(_DENSE, (high << 4 | low).tobytes() + rest.astype(_HASH).tobytes())


def _if_few(hashes: Array) -> Array | None:
    """The distinct hashes, unless they are too many to keep. That mostly shows early."""
    found, start, step = np.empty(0, np.uint32), 0, _MOST_SPARSE * 4 // 3
    while start < len(hashes) and len(found) <= _MOST_SPARSE:
        found = _distinct(np.concatenate([found, hashes[start : start + step]], dtype=np.uint32))
        start, step = start + step, _HASHES_AT_A_TIME
    return found if len(found) <= _MOST_SPARSE else None


def _distinct(numbers: Array) -> Array:
    """Sorting is several times as fast as `np.unique`."""
    ordered, is_new = np.sort(numbers), np.ones(len(numbers), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


def _registers(packed: list[memoryview], hashes: Array) -> Array:
    """A hash's top bits pick a register, which holds the most leading zeros of the rest, plus 1."""
    registers = np.zeros(_REGISTERS, np.uint8)
    if packed:
        pairs = np.frombuffer(b"".join(packed), np.uint8).reshape(len(packed), -1)
        registers = np.concatenate([pairs.max(axis=0) >> 4, (pairs & 15).max(axis=0)])
    if not len(hashes):
        return registers
    least = np.full(_REGISTERS, 2**_RANK_BITS, np.uint32)
    for start in range(0, len(hashes), _HASHES_AT_A_TIME):
        some = hashes[start : start + _HASHES_AT_A_TIME].astype(np.uint32)
        np.minimum.at(least, (some >> _RANK_BITS).astype(np.intp), some & 2**_RANK_BITS - 1)
    lengths = np.frexp(least.astype(np.float32))[1]
    return np.maximum(registers, (_RANK_BITS + 1 - lengths).astype(np.uint8))


def _sigma(share: float) -> float:
    """Ertl's term for the registers that are empty."""
    return share + sum(share ** (2**k) * 2 ** (k - 1) for k in range(1, 24))


def _tau(share: float) -> float:
    """Ertl's term for the registers that are full. `share` is that of the others."""
    series = sum((1 - share ** (0.5**k)) ** 2 * 0.5**k for k in range(1, 54)) if share < 1 else 0
    return float(1 - share - series) / 3
