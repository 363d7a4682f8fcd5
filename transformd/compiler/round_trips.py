"""Queries whose cells pass through Python, to be finished there or to reach another database.

Such a query is a list of *round trips* and a last statement. Each trip fetches cells, which later
statements read from their parameters, or from a temporary table if the trip is *staged*.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Level
from transformd.aggregations.core.states import Columns
from transformd.aggregations.python.finishing import Finisher, carrier
from transformd.compiler.grouping import GroupBy, with_types
from transformd.compiler.statement import Parameters, Statement, parameter
from transformd.sql import Select

PORTION_BYTES = 8 * 2**20


@dataclass(frozen=True)
class RoundTrip:
    name: str
    """Of its temporary table, and the start of its parameters' names."""
    fetch: Statement
    finisher: Finisher
    columns: Mapping[str, str]
    """Those that come back, with their types."""
    reads_source: bool
    """Whether `fetch` runs in the source's database, rather than where the last statement does."""

    def parameters(self, batches: Iterable[Columns]) -> Parameters:
        """An array for each column."""
        kept = [{name: cells[name] for name in self.columns} for cells in batches]
        return {
            f"{self.name}_{name}": values if kind == "bytea" else sql.array_text(values)
            for name, kind in self.columns.items()
            for values in [[value for cells in kept for value in cells[name]]]
        }


@dataclass(frozen=True)
class CompiledQuery:
    trips: Sequence[RoundTrip]
    statement: Statement


@dataclass
class QueryBuilder:
    staged: Container[int] = ()
    """The positions of the trips whose cells come back in a temporary table."""
    _steps: list[str] = field(default_factory=list)
    _trips: list[RoundTrip] = field(default_factory=list)

    def step(self, query: sa.ClauseElement) -> sa.TableClause:
        """Name a query for all later ones. PostgreSQL skips it if unread, and inlines it if read once.

        Each is rendered on its own, so that deep nesting takes no deep recursion.
        """
        name = f"_step{len(self._steps)}"
        self._steps.append(f"{name} AS ({sql.render(query)})")
        return sa.table(name)

    def finished(
        self,
        level: Level,
        cells: Select,
        finisher: Finisher,
        kept: Mapping[str, str] | None = None,
        source: "QueryBuilder | None" = None,
    ) -> Select:
        """A `round_trip` for a level's groups. Those that ship whole rows first shrink in portions."""
        if any(slot.state.ships_rows for slot in level.slots.values()):
            portions = _in_portions(level, cells, finisher.columns)
            small = self.round_trip(portions, replace(finisher, derives=False), None, source)
            cells = GroupBy.of_deltas(level, small.subquery("_portions"), finisher.columns).select()
            source = None
        return self.round_trip(cells, finisher, kept, source)

    def round_trip(
        self,
        cells: Select,
        finisher: Finisher,
        kept: Mapping[str, str] | None = None,
        source: "QueryBuilder | None" = None,
    ) -> Select:
        """The same cells, or just their `kept` columns, once they have come back.

        Cells of the source's database come with a `source`, which has the steps that they read.
        """
        position, kept = len(self._trips), kept or finisher.columns
        # Other levels may have their own temporary tables in the same transaction.
        name = f"_trip{position}_{sql.digest(*kept, *kept.values())}"
        fetch = (source or self).compile(finisher.fetch(cells)).statement
        self._trips.append(RoundTrip(name, fetch, finisher, kept, source is not None))
        if position in self.staged:
            return with_types(kept, sql.table("pg_temp", name))
        arrays = {n: parameter(f"{name}_{n}", f"{carrier(kind)}[]") for n, kind in kept.items()}
        return with_types(kept, sql.unnest("_returned", **arrays))

    def compile(self, query: sa.ClauseElement) -> CompiledQuery:
        steps = ",\n".join(self._steps)
        text = f"WITH {steps}\n{sql.render(query)}" if steps else query
        return CompiledQuery(self._trips, Statement.of(text))


def _in_portions(level: Level, deltas: Select, columns: Mapping[str, str]) -> Select:
    """Each cell's many deltas, joined up to a fixed size, which bounds Python's memory."""
    bulky = (sql.ref(name) for name, slot in level.slots.items() if slot.state.ships_rows)
    first, *sizes = (sa.func.coalesce(sa.func.length(state), 0) for state in bulky)
    keys = [sql.ref(name) for name in columns if name not in level.slots]
    so_far = sa.func.sum(sum(sizes, first)).over(partition_by=keys, rows=(None, 0))
    portion = sql.label(sql.op(so_far, "/", sql.literal(PORTION_BYTES)), "_portion")
    numbered = sa.select(*map(sql.ref, columns), portion).select_from(deltas.subquery("_pieces"))
    portions = GroupBy.of_deltas(level, numbered.subquery("_numbered"), columns)
    return replace(portions, splits=[sql.ref("_portion")]).select()
