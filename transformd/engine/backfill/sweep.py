"""Checking old buckets against the source, a step at a time and within a share of the time."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from transformd.changes.feed import ChangeFeed, Hint
from transformd.compiler.selection import Selection
from transformd.engine.backfill import recount, rounds, staleness
from transformd.engine.backfill.agenda import MENDING, Agenda, Task
from transformd.engine.backfill.budget import Budget
from transformd.engine.backfill.chunks import Chunker
from transformd.engine.compiled import CompiledTransform
from transformd.engine.storage.cells import CellWriter
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.progress.runs import Kind
from transformd.time.instants import SECOND
from transformd.time.ranges import NOTHING, Ranges

_PART_OF_A_POLL = 0.005
"""The seconds of a look at the hints that the sweep does not pay for."""
_COUNTS_FOR_A_READ = 10
_FROM_THE_NEWEST, _LONG_PASS_SECONDS = (Task.COUNT, Task.SUSPECTS, Task.PASS), 1
_FIRST_PAGES, _SCAN_SECONDS, _MOST_GROWTH = 1000, 0.6, 16


@dataclass
class Sweeper:
    chunker: Chunker
    hints: Collection[Hint] = tuple(Hint)
    """Those to use, where the source allows."""
    budget: Budget = field(default_factory=Budget)
    since: int | None = None
    """When set, a pass that began earlier does not count, and the sweep does not rest."""
    only_mends: bool = False
    """Read what hints have located, all of it at once, and nothing else."""
    may_look: bool = False
    """At the hints, in this poll and its checkpoint."""
    _counter: Chunker = field(default_factory=Chunker)
    _pages: int = _FIRST_PAGES
    """For the next step of a scan."""
    _busy_again_at: float = 0
    """Steps that follow each other at once would each find new rows in the busy buckets."""
    _task: Task | None = None
    """Of the step that is not yet paid for."""
    _is_reading: bool = False

    def agenda(self, compiled: CompiledTransform, progress: Progress, now: int) -> Agenda:
        hints = set(self.hints) - compiled.feed.useless_hints
        if not (compiled.plan.bucketing and compiled.source.bucket_index):
            hints -= {Hint.LAST_DAY, Hint.ROW_COUNTS, Hint.ROW_VERSIONS}
        history = History(compiled.plan, progress, now)
        return Agenda(history, hints, compiled.feed.has_purge_to_count(history), self.may_look)

    def start_poll(self, compiled: CompiledTransform) -> None:
        config = compiled.config
        self.budget.share, self.budget.period = config.sweep_share, config.period / SECOND
        self._task, self._is_reading = None, False
        self.may_look = bool(self.budget.share) and (
            self._is_asked or self.budget.allows(Task.LOOK)
        )

    @contextmanager
    def looking(self) -> Iterator[None]:
        """At the hints."""
        began = time.perf_counter()
        try:
            yield
        finally:
            self.budget.spend(Task.LOOK, max(time.perf_counter() - began - _PART_OF_A_POLL, 0))

    def next_task(self, agenda: Agenda) -> Task | None:
        if agenda.history.progress.is_building or (not self.budget.share and self.since is None):
            return None
        if not self._is_asked:
            return next(filter(self._has_time_for, filter(agenda.is_wanted, Task)), None)
        if self.budget.share and agenda.is_wanted(Task.PURGE):
            return Task.PURGE
        if self.since is not None:
            return Task.PASS if self._is_too_old(agenda) or agenda.left(Task.PASS) else None
        return Task.LOCATED if agenda.sweep.waiting else None

    def goes_on(self, agenda: Agenda) -> bool:
        """Whether to take the next step at once. A pass that never rests waits for the next poll."""
        task = self.next_task(agenda)
        is_new_pass = task is Task.PASS and agenda.cannot_rest and not agenda.left(task)
        goes_on = task is not None and (self.since is not None or not is_new_pass)
        if not goes_on:
            self._busy_again_at = 0
        return goes_on

    def step(self, cells: CellWriter, feed: ChangeFeed[Any], agenda: Agenda) -> Ranges:
        """Check the next buckets, if any are due, and give them."""
        sweep, tally = agenda.sweep, agenda.tally
        sweep.skip(~agenda.history.live)
        if (task := self.next_task(agenda)) is None:
            return NOTHING
        self._task, began, rows_before = task, time.perf_counter(), cells.tx.growth.total()
        self._is_reading = True
        self._begin_if_due(task, cells, feed, agenda)
        checked = self._check(task, cells, feed, agenda)
        self._is_reading = False
        if task is Task.PASS:
            sweep.spend(time.perf_counter() - began)
        elif task is not Task.SUSPECTS:
            tally.gain(cells.tx.growth.total() - rows_before)
        statistics = cells.statistics
        statistics.documents_swept, statistics.documents_processed = (
            statistics.documents_processed,
            0,
        )
        return checked

    @property
    def kind(self) -> Kind:
        """Of the last step's run."""
        return "mend" if self._task in MENDING else "sweep"

    def pay(self, seconds: float) -> None:
        """For the checkpoint's step, if it took one. What a user has asked for is not looking."""
        if self._task and not self._is_asked:
            self.budget.spend(self._task, seconds)

    def was_cut_off(self, seconds: float) -> bool:
        """After a checkpoint has timed out: whether that was in the sweep, which then pays for it."""
        if not self._is_reading:
            return False
        self.chunker.forget()
        self._counter.forget()
        self._pages = _FIRST_PAGES
        self.budget.pause(seconds)
        return True

    @property
    def _is_asked(self) -> bool:
        return self.only_mends or self.since is not None

    def _has_time_for(self, task: Task) -> bool:
        is_too_soon = task is Task.BUSY and time.monotonic() < self._busy_again_at
        return not is_too_soon and self.budget.allows(task)

    def _is_too_old(self, agenda: Agenda) -> bool:
        """A pass that seems to begin in the future began before the clock was set back."""
        assert self.since is not None
        self.since = min(self.since, agenda.history.now)
        return not self.since <= agenda.sweep.started_at <= agenda.history.now

    def _begin_if_due(
        self, task: Task, cells: CellWriter, feed: ChangeFeed[Any], agenda: Agenda
    ) -> None:
        is_forced = self.since is not None and task is Task.PASS
        if not (self._is_too_old(agenda) if is_forced else agenda.should_begin(task)):
            return
        # A size that suited the oldest buckets, which may be nearly empty, is too large for the newest.
        if task in _FROM_THE_NEWEST and agenda.sweep.seconds > _LONG_PASS_SECONDS:
            self.chunker.forget()
            self._counter.forget()
        if is_forced:
            rounds.begin_pass(agenda.history)
        else:
            rounds.begin(task, cells, feed, agenda)

    def _check(
        self, task: Task, cells: CellWriter, feed: ChangeFeed[Any], agenda: Agenda
    ) -> Ranges:
        if task is Task.PURGE:
            feed.count_purge(cells.tx, agenda.history)
            return NOTHING
        if task in MENDING:
            return self._mend(task, cells, agenda)
        if not agenda.left(task):
            return NOTHING
        if task is Task.COUNT:
            return self._count(cells, agenda)
        if task is Task.SCAN:
            return self._scan(cells, feed, agenda)
        return self._read(task, cells, agenda)

    def _mend(self, task: Task, cells: CellWriter, agenda: Agenda) -> Ranges:
        sweep, newest_of = agenda.sweep, partial(self.chunker.newest_of, cells.source)
        queue = sweep.busy if task is Task.BUSY else sweep.located
        buckets = sweep.waiting if self.only_mends else newest_of(queue.buckets)
        if queue.first.left - buckets:
            buckets = newest_of(queue.first.left)
        self._reread(cells, buckets)
        if task is Task.BUSY and not queue.buckets:
            self._busy_again_at = time.monotonic() + self.budget.period
        return buckets

    def _reread(self, cells: CellWriter, buckets: Ranges) -> Selection:
        """Gives what has changed."""
        began = time.perf_counter()
        cells.rebuild(Selection(buckets))
        changed = cells.publish()
        cells.history.progress.sweep.mend(buckets)
        rows = cells.statistics.documents_processed
        self.chunker.learn_from(buckets, rows, time.perf_counter() - began)
        return changed

    def _count(self, cells: CellWriter, agenda: Agenda) -> Ranges:
        sweep, frontier = agenda.sweep, cells.history.progress.frontier
        self._counter.span = self._counter.span or self.chunker.span
        chunk = self._counter.next(cells.source, cells.tx.source, sweep.counting.left, frontier)
        began, buckets = time.perf_counter(), chunk.buckets
        differing, rows = recount.differing(cells, chunk)
        self._counter.learn(chunk, rows // _COUNTS_FOR_A_READ, time.perf_counter() - began)
        staleness.note(cells, Selection(differing), sweep.counting)
        sweep.located.add(differing & buckets, agenda.history.now)
        sweep.counting.skip(buckets)
        return buckets

    def _scan(self, cells: CellWriter, feed: ChangeFeed[Any], agenda: Agenda) -> Ranges:
        sweep, scan, began = agenda.sweep, agenda.sweep.scan, time.perf_counter()
        searched, found = scan.left, NOTHING
        for oid, pages in scan.take(self._pages):
            found |= feed.young_buckets(cells.tx, oid, pages)
        growth = min(_SCAN_SECONDS / max(time.perf_counter() - began, 1e-3), _MOST_GROWTH)
        self._pages = int(self._pages * growth) + 1 if scan.left or growth < 1 else self._pages
        found = agenda.history.cover(found) & searched
        sweep.busy.add(found & sweep.named_lately, agenda.history.now)
        if found := found - sweep.waiting:
            buckets = self.chunker.newest_of(cells.source, found)
            staleness.note(cells, self._reread(cells, buckets), scan)
            sweep.located.add(found - buckets, agenda.history.now)
        return found or searched

    def _read(self, task: Task, cells: CellWriter, agenda: Agenda) -> Ranges:
        sweep, frontier = agenda.sweep, cells.history.progress.frontier
        chunk = self.chunker.next(cells.source, cells.tx.source, agenda.left(task), frontier)
        began, buckets = time.perf_counter(), chunk.buckets
        for part in chunk.parts:
            cells.rebuild(Selection(part))
        changed = cells.publish()
        self.chunker.learn(chunk, cells.statistics.documents_processed, time.perf_counter() - began)
        if task is Task.LAST_DAY:
            sweep.last_day.skip(buckets)
            sweep.mend(buckets)
        else:
            staleness.note(cells, changed, sweep.suspects if task is Task.SUSPECTS else None)
            sweep.skip(buckets)
        return buckets
