"""Sealed buckets outlive their rows, however those go."""

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.events import add, hourly, totals
from tests.support.rollups import (
    DAILY,
    between,
    child,
    health,
    instant,
    is_exact,
    issues,
    moment,
    started,
    statistic,
    stored,
)
from transformd.engine.commands import operations
from transformd.errors import Invalid

DAYS = [f"2025-01-{day:02}" for day in range(1, 11)]
BY_DAY = "CREATE TABLE ev (id bigint, ts timestamptz, k text, v int) PARTITION BY RANGE (ts)"


def kept_for(capture, age, **changes):
    return events.merged(hourly(capture, pivot=DAILY, source={"retention": age}), changes)


def sums(db):
    return [
        total for (total,) in db.run("SELECT sum(total) FROM rollup GROUP BY hour ORDER BY hour")
    ]


@pytest.fixture
def ten_days(db):
    """2,400 rows and a partition for each day. It is noon on the tenth."""
    set_clock(db, "2025-01-10 12:00")
    db.run(f"{BY_DAY}; CREATE INDEX ON ev (ts)")
    for number, day in enumerate(DAYS, 1):
        bounds = f"FROM ('{day}') TO ('2025-01-{number + 1:02}')"
        db.run(f"CREATE TABLE ev_{number} PARTITION OF ev FOR VALUES {bounds}")
        rows = "SELECT n, %s::timestamptz + n * interval '10s', n %% 3, 1 FROM generate_series(1, 2400) n"
        db.run(f"INSERT INTO ev {rows}", [day])


PURGES = {
    "one delete": ["DELETE FROM ev WHERE ts < '2025-01-07 03:00'"],
    "batches": [f"DELETE FROM ev WHERE ts < '2025-01-07 03:00' AND k = '{k}'" for k in "201"],
    "newest first": [f"DELETE FROM ev_{day}" for day in (6, 4, 5, 1, 3, 2)],
    "truncate": ["TRUNCATE ev_1, ev_2, ev_3", "TRUNCATE ev_4, ev_5, ev_6"],
    "partitions": ["DROP TABLE ev_1, ev_2, ev_3", "ALTER TABLE ev DETACH PARTITION ev_4"],
}


@pytest.mark.usefixtures("ten_days")
@pytest.mark.parametrize("purge", PURGES)
def test_purge_leaves_sealed_buckets(db, capture, purge):
    config = kept_for(capture, "3d")
    db.run_once(config)
    assert db.status("rollup")["sealed_before"] == moment("2025-01-08")
    for statement in PURGES[purge]:
        db.run(statement)
        db.run_once(config)
    db.run("DELETE FROM ev_9 WHERE id <= 400")
    db.run_once(config)
    assert sums(db) == [2400] * 8 + [2000, 2400]
    assert issues(db) == {}
    assert is_exact(db)


@pytest.mark.usefixtures("ten_days")
@pytest.mark.parametrize("purge", ["one delete", "batches", "truncate"])
def test_purge_while_the_daemon_was_down(db, capture, purge):
    config = kept_for(capture, "10d")
    db.run_once(config)
    add(db, ("2025-01-07 20:00", "late", 5), ("2025-01-09 20:00", "late", 7))
    set_clock(db, "2025-01-17 12:00")
    for statement in PURGES[purge]:
        db.run(statement)
    db.run_once(config)
    assert sums(db)[:6] + sums(db)[7:] == [2400] * 7 + [2407, 2400]
    assert sums(db)[6] >= 2400
    assert db.status("rollup")["sealed_before"] == moment("2025-01-08")
    assert "brake" not in issues(db)
    assert "missed_check" in issues(db) or capture == "triggers"


def test_change_made_in_time_counts_though_it_is_read_after_the_bucket_aged(db):
    set_clock(db, "2025-01-02 12:00")
    config = started(db, kept_for("triggers", "2d"), ("10:05", "a", 1), ("10:10", "a", 2))
    db.run("DELETE FROM ev WHERE v = 2")
    add(db, ("10:15", "a", 4))
    set_clock(db, "2025-01-09")
    db.run("DELETE FROM ev")
    db.run_once(config)
    assert (sums(db), statistic(db, "documents_too_late")) == ([5], 0)


