"""Running a lowered search, and putting its response together."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.buckets.nodes import answer_inside, run_pipelines
from transformd.aggregations.core.answers import MOST_BUCKETS, Bucket, Cell, View
from transformd.aggregations.core.levels import Level
from transformd.aggregations.python.finishing import Finisher
from transformd.compiler.grouping import GroupBy, column_types
from transformd.compiler.round_trips import CompiledQuery, QueryBuilder
from transformd.compiler.statement import Parameters, Statement
from transformd.errors import Invalid
from transformd.search.clock import Clock
from transformd.search.request import Request
from transformd.search.scans import Scans
from transformd.search.stored import Stored
from transformd.search.views import (
    EMPTY,
    FIXED,
    Placed,
    all_buckets,
    placed,
    readable_columns,
    shared_slots,
)
from transformd.sql import Expr
from transformd.store.connections import Row, Session

# A bucket may hold many stored sketches, and each batch has a fixed cost in numpy.
_BATCH_BYTES = 2**21
_TOO_MANY = (
    f"the response would have over {MOST_BUCKETS:,} buckets; use a longer interval, a smaller "
    '"size" or a narrower query, or leave out empty buckets with "min_doc_count: 1"'
)


def levels_of(root: View) -> list[Level]:
    universes = [place.view.universe for place in placed(root) if place.view.universe]
    return [*root.grain.all_levels(), *universes]


@dataclass(frozen=True)
class Compiled:
    """All of a search that does not depend on the rows."""

    request: Request
    views: Sequence[Placed]
    """The root comes first."""
    query: CompiledQuery
    most_rows: int


def compile_search(request: Request, root: View, source: Scans | Stored) -> Compiled:
    """`source` gives each level's groups, with keys and states by name. No keys make one group."""
    builder, views, levels = QueryBuilder(), list(placed(root)), levels_of(root)
    whole, queries, cells = root.grain.main, dict(source.select(levels, builder)), {}
    if counted := next((level for level in levels if _has_all_rows(level, whole)), None):
        del queries[whole]
    for level, groups in queries.items():
        if level.in_python:
            finisher = Finisher(level.slots, column_types(level), batch_bytes=_BATCH_BYTES)
            groups = builder.finished(level, groups, finisher, readable_columns(level))
        cells[level] = builder.step(groups)
    if counted:
        cells[whole] = builder.step(GroupBy.of_parts(whole, cells[counted]).select())
    # Under a time_shift, some fetched buckets lie outside the ones that are shown.
    most = MOST_BUCKETS * (1 + sum(level.shifted for level in levels)) + len(views)
    query = all_buckets(views, cells, builder).limit(sql.literal(most + 1))
    return Compiled(request, views, builder.compile(query), most)


def _has_all_rows(level: Level, whole: Level) -> bool:
    """Whether its date buckets add up to the total, as under a range of that time. It spares a scan."""
    if len(level.keys) != 1 or level.joins or level.shifts or len(whole.slots) > 1:
        return False
    (key,) = level.keys
    theirs = [condition.signature for condition in level.where if condition is not key.present]
    is_timed = key.time and any(c.requires == key.of.signature for c in whole.where)
    return bool(is_timed) and theirs == [condition.signature for condition in whole.where]


def respond(
    compiled: Compiled, clock: Clock, here: Session, there: Session, parameters: Parameters
) -> dict[str, Any]:
    """`there` has the raw table, which may be `here` too."""
    for trip in compiled.query.trips:
        clock.limit(session := there if trip.reads_source else here)
        with session.stream(trip.fetch, parameters, trip.finisher.rows_at_a_time) as cells:
            parameters = {**parameters, **trip.parameters(trip.finisher.finish(cells))}
    rows = clock.run(here, compiled.query.statement, parameters)
    if len(rows) > compiled.most_rows:
        raise Invalid(_TOO_MANY)
    request, root, fetched = compiled.request, compiled.views[0].view, _Fetched(here, clock)
    fetched.sort_out(compiled.views, rows)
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

    def sort_out(self, views: Sequence[Placed], rows: list[Row]) -> None:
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
