"""Getting a level's cells to the statement that stores them.

Mostly that statement reads them itself. Cells from another database go by way of a temporary table,
as do those of a large scan, which PostgreSQL runs in parallel only if it feeds a new table, and those
of Citus, which can't write by `ctid` where it reads its workers. Cells that Python must finish come
back as parameters if they are few, and else through such a table.
"""

import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from tempfile import SpooledTemporaryFile

import psycopg
from sqlalchemy.sql.elements import ClauseElement

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.aggregations.core.states import Columns
from transformd.aggregations.python.finishing import Finisher, carrier, restored
from transformd.compiler import writing
from transformd.compiler.carrying import Carried
from transformd.compiler.grouping import GroupBy
from transformd.compiler.portions import bulky, in_portions
from transformd.compiler.reading import Form, Pass
from transformd.compiler.statement import Parameters, Statement
from transformd.compiler.storage import CellTable
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.sql import Select
from transformd.store.connections import Row, Session

_FEW_CELLS = 250
_SPOOL_BYTES = 2**20
_WIDE_FORMS = (Form.SCAN, Form.TIMELESS, Form.SCAN_AND_TIMELESS)


@dataclass(frozen=True)
class Feed:
    """CellWriter, as a statement can read them."""

    select: Callable[[], Select]
    route: Hashable
    """Equal routes have the same `select`."""
    parameters: Parameters
    pinned: bool = False
    is_few: bool = False
    """Whether they are known to be few enough to fetch all at once."""

    def then(self, step: Hashable, build: Callable[[Select], Select]) -> "Feed":
        """`build` must give no more cells than it is given."""
        return replace(self, select=lambda: build(self.select()), route=(step, self.route))


@dataclass(frozen=True)
class Staging:
    compiled: CompiledTransform
    turn: Transaction

    def parts(self, table: CellTable, read: Pass, *, derives: bool = True) -> Feed:
        """What a pass reads, in the destination's database. Parts to be merged need not derive."""
        compiled, reading, (source, dest) = (
            self.compiled,
            self.compiled.reading,
            (self.turn.source, self.turn.dest),
        )
        select, pinned = partial(reading.parts, table, read.read), reading.is_pinned(read.read)
        feed = Feed(select, (table, read.read), read.parameters, pinned)
        stage = _Stage(table, "parts", table.columns | {"_sign": "int"})
        if read.noted is not None:  # the parent has finished them
            return replace(feed, pinned=read.noted <= _FEW_CELLS, is_few=read.noted <= _FEW_CELLS)
        if table.level.in_python:
            if bulky(table.level):
                feed, source = self._reduced(feed, stage), dest
            return self._finished(source, feed, stage, derives=derives)
        is_wide = read.read.form in _WIDE_FORMS and not reading.seeks and read.is_rebuild
        if not compiled.is_local:
            stage.copy(source, dest, self._statement(feed), feed.parameters)
        elif is_wide or (dest.connection.is_distributed and not compiled.inspection.is_plain):
            stage.fill_in_parallel(dest, self._statement(feed), feed.parameters)
        else:
            return feed
        return Feed(stage.select, (table, "staged"), feed.parameters)

    def outcome(self, table: CellTable, parts: Feed) -> Feed:
        """Of merging parts into a level that Python must finish."""
        merged = parts.then("merged", lambda cells: writing.merged(table, cells.cte("_arriving")))
        stage = _Stage(table, "outcome", table.columns | writing.OUTCOME_EXTRAS)
        return self._finished(self.turn.dest, merged, stage, derives=True)

    def run(self, feed: Feed, purpose: Hashable, build: Callable[[Select], ClauseElement]) -> Row:
        statement = self.compiled.statement(
            (purpose, feed.route, feed.pinned), lambda: build(feed.select()), pinned=feed.pinned
        )
        return self.turn.dest.one(statement, feed.parameters)

    def _statement(self, feed: Feed) -> Statement:
        return self.compiled.statement((feed.route, feed.pinned), feed.select, pinned=feed.pinned)

    def _reduced(self, feed: Feed, stage: "_Stage") -> Feed:
        """Shrink states that hold whole rows, a portion at a time."""
        names, level = list(stage.columns), stage.table.level
        portions = feed.then(
            "portions", lambda cells: in_portions(cells.subquery("_pieces"), names, level)
        )
        reduced = self._finished(self.turn.source, portions, stage, derives=False)
        return reduced.then(
            "whole",
            lambda cells: GroupBy.of_parts(level, cells.subquery("_portions"), names).select(),
        )

    def _finished(self, source: Session, feed: Feed, stage: "_Stage", *, derives: bool) -> Feed:
        finisher = Finisher(stage.table.level.slots, stage.columns, derives)
        query = self._statement(feed.then(("fetch", derives), finisher.fetch))
        if feed.is_few:
            rows: Iterable[Row] = source.run(query, feed.parameters)
            return self._returned(finisher.finish(rows), stage, feed.parameters)

        def streamed() -> Iterator[Columns]:
            with _sending(source, query, feed.parameters) as sent:
                sent.set_types(finisher.fetched_types)
                yield from finisher.finish(sent.rows())

        return self._returned(streamed(), stage, feed.parameters)

    def _returned(self, batches: Iterator[Columns], stage: "_Stage", others: Parameters) -> Feed:
        first = list(islice(batches, 2))
        if len(first) < 2 and all(len(cells[ROW_COUNT]) <= _FEW_CELLS for cells in first):
            carried = Carried(stage.role, stage.columns)
            parameters = {**others, **carried.parameters(*first)}
            return Feed(carried.select, (stage.name, "few"), parameters, pinned=True, is_few=True)
        stage.load(self.turn.dest, chain(first, batches))
        return Feed(stage.select, (stage.name, "many"), others)


