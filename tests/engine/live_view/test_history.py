"""Sealing, expiry and the brake hold in the live view before a checkpoint has recorded them."""

import psycopg
import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.live import assert_foresees, live
from tests.support.rollups import DAILY, health, instant, started
from transformd.engine.commands import operations

MOST = {"pivot": {"aggregations": {"most": {"max": {"field": "v"}}}}}
HOURLY_ROWS = """
    INSERT INTO ev (ts, k, v)
    SELECT timestamptz '2025-01-01' + n * interval '20 minutes', n % 2, n FROM generate_series(0, 431) n
"""


@pytest.mark.parametrize(
    ("purge", "changes"),
    [
        ("DELETE FROM ev WHERE ts < now() - interval '3 days'", {}),
        (
            "DELETE FROM ev WHERE ts < now() - interval '3 days'",
            {"sync": {"time": {"field": "at"}}},
        ),
        (
            "DELETE FROM ev WHERE ts < now() - interval '3 days'; CREATE INDEX ON ev (v); TRUNCATE ev",
            {},
        ),
    ],
)
def test_aged_buckets_outlive_a_purge(db, purge, changes):
    set_clock(db, "2025-01-05 00:10")
    db.run(f"{events.TABLE}; ALTER TABLE ev ADD at timestamptz DEFAULT now(); {HOURLY_ROWS}")
    db.run("DELETE FROM ev WHERE ts > now()")
    transform = db.transform(events.merged(live(source={"retention": "3d"}, **MOST), changes))
    transform.catch_up()
    db.run("UPDATE ev SET v = v - 5, at = now() WHERE id % 3 = 0")  # in time for most buckets
    set_clock(db, "2025-01-06 05:30")
    db.run("UPDATE ev SET v = v + 1000, at = now() WHERE id % 7 = 0")
    events.add(db, ("2025-01-02 10:05", "late", 1), ("2025-01-06 05:00", "new", 1))
    db.run(purge)
    shown = events.totals(db, "live")
    assert shown["00h", "0"] == 2
    assert ("2025-01-02 10h", "0") in shown
    assert_foresees(db, transform)


def test_sealed_buckets_keep_their_values_until_they_are_forced(db):
    transform = db.transform(started(db, live(), ("10:05", "a", 1), ("11:05", "a", 2)))
    operations.seal(transform, instant("11:00"))
    db.run("UPDATE ev SET v = v * 10")
    assert events.totals(db, "live") == {("10h", "a"): 1, ("11h", "a"): 20}
    operations.request_refresh(transform, force=True)
    assert events.totals(db, "live") == {("10h", "a"): 10, ("11h", "a"): 20}


def test_a_column_that_was_added_after_a_purge_stays_null_there(db):
    transform = db.transform(
        started(db, live(), ("10:05", "a", 1), ("11:05", "a", 2), ("12:05", "a", 4))
    )
    operations.seal(transform, instant("12:00"))
    db.run("DELETE FROM ev WHERE v = 1")
    db.run_once(live(**MOST))
    events.add(db, ("12:06", "a", 8))
    assert db.run("SELECT total, most FROM live ORDER BY hour") == [(1, None), (2, 2), (12, 8)]


def test_expired_rows_go_at_once(db, capture):
    set_clock(db, "12:30")
    db.run(events.TABLE)
    events.add(db, ("10:05", "a", 1), ("12:05", "a", 2))
    transform = db.transform(
        live(capture, retention_policy={"time": {"field": "hour", "max_age": "3h"}})
    )
    transform.catch_up()
    set_clock(db, "13:30")
    assert events.totals(db, "live") == {("12h", "a"): 2}
    events.add(db, ("10:10", "b", 4), ("13:10", "a", 8))
    assert events.totals(db, "live") == {("12h", "a"): 2, ("13h", "a"): 8}


def test_it_does_not_guess_ages_that_it_was_not_given(db):
    set_clock(db, "12:30")
    db.run(events.TABLE)
    transform = db.transform(live(source={"retention": "3d"}))
    transform.catch_up()
    set_clock(db, "2025-06-01 00:00")
    with pytest.raises(psycopg.Error, match="has not run for months"):
        db.run("TABLE live")
    transform.step()
    assert db.run("TABLE live") == []


@pytest.fixture
def month(db):
    """A thousand rows a day, under no `source.retention`."""
    db.run(events.TABLE)
    db.run("""
        INSERT INTO ev (ts, k, v) SELECT timestamptz '2025-01-01' + n * interval '86.4 seconds', n % 3, 1
        FROM generate_series(0, 29999) n
    """)
    transform = db.transform(live(pivot=DAILY))
    transform.catch_up()
    return transform


def test_the_brake_holds_a_purge_and_follows_other_deletes(db, month):
    def counted():
        return db.value("SELECT sum(doc_count) FROM live")

    with db.connection.transaction(force_rollback=True):
        db.run("TRUNCATE ev")
        assert counted() == 30_000
    with db.connection.transaction(force_rollback=True):
        db.run("DELETE FROM ev WHERE id % 2 = 0")
        assert counted() == 15_000
    with db.connection.transaction(force_rollback=True):
        db.run("DELETE FROM ev WHERE ts < '2025-01-04'")
        assert counted() == 27_000
    with db.connection.transaction(force_rollback=True):
        db.run("DELETE FROM ev WHERE ts < '2025-01-20' AND k <> '0'")
        with pytest.raises(psycopg.Error, match="may have been a purge"):
            counted()
    db.run("DELETE FROM ev WHERE ts < '2025-01-13 12:00'")
    events.add(db, ("2025-01-25 10:00", "late", 1))
    assert counted() == 30_001
    assert_foresees(db, month)
    assert health(db) == "red"
    db.run("DELETE FROM ev WHERE ts < '2025-01-15 12:00'")
    assert counted() == 30_001
    assert_foresees(db, month)
