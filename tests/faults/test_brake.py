"""The brake holds buckets whose rows look purged."""

import re

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.events import add, hourly
from tests.support.rollups import DAILY, between, child, health, is_exact, issues, stored
from transformd.engine.commands import operations
from transformd.engine.commands.verify import verify

WHOLE = [3000] * 8
PURGE = "DELETE FROM ev WHERE ts < '2025-01-05 02:00'"


def counts(db):
    return [n for (n,) in db.run("SELECT sum(doc_count) FROM rollup GROUP BY hour ORDER BY hour")]


@pytest.fixture
def config(db, capture):
    """3,000 rows on each of eight days, and a copy of them."""
    set_clock(db, "2025-01-08 12:00")
    db.run(f"""
        {events.TABLE};
        INSERT INTO ev (ts, k, v)
        SELECT '2025-01-01'::timestamptz + day * interval '1d' + n * interval '10s', n % 3, 1
        FROM generate_series(0, 7) day, generate_series(1, 3000) n;
        CREATE TABLE backup AS TABLE ev
    """)
    config = hourly(capture, pivot=DAILY)
    db.run_once(config)
    return config


def trip(db, config, purge=PURGE):
    db.run(purge)
    db.run_once(config)
    assert (counts(db), health(db)) == (WHOLE, "red")


def test_it_holds_while_younger_buckets_go_on_and_lifts_when_the_rows_return(db, config):
    trip(db, config)
    add(db, ("2025-01-07 10:00", "a", 1))
    step = db.run_once(config)
    operations.reset(stored(db))
    assert not (step.is_building or step.is_sweeping)
    assert counts(db) == [3000] * 6 + [3001, 3000]
    assert len(verify(stored(db)).differing) == 5
    db.run("INSERT INTO ev SELECT * FROM backup WHERE ts < '2025-01-05 02:00' AND id <> 1")
    db.run_once(config)
    assert (counts(db)[:2], health(db)) == ([2999, 3000], "green")
    assert is_exact(db)


def test_it_lifts_when_the_config_covers_the_purge(db, config):
    trip(db, config)
    db.run_once(events.merged(config, {"source": {"retention": "3d"}}))
    assert counts(db) == WHOLE
    assert "brake" not in issues(db)


def test_it_lifts_by_the_command_that_health_gives(db, config):
    trip(db, config)
    start, end = re.search(r"--from (\S+)Z --to (\S+)Z --force", issues(db)["brake"]).groups()
    operations.refresh(stored(db), between(start, end), force=True)
    db.run_once(config)
    assert (counts(db), health(db)) == ([2281, 3000, 3000, 3000], "green")


def test_truncate_trips_it_and_force_confirms(db, config):
    trip(db, config, "TRUNCATE ev")
    operations.refresh(stored(db), force=True)
    assert (counts(db), health(db)) == ([], "green")


def test_new_rows_are_not_the_old_ones_come_back(db, config):
    trip(db, config, "TRUNCATE ev")
    set_clock(db, "2025-01-08 14:00")
    trip(db, config, "INSERT INTO ev (ts, k, v) SELECT '2025-01-08 13:00', k, v FROM backup")


def test_batches_add_up_within_a_day(db, config):
    for day in range(2, 7):
        for end in (f"2025-01-{day - 1:02} 04:00", f"2025-01-{day:02}"):
            db.run("DELETE FROM ev WHERE ts < %s", [end])
            db.run_once(config)
    assert "but for up to 9,000 rows" in issues(db)["brake"]
    assert (counts(db), health(db)) == ([3000] * 5, "red")


def test_a_large_delete_that_spares_the_oldest_bucket_passes(db, config):
    db.run("DELETE FROM ev WHERE ts >= '2025-01-02'")
    db.run_once(config)
    assert (counts(db), health(db)) == ([3000], "green")


@pytest.mark.parametrize("capture", ["poll"])
def test_no_rebuild_takes_what_it_holds(db, config):
    trip(db, config)
    db.run_once(events.merged(config, {"source": {"where": "v > 0"}}))
    assert counts(db) == WHOLE
    assert "definition" in issues(db)


@pytest.mark.parametrize("capture", ["triggers"])
def test_aggregation_added_while_it_holds_is_filled_when_the_rows_return(db, config):
    trip(db, config)
    config = events.merged(config, {"pivot": {"aggregations": {"top": {"max": {"field": "v"}}}}})
    db.run_once(config)
    assert db.value("SELECT count(top) FROM rollup") == 9
    db.run("INSERT INTO ev SELECT * FROM backup WHERE ts < '2025-01-05 02:00'")
    db.run_once(config)
    assert db.value("SELECT count(top) FROM rollup") == 24


def test_a_change_of_meaning_does_not_follow_a_purge_that_no_run_has_seen(db, config):
    changed = events.merged(config, {"source": {"where": "v > 0"}})
    trip(db, changed)
    assert issues(db).keys() == {"brake", "definition"}
    operations.reset(stored(db), force=True)
    assert (counts(db), health(db)) == ([2281] + [3000] * 3, "green")


def test_children_are_yellow_for_as_long_as_it_holds(db, config):
    def healths():
        for each in (child(), child("daily", name="monthly", interval="1M")):
            db.run_once(each)
        return [health(db, name) for name in ("daily", "monthly")]

    assert healths() == ["green", "green"]
    trip(db, config)
    assert healths() == ["yellow", "yellow"]
    assert "transformd status" in issues(db)["parent"]
    db.run("INSERT INTO ev SELECT * FROM backup ON CONFLICT DO NOTHING")
    db.run_once(config)
    assert healths() == ["green", "green"]
