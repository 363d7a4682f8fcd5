"""The buckets that wait to be checked against the source, from the most urgent to the least."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from transformd.time.instants import HOUR, SECOND
from transformd.time.ranges import NOTHING, Ranges

_FINDS_APART = 6 * HOUR
_LATELY = 30 * SECOND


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
class Scan(Round):
    """Looking through all pages for young row versions. It reads those of `left` that have any."""

    pages: list[tuple[int, int]] = field(default_factory=list)
    """Each table or partition, and how many of its first pages are left."""
    written: int = 0
    """The tally's `rows_written` when it began."""
    unseen_from: int | None = None
    """The oldest transaction that had not ended then."""

    def aim(self, pages: dict[int, int], written: int, unseen_from: int | None) -> None:
        self.pages, self.written, self.unseen_from = [*pages.items()], written, unseen_from

    def forget_tally(self) -> None:
        self.written = 0

    def take(self, count: int) -> Iterator[tuple[int, range]]:
        """The next pages, from the last."""
        while count > 0 and self.pages:
            oid, end = self.pages.pop()
            if end > count:
                self.pages.append((oid, end - count))
            yield oid, range(max(end - count, 0), end)
            count -= end
        if not self.pages:
            self.skip(self.left)


@dataclass
class Queue:
    """Buckets in which hints have found changes."""

    first: Round = field(default_factory=Round)
    second: Round = field(default_factory=Round)
    """Those that came later. They wait, so that no bucket is passed over for ever."""

    @property
    def buckets(self) -> Ranges:
        return self.first.left | self.second.left

    def add(self, buckets: Ranges, now: int) -> None:
        if buckets := buckets - self.first.left:
            last = self.second if self.first.left else self.first
            last.begin(last.left | buckets, now, last.since or now)

    def remove(self, buckets: Ranges) -> None:
        for each in (self.first, self.second):
            each.skip(buckets)
            each.end()
        if not self.first.left:
            self.first, self.second = self.second, Round()


@dataclass
class Sweep:
    located: Queue = field(default_factory=Queue)
    busy: Queue = field(default_factory=Queue)
    """Those that hints name poll after poll. They must not keep the others waiting."""
    lately: Round = field(default_factory=Round)
    earlier: Ranges = NOTHING
    """What hints have named in this half minute, and in the one before."""
    last_day: Round = field(default_factory=Round)
    counting: Round = field(default_factory=Round)
    """Buckets whose rows are only counted."""
    counted_deletes: int = 0
    """How many deletes that is to find."""
    scan: Scan = field(default_factory=Scan)
    suspects: Round = field(default_factory=Round)
    """A pass over only the partitions that have counted changes."""

    started_at: int = 0
    unswept: Ranges = NOTHING
    is_open: bool = False
    """These three are of the pass over all unsealed buckets."""
    doubted_since: int | None = None
    """Of the counted changes that it is to find."""
    unseen_from: int | None = None
    """The oldest transaction that had not ended when it began."""
    ended_at: int = 0
    interval: int = 0
    """From the start of the pass before."""
    seconds: float = 0
    """The time that it has spent reading."""
    stale_finds: list[tuple[int, int]] = field(default_factory=list)
    """The last two passes that found a long-standing difference: their starts, and when they did."""

    @property
    def waiting(self) -> Ranges:
        """The buckets that hints have located."""
        return self.located.buckets | self.busy.buckets

    @property
    def named_lately(self) -> Ranges:
        return self.lately.left | self.earlier

    @property
    def located_since(self) -> int | None:
        return min(filter(None, (self.located.first.since, self.busy.first.since)), default=None)

    def locate(self, buckets: Ranges, now: int) -> None:
        if not buckets:
            return
        if not 0 <= (age := now - self.lately.began_at) < _LATELY:
            self.earlier = self.lately.left if 0 <= age < 2 * _LATELY else NOTHING
            self.lately.begin(NOTHING, now)
        self.located.add(buckets - self.named_lately, now)
        self.busy.add(buckets & self.named_lately, now)
        self.lately.begin(self.lately.left | buckets, self.lately.began_at)

    def mend(self, buckets: Ranges) -> None:
        """They have been read again for a hint's sake."""
        self.located.remove(buckets)
        self.busy.remove(buckets)

    def begin_count(self, buckets: Ranges, now: int, since: int | None, deletes: int) -> None:
        self.counting.begin(buckets, now, since)
        self.counted_deletes = deletes

    def begin(
        self, buckets: Ranges, now: int, doubted_since: int | None, unseen_from: int | None
    ) -> None:
        """A pass over all. It takes over from the one over the suspects."""
        doubts = (doubted_since, self.doubted_since, self.suspects.since)
        self.doubted_since = min(filter(None, doubts), default=None)
        self.interval, self.started_at = now - self.started_at, now
        self.unswept, self.is_open, self.seconds = buckets, True, 0
        self.suspects, self.unseen_from = Round(), unseen_from

    def skip(self, buckets: Ranges) -> None:
        """They have been read, or need not be."""
        self.unswept -= buckets
        self.mend(buckets)
        for each in (self.last_day, self.counting, self.scan, self.suspects):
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
