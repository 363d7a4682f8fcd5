"""The buckets that wait to be checked against the source, from the most urgent to the least."""

from dataclasses import dataclass, field

from transformd.time.instants import HOUR
from transformd.time.ranges import NOTHING, Ranges

_FINDS_APART = 6 * HOUR


@dataclass
class Round:
    """Buckets to go through once."""

    left: Ranges = NOTHING
    began_at: int = 0
    since: int | None = None
    """From when the changes are that it is to find. None once it has ended."""

    def begin(self, buckets: Ranges, now: int, since: int | None = None) -> None:
        self.left, self.began_at, self.since = buckets, now, since

    def skip(self, buckets: Ranges) -> None:
        self.left -= buckets

    def end(self) -> bool:
        """Gives whether it has just gone through its last bucket."""
        has_ended = self.since is not None and not self.left
        self.since = None if has_ended else self.since
        return has_ended


@dataclass
class Sweep:
    located: Round = field(default_factory=Round)
    """Where hints have found changes."""
    located_next: Round = field(default_factory=Round)
    """Where they have since. These wait, so that no bucket is passed over for ever."""
    last_day: Round = field(default_factory=Round)
    counting: Round = field(default_factory=Round)
    """Buckets whose rows are only counted."""
    counted_deletes: int = 0
    """How many deletes that is to find."""
    suspects: Round = field(default_factory=Round)
    """A pass over only the partitions that have counted changes."""

    started_at: int = 0
    unswept: Ranges = NOTHING
    is_open: bool = False
    """These three are of the pass over all unsealed buckets."""
    doubted_since: int | None = None
    """Of the counted changes that it is to find."""
    ended_at: int = 0
    interval: int = 0
    """From the start of the pass before."""
    seconds: float = 0
    """The time that it has spent reading."""
    stale_finds: list[tuple[int, int]] = field(default_factory=list)
    """The last two passes that found a long-standing difference: their starts, and when they did."""

    @property
    def located_since(self) -> int | None:
        return self.located.since or self.located_next.since

    def locate(self, buckets: Ranges, now: int) -> None:
        if buckets := buckets - self.located.left:
            queue = self.located_next if self.located.left else self.located
            queue.begin(queue.left | buckets, now, queue.since or now)

    def mend(self, buckets: Ranges) -> None:
        """They have been read again for a hint's sake."""
        for each in (self.located, self.located_next):
            each.skip(buckets)
            each.end()
        if not self.located.left:
            self.located, self.located_next = self.located_next, Round()

    def begin_count(self, buckets: Ranges, now: int, since: int | None, deletes: int) -> None:
        self.counting.begin(buckets, now, since)
        self.counted_deletes = deletes

    def begin(self, buckets: Ranges, now: int, doubted_since: int | None) -> None:
        """A pass over all. It takes over from the other rounds, and reads the last day first."""
        doubts = (doubted_since, self.doubted_since, self.suspects.since)
        self.doubted_since = min(filter(None, doubts), default=None)
        self.interval, self.started_at = now - self.started_at, now
        self.unswept, self.is_open, self.seconds = buckets, True, 0
        self.suspects = Round()
        self.last_day.begin(NOTHING, now)

    def skip(self, buckets: Ranges) -> None:
        """They have been read, or need not be."""
        self.unswept -= buckets
        self.mend(buckets)
        for each in (self.last_day, self.counting, self.suspects):
            each.skip(buckets)

    def spend(self, seconds: float) -> None:
        self.seconds = round(self.seconds + seconds, 3)

    def end(self, now: int) -> int | None:
        """If the pass has just read its last bucket, gives when it began."""
        if not self.is_open or self.unswept:
            return None
        self.is_open, self.doubted_since, self.ended_at = False, None, now
        return self.started_at

    def find_stale(self, pass_began_at: int, now: int) -> None:
        earlier = [find for find in self.stale_finds if find[0] != pass_began_at]
        self.stale_finds = [*earlier[-1:], (pass_began_at, now)]

    def keeps_finding_stale(self, now: int) -> bool:
        if len(self.stale_finds) < 2:
            return False
        (_, before), (_, last) = self.stale_finds
        return last - before < _FINDS_APART and now - last < max(HOUR, self.interval)