def test_polling_checks_a_bucket_just_before_it_ages_out(db):
    set_clock(db, "2025-01-02 12:00")
    config = started(db, kept_for("poll", "2d", sync={"sweep": "0%"}), ("10:05", "a", 1))
    add(db, ("10:10", "a", 2))
    for time in ("2025-01-02 23:59:30", "2025-01-03 00:00:30"):
        set_clock(db, time)
        db.transform(config).catch_up()
    assert (sums(db), issues(db)) == ([3], {})
    assert db.status("rollup")["sealed_before"] == moment("2025-01-02")


def test_missed_last_check_is_yellow_for_a_day_and_still_adds_what_it_can(db):
    set_clock(db, "2025-01-02 12:00")
    config = started(db, kept_for("poll", "2d"), ("10:05", "a", 1))
    add(db, ("10:10", "a", 2))
    set_clock(db, "2025-01-03 06:00")
    db.run_once(config)
    assert (sums(db), health(db), list(issues(db))) == ([3], "yellow", ["missed_check"])
    set_clock(db, "2025-01-04 07:00")
    assert health(db) == "green"


def test_only_force_overwrites_a_sealed_bucket(db, capture):
    rows = ("06:00", "a", 1), ("18:00", "a", 2), ("2025-01-02 06:00", "a", 4)
    config = started(db, kept_for(capture, "30d"), *rows)
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 12:00'")
    add(db, ("07:00", "b", 5))
    db.run_once(config)
    _, skipped = operations.refresh(stored(db), between("00:00", "12:00"))
    operations.reset(stored(db))
    assert totals(db) == {("00h", "a"): 3, ("2025-01-02 00h", "a"): 4}
    assert skipped == between("00:00", "2025-01-02")
    assert (statistic(db, "documents_too_late"), health(db)) == (1, "yellow")

    db.run("DELETE FROM ev WHERE v = 4")
    operations.refresh(stored(db), between("00:00", "12:00"), force=True)
    assert totals(db) == {("00h", "a"): 2, ("00h", "b"): 5, ("2025-01-02 00h", "a"): 4}
    db.run("DELETE FROM ev WHERE v = 5")
    db.run_once(config)
    assert sums(db) == [7, 4]
    operations.reset(stored(db), force=True)
    assert totals(db) == {("00h", "a"): 2}


def test_too_late_counts_inserts_and_updates_but_no_deletes(db):
    set_clock(db, "2025-01-10")
    rows = ("10:05", "a", 1), ("10:10", "a", 2), ("2025-01-09 10:00", "a", 4)
    config = started(db, kept_for("triggers", "3d"), *rows)
    db.run("DELETE FROM ev WHERE v = 1")
    db.run_once(config)
    assert health(db) == "green"
    db.run("UPDATE ev SET v = 20 WHERE v = 2; UPDATE ev SET ts = '2025-01-02' WHERE v = 4")
    db.run_once(config)
    assert (statistic(db, "documents_too_late"), sums(db), health(db)) == (2, [3], "yellow")
    set_clock(db, "2025-01-11 01:00")
    assert health(db) == "green"


def test_big_copy_into_sealed_buckets_is_too_late(db):
    config = started(db, kept_for("triggers", "3d"), ("10:05", "a", 1))
    with db.connection.cursor().copy("COPY ev (ts, k, v) FROM STDIN") as copy:
        copy.write("2025-01-01 11:00Z\ta\t1\n" * 12_000)
    db.run_once(config)
    assert (sums(db), health(db)) == ([1], "yellow")
    assert 10_000 < statistic(db, "documents_too_late") <= 12_000  # the gate stops counting


def test_seal_brings_a_period_up_to_date_and_closes_it(db, capture):
    config = started(db, hourly(capture), ("10:05", "a", 1), ("11:05", "a", 2))
    add(db, ("10:10", "a", 4))
    assert operations.seal(stored(db), instant("11:30")) == instant("11:00")
    assert operations.seal(stored(db), instant("09:00")) == instant("11:00")
    db.run("UPDATE ev SET v = 100")
    db.run_once(config)
    assert totals(db) == {("10h", "a"): 5, ("11h", "a"): 100}
    assert db.status("rollup")["sealed_before"] == moment("11:00")


