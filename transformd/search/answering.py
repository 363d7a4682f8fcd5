"""Running a lowered search, and putting its response together."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.answers import MOST_BUCKETS, Bucket, Cell, View
from transformd.aggregations.buckets import answer_inside, run_pipelines
from transformd.aggregations.levels import Level
from transformd.compiler.statement import Statement
from transformd.errors import Invalid
from transformd.search.cells import Cells, Steps
from transformd.search.clock import Clock
from transformd.search.finishing import Finishing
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
from transformd.store.connections import Session

_TOO_MANY = (
    f"the response would have over {MOST_BUCKETS:,} buckets; use a longer interval, a smaller "
    '"size" or a narrower query, or leave out empty buckets with "min_doc_count: 1"'
)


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
            level: steps.add(
                Finishing(self.session, self.clock, steps, level).of(query)
                if level.in_python
                else query
            )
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
