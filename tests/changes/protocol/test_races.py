"""Races that users of rollups meet."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support import events
from tests.support.daemon import environment, eventually, write_configs
from tests.support.schedules import (
    once_after,
    open_writer,
    started,
    until_done_or_waiting,
    waiting_backends,
)
from transformd.engine.backfill.workers import Build
from transformd.engine.commands import operations
from transformd.engine.transform import Transform
from transformd.store.locks import Blocked


@pytest.mark.parametrize("field", ["ts", "updated_at"])
def test_commit_order_may_differ_from_stamp_order(db, capture, field):
    table = f"{events.TABLE}; ALTER TABLE ev ADD updated_at timestamptz DEFAULT now()"
    config = events.hourly(capture, sync={"time": {"field": field}})
    started(db, config, table=table)
    slow = open_writer(db, ("10:05", "a", 1))
    events.add(db, ("11:05", "b", 2))
    db.run_once(config)
    assert events.totals(db) == {("11h", "b"): 2}
    slow.commit()
    db.run_once(config)
    assert events.totals(db) == {("10h", "a"): 1, ("11h", "b"): 2}


def test_a_writer_that_is_open_during_set_up_is_counted(db, capture):
    db.run(events.TABLE)
    events.add(db, ("10:05", "a", 1), ("10:10", "a", 2))
    slow, config = open_writer(db, ("10:15", "a", 10)), events.hourly(capture)
    with ThreadPoolExecutor() as pool:
        set_up = pool.submit(db.transform(config).step)
        until_done_or_waiting(db, set_up)
        db.run("SET lock_timeout = '10s'")
        events.add(db, ("09:00", "other", 0))  # it gets through while the slow one is still open
    assert isinstance(set_up.exception(), Blocked) == (capture == "triggers")
    slow.commit()
    db.run_once(config)
    assert db.run("SELECT total, doc_count FROM rollup WHERE k = 'a'") == [(13, 3)]


def test_data_commits_with_its_checkpoint_or_not_at_all(db, capture):
    transform = started(db, events.hourly(capture, frequency="1h"), ("10:05", "a", 1))
    before, holder = db.status("rollup")["complete_until"], open_writer(db)
    events.add(db, ("10:10", "a", 2))
    holder.execute("SELECT FROM rollup FOR SHARE")
    with ThreadPoolExecutor() as pool:
        step = pool.submit(transform.step)
        ((pid,),) = eventually(lambda: waiting_backends(db))
        assert events.totals(db) == {("10h", "a"): 1}
        db.run("SELECT pg_terminate_backend(%s)", [pid])
    assert isinstance(step.exception(), psycopg.OperationalError)
    assert events.totals(db) == {("10h", "a"): 1}
    assert db.status("rollup")["complete_until"] == before
    holder.rollback()
    transform.step()
    assert events.totals(db) == {("10h", "a"): 3}
    assert db.status("rollup")["health"] == "green"


def test_a_refresh_that_overlaps_another_has_all_rows_when_it_returns(db, monkeypatch, capture):
    first, seconds = started(db, events.hourly(capture), ("10:05", "a", 1)), []

    def refresh_and_look():
        operations.refresh(Transform.open(db.databases, "rollup"))
        return events.totals(db)

    def start_second():
        events.add(db, ("10:10", "a", 2))
        seconds.append(pool.submit(refresh_and_look))
        until_done_or_waiting(db, seconds[0])

    once_after(monkeypatch, Build, "build_chunk", start_second)
    with ThreadPoolExecutor() as pool:
        operations.refresh(first)
    assert seconds[0].result() == events.totals(db) == {("10h", "a"): 3}


def test_a_lock_on_the_source_ends_the_run_and_shows(db, capture):
    config = events.hourly(capture, settings={"statement_timeout": "1s"})
    transform, holder = started(db, config), open_writer(db, ("10:05", "a", 1))
    holder.execute("LOCK ev")
    with pytest.raises(psycopg.errors.QueryCanceled):
        transform.step()
    assert db.status("rollup")["health"] == "yellow"
    assert "end what locks the table" in db.value("SELECT message FROM transformd.issues")
    holder.commit()
    operations.run_once(transform)
    assert events.totals(db) == {("10h", "a"): 1}
    assert db.status("rollup")["health"] == "green"


def test_two_processes_start_together_on_an_empty_database(db, tmp_path):
    db.run(events.TABLE)
    events.add(db, ("10:05", "a", 1), ("11:05", "a", 2))
    write_configs(tmp_path, {"rollup": events.hourly("triggers")})
    # Both find no schema, and are then let go at the same moment.
    holder = open_writer(db)
    holder.execute("SELECT pg_advisory_xact_lock(hashtextextended('transformd schema', 0))")
    command = [sys.executable, "-m", "transformd", "run", tmp_path, "--once"]
    processes = [subprocess.Popen(command, env=environment(db.url)) for _ in range(2)]
    try:
        eventually(lambda: len(waiting_backends(db)) == 2)
    finally:
        holder.rollback()
        statuses = [process.wait() for process in processes]
    assert statuses == [0, 0]
    assert events.totals(db) == {("10h", "a"): 1, ("11h", "a"): 2}
    assert db.value("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'ev'::regclass") == 3


def test_several_transforms_start_together_on_one_table(db):
    db.run(events.TABLE)
    events.add(db, ("10:05", "a", 1))
    names, together = ["one", "one", "two", "two", "three"], threading.Barrier(5)

    def run(name):
        together.wait()
        db.run_once(events.hourly("triggers", id=name))
        return events.totals(db, name)

    with ThreadPoolExecutor(len(names)) as pool:
        assert list(pool.map(run, names)) == [{("10h", "a"): 1}] * len(names)
