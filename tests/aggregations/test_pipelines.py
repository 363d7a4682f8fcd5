"""Pipelines on random rows, in searches and in pivots, against plain Python."""

import random
from itertools import accumulate, pairwise

import pytest

from tests.support import events
from transformd.errors import Invalid
from transformd.search import search_table

HOURS = {"date_histogram": {"field": "ts", "calendar_interval": "1h"}}
KEYS = {"terms": {"field": "k", "order": {"_key": "asc"}}}
METRICS = {"s": {"sum": {"field": "v"}}, "top": {"max": {"field": "v"}}}


def script(source, kind="bucket_script", gap_policy="skip", **paths):
    return {kind: {"buckets_path": paths, "script": source, "gap_policy": gap_policy}}


def selector(source, **paths):
    return script(source, "bucket_selector", **paths)


def random_rows(rng, count):
    hours = [0, 1, 2, 4, 5, 9]
    values = [None, None, 0, *range(-5, 20, 3)]
    return [
        (f"{rng.choice(hours):02}:30", rng.choice("abc"), rng.choice(values)) for _ in range(count)
    ]


@pytest.fixture(scope="module")
def table(new_db):
    with new_db() as db:
        db.run(events.TABLE)
        events.add(db, *(rows := random_rows(random.Random(3), 30)))
        yield db, rows


@pytest.fixture
def ask(table):
    def run(aggregation, **aggs):
        body = {"aggs": {"a": aggregation | ({"aggs": aggs} if aggs else {})}}
        return search_table(table[0].databases.default, "ev", body)["aggregations"]["a"]

    return run


def series(rows, key):
    """For each hour from the key's first to its last, the values of its rows."""
    hours = [(int(ts[:2]), v) for ts, k, v in rows if k == key]
    span = range(min(h for h, _ in hours), max(h for h, _ in hours) + 1)
    return [[v for h, v in hours if h == hour] for hour in span]


def top_of(values):
    return max((v for v in values if v is not None), default=None)


def sum_of(values):
    return sum(v or 0 for v in values)


@pytest.mark.parametrize("policy", ["skip", "insert_zeros", "keep_values"])
def test_pipelines_along_each_histogram(table, ask, policy):
    pipelines = {
        "twice": script("params.c * 2", gap_policy=policy, c="total"),
        "change": {"derivative": {"buckets_path": "s", "gap_policy": policy, "unit": "30m"}},
        "total": {"cumulative_sum": {"buckets_path": "top", "format": "0.0"}},
    }
    for key in ask(KEYS, h=HOURS | {"aggs": METRICS | pipelines})["buckets"]:
        hours, buckets = series(table[1], key["key"]), key["h"]["buckets"]
        sums = [sum_of(values) if values or policy != "skip" else None for values in hours]
        changes = [None if None in pair else pair[1] - pair[0] for pair in pairwise(sums)]
        totals = list(accumulate(top_of(values) or 0 for values in hours))
        assert [b["change"]["value"] for b in buckets[1:]] == changes
        rates = [b["change"].get("normalized_value") for b in buckets[1:]]
        assert rates == pytest.approx([change and change / 2 for change in changes])
        assert [b["total"]["value_as_string"] for b in buckets] == [f"{t}.0" for t in totals]
        at_gap = {"skip": None, "insert_zeros": 0}
        assert [b.get("twice", {}).get("value") for b in buckets] == [
            2 * total if values else at_gap.get(policy, 2 * total)
            for values, total in zip(hours, totals, strict=True)
        ]


def test_select_then_sort_then_page_in_each_parent(table, ask):
    pipelines = {
        "keep": selector("params.n > 1", n="_count"),
        "page": {"bucket_sort": {"sort": [{"top": "desc"}, "_key"], "from": 1, "size": 2}},
    }
    for key in ask(KEYS, h=HOURS | {"aggs": METRICS | pipelines})["buckets"]:
        tops = [top_of(values) for values in series(table[1], key["key"]) if len(values) > 1]
        wanted = sorted((top for top in tops if top is not None), reverse=True)[1:3]
        assert [bucket["top"]["value"] for bucket in key["h"]["buckets"]] == wanted


def test_paths_reach_into_buckets(table, ask):
    rows = table[1]
    signs = {"range": {"field": "v", "ranges": [{"key": "a.b>c", "to": 0}, {"from": 0}]}}
    answer = ask(
        {"filter": {"match_all": {}}},
        k=KEYS | {"aggs": METRICS},
        signs=signs,
        last={"max": {"field": "ts"}},
        b=script("params.x", x="k['b']>s"),
        negative=script("params.x", x="signs['a.b>c']._count"),
        keys=script("params.x", x="k._bucket_count"),
        absent=script("params.x", x="k['z']>s"),
        millis=script("params.x", x="last"),
    )
    assert answer["b"]["value"] == sum_of(v for _, k, v in rows if k == "b")
    assert answer["negative"]["value"] == sum((v or 0) < 0 for _, _, v in rows)
    assert (answer["keys"]["value"], answer.get("absent")) == (3, None)
    assert answer["millis"]["value"] == answer["last"]["value"]


@pytest.mark.parametrize(
    ("parent", "aggs", "message"),
    [
        (KEYS, {"x": script("params.y", y="y"), "y": script("params.x", x="x")}, "in a circle"),
        (KEYS, {"x": script("params.y", y="tpo"), **METRICS}, 'buckets_path.y: .*"top"'),
        (KEYS, {"x": script("params.y > 1", y="_count")}, "must give a number"),
        (KEYS, {"x": selector("params.y", y="_count")}, "true or false"),
        (KEYS, {"x": {"derivative": {"buckets_path": "_count"}}}, "inside a histogram"),
        ({"missing": {"field": "v"}}, {"x": selector("true", n="_count")}, "one bucket here"),
        (
            {"terms": {"field": "k", "order": {"x": "asc"}}},
            {"x": script("1", n="_count")},
            "bucket_sort",
        ),
    ],
)
def test_mistakes(ask, parent, aggs, message):
    with pytest.raises(Invalid, match=message):
        ask(parent, **aggs)


def test_pivot_rows_and_inner_buckets_come_and_go_with_having(db, capture):
    db.run(events.TABLE)
    mean = {"mean": script("params.s / params.n", s="s", n="_count")}
    inner = KEYS | {"aggs": METRICS | mean | {"keep": selector("params.m > 2", m="mean")}}
    aggs = {"total": None, **METRICS, "keep": selector("params.t >= 10", t="top"), "keys": inner}
    transform = db.transform(
        events.hourly(capture, pivot={"group_by": {"k": None}, "aggregations": aggs})
    )
    rng = random.Random(capture)
    for _ in range(8):
        db.run("DELETE FROM ev WHERE id %% 2 = %s", [rng.randrange(2)])
        events.add(db, *random_rows(rng, 12))
        transform.catch_up(sweep=capture == "poll")
        hours = {}
        for hour, key, value in db.run("SELECT date_trunc('hour', ts), k, v FROM ev"):
            hours.setdefault(hour, {}).setdefault(key, []).append(value)
        wanted = {
            hour: {k: sum_of(vs) / len(vs) for k, vs in keys.items() if sum_of(vs) / len(vs) > 2}
            for hour, keys in hours.items()
            if any((top_of(values) or 0) >= 10 for values in keys.values())
        }
        shown = db.run("SELECT hour, keys FROM rollup")
        assert {h: {k: b["mean"] for k, b in keys.items()} for h, keys in shown} == wanted
