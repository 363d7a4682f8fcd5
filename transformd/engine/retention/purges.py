"""What a purge looks like: the oldest buckets lose rows, and the newest do not. Pure functions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from transformd.time.instants import EARLIEST
from transformd.time.ranges import Ranges

MOST_ROWS = 10_000
"""A purge may take so many before the brake holds."""


@dataclass(frozen=True)
class Stretch:
    """Some buckets, with how many rows they had and have."""

    buckets: Ranges
    had: int
    has: int

    @classmethod
    def of(cls, parts: Iterable["Stretch"]) -> "Stretch":
        parts = list(parts)
        buckets = Ranges.union(part.buckets for part in parts)
        return cls(buckets, sum(p.had for p in parts), sum(p.had - p.lost for p in parts))

    @property
    def lost(self) -> int:
        return max(self.had - self.has, 0)

    @property
    def share_lost(self) -> float:
        return self.lost / max(self.had, 1)

    @property
    def is_emptied(self) -> bool:
        """But for a few rows."""
        return self.share_lost >= 0.98


@dataclass(frozen=True)
class Purge:
    first: Stretch
    """The oldest buckets that it has hit, which are enough to judge it by."""
    reached: list[Stretch]
    """Each bucket up to its end, with what that has yet to lose."""
    followed: int
    """The rows that the cells have lost to it already."""
    is_gradual: bool


def is_purged(old: Stretch, newest: Callable[[], Stretch]) -> bool:
    """A customer who is deleted across all time takes a like share of the newest rows."""
    if old.share_lost < 0.001:
        return False
    if old.is_emptied:
        return True
    new = newest()
    keeps_far_less = 4 * (1 - old.share_lost) <= 1 - new.share_lost
    return keeps_far_less or old.share_lost * new.had > 10 * (new.lost + 1)


def purged_run(
    oldest_first: Iterable[Stretch],
    newest: Callable[[], Stretch],
    *,
    patience: int = MOST_ROWS,
    thinned_before: int = EARLIEST,
) -> list[Stretch]:
    """The purged stretches from the oldest on, between which only a few rows were spared.

    It reads no further than `patience` spared rows, or than it takes to pass the limit. What
    earlier purges left behind, before `thinned_before`, counts as no row.
    """
    run: list[Stretch] = []
    lost = spared = length = 0
    for stretch in oldest_first:
        if is_purged(stretch, newest):
            run.append(stretch)
            lost += stretch.lost
            length = len(run) if spared <= lost / 10 else length
        elif stretch.buckets.end > thinned_before:
            spared += stretch.had
        if spared > patience or (lost > MOST_ROWS and length == len(run)):
            break
    return run[:length]


def extent(buckets: Iterable[Stretch], share: float, patience: int = MOST_ROWS) -> list[Stretch]:
    """The buckets from the first on that a purge has reached, if it takes some share of the rows.

    It ends where they go on to lose under half of that, so a correction further on is none of it.
    """
    seen: list[Stretch] = []
    excess = best = 0.0
    length = 0
    for bucket in buckets:
        seen.append(bucket)
        excess += bucket.lost - share / 2 * bucket.had
        if excess > best:
            best, length = excess, len(seen)
        elif best - excess > share / 2 * patience:
            break
    # A purge mostly stops within a bucket.
    return seen[: length + 1] if seen[length:] and seen[length].lost else seen[:length]
