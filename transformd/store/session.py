"""One connection and one transaction on it: how statements go out, and how values come back."""

import json
import struct
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from decimal import Decimal
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Dumper, Loader
from psycopg.pq import Format
from psycopg.types.json import set_json_loads
from psycopg.types.string import BytesBinaryDumper

from transformd.compiler.statement import Parameters, Statement
from transformd.errors import TransformdError
from transformd.time.instants import DAY, FOREVER, NO_TIME, month_start

Row = tuple[Any, ...]

_PLANNING = {
    True: "SET LOCAL enable_seqscan = off; SET LOCAL plan_cache_mode = force_generic_plan",
    False: "SET LOCAL enable_seqscan TO DEFAULT; SET LOCAL plan_cache_mode TO DEFAULT",
}
_BYTEA = psycopg.adapters.types["bytea"]
_MOST_DIGITS = 640
_YEAR_2000 = month_start(360)


class Interrupted(TransformdError):
    """The process is stopping."""

    def __init__(
        self, message: str = "stopped; what was finished is kept, and the next run does the rest"
    ) -> None:
        super().__init__(message)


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


class _ByteaArrayDumper(Dumper):
    """For the only lists among parameters. psycopg's own tests each item's type, at much cost."""

    format, oid = Format.BINARY, _BYTEA.array_oid

    def dump(self, items: list[bytes | None]) -> bytes:
        head = struct.pack("!5i", 1, 1, _BYTEA.oid, len(items), 1)  # one dimension, with NULLs
        values = (b"\xff" * 4 if v is None else len(v).to_bytes(4) + v for v in items)
        return b"".join([head, *values])


def _infinity(sign: int) -> int:
    return FOREVER if sign > 0 else NO_TIME


def _load_json(data: str | bytes) -> Any:
    return _JSON.decode(data if isinstance(data, str) else data.decode())


def _integer(text: str) -> int | Decimal:
    """Python refuses to make an `int` of very many digits."""
    return int(text) if len(text) < _MOST_DIGITS else Decimal(text)


_JSON = json.JSONDecoder(parse_int=_integer)
ADAPTERS = AdaptersMap(psycopg.adapters)
# By default, `COPY` gets a dumper of `bytea` that is written in Python.
ADAPTERS.register_dumper(bytes, BytesBinaryDumper)
ADAPTERS.register_dumper(list, _ByteaArrayDumper)
ADAPTERS.register_loader("timestamptz", _InstantLoader)
ADAPTERS.register_loader("date", _DateLoader)
set_json_loads(_load_json, ADAPTERS)


class Connection(psycopg.Connection[Row]):
    """Gives up on a server that stays silent, which `statement_timeout` can't do."""

    patience: float = 10.0
    stopping = threading.Event()
    is_direct = False
    is_distributed = False
    """Citus can't make a plan without the parameters, so nothing is pinned there."""
    opened_at = 0.0
    search_path = ""
    """As the role or the database sets it."""
    own_settings: tuple[str, ...] = ()
    """The `SET LOCAL` statements that it needs in each transaction."""

    @property
    def is_read_only(self) -> bool:
        """The server reports these as they change, so asking costs nothing."""
        reported = self.pgconn.parameter_status
        return b"on" in (reported(b"in_hot_standby"), reported(b"default_transaction_read_only"))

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
            return Interrupted()
        return Silent(
            f"the database gave no answer for {self.patience:.0f}s; check the server and network"
        )


class Session:
    """One transaction. Times come back as instants."""

    def __init__(
        self,
        connection: Connection,
        begin: Sequence[str],
        settings: Sequence[str] = (),
        *,
        pinned: bool,
    ) -> None:
        self.connection = connection
        self._begin = (*begin, _PLANNING[pinned], *connection.own_settings, *settings)
        self._cursor = psycopg.RawCursor(connection)
        self._pinned: bool | None = pinned
        self._begins_pinned = pinned

    def run(self, statement: Statement, parameters: Parameters | None = None) -> list[Row]:
        self.plan_for(statement)
        prepare = bool(self._pinned) and self.connection.is_direct
        values = _arguments(statement, parameters or {})
        self._cursor.execute(statement.encoded, values, prepare=prepare, binary=True)
        return self._cursor.fetchall() if self._cursor.rownumber is not None else []

    @contextmanager
    def stream(
        self, statement: Statement, parameters: Parameters, size: int | None
    ) -> Iterator[Iterable[Row]]:
        """The rows, `size` at a time while the server works on. None is all at once, as by `run`."""
        if size is None:
            yield self.run(statement, parameters)
            return
        self.plan_for(statement)
        text, values = statement.encoded, _arguments(statement, parameters)
        rows = psycopg.RawCursor(self.connection).stream(text, values, binary=True, size=size)
        with closing(rows):  # type: ignore[type-var]
            yield rows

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

    def commit_and_go_on(self, *, durably: bool = True) -> None:
        """What follows has neither the snapshot nor the locks of what came before."""
        self.script(
            f"SET LOCAL synchronous_commit = {'on' if durably else 'off'}", "COMMIT", *self._begin
        )
        self._pinned = self._begins_pinned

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


def _arguments(statement: Statement, parameters: Parameters) -> list[Any]:
    values = (parameters[name] for name in statement.names)
    return [str(value) if isinstance(value, int) else value for value in values]
