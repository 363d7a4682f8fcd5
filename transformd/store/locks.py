"""Locks for DDL on tables that others use.

Whoever waits for a lock holds up all who come later. So we first watch the table's present users
end, and join the queue only if they all do so quickly.
"""

import threading
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import Literal, TypeVar

import psycopg

from transformd.compiler.statement import Statement
from transformd.errors import TransformdError
from transformd.store.catalog import TREE
from transformd.store.connections import Session

Result = TypeVar("Result")
Holder = TypeVar("Holder")
Mode = Literal["SHARE ROW EXCLUSIVE", "ACCESS EXCLUSIVE"]

_PATIENCE_SECONDS = 300
_WATCH_SECONDS = 0.4
_LEAST_QUEUE_SECONDS = 0.1
_REST_PER_SECOND_QUEUED = 60
"""So that attempts which fail hold up a table for under 2% of the time."""
_TIMEOUT = Statement("SELECT current_setting('statement_timeout')")
_USERS = Statement.fixed(f"""
    {TREE} SELECT DISTINCT virtualtransaction FROM pg_locks
    WHERE relation IN (SELECT oid FROM tree) AND granted AND pid IS DISTINCT FROM pg_backend_pid()
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND mode <> 'SIReadLock'
      AND (%(mode)s::text = 'ACCESS EXCLUSIVE' OR mode NOT IN ('AccessShareLock', 'RowShareLock'))
""")
_resting_until: dict[tuple[str, int, str, str], float] = {}
"""By server, database and table. All transforms of a process share it."""


class Blocked(TransformdError):
    """Other transactions hold a table that we must change. Trying again later will do."""


def lock_briefly(session: Session, table: str, mode: Mode) -> None:
    """Lock a table and its partitions, or give up within a few seconds."""
    info = session.connection.info
    key = (info.host, info.port, info.dbname, table)
    statement_timeout = session.value(_TIMEOUT)
    try:
        _check_rested(key)
        # This one holds up no reader or writer, and waits long enough to displace autovacuum.
        session.script(
            "SET LOCAL lock_timeout = '5s'", f"LOCK {table} IN SHARE UPDATE EXCLUSIVE MODE"
        )
        _check_rested(key)  # whoever held it may just have given up
        seconds = seconds_to_drain(session, table, mode)
        if seconds is None:
            raise _blocked(table)
    except (psycopg.errors.LockNotAvailable, psycopg.errors.QueryCanceled):
        raise _blocked(table) from None
    patience = seconds + _LEAST_QUEUE_SECONDS
    try:
        session.script(
            f"SET LOCAL statement_timeout = {round(patience * 1000)}",
            f"LOCK {table} IN {mode} MODE",
            f"SET LOCAL statement_timeout = '{statement_timeout}'",
            # The table is now held up for as long as we wait for anything else.
            "SET LOCAL lock_timeout = '500ms'",
        )
    except psycopg.errors.QueryCanceled:
        _resting_until[key] = time.monotonic() + patience * _REST_PER_SECOND_QUEUED
        raise _blocked(table) from None


def patiently(action: Callable[[], Result], stopping: threading.Event) -> Result:
    """Try again while blocked, with pauses in which the table's users can get on."""
    deadline, pause = time.monotonic() + _PATIENCE_SECONDS, 0.25
    while True:
        try:
            return action()
        except Blocked:
            if time.monotonic() > deadline or stopping.wait(pause):
                raise
            pause = min(pause * 2, 2)


def seconds_to_drain(session: Session, table: str, mode: Mode) -> float | None:
    """How long those who are in our way now take to end. None if that is too long to queue for."""
    began = time.monotonic()
    users = partial(session.run, _USERS, {"table": table, "mode": mode})
    left = outlasting(set(users()), lambda known: set(users()) & set(known), _WATCH_SECONDS)
    return None if left else time.monotonic() - began


def outlasting(
    holders: Collection[Holder],
    still: Callable[[Collection[Holder]], Collection[Holder]],
    seconds: float,
) -> Collection[Holder]:
    """Wait for some transactions to end. Gives those that are `still` open after that time."""
    deadline, pause = time.monotonic() + seconds, 0.0005
    while holders and (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause = min(pause * 2, 0.02)
        holders = still(holders)
    return holders


def _check_rested(key: tuple[str, int, str, str]) -> None:
    if time.monotonic() < _resting_until.get(key, 0):
        raise _blocked(key[-1])


def _blocked(table: str) -> Blocked:
    return Blocked(
        f"waiting for open transactions on {table} to end; if this lasts, find them in "
        "pg_stat_activity or pg_prepared_xacts"
    )
