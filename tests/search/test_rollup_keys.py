"""A stored key answers as its column would."""

import pytest

from tests.search.test_rollups import TOTAL, assert_same
from tests.support import events
from transformd.errors import Invalid
from transformd.search import search_table, search_transform

TABLE = """
    CREATE TABLE ev AS
    SELECT timestamptz '2025-01-01Z' + n * interval '7 minutes' AS ts, n AS v,
           date '2025-03-28' + n % 5 AS due, (n % 4 / 10.0)::real AS ratio,
           jsonb_build_object('k', n % 3, 'tags', jsonb_build_array('x', n % 2)) AS attrs
    FROM generate_series(0, 100) n;
    CREATE INDEX ON ev (ts)
"""
NEW_YORK = {"time_zone": "America/New_York"}
TAGS = {"terms": {"field": "attrs.tags"}}


@pytest.fixture(scope="module")
def keyed(new_db):
    keys = {name: {"terms": {"field": name}} for name in ("due", "ratio")}
    keys |= {"k": {"terms": {"field": "attrs.k"}}}
    with new_db() as db:
        db.run(TABLE)
        db.run_once(events.hourly("poll", pivot={"group_by": keys}))
        band = {"histogram": {"field": "v", "interval": 10}}
        db.run_once(events.hourly("poll", id="tags", pivot={"group_by": {"k": TAGS, "band": band}}))
        yield db


@pytest.mark.parametrize(
    "query",
    [
        {"term": {"ratio": 0.1}},
        {"range": {"ratio": {"lte": 0.1}}},
        {"range": {"due": {"gte": "2025-03-30", **NEW_YORK}}},
        {"term": {"attrs.k": 1}},
        {"bool": {"must_not": {"range": {"attrs.k": {"gte": 1}}}}},
    ],
)
def test_queries(keyed, query):
    assert assert_same(keyed, "rollup", {"query": query, "aggs": TOTAL})["hits"]["total"]["value"]


def test_a_date_is_the_same_day_in_every_zone(keyed):
    days = {"date_histogram": {"field": "due", "calendar_interval": "1d", **NEW_YORK}}
    halves = {"date_range": {"field": "due", "ranges": [{"to": "2025-03-30"}], **NEW_YORK}}
    assert_same(keyed, "rollup", {"aggs": {"days": days, "halves": halves}})


def test_a_jsonb_key_with_several_values_gives_its_buckets_but_no_total(keyed):
    body = {"aggs": {"tags": TAGS | {"aggs": TOTAL}}}
    found = search_transform(keyed.databases, "tags", body)
    assert (
        found["aggregations"] == search_table(keyed.databases.default, "ev", body)["aggregations"]
    )
    assert "total" not in found["hits"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"aggs": TOTAL}, "multi-valued"),
        ({"query": {"term": {"attrs.tags": "x"}}, "aggs": {"tags": TAGS}}, "multi-valued"),
        (
            {"query": {"bool": {"filter": [{"term": {"attrs.tags": tag}} for tag in ("x", 1)]}}},
            "multi-valued",
        ),
        ({"aggs": {"v": {"terms": {"field": "v"}}}}, 'only by the buckets of its key "band"'),
    ],
)
def test_refusals(keyed, body, message):
    with pytest.raises(Invalid, match=message):
        search_transform(keyed.databases, "tags", body)
