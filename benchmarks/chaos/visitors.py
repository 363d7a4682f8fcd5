"""Transforms that come and go on the same table: added, stopped, started, changed and deleted."""

import itertools
import os
import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import psycopg

from benchmarks.chaos.stage import Stage
from benchmarks.chaos.subjects import VISITORS
from transformd.config.models import TransformConfig
from transformd.engine.commands import operations
from transformd.engine.transform import Transform
from transformd.errors import NotFound, TransformdError
from transformd.options import validate
from transformd.store.connections import Databases, Interrupted
from transformd.store.locks import Blocked


@dataclass
class Visits:
    """It runs them itself, as a third daemon would, one at a time."""

    stage: Stage
    chance: random.Random
    stopping: threading.Event
    done: Counter[str] = field(default_factory=Counter)

    def run(self) -> None:
        os.environ["CHAOS_REMOTE_URL"] = self.stage.remote.url
        with Databases(self.stage.source.url) as databases:
            for number in itertools.count():
                if self.stopping.is_set():
                    return
                self._visit(databases, f"visitor_{number}")

    def _visit(self, databases: Databases, name: str) -> None:
        is_remote = self.chance.random() < 0.3
        for verb, kind in zip(
            ("added", "changed"), self.chance.sample(list(VISITORS), 2), strict=True
        ):
            config = VISITORS[kind].config("250ms") | {"id": name, "description": kind}
            config["dest"] = {"url": "${CHAOS_REMOTE_URL}"} if is_remote else {}
            transform = Transform(databases, validate(TransformConfig, config))
            self._follow(transform)
            self.done[verb] += 1
        for stopped in (True, False):
            _retried(partial(operations.set_stopped, databases, name, stopped=stopped))
            self._follow(transform)
        self.done["stopped"] += 1
        with suppress(NotFound):  # an attempt that was cut off may have gone through
            _retried(partial(operations.delete, databases, name, drop_dest=True))
        self.done["deleted"] += 1

    def _follow(self, transform: Transform) -> None:
        for _ in range(self.chance.randint(2, 6)):
            _retried(transform.step)
            self.stopping.wait(0.25)


def _retried(action: Callable[[], object]) -> None:
    """Past kills and long writers. Any other error ends the run."""
    while True:
        try:
            action()
            return
        except (psycopg.OperationalError, Blocked, Interrupted):
            time.sleep(0.25)
        except TransformdError as error:  # delete words a lost connection as advice
            if not isinstance(error.__context__, psycopg.OperationalError):
                raise
            time.sleep(0.25)
