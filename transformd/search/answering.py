"""Running a lowered search, and putting its response together."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.buckets.nodes import answer_inside, run_pipelines
from transformd.aggregations.core.answers import MOST_BUCKETS, Bucket, Cell, View
from transformd.aggregations.core.levels import Level
from transformd.compiler.grouping import GroupBy
from transformd.compiler.statement import Parameters, Statement
from transformd.errors import Invalid
from transformd.search.cells import Cells, Fetch, Steps
from transformd.search.clock import Clock
from transformd.search.finishing import finished
from transformd.search.request import Request
from transformd.search.views import (
    EMPTY,
    FIXED,
    Placed,
    all_buckets,
    placed,
    shared_slots,
)
from transformd.sql import Expr
from transformd.store.connections import Row, Session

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
    fetches: Sequence[Fetch]
    statement: Statement
    most_rows: int


def compile_search(request: Request, root: View, source: Cells) -> Compiled:
    steps, views, levels = Steps(), list(placed(root)), levels_of(root)
    whole, queries = root.grain.main, dict(source.select(levels, steps))
    if counted := next((level for level in levels if _has_all_rows(level, whole)), None):
        del queries[whole]
    cells = {
        level: steps.add(finished(level, query, steps) if level.in_python else query)
        for level, query in queries.items()
    }
    if counted:
        cells[whole] = steps.add(GroupBy.of_parts(whole, cells[counted]).select())
    # Under a time_shift, some fetched buckets lie outside the ones that are shown.
    most = MOST_BUCKETS * (1 + sum(level.shifted for level in levels)) + len(views)
    query = all_buckets(views, cells, steps).limit(sql.literal(most + 1))
    return Compiled(request, views, steps.fetches, steps.statement(query), most)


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
    for fetch in compiled.fetches:
        session = there if fetch.is_remote else here
        # A batch at a time, which bounds the memory and lets the server work meanwhile.
        with closing(clock.stream(session, fetch.statement, parameters)) as streamed:
            kept = [
                {name: cells[name] for name in fetch.carried.columns}
                for cells in fetch.finisher.finish(streamed)
            ]
        parameters = {**parameters, **fetch.carried.parameters(*kept)}
    rows = clock.run(here, compiled.statement, parameters)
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
