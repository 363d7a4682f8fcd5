"""`run --once`: all the work that is due, for each transform in turn."""

import signal
import time
from collections.abc import Sequence
from pathlib import Path

import psycopg

from transformd.cli.shared.arguments import connected
from transformd.cli.shared.failures import Failures
from transformd.cli.shared.outcome import work_done
from transformd.cli.shared.terminal import build_progress, complain, counted, say, warn
from transformd.config import files
from transformd.config.files import ConfigFile
from transformd.daemon.assignment import last_good, not_applied
from transformd.engine.commands import operations
from transformd.engine.monitoring import status
from transformd.engine.transform import Transform
from transformd.errors import TransformdError
from transformd.progress.record import Issue
from transformd.store.connections import Databases, Interrupted
from transformd.store.definitions import differ
from transformd.time.durations import describe


def run_once(paths: Sequence[Path], database: str) -> int:
    """Gives the exit status. One transform's failure does not stop the others."""
    loaded = files.read(paths)
    failures, worst = Failures(loaded.faults), 0
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        databases.stopping.set()

    with connected(database) as databases:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        try:
            for name in (name for fault in loaded.faults for name in fault.ids):
                with failures.of_id(name):
                    _run_last_good(databases, name, None, None)
            for file in loaded.files:
                if received:
                    raise Interrupted
                with failures.of_id(file.config.id):
                    worst = max(worst, _run_file(databases, file, failures))
        except Interrupted as error:
            complain(str(error))
            return 130 if signal.SIGINT in received else 1
    return max(worst, failures.status)


def _run_file(databases: Databases, file: ConfigFile, failures: Failures) -> int:
    try:
        with file.locating_errors():
            return _run(Transform(databases, file.config))
    except Interrupted:
        raise
    except (TransformdError, psycopg.Error) as error:
        with failures.of_id(file.config.id):
            _run_last_good(databases, file.config.id, file, not_applied(error))
        raise


def _run_last_good(
    databases: Databases, name: str, file: ConfigFile | None, issue: Issue | None
) -> None:
    """As in the daemon. Or a mistake in a file would let a purge take rows that were never read."""
    found = last_good(databases, name, file)
    if found and (file is None or differ(file.config, found[1])):
        warn(f"{name}: its file can't be applied, so the last definition that worked runs")
        _run(Transform(databases, found[1]))
        if issue:
            status.set_issue(found[0], name, "file", issue)


def _run(transform: Transform) -> int:
    name, began = transform.id, time.monotonic()
    with build_progress(name) as watcher:
        step = operations.run_once(transform, watcher)
    if step.record is None:
        warn(f'{name}: stopped; "transformd start {name}" resumes it')
        return 0
    say(f"{name}: {work_done(step)} in {time.monotonic() - began:.1f}s{_waiting(transform)}")
    issues = step.record.issues
    if issues.pop("file", None):  # a daemon could not apply the file, but now it has been
        status.set_issue(transform.compiled().databases.dest, name, "file", None)
    for issue in issues.values():
        (complain if issue.health == "red" else warn)(f"{name}: {issue.message}")
    # A refused definition is only yellow, yet what was asked for has not been done.
    return int("definition" in issues or any(issue.health == "red" for issue in issues.values()))


def _waiting(transform: Transform) -> str:
    config = transform.compiled().config
    if not (config.sync and config.sync.time):
        return ""
    rows = operations.waiting_rows(transform)
    text = f"; {counted(rows, 'newer row')} {'waits' if rows == 1 else 'wait'}"
    if rows and config.settings.align_checkpoints:
        return f"{text} for the bucket to end"
    return f"{text} (sync.time.delay is {describe(config.delay)})" if rows else text
