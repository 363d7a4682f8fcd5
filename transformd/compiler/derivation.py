"""Reading a level from a rollup's stored cells, once `derive` has found how."""

from dataclasses import dataclass, field

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Join, Key, Shift, joined
from transformd.compiler import change_records
from transformd.compiler.rollup import CELLS
from transformd.compiler.storage import BUCKET, ID, NO_BUCKET, CellTable
from transformd.sql import Expr, Select
from transformd.time.ranges import Ranges

ORIGIN = "_origin"
PARENT_ID = "_parent_id"
PLACE = "_place"


@dataclass
class Derivation:
    """How a level's keys and states follow from one cell table."""

    table: CellTable
    keys: dict[str, Expr] = field(default_factory=dict)
    states: dict[str, Expr] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    """For each state that is read from the table, its column there."""
    joins: list[Join] = field(default_factory=list)
    where: list[Expr] = field(default_factory=list)
    unfilled: dict[str, Ranges] = field(default_factory=dict)
    """For states and keys that some sealed buckets lack: those buckets."""
    shifts: tuple[Shift, ...] = ()
    """Those that the table was not stored under, so that its buckets must be moved."""
    kept: dict[str, Key] = field(default_factory=dict)
    """The stored keys that the level has as they are, by stored name."""
    reach: "Derivation | None" = None
    """The root's cells that hold the level's rows. They are there even where its states are not."""

    @property
    def origin(self) -> str:
        """The column of the cells that has the bucket in which their raw rows lie."""
        return "origin" if self.shifts else self.table.origin

    @property
    def gaps(self) -> Ranges:
        return Ranges.union(self.unfilled.values())

    def deltas(self) -> Select:
        """A row for each stored cell that counts, with the level's key and state columns.

        It also has `_origin`, the stored bucket in which the cell's raw rows lie, and the cell's
        id and place.
        """
        columns = {ORIGIN: self.origin, PARENT_ID: ID, PLACE: "ctid"}
        return self._selected(self._cells(), columns)

    def recorded_deltas(self) -> Select:
        """The same for each delta that the table has merged, with its sign."""
        columns = {ORIGIN: BUCKET, "_sign": "_sign"}
        return self._selected(change_records.recorded_deltas(self.table).subquery(CELLS), columns)

    def _selected(self, cells: sa.FromClause, columns: dict[str, str]) -> Select:
        values = {name: sql.ref(CELLS, column) for name, column in columns.items()}
        selected = sql.labelled(values | self.keys | self.states)
        return sa.select(*selected).select_from(joined(cells, self.joins)).where(*self.where)

    def _cells(self) -> sa.FromClause:
        relation = self.table.relation
        if not self.shifts:
            return relation.alias(CELLS)
        moved: Expr = sa.func.nullif(relation.c[BUCKET], NO_BUCKET)
        for shift in reversed(self.shifts):
            moved = shift.move(moved)
        buckets = (
            sa.func.coalesce(moved, NO_BUCKET).label(BUCKET),
            relation.c[BUCKET].label("origin"),
        )
        others = (relation.c[name] for name in (*self.table.columns, "ctid") if name != BUCKET)
        return sa.select(*buckets, *others).subquery(CELLS)
