"""A transform's cell tables and destination, as one revision of its definition has them."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Level
from transformd.compiler.plan import Plan
from transformd.compiler.publishing import Publishing
from transformd.compiler.round_trips import CompiledQuery
from transformd.compiler.statement import StatementCache, parameter
from transformd.compiler.storage import BUCKET, NO_BUCKET, CellTable
from transformd.expressions.types import Type
from transformd.store.connections import Session
from transformd.store.definitions import Layout, StoredColumn
from transformd.time.instants import to_sql_text


@dataclass(eq=False)
class Tables:
    plan: Plan
    cells: dict[Level, CellTable]
    layout: Layout
    statement: StatementCache = field(default_factory=StatementCache)
    queries: dict[Hashable, CompiledQuery] = field(default_factory=dict)

    @property
    def root(self) -> CellTable:
        return self.cells[self.plan.root]

    @cached_property
    def publishing(self) -> Publishing:
        dest, stored = self.layout.dest, self.layout.columns
        # Up to 0.2.0, some buckets of dates were times. Views may depend on that, so it stays.
        kept = {
            name: Type.TIME.value
            for name, key in self.plan.keys.items()
            if key.of.are_days
            and StoredColumn(Type.TIME.value, key.signature.text, is_key=True) in stored.values()
        }
        plan = replace(self.plan, key_types={**self.plan.key_types, **kept})
        return Publishing(
            plan, self.cells, dest.schema, dest.name, dest.long_keys, self.layout.unfilled
        )

    @property
    def create_statements(self) -> list[str]:
        return [text for table in self.cells.values() for text in table.create()]

    @property
    def cell_columns(self) -> dict[str, dict[str, str]]:
        """As `Layout.tables` should be."""
        return {table.name: table.columns for table in self.cells.values()}

    @property
    def dest_columns(self) -> dict[str, StoredColumn]:
        """As `Layout.columns` should be."""
        return {
            column.name: StoredColumn(
                column.output.sql_type, column.meaning, column.key is not None, column.formula
            )
            for column in self.publishing.columns
        }

    def follow_layout(self) -> None:
        """After the layout has changed, as what was compiled from it no longer holds."""
        vars(self).pop("publishing", None)
        self.statement, self.queries = StatementCache(), {}

    def warnings(self, session: Session, start: int) -> list[str]:
        """About the unreadable values in buckets from `start` on, and in the one with no time."""
        checks = [(t, *check) for t in self.cells.values() for check in t.level.warnings.items()]

        def has_any(table: CellTable, name: str) -> sql.Expr:
            origin = table.relation.c[table.origin]
            cells = sa.exists().where(table.relation.c[name] > sql.literal(0))
            return sa.or_(
                cells.where(origin >= parameter("start", "timestamptz")),
                cells.where(origin == NO_BUCKET),
            )

        def build() -> sql.Select:
            return sa.select(sql.array_of(*(has_any(table, name) for table, name, _ in checks)))

        if not checks:
            return []
        query = self.statement("warnings", build, pinned=True)
        found = session.value(query, {"start": to_sql_text(start)})
        return sorted({text for (_, _, text), is_due in zip(checks, found, strict=True) if is_due})

    def edges(self, session: Session, start: int, end: int) -> tuple[int | None, int | None]:
        """The first and the last bucket in a range that has cells."""

        def build() -> sql.Select:
            bucket = self.root.relation.c[BUCKET]
            first, last = parameter("start", "timestamptz"), parameter("end", "timestamptz")
            edges = sa.select(sa.func.min(bucket), sa.func.max(bucket))
            return edges.where(bucket >= first, bucket < last)

        span = {"start": to_sql_text(start), "end": to_sql_text(end)}
        oldest, newest = session.one(self.statement("edges", build, pinned=True), span)
        return oldest, newest
