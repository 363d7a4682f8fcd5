"""A config compiled against its source, and the questions that anyone may ask of that source."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import Any, TypeVar

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.plan import Plan
from transformd.compiler.reading import Form, Pass, Read, Reading, bounds
from transformd.compiler.selection import MOST_LISTED, Selection
from transformd.compiler.sql_options import sql_expressions
from transformd.compiler.statement import StatementCache, parameter
from transformd.compiler.storage import CellTable, cell_tables
from transformd.errors import Location
from transformd.expressions.fields import Fields
from transformd.store.bad_rows import BadRowFinder
from transformd.store.catalog import Relation, TimeIndex
from transformd.store.connections import Session
from transformd.time.instants import LATEST, to_sql, to_sql_text
from transformd.time.ranges import Ranges

AnySource = TypeVar("AnySource", bound="Source")


@dataclass(frozen=True)
class Source:
    relation: Relation
    reading: Reading
    raw_fields: Fields
    """Of the table at the top of the chain."""
    inspected_at: int
    sync_index: TimeIndex
    bucket_index: TimeIndex
    is_plain: bool
    """A local table, whose plans are as simple as they look."""
    has_row_security: bool
    """Of the table at the top of the chain."""
    outside_reads: Sequence[tuple[str, Location]] = ()
    """What the config's SQL reads besides its own row, and where."""
    step_column: str | None = None
    """The first of the plan's `step_columns` that has a B-tree."""
    statement: StatementCache = field(default_factory=StatementCache, init=False)

    @staticmethod
    def recalled(relation: Relation, plan: Plan, now: int) -> "Source":
        """From a stored plan, with nothing known of its indexes."""
        reading, unknown = Reading(plan, seeks=False), TimeIndex.NONE
        return Source(relation, reading, plan.fields, now, unknown, unknown, False, False)

    @property
    def plan(self) -> Plan:
        return self.reading.plan

    def extended(self, kind: type[AnySource], **changes: Any) -> AnySource:
        """As a feed's own kind of source, which has more fields."""
        known = {f.name: getattr(self, f.name) for f in fields(Source) if f.init}
        return kind(**known | changes)

    @property
    def seeks_new_rows(self) -> bool:
        return self.sync_index is TimeIndex.ORDERED and self.relation.is_table

    @cached_property
    def levels(self) -> list[CellTable]:
        """The shapes of the cells, the root's first."""
        return list(cell_tables(self.plan, "transformd", "").values())

    @property
    def bad_rows(self) -> BadRowFinder:
        """A child's rows are its parent's cells, on which no SQL of the user's runs."""
        config = self.plan.config
        expressions = list(sql_expressions(config.written())) if config.source.table else []
        expressions += [(config.source.where, ("source", "where"))] if config.source.where else []
        select = self.plan.table.select if config.select else None
        for term in select.over_rows if select and not self.plan.table.lookups else ():
            expressions.append((term.template.format(*map(sql.quote, term.fields)), ("select",)))
        return BadRowFinder(self.relation, expressions, self.plan.bucketing, self.reading.seeks)

    def oldest_row(self, session: Session, start: int, end: int) -> int | None:
        """The bucket field's first time in a range, among the rows that the transform counts."""
        query = self.statement("oldest", self.reading.oldest_row)
        time: int | None = session.value(query, bounds(start, end))
        return time

    def newest_row(self, session: Session, start: int, end: int) -> int | None:
        """The bucket field's last time in a range."""
        build = partial(self.reading.newest_row, by_sync=False)
        query = self.statement("newest", build, pinned=self.reading.seeks)
        time: int | None = session.value(query, bounds(start, end))
        return time

    def raw_rows(self, session: Session, buckets: Ranges) -> dict[int, int]:
        """How many rows each of some buckets has, whatever the transform's filters."""

        def build() -> sa.ClauseElement:
            assert self.plan.bucketing
            span = parameter("start", "timestamptz"), parameter("end", "timestamptz")
            rows = sa.select(self.reading.rounded_time(), sa.func.count())
            rows = rows.select_from(self.reading.source).group_by(sql.raw("1"))
            return rows.where(self.plan.bucketing.column.within(*span))

        query = self.statement("raw rows", build)
        return dict(row for span in buckets for row in session.run(query, bounds(*span)))

    def rows_from(self, session: Session, frontier: int) -> int:
        """How many rows are yet to be reached by a window."""
        if self.plan.sync is None:
            return 0
        query = self.statement(
            "rows from", lambda: rows_from(self.plan), pinned=self.seeks_new_rows
        )
        return int(session.value(query, {"frontier": to_sql_text(frontier)}))

    def touched_by(self, session: Session, read: Pass) -> Selection:
        """The cells that a pass's rows belong to."""
        touched = Selection()
        for table in self.levels:
            if table.is_root or table.level.has_other_rows:
                build = partial(self.reading.cells, table, read.read)
                query = self.statement(("touched", table, read.read), build)
                touched.add(self.selection_of(*session.one(query, read.parameters)))
        return touched

    def touched_between(self, session: Session, start: int, end: int) -> Selection:
        """The cells of the rows whose sync time is in a range."""
        return self.touched_by(session, Pass(Read(Form.WINDOW), bounds(start, end)))

    def selection_of(
        self,
        buckets: Sequence[int],
        starts: Sequence[int],
        ids: Sequence[bytes],
        keys: Sequence[Any] | None = None,
    ) -> Selection:
        """From a statement's listing of cells."""
        if len(ids) > MOST_LISTED:
            return Selection(self.reading.buckets_at(buckets))
        texts = map(tuple, keys) if keys else [()] * len(ids)
        return Selection(cells=dict(zip(zip(starts, ids, strict=True), texts, strict=True)))


def rows_from(plan: Plan) -> sa.Select[Any]:
    assert plan.sync
    ahead = plan.sync.within(parameter("frontier", "timestamptz"), to_sql(LATEST))
    return sql.count_of(plan.fields.relation).where(ahead)
