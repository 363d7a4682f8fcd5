"""A search's transactions and statements, under one time limit."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import psycopg

from transformd.compiler.derive import REFUSED
from transformd.compiler.statement import Parameters, Statement
from transformd.errors import Invalid, TransformdError
from transformd.store.connections import Database
from transformd.store.session import Row, Session

_LEAST_SECONDS = 0.001
_CURES = {
    "42704": 'use one that is in pg_collation, or add it with "CREATE COLLATION"',
    "2201B": "simplify the pattern",
    "54000": "ask for less in one search",
    "54001": "nest less deeply",
    "54011": "ask for fewer aggregations in one search",
}


class MultiValued(Invalid):
    """A statement has met a row with several values in a `jsonb` key that it leaves out."""


@dataclass
class TimeLimit:
    seconds: float
    """Zero is no limit."""
    cure: str = "search a rollup"
    """For a search that takes too long."""
    started: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def left(self) -> float:
        return max(self.seconds - self.elapsed, _LEAST_SECONDS) if self.seconds else 0

    @contextmanager
    def reading(self, database: Database, *locks: str) -> Iterator[Session]:
        """A read-only transaction, with one snapshot."""
        opening = ("SET TRANSACTION READ ONLY", *locks)
        try:
            with database.transaction(
                *opening, snapshot=True, timeout=self.left, pauses=True
            ) as session:
                yield session
        except psycopg.Error as error:
            if isinstance(error, psycopg.errors.QueryCanceled) and 0 < self.left < 0.01:
                raise TransformdError(
                    f"the search took over {self.seconds:g}s; narrow its query, or {self.cure}"
                ) from None
            if error.sqlstate == REFUSED:
                raise MultiValued(error.diag.message_primary or "") from None
            if cure := _CURES.get(error.sqlstate or ""):
                raise Invalid(f"{error.diag.message_primary}; {cure}") from None
            raise

    def run(
        self, session: Session, statement: Statement, parameters: Parameters | None = None
    ) -> list[Row]:
        self.apply(session)
        return session.run(statement, parameters)

    def apply(self, session: Session) -> None:
        """Give the next statement the time that is left."""
        # The transaction began with the time that was left then, which will do for a while.
        if self.seconds and self.elapsed > self.seconds / 100:
            milliseconds = min(int(self.left * 1000) + 1, 2**31 - 1)
            session.script(f"SET LOCAL statement_timeout = {milliseconds}")
