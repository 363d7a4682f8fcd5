"""A place in an aggregation tree: the rows that reach it, and how they are grouped there."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import (
    LEFT_OUT,
    ROW_COUNT,
    Grain,
    Join,
    Key,
    Level,
    Shift,
    Slot,
    Spread,
    StateColumn,
)
from transformd.aggregations.core.states import Count, State
from transformd.errors import Invalid
from transformd.expressions.fields import Fields
from transformd.expressions.local_dates import LocalDate
from transformd.expressions.signatures import Signature
from transformd.expressions.types import FIRST_STORAGE
from transformd.expressions.unreadable import Unreadable
from transformd.expressions.values import Condition, Values, as_utf8
from transformd.sql import Expr
from transformd.time.rounding import Rounding

Holder = Literal["single", "many", "series"]
"""What an aggregation makes: one bucket, several, or the ordered buckets of a histogram."""


@dataclass(frozen=True)
class Grouping:
    """How a bucket aggregation turns a row into keys."""

    keys: Values
    of: Values
    """The values that the keys were made from."""
    keeps_missing: bool = False
    rounding: Rounding | None = None
    is_distinct: bool = False
    """Whether a row's keys are known not to repeat."""
    local: LocalDate | None = None


@dataclass(frozen=True)
class Nesting:
    """An enclosing `nested`, and the scope just outside it."""

    path: str
    join: Join
    outside: "Scope"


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
    lineage: tuple[Signature, ...] = ()
    shifts: tuple[Shift, ...] = ()
    nestings: tuple[Nesting, ...] = ()
    holder: Holder | None = None
    """None at the top of a search."""
    folds: bool | None = None
    """Whether ranges and `filters` become filters on states, or a key. None is whichever is faster."""
    copies: int = 1
    """How many times the enclosing folded buckets repeat this place."""
    inherited: Values | None = None
    """For a metric with no field: the parent's values that fall in this bucket."""
    spread: Spread | None = None
    declared: list[StateColumn] = field(default_factory=list)
    """Every state of the whole tree, each time that it was asked for. Checks are left out."""
    tolerated: list[str] = field(default_factory=list)
    """The whole tree's mistakes that `refuse_unless_old` has let pass."""

    @staticmethod
    def root(fields: Fields, where: tuple[Condition, ...], *, in_pivot: bool) -> "Scope":
        return Scope(fields, Grain(()), in_pivot, where=where, folds=in_pivot or None)

    def state(self, state: State) -> Expr:
        """Have a state computed for this scope's rows, and get its column."""
        name = self._add(Slot(state, self.filters, self.spread))
        self.declared.append(StateColumn(self.level(), name))
        return self.level().column(name)

    def refuse_unless_old(self, reason: str) -> None:
        """For what 0.2.0 accepted. A transform that it created must go on running."""
        if not self.in_pivot or self.fields.table.first_edition > 1:
            raise Invalid(reason)
        self.tolerated.append(reason)

    def watch(self, unreadable: Sequence[Unreadable]) -> None:
        """Have the rows here counted that have such values."""
        for note in unreadable if self.fields.table.edition > FIRST_STORAGE else ():
            self._check(Condition(note.sql, note.signature), note.message)

    def watch_left_out(self, unreadable: Sequence[Unreadable]) -> None:
        """`watch`, for values that keep their rows from getting here. It takes another scan."""
        tests = sql.any_of(note.sql for note in unreadable)
        some = Condition(tests, Signature.of("any", *(note.signature for note in unreadable)))
        joins = tuple(replace(join, keeps_row=True) for join in self.joins)
        replace(self, where=(some,), joins=joins, lineage=(LEFT_OUT,)).watch(unreadable)

    def _check(self, condition: Condition, warning: str | None) -> None:
        self._add(Slot(Count(), (*self.filters, condition), is_check=True, warning=warning))

    def _add(self, slot: Slot) -> str:
        filters = sorted(condition.signature for condition in slot.filters)
        name = f"s_{sql.digest(*self.lineage, *filters, slot.state.signature)}"
        self.level().slots.setdefault(name, slot)
        return name

    def count(self) -> Expr:
        """The number of rows here."""
        if not self.filters and self.level() is self.grain.main:
            return self.grain.main.column(ROW_COUNT)
        return sa.func.coalesce(self.state(Count()), 0)

    def filter(self, condition: Condition) -> "Scope":
        return replace(self, filters=(*self.filters, condition))

    def holding(self, holder: Holder) -> "Scope":
        return replace(self, holder=holder)

    def inheriting(self, values: Values | None) -> "Scope":
        return replace(self, inherited=values)

    def settled(self) -> "Scope":
        """The same rows, with the filters moved from single states to the whole level."""
        lineage = (*self.lineage, *sorted(f.signature for f in self.filters))
        return replace(self, where=(*self.where, *self.filters), filters=(), lineage=lineage)

    def join(self, join: Join) -> "Scope":
        """Multiply the rows without adding a key."""
        return replace(self, joins=(*self.joins, join), lineage=(*self.lineage, join.signature))

    def each(self, values: Values) -> tuple["Scope", Values]:
        """A scope with a row for each value, and that one value. Metrics start here."""
        if values.counted_as:
            self._check(Condition(sa.false(), values.counted_as), None)
        if not values.many:
            return self, values
        if values.shares_scan:
            spread = Spread(f"_{sql.digest(*self.lineage, values.signature)}", values.array())
            return replace(self, spread=spread), values.read_from(spread.item, values.signature)
        items, value = values.items(tag=f"each {len(self.joins)}")
        scope = self.join(Join(items, values.signature.under("each")))
        return scope, values.read_from(value, values.signature)

    def group(self, *groupings: Grouping) -> "Scope":
        """A finer grain. A row counts once in each bucket that any of its values falls in."""
        scope = self.settled()
        for grouping in groupings:
            scope = scope._with_key(grouping)
        scope = replace(scope, grain=Grain(scope.keys, self.grain), holder="many")
        name = scope.level().name
        grain = next((g for g in self.grain.children if g.main.name == name), scope.grain)
        if grain is scope.grain:
            self.grain.children.append(grain)
        self.declared.append(StateColumn(grain.main, ROW_COUNT))
        return replace(scope, grain=grain)

    def bucketed(self, grouping: Grouping) -> "Scope":
        """Inside each bucket of one grouping, whose keys are a function of each of its values."""
        scope, keys, values = self.group(grouping), grouping.keys, grouping.of
        if not values.many:
            return scope.inheriting(values)
        key = scope.keys[-1]

        def read(item: Expr) -> Expr:
            return sa.case((keys.read(item) == key.sql, values.read(item)))

        return scope.inheriting(values.reading(read, values.type, key.signature.under("in bucket")))

    def level(self) -> Level:
        parts: tuple[Key | Join | Condition, ...] = (*self.keys, *self.joins, *self.where)
        name = sql.digest(self.grain.shape, *(part.signature for part in parts), *self.lineage)
        if name not in self.grain.levels:
            level = Level(name, self.keys, self.joins, self.where, self.lineage, self.shifts)
            level.slots[ROW_COUNT] = Slot(Count())
            self.grain.levels[name] = level
        return self.grain.levels[name]

    def _with_key(self, grouping: Grouping) -> "Scope":
        name, values, keeps_missing = f"k{len(self.keys)}", grouping.keys, grouping.keeps_missing
        meaning = values.signature
        if self.nestings:
            meaning = meaning.qualified(f"in {self.nestings[-1].path}")
        value = sql.ref(f"_{name}", "_item") if values.many else values.one
        if self.fields.table.holds_raw_bytes:
            value = as_utf8(value, values.type)
        key = Key(name, value, values.type, meaning, grouping.of, keeps_missing, grouping.rounding)
        key, joins, where = replace(key, local=grouping.local), self.joins, self.where
        if values.many:
            source = values.source if grouping.is_distinct else values.distinct().source
            items = sql.unnest(f"_{name}", _item=source)
            joins += (Join(items, key.signature.under("key"), keeps_missing, name),)
        elif not keeps_missing:
            present = Condition(_present(grouping), values.signature.under("has"))
            key, where = replace(key, present=present), (*where, present)
        return replace(self, keys=(*self.keys, key), joins=joins, where=where)


def column_name(state_column: Expr) -> str:
    """The name of a column that `Scope.state` returned."""
    return str(state_column.name)


def _present(grouping: Grouping) -> Expr:
    """Tests the column where it can, which spares computing the key twice."""
    if grouping.rounding and grouping.of.time:
        return grouping.of.time.is_usable
    return grouping.keys.one.is_not(None)
