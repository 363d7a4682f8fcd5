"""Joins become lookups, however they are written."""

from pathlib import Path

import pytest

from tests.support import selects
from tests.support.commands import invoke
from tests.support.rollups import is_exact

SHOP = """
    CREATE TABLE customers (code varchar(9) PRIMARY KEY, name text, boss varchar(9), is_active boolean);
    CREATE TABLE orders (order_id int PRIMARY KEY, at timestamptz, code varchar(9), status text);
    CREATE TABLE prices (product int, region text, amount numeric(6, 2), UNIQUE (product, region));
    CREATE TABLE lines (id serial PRIMARY KEY, order_id bigint, product int, region text, quantity int);
    CREATE INDEX ON orders (at); CREATE INDEX ON lines (order_id);
    INSERT INTO customers SELECT 'c' || n, 'name ' || n % 3, 'c' || n / 2, n % 3 > 0 FROM generate_series(1, 6) n;
    INSERT INTO orders SELECT n, timestamptz '2024-01-01Z' + n * interval '5 hours', 'c' || n % 8,
        (ARRAY['paid', 'open'])[1 + n % 2] FROM generate_series(1, 30) n;
    INSERT INTO prices SELECT n % 4, 'r' || n / 4, n * 1.25 FROM generate_series(0, 6) n;
    INSERT INTO lines (order_id, product, region, quantity)
    SELECT n % 33, n % 5, 'r' || n % 2, n % 7 FROM generate_series(1, 90) n;
"""
CHANGES = """
    UPDATE customers SET is_active = NOT is_active, name = 'new' WHERE code IN ('c2', 'c3');
    UPDATE orders SET at = at + '1 day', status = 'paid' WHERE order_id % 7 = 0;
    DELETE FROM orders WHERE order_id = 4; DELETE FROM lines WHERE id % 11 = 0;
    INSERT INTO orders VALUES (31, '2024-01-02Z', 'c1', 'paid'); UPDATE prices SET amount = amount + 1;
"""
QUERIES = {
    "the source last": """
        SELECT date_trunc('day', o.at) AS day, c.name, sum(l.quantity * p.amount), count(DISTINCT order_id)
        FROM customers c JOIN orders o USING (code) JOIN lines l USING (order_id)
        LEFT JOIN prices p ON p.product = l.product AND l.region = p.region GROUP BY 1, 2""",
    "commas": """
        SELECT at::date, lines.order_id % 2 AS odd, sum(quantity) FROM orders, customers, lines
        WHERE lines.order_id = orders.order_id AND customers.code = orders.code AND status = 'paid'
          AND quantity > length(name) - 5 GROUP BY 1, 2""",
    "more conditions, and one table twice": """
        SELECT c.code, b.name AS boss, count(*), count(c.name) AS found, max(o.at)
        FROM customers c RIGHT JOIN orders o ON o.code = c.code AND c.is_active AND o.status = 'paid'
        LEFT JOIN (SELECT code, name FROM customers WHERE name <> 'name 1') b ON b.code = c.boss
        GROUP BY 1, 2""",
    "a constant in the key": """
        SELECT l.product, sum(quantity * p.amount), count(q.amount) FROM lines l
        JOIN prices p ON p.product = l.product AND p.region = 'r0'
        LEFT JOIN prices q ON (q.product, q.region) = (l.product::bigint, 'r1'::text) GROUP BY 1""",
    "one row for all": """
        SELECT c.name, sum(quantity * p.amount), count(o.at) FROM prices p, lines l
        LEFT JOIN customers c ON c.code = 'c2' LEFT JOIN orders o ON o.order_id = l.order_id::numeric
        WHERE p.product = 1 AND 'r1' = p.region GROUP BY 1""",
    "a query twice": """
        WITH c AS (SELECT * FROM customers)
        SELECT c.code, c.name, count(b.code) FROM c LEFT JOIN c b ON b.code = c.boss GROUP BY c.code, c.name""",
}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
@pytest.mark.wide(after=2)
def test_the_destination_equals_its_query(db, query):
    db.run(SHOP)
    config = selects.config(query, **({"sync": {}} if "::date" in query else {}))
    db.run_once(config)
    selects.assert_equal(db, query)
    db.run(CHANGES)
    db.run_once(config)
    selects.assert_equal(db, query)
    assert is_exact(db)


def test_a_view_as_postgresql_writes_it(db, tmp_path):
    query = """SELECT c.code, c.name, count(*) FROM orders JOIN customers c USING (code) GROUP BY c.code"""
    db.run(f"{SHOP} CREATE MATERIALIZED VIEW best AS {query}")
    path = Path(tmp_path, "best.yaml")
    path.write_text(invoke("init", "best", "--database", db.url).ok().out)
    invoke("run", "--once", path, "--database", db.url).ok()
    selects.assert_equal(db, query, "best_rollup")


def test_an_aggregate_of_a_pivot_reads_lookups(db):
    db.run(SHOP)
    source = {"table": "orders", "lookups": {"c": {"table": "customers", "on": {"code": "code"}}}}
    names = {"aggregate": {"sql": "string_agg(DISTINCT c.name, ', ')"}}
    pivot = {
        "group_by": {"status": {"terms": {"field": "status"}}},
        "aggregations": {"names": names},
    }
    db.run_once({"source": source, "pivot": pivot})
    selects.assert_equal(
        db,
        """SELECT status, count(*) AS doc_count, string_agg(DISTINCT name, ', ') AS names
           FROM orders LEFT JOIN customers USING (code) GROUP BY 1""",
    )
