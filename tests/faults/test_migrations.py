"""A migration that changes the source's values leaves sealed buckets in the old units."""

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.events import hourly
from tests.support.rollups import DAILY, between, child, health, instant, issues, stored
from transformd.engine.commands import operations

SWAP = """
    CREATE TABLE new (LIKE ev INCLUDING ALL); INSERT INTO new SELECT id, ts, k, {} FROM ev {};
    DROP TABLE ev; ALTER TABLE new RENAME TO ev
"""
TO_DOLLARS = "ALTER TABLE ev ALTER v TYPE numeric USING v / 100.0"
A_FEW_CHANGES = "UPDATE ev SET v = 0 WHERE id = 40; DELETE FROM ev WHERE id = 30;"


def with_history(db, capture, *, is_purged=True):
    """Ten days, of which the first five are sealed."""
    set_clock(db, "2025-01-10 23:00")
    db.run(f"""
        {events.TABLE};
        INSERT INTO ev (ts, k, v)
        SELECT '2025-01-01'::timestamptz + n * interval '6h', chr(97 + n % 2), 100 * n
        FROM generate_series(0, 39) n
    """)
    config = hourly(capture, pivot=DAILY, source={"retention": "5d"})
    db.run_once(config)
    if is_purged:
        db.run("DELETE FROM ev WHERE ts < '2025-01-05 12:00'")
    return config


@pytest.mark.parametrize(
    ("capture", "migration"),
    [
        ("poll", TO_DOLLARS),
        ("triggers", TO_DOLLARS),
        ("triggers", "ALTER TABLE ev ALTER v TYPE bigint USING v * 10"),
        ("poll", "ALTER TABLE ev ALTER v TYPE int USING v / 100"),
        ("triggers", "ALTER TABLE ev ALTER k TYPE text USING upper(k)"),
        ("poll", "ALTER TABLE ev ALTER ts TYPE timestamptz USING ts - interval '9h'"),
        ("triggers", SWAP.format("v / 100", "")),
        ("poll", "ALTER TABLE ev RENAME v TO cents; ALTER TABLE ev ADD v int DEFAULT 1"),
    ],
)
@pytest.mark.wide(after=2)
def test_changed_values_are_yellow(db, capture, migration):
    config = with_history(db, capture)
    sealed = "SELECT sum(total) FROM rollup WHERE hour < '2025-01-06'"
    db.run(migration)
    for _ in range(2):
        db.run_once(config)
        assert "other units" in issues(db)["rewritten"]
    assert db.value(sealed) == 19_000


@pytest.mark.parametrize(
    ("capture", "migration"),
    [
        ("triggers", A_FEW_CHANGES + "ALTER TABLE ev ALTER v TYPE numeric"),
        ("poll", A_FEW_CHANGES + "ALTER TABLE ev ALTER v TYPE float8"),
        ("poll", A_FEW_CHANGES + "CLUSTER ev USING ev_pkey"),
        ("triggers", SWAP.format("v", "WHERE k = 'a'")),
    ],
)
def test_the_same_values_stay_green(db, capture, migration):
    config = with_history(db, capture)
    db.run(migration)
    db.run_once(config)
    assert issues(db) == {}


@pytest.mark.parametrize("cure", ["accept", "force", "undo"])
def test_it_lasts_in_children_too_until_it_is_cured(db, cure):
    config = with_history(db, "poll", is_purged=False)
    db.run(TO_DOLLARS)
    db.run_once(config)
    operations.refresh(stored(db))
    db.run_once(child())
    assert (health(db), health(db, "daily")) == ("yellow", "yellow")
    if cure == "accept":
        operations.seal(stored(db), instant("2025-01-06"), accept=True)
    elif cure == "force":
        operations.refresh(stored(db), between("2024-01-01", "2025-01-06"), force=True)
    else:
        db.run("ALTER TABLE ev ALTER v TYPE numeric USING v * 100")
    for each in (config, child()):
        db.run_once(each)
    total = {"accept": 19_000 + 590, "force": 780, "undo": 78_000}[cure]
    assert (db.value("SELECT sum(total) FROM daily"), issues(db)) == (total, {})


def test_a_later_rewrite_does_not_end_it(db):
    config = with_history(db, "triggers")
    db.run(TO_DOLLARS)
    db.run_once(config)
    set_clock(db, "2025-01-12 23:00")
    db.run_once(config)
    db.run("DELETE FROM ev WHERE ts < '2025-01-06'; CLUSTER ev USING ev_pkey")
    db.run_once(config)
    assert list(issues(db)) == ["rewritten"]
