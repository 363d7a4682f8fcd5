from datetime import UTC, datetime

import pytest

from tests.support import events, rollups
from transformd.engine.commands import operations
from transformd.engine.monitoring import status
from transformd.errors import Invalid

AVERAGE = {"pivot": {"aggregations": {"mean": {"avg": {"field": "v"}}}}}
K = {"k": {"terms": {"field": "k"}}}


def daily(aggregations="inherit", keys=K, zone="UTC", **changes):
    day = {"date_histogram": {"field": "ts", "calendar_interval": "1d", "time_zone": zone}}
    pivot = {"group_by": {"day": day, **keys}, "aggregations": aggregations}
    return events.merged(
        {"id": "daily", "source": {"transform": "rollup"}, "pivot": pivot}, changes
    )


@pytest.fixture
def parent(db):
    db.run(events.TABLE)
    events.add(db, ("10:00", "a", 1), ("10:30", "a", 1), ("11:00", "a", 10), ("11:00", "b", 5))
    config = events.hourly("triggers", **AVERAGE)
    db.run_once(config)
    return config


def test_child_averages_rows_and_is_never_ahead_of_its_parent(db, capture):
    db.run(events.TABLE)
    events.add(db, ("10:00", "a", 1), ("10:30", "a", 1), ("11:00", "a", 10))
    hourly = events.hourly(capture, **AVERAGE)
    db.run_once(hourly)
    db.run_once(daily())
    assert db.run("SELECT total, mean FROM daily") == [(12, 4)]
    events.add(db, ("10:45", "a", 8))
    db.run_once(daily())
    assert db.run("SELECT total, mean FROM daily") == [(12, 4)]
    for column in ("complete_until", "verified_at"):
        assert db.status("daily")[column] == db.status("rollup")[column]
    db.run_once(hourly)
    db.run_once(daily())
    assert db.run("SELECT total, mean FROM daily") == [(20, 5)]


def test_child_works_only_for_changed_cells(db, parent):
    child = db.transform(daily())
    child.catch_up()
    events.add(db, ("09:00", "b", 1))
    db.run_once(parent)
    (run,) = child.catch_up().runs
    assert (run.statistics.documents_processed, run.statistics.documents_indexed) == (1, 1)
    assert child.catch_up().runs == []


def test_fewer_keys_and_filters_on_keys(db, parent):
    only_b = {"filter": {"term": {"k": "b"}}, "aggs": {"sum": {"sum": {"field": "v"}}}}
    db.run_once(daily({"all": {"avg": {"field": "v"}}, "b": only_b}, keys={}))
    assert db.run('SELECT doc_count, "all", b_doc_count, b_sum FROM daily') == [(4, 4.25, 1, 5)]
    late = {
        "bool": {"filter": [{"term": {"k": "a"}}, {"range": {"ts": {"gte": "2025-01-01T11:00Z"}}}]}
    }
    db.run_once(daily(keys={}, id="late", source={"query": late}))
    assert db.run("SELECT doc_count, total FROM late") == [(1, 10)]


def test_child_with_no_date_bucket_follows_removed_groups(db, parent):
    totals = daily(pivot={"group_by": {"day": None}})
    db.run_once(totals)
    db.run("DELETE FROM ev WHERE k = 'b' OR v = 10")
    db.run_once(parent)
    db.run_once(totals)
    assert db.run("SELECT k, total FROM daily") == [("a", 2)]


def test_child_of_sparse_years_and_rows_with_no_time(db, parent):
    events.add(
        db, *((f"{year}-06-01 10:00", "old", 1) for year in range(1900, 2020, 6)), (None, "old", 7)
    )
    db.run_once(parent)
    db.run_once(daily())
    old = "SELECT count(day), sum(total), sum(total) FILTER (WHERE day IS NULL) FROM daily WHERE k = 'old'"
    assert db.run(old) == [(20, 27, 7)]


def test_child_looks_back_without_its_parent_storing_the_shift(db, parent):
    before = {
        "time_shift": {"field": "ts", "shift": "-1d"},
        "aggs": {"total": {"sum": {"field": "v"}}},
    }
    child = daily({"before": before})
    for rows, wanted in (([("2025-01-02 10:00", "a", 3)], 12), ([("09:00", "a", 5)], 17)):
        events.add(db, *rows)
        db.run_once(parent)
        db.run_once(child)
        assert db.run("SELECT before_total FROM daily WHERE k = 'a' ORDER BY day") == [
            (0,),
            (wanted,),
        ]


def test_aligned_child_shows_only_whole_buckets(db, parent):
    events.add(db, (datetime.now(UTC), "today", 1))
    db.run_once(parent)
    db.run_once(daily(settings={"align_checkpoints": True}))
    assert db.run("SELECT k FROM daily ORDER BY k") == [("a",), ("b",)]


@pytest.mark.parametrize(
    ("child", "message"),
    [
        (daily(zone="Asia/Kolkata"), "do not nest.*splits a stored bucket"),
        (daily({"top": {"max": {"field": "v"}}}), 'aggregations.top: "rollup" does not store max'),
        (daily(keys={"v": {"terms": {"field": "v"}}}), 'group_by.*reads "v"'),
        (daily(source={"query": {"term": {"v": 1}}}), 'source.query.*reads "v"'),
        (daily(source={"query": {"range": {"ts": {"gte": "2025-01-01T10:30Z"}}}}), "cuts a bucket"),
        (daily(source={"transform": "daily"}), "cycle"),
        (daily(source={"transform": "rolup"}), 'did you mean "rollup"'),
    ],
)
def test_what_cannot_be_derived_is_refused(db, parent, child, message):
    with pytest.raises(Invalid, match=message):
        db.run_once(child)
    assert db.run("SELECT id FROM transformd.status") == [("rollup",)]