@dataclass(frozen=True)
class _Stage:
    """A temporary table that lasts until the commit."""

    table: CellTable
    role: str
    columns: Mapping[str, str]

    @property
    def name(self) -> str:
        return f"{self.table.name}_{self.role}"

    @property
    def qualified(self) -> str:
        return sql.quote("pg_temp", self.name)

    def select(self) -> Select:
        return restored(self.columns, sql.table("pg_temp", self.name))

    def fill_in_parallel(self, dest: Session, query: Statement, parameters: Parameters) -> None:
        dest.plan_for(query)
        dest.script(
            f"DROP TABLE IF EXISTS {self.qualified}",
            f"CREATE TEMP TABLE {self.qualified} ON COMMIT DROP AS {query.inline(parameters)}",
        )

    def copy(
        self, source: Session, dest: Session, query: Statement, parameters: Parameters
    ) -> None:
        with (
            _sending(source, query, parameters) as sent,
            self._receiving(dest, self.columns) as received,
        ):
            for block in sent:
                received.write(block)

    def load(self, dest: Session, batches: Iterable[Columns]) -> None:
        carriers = {name: carrier(kind) for name, kind in self.columns.items()}
        # One connection may be both ends, so all is read before any is written.
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
            count = 0
            for cells in batches:
                pickle.dump(list(cells.values()), spool)
                count += 1
            spool.seek(0)
            with self._receiving(dest, carriers) as received:
                received.set_types(list(carriers.values()))
                for _ in range(count):
                    for row in zip(*pickle.load(spool), strict=True):
                        received.write_row(row)

    def _receiving(
        self, dest: Session, types: Mapping[str, str]
    ) -> AbstractContextManager[psycopg.Copy]:
        columns = ", ".join(f"{sql.quote(name)} {kind}" for name, kind in types.items())
        dest.script(
            f"CREATE TEMP TABLE IF NOT EXISTS {self.qualified} ({columns}) "
            "WITH (toast_tuple_target = 8160) ON COMMIT DROP",  # compressing would not pay
            f"DELETE FROM {self.qualified}",  # mostly there is nothing, and TRUNCATE is slower then
        )
        command = f"COPY {self.qualified} FROM STDIN (FORMAT binary)"
        return dest.connection.cursor().copy(command.encode())


def _sending(
    source: Session, query: Statement, parameters: Parameters
) -> AbstractContextManager[psycopg.Copy]:
    source.plan_for(query)
    command = f"COPY ({query.inline(parameters)}) TO STDOUT (FORMAT binary)"
    return source.connection.cursor().copy(command.encode())
