"""Health issues for changes that polling has yet to find, or finds too slowly."""

from transformd.config.models import TransformConfig
from transformd.engine.backfill.staleness import STALE_AFTER
from transformd.progress.parts import Progress
from transformd.progress.record import Issue
from transformd.time.durations import describe


def issues(
    config: TransformConfig, progress: Progress, now: int, unverified_since: int | None
) -> dict[str, Issue | None]:
    found: dict[str, Issue | None] = {"unverified": None, "slow_sweep": None}
    if not (config.sweep_share and progress.tally.read_at):
        return found
    cures = [f"raise sync.sweep from {config.sweep_share * 100:g}%"]
    if progress.trails.wants_index:
        cures.insert(0, "index a column that every write sets to the time, such as updated_at")
    cure = f'{", ".join(cures)}, or use "capture: triggers" on a table'
    limit = config.verify_within
    if limit is not None and unverified_since is not None and now - unverified_since > limit:
        what = (
            "the source has no counts of its writes, and the sweep has not verified all buckets"
            if progress.tally.counts is None
            else "the source has counted changes that have not been found"
        )
        found["unverified"] = Issue(
            "yellow", f"{what} within {describe(limit)} (sync.verify_within); {cure}"
        )
    if progress.sweep.keeps_finding_stale(now):
        found["slow_sweep"] = Issue(
            "yellow",
            f"the sweep keeps finding changes that may be over {describe(STALE_AFTER)} old, so "
            f"the destination is often behind; {cure}",
        )
    return found
