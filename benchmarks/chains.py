"""A chain of minutes, hours and days with p99 and distinct users, and searches answered from it."""

import itertools
import statistics
from datetime import timedelta
from functools import partial

from benchmarks.harness import START, Daemon, Table, arguments, database, median_of, timed
from tests.support.conformance import differences
from transformd.search.table import search_table
from transformd.store.connections import Databases

END = START + timedelta(days=30, hours=11)  # at 23:00
ENDPOINTS, USERS = 10, 50_000
METRICS = {
    "latency": {"percentiles": {"field": "ms", "percents": [50, 99], "approximate": True}},
    "users": {"cardinality": {"field": "user_id", "approximate": True}},
    "mean": {"avg": {"field": "ms"}},
}
EXACT = """count(*), count(DISTINCT user_id) AS users,
           percentile_cont(ARRAY[0.5, 0.99]) WITHIN GROUP (ORDER BY ms)"""


def load(db, rows, start, end, seed):
    db.run(f"""
        INSERT INTO requests
        SELECT '{start}'::timestamptz + n * {(end - start).total_seconds() / rows} * interval '1 s',
               '/api/' || abs(hashint8(n + {seed}) % {ENDPOINTS}), abs(hashint8(-n - {seed}) % {USERS}),
               exp(3 + 3 * abs(hashint8extended(n, {seed}) % 10000) / 10000.0::float8)
        FROM generate_series(0::bigint, {rows - 1}) n
    """)


def level(name, interval, source):
    group_by = {
        "bucket": {"date_histogram": {"field": "at", "calendar_interval": interval}},
        "endpoint": {"terms": {"field": "endpoint"}},
    }
    config = {
        "id": name,
        "source": source,
        "frequency": "1h",
        "pivot": {"group_by": group_by, "aggregations": "inherit"},
    }
    if "table" in source:
        config["sync"] = {"capture": "triggers", "time": {"field": "at"}}
        config["pivot"]["aggregations"] = METRICS
    return config


def dashboard(metrics, extra_hours=0):
    end = END + timedelta(hours=24 + extra_hours)
    days = {"date_histogram": {"field": "at", "calendar_interval": "1d"}, "aggs": metrics}
    period = {"range": {"at": {"gte": START.isoformat(), "lt": end.isoformat()}}}
    return {"query": period, "aggs": {"days": days}}


def main():
    options = arguments(__doc__, rows=5_000_000)
    with database(options.url) as db, Daemon(db) as daemon, Databases(db.url) as databases:
        db.run(
            "CREATE TABLE requests (at timestamptz NOT NULL, endpoint text, user_id bigint, ms float8)"
        )
        load(db, options.rows, START, END, 0)
        db.run("CREATE INDEX ON requests (at)", "VACUUM ANALYZE requests", "SET work_mem = '256MB'")
        table = Table("Work", "Rollups, ms", "Raw rows, ms", "Ratio")

        def compare(name, ours, raw):
            table.row(name, ours, raw, f"{raw / ours:.1f}x")

        plain = timed(
            db.run,
            f"CREATE TABLE plain AS SELECT date_trunc('minute', at), endpoint, avg(ms), {EXACT} "
            "FROM requests GROUP BY 1, 2",
            "CREATE UNIQUE INDEX ON plain (date_trunc, endpoint)",
        )
        minutes = level("minutes", "1m", {"table": "requests", "retention": "forever"})
        compare(
            "first build of minutes, against CREATE TABLE AS", timed(daemon.add, minutes), plain
        )
        for config in (
            level("hours", "1h", {"transform": "minutes"}),
            level("days", "1d", {"transform": "hours"}),
        ):
            table.row(f"first build of {config['id']}", timed(daemon.add, config), "", "")
        db.run("VACUUM ANALYZE")  # or autovacuum would do this in the middle of some timing
        seconds = itertools.count(0, 100)

        def append():
            start = END + timedelta(seconds=next(seconds))
            load(db, 200, start, start + timedelta(seconds=100), int(start.timestamp()))

        day = f"SELECT endpoint, {EXACT} FROM requests WHERE at >= '{END.date()}' GROUP BY 1 ORDER BY 1"
        through = median_of(15, partial(daemon.checkpoint, "minutes"), append)
        compare(
            "200 new rows through all three, against that day again",
            through,
            median_of(5, partial(db.run, day)),
        )
        shown = db.run(
            f"SELECT endpoint, doc_count, users, latency_99 FROM days WHERE bucket = '{END.date()}' ORDER BY 1"
        )
        for (*ours, users, p99), (*exact, exact_users, (_, exact_p99)) in zip(
            shown, db.run(day), strict=True
        ):
            if (
                ours != exact
                or abs(users / exact_users - 1) > 0.04
                or abs(p99 / exact_p99 - 1) > 0.01
            ):
                raise SystemExit(f"the day's figures are out of bounds: {ours} {users} {p99}")
        append()  # so that each search has raw rows to add
        search, hours = partial(daemon.ask, "POST", "/hours/_search"), itertools.count(1)
        for name, metrics in (
            ("mean", {"mean": METRICS["mean"]}),
            ("mean, p50, p99 and users", METRICS),
        ):
            body = dashboard(metrics)
            of_table = partial(search_table, databases.default, "requests", body)
            if differences(search(body)["aggregations"], of_table()["aggregations"]):
                raise SystemExit(f"the rollup and the table disagree on {name}")
            rounds = [  # in turns, so that any drift hits all alike
                (
                    timed(of_table),
                    median_of(3, partial(search, body)),
                    median_of(3, lambda m=metrics: search(dashboard(m, next(hours)))),
                )
                for _ in range(7)
            ]
            raw, again, new = map(statistics.median, zip(*rounds, strict=True))
            compare(f"a dashboard of 30 days from hours: {name}", again, raw)
            compare("the same, with a body never seen before", new, raw)
        print(f"\nThe daemon's peak memory was {daemon.peak_megabytes():.0f} MB.")


if __name__ == "__main__":
    main()
