"""Each outage shows in health, and heals with no help."""

import os
import subprocess
from contextlib import suppress

import psycopg
import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.daemon import Daemon, eventually
from tests.support.database import config_of
from tests.support.outages import Proxy, hold_back_commits, restart
from tests.support.polling import Polled
from tests.support.schedules import (
    after_the_poll,
    open_writer,
    started,
    waiting_backends,
    with_and_without,
)
from transformd.changes.triggers import log_queries, writers
from transformd.engine.backfill.chunks import Chunker
from transformd.engine.backfill.sweep import Sweeper
from transformd.engine.checkpoint import poll
from transformd.engine.commands import operations
from transformd.engine.transform import Transform
from transformd.errors import TransformdError
from transformd.store import connections
from transformd.store.connections import Databases

BOTH = {capture: events.hourly(capture) for capture in ("poll", "triggers")}


def healths(daemon):
    return {daemon.health(name) for name in BOTH}


def all_show(db, totals):
    return all(events.totals(db, name) == totals for name in BOTH)


def test_a_crash_in_the_middle_of_a_run(spare_db, tmp_path):
    db = spare_db
    db.run(events.TABLE)
    with Daemon(db.url, tmp_path, BOTH) as daemon:
        for name in BOTH:
            daemon.catch_up(name)
        # A run is recorded last, when its cells and rows have been written.
        open_writer(db).execute("LOCK transformd.runs IN SHARE MODE")
        db.run(
            "INSERT INTO ev (ts, k, v) VALUES ('2025-01-01 10:05', 'a', 1), ('2025-01-01 11:05', 'a', 2)"
        )
        eventually(lambda: len(waiting_backends(db)) >= 2)
        db.server.stop("immediate")
        try:
            eventually(lambda: "green" not in healths(daemon))
        finally:
            db.server.start()
        db.connection = db.connect()
        eventually(lambda: all_show(db, {("10h", "a"): 1, ("11h", "a"): 2}))
        eventually(lambda: healths(daemon) == {"green"})


def test_a_restart_between_polls_is_no_failure(spare_db):
    transform = started(spare_db, BOTH["triggers"], ("10:05", "a", 1))
    restart(spare_db, "fast")
    events.add(spare_db, ("09:05", "a", 2))
    transform.step()
    assert events.totals(spare_db) == {("09h", "a"): 2, ("10h", "a"): 1}


@with_and_without
def test_a_poll_from_before_a_crash_is_not_trusted(spare_db, monkeypatch, is_kept):
    """The crash undoes its watermark, which another process's poll raises again."""
    db, config, slow = spare_db, events.hourly("triggers", frequency="1h"), []
    if not is_kept:
        monkeypatch.setattr(log_queries, "SERVER_RUN", "text 'the same'")
    transform = started(db, config, ("10:05", "a", 1))
    monkeypatch.setattr(writers, "wait_for", lambda *_: None)

    def crash_and_write():
        crash()
        slow.append(open_writer(db, ("10:10", "a", 4)))
        poll.poll(transform.compiled(), Sweeper(Chunker()), None, follow_clock=False)

    events.add(db, ("10:30", "a", 2))
    crash = hold_back_commits(db)
    after_the_poll(monkeypatch, crash_and_write)
    transform.catch_up()
    slow[0].commit()
    transform.catch_up()
    assert events.totals(db) == {("10h", "a"): 7 if is_kept else 3}


def test_a_network_that_goes_silent_in_a_checkpoint(db, monkeypatch, capture):
    monkeypatch.setattr(connections, "GRACE_SECONDS", 0)
    monkeypatch.setattr(connections, "IDLE_SECONDS", 1)
    config = events.hourly(capture, frequency="1h", settings={"statement_timeout": "1500ms"})
    started(db, config, ("09:05", "a", 0))
    with Proxy(db.server.port) as proxy, Databases(proxy.url(db.url)) as databases:
        transform = Transform(databases, config_of(config))
        transform.step()
        events.add(db, ("10:05", "a", 1))
        proxy.fall_silent_after("IN EXCLUSIVE MODE")  # so that the lost backend has the turn
        with pytest.raises(TransformdError, match="gave no answer"):
            transform.step()
        assert db.status("rollup")["health"] == "yellow"
        transform.catch_up()
    assert events.totals(db) == {("09h", "a"): 0, ("10h", "a"): 1}
    assert db.status("rollup")["health"] == "green"


