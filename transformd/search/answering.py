"""Running a lowered search, and putting its response together."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import Format

from transformd import sql
from transformd.aggregations.answers import MOST_BUCKETS, Bucket, Cell, View
from transformd.aggregations.buckets import answer_inside, run_pipelines
from transformd.aggregations.levels import Level
from transformd.compiler.statement import Statement
from transformd.errors import Invalid, TransformdError
from transformd.search.cells import Cells, Steps, column_types, listed
from transformd.search.request import Request
from transformd.search.views import (
    EMPTY,
    FIXED,
    Placed,
    all_buckets,
    placed,
    readable_columns,
    shared_slots,
)
from transformd.sql import Expr, Select
from transformd.store.connections import Database, Row, Session

_TOO_MANY = (
    f"the response would have over {MOST_BUCKETS:,} buckets; use a longer interval, a smaller "
    '"size" or a narrower query, or leave out empty buckets with "min_doc_count: 1"'
)
_ROLLUP_REFUSES = "TD001"
_REFUSALS = {
    "42704": 'use one that is in pg_collation, or add it with "CREATE COLLATION"',
    "2201B": "simplify the pattern",
    "54000": "ask for less in one search",
    "54001": "nest less deeply",
    "54011": "ask for fewer aggregations in one search",
}


@dataclass
class Clock:
    """One time limit for all of a search's statements. Zero seconds is no limit."""

    seconds: float
    started: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def left(self) -> float:
        return max(self.seconds - self.elapsed, 0.001) if self.seconds else 0

    @contextmanager
    def reading(self, database: Database, *locks: str) -> Iterator[Session]:
        """A read-only transaction, with one snapshot."""
        opening = ("SET TRANSACTION READ ONLY", *locks)
        try:
            with database.transaction(
                *opening, snapshot=True, timeout=self.left, pinned=False, pauses=True
            ) as session:
                yield session
        except psycopg.Error as error:
            if isinstance(error, psycopg.errors.QueryCanceled) and self.left == 0.001:
                raise TransformdError(
                    f"the search took over {self.seconds:g}s; narrow its query, or search a rollup"
                ) from None
            if error.sqlstate == _ROLLUP_REFUSES:
                raise Invalid(error.diag.message_primary or "") from None
            if cure := _REFUSALS.get(error.sqlstate or ""):
                raise Invalid(f"{error.diag.message_primary}; {cure}") from None
            raise

    def run(self, session: Session, statement: Statement) -> list[Row]:
        if self.seconds:
            milliseconds = min(int(self.left * 1000) + 1, 2**31 - 1)
            session.script(f"SET LOCAL statement_timeout = {milliseconds}")
        return session.run(statement)


def levels_of(root: View) -> list[Level]:
    universes = [place.view.universe for place in placed(root) if place.view.universe]
    return [*root.grain.all_levels(), *universes]


def respond(
    session: Session, clock: Clock, request: Request, root: View, source: Cells
) -> dict[str, Any]:
    fetched = _Fetched(session, clock)
    fetched.fetch(list(placed(root)), levels_of(root), source)
    (cell,) = fetched.found[root, 1]
    whole = Bucket(cell, root.nodes, cell.count, {})
    answer_inside([[whole]], fetched)
    run_pipelines([[whole]], fetched)
    return {
        "took": round(clock.elapsed * 1000),
        "timed_out": False,
        "_shards": {"total": 1, "successful": 1, "skipped": 0, "failed": 0},
        "hits": {**_total(request.track_total_hits, cell.count), "max_score": None, "hits": []},
        **({"aggregations": whole.body} if root.nodes else {}),
    }


def _total(tracked: bool | int, count: int) -> dict[str, Any]:
    if tracked is False:
        return {}
    shown = count if tracked is True else min(count, tracked)
    return {"total": {"value": shown, "relation": "eq" if shown == count else "gte"}}


@dataclass
class _Fetched:
    session: Session
    clock: Clock
    found: dict[tuple[View, int], list[Cell]] = field(default_factory=lambda: defaultdict(list))
    """By view, and the id of the parent."""
    empties: dict[View, Cell] = field(default_factory=dict)
    spent: int = 0

    def fetch(self, views: Sequence[Placed], levels: Sequence[Level], source: Cells) -> None:
        steps = Steps()
        cells = {
            level: steps.add(self._finished(level, query, steps) if level.in_python else query)
            for level, query in source.select(levels, steps).items()
        }
        # Under a time_shift, some fetched buckets lie outside the ones that are shown.
        most = MOST_BUCKETS * (1 + sum(level.shifted for level in levels)) + len(views)
        query = all_buckets(views, cells, steps).limit(sql.literal(most + 1))
        rows = self.clock.run(self.session, steps.statement(query))
        if len(rows) > most:
            raise Invalid(_TOO_MANY)
        rows.sort(key=lambda row: row[3])
        slots = {slot: index for index, slot in enumerate(shared_slots(views), 1 + len(FIXED))}
        places = [[slots[slot] for slot in place.slots.values()] for place in views]
        layouts = [
            (place.view, columns[:keys], dict(zip(place.outputs, columns[keys:], strict=True)))
            for place, columns in zip(views, places, strict=True)
            for keys in [len(place.view.grain.own_keys)]
        ]
        for row in rows:
            number, cell_id, parent, _, count, total = row[: 1 + len(FIXED)]
            view, key_columns, positions = layouts[number]
            cell = Cell(
                cell_id, [row[column] for column in key_columns], count, total, row, positions
            )
            if cell_id == EMPTY:
                self.empties[view] = cell
            else:
                self.found[view, parent].append(cell)

    def cells(self, view: View, parent: Cell) -> list[Cell]:
        return self.found.get((view, parent.id), [])

    def empty(self, view: View) -> Cell:
        return self.empties[view]

    def spend(self, buckets: int) -> None:
        self.spent += buckets
        if self.spent > MOST_BUCKETS:
            raise Invalid(_TOO_MANY)

    def evaluate(self, formula: Expr, columns: Mapping[str, list[float | None]]) -> list[Any]:
        arrays = {
            name: sql.array_literal((None if v is None else repr(v) for v in values), "float8")
            for name, values in columns.items()
        }
        query = sa.select(formula).select_from(sql.unnest("_buckets", **arrays))
        return [value for (value,) in self.clock.run(self.session, Statement.of(query))]

    def _finished(self, level: Level, query: Select, steps: Steps) -> Select:
        """Fetch the cells, let Python finish their states, and hand them back as constants."""
        states = {name: slot.state for name, slot in level.slots.items() if slot.state.in_python}
        names, kept = list(column_types(level)), readable_columns(level)
        columns = (sql.ref(n) if n in states else sql.cast(sql.ref(n), "text") for n in names)
        fetch = sa.select(*columns).select_from(query.subquery("_unfinished"))
        rows = self.clock.run(self.session, steps.statement(fetch))
        cells = [dict(zip(names, row, strict=True)) for row in rows]
        for name, state in states.items():
            state.finish(name, cells)
        texts = [
            self._texts([cell[name] for cell in cells], kind if name in states else "text")
            for name, kind in kept.items()
        ]
        return listed(kept, list(zip(*texts, strict=True)))

    def _texts(self, values: list[Any], sql_type: str) -> list[str | None]:
        connection = self.session.connection
        adapter = Transformer(connection)
        adapter.set_dumper_types([connection.adapters.types.get_oid(sql_type)], Format.TEXT)
        dumped = (adapter.dump_sequence([value], [PyFormat.TEXT])[0] for value in values)
        return [None if text is None else bytes(text).decode() for text in dumped]
