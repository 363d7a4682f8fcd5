"""The view `transformd.status` alone tells whether a daemon is at work."""

import signal

from tests.support.clock import set_clock
from tests.support.commands import invoke
from tests.support.daemon import Daemon, eventually
from tests.support.events import TABLE, add, hourly
from tests.support.rollups import child, health, moment
from transformd.engine.commands import operations
from transformd.engine.monitoring import status


def healths(db):
    in_view = dict(db.run("SELECT id, health FROM transformd.status"))
    assert in_view == {one.id: one.health for one in status.read(db.databases)}
    return in_view


def versions(db):
    """Of every row that idling might write."""
    tables = ("progress", "issues", "runs", "definitions", "remote_destinations")
    rows = " UNION ALL ".join(
        f"SELECT tableoid, ctid, xmin::text FROM transformd.{t}" for t in tables
    )
    return set(db.run(rows))


def await_polls(daemon, name, count):
    polls = daemon.stats(name)["stats"]["trigger_count"]
    eventually(lambda: daemon.stats(name)["stats"]["trigger_count"] > polls + count)


def test_a_quiet_table_a_stuck_poll_a_dead_daemon_and_cron(db, tmp_path):
    set_clock(db, "12:01")
    db.run(f"{TABLE}; CREATE TABLE locked (LIKE ev INCLUDING ALL)")
    add(db, ("10:05", "a", 1))
    configs = {
        "rollup": hourly("triggers"),
        "daily": child(frequency="100ms"),
        "stuck": hourly("triggers", id="stuck", source={"table": "locked"}),
        "stopped": hourly("poll", id="stopped"),
        "batch": hourly("poll", id="batch", sync=None),
    }
    green = dict.fromkeys(configs, "green")
    with Daemon(db.url, tmp_path, configs) as daemon:
        for name in configs:
            daemon.catch_up(name)
        operations.set_stopped(db.databases, "stopped", stopped=True)
        set_clock(db, "12:05")  # by which the frontiers have come to rest
        await_polls(daemon, "rollup", 15)

        before = versions(db)
        await_polls(daemon, "rollup", 15)
        assert versions(db) == before
        set_clock(db, "12:10")
        eventually(lambda: db.status("rollup")["verified_at"] >= moment("12:10"))
        assert len(versions(db) - before) == 1
        await_polls(daemon, "daily", 2)
        set_clock(db, "12:15")
        eventually(lambda: db.status("daily")["verified_at"] >= moment("12:10"))
        eventually(lambda: daemon.stats("daily")["verified_at"] >= "2025-01-01T12:10")
        eventually(lambda: healths(db) == green)

        holder = db.connect(autocommit=False)
        holder.execute("LOCK locked")
        for minute in (20, 25):
            set_clock(db, f"12:{minute}")
            eventually(lambda m=minute: db.status("rollup")["verified_at"] >= moment(f"12:{m}"))
        eventually(lambda: healths(db) == green | {"stuck": "yellow"})
        holder.rollback()
        eventually(lambda: healths(db) == green)
        daemon.stop(signal.SIGKILL)
    set_clock(db, "12:30")
    assert healths(db) == green | dict.fromkeys(["rollup", "daily", "stuck"], "yellow")

    invoke("run", daemon.folder, "--once", "-d", db.url).ok()
    set_clock(db, "18:00")
    assert healths(db) == green


def test_a_daemon_that_dies_at_once_is_missed_only_after_three_polls(db, other_db, tmp_path):
    set_clock(other_db, "12:00")
    db.run(TABLE)
    config = hourly("poll", frequency="1h", dest={"url": other_db.url})
    with Daemon(db.url, tmp_path, {"rollup": config}) as daemon:
        daemon.catch_up()
    set_clock(other_db, "14:55")
    assert health(other_db) == "green"
    set_clock(other_db, "15:05")
    assert health(other_db) == "yellow"
