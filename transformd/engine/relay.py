"""Bringing cells into a temporary table of the destination's database.

That is the way for cells from another database, for states that Python must finish, and for a
large scan, which PostgreSQL runs in parallel only if it feeds a new table.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.levels import Level
from transformd.compiler.statement import Parameters, Statement
from transformd.sql import Select
from transformd.store.connections import Session

_CELLS_AT_A_TIME = 100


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
        source.plan_for(query)
        sending = f"COPY ({query.inline(parameters)}) TO STDOUT (FORMAT binary)"
        with (
            source.connection.cursor().copy(sending.encode()) as sent,
            dest.connection.cursor().copy(self._receiving) as received,
        ):
            for block in sent:
                received.write(block)

    def finish(
        self, source: Session, dest: Session, query: Statement, parameters: Parameters, level: Level
    ) -> None:
        """Pass cells through their states' `finish`. Other columns travel as the bytes they are."""
        self._empty(dest)
        states = {name: slot.state for name, slot in level.slots.items() if slot.state.in_python}
        types = [kind if name in states else "bytea" for name, kind in self.columns.items()]
        positions = {name: index for index, name in enumerate(self.columns)}
        source.plan_for(query)
        source.script(f"DECLARE cells NO SCROLL CURSOR FOR {query.inline(parameters)}")
        fetch, rows = psycopg.RawCursor(source.connection), [()] * _CELLS_AT_A_TIME
        while len(rows) == _CELLS_AT_A_TIME:
            fetch.execute(
                f"FETCH {_CELLS_AT_A_TIME} FROM cells".encode(), binary=True, prepare=False
            )
            rows, result = fetch.fetchall(), fetch.pgresult
            assert result is not None
            cells = [{name: row[positions[name]] for name in states} for row in rows]
            for name, state in states.items():
                state.finish(name, cells)
            with dest.connection.cursor().copy(self._receiving) as received:
                received.set_types(types)
                for number, cell in enumerate(cells):
                    received.write_row(
                        [
                            cell[n] if n in cell else result.get_value(number, i)
                            for n, i in positions.items()
                        ]
                    )
        source.script("CLOSE cells")

    @property
    def _receiving(self) -> bytes:
        return f"COPY {self.qualified} FROM STDIN (FORMAT binary)".encode()

    def _empty(self, dest: Session) -> None:
        columns = ", ".join(f"{sql.quote(name)} {kind}" for name, kind in self.columns.items())
        dest.script(
            f"CREATE TEMP TABLE IF NOT EXISTS {self.qualified} ({columns}) ON COMMIT DROP",
            f"TRUNCATE {self.qualified}",
        )
