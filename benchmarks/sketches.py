"""A p99 and distinct users over 30 days in plain SQL: from sketch columns, and from the raw rows."""

from functools import partial

from benchmarks.chains import END, load
from benchmarks.harness import START, Daemon, Table, arguments, database, median_of

KEPT = {"approximate": True, "keep_sketch": True}
METRICS = {
    "ms": {"percentiles": {"field": "ms", "percents": [99], **KEPT}},
    "users": {"cardinality": {"field": "user_id", **KEPT}},
}
QUESTIONS = {
    "p99, from hourly rows": (
        "SELECT transformd.percentile(transformd.merge(ms_sketch), 0.99) FROM hours",
        "SELECT percentile_cont(0.99) WITHIN GROUP (ORDER BY ms) FROM requests",
    ),
    "distinct users, from daily rows": (
        "SELECT transformd.distinct_count(transformd.merge(users_sketch)) FROM days",
        "SELECT count(DISTINCT user_id) FROM requests",
    ),
    "distinct users, from hourly rows": (
        "SELECT transformd.distinct_count(transformd.merge(users_sketch)) FROM hours",
        "SELECT count(DISTINCT user_id) FROM requests",
    ),
}


def rollup(name, interval):
    group_by = {
        "bucket": {"date_histogram": {"field": "at", "calendar_interval": interval}},
        "endpoint": {"terms": {"field": "endpoint"}},
    }
    return {
        "id": name,
        "source": {"table": "requests", "retention": "forever"},
        "sync": {"capture": "triggers", "time": {"field": "at"}},
        "frequency": "1h",
        "pivot": {"group_by": group_by, "aggregations": METRICS},
    }


def main():
    options = arguments(__doc__, rows=5_000_000)
    with database(options.url) as db, Daemon(db) as daemon:
        db.run("CREATE TABLE requests (at timestamptz, endpoint text, user_id bigint, ms float8)")
        load(db, options.rows, START, END, 0)
        db.run("CREATE INDEX ON requests (at)", "VACUUM ANALYZE requests")
        daemon.add(rollup("hours", "1h"))
        daemon.add(rollup("days", "1d"))
        db.run("VACUUM ANALYZE", "SET work_mem = '256MB'")
        table = Table("Question", "Sketches, ms", "Raw rows, ms", "Ratio", "Error")
        for name, queries in QUESTIONS.items():
            estimate, exact = map(db.value, queries)
            ours, raw = (median_of(3, partial(db.value, query)) for query in queries)
            table.row(name, ours, raw, f"{raw / ours:.1f}x", f"{estimate / exact - 1:.2%}")


if __name__ == "__main__":
    main()