def test_seal_of_a_child_brings_its_parent_up_to_date(db, capture):
    started(db, hourly(capture), ("10:05", "a", 1))
    db.run_once(child())
    add(db, ("10:10", "a", 2))
    assert operations.seal(stored(db, "daily"), instant("2025-01-02")) == instant("2025-01-02")
    assert totals(db, "daily") == {("00h", "a"): 3}


def test_what_cannot_be_sealed(db):
    set_clock(db, "11:30")
    started(db, hourly("poll"), ("10:05", "a", 1))
    with pytest.raises(Invalid, match="latest that can be sealed is 2025-01-01T11:00"):
        operations.seal(stored(db), instant("12:00"))
    db.run_once(hourly("poll", id="flat", pivot={"group_by": {"hour": None}}))
    with pytest.raises(Invalid, match="no date_histogram"):
        operations.seal(stored(db, "flat"), instant("11:00"))
    assert db.status("rollup")["sealed_before"] is None


def test_rows_with_no_time_are_never_sealed(db, capture):
    config = started(db, kept_for(capture, "3d"), (None, "a", 1), ("10:05", "a", 2))
    db.run("UPDATE ev SET v = 10 WHERE ts IS NULL")
    db.run_once(config)
    assert totals(db) == {(None, "a"): 10, ("00h", "a"): 2}


def test_longer_retention_unseals_nothing(db, capture):
    started(db, kept_for(capture, "3d"), ("10:05", "a", 1))
    db.run("DELETE FROM ev")
    db.run_once(kept_for(capture, "forever"))
    assert sums(db) == [1]


def test_batch_transform_keeps_sealed_buckets(db):
    set_clock(db, "2025-01-10")
    config = kept_for("poll", "3d", sync=None)
    started(
        db, config, ("10:05", "a", 1), ("2025-01-09 10:00", "a", 2), ("2025-01-09 11:00", "a", 4)
    )
    db.run("DELETE FROM ev WHERE v < 4")
    db.run_once(config)
    assert sums(db) == [1, 4]
    set_clock(db, "2025-01-20")
    db.run("DELETE FROM ev")
    db.run_once(config)
    assert sums(db) == [1, 4]


@pytest.mark.usefixtures("ten_days")
@pytest.mark.parametrize("longer", ["30d", "forever"])
def test_longer_retention_keeps_what_aged_while_the_daemon_was_down(db, capture, longer):
    db.run_once(kept_for(capture, "3d"))
    set_clock(db, "2025-01-12 12:00")
    db.run("DELETE FROM ev WHERE ts < '2025-01-09 03:00'")
    db.run_once(kept_for(capture, longer))
    assert sums(db) == [2400] * 10
    assert db.status("rollup")["sealed_before"] == moment("2025-01-10")
    set_clock(db, "2025-01-20 12:00")
    db.run("DELETE FROM ev_10 WHERE id <= 400")
    db.run_once(kept_for(capture, longer))
    assert sums(db) == [2400] * 9 + [2000]


def test_added_time_shift_is_null_where_it_looks_back_at_sealed_buckets(db):
    rows = [(f"2025-01-0{day} 10:00", "a", day) for day in (1, 2, 3)]
    config = started(db, hourly("triggers"), *rows)
    operations.seal(stored(db), instant("12:00"))
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 11:00'")
    added = {
        "before": {"time_shift": {"field": "ts", "shift": "-1d"}},
        "top": {"max": {"field": "v"}},
    }
    db.run_once(events.merged(config, {"pivot": {"aggregations": added}}))
    shown = "SELECT before, top FROM rollup ORDER BY hour"
    assert db.run(shown) == [(None, None), (None, 2), (1, 3)]
    events.add(db, rows[0])
    operations.refresh(stored(db), between("00:00", "12:00"), force=True)
    assert db.run(shown) == [(0, 1), (1, 2), (1, 3)]
