"""What the table's counters call for, and what `unverified_seconds` and health say meanwhile."""

import pytest

from tests.support.clock import set_clock
from tests.support.polling import FILL, HOLES, PLAIN, ROWS, Polled, late_row, partitioned, write
from tests.support.rollups import DAILY, between, health
from transformd.changes.feed import Hint
from transformd.changes.polling.purges import PurgeCounter
from transformd.engine.backfill import sweep
from transformd.engine.backfill.agenda import Task
from transformd.time.instants import DAY
from transformd.time.ranges import NOTHING, Ranges

EAGER = {"sweep": "100%"}
ROOMY = PLAIN.replace("WITH (", "WITH (fillfactor = 70, ")
VIEW = "CREATE VIEW shown AS TABLE ev"
FILTERS = pytest.mark.parametrize("where", [None, "k <> '1'"], ids=["all rows", "filtered"])


def append(db, minute):
    rows = f"SELECT '2025-01-11 00:{minute:02}', n % 3, 1 FROM generate_series(1, 9) n"
    write(db, f"INSERT INTO ev (ts, k, v) {rows}")


@FILTERS
@pytest.mark.parametrize("share", ["100%", "0%"])
def test_appends_rollbacks_and_late_rows_call_for_no_sweep(db, where, share):
    set_clock(db, "2025-01-11 00:30")
    polled = Polled(db, source={"where": where}, sync={"sweep": share})
    read = 0
    for minute in (10, 20, 40):  # the last lie ahead of the clock
        write(db, "ANALYZE ev")
        read += polled.poll()
        append(db, minute)
        write(db, "BEGIN", late_row(), "DELETE FROM ev WHERE id < 9", "ROLLBACK")
        write(db, *[late_row()] * (share != "0%"))
        read += polled.poll()
        assert polled.is_settled()
    assert read < 500
    kinds = [run.kind for run in polled.runs if run.kind != "checkpoint"]
    assert kinds == ["mend"] * 3 * (share != "0%")  # the late rows
    assert polled.is_right(f"ts < now() AND {where or 'true'}")


@pytest.mark.parametrize(
    ("where", "table"),
    [("k <> '1'", PLAIN), (None, partitioned())],
    ids=["filtered", "partitioned"],
)
def test_a_purge_of_sealed_rows_is_explained_and_hides_no_other_delete(db, where, table):
    set_clock(db, "2025-01-10 23:30")
    polled = Polled(db, table, FILL, source={"retention": "5d", "where": where}, sync=EAGER)
    purge = "DELETE FROM ev WHERE ts < now() - interval '5d'"
    if table != PLAIN:
        write(db, "DROP TABLE ev_0")
        polled.poll()
    write(db, f"{purge} AND k = '0'")
    assert polled.poll() == 0
    set_clock(db, "2025-01-10 23:59:30")
    polled.poll()
    set_clock(db, "2025-01-11 00:10")
    write(db, purge)
    assert polled.poll() < 500
    assert (polled.is_settled(), polled.issues) == (True, {})
    before = db.value("SELECT sum(total) FROM rollup")
    write(db, purge, "DELETE FROM ev WHERE id = 19999")
    polled.poll_until(lambda: db.value("SELECT sum(total) FROM rollup") == before - 1)


def test_a_purge_costs_as_much_as_it_is_large(db, monkeypatch):
    set_clock(db, "2025-01-10 23:30")
    polled = Polled(db, source={"retention": "1d"}, sync=EAGER)
    counted, count = [], PurgeCounter.rows_between
    monkeypatch.setattr(
        PurgeCounter, "rows_between", lambda *a: counted.append(count(*a)) or counted[-1]
    )
    for hour in range(1, 5):
        write(db, f"DELETE FROM ev WHERE ts < '2025-01-01 0{hour}:30'")
        assert (polled.poll(), polled.is_settled()) == (0, True)
    assert 0 < sum(counted) < ROWS / 10
    # One that is counted late must not explain a second delete.
    polled.hold_back(Task.PURGE)
    write(db, "DELETE FROM ev WHERE ts < '2025-01-01 05:00'")
    polled.poll_until(polled.is_settled)
    polled.restart()
    polled.poll()
    before = db.value("SELECT sum(total) FROM rollup")
    write(db, "DELETE FROM ev WHERE id = 23000")
    polled.poll_until(lambda: db.value("SELECT sum(total) FROM rollup") == before - 1)


