"""A normalised schema, and a rollup of it through lookups."""

from tests.support.events import merged

TABLES = """
    CREATE TABLE products (id int PRIMARY KEY, category text, unused text);
    CREATE TABLE orders (id int PRIMARY KEY, created_at timestamptz, status text);
    CREATE TABLE lines (
        id serial PRIMARY KEY, order_id int REFERENCES orders DEFERRABLE INITIALLY DEFERRED,
        product_id int, amount numeric
    );
    CREATE INDEX ON orders (created_at);
    CREATE INDEX ON lines (order_id);
    CREATE INDEX ON lines (product_id);
    INSERT INTO products VALUES (1, 'tea'), (2, 'cake');
    INSERT INTO orders VALUES (1, '2025-01-01 10:00Z', 'paid'), (2, '2025-01-02 10:00Z', 'paid');
    INSERT INTO lines (order_id, product_id, amount) VALUES (1, 1, 1), (1, 2, 2), (2, 1, 4)
"""
FIRST = {(1, "tea"): 1, (1, "cake"): 2, (2, "tea"): 4}


def daily(capture, **changes):
    """`changes` are merged in, and a value of None removes its key."""
    lookups = {
        "orders": {"required": True},
        "product": {"table": "products", "on": {"product_id": "id"}},
    }
    query, field = {"term": {"orders.status": "paid"}}, "orders.created_at"
    time = {"time": {"field": field, "delay": "0s"}, "sweep": "0%"} if capture == "poll" else {}
    config = {
        "source": {"table": "lines", "retention": "forever", "lookups": lookups, "query": query},
        "frequency": "100ms",
        "sync": {"capture": capture, **time},
        "pivot": {
            "group_by": {
                "day": {"date_histogram": {"field": field, "calendar_interval": "1d"}},
                "category": {"terms": {"field": "product.category"}},
            },
            "aggregations": {"revenue": {"sum": {"field": "amount"}}},
        },
    }
    return merged(config, changes)


def revenue(db, table="rollup"):
    """`{(day of the month, category): revenue}`."""
    rows = db.run(f"SELECT extract(day FROM day)::int, category, revenue FROM {table}")
    return {(day, category): total for day, category, total in rows}
