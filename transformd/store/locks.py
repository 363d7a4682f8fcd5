"""Locks for DDL on tables that others use."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

import psycopg

from transformd.compiler.statement import Statement
from transformd.errors import TransformdError
from transformd.store.connections import Session

Result = TypeVar("Result")

_PATIENCE_SECONDS = 300
_TIMEOUT = Statement("SELECT current_setting('statement_timeout')")


class Blocked(TransformdError):
    """Other transactions hold a table that we must change. Trying again later will do."""


def lock_briefly(session: Session, table: str, mode: str) -> None:
    """Lock a table, or give up within a second: others queue behind a lock that is waited for."""
    timeout = session.value(_TIMEOUT)
    try:
        session.script(
            # This one holds up no reader or writer, and waits long enough to displace autovacuum.
            "SET LOCAL lock_timeout = '5s'",
            f"LOCK {table} IN SHARE UPDATE EXCLUSIVE MODE",
            "SET LOCAL lock_timeout = '500ms'",
            "SET LOCAL statement_timeout = '500ms'",
            f"LOCK {table} IN {mode} MODE",
            f"SET LOCAL statement_timeout = '{timeout}'",
        )
    except (psycopg.errors.LockNotAvailable, psycopg.errors.QueryCanceled):
        raise Blocked(
            f"waiting for open transactions on {table} to end; if this lasts, find them in "
            "pg_stat_activity or pg_prepared_xacts"
        ) from None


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
