"""The one statement that gives every shown bucket of a search, already ordered and cut."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.answers import RANK, View
from transformd.aggregations.core.base import Output, needs_of, views_of
from transformd.aggregations.core.levels import ROW_COUNT, Level
from transformd.compiler.grouping import column_types
from transformd.compiler.round_trips import QueryBuilder
from transformd.sql import Expr, Select

EMPTY = 0
"""The id of the row that stands for every bucket with no rows."""
FIXED = ("_id", "_parent", RANK, ROW_COUNT, "_total")
"""The first columns of every row, after the number of its view."""

_NEW_ID = sql.raw("row_number() OVER () AS _id")
_SUM_OF_COUNTS = sql.raw(f"CAST(sum({ROW_COUNT}) OVER (PARTITION BY _parent) AS bigint) AS _total")


@dataclass(frozen=True, eq=False)
class Placed:
    """A view, inside another."""

    view: View
    parent: "Placed | None"

    @cached_property
    def outputs(self) -> list[Output]:
        return list(dict.fromkeys(needs_of(self.view.nodes)))

    @cached_property
    def columns(self) -> dict[str, str]:
        """What is fetched besides `FIXED`, with the types."""
        keys = {key.name: key.type.value for key in self.view.grain.own_keys}
        return keys | {f"_o{index}": output.sql_type for index, output in enumerate(self.outputs)}

    @cached_property
    def slots(self) -> dict[str, tuple[str, int]]:
        """Views share the statement's columns: each takes the first free one of its type."""
        taken: Counter[str] = Counter()
        slots = {}
        for name, kind in self.columns.items():
            slots[name] = (kind, taken[kind])
            taken[kind] += 1
        return slots


def placed(view: View, parent: Placed | None = None) -> Iterator[Placed]:
    """Each view before those inside it."""
    yield (this := Placed(view, parent))
    for inner in views_of(view.nodes):
        yield from placed(inner, this)


def shared_slots(views: Sequence[Placed]) -> list[tuple[str, int]]:
    return list(dict.fromkeys(slot for view in views for slot in view.slots.values()))


def all_buckets(
    views: Sequence[Placed], cells: Mapping[Level, sa.TableClause], builder: QueryBuilder
) -> sa.CompoundSelect[tuple[object]]:
    shown: dict[Placed | None, sa.TableClause] = {}
    slots, branches = shared_slots(views), []
    for number, view in enumerate(views):
        shown[view] = builder.step(_shown(view, _candidates(view, cells, shown.get(view.parent))))
        names = {slot: name for name, slot in view.slots.items()}
        values = [sql.ref(names[s]) if s in names else sql.literal(None, s[0]) for s in slots]
        labelled = (sql.label(value, f"c{index}") for index, value in enumerate(values))
        branch = sa.select(sql.literal(number), *map(sql.ref, FIXED), *labelled)
        branches.append(branch.select_from(shown[view]))
    return sa.union_all(*branches)


def _shown(place: Placed, candidates: Select) -> Select:
    view = place.view
    if place.parent is None:
        one = sql.literal(1, "bigint")
        rows = candidates.add_columns(*(sql.label(one, name) for name in ("_id", RANK, "_total")))
    else:
        rows = sa.select(sql.raw("*"), _SUM_OF_COUNTS).select_from(candidates.subquery("_all"))
        rows = view.top(rows, sql.ref("_parent")).add_columns(_NEW_ID)
    relation: sa.FromClause = rows.subquery("_shown")
    if view.shows_empty:
        empty = _empty(view)
        alike = sa.select(*map(sql.ref, empty)).select_from(relation)
        blank = sa.select(*(sql.label(value, name) for name, value in empty.items()))
        relation = sa.union_all(blank, alike).subquery("_with_empty")
    outputs = (
        sql.label(sql.cast(output.sql, output.sql_type), f"_o{index}")
        for index, output in enumerate(place.outputs)
    )
    keys = (sql.label(sql.cast(key.column, key.type.value), key.name) for key in view.grain.keys)
    return sa.select(*map(sql.ref, FIXED), *keys, *outputs).select_from(relation)


def _empty(view: View) -> dict[str, Expr]:
    types = {key.name: key.type.value for key in view.grain.keys}
    for level in view.grain.levels.values():
        types |= _readable(level)
    nulls = {name: sql.literal(None, kind) for name, kind in types.items()}
    return nulls | dict.fromkeys(FIXED, sql.literal(EMPTY, "bigint"))


def _candidates(
    place: Placed, cells: Mapping[Level, sa.TableClause], parent: sa.TableClause | None
) -> Select:
    """The buckets in each shown parent, with the keys and the states of all their levels."""
    view, grain = place.view, place.view.grain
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
