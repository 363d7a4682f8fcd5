"""Metrics in a search, in Elasticsearch's shapes."""

import math
from decimal import Decimal

import pytest

from tests.aggregations.metrics import pivots
from tests.aggregations.metrics.pivots import close_to, insert
from transformd.aggregations.response.number_formats import number_format
from transformd.errors import Invalid
from transformd.search.table import search_table

NOON, NOON_TEXT = 1735732800000, "2025-01-01T12:00:00.000Z"
MEAN = """
def add(state, doc):
    state["facet"] = state.get("facet", 0) + doc["v"].sum()

def total(states):
    return sum(states)
"""
SCRIPTED = {"map_script": "s.py:add", "reduce_script": "s.py:total", "fields": ["v"]}
TOP = {"metrics": [{"field": "name"}, {"field": "f"}, {"field": "seen"}], "sort": {"v": "desc"}}
NO_STATS = {"count": 0, "min": None, "max": None, "avg": None, "sum": 0}

# An aggregation, its answer, and its answer for no rows.
CASES = [
    ({"sum": {"field": "d", "format": "$0.00"}}, {"value": 7.5, "value_as_string": "$7.50"},
     {"value": 0, "value_as_string": "$0.00"}),
    ({"sum": {"field": "f"}}, {"value": "Infinity"}, {"value": 0}),
    ({"sum": {"sql": "v + 9007199254740992"}}, {"value": 3 * 2**53 + 13}, {"value": 0}),
    ({"avg": {"sql": "v > 1"}}, {"value": 2 / 3, "value_as_string": "true"}, {"value": None}),
    ({"max": {"field": "seen", "format": "HH:mm"}}, {"value": NOON + 120_000, "value_as_string": "12:02"},
     {"value": None}),
    ({"stats": {"field": "seen", "format": "epoch_second"}},
     {"count": 2, "min": NOON, "max": NOON + 120_000, "avg": NOON + 60_000, "sum": 2 * NOON + 120_000,
      "min_as_string": "1735732800", "max_as_string": "1735732920", "avg_as_string": "1735732860",
      "sum_as_string": "3471465720"}, NO_STATS),
    ({"cardinality": {"field": "name"}}, {"value": 2}, {"value": 0}),
    ({"cardinality": {"field": "scores", "approximate": True}}, {"value": 3}, {"value": 0}),
    ({"percentiles": {"field": "v", "percents": [75, 50]}}, {"values": {"50.0": 2, "75.0": 6}},
     {"values": {"50.0": None, "75.0": None}}),
    ({"percentiles": {"field": "v", "percents": [75], "approximate": True, "keyed": False}},
     {"values": [{"key": 75, "value": 6}]}, {"values": [{"key": 75, "value": None}]}),
    ({"percentiles": {"field": "seen", "percents": [0]}},
     {"values": {"0.0": NOON, "0.0_as_string": NOON_TEXT}}, {"values": {"0.0": None}}),
    ({"percentile_ranks": {"field": "v", "values": [2, 1e7]}}, {"values": {"2.0": 200 / 3, "1.0E7": 100}},
     {"values": {"2.0": None, "1.0E7": None}}),
    ({"percentile_ranks": {"field": "v", "values": [2], "approximate": True}},
     {"values": {"2.0": 200 / 3}}, {"values": {"2.0": None}}),
    ({"median_absolute_deviation": {"field": "v"}}, {"value": 1}, {"value": None}),
    ({"boxplot": {"field": "v"}}, {"min": 1, "max": 10, "q1": 1.5, "q2": 2, "q3": 6, "lower": 1, "upper": 10},
     dict.fromkeys(["min", "max", "q1", "q2", "q3", "lower", "upper"])),
    ({"geo_bounds": {"field": "spot"}},
     {"bounds": {"top_left": {"lat": 20, "lon": 170}, "bottom_right": {"lat": 10, "lon": -160}}}, {}),
    ({"geo_centroid": {"field": {"lat": "v", "lon": "d"}}},
     {"location": {"lat": 13 / 3, "lon": 2.5}, "count": 3}, {"count": 0}),
    ({"top_metrics": TOP | {"size": 2}},
     {"top": [{"sort": [10], "metrics": {"name": "b", "f": "Infinity", "seen": None}},
              {"sort": [2], "metrics": {"name": "a", "f": 0.5, "seen": NOON_TEXT}}]}, {"top": []}),
    ({"top_metrics": {"metrics": {"script": "doc['v'].value * 2", "name": "twice"}, "sort": ["seen", "name"]}},
     {"top": [{"sort": [NOON_TEXT, "a"], "metrics": {"twice": 4}}]}, {"top": []}),
    ({"top_metrics": {"metrics": {"field": "v", "format": "0.0"},
                      "sort": {"_script": {"type": "number", "script": "0 - doc['v'].value"}}}},
     {"top": [{"sort": [-10], "metrics": {"v": "10.0"}}]}, {"top": []}),
    ({"scripted_metric": SCRIPTED}, {"value": 13}, {"value": None}),
]  # fmt: skip


