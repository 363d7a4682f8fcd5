"""Fetching sketches a slice at a time, so that a group of any size fits in Python's memory.

Until it is compacted, a sketch holds a few bytes for each row, or each part, of its group.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.frames import HEADER, HEADER_BYTES, REMOVED, Framed, frame
from transformd.sql import Expr, Select

SLICE_BYTES = 2**20


def in_slices(cells: Select, sketches: Sequence[str]) -> Select:
    """A row for each slice of a cell, in order. A last column says whether more follow."""
    names, most = [column.name for column in cells.selected_columns], sql.literal(SLICE_BYTES)
    size, start = sql.ref("_size"), sql.ref("_start")
    longest = sa.func.greatest(*(sa.func.length(sql.ref(name)) for name in sketches), 1)
    # The fence has each sketch put together once, however many slices it has.
    repeated = sa.select(
        sql.raw("*"),
        sql.label(longest, "_size"),
        sql.label(sa.func.generate_series(1, longest, most), "_start"),
    ).select_from(cells.offset(sql.raw("0")).subquery("_whole"))

    def part(name: str) -> Expr:
        value = sql.ref(name)
        if name not in sketches:
            return value
        return sa.case((size > most, sa.func.substr(value, start, most)), else_=value)

    return sa.select(*map(part, names), size - start >= most).select_from(
        repeated.subquery("_slices")
    )


def rejoined(
    rows: Iterable[Sequence[Any]], sketches: Mapping[int, Framed]
) -> Iterator[Sequence[Any]]:
    """A row for each cell, from those of `in_slices`. `sketches` are by their place in a row."""
    growing: dict[int, _Growing] = {}
    for row in rows:
        if not (row[-1] or growing):
            yield row[:-1]
            continue
        growing = growing or {place: _Growing(state) for place, state in sketches.items()}
        for place, sketch in growing.items():
            sketch.take(row[place] or b"")
        if not row[-1]:
            yield [growing[at].whole if at in growing else v for at, v in enumerate(row[:-1])]
            growing = {}


@dataclass
class _Growing:
    state: Framed
    compacted: bytes = b""
    removed: bytes = b""
    """Kept for last, as no count can go below zero."""
    unfinished: bytes = b""
    """A frame that the last slice cut."""

    @property
    def whole(self) -> bytes | None:
        return self.compacted + self.removed or None

    def take(self, piece: bytes) -> None:
        added, start, data = [self.compacted], 0, self.unfinished + piece
        while start + HEADER_BYTES <= len(data):
            letter, length = HEADER.unpack_from(data, start)
            if (end := start + HEADER_BYTES + length) > len(data):
                break
            if letter == REMOVED:
                self.removed += data[start:end]
            else:
                added.append(data[start:end])
            start = end
        self.unfinished = data[start:]
        added.append(self._whole_records())
        self.compacted = self.state.compact([b"".join(added)])[0] or b""

    def _whole_records(self) -> bytes:
        """Takes a frame of its own off the front of an unfinished one, if that is of raw values."""
        assert self.state.raw_frame
        letter, width = self.state.raw_frame
        size = (len(self.unfinished) - HEADER_BYTES) // width * width
        if size <= 0 or not self.unfinished.startswith(letter):
            return b""
        length, payload = HEADER.unpack_from(self.unfinished)[1], self.unfinished[HEADER_BYTES:]
        self.unfinished = HEADER.pack(letter, length - size) + payload[size:]
        return frame(letter, payload[:size])
