"""Changes behind the frontier that the next poll finds, with no sweep."""

import pytest

from tests.support.clock import set_clock
from tests.support.commands import invoke
from tests.support.daemon import write_configs
from tests.support.events import hourly
from tests.support.polling import FILL, HOLES, PLAIN, ROWS, Polled, late_row, partitioned, write
from tests.support.rollups import statistic
from transformd.changes.feed import Hint

BUCKET = 100
UPDATED_AT = "CREATE INDEX ON ev (updated_at)"


def page_of(db, condition):
    return db.value(f"SELECT (ctid::text::point)[0] FROM ev WHERE {condition}")


@pytest.mark.parametrize("table", [PLAIN, partitioned(40)], ids=["plain", "partitioned"])
def test_late_insert_and_update_at_the_heaps_end(db, table):
    set_clock(db, "2025-01-11")
    polled = Polled(db, table, FILL, hints=set(Hint) - {Hint.SERIAL_KEY})
    set_clock(db, "2025-01-11 00:05")  # a doubt would now have the last day read
    write(db, late_row(), "UPDATE ev SET v = 7 WHERE id = 5000")
    assert polled.poll() == 2 * BUCKET + 1
    assert polled.is_right()
    assert polled.is_settled()
    assert polled.poll() == 0


@pytest.mark.parametrize("has_hint", [True, False])
def test_serial_key_finds_an_insert_into_space_that_vacuum_freed(db, has_hint):
    polled = Polled(db, PLAIN, FILL, *HOLES, hints=set(Hint) if has_hint else {Hint.HEAP_END})
    with db.connect() as other:  # which has no page of its own yet
        other.execute(late_row())
    assert page_of(db, "k = 'late'") < 10
    assert polled.follow_hints() == (91 if has_hint else 0)
    assert polled.is_right() == has_hint


@pytest.mark.parametrize("has_index", [True, False])
def test_updated_at_finds_an_update_in_place(db, has_index):
    polled = Polled(db, PLAIN, FILL, *HOLES, *[UPDATED_AT] * has_index)
    write(db, "UPDATE ev SET v = 7, updated_at = now() WHERE id = 501")
    assert page_of(db, "id = 501") < 10
    assert polled.follow_hints() == 90 * has_index
    assert polled.is_right() == has_index


@pytest.mark.parametrize("hint", [Hint.HEAP_END, Hint.SERIAL_KEY])
def test_rows_of_a_long_transaction_are_found_when_it_commits(db, hint):
    polled, slow = Polled(db, hints={hint}), db.connect(autocommit=False)
    slow.execute(f"SAVEPOINT nested; {late_row()}")
    for day in (12, 13, 14):
        write(db, FILL.replace("2025-01-01", f"2025-01-{day}").replace(str(ROWS - 1), "2000"))
        polled.follow_hints()
    slow.commit()
    polled.follow_hints()
    assert polled.is_right()


def test_hints_go_on_from_where_any_process_left_them(db):
    polled = Polled(db)
    first = polled.transform
    write(db, late_row())
    polled.restart()
    assert polled.follow_hints() == BUCKET + 1
    polled.transform = first
    assert polled.poll() == 0
    assert polled.is_settled()


def test_partitions_that_may_be_read_only_through_their_parent(db):
    write(db, partitioned(), FILL)
    db.as_admin(";".join(f"ALTER TABLE ev_{n} OWNER TO postgres" for n in range(11)))
    polled = Polled(db, "SELECT", hints={Hint.HEAP_END})
    write(db, late_row())
    assert polled.follow_hints() == BUCKET + 1


def test_grants_on_columns_leave_it_to_the_sweep(db):
    write(db, PLAIN, FILL)
    db.as_admin("ALTER TABLE ev OWNER TO postgres; GRANT SELECT (ts, k, v), INSERT ON ev TO app")
    polled = Polled(db, "SELECT", sync={"sweep": "100%"})
    write(db, late_row())
    assert polled.follow_hints() == 0
    polled.poll_until(polled.is_right)


def test_with_no_share_nothing_looks(db):
    polled = Polled(db, sync={"sweep": "0%"})
    write(db, late_row())
    assert (polled.poll(), polled.follow_hints()) == (0, 0)


def test_a_change_that_a_hint_can_locate_is_lag(db):
    polled = Polled(db)
    write(db, late_row())
    stats = polled.stats
    assert (stats["checkpointing"]["operations_behind"], stats["unverified_seconds"]) == (1, 0)
    assert invoke("status", "--max-lag", "1ms", "--database", db.url).status == 1
    polled.poll()
    invoke("status", "--max-lag", "1ms", "--database", db.url).ok()


@pytest.mark.parametrize("has_late_row", [True, False])
def test_a_hint_never_follows_a_purge(db, has_late_row):
    polled = Polled(db, sync={"sweep": "100%"})
    write(db, "DELETE FROM ev WHERE ts < '2025-01-07'", *[late_row()] * has_late_row)
    polled.poll_until(lambda: "brake" in polled.issues)
    assert db.value("SELECT sum(doc_count) FROM rollup") == ROWS


@pytest.mark.parametrize("field", ["ts", "updated_at"])
def test_writes_to_sealed_buckets_are_too_late_if_they_would_have_counted(db, field):
    set_clock(db, "2025-01-11")
    source = {"retention": "5d", "where": "v <> 13"}
    polled = Polled(db, PLAIN, FILL, UPDATED_AT, source=source, sync={"time": {"field": field}})
    write(db, "DELETE FROM ev WHERE ts < '2025-01-01 12:00'", late_row("2025-01-01 03:00", v=13))
    write(db, "UPDATE ev SET updated_at = now() WHERE id = 3000")
    polled.poll()
    assert polled.issues == {}
    write(db, late_row(), "UPDATE ev SET v = 7, updated_at = now() WHERE id = 5000")
    polled.poll()
    polled.poll()
    assert (statistic(db, "documents_too_late"), list(polled.issues)) == (2, ["too_late"])
    assert db.value("SELECT sum(total) FROM rollup") == ROWS


def test_a_change_after_a_buckets_last_check_still_counts(db):
    set_clock(db, "2025-01-06 00:59:30")
    polled = Polled(db, source={"retention": "5d"})
    polled.poll()
    write(db, late_row("2025-01-01 01:30"))
    set_clock(db, "2025-01-06 01:00:05")
    polled.poll()
    assert (polled.is_right("ts < '2025-01-06 01:00:01'"), polled.issues) == (True, {})


@pytest.mark.parametrize(
    ("setup", "said"),
    [
        (PLAIN, ['or by the index on "id"', "index a column such as updated_at", "by counting"]),
        (f"{PLAIN}; {UPDATED_AT}", ['within two polls if it moves "updated_at" or lands']),
        (f"{PLAIN}; ALTER TABLE ev DROP id", ["vacuum has freed, only by a scan of all pages"]),
        (partitioned(2), ["those of its partition", "last day is found within a minute"]),
        (
            f"{PLAIN}; ALTER TABLE ev RENAME TO t; CREATE VIEW ev AS TABLE t",
            ["a late insert is found by the sweep", "the sweep never rests"],
        ),
    ],
    ids=["serial key", "updated_at", "no key", "partitions", "view"],
)
def test_plan_says_which_changes_are_found_how_fast(db, tmp_path, setup, said):
    db.run(setup)
    write_configs(tmp_path, {"rollup": hourly("poll")})
    notes = " ".join(invoke("plan", tmp_path, "--database", db.url).ok().out.split())
    assert [text for text in said if text not in notes] == []