@FILTERS
def test_a_delete_is_found_by_counting(db, where):
    polled = Polled(db, source={"where": where}, sync=EAGER, hints=set(Hint) - {Hint.LAST_DAY})
    write(db, "DELETE FROM ev WHERE id = 301")
    read = polled.poll_until(lambda: polled.is_right(where or "true") and polled.is_settled())
    assert read < ROWS / 20


def test_a_delete_that_has_been_found_excuses_no_later_one_and_is_not_looked_for_again(db):
    polled = Polled(db, partitioned(), FILL, sync=EAGER)
    polled.hold_back(Task.LAST_DAY, Task.SUSPECTS, Task.PASS)
    for row in (301, 5001, 9001):
        write(db, f"DELETE FROM ev WHERE id = {row}")
        polled.runs.clear()
        polled.poll()
        assert (polled.is_right(), polled.is_settled()) == (True, True)
        counted = [run for run in polled.runs if run.kind == "sweep"]
        assert max(r.upper_bound for r in counted) - min(r.lower_bound for r in counted) == DAY


def test_a_delete_that_a_pass_has_taken_over_excuses_no_later_one(db):
    polled = Polled(db, ROOMY, FILL, sync=EAGER, hints={Hint.ROW_COUNTS})
    polled.restart()  # its first step reads one bucket
    polled.hold_back(Task.COUNT)
    write(db, "UPDATE ev SET v = 7 WHERE id = 1", "DELETE FROM ev WHERE id = 5000")
    polled.transform.step()
    write(db, f"DELETE FROM ev WHERE id = {ROWS}")
    polled.restart()
    polled.hold_back(Task.PASS)
    polled.poll()
    assert db.value("SELECT sum(doc_count) FROM rollup") == ROWS - 2


def test_a_row_that_changes_buckets_leaves_its_old_one(db):
    polled = Polled(db, sync=EAGER, hints=set(Hint) - {Hint.LAST_DAY})
    write(db, "UPDATE ev SET ts = ts + interval '2d' WHERE id = 301")
    polled.follow_hints()
    assert polled.stats["unverified_seconds"] > 0
    assert polled.poll_until(lambda: polled.is_right() and polled.is_settled()) < ROWS / 10


@pytest.mark.parametrize("hints", [set(Hint), {Hint.PARTITIONS}], ids=["counting", "reading"])
def test_only_the_partition_of_a_change_is_read(db, hints):
    polled = Polled(db, partitioned(), FILL, sync={"sweep": "20%"}, hints=hints)
    write(db, "DELETE FROM ev_3 WHERE id = 8000")
    assert polled.poll_until(polled.is_right) <= ROWS / 10
    read = Ranges.of((r.lower_bound, r.upper_bound) for r in polled.runs if r.kind != "checkpoint")
    assert read & between("2025-01-04", "2025-01-05") == read != NOTHING


@pytest.mark.parametrize("source", ["ev", "shown"])
def test_the_last_day_is_read_again_while_the_sweep_waits(db, source):
    set_clock(db, "2025-01-11")
    polled = Polled(db, ROOMY, FILL, VIEW, source={"table": source}, sync=EAGER)
    polled.hold_back(Task.SCAN, Task.PASS)
    write(db, "UPDATE ev SET v = 7 WHERE id IN (1, 22000)")
    set_clock(db, "2025-01-11 00:00:31")
    polled.poll()
    assert db.value("SELECT sum(total) FROM rollup") == ROWS + 6
    assert polled.stats["unverified_seconds"] > 0


def test_a_pass_that_stalls_leaves_its_changes_to_the_quicker_checks(db):
    set_clock(db, "2025-01-11")
    polled = Polled(db, ROOMY, FILL, sync=EAGER)
    polled.restart()  # its first step reads one bucket
    polled.hold_back(*set(Task) - {Task.LOOK, Task.PASS})
    write(db, "UPDATE ev SET v = 7 WHERE id IN (1, 22000)", "DELETE FROM ev WHERE id = 5000")
    polled.transform.step()
    polled.restart()
    polled.hold_back(Task.PASS)
    assert polled.poll() < ROWS / 4
    assert (polled.is_right(), polled.is_settled()) == (True, False)


