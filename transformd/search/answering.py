"""Running a lowered search, and putting its response together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.buckets.nodes import answer_inside, run_pipelines
from transformd.aggregations.core.answers import MOST_BUCKETS, Bucket, Cell, View
from transformd.aggregations.core.levels import Level
from transformd.aggregations.python.finishing import Finisher
from transformd.compiler.grouping import GroupBy, column_types
from transformd.compiler.linking import link_and_combine
from transformd.compiler.round_trips import CompiledQuery, QueryBuilder
from transformd.compiler.statement import Parameters, Statement
from transformd.errors import Invalid
from transformd.expressions.unreadable import explained
from transformd.search.request import Request
from transformd.search.scans import Scans
from transformd.search.stored import Stored
from transformd.search.time_limit import TimeLimit
from transformd.search.views import BucketRows, all_views, readable_columns
from transformd.sql import Expr
from transformd.store.session import Session

# A bucket may hold many stored sketches, and each batch has a fixed cost in numpy.
_BATCH_BYTES = 2**21
_TOO_MANY = (
    f"the response would have over {MOST_BUCKETS:,} buckets; use a longer interval, a smaller "
    '"size" or a narrower query, or leave out empty buckets with "min_doc_count: 1"'
)


def levels_of(root: View) -> list[Level]:
    universes = [view.universe for view in all_views(root) if view.universe]
    return [*root.grain.all_levels(), *universes]


@dataclass(frozen=True)
class CompiledSearch:
    """All of a search that does not depend on the rows."""

    request: Request
    root: View
    buckets: BucketRows
    query: CompiledQuery
    most_rows: int


def compile_search(request: Request, root: View, source: Scans | Stored) -> CompiledSearch:
    """`source` gives each level's groups, with keys and states by name. No keys make one group."""
    builder, buckets, levels = QueryBuilder(), BucketRows(root), levels_of(root)
    whole, queries, cells = root.grain.main, dict(source.select(levels, builder)), {}
    if counted := next((level for level in levels if _has_all_rows(level, whole)), None):
        del queries[whole]
    for level, groups in queries.items():
        if level.segments:
            groups = link_and_combine(level, groups)
        if level.in_python:
            finisher = Finisher(level.slots, column_types(level), batch_bytes=_BATCH_BYTES)
            groups = builder.finished(level, groups, finisher, readable_columns(level))
        cells[level] = builder.step(groups)
    if counted:
        cells[whole] = builder.step(GroupBy.of_deltas(whole, cells[counted]).select())
    # Under a time_shift, some fetched buckets lie outside the ones that are shown.
    most = MOST_BUCKETS * (1 + sum(bool(level.shifts) for level in levels)) + len(buckets.positions)
    query = buckets.select(cells, builder).limit(sql.literal(most + 1))
    return CompiledSearch(request, root, buckets, builder.compile(query), most)


def _has_all_rows(level: Level, whole: Level) -> bool:
    """Whether its date buckets add up to the total, as under a range of that time. It spares a scan."""
    if len(level.keys) != 1 or level.joins or level.shifts or len(whole.slots) > 1:
        return False
    (key,) = level.keys
    theirs = [condition.signature for condition in level.where if condition is not key.present]
    is_timed = key.time and any(c.requires == key.of.signature for c in whole.where)
    return bool(is_timed) and theirs == [condition.signature for condition in whole.where]


def respond(
    compiled: CompiledSearch,
    limit: TimeLimit,
    here: Session,
    there: Session,
    parameters: Parameters,
) -> dict[str, Any]:
    """`there` has the raw table, which may be `here` too."""
    for trip in compiled.query.trips:
        limit.apply(session := there if trip.reads_source else here)
        with session.stream(trip.fetch, parameters, trip.finisher.rows_at_a_time) as cells:
            parameters = {**parameters, **trip.parameters(trip.finisher.finish(cells))}
    rows = limit.run(here, compiled.query.statement, parameters)
    if len(rows) > compiled.most_rows:
        raise Invalid(_TOO_MANY)
    request, root = compiled.request, compiled.root
    fetched = _Results(compiled.buckets.read(rows), here, limit)
    (cell,) = fetched.found[root, 1]
    whole = Bucket(cell, root.nodes, cell.count, {})
    answer_inside([[whole]], fetched)
    run_pipelines([[whole]], fetched)
    warnings = sorted(compiled.buckets.warnings(fetched.found))
    return {
        "took": round(limit.elapsed * 1000),
        "timed_out": False,
        "_shards": {"total": 1, "successful": 1, "skipped": 0, "failed": 0},
        "hits": {**_total(request.track_total_hits, cell.count), "max_score": None, "hits": []},
        **({"aggregations": whole.body} if root.nodes else {}),
        **({"warnings": [explained([each]) for each in warnings]} if warnings else {}),
    }


def _total(tracked: bool | int, count: int) -> dict[str, Any]:
    if tracked is False:
        return {}
    shown = count if tracked is True else min(count, tracked)
    return {"total": {"value": shown, "relation": "eq" if shown == count else "gte"}}


@dataclass
class _Results:
    found: Mapping[tuple[View, int | None], list[Cell]]
    session: Session
    limit: TimeLimit
    spent: int = 0

    def cells(self, view: View, parent: Cell) -> list[Cell]:
        return self.found.get((view, parent.id), [])

    def empty(self, view: View) -> Cell:
        return self.found[view, None][0]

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
        return [value for (value,) in self.limit.run(self.session, Statement.of(query))]
