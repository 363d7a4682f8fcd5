"""Whether the differences that the sweep finds may have stood for long."""

from transformd.compiler.selection import Selection
from transformd.engine.storage.cells import CellWriter
from transformd.progress.sweep import Round
from transformd.time.instants import FOREVER, LATEST, MINUTE
from transformd.time.ranges import Ranges

STALE_AFTER = 5 * MINUTE


def note(cells: CellWriter, differing: Selection, finder: Round | None) -> None:
    """`finder` is None for the whole pass, which knows when it last read these buckets."""
    history, source, sweep = cells.history, cells.source, cells.history.progress.sweep
    if finder:
        age = history.now - (finder.since or history.now)
    else:
        age = min(history.now - (sweep.doubted_since or 0), sweep.interval)
    if not differing or age <= STALE_AFTER:
        return
    frontier, buckets_of = history.progress.frontier, source.reading.buckets_of
    young = sweep.waiting
    if history.plan.follows_buckets:
        young |= history.cover(Ranges.between(frontier - STALE_AFTER, FOREVER))
    elif history.plan.sync:
        ahead = source.touched_between(cells.tx.source, frontier, LATEST)
        young |= ahead.buckets | buckets_of(ahead)
    if (differing.buckets | buckets_of(differing)) - young:
        sweep.find_stale(finder.began_at if finder else sweep.started_at, history.now)
