import json
import signal

import pytest

from tests.support.commands import invoke
from tests.support.daemon import Daemon, eventually
from tests.support.events import TABLE, add, hourly, totals
from tests.support.rollups import child
from transformd.engine.commands import operations


def rarely(name="rollup", **changes):
    """Whatever it does after its first steps, it does not do because it is time to poll."""
    return hourly("triggers", id=name, frequency="3650d", **changes)


@pytest.mark.parametrize(
    ("capture", "stop"), [("poll", signal.SIGINT), ("triggers", signal.SIGTERM)]
)
def test_follows_the_table_and_stops_cleanly(db, tmp_path, capture, stop):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    with Daemon(db.url, tmp_path, {"rollup": hourly(capture)}) as daemon:
        eventually(lambda: totals(db) == {("10h", "a"): 1})
        add(db, ("10:10", "a", 2), ("08:10", "b", 4))
        daemon.catch_up(sweep=capture == "poll")
        assert totals(db) == {("10h", "a"): 3, ("08h", "b"): 4}
        stats = daemon.stats()
        assert (stats["state"], stats["health"]["status"]) == ("started", "green")
        assert (stats["lag_seconds"], stats.get("lag_doubt")) == (0, None)
        assert daemon.stop(stop) == 0
    assert "rollup: build" in daemon.log
    assert "ERROR" not in daemon.log


def test_stop_lasts_across_restarts_and_commands_are_noticed(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    with Daemon(db.url, tmp_path, {"rollup": rarely()}) as daemon:
        daemon.catch_up()
        daemon.post("_stop")
        assert daemon.stats()["state"] == "stopped"
    add(db, ("10:10", "a", 2))
    with Daemon(db.url, tmp_path) as daemon:
        assert daemon.http.post("/_transform/rollup/_schedule_now?wait=true").status_code == 409
        assert totals(db) == {("10h", "a"): 1}
        assert eventually(lambda: daemon.stats()["lag_seconds"]) > 0
        operations.set_stopped(db.databases, "rollup", stopped=False)
        eventually(lambda: totals(db) == {("10h", "a"): 3})

        operations.delete(db.databases, "rollup", drop_dest=True)
        eventually(lambda: "has been deleted" in daemon.log)
        assert daemon.http.get("/_transform/_stats").json() == {"count": 0, "transforms": []}
        assert db.value("SELECT count(*) FROM transformd.status") == 0
        daemon.reload()
        eventually(lambda: totals(db) == {("10h", "a"): 3})


def test_a_batch_is_built_when_first_seen_and_on_start(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    with Daemon(db.url, tmp_path, {"rollup": hourly("poll", sync=None)}) as daemon:
        eventually(lambda: daemon.stats()["state"] == "stopped")
        add(db, ("10:10", "a", 2))
        daemon.catch_up()
        assert totals(db) == {("10h", "a"): 1}
        daemon.post("_start")
        eventually(lambda: totals(db) == {("10h", "a"): 3})


def test_a_chain_follows_its_parent_at_once(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    configs = {
        "a_monthly": child("b_daily", name="a_monthly", interval="1M", frequency="3650d"),
        "b_daily": child(name="b_daily", frequency="3650d"),
        "rollup": rarely(),
    }
    with Daemon(db.url, tmp_path, configs) as daemon:
        eventually(lambda: totals(db, "a_monthly") == {("00h", "a"): 1})
        for total, asked in enumerate(configs, start=2):
            add(db, ("09:00", "a", 1))
            daemon.catch_up(asked)
            assert totals(db, "a_monthly") == {("00h", "a"): total}
        add(db, ("09:00", "a", 10))
        daemon.post("_schedule_now")
        eventually(lambda: totals(db, "a_monthly") == {("00h", "a"): 14})
    assert "ERROR" not in daemon.log


def test_waiting_covers_what_was_committed_while_other_steps_run(db, tmp_path):
    db.run(TABLE)
    with Daemon(db.url, tmp_path, {"rollup": hourly("triggers")}) as daemon:
        for total in range(1, 41):
            daemon.post("_schedule_now")
            add(db, ("10:05", "a", 1))
            checkpoint = daemon.catch_up()["checkpoint"]
            assert totals(db) == {("10h", "a"): total}
            assert daemon.stats()["checkpointing"]["last"]["checkpoint"] >= checkpoint


def test_json_logs_have_a_line_for_each_run_that_did_work(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    configs = {"rollup": hourly("triggers")}
    with Daemon(db.url, tmp_path, configs, arguments=["--log-format", "json"]) as daemon:
        daemon.catch_up()
        add(db, ("09:00", "b", 2))
        daemon.catch_up()
        polls = daemon.stats()["stats"]["trigger_count"]
        eventually(lambda: daemon.stats()["stats"]["trigger_count"] > polls + 2)
        daemon.stop()
    lines = [json.loads(line) for line in daemon.log.splitlines()]
    logged = [(line["kind"], line["documents_indexed"]) for line in lines if "kind" in line]
    runs = json.loads(invoke("-d", db.url, "runs", "rollup", "--json").out)["runs"]
    assert logged == [(run["kind"], run["documents_indexed"]) for run in reversed(runs)]
    assert sum(written for _, written in logged) == 2


@pytest.mark.wide
def test_many_transforms_share_a_few_connections(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    configs = {f"r{n}": hourly("poll", id=f"r{n}", frequency="500ms") for n in range(24)}
    ours = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'transformd' AND datname = %s"
    with Daemon(db.url, tmp_path, configs) as daemon:
        eventually(lambda: all(totals(db, name) == {("10h", "a"): 1} for name in configs))
        eventually(lambda: daemon.stats("r23")["stats"]["trigger_count"] > 5)
        assert db.value(ours, [db.name]) <= 10
