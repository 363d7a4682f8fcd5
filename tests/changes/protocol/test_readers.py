"""Readers that share a log: joining it, trimming it, and dropping out."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.support.captures import copy_of, entries, is_right, merges, running, summing
from tests.support.database import config_of
from tests.support.events import add
from tests.support.schedules import (
    Died,
    after_the_poll,
    die,
    leave_out,
    limit_log,
    open_writer,
    until_done_or_waiting,
    with_and_without,
)
from transformd.changes.triggers import attaching
from transformd.changes.triggers.ddl import Ddl
from transformd.changes.triggers.feed import TriggerFeed
from transformd.changes.triggers.readers import Readers
from transformd.engine.transform import Transform
from transformd.store.connections import Databases

LATE = ("10:10", "a", 2)


@pytest.fixture(autouse=True)
def no_wait(monkeypatch):
    """These writers outlast any wait."""
    monkeypatch.setattr(TriggerFeed, "patience", 0)


@with_and_without
def test_the_log_is_trimmed_by_the_slowest_reader(db, monkeypatch, is_kept):
    fast, slow = running(db, summing("fast"), summing("slow"))
    advance = Readers.advance

    def for_both(readers, _, beat, snapshot):
        for reader in readers.every():
            advance(readers, reader.id, beat, snapshot)

    if not is_kept:
        monkeypatch.setattr(Readers, "advance", for_both)
    add(db, LATE)
    fast.catch_up()
    slow.catch_up()
    assert is_right(db, "slow") == is_kept


@with_and_without
def test_an_entry_of_a_transaction_that_one_snapshot_passed_over_is_kept(db, monkeypatch, is_kept):
    fast, slow = running(db, summing("fast"), summing("slow"))
    advance = Readers.advance

    def without_running_ones(readers, reader, beat, snapshot):
        following = snapshot.split(":")[1]
        advance(readers, reader, beat, f"{following}:{following}:")

    if not is_kept:
        monkeypatch.setattr(Readers, "advance", without_running_ones)
    writer = open_writer(db, LATE)
    add(db, LATE)
    slow.catch_up()
    writer.commit()
    fast.catch_up()
    slow.catch_up()
    assert is_right(db, "slow") == is_kept


@with_and_without
def test_a_row_moves_only_once_its_destination_has_committed(db, other_db, monkeypatch, is_kept):
    (transform,) = running(db, summing("rollup", dest={"url": other_db.url}))
    acknowledge = TriggerFeed.acknowledge

    def early(feed, tx, changes):
        acknowledge(feed, tx, changes)
        if not is_kept:
            Readers(tx.source, feed.names).offer(feed.log.reader, tx.progress.log.beat, beat)
            tx.source.commit_and_go_on()
            feed.confirm(replace(tx.progress, log=replace(tx.progress.log, beat=beat)), changes)
        die()

    beat = transform.step().record.progress.log.beat
    add(db, LATE)
    with monkeypatch.context() as patch, pytest.raises(Died):
        patch.setattr(TriggerFeed, "acknowledge", early)
        transform.step()
    assert merges(transform)
    assert is_right(db, "rollup", dest=other_db) == is_kept


def test_a_row_that_was_left_behind_catches_up_and_nothing_counts_twice(db, monkeypatch):
    (transform,) = running(db, summing("rollup"))
    add(db, LATE)
    with monkeypatch.context() as patch:
        leave_out(patch, TriggerFeed, "confirm")
        transform.step()
    assert len(entries(db)) == 1
    assert merges(transform) and is_right(db, "rollup")
    assert entries(db) == []


@with_and_without
def test_a_reader_that_lapses_after_its_poll_notices(db, monkeypatch, is_kept):
    limit_log(monkeypatch, 20)
    fast, slow = running(db, summing("fast"), summing("slow"))
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "check_place")

    def outrun():
        for _ in range(3):
            add(db, *[LATE] * 10)
            fast.catch_up()

    add(db, ("12:30", "a", 1))
    after_the_poll(monkeypatch, outrun)
    slow.step()
    assert is_right(db, "slow") == is_kept


@with_and_without
def test_a_writer_that_ran_the_older_triggers_is_noted_on_joining(db, monkeypatch, is_kept):
    running(db, summing("first"))
    writer = open_writer(db)
    writer.execute("UPDATE ev SET w = 5 WHERE k = 'a'")
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "open_writers", set())
    (second,) = running(db, summing("second", "w"), table=None)
    writer.commit()
    second.catch_up()
    assert is_right(db, "second", "w") == is_kept


@with_and_without
def test_so_is_one_that_has_written_nothing_yet(db, monkeypatch, is_kept):
    running(db, summing("first"))
    writer, holder = db.connect(), db.connect()
    update = "UPDATE ev SET w = w + 5 WHERE id = (SELECT 1 FROM pg_advisory_xact_lock(1))"
    writer.execute(update)
    holder.execute("SELECT pg_advisory_lock(1)")
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "idle_writers", [])
    with ThreadPoolExecutor(1) as pool:
        until_done_or_waiting(db, pool.submit(writer.execute, update))
        try:
            (second,) = running(db, summing("second", "w"), table=None)
        finally:
            holder.close()
    second.catch_up()
    assert is_right(db, "second", "w") == is_kept


@with_and_without
def test_a_reader_that_the_triggers_stop_serving_is_dismissed(db, monkeypatch, is_kept):
    first, second = running(db, summing("first"), summing("second", "w"))
    if not is_kept:
        leave_out(monkeypatch, Ddl, "dismissal", "SELECT")
    db.run("ALTER TABLE ev RENAME w TO x")
    first.catch_up()
    db.run("UPDATE ev SET x = 4; ALTER TABLE ev RENAME x TO w")
    second.catch_up()
    assert is_right(db, "second", "w") == is_kept


@with_and_without
def test_changes_of_our_own_are_told_from_those_of_others(db, monkeypatch, is_kept):
    (first,) = running(db, summing("first"))
    if not is_kept:
        monkeypatch.setattr(Ddl, "unnoticed", lambda ddl, statements, with_triggers: statements)
    running(db, summing("second", "w"), table=None)
    assert merges(first) == is_kept


@with_and_without
def test_entries_that_are_lost_after_the_poll_stop_its_checkpoint(db, monkeypatch, is_kept):
    limit_log(monkeypatch, 20)
    (transform,) = running(db, summing("rollup"))
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "check_poll")
    add(db, LATE)
    after_the_poll(monkeypatch, lambda: add(db, *[LATE] * 30))
    transform.step()
    assert is_right(db, "rollup") == is_kept


@with_and_without
def test_a_copy_that_has_the_originals_place_moves_off_it(db, other_db, monkeypatch, is_kept):
    """As a copy of a whole cluster has: nothing but the beat tells the two apart."""
    monkeypatch.setattr(attaching, "home_of", lambda dest, source: "the same")
    running(db)
    config = summing("rollup", source={"url": db.url})
    other_db.run_once(config)
    original = other_db.transform(config)
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "check_place")
        monkeypatch.setattr(TriggerFeed, "offer_beat", lambda feed, tx: tx.progress.log.beat)
    with Databases(copy_of(other_db, "copy")) as databases:
        copy = Transform(databases, config_of(config))
        for transform in (copy, original, copy, original):
            add(db, LATE)
            transform.catch_up()
    assert is_right(db, "rollup", dest=other_db) == is_kept
