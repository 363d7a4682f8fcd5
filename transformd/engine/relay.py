"""Bringing cells into a temporary table of the destination's database.

That is the way for cells from another database, for states that Python must finish, and for a
large scan, which PostgreSQL runs in parallel only if it feeds a new table.
"""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.aggregations import pieces
from transformd.aggregations.levels import Level
from transformd.compiler.statement import Parameters, Statement
from transformd.compiler.storage import STALE
from transformd.sql import Select
from transformd.store.connections import Row, Session

_CELLS_AT_A_TIME = 1000
_BYTES_AT_A_TIME = 2**20


@dataclass(frozen=True)
class Stage:
    """It lasts until the commit, and is emptied before each use."""

    name: str
    columns: Mapping[str, str]

    @property
    def qualified(self) -> str:
        return sql.quote("pg_temp", self.name)

    def select(self) -> Select:
        return sa.select(*map(sql.ref, self.columns)).select_from(sql.table("pg_temp", self.name))

    def fill_in_parallel(self, dest: Session, query: Statement, parameters: Parameters) -> None:
        dest.plan_for(query)
        dest.script(
            f"DROP TABLE IF EXISTS {self.qualified}",
            f"CREATE TEMP TABLE {self.qualified} ON COMMIT DROP AS {query.inline(parameters)}",
        )

    def copy(
        self, source: Session, dest: Session, query: Statement, parameters: Parameters
    ) -> None:
        self._empty(dest)
        with (
            _sending(source, query, parameters) as sent,
            dest.connection.cursor().copy(self._receiving) as received,
        ):
            for block in sent:
                received.write(block)

    def finish(
        self,
        source: Session,
        dest: Session,
        query: Statement,
        parameters: Parameters,
        level: Level,
        *,
        derive: bool = True,
    ) -> None:
        """Pass cells through their states' `finish`. Other columns travel as the bytes they are.

        Parts that are yet to be merged need not `derive` their results.
        """
        names = list(self.columns)
        if pieces.piece_terms(level) and STALE not in names:  # a merge's outcome is not in pieces
            portions = pieces.in_portions(sa.table("_pieces"), names, level)
            text = f"WITH _pieces AS ({query.inline(parameters)}) {sql.render(portions)}"
            self._finish(source, dest, Statement(text, pinned=query.pinned), {}, level, False)
            source, query = dest, Statement.of(pieces.whole(self.select().subquery(), names, level))
        self._finish(source, dest, query, parameters, level, derive)

    def _finish(
        self,
        source: Session,
        dest: Session,
        query: Statement,
        parameters: Parameters,
        level: Level,
        derive: bool,
    ) -> None:
        states = {
            name: slot.state
            for name, slot in level.slots.items()
            if slot.state.in_python and (derive or not slot.state.is_derived)
        }
        types = [kind if name in states else "bytea" for name, kind in self.columns.items()]
        # One connection may be both ends, so all is read before any is written.
        with SpooledTemporaryFile(_BYTES_AT_A_TIME) as spool:
            count = 0
            with _sending(source, query, parameters) as sent:
                sent.set_types(types)
                for rows in batches(sent.rows()):
                    cells = [dict(zip(self.columns, row, strict=True)) for row in rows]
                    for name, state in states.items():
                        state.finish(name, cells)
                    pickle.dump([tuple(cell.values()) for cell in cells], spool)
                    count += 1
            spool.seek(0)
            self._empty(dest)
            with dest.connection.cursor().copy(self._receiving) as received:
                received.set_types(types)
                for _ in range(count):
                    for row in pickle.load(spool):
                        received.write_row(row)

    @property
    def _receiving(self) -> bytes:
        return f"COPY {self.qualified} FROM STDIN (FORMAT binary)".encode()

    def _empty(self, dest: Session) -> None:
        columns = ", ".join(f"{sql.quote(name)} {kind}" for name, kind in self.columns.items())
        dest.script(
            f"CREATE TEMP TABLE IF NOT EXISTS {self.qualified} ({columns}) "
            "WITH (toast_tuple_target = 8160) ON COMMIT DROP",  # compressing would not pay
            f"DELETE FROM {self.qualified}",  # mostly there is nothing, and TRUNCATE is slower then
        )


def _sending(
    source: Session, query: Statement, parameters: Parameters
) -> AbstractContextManager[psycopg.Copy]:
    source.plan_for(query)
    command = f"COPY ({query.inline(parameters)}) TO STDOUT (FORMAT binary)"
    return source.connection.cursor().copy(command.encode())


def batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) for value in row if isinstance(value, bytes))
        if len(batch) == _CELLS_AT_A_TIME or size >= _BYTES_AT_A_TIME:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