def test_a_cycle_through_stored_transforms_is_refused(db, parent):
    db.run_once(daily())
    with pytest.raises(Invalid, match="cycle"):
        db.run_once(daily(id="rollup", source={"transform": "daily"}))


def test_exact_results_are_not_combined(db):
    db.run(events.TABLE)
    db.run_once(
        events.hourly("poll", pivot={"aggregations": {"kinds": {"cardinality": {"field": "v"}}}})
    )
    with pytest.raises(Invalid, match=r"kinds.*approximate: true"):
        db.run_once(daily())


def test_a_multi_valued_key_must_stay(db):
    db.run(events.TABLE + "; ALTER TABLE ev ADD tags text[]")
    db.run("INSERT INTO ev (ts, v, tags) VALUES ('2025-01-01 10:00', 1, '{x,y}')")
    tag = {"k": {"terms": {"field": "tags"}}}
    db.run_once(events.hourly("poll", pivot={"group_by": tag}))
    with pytest.raises(Invalid, match='"k" of "rollup" is multi-valued'):
        db.run_once(daily(keys={}))
    db.run_once(daily(keys=tag))
    assert db.run("SELECT k, total FROM daily ORDER BY k") == [("x", 1), ("y", 1)]


def test_a_jsonb_key_can_be_dropped_until_a_row_has_several(db):
    db.run(events.TABLE + "; ALTER TABLE ev ADD attrs jsonb")
    insert = (
        "INSERT INTO ev (ts, v, attrs) VALUES ('2025-01-01 10:00', 1, %s), ('2025-01-01', 2, NULL)"
    )
    db.run(insert, ['{"color": "red"}'])
    hourly = events.hourly(
        "triggers", pivot={"group_by": {"k": {"terms": {"field": "attrs.color"}}}}
    )
    db.run_once(hourly)
    db.run_once(daily(keys={}))
    assert db.run("SELECT total FROM daily") == [(3,)]
    db.run(insert, ['{"color": ["red", "blue"]}'])
    db.run_once(hourly)
    with pytest.raises(Exception, match="multi-valued"):
        db.run_once(daily(keys={}))
    assert db.run("SELECT total FROM daily") == [(3,)]
    assert db.status("daily")["health"] != "green"
    db.run("DELETE FROM ev WHERE attrs->'color' ? 'blue' OR v = 2")
    db.run_once(hourly)
    db.run_once(daily(keys={}))
    assert db.run("SELECT total FROM daily") == [(1,)]


def test_child_inherits_an_added_aggregation_except_where_it_is_sealed(db, parent):
    events.add(db, ("2025-01-02 10:00", "a", 7))
    operations.seal(
        db.transform(parent), int(datetime(2025, 1, 1, 11, tzinfo=UTC).timestamp() * 1e6)
    )
    child = db.transform(daily())
    child.catch_up()
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 11:00'")
    db.run_once(events.merged(parent, {"pivot": {"aggregations": {"n": {"max": {"field": "v"}}}}}))
    child.catch_up()
    assert db.run("SELECT total, n FROM daily WHERE k = 'a' ORDER BY day") == [(12, None), (7, 7)]


def test_child_keeps_what_its_parents_policy_drops(db, monkeypatch):
    monkeypatch.setattr("transformd.engine.retention.expiry._WAIT_FOR_CHILDREN", 0)
    db.run(events.TABLE)
    events.add(db, ("10:00", "a", 1), ("11:00", "a", 2))
    hourly = events.hourly(
        "triggers", retention_policy={"time": {"field": "hour", "max_age": "3d"}}
    )
    parent, child = db.transform(hourly), db.transform(daily())
    parent.compiled(), child.compiled()
    for transform in (parent, parent, child, parent, child):
        transform.catch_up(follow_clock=True)
    cells = f"SELECT count(*) FROM {parent.compiled().tables.root.qualified}"
    assert (db.value("SELECT count(*) FROM rollup"), db.value(cells)) == (0, 0)
    operations.reset(child, force=True)
    assert db.run("SELECT total FROM daily") == [(3,)]
    with pytest.raises(Invalid, match="lengthen its retention_policy"):
        week = {"date_histogram": {"field": "ts", "calendar_interval": "1w"}}
        db.run_once(daily(id="weekly", pivot={"group_by": {"day": week}}))


def test_a_stopped_child_keeps_few_notes_and_catches_up(db, parent):
    db.run_once(daily())
    running = db.transform(parent)
    for number in range(120):
        events.add(db, (f"2025-01-0{number % 5 + 1} 10:00", "a", 1))
        running.catch_up()
    assert db.value("SELECT count(*) FROM transformd.parent_changes") < 60
    db.run_once(daily())
    assert db.value("SELECT sum(total) FROM daily") == 137


def test_a_parent_outlives_its_children(db, parent):
    db.run_once(daily())
    with pytest.raises(Invalid, match="delete them first: daily"):
        operations.delete(db.databases, "rollup")
    operations.delete(db.databases, "daily")
    events.add(db, ("09:00", "b", 1))
    db.run_once(parent)
    operations.delete(db.databases, "rollup")
    assert db.run("SELECT id FROM transformd.status") == []


def test_a_child_of_a_sealed_parent_has_one_sealed_before_everywhere(db, capture):
    rollups.started(db, events.hourly(capture), ("10:05", "a", 1), ("2025-01-03 10:05", "a", 2))
    operations.seal(rollups.stored(db), rollups.instant("2025-01-02 05:00"))
    db.run_once(rollups.child())
    (shown,) = status.read(db.databases, "daily")
    assert shown.document()["sealed_before"] == "2025-01-02T00:00:00Z"
    assert db.status("daily")["sealed_before"] == rollups.moment("2025-01-02 00:00")
