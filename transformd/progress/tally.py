"""The writes that a polled table has counted, set against those that have been found.

An insert or an update leaves a new row version, and an update or a delete takes an old one away.
If every new version has been seen, and the cells have lost as many old ones as were taken away,
then the cells are right. Anything else is in doubt until a pass of the sweep has read it.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from transformd.time.instants import EARLIEST, MINUTE, SECOND
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges

LATENESS = 15 * SECOND
"""A session reports its writes within 10 seconds of a commit, unless it is still in a procedure."""


class Counts(NamedTuple):
    """PostgreSQL's, for one table or partition."""

    inserted: int = 0
    updated: int = 0
    deleted: int = 0
    committed: int = 0
    """All three since the last `ANALYZE`. Unlike them, it leaves out what was rolled back."""
    live: int = 0
    """The rows, as the last vacuum or `ANALYZE` guessed and commits have changed them since."""
    analyzed: int = 0

    def since(self, before: "Counts") -> tuple[int, int, int]:
        """The inserts, updates and deletes that committed.

        Their sum is known. Their kinds may be a guess, but a wrong one only leaves some unexplained.
        """
        inserted, updated, deleted, committed, grown, analyzed = (
            now - then for now, then in zip(self, before, strict=True)
        )
        if analyzed or not 0 <= committed < inserted + updated + deleted:
            return inserted, updated, deleted
        likeliest = max(-grown, (committed - grown - updated) // 2)
        deleted = min(max(likeliest, committed - inserted - updated, 0), deleted, committed)
        inserted = min(
            max(grown + deleted, committed - deleted - updated, 0), inserted, committed - deleted
        )
        return inserted, committed - inserted - deleted, deleted


class CountedSpan(NamedTuple):
    """The times from the end of the one before."""

    end: int
    rows: int


@dataclass
class SealedRows:
    """How many rows the source has in sealed buckets. When they get fewer, that explains deletes."""

    stretches: list[CountedSpan] = field(default_factory=list)
    catalog: str = ""
    """Its fingerprint then. Rows that go with a partition are not counted as deletes."""
    counted_at: int = 0
    deletes: int = 0
    """The unexplained ones that have been counted since, in the partitions with such rows."""

    @property
    def before(self) -> int:
        return self.stretches[-1].end if self.stretches else EARLIEST

    @property
    def rows(self) -> int:
        return sum(stretch.rows for stretch in self.stretches)

    def add(self, stretch: CountedSpan) -> None:
        if self.stretches and not self.stretches[-1].rows:
            self.lengthen(stretch)
        else:
            self.stretches.append(stretch)

    def lengthen(self, more: CountedSpan) -> None:
        self.stretches[-1] = CountedSpan(more.end, self.stretches[-1].rows + more.rows)


@dataclass
class Tally:
    """The balances are those since the last pass of the sweep began."""

    counts: dict[int, Counts] | None = None
    """As last read, by partition. None if the source's counters can't tell."""
    epoch: str = ""
    """Changes when the server loses its counters."""
    read_at: int = 0
    moved_at: int = 0
    """When a write was last counted or seen."""

    unseen: int = 0
    """Inserts and updates, less the new versions seen. It is negative while the counters lag."""
    ahead: int = 0
    """The rows past the frontier. They count as seen, since a window will read them."""
    newest_ahead: tuple[int, int] | None = None
    """A time just after the newest of those that the clock had reached, and how many lay beyond it."""
    slack: int = 0
    """How far the counters may have lagged when the tally began, so that `unseen` is too high."""
    slack_to_come: int = 0
    """The rows that were new then. They become slack only if the feed turns out to be live."""

    updated: int = 0
    deleted: int = 0
    """Less the purged rows."""
    lingering: int | None = None
    """The old versions that the cells still count. None if the cells do not count each row once, or
    may yet lose rows whose deletes have left the tally, which would seem to explain other ones."""
    sealed: SealedRows = field(default_factory=SealedRows)

    inserted_in: Ranges = NOTHING
    changed_in: Ranges = NOTHING
    """The times of the partitions with inserts, and of those with updates or deletes."""
    explained_in: Ranges = NOTHING
    explained_at: int = 0
    """Those whose updates and deletes have all been found, and since when."""
    is_lost: bool = False
    """The counters were reset, or are new to us, so anything may have changed."""
    doubted_since: int | None = None

    @property
    def has_unseen_rows(self) -> bool:
        return self.is_lost or self.unseen > self.slack

    @property
    def rows_written(self) -> int:
        """A figure that rises with each write that may have left a new version behind the frontier."""
        return self.updated + max(self.unseen - self.slack, 0)

    @property
    def has_lingering_rows(self) -> bool:
        # Updates that are seen but not yet counted can make up for a delete by chance.
        may_be_chance = bool(self.updated and self.deleted > 0 and self.unseen)
        return may_be_chance or (bool(self.updated or self.deleted > 0) and self.lingering != 0)

    @property
    def suspects(self) -> Ranges:
        """Where the writes lie that may not be in the cells."""
        if self.is_lost or self.counts is None:
            return EVERYTHING
        return self.changed_in | (self.inserted_in if self.unseen else NOTHING)

    def is_quiet(self, now: int) -> bool:
        return not 0 <= now - self.moved_at < LATENESS

    def restart(self) -> None:
        vars(self).update(vars(Tally(sealed=self.sealed)))

    def start(
        self, counts: dict[int, Counts] | None, epoch: str, now: int, *, ahead: int, fresh: int
    ) -> None:
        """From counters that owe nothing to earlier ones. They may lack the `fresh` rows."""
        new = Tally(counts, epoch, now, now, ahead=ahead, slack_to_come=fresh, sealed=self.sealed)
        if counts is not None:
            new.is_lost, new.doubted_since = True, self.doubted_since
        vars(self).update(vars(new))

    def can_follow(self, counts: dict[int, Counts] | None, epoch: str) -> bool:
        """Whether these are the same counters as before."""
        if counts is None or self.counts is None:
            return counts is self.counts
        pairs = ((counts[oid], self.counts[oid]) for oid in counts.keys() & self.counts.keys())
        return epoch == self.epoch and all(
            now[kind] >= then[kind] for now, then in pairs for kind in range(3)
        )

    def differs(self, counts: dict[int, Counts] | None, epoch: str) -> bool:
        """Whether there is anything to take in. An `ANALYZE` alone can wait."""
        known = self.counts or {}
        return not (self.read_at and self.can_follow(counts, epoch)) or any(
            each[:3] != known.get(oid, Counts())[:3] for oid, each in (counts or {}).items()
        )

    def refresh(self, counts: dict[int, Counts] | None) -> None:
        """Take counters that have no more writes, but that an `ANALYZE` or vacuum may have moved."""
        if counts and not self.differs(counts, self.epoch):
            self.counts = counts

    def count(self, counts: dict[int, Counts], spans: dict[int, Ranges], now: int) -> None:
        """Take in the counters. `spans` has the times that each partition can hold."""
        assert self.counts is not None
        if self.deleted < 0 and now - self.sealed.counted_at > MINUTE:
            self.gain(-self.deleted)  # those purged rows will not be counted any more
            self.deleted = 0
        for oid, each in counts.items():
            inserted, updated, deleted = each.since(self.counts.get(oid, Counts()))
            if not (inserted or updated or deleted):
                continue
            self._move(now)
            span = spans.get(oid, EVERYTHING)
            self.unseen += inserted + updated
            self.updated += updated
            if self.lingering is not None and self.deleted + deleted > 0 and deleted:
                # What the cells lost before may have been any other row.
                self.lingering = max(self.lingering, min(self.deleted, 0))
            self.deleted += deleted
            self.gain(updated + deleted)
            self.inserted_in |= span if inserted else NOTHING
            self.changed_in |= span if updated or deleted else NOTHING
            if span.start < self.sealed.before:
                self.sealed.deletes += min(deleted, max(self.deleted, 0))
        self.counts, self.read_at = counts, now

    def see(self, passed: int, now: int, ahead: int | None = None) -> None:
        """`passed` new versions lie before the frontier, and `ahead` now lie past it."""
        new = passed + (0 if ahead is None else ahead - self.ahead)
        if new:
            self._move(now)
        self.unseen -= new
        self.gain(-passed)
        if ahead is not None:
            grown = min(max(new, 0), self.slack_to_come)
            self.ahead, self.slack = ahead, self.slack + grown
            self.slack_to_come -= grown

    def mark_ahead(self, newest: int | None, beyond: int) -> None:
        self.newest_ahead = None if newest is None else (newest + 1, beyond)

    def gain(self, rows: int) -> None:
        """The cells count this many more rows. One that is not a new version is an old one."""
        if self.lingering is not None:
            self.lingering += rows

    def lose_count_of_cells(self) -> None:
        self.lingering = None

    def resume_count_of_cells(self) -> None:
        """When nothing is in doubt or under way."""
        if self.lingering is None and self.counts is not None:
            self.lingering = min(self.deleted, 0)

    def count_sealed(self, sealed: SealedRows, purged: int) -> None:
        """Deletes that a count or a pass has answered for since can't be explained a second time."""
        answered = max(self.sealed.deletes - max(self.deleted, 0), 0)
        purged = max(purged - answered, min(purged, 0))
        self.sealed = sealed
        self.deleted -= max(purged, 0)
        self.gain(-purged)

    def find_deletes(self, deleted: int, began_at: int, *, is_mended: bool) -> None:
        """A count of all the suspects' rows has ended, which began after this many deletes."""
        self.deleted -= deleted
        if self.doubted_since and not (self.updated or self.has_unseen_rows):
            self.doubted_since = max(self.doubted_since, began_at)
            self.lingering = (
                max(self.deleted, 0) if is_mended and self.lingering is not None else None
            )

    def weigh(self, now: int, *, is_mended: bool, gains_are_new: bool) -> None:
        """`is_mended`: all that was seen is in the cells. `gains_are_new`: no row that they gained
        is older than the tally, or will be seen later."""
        has_removals = self.updated or self.deleted > 0
        can_tell_inserts = gains_are_new and is_mended and not has_removals
        if can_tell_inserts and self.lingering and self.lingering > 0:
            self.unseen, self.lingering = self.unseen - self.lingering, 0  # inserts, then
        # Late inserts that were seen beside the updates have yet to be gained.
        awaits_gains = not (is_mended or self.unseen) and self.deleted <= 0
        awaits_gains &= (self.lingering or 0) < 0
        if self.has_unseen_rows or (self.has_lingering_rows and not awaits_gains):
            self.doubted_since = self.doubted_since or now
        if self.has_unseen_rows or self.has_lingering_rows:
            return
        self.doubted_since = None
        if is_mended:
            if has_removals:
                self.explained_at = self.explained_at if self.explained_in else now
                self.explained_in |= self.changed_in
            self.updated, self.deleted, self.changed_in = 0, min(self.deleted, 0), NOTHING

    def hand_over(self, now: int, *, counts_each_row: bool) -> int | None:
        """To a pass that begins now and reads the suspects. Gives since when they are in doubt."""
        since = self.doubted_since
        self.slack = 0 if self.is_quiet(now) else max(self.slack - max(self.unseen, 0), 0)
        can_count = counts_each_row and self.counts is not None and self.deleted <= 0
        # What is negative has been seen, and is yet to be counted.
        self.unseen, self.updated, self.deleted = min(self.unseen, 0), 0, min(self.deleted, 0)
        self.lingering = 0 if can_count else None
        self.inserted_in = self.changed_in = self.explained_in = NOTHING
        self.is_lost, self.doubted_since = False, None
        return since

    def end_pass(self) -> None:
        """While it ran, changes from before its start were found too. Those explain no later one."""
        if self.lingering:
            self.lingering = self.updated + max(self.deleted, 0)

    def _move(self, now: int) -> None:
        if now - self.moved_at > MINUTE:
            # Counts that have not come by now must not excuse other writes.
            self.unseen, self.deleted = max(self.unseen, 0), max(self.deleted, 0)
            self.lingering = self.lingering and max(self.lingering, 0)
        self.moved_at = now
