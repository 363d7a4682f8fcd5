"""Writers that are open while the watermark moves."""

import pytest

from tests.support import events
from tests.support.schedules import (
    Died,
    after_the_poll,
    die,
    leave_out,
    once_after,
    open_writer,
    started,
    with_and_without,
)
from transformd.changes.triggers import in_doubt, writers
from transformd.changes.triggers.feed import TriggerFeed
from transformd.compiler.statement import Statement

# With a long period, the frontier does not go off to follow the clock in a slow test.
CONFIG = events.hourly("triggers", frequency="1h")
FIRST, NEWEST, BETWEEN = ("10:05", "a", 1), ("10:30", "a", 2), ("10:10", "a", 4)
PARTITIONED = """
    CREATE TABLE ev (ts timestamptz, k text, v int) PARTITION BY LIST (k);
    CREATE TABLE ev_all PARTITION OF ev DEFAULT;
    CREATE INDEX ON ev (ts)
"""


@pytest.fixture
def no_wait(monkeypatch):
    """These writers outlast any wait."""
    leave_out(monkeypatch, writers, "wait_for")


def finish(db, transform, commit):
    """A checkpoint passes the open writer's row, and another follows its commit."""
    transform.catch_up()
    assert events.totals(db) == {("10h", "a"): 3}
    commit()
    transform.catch_up()
    return events.totals(db)["10h", "a"]


def change_query(monkeypatch, old, new):
    assert old in writers.OPEN.marked_text
    monkeypatch.setattr(writers, "OPEN", Statement.of(writers.OPEN.marked_text.replace(old, new)))


@with_and_without
def test_the_watermark_has_late_rows_logged(db, monkeypatch, is_kept):
    transform = started(db, CONFIG, FIRST)
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "raise_watermark")
        leave_out(
            monkeypatch, TriggerFeed, "has_gone_back", False
        )  # which would notice, and rebuild
    events.add(db, NEWEST)
    # Its snapshot is older than the new watermark, which it must see all the same.
    writer = db.connect()
    writer.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    total = finish(db, transform, lambda: (events.add(writer, BETWEEN), writer.commit()))
    assert total == (7 if is_kept else 3)


@with_and_without
def test_writers_are_noted_after_the_watermark_has_moved(db, monkeypatch, no_wait, is_kept):
    transform, writer = started(db, CONFIG, FIRST), open_writer(db)
    raise_watermark, open_writers, noted = (
        TriggerFeed.raise_watermark,
        TriggerFeed.open_writers,
        set(),
    )

    def raise_late(feed, tx, frontier):
        noted.update(open_writers(feed, tx))
        events.add(writer, BETWEEN)
        raise_watermark(feed, tx, frontier)

    monkeypatch.setattr(TriggerFeed, "raise_watermark", raise_late)
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "open_writers", noted)
    events.add(db, NEWEST)
    assert finish(db, transform, writer.commit) == (7 if is_kept else 3)


@with_and_without
def test_a_writer_to_a_partition_is_noted(db, monkeypatch, no_wait, is_kept):
    transform, writer = started(db, CONFIG, FIRST, table=PARTITIONED), open_writer(db)
    if not is_kept:
        change_query(monkeypatch, "oid FROM tree)", "oid FROM tree WHERE attached = '')")
    writer.execute("INSERT INTO ev_all VALUES ('2025-01-01 10:10', 'a', 4)")
    events.add(db, NEWEST)
    assert finish(db, transform, writer.commit) == (7 if is_kept else 3)


@with_and_without
def test_a_prepared_transaction_is_noted(db, monkeypatch, no_wait, is_kept):
    transform = started(db, CONFIG, FIRST)
    if not is_kept:
        change_query(monkeypatch, "virtualtransaction", "pid")
    open_writer(db, BETWEEN).execute(f"PREPARE TRANSACTION '{db.name}'")
    events.add(db, NEWEST)
    total = finish(db, transform, lambda: db.run(f"COMMIT PREPARED '{db.name}'"))
    assert total == (7 if is_kept else 3)


@with_and_without
def test_a_writer_in_a_savepoint_is_noted_by_its_transaction(db, monkeypatch, no_wait, is_kept):
    transform, writer = started(db, CONFIG, FIRST), open_writer(db)
    if not is_kept:
        monkeypatch.setattr(writers, "top_level", max)  # the savepoint's own id
    writer.execute("SAVEPOINT part")
    events.add(writer, BETWEEN)
    events.add(db, NEWEST)
    assert finish(db, transform, writer.commit) == (7 if is_kept else 3)


