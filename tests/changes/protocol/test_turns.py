"""Locks and snapshots: what a checkpoint or a build sees, and who else may run."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import psycopg
import pytest

from tests.support import events
from tests.support.schedules import (
    after_the_poll,
    leave_out_lock,
    once_after,
    started,
    until_done_or_waiting,
    with_and_without,
)
from transformd.changes.triggers.feed import TriggerFeed
from transformd.engine.backfill.workers import Build
from transformd.engine.commands import operations
from transformd.engine.transform import Transform

CONFIG = events.hourly("triggers", frequency="1h", settings={"workers": 1})


def change_log_pass(monkeypatch, change):
    unread = TriggerFeed.unread

    def changed(*arguments):
        read = unread(*arguments)
        return replace(read, parameters={**read.parameters, **change})

    monkeypatch.setattr(TriggerFeed, "unread", changed)


@with_and_without
def test_the_source_is_locked_before_the_snapshot(db, monkeypatch, is_kept):
    """To an earlier snapshot, a table that has been rewritten looks empty."""

    def rewrite():
        with suppress(psycopg.errors.LockNotAvailable):
            db.run("SET lock_timeout = 20; ALTER TABLE ev ADD noise float8 DEFAULT random()")

    transform = started(db, CONFIG, ("10:05", "a", 1))
    if not is_kept:
        leave_out_lock(monkeypatch, "ACCESS SHARE")
    events.add(db, ("10:10", "a", 2))
    once_after(monkeypatch, TriggerFeed, "changes", rewrite)
    transform.step()
    assert events.totals(db) == {("10h", "a"): 3 if is_kept else 1}


@with_and_without
def test_no_checkpoint_runs_during_a_chunk_of_a_build(db, monkeypatch, is_kept):
    """It would drop the log entries of buckets that the chunk has already read."""
    transform, other = started(db, CONFIG, ("10:05", "a", 1)), db.transform(CONFIG)
    compiled, futures = other.compiled(), []
    if not is_kept:
        leave_out_lock(monkeypatch, "EXCLUSIVE", "ROW SHARE")

    def write_and_checkpoint():
        events.add(db, ("10:01", "a", 2))
        futures.append(pool.submit(other.checkpoint, compiled, [], False, False))
        until_done_or_waiting(db, futures[0])

    operations.request_refresh(transform)
    once_after(monkeypatch, Build, "build_chunk", write_and_checkpoint)
    with ThreadPoolExecutor() as pool:
        transform.catch_up()
    futures[0].result()
    assert events.totals(db) == {("10h", "a"): 3 if is_kept else 1}


@with_and_without
def test_log_entries_in_the_new_window_are_left_to_it(db, monkeypatch, is_kept):
    transform = started(db, CONFIG, ("10:05", "a", 1))
    if not is_kept:
        change_log_pass(monkeypatch, {"frontier": "infinity"})
    events.add(db, ("10:30", "a", 2))
    after_the_poll(monkeypatch, lambda: events.add(db, ("10:10", "a", 4)))
    transform.catch_up()
    assert events.totals(db) == {("10h", "a"): 7 if is_kept else 11}


@with_and_without
def test_log_entries_that_a_build_saw_are_skipped(db, monkeypatch, is_kept):
    transform = started(db, CONFIG, ("10:05", "a", 1))
    if not is_kept:
        change_log_pass(monkeypatch, {"built_ranges": "{}", "built_snapshots": "{}"})
    operations.request_refresh(transform)
    once_after(monkeypatch, Transform, "checkpoint", lambda: events.add(db, ("10:01", "a", 2)))
    once_after(monkeypatch, Build, "build_chunk", lambda: events.add(db, ("10:02", "a", 4)))
    transform.catch_up()
    assert events.totals(db) == {("10h", "a"): 7 if is_kept else 9}


@pytest.mark.parametrize("newer_rows", [[], [("10:40", "a", 0)]])
def test_a_poll_that_another_process_overtook_applies_nothing_twice(
    db, monkeypatch, capture, newer_rows
):
    config = events.hourly(capture, frequency="1h")
    transform, other = started(db, config, ("10:05", "a", 1)), db.transform(config)
    events.add(db, ("10:30", "a", 2))
    after_the_poll(monkeypatch, lambda: (events.add(db, *newer_rows), other.catch_up()))
    transform.catch_up()
    transform.catch_up()
    assert events.totals(db) == {("10h", "a"): 3}
