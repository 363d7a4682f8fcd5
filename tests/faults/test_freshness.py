"""Which rows a checkpoint takes, what the status view promises, and what finding changes costs."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support import events
from tests.support.clock import set_clock
from tests.support.commands import spawn
from tests.support.daemon import Daemon, eventually
from tests.support.database import config_of
from tests.support.events import add, hourly, totals
from tests.support.rollups import between, is_exact, moment, started, statistic, stored
from transformd.engine.commands import operations
from transformd.engine.commands.verify import verify
from transformd.engine.transform import Transform


def test_late_data_after_downtime(db, capture):
    config = started(db, hourly(capture), ("12:10", "a", 1))
    add(db, ("13:10", "a", 2), ("08:10", "b", 4))
    assert len(verify(stored(db)).differing) == 2
    db.run_once(config)
    assert totals(db) == {("12h", "a"): 1, ("13h", "a"): 2, ("08h", "b"): 4}


def test_update_moves_a_row_and_empty_groups_go(db, capture):
    config = started(db, hourly(capture), ("10:05", "open", 1), ("11:05", "open", 2))
    db.run("UPDATE ev SET ts = '2025-01-01 12:05', k = 'closed' WHERE v = 1")
    db.run("DELETE FROM ev WHERE v = 2")
    db.run_once(config)
    assert totals(db) == {("12h", "closed"): 1}


def test_part_of_a_bucket_never_overwrites_the_whole(db, capture):
    started(db, hourly(capture), ("10:05", "a", 1), ("10:55", "a", 2))
    operations.refresh(stored(db), between("10:30", "10:40"), force=True)
    assert totals(db) == {("10h", "a"): 3}


def test_delay_holds_back_newer_rows(db, capture):
    set_clock(db, "10:30")
    config = hourly(capture, sync={"time": {"delay": "10m"}})
    started(db, config, ("10:05", "a", 1), ("10:25", "a", 2))
    assert (totals(db), is_exact(db)) == ({("10h", "a"): 1}, True)
    assert moment("10:05") < db.status("rollup")["complete_until"] <= moment("10:21")
    assert operations.waiting_rows(stored(db)) == 1
    set_clock(db, "10:36")
    db.transform(config).step()
    assert totals(db) == {("10h", "a"): 3}


def test_aligned_checkpoints_write_only_whole_buckets(db, capture):
    set_clock(db, "11:30")
    config = hourly(capture, settings={"align_checkpoints": True})
    started(db, config, ("10:05", "a", 1), ("11:00", "a", 2))
    assert (totals(db), db.status("rollup")["complete_until"]) == (
        {("10h", "a"): 1},
        moment("11:00"),
    )
    add(db, ("11:45", "a", 4))
    set_clock(db, "12:00")
    db.transform(config).step()
    assert totals(db) == {("10h", "a"): 1, ("11h", "a"): 6}
    assert (statistic(db, "documents_processed"), statistic(db, "documents_indexed")) == (3, 2)


def test_quiet_feed_still_finishes_its_last_bucket(db, capture):
    set_clock(db, "10:30")
    transform = db.transform(started(db, hourly(capture), ("10:05", "a", 1)))
    assert db.status("rollup")["complete_until"] < moment("11:00")
    set_clock(db, "11:01")
    transform.step()
    assert db.status("rollup")["complete_until"] == moment("11:00")


def test_start_and_where_choose_the_rows(db, capture):
    config = hourly(capture, source={"start": "2025-01-01T10:30:00Z", "where": "v <> 13"})
    rows = [("09:00", "a", 1), ("10:29", "a", 2), ("10:30", "a", 4), ("10:40", "a", 13)]
    started(db, config, *rows)
    assert totals(db) == {("10h", "a"): 4}
    add(db, *rows)
    db.run("UPDATE ev SET v = 17 - v WHERE id IN (3, 4, 8)")
    db.run_once(config)
    assert totals(db) == {("10h", "a"): 12}


def test_status_view_promises_nothing_until_the_build_is_done(db, capture):
    db.run(events.TABLE)
    add(db, ("10:05", "a", 1))
    seen, reader = [], db.connect()

    def look(_record):
        seen.extend(
            reader.execute("SELECT state, complete_until, verified_at FROM transformd.status")
        )

    before = db.value("SELECT now()")
    operations.run_once(db.transform(hourly(capture)), look)
    assert set(seen) == {("indexing", None, None)}
    status = db.status("rollup")
    assert list(status) == [
        "id",
        "state",
        "health",
        "complete_until",
        "verified_at",
        "sealed_before",
    ]
    assert (status["state"], status["health"], status["sealed_before"]) == (
        "started",
        "green",
        None,
    )
    assert status["verified_at"] >= before


def test_verified_at_passes_a_change_only_once_it_is_in(db, capture):
    config = hourly(capture, sync={"sweep": "100%" if capture == "poll" else None})
    transform = db.transform(started(db, config, *((f"{h:02}:05", "a", 1) for h in range(12))))
    db.run("UPDATE ev SET v = 2 WHERE id = 1; SELECT pg_stat_force_next_flush()")
    changed_at = db.value("SELECT now()")

    def is_verified():
        transform.step()
        return db.status("rollup")["verified_at"] > changed_at

    eventually(is_verified)
    assert totals(db)["00h", "a"] == 2


def test_verify_allows_for_changes_that_a_running_daemon_has_yet_to_take(db, tmp_path):
    config = hourly(
        "triggers", frequency="300ms", pivot={"aggregations": {"top": {"max": {"field": "v"}}}}
    )
    started(db, config, ("10:05", "a", 1), ("10:10", "b", 2), ("11:05", "a", 4))
    writer, done = db.connect(), threading.Event()

    def write():
        while not done.is_set():
            writer.execute("UPDATE ev SET v = v - 1 WHERE k = 'a'")

    with Daemon(db.url, tmp_path, {"rollup": config}) as daemon, ThreadPoolExecutor(1) as pool:
        daemon.catch_up()
        db.run("UPDATE rollup SET total = 0 WHERE k = 'b'")
        writing = pool.submit(write)
        try:
            verdict = spawn("verify", "rollup", "--json", "--database", db.url)
        finally:
            done.set()
        writing.result()
    assert verdict.json()["differing"] == ["2025-01-01T10:00:00Z"]


def test_idle_poll_writes_nothing(db, capture):
    set_clock(db, "11:30")
    policy = {"time": {"field": "hour", "max_age": "9d"}}
    config = hourly(
        capture, source={"retention": "3d"}, retention_policy=policy, sync={"sweep": "0%"}
    )
    transform = db.transform(started(db, config, ("10:05", "a", 1)))
    db.run("SELECT pg_stat_force_next_flush()")  # or its row's count would arrive as news
    transform.step()
    versions = "SELECT xmin::text FROM transformd.progress UNION ALL SELECT xmin::text FROM transformd.definitions"
    before = db.run(versions)
    assert [transform.step().runs for _ in range(3)] == [[], [], []]
    db.transform(config).step()  # nor does a restart
    assert db.run(versions) == before


def test_work_is_in_proportion_to_the_change(db):
    db.run(f"""
        {events.TABLE}; INSERT INTO ev (ts, k, v)
        SELECT '2025-01-01'::timestamptz + n * interval '1 min', n % 5, 1 FROM generate_series(1, 5000) n
    """)
    transform = db.transform(hourly("triggers"))
    operations.run_once(transform)
    db.run("UPDATE ev SET v = 2 WHERE id IN (1, 5000); UPDATE ev SET v = v")
    (run,) = transform.step().runs
    assert (run.statistics.documents_processed, run.statistics.documents_indexed) == (4, 2)


def test_sweep_rests_while_windows_explain_the_writes(db):
    set_clock(db, "10:30")
    config = hourly("poll", sync={"sweep": "100%"})
    transform = db.transform(started(db, config, ("08:05", "a", 1), ("10:05", "a", 1)))

    def sweeps_after(*rows):
        add(db, *rows)
        db.run("SELECT pg_stat_force_next_flush()")
        runs = (run for _ in range(3) for run in transform.step().runs)
        return any(run.kind in ("mend", "sweep") for run in runs)

    eventually(lambda: not sweeps_after() and not transform.step().record.progress.sweep.unswept)
    assert not sweeps_after(("10:10", "a", 2), ("10:11", "a", 0), ("12:00", "a", 4))
    assert totals(db)["10h", "a"] == 3
    add(db, ("08:10", "a", 8))
    eventually(lambda: sweeps_after() and totals(db)["08h", "a"] == 9)
    eventually(lambda: not sweeps_after() and not transform.step().record.progress.sweep.unswept)
    set_clock(db, "2025-01-02 10:31")
    eventually(sweeps_after)


def test_sweep_keeps_to_its_share(db):
    db.run(f"{events.TABLE}; CREATE VIEW shown AS TABLE ev")  # with no counters, it never rests
    add(db, ("10:05", "a", 1))
    config = hourly("poll", source={"table": "shown"}, sync={"sweep": "10%"}, frequency="100ms")
    transform = Transform(db.databases, config_of(config), hints=())
    transform.catch_up()
    began, spent = time.monotonic() - 0.1, []  # it starts with one period's share
    while len(spent) < 8:
        spent += [run.duration_in_ms / 1000 for run in transform.step().runs if run.kind == "sweep"]
    # Each step is paid for afterwards, so the last is still owed.
    assert sum(spent[:-1]) <= 0.1 * (time.monotonic() - began)
