"""What a child makes of its parent's keys, when a field has more than one use."""

import pytest

from tests.support import events, rollups, schedules
from tests.support.clock import set_clock
from transformd.engine.commands import operations
from transformd.errors import Invalid, TransformdError

TOTAL = {"total": {"sum": {"field": "v"}}}
MOST = {"most": {"max": {"field": "v"}}}
ROWS = [("10:00", "a", 1), ("10:30", "a", 9), ("11:00", "b", 4), ("11:00", None, 2)]


def test_child_with_two_buckets_of_one_time_rebuilds_a_cell(db):
    parent = schedules.started(db, events.hourly("triggers", pivot={"aggregations": MOST}), *ROWS)
    month = {"date_histogram": {"field": "ts", "calendar_interval": "1M"}}
    child = db.transform(rollups.child(pivot={"group_by": {"month": month}}))
    child.catch_up()
    db.run("DELETE FROM ev WHERE v = 9")
    parent.catch_up()
    child.catch_up()
    assert db.run("SELECT k, most FROM daily ORDER BY k") == [("a", 1), ("b", 4), (None, 2)]


@pytest.mark.parametrize("keys", [("k",), ()])
def test_child_inherits_filters_and_terms_on_a_key(db, keys):
    only_a = {"filter": {"term": {"k": "a"}}}
    aggregations = {
        "a": only_a | {"aggs": MOST},
        "ks": {"terms": {"field": "k"}, "aggs": MOST},
        "in_a": only_a | {"aggs": {"vs": {"terms": {"field": "v"}}}},
    }
    rollups.started(db, events.hourly("triggers", pivot={"aggregations": aggregations}), *ROWS)
    db.run_once(rollups.child(keys=keys))
    ((most, ks, vs),) = db.run("SELECT a_most, ks, in_a_vs FROM daily WHERE a_doc_count = 2")
    assert (most, ks["a"], vs) == (9, {"doc_count": 2, "most": 9}, {"1": 1, "9": 1})
    assert len(ks) == (1 if keys else 2)


def test_child_inherits_a_finer_histogram_inside_each_row(db):
    halves = {"date_histogram": {"field": "ts", "fixed_interval": "30m"}}
    rollups.started(db, events.hourly("poll", pivot={"aggregations": {"halves": halves}}), *ROWS)
    db.run_once(rollups.child(keys=()))
    assert sorted(db.value("SELECT halves FROM daily").values()) == [1, 1, 2]


def test_a_key_from_inner_terms_would_lack_its_null_group(db):
    inner = {"ks": {"terms": {"field": "k"}, "aggs": TOTAL}}
    pivot = {"group_by": {"k": None}, "aggregations": inner}
    rollups.started(db, events.hourly("triggers", pivot=pivot), *ROWS)
    child = rollups.child(pivot={"aggregations": TOTAL})
    with pytest.raises(Invalid, match="missing_bucket: false"):
        db.run_once(child)
    present = {"pivot": {"group_by": {"k": {"terms": {"missing_bucket": False}}}}}
    db.run_once(events.merged(child, present))
    assert db.run("SELECT k, total FROM daily ORDER BY k") == [("a", 10), ("b", 4)]


def test_child_filters_a_jsonb_key_and_buckets_a_date_key(db):
    db.run(events.TABLE + "; ALTER TABLE ev ADD attrs jsonb, ADD due date")
    keys = {"k": {"terms": {"field": "attrs.k"}}, "due": {"terms": {"field": "due"}}}
    parent = db.transform(events.hourly("triggers", pivot={"group_by": keys}))
    week = {"field": "due", "calendar_interval": "1w", "time_zone": "America/New_York"}
    child = db.transform(
        rollups.child(
            keys=(),
            interval="1M",
            source={"query": {"term": {"attrs.k": "a"}}},
            pivot={"group_by": {"week": {"date_histogram": week}}},
        )
    )
    for wanted in (10, 20):
        events.add(db, *ROWS)
        db.run("UPDATE ev SET attrs = jsonb_build_object('k', k), due = '2025-01-06'")
        parent.catch_up()
        child.catch_up()
        assert db.run("SELECT week::text, total FROM daily") == [("2025-01-06", wanted)]
    assert child.compiled().plan.bucketing.key is child.compiled().plan.keys["hour"]


def test_alignment_can_be_turned_on_and_off(db):
    set_clock(db, "12:00")
    parent = schedules.started(db, events.hourly("triggers"), *ROWS, ("2024-12-31 10:00", "a", 5))
    for is_aligned, wanted in ((True, 5), (False, 21), (True, 5)):
        parent.catch_up(follow_clock=True)
        db.run_once(rollups.child(keys=(), settings={"align_checkpoints": is_aligned}))
        assert db.value("SELECT sum(total) FROM daily") == wanted


def test_a_child_of_inner_terms_notices_a_multi_valued_jsonb_key(db):
    db.run(events.TABLE + """; ALTER TABLE ev ADD attrs jsonb DEFAULT '{"tags": "x"}'""")
    inner = {"ks": {"terms": {"field": "k"}, "aggs": TOTAL}}
    pivot = {"group_by": {"k": {"terms": {"field": "attrs.tags"}}}, "aggregations": inner}
    parent = db.transform(events.hourly("triggers", pivot=pivot))
    present = {"k": {"terms": {"missing_bucket": False}}}
    child = db.transform(rollups.child(pivot={"group_by": present, "aggregations": TOTAL}))
    for wanted in (14, 28):
        events.add(db, *ROWS)
        parent.catch_up()
        child.catch_up()
        assert db.value("SELECT sum(total) FROM daily") == wanted
    db.run("""UPDATE ev SET attrs = '{"tags": ["x", "y"]}' WHERE v = 9""")
    parent.catch_up()
    with pytest.raises(Exception, match="multi-valued"):
        child.catch_up()
    assert db.value("SELECT sum(total) FROM daily") == 28


@pytest.mark.parametrize(("erased", "left"), [("a", [("b", 6)]), ("b", [("a", 10), ("b", 2)])])
def test_erase_finds_a_key_that_a_child_gave_a_missing_value(db, erased, left):
    """The parent has dropped the first day, so only its name can remove a group there."""
    set_clock(db, "12:00")
    policy = {"time": {"field": "hour", "max_age": "2d"}}
    parent = schedules.started(db, events.hourly("triggers", retention_policy=policy), *ROWS)
    child = db.transform(rollups.child(pivot={"group_by": {"k": {"terms": {"missing": "b"}}}}))
    child.catch_up()
    set_clock(db, "2025-01-09 12:00")
    events.add(db, *((f"2025-01-09 {time}", k, v) for time, k, v in ROWS))
    for transform in (parent, child, parent):
        transform.catch_up(follow_clock=True)
    operations.erase(parent, {"k": erased})
    day = "SELECT k, total FROM daily WHERE hour = %s ORDER BY k"
    assert db.run(day, ["2025-01-09"]) == left
    assert db.run(day, ["2025-01-01"]) == [("a", 10)] * (erased != "a") + [("b", 6)]


def test_a_child_that_no_longer_fits_is_named_in_its_own_childs_error(db):
    rollups.started(db, events.hourly("triggers"), *ROWS)
    db.run_once(rollups.child())
    db.run_once(events.hourly("triggers", pivot={"group_by": {"k": None}}))
    with pytest.raises(TransformdError, match=r'"daily" no longer fits its parent.*"k"'):
        db.run_once(rollups.child("daily", name="monthly", keys=(), interval="1M"))
