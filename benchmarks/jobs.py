"""What a job waits for, through the Python API and the command line, on a small and a large table."""

import os
import subprocess
import sys
from datetime import timedelta
from functools import partial

import transformd
from benchmarks.harness import END, Table, arguments, database, median_of, rollup, timed

BY_DAY = {
    "aggs": {
        "days": {
            "date_histogram": {"field": "created_at", "calendar_interval": "1d"},
            "aggs": {"mean": {"avg": {"field": "stars"}}},
        }
    }
}


def measure(db, client, capture):
    def append():
        start = db.value("SELECT max(created_at) FROM reviews") + timedelta(seconds=1)
        db.load("reviews", 200, start=start, end=start + timedelta(minutes=1))

    command = partial(
        subprocess.run,
        [sys.executable, "-m", "transformd", "wait", capture],
        env=os.environ | {"TRANSFORMD_DATABASE_URL": db.url},
        check=True,
        capture_output=True,
    )
    run = partial(client.run, rollup(capture, "reviews", capture=capture))
    times = [
        timed(run),
        median_of(5, run, append),
        median_of(5, partial(client.wait, capture), append),
        median_of(3, command, append),
        median_of(5, partial(client.status, capture)),
        median_of(5, partial(client.search, capture, BY_DAY)),
    ]
    db.assert_same(f"SELECT sum(doc_count) FROM {capture}", "SELECT count(*) FROM reviews")
    return times


def main():
    options = arguments(__doc__, rows=5_000_000)
    calls = ("First `run`", "`run`", "`wait`", "`transformd wait`", "`status`", "`search`")
    table = Table("Median ms", "Rows", *calls)
    for share in (0.01, 1):
        with database(options.url) as db, transformd.connect(db.url) as client:
            rows = int(options.rows * share)
            db.create_reviews("reviews", rows, start=END - timedelta(days=30 * share))
            for capture in ("triggers", "poll"):
                table.row(capture, rows, *measure(db, client, capture))


if __name__ == "__main__":
    main()
