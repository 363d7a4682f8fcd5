"""Sources whose rows lie on other servers."""

import os
import re
import secrets
from contextlib import contextmanager, suppress

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.support import events, shop
from tests.support.database import ROLE
from transformd.engine.commands import operations
from transformd.engine.commands.verify import verify
from transformd.errors import Invalid, NotFound
from transformd.store.pool import Pool

CITUS_URL = os.environ.get("TRANSFORMD_TEST_CITUS_URL")
COLUMNS = "(ts timestamptz, k text, v int)"
ROWS = """
    INSERT INTO {} SELECT '2025-01-01'::timestamptz + n * interval '1 minute', chr(97 + n % 4), n
    FROM generate_series({}, {}) n
"""
PLAIN = "SELECT date_trunc('hour', ts), k, count(*), sum(v) FROM {} GROUP BY 1, 2"


def follows_changes(source, table, transform, dest):
    """Through a build, a window, and a sweep that finds late rows, updates and deletes."""
    changes = (
        ROWS.format(table, 0, 600),
        ROWS.format(table, 601, 700),
        f"{ROWS.format(table, 5, 9)}; UPDATE {table} SET v = -1 WHERE v % 7 = 0",
        f"DELETE FROM {table} WHERE v BETWEEN 100 AND 300",
    )
    for change in changes:
        source.execute(change)
        transform.catch_up(sweep=True)
        shown = dest.execute(f"SELECT hour, k, doc_count, total FROM {transform.id}")
        assert sorted(shown) == sorted(source.execute(PLAIN.format(table)))


def link(db, name, remote):
    """A foreign server whose statements are logged, with an empty table `ev`."""
    remote.run(f"CREATE TABLE ev {COLUMNS}; CREATE INDEX ON ev (ts)")
    remote.as_admin(f"ALTER DATABASE {remote.name} SET log_statement = 'all'")
    db.as_admin(f"""
        CREATE EXTENSION IF NOT EXISTS postgres_fdw;
        CREATE SERVER {name} FOREIGN DATA WRAPPER postgres_fdw
            OPTIONS (host '127.0.0.1', port '{remote.server.port}', dbname '{remote.name}');
        CREATE USER MAPPING FOR {ROLE} SERVER {name}
            OPTIONS (user '{ROLE}', password '{remote.server.password}');
        GRANT USAGE ON FOREIGN SERVER {name} TO {ROLE}
    """)


def sent_during(action, *remotes):
    """For each server, the queries for values of `v` that it was sent."""
    logs = [remote.server.folder / "log" for remote in remotes]
    sizes = [log.stat().st_size for log in logs]
    action()
    texts = [log.read_bytes()[size:].decode() for log, size in zip(logs, sizes, strict=True)]
    return [
        [s for s in t.splitlines() if "public.ev" in s and re.search(r"\bv\b", s)] for t in texts
    ]


def test_a_foreign_table_is_polled_and_aggregated_where_it_lies(db, spare_db):
    link(db, "far", spare_db)
    db.run(f"CREATE FOREIGN TABLE ev {COLUMNS} SERVER far")
    transform = db.transform(events.hourly("poll"))
    follows_changes(db.connection, "ev", transform, db.connection)
    (sent,) = sent_during(lambda: operations.refresh(transform), spare_db)
    assert sent
    assert all("GROUP BY" in query for query in sent), sent
    with pytest.raises(Invalid, match="capture: poll"):
        db.run_once(events.hourly("triggers", id="other"))


def test_partitions_on_two_servers_are_aggregated_by_them(db, other_db, spare_db):
    db.run(f"CREATE TABLE ev {COLUMNS} PARTITION BY LIST (k)")
    for name, remote, keys in (("near", other_db, "'a', 'b'"), ("far", spare_db, "'c', 'd'")):
        link(db, name, remote)
        db.run(
            f"CREATE FOREIGN TABLE ev_{name} PARTITION OF ev FOR VALUES IN ({keys}) "
            f"SERVER {name} OPTIONS (table_name 'ev')"
        )
    transform = db.transform(events.hourly("poll"))
    follows_changes(db.connection, "ev", transform, db.connection)
    for sent in sent_during(lambda: operations.refresh(transform), other_db, spare_db):
        assert sent
        assert all("GROUP BY" in query for query in sent), sent
    with pytest.raises(Invalid, match="capture: poll"):
        db.run_once(events.hourly("triggers", id="other"))


@pytest.fixture
def citus(monkeypatch):
    """A connection to the coordinator, in a schema of its own. `sent` has what we send to workers."""
    if not CITUS_URL:
        pytest.skip("TRANSFORMD_TEST_CITUS_URL names no Citus coordinator")
    schema, connect = f"test_{secrets.token_hex(4)}", Pool.open_connection
    options = f"-c search_path={schema} -c citus.log_remote_commands=on"
    monkeypatch.setenv("CITUS", make_conninfo(CITUS_URL, options=options))
    with psycopg.connect(CITUS_URL, autocommit=True) as connection:
        connection.sent, connection.schema = [], schema

        def listening(pool):
            opened = connect(pool)
            opened.add_notice_handler(lambda notice: connection.sent.append(notice.message_primary))
            return opened

        monkeypatch.setattr(Pool, "open_connection", listening)
        connection.execute(f"CREATE SCHEMA {schema}; SET search_path = {schema}")
        try:
            connection.execute("SET TimeZone = 'UTC'; SET citus.shard_count = 4")
            yield connection
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")


@contextmanager
def on_citus(db, citus, config, dest_is_citus):
    """The transform, and a connection to its destination."""
    url = {"url": "${CITUS}"}
    placed = {"id": citus.schema, "source": url, "dest": url if dest_is_citus else {}}
    transform = db.transform(events.merged(config, placed))
    try:
        yield transform, citus if dest_is_citus else db.connection
    finally:
        with suppress(NotFound):
            operations.delete(db.databases, transform.id, drop_dest=True)


