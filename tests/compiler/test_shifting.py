"""Random nestings of shifts, date buckets and filters: a rollup answers as its table, or refuses."""

import random

import pytest

from tests.support import events
from tests.support.conformance import differences
from transformd.errors import Invalid
from transformd.search import search_table, search_transform

ROWS = """
    INSERT INTO ev (ts, k, v)
    SELECT timestamptz '2025-01-25Z' + n * interval '5 hours', (ARRAY['a', 'ts', NULL])[n % 3 + 1], n
    FROM generate_series(0, 70) n
"""
TOTAL = {"total": {"sum": {"field": "v"}}}
DAYS = {"date_histogram": {"field": "ts", "calendar_interval": "1d"}}
SOME_DAYS = {"range": {"ts": {"gte": "2025-01-28", "lt": "2025-02-04"}}}
LAYERS = [
    DAYS,
    {"date_histogram": {"field": "ts", "calendar_interval": "1M"}},
    {"filter": SOME_DAYS},
    {"filter": {"term": {"k": "ts"}}},
    {"terms": {"field": "k"}},
    *({"time_shift": {"field": "ts", "shift": shift}} for shift in ("-1d", "-1d", "+2d")),
]


def nesting(rng):
    aggs = TOTAL
    for _ in range(rng.randint(2, 4)):
        aggs = {"a": rng.choice(LAYERS) | {"aggs": aggs}}
    return aggs


@pytest.mark.parametrize("seed", [0, 2])
def test_a_rollup_answers_as_its_table(db, seed):
    rng = random.Random(seed)
    db.run(f"{events.TABLE}; {ROWS}")
    stored = nesting(rng) if seed else TOTAL
    db.run_once(events.hourly("poll", pivot={"group_by": {"hour": DAYS}, "aggregations": stored}))
    answered = 0
    for aggs in [stored, *(nesting(rng) for _ in range(11))]:
        body = rng.choice(
            [{"aggs": {"d": DAYS | {"aggs": aggs}}}, {"query": SOME_DAYS, "aggs": aggs}]
        )
        try:
            ours = search_transform(db.databases, "rollup", body)
        except Invalid:
            continue
        theirs = search_table(db.databases.default, "ev", body)
        assert differences(ours["aggregations"], theirs["aggregations"]) == [], body
        answered += 1
    assert answered >= 6
