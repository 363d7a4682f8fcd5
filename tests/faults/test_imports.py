"""Older rows that arrive once their buckets have been sealed."""

import re

import pytest

from tests.support.clock import set_clock
from tests.support.events import add, hourly
from tests.support.rollups import DAILY, between, child, health, issues, stored
from transformd.engine.commands import operations
from transformd.engine.commands.verify import verify

YEAR = """
    SELECT ts, 'a' AS k, 1 AS v
    FROM generate_series('2024-01-01'::timestamptz, '2024-12-31 18:00', '6h') ts
    WHERE ts::date <> '2024-06-01'
"""
WAYS = {
    "insert": f"INSERT INTO ev {YEAR}",
    "attach": f"""
        CREATE TABLE old AS {YEAR} AND ts < '2024-06-01'; INSERT INTO ev {YEAR} AND ts > '2024-06-01';
        ALTER TABLE ev ATTACH PARTITION old FOR VALUES FROM (MINVALUE) TO ('2024-06-01')
    """,
}


def with_purged_history(db, capture, table="ev"):
    """Its one sealed bucket, of 1 June, stands for 1,000."""
    set_clock(db, "2025-01-02")
    db.run("""
        CREATE TABLE ev (ts timestamptz, k text, v int) PARTITION BY RANGE (ts);
        CREATE TABLE new PARTITION OF ev DEFAULT; CREATE INDEX ON ev (ts); CREATE VIEW shown AS TABLE ev
    """)
    add(db, ("2024-06-01 10:00", "a", 1000))
    config = hourly(capture, pivot=DAILY, source={"table": table, "retention": "90d"})
    db.run_once(config)
    db.run("DELETE FROM ev")
    return config


def follow_the_advice(db):
    advice = re.search(
        r'"transformd refresh rollup --from (\S+)Z --to (\S+)Z"', issues(db)["too_late"]
    )
    operations.refresh(stored(db), between(*advice.groups()))


@pytest.mark.parametrize(
    ("capture", "table", "way"),
    [
        ("poll", "ev", "insert"),
        ("poll", "shown", "insert"),
        ("triggers", "ev", "insert"),
        ("triggers", "ev", "attach"),
    ],
)
@pytest.mark.wide(after=1)
def test_an_import_is_yellow_until_the_refresh_that_health_gives(db, capture, table, way):
    config = with_purged_history(db, capture, table)
    db.run(WAYS[way])
    for each in (config, child()):
        db.run_once(each)
    assert (health(db), health(db, "daily")) == ("yellow", "yellow")
    assert len(verify(stored(db)).differing) > 270
    set_clock(db, "2025-01-03 01:00")
    db.run_once(config)
    follow_the_advice(db)
    for each in (config, child()):
        db.run_once(each)
    assert db.run("SELECT sum(total) FROM rollup UNION SELECT sum(total) FROM daily") == [(2460,)]
    assert "too_late" not in issues(db)
    assert verify(stored(db)).differing == []


def test_rows_in_a_bucket_with_history_are_not_taken_in_and_health_says_so(db):
    config = with_purged_history(db, "poll")
    add(db, ("2024-05-01 10:00", "a", 1), *[("2024-06-01 11:00", "a", 2)] * 2)
    db.run_once(config)
    follow_the_advice(db)
    assert db.run("SELECT total FROM rollup ORDER BY hour") == [(1,), (1000,)]
    assert "--force" in issues(db)["too_late"]
