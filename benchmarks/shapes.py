"""Odd tables and every kind of aggregation, against a plain CREATE TABLE AS with its index."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from benchmarks.harness import (
    COLUMNS,
    END,
    METRICS,
    START,
    Daemon,
    Table,
    arguments,
    database,
    median_of,
    rollup,
    timed,
)

HOUR = "date_bin('1h', created_at, '2000-01-01Z')"
BTREE = "CREATE INDEX ON t (created_at)"


@dataclass(frozen=True)
class Shape:
    name: str
    keys: str = f"{HOUR}, product_id"
    sql: str = "sum(stars), avg(stars)"
    metrics: dict = field(default_factory=lambda: METRICS)
    group_by: dict | None = None
    config: dict = field(default_factory=dict)
    create: str = f"CREATE TABLE t ({COLUMNS})"
    load: dict = field(default_factory=dict)
    then: tuple = (BTREE, "VACUUM ANALYZE t")
    query: str | None = None


def metric(name, sql, **options):
    kind = name.split(",")[0]
    return Shape(name, sql=sql, metrics={"m": {kind: {"field": "id"} | options}})


def inner(name, sql, aggregation):
    return Shape(name, sql=sql, metrics={"m": aggregation})


def bucket(interval):
    return {"bucket": {"date_histogram": {"field": "created_at", "interval": interval}}}


def partitions(count):
    step = (END + timedelta(days=1) - START) / count
    parts = (
        f"CREATE TABLE t_{n} PARTITION OF t FOR VALUES FROM ('{START + n * step}') TO ('{START + (n + 1) * step}')"
        for n in range(count)
    )
    return "; ".join([f"CREATE TABLE t ({COLUMNS}) PARTITION BY RANGE (created_at)", *parts])


P99 = "percentile_cont(ARRAY[0.5, 0.99]) WITHIN GROUP (ORDER BY id)"
NEWEST = {"metrics": {"field": "stars"}, "sort": {"created_at": "desc"}}
SHAPES = [
    Shape("hours by product"),
    Shape("a million groups", "id % 1000000", group_by={"k": {"terms": {"sql": "id % 1000000"}}}),
    Shape("one group", "stars > 0", group_by={"k": {"terms": {"sql": "stars > 0"}}}),
    Shape(
        "seconds over sparse years",
        "date_bin('1s', created_at, '2000-01-01Z')",
        group_by=bucket("1s"),
        load={"start": END - timedelta(days=3650), "share": 0.1},
    ),
    Shape("rows in random order", load={"order": "hashint8(n)"}),
    Shape("a BRIN index", then=("CREATE INDEX ON t USING brin (created_at)", "VACUUM ANALYZE t")),
    Shape("no index", then=("VACUUM ANALYZE t",)),
    Shape("500 partitions", create=partitions(500)),
    Shape(
        "wide rows",
        create=f"CREATE TABLE t ({COLUMNS}, body text DEFAULT repeat('x', 1000))",
        load={"share": 0.2},
    ),
    Shape(
        "no statistics",
        create=f"CREATE TABLE t ({COLUMNS}) WITH (autovacuum_enabled = off)",
        then=(BTREE,),
    ),
    Shape(
        "another database",
        config={"dest": {"url": "${TRANSFORMD_DATABASE_URL} application_name=transformd"}},
    ),
    Shape(
        "latest",
        query="SELECT DISTINCT ON (product_id) * FROM t ORDER BY product_id, created_at DESC",
        keys="product_id",
        config={"pivot": None, "latest": {"unique_key": ["product_id"], "sort": "created_at"}},
    ),
    metric("extended_stats", "min(id), max(id), sum(id), var_pop(id)"),
    metric("cardinality", "count(DISTINCT id)"),
    metric("cardinality, approximate", "count(DISTINCT id)", approximate=True),
    metric("percentiles", P99, percents=[50, 99]),
    metric("percentiles, approximate", P99, percents=[50, 99], approximate=True),
    inner("top_metrics", "(array_agg(stars ORDER BY created_at DESC))[1]", {"top_metrics": NEWEST}),
    inner("filter", "count(*) FILTER (WHERE stars = 5)", {"filter": {"term": {"stars": 5}}}),
    Shape(
        "terms inside",
        keys="a, b",
        metrics={"m": {"terms": {"field": "stars"}}},
        query=f"SELECT a, b, sum(n), jsonb_object_agg(stars, n) FROM (SELECT {HOUR} a, product_id b, stars, "
        "count(*) n FROM t GROUP BY 1, 2, 3) s GROUP BY 1, 2",
    ),
]


def create_table_as(db, shape):
    keys = shape.keys
    if shape.query is None:
        count = 2 if keys.endswith("product_id") else 1
        names = ["a", "b"][:count]
        columns = [*names, *(f"c{n}" for n in range(1 + shape.sql.count("), ") + 1))]
        query = f"SELECT {keys}, count(*), {shape.sql} FROM t GROUP BY {', '.join('12'[:count])}"
        db.run(f"CREATE TABLE plain ({', '.join(columns)}) AS {query}")
        keys = ", ".join(names)
    else:
        db.run(f"CREATE TABLE plain AS {shape.query}")
    db.run(f"CREATE UNIQUE INDEX ON plain ({keys})")


def measure(db, daemon, shape, rows):
    load = dict(shape.load)
    db.run(shape.create)
    db.load("t", int(rows * load.pop("share", 1)), **load)
    db.run(*shape.then, "SELECT count(*) FROM t", "CHECKPOINT")
    config = rollup("shaped", "t", metrics=shape.metrics) | shape.config
    config = {key: value for key, value in config.items() if value is not None}
    if shape.group_by:
        config["pivot"]["group_by"] = shape.group_by
    plain = timed(create_table_as, db, shape)
    build = timed(daemon.add, config)
    if db.value("SELECT count(*) FROM shaped") != db.value("SELECT count(*) FROM plain"):
        raise SystemExit(f"{shape.name}: the numbers of groups differ")
    minutes = iter(range(1000))

    def append():
        start = END + timedelta(minutes=next(minutes))
        db.load("t", 200, start=start, end=start + timedelta(minutes=1), first_id=rows)

    def remove():
        db.load("t", 100, start=START + timedelta(minutes=next(minutes)), first_id=-1000)
        daemon.checkpoint("shaped")
        db.run("DELETE FROM t WHERE id < 0")

    checkpoint = partial(daemon.checkpoint, "shaped")
    new, removed = median_of(5, checkpoint, append), median_of(3, checkpoint, remove)
    sweep = timed(daemon.ask, "POST", "/_transform/shaped/_schedule_now?sweep=true")
    verify = timed(daemon.command, "verify", "shaped")  # it fails if any cell is wrong
    daemon.remove("shaped")
    db.run("DROP TABLE t, plain")
    return plain, build, f"{build / plain:.2f}x", new, removed, sweep, verify


def main():
    options = arguments(__doc__, rows=2_000_000, shared_buffers="4GB")
    with database(options.url, shared_buffers=options.shared_buffers) as db, Daemon(db) as daemon:
        db.run("SET work_mem = '64MB'")  # as transformd does
        table = Table(
            "Shape, ms",
            "CREATE TABLE AS",
            "First build",
            "Ratio",
            "200 new rows",
            "100 deletes",
            "Sweep",
            "verify",
        )
        for shape in SHAPES:
            if (options.only or "") in shape.name:
                table.row(shape.name, *measure(db, daemon, shape, options.rows))
        print(f"\nThe daemon's peak memory was {daemon.peak_megabytes():.0f} MB.")


if __name__ == "__main__":
    main()
