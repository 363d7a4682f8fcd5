import json

import pytest

from transformd.search import search_table

SHOP = """
    CREATE TABLE sales (
        id int PRIMARY KEY, ts timestamptz, product text, price numeric, qty int, ratio float8,
        scores int[], ip inet, place point, attrs jsonb, lines jsonb, day date, millis bigint,
        wall timestamp
    );
    INSERT INTO sales (id, ts, product, price, qty, ratio, scores, ip, place, attrs, lines) VALUES
    (1, '2023-03-01 10:00Z', 'Apfel', 10.10, 1, 'NaN', '{1,2,3,4,5}', '10.0.0.1', '(4.894,52.376)',
     '{"v": 1}', '[{"sku": "a", "parts": [{"w": 1}, {"w": 1}]}, {"sku": "b", "parts": [{"w": 1}]}]'),
    (2, '2024-02-29 10:00Z', 'Äpfel', 20.20, 2, 'Infinity', '{5,9}', '10.0.0.200', '(4.894,53.376)',
     '{"v": "1"}', '[{"sku": "a", "parts": [{"w": 2}]}, 7]'),
    (3, '2024-03-02 10:00Z', 'Zebra', 30.30, 3, 1.5, NULL, '::1', '(5.894,52.376)',
     '{"v": true}', '{"sku": "c"}'),
    (4, '2024-03-03 23:30Z', 'Zebra', NULL, 14, 3.5, '{}', NULL, '(0,95)', '{"v": 1.0}', NULL),
    (5, 'infinity', NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL, 'null');
    UPDATE sales SET day = ts, wall = ts, millis = extract(epoch FROM ts) * 1000 WHERE isfinite(ts)
"""


@pytest.fixture(scope="session")
def shop(new_db):
    """Five rows, which tests leave alone."""
    with new_db() as database:
        database.run(SHOP)
        yield database


@pytest.fixture
def search(shop):
    def run(body, **options):
        response = search_table(shop.databases.default, "sales", body, **options)
        return json.loads(json.dumps(response, allow_nan=False))

    return run


@pytest.fixture
def ask(search):
    """The answer to one aggregation. Keyword arguments are its sub-aggregations."""

    def run(aggregation, query=None, **aggs):
        body = {"aggs": {"a": aggregation | ({"aggs": aggs} if aggs else {})}}
        return search(body | ({"query": query} if query else {}))["aggregations"]["a"]

    return run
