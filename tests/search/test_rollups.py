"""A search of a rollup equals the same search of its table."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import conformance, events, rollups, schedules
from tests.support.clock import set_clock
from transformd.engine.commands import operations
from transformd.errors import Invalid, NotFound
from transformd.search import search_table, search_transform

ROWS = """
    INSERT INTO ev (ts, k, v)
    SELECT timestamptz '2025-01-01Z' + n * interval '7 minutes', (ARRAY['a', 'b', 'c', NULL])[n %% 4 + 1],
           nullif(n * 37 %% 101, 5)
    FROM generate_series(%s::int, %s::int) n
"""
BANDS = {"range": {"field": "v", "ranges": [{"to": 50}, {"from": 50}]}}
TOTAL = {"total": {"sum": {"field": "v"}}}
MEDIAN = {"percentiles": {"field": "v", "percents": [50]}}
SKETCH = {"percentiles": {"field": "v", "percents": [99], "approximate": True}}
SECOND_DAY = {"range": {"ts": {"gte": "2025-01-02", "lt": "2025-01-03"}}}
STORED = {
    "second_day": {"filter": SECOND_DAY, "aggs": TOTAL},
    "v": {"stats": {"field": "v"}},
    "bands": BANDS | {"aggs": TOTAL},
    "p": SKETCH,
    "m": MEDIAN,
}
BY_KEY = {"terms": {"field": "k", "size": 2, "order": {"total": "desc"}}, "aggs": TOTAL}


def by(interval, **aggs):
    return {"date_histogram": {"field": "ts", "calendar_interval": interval}, "aggs": aggs}


def before(shift):
    return {"time_shift": {"field": "ts", "shift": shift}, "aggs": TOTAL}


BODIES = {
    "metrics": {"aggs": {"a": {"avg": {"field": "v"}}, "p": SKETCH}},
    "terms in days": {"aggs": {"d": by("day", k=BY_KEY, p=SKETCH)}},
    "a query on keys": {
        "query": {"bool": {"filter": SECOND_DAY, "must_not": {"term": {"k": "a"}}}},
        "aggs": {"h": by("hour", change={"derivative": {"buckets_path": "total"}}, **TOTAL)},
    },
    "sketches of some keys": {
        "aggs": {"d": by("day", a={"filter": {"term": {"k": "a"}}, "aggs": {"p": SKETCH}})}
    },
    "sketches of the day before": {
        "aggs": {"d": by("day", before=before("-1d") | {"aggs": {"p": SKETCH}})}
    },
    "no rows": {"query": {"term": {"k": "z"}}, "aggs": {"k": BY_KEY, "p": SKETCH, **TOTAL}},
    "stored ranges": {"aggs": {"d": by("day", b=BANDS | {"aggs": TOTAL})}},
    "missing keys": {"aggs": {"m": {"missing": {"field": "k"}, "aggs": TOTAL}}},
    "the day before": {"aggs": {"d": by("day", before=before("-1d"))}},
    "a shifted query": {"query": SECOND_DAY, "aggs": {"before": before("-1d")}},
    "times inside a shift": {
        "query": {"range": {"ts": {"gte": "2025-01-03"}}},
        "aggs": {
            "before": before("-1d")
            | {"aggs": {"h": by("hour"), "f": {"filter": SECOND_DAY, "aggs": {"k": BY_KEY}}}}
        },
    },
    "a shifted query that equals a stored filter": {
        "query": SECOND_DAY,
        "aggs": {"before": before("-1d") | {"aggs": {"f": {"filter": SECOND_DAY}}}},
    },
    "two shifts": {"aggs": {"d": by("day", b=before("-1d") | {"aggs": {"b": before("-1d")}})}},
    "global": {"query": SECOND_DAY, "aggs": {"all": {"global": {}, "aggs": {"k": BY_KEY}}}},
    "exact medians": {
        "aggs": {"h": by("hour", k={"terms": {"field": "k"}, "aggs": {"m": MEDIAN}})}
    },
}


def assert_same(db, transform_id, body, table="ev"):
    ours = search_transform(db.databases, transform_id, body)
    theirs = search_table(db.databases.default, table, body)
    for member in ("hits", "aggregations"):
        assert conformance.differences(ours[member], theirs[member]) == []
    return ours


def lagging(**changes):
    """Its frontier stops just after row 500, in the middle of an hour."""
    delay = datetime.now(UTC) - datetime(2025, 1, 3, 10, 21, tzinfo=UTC)
    return events.hourly(
        "poll", sync={"time": {"delay": f"{delay // timedelta(seconds=1)}s"}}, **changes
    )


def started(db, config):
    db.run(events.TABLE)
    db.run(ROWS, [0, 500])
    db.run_once(config)


@pytest.fixture(scope="module", params=["here", "in another database"])
def behind(request, new_db):
    """A rollup that has yet to read the newest rows, some of them in its last bucket."""
    with new_db() as db, new_db() as other, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OTHER_URL", other.url)
        dest = {"url": "${OTHER_URL}"} if request.param != "here" else None
        started(db, lagging(pivot={"aggregations": STORED}, dest=dest))
        db.run(ROWS, [501, 700])
        yield db


@pytest.mark.parametrize("name", BODIES)
def test_rollup_and_newer_rows_equal_the_table(behind, name):
    assert assert_same(behind, "rollup", BODIES[name])["rollup"]["current"] is True


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"aggs": {"s": {"sum": {"field": "id"}}}}, r'does not store sum\("id"\)'),
        ({"aggs": {"t": {"terms": {"field": "v"}}}}, '"v"'),
        ({"query": {"range": {"ts": {"gte": "2025-01-01T10:30"}}}}, "cuts a bucket"),
        ({"query": {"range": {"ts": {"lt": 3 * 10**14 + 1}}}}, "cuts a bucket"),  # a year past 9999
        ({"aggs": {"m": by("minute")}}, "do not nest"),
        ({"aggs": {"m": MEDIAN}}, "approximate"),
        ({"aggs": {"p": {"percentiles": {"field": "v"}}}}, "approximate"),
        ({"aggs": {"s": {"sum": {"sql": "v + 1"}}}}, "no such SQL"),
        ({"aggs": {"t": {"terms": {"field": "k", "min_doc_count": 0}}}}, "whole table"),
    ],
)
def test_what_cannot_be_exact_is_refused(behind, body, message):
    with pytest.raises(Invalid, match=message):
        search_transform(behind.databases, "rollup", body)


def test_unknown_transform(behind):
    with pytest.raises(NotFound, match='did you mean "rollup"'):
        search_transform(behind.databases, "rolup", {})


def test_purged_history_is_covered_but_not_by_a_later_aggregation(db, capture):
    config = events.hourly(capture, source={"retention": "30d"})
    started(db, config)
    db.run("INSERT INTO ev (ts, k, v) VALUES (now(), 'a', 1)")
    db.run_once(config)
    body = {"aggs": {"k": BY_KEY}}
    whole = search_table(db.databases.default, "ev", body)
    db.run("DELETE FROM ev WHERE ts < now() - interval '30 days'")
    top = {"top": {"max": {"field": "v"}}}
    db.run_once(events.merged(config, {"pivot": {"aggregations": top}}))
    assert search_transform(db.databases, "rollup", body)["aggregations"] == whole["aggregations"]
    with pytest.raises(Invalid, match="were sealed"):
        search_transform(db.databases, "rollup", {"aggs": top})
    assert_same(db, "rollup", {"query": {"range": {"ts": {"gte": "now-2d/d"}}}, "aggs": top})


def test_sealed_buckets_lack_a_later_grouping_or_filter(db):
    config = events.hourly("triggers")
    started(db, config)
    operations.seal(db.transform(config), rollups.instant("2025-01-02 00:00"))
    db.run("DELETE FROM ev WHERE ts < '2025-01-02'")
    large = {"range": {"v": {"gte": 50}}}
    values = {"vs": {"terms": {"field": "v"}}}
    added = values | {"large": {"filter": large, "aggs": TOTAL}}
    db.run_once(events.merged(config, {"pivot": {"aggregations": added}}))
    for queries, aggs in (([], values), ([large], TOTAL)):
        body = {"query": {"bool": {"filter": queries}}, "aggs": aggs}
        with pytest.raises(Invalid, match="were sealed"):
            search_transform(db.databases, "rollup", body)
        queries.append(SECOND_DAY)
        assert_same(db, "rollup", body)


def test_answer_is_as_of_the_checkpoint_without_a_sync_time(db):
    started(db, events.hourly("triggers", sync={"time": None}))
    db.run(ROWS, [501, 700])
    response = search_transform(db.databases, "rollup", {})
    assert response["hits"]["total"]["value"] == 501
    assert response["rollup"]["current"] is False
    assert response["rollup"]["as_of"].endswith("Z")


def test_chain_is_current_and_keeps_the_filters_of_each_link(db):
    started(db, lagging(source={"query": {"range": {"v": {"gte": 10}}}}))
    groups = {"day": by("day"), "k": {"terms": {"field": "k", "missing_bucket": False}}}
    source = {"transform": "rollup", "query": {"bool": {"must_not": {"term": {"k": "b"}}}}}
    db.run_once(
        {"id": "days", "source": source, "pivot": {"group_by": groups, "aggregations": "inherit"}}
    )
    db.run(ROWS, [501, 700])
    db.run("CREATE VIEW covered AS SELECT * FROM ev WHERE v >= 10 AND k <> 'b'")
    assert_same(db, "days", {"aggs": {"d": by("day", k=BY_KEY)}}, "covered")


def test_a_search_may_repeat_the_query_of_the_rollup_or_its_parent(db):
    query = {"bool": {"filter": {"range": {"v": {"gte": 10}}}, "must_not": {"term": {"id": 7}}}}
    started(db, events.hourly("poll", source={"query": query}))
    db.run_once(rollups.child())
    for transform_id in ("rollup", "daily"):
        assert_same(db, transform_id, {"query": query, "aggs": TOTAL})


def test_a_stored_key_of_the_time_is_not_shifted(db):
    late = {"date_range": {"field": "ts", "ranges": [{"from": "2025-01-02"}]}}
    weekday = {"terms": {"script": "doc['ts'].value.dayOfWeek"}}
    started(db, events.hourly("poll", pivot={"group_by": {"weekday": weekday}}))
    between = before("-1d") | {"aggs": {"late": late | {"aggs": {"b": before("-1d")}}}}
    for aggs in (weekday | {"aggs": {"d": by("day", b=before("-1d"))}}, by("day", b=between)):
        with pytest.raises(Invalid, match="time_shift"):
            search_transform(db.databases, "rollup", {"aggs": {"a": aggs}})


def test_ranges_and_arrays_as_keys(db):
    db.run(
        events.TABLE
        + "; ALTER TABLE ev ADD tags text[] GENERATED ALWAYS AS (ARRAY[k, 'all']) STORED"
    )
    db.run(ROWS, [0, 300])
    tags = {"terms": {"field": "tags"}}
    db.run_once(events.hourly("poll", pivot={"group_by": {"k": tags, "band": BANDS}}))
    body = {"aggs": {"t": tags | {"aggs": {"b": BANDS | {"aggs": TOTAL}}}}}
    assert_same(db, "rollup", body | {"track_total_hits": False})
    assert "total" not in search_transform(db.databases, "rollup", body)["hits"]
    with pytest.raises(Invalid, match="multi-valued"):
        search_transform(db.databases, "rollup", {"aggs": TOTAL})


def test_a_rollup_answers_after_its_table_is_dropped(db):
    started(db, events.hourly("triggers"))
    db.run("DROP TABLE ev")
    response = search_transform(db.databases, "rollup", {})
    assert (response["hits"]["total"]["value"], response["rollup"]["current"]) == (501, False)


def test_a_repeated_search_follows_the_rows_the_clock_and_the_definition(db):
    def total():
        today = {"query": {"range": {"ts": {"gte": "now/d"}}}, "aggs": {"h": by("hour", **TOTAL)}}
        found = search_transform(db.databases, "rollup", today, trusted=False)
        return sum(bucket["total"]["value"] for bucket in found["aggregations"]["h"]["buckets"])

    set_clock(db, "12:00")
    config = events.hourly("triggers")
    transform = schedules.started(db, config, ("10:00", "a", 1), ("2025-01-02 10:00", "b", 2))
    assert total() == 3
    events.add(db, ("11:00", "a", 4))
    assert total() == 7
    transform.catch_up()
    assert total() == 7
    operations.request_refresh(transform)
    assert total() == 7
    set_clock(db, "2025-01-02 12:00")
    assert total() == 2
    db.run_once(events.merged(config, {"source": {"query": {"term": {"k": "a"}}}}))
    assert total() == 0


@pytest.mark.parametrize(
    "query",
    [None, {"ts": {"gte": "2025-01-01"}}, {"ts": {"lt": "2025-01-02"}}, {"v": {"gte": 0}}],
    ids=["none", "from", "until", "another field"],
)
@pytest.mark.parametrize("bounds", [{}, {"hard_bounds": {"min": "2025-01-02"}}], ids=["", "cut"])
@pytest.mark.wide(after=2)
def test_the_total_counts_rows_that_no_date_bucket_shows(db, query, bounds):
    times = ["10:05", "2025-01-02 10:05", None, "infinity", "-infinity"]
    config = events.hourly("triggers", pivot={"group_by": {"v": {"terms": {"field": "v"}}}})
    schedules.started(db, config, *((time, "a", 1) for time in times))
    events.add(db, ("2025-01-03 10:05", "a", 1))
    days = by("day")
    days["date_histogram"] |= bounds
    body = {"aggs": {"d": days}} | ({"query": {"range": query}} if query else {})
    wanted = {"gte": 3, "lt": 1}[next(iter(query["ts"]))] if query and "ts" in query else 6
    assert search_transform(db.databases, "rollup", body)["hits"]["total"]["value"] == wanted
    assert search_table(db.databases.default, "ev", body)["hits"]["total"]["value"] == wanted
