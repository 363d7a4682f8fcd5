"""A part of a rollup, and its form as parameters."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from transformd.compiler.statement import Parameters
from transformd.time.instants import to_sql_text
from transformd.time.ranges import NOTHING, Ranges

CellId = tuple[int, bytes]
"""A date bucket's start, and the identity of the other keys."""
KeyTexts = tuple[str | None, ...]

MOST_LISTED = 20_000
"""Past this many cells, a selection names their buckets instead, which bounds its memory."""


@dataclass
class Selection:
    buckets: Ranges = NOTHING
    """Whole buckets."""
    cells: dict[CellId, KeyTexts] = field(default_factory=dict)
    """Single cells, with their keys if they are to be looked for in the source."""

    def __bool__(self) -> bool:
        return bool(self.buckets or self.cells)

    def add(self, other: "Selection") -> None:
        self.buckets |= other.buckets
        self.cells.update(other.cells)

    def within(self, allowed: Ranges) -> "Selection":
        """Cut to `allowed`, and without cells that a whole bucket covers."""
        buckets = self.buckets & allowed
        starts = {start for start, _ in self.cells}
        kept = {start for start in starts if start in allowed and start not in buckets}
        return Selection(buckets, {c: keys for c, keys in self.cells.items() if c[0] in kept})


def times_text(times: Iterable[int]) -> str:
    return "{" + ",".join([f'"{to_sql_text(time)}"' for time in times]) + "}"


def cell_parameters(cells: Iterable[CellId]) -> Parameters:
    ordered = sorted(cells)
    ids = ",".join([f"\\\\x{identity.hex()}" for _, identity in ordered])
    return {"cell_buckets": times_text(start for start, _ in ordered), "cell_ids": "{" + ids + "}"}


def range_parameters(ranges: Ranges) -> Parameters:
    return {
        "range_starts": times_text(start for start, _ in ranges),
        "range_ends": times_text(end for _, end in ranges),
    }
