"""One transform in the daemon: when it takes its next step, and how the last one went."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from transformd.config.models import TransformConfig
from transformd.daemon import logs
from transformd.daemon.assignment import Assignment
from transformd.daemon.scheduler import JobQueue, Scheduler
from transformd.engine.transform import Step, Transform
from transformd.errors import NotFound
from transformd.progress.record import Issue, Record
from transformd.store.connections import Interrupted
from transformd.store.failures import issue_for
from transformd.time.instants import FOREVER, SECOND

_FIRST_RETRY_SECONDS = 0.25
_LONGEST_RETRY_SECONDS = 3.0
_TICKS_IN_A_PERIOD = 20


@dataclass(frozen=True)
class Outcome:
    """Of the last step that went through. The times are on the monotonic clock."""

    record: Record
    began: float
    ended: float


class Runner:
    def __init__(
        self, scheduler: Scheduler, assignment: Assignment, announce: Callable[[str], None]
    ) -> None:
        """`announce` gets the id once the transform is stored, before its first step."""
        self.id, self.assignment = assignment.id, assignment
        self.parent: Runner | None = None
        self.children: list[Runner] = []
        self.outcome: Outcome | None = None
        self.failure: Issue | None = None
        self.failure_count = self.idle_polls = 0
        self.is_retired = self.is_deleted = False
        self.revision: int | None = None
        """Of the definition that the last step saw."""
        self.config: TransformConfig | None = None
        """The one that runs."""
        self.created_at, self.stepped_at, self.rest = time.monotonic(), 0.0, 0.0
        """Of the last step that went through: when it ended, and the least pause after it."""
        self.verified_at: int | None = None
        """As far as polls that found nothing have shown."""
        self._scheduler, self._announce = scheduler, announce
        self._transform: Transform | None = None
        self._tried: Assignment | None = None
        self._failures_in_a_row, self.is_building = 0, True
        self._in_use = threading.Lock()
        self._guard = threading.Lock()
        self._is_stepping = self._steps_again = self._is_woken = self._is_staggered = False

    @property
    def is_busy(self) -> bool:
        return self._in_use.locked()

    @property
    def has_tried_file(self) -> bool:
        return self._tried is self.assignment

    def wake(self) -> None:
        """Have a step begin as soon as it can, even if one is under way."""
        with self._guard:
            if self._is_stepping:
                self._steps_again = True
            elif not self._is_woken:
                self._is_woken = not self.is_retired
                self._schedule(0)

    def catch_up(self, *, sweep: bool = False) -> Step:
        """In the caller's thread. It polls anew, so it covers all that was committed before."""
        try:
            return self._take(lambda transform: transform.catch_up(sweep=sweep))
        except Exception:
            self.wake()
            raise

    @contextmanager
    def transform(self) -> Iterator[Transform]:
        """For the sole use of the caller, between steps."""
        with self._in_use:
            assignment = self.assignment
            try:
                self._transform = assignment.transform(self._transform)
            finally:
                if self._tried is not assignment:
                    self._tried = assignment
                    self.wake_children()
            with assignment.locating_errors():
                yield self._transform

    def wake_children(self) -> None:
        for child in self.children:
            child.wake()

    def _on_time(self) -> None:
        with self._guard:
            self._steps_again, self._is_woken = self._is_stepping, False
            if self._is_stepping:
                return
            self._is_stepping = True
        pause = _LONGEST_RETRY_SECONDS
        try:
            pause = self._step()
        finally:
            with self._guard:
                self._is_stepping = False
                self._schedule(0 if self._steps_again else pause)

    def _step(self) -> float:
        """Gives the seconds until the next."""
        if self.is_retired or (self.parent and not self.parent.has_tried_file):
            return _LONGEST_RETRY_SECONDS  # a parent wakes its children once it has tried
        began = time.monotonic()
        with suppress(Exception):  # `_take` has noted it
            step = self._take(Transform.step)
            if step.runs:
                self.wake_children()
            return self._pause_after(step, time.monotonic() - began)
        backoff = _FIRST_RETRY_SECONDS * 2.0 ** min(self._failures_in_a_row - 1, 10)
        return min(backoff, _LONGEST_RETRY_SECONDS) * random.uniform(0.75, 1)

    def _pause_after(self, step: Step, spent: float) -> float:
        if step.is_building or step.is_sweeping:
            return 0 if step.runs else _FIRST_RETRY_SECONDS  # another daemon has the work
        assert self.config
        period = self.config.period / SECOND
        if self.assignment.issue:
            period = min(period, _LONGEST_RETRY_SECONDS)
        tick = period / _TICKS_IN_A_PERIOD
        if not self._is_staggered:
            # So that transforms which began together do not all poll together.
            self._is_staggered, period = True, period * random.random()
        pause = period - spent
        # Polls that share a tick run back to back, which costs far less than waking for each.
        return max(pause - (time.monotonic() + pause) % tick, step.rest, 0)

    def _take(self, action: Callable[[Transform], Step]) -> Step:
        try:
            with self.transform() as transform:
                if self.config is None:
                    with transform.recording_failure():
                        self.config = transform.with_compiled(lambda compiled: compiled.config)
                    self._announce(self.id)
                began, source_verified_at = time.monotonic(), self._source_verified_at()
                step = action(transform)
                definition = transform.compiled().definition
                if definition.revision != self.revision:
                    self.assignment.compare_with(definition)
                self.revision, self.config = definition.revision, definition.config
                if step.verified_until and source_verified_at:
                    self.verified_at = min(step.verified_until, source_verified_at)
                self._succeeded(step, began)
        except Interrupted:
            raise
        except Exception as error:
            self._failed(error)
            raise
        return step

    def _source_verified_at(self) -> int | None:
        """A child is as well verified as its parent, and no better."""
        if self.config and self.config.source.transform:
            is_parent = self.parent and self.parent.id == self.config.source.transform
            return self.parent.verified_at if self.parent and is_parent else None
        return FOREVER

    def _succeeded(self, step: Step, began: float) -> None:
        if self.failure:
            logs.inform("working again", transform=self.id)
        self.failure, self._failures_in_a_row = None, 0
        self.is_building, self.stepped_at, self.rest = step.is_building, time.monotonic(), step.rest
        if step.record:
            self.outcome = Outcome(step.record, began, time.monotonic())
            self.idle_polls += not step.runs
        for run in step.runs:
            logs.ran(self.id, run)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, NotFound):
            logs.warn(str(error), transform=self.id)
            self.is_retired = self.is_deleted = True
            return
        self._failures_in_a_row += 1
        self.failure_count += 1
        issue = issue_for(error, self._failures_in_a_row)
        if self.failure is None or self.failure.message != issue.message:
            logs.failed(error, transform=self.id)
        self.failure = issue

    def _schedule(self, seconds: float) -> None:
        if self.is_retired:
            return
        file, is_new = self.assignment.file, self.is_building or not self.has_tried_file
        work = "retries" if self.failure else "builds" if is_new else "polls"
        # A database that is slow or silent must not hold up the transforms on another.
        place = f"{file.config.source.url} {file.config.dest.url}" if file else ""
        queue = JobQueue(f"{work} {place}", is_slow=work != "polls")
        self._scheduler.call_in(seconds, self._on_time, f"step {self.id}", queue)
