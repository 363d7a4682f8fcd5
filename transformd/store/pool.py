"""The connections to one database: making them ready, sharing them, and letting bad ones go."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import psycopg
from psycopg.errors import InsufficientPrivilege, ReadOnlySqlTransaction
from psycopg.pq import TransactionStatus
from sqlalchemy import QueuePool

from transformd.compiler.statement import Statement
from transformd.errors import TransformdError
from transformd.store import roles, settings
from transformd.store.session import ADAPTERS, Connection, Session
from transformd.store.slots import Slots
from transformd.store.urls import with_defaults

_SHARED_CONNECTIONS = 8
_SPARE_CONNECTIONS = 2
_SLOW_SECONDS = 0.5
_CROWDED_SECONDS = 10.0
_IN_TRANSACTION = (TransactionStatus.INTRANS, TransactionStatus.INERROR)
_ABOUT_SERVER = Statement("""
    SELECT pg_backend_pid(), version(), to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL,
           EXISTS (SELECT FROM pg_foreign_table JOIN pg_inherits ON inhrelid = ftrelid),
           EXISTS (SELECT FROM pg_auth_members WHERE pg_get_userbyid(member) = session_user),
           current_setting('timezone_abbreviations'), current_setting('search_path')
""")


class Pool:
    """It stays small, yet keeps a few connections beyond those that slow work holds."""

    def __init__(self, url: str, stopping: threading.Event) -> None:
        self._conninfo = with_defaults(url)
        self.could_connect = False
        """At the last attempt."""
        self.stopping = stopping
        self._meant_for_writes_at = float("-inf")
        self._slots = Slots(_SHARED_CONNECTIONS, _SPARE_CONNECTIONS, lambda _: _SLOW_SECONDS)
        # The slots set the limit. The connection used last is the likeliest to have a plan ready.
        self._pool = QueuePool(
            self.open_connection,
            _SHARED_CONNECTIONS,
            max_overflow=-1,
            use_lifo=True,
            reset_on_return=None,
        )

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Whatever is not committed is rolled back."""
        with self._checked_out() as pooled:
            connection: Connection = pooled.driver_connection
            is_sound = True
            try:
                yield connection
            except ReadOnlySqlTransaction:
                is_sound, self._meant_for_writes_at = False, time.monotonic()
                self.close()  # after a failover, the same address leads to another server
                raise
            except InsufficientPrivilege:
                is_sound = False  # a new one may have another role to act as
                raise
            finally:
                if connection.pgconn.transaction_status in _IN_TRANSACTION:
                    with suppress(psycopg.Error, TransformdError):
                        connection.execute("ROLLBACK", prepare=False)
                if connection.closed:
                    self.close()  # the others most likely went the same way
                if is_sound and self._is_worth_keeping(connection):
                    pooled.close()
                else:
                    pooled.invalidate()

    def close(self) -> None:
        """Close the idle connections. The pool stays fit for use."""
        self._pool.dispose()

    @contextmanager
    def _checked_out(self) -> Iterator[Any]:
        """If the role or the server allows no more connections, the open ones are shared."""
        deadline = time.monotonic() + _CROWDED_SECONDS
        while True:
            with self._slots.take():
                try:
                    pooled = self._pool.connect()
                except psycopg.OperationalError as error:
                    if not (is_crowded(error) and time.monotonic() < deadline):
                        raise
                    if not self._slots.shrink(_CROWDED_SECONDS) and self.stopping.wait(0.25):
                        raise
                    continue
                yield pooled
                return

    def _is_worth_keeping(self, connection: Connection) -> bool:
        """A read-only one may be to a former primary, on which a poll would never see a new row.

        So where writes were once possible, it is replaced: soon at first, and then ever less often.
        """
        if connection.pgconn.transaction_status != TransactionStatus.IDLE:
            return False
        now = time.monotonic()
        if not connection.is_read_only:
            self._meant_for_writes_at = now
            return True
        return now - connection.opened_at < max(1, (now - self._meant_for_writes_at) / 10)

    def open_connection(self) -> Any:
        try:
            connection = Connection.connect(
                self._conninfo, autocommit=True, context=ADAPTERS, client_encoding="utf8"
            )
        except psycopg.OperationalError:
            self.could_connect = False
            raise
        self.could_connect = True
        connection.stopping, connection.opened_at = self.stopping, time.monotonic()
        with ExitStack() as unless_ready:
            unless_ready.callback(connection.close)
            _make_ready(connection)
            unless_ready.pop_all()
        return connection


def is_crowded(error: BaseException) -> bool:
    """Whether a connection was refused for a limit on their number."""
    return "too many" in str(error) or "connection slots" in str(error)


def _make_ready(connection: Connection) -> None:
    version = connection.info.server_version
    if version < 150000:
        raise TransformdError("this server is older than PostgreSQL 15; upgrade it")
    no_limit = {"transaction_timeout": "0"} if version >= 170000 else {}
    limits = {"statement_timeout": "10s", "idle_in_transaction_session_timeout": "20s", **no_limit}
    session = Session(connection, ["BEGIN ISOLATION LEVEL READ COMMITTED"], pinned=False)
    session.begin(*settings.statements(limits))
    pid, build, is_distributed, has_foreign_partitions, is_member, abbreviations, path = (
        session.one(_ABOUT_SERVER)
    )
    role = roles.acting_role(session) if is_member else None
    # A pooler invents the process id that it announces.
    is_direct = pid == connection.info.backend_pid
    wanted = {**no_limit, **settings.FIXED, **(settings.FOR_CITUS if is_distributed else {})}
    if "linux" in build:
        # So that the statement of a killed daemon ends, and another daemon can take over.
        wanted["client_connection_check_interval"] = "250"
    if has_foreign_partitions:
        # So that their servers can aggregate. Elsewhere it would only make planning slower.
        wanted["enable_partitionwise_aggregate"] = "on"
    if not is_direct and abbreviations == wanted["timezone_abbreviations"]:
        del wanted["timezone_abbreviations"]  # setting it reads a file
    # Behind a pooler, nothing may outlive a transaction: no setting, and no prepared statement.
    session.script(*settings.statements(wanted if is_direct else {}, "SESSION"), "COMMIT")
    # The role is taken anew each time, so that a login which has lost it is not used again.
    acting = {"role": role} if role else {}
    connection.own_settings = settings.statements(acting if is_direct else wanted | acting)
    connection.is_direct, connection.is_distributed = is_direct, is_distributed
    connection.search_path, connection.prepared_max = path, 500
    if not is_direct:
        connection.prepare_threshold = None
