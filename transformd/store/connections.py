"""Connections and transactions. No state outlives a transaction, so a pooler may sit in between."""

import json
import struct
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from typing import Any, Self

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format, TransactionStatus
from psycopg.types.json import set_json_loads
from psycopg.types.string import BytesBinaryDumper

from transformd.compiler.statement import Parameters, Statement
from transformd.errors import TransformdError
from transformd.store.urls import expand, with_defaults, without_password
from transformd.time.instants import DAY, FOREVER, NO_TIME, month_start

Row = tuple[Any, ...]

# Results must not depend on the role's or the server's settings.
_SETTINGS = (
    "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, MDY'; "
    "SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3; "
    "SET LOCAL row_security = off; SET LOCAL jit = off; SET LOCAL work_mem = '64MB'; "
    "SET LOCAL array_nulls = on; SET LOCAL lock_timeout = 0"
)
_PLANNING = {
    True: "SET LOCAL enable_seqscan = off; SET LOCAL plan_cache_mode = force_generic_plan",
    False: "SET LOCAL enable_seqscan TO DEFAULT; SET LOCAL plan_cache_mode TO DEFAULT",
}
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
_MOST_DIGITS = 640
_YEAR_2000 = month_start(360)


class Interrupted(TransformdError):
    """The process is stopping."""


class Silent(TransformdError):
    """The server has stopped answering."""


class _InstantLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> int:
        value: int = struct.unpack("!q", data)[0]
        return value + _YEAR_2000 if abs(value) < 2**63 - 1 else _infinity(value)


class _DateLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> int:
        value: int = struct.unpack("!i", data)[0]
        return value * DAY + _YEAR_2000 if abs(value) < 2**31 - 1 else _infinity(value)


def _infinity(sign: int) -> int:
    return FOREVER if sign > 0 else NO_TIME


def _load_json(data: str | bytes) -> Any:
    return _JSON.decode(data if isinstance(data, str) else data.decode())


def _integer(text: str) -> int | Decimal:
    """Python refuses to make an `int` of very many digits."""
    return int(text) if len(text) < _MOST_DIGITS else Decimal(text)


_JSON = json.JSONDecoder(parse_int=_integer)


