"""Revenue by day and category, from lines, orders and products: beside pg_ivm and a materialized view."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg

from benchmarks.contenders import has_extension
from benchmarks.harness import END, Daemon, Table, arguments, database, timed

PRODUCTS, CATEGORIES, ORDERS_A_DAY = 10_000, 50, 2740
QUERY = """
    SELECT date_bin('1 day', o.created_at, timestamptz '2000-01-01Z') AS day, p.category,
           count(*) AS doc_count, sum(l.amount) AS revenue
    FROM {0}.lines l JOIN {0}.orders o ON o.id = l.order_id JOIN {0}.products p ON p.id = l.product_id
    WHERE o.status = 'paid' GROUP BY 1, 2
"""
CONFIG = {
    "id": "revenue",
    "source": {
        "table": "ours.lines",
        "retention": "forever",
        "lookups": {
            "orders": {"table": "ours.orders", "on": {"order_id": "id"}, "required": True},
            "product": {"table": "ours.products", "on": {"product_id": "id"}, "required": True},
        },
        "query": {"term": {"orders.status": "paid"}},
    },
    "frequency": "1h",
    "sync": {"capture": "triggers"},
    "pivot": {
        "group_by": {
            "day": {"date_histogram": {"field": "orders.created_at", "calendar_interval": "1d"}},
            "category": {"terms": {"field": "product.category"}},
        },
        "aggregations": {"revenue": {"sum": {"field": "amount"}}},
    },
}


def create(db, schema, orders):
    db.run(
        f"CREATE SCHEMA {schema}",
        f"""CREATE TABLE {schema}.products AS
            SELECT id, 'c' || id % {CATEGORIES} AS category FROM generate_series(1, {PRODUCTS}) id""",
        f"""CREATE TABLE {schema}.orders AS
            SELECT id, timestamptz '{END}' - ({orders} - id) * interval '1 day' / {ORDERS_A_DAY} AS created_at,
                   'paid' AS status FROM generate_series(1, {orders}) id""",
        f"""CREATE TABLE {schema}.lines AS
            SELECT n / 3 + 1 AS order_id, abs(hashint4(n) % {PRODUCTS}) + 1 AS product_id,
                   (n % 9000 / 100.0)::numeric(10, 2) AS amount FROM generate_series(0, {3 * orders - 1}) n""",
        *(f"ALTER TABLE {schema}.{table} ADD PRIMARY KEY (id)" for table in ("orders", "products")),
        f"CREATE INDEX ON {schema}.orders (created_at)",
        *(f"CREATE INDEX ON {schema}.lines ({column})" for column in ("order_id", "product_id")),
        "VACUUM ANALYZE",
    )


def new_lines(orders, count):
    return f"""INSERT INTO {{0}}.lines SELECT {orders} - n, abs(hashint4(n + {{1}}) % {PRODUCTS}) + 1, 9.99
               FROM generate_series(1, {count}) n"""


def changes(orders):
    """Each takes a schema and a round."""

    def some(count):
        return (
            f"id IN (SELECT n * {orders // count - 1} + {{1}} FROM generate_series(1, {count}) n)"
        )

    return {
        "200 new lines": new_lines(orders, 200),
        "100 refunds": f"UPDATE {{0}}.orders SET status = 'refunded' WHERE {some(100)}",
        "a product that moves": "UPDATE {0}.products SET category = 'moved' WHERE id = {1} + 1",
        "1,000 changed orders": "UPDATE {0}.orders SET created_at = created_at - interval '1 day' "
        f"WHERE {some(1000)}",
    }


def writes_a_second(url, statement, seconds=3):
    """Of four writers, each committing one row at a time."""

    def write(_):
        with psycopg.connect(url, autocommit=True) as connection:
            count, deadline = 0, time.monotonic() + seconds
            while time.monotonic() < deadline:
                connection.execute(statement)
                count += 1
            return count

    with ThreadPoolExecutor(4) as writers:
        return sum(writers.map(write, range(4))) / seconds


def main():
    options = arguments(__doc__, orders=1_000_000, rounds=9)
    with database(options.url) as db, Daemon(db) as daemon:
        has_ivm = has_extension(db, "pg_ivm")
        for schema in ["ours", "theirs"][: 1 + has_ivm]:
            create(db, schema, options.orders)
        table = Table("Work", "transformd, ms", "pg_ivm, ms", "Materialized view, ms")
        immv = f"SELECT pgivm.create_immv('immv', $${QUERY.format('theirs')}$$)"
        table.row(
            "first build",
            timed(daemon.add, CONFIG),
            timed(db.run, immv) if has_ivm else None,
            timed(db.run, f"CREATE MATERIALIZED VIEW whole AS {QUERY.format('ours')}"),
        )
        refresh = timed(db.run, "REFRESH MATERIALIZED VIEW whole")
        for name, change in changes(options.orders).items():
            ours, theirs = [], []
            for turn in range(options.rounds):
                write = timed(db.run, change.format("ours", turn))
                ours.append(write + timed(daemon.checkpoint, "revenue"))
                theirs += [timed(db.run, change.format("theirs", turn))] if has_ivm else []
            table.row(
                name,
                statistics.median(ours),
                statistics.median(theirs) if theirs else None,
                refresh,
            )
        one = new_lines(options.orders, 1)
        rates = [
            writes_a_second(db.url, one.format(s, 0)) for s in ["ours", "theirs"][: 1 + has_ivm]
        ]
        table.row("four writers, rows a second", *rates)
        daemon.checkpoint("revenue")
        db.assert_same("TABLE revenue", QUERY.format("ours"))
        print(f"\nThe daemon's peak: {daemon.peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
