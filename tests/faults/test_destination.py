"""The destination table: whose it is, and what becomes of it when others touch it."""

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.events import add, hourly, totals
from tests.support.rollups import health, instant, is_exact, started, stored
from transformd.engine.commands import operations
from transformd.engine.commands.verify import verify
from transformd.errors import Invalid

ROWS = [("10:05", "a", 1), ("11:05", "a", 2)]
BOTH = {("10h", "a"): 1, ("11h", "a"): 2}


@pytest.fixture
def config(db):
    """The first hour is sealed and purged."""
    config = started(db, hourly("triggers"), *ROWS)
    operations.seal(stored(db), instant("11:00"))
    db.run("DELETE FROM ev WHERE v = 1")
    db.run_once(config)
    return config


def test_running_transform_restores_its_table(db, config):
    transform = db.transform(config)
    transform.step()
    for damage in ("TRUNCATE rollup", "DROP TABLE rollup", "ALTER TABLE rollup RENAME TO old"):
        db.run(damage)
        transform.step()
        assert totals(db) == BOTH


def test_dropped_columns_and_index_come_back(db, config):
    transform = db.transform(config)
    transform.step()
    index = db.value("SELECT indexname FROM pg_indexes WHERE tablename = 'rollup'")
    for damage in (
        "ALTER TABLE rollup DROP total",
        f"DROP INDEX {index}",
        "ALTER TABLE rollup DROP k",
    ):
        db.run(f"{damage}; UPDATE ev SET v = v + 1")
        transform.step()
        assert totals(db) == BOTH | {("11h", "a"): db.value("SELECT v FROM ev")}


def test_table_that_is_not_ours_is_never_touched(db, config):
    transform = db.transform(config)
    transform.step()
    db.run("CREATE TABLE mine (LIKE rollup INCLUDING ALL); INSERT INTO mine (k) VALUES ('mine')")
    with pytest.raises(Invalid, match="is not this transform's"):
        db.run_once(hourly("poll", id="mine"))
    assert db.run("SELECT id FROM transformd.status") == [("rollup",)]
    db.run("DROP TABLE rollup; ALTER TABLE mine RENAME TO rollup; UPDATE ev SET v = 3")
    with pytest.raises(Invalid, match="is not this transform's"):
        transform.step()
    assert health(db) == "red"
    operations.delete(db.databases, "rollup", drop_dest=True)
    assert db.run("SELECT k FROM rollup") == [("mine",)]


def test_new_table_gets_sealed_history_and_the_old_one_stays(db, config):
    add(db, ("11:10", "a", 4))
    db.run_once(events.merged(config, {"dest": {"table": "moved"}}))
    assert (totals(db), totals(db, "moved")) == (BOTH, BOTH | {("11h", "a"): 6})


def test_config_follows_a_renamed_table(db, config):
    db.run("CREATE SCHEMA reports; ALTER TABLE rollup SET SCHEMA reports")
    add(db, ("11:10", "a", 4))
    db.run_once(events.merged(config, {"dest": {"table": "reports.rollup"}}))
    assert totals(db, "reports.rollup") == BOTH | {("11h", "a"): 6}


def test_verify_finds_edited_rows_and_refresh_mends_only_those(db, capture):
    started(db, hourly(capture), *ROWS, ("12:05", "a", 4), ("13:05", "a", 8))
    untouched = "SELECT xmin::text FROM rollup WHERE total = 8"
    before = db.value(untouched)
    db.run("UPDATE rollup SET total = 9 WHERE total = 1; DELETE FROM rollup WHERE total = 2")
    db.run("INSERT INTO rollup VALUES ('2025-01-01 12:00', 'stray', 1, 1)")
    assert verify(stored(db)).differing == [instant(t) for t in ("10:00", "11:00", "12:00")]
    operations.refresh(stored(db))
    assert totals(db) == BOTH | {("12h", "a"): 4, ("13h", "a"): 8}
    assert db.value(untouched) == before
    assert is_exact(db)


def test_reset_mends_damaged_state(db, capture):
    config = started(db, hourly(capture), *ROWS)
    cells = db.value("SELECT json_object_keys(layout -> 'tables') FROM transformd.definitions")
    db.run(f"UPDATE transformd.{cells} SET n = 99")
    assert not is_exact(db)
    operations.reset(stored(db))
    add(db, ("11:10", "a", 4))
    db.run_once(config)
    assert db.run("SELECT doc_count FROM rollup ORDER BY hour") == [(1,), (2,)]


def expiring(capture, field, max_age, **changes):
    return hourly(
        capture, retention_policy={"time": {"field": field, "max_age": max_age}}, **changes
    )


def test_rows_expire_by_their_bucket_and_stay_dropped(db, capture):
    set_clock(db, "12:00")
    config = started(db, expiring(capture, "hour", "4h"), ("02:00", "a", 8), *ROWS)
    assert totals(db) == BOTH
    transform = db.transform(config)
    set_clock(db, "14:30")
    transform.step()
    assert totals(db) == {("11h", "a"): 2}
    add(db, ("10:10", "b", 4))
    db.run_once(config)
    operations.reset(stored(db), force=True)
    db.run_once(expiring(capture, "hour", "30d"))
    assert totals(db) == {("11h", "a"): 2}
    assert is_exact(db)


def test_rows_expire_by_another_column(db, capture):
    set_clock(db, "12:00")
    pivot = {"group_by": {"hour": None}, "aggregations": {"seen": {"max": {"field": "ts"}}}}
    config = started(db, expiring(capture, "seen", "3h", pivot=pivot), *ROWS, ("10:00", "b", 4))
    set_clock(db, "13:30")
    db.run_once(config)
    add(db, ("09:00", "b", 8))
    db.run_once(config)
    operations.refresh(stored(db))
    assert db.run("SELECT k, total FROM rollup") == [("a", 3)]
    add(db, ("13:00", "b", 16))
    db.run_once(config)
    assert db.run("SELECT k, total FROM rollup ORDER BY k") == [("a", 3), ("b", 28)]
    db.run_once(expiring(capture, "seen", "1h", pivot=pivot))
    assert db.run("SELECT k FROM rollup") == [("b",)]
    db.run_once(hourly(capture, pivot=pivot))
    assert is_exact(db)


def test_policy_must_name_a_time_column(db):
    db.run(events.TABLE)
    with pytest.raises(Invalid, match=r'retention_policy.time.field: .* no time column "total"'):
        db.run_once(expiring("poll", "total", "1d"))
    assert db.value("SELECT to_regclass('rollup')") is None
