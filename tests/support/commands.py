"""The command line, in this process for speed, or in one of its own."""

import io
import json
import os
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from transformd.cli import main

ROOT = Path(__file__).parents[2]
PROGRAM = (sys.executable, "-m", "transformd")


@dataclass
class Result:
    status: int
    out: str
    err: str

    def ok(self):
        assert self.status == 0, self.err
        return self

    def json(self):
        return json.loads(self.out)


def invoke(*arguments):
    """Runs `main` as the installed program does."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with (
            patch.object(sys, "argv", ["transformd", *map(str, arguments)]),
            patch.object(sys, "excepthook"),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            main()
    except SystemExit as ending:
        return Result(ending.code, *(text.buffer.getvalue().decode() for text in (out, err)))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def environment(**variables):
    """For a process that finds this checkout, and no database but the one given."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("PG", "TRANSFORMD_"))}
    return {**kept, "PYTHONPATH": str(ROOT), **variables}


def spawn(*arguments, **variables):
    done = subprocess.run(
        [*PROGRAM, *map(str, arguments)],
        env=environment(**variables),
        capture_output=True,
        text=True,
    )
    return Result(done.returncode, done.stdout, done.stderr)
