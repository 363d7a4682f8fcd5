"""The time that looking for changes and mending them may take, and how the tasks divide it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from transformd.engine.backfill.agenda import MENDING, Task


class _Terms(NamedTuple):
    weight: int
    """Its part of the share while it has no time left. While it only saves up, that is 1."""
    saves_for: float = 10
    """It may save up the whole share of so many seconds, or of one poll's period."""


# The quick checks come before the sweep, which would find the same changes for more work.
_TERMS = {
    Task.LOOK: _Terms(4, saves_for=30),
    Task.PURGE: _Terms(1),
    Task.LAST_DAY: _Terms(4),
    Task.LOCATED: _Terms(1, saves_for=30),
    Task.BUSY: _Terms(1),
    Task.COUNT: _Terms(4, saves_for=120),
    Task.SCAN: _Terms(3, saves_for=90),
    Task.SUSPECTS: _Terms(1, saves_for=0),
    Task.PASS: _Terms(1, saves_for=0),
}
_LOOKING = tuple(task for task in Task if task not in MENDING)


@dataclass
class Budget:
    """It is earned as a share of the time that passes: once for looking, and once for mending.

    Each task has its own account, so none can starve another, or waits while another pays off a long
    step. What a task can't save goes to the others, so one that works alone gets the whole share.
    """

    share: float = 0.0
    period: float = 0.0
    """The seconds between polls."""
    clock: Callable[[], float] = time.monotonic
    _owed: dict[Task, float] = field(init=False)
    """The seconds whose whole share would fill each account."""
    _earned_at: float = field(init=False)

    def __post_init__(self) -> None:
        self._owed = dict.fromkeys(Task, 0)
        self._earned_at = self.clock()

    def allows(self, task: Task) -> bool:
        """A step may overdraw the account, as its length is not known before."""
        self._earn()
        return self._has_time(task)

    def spend(self, task: Task, seconds: float) -> None:
        self._earn()
        self._owed[task] += self._time_to_earn(seconds)

    def pause(self, seconds: float) -> None:
        """Allow no task until this much has been earned."""
        self._earn()
        for tasks in (_LOOKING, MENDING):
            weights = sum(_TERMS[task].weight for task in tasks)
            for task in tasks:
                part = self._time_to_earn(seconds) * _TERMS[task].weight / weights
                self._owed[task] = max(self._owed[task], self._saves_for(task)) + part

    def _has_time(self, task: Task) -> bool:
        return self._owed[task] < self._saves_for(task)

    def _saves_for(self, task: Task) -> float:
        return max(_TERMS[task].saves_for, self.period)

    def _time_to_earn(self, seconds: float) -> float:
        return seconds / self.share if self.share else 0

    def _earn(self) -> None:
        now = self.clock()
        passed, self._earned_at = now - self._earned_at, now
        for tasks in (_LOOKING, MENDING):
            self._divide(passed, [task for task in tasks if self._owed[task]])

    def _divide(self, passed: float, short: list[Task]) -> None:
        weights = {task: 1 if self._has_time(task) else _TERMS[task].weight for task in short}
        for task in sorted(short, key=lambda task: self._owed[task] / weights[task]):
            part = min(self._owed[task], passed * weights[task] / sum(weights.values()))
            self._owed[task] -= part
            passed -= part
            del weights[task]
