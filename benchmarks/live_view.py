"""A day's dashboard from live views, beside the destination and TimescaleDB's real-time aggregate."""

import itertools
from datetime import timedelta
from functools import partial

import psycopg

from benchmarks.contenders import Timescale, has_extension
from benchmarks.harness import (
    END,
    PRODUCTS,
    START,
    Daemon,
    Table,
    arguments,
    database,
    insertion,
    median_of,
    rollup,
    timed,
)

TODAY = END.replace(hour=0)
CHANGES = 1000
SERIES = {"rise": {"counter": {"field": "id"}}, "level": {"time_weighted_avg": {"field": "stars"}}}
SKETCHES = {
    "p": {"percentiles": {"sql": "id % 977 + stars", "percents": [50, 99], "approximate": True}},
    "users": {"cardinality": {"sql": "id % 50021 * stars", "approximate": True}},
}


def chains():
    """By name. Each one's last transform has the view."""
    joined = rollup("joined", "joined_reviews", "1d")
    joined["source"]["lookups"] = {"products": {"on": {"product_id": "id"}}}
    joined["pivot"]["group_by"]["product_id"] = {"terms": {"field": "products.family"}}
    days = rollup("days", "reviews", "1d")
    pivot = days["pivot"] | {"aggregations": "inherit"}
    child = {"id": "child", "source": {"transform": "hours"}, "frequency": "1h", "pivot": pivot}
    found = {
        "count, sum and average": [days],
        "a child of hours": [rollup("hours", "reviews"), child],
        "with a lookup": [joined],
        "series": [rollup("series", "reviews", "1d", metrics=SERIES)],
        "sketches": [rollup("sketches", "reviews", "1d", metrics=SKETCHES)],
    }
    for *_, last in found.values():
        last["dest"] = {"live_view": f"{last['id']}_now"}
    return found


def create(db, rows):
    for table in ("reviews", "joined_reviews"):
        db.create_reviews(table, rows)
    db.run(
        f"CREATE TABLE products AS SELECT id, id AS family FROM generate_series(0, {PRODUCTS - 1}) id",
        "ALTER TABLE products ADD PRIMARY KEY (id)",
        "CREATE INDEX ON joined_reviews (product_id)",
    )


def changes(rows):
    """By name: a statement for `{table}`."""
    ids = itertools.count(rows + 1, CHANGES)
    new = insertion(CHANGES, start=END, end=END + timedelta(minutes=1), first_id=next(ids))
    today = f"created_at >= '{TODAY}'"
    some = f"SELECT id FROM {{table}} WHERE {today} ORDER BY hashint8(id) LIMIT {CHANGES}"
    return {
        "new rows": new,
        "late rows, today": insertion(CHANGES, start=TODAY, end=END, first_id=next(ids)),
        "updates, today": f"UPDATE {{table}} SET stars = stars + 1 WHERE {today} AND id IN ({some})",
        "late rows, 30 days": insertion(CHANGES, start=START, end=END, first_id=next(ids)),
    }


def dashboard(relation):
    return f"SELECT * FROM {relation} WHERE bucket >= '{TODAY}' ORDER BY 1, 2"


def real_time(db, rows):
    """Refreshed up to the open bucket, as its policies leave it."""
    if not has_extension(db, "timescaledb"):
        return None
    peer = Timescale(db, "timescale")
    peer.create_table(rows)
    query = peer.query("time_bucket(interval '1d', created_at)", extremes=False)
    options = "timescaledb.continuous, timescaledb.materialized_only = false"
    db.run(
        f"CREATE MATERIALIZED VIEW {peer.view} WITH ({options}) AS {query} WITH NO DATA",
        f"CALL refresh_continuous_aggregate('{peer.view}', NULL, '{TODAY}')",
    )
    return peer


def median_read(db, relation, rounds):
    """Fewer rounds of a slow one. The first read makes the plans, and does not count."""
    read = partial(db.run, dashboard(relation))
    return median_of(min(rounds, 1 + int(2000 / timed(read))), read)


def first_read(db, relation):
    with psycopg.connect(db.url) as connection:
        return timed(connection.execute, dashboard(relation))


def main():
    options = arguments(__doc__, rows=5_000_000, rounds=21)
    wanted = {name: chain for name, chain in chains().items() if (options.only or "") in name}
    with database(options.url) as db, Daemon(db) as daemon:
        create(db, options.rows)
        peer, statements = real_time(db, options.rows), changes(options.rows)
        tables = ["reviews", "joined_reviews"] + ([peer.table] if peer else [])
        views = {"TimescaleDB": peer.view} if peer else {}
        views |= {name: chain[-1]["dest"]["live_view"] for name, chain in wanted.items()}
        work = {name: [timed(daemon.add, *chain)] for name, chain in wanted.items()}
        db.run("VACUUM ANALYZE", "SET work_mem = '256MB'")
        if db.value(
            f"SELECT max(complete_until) > '{END}' FROM transformd.status WHERE id <> 'first'"
        ):
            raise SystemExit("a frontier has passed the new rows, which would then be late ones")

        def catch_up(chain):
            for config in chain:
                daemon.checkpoint(config["id"])

        read = partial(median_read, db, rounds=options.rounds)
        reads = {name: [read(view)] for name, view in views.items()}
        firsts = {}
        for statement in statements.values():
            db.run(*(statement.format(table=table) for table in tables))
            for name, view in views.items():
                reads[name].append(read(view))
                firsts[name] = firsts.get(name) or first_read(db, view)
            for name, chain in wanted.items():
                db.run(f"CREATE TABLE foreseen AS TABLE {views[name]}")
                work[name].append(timed(catch_up, chain))
                db.assert_same("TABLE foreseen", f"TABLE {chain[-1]['id']}")
                db.run("DROP TABLE foreseen")

        table = Table("Read, ms", "destination", "none", *statements, "new connection")
        for name in views:
            stored = read(wanted[name][-1]["id"]) if name in wanted else None
            table.row(name, stored, *reads[name], firsts[name])
        table = Table("The daemon, ms", "first build", *statements)
        for name in wanted:
            table.row(name, *work[name])


if __name__ == "__main__":
    main()