@pytest.fixture
def small_disk(spare_db):
    """A folder on a file system of its own, which holds the tablespace `small`."""
    folder = spare_db.server.folder / "small"
    folder.mkdir()
    owner = spare_db.server.folder.stat()
    options = f"size=4m,mode=700,uid={owner.st_uid},gid={owner.st_gid}"
    mount = ["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder]
    if os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("filling a disk needs the right to mount a small one")
    try:
        spare_db.as_admin(f"CREATE TABLESPACE small OWNER app LOCATION '{folder}'")
        yield folder
        with psycopg.connect(spare_db.server.url(), autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {spare_db.name} WITH (FORCE)")
            admin.execute("DROP TABLESPACE small")
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk(spare_db, small_disk, tmp_path):
    db = spare_db
    db.run(f"{events.TABLE}; ALTER DATABASE {db.name} SET default_tablespace = small")
    with Daemon(db.url, tmp_path, BOTH) as daemon:
        for name in BOTH:
            daemon.catch_up(name)
        with suppress(OSError):
            (small_disk / "filler").write_bytes(bytes(4 << 20))
        db.run("INSERT INTO ev (ts, k, v) SELECT now(), n, 1 FROM generate_series(1, 500) n")
        for name in BOTH:
            eventually(lambda name=name: "free some disk space" in daemon.stats(name)["reason"])
        assert "green" not in healths(daemon)
        (small_disk / "filler").unlink()
        eventually(lambda: all(sum(events.totals(db, name).values()) == 500 for name in BOTH))
        eventually(lambda: healths(daemon) == {"green"})


def started_at_noon(db, config):
    set_clock(db, "12:00")
    transform = started(db, config, ("10:05", "a", 1))
    operations.run_once(transform)
    return transform


def test_a_clock_that_jumps_forward_and_back(db, capture):
    transform = started_at_noon(db, BOTH[capture])
    set_clock(db, "2025-01-03 12:00")
    operations.run_once(transform)
    set_clock(db, "12:10")
    events.add(db, ("12:05", "a", 2))
    operations.run_once(transform)
    assert events.totals(db) == {("10h", "a"): 1, ("12h", "a"): 2}
    assert db.status("rollup")["health"] == "yellow"
    assert "clock has gone back" in db.value("SELECT message FROM transformd.issues")
    set_clock(db, "2025-01-03 12:00")  # time has passed
    transform.step()
    assert db.status("rollup")["health"] == "green"


def test_a_clock_that_ran_ahead_leaves_no_future_bucket_sealed(db, capture):
    transform = started_at_noon(db, events.hourly(capture, source={"retention": "30d"}))
    set_clock(db, "2026-01-01 12:00")
    operations.run_once(transform)
    assert db.status("rollup")["sealed_before"].month == 12
    set_clock(db, "12:10")
    events.add(db, ("12:05", "a", 2))
    operations.run_once(transform)
    assert events.totals(db) == {("10h", "a"): 1, ("12h", "a"): 2}


def test_a_clock_that_falls_back_loses_no_sealed_history(db, capture):
    transform = started_at_noon(db, events.hourly(capture, source={"retention": "30d"}))
    set_clock(db, "2025-06-01 12:00")
    operations.run_once(transform)
    db.run("DELETE FROM ev")
    for moment in ("2000-01-01 00:00", "2025-06-01 12:00"):
        set_clock(db, moment)
        transform.catch_up()
        assert events.totals(db) == {("10h", "a"): 1}
    assert db.status("rollup")["sealed_before"].month == 5


def test_a_crash_leaves_a_polled_table_unverified_and_a_clean_restart_does_not(spare_db):
    polled = Polled(spare_db, sync={"sweep": "0%"})
    for mode, is_settled in (("fast", True), ("immediate", False)):
        restart(spare_db, mode)
        polled.poll()
        assert polled.is_settled() == is_settled


def test_a_crash_empties_an_unlogged_partition(spare_db):
    db = spare_db
    table = """
        CREATE TABLE ev (ts timestamptz, k text, v int) PARTITION BY LIST (k);
        CREATE TABLE ev_a PARTITION OF ev FOR VALUES IN ('a');
        CREATE UNLOGGED TABLE ev_b PARTITION OF ev FOR VALUES IN ('b')
    """
    transform = started(db, BOTH["triggers"], ("10:05", "a", 1), ("10:05", "b", 2), table=table)
    restart(db)
    transform.catch_up()
    assert events.totals(db) == {("10h", "a"): 1}
