"""With triggers and an `updated_at`, an updated row leaves by the log and returns by a window."""

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.events import add, hourly, totals
from tests.support.rollups import instant, issues, statistic
from transformd.engine.commands import operations

UPDATE = "UPDATE ev SET v = 10, updated_at = now() WHERE v = 1"


def running(db, retention, delay="0s", **changes):
    """It is 12:30, and the hour from 10:00 has two rows."""
    set_clock(db, "12:30")
    db.run(events.TABLE)
    db.run("ALTER TABLE ev ADD updated_at timestamptz DEFAULT '2025-01-01 11:00'")
    db.run("CREATE INDEX ON ev (updated_at)")
    add(db, ("10:05", "a", 1), ("10:10", "a", 2))
    sync = {"time": {"field": "updated_at", "delay": delay}}
    transform = db.transform(
        hourly("triggers", source={"retention": retention}, sync=sync, **changes)
    )
    operations.run_once(transform)
    return transform


@pytest.mark.parametrize("is_aligned", [False, True])
def test_seal_counts_a_row_that_was_updated_within_the_delay(db, is_aligned):
    transform = running(db, "forever", "5m", settings={"align_checkpoints": is_aligned})
    db.run(UPDATE)
    assert operations.seal(transform, instant("11:00")) == instant("11:00")
    assert totals(db) == {("10h", "a"): 12}
    set_clock(db, "13:30")
    operations.run_once(transform)
    assert (totals(db), issues(db)) == ({("10h", "a"): 12}, {})
    db.run("INSERT INTO ev (ts, k, v, updated_at) VALUES ('2025-01-01 10:15', 'a', 4, now())")
    set_clock(db, "14:30")
    operations.run_once(transform)
    assert statistic(db, "documents_too_late") == 1


def test_bucket_that_ages_keeps_a_row_that_was_updated_within_the_delay(db):
    transform = running(db, "3h", "5m")
    set_clock(db, "12:59")
    db.run(UPDATE)
    for time in ("12:59:30", "13:01", "13:10"):
        set_clock(db, time)
        operations.run_once(transform)
    assert (totals(db), issues(db)) == ({("10h", "a"): 12}, {})


def test_first_build_reads_such_a_row_before_it_seals(db):
    set_clock(db, "12:30")
    db.run(f"{events.TABLE}; ALTER TABLE ev ADD updated_at timestamptz DEFAULT now()")
    add(db, ("02:05", "a", 1))
    sync = {"time": {"field": "updated_at", "delay": "5m"}}
    db.run_once(hourly("triggers", source={"retention": "3h"}, sync=sync))
    assert totals(db) == {("02h", "a"): 1}


@pytest.mark.parametrize(
    ("updated_at", "is_purged", "total"),
    [("12:45", False, 12), ("12:45", True, 3), ("13:15", False, 3), ("13:15", True, 3)],
)
def test_bucket_ages_while_the_daemon_is_down(db, updated_at, is_purged, total):
    transform = running(db, "3h")
    set_clock(db, updated_at)
    db.run(UPDATE)
    set_clock(db, "13:30")
    db.run(f"DELETE FROM ev WHERE {is_purged}")
    operations.run_once(transform)
    assert totals(db) == {("10h", "a"): total}
    assert ("missed_check" in issues(db)) == (total == 3)


def test_row_that_is_purged_before_a_window_reaches_it_shows_in_health(db):
    transform = running(db, "3h")
    db.run("INSERT INTO ev (ts, k, v, updated_at) VALUES ('2025-01-01 10:15', 'a', 4, now())")
    set_clock(db, "13:30")
    db.run("DELETE FROM ev")
    operations.run_once(transform)
    assert (totals(db), list(issues(db))) == ({("10h", "a"): 3}, ["missed_check"])
