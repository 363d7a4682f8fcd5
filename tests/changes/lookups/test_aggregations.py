"""Each kind of aggregation gives through lookups what it gives on the joined rows."""

from tests.support import shop
from transformd.config.models import TransformConfig
from transformd.options import validate

SCRIPT = """
def add(state, doc):
    state["facet"] += [f"{s} {a}" for s, a in zip(doc["orders.status"], doc["amount"])]

def merge(states):
    return sorted(text for state in states for text in state)
"""
WEIGHT, AMOUNT = {"field": "product.weight"}, {"field": "amount"}
AGGREGATIONS = {
    "spread": {"extended_stats": WEIGHT},
    "weighted": {"weighted_avg": {"value": AMOUNT, "weight": WEIGHT}},
    "kinds": {"cardinality": {**WEIGHT, "approximate": True}},
    "middle": {"percentiles": {**WEIGHT, "percents": [50], "approximate": True}},
    "box": {"boxplot": WEIGHT},
    "centre": {"geo_centroid": {"field": "product.origin"}},
    "top": {"top_metrics": {"metrics": WEIGHT, "sort": {"amount": "desc"}}},
    "rise": {"counter": AMOUNT},
    "level": {"time_weighted_avg": WEIGHT},
    "tags": {"terms": {"field": "product.tags"}, "aggs": {"sold": {"sum": AMOUNT}}},
    "bands": {"range": {**WEIGHT, "ranges": [{"key": "light", "to": 5}]}},
    "before": {
        "time_shift": {"field": "orders.created_at", "shift": "-1d"},
        "aggs": {"sold": {"sum": WEIGHT}},
    },
    "share": {
        "bucket_script": {
            "buckets_path": {"a": "revenue", "b": "spread.sum"},
            "script": "params.a / params.b",
        }
    },
    "large": {"bucket_selector": {"buckets_path": {"a": "revenue"}, "script": "params.a > 1"}},
    "listed": {
        "scripted_metric": {
            "fields": ["orders.status", "amount"],
            "params": {"facet": []},
            "map_script": "s.py:add",
            "reduce_script": "s.py:merge",
        }
    },
}
COLUMNS = """
    ALTER TABLE products ADD weight int, ADD origin point, ADD tags text[];
    UPDATE products SET weight = 3 * id, origin = point(id, 50), tags = ARRAY['x', category]
"""
CHANGES = """
    INSERT INTO products VALUES (3, 'tea', NULL, 8, point(9, 9), '{y}');
    INSERT INTO orders VALUES (3, '2025-01-02 09:00Z', 'paid'), (4, '2025-01-03Z', 'paid');
    INSERT INTO lines (order_id, product_id, amount) VALUES (3, 3, 8), (3, 2, 32), (4, 1, 64);
    UPDATE products SET category = 'tea', weight = 4, tags = '{x,z}' WHERE id = 2;
    UPDATE orders SET created_at = '2025-01-03 12:00Z' WHERE id = 2;
    DELETE FROM lines WHERE id = 1
"""
# The quoted names make its columns the same fields.
JOINED = """
    CREATE TABLE joined AS
    SELECT l.id, amount, created_at AS "orders.created_at", status AS "orders.status",
           category AS "product.category", weight AS "product.weight",
           origin AS "product.origin", tags AS "product.tags"
    FROM lines l JOIN orders o ON o.id = order_id LEFT JOIN products p ON p.id = product_id;
    ALTER TABLE joined ADD PRIMARY KEY (id)
"""


def test_after_changes_to_all_tables(db, tmp_path, capture):
    def config(**changes):
        data = shop.daily(capture, pivot={"aggregations": AGGREGATIONS}) | changes
        return validate(TransformConfig, {"id": "rollup", **data}, base=tmp_path).written()

    (tmp_path / "s.py").write_text(SCRIPT)
    db.run(f"{shop.TABLES}; {COLUMNS}")
    transform = db.transform(config())
    transform.catch_up()
    assert db.run("SELECT revenue, listed FROM rollup ORDER BY 1") == [
        (2, ["paid 2.0"]),
        (4, ["paid 4.0"]),
    ]
    db.run(f"{CHANGES}; {JOINED}")
    transform.catch_up(sweep=capture == "poll")
    db.run_once(config(id="flat", source={"table": "joined", "retention": "forever"}))
    followed, flat = (
        db.dicts(f"SELECT * FROM {name} ORDER BY 1, 2") for name in ("rollup", "flat")
    )
    assert [row["revenue"] for row in followed] == [2, 40, 68]
    assert followed == flat
