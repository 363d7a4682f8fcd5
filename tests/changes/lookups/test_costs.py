"""What is logged and what is read again follow the size of a change."""

from tests.support import rollups, shop
from transformd.changes import reach
from transformd.changes.triggers import design

TABLES = """
    CREATE TABLE customers (id int PRIMARY KEY, zone text);
    CREATE TABLE prices (since date PRIMARY KEY, price int);
    CREATE TABLE calls (made_at timestamptz, customer_id int REFERENCES customers);
    CREATE INDEX ON calls (made_at);
    INSERT INTO customers VALUES (1, 'Asia/Tokyo'), (2, 'America/Adak');
    INSERT INTO prices VALUES ('-infinity', 1), ('2025-03-10', 2), ('2025-03-20', 3)
"""
CALLS = """
    INSERT INTO calls SELECT t, id FROM customers, generate_series('{}Z'::timestamptz, '{}Z', '{}') t
"""
BILL = {
    "source": {
        "table": "calls",
        "retention": "forever",
        "lookups": {
            "customers": {},
            "prices": {"on": {}, "as_of": {"field": "made_at", "from": "since"}},
        },
    },
    "frequency": "100ms",
    "sync": {"capture": "triggers", "time": {"field": "made_at"}},
    "dest": {"live_view": "current"},
    "pivot": {
        "group_by": {
            "month": {
                "date_histogram": {
                    "field": "made_at",
                    "calendar_interval": "1M",
                    "time_zone": {"field": "customers.zone"},
                }
            }
        },
        "aggregations": {"amount": {"sum": {"field": "prices.price"}}},
    },
}
JOINED = """
    SELECT date_trunc('month', made_at, zone), count(*),
           sum((SELECT price FROM prices WHERE since <= made_at ORDER BY since DESC LIMIT 1))
    FROM calls JOIN customers ON id = customer_id GROUP BY 1 ORDER BY 1
"""


def billing(db):
    db.run(f"{TABLES}; {CALLS.format('2025-01-01', '2025-06-30', '1 day')}")
    transform = db.transform(BILL)
    transform.catch_up()
    return transform


def months_read_again(db, transform):
    """By catching up, which must give what the live view showed before."""
    before, wanted = rollups.statistic(db, "buckets_rebuilt"), db.run(JOINED)
    assert db.run("SELECT * FROM current ORDER BY 1") == wanted
    transform.catch_up()
    assert db.run("SELECT * FROM rollup ORDER BY 1") == wanted
    return rollups.statistic(db, "buckets_rebuilt") - before


def test_a_source_with_the_time_logs_only_what_it_would_alone(db, monkeypatch):
    monkeypatch.setattr(design, "MOST_IMAGES", 5)
    transform = billing(db)
    entries = f"SELECT count(*) FROM {transform.compiled().feed.by_table[0].names('log')}"
    # This writer passes the watermark unlogged. In Tokyo, its call is in July.
    writer = db.connect(autocommit=False)
    writer.execute("INSERT INTO calls VALUES ('2025-06-30 16:00Z', 1)")
    db.run(CALLS.format("2025-06-30 01:00", "2025-06-30 20:00", "1 hour"))
    assert db.value(entries) == 0
    assert months_read_again(db, transform) == 0
    writer.commit()
    db.run("UPDATE prices SET price = 4 WHERE price = 3")
    assert 0 < months_read_again(db, transform) <= 2
    db.run(CALLS.format("2025-01-31 16:00", "2025-01-31 20:00", "10 minutes"))
    assert db.value(entries) < 10
    assert 0 < months_read_again(db, transform) <= 2


def test_a_price_reaches_only_the_time_in_which_it_holds(db, monkeypatch):
    transform = billing(db)
    for most, months in ((30, 0), (10, 1)):
        monkeypatch.setattr(reach, "MOST_REACHED", most)
        db.run("UPDATE prices SET price = price + 10 WHERE since = '2025-03-10'")
        db.run("INSERT INTO calls VALUES ('2025-01-15Z', 1)")
        assert months_read_again(db, transform) == months


def test_orders_that_reach_many_lines_have_only_their_own_days_read_again(db, monkeypatch):
    monkeypatch.setattr(reach, "MOST_REACHED", 2)
    db.run(shop.TABLES)
    transform = db.transform(shop.daily("triggers"))
    transform.catch_up()
    db.run("UPDATE orders SET created_at = '2025-01-05Z' WHERE id = 1")
    db.run("UPDATE lines SET amount = 8 WHERE order_id = 2")
    (run,) = transform.step().runs
    assert (run.statistics.buckets_rebuilt, run.statistics.buckets_merged) == (2, 1)
    assert shop.revenue(db) == {(5, "tea"): 1, (5, "cake"): 2, (2, "tea"): 8}
