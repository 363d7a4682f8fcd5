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


_TERMS = {
    Task.LOOK: _Terms(1),
    Task.PURGE: _Terms(1),
    Task.LAST_DAY: _Terms(4),
    Task.LOCATED: _Terms(4, saves_for=30),
    Task.BUSY: _Terms(4),
    Task.COUNT: _Terms(2, saves_for=120),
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
    _spent: dict[Task, float] = field(default_factory=lambda: dict.fromkeys(Task, 0.0))
    """What has yet to be earned back."""
    _earned_at: float = 0.0

    def allows(self, task: Task) -> bool:
        """A step may overdraw the account, as its length is not known before."""
        self._earn()
        return self._spent[task] < self._savings(task)

    def spend(self, task: Task, seconds: float) -> None:
        self._earn()
        self._spent[task] += seconds

    def pause(self, seconds: float) -> None:
        """Allow no task until this much has been earned."""
        self._earn()
        weights = sum(terms.weight for terms in _TERMS.values())
        for task, spent in self._spent.items():
            part = seconds * _TERMS[task].weight / weights
            self._spent[task] = max(spent, self._savings(task)) + part

    def _savings(self, task: Task) -> float:
        return max(_TERMS[task].saves_for, self.period) * self.share

    def _earn(self) -> None:
        now = self.clock()
        earned, self._earned_at = (now - self._earned_at) * self.share, now
        short = [task for task, spent in self._spent.items() if spent]
        weights = sum(_TERMS[task].weight for task in short)
        for task in sorted(short, key=lambda task: self._spent[task] / _TERMS[task].weight):
            part = min(self._spent[task], earned * _TERMS[task].weight / weights)
            self._spent[task] -= part
            earned, weights = earned - part, weights - _TERMS[task].weight
