"""Checking old buckets against the source, a step at a time and within a share of the time."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from transformd.changes.feed import Hint
from transformd.compiler.selection import Selection
from transformd.engine.backfill import recount, staleness
from transformd.engine.backfill.agenda import Agenda, Task
from transformd.engine.backfill.budget import Budget
from transformd.engine.backfill.chunks import Chunker
from transformd.engine.compiled import CompiledTransform
from transformd.engine.storage.cells import CellWriter
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.time.instants import DAY, EARLIEST
from transformd.time.ranges import NOTHING, Ranges

_URGENT, _SLOW = (Task.LAST_DAY, Task.LOCATED), (Task.COUNT, Task.SUSPECTS, Task.PASS)
_PART_OF_A_POLL = 0.005
"""The seconds of a look at the hints that the sweep does not pay for."""
_COUNTS_FOR_A_READ = 4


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
    _counter: Chunker = field(default_factory=Chunker)
    _owed: dict[Task, float] = field(default_factory=lambda: defaultdict(float))
    """The seconds that each task has kept later ones waiting. It gives as many back between rounds."""
    _task: Task | None = None
    """Of the step that is not yet paid for."""
    _is_reading: bool = False

    def agenda(self, compiled: CompiledTransform, progress: Progress, now: int) -> Agenda:
        hints = set(self.hints)
        if not (compiled.plan.bucketing and compiled.source.bucket_index):
            hints -= {Hint.LAST_DAY, Hint.ROW_COUNTS}
        if not compiled.feed.has_serial_key:
            hints -= {Hint.SERIAL_KEY}
        return Agenda(History(compiled.plan, progress, now), hints)

    def start_poll(self, compiled: CompiledTransform) -> None:
        self.budget.share, self._task, self._is_reading = compiled.config.sweep_share, None, False

    @property
    def may_look(self) -> bool:
        is_asked = self.only_mends or self.since is not None
        budget = self.budget
        return bool(budget.share) and (is_asked or budget.has_allowance or budget.has_credit)

    @contextmanager
    def looking(self) -> Iterator[None]:
        """At the hints."""
        began = time.perf_counter()
        try:
            yield
        finally:
            self.budget.spend(max(time.perf_counter() - began - _PART_OF_A_POLL, 0), is_urgent=True)

    def next_task(self, agenda: Agenda) -> Task | None:
        if agenda.history.progress.is_building:
            return None
        if self.since is not None:
            return Task.PASS if self._is_too_old(agenda) or agenda.left(Task.PASS) else None
        if not self.budget.share:
            return None
        if self.only_mends:
            return Task.LOCATED if agenda.left(Task.LOCATED) else None
        urgent = next(filter(agenda.is_wanted, self._urgent_first()), None)
        if urgent and self.budget.has_allowance:
            return urgent
        if not self.budget.has_credit:
            return None
        if not (slow := [*filter(agenda.is_wanted, _SLOW)]):
            return urgent
        return next((task for task in slow if agenda.left(task) or self._owed[task] <= 0), slow[-1])

    def goes_on(self, agenda: Agenda) -> bool:
        """Whether to take the next step at once. A pass that never rests waits for the next poll."""
        task = self.next_task(agenda)
        is_new_pass = task is Task.PASS and agenda.tally.counts is None and not agenda.left(task)
        return task is not None and (self.since is not None or not is_new_pass)

    def step(self, cells: CellWriter, agenda: Agenda) -> Ranges:
        """Check the next buckets, if any are due, and give them."""
        history, sweep, tally = agenda.history, agenda.sweep, agenda.tally
        sweep.skip(~history.live)
        if (task := self.next_task(agenda)) is None:
            return NOTHING
        self._task, began, rows_before = task, time.perf_counter(), cells.tx.growth.total()
        if self._is_too_old(agenda) if self.since is not None else agenda.should_begin(task):
            self._begin(task, cells, agenda)
        self._is_reading = True
        check = {Task.LOCATED: self._mend, Task.COUNT: self._count}.get(
            task, partial(self._read, task)
        )
        checked = check(cells, agenda) if agenda.left(task) else NOTHING
        self._is_reading = False
        if task in _URGENT:
            tally.gain(cells.tx.growth.total() - rows_before)
        elif task is Task.PASS:
            sweep.spend(time.perf_counter() - began)
        self._take_turns(task, agenda, time.perf_counter() - began)
        statistics = cells.statistics
        statistics.documents_swept, statistics.documents_processed = (
            statistics.documents_processed,
            0,
        )
        return checked

    def pay(self, seconds: float) -> None:
        """For the checkpoint's step, if it took one."""
        if self._task:
            self.budget.spend(seconds, is_urgent=self._task in _URGENT)

    def was_cut_off(self, seconds: float) -> bool:
        """After a checkpoint has timed out: whether that was in the sweep, which then pays for it."""
        if not (self._is_reading and self._task):
            return False
        self.chunker.forget()
        self._counter.forget()
        self.budget.exhaust()
        self.pay(seconds)
        return True

    def _urgent_first(self) -> list[Task]:
        """A last day that is slow to read must leave time for what hints have located."""
        return sorted(_URGENT, key=lambda task: self._owed[task] > 0 and task is Task.LAST_DAY)

    def _take_turns(self, task: Task, agenda: Agenda, seconds: float) -> None:
        order = _URGENT if task in _URGENT else _SLOW
        position = order.index(task)
        for earlier in order[:position]:
            self._owed[earlier] = max(self._owed[earlier] - seconds, 0)
        keeps_waiting = self.since is None and any(map(agenda.is_wanted, order[position + 1 :]))
        self._owed[task] = self._owed[task] + seconds if keeps_waiting else 0

    def _is_too_old(self, agenda: Agenda) -> bool:
        """A pass that seems to begin in the future began before the clock was set back."""
        assert self.since is not None
        self.since = min(self.since, agenda.history.now)
        return not self.since <= agenda.sweep.started_at <= agenda.history.now

    def _begin(self, task: Task, cells: CellWriter, agenda: Agenda) -> None:
        history, sweep, tally, now = agenda.history, agenda.sweep, agenda.tally, agenda.history.now
        suspects = agenda.suspects & history.live
        if task is Task.PASS:
            begin_pass(history)
        elif task is Task.SUSPECTS:
            sweep.suspects.begin(suspects, now, _hand_over(history))
        elif task is Task.LAST_DAY:
            sweep.last_day.begin(_last_day(cells) & suspects, now)
        elif agenda.calls_for_count:
            sweep.begin_count(suspects, now, tally.doubted_since, max(tally.deleted, 0))
        else:
            sweep.begin_count(_last_day(cells), now, None, 0)
            sweep.last_day.begin(NOTHING, now)

    def _mend(self, cells: CellWriter, agenda: Agenda) -> Ranges:
        began, left = time.perf_counter(), agenda.left(Task.LOCATED)
        buckets = left if self.only_mends else self.chunker.newest_of(cells.source, left)
        cells.rebuild(Selection(buckets))
        cells.publish()
        agenda.sweep.mend(buckets)
        rows = cells.statistics.documents_processed
        self.chunker.learn_from(buckets, rows, time.perf_counter() - began)
        return buckets

    def _count(self, cells: CellWriter, agenda: Agenda) -> Ranges:
        sweep, frontier = agenda.sweep, cells.history.progress.frontier
        self._counter.span = self._counter.span or self.chunker.span
        chunk = self._counter.next(cells.source, cells.tx.source, sweep.counting.left, frontier)
        began, buckets = time.perf_counter(), Ranges.between(*chunk.buckets)
        differing, rows = recount.differing(cells, chunk)
        self._counter.learn(chunk, rows // _COUNTS_FOR_A_READ, time.perf_counter() - began)
        staleness.note(cells, Selection(differing), sweep.counting)
        sweep.locate(differing & buckets, agenda.history.now)
        sweep.counting.skip(buckets)
        return buckets

    def _read(self, task: Task, cells: CellWriter, agenda: Agenda) -> Ranges:
        sweep, frontier = agenda.sweep, cells.history.progress.frontier
        chunk = self.chunker.next(cells.source, cells.tx.source, agenda.left(task), frontier)
        began, buckets = time.perf_counter(), Ranges.between(*chunk.buckets)
        for part in chunk.parts:
            cells.rebuild(Selection(part))
        changed = cells.publish()
        self.chunker.learn(chunk, cells.statistics.documents_processed, time.perf_counter() - began)
        if task is Task.LAST_DAY:
            sweep.last_day.skip(buckets)
        else:
            staleness.note(cells, changed, sweep.suspects if task is Task.SUSPECTS else None)
            sweep.skip(buckets)
        return buckets


def begin_pass(history: History) -> None:
    history.progress.sweep.begin(history.live, history.now, _hand_over(history))


def settle(history: History) -> None:
    """After any work on the cells: end the rounds that are done, and see what is still in doubt."""
    sweep, tally = history.progress.sweep, history.progress.tally
    if sweep.counting.end():
        tally.find_deletes(sweep.counted_deletes, sweep.counting.began_at)
    if history.progress.pending and not sweep.is_open:
        tally.lose_count_of_cells()  # a build does not say how many rows its cells gain
    if sweep.suspects.end() or (sweep.is_open and not sweep.unswept):
        tally.end_pass()
    is_passing = sweep.is_open or sweep.suspects.left
    tally.weigh(
        history.now,
        is_mended=not sweep.located.left,
        gains_are_new=history.plan.is_clipped and not is_passing,
    )
    if sweep.counting.since and not tally.doubted_since:
        sweep.begin_count(NOTHING, sweep.counting.began_at, None, 0)


def _hand_over(history: History) -> int | None:
    plan, sweep = history.plan, history.progress.sweep
    sweep.begin_count(sweep.counting.left, sweep.counting.began_at, None, 0)
    return history.progress.tally.hand_over(history.now, counts_each_row=plan.counts_each_row)


def _last_day(cells: CellWriter) -> Ranges:
    """Up to the newest row, since a feed may lag the clock."""
    history = cells.history
    _, newest = cells.tables.edges(cells.tx.dest, EARLIEST, history.now)
    bucketing = history.plan.bucketing
    lead, lag = (bucketing.lead, bucketing.lag) if bucketing else (0, 0)
    start = (newest or history.now) - DAY - lag
    return history.cover(Ranges.between(start, history.now + lead + 1))
