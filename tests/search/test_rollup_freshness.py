"""A search adds raw rows to a rollup only while the two neither overlap nor leave a gap."""

import pytest

from tests.support import events, rollups, schedules, shop
from tests.support.clock import set_clock
from transformd.engine.backfill.workers import Build
from transformd.engine.commands import operations
from transformd.errors import TransformdError
from transformd.search import search_transform

ROWS = [("2024-12-31 10:00", "a", 1), ("10:00", "a", 2), ("10:30", "b", 4)]


def answer(db, transform_id="daily"):
    body = {"aggs": {"total": {"sum": {"field": "v"}}}}
    found = search_transform(db.databases, transform_id, body, trusted=False)
    return found["aggregations"]["total"]["value"], found["rollup"]["current"]


@pytest.fixture
def chain(db):
    """The parent has one row more than its child."""
    parent = schedules.started(db, events.hourly("triggers"), *ROWS)
    child = db.transform(rollups.child(keys=()))
    child.catch_up()
    events.add(db, ("11:00", "a", 8))
    parent.catch_up()
    return parent, child


def test_a_child_answers_while_its_parent_is_refreshed(db, chain):
    operations.request_refresh(chain[0])
    assert answer(db) == (15, True)


def test_raw_rows_stand_in_for_sealed_buckets_that_are_forced(db):
    operations.seal(schedules.started(db, events.hourly("poll"), *ROWS), rollups.instant("12:00"))
    most = {"most": {"max": {"field": "v"}}}
    db.run_once(events.hourly("poll", pivot={"aggregations": most}))
    operations.request_refresh(rollups.stored(db), force=True)
    found = search_transform(db.databases, "rollup", {"aggs": most})
    assert found["aggregations"]["most"]["value"] == 4


def test_a_build_that_has_read_past_the_frontier_counts_no_row_twice(db, chain, monkeypatch):
    parent, child = chain
    operations.request_refresh(child)
    run = Build.run

    def killed_at_its_end(build, seconds):
        events.add(db, ("11:30", "a", 16))
        parent.catch_up()
        run(build, seconds)
        schedules.die()

    with monkeypatch.context() as patch, pytest.raises(schedules.Died):
        patch.setattr(Build, "run", killed_at_its_end)
        child.catch_up()
    with pytest.raises(TransformdError, match="still to be built"):
        answer(db)
    child.catch_up()
    assert answer(db) == (31, True)


def test_a_recount_by_erase_counts_no_row_twice(db, chain):
    parent, child = chain
    db.run("DELETE FROM ev WHERE k = 'b'")
    operations.erase(parent, {"k": "b"})
    with pytest.raises(TransformdError, match="still to be built"):
        answer(db)
    child.catch_up()
    assert answer(db) == (11, True)


def test_a_child_is_not_mixed_with_its_parents_new_filter(db, chain):
    db.run_once(events.hourly("triggers", source={"query": {"term": {"k": "a"}}}))
    with pytest.raises(TransformdError, match="has yet to follow"):
        answer(db)
    chain[1].catch_up()
    assert answer(db) == (11, True)


def test_a_child_that_lags_behind_the_purge_is_not_current(db):
    set_clock(db, "11:00")
    parent = schedules.started(db, events.hourly("triggers", source={"retention": "14h"}), *ROWS)
    db.run_once(rollups.child(settings={"align_checkpoints": True}))
    assert answer(db) == (7, True)
    set_clock(db, "15:00")
    assert answer(db) == (1, False)
    parent.catch_up(follow_clock=True)
    assert (answer(db), answer(db, "rollup")) == ((1, False), (7, True))


@pytest.mark.parametrize("change", ["RENAME v TO w", "DROP v", "ALTER v TYPE numeric"])
def test_a_changed_column_is_not_read(db, change):
    schedules.started(db, events.hourly("poll"), *ROWS)
    events.add(db, ("11:00", "a", 8))
    assert answer(db, "rollup") == (15, True)
    db.run(f"ALTER TABLE ev {change}")
    assert answer(db, "rollup") == (7, False)


def test_logged_changes_are_in_the_answer_or_it_is_not_current(db, chain):
    events.add(db, ("09:00", "a", 16), (None, "a", 32))
    db.run("UPDATE ev SET v = 0 WHERE v = 1; DELETE FROM ev WHERE v = 2")
    assert answer(db, "rollup") == (60, True)
    assert answer(db) == (60, True)
    chain[0].catch_up()
    assert answer(db) == (60, True)  # from the records that wait for the child
    db.run("TRUNCATE ev")
    assert answer(db, "rollup") == (60, False)


def test_changes_to_a_looked_up_table_are_in_the_answer_or_it_is_not_current(db):
    db.run(shop.TABLES)
    db.run_once(shop.daily("triggers", sync={"time": {"field": "orders.created_at"}}))

    def tea():
        body = {"query": {"term": {"product.category": "tea"}}}
        found = search_transform(db.databases, "rollup", body)
        return found["hits"]["total"]["value"], found["rollup"]["current"]

    assert tea() == (2, True)
    db.run("UPDATE products SET category = 'tea'")
    assert tea() == (3, True)
    db.run_once(shop.daily("triggers", sync={"time": {"field": "orders.created_at"}}))
    db.run("TRUNCATE products")
    assert tea() == (3, False)
