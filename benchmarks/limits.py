"""transformd on its own: growth with the table, latency, idling, bloat and start-up."""

import itertools
import statistics
import subprocess
import sys
import time
from datetime import timedelta
from functools import partial

from benchmarks.harness import END, Daemon, Table, arguments, database, median_of, rollup, timed


def growth(db, options):
    table = Table(
        "Rows", "First build, ms", "200 new rows, ms", "100 late rows, ms", "Daemon's peak MB"
    )
    for rows in (options.rows, options.rows * 10):
        start = END - timedelta(days=30 * rows / options.rows)
        db.create_reviews("big", rows, start=start)
        db.run("CHECKPOINT")
        with Daemon(db) as daemon:
            build = timed(daemon.add, rollup("big_rollup", "big"))
            minutes = iter(range(1000))

            def append(minutes=minutes):
                begins = END + timedelta(minutes=next(minutes))
                db.load("big", 200, start=begins, end=begins + timedelta(minutes=1))

            def backfill(minutes=minutes, start=start):
                db.load("big", 100, start=start + timedelta(hours=next(minutes) - 50))

            checkpoint = partial(daemon.checkpoint, "big_rollup")
            new, late = median_of(51, checkpoint, append), median_of(21, checkpoint, backfill)
            table.row(rows, build, new, late, daemon.peak_megabytes())
            daemon.remove("big_rollup")
        db.run("DROP TABLE big")


def sharing(db, options):
    """Transforms of one table, which are all asked at once."""
    db.create_reviews("shared", options.rows // 10)
    seconds, table = itertools.count(), Table("Transforms", "200 new rows, ms")

    def append():
        begins = END + timedelta(seconds=next(seconds))
        db.load("shared", 200, start=begins, end=begins + timedelta(seconds=1))

    with Daemon(db) as daemon:
        for count in (1, 10):
            names = [f"shared_{number}" for number in range(count)]
            daemon.add(*(rollup(name, "shared", "1d") for name in names))
            together = partial(daemon.checkpoint_together, {n: daemon.connect() for n in names})
            table.row(count, median_of(101, together, append))
        for name in names:
            db.assert_same(f"SELECT sum(doc_count) FROM {name}", "SELECT count(*) FROM shared")


def latency(db, options):
    db.create_reviews("live", 100_000)
    with Daemon(db) as daemon:
        daemon.add(rollup("live_rollup", "live", frequency="100ms"))
        times = []
        for number in range(400):
            time.sleep(number * 0.037 % 0.1)  # land anywhere between two polls
            db.run(f"INSERT INTO live VALUES (0, now(), {1000 + number}, 1)")
            began = time.perf_counter()
            seen = f"SELECT FROM live_rollup WHERE bucket > now() - interval '2h' AND product_id = {1000 + number}"
            while not db.connection.execute(seen).rowcount:
                time.sleep(0.002)
            times.append((time.perf_counter() - began) * 1000)
        cuts = statistics.quantiles(times, n=100)
        Table("Commit to destination at 100ms", "p50, ms", "p99, ms").row(
            "400 rows", cuts[49], cuts[98]
        )
        daemon.remove("live_rollup")


def idling(db, options):
    names = [f"idle_{number}" for number in range(200)]
    for name in names:
        db.create_reviews(name, 100)
    with Daemon(db) as daemon:
        modes = ("poll", "triggers") * 100
        daemon.add(
            *(
                rollup(f"{n}_rollup", n, "1d", capture=m, frequency="10s")
                for n, m in zip(names, modes, strict=True)
            )
        )
        time.sleep(45)  # until every frontier has followed the clock and every sweep rests
        written = "SELECT sum(xmin::text::bigint) FROM transformd.progress"
        ours = """
            SELECT count(*) FROM pg_stat_activity WHERE application_name = 'transformd' AND datname = current_database()
        """
        before, cpu, began, connections = (
            db.value(written),
            daemon.cpu_seconds(),
            time.monotonic(),
            0,
        )
        while time.monotonic() - began < 30:
            connections = max(connections, db.value(ours))
            time.sleep(0.2)
        share = (daemon.cpu_seconds() - cpu) / (time.monotonic() - began)
        wrote = "none" if db.value(written) == before else "some"
        table = Table(
            "Idle for 30 s",
            "Share of a core",
            "Most connections",
            "Checkpoints",
            "Daemon's peak MB",
        )
        table.row("200 transforms", f"{share:.1%}", connections, wrote, daemon.peak_megabytes())


def bloat(db, options):
    """An hour of checkpoints a second apart, each with new rows, a late row and an update."""
    db.create_reviews("steady", 100_000, start=END - timedelta(days=1))
    sizes = """
        SELECT sum(pg_total_relation_size(oid)) FILTER (WHERE relname ~ '^t[0-9]+_[0-9a-f]{16}$') / 1024,
               sum(pg_total_relation_size(oid)) FILTER (WHERE relname = 'steady_rollup') / 1024,
               sum(pg_total_relation_size(oid)) FILTER (WHERE relname ~ '^capture_.*_log$') / 1024,
               sum(pg_total_relation_size(oid)) FILTER (WHERE relname IN ('runs', 'progress')) / 1024
        FROM pg_class WHERE relkind = 'r'
    """
    table = Table(
        "After checkpoint", "Cells, kB", "Destination, kB", "Log, kB", "Runs and progress, kB"
    )
    with Daemon(db) as daemon:
        daemon.add(rollup("steady_rollup", "steady"))
        for second in range(3601):
            if second % 1200 == 0:
                table.row(f"{second:,}", *map(int, db.run(sizes)[0]))
            begins = END + timedelta(seconds=second)
            db.load(
                "steady",
                100,
                start=begins,
                end=begins + timedelta(seconds=1),
                first_id=second * 100,
            )
            db.load("steady", 1, start=END - timedelta(seconds=20 * second + 1), first_id=second)
            db.run(
                f"UPDATE steady SET stars = 6 - stars WHERE created_at = '{begins - timedelta(seconds=5)}'"
            )
            daemon.checkpoint("steady_rollup")
        daemon.remove("steady_rollup")


def startup(db, options):
    db.create_reviews("small", 1000)
    with Daemon(db) as daemon:
        daemon.add(rollup("small_rollup", "small"))
        helps = partial(
            subprocess.run,
            [sys.executable, "-m", "transformd", "--help"],
            capture_output=True,
            check=True,
        )
        table = Table("Command", "Median ms")
        table.row("--help", median_of(9, helps))
        table.row("status", median_of(9, partial(daemon.command, "status")))


def main():
    options = arguments(__doc__, rows=5_000_000)
    for measurement in (growth, sharing, latency, idling, bloat, startup):
        if (options.only or "") in measurement.__name__:
            with database(options.url) as db:
                measurement(db, options)


if __name__ == "__main__":
    main()
