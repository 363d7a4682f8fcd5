"""An aggregation that a parent gains after sealing blanks only its own columns in a child."""

import pytest

from tests.support import events, rollups, schedules
from transformd.engine.commands import operations

TOTAL = {"total": {"sum": {"field": "v"}}}
MOST = {"most": {"max": {"field": "v"}}}
OLD = {"pivot": {"aggregations": {"ks": {"terms": {"field": "k"}, "aggs": MOST}}}}


def sealed_and_purged(db, *arguments, **more):
    operations.seal(schedules.started(db, *arguments, **more), rollups.instant("12:00"))
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 11:00'")


@pytest.mark.parametrize(
    "added",
    [
        {"terms": {"field": "v"}},
        {"terms": {"field": "v"}, "aggs": TOTAL},
        {"sum": {"field": "scores"}},
        MOST["most"],
    ],
    ids=["counts", "a state that the rows have", "an array", "a state that inner terms have"],
)
@pytest.mark.wide(after=2)
def test_the_other_columns_keep_their_history(db, added):
    config = events.hourly("triggers", **OLD)
    rows = [("10:00", "a", 1), ("13:00", "a", 2), ("2025-01-02 10:00", "a", 4)]
    table = events.TABLE + "; ALTER TABLE ev ADD scores int[] DEFAULT '{1, 2}'"
    sealed_and_purged(db, config, *rows, table=table)
    child = db.transform(rollups.child())
    child.catch_up()
    before = db.run("SELECT hour, k, doc_count, ks, total FROM daily ORDER BY hour")
    db.run_once(events.merged(config, {"pivot": {"aggregations": {"new": added}}}))
    child.catch_up()
    assert db.run("SELECT hour, k, doc_count, ks, total FROM daily ORDER BY hour") == before
    assert db.run("SELECT total, new IS NULL FROM daily ORDER BY hour") == [(3, True), (4, False)]


@pytest.mark.parametrize("metric", ["cardinality", "percentiles"])
def test_what_is_derived_from_an_unfilled_sketch_is_null(db, metric):
    config = events.hourly("triggers")
    rows = [("10:00", "a", 1), ("13:00", "a", 2), ("2025-01-02 10:00", "a", 4)]
    sealed_and_purged(db, config, *rows)
    added = {"new": {metric: {"field": "v", "approximate": True}}}
    db.run_once(events.merged(config, {"pivot": {"aggregations": added}}))
    db.run_once(rollups.child())
    column = "new" if metric == "cardinality" else "new_50"
    shown = db.run(f"SELECT total, {column} IS NULL FROM daily ORDER BY hour")
    assert shown == [(3, True), (4, False)]


def test_a_bucket_that_looks_back_into_the_gap_is_null(db):
    config = events.hourly("triggers")
    rows = [(f"2025-01-0{day} 10:00", "a", day) for day in (1, 2, 3)]
    sealed_and_purged(db, config, *rows)
    db.run_once(events.merged(config, {"pivot": {"aggregations": MOST}}))
    before = {"time_shift": {"field": "ts", "shift": "-1d"}, "aggs": MOST}
    db.run_once(rollups.child(pivot={"aggregations": {"before": before}}))
    shown = db.run("SELECT before_doc_count, before_most FROM daily ORDER BY hour")
    assert shown == [(0, None), (1, None), (1, 2)]


def test_children_follow_a_forced_refresh_that_fills_the_gap(db):
    config = events.hourly("triggers")
    rows = [("10:00", "a", 9), ("2025-01-02 10:00", "a", 2)]
    sealed_and_purged(db, config, *rows)
    db.run_once(events.merged(config, {"pivot": {"aggregations": MOST}}))
    ever = rollups.child("daily", name="ever", pivot={"group_by": {"hour": None}})
    children = [db.transform(rollups.child()), db.transform(ever)]
    events.add(db, rows[0])
    for wanted in (None, 9):
        for child in children:
            child.catch_up()
        assert db.run("SELECT most FROM daily ORDER BY hour") == [(wanted,), (2,)]
        assert db.value("SELECT most FROM ever") == wanted
        operations.refresh(rollups.stored(db), force=True)
