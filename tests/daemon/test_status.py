"""State, health and lag, when no daemon runs."""

import json

import pytest

from tests.support.clock import set_clock
from tests.support.commands import invoke
from tests.support.events import TABLE, add, hourly
from tests.support.rollups import child, instant, started, stored
from tests.support.wire import Wire
from transformd.engine.monitoring import status
from transformd.errors import Invalid, NotFound


def stats(db, transform_id="rollup"):
    (found,) = status.read(db.databases, transform_id)
    return found.document()


def lag_in_minutes(db, transform_id="rollup"):
    return round(stats(db, transform_id)["lag_seconds"] / 60)


def test_the_document_has_elasticsearchs_shape_and_our_figures(db, capture):
    set_clock(db, "12:30")
    started(db, hourly(capture), ("10:05", "a", 1), ("12:10", "b", 2))
    found = stats(db)
    assert (found["state"], found["health"]) == ("started", {"status": "green", "issues": []})
    assert (found["complete_until"], found["sealed_before"]) == ("2025-01-01T12:10:00Z", None)
    assert found["verified_at"].startswith("2025-01-01T12:3")
    assert (found["stats"]["documents_processed"], found["stats"]["documents_indexed"]) == (2, 2)
    assert found["stats"]["trigger_count"] > 0
    last = found["checkpointing"]["last"]
    assert last["time_upper_bound_millis"] == instant("12:10") // 1000 + 1
    assert 0 <= last["timestamp_millis"] - instant("12:30") // 1000 < 60_000


def test_a_quiet_source_has_no_lag_and_a_waiting_row_has(db, capture):
    set_clock(db, "11:00")
    config = started(db, hourly(capture, sync={"time": {"delay": "10m"}}), ("10:05", "a", 1))
    set_clock(db, "15:00")
    add(db, ("14:55", "a", 1))  # not due yet
    assert stats(db)["lag_seconds"] == 0
    add(db, ("14:20", "a", 1), ("14:40", "a", 1))
    assert lag_in_minutes(db) == 30
    assert stats(db)["checkpointing"]["operations_behind"] == 2
    assert [issue["type"] for issue in stats(db)["health"]["issues"]] == ["stalled"]
    db.run_once(config)
    assert (stats(db)["lag_seconds"], stats(db)["health"]["status"]) == (0, "green")


def test_a_logged_change_waits_from_when_it_was_made(db):
    started(db, hourly("triggers"), ("10:05", "a", 1))
    db.run("UPDATE ev SET v = 2")
    assert 0 < stats(db)["lag_seconds"] < 60
    assert stats(db)["checkpointing"]["operations_behind"] == 1


def test_rows_of_an_open_bucket_do_not_wait_when_checkpoints_are_aligned(db):
    set_clock(db, "10:50")
    started(db, hourly("poll", settings={"align_checkpoints": True}), ("10:05", "a", 1))
    assert lag_in_minutes(db) == 0
    set_clock(db, "11:20")
    assert lag_in_minutes(db) == 20


def test_a_child_lags_with_its_parent_and_behind_it(db):
    set_clock(db, "11:00")
    config = started(db, hourly("poll"), ("10:05", "a", 1))
    db.run_once(child())
    assert lag_in_minutes(db, "daily") == 0
    set_clock(db, "12:00")
    add(db, ("11:15", "a", 1))
    assert lag_in_minutes(db, "daily") == 45
    db.run_once(config)
    set_clock(db, "12:10")
    assert (lag_in_minutes(db), lag_in_minutes(db, "daily")) == (0, 10)


def test_a_build_shows_its_progress(db):
    db.run(TABLE)
    db.run(
        "INSERT INTO ev (ts) SELECT generate_series('2024-01-01'::timestamptz, '2025-01-01', '20 min')"
    )
    seen = []
    db.transform(hourly("poll")).catch_up(watcher=lambda _: seen.append(stats(db)))
    shares = [
        one["checkpointing"]["next"]["checkpoint_progress"]["percent_complete"] for one in seen
    ]
    assert (min(shares), max(shares)) == (0, 100)
    assert {one["state"] for one in seen} == {"indexing"}
    assert seen[0]["lag_seconds"] > 365 * 86400
    assert "next" not in stats(db)["checkpointing"]


def test_a_source_that_does_not_tell_gives_an_upper_bound(db):
    set_clock(db, "11:00")
    started(db, hourly("poll"), ("10:05", "a", 1))
    set_clock(db, "11:07")
    db.connect(autocommit=False).execute("LOCK ev")
    assert "lock" in stats(db)["lag_doubt"]
    assert lag_in_minutes(db) == 7


def test_a_destination_elsewhere_is_found_even_if_it_is_down(db, other_db, monkeypatch):
    with Wire(other_db) as wire:
        monkeypatch.setenv("WAREHOUSE", wire.url)
        started(db, hourly("triggers", dest={"url": "${WAREHOUSE}"}), ("10:05", "a", 1))
        db.run_once(hourly("poll", id="near"))
        add(db, ("09:00", "a", 1))
        assert stats(db)["checkpointing"]["operations_behind"] == 1
        wire.mode = "cut"
        found = status.read(db.databases)
    assert [(one.id, one.health) for one in found] == [("near", "green"), ("rollup", "red")]


def test_an_empty_database_is_left_alone(db):
    assert status.read(db.databases) == []
    with pytest.raises(NotFound, match="transformd run"):
        stats(db)
    assert db.value("SELECT to_regnamespace('transformd')") is None


def test_the_commands(db):
    set_clock(db, "11:00")
    started(db, hourly("poll"), ("10:05", "a", 1))
    set_clock(db, "12:00")
    fine = invoke("-d", db.url, "status", "--max-lag", "5m")
    assert (fine.status, fine.out.split("\n")[1][:23]) == (0, "rollup\tstarted\tgreen\t0s")
    add(db, ("11:30", "a", 1))
    late = invoke("-d", db.url, "status", "rollup", "--json", "--max-lag", "5m")
    assert (late.status, json.loads(late.out)["count"]) == (1, 1)
    assert "the lag of 30m is over 5m" in late.err
    unknown = invoke("-d", db.url, "status", "rolup")
    assert (unknown.status, 'did you mean "rollup"' in unknown.err) == (2, True)

    db.run("ALTER TABLE ev DROP v")
    with pytest.raises(Invalid, match='no column "v"'):
        stored(db).step()
    red, runs = invoke("-d", db.url, "status"), invoke("-d", db.url, "runs", "rollup")
    assert (red.status, runs.status) == (1, 0)
    assert 'no column "v"' in red.out
    assert "\tfailure\t" in runs.out.split("\n")[1]
