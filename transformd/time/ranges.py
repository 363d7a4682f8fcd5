"""Sets of instants. Every range includes its start and excludes its end."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from transformd.time.instants import EARLIEST, FOREVER, NO_TIME, to_iso, to_sql_text

Range = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Ranges:
    """Ascending ranges that neither touch nor overlap. Make one with `of` or `between`."""

    parts: tuple[Range, ...] = ()

    @staticmethod
    def of(ranges: Iterable[Range]) -> "Ranges":
        parts: list[Range] = []
        for start, end in sorted(ranges):
            if start >= end:
                continue
            if parts and start <= parts[-1][1]:
                parts[-1] = (parts[-1][0], max(parts[-1][1], end))
            else:
                parts.append((start, end))
        return Ranges(tuple(parts))

    @staticmethod
    def union(each: Iterable["Ranges"]) -> "Ranges":
        return Ranges.of(part for ranges in each for part in ranges)

    @staticmethod
    def between(start: int, end: int) -> "Ranges":
        return Ranges(((start, end),) if start < end else ())

    @staticmethod
    def before(end: int) -> "Ranges":
        """Without the bucket that has no time."""
        return Ranges.between(EARLIEST, end)

    def __iter__(self) -> Iterator[Range]:
        return iter(self.parts)

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __contains__(self, instant: int) -> bool:
        index = bisect_right(self.parts, (instant, FOREVER)) - 1
        return index >= 0 and instant < self.parts[index][1]

    def __or__(self, other: "Ranges") -> "Ranges":
        if self.parts and other.parts:
            return Ranges.of(self.parts + other.parts)
        return self if self.parts else other

    def __invert__(self) -> "Ranges":
        return EVERYTHING - self

    def __and__(self, other: "Ranges") -> "Ranges":
        return self if other.parts == EVERYTHING.parts else self - (self - other)

    def __sub__(self, other: "Ranges") -> "Ranges":
        if not (self.parts and other.parts):
            return self
        left, cuts, index = [], other.parts, 0
        for start, end in self.parts:
            while index < len(cuts) and cuts[index][0] < end:
                if cuts[index][0] > start:
                    left.append((start, cuts[index][0]))
                start = max(start, cuts[index][1])
                if start > end:
                    break  # this cut may reach into the next range
                index += 1
            if start < end:
                left.append((start, end))
        return Ranges(tuple(left))

    @property
    def start(self) -> int:
        return self.parts[0][0]

    @property
    def end(self) -> int:
        return self.parts[-1][1]

    def to_sql_text(self) -> str:
        """As a `tstzmultirange`."""
        parts = (f'["{to_sql_text(start)}","{to_sql_text(end)}")' for start, end in self.parts)
        return "{" + ",".join(parts) + "}"

    def __str__(self) -> str:
        return ", ".join(f"{to_iso(start)} to {to_iso(end)}" for start, end in self.parts)


NOTHING = Ranges()
EVERYTHING = Ranges.between(NO_TIME, FOREVER)
TIMELESS = Ranges.between(NO_TIME, EARLIEST)
"""Stands for the one bucket of rows that have no usable time."""