@pytest.mark.parametrize("table", [ROOMY, partitioned()], ids=["plain", "partitioned"])
def test_an_old_update_in_place_is_found_by_its_xmin_and_verified_by_a_pass(db, table):
    polled = Polled(db, table, FILL, *HOLES, sync=EAGER, hints=set(Hint) - {Hint.LAST_DAY})
    polled.hold_back(Task.SUSPECTS, Task.PASS)
    for row in (301, 5001):
        write(db, f"UPDATE ev SET v = 7 WHERE id = {row}")
        assert polled.poll() == 90
        assert (polled.is_right(), polled.is_settled()) == (True, False)
    polled.restart()
    polled.poll_until(polled.is_settled)


def test_a_delete_amid_updates_is_counted_for_once(db):
    polled = Polled(db, ROOMY, FILL, "CREATE INDEX ON ev (updated_at)", sync=EAGER)
    polled.hold_back(Task.BUSY, Task.LAST_DAY, Task.SCAN, Task.PASS)
    update = "UPDATE ev SET v = 2, updated_at = now() WHERE id = {}".format
    for changes in ([update(20001)], [update(20002), "DELETE FROM ev WHERE id = 5000"]):
        write(db, *changes)
        polled.poll()
    assert polled.transform.step().record.progress.tally.deleted == 0


def test_a_late_row_waits_a_while_for_a_look_before_the_table_is_searched(db):
    set_clock(db, "2025-01-11")
    polled = Polled(db, sync=EAGER)
    polled.hold_back(Task.LOOK)
    write(db, late_row())
    assert (polled.poll(), polled.is_settled()) == (0, False)
    set_clock(db, "2025-01-11 00:01")
    polled.poll_until(polled.is_right)


def test_a_long_pass_begins_with_a_small_step_however_sparse_the_last_one_ended(db, monkeypatch):
    monkeypatch.setattr(sweep, "_LONG_PASS_SECONDS", 0)
    runs = Polled(db).transform.catch_up(sweep=True).runs
    assert next(run for run in runs if run.kind == "sweep").statistics.documents_swept == 100


def test_buckets_that_keep_changing_hold_up_nothing_else(db):
    polled = Polled(db, ROOMY, FILL, "CREATE INDEX ON ev (updated_at)", sync=EAGER)
    polled.hold_back(Task.BUSY, Task.LAST_DAY, Task.PASS)
    for row in (20001, 20002):
        write(db, f"UPDATE ev SET v = 2, updated_at = now() WHERE id = {row}")
        polled.poll()
    write(db, late_row(v=100), "DELETE FROM ev WHERE id = 5000")
    polled.poll()
    assert db.value("SELECT sum(total) FROM rollup") == ROWS + 1 + 100 - 1
    assert polled.stats["lag_seconds"] > 0
    polled.restart()
    polled.poll_until(lambda: polled.is_right() and polled.is_settled())


@pytest.mark.parametrize(
    ("sync", "expected"),
    [
        ({"verify_within": "50m"}, "yellow"),
        ({"verify_within": "off"}, "green"),
        ({"sweep": "0%"}, "green"),
    ],
)
def test_health_is_yellow_past_verify_within(db, sync, expected):
    set_clock(db, "2025-01-11")
    polled = Polled(db, sync=sync)
    polled.hold_back(*Task)
    assert polled.stats["unverified_seconds"] == 0
    write(db, "DELETE FROM ev WHERE id = 1")
    assert polled.stats["unverified_seconds"] > 0  # before any poll
    polled.poll()
    set_clock(db, "2025-01-11 01:01")
    assert polled.stats["health"]["status"] == expected
    polled.poll()
    assert 3600 < polled.stats["unverified_seconds"] < 3700
    assert health(db) == expected
    if expected == "yellow":
        assert all(cure in polled.issues["unverified"] for cure in ("index", "sweep", "triggers"))
    db.run_once(polled.config)
    assert (polled.is_right(), polled.is_settled(), health(db)) == (True, True, "green")


