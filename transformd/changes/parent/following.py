"""What a child takes over from its parent's progress. Pure functions."""

from dataclasses import dataclass

from transformd.compiler.chain import ChainReading, parent_max_age
from transformd.progress.parts import Progress
from transformd.time.instants import EARLIEST
from transformd.time.ranges import Ranges


@dataclass(frozen=True)
class Following:
    reading: ChainReading
    parent: Progress
    now: int

    @property
    def must_wait(self) -> bool:
        """Until its build is done, the parent's cells are no whole to roll up."""
        return self.parent.is_building

    @property
    def frontier(self) -> int:
        plan, end = self.reading.plan, self.parent.freshness.complete_until or EARLIEST
        if plan.config.settings.align_checkpoints and plan.bucketing:
            return max(plan.bucketing.rounding.floor(end), EARLIEST)
        return end

    @property
    def expiring_before(self) -> int:
        """A bucket is sealed as soon as the parent wants to drop any of it."""
        assert self.reading.parent
        max_age = parent_max_age(self.reading.parent)
        return self._ceil(EARLIEST if max_age is None else self.now - max_age)

    def is_ahead_of(self, progress: Progress) -> bool:
        return (
            self.frontier != progress.frontier
            or self.expiring_before != progress.sealing.expiring_before
            or self._ceil(self.parent.sealing.dropped_before) < progress.sealing.orphaned_before
            or self.parent.freshness.verified_at != progress.freshness.verified_at
            or self._sealed_above != progress.sealing.sealed_above
        )

    def apply_to(self, progress: Progress) -> None:
        orphaned = self._ceil(self.parent.sealing.dropped_before)
        progress.sealing.follow_parent(
            expiring_before=self.expiring_before,
            orphaned_before=orphaned,
            sealed_above=self._sealed_above,
        )
        progress.backfill.spare(Ranges.before(orphaned))

    @property
    def _sealed_above(self) -> int:
        bucketing = self.reading.plan.bucketing
        sealed = self.parent.sealing.final_before
        return max(bucketing.rounding.floor(sealed), EARLIEST) if bucketing else EARLIEST

    def _ceil(self, instant: int) -> int:
        bucketing = self.reading.plan.bucketing
        return bucketing.rounding.ceil(instant) if bucketing and instant > EARLIEST else EARLIEST
