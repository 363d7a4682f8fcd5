"""python -m benchmarks.chaos. Exit status 0 if no fault was found, and 1 otherwise."""

import argparse
import json
import signal
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.chaos.run import Goals, Run
from benchmarks.chaos.stage import staged

_SECONDS_BETWEEN_REPORTS = 30


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.chaos",
        description="Checks every checkpoint against plain SQL, amid concurrent writes and kills.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="fixes the choices, though not their timing")
    add("--checkpoints", type=int, default=1000, help="go on until this many have been compared")
    add("--kills", type=int, default=20, help="and until this many kills")
    add("--duration", type=float, default=float("inf"), help="but for at most so many seconds")
    add("--kill-every", type=float, default=3.0, help="mean seconds between kills")
    add("--frequency", default="250ms", help="of each transform in each daemon")
    add("--postgres-bin", type=Path, help="the folder of initdb and postgres")
    add("--sabotage", action="store_true", help="break the protocol, to see it caught")
    return parser.parse_args()


def main() -> int:
    options = parse()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that no daemon is left behind
    goals = Goals(options.checkpoints, options.kills, options.duration, options.kill_every)
    began = reported = time.monotonic()

    def report(run: Run) -> None:
        nonlocal reported
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            counts = f"{run.oracle.checkpoints.total()} checkpoints, kills {dict(run.kills)}"
            print(f"{reported - began:.0f}s: {counts}", file=sys.stderr)

    with staged(options.postgres_bin, options.frequency, sabotage=options.sabotage) as stage:
        version = stage.source.connection.info.parameter_status("server_version")
        run = Run(stage, options.seed, goals)
        run.play(report)
        if run.faults:
            print(*stage.log.read_text().splitlines()[-60:], sep="\n", file=sys.stderr)
    figures = {
        "postgresql": version,
        "seed": options.seed,
        "seconds": round(time.monotonic() - began),
        "checkpoints": run.oracle.checkpoints.total(),
        "checkpoints_by_transform": run.oracle.checkpoints,
        "cells_compared": run.oracle.cells,
        "live_view_reads": run.oracle.live_reads.total(),
        "live_view_reads_by_transform": run.oracle.live_reads,
        "wrong_cells": len(run.oracle.wrong),
        "kills": run.kills,
        "visitors": run.visits,
        "writes": sum((writer.done for writer in run.writers), Counter[str]()),
        "faults": run.faults[:20],
    }
    print(json.dumps(figures, indent=2))
    return 1 if run.faults else 0


if __name__ == "__main__":
    sys.exit(main())