def test_the_cure_is_not_an_index_that_the_table_has(db):
    set_clock(db, "2025-01-11")
    polled = Polled(db, PLAIN, FILL, "CREATE INDEX ON ev (updated_at)")
    write(db, "DELETE FROM ev WHERE id = 1")
    set_clock(db, "2025-01-11 01:01")
    assert "(sync.verify_within); raise sync.sweep" in polled.issues["unverified"]


def test_with_no_counters_it_is_the_age_of_verified_at(db):
    set_clock(db, "2025-01-11")
    polled = Polled(db, PLAIN, FILL, VIEW, source={"table": "shown"})
    set_clock(db, "2025-01-11 00:30")
    assert (round(polled.stats["unverified_seconds"] / 60), polled.issues) == (30, {})
    set_clock(db, "2025-01-11 01:01")
    assert list(polled.issues) == ["unverified"]


def test_counters_that_are_reset_excuse_nothing(db):
    polled = Polled(db, ROOMY, FILL, sync=EAGER)
    write(db, "UPDATE ev SET v = 7 WHERE id = 1")
    db.as_admin("SELECT pg_stat_reset()")
    polled.poll_until(polled.is_right)


def test_no_rest_lasts_over_an_hour(db):
    set_clock(db, "2025-01-11")
    polled, uncounted = Polled(db, ROOMY, FILL, sync=EAGER), db.connect(db.admin_url)
    uncounted.execute("SET track_counts = off; UPDATE ev SET v = 7 WHERE id = 1")
    set_clock(db, "2025-01-11 00:59")
    assert polled.poll() + polled.poll() == 0
    set_clock(db, "2025-01-11 01:01")
    polled.poll_until(polled.is_right)


def test_a_quiet_table_is_verified_by_its_counters_for_an_hour(db):
    set_clock(db, "2025-01-11")
    polled = Polled(db, sync={"sweep": "0%"})
    set_clock(db, "2025-01-11 00:10")
    polled.poll()
    step = polled.transform.step()
    assert 10e6 < step.now - step.verified_until < 60e6
    set_clock(db, "2025-01-11 01:01")
    polled.poll()
    assert polled.transform.step().verified_until is None
    db.run_once(polled.config)
    write(db, "DELETE FROM ev WHERE id = 1")
    polled.poll()
    set_clock(db, "2025-01-11 01:20")
    assert polled.transform.step().verified_until is None


def test_health_is_yellow_when_the_sweep_keeps_finding_old_differences(db):
    set_clock(db, "2025-01-11")
    polled = Polled(db, PLAIN, FILL, VIEW, source={"table": "shown"}, pivot=DAILY)
    for minutes, change, expected in [
        (2, "v = 2", []),
        (4, "v = 3", []),
        (10, "v = 4", []),
        (20, "v = v", []),
        (30, "v = 5", ["slow_sweep"]),
        (85, "v = v", ["slow_sweep"]),
        (95, "v = v", []),
    ]:
        write(db, f"UPDATE ev SET {change} WHERE id = 1")
        set_clock(db, f"2025-01-11 {minutes // 60:02}:{minutes % 60:02}")
        db.run_once(polled.config)
        assert list(polled.issues) == expected


@pytest.mark.parametrize("has_holes", [True, False])
def test_counters_that_lag_a_feed_hide_no_insert_into_freed_space(db, has_holes):
    set_clock(db, "2025-01-11 00:30")
    no_key = set(Hint) - {Hint.SERIAL_KEY}
    polled = Polled(db, PLAIN, FILL, *HOLES * has_holes, sync=EAGER, hints=no_key)
    polled.poll_until(polled.is_settled)
    feed = db.connect(db.admin_url)
    feed.execute("SET track_counts = off")  # as if its counts were yet to come
    feed.execute(FILL.replace("2025-01-01", "2025-01-11").replace(str(ROWS - 1), "9"))
    with db.connect() as other:  # which has no page of its own yet
        other.execute(f"{late_row()}; SELECT pg_stat_force_next_flush()")
    read = polled.poll_until(polled.is_right)
    assert has_holes or read < ROWS / 10
