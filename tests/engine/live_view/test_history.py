"""Sealing, expiry and the brake hold in the live view before a checkpoint has recorded them."""

import random

import psycopg
import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.live import assert_foresees, live
from tests.support.rollups import DAILY, health, instant, started
from transformd.engine.commands import operations
from transformd.engine.deploy.live_view.chain import stage_of
from transformd.engine.deploy.live_view.function import plpgsql
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.store.progress import serialize
from transformd.time.instants import DAY, EARLIEST, HOUR, to_sql_text
from transformd.time.ranges import Ranges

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


def test_its_history_is_the_daemons(db):
    set_clock(db, "2025-03-25 12:00")  # some days before the clocks change
    db.run(events.TABLE)
    berlin = {"date_histogram": {"calendar_interval": "1d", "time_zone": "Europe/Berlin"}}
    policy = {"time": {"field": "hour", "max_age": "9d"}}
    config = live(source={"retention": "3d"}, retention_policy=policy)
    compiled = db.transform(
        events.merged(config, {"pivot": {"group_by": {"hour": berlin}}})
    ).compiled()
    with db.databases.default.transaction() as session:
        history_in_sql = stage_of(session, compiled).history()
    chance, floor = random.Random(1), compiled.plan.bucketing.rounding.floor

    def time():
        return instant("2025-03-25 12:00") + chance.randrange(10 * 24) * HOUR

    def edge():
        return chance.choice([EARLIEST, floor(time() - 5 * DAY), floor(time() - 5 * DAY)])

    for _ in range(25):
        now, progress = time(), Progress()
        progress.sealing.sealed_before, progress.sealing.dropped_before = edge(), edge()
        progress.sealing.former_retention = chance.choice([None, (edge(), DAY)])
        progress.brake.held = Ranges.between(edge(), edge())
        # To force a bucket is to release it.
        progress.backfill.forced = Ranges.between(edge(), edge()) - progress.brake.held
        history = History(compiled.plan, progress, now)
        wanted = {name: getattr(history, name).to_sql_text() for name in ("sealed", "overdue")}
        wanted["followed"] = history.live.to_sql_text()
        wanted["aged_before"] = to_sql_text(history.aged_before)
        wanted["dropped_before"] = to_sql_text(history.expired_before)
        given = f"_live.now := '{to_sql_text(now)}'; _live.progress := '{serialize(progress)}';"
        checks = (f"ASSERT _live.{name} = '{value}', '{name}';" for name, value in wanted.items())
        db.run(f"DO $$\n{plpgsql([given, history_in_sql, *checks])}$$")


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


def test_its_brake_agrees_with_the_daemons_or_raises_an_error(db, month):
    # From which day to which, what share of the rows, and whether only the daemon can judge that.
    for start, end, percent, is_doubtful in [
        (18, 24, 5, False),
        (1, 13, 100, True),
        (0, 0.5, 100, False),  # before what is held
        (13, 14.5, 100, False),  # after it
        (27, 30, 60, False),
    ]:
        days = f"extract(epoch FROM ts - '2025-01-01') / 86400 <@ numrange({start}, {end})"
        db.run(f"DELETE FROM ev WHERE {days} AND id % 100 < {percent}")
        if is_doubtful:
            with pytest.raises(psycopg.Error, match="may have been a purge"):
                db.run("TABLE live")
            month.catch_up()
        assert_foresees(db, month)
    assert health(db) == "red"
