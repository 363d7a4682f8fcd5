"""Which checks of old buckets are called for, decided from the progress alone. No I/O."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import IntEnum, auto
from operator import attrgetter

from transformd.changes.feed import Hint
from transformd.progress.history import History
from transformd.progress.sweep import Sweep
from transformd.progress.tally import LATENESS, Tally
from transformd.time.instants import HOUR, MINUTE, SECOND
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges

LONGEST_REST = HOUR
"""Counters miss some changes, so they never excuse the sweep for longer."""

_LAST_DAY_EVERY = 30 * SECOND
_LOOK_WAIT = 30 * SECOND
_REST_WHILE_BLURRED = 5 * MINUTE
_PASSES_OF_REST = 10


class Task(IntEnum):
    """The most urgent first."""

    LOOK = auto()
    """At the heap's end and the tops of indexes. It is part of a poll, and never on the agenda."""
    PURGE = auto()
    """Counting the rows of sealed buckets."""
    LAST_DAY = auto()
    LOCATED = auto()
    BUSY = auto()
    """Located buckets that keep changing."""
    COUNT = auto()
    SCAN = auto()
    SUSPECTS = auto()
    PASS = auto()


MENDING = (Task.LOCATED, Task.BUSY)
"""They read buckets that are known to have changed. All the others look for changes."""

_LEFT: dict[Task, Callable[[Sweep], Ranges]] = {
    Task.LAST_DAY: attrgetter("last_day.left"),
    Task.LOCATED: attrgetter("located.first.left"),
    Task.BUSY: attrgetter("busy.first.left"),
    Task.COUNT: attrgetter("counting.left"),
    Task.SCAN: attrgetter("scan.left"),
    Task.SUSPECTS: attrgetter("suspects.left"),
    Task.PASS: attrgetter("unswept"),
}


