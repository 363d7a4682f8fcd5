"""Handing work to child processes, which are kept for the next time unless something went wrong."""

import atexit
import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Literal

from transformd.errors import TransformdError

_WORKER = Path(__file__).with_name("worker.py")
_MOST_IDLE = 4
_CELLS_AT_A_TIME = 500
_GRACE_SECONDS = 5
_STANDARD_ERROR = 2


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory: int


class _Child:
    def __init__(self, memory: int) -> None:
        self.memory = memory
        self.connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", _WORKER, str(theirs.fileno()), str(memory)],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=_STANDARD_ERROR,  # what a script prints must not get into a response
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread would reserve memory
                start_new_session=True,
            )

    def ask(self, request: tuple[Any, ...], seconds: float) -> tuple[str, Any]:
        try:
            self.connection.send(request)
            if not self.connection.poll(seconds + _GRACE_SECONDS):
                return "time", None
            answer: tuple[str, Any] = self.connection.recv()
        except (EOFError, OSError):
            return "ended", None
        return answer

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


_idle: list[_Child] = []
_lock = threading.Lock()


def run(
    program: dict[str, Any],
    work: Literal["combine", "reduce"],
    cells: list[list[bytes]],
    limits: Limits,
) -> list[Any]:
    """A JSON text for each cell. `worker.py` says what a program and a cell are."""
    results: list[Any] = []
    for start in range(0, len(cells), _CELLS_AT_A_TIME):
        request = (program, work, cells[start : start + _CELLS_AT_A_TIME], limits.seconds)
        child, outcome = _take(limits.memory), "interrupted"
        try:
            outcome, answer = child.ask(request, limits.seconds)
        finally:
            _put_back(child) if outcome == "done" else child.end()
        if outcome != "done":
            path, _, _, line = program["scripts"]["map_script"]
            raise _failure(outcome, answer or f"{path}:{line}: a script", limits)
        results += answer
    return results


def _failure(outcome: str, place: str, limits: Limits) -> TransformdError:
    memory = f"{limits.memory // 2**20} MiB"
    reasons = {
        "error": "",
        "time": f' took over {limits.seconds:g}s for one batch; speed it up, or raise "timeout"',
        "memory": f' needed over {memory}; keep less in its state, or raise "max_memory"',
        "ended": f' ended its process, by a crash or for want of more than {memory} ("max_memory")',
    }
    return TransformdError(place + reasons[outcome])


def _take(memory: int) -> _Child:
    with _lock:
        for child in [child for child in _idle if child.memory == memory]:
            _idle.remove(child)
            if child.process.poll() is None:
                return child
            child.end()
    return _Child(memory)


def _put_back(child: _Child) -> None:
    with _lock:
        _idle.append(child)
        if len(_idle) > _MOST_IDLE:
            _idle.pop(0).end()


@atexit.register
def _end_all() -> None:
    with _lock:
        while _idle:
            _idle.pop().end()
