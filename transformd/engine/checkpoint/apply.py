"""One checkpoint: everything that happens at its snapshot, in one transaction.

The invariant with triggers: outside pending, held and sealed buckets, the cells equal the aggregate
of the rows that the last checkpoint's snapshot saw and whose sync time is before its frontier.
"""

import time
from dataclasses import dataclass, field

from transformd.changes.source import Snapshot
from transformd.changes.triggers import writers
from transformd.compiler.reading import Form, Pass, Read, bounds
from transformd.compiler.selection import MOST_LISTED, Selection
from transformd.engine.backfill.sweep import Sweeper
from transformd.engine.checkpoint import finish, issues
from transformd.engine.checkpoint.poll import Poll
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.engine.log import log_pass
from transformd.engine.retention import brake
from transformd.engine.storage.cells import CellWriter
from transformd.progress.history import History
from transformd.store import change_records
from transformd.store import progress as stored
from transformd.store.progress import Progress, Unsettled
from transformd.store.runs import Kind, Run, Statistics
from transformd.time.instants import FOREVER, SECOND
from transformd.time.ranges import EVERYTHING, NOTHING, TIMELESS, Ranges

_MOST_UNSETTLED = 16


class Overtaken(Exception):
    """What the poll found no longer holds. Poll again."""


def checkpoint(
    compiled: CompiledTransform, found: Poll, sweeper: Sweeper, *, cautious: bool
) -> "Checkpoint":
    """With `cautious`, changes are not merged but left to a build.

    That takes them in short transactions, and from the rows as they are now, not as they were logged.
    """
    began = time.perf_counter()
    with compiled.turn() as turn:
        sighting = compiled.source.sight(turn.source, turn.record.progress)
        compiled.check_stamp(sighting.stamp)
        done = Checkpoint(compiled, turn, found, sighting, began, cautious)
        done.run(sweeper)
    return done