@with_and_without
def test_writers_are_noted_though_an_earlier_attempt_raised_the_watermark(
    db, monkeypatch, no_wait, is_kept
):
    transform, writer = started(db, CONFIG, FIRST), open_writer(db, BETWEEN)
    events.add(db, NEWEST)
    after_the_poll(monkeypatch, die)
    with pytest.raises(Died):
        transform.step()
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "open_writers", set())
    assert finish(db, transform, writer.commit) == (7 if is_kept else 3)


@with_and_without
def test_the_wait_spares_a_second_read(db, monkeypatch, is_kept):
    transform, writer = started(db, CONFIG, *[FIRST] * 100), open_writer(db, BETWEEN)
    events.add(db, NEWEST)
    if is_kept:
        once_after(monkeypatch, writers, "unseen", writer.commit)
    else:
        leave_out(monkeypatch, TriggerFeed, "wait_for_writers")
    runs = transform.catch_up().runs
    writer.commit()
    runs += transform.catch_up().runs
    assert events.totals(db) == {("10h", "a"): 106}
    assert sum(run.statistics.documents_processed for run in runs) == (2 if is_kept else 103)


def test_no_writer_is_waited_for_twice(db, monkeypatch):
    transform, waits = started(db, CONFIG, FIRST), []
    open_writer(db, BETWEEN)
    monkeypatch.setattr(writers, "wait_for", lambda _, xids, seconds: waits.append(len(xids)))
    for time in ("10:30", "10:40", "10:50"):
        events.add(db, (time, "a", 2))
        transform.catch_up()
    assert waits == [1, 0, 0]


@with_and_without
def test_a_window_is_read_again_for_each_of_its_writers(db, monkeypatch, no_wait, is_kept):
    transform = started(db, CONFIG, FIRST)
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "applied")
    first, second = open_writer(db, BETWEEN), open_writer(db, ("10:20", "a", 8))
    events.add(db, NEWEST)
    assert finish(db, transform, first.commit) == (7 if is_kept else 3)
    second.commit()
    transform.catch_up()
    assert events.totals(db) == {("10h", "a"): 15 if is_kept else 3}


class TestSyncFieldIsNotTheBuckets:
    """The window is then a range of `updated_at`, whose rows may lie in any cell."""

    @pytest.fixture
    def transform(self, db, no_wait):
        table = f"""{events.TABLE};
            ALTER TABLE ev ADD updated_at timestamptz DEFAULT clock_timestamp();
            CREATE INDEX ON ev (updated_at)"""
        config = events.merged(CONFIG, {"sync": {"time": {"field": "updated_at"}}})
        return started(db, config, FIRST, table=table)

    def pass_the_writer(self, db, transform, writer):
        events.add(db, ("12:00", "z", 0))
        db.run("SELECT pg_sleep(0.002)")
        transform.catch_up()
        writer.commit()

    @with_and_without
    def test_the_cell_that_a_row_left_is_rebuilt(self, db, monkeypatch, transform, is_kept):
        if not is_kept:
            monkeypatch.setattr(in_doubt, "with_rows", lambda source, window, touched: window)
        db.run("SELECT pg_sleep(0.002)")
        events.add(db, ("10:10", "a", 2))
        writer = open_writer(db)
        writer.execute("UPDATE ev SET ts = '2025-01-01 08:00' WHERE v = 2")
        self.pass_the_writer(db, transform, writer)
        transform.catch_up()
        stayed = 1 if is_kept else 3
        assert events.totals(db) == {("08h", "a"): 2, ("10h", "a"): stayed, ("12h", "z"): 0}

    @pytest.mark.parametrize(
        "change", ["DELETE FROM ev", "UPDATE ev SET updated_at = '2999-01-01'"]
    )
    def test_a_row_that_was_never_counted_is_not_retracted(self, db, transform, change):
        db.run("SELECT pg_sleep(0.002)")
        self.pass_the_writer(db, transform, open_writer(db, BETWEEN))
        db.run(f"{change} WHERE v = 4")
        transform.catch_up()
        assert events.totals(db) == {("10h", "a"): 1, ("12h", "z"): 0}
