"""The one way from rows to groups, for pivots, chains and searches alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Level
from transformd.aggregations.core.states import Deltas
from transformd.sql import Expr, Select

# What a scan reads in a moment. SQL has no row number that `GROUP BY` could use on any source.
_MOMENT = sql.raw("date_bin('50 ms', clock_timestamp(), 'epoch')")


@dataclass(frozen=True)
class GroupBy:
    """A level's `GROUP BY`, which a caller may `replace` some of before it becomes a `SELECT`."""

    relation: sa.FromClause
    keys: dict[str, Expr]
    states: dict[str, Expr]
    conditions: list[Expr] = field(default_factory=list)
    splits: Sequence[Expr] = ()
    """More to group by, which is not selected. A group may then have any number of deltas."""

    @staticmethod
    def of_rows(
        level: Level, source: sa.FromClause, where: Iterable[Expr] = (), *, signed: bool = False
    ) -> "GroupBy":
        """Aggregates raw rows. States that ship whole rows come in deltas of a bounded size."""
        is_spread, states = bool(level.spreads), [slot.state for slot in level.slots.values()]
        return GroupBy(
            level.spread_rows(source),
            {key.name: key.sql for key in level.keys},
            {
                name: slot.aggregate(signed=signed, is_spread=is_spread)
                for name, slot in level.slots.items()
            },
            [*where, *(condition.sql for condition in level.where)],
            [_MOMENT] * any(s.ships_rows for s in states) + [t for s in states for t in s.splits],
        )

    @staticmethod
    def of_deltas(
        level: Level,
        deltas: sa.FromClause,
        columns: Iterable[str] | None = None,
        *,
        signed: bool = False,
    ) -> "GroupBy":
        """Combines states. It groups by the level's keys, or by all `columns` that are no states."""
        names = column_types(level) if columns is None else columns
        states = {
            name: sql.cast(slot.state.combine(Deltas(sql.ref(name), signed)), slot.state.sql_type)
            for name, slot in level.slots.items()
        }
        return GroupBy(
            deltas, {name: sql.ref(name) for name in names if name not in states}, states
        )

    def select(self) -> Select:
        positions = (sql.raw(str(position + 1)) for position in range(len(self.keys)))
        query = sa.select(*sql.labelled(self.keys | self.states)).select_from(self.relation)
        return query.where(*self.conditions).group_by(*positions, *self.splits)


def with_types(columns: Mapping[str, str], relation: sa.FromClause) -> Select:
    typed = (sql.label(sql.cast(sql.ref(name), kind), name) for name, kind in columns.items())
    return sa.select(*typed).select_from(relation)


def column_types(level: Level) -> dict[str, str]:
    keys = {key.name: key.type.value for key in level.keys}
    return keys | {name: slot.state.sql_type for name, slot in level.slots.items()}
