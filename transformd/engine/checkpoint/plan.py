"""What a checkpoint will do, decided from the progress and the changes alone. No I/O."""

from dataclasses import dataclass, field

from transformd.changes.feed import Changes, Delta
from transformd.compiler.reading import Reading
from transformd.compiler.selection import Selection
from transformd.progress.history import History
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges


@dataclass(frozen=True)
class Work:
    pending: Ranges
    """All the buckets that are left to a build."""
    rebuild: Selection = field(default_factory=Selection)
    """What this checkpoint reads again itself."""
    window: Ranges = NOTHING
    """The sync times of the new rows that can be merged."""
    deltas: tuple[Delta, ...] = ()
    missed_check: bool = False

    def merges(self, live: Ranges, reading: Reading) -> list[Delta]:
        """What to merge, in order. No bucket that will be rebuilt takes a merge."""
        mergeable = live - self.pending - self.rebuild.buckets
        window = self.window & mergeable if reading.plan.follows_buckets else self.window
        new_rows = [Delta(read, mergeable) for span in window for read in reading.window(*span)]
        others = (Delta(delta.read, delta.buckets & mergeable) for delta in self.deltas)
        return [*new_rows, *(delta for delta in others if delta.buckets)]


def plan_checkpoint(history: History, changes: Changes, *, cautious: bool = False) -> Work:
    """With `cautious`, changes are not merged but left to a build.

    That takes them in short transactions, and from the rows as they are now, not as they were logged.
    """
    plan, progress = history.plan, history.progress
    pending, rebuild = progress.pending, Selection()

    def reread(times: Ranges) -> None:
        """Now if their buckets are few, else by a build."""
        nonlocal pending
        buckets = history.cover(times) - pending
        if not cautious and history.are_few(buckets | rebuild.buckets):
            rebuild.buckets |= buckets
        else:
            pending |= buckets

    # However many: left to a build, a few scattered updates would set `complete_until` back.
    rebuild.add(changes.rewritten.within(history.mergeable))
    for selection in changes.rereads:
        reread(selection.buckets)
        rebuild.cells.update(selection.cells)
    window = changes.window if plan.sync and history.live - pending else NOTHING
    # After long downtime, rows may have come and been purged without ever being read.
    last_run = progress.counters.checkpoint_at or 0
    was_down = progress.backfill.is_built and history.was_down_since(last_run)
    missed_check = changes.has_missed or (was_down and bool(window & history.overdue))
    if window and cautious:
        reread(window if plan.follows_buckets else EVERYTHING)
    elif window and plan.follows_buckets and plan.bucketing:
        whole = Ranges.between(plan.bucketing.rounding.ceil(window.start), window.end)
        reread(NOTHING if history.are_few(whole) else whole)
    return Work(
        pending,
        rebuild,
        window if plan.is_clipped and not cautious else NOTHING,
        tuple(changes.deltas),
        missed_check=missed_check,
    )