@dataclass
class Checkpoint:
    compiled: CompiledTransform
    turn: Transaction
    found: Poll
    sighting: Snapshot
    began: float
    cautious: bool
    runs: list[Run] = field(default_factory=list)
    missed_check: bool = False
    _rebuild: Selection = field(default_factory=Selection)
    _noted_parts: Pass | None = None
    _braked: bool = False

    def __post_init__(self) -> None:
        self.progress: Progress = self.turn.record.progress
        self.history = History(self.compiled.plan, self.progress, self.sighting.now)
        self.cells = CellWriter(self.compiled, self.turn, self.history)
        self.start = self.progress.frontier

    def run(self, sweeper: Sweeper) -> None:
        before = stored.serialize(self.progress)
        built = self._take_in_builds()
        self._move_frontier()
        self._follow_parent()
        self._count_build_as_sweep()
        self._plan_log()
        self._settle()
        window = self._plan_window()
        self._plan_last_checks()
        if self.sighting.removals or self.progress.pending or self.progress.brake.held:
            self._brake()
        self._merge(window)
        self._rebuild_what_is_dirty()
        self.cells.publish()
        self._note_open_writers()
        self._record_runs(built)
        if self.found.sweeps and not self.progress.pending:
            self._sweep(sweeper)
        self._conclude()
        missed = self.missed_check or self.sighting.has_missed
        issues.update(self.compiled, self.turn, self.history, self.runs, missed_check=missed)
        issues.follow_parent(self.compiled, self.turn, is_doubted=self.found.doubts_parent)
        if self.runs or self.sighting.entries or stored.serialize(self.progress) != before:
            finish.save(self.compiled, self.turn, self.sighting, self.runs)

    # What to do

    def _take_in_builds(self) -> Statistics | None:
        record, progress = self.turn.record, self.progress
        if not record.built:
            return None
        progress.sweep.unswept -= progress.pending - record.unbuilt
        progress.pending = record.unbuilt
        progress.forced &= progress.pending
        stored.clear_built(self.turn.dest, self.compiled.definition.number)
        statistics = Statistics()
        for part in record.built:
            statistics.add(part.statistics)
        return statistics

    def _move_frontier(self) -> None:
        progress, found = self.progress, self.found
        timeless = self.compiled.config.uses_triggers and not self.compiled.plan.sync
        frontier = found.now if timeless and self.sighting.entries else found.frontier
        if frontier > progress.frontier:
            progress.frontier, progress.frontier_moved_at = frontier, found.now
        progress.frontier_moved_at = progress.frontier_moved_at or found.now

    def _follow_parent(self) -> None:
        compiled, progress = self.compiled, self.progress
        following = compiled.following(self.sighting.parent, self.sighting.now)
        if following is None:
            return
        if following.must_wait:
            raise Overtaken
        following.apply_to(progress)
        progress.frontier, progress.verified_at = following.frontier, following.parent.verified_at
        if compiled.config.settings.align_checkpoints:
            self._mark(Ranges.between(self.start, progress.frontier))
        if not self.sighting.entries:
            return
        # A build may have read what the notes tell of already, and a rebuild can't count it twice.
        merges = not (self.turn.record.built or self.cautious or compiled.plan.is_shifted)
        noted = change_records.take(self.turn.dest, compiled.definition.number, with_parts=merges)
        self._mark(noted.buckets)
        if noted.parts:
            self._noted_parts = following.reading.notes_pass(noted.parts, noted.part_count)
        if noted.cells:
            touched = None if self.cautious else self.cells.noted(noted.cells)
            self._mark_cells(Selection(noted.cell_buckets) if touched is None else touched)
        if progress.is_built and noted.cell_buckets & self.history.sealed:
            self.cells.statistics.documents_too_late += 1

    def _count_build_as_sweep(self) -> None:
        """A build of every live bucket finds all that a pass of the sweep would."""
        if self.found.next_pass and not self.history.live - self.progress.pending:
            self.progress.sweep = self.found.next_pass

    def _plan_log(self) -> None:
        progress, sighting = self.progress, self.sighting
        if self.compiled.source.capture is None:
            return
        progress.log_limit = max(progress.log_limit, self.found.log_limit)
        # A crash since the poll may have undone what that did to the watermark and the limit.
        if (
            sighting.entry_number > progress.log_limit
            or sighting.server_run != self.found.server_run
        ):
            raise Overtaken
        if self.found.log_is_lost:
            self._mark(EVERYTHING)
        elif self.cautious and sighting.images:
            query = self.compiled.statement("logged buckets", self.compiled.reading.logged_buckets)
            starts = self.turn.source.value(query, self._log_pass().parameters)
            self._mark(self.compiled.reading.buckets_at(starts))
        if sighting.spans:
            self._mark(sighting.spanned | TIMELESS)
        for (start, end), _, rows in sighting.spans:
            # Such an entry has the count of its rows, but not the time of each.
            if rows and (span := Ranges.between(start, end)) & self.history.sealed:
                self.cells.statistics.documents_too_late += (
                    1 if span - self.history.sealed else rows
                )

    def _settle(self) -> None:
        """Once a writer that may have skipped the log is visible, read its window again."""
        snapshot = self.sighting.snapshot
        due = [
            w for w in self.progress.unsettled if writers.unseen(snapshot, w.writers) != w.writers
        ]
        if due and self.sighting.images and not self.compiled.plan.follows_buckets:
            # A row that came unlogged may have left again, logged, so that no window shows its cell.
            self._mark_cells(self.cells.touched_by(self._log_pass()))
        for window in due:
            window.writers = writers.unseen(snapshot, window.writers)
            self._mark(window.buckets)
            self._rebuild.cells.update({(b, bytes.fromhex(i)): keys for b, i, keys in window.cells})
            if window.buckets != EVERYTHING:
                self._mark_cells(self._touched(window.start, window.end))
                self._remember_rows(window)
        self.progress.unsettled = [window for window in self.progress.unsettled if window.writers]

    def _plan_window(self) -> Ranges:
        """Gives the part of the window that can be merged."""
        plan, start, end = self.compiled.plan, self.start, self.progress.frontier
        window = Ranges.between(start, end)
        if not plan.sync or not window or not (self.history.live - self.progress.pending):
            return NOTHING
        idle_for = self.sighting.now - (self.progress.checkpoint_at or 0)
        if self.progress.is_built and idle_for > 3 * self.compiled.config.period + 5 * SECOND:
            # After long downtime, rows may have come and been purged without ever being read.
            self.missed_check = bool(window & self.history.overdue)
        if self.cautious:
            self._mark(window if plan.follows_buckets else EVERYTHING)
            return NOTHING
        if not plan.is_clipped:
            # The field may be an `updated_at`, so these rows may have been counted before.
            self._mark_cells(self._touched(start, end))
            return NOTHING
        if not plan.follows_buckets or plan.bucketing is None:
            return window
        head_end = plan.bucketing.rounding.ceil(start)
        if not self.history.are_few(whole := Ranges.between(head_end, end)):
            self._mark(whole)
        if self.compiled.config.polls and start < head_end <= end:
            self._mark(Ranges.between(start, head_end))  # once, as it closes
        return window

    def _plan_last_checks(self) -> None:
        if due := self.history.last_checks:
            late = due & self.history.overdue & self.history.live
            self.missed_check |= bool(late) and self.cells.has_cells(late)
            self.progress.checked_before = due.end
            self._mark(due)

    def _mark(self, times: Ranges) -> None:
        """Have the buckets that hold some times rebuilt: now if they are few, else by a build."""
        buckets = self.history.cover(times) - self.progress.pending
        if not self.cautious and self.history.are_few(buckets | self._rebuild.buckets):
            self._rebuild.buckets |= buckets
        else:
            self.progress.pending |= buckets

    def _mark_cells(self, touched: Selection) -> None:
        self._mark(touched.buckets)
        self._rebuild.cells.update(touched.cells)

    def _touched(self, start: int, end: int) -> Selection:
        if self.compiled.plan.follows_buckets:
            return Selection(Ranges.between(start, end))
        return self.cells.touched_by(Pass(Read(Form.WINDOW), bounds(start, end), NOTHING))

    def _brake(self) -> None:
        if not self._braked:
            self._braked = True
            released, emptied = brake.apply(self.cells)
            self.progress.pending = (self.progress.pending | released) - emptied
            # These are quick to rebuild, and no build goes on while they stand.
            self._rebuild.buckets |= emptied

    # Doing it

    def _merge(self, window: Ranges) -> None:
        plan, reading = self.compiled.plan, self.compiled.reading
        open_buckets = self.history.live - self.progress.pending - self._rebuild.buckets
        if plan.follows_buckets:
            window &= open_buckets
        # An update may leave by the log and come back by the window, which must rewrite no row.
        is_last = not (window and self.sighting.images) and not self._rebuild.cells
        for start, end in window:
            for read in reading.window(start, end):
                self._rebuild.add(self.cells.merge(read, open_buckets, is_last=is_last))
        self.progress.window_rows += self.cells.statistics.documents_processed
        if self._noted_parts:
            # An aligned child builds each bucket once that is whole.
            begun = open_buckets - Ranges.between(reading.clip(self.start), FOREVER)
            if begun:
                self._rebuild.add(self.cells.merge(self._noted_parts, begun, is_last=is_last))
        if not self.sighting.images:
            return
        log = self._log_pass()
        if self.history.sealed or self.history.overdue:
            count = self.compiled.statement("too late", reading.too_late, pinned=True)
            self.cells.statistics.documents_too_late += self.turn.source.value(
                count, log.parameters
            )
        if open_buckets and not self.cautious:
            self._rebuild.add(self.cells.merge(log, open_buckets, is_last=is_last))

    def _log_pass(self) -> Pass:
        return log_pass(self.turn.record, self.history, self.start)

    def _rebuild_what_is_dirty(self) -> None:
        if self._rebuild:
            self._brake()
            dirty = self._rebuild.within(self.history.live - self.progress.pending)
            self.cells.rebuild(dirty)

    def _note_open_writers(self) -> None:
        """A writer that is still open may have passed the old watermark without logging."""
        progress = self.progress
        still_open = writers.unseen(self.sighting.snapshot, self.found.open_writers)
        if not still_open:
            return
        window = Unsettled(self.start, progress.frontier, still_open)
        if self.found.log_is_lost:
            window.buckets = EVERYTHING
        elif window.start == window.end:
            return
        else:
            self._remember_rows(window)
        last = progress.unsettled[-1] if progress.unsettled else None
        if last and (last.writers == still_open or len(progress.unsettled) == _MOST_UNSETTLED):
            last.end, last.writers = window.end, sorted({*last.writers, *still_open})
            self._remember(last, window.buckets, window.cells)
        else:
            progress.unsettled.append(window)

    def _remember_rows(self, window: Unsettled) -> None:
        """Note where the window's rows are now, as an open writer may be moving them unlogged."""
        if not self.compiled.plan.follows_buckets:
            touched = self._touched(window.start, window.end)
            cells = [(bucket, id_.hex(), keys) for (bucket, id_), keys in touched.cells.items()]
            self._remember(window, touched.buckets, cells)

    def _remember(self, window: Unsettled, buckets: Ranges, cells: list[stored.NotedCell]) -> None:
        window.buckets |= buckets
        window.cells = list(dict.fromkeys([*window.cells, *cells]))
        if len(window.cells) > MOST_LISTED // 20:
            window.buckets |= self.compiled.reading.buckets_at(
                {bucket for bucket, _, _ in window.cells}
            )
            window.cells = []

    def _sweep(self, sweeper: Sweeper) -> None:
        began, self.cells.statistics = time.perf_counter(), Statistics()
        self._rebuild, self._braked = Selection(), False
        parts = sweeper.next(self.compiled, self.turn, self.history, self.found.next_pass)
        if not parts:
            return
        self._brake()
        for part in [*parts, self._rebuild.buckets]:
            self.cells.rebuild(Selection(part & self.history.live))
        self.cells.publish()
        statistics, swept = self.cells.statistics, Ranges.of(r for part in parts for r in part)
        statistics.documents_swept, statistics.documents_processed = (
            statistics.documents_processed,
            0,
        )
        self.progress.sweep.unswept -= swept
        sweeper.learn(statistics.documents_swept, time.perf_counter() - began)
        self._record(
            "sweep", statistics, swept.start, min(swept.end, self.progress.frontier), began
        )

    # Recording it

    def _record_runs(self, built: Statistics | None) -> None:
        progress, statistics = self.progress, self.cells.statistics
        moved = progress.frontier != self.start
        if not (
            moved
            or built
            or self.sighting.images
            or self.sighting.spans
            or statistics.pages_processed
        ):
            return
        progress.checkpoint += 1
        progress.checkpoint_at = self.found.now
        if built:
            buckets = Ranges.of(part.buckets for part in self.turn.record.built)
            end = min(
                buckets.end, self.start if self.compiled.plan.follows_buckets else self.found.now
            )
            self._record("build", built, buckets.start, end, self.began)
            self.runs[-1].duration_in_ms = round(
                built.search_time_in_ms + built.index_time_in_ms, 3
            )
        if not built or moved or statistics.pages_processed or statistics.documents_too_late:
            self._record("checkpoint", statistics, self.start, progress.frontier, self.began)

    def _record(
        self, kind: Kind, statistics: Statistics, start: int, end: int, began: float
    ) -> None:
        spent = round((time.perf_counter() - began) * 1000, 3)
        self.runs.append(
            Run(kind, self.progress.checkpoint, self.found.now, spent, start, end, statistics)
        )

    def _conclude(self) -> None:
        statistics = self.cells.statistics = Statistics()
        finish.conclude(self.cells)
        if statistics != Statistics():
            frontier = self.progress.frontier
            self._record("checkpoint", statistics, frontier, frontier, self.began)
        is_captured = self.compiled.config.uses_triggers and bool(self.runs)
        finish.report_freshness(self.cells, self.found.now if is_captured else None)
