"""A database clock that went back, and undoing what one that ran ahead did to buckets that have not begun."""

from transformd.engine.storage.cells import CellWriter
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.progress.record import Issue
from transformd.time.instants import EARLIEST, SECOND, to_iso
from transformd.time.ranges import Ranges

_SLACK = 5 * SECOND


def issue(history: History) -> Issue | None:
    if (frontier := history.progress.frontier) <= history.now + _SLACK:
        return None
    return Issue(
        "yellow",
        f"the database's clock has gone back to before {to_iso(frontier)}, so new "
        "rows count as late until it gets there again; check the server's clock",
    )


def has_shut_the_future(progress: Progress, now: int) -> bool:
    return progress.sealing.shut_before > now + _SLACK


def reopen_the_future(cells: CellWriter) -> bool:
    """Gives whether it reopened any buckets, in which new rows would all have been too late.

    It may be the present time that is wrong, so no sealed bucket that has cells is reopened.
    """
    tx, history, sealing = cells.tx, cells.history, cells.tx.progress.sealing
    assert history.plan.bucketing
    rounding = history.plan.bucketing.rounding
    _, newest = cells.tables.edges(tx.dest, EARLIEST, sealing.sealed_before)
    start = max(rounding.floor(history.now), sealing.closed_before)
    start = start if newest is None else max(start, rounding.next(newest))
    if reopened := Ranges.between(start, sealing.shut_before):
        sealing.reopen(start)
        tx.mark_pending(history, reopened)
        tx.save()
    return bool(reopened)
