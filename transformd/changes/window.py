"""Where the frontier goes next. Rows between the old one and the new one form the window."""

from collections.abc import Iterator

from transformd.progress.history import History
from transformd.time.instants import DAY, EARLIEST, HOUR, MILLISECOND, MINUTE, SECOND
from transformd.time.rounding import Rounding

LEAST_QUIET = 5 * SECOND
_WIDEST = 50 * 365 * DAY


def widening(start: int, end: int) -> Iterator[int]:
    """Ever earlier starts, down to `start`, from which to look for the last row before `end`.

    Without a B-tree, each look reads all rows from its start on.
    """
    width = MINUTE
    while end - width > start and width < _WIDEST:
        yield end - width
        width *= 8
    yield start


def next_frontier(history: History, newest_row: int | None, *, follow_clock: bool) -> int:
    """`newest_row` is the last sync time from the old frontier up to the clock less the delay.

    The frontier stays just past that row, so that a feed which lags the clock is not all late.
    Once the feed is quiet it follows the clock from bucket to bucket, so that the last one ends.
    """
    plan, progress, now = history.plan, history.progress, history.now
    config, cutoff = plan.config, now - plan.config.delay
    rounding = plan.bucketing.rounding if plan.bucketing else Rounding(HOUR)
    if config.settings.align_checkpoints and plan.bucketing:
        return max(progress.frontier, rounding.floor(cutoff))
    frontier, lag = progress.frontier, plan.bucketing.lag if plan.bucketing else 0
    if newest_row is not None:
        # A whole millisecond, as that is how Elasticsearch's statistics give it.
        frontier = min(newest_row - newest_row % MILLISECOND + MILLISECOND, cutoff)
    quiet_for = now - (progress.window.frontier_moved_at or now) if newest_row is None else 0
    if follow_clock or quiet_for > max(2 * config.period, LEAST_QUIET):
        frontier = max(frontier, rounding.floor(cutoff), rounding.floor(cutoff - lag) + lag)
    # Rows this old may be purged at any moment, so their buckets must end and be sealed.
    if (aged := history.aged_before) > EARLIEST:
        frontier = max(frontier, min(aged + lag, cutoff))
    return max(frontier, progress.frontier)
