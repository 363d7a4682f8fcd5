"""Beginning and ending the rounds in which old buckets are checked, and what that means for the tally."""

from typing import Any

from transformd.changes.feed import ChangeFeed
from transformd.engine.backfill.agenda import Agenda, Task
from transformd.engine.storage.cells import CellWriter
from transformd.progress.history import History
from transformd.time.instants import DAY, EARLIEST
from transformd.time.ranges import NOTHING, Ranges

_QUICK = (Task.LAST_DAY, Task.COUNT, Task.SCAN)


def begin(task: Task, cells: CellWriter, feed: ChangeFeed[Any], agenda: Agenda) -> None:
    history, sweep, tally, now = agenda.history, agenda.sweep, agenda.tally, agenda.history.now
    suspects = agenda.suspects & history.live
    if task in (Task.SUSPECTS, Task.PASS):
        # It takes over the tally's doubt, after which nothing would call for these.
        for quick in filter(agenda.calls_for, _QUICK):
            begin(quick, cells, feed, agenda)
    if task is Task.PASS:
        begin_pass(history)
    elif task is Task.SUSPECTS:
        sweep.suspects.begin(suspects, now, _hand_over(history))
    elif task is Task.LAST_DAY:
        sweep.last_day.begin(_last_day(cells) & suspects, now)
    elif task is Task.SCAN:
        pages = feed.heap_pages(cells.tx.source, suspects)
        since = max(tally.doubted_since or now, sweep.scan.began_at)
        sweep.scan.begin(suspects if pages else NOTHING, now, since)
        sweep.scan.aim(pages, tally.rows_written, history.progress.trails.oldest_unseen)
    elif task is Task.COUNT and agenda.calls_for(task):
        buckets = agenda.to_count & history.live
        sweep.begin_count(buckets, now, tally.doubted_since, max(tally.deleted, 0))
    elif task is Task.COUNT:
        sweep.begin_count(_last_day(cells), now, None, 0)
        sweep.last_day.begin(NOTHING, now)


def begin_pass(history: History) -> None:
    progress = history.progress
    unseen_from = progress.trails.oldest_unseen
    progress.sweep.begin(history.live, history.now, _hand_over(history), unseen_from)


def settle(history: History) -> None:
    """After any work on the cells: end the rounds that are done, and see what is still in doubt."""
    progress = history.progress
    sweep, tally = progress.sweep, progress.tally
    if sweep.counting.end():
        tally.find_deletes(
            sweep.counted_deletes, sweep.counting.began_at, is_mended=not sweep.waiting
        )
    if sweep.scan.end():
        progress.trails.clear(sweep.scan.unseen_from)
    if progress.pending and not sweep.is_open:
        tally.lose_count_of_cells()  # a build does not say how many rows its cells gain
    if sweep.suspects.end():
        tally.end_pass()
    if sweep.is_open and not sweep.unswept:
        tally.end_pass()
        progress.trails.clear(sweep.unseen_from)
    is_passing = sweep.is_open or sweep.suspects.left
    tally.weigh(
        history.now,
        is_mended=not sweep.waiting,
        gains_are_new=history.plan.is_clipped and not is_passing,
    )
    is_at_rest = not (tally.doubted_since or sweep.waiting or is_passing or progress.pending)
    if is_at_rest and history.plan.counts_each_row:
        tally.resume_count_of_cells()
    if sweep.counting.since and not tally.doubted_since and tally.deleted <= 0:
        sweep.begin_count(NOTHING, sweep.counting.began_at, None, 0)
    if not tally.doubted_since:
        sweep.scan.forget_tally()
    if sweep.scan.left and not progress.unverified_since:
        sweep.scan.begin(NOTHING, sweep.scan.began_at)


def _hand_over(history: History) -> int | None:
    plan, sweep = history.plan, history.progress.sweep
    sweep.begin_count(sweep.counting.left, sweep.counting.began_at, None, 0)
    sweep.scan.forget_tally()
    return history.progress.tally.hand_over(history.now, counts_each_row=plan.counts_each_row)


def _last_day(cells: CellWriter) -> Ranges:
    """Up to the newest row, since a feed may lag the clock."""
    history, source = cells.history, cells.source
    if source.reading.seeks:
        newest = source.newest_row(cells.tx.source, EARLIEST, history.now)
    else:
        _, newest = cells.tables.edges(cells.tx.dest, EARLIEST, history.now)
    bucketing = history.plan.bucketing
    lead, lag = (bucketing.lead, bucketing.lag) if bucketing else (0, 0)
    start = (newest or history.now) - DAY - lag
    return history.cover(Ranges.between(start, history.now + lead + 1))
