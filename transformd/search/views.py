"""The one statement that gives every shown bucket of a search, already ordered and cut."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.answers import RANK, Cell, View
from transformd.aggregations.core.base import Output, needs_of, views_of
from transformd.aggregations.core.levels import ROW_COUNT, Level
from transformd.compiler.grouping import column_types
from transformd.compiler.round_trips import QueryBuilder
from transformd.sql import Expr, Select
from transformd.store.session import Row

_EMPTY = 0
"""The id of the row that stands for every bucket with no rows."""
_FIXED = ("_id", "_parent", RANK, ROW_COUNT, "_total")
"""The first columns of every row, after the number of its view."""

_NEW_ID = sql.raw("row_number() OVER () AS _id")
_SUM_OF_COUNTS = sql.raw(f"CAST(sum({ROW_COUNT}) OVER (PARTITION BY _parent) AS bigint) AS _total")


def all_views(view: View) -> Iterator[View]:
    """Each view before those inside it."""
    yield view
    for inner in views_of(view.nodes):
        yield from all_views(inner)


class BucketRows:
    """The buckets of all views, as rows. Each key or output takes the first free column of its type."""

    def __init__(self, root: View) -> None:
        self._columns: dict[tuple[str, int], int] = {}
        self.positions: dict[View, dict[Output, int]] = {view: {} for view in all_views(root)}
        """In a row, of each view's own keys and then of its outputs."""
        self._warnings = {view: _warnings_of(view) for view in self.positions}
        for view, positions in self.positions.items():
            keys = [Output.of(key.column, key.type) for key in view.grain.own_keys]
            taken: Counter[str] = Counter()
            for output in dict.fromkeys([*keys, *needs_of(view.nodes), *self._warnings[view]]):
                taken[kind := output.sql_type] += 1
                end = 1 + len(_FIXED) + len(self._columns)
                positions[output] = self._columns.setdefault((kind, taken[kind]), end)

    def select(
        self, cells: Mapping[Level, sa.TableClause], builder: QueryBuilder
    ) -> sa.CompoundSelect[tuple[object]]:
        parents: dict[View, sa.TableClause] = {}
        nulls = {f"c{at}": sql.literal(None, kind) for (kind, _), at in self._columns.items()}
        branches = []
        for number, (view, positions) in enumerate(self.positions.items()):
            outputs = {f"c{at}": output for output, at in positions.items()}
            shown = builder.step(_shown(view, _candidates(view, cells, parents.get(view)), outputs))
            parents |= dict.fromkeys(views_of(view.nodes), shown)
            values = (sql.ref(n) if n in outputs else sql.label(v, n) for n, v in nulls.items())
            branch = sa.select(sql.literal(number), *map(sql.ref, _FIXED), *values)
            branches.append(branch.select_from(shown))
        return sa.union_all(*branches)

    def read(self, rows: list[Row]) -> dict[tuple[View, int | None], list[Cell]]:
        """The buckets in order, by their view and the id of their parent. The empty one has none."""
        layouts = [
            (view, list(positions.values())[: len(view.grain.own_keys)], positions)
            for view, positions in self.positions.items()
        ]
        found = defaultdict(list)
        for row in sorted(rows, key=itemgetter(1 + _FIXED.index(RANK))):
            number, cell_id, parent, _, count, total = row[: 1 + len(_FIXED)]
            view, keys, positions = layouts[number]
            cell = Cell(cell_id, [row[at] for at in keys], count, total, row, positions)
            found[view, None if cell_id == _EMPTY else parent].append(cell)
        return found

    def warnings(self, found: Mapping[tuple[View, int | None], list[Cell]]) -> set[str]:
        """About the unreadable values in the buckets that `read` gave."""
        return {
            warning
            for (view, _), cells in found.items()
            for count, warning in self._warnings[view].items()
            if any(cell.row[cell.positions[count]] for cell in cells)
        }


def _warnings_of(view: View) -> dict[Output, str]:
    return {
        Output(level.column(name), "bigint"): warning
        for level in view.grain.levels.values()
        for name, warning in level.warnings.items()
    }


