"""One run: write, kill and compare until the goals are met, and then let everything catch up."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

import psycopg

from benchmarks.chaos import live_views
from benchmarks.chaos.oracle import Oracle
from benchmarks.chaos.stage import Stage
from benchmarks.chaos.subjects import SUBJECTS
from benchmarks.chaos.visitors import Visits
from benchmarks.chaos.writers import Writer, finish_prepared

_WRITERS = 4
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Goals:
    checkpoints: int
    kills: int
    seconds: float
    """The run ends after this long, even if it is short of the counts."""
    seconds_between_kills: float


@dataclass
class Run:
    stage: Stage
    seed: int
    goals: Goals
    oracle: Oracle = field(default_factory=Oracle)
    kills: Counter[str] = field(default_factory=Counter)
    writers: list[Writer] = field(default_factory=list)
    visits: Counter[str] = field(default_factory=Counter)
    _faults: list[str] = field(default_factory=list)
    _stopping: threading.Event = field(default_factory=threading.Event)

    @property
    def faults(self) -> list[str]:
        refused = [f"a write failed: {text}" for w in self.writers for text in w.failures]
        return [*self.oracle.wrong, *self.oracle.disturbed, *refused, *self._faults]

    def play(self, on_round: Callable[["Run"], None]) -> None:
        self._await("every transform to be built", self._is_built)
        self.writers = [
            Writer(self.stage.source.url, f"{self.seed} {n}", self._stopping, bursts=n == 0)
            for n in range(_WRITERS)
        ]
        deadline, chance = time.monotonic() + self.goals.seconds, random.Random(self.seed)
        visits = Visits(
            self.stage, random.Random(f"{self.seed} visits"), self._stopping, self.visits
        )
        with ThreadPoolExecutor(_WRITERS + 2) as pool:
            tasks = [
                pool.submit(task)
                for task in (self._kill, visits.run, *(w.run for w in self.writers))
            ]
            try:
                while not (self.faults or self._has_met_goals() or time.monotonic() > deadline):
                    if any(task.done() for task in tasks):
                        break
                    time.sleep(0.25)
                    self._check(chance, prepared_age=chance.uniform(0.2, 3))
                    on_round(self)
            finally:
                self._stopping.set()
                while not all(task.done() for task in tasks):
                    # The last visitor may need a lock that a prepared transaction holds.
                    self._check(chance, prepared_age=0)
                    time.sleep(0.25)
            for task in tasks:
                task.result()
        if not self.faults:
            self._await("the destinations to equal the source", self._has_caught_up)
            self._check(chance, prepared_age=0)

    def _kill(self) -> None:
        chance, numbers, since = random.Random(f"{self.seed} kills"), None, time.monotonic()
        while not self._stopping.wait(self.goals.seconds_between_kills * chance.uniform(0.2, 1.8)):
            if any(daemon.poll() is not None for daemon in self.stage.daemons):
                self._faults.append("a daemon ended by itself")
            elif (newest := self._checkpoint_numbers()) == numbers:
                # On a busy machine, more kills would keep the daemons from ever starting.
                if time.monotonic() - since > _PATIENCE_SECONDS:
                    self._faults.append(f"no checkpoint for {_PATIENCE_SECONDS}s after a kill")
            elif victim := self.stage.kill_something(chance):
                self.kills[victim] += 1
                numbers, since = newest, time.monotonic()

    def _checkpoint_numbers(self) -> list[int]:
        return [self.oracle.latest[name].counters.checkpoint for name in SUBJECTS]

    def _check(self, chance: random.Random, *, prepared_age: float) -> None:
        source, remote = self.stage.source, self.stage.remote
        with suppress(psycopg.OperationalError):  # a kill; the same work is there next time
            finish_prepared(source.connection, chance, prepared_age)
            self.oracle.check(source.connection, source.connection)
            self.oracle.check(source.connection, remote.connection)
            self.oracle.check_live_view(source.connection)
            self.oracle.prune(source.connection)

    def _has_met_goals(self) -> bool:
        checked = self.oracle.checkpoints
        return (
            checked.total() >= self.goals.checkpoints
            and sum(list(self.kills.values())) >= self.goals.kills
            and all(checked[name] for name in (*SUBJECTS, "visitors"))
            and all(self.oracle.live_reads[name] for name in live_views.NAMES)
        )

    def _is_built(self) -> bool:
        return sum(progress.backfill.is_built for progress in self.oracle.latest.values()) == len(
            SUBJECTS
        )

    def _has_caught_up(self) -> bool:
        return self.oracle.has_caught_up(self.stage.source.connection, self.stage.dests)

    def _await(self, what: str, is_done: Callable[[], bool]) -> None:
        deadline, chance = time.monotonic() + _PATIENCE_SECONDS, random.Random(self.seed)
        while time.monotonic() < deadline:
            self._check(chance, prepared_age=0)
            with suppress(psycopg.OperationalError):
                if is_done():
                    return
            time.sleep(0.1)
        self._faults.append(f"waited {_PATIENCE_SECONDS}s in vain for {what}")
