"""Where the frontier goes."""

from datetime import UTC, datetime

from tests.support import events
from tests.support.daemon import eventually
from tests.support.schedules import log_size, started, with_and_without
from transformd.changes import table, window
from transformd.time.instants import DAY, SECOND


@with_and_without
def test_a_feed_that_lags_the_clock_is_not_late(db, monkeypatch, capture, is_kept):
    if not is_kept:
        monkeypatch.setattr(table, "next_frontier", lambda history, *_, **__: history.now)
    config = events.hourly(capture, frequency="1h", sync={"sweep": "0%"})  # and so no hints
    transform = started(db, config, ("10:05", "a", 1))
    events.add(db, ("10:10", "a", 2))
    if capture == "triggers":
        assert log_size(db, transform) == (0 if is_kept else 1)
    transform.catch_up()
    assert events.totals(db) == {("10h", "a"): 3 if is_kept or capture == "triggers" else 1}


@with_and_without
def test_a_quiet_feed_finishes_its_last_bucket(db, monkeypatch, is_kept):
    monkeypatch.setattr(window, "LEAST_QUIET", 0 if is_kept else DAY)
    transform = started(db, events.hourly("poll"), ("10:05", "a", 1))
    began = transform.step().now
    eventually(lambda: transform.step().now > began + SECOND // 4)
    is_finished = db.status("rollup")["complete_until"] >= datetime(2025, 1, 1, 11, tzinfo=UTC)
    assert is_finished == is_kept
