"""Where a level's cells come from, and the named steps of the statement that reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Level
from transformd.aggregations.python.finishing import Finisher
from transformd.compiler.carrying import Carried
from transformd.compiler.grouping import column_types
from transformd.compiler.statement import Statement
from transformd.sql import Select


@dataclass(frozen=True)
class Fetch:
    """A statement whose rows pass through Python, for later statements to read."""

    statement: Statement
    finisher: Finisher
    carried: Carried
    is_remote: bool
    """Whether it runs in the raw table's database rather than the rollup's."""


@dataclass
class Steps:
    """A `WITH` list. PostgreSQL inlines a step that is read once, and skips one that is not read.

    Each is rendered on its own, so that deep nesting takes no deep recursion.
    """

    texts: list[str] = field(default_factory=list)
    fetches: list[Fetch] = field(default_factory=list)
    """What must run first, in order."""

    def add(self, query: sa.ClauseElement) -> sa.TableClause:
        name = f"_step{len(self.texts)}"
        self.texts.append(f"{name} AS ({sql.render(query)})")
        return sa.table(name)

    def fetch(
        self,
        statement: Statement,
        finisher: Finisher,
        kept: Mapping[str, str],
        *,
        is_remote: bool = False,
    ) -> Select:
        carried = Carried(f"fetched{len(self.fetches)}", kept)
        self.fetches.append(Fetch(statement, finisher, carried, is_remote))
        return carried.select()

    def statement(self, query: sa.ClauseElement) -> Statement:
        steps = ",\n".join(self.texts)
        return Statement.of(f"WITH {steps}\n{sql.render(query)}" if steps else sql.render(query))


class Cells(Protocol):
    """A table's rows, or a rollup's stored states."""

    def select(self, levels: Sequence[Level], steps: Steps) -> Mapping[Level, Select]:
        """For each level, a row for each group, with its keys and states by name.

        A level with no keys has exactly one row. States are yet to pass through `finish`.
        Where a state ships whole rows, a group may have any number of rows.
        """


def readable_columns(level: Level) -> dict[str, str]:
    """The keys, and the states that outputs read. A sketch is read only by what is derived from it."""
    states = {name: slot.state for name, slot in level.slots.items()}
    hidden = {name for name, state in states.items() if state.in_python and not state.is_derived}
    return {name: kind for name, kind in column_types(level).items() if name not in hidden}
