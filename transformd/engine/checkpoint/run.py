"""One checkpoint: everything that happens at its snapshot, in one transaction.

The invariant with triggers: outside pending, held and sealed buckets, the cells equal the aggregate
of the rows that the last checkpoint's snapshot saw and whose sync time is before its frontier.
"""

import time
from dataclasses import dataclass, field

from transformd.changes.feed import Changes
from transformd.engine.backfill.rounds import begin_pass, settle
from transformd.engine.backfill.sweep import Sweeper
from transformd.engine.checkpoint import finish, issues
from transformd.engine.checkpoint.apply import apply
from transformd.engine.checkpoint.plan import plan_checkpoint
from transformd.engine.checkpoint.poll import Polled
from transformd.engine.compiled import CompiledTransform
from transformd.engine.retention.brake import Guard, Tripped
from transformd.engine.retention.late_writes import too_late
from transformd.engine.storage.cells import CellWriter
from transformd.progress.history import History
from transformd.progress.runs import Kind, Run, Statistics
from transformd.store import change_records
from transformd.store import progress as stored
from transformd.store.transactions import Transaction


@dataclass
class Checkpoint:
    compiled: CompiledTransform
    tx: Transaction
    polled: Polled
    began: float
    runs: list[Run] = field(default_factory=list)
    acknowledged: Changes | None = None
    seconds_rereading: float = 0
    """For rows of the window that may have been counted before."""

    def run(self, sweeper: Sweeper, *, cautious: bool, tripped: Tripped | None = None) -> None:
        tx, feed, progress, polled = self.tx, self.compiled.feed, self.tx.progress, self.polled
        start = progress.frontier
        self._take_in_builds()
        changes = self._find_changes(sweeper, cautious=cautious)
        cells = self.compiled.writer(tx, changes.snapshot.now)
        cells.statistics.documents_too_late = changes.too_late + too_late(
            cells, changes.sealed_writes
        )
        missed = bool(changes.unchecked) and cells.has_cells(changes.unchecked)

        work = plan_checkpoint(cells.history, changes, cautious=cautious)
        guard = Guard(cells, feed.reads_raw_rows, tripped)
        apply(cells, work, guard)
        feed.applied(tx, polled.found, changes)
        progress.tally.gain(tx.growth.total())
        self.seconds_rereading = cells.statistics.search_time_in_ms / 1000 * bool(changes.rewritten)
        self._record_work(changes, cells.statistics, start)
        self._sweep(sweeper, self.compiled.writer(tx, changes.snapshot.now))
        guard.after_work(may_be_more=not feed.hears_of_every_change)
        self.finish(self.compiled.writer(tx, changes.snapshot.now), changes)

        found = issues.after_checkpoint(
            cells.history, self.runs, missed_check=missed or work.missed_check
        )
        found |= issues.unreadable(
            cells, self.runs, was_building=polled.record.progress.is_building
        )
        tx.set_issues({**found, **polled.found.issues})
        if polled.arrivals.rows:
            progress.window.note(polled.arrivals.rows)
        if self.runs or changes.needs_acknowledging or stored.has_changed(tx.record):
            feed.acknowledge(tx, changes)
            self.acknowledged = changes
            if (
                children := tx.definition.layout.children
            ) and progress.counters.checkpoint % 100 == 0:
                change_records.fold(tx.dest, list(children.values()))
            tx.save(self.runs)

    def finish(self, cells: CellWriter, changes: Changes) -> None:
        finish.conclude(cells)
        settle(self._history)
        if cells.statistics != Statistics():
            frontier = self.tx.progress.frontier
            self._record("checkpoint", cells.statistics, frontier, frontier, self.began)
        if self.tx.definition.layout.is_published:
            finish.report_freshness(cells.history, changes.complete_at if self.runs else None)

    @property
    def _history(self) -> History:
        """As of the poll. The snapshot sees all that had committed by then."""
        return History(self.compiled.plan, self.tx.progress, self.polled.found.now)

    def _find_changes(self, sweeper: Sweeper, *, cautious: bool) -> Changes:
        tx, feed, progress = self.tx, self.compiled.feed, self.tx.progress
        if builds_all := (bool(progress.pending) and not self._history.mergeable):
            progress.tally.restart()
            progress.trails.restart()
        changes = feed.changes(tx, self.polled.found, cautious=cautious)
        if builds_all:
            begin_pass(self._history)  # the build finds all that a pass would
        if sweeper.may_look and not cautious:
            with sweeper.looking():
                feed.follow_hints(tx, self.polled.found, changes, sweeper.hints)
        return changes

    def _take_in_builds(self) -> None:
        record, progress = self.tx.record, self.tx.progress
        if record.built:
            progress.sweep.skip(progress.pending - record.unbuilt)
            progress.sweep.spend(record.built_statistics.search_time_in_ms / 1000)
            progress.backfill.leave(record.unbuilt)
            stored.clear_built(self.tx.dest, self.tx.definition.number)

    def _sweep(self, sweeper: Sweeper, cells: CellWriter) -> None:
        began = time.perf_counter()
        settle(self._history)
        agenda = sweeper.agenda(self.compiled, self.tx.progress, self.polled.found.now)
        if swept := sweeper.step(cells, self.compiled.feed, agenda):
            end = min(swept.end, self.tx.progress.frontier)
            self._record(sweeper.kind, cells.statistics, swept.start, end, began)

    def _record_work(self, changes: Changes, statistics: Statistics, start: int) -> None:
        record, progress, now = self.tx.record, self.tx.progress, self.polled.found.now
        has_worked = progress.frontier != start or statistics.pages_processed
        if not (has_worked or record.built or changes.is_news):
            return
        progress.counters.count_checkpoint(now)
        if record.built:
            buckets, built = record.built_buckets, record.built_statistics
            end = min(buckets.end, start if self.compiled.plan.follows_buckets else now)
            self._record("build", built, buckets.start, end, self.began)
            self.runs[-1].duration_in_ms = round(
                built.search_time_in_ms + built.index_time_in_ms, 3
            )
        if has_worked or statistics.documents_too_late or not record.built:
            self._record("checkpoint", statistics, start, progress.frontier, self.began)

    def _record(
        self, kind: Kind, statistics: Statistics, start: int, end: int, began: float
    ) -> None:
        spent = round((time.perf_counter() - began) * 1000, 3)
        number = self.tx.progress.counters.checkpoint
        self.runs.append(Run(kind, number, self.polled.found.now, spent, start, end, statistics))
