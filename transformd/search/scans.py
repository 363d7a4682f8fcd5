"""Cells from a table's rows, in as few scans as will do.

A level whose states merge is summed up from a finer level of the same rows, as one would by hand.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, Join, Key, Level, Slot
from transformd.aggregations.metrics.cardinality import DistinctCount
from transformd.compiler.grouping import GroupBy, column_types
from transformd.compiler.round_trips import QueryBuilder
from transformd.expressions.fields import Fields
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.values import Condition
from transformd.sql import Expr, Select


@dataclass(frozen=True)
class Scans:
    fields: Fields
    uncounted: frozenset[Level] = frozenset()
    """Levels whose own number of rows nothing reads."""
    where: Sequence[Expr] = ()
    """Conditions on every row."""

    def select(self, levels: Sequence[Level], builder: QueryBuilder) -> Mapping[Level, Select]:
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
            found |= self._scan(family, builder)
        return {level: found[actual] for level, actual in narrowed.items()}

    def _scan(self, family: list[Level], builder: QueryBuilder) -> dict[Level, Select]:
        """`family` goes from coarse to fine. A row that a level leaves out gets a NULL key there."""
        coarsest, finest = family[0], family[-1]
        keys: list[Key] = []
        slots: dict[str, Slot] = {}
        for level in family:
            extra = _extra_filters(coarsest, level)
            counts = sql.all_of(condition.sql for condition in extra)
            for key in level.keys[len(keys) :]:
                keys.append(replace(key, sql=sa.case((counts, key.sql))) if extra else key)
            for name, slot in level.slots.items():
                slots.setdefault(name, replace(slot, filters=(*extra, *slot.filters)))
        scan = self._aggregated(replace(finest, keys=(*keys,), where=coarsest.where, slots=slots))
        if len(family) == 1:
            return {finest: scan}
        shared = builder.step(scan)
        found = {level: GroupBy.of_deltas(level, shared).select() for level in family[:-1]}
        found[finest] = sa.select(*map(sql.ref, column_types(finest))).select_from(shared)
        return {
            level: query.where(*(key.column.is_not(None) for key in level.keys))
            for level, query in found.items()
        }

    def _aggregated(self, level: Level) -> Select:
        exact = [name for name, slot in level.slots.items() if not slot.state.merges]
        slot = level.slots[exact[0]] if len(exact) == 1 and not level.in_python else None
        if (
            not (slot and isinstance(slot.state, DistinctCount))
            or slot.spread
            or slot.state.values.type is Type.POINT
        ):
            return self._grouped(level)
        # `count(DISTINCT)` sorts every row in one process. Grouping by the value hashes them in several.
        value = slot.state.values.one
        counted = value if slot.condition is None else sa.case((slot.condition, value))
        rest = replace(level, slots={n: s for n, s in level.slots.items() if s is not slot})
        cells = GroupBy.of_deltas(rest, self._grouped(rest, _counted=counted).subquery("_values"))
        return cells.select().add_columns(sql.label(sa.func.count(sql.ref("_counted")), exact[0]))

    def _grouped(self, level: Level, **more_keys: Expr) -> Select:
        table = self.fields.table
        rows = GroupBy.of_rows(level, self.fields.relation, self.where)
        rows = replace(rows, keys=rows.keys | more_keys)
        is_plain = not (level.joins or level.spreads or table.sql_results or table.lookups)
        if not is_plain or not any(key.rounding for key in level.keys):
            return rows.select()
        # The planner expects as many date buckets as there are times, and so sees no gain in
        # parallel workers. Behind a fence it has no statistics, and expects a few. The fence
        # lets workers through only if its zero is a `bigint` from the start.
        aliases = {name: f"_key_{level.name}_{name}" for name in rows.keys}
        computed = (sql.label(rows.keys[name], alias) for name, alias in aliases.items())
        columns = map(self.fields.reference, self.fields.used_columns)
        query = sa.select(*columns, *computed).select_from(rows.relation).where(*rows.conditions)
        fenced = self.fields.as_relation(query.offset(sql.literal("0", "bigint")))
        keys = {name: sql.ref(alias) for name, alias in aliases.items()}
        return replace(rows, relation=fenced, keys=keys, conditions=[]).select()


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
        and not any(each.in_python or each.segments for each in (level, finer))
        # Grouping rows only to drop them costs more than a scan with no keys.
        and bool(level.keys or not _extra_filters(level, finer))
    )


def _extra_filters(coarse: Level, fine: Level) -> list[Condition]:
    """What else a row needs to count in `fine`, apart from having its keys."""
    present = (key.present for key in fine.keys if key.present)
    # The same condition inside a `time_shift` reads another time than it does outside.
    implied = {(c.signature, c.moved_by) for c in (*coarse.where, *present)}
    return [c for c in fine.where if (c.signature, c.moved_by) not in implied]


def _signatures(parts: Iterable[Key | Join | Condition]) -> list[Signature]:
    return [part.signature for part in parts]
