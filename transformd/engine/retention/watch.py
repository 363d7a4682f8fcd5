"""Comparing the source with the brake's marks, and choosing the buckets to hold or release."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

from transformd.engine.retention import alibis
from transformd.engine.retention.census import Census
from transformd.engine.retention.purges import (
    MOST_ROWS,
    Stretch,
    is_purged,
    last_purged,
    purged_run,
)
from transformd.engine.storage.cells import CellWriter
from transformd.progress.brake import Brake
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
        run = purged_run(
            map(census.as_stored, marks), cache(lambda: census.as_stored(brake.newest))
        )
        run = [stretch for stretch in run if stretch.buckets.end > brake.emptied_before]
        emptied = max((each.buckets.end for each in run if each.is_emptied), default=EARLIEST)
        brake.wear(Stretch.of(run).lost, emptied, history.now)
        brake.mark(*census.ends(history.now), history.now)

    def suspect(self) -> Stretch | None:
        """The first part of a purge of the oldest rows, if it has gone far enough to be held."""
        brake = self.brake
        brake.judge()
        run = self._purged_run(enough=MOST_ROWS)
        purge = Stretch.of(each for each in run if each.buckets.end > brake.emptied_before)
        is_night = brake.is_another_night(purge.lost)
        is_large = self._size(purge) + brake.worn > MOST_ROWS
        return (
            purge
            if purge.lost and (is_large or (is_night and brake.nights + 1 >= _REPEATS))
            else None
        )

    def hold_the_oldest(self) -> None:
        brake, census = self.brake, self.census
        if brake.held:
            further = map(census.as_in_source, census.marks(brake.held.end))
            self._hold(purged_run(further, self.newest, patience=0), is_gradual=brake.is_gradual)
        elif purge := self.suspect():
            if alibis.clear(self.cells, purge, self.newest()):
                brake.excuse()
                return
            followed = purge.had - census.stored_rows(purge.buckets)
            is_gradual = self._size(purge) <= MOST_ROWS
            self._hold(self._purged_run(), is_gradual=is_gradual, slipped=followed)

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
        gaps = (gaps & census.watched & Ranges.between(EARLIEST, brake.newest.start)) - brake.gaps
        gaps -= brake.held
        if not (rows := census.stored_rows(gaps)):
            return
        slipped = brake.rows_in_gaps
        brake.add_gaps(gaps, rows)
        is_large = max(brake.rows_in_gaps, brake.lost) > MOST_ROWS
        if brake.gap_count >= _REPEATS and is_large and self.newest().share_lost < 0.01:
            older = census.watched & Ranges.between(EARLIEST, brake.gaps.end)
            first, _ = next(census.stored(older))
            self._keep(Ranges.between(first, older.end), gaps, is_gradual=True, slipped=slipped)

    def may_release(self) -> bool:
        """Whether the rows are back, or the newest buckets have come to lose a like share."""
        brake, census = self.brake, self.census
        counted = brake.held - Ranges.between(brake.counted_before, FOREVER)

        def compare(buckets: Ranges) -> list[Stretch]:
            has = census.in_source(buckets & counted)
            return [
                Stretch(Ranges.between(start, census.rounding.next(start)), had, has.get(start, 0))
                for start, had in census.stored(buckets)
            ]

        def is_spread(old: Stretch) -> bool:
            is_alike = old.lost and 2 * self.newest().share_lost >= old.share_lost
            return bool(is_alike) and not is_purged(old, self.newest)

        # One bucket that still lacks its rows saves counting all the others at each poll.
        if brake.witness and brake.witness.start in brake.held:
            witness = Stretch.of(compare(brake.witness.buckets))
            if witness.lost >= brake.witness.rows and not is_spread(witness):
                return False
        buckets = compare(brake.held)
        tolerated, whole = brake.witness.rows // 10 if brake.witness else 0, Stretch.of(buckets)
        if whole.lost <= min(tolerated, MOST_ROWS) or is_spread(whole):
            return True
        worst = max(buckets, key=lambda bucket: bucket.lost)
        brake.call_witness(worst.buckets, worst.lost)
        return False

    def _purged_run(self, enough: float = float("inf")) -> list[Stretch]:
        brake, census = self.brake, self.census
        stretches = map(census.as_in_source, chain(brake.oldest, census.marks(brake.marked_before)))
        patience = max(MOST_ROWS, brake.lost // 10)
        return purged_run(stretches, self.newest, patience=patience, enough=enough)

    def _size(self, purge: Stretch) -> int:
        """Batches in no order take most of their rows from beyond the marks."""
        return max(purge.lost, self.brake.lost_with_oldest if purge.had >= MOST_ROWS else 0)

    def _hold(self, run: list[Stretch], *, is_gradual: bool, slipped: int = 0) -> None:
        """From the run's first stored bucket to its last that has yet to lose rows."""
        census = self.census
        for stretch in reversed(run):
            buckets = stretch.buckets & census.watched
            last = last_purged(dict(census.stored(buckets)), census.in_source(buckets))
            if last is not None:
                end = census.rounding.next(last)
                first, _ = next(
                    census.stored(Ranges.between(run[0].buckets.start, end) & census.watched)
                )
                start = self.brake.held.end if self.brake.held else first
                self._keep(
                    Ranges.between(start, end), buckets, is_gradual=is_gradual, slipped=slipped
                )
                return

    def _keep(self, buckets: Ranges, lacking: Ranges, *, is_gradual: bool, slipped: int) -> None:
        history, census = self.cells.history, self.census
        if not self.brake.held:
            has = census.in_source(lacking := lacking & buckets)
            lost, start = max((had - has.get(b, 0), b) for b, had in census.stored(lacking))
            self.brake.call_witness(Ranges.between(start, census.rounding.next(start)), lost)
        slipped = max(slipped, self.brake.lost - self.undone) + self.brake.worn
        end = history.progress.frontier if history.plan.follows_buckets else history.now
        self.brake.hold(buckets & census.watched, end, is_gradual=is_gradual, slipped=slipped)
