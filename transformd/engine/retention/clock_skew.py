"""A database clock that went back, and undoing what it did while it ran ahead."""

from itertools import islice

from transformd.engine.retention.census import Census
from transformd.engine.storage.cells import CellWriter
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.progress.record import Issue
from transformd.time.instants import DAY, SECOND, to_iso
from transformd.time.ranges import Ranges

_SLACK = 5 * SECOND
_PAGE = 100


def issue(history: History) -> Issue | None:
    if (frontier := history.progress.frontier) <= history.now + _SLACK:
        return None
    return Issue(
        "yellow",
        f"the database's clock has gone back to before {to_iso(frontier)}, so new "
        "rows count as late until it gets there again; check the server's clock",
    )


def has_shut_early(progress: Progress, now: int) -> bool:
    """Whether buckets were sealed or dropped by a clock that was ahead of this one."""
    return max(progress.sealing.shut_before, progress.sealing.shut_at) > now + _SLACK


def reopen(cells: CellWriter) -> bool:
    """Gives whether it reopened any buckets.

    It may be the present time that is wrong, so it stops at the first that has history to lose.
    """
    tx, history, sealing = cells.tx, cells.history, cells.tx.progress.sealing
    assert history.plan.bucketing
    rounding, shut_before = history.plan.bucketing.rounding, sealing.shut_before
    start = max(history.aged_before, sealing.closed_before, sealing.orphaned_before)
    if shut_before <= history.now:
        # A longer age unseals nothing, so only what the clock's lead can explain is reopened.
        start = max(start, rounding.ceil(shut_before - 2 * (sealing.shut_at - history.now)))
    if sealing.dropped_before > start:
        start = max(start, min(rounding.ceil(history.expired_before), sealing.dropped_before))
    start = _whole_from(cells, Ranges.between(start, shut_before)) or start
    lost = history.dropped & Ranges.between(rounding.ceil(history.expired_before), start)
    if start >= shut_before and sealing.shut_at <= history.now + _SLACK:
        return False
    if lost:
        message = (
            f"while the database's clock ran ahead, retention_policy dropped the buckets from {lost}, "
            "whose raw rows have been purged; only a backup has them"
        )
        tx.set_issues({"dropped_early": Issue("yellow", message, history.now + 7 * DAY)})
    sealing.reopen(start, history.now)
    tx.mark_pending(history, Ranges.between(start, shut_before))
    tx.save()
    return start < shut_before


def _whole_from(cells: CellWriter, buckets: Ranges) -> int | None:
    """The end of the newest bucket that would lose rows or values by following the source."""
    reading = cells.source.reading
    stored = Census.of(cells, buckets).stored(buckets, newest_first=True)
    while had := dict(islice(stored, _PAGE)):
        has = cells.source_rows(reading.buckets_at(list(had)))
        harmed = [bucket for bucket, rows in had.items() if has.get(bucket, 0) < rows]
        same = [bucket for bucket, rows in had.items() if has.get(bucket) == rows]
        harmed += cells.differing(reading.buckets_at(same))
        if harmed:
            return reading.buckets_at(harmed).end
    return None
