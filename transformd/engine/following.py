"""What a child takes over from its parent's progress. Pure functions."""

from dataclasses import dataclass

from transformd.compiler.chain import ChainReading, parent_max_age
from transformd.store.progress import Progress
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
        return bool(self.parent.pending) or not self.parent.is_built

    @property
    def frontier(self) -> int:
        plan, end = self.reading.plan, self.parent.complete_until or EARLIEST
        if plan.config.settings.align_checkpoints and plan.bucketing:
            return max(plan.bucketing.rounding.floor(end), EARLIEST)
        return end

    @property
    def closed_before(self) -> int:
        """A bucket is sealed as soon as the parent wants to drop any of it."""
        assert self.reading.parent
        max_age = parent_max_age(self.reading.parent)
        return self._ceil(EARLIEST if max_age is None else self.now - max_age)

    def is_ahead_of(self, progress: Progress) -> bool:
        return (
            self.frontier != progress.frontier
            or self.closed_before > progress.closed_before
            or self.parent.verified_at != progress.verified_at
            or self._sealed_above != progress.sealed_above
        )

    def apply_to(self, progress: Progress) -> None:
        progress.closed_before = max(progress.closed_before, self.closed_before)
        progress.orphaned_before = self._ceil(self.parent.dropped_before)
        progress.sealed_before = max(progress.sealed_before, progress.orphaned_before)
        progress.forced -= Ranges.between(EARLIEST, progress.orphaned_before)
        progress.sealed_above = self._sealed_above

    @property
    def _sealed_above(self) -> int:
        bucketing = self.reading.plan.bucketing
        sealed = max(self.parent.sealed_before, self.parent.sealed_above)
        return max(bucketing.rounding.floor(sealed), EARLIEST) if bucketing else EARLIEST

    def _ceil(self, instant: int) -> int:
        bucketing = self.reading.plan.bucketing
        return bucketing.rounding.ceil(instant) if bucketing and instant > EARLIEST else EARLIEST
