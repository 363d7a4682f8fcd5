"""Cells from a table's rows, in as few scans as will do.

A level whose states merge is summed up from a finer level of the same rows, as one would by hand.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, Join, Key, Level, Slot
from transformd.aggregations.metrics.cardinality import DistinctCount
from transformd.aggregations.python.pieces import piece_terms
from transformd.expressions.fields import Fields
from transformd.expressions.types import Table, Type
from transformd.expressions.values import Condition
from transformd.search.cells import Steps, combined, grouped
from transformd.sql import Expr, Select


@dataclass(frozen=True)
class Scans:
    fields: Fields
    uncounted: frozenset[Level] = frozenset()
    """Levels whose own number of rows nothing reads."""
    where: Sequence[Expr] = field(default_factory=tuple)
    """Conditions on every row."""

    @property
    def table(self) -> Table:
        return self.fields.table

    def select(self, levels: Sequence[Level], steps: Steps) -> Mapping[Level, Select]:
        narrowed = {
            level: _hoisted(level) if level in self.uncounted else level for level in levels
        }
        found: dict[Level, Select] = {}
        scanned = []
        for level, actual in narrowed.items():
            if level in self.uncounted and not level.keys and len(level.slots) == 1:
                found[actual] = sa.select(sql.label(sql.literal(0, "bigint"), ROW_COUNT))
            else:
                scanned.append(actual)
        for family in _families(scanned):
            found |= self._scan(family, steps)
        return {level: found[actual] for level, actual in narrowed.items()}

    def _scan(self, family: list[Level], steps: Steps) -> dict[Level, Select]:
        """`family` goes from coarse to fine. A row that a level leaves out gets a NULL key there."""
        coarsest, finest = family[0], family[-1]
        keys: dict[str, Expr] = {}
        slots: dict[str, Slot] = {}
        for level in family:
            extra = _extra_filters(coarsest, level)
            for key in level.keys[len(keys) :]:
                keys[key.name] = (
                    sa.case((sql.all_of(c.sql for c in extra), key.sql)) if extra else key.sql
                )
            for name, slot in level.slots.items():
                slots.setdefault(name, replace(slot, filters=(*extra, *slot.filters)))
        where = [*self.where, *(condition.sql for condition in coarsest.where)]
        scan = self._aggregated(replace(finest, slots=slots), keys, where)
        if len(family) == 1:
            return {finest: scan}
        shared = steps.add(scan)
        found = {level: combined(level, shared) for level in family[:-1]}
        found[finest] = sa.select(*map(sql.ref, (*keys, *finest.slots))).select_from(shared)
        return {
            level: query.where(*(key.column.is_not(None) for key in level.keys))
            for level, query in found.items()
        }

    def _aggregated(self, level: Level, keys: dict[str, Expr], where: list[Expr]) -> Select:
        exact = [name for name, slot in level.slots.items() if not slot.state.merges]
        slot = level.slots[exact[0]] if len(exact) == 1 and not level.in_python else None
        if (
            not (slot and isinstance(slot.state, DistinctCount))
            or slot.state.values.type is Type.POINT
        ):
            return self._grouped(level, keys, where)
        # `count(DISTINCT)` sorts every row in one process. Grouping by the value hashes them in several.
        value = slot.state.values.one
        counted = value if slot.condition is None else sa.case((slot.condition, value))
        rest = replace(
            level, slots={n: other for n, other in level.slots.items() if other is not slot}
        )
        finer = self._grouped(rest, keys | {"_counted": counted}, where).subquery("_values")
        return combined(rest, finer).add_columns(
            sql.label(sa.func.count(sql.ref("_counted")), exact[0])
        )

    def _grouped(self, level: Level, keys: dict[str, Expr], where: list[Expr]) -> Select:
        rows = level.rows(sql.table(self.table.schema, self.table.name))
        if any(key.rounding for key in level.keys) and not (level.joins or self.table.sql_results):
            # The planner expects as many date buckets as there are times, and so sees no gain in
            # parallel workers. Behind a fence it has no statistics, and expects a few. The fence
            # lets workers through only if its zero is a `bigint` from the start.
            aliases = {name: f"_key_{level.name}_{name}" for name in keys}
            computed = (sql.label(keys[name], alias) for name, alias in aliases.items())
            columns = (sql.ref(self.table.name, name) for name in sorted(self.fields.used))
            fenced = sa.select(*columns, *computed).select_from(rows).where(*where)
            rows = fenced.offset(sql.literal("0", "bigint")).subquery(
                sa.quoted_name(self.table.name, quote=True)
            )
            keys, where = {name: sql.ref(alias) for name, alias in aliases.items()}, []
        states = {name: slot.aggregate(signed=False) for name, slot in level.slots.items()}
        return grouped(rows, keys, states).where(*where).group_by(*piece_terms(level))


def _hoisted(level: Level) -> Level:
    """Filters that every state has become conditions of the scan, which an index can serve."""
    filters = [slot.filters for name, slot in level.slots.items() if name != ROW_COUNT]
    shared = set.intersection(*map(set, map(_signatures, filters))) if filters else set()
    if not shared:
        return level
    slots = {
        name: replace(slot, filters=tuple(f for f in slot.filters if f.signature not in shared))
        for name, slot in level.slots.items()
    }
    where = (*level.where, *(f for f in filters[0] if f.signature in shared))
    return replace(level, where=where, slots=slots)


def _families(levels: Sequence[Level]) -> list[list[Level]]:
    """Levels that can share a scan, each coarser than the next."""
    families: list[list[Level]] = []
    for level in sorted(levels, key=lambda level: -len(level.keys)):
        family = next((family for family in families if _sums_up(level, family)), None)
        if family is None:
            families.append([level])
        else:
            family.insert(0, level)
    return families


def _sums_up(level: Level, family: list[Level]) -> bool:
    finer = family[0]
    return (
        len(level.keys) < len(finer.keys)
        and _signatures(level.keys) == _signatures(finer.keys[: len(level.keys)])
        and _signatures(level.joins) == _signatures(finer.joins)
        and level.lineage == finer.lineage[: len(level.lineage)]
        and len(level.shifts) == len(finer.shifts)
        and set(_signatures(level.where)) <= set(_signatures(finer.where))
        and all(slot.state.merges for slot in level.slots.values())
        and not (level.in_python or finer.in_python)
        # Grouping rows only to drop them costs more than a scan with no keys.
        and bool(level.keys or not _extra_filters(level, finer))
    )


def _extra_filters(coarse: Level, fine: Level) -> list[Condition]:
    """What else a row needs to count in `fine`, apart from having its keys."""
    present = (key.present for key in fine.keys if key.present)
    implied = set(_signatures((*coarse.where, *present)))
    return [condition for condition in fine.where if condition.signature not in implied]


def _signatures(parts: Iterable[Key | Join | Condition]) -> list[str]:
    return [part.signature for part in parts]
