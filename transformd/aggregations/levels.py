"""What an aggregation tree lowers to: grains, each computed by one or more levels."""

from dataclasses import dataclass, field

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.states import Rows, State
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Type
from transformd.expressions.values import Condition, Values
from transformd.sql import Expr
from transformd.time.rounding import Rounding

ROW_COUNT = "n"
"""Every level counts its rows in this column. A cell exists while the count is above zero."""


@dataclass(frozen=True)
class Key:
    """One expression of a `GROUP BY`."""

    name: str
    sql: Expr
    type: Type
    signature: str
    of: Values
    """The values before they were rounded or otherwise turned into keys."""
    keeps_missing: bool = False
    rounding: Rounding | None = None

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
    signature: str
    keeps_row: bool = False
    """Whether a row with no items stays, once, with NULLs."""


@dataclass(frozen=True)
class Slot:
    """A state, and the filters that enclose it."""

    state: State
    condition: Expr | None = None

    def aggregate(self, *, signed: bool) -> Expr:
        value = self.state.aggregate(Rows(self.condition, signed))
        return sql.cast(value, self.state.sql_type)


@dataclass(eq=False)
class Level:
    """One `GROUP BY`. Each way to multiply or shift rows is a level, so sums never multiply."""

    name: str
    keys: tuple[Key, ...]
    joins: tuple[Join, ...]
    where: tuple[Condition, ...]
    lineage: tuple[str, ...]
    """What was done to the rows on the way here, apart from the query and grouping."""
    shifted: bool = False
    """Under a `time_shift`: its date key is not the bucket in which its rows lie."""
    slots: dict[str, Slot] = field(default_factory=dict)
    """By column name. A name means the same in every level and every transform."""
    malformed: set[str] = field(default_factory=set)
    """The slots that count values of the wrong type."""

    @property
    def in_python(self) -> bool:
        return any(slot.state.in_python for slot in self.slots.values())

    def rows(self, source: sa.FromClause) -> sa.FromClause:
        for join in self.joins:
            source = source.join(join.relation, sa.true(), isouter=join.keeps_row)
        return source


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
    def own_keys(self) -> tuple[Key, ...]:
        return self.keys[len(self.parent.keys) :] if self.parent else self.keys

    def all_levels(self) -> list[Level]:
        below = [level for child in self.children for level in child.all_levels()]
        return [*self.levels.values(), *below]
