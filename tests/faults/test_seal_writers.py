"""`seal` waits for transactions that may have written to its period, or names them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.events import add, hourly, totals
from tests.support.rollups import child, health, instant, issues, moment, started, stored
from transformd.engine.commands import operations
from transformd.errors import TransformdError

IMPATIENT = {"statement_timeout": "700ms"}
PARTITIONED = """
    CREATE TABLE ev (ts timestamptz, k text, v int) PARTITION BY RANGE (ts);
    CREATE TABLE old PARTITION OF ev FOR VALUES FROM (MINVALUE) TO ('2025-01-02');
    CREATE TABLE new PARTITION OF ev FOR VALUES FROM ('2025-01-02') TO (MAXVALUE);
    CREATE INDEX ON ev (ts); CREATE VIEW shown AS TABLE ev; CREATE TABLE other (n int)
"""


def seal(db, name="rollup"):
    return operations.seal(stored(db, name), instant("2025-01-02"))


def test_it_waits_for_an_open_writer(db, capture):
    started(db, hourly(capture), ("10:05", "a", 1))
    writer = db.connect(autocommit=False)
    add(writer, ("10:10", "a", 2))
    with ThreadPoolExecutor() as pool:
        sealing = pool.submit(seal, db)
        with pytest.raises(TimeoutError):
            sealing.result(0.5)
        writer.commit()
        assert sealing.result() == instant("2025-01-02")
    assert (totals(db), health(db)) == ({("10h", "a"): 3}, "green")


@pytest.mark.parametrize(
    ("table", "sealed", "is_prepared"),
    [("ev", "rollup", True), ("shown", "rollup", False), ("ev", "daily", False)],
)
def test_it_names_a_writer_that_stays_open_and_seals_nothing(db, table, sealed, is_prepared):
    db.run(PARTITIONED)
    add(db, ("10:05", "a", 1))
    db.run_once(hourly("poll", source={"table": table}, settings=IMPATIENT))
    db.run_once(child())
    writer = db.connect()
    writer.execute("BEGIN; SAVEPOINT s; INSERT INTO old VALUES ('2025-01-01 10:10', 'a', 2)")
    if is_prepared:
        writer.execute(f"PREPARE TRANSACTION '{db.name}'")
    name = (
        f"prepared transaction '{db.name}'" if is_prepared else f"{writer.info.backend_pid} of app"
    )
    try:
        with pytest.raises(TransformdError, match=name):
            seal(db, sealed)
    finally:
        writer.execute(f"COMMIT PREPARED '{db.name}'" if is_prepared else "COMMIT")
    assert db.status(sealed)["sealed_before"] is None
    seal(db, sealed)
    assert list(totals(db, sealed).values()) == [3]


def test_it_does_not_wait_for_readers_or_for_writers_elsewhere(db):
    db.run(PARTITIONED)
    db.run_once(hourly("poll", settings=IMPATIENT))
    writer = db.connect(autocommit=False)
    writer.execute("TABLE ev; INSERT INTO other VALUES (1)")
    events.add(writer, ("2025-01-03 10:00", "a", 1))
    assert seal(db) == instant("2025-01-02")


@pytest.mark.parametrize(
    ("capture", "table"), [("triggers", "ev"), ("poll", "ev"), ("poll", "shown")]
)
def test_a_writer_that_was_open_when_its_bucket_aged_turns_health_yellow(db, capture, table):
    set_clock(db, "12:00")
    db.run(PARTITIONED)
    add(db, ("10:05", "a", 1))
    config = hourly(capture, source={"table": table, "retention": "3h"})
    db.run_once(config)
    writer = db.connect(autocommit=False)
    add(writer, ("10:10", "a", 2))
    for time in ("12:59:30", "13:00:30"):
        set_clock(db, time)
        db.run_once(config)
    assert (db.status("rollup")["sealed_before"], health(db)) == (moment("11:00"), "green")
    writer.commit()
    db.run_once(config)
    assert list(issues(db)) == ["too_late"]