def assert_aggregated_by_workers(citus, column):
    reads = [text for text in citus.sent if re.search(rf"\b{column}\b", text)]
    assert reads
    assert [text for text in reads if "sum(" not in text or "GROUP BY" not in text] == []


@pytest.mark.parametrize("column", ["k", "ts"])
@pytest.mark.parametrize("dest_is_citus", [False, True], ids=["rollup elsewhere", "rollup on it"])
def test_citus_aggregates_on_its_workers(db, citus, column, dest_is_citus):
    citus.execute(f"CREATE TABLE ev {COLUMNS}; CREATE INDEX ON ev (ts)")
    citus.execute("SELECT create_distributed_table('ev', %s)", [column])
    with on_citus(db, citus, events.hourly("poll"), dest_is_citus) as (transform, dest):
        follows_changes(citus, "ev", transform, dest)
    assert_aggregated_by_workers(citus, "v")


SHOP = """
    CREATE TABLE products (id int PRIMARY KEY, category text, zone text);
    CREATE TABLE prices (product_id int, since timestamptz, price int, PRIMARY KEY (product_id, since));
    CREATE TABLE orders (id int PRIMARY KEY, created_at timestamptz, status text);
    CREATE TABLE lines (order_id int, product_id int, amount int);
    CREATE INDEX ON orders (created_at); CREATE INDEX ON lines (order_id); CREATE INDEX ON lines (product_id);
    SELECT create_reference_table('products'), create_reference_table('prices');
    SELECT create_distributed_table('orders', 'id');
    SELECT create_distributed_table('lines', 'order_id', colocate_with => 'orders');
    INSERT INTO products VALUES (0, 'tea', 'Asia/Tokyo'), (1, 'cake', NULL), (2, 'tea', 'America/Adak');
    INSERT INTO prices SELECT n % 3, '2024-12-31Z'::timestamptz + n * interval '20 hours', n
    FROM generate_series(0, 9) n
"""
ORDERS = """
    INSERT INTO orders SELECT n, '2025-01-01Z'::timestamptz + n * interval '5 hours', 'paid'
    FROM generate_series({0}, {1}) n;
    INSERT INTO lines SELECT n / 2, n % 4, n FROM generate_series(2 * {0}, 2 * {1} + 1) n
"""
JOINED = """
    SELECT date_trunc('day', created_at, {zone}), category, count(*), coalesce(sum({amount}), 0)
    FROM lines JOIN orders ON orders.id = order_id LEFT JOIN products ON products.id = lines.product_id
    LEFT JOIN LATERAL (SELECT price FROM prices WHERE product_id = lines.product_id AND since <= created_at
                       ORDER BY since DESC LIMIT 1) price ON true
    WHERE status = 'paid' GROUP BY 1, 2 ORDER BY 1, 2
"""


@pytest.mark.parametrize("is_a_bill", [False, True], ids=["shop", "prices and zones"])
@pytest.mark.parametrize("dest_is_citus", [False, True], ids=["rollup elsewhere", "rollup on it"])
def test_citus_looks_up_reference_and_colocated_tables(db, citus, is_a_bill, dest_is_citus):
    citus.execute(SHOP)
    config = shop.daily("poll", source={"lookups": {"orders": {"on": {"order_id": "id"}}}})
    joined = JOINED.format(zone="'UTC'", amount="amount")
    if is_a_bill:
        as_of = {"field": "orders.created_at", "from": "since"}
        price = {"table": "prices", "on": {"product_id": "product_id"}, "as_of": as_of}
        pivot = {
            "group_by": {"day": {"date_histogram": {"time_zone": {"field": "product.zone"}}}},
            "aggregations": {"revenue": {"sum": {"field": None, "sql": "amount * price.price"}}},
        }
        config = events.merged(config, {"source": {"lookups": {"price": price}}, "pivot": pivot})
        joined = JOINED.format(zone="coalesce(zone, 'UTC')", amount="amount * price")
    changes = (
        ORDERS.format(0, 30),
        ORDERS.format(31, 40),
        "UPDATE products SET category = 'cake', zone = 'Pacific/Auckland' WHERE id = 2",
        "INSERT INTO products VALUES (3, 'jam'); DELETE FROM products WHERE id = 0",
        "UPDATE prices SET price = 100 WHERE price = 4",
        "UPDATE orders SET status = 'refunded' WHERE id % 7 = 0",
        "UPDATE orders SET created_at = '2025-01-02Z' WHERE id = 20",
        "UPDATE lines SET amount = 0 WHERE order_id = 3",
    )
    with on_citus(db, citus, config, dest_is_citus) as (transform, dest):
        for change in changes:
            citus.execute(change)
            compiled = transform.compiled()
            transform.catch_up(sweep=change.startswith("UPDATE lines"))
            assert transform.compiled() is compiled  # else it fell back on reading everything
            shown = dest.execute(f"SELECT * FROM {transform.id} ORDER BY 1, 2").fetchall()
            assert shown == citus.execute(joined).fetchall(), change
        assert verify(transform).differing == []
    assert_aggregated_by_workers(citus, "amount")


def test_what_citus_cannot_do_is_refused(db, citus):
    citus.execute(SHOP)
    for capture, on, message in (("triggers", "order_id", "poll"), ("poll", "amount", "co-locate")):
        config = shop.daily(capture, source={"lookups": {"orders": {"on": {on: "id"}}}})
        with (
            on_citus(db, citus, config, False) as (transform, _),
            pytest.raises(Invalid, match=message),
        ):
            transform.catch_up()
