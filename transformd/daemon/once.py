"""All the work that is due, for each transform in turn: `run --once`, and `run` from Python."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass

import psycopg

from transformd.config.files import ConfigFile, Loaded
from transformd.config.models import TransformConfig
from transformd.daemon.assignment import last_good, not_applied
from transformd.engine.backfill.workers import Watcher
from transformd.engine.commands import operations
from transformd.engine.monitoring import status
from transformd.engine.transform import Step, Transform
from transformd.errors import TransformdError
from transformd.progress.record import Issue
from transformd.store.connections import Database, Databases, Interrupted
from transformd.store.definitions import differ

Watching = Callable[[str], AbstractContextManager[Watcher | None]]
"""Gives the watcher of one transform's builds."""


@dataclass(frozen=True)
class Finished:
    config: TransformConfig
    step: Step
    seconds: float
    waiting_rows: int
    is_fallback: bool
    """The file could not be applied, so this is the last definition that worked."""

    @property
    def issues(self) -> dict[str, Issue]:
        return self.step.record.issues if self.step.record else {}

    @property
    def failure(self) -> Issue | None:
        """A refused definition is only yellow, yet what was asked for has not been done."""
        red = (issue for issue in self.issues.values() if issue.health == "red")
        return next(red, self.issues.get("definition"))


@dataclass(frozen=True)
class Failed:
    id: str
    error: TransformdError | psycopg.Error


def run_all(
    databases: Databases, loaded: Loaded, watching: Watching = lambda _: nullcontext()
) -> Iterator[Finished | Failed]:
    """One transform's failure does not stop the others. The files' faults are the caller's to report."""

    def run(config: TransformConfig, file: ConfigFile | None) -> Finished | Failed:
        if databases.stopping.is_set():
            raise Interrupted
        try:
            with file.locating_errors() if file else nullcontext():
                return _run(Transform(databases, config), watching, is_fallback=file is None)
        except Interrupted:
            raise
        except (TransformdError, psycopg.Error) as error:
            return Failed(config.id, error)

    # As in the daemon, or a mistake in a file would let a purge take rows that were never read.
    for name in dict.fromkeys(name for fault in loaded.faults for name in fault.ids):
        if found := _last_good(databases, name, None):
            yield run(found[1], None)
    for file in loaded.files:
        yield (result := run(file.config, file))
        found = _last_good(databases, result.id, file) if isinstance(result, Failed) else None
        if isinstance(result, Failed) and found and differ(file.config, found[1]):
            yield (fallback := run(found[1], None))
            if isinstance(fallback, Finished):
                status.set_issue(found[0], result.id, "file", not_applied(result.error))


def _run(transform: Transform, watching: Watching, *, is_fallback: bool) -> Finished:
    began = time.monotonic()
    with watching(transform.id) as watcher:
        step = operations.run_once(transform, watcher)
    seconds, compiled = time.monotonic() - began, transform.compiled()
    # A daemon could not apply the file, but now it has been.
    if step.record and step.record.issues.pop("file", None) and not is_fallback:
        status.set_issue(compiled.databases.dest, transform.id, "file", None)
    waiting = operations.waiting_rows(transform) if step.record and compiled.plan.sync else 0
    return Finished(compiled.config, step, seconds, waiting, is_fallback)


def _last_good(
    databases: Databases, name: str, file: ConfigFile | None
) -> tuple[Database, TransformConfig] | None:
    """If the database is out of reach, the file's own error is the one to tell."""
    with suppress(psycopg.Error, TransformdError):
        return last_good(databases, name, file)
    return None
