"""What keeping rollups costs the application's own writes, with one on the table and with twelve.

pg_ivm is left out: its refresh is part of the write, and is timed with the refreshes.
"""

import copy
import itertools
import json
import random
import statistics
import time
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

from benchmarks.contenders import MaterializedView, Timescale, Transformd, has_extension
from benchmarks.harness import (
    END,
    START,
    Daemon,
    Table,
    arguments,
    database,
    figure,
    reviews,
    rollup,
)

_ZONES = ("UTC", "Europe/Berlin", "America/New_York")
_SHAPES = [
    (i, zone, extremes) for zone in _ZONES for extremes in (False, True) for i in ("1h", "1d")
]
_WIDE_ROWS = 500
_WIDE_BYTES = 64_000


class Written:
    """A table with some rollups, all of one contender."""

    def __init__(self, contender, count, rows):
        self.name = f"{contender.name}, {count}" if count else "bare table"
        self.table, self.rollups = contender.table, []
        contender.create_table(rows)
        contender.db.run(f"ALTER TABLE {self.table} ADD status int")
        for number, shape in enumerate(_SHAPES[:count]):
            each = copy.copy(contender)
            each.view = f"{self.table}_{number}"
            each.build(*shape)
            self.rollups.append((each, shape))

    def refresh(self):
        for each, _ in self.rollups:
            each.refresh(START)

    def check(self):
        for each, shape in self.rollups:
            each.db.assert_same(each.rows(shape[2]), each.truth(*shape))


class Meter:
    """Wall time, the CPU time of our own backend, and WAL. The server must be on this machine."""

    def __init__(self, db):
        self.db = db
        self._schedule = Path(f"/proc/{db.value('SELECT pg_backend_pid()')}/schedstat")
        self.spent = defaultdict(list)

    def measure(self, name, write, *arguments):
        position, cpu, began = self._position(), self._cpu(), time.perf_counter()
        write(*arguments)
        wall = time.perf_counter() - began
        self.spent[name].append(
            (wall * 1000, self._cpu() - cpu, (self._position() - position) / 1e6)
        )

    def medians(self):
        """For each measure, a figure for each name. It then starts afresh."""
        spent, self.spent = self.spent, defaultdict(list)
        each = (map(statistics.median, zip(*rounds, strict=True)) for rounds in spent.values())
        return list(zip(*each, strict=True))

    def _cpu(self):
        time.sleep(0.002)  # the kernel adds the time up once the process sleeps
        return int(self._schedule.read_text().split()[0]) / 1e6

    def _position(self):
        return int(self.db.value("SELECT pg_current_wal_insert_lsn() - '0/0'"))


def one_by_one(db, statement, rows):
    for row in rows:
        db.connection.execute(statement, row, prepare=True)


def copy_in(db, table, text):
    with db.connection.cursor().copy(
        f"COPY {table} (id, created_at, product_id, stars) FROM STDIN"
    ) as received:
        received.write(text)


def workloads(db, options):
    """Each makes the data for a round, and gives what writes it to a table."""
    hours, chance = itertools.count(1), random.Random(1)
    old_times = db.run(f"SELECT created_at FROM ({reviews(options.rows)}) r(id, created_at)")

    def on_time(count):
        start = END + timedelta(hours=next(hours))
        return reviews(count, start, start + timedelta(minutes=50))

    def inserts():
        rows = db.run(on_time(options.statements))
        return lambda table: one_by_one(db, f"INSERT INTO {table} VALUES (%s, %s, %s, %s)", rows)

    def updates(change):
        rows = chance.sample(old_times, options.statements)
        return lambda table: one_by_one(
            db, f"UPDATE {table} SET {change} WHERE created_at = %s", rows
        )

    def copies(query):
        with db.connection.cursor().copy(f"COPY ({query}) TO STDOUT") as sent:
            text = b"".join(sent)
        return lambda table: copy_in(db, table, text)

    few, many = f"{options.statements:,}", f"{options.rows:,}"
    return {
        f"{few} inserts on time": inserts,
        f"{few} updates of an unused column": lambda: updates("status = coalesce(status, 0) + 1"),
        f"{few} updates of a used column": lambda: updates("stars = 1 + mod(stars, 5)"),
        f"COPY of {many} rows on time": lambda: copies(on_time(options.rows)),
        f"COPY of {many} late rows": lambda: copies(reviews(options.rows)),
    }


def narrow_rows(db, daemon, options):
    counts = (1, len(_SHAPES))
    tables = [Written(MaterializedView(db, "bare"), 0, options.rows)]
    tables += [
        Written(Transformd(db, daemon, "triggers", f"ours_{n}"), n, options.rows) for n in counts
    ]
    if has_extension(db, "timescaledb"):
        tables += [Written(Timescale(db, f"timescale_{n}"), n, options.rows) for n in counts]
    meter, results = Meter(db), {}
    for name, next_round in workloads(db, options).items():
        if (options.only or "") not in name:
            continue
        for _ in range(3 if name.startswith("COPY") else options.rounds):
            write = next_round()
            for written in tables:
                meter.measure(written.name, write, written.table)
        results[name] = meter.medians()
        for written in tables:
            written.refresh()
    for written in tables:
        written.check()
    for measure, heading in enumerate(("Wall time, ms", "Backend CPU, ms", "WAL, MB")):
        report = Table(heading, *(written.name for written in tables))
        for name, medians in results.items():
            report.row(name, *against_first(medians[measure]))


def wide_rows(db, daemon):
    """A rollup of one small value in a large document."""
    for table in ("wide_bare", "wide_ours"):
        db.create_reviews(table, _WIDE_ROWS)
        filler = json.dumps({"ms": 1, "text": random.Random(1).randbytes(_WIDE_BYTES // 2).hex()})
        db.run(f"ALTER TABLE {table} ADD status int DEFAULT 0, ADD payload jsonb")
        db.run(f"UPDATE {table} SET payload = '{filler}'", f"VACUUM FULL {table}")
    daemon.add(rollup("wide", "wide_ours", metrics={"ms": {"sum": {"field": "payload.ms"}}}))
    report = Table(
        f"{_WIDE_ROWS} rows of 64 kB", "CPU, ms: bare", "transformd", "WAL, MB: bare", "transformd"
    )
    meter = Meter(db)
    for name, change in (
        ("update of an unused column", "status = status + 1"),
        ("update of another used column", "product_id = product_id + 1"),
        (
            "update of the value in use",
            "payload = payload || jsonb_build_object('ms', (payload->'ms')::int + 1)",
        ),
    ):
        for _ in range(3):
            for table in ("wide_bare", "wide_ours"):
                meter.measure(table, db.run, f"UPDATE {table} SET {change}")
        _, cpu, wal = meter.medians()
        report.row(name, *against_first(cpu), *against_first(wal))
    daemon.checkpoint("wide")
    db.assert_same(
        "SELECT sum(ms)::int FROM wide", "SELECT sum((payload->'ms')::int)::int FROM wide_ours"
    )


def against_first(figures):
    first, *others = figures
    return first, *(f"{figure(other)} ({other / first:.2f}x)" for other in others)


def main():
    options = arguments(__doc__, rows=300_000, statements=3000, rounds=7, preload="")
    with database(options.url, options.preload) as db, Daemon(db) as daemon:
        db.run("SET synchronous_commit = off")
        if options.only != "wide":
            narrow_rows(db, daemon, options)
        if options.only in (None, "wide"):
            wide_rows(db, daemon)


if __name__ == "__main__":
    main()
