"""What an aggregation tree lowers to: grains, each computed by one or more levels."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.series import Segment
from transformd.aggregations.core.states import Rows, State
from transformd.expressions.local_dates import LocalDate
from transformd.expressions.signatures import Signature
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Type
from transformd.expressions.values import Condition, Values
from transformd.sql import Expr
from transformd.time.durations import Span
from transformd.time.instants import DAY, interval_sql, interval_text
from transformd.time.rounding import Rounding
from transformd.time.zones import Zone

ROW_COUNT = "n"
"""Every level counts its rows in this column. A cell exists while the count is above zero."""
GLOBAL = Signature("global")
"""In a lineage: the query no longer applies."""


LEFT_OUT = Signature("left out")
"""The lineage of the level that counts unreadable values in rows that no other level has."""
SPREAD = "_spread"
IS_ROW = sql.raw(f"coalesce({SPREAD}._position, 1) = 1")
"""True for one of the copies that spreading makes of a row."""


@dataclass(frozen=True)
class Key:
    """One expression of a `GROUP BY`."""

    name: str
    sql: Expr
    type: Type
    meaning: Signature
    """Its signature, whether or not rows that lack it form a group."""
    of: Values
    """The values before they were rounded or otherwise turned into keys."""
    keeps_missing: bool = False
    rounding: Rounding | None = None
    present: Condition | None = None
    """The level's condition that drops rows with no key, if it has one."""
    moved_by: tuple[Signature, ...] = ()
    """The `time_shift`s that it encloses."""
    local: LocalDate | None = None
    """Set for a date bucket in each row's own zone, which has no `rounding`."""

    @property
    def signature(self) -> Signature:
        return self.meaning.qualified("or none") if self.keeps_missing else self.meaning

    @property
    def time(self) -> TimeColumn | None:
        """Set for a date bucket of a plain column."""
        return self.of.time if self.rounding else None

    @property
    def column(self) -> Expr:
        return sql.ref(self.name)


@dataclass(frozen=True)
class Join:
    """A relation that multiplies each row, such as the items of an array."""

    relation: sa.FromClause
    signature: Signature
    keeps_row: bool = False
    """Whether a row with no items stays, once, with NULLs."""
    key: str | None = None
    """The name of the key whose values these are."""


def joined(rows: sa.FromClause, joins: Iterable[Join]) -> sa.FromClause:
    for join in joins:
        rows = rows.join(join.relation, sa.true(), isouter=join.keeps_row)
    return rows


@dataclass(frozen=True)
class Spread:
    """A row's values, side by side with those of its level's other spreads.

    So metrics of several `jsonb` fields share a scan, and yet their sums never multiply.
    """

    name: str
    array: Expr

    @property
    def item(self) -> Expr:
        return sql.ref(SPREAD, self.name)


@dataclass(frozen=True)
class Slot:
    """A state, and the filters that enclose it."""

    state: State
    filters: tuple[Condition, ...] = ()
    spread: Spread | None = None
    """Set if the state reads its items, rather than rows."""
    is_check: bool = False
    """Whether it only counts rows that need care. No result reads it, so cells may lack it."""
    warning: str | None = None
    """For a check: what it means if it counts any."""

    @property
    def condition(self) -> Expr | None:
        return sql.all_of(f.sql for f in self.filters) if self.filters else None

    def aggregate(self, *, signed: bool, is_spread: bool) -> Expr:
        tests = [IS_ROW] * (is_spread and not self.spread) + [f.sql for f in self.filters]
        value = self.state.aggregate(Rows(sql.all_of(tests) if tests else None, signed))
        return sql.cast(value, self.state.sql_type)


@dataclass(frozen=True)
class StateColumn:
    """The meaning of a leaf that reads a state."""

    level: "Level"
    name: str


@dataclass(frozen=True)
class Shift:
    """A `time_shift`: buckets see the rows that lie `span` away from them."""

    time: TimeColumn
    span: Span
    zone: Zone
    of: Signature
    """Of the times that it moves."""

    @property
    def signature(self) -> Signature:
        clock = self.zone.name if self.is_calendar or self.span.months else "elapsed"
        return self.of.under(f"shift {self.span.months}M {self.span.length}us {clock}")

    @property
    def is_calendar(self) -> bool:
        """A shift in days or more keeps the time on the wall clock. `24h` does not."""
        return self.span.length % DAY == 0 and self.span.unit in ("d", "w", "M", "q", "y")

    def move(self, time: Expr) -> Expr:
        """From a row's time to the time that looks back at it."""
        if not self.is_calendar and not self.span.months:
            return time - interval_sql(self.span.length)
        parts = f"{self.span.months} months {interval_text(self.span.length)}"
        wall_clock = sa.func.timezone(self.zone.sql, time) - sql.literal(parts, "interval")
        return sa.func.timezone(self.zone.sql, wall_clock)


@dataclass(eq=False)
class Level:
    """One `GROUP BY`. Each way to multiply or shift rows is a level, so sums never multiply."""

    name: str
    keys: tuple[Key, ...]
    joins: tuple[Join, ...]
    where: tuple[Condition, ...]
    lineage: tuple[Signature, ...]
    """What was done to the rows on the way here, apart from the query and grouping."""
    shifts: tuple[Shift, ...] = ()
    """The enclosing `time_shift`s, outermost first. With any, its date key is not its rows' bucket."""
    slots: dict[str, Slot] = field(default_factory=dict)
    """By column name. A name means the same in every level and every transform."""

    @property
    def warnings(self) -> dict[str, str]:
        """By the slots that count unreadable values."""
        return {name: slot.warning for name, slot in self.slots.items() if slot.warning}

    @property
    def spreads(self) -> dict[str, Expr]:
        return {s.spread.name: s.spread.array for s in self.slots.values() if s.spread}

    @property
    def has_other_rows(self) -> bool:
        """Whether a cell's rows may be in no cell of the root with the same keys."""
        return bool(self.shifts) or LEFT_OUT in self.lineage

    @property
    def in_python(self) -> bool:
        return any(slot.state.in_python for slot in self.slots.values())

    @property
    def segments(self) -> dict[str, Segment]:
        """The states that depend on other buckets of their series."""
        return {n: slot.state for n, slot in self.slots.items() if isinstance(slot.state, Segment)}

    def column(self, name: str) -> Expr:
        return sql.ref(name, meaning=StateColumn(self, name))

    def spread_rows(self, source: sa.FromClause) -> sa.FromClause:
        """A source's rows, as its states aggregate them."""
        rows = joined(source, self.joins)
        if not (spreads := self.spreads):
            return rows
        items = sa.func.unnest(*spreads.values()).table_valued(
            *spreads, with_ordinality="_position"
        )
        return rows.outerjoin(items.render_derived(name=SPREAD), sa.true())


@dataclass(eq=False)
class Grain:
    """The buckets of one list of keys. The first level says which exist; others add states."""

    keys: tuple[Key, ...]
    parent: "Grain | None" = None
    levels: dict[str, Level] = field(default_factory=dict)
    children: list["Grain"] = field(default_factory=list)

    @property
    def main(self) -> Level:
        return next(iter(self.levels.values()))

    @property
    def shape(self) -> str:
        """Tells two keys of one aggregation from the keys of two."""
        return f"{self.parent.shape} {len(self.keys)}" if self.parent else ""

    @property
    def own_keys(self) -> tuple[Key, ...]:
        return self.keys[len(self.parent.keys) :] if self.parent else self.keys

    def all_levels(self) -> list[Level]:
        below = [level for child in self.children for level in child.all_levels()]
        return [*self.levels.values(), *below]
