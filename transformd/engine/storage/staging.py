"""Running a statement in the destination's database over the deltas that a pass reads.

Mostly it reads them itself. They are fetched first if Python must finish them, if they lie in
another database, if the scan is wide (a statement that writes is never parallel), or on Citus, which
can't write by `ctid` where it reads its workers. Only many cells get a temporary table, as each of
those leaves dead rows in the catalog.
"""

import pickle
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from tempfile import SpooledTemporaryFile

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.aggregations.core.states import Columns
from transformd.aggregations.python.finishing import BATCH_CELLS, Finisher, carrier
from transformd.compiler import writing
from transformd.compiler.grouping import GroupBy, with_types
from transformd.compiler.reading import Form, Pass, Reading
from transformd.compiler.round_trips import CompiledQuery, QueryBuilder, RoundTrip
from transformd.compiler.storage import CellTable
from transformd.engine.storage.steps import Steps
from transformd.sql import Select
from transformd.store.session import Row, Session

FILL = "fill"
"""The purpose of a statement that builds buckets which have no cells yet."""
MOST_BATCHES = 8
"""So many of a `Finisher`'s batches come back as parameters, which is 8,000 cells or 4 MB."""
_FEW_CELLS = 250
"""Up to so many are fetched all at once, and looked up by a pinned plan."""
_SPOOL_BYTES = 2**20
_STEPS = "steps"
_WIDE_FORMS = (Form.SCAN, Form.TIMELESS, Form.SCAN_AND_TIMELESS)