class _Connection(psycopg.Connection[Row]):
    """Gives up on a server that stays silent, which `statement_timeout` can't do."""

    patience: float = _BEGIN_SECONDS
    stopping = threading.Event()
    is_direct = False
    is_distributed = False
    """Citus can't make a plan without the parameters, so nothing is pinned there."""
    own_settings: tuple[str, ...] = ()

    def wait(self, gen: Any, *args: Any, **options: Any) -> Any:
        return super().wait(self._watched(gen), *args, **options)

    def _watched(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        heard = time.monotonic()
        try:
            wanted = next(steps)
            while True:
                if ready := (yield wanted):
                    heard = time.monotonic()
                elif self.stopping.is_set() or time.monotonic() - heard > self.patience:
                    raise self._abandon()
                wanted = steps.send(ready)
        except StopIteration as done:
            return done.value

    def _abandon(self) -> Exception:
        with suppress(psycopg.Error):
            self.cancel_safe(timeout=1)
        self.pgconn.finish()
        if self.stopping.is_set():
            return Interrupted("stopped before the work was done; nothing of it was kept")
        return Silent(
            f"the database gave no answer for {self.patience:.0f}s; check the server and network"
        )


class Session:
    """One transaction. Times come back as instants."""

    def __init__(self, connection: _Connection, begin: Sequence[str], *, pinned: bool) -> None:
        self.connection = connection
        self._begin = (*begin, *connection.own_settings)
        self._cursor = psycopg.RawCursor(connection)
        self._pinned: bool | None = pinned

    def run(self, statement: Statement, parameters: Parameters | None = None) -> list[Row]:
        self.plan_for(statement)
        prepare = bool(self._pinned) and self.connection.is_direct
        values = arguments(statement, parameters or {})
        self._cursor.execute(statement.text.encode(), values, prepare=prepare, binary=True)
        return self._cursor.fetchall() if self._cursor.rownumber is not None else []

    def one(self, statement: Statement, parameters: Parameters | None = None) -> Row:
        return self.run(statement, parameters)[0]

    def value(self, statement: Statement, parameters: Parameters | None = None) -> Any:
        return self.one(statement, parameters)[0]

    def script(self, *statements: str) -> None:
        """Statements with no parameters or results, in one round trip."""
        if statements:
            self._cursor.execute("; ".join(statements).encode(), prepare=False)

    def plan_for(self, statement: Statement) -> None:
        pinned = statement.pinned and not self.connection.is_distributed
        if pinned != self._pinned:
            self.script(_PLANNING[pinned])
            self._pinned = pinned

    @contextmanager
    def page_by_page(self, is_wanted: bool) -> Iterator[None]:
        """Prefer bitmap scans, which visit each page once however its rows are ordered."""
        self.script(*["SET LOCAL enable_indexscan = off"] * is_wanted)
        yield
        self.script(*["SET LOCAL enable_indexscan TO DEFAULT"] * is_wanted)

    def begin(self, *opening: str) -> None:
        self.script(*self._begin, *opening)

    def commit_and_go_on(self) -> None:
        """Durably. What follows has neither the snapshot nor the locks of what came before."""
        self.script("SET LOCAL synchronous_commit = on", "COMMIT", *self._begin)
        self._pinned = None

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo this block alone if it raises."""
        self.script("SAVEPOINT attempt")
        try:
            yield
        except Exception:
            if not self.connection.closed:
                self.script("ROLLBACK TO attempt", "RELEASE attempt")
                self._pinned = None
            raise
        self.script("RELEASE attempt")


def arguments(statement: Statement, parameters: Parameters) -> list[Any]:
    values = (parameters[name] for name in statement.names)
    return [str(value) if isinstance(value, int) else value for value in values]


class Database:
    """A pool that stays small, yet keeps a few connections beyond those that slow work holds."""

    def __init__(self, url: str, stopping: threading.Event) -> None:
        self.could_connect = False
        """At the last attempt."""
        self._conninfo = with_defaults(url)
        self._stopping = stopping
        self._idle: list[_Connection] = []
        self._busy: dict[object, float] = {}
        """When each transaction began."""
        self._changed = threading.Condition()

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
            _PLANNING[pinned],
            f"SET LOCAL statement_timeout = {min(round(timeout * 1000), 2**31 - 1)}",
            # A process that hangs or loses its network must not keep its locks.
            f"SET LOCAL idle_in_transaction_session_timeout = '{round(idle_seconds)}s'",
        )
        patience = timeout + _GRACE_SECONDS if timeout else float("inf")
        with self._slot():
            session = self._begin(
                begin, opening, pinned, patience if opening else min(patience, _BEGIN_SECONDS)
            )
            connection = session.connection
            connection.patience = patience
            try:
                yield session
                session.script("COMMIT" if commit else "ROLLBACK")
            finally:
                self._put_back(connection)

    def plain_connection(self) -> psycopg.Connection[Row]:
        """Outside the pool and with psycopg's own habits, for a library. The caller closes it."""
        return psycopg.connect(self._conninfo, prepare_threshold=None, client_encoding="utf8")

    def close(self) -> None:
        with self._changed:
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _slot(self) -> Iterator[None]:
        with self._changed:
            while (
                len(self._busy) >= _SHARED_CONNECTIONS
                and len(quick := self._not_yet_slow()) >= _SPARE_CONNECTIONS
            ):
                self._changed.wait(min(quick))
            self._busy[slot := object()] = time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                del self._busy[slot]
                self._changed.notify()

    def _not_yet_slow(self) -> list[float]:
        """For each young transaction, the seconds until it counts as slow."""
        earliest = time.monotonic() - _SLOW_SECONDS
        return [began - earliest for began in self._busy.values() if began > earliest]

    def _begin(
        self, begin: Sequence[str], opening: Sequence[str], pinned: bool, patience: float
    ) -> Session:
        while True:
            with self._changed:
                reused = self._idle.pop() if self._idle else None
            connection = reused or self._connect()
            connection.patience = patience
            session = Session(connection, begin, pinned=pinned)
            try:
                session.begin(*opening)
                return session
            except BaseException as error:
                lost = connection.closed
                self._put_back(connection)
                if lost:
                    self.close()  # the others most likely went the same way
                if not (lost and reused and isinstance(error, psycopg.OperationalError)):
                    raise

    def _connect(self) -> _Connection:
        try:
            connection = _Connection.connect(
                self._conninfo, autocommit=True, client_encoding="utf8"
            )
        except psycopg.OperationalError:
            self.could_connect = False
            raise
        self.could_connect = True
        connection.stopping = self._stopping
        connection.prepared_max = 500
        # By default, `COPY` gets a dumper of `bytea` that is written in Python.
        connection.adapters.register_dumper(bytes, BytesBinaryDumper)
        connection.adapters.register_loader("timestamptz", _InstantLoader)
        connection.adapters.register_loader("date", _DateLoader)
        set_json_loads(_load_json, connection)
        try:
            ((pid, version, connection.is_distributed, has_foreign_partitions),) = (
                connection.execute(_ABOUT_SERVER, prepare=False)
            )
        except BaseException:
            connection.close()
            raise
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
        if connection.info.server_version < 150000:
            connection.close()
            raise TransformdError("this server is older than PostgreSQL 15; upgrade it")
        return connection

    def _put_back(self, connection: _Connection) -> None:
        if connection.pgconn.transaction_status in (
            TransactionStatus.INTRANS,
            TransactionStatus.INERROR,
        ):
            with suppress(psycopg.Error, TransformdError):
                connection.execute("ROLLBACK", prepare=False)
        with self._changed:
            usable = connection.pgconn.transaction_status == TransactionStatus.IDLE
            has_room = len(self._idle) + len(self._busy) <= _SHARED_CONNECTIONS
            if usable and (has_room or not self._idle):
                self._idle.append(connection)
                return
        connection.close()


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
