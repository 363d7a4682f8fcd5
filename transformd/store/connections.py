"""Databases, and transactions on them. They work through a pooler too."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import TypeVar

import psycopg
from psycopg.errors import InsufficientPrivilege, LockNotAvailable, QueryCanceled

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.store import settings
from transformd.store.pool import Pool
from transformd.store.session import Connection, Interrupted, Row, Session, Silent
from transformd.store.settings import Settings
from transformd.store.urls import expand, without_password

__all__ = ["Database", "Databases", "Interrupted", "Row", "Session", "Silent"]

GRACE_SECONDS = 3.0
_BEGIN_SECONDS = 10.0
IDLE_SECONDS = 20
SHORT_WAITS = "SET LOCAL lock_timeout = '100ms'"
"""For users' tables. If we held one and waited long for another, a migration could lose a deadlock."""
# It waits for each table and partition in turn, and keeps no lock.
_WAIT_FOR_EACH = Statement.fixed("""
    WITH RECURSIVE tree(oid) AS (
        SELECT to_regclass(name)::oid FROM unnest(%(tables)s::text[]) name
        UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid
    ) SELECT count(pg_relation_size(oid)) FROM tree
""")

Result = TypeVar("Result")


def all_or_none(*locks: str) -> list[str]:
    """To open a transaction. It starts again until it has them all."""
    return [SHORT_WAITS, *locks, "SET LOCAL lock_timeout = 0"] if locks else []


class Database:
    def __init__(self, pool: Pool, kept: Settings | None = None) -> None:
        self.pool = pool
        others = dict(kept or {})
        self._search_path = others.pop("search_path", None)
        self._settings = settings.statements(others)

    def under(self, kept: Settings | None) -> "Database":
        """On the same connections, with the settings that a transform keeps."""
        return Database(self.pool, kept)

    @contextmanager
    def transaction(
        self,
        *opening: str,
        snapshot: bool = False,
        timeout: float = 60.0,
        commit: bool = True,
        pinned: bool = True,
        pauses: bool = False,
        tables: Collection[str] = (),
    ) -> Iterator[Session]:
        """Run `opening`, such as locks, before any snapshot is taken.

        With `snapshot`, every statement then sees the same one. A `timeout` of 0 is no limit.
        `pauses` says that it may sit idle during work elsewhere. `tables` are as for `giving_way`.
        """
        with ExitStack() as stack:
            attempt = partial(self._begun, opening, snapshot, timeout, pinned, pauses)
            session = self.giving_way(lambda: stack.enter_context(attempt()), timeout, tables)
            yield session
            session.script("COMMIT" if commit else "ROLLBACK")

    def giving_way(
        self, attempt: Callable[[], Result], timeout: float, tables: Collection[str] = ()
    ) -> Result:
        """Try a transaction with `SHORT_WAITS` until it gets its locks. In between, wait for `tables`."""
        deadline, pause = time.monotonic() + (timeout or float("inf")), 0.01
        while True:
            with suppress(LockNotAvailable):
                return attempt()
            if self.pool.stopping.wait(pause):
                raise Interrupted
            if (left := deadline - time.monotonic()) < 0.001:
                raise QueryCanceled("canceling statement due to statement timeout")
            pause = min(2 * pause, 0.5)
            with self.transaction(timeout=timeout and left, pinned=False) as session:
                session.run(_WAIT_FOR_EACH, {"tables": sql.array_text(tables)})

    @contextmanager
    def _begun(
        self, opening: tuple[str, ...], snapshot: bool, timeout: float, pinned: bool, pauses: bool
    ) -> Iterator[Session]:
        idle_seconds = IDLE_SECONDS + (min(2 * timeout, 86400) if timeout else 86400) * pauses
        isolation = "REPEATABLE READ" if snapshot else "READ COMMITTED"
        begin = (
            f"BEGIN ISOLATION LEVEL {isolation}",
            f"SET LOCAL statement_timeout = {min(round(timeout * 1000), 2**31 - 1)}",
            # A process that hangs or loses its network must not keep its locks.
            f"SET LOCAL idle_in_transaction_session_timeout = '{round(idle_seconds)}s'",
        )
        patience = timeout + GRACE_SECONDS if timeout else float("inf")
        with ExitStack() as stack:
            for is_retry in (False, True):
                connection = stack.enter_context(self.pool.connection())
                connection.patience = patience if opening else min(patience, _BEGIN_SECONDS)
                session = Session(connection, begin, self._settings_on(connection), pinned=pinned)
                try:
                    session.begin(*opening)
                    break
                except (psycopg.OperationalError, InsufficientPrivilege) as error:
                    # While the connection was idle, its server or its login may have gone.
                    if is_retry or not (
                        connection.closed or isinstance(error, InsufficientPrivilege)
                    ):
                        raise
                    connection.close()
                    stack.close()
            connection.patience = patience
            yield session

    def _settings_on(self, connection: Connection) -> tuple[str, ...]:
        if self._search_path is None:
            return self._settings
        return (*self._settings, settings.search_path(self._search_path, connection.search_path))


class Databases(AbstractContextManager["Databases"]):
    """The daemon's own database, and those that configs name."""

    def __init__(self, url: str = "") -> None:
        self.stopping = threading.Event()
        """Set it to cut short all work on these databases."""
        self._databases: dict[str, Database] = {}
        self._by_stored_url: dict[str, dict[str, Database]] = {}
        self._lock = threading.Lock()
        self._url = url
        self.default = self.at(None)

    def at(self, url: str | None) -> Database:
        """`${NAME}` in a config's URL reads the environment.

        A stored URL has lost its password, so it gets the pool of a config that gave one that works.
        """
        address = self._url if url is None else expand(url)
        with self._lock:
            if address not in self._databases:
                self._databases[address] = Database(Pool(address, self.stopping))
            database = self._databases[address]
            if url is None:
                return database
            if (stored := without_password(url)) != url:
                self._by_stored_url.setdefault(stored, {})[address] = database
                return database
            candidates = (database, *reversed(self._by_stored_url.get(url, {}).values()))
            return next((each for each in candidates if each.pool.could_connect), database)

    def close(self) -> None:
        """Close the idle connections. New ones are opened as they are needed."""
        for database in list(self._databases.values()):
            database.pool.close()

    def __exit__(self, *_: object) -> None:
        self.close()
