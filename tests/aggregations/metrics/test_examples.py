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
