"""The destination's columns, as expressions over stored cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.base import Output
from transformd.aggregations.core.levels import ROW_COUNT, Grain, Key, Level, StateColumn
from transformd.compiler.grouping import GroupBy
from transformd.compiler.plan import Plan, check_name
from transformd.compiler.storage import BUCKET, ID, INNER_ID, NO_BUCKET, ORIGIN, CellTable
from transformd.errors import Invalid, at
from transformd.expressions.types import Type
from transformd.sql import Expr, Select

_SYSTEM_COLUMNS = ("ctid", "xmin", "xmax", "cmin", "cmax", "tableoid")
_MOST_COLUMNS = 1000


@dataclass(frozen=True)
class DestColumn:
    name: str
    output: Output
    meaning: str
    key: Key | None = None

    @cached_property
    def formula(self) -> str:
        """A key has none, as its column in the cells is named after its place."""
        return "" if self.key else sql.digest(sql.render(self.output.sql))

    @cached_property
    def states(self) -> set[StateColumn]:
        """Those that it reads, and those that they are derived from."""
        read = sql.find(StateColumn, self.output.sql)
        return read | {
            StateColumn(s.level, n) for s in read for n in s.level.slots[s.name].state.inputs
        }


@dataclass(frozen=True)
class StoredReader:
    """Reads the grains inside the row or bucket that is in scope as `alias`."""

    tables: Mapping[Level, CellTable]
    depth: int = 0

    @property
    def alias(self) -> str:
        return f"_cells{self.depth}"

    def buckets(self, grain: Grain) -> tuple[Select, "StoredReader"]:
        inner = StoredReader(self.tables, self.depth + 1)
        table = self.tables[grain.main]
        same = [sql.ref(table.name, name) == sql.ref(self.alias, name) for name in (BUCKET, ID)]
        outer_keys = table.inner_keys[: len(table.inner_keys) - len(grain.own_keys)]
        same += [
            sql.ref(table.name, key.name).is_not_distinct_from(sql.ref(self.alias, key.name))
            for key in outer_keys
        ]
        return sa.select().select_from(inner.joined(grain, _cells(table, same))), inner

    def joined(self, grain: Grain, main: Select) -> sa.FromClause:
        """Cells of a grain's first level, each beside the states of its other levels."""
        relation: sa.FromClause = main.subquery(self.alias)
        for level in list(grain.levels.values())[1:]:
            table = self.tables[level]
            names = [name for name in (BUCKET, ID, INNER_ID) if name in table.address]
            same = [sql.ref(table.name, name) == sql.ref(self.alias, name) for name in names]
            states = [sql.ref(name) for name in table.states if name != ROW_COUNT]
            cell = sa.select(*states).select_from(_cells(table, same).subquery("_cell"))
            relation = relation.outerjoin(cell.lateral(f"_{level.name}"), sa.true())
        return relation


def _cells(table: CellTable, conditions: list[Expr]) -> Select:
    """One row for each group. A shifted group may have its rows in several buckets."""
    names = [name for name in table.columns if name != ORIGIN]
    cells = sa.select(*map(sql.ref, names)).select_from(table.relation)
    if table.origin == ORIGIN:
        cells = GroupBy.of_deltas(table.level, table.relation, names).select()
    return cells.where(*conditions).offset(sql.raw("0"))


def dest_columns(plan: Plan, reader: StoredReader) -> list[DestColumn]:
    columns: dict[str, DestColumn] = {}

    def add(column: DestColumn, *location: str) -> None:
        with at(*location):
            _check(column.name, columns)
        columns[column.name] = column

    for name, key in plan.keys.items():
        output = _key_output(plan, key, is_typed=name in plan.key_types)
        output = Output(output.sql, plan.key_types.get(name, output.sql_type))
        output = plan.shape.keys[name] if plan.shape else output
        add(DestColumn(name, output, key.signature.text, key), *_place(plan, "group_by", name))
    if plan.counts_rows:
        count = Output.of(sql.ref(ROW_COUNT), Type.INTEGER)
        add(DestColumn("doc_count", count, "count"), "pivot", "group_by", "doc_count")
    for name, node in plan.nodes.items():
        place = _place(plan, "aggregations", name)
        with at(*place):
            outputs = node.columns(name, reader)
        for column, output in outputs:
            add(DestColumn(column, output, plan.meanings[name].text), *place)
    return [columns[name] for name in (plan.shape.names if plan.shape else columns)]


def _place(plan: Plan, section: str, name: str) -> tuple[str, ...]:
    if plan.shape:
        return ("select",)
    return ("pivot", section, name) if plan.counts_rows else ("latest",)


def _key_output(plan: Plan, key: Key, *, is_typed: bool) -> Output:
    is_bucket = plan.bucketing is not None and key is plan.bucketing.key
    value = sa.func.nullif(sql.ref(BUCKET), NO_BUCKET) if is_bucket else key.column
    if key.rounding and key.of.are_days and key.rounding.is_whole_days and not is_typed:
        return Output.of(sql.cast(sa.func.timezone(sql.literal("UTC"), value), "date"), Type.DATE)
    return Output.of(value, key.type)


def _check(name: str, taken: Mapping[str, DestColumn]) -> None:
    check_name(name, "column name")
    if name in taken:
        raise Invalid(f'two columns of the destination would be called "{name}"; rename one')
    if name in _SYSTEM_COLUMNS:
        raise Invalid(f'PostgreSQL reserves the column name "{name}"; use another')
    if len(taken) == _MOST_COLUMNS:
        raise Invalid(f"this makes over {_MOST_COLUMNS:,} columns; split the transform in two")
