"""Which buckets may still change, and when they stop. Pure functions of a plan and its progress."""

from dataclasses import dataclass, replace

from transformd.compiler import aging
from transformd.compiler.plan import Plan
from transformd.compiler.statement import Parameters
from transformd.config.models import TransformConfig
from transformd.progress.parts import Progress
from transformd.time.instants import DAY, EARLIEST, SECOND, to_sql_text
from transformd.time.ranges import EVERYTHING, TIMELESS, Ranges

_FEW_BUCKETS = 4


@dataclass(frozen=True)
class History:
    plan: Plan
    progress: Progress
    now: int

    @property
    def sealed(self) -> Ranges:
        """The bucket with no time has no age, so it is never sealed."""
        return Ranges.before(self.progress.sealing.sealed_before) - self.progress.backfill.forced

    @property
    def dropped(self) -> Ranges:
        return Ranges.before(self.progress.sealing.dropped_before)

    @property
    def live(self) -> Ranges:
        """The buckets that follow the source."""
        return EVERYTHING - self.sealed - self.dropped - self.progress.brake.held

    @property
    def mergeable(self) -> Ranges:
        """The live buckets that wait for no build."""
        return self.live - self.progress.pending

    @property
    def aged_before(self) -> int:
        """The rows of earlier buckets may have been purged."""
        former = self.progress.sealing.former_retention
        return max(former[0] if former else EARLIEST, self.aged_under(self.plan.config))

    def aged_under(self, config: TransformConfig) -> int:
        """`aged_before`, by the `source.retention` of some config alone."""
        if (age := aging.age_of(self.plan, config)) is None or self.plan.bucketing is None:
            return EARLIEST
        return self.plan.bucketing.rounding.ceil(self.now - age.at(self.now))

    def recent_ages(self, config: TransformConfig) -> dict[int, int]:
        """`Age.steps` for the time in which unread changes were made.

        There are none during the first build, which reads all rows, however old.
        """
        if not (age := aging.age_of(self.plan, config)) or not self.progress.backfill.is_built:
            return {}
        read_at = min(self.progress.counters.checkpoint_at or self.now, self.now)
        return age.steps(read_at - DAY, self.now)

    @property
    def log_parameters(self) -> Parameters:
        """For reading a log: which entries are new, and which of those come too late."""
        steps = self.recent_ages(self.plan.config)
        return {
            "snapshot": self.progress.log.snapshot,
            "frontier": to_sql_text(self.progress.frontier),
            "sealed": self.sealed.to_sql_text(),
            **aging.parameters(steps, self.progress.sealing.former_retention),
        }

    @property
    def kept_before(self) -> int:
        """Earlier buckets keep their values."""
        aged = self.aged_before if self.progress.backfill.is_built else EARLIEST
        return max(self.progress.sealing.sealed_before, aged)

    @property
    def kept(self) -> Ranges:
        """The buckets that keep their values, as no forced rebuild waits for them."""
        return Ranges.before(self.kept_before) - self.progress.backfill.forced

    @property
    def overdue(self) -> Ranges:
        """Aged but not yet sealed, as after downtime. A rebuild may only add rows to these."""
        return (
            Ranges.between(self.progress.sealing.sealed_before, self.aged_before)
            - self.progress.backfill.forced
        )

    @property
    def newly_overdue(self) -> Ranges:
        """Those that aged after the last checkpoint. The rest had another age then."""
        then = replace(self, now=self.progress.counters.checkpoint_at or 0)
        return (self.overdue & self.live) - Ranges.before(then.aged_under(self.plan.config))

    @property
    def finished_before(self) -> int:
        if self.plan.bucketing is None:
            return EARLIEST
        end = self.progress.frontier if self.plan.config.is_continuous else self.now
        return max(self.plan.bucketing.ended_by(end), EARLIEST)

    @property
    def sealable_before(self) -> int:
        """Where `sealed_before` should be: no bucket is sealed while it has work outstanding."""
        progress = self.progress
        wanted = max(
            self.aged_before, progress.sealing.closed_before, progress.sealing.expiring_before
        )
        target = min(wanted, self.finished_before)
        if target <= progress.sealing.sealed_before or self.plan.bucketing is None:
            return progress.sealing.sealed_before
        waiting = progress.pending - TIMELESS - progress.backfill.forced
        starts = [waiting.start] if waiting else []
        if self.plan.syncs_by_bucket:
            starts += [self.plan.bucketing.ended_by(each.start) for each in progress.log.in_doubt]
        return max(progress.sealing.sealed_before, min([target, *starts]))

    @property
    def expired_before(self) -> int:
        """`retention_policy` drops rows whose time is earlier."""
        max_age = self.plan.config.max_age
        return EARLIEST if max_age is None else self.now - max_age

    @property
    def expiry(self) -> Parameters:
        """For the statements that publish."""
        return {"dropped_before": to_sql_text(self.expired_before)}

    @property
    def complete_until(self) -> int | None:
        progress = self.progress
        end = (
            progress.frontier
            if self.plan.config.is_continuous
            else progress.freshness.verified_at or EARLIEST
        )
        behind = progress.pending - TIMELESS if self.plan.bucketing else progress.pending
        lead = self.plan.bucketing.lead if self.plan.bucketing else 0
        end = min(end, behind.start - lead) if behind else end
        return end if end > EARLIEST else None

    def was_down_since(self, time: int) -> bool:
        """Whether a daemon that was running would have made a checkpoint well before now."""
        return self.now - time > 3 * self.plan.config.period + 5 * SECOND

    def may_hide_unread_rows(self, purged: Ranges) -> bool:
        """Whether rows that went from some buckets, with no entry each, may never have been counted.

        By an `updated_at`, a row of an aged bucket can still be past the frontier.
        """
        return (
            self.plan.moves_rows_ahead
            and self.progress.backfill.is_built
            and bool(purged & self.overdue)
        )

    def cover(self, times: Ranges) -> Ranges:
        """The live buckets that hold some times."""
        buckets = self.plan.cover(times)
        return buckets & self.live if self.plan.bucketing else buckets

    def are_few(self, buckets: Ranges) -> bool:
        """Whether a checkpoint should rebuild them itself, rather than leave them to a build."""
        if self.plan.bucketing is None:
            return not buckets
        length = sum(end - start for start, end in buckets - TIMELESS)
        return length <= _FEW_BUCKETS * self.plan.bucketing.rounding.longest