@dataclass(frozen=True)
class Agenda:
    history: History
    hints: Collection[Hint]
    """Those that are switched on, and that the source's indexes allow."""
    has_purge_to_count: bool = False
    has_looked: bool = True
    """Whether this poll had the time for the hints."""

    @property
    def sweep(self) -> Sweep:
        return self.history.progress.sweep

    @property
    def tally(self) -> Tally:
        return self.history.progress.tally

    def left(self, task: Task) -> Ranges:
        """What a task that is under way has yet to go through."""
        return _LEFT[task](self.sweep) if task in _LEFT else NOTHING

    def is_wanted(self, task: Task) -> bool:
        return bool(self.left(task)) or self.should_begin(task)

    def should_begin(self, task: Task) -> bool:
        if task is Task.PASS:
            # One that was only routine starts again, as it can't vouch for what came after its start.
            is_routine = self.sweep.doubted_since is None and self.tally.doubted_since is not None
            is_needed = self._calls_for_pass and not self._spares_some
            return is_needed and is_routine if self.sweep.unswept else is_needed or self._has_rested
        if self.left(task) or (task is Task.LAST_DAY and not self._is_last_day_due):
            return False
        if task is Task.COUNT and self._is_last_day_due and self._should_count_last_day:
            # Counting the last day takes the turn of reading it.
            return not self.is_wanted(Task.LAST_DAY) or self.calls_for(task)
        return self.calls_for(task)

    def calls_for(self, task: Task) -> bool:
        """Whether there may be changes for it that came after its last round began."""
        if task is Task.PURGE:
            return self.has_purge_to_count
        if task is Task.LAST_DAY:
            return Hint.LAST_DAY in self.hints and self._is_stirred
        if task is Task.COUNT:
            return Hint.ROW_COUNTS in self.hints and self._calls_for_count
        if task is Task.SCAN:
            return Hint.ROW_VERSIONS in self.hints and self._calls_for_scan
        return task is Task.SUSPECTS and self._calls_for_pass and self._spares_some

    @property
    def suspects(self) -> Ranges:
        return self._buckets_of(self.tally.suspects | self.tally.explained_in)

    @property
    def to_count(self) -> Ranges:
        """For deletes alone, the partitions that a live feed is filling need no count."""
        tally = self.tally
        return self._buckets_of(tally.suspects if tally.has_unseen_rows else tally.changed_in)

    @property
    def cannot_rest(self) -> bool:
        """Whether there may be a change that neither the counters nor a hint would show."""
        if (counts := self.tally.counts) is None:
            return True
        has_freed_space = any(each.updated or each.deleted for each in counts.values())
        all_land_in_sight = Hint.HEAP_END in self.hints and not has_freed_space
        return not all_land_in_sight and self._may_hide_inserts(self.sweep.started_at)

    @property
    def verified_until(self) -> int | None:
        """If the counters have stood still for a while, with every write explained.

        They stand in for the sweep only as long as it may rest.
        """
        tally, progress = self.tally, self.history.progress
        is_explained = not (self._has_rested or tally.unseen or tally.explained_in)
        is_waiting = progress.unverified_since or self.sweep.located_since
        is_verified = is_explained and tally.is_quiet(self.history.now) and not is_waiting
        return self.history.now - LATENESS if is_verified else None

    @property
    def _calls_for_count(self) -> bool:
        """A count finds deletes, inserts, and rows that have changed buckets."""
        tally, sweep, since = self.tally, self.sweep, self._doubted_since
        if since is None or tally.is_lost:
            return False
        # Counters that lag a stream of updates make a few of them look like rows that have moved.
        is_counted = not tally.unseen or self._has_passed(LATENESS, since)
        may_have_moved = is_counted and 2 * (tally.lingering or 0) > tally.updated
        may_have_moved &= not tally.has_unseen_rows
        may_help = (not tally.updated or may_have_moved) and sweep.counting.began_at < since
        return may_help or tally.deleted > (sweep.counted_deletes if sweep.counting.left else 0)

    @property
    def _calls_for_scan(self) -> bool:
        """A scan finds updates and inserts. While the counters lag, their balance may hide some."""
        tally = self.tally
        may_be_unseen = self._doubted_since and tally.unseen and not tally.is_lost
        return bool(may_be_unseen) and tally.rows_written > self.sweep.scan.written

    @property
    def _doubted_since(self) -> int | None:
        """New row versions are left for a while to the next look, or to a window of `updated_at`."""
        tally, plan = self.tally, self.history.plan
        if tally.doubted_since and not self.has_looked and tally.deleted <= 0:
            return (
                tally.doubted_since if self._has_passed(_LOOK_WAIT, tally.doubted_since) else None
            )
        may_be_ahead = tally.ahead and not (plan.is_clipped or tally.has_unseen_rows)
        if tally.doubted_since and may_be_ahead and tally.deleted <= 0:
            wait = plan.config.delay + plan.config.period
            return tally.doubted_since if self._has_passed(wait, tally.doubted_since) else None
        return tally.doubted_since

    @property
    def _calls_for_pass(self) -> bool:
        tally, sweep = self.tally, self.sweep
        if self._doubted_since:
            return bool(tally.updated or tally.has_unseen_rows or Hint.ROW_COUNTS not in self.hints)
        if tally.doubted_since and not self.has_looked:
            return False
        if tally.unseen > 0:  # within the slack
            last = max(sweep.ended_at, sweep.suspects.began_at)
            return tally.is_quiet(self.history.now) or self._has_passed(_REST_WHILE_BLURRED, last)
        # One mistake in the tally can hide another, so what it has explained is checked at leisure.
        rest = _PASSES_OF_REST * sweep.seconds * SECOND / self.history.plan.config.sweep_share
        return bool(tally.explained_in) and self._has_passed(rest, tally.explained_at)

    @property
    def _spares_some(self) -> bool:
        return bool(self.history.live - self.suspects)

    @property
    def _has_rested(self) -> bool:
        return self.cannot_rest or self._has_passed(LONGEST_REST, self.sweep.ended_at)

    @property
    def _is_last_day_due(self) -> bool:
        began_at = self.sweep.last_day.began_at
        return Hint.LAST_DAY in self.hints and self._has_passed(_LAST_DAY_EVERY, began_at)

    @property
    def _is_stirred(self) -> bool:
        tally = self.tally
        if tally.counts is None:
            return bool(tally.read_at)
        return bool(self._doubted_since) and tally.moved_at > self.sweep.last_day.began_at

    @property
    def _should_count_last_day(self) -> bool:
        return Hint.ROW_COUNTS in self.hints and self._may_hide_inserts(
            self.sweep.last_day.began_at
        )

    def _may_hide_inserts(self, since: int) -> bool:
        """While counters lag a live feed, they can't show a late row or two."""
        is_live = bool(self.tally.unseen) and self.tally.moved_at > since
        return is_live and Hint.SERIAL_KEY not in self.hints

    def _buckets_of(self, partitions: Ranges) -> Ranges:
        return self.history.cover(partitions) if Hint.PARTITIONS in self.hints else EVERYTHING

    def _has_passed(self, duration: float, since: int) -> bool:
        """A time that lies ahead is from before the clock was set back."""
        return not 0 <= self.history.now - since < duration
