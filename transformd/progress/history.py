"""Which buckets may still change, and when they stop. Pure functions of a plan and its progress."""

from dataclasses import dataclass

from transformd.changes.window import aged_before
from transformd.compiler.plan import Plan
from transformd.store.progress import Progress
from transformd.time.instants import EARLIEST, MINUTE
from transformd.time.ranges import EVERYTHING, NOTHING, TIMELESS, Ranges

_FEW_BUCKETS = 4


@dataclass(frozen=True)
class History:
    plan: Plan
    progress: Progress
    now: int

    @property
    def sealed(self) -> Ranges:
        """The bucket with no time has no age, so it is never sealed."""
        return Ranges.between(EARLIEST, self.progress.sealed_before) - self.progress.forced

    @property
    def dropped(self) -> Ranges:
        return Ranges.between(EARLIEST, self.progress.dropped_before)

    @property
    def live(self) -> Ranges:
        """The buckets that follow the source."""
        return EVERYTHING - self.sealed - self.dropped - self.progress.brake.held

    @property
    def aged_before(self) -> int:
        """The rows of earlier buckets may have been purged."""
        return aged_before(self.plan, self.progress, self.now)

    @property
    def overdue(self) -> Ranges:
        """Aged but not yet sealed, as after downtime. A rebuild may only add rows to these."""
        return Ranges.between(self.progress.sealed_before, self.aged_before) - self.progress.forced

    @property
    def finished_before(self) -> int:
        if self.plan.bucketing is None:
            return EARLIEST
        end = self.progress.frontier if self.plan.config.is_continuous else self.now
        return max(self.plan.bucketing.rounding.floor(end), EARLIEST)

    @property
    def sealable_before(self) -> int:
        """Where `sealed_before` should be: no bucket is sealed while it has work outstanding."""
        progress = self.progress
        target = min(max(self.aged_before, progress.closed_before), self.finished_before)
        if target <= progress.sealed_before or self.plan.bucketing is None:
            return progress.sealed_before
        waiting = progress.pending - TIMELESS - progress.forced
        starts = [waiting.start] if waiting else []
        if self.plan.follows_buckets:
            starts += [
                self.plan.bucketing.rounding.floor(window.start) for window in progress.unsettled
            ]
        return max(progress.sealed_before, min([target, *starts]))

    @property
    def last_checks(self) -> Ranges:
        """When polling: the buckets to read once more, because they are about to be sealed."""
        config, progress = self.plan.config, self.progress
        if not (config.polls and progress.is_built):
            return NOTHING
        lead = max(3 * config.period, min(MINUTE, (config.retention or 0) // 10))
        soon_aged = aged_before(self.plan, progress, self.now + lead)
        start = max(progress.checked_before, progress.sealed_before)
        return Ranges.between(start, min(soon_aged, self.finished_before))

    @property
    def expired_before(self) -> int:
        """`retention_policy` drops rows whose time is earlier."""
        max_age = self.plan.config.max_age
        return EARLIEST if max_age is None else self.now - max_age

    @property
    def complete_until(self) -> int | None:
        progress = self.progress
        end = (
            progress.frontier
            if self.plan.config.is_continuous
            else progress.verified_at or EARLIEST
        )
        behind = progress.pending - TIMELESS if self.plan.bucketing else progress.pending
        end = min(end, behind.start) if behind else end
        return end if end > EARLIEST else None

    def cover(self, times: Ranges) -> Ranges:
        """The live buckets that hold some times."""
        if self.plan.bucketing is None:
            return EVERYTHING if times else NOTHING
        return self.plan.bucketing.rounding.cover(times) & self.live

    def are_few(self, buckets: Ranges) -> bool:
        """Whether a checkpoint should rebuild them itself, rather than leave them to a build."""
        if self.plan.bucketing is None:
            return not buckets
        length = sum(end - start for start, end in buckets - TIMELESS)
        return length <= _FEW_BUCKETS * self.plan.bucketing.rounding.longest