@pytest.fixture(scope="module")
def search(new_db, tmp_path_factory):
    base = tmp_path_factory.mktemp("scripts")
    (base / "s.py").write_text(MEAN)
    with new_db() as db:
        pivots.create(db)
        insert(
            db,
            v=[1, 2, 10],
            d=["1.5", "2", "4"],
            f=[None, 0.5, math.inf],
            name=["a", "a", "b"],
            scores=[[1, 1, 2], [3], None],
            spot=["(170,10)", "(-160,20)", None],
            seen=["2025-01-01 12:02", "2025-01-01 12:00", None],
        )

        def answer(aggs, **options):
            body = {"aggs": aggs}
            return search_table(db.databases.default, "ev", body, base=base, **options)[
                "aggregations"
            ]

        yield answer


@pytest.mark.parametrize(
    ("metric", "whole", "empty"), CASES, ids=[next(iter(case[0])) for case in CASES]
)
def test_responses(search, metric, whole, empty):
    inner = {"aggs": {"m": metric}}
    bounds = {"min": 0, "max": 100}
    found = search(
        {
            "m": metric,
            "none": {"filter": {"term": {"v": 0}}, **inner},
            "bands": {
                "histogram": {"field": "v", "interval": 100, "extended_bounds": bounds},
                **inner,
            },
        }
    )
    assert (found["m"], found["none"]["m"]) == (close_to(whole), empty)
    assert [bucket["m"] for bucket in found["bands"]["buckets"]] == [close_to(whole), empty]


def test_extended_stats_has_sampling_figures_and_bounds(search):
    stats = {"x": {"extended_stats": {"field": "v", "sigma": 3, "format": "0.0"}}}
    two, one = search({"by": {"terms": {"field": "name"}, "aggs": stats}})["by"]["buckets"]
    pivots.assert_has(
        two["x"], {"variance": 0.25, "variance_sampling": 0.5, "avg_as_string": "1.5"}
    )
    pivots.assert_has(
        two["x"]["std_deviation_bounds"], {"upper": 3, "lower_sampling": 1.5 - 3 * 0.5**0.5}
    )
    assert two["x"]["std_deviation_bounds_as_string"]["lower"] == "0.0"
    huge = search({"x": {"extended_stats": {"sql": "d * 1e400"}}})["x"]
    assert huge["std_deviation_bounds"]["upper"] == "Infinity"
    assert (
        one["x"]["variance_sampling"] == one["x"]["std_deviation_bounds"]["upper_sampling"] == "NaN"
    )


@pytest.mark.parametrize(
    ("metric", "path"),
    [
        ({"percentiles": {"field": "v", "percents": [99.9], "approximate": True}}, "m[99.9]"),
        ({"percentiles": {"field": "v"}}, "m.50"),
        ({"top_metrics": {"metrics": {"field": "d"}, "sort": "v"}}, "m.d"),
        ({"extended_stats": {"field": "v"}}, "m.std_upper"),
        ({"scripted_metric": SCRIPTED}, "m.value"),
    ],
)
def test_buckets_can_be_ordered_and_selected_by_a_metric(search, metric, path):
    large = {"bucket_selector": {"buckets_path": {"m": path}, "script": "params.m > 3.5"}}
    terms = {"terms": {"field": "name", "order": {path: "desc"}}}
    found = search(
        {
            "all": terms | {"aggs": {"m": metric}},
            "some": terms | {"aggs": {"m": metric, "large": large}},
        }
    )
    assert [bucket["key"] for bucket in found["all"]["buckets"]] == ["b", "a"]
    assert [bucket["key"] for bucket in found["some"]["buckets"]] == ["b"]


def test_python_is_refused_where_it_is_not_trusted(search):
    inline = {"map_script": {"path": "s.py", "name": "add", "text": MEAN}}
    for options in (SCRIPTED, inline):
        with pytest.raises(Invalid, match="never over HTTP"):
            search({"m": {"scripted_metric": options}}, trusted=False)


@pytest.mark.parametrize(
    ("pattern", "value", "text"),
    [
        ("#,##0.00", -1234567.891, "-1,234,567.89"),
        ("0.#%", 0.256, "25.6%"),
        ("000", 7, "007"),
        ("#.##", 0.5, ".5"),
        ("#", 0.2, "0"),
        ("0.0", Decimal("0.25"), "0.2"),
        ("0' in.'", 12, "12 in."),
    ],
)
def test_number_formats(pattern, value, text):
    assert number_format(pattern)(value) == text