@dataclass(frozen=True)
class Staging:
    reading: Reading
    source: Session
    dest: Session
    is_distributed: bool
    """Whether the source may be a table of Citus."""
    cache: dict[Hashable, CompiledQuery]
    steps: Callable[[], Steps]

    def run(
        self, table: CellTable, read: Pass, purpose: str, build: Callable[[Select], Select]
    ) -> Row:
        """Run what `build` makes of the deltas. It must always make the same for one `purpose`."""
        if self._gather_steps(table, read):
            return self._execute(
                table, read, (purpose, _STEPS), lambda b: build(_gathered(table, b)), pinned=False
            )
        in_bulk = self._is_bulk(table, read, purpose)

        def statement(builder: QueryBuilder) -> Select:
            if in_bulk:
                return build(
                    with_types(_columns(table), sql.table("pg_temp", f"{table.name}_parts"))
                )
            return build(self._deltas(table, read, builder, derives=True))

        with self.source.page_by_page(self.reading.reads_whole_pages(read)):
            if in_bulk:
                self._create_as(table, read)
            pinned = self.reading.is_pinned(read.read) and not in_bulk
            return self._execute(table, read, (purpose, in_bulk), statement, pinned=pinned)

    def merge(
        self,
        table: CellTable,
        read: Pass,
        purpose: Hashable,
        write: Callable[[Select, sa.CTE], Select],
        *,
        seeks_ties: bool,
    ) -> Row:
        """`run`, where `write` is given the outcome of merging the deltas, and then the deltas."""

        def statement(builder: QueryBuilder) -> Select:
            deltas = self._deltas(table, read, builder, derives=False).cte("_arriving")
            outcome = writing.merged(table, deltas, self.reading if seeks_ties else None)
            columns = table.columns | writing.OUTCOME_EXTRAS
            if table.level.in_python:
                outcome = builder.round_trip(outcome, Finisher(table.level.slots, columns))
            return write(outcome, deltas)

        return self._execute(
            table, read, purpose, statement, pinned=self.reading.is_pinned(read.read)
        )

    def _gather_steps(self, table: CellTable, read: Pass) -> bool:
        """Put the deltas into a temporary table a step at a time, if one statement would not do."""
        steps, columns, has_table = self.steps(), _columns(table), False
        name = sql.quote("pg_temp", f"{table.name}_{_STEPS}")

        def add(step: Pass, builder: QueryBuilder) -> Select:
            deltas = self._deltas(table, step, builder, derives=False)
            target = sa.table(f"{table.name}_{_STEPS}", *map(sa.column, columns), schema="pg_temp")
            added = sa.insert(target).from_select(list(columns), deltas).cte("_added")
            return sa.select(sql.literal(1)).add_cte(added)

        for step in steps.of(read):
            if not has_table:
                listed = ", ".join(
                    f"{sql.quote(column)} {kind}" for column, kind in columns.items()
                )
                self.dest.script(
                    f"DROP TABLE IF EXISTS {name}",
                    f"CREATE TEMP TABLE {name} ({listed}) ON COMMIT DROP",
                )
                has_table = True
            self._execute(table, step, _STEPS, partial(add, step), pinned=False)
        return steps.are_needed

    def _deltas(
        self, table: CellTable, read: Pass, builder: QueryBuilder, *, derives: bool
    ) -> Select:
        deltas, level = self.reading.deltas(table, read.read), table.level
        if read.recorded is not None or not (level.in_python or self._is_read_apart(read)):
            return deltas  # a parent has finished those that it records
        finisher = Finisher(level.slots, _columns(table), derives)
        return builder.finished(level, deltas, finisher, source=QueryBuilder())

    def _is_read_apart(self, read: Pass) -> bool:
        is_wide = read.read.form in _WIDE_FORMS and not self.reading.seeks and read.is_rebuild
        return is_wide or self.is_distributed or self.source is not self.dest

    def _execute(
        self,
        table: CellTable,
        read: Pass,
        purpose: Hashable,
        build: Callable[[QueryBuilder], Select],
        *,
        pinned: bool,
    ) -> Row:
        key, parameters = (table, read.read, self._is_read_apart(read), purpose), read.parameters
        are_few = read.recorded is not None and read.recorded <= _FEW_CELLS
        staged: tuple[int, ...] = ()
        query, pinned = self._compiled(key, build), pinned or are_few
        for position in range(len(query.trips)):
            trip = query.trips[position]
            session = self.source if trip.reads_source else self.dest
            size = None if are_few else trip.finisher.rows_at_a_time  # a stream can't be prepared
            with session.stream(replace(trip.fetch, pinned=pinned), parameters, size) as rows:
                batches = trip.finisher.finish(rows)
                first = list(islice(batches, MOST_BATCHES + 1))
                if len(first) > MOST_BATCHES:
                    self._load(trip, chain(first, batches))
                    query = self._compiled(key, build, staged := (*staged, position))
                else:
                    parameters = {**parameters, **trip.parameters(first)}
            pinned = are_few = not first[1:] and all(len(c[ROW_COUNT]) <= _FEW_CELLS for c in first)
        return self.dest.one(replace(query.statement, pinned=pinned), parameters)

    def _compiled(
        self, key: Hashable, build: Callable[[QueryBuilder], Select], staged: tuple[int, ...] = ()
    ) -> CompiledQuery:
        if (key, staged) not in self.cache:
            builder = QueryBuilder(staged)
            self.cache[key, staged] = builder.compile(build(builder))
        return self.cache[key, staged]

    def _is_bulk(self, table: CellTable, read: Pass, purpose: str) -> bool:
        """Whether deltas that could stay on the server are likely many, going by the stored cells."""
        can_stay = self.source is self.dest and not table.level.in_python
        if not (can_stay and read.is_rebuild and self._is_read_apart(read)):
            return False

        def has_many(_: QueryBuilder) -> Select:
            cells = table.selected(listed=False, by=table.origin)
            return sa.select(cells.offset(sql.literal(MOST_BATCHES * BATCH_CELLS)).exists())

        query = replace(self._compiled((table, "has many"), has_many).statement, pinned=True)
        return purpose == FILL or bool(self.dest.value(query, read.parameters))

    def _create_as(self, table: CellTable, read: Pass) -> None:
        """A scan that feeds a new table may be parallel, and its cells never leave the server."""
        query = self._compiled((table, read.read), lambda _: self.reading.deltas(table, read.read))
        name = sql.quote("pg_temp", f"{table.name}_parts")
        self.dest.plan_for(query.statement)
        self.dest.script(
            f"DROP TABLE IF EXISTS {name}",
            f"CREATE TEMP TABLE {name} ON COMMIT DROP AS {query.statement.inline(read.parameters)}",
        )

    def _load(self, trip: RoundTrip, batches: Iterable[Columns]) -> None:
        name = sql.quote("pg_temp", trip.name)
        types = {column: carrier(kind) for column, kind in trip.columns.items()}
        columns = ", ".join(f"{sql.quote(column)} {kind}" for column, kind in types.items())
        # One connection may be both ends, so all is read before any is written.
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
            count = 0
            for cells in batches:
                pickle.dump([cells[column] for column in types], spool)
                count += 1
            spool.seek(0)
            self.dest.script(
                f"CREATE TEMP TABLE IF NOT EXISTS {name} ({columns}) "
                "WITH (toast_tuple_target = 8160) ON COMMIT DROP",  # compressing would not pay
                f"DELETE FROM {name}",  # mostly there is nothing, and TRUNCATE is slower then
            )
            command = f"COPY {name} FROM STDIN (FORMAT binary)"
            with self.dest.connection.cursor().copy(command.encode()) as copy:
                copy.set_types(list(types.values()))
                for _ in range(count):
                    for row in zip(*pickle.load(spool), strict=True):
                        copy.write_row(row)


def _gathered(table: CellTable, builder: QueryBuilder) -> Select:
    """One delta for each cell, from those of all steps."""
    level, columns = table.level, _columns(table)
    parts = sql.table("pg_temp", f"{table.name}_{_STEPS}")
    deltas = GroupBy.of_deltas(level, parts, columns).select()
    if level.in_python:
        deltas = builder.finished(level, deltas, Finisher(level.slots, columns))
    return with_types(columns, deltas.subquery("_gathered"))


def _columns(table: CellTable) -> dict[str, str]:
    return table.columns | {"_sign": "int"}
