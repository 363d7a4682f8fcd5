"""The brake's part of the progress: what it holds, and what it remembers of lost rows."""

from dataclasses import dataclass, field

from transformd.time.instants import DAY, EARLIEST, FOREVER, HOUR
from transformd.time.ranges import NOTHING, Ranges

LEAST_ROWS_A_NIGHT = 10
_NIGHT = 12 * HOUR
_MEMORY = 40 * DAY  # long enough for a monthly purge
_MOST_GAPS = 16


@dataclass(frozen=True)
class Mark:
    """How many rows some buckets had."""

    start: int
    end: int
    rows: int

    @property
    def buckets(self) -> Ranges:
        return Ranges.between(self.start, self.end)


@dataclass
class Brake:
    held: Ranges = NOTHING
    """The buckets that keep their values because they look purged."""
    counted_before: int = FOREVER
    """Later rows came after the brake tripped, so they are not the held ones come back."""
    is_gradual: bool = False
    """Whether it was repetition that gave the purge away, rather than size."""
    slipped: int = 0
    """The rows that it took before that."""
    witness: Mark | None = None
    """A held bucket, and the rows that it lacks."""

    oldest: list[Mark] = field(default_factory=list)
    newest: Mark | None = None
    marked_at: int = 0
    lost: int = 0
    """Since the marks were made, as are the five that follow."""
    lost_with_oldest: int = 0
    """By the checkpoints in which the oldest buckets lost any."""
    gaps: Ranges = NOTHING
    """Emptied buckets between others that have rows."""
    gap_count: int = 0
    rows_in_gaps: int = 0
    has_alibi: bool = False
    is_wary: bool = False
    """Whether the build under way loses rows, so that each of its steps must look first."""
    unjudged: int = 0
    """The rows lost since the source was last compared with the marks."""

    worn: int = 0
    """What small purges took under earlier marks."""
    nights: int = 0
    """On how many they plainly took the oldest rows."""
    worn_at: int = 0
    worn_before: int = EARLIEST
    emptied_before: int = EARLIEST
    """Rows that they find here again came later, so they are strays and no history."""

    @property
    def marked_before(self) -> int:
        return self.oldest[-1].end if self.oldest else EARLIEST

    def hold(self, buckets: Ranges, counted_before: int, *, is_gradual: bool, slipped: int) -> None:
        if not self.held:
            self.is_gradual, self.slipped = is_gradual, slipped
        if buckets - self.held:
            self.held, self.counted_before = self.held | buckets, counted_before

    def release(self, buckets: Ranges) -> None:
        if self.held and not self.held - buckets:
            self.restart()
        self.held -= buckets

    def call_witness(self, bucket: Ranges, lacks: int) -> None:
        self.witness = Mark(bucket.start, bucket.end, lacks)

    def are_marks_old(self, now: int) -> bool:
        return not 0 <= now - self.marked_at < _NIGHT

    def mark(self, oldest: list[Mark], newest: Mark | None, now: int) -> None:
        if self.are_marks_old(now):
            self.lost = self.lost_with_oldest = self.gap_count = self.rows_in_gaps = 0
            self.gaps, self.has_alibi, self.marked_at = NOTHING, False, now
        self.oldest, self.newest = oldest, newest

    def count(self, rows: int, *, is_old: bool) -> None:
        self.lost, self.unjudged = self.lost + rows, self.unjudged + rows
        self.lost_with_oldest += rows * is_old

    def watch_build(self, is_wary: bool) -> None:
        self.is_wary = is_wary

    def judge(self) -> None:
        self.unjudged = 0

    def add_gaps(self, gaps: Ranges, rows: int) -> None:
        self.gaps |= gaps
        self.gap_count, self.rows_in_gaps = self.gap_count + 1, self.rows_in_gaps + rows
        if len(self.gaps.parts) > _MOST_GAPS:
            self.gaps = Ranges.between(self.gaps.start, self.gaps.end)

    def wear(self, rows: int, end: int, *, is_plain: bool, emptied_before: int, now: int) -> None:
        """Before new marks are made: keep in mind what was purged under these, up to `end`."""
        if rows >= LEAST_ROWS_A_NIGHT:
            self.nights += is_plain and self.marked_at > self.worn_at
            self.worn, self.worn_at, self.worn_before = self.worn + rows, self.marked_at, end
        self.emptied_before = max(self.emptied_before, emptied_before)
        if now - self.worn_at > _MEMORY:
            self.worn, self.nights, self.worn_before = 0, 0, EARLIEST

    def excuse(self) -> None:
        """The rows that have gone were no purge."""
        self.has_alibi, self.worn, self.nights = True, 0, 0

    def adopt(self, other: "Brake") -> None:
        """From a transaction that was undone."""
        vars(self).update(vars(other), held=self.held | other.held)

    def restart(self, held: Ranges = NOTHING) -> None:
        """Forget all losses, and hold just these."""
        kept = Brake(held, self.counted_before, self.is_gradual, self.slipped, self.witness)
        vars(self).update(vars(kept if held else Brake()))