def _shown(view: View, candidates: Select, outputs: Mapping[str, Output]) -> Select:
    if view.grain.parent is None:
        one = sql.literal(1, "bigint")
        rows = candidates.add_columns(*(sql.label(one, name) for name in ("_id", RANK, "_total")))
    else:
        rows = sa.select(sql.raw("*"), _SUM_OF_COUNTS).select_from(candidates.subquery("_all"))
        rows = view.top(rows, sql.ref("_parent")).add_columns(_NEW_ID)
    relation: sa.FromClause = rows.subquery("_shown")
    if view.shows_empty:
        empty = _empty(view)
        alike = sa.select(*map(sql.ref, empty)).select_from(relation)
        blank = sa.select(*sql.labelled(empty))
        relation = sa.union_all(blank, alike).subquery("_with_empty")
    values = (sql.label(sql.cast(o.sql, o.sql_type), name) for name, o in outputs.items())
    keys = (sql.label(sql.cast(key.column, key.type.value), key.name) for key in view.grain.keys)
    return sa.select(*map(sql.ref, _FIXED), *keys, *values).select_from(relation)


def _empty(view: View) -> dict[str, Expr]:
    types = {key.name: key.type.value for key in view.grain.keys}
    for level in view.grain.levels.values():
        types |= _readable(level)
    nulls = {name: sql.literal(None, kind) for name, kind in types.items()}
    return nulls | dict.fromkeys(_FIXED, sql.literal(_EMPTY, "bigint"))


def _candidates(
    view: View, cells: Mapping[Level, sa.TableClause], parent: sa.TableClause | None
) -> Select:
    """The buckets in each shown parent, with the keys and the states of all their levels."""
    grain = view.grain
    names = [key.name for key in grain.keys]
    outer = names[: len(names) - len(grain.own_keys)]
    levels = list(grain.levels.values())
    shifted = [level for level in grain.all_levels() if len(level.shifts) > len(grain.main.shifts)]
    parent_id: Expr = sql.literal(1, "bigint")
    rows: sa.FromClause
    if view.universe and parent is not None:
        every = sql.label(sql.ref("_every", view.universe.keys[0].name), names[-1])
        pairs = sa.select(*(sql.ref(parent.name, name) for name in (*outer, "_id")), every)
        rows = pairs.select_from(parent, cells[view.universe].alias("_every")).subquery("_keys")
        parent_id, outer = sql.ref("_keys", "_id"), []
    elif view.shows_empty and shifted:
        found = (
            sa.select(*map(sql.ref, names)).select_from(cells[s]) for s in (grain.main, *shifted)
        )
        rows = sa.union(*found).subquery("_keys")
    else:
        rows = cells[levels.pop(0)].alias("_keys")
    if outer and parent is not None:
        rows, parent_id = rows.join(parent, _same(parent.name, outer)), sql.ref(parent.name, "_id")
    for level in levels:
        rows = rows.outerjoin(cells[level], _same(cells[level].name, names))
    count = sql.ref(cells[grain.main].name if grain.main in levels else "_keys", ROW_COUNT)
    states = [n for level in grain.levels.values() for n in _readable(level) if n != ROW_COUNT]
    return sa.select(
        *(sql.ref("_keys", name) for name in names),
        *map(sql.ref, states),
        sql.label(sa.func.coalesce(count, 0), ROW_COUNT),
        sql.label(parent_id, "_parent"),
    ).select_from(rows)


def _same(relation: str, keys: Sequence[str]) -> Expr:
    return sql.all_of(sql.ref(relation, name) == sql.ref("_keys", name) for name in keys)


def readable_columns(level: Level) -> dict[str, str]:
    """The keys, and the states that outputs read. A sketch is read only by what is derived from it."""
    states = {name: slot.state for name, slot in level.slots.items()}
    hidden = {name for name, state in states.items() if state.in_python and not state.is_derived}
    return {name: kind for name, kind in column_types(level).items() if name not in hidden}


def _readable(level: Level) -> dict[str, str]:
    return {name: kind for name, kind in readable_columns(level).items() if name in level.slots}
