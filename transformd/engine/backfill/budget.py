"""The time that looking for changes may take, and how its tasks divide it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from transformd.engine.backfill.agenda import Task


class _Terms(NamedTuple):
    weight: int
    """Its part of the share, against the other tasks that are short of time."""
    saves_for: float = 10
    """It may save up the whole share of so many seconds, or of one poll's period."""
    starts_with: float = 10
    """Those of them that a new process has saved."""


_TERMS = {
    Task.LOOK: _Terms(4, saves_for=30, starts_with=30),
    Task.PURGE: _Terms(1),
    Task.LAST_DAY: _Terms(4),
    Task.LOCATED: _Terms(4, saves_for=30),
    Task.BUSY: _Terms(4),
    Task.COUNT: _Terms(2, saves_for=120, starts_with=60),
    Task.SCAN: _Terms(1, saves_for=90),
    Task.SUSPECTS: _Terms(2, saves_for=0),
    Task.PASS: _Terms(2, saves_for=0),
}


@dataclass
class Budget:
    """It is earned as a share of the time that passes.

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
        self._owed = {task: max(t.saves_for - t.starts_with, 0) for task, t in _TERMS.items()}
        self._earned_at = self.clock()

    def allows(self, task: Task) -> bool:
        """A step may overdraw the account, as its length is not known before."""
        self._earn()
        return self._owed[task] < self._saves_for(task)

    def spend(self, task: Task, seconds: float) -> None:
        self._earn()
        self._owed[task] += self._time_to_earn(seconds)

    def pause(self, seconds: float) -> None:
        """Allow no task until this much has been earned."""
        self._earn()
        weights = sum(terms.weight for terms in _TERMS.values())
        for task, owed in self._owed.items():
            part = self._time_to_earn(seconds) * _TERMS[task].weight / weights
            self._owed[task] = max(owed, self._saves_for(task)) + part

    def _saves_for(self, task: Task) -> float:
        return max(_TERMS[task].saves_for, self.period)

    def _time_to_earn(self, seconds: float) -> float:
        return seconds / self.share if self.share else 0

    def _earn(self) -> None:
        now = self.clock()
        passed, self._earned_at = now - self._earned_at, now
        short = [task for task, owed in self._owed.items() if owed]
        weights = sum(_TERMS[task].weight for task in short)
        for task in sorted(short, key=lambda task: self._owed[task] / _TERMS[task].weight):
            part = min(self._owed[task], passed * _TERMS[task].weight / weights)
            self._owed[task] -= part
            passed, weights = passed - part, weights - _TERMS[task].weight
