"""Being gentle on the source."""

import threading
import time

import psycopg
import pytest

from tests.support import events
from tests.support.rollups import issues
from tests.support.schedules import started
from transformd.engine.backfill import chunks
from transformd.engine.backfill.workers import Build
from transformd.store import progress

HOURS = [(f"{hour:02}:05", "a", 1) for hour in range(12)]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks.Chunker, "learn", lambda *_: None)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_build_has_as_many_chunks_open_as_it_has_workers(db, monkeypatch, small_chunks, workers):
    build, open_chunks, counts, all_busy = Build.build_chunk, [], [], threading.Event()

    def counted(*arguments, **options):
        open_chunks.append(None)
        counts.append(len(open_chunks))
        if counts[-1] >= workers:
            all_busy.set()
        all_busy.wait(30)
        build(*arguments, **options)
        open_chunks.pop()

    monkeypatch.setattr(Build, "build_chunk", counted)
    started(db, events.hourly("poll", settings={"workers": workers}), *HOURS)
    assert max(counts) == workers
    assert len(events.totals(db)) == len(HOURS)


def test_a_build_rests_to_keep_within_max_load(db, monkeypatch, small_chunks):
    one_chunk, busy, rests = Build.next_chunk, [], []

    def timed(build):
        began, has_built = time.monotonic(), one_chunk(build)
        busy.append((time.monotonic() - began) * has_built)
        return has_built

    monkeypatch.setattr(Build, "next_chunk", timed)
    monkeypatch.setattr(db.databases.stopping, "wait", rests.append)
    started(db, events.hourly("poll", settings={"workers": 1, "max_load": "20%"}), *HOURS)
    assert len(rests) >= len(HOURS)
    assert sum(busy) / (sum(busy) + sum(rests)) <= 0.2


def test_a_slow_statement_ends_at_its_timeout(db):
    db.run(f"{events.TABLE}; CREATE VIEW slow AS SELECT ev.* FROM ev, pg_sleep(600)")
    events.add(db, *HOURS)
    config = events.hourly("poll", source={"table": "slow"}, settings={"statement_timeout": "1s"})
    with pytest.raises(psycopg.errors.QueryCanceled):
        db.run_once(config)
    assert "settings.statement_timeout" in db.value(
        "SELECT message FROM transformd.issues WHERE kind = 'failure'"
    )
    assert not db.run(
        "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
    )


def test_a_source_with_no_index_is_polled_less_and_health_gives_the_cure(db, capture):
    table = f"{events.TABLE}; DROP INDEX ev_ts_idx"
    transform = started(db, events.hourly(capture), *HOURS, table=table)
    assert transform.step().rest > 0
    assert db.status("rollup")["health"] == "yellow"
    cure = db.value("SELECT message FROM transformd.issues").split("run: ")[1]
    assert cure.startswith("CREATE INDEX CONCURRENTLY")
    db.run(cure)
    assert transform.step().rest == 0
    assert db.status("rollup")["health"] == "green"


BRIN = f"{events.TABLE}; DROP INDEX ev_ts_idx; CREATE INDEX ON ev USING brin (id, ts)"
SCATTERED = [
    ("1901-05-01 10:05", "a", 1),
    ("2024-12-01 10:05", "a", 2),
    *HOURS,
    (None, "a", 4),
    ("infinity", "a", 8),
]


def test_a_brin_index_is_healthy_and_has_builds_and_sweeps_go_in_chunks(
    db, capture, monkeypatch, small_chunks
):
    claim, claimed = progress.claim, []
    monkeypatch.setattr(progress, "claim", lambda *given: claimed.append(given) or claim(*given))
    config = events.hourly(capture)
    started(db, config, *SCATTERED, table=BRIN)
    assert len(claimed) >= len(HOURS) + 2
    assert db.status("rollup")["health"] == "green"
    db.run("UPDATE ev SET v = v + 100 WHERE ts < '2025-01-01 03:00Z' OR ts IS NULL")
    db.run_once(config)
    plain = """
        SELECT CASE WHEN isfinite(ts) THEN date_trunc('hour', ts) END, count(*), sum(v)
        FROM ev GROUP BY 1 ORDER BY 1
    """
    assert db.run("SELECT hour, doc_count, total FROM rollup ORDER BY 1") == db.run(plain)


def test_a_brin_index_finds_future_rows_for_a_batch(db, small_chunks):
    db.run(BRIN)
    events.add(db, ("10:05", "a", 1), ("2999-01-01 10:05", "a", 2))
    config = events.hourly("poll")
    del config["sync"]
    db.run_once(config)
    assert db.run("SELECT total FROM rollup ORDER BY hour") == [(1,), (2,)]


def test_a_sweep_that_times_out_gives_way_to_checkpoints_and_health_says_so(db):
    # Reading the old row is slow once the switch is on, and only the sweep reads it.
    table = f"""
        {events.TABLE}; CREATE TABLE switch (seconds float8); INSERT INTO switch VALUES (0);
        CREATE FUNCTION slowly(v int) RETURNS int STABLE LANGUAGE sql
        AS 'SELECT v FROM switch, pg_sleep(CASE v WHEN 1 THEN seconds ELSE 0 END)'
    """
    config = events.hourly(
        "poll",
        sync={"sweep": "50%"},
        settings={"statement_timeout": "1s"},
        pivot={"aggregations": {"total": {"sum": {"field": None, "sql": "slowly(v)"}}}},
    )
    transform = started(db, config, ("01:05", "a", 1), ("02:05", "a", 2), table=table)
    db.run("UPDATE switch SET seconds = 600")
    while "sweep" not in issues(db):
        transform.step()
    events.add(db, ("02:10", "a", 4))
    transform.step()
    assert events.totals(db) == {("01h", "a"): 1, ("02h", "a"): 6}
    assert (db.status("rollup")["health"], list(issues(db))) == ("yellow", ["sweep"])
    db.run("UPDATE switch SET seconds = 0")
    transform.catch_up(sweep=True)
    assert db.status("rollup")["health"] == "green"
