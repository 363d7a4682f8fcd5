"""Rollups of several tables: a shop beside pg_ivm and a materialized view, and other shapes."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor, wait

import psycopg

from benchmarks.contenders import has_extension
from benchmarks.harness import END, Daemon, Table, arguments, database, timed

PRODUCTS, CATEGORIES, ORDERS_A_DAY, BRANCHES = 10_000, 50, 2740, 3
SHOP_QUERY = """
    SELECT date_bin('1 day', o.created_at, timestamptz '2000-01-01Z') AS day, p.category,
           count(*) AS doc_count, sum(l.amount) AS revenue
    FROM {0}.lines l JOIN {0}.orders o ON o.id = l.order_id JOIN {0}.products p ON p.id = l.product_id
    WHERE o.status = 'paid' GROUP BY 1, 2
"""
BILL_QUERY = """
    SELECT date_trunc('month', made_at, {zone}), customer_id, count(*), sum(quantity * price.amount)
    FROM calls LEFT JOIN customers ON customers.id = customer_id LEFT JOIN LATERAL (
        SELECT amount FROM prices WHERE meter = calls.meter AND valid_from <= made_at
        ORDER BY valid_from DESC LIMIT 1) price ON true
    GROUP BY 1, 2
"""
TRIGGERS = {"capture": "triggers"}


def shop(name, sync=TRIGGERS, key="product.category", **more_lookups):
    lookups = {
        "orders": {"table": "ours.orders", "on": {"order_id": "id"}, "required": True},
        "product": {"table": "ours.products", "on": {"product_id": "id"}, "required": True},
    }
    return {
        "id": name,
        "source": {
            "table": "ours.lines",
            "retention": "forever",
            "lookups": lookups | more_lookups,
            "query": {"term": {"orders.status": "paid"}},
        },
        "frequency": "1h",
        "sync": sync,
        "pivot": {
            "group_by": {
                "day": {"date_histogram": {"field": "orders.created_at", "interval": "1d"}},
                "category": {"terms": {"field": key}},
            },
            "aggregations": {"revenue": {"sum": {"field": "amount"}}},
        },
    }


def bill(name, zone):
    as_of = {"field": "made_at", "from": "valid_from"}
    lookups = {"price": {"table": "prices", "on": {"meter": "meter"}, "as_of": as_of}}
    if zone != "UTC":
        lookups["customer"] = {"table": "customers", "on": {"customer_id": "id"}}
    month = {"field": "made_at", "calendar_interval": "1M", "time_zone": zone}
    return {
        "id": name,
        "source": {"table": "calls", "retention": "forever", "lookups": lookups},
        "frequency": "1h",
        "sync": TRIGGERS,
        "pivot": {
            "group_by": {
                "month": {"date_histogram": month},
                "customer_id": {"terms": {"field": "customer_id"}},
            },
            "aggregations": {"amount": {"sum": {"sql": "quantity * price.amount"}}},
        },
    }


def create_shop(db, schema, orders):
    db.run(
        f"CREATE SCHEMA {schema}",
        f"""CREATE TABLE {schema}.products AS
            SELECT id, 'c' || id % {CATEGORIES} AS category FROM generate_series(1, {PRODUCTS}) id""",
        f"""CREATE TABLE {schema}.orders AS
            SELECT id, timestamptz '{END}' - ({orders} - id) * interval '1 day' / {ORDERS_A_DAY} AS created_at,
                   'paid' AS status, id % {BRANCHES} AS branch_id
            FROM (SELECT generate_series(1, {orders}) id) ids""",
        f"""CREATE TABLE {schema}.lines AS
            SELECT n / 3 + 1 AS order_id, abs(hashint4(n) % {PRODUCTS}) + 1 AS product_id,
                   (n % 9000 * 0.01)::numeric(10, 2) AS amount
            FROM (SELECT generate_series(0, {3 * orders - 1}) n) numbers""",
        *(f"ALTER TABLE {schema}.{table} ADD PRIMARY KEY (id)" for table in ("orders", "products")),
        f"CREATE INDEX ON {schema}.orders (created_at)",
        *(f"CREATE INDEX ON {schema}.lines ({column})" for column in ("order_id", "product_id")),
        f"VACUUM ANALYZE {schema}.products, {schema}.orders, {schema}.lines",
    )


def create_calls(db, calls):
    """A year of them, by 1,000 customers in 5 zones, of 20 meters whose prices change monthly."""
    zones = "'{Europe/Berlin,Asia/Tokyo,America/New_York,UTC,Australia/Sydney}'::text[]"
    db.run(
        f"CREATE TABLE customers AS SELECT id, ({zones})[1 + id % 5] AS zone FROM generate_series(1, 1000) id",
        f"""CREATE TABLE prices AS
            SELECT 'm' || meter AS meter, timestamptz '{END}' - n * interval '1 month' AS valid_from,
                   (meter + n) * 0.01 AS amount FROM generate_series(0, 19) meter, generate_series(1, 13) n""",
        f"""CREATE TABLE calls AS
            SELECT timestamptz '{END}' - ({calls} - n) * (interval '365 days' / {calls}) AS made_at,
                   1 + abs(hashint4(n) % 1000) AS customer_id, 'm' || abs(hashint4(-n) % 20) AS meter,
                   (1 + n % 7)::numeric AS quantity FROM (SELECT generate_series(1, {calls}) n) numbers""",
        "ALTER TABLE customers ADD PRIMARY KEY (id)",
        "ALTER TABLE prices ADD PRIMARY KEY (meter, valid_from)",
        *(f"CREATE INDEX ON calls ({c})" for c in ("made_at", "customer_id", "meter, made_at")),
        "VACUUM ANALYZE customers, prices, calls",
    )


def new_lines(orders, count):
    return f"""INSERT INTO {{0}}.lines SELECT {orders} - n / 3, abs(hashint4(n + {{1}}) % {PRODUCTS}) + 1, 9.99
               FROM generate_series(1, {count}) n"""


def shop_changes(orders):
    """Each takes a schema and a round. The orders are spread evenly over all days."""

    def some(count):
        return f"id IN (SELECT n * {orders // count} - {{1}} FROM generate_series(1, {count}) n)"

    return {
        "200 new lines": new_lines(orders, 200),
        "100 refunds": f"UPDATE {{0}}.orders SET status = 'refunded' WHERE {some(100)}",
        "a product that moves": "UPDATE {0}.products SET category = 'c' || (id + 7) % "
        f"{CATEGORIES} WHERE id = {{1}} + 1",
        "1,000 orders that move a day": "UPDATE {0}.orders SET created_at = created_at - interval '1 day' "
        f"WHERE {some(1000)}",
    }


BILL_CHANGES = {
    "200 new calls": f"""INSERT INTO calls SELECT timestamptz '{END}' + ({{1}} * 200 + n) * interval '1 s',
                         n, 'm' || n % 20, 1 FROM generate_series(1, 200) n""",
    "a price from yesterday": f"INSERT INTO prices VALUES ('m' || {{1}} % 20, timestamptz '{END}' "
    "- interval '1 day' + {1} * interval '1 s', 1)",
    "an old price corrected": "UPDATE prices SET amount = amount + 1 WHERE meter = 'm' || {1} % 20 "
    f"AND valid_from = timestamptz '{END}' - interval '11 months'",
    "a customer's zone": "UPDATE customers SET zone = 'Asia/Kolkata' WHERE id = {1} + 1",
}


def follow(daemon, name, change, rounds):
    """The median times of the write, and of the write with its refresh."""
    writes, totals = [], []
    for turn in rounds:
        writes.append(timed(daemon.db.run, change.format("ours", turn)))
        totals.append(writes[-1] + timed(daemon.checkpoint, name))
    return statistics.median(writes), statistics.median(totals)


def writes_a_second(url, statement, meanwhile=lambda: None, seconds=4):
    """Of four writers, each committing one row at a time. `meanwhile` is called every second."""

    def write():
        with psycopg.connect(url, autocommit=True) as connection:
            count, deadline = 0, time.monotonic() + seconds
            while time.monotonic() < deadline:
                connection.execute(statement)
                count += 1
            return count

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write) for _ in range(4)]
        while wait(writers, timeout=1).not_done:
            meanwhile()
        return sum(writer.result() for writer in writers) / seconds


def as_a_view(db, query):
    """The times to create it and to refresh it. It stays, as `whole`."""
    db.run("DROP MATERIALIZED VIEW IF EXISTS whole")
    created = timed(db.run, f"CREATE MATERIALIZED VIEW whole AS {query}")
    return created, timed(db.run, "REFRESH MATERIALIZED VIEW whole")


def beside_peers(daemon, options):
    db, query, rounds = daemon.db, SHOP_QUERY.format("ours"), range(options.rounds)
    has_ivm = has_extension(db, "pg_ivm")
    for schema in ["ours", "theirs"][: 1 + has_ivm]:
        create_shop(db, schema, options.orders)
    ours, views = [], []
    for turn in range(3):
        if turn:
            daemon.remove(f"revenue{turn - 1}")
        ours.append(timed(daemon.add, shop(name := f"revenue{turn}")))
        views.append(as_a_view(db, query))
    created, refresh = map(statistics.median, zip(*views, strict=True))
    immv = f"SELECT pgivm.create_immv('immv', $${SHOP_QUERY.format('theirs')}$$)"
    table = Table("Median ms", "transformd", "of which the write", "pg_ivm", "Materialized view")
    their_build = timed(db.run, immv) if has_ivm else None
    table.row("first build", statistics.median(ours), None, their_build, created)
    for title, change in shop_changes(options.orders).items():
        write, total = follow(daemon, name, change, rounds)
        theirs = [timed(db.run, change.format("theirs", turn)) for turn in rounds if has_ivm]
        table.row(title, total, write, statistics.median(theirs) if theirs else None, refresh)
    one = new_lines(options.orders, 1)
    table.row(
        "four writers, rows a second",
        writes_a_second(db.url, one.format("ours", 0), lambda: daemon.checkpoint(name)),
        None,
        writes_a_second(db.url, one.format("theirs", 0)) if has_ivm else None,
        None,
    )
    daemon.checkpoint(name)
    db.assert_same(f"TABLE {name}", query)


def ten_times(daemon, options):
    db, orders = daemon.db, 10 * options.orders
    create_shop(db, "ours", orders)
    table = Table("Ten times the history", "transformd, ms", "of which the write")
    table.row("first build", timed(daemon.add, shop("revenue")), None)
    for title, change in shop_changes(orders).items():
        table.row(title, *follow(daemon, "revenue", change, range(options.rounds))[::-1])
    db.assert_same("TABLE revenue", SHOP_QUERY.format("ours"))
    daemon.remove("revenue")

    db.run(
        f"CREATE TABLE branches AS SELECT id, 'r' || id AS region FROM generate_series(0, {BRANCHES - 1}) id",
        "ALTER TABLE branches ADD PRIMARY KEY (id)",
    )
    branch = {"table": "branches", "on": {"orders.branch_id": "id"}}
    daemon.add(shop("regions", key="branch.region", branch=branch))
    move = "UPDATE branches SET region = 'moved' WHERE id = 0"
    write, total = follow(daemon, "regions", move, [0])
    lines = db.value("SELECT sum(doc_count) FROM regions WHERE category = 'moved'")
    table.row(f"a branch that moves, with {lines:,} lines", total, write)
    by_region = SHOP_QUERY.format("ours").replace("p.category", "region")
    db.assert_same(
        "TABLE regions", by_region.replace("WHERE", "JOIN branches b ON b.id = branch_id WHERE")
    )


def other_shapes(daemon, options):
    db, query = daemon.db, SHOP_QUERY.format("ours")
    create_shop(db, "ours", options.orders)
    create_calls(db, 3 * options.orders)
    of_a_shop, polled = shop_changes(options.orders), {"time": {"field": "orders.created_at"}}
    select = {"id": "selected", "frequency": "1h", "sync": TRIGGERS, "select": query}
    shapes = {
        "a `select`": (select | {"source": {"retention": "forever"}}, query, of_a_shop),
        "polling": (shop("polled", polled), query, dict(list(of_a_shop.items())[2:3])),
        "`as_of`": (
            bill("priced", "UTC"),
            BILL_QUERY.format(zone="'UTC'"),
            dict(list(BILL_CHANGES.items())[:3]),
        ),
        "`as_of` and zones": (
            bill("local", {"field": "customer.zone"}),
            BILL_QUERY.format(zone="zone"),
            BILL_CHANGES,
        ),
    }
    table = Table("Shape", "Work", "transformd, ms", "Materialized view, ms")
    for number, (shape, (config, by_hand, changes)) in enumerate(shapes.items()):
        created, refresh = as_a_view(db, by_hand)
        table.row(shape, "first build", timed(daemon.add, config), created)
        rounds = range(number * options.rounds, (number + 1) * options.rounds)
        for title, change in changes.items():
            table.row(None, title, follow(daemon, config["id"], change, rounds)[1], refresh)
        db.assert_same(f"TABLE {config['id']}", by_hand)
        daemon.remove(config["id"])


def main():
    options = arguments(__doc__, orders=1_000_000, rounds=9)
    for measure in (beside_peers, ten_times, other_shapes):
        if (options.only or "") in measure.__name__:
            with database(options.url) as db, Daemon(db) as daemon:
                db.run("SET work_mem = '256MB'; SET maintenance_work_mem = '1GB'")
                measure(daemon, options)
                print(f"\nThe daemon's peak: {daemon.peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
