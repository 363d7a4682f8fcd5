"""`run --once`: its signals, its output and its exit status."""

import signal
from collections.abc import Sequence
from pathlib import Path

from transformd.cli.shared.arguments import connected
from transformd.cli.shared.failures import FailureReport
from transformd.cli.shared.terminal import build_progress, complain, counted, say, warn, work_done
from transformd.config import files
from transformd.daemon.once import Failed, Finished, run_all
from transformd.store.connections import Interrupted
from transformd.time.durations import describe


def run_once(paths: Sequence[Path], database: str) -> int:
    """Gives the exit status. One transform's failure does not stop the others."""
    loaded = files.read(paths)
    failures, worst = FailureReport(loaded.faults), 0
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        databases.stopping.set()

    with connected(database) as databases:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        try:
            for result in run_all(databases, loaded, build_progress):
                if isinstance(result, Failed):
                    failures.add(result.id, result.error)
                else:
                    _show(result)
                    worst = max(worst, int(result.failure is not None))
        except Interrupted as error:
            complain(str(error))
            return 130 if signal.SIGINT in received else 1
    return max(worst, failures.status)


def _show(result: Finished) -> None:
    name = result.config.id
    if result.is_fallback:
        warn(f"{name}: its file can't be applied, so the last definition that worked has run")
    if result.step.record is None:
        warn(f'{name}: stopped; "transformd start {name}" resumes it')
        return
    say(f"{name}: {work_done(result.step)} in {result.seconds:.1f}s{_waiting(result)}")
    for issue in result.issues.values():
        (complain if issue.health == "red" else warn)(f"{name}: {issue.message}")


def _waiting(result: Finished) -> str:
    config, rows = result.config, result.waiting_rows
    if not (config.sync and config.sync.time):
        return ""
    text = f"; {counted(rows, 'newer row')} {'waits' if rows == 1 else 'wait'}"
    if rows and config.settings.align_checkpoints:
        return f"{text} for the bucket to end"
    return f"{text} (sync.time.delay is {describe(config.delay)})" if rows else text
