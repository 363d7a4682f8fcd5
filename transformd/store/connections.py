"""Pools and transactions. No state outlives a transaction, so a pooler may sit in between."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Self

import psycopg
from psycopg.pq import TransactionStatus
from sqlalchemy import QueuePool

from transformd.errors import TransformdError
from transformd.store.session import ADAPTERS, Connection, Interrupted, Row, Session, Silent
from transformd.store.slots import Slots
from transformd.store.urls import expand, with_defaults, without_password

__all__ = ["Database", "Databases", "Interrupted", "Row", "Session", "Silent"]

# Results must not depend on the role's or the server's settings.
_SETTINGS = (
    "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, MDY'; "
    "SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3; "
    "SET LOCAL row_security = off; SET LOCAL jit = off; SET LOCAL work_mem = '64MB'; "
    "SET LOCAL array_nulls = on; SET LOCAL lock_timeout = 0"
)
_ABOUT_SERVER = """
    SELECT pg_backend_pid(), version(), to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL,
           EXISTS (SELECT FROM pg_foreign_table JOIN pg_inherits ON inhrelid = ftrelid)
"""
_SHARED_CONNECTIONS = 8
_SPARE_CONNECTIONS = 2
_SLOW_SECONDS = 0.5
_GRACE_SECONDS = 3.0
_BEGIN_SECONDS = 10.0
_IDLE_SECONDS = 20
_IN_TRANSACTION = (TransactionStatus.INTRANS, TransactionStatus.INERROR)


class Database:
    """A pool that stays small, yet keeps a few connections beyond those that slow work holds."""

    def __init__(self, url: str, stopping: threading.Event) -> None:
        self.could_connect = False
        """At the last attempt."""
        self._conninfo = with_defaults(url)
        self._stopping = stopping
        self._slots = Slots(_SHARED_CONNECTIONS, _SPARE_CONNECTIONS, lambda _: _SLOW_SECONDS)
        # The slots set the limit. The connection used last is the likeliest to have a plan ready.
        self._pool = QueuePool(
            self._connect, _SHARED_CONNECTIONS, max_overflow=-1, use_lifo=True, reset_on_return=None
        )

    @contextmanager
    def transaction(
        self,
        *opening: str,
        snapshot: bool = False,
        timeout: float = 60.0,
        commit: bool = True,
        pinned: bool = True,
        pauses: bool = False,
    ) -> Iterator[Session]:
        """Run `opening`, such as locks, before any snapshot is taken.

        With `snapshot`, every statement then sees the same one. A `timeout` of 0 is no limit.
        `pauses` says that it may sit idle during work elsewhere.
        """
        idle_seconds = _IDLE_SECONDS + (min(2 * timeout, 86400) if timeout else 86400) * pauses
        isolation = "REPEATABLE READ" if snapshot else "READ COMMITTED"
        begin = (
            f"BEGIN ISOLATION LEVEL {isolation}",
            _SETTINGS,
            f"SET LOCAL statement_timeout = {min(round(timeout * 1000), 2**31 - 1)}",
            # A process that hangs or loses its network must not keep its locks.
            f"SET LOCAL idle_in_transaction_session_timeout = '{round(idle_seconds)}s'",
        )
        patience = timeout + _GRACE_SECONDS if timeout else float("inf")
        with self._slots.take(), ExitStack() as stack:
            for is_retry in (False, True):
                connection = stack.enter_context(self._connection())
                connection.patience = patience if opening else min(patience, _BEGIN_SECONDS)
                session = Session(connection, begin, pinned=pinned)
                try:
                    session.begin(*opening)
                    break
                except psycopg.OperationalError:
                    if is_retry or not connection.closed:
                        raise
                    stack.close()  # it was lost while idle, as in a restart
            connection.patience = patience
            yield session
            session.script("COMMIT" if commit else "ROLLBACK")

    def plain_connection(self) -> psycopg.Connection[Row]:
        """Outside the pool and with psycopg's own habits, for a library. The caller closes it."""
        return psycopg.connect(self._conninfo, prepare_threshold=None, client_encoding="utf8")

    def close(self) -> None:
        self._pool.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        pooled = self._pool.connect()
        connection = pooled.driver_connection
        assert isinstance(connection, Connection)
        try:
            yield connection
        finally:
            if connection.pgconn.transaction_status in _IN_TRANSACTION:
                with suppress(psycopg.Error, TransformdError):
                    connection.execute("ROLLBACK", prepare=False)
            if connection.pgconn.transaction_status == TransactionStatus.IDLE:
                pooled.close()
            else:
                pooled.invalidate()
                self.close()  # the others most likely went the same way

    def _connect(self) -> Any:
        try:
            connection = Connection.connect(
                self._conninfo, autocommit=True, context=ADAPTERS, client_encoding="utf8"
            )
        except psycopg.OperationalError:
            self.could_connect = False
            raise
        self.could_connect = True
        connection.stopping, connection.prepared_max = self._stopping, 500
        with ExitStack() as unless_ready:
            unless_ready.callback(connection.close)
            if connection.info.server_version < 150000:
                raise TransformdError("this server is older than PostgreSQL 15; upgrade it")
            ((pid, version, connection.is_distributed, has_foreign_partitions),) = (
                connection.execute(_ABOUT_SERVER, prepare=False)
            )
            unless_ready.pop_all()
        # A pooler invents the process id that it announces. Behind one, nothing is prepared.
        connection.is_direct = pid == connection.info.backend_pid
        if not connection.is_direct:
            connection.prepare_threshold = None
        if "linux" in version:
            # So that the statement of a killed daemon ends, and another daemon can take over.
            connection.own_settings = ("SET LOCAL client_connection_check_interval = 250",)
        if has_foreign_partitions:
            # So that their servers can aggregate. Elsewhere it would only make planning slower.
            connection.own_settings += ("SET LOCAL enable_partitionwise_aggregate = on",)
        return connection


class Databases:
    """The daemon's own database, and those that configs name."""

    def __init__(self, url: str = "") -> None:
        self.stopping = threading.Event()
        """Set it to cut short all work on these databases."""
        self._pools: dict[str, Database] = {}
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
            if address not in self._pools:
                self._pools[address] = Database(address, self.stopping)
            pool = self._pools[address]
            if url is None:
                return pool
            if (stored := without_password(url)) != url:
                self._by_stored_url.setdefault(stored, {})[address] = pool
                return pool
            candidates = (pool, *reversed(self._by_stored_url.get(url, {}).values()))
            return next((each for each in candidates if each.could_connect), pool)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for pool in self._pools.values():
            pool.close()
