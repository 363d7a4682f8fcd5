"""Metrics inside buckets, in chains and in searches of a rollup, against a search of the table."""

from datetime import timedelta

import pytest

from tests.aggregations.metrics import pivots
from tests.aggregations.metrics.pivots import close_to, insert, only_row, pivot
from transformd.search.table import search_table
from transformd.search.transform import search_transform

TOTAL = """
def add(state, doc):
    state["facet"] = state.get("facet", 0) + doc["id"].sum()

def total(states):
    return sum(states)
"""
DAY = {"date_histogram": {"field": "ts", "calendar_interval": "1d"}}


@pytest.fixture
def metrics(tmp_path):
    """Those whose states are more than sums and extremes, and merge."""
    (path := tmp_path / "s.py").write_text(TOTAL)
    scripts = {"map_script": f"{path}:add", "reduce_script": f"{path}:total", "fields": ["id"]}
    return {
        "p": {"percentiles": {"field": "v", "percents": [90], "approximate": True}},
        "n": {"cardinality": {"field": "name", "approximate": True}},
        "top": {"top_metrics": {"metrics": {"field": "d"}, "sort": {"ts": "desc"}, "size": 2}},
        "s": {"scripted_metric": scripts},
    }


def as_columns(bucket):
    return {
        "p_90": bucket["p"]["values"]["90.0"],
        "n": bucket["n"]["value"],
        "top_d": [row["metrics"]["d"] for row in bucket["top"]["top"]],
        "s": bucket["s"]["value"],
    }


def searched(db, aggs):
    return search_table(db.databases.default, "ev", {"aggs": aggs})["aggregations"]


def test_a_chain_and_a_search_of_the_rollup_agree_with_the_table(db, metrics):
    child = {
        "id": "daily",
        "source": {"transform": "rollup"},
        "pivot": {"group_by": {"day": DAY}, "aggregations": "inherit"},
    }
    for _ in pivots.rounds(db, db, pivot(metrics), count=4):
        db.run_once(child)
        (day,) = db.dicts("SELECT p_90, n, top_d::float8[], s FROM daily")
        assert day == close_to(as_columns(searched(db, metrics)))
        answer = search_transform(db.databases, "rollup", {"aggs": metrics})
        assert answer["aggregations"] == searched(db, metrics)


def test_metrics_inside_the_buckets_of_a_pivot(db, metrics):
    inner = {"aggs": metrics | {"mad": {"median_absolute_deviation": {"field": "v"}}}}
    buckets = {
        "some": {"filter": {"range": {"v": {"gt": 2}}}, **inner},
        "by": {"terms": {"field": "k"}, **inner},
    }
    config = pivot(buckets)
    config["pivot"]["group_by"] = {"day": DAY}
    for _ in pivots.rounds(db, db, config, count=4):
        row, wanted = only_row(db), searched(db, buckets)
        assert row["some_mad"] == wanted["some"]["mad"]["value"]
        for name in ("p_90", "n", "s"):
            assert row[f"some_{name}"] == as_columns(wanted["some"])[name]
        for bucket in wanted["by"]["buckets"]:
            pivots.assert_has(row["by"][bucket["key"]], as_columns(bucket))


def test_metrics_under_a_time_shift(ev, metrics):
    before = {"time_shift": {"field": "ts", "shift": "-1h"}, "aggs": metrics}
    transform = ev.transform(pivot(metrics | {"before": before}))
    for v in (1, 2):
        insert(ev, v=[v, 9], d=[v, 9], ts=[pivots.START, pivots.START + timedelta(hours=1)])
        transform.catch_up()
    first, second = ev.dicts("SELECT * FROM rollup ORDER BY hour")
    for name in ("p_90", "n", "top_d", "s"):
        assert second[f"before_{name}"] == first[name]
