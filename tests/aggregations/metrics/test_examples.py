"""The examples in configs/, on the tables that their comments describe."""

from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.configs import load
from transformd.engine.transform import Transform

CONFIGS = Path(__file__).parents[3] / "configs"


@pytest.fixture
def example(db):
    """Gives a function that makes a change, catches up, and gives some destination columns."""

    def start(name, columns):
        path = CONFIGS / f"{name}.yaml"
        db.run("".join(line[1:] for line in path.read_text().splitlines() if line[:4] == "#   "))
        (file,) = load([path])
        transform = Transform(db.databases, file.config)

        def after(change):
            db.run(change)
            transform.catch_up(sweep=True)
            return db.run(f"SELECT {columns} FROM {name} ORDER BY 1")

        return after

    return start


def test_usage_billing(example):
    after = example("usage_billing", "month::text, quantity, amount")
    assert after("""
        INSERT INTO usage_events (used_at, customer_id, meter, quantity, unit_price, billable) VALUES
        ('2025-01-10', 1, 'gb', 3, 0.1, true), ('2025-02-01 04:59Z', 1, 'gb', 0.7, 0.1, true),
        ('2025-02-01 05:00Z', 1, 'gb', 5, 0.2, true), ('2025-01-11', 1, 'gb', 99, 1, false)
    """) == [
        ("2025-01-01 05:00:00+00", Decimal("3.7"), Decimal("0.37")),
        ("2025-02-01 05:00:00+00", 5, 1),
    ]
    assert after("UPDATE usage_events SET billable = false WHERE quantity > 1") == [
        ("2025-01-01 05:00:00+00", Decimal("0.7"), Decimal("0.07"))
    ]


def test_shop_revenue(example):
    after = example("shop_revenue", "category, revenue")
    assert after("""
        INSERT INTO products VALUES (1, 'tea'), (2, 'cake');
        INSERT INTO orders VALUES (1, '2025-01-01 10:00', 'paid'), (2, '2025-01-01 11:00', 'paid');
        INSERT INTO order_lines VALUES (1, 1, 1), (1, 2, 2), (2, 1, 4)
    """) == [("cake", 2), ("tea", 5)]
    assert after("""
        UPDATE orders SET status = 'refunded' WHERE id = 2; UPDATE products SET category = 'food'
    """) == [("food", 3)]


def test_metered_bill(example):
    after = example("metered_bill", "month::text, amount")
    assert after("""
        INSERT INTO customers VALUES (1, 'Asia/Tokyo'), (2, 'America/New_York');
        INSERT INTO prices VALUES ('gb', '2025-01-01', 2), ('gb', '2025-01-20', 3);
        INSERT INTO calls VALUES
        ('2025-01-10', 1, 'gb', 1), ('2025-01-31 20:00Z', 1, 'gb', 10), ('2025-01-31 20:00Z', 2, 'gb', 100)
    """) == [
        ("2024-12-31 15:00:00+00", 2),
        ("2025-01-01 05:00:00+00", 300),
        ("2025-01-31 15:00:00+00", 30),
    ]
    assert after("""
        INSERT INTO prices VALUES ('gb', '2025-01-25', 4); UPDATE customers SET zone = NULL WHERE id = 1
    """) == [("2025-01-01 00:00:00+00", 42), ("2025-01-01 05:00:00+00", 400)]


def test_price_candles(example):
    after = example("price_candles", "open_price, high, low, close_price, volume, vwap")
    trades = "INSERT INTO trades (traded_at, symbol, price, size) VALUES "
    assert after(f"""{trades} ('2025-01-01 10:00:10', 'X', 10, 1), ('2025-01-01 10:00:10', 'X', 14, 1),
                    ('2025-01-01 10:00:50', 'X', 8, 1), ('2025-01-01 10:00:50', 'X', 9, 2)
    """) == [(10, 14, 8, 9, 5, 10)]
    assert after(f"{trades} ('2025-01-01 10:00:01', 'X', 12, 5)") == [(12, 14, 8, 9, 10, 11)]


def test_latest_order_state(example):
    after = example("latest_order_state", "order_id, status")
    events = "INSERT INTO order_events (order_id, happened_at, status) VALUES "
    state = [(1, "shipped"), (2, "new")]
    assert after(f"{events} (1, '2025-01-03', 'shipped'), (2, '2025-01-01', 'new')") == state
    assert after(f"{events} (1, '2025-01-02', 'paid')") == state
    assert after("DELETE FROM order_events WHERE status <> 'paid'") == [(1, "paid")]


def test_letter_frequencies(example):
    after = example("letter_frequencies", "letters -> 'A', letters -> 'B', letters -> 'Z'")
    messages = "INSERT INTO messages VALUES "
    assert after(f"{messages} ('2025-01-01', 'Abba ä'), ('2025-01-01', NULL)") == [(2, 2, 0)]
    assert after(f"{messages} ('2025-01-01', 'jazz')") == [(3, 2, 2)]


def test_top_products(example):
    after = example("top_products", "month::date::text, products -> 'tea'")
    after("INSERT INTO sales VALUES ('2025-03-05', 'tea', 30), ('2025-03-06', 'jam', 5)")
    year_before, this_year = after("INSERT INTO sales VALUES ('2024-03-20', 'tea', 20)")
    assert (year_before[0], year_before[1]["last_year_revenue"]) == ("2024-03-01", 0)
    assert this_year == (
        "2025-03-01",
        {"doc_count": 1, "revenue": 30, "last_year_doc_count": 1, "last_year_revenue": 20},
    )
