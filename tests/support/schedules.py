"""Making things happen at a fixed point of a checkpoint."""

import sys

import pytest

from tests.support import events
from tests.support.daemon import eventually
from transformd.changes.triggers import feed, readers
from transformd.store.connections import Database

with_and_without = pytest.mark.parametrize("is_kept", [True, False], ids=["kept", "left out"])
"""Runs a schedule as the code stands, and then with the step that it is about taken away."""


class Died(BaseException):
    """Ends a step where it is, with no failure recorded, as the death of its process would."""


def die():
    raise Died


def once_after(monkeypatch, owner, name, action):
    """Call `action` when the function next returns."""
    function, actions = getattr(owner, name), [action]

    def hooked(*arguments, **options):
        result = function(*arguments, **options)
        if actions:
            actions.pop()()
        return result

    monkeypatch.setattr(owner, name, hooked)


def after_the_poll(monkeypatch, action):
    """Between the poll's commit and the checkpoint's snapshot."""
    once_after(monkeypatch, sys.modules["transformd.engine.transform"], "poll", action)


def leave_out(monkeypatch, owner, name, result=None):
    monkeypatch.setattr(owner, name, lambda *_, **__: result)


def leave_out_lock(monkeypatch, *modes):
    transaction = Database.transaction

    def unlocked(database, *opening, **options):
        kept = [s for s in opening if not any(f"IN {mode} MODE" in s for mode in modes)]
        return transaction(database, *kept, **options)

    monkeypatch.setattr(Database, "transaction", unlocked)


def limit_log(monkeypatch, entries):
    for module in (readers, feed):
        monkeypatch.setattr(module, "MOST_ENTRIES", entries)


def started(db, config, *rows, table=events.TABLE):
    """A transform that has caught up with a new table of some rows."""
    db.run(table)
    events.add(db, *rows)
    transform = db.transform(config)
    transform.catch_up()
    return transform


def open_writer(db, *rows):
    """A client that has written some rows and not yet committed."""
    writer = db.connect(autocommit=False)
    events.add(writer, *rows)
    return writer


def log_size(db, transform):
    return db.value(f"SELECT count(*) FROM {transform.compiled().feed.names('log')}")


def waiting_backends(db):
    return db.run(
        "SELECT pid FROM pg_stat_activity "
        "WHERE datname = current_database() AND wait_event_type = 'Lock'"
    )


def until_done_or_waiting(db, future):
    eventually(lambda: future.done() or waiting_backends(db))
