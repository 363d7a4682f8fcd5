"""The gate on each transaction's entries, and the cap on the whole log."""

import pytest

from tests.support import events
from tests.support.schedules import (
    Died,
    after_the_poll,
    die,
    leave_out,
    limit_log,
    log_size,
    open_writer,
    started,
    with_and_without,
)
from transformd.changes.triggers import design, writers
from transformd.changes.triggers.feed import TriggerFeed
from transformd.changes.triggers.writing import Notes

CONFIG = events.hourly("triggers", frequency="1h")
NEWEST = ("12:00", "z", 0)


def add_many(client, time, count):
    rows = "SELECT %s::timestamptz, 'a', 1 FROM generate_series(1, %s)"
    client.execute(f"INSERT INTO ev (ts, k, v) {rows}", [time, count])


def log_one_range_only(db, monkeypatch):
    """As if the trigger remembered, outside the transaction, that it had logged a range."""
    db.run("CREATE SEQUENCE ranges")
    text = Notes.text

    def forgetful(notes, note):
        has_logged = "pg_sequence_last_value('public.ranges') IS NOT NULL"
        return f"concat(CASE WHEN {has_logged} THEN 'logged' ELSE {text(notes, note)} END)"

    def logs(notes, note, value):
        return "nextval('public.ranges')" if value == "'logged'" else set_note(notes, note, value)

    set_note = Notes.set
    monkeypatch.setattr(
        Notes, "text", lambda n, note: (forgetful if note == "gate" else text)(n, note)
    )
    monkeypatch.setattr(Notes, "set", logs)


@with_and_without
def test_past_the_gate_a_transaction_logs_one_range(db, monkeypatch, is_kept):
    monkeypatch.setattr(design, "MOST_IMAGES", 5 if is_kept else 10**9)
    transform = started(db, CONFIG, NEWEST)
    add_many(db.connection, "2025-01-01 10:05", 200)
    assert log_size(db, transform) == (1 if is_kept else 200)
    transform.catch_up()
    assert events.totals(db) == {("10h", "a"): 200, ("12h", "z"): 0}


@with_and_without
def test_later_statements_widen_the_range(db, monkeypatch, is_kept):
    monkeypatch.setattr(design, "MOST_IMAGES", 5)
    if not is_kept:
        log_one_range_only(db, monkeypatch)
    transform, writer = started(db, CONFIG, NEWEST), open_writer(db, ("10:01", "a", 1))
    add_many(writer, "2025-01-01 10:05", 10)
    add_many(writer, "2025-01-01 07:05", 2)
    writer.commit()
    transform.catch_up()
    totals = events.totals(db)
    assert (totals["10h", "a"], totals.get(("07h", "a"))) == (11, 2 if is_kept else None)


@with_and_without
def test_a_range_that_was_rolled_back_is_logged_again(db, monkeypatch, is_kept):
    monkeypatch.setattr(design, "MOST_IMAGES", 5)
    if not is_kept:
        log_one_range_only(db, monkeypatch)
    transform, writer = started(db, CONFIG, NEWEST), open_writer(db, ("10:01", "a", 1))
    writer.execute("SAVEPOINT part")
    add_many(writer, "2025-01-01 10:05", 20)
    writer.execute("ROLLBACK TO part")
    add_many(writer, "2025-01-01 10:05", 10)
    writer.commit()
    transform.catch_up()
    assert events.totals(db)["10h", "a"] == (11 if is_kept else 1)


@pytest.mark.parametrize("time", ["infinity", "-infinity", None])
def test_rows_with_no_time_pass_the_gate(db, monkeypatch, time):
    monkeypatch.setattr(design, "MOST_IMAGES", 5)
    transform = started(db, CONFIG, NEWEST)
    add_many(db.connection, time, 10)
    transform.catch_up()
    assert events.totals(db) == {(None, "a"): 10, ("12h", "z"): 0}


@with_and_without
def test_a_daemon_that_was_down_finds_a_bounded_log_and_catches_up(db, monkeypatch, is_kept):
    limit_log(monkeypatch, 20)
    transform = started(db, CONFIG, NEWEST)
    events.add(db, *[("10:05", "a", 1)] * 100)
    assert log_size(db, transform) == 20

    prepare = TriggerFeed.prepare

    def unaware(feed, tx, poll):
        prepare(feed, tx, poll)
        poll.log_is_lost = False

    if not is_kept:
        monkeypatch.setattr(TriggerFeed, "prepare", unaware)
    db.transform(CONFIG).catch_up()
    assert events.totals(db)["10h", "a"] == (100 if is_kept else 20)
    events.add(db, ("10:05", "a", 1))
    assert log_size(db, transform) == 1


@with_and_without
def test_an_open_writer_whose_entry_was_dropped_is_noted(db, monkeypatch, is_kept):
    limit_log(monkeypatch, 20)
    leave_out(monkeypatch, writers, "wait_for")
    transform = started(db, CONFIG, NEWEST)
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "open_writers", set())
    events.add(db, *[("10:05", "a", 1)] * 20)
    writer = open_writer(db, ("10:05", "a", 100))
    transform.catch_up()
    writer.commit()
    transform.catch_up()
    assert events.totals(db)["10h", "a"] == (120 if is_kept else 20)


@with_and_without
def test_a_lost_log_is_not_forgotten_when_its_checkpoint_fails(db, monkeypatch, is_kept):
    transform = started(db, CONFIG, NEWEST)
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "keep_loss_in_sight", 0)
    db.run("SELECT setval(oid, 0) FROM pg_class WHERE relname ~ '_watermark_'")
    events.add(db, ("10:05", "a", 1))
    after_the_poll(monkeypatch, die)
    with pytest.raises(Died):
        transform.step()
    transform.catch_up()
    assert events.totals(db).get(("10h", "a")) == (1 if is_kept else None)
