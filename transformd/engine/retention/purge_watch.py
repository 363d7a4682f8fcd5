"""Comparing the source with the brake's marks, and choosing the buckets to hold or release."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

from transformd.engine.retention import ordinary_losses
from transformd.engine.retention.census import Census
from transformd.engine.retention.purges import (
    MOST_ROWS,
    Purge,
    Stretch,
    extent,
    is_purged,
    purged_run,
)
from transformd.engine.storage.cells import CellWriter
from transformd.progress.brake import LEAST_ROWS_A_NIGHT, Brake
from transformd.store.catalog import TimeIndex
from transformd.time.instants import EARLIEST, FOREVER, LATEST
from transformd.time.ranges import NOTHING, Ranges

_REPEATS = 3
"""The night, or the batch out of order, on which a purge is held whatever its size."""


@dataclass
class Watch:
    cells: CellWriter
    undone: int = 0
    """Of the rows that the brake has counted as lost, those that holding would save."""

    @property
    def brake(self) -> Brake:
        return self.cells.history.progress.brake

    @cached_property
    def census(self) -> Census:
        history = self.cells.history
        start = max(history.progress.sealing.shut_before, history.aged_before)
        return Census.of(
            self.cells, Ranges.between(start, LATEST) - history.progress.backfill.forced
        )

    def newest(self) -> Stretch:
        return self.census.as_in_source(self.brake.newest)

    def look(self, pending: Ranges) -> None:
        self.renew_marks()
        self.hold_the_oldest()
        middles = [(start + end) // 2 for start, end in pending & self.census.watched]
        self.hold_gaps([time for time in middles if time < self.cells.history.now][:8])

    def renew_marks(self) -> None:
        """What the old ones have lost to a purge is kept in mind."""
        brake, census, history = self.brake, self.census, self.cells.history
        is_watched = bool(brake.oldest) and brake.oldest[0].start in census.watched
        # New marks in the middle of a build would take its second half for a purge.
        is_due = brake.are_marks_old(history.now) and not self.cells.tx.record.built
        if brake.newest and (brake.held or (is_watched and not is_due)):
            return
        dropped = history.progress.sealing.dropped_before
        marks = (mark for mark in brake.oldest if mark.start >= dropped and not brake.has_alibi)
        run = self._purged(
            map(census.as_stored, marks), cache(lambda: census.as_stored(brake.newest))
        )
        brake.wear(
            Stretch.of(run).lost,
            run[-1].buckets.end if run else EARLIEST,
            is_plain=self._is_plain(run),
            emptied_before=max(
                (each.buckets.end for each in run if each.is_emptied), default=EARLIEST
            ),
            now=history.now,
        )
        brake.mark(*census.ends(history.now), history.now)

    def suspect(self) -> Purge | None:
        """A purge of the oldest rows, if it has gone far enough to be held."""
        brake, census = self.brake, self.census
        brake.judge()
        marks = chain(brake.oldest, census.marks(brake.marked_before))
        run = self._purged(map(census.as_in_source, marks), self.newest)
        first = Stretch.of(run)
        is_repeated = brake.nights + (brake.marked_at > brake.worn_at) >= _REPEATS
        is_repeated = is_repeated and first.lost >= LEAST_ROWS_A_NIGHT and self._is_plain(run)
        # Batches in no order take most of their rows from beyond the marks.
        size = max(first.lost, brake.lost_with_oldest if first.had >= MOST_ROWS else 0)
        if not first.lost or not (is_repeated or size + brake.worn > MOST_ROWS // 10):
            return None
        left = Stretch.of(census.unfollowed(first.buckets & census.watched))
        reached = self._extent(first.buckets.start, left.share_lost or first.share_lost)
        followed = first.had - census.stored_rows(first.buckets)
        size = max(size, followed + Stretch.of(reached).lost)
        if not is_repeated and size + brake.worn <= MOST_ROWS:
            return None
        return Purge(first, reached, followed, is_gradual=size <= MOST_ROWS)

    def hold_the_oldest(self) -> None:
        brake = self.brake
        if brake.held:
            lacks = brake.witness.rows if brake.witness else 1
            had = self.census.stored_rows(brake.witness.buckets) if brake.witness else 1
            if reached := self._extent(brake.held.end, lacks / max(had, lacks, 1)):
                self._hold(Ranges.between(brake.held.end, reached[-1].buckets.end), reached)
        elif purge := self.suspect():
            if ordinary_losses.explain(self.cells, self.census, purge, self.newest()):
                brake.excuse()
            elif reached := purge.reached:
                buckets = Ranges.between(reached[0].buckets.start, reached[-1].buckets.end)
                self._hold(buckets, reached, is_gradual=purge.is_gradual, slipped=purge.followed)

    def hold_gaps(self, times: list[int]) -> None:
        """For a purge that does not begin with the oldest rows. One gap alone is a correction."""
        source, session = self.cells.source, self.cells.tx.source
        brake, census, rounding = self.brake, self.census, self.census.rounding
        if source.bucket_index is not TimeIndex.ORDERED or brake.newest is None:
            return
        gaps = NOTHING
        for bucket in map(rounding.floor, times):
            before = source.newest_row(session, EARLIEST, rounding.next(bucket))
            if before is not None and before < bucket:
                after = source.oldest_row(session, bucket, LATEST) or bucket
                gaps |= Ranges.between(rounding.next(before), rounding.floor(after))
        gaps = (gaps & census.watched & Ranges.before(brake.newest.start)) - brake.gaps
        gaps -= brake.held
        if not (rows := census.stored_rows(gaps)):
            return
        slipped = brake.rows_in_gaps
        brake.add_gaps(gaps, rows)
        is_large = max(brake.rows_in_gaps, brake.lost) > MOST_ROWS
        if brake.gap_count >= _REPEATS and is_large and self.newest().share_lost < 0.01:
            older = census.watched & Ranges.before(brake.gaps.end)
            first, _ = next(census.stored(older))
            lacking = list(census.unfollowed(gaps))
            self._hold(Ranges.between(first, older.end), lacking, is_gradual=True, slipped=slipped)

    def may_release(self) -> bool:
        """Whether the rows are back, or the newest buckets have come to lose a like share."""
        brake, census = self.brake, self.census
        counted = brake.held - Ranges.between(brake.counted_before, FOREVER)

        def is_spread(old: Stretch) -> bool:
            is_alike = old.lost and 2 * self.newest().share_lost >= old.share_lost
            return bool(is_alike) and not is_purged(old, self.newest)

        # One bucket that still lacks its rows saves counting all the others at each poll.
        if brake.witness and brake.witness.start in brake.held:
            witness = Stretch.of(census.unfollowed(brake.witness.buckets, counted))
            if witness.lost >= brake.witness.rows and not is_spread(witness):
                return False
        buckets = list(census.unfollowed(brake.held, counted))
        tolerated, whole = brake.witness.rows // 10 if brake.witness else 0, Stretch.of(buckets)
        if whole.lost <= min(tolerated, MOST_ROWS) or is_spread(whole):
            return True
        worst = max(buckets, key=lambda bucket: bucket.lost)
        brake.call_witness(worst.buckets, worst.lost)
        return False

    @property
    def _patience(self) -> int:
        """How many rows may have been left behind in one place."""
        return max(MOST_ROWS, self.brake.lost // 10)

    def _purged(self, stretches: Iterable[Stretch], newest: Callable[[], Stretch]) -> list[Stretch]:
        brake = self.brake
        run = purged_run(
            stretches, newest, patience=self._patience, thinned_before=brake.worn_before
        )
        return [stretch for stretch in run if stretch.buckets.end > brake.emptied_before]

    def _is_plain(self, run: list[Stretch]) -> bool:
        """Whether it took much of its buckets, or their first rows. A correction seldom does."""
        much = 0.05 if self.brake.nights else 0.2
        if not run or max(stretch.share_lost for stretch in run) >= much:
            return bool(run)
        start, end = run[0].buckets.start, run[0].buckets.end
        first_row = self.cells.source.oldest_row(self.cells.tx.source, start, end)
        front = start + (end - start) * run[0].share_lost / 2
        return start in self.census.watched and (first_row is None or first_row > front)

    def _extent(self, start: int, share: float) -> list[Stretch]:
        further = self.census.unfollowed(self.census.watched & Ranges.between(start, FOREVER))
        return extent(further, share, self._patience)

    def _hold(
        self, buckets: Ranges, lacking: list[Stretch], *, is_gradual: bool = False, slipped: int = 0
    ) -> None:
        history, census = self.cells.history, self.census
        if not self.brake.held:
            worst = max(lacking, key=lambda bucket: bucket.lost)
            self.brake.call_witness(worst.buckets, worst.lost)
        slipped = max(slipped, self.brake.lost - self.undone) + self.brake.worn
        end = history.progress.frontier if history.plan.follows_buckets else history.now
        self.brake.hold(buckets & census.watched, end, is_gradual=is_gradual, slipped=slipped)
