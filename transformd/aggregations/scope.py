"""A place in an aggregation tree: the rows that reach it, and how they are grouped there."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.levels import ROW_COUNT, Grain, Join, Key, Level, Slot
from transformd.aggregations.states import Count, State
from transformd.expressions.fields import Fields
from transformd.expressions.values import Condition, Values
from transformd.sql import Expr
from transformd.time.rounding import Rounding


@dataclass(frozen=True)
class Grouping:
    """How a bucket aggregation turns a row into keys."""

    keys: Values
    of: Values
    """The values that the keys were made from."""
    keeps_missing: bool = False
    rounding: Rounding | None = None


@dataclass(frozen=True)
class Scope:
    """Methods return a narrower scope. Only `state` and `group` add to the tree's levels."""

    fields: Fields
    grain: Grain
    in_pivot: bool
    keys: tuple[Key, ...] = ()
    joins: tuple[Join, ...] = ()
    where: tuple[Condition, ...] = ()
    """Conditions on a whole level."""
    filters: tuple[Condition, ...] = ()
    """Conditions on single states, so that sibling filters share one scan."""
    lineage: tuple[str, ...] = ()
    shifted: bool = False
    inherited: Values | None = None
    """For a metric with no field: the parent's values that fall in this bucket."""

    @staticmethod
    def root(fields: Fields, where: tuple[Condition, ...], *, in_pivot: bool) -> "Scope":
        return Scope(fields, Grain(()), in_pivot, where=where)

    def state(self, state: State) -> Expr:
        """Have a state computed for this scope's rows, and get its column."""
        level = self.level()
        filters = sorted(condition.signature for condition in self.filters)
        name = f"s_{sql.digest(*self.lineage, *filters, state.signature)}"
        condition = sql.all_of(f.sql for f in self.filters) if self.filters else None
        level.slots.setdefault(name, Slot(state, condition))
        return sql.ref(name)

    def count(self) -> Expr:
        """The number of rows here."""
        if not self.filters and self.level() is self.grain.main:
            return sql.ref(ROW_COUNT)
        return sa.func.coalesce(self.state(Count()), 0)

    def filter(self, condition: Condition) -> "Scope":
        return replace(self, filters=(*self.filters, condition))

    def join(self, join: Join) -> "Scope":
        """Multiply the rows without adding a key."""
        return replace(self, joins=(*self.joins, join), lineage=(*self.lineage, join.signature))

    def each(self, values: Values) -> tuple["Scope", Values]:
        """A scope with a row for each value, and that one value. Metrics start here."""
        if values.malformed is not None:
            counter = self.filter(values.malformed).state(Count())
            self.level().malformed.add(column_name(counter))
        if not values.many:
            return self, values
        items, value = values.items(tag=f"each {len(self.joins)}")
        scope = self.join(Join(items, f"each({values.signature})"))
        return scope, Values(value, values.type, values.signature)

    def group(self, *groupings: Grouping) -> "Scope":
        """A finer grain. A row counts once in each bucket that any of its values falls in."""
        keys, joins, where = list(self.keys), list(self.joins), [*self.where, *self.filters]
        for grouping in groupings:
            name, values = f"k{len(keys)}", grouping.keys
            signature = f"{values.signature}{' or none' if grouping.keeps_missing else ''}"
            if values.many:
                items = sql.unnest(f"_{name}", _item=values.distinct().source)
                joins.append(Join(items, f"key({signature})", grouping.keeps_missing))
                key = sql.ref(f"_{name}", "_item")
            else:
                key = values.one
                if not grouping.keeps_missing:
                    where.append(Condition(_present(grouping), f"has({values.signature})"))
            keys.append(
                Key(
                    name,
                    key,
                    values.type,
                    signature,
                    grouping.of,
                    grouping.keeps_missing,
                    grouping.rounding,
                )
            )
        grain = Grain(tuple(keys), self.grain)
        self.grain.children.append(grain)
        scope = replace(
            self,
            grain=grain,
            keys=grain.keys,
            joins=tuple(joins),
            where=tuple(where),
            filters=(),
            lineage=(*self.lineage, *sorted(f.signature for f in self.filters)),
        )
        scope.level()
        return scope

    def level(self) -> Level:
        parts: tuple[Key | Join | Condition, ...] = (*self.keys, *self.joins, *self.where)
        name = sql.digest(*(part.signature for part in parts), *self.lineage)
        if name not in self.grain.levels:
            level = Level(name, self.keys, self.joins, self.where, self.lineage, self.shifted)
            level.slots[ROW_COUNT] = Slot(Count())
            self.grain.levels[name] = level
        return self.grain.levels[name]


def column_name(state_column: Expr) -> str:
    """The name of a column that `Scope.state` returned."""
    return str(state_column.name)


def _present(grouping: Grouping) -> Expr:
    """Tests the column where it can, which spares computing the key twice."""
    if grouping.rounding and grouping.of.time:
        return grouping.of.time.is_usable
    return grouping.keys.one.is_not(None)
