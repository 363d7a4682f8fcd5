"""Entries of the log that tell only part of what became of a row."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import SIGN
from transformd.changes.feed import Changes
from transformd.changes.triggers.design import Time
from transformd.compiler import aging, logged
from transformd.compiler.live import backlog
from transformd.compiler.reading import Form, Read, Reading, bounds
from transformd.compiler.statement import Statement, bind, marker, parameter
from transformd.progress.history import History
from transformd.store.catalog import TREE, Relation
from transformd.store.connections import Session
from transformd.time.instants import EARLIEST, SECOND
from transformd.time.ranges import Ranges

_START, _END = parameter("start", "timestamptz"), parameter("end", "timestamptz")
_ALL_TIME = "'[-infinity,infinity)'::tstzrange"


@dataclass(frozen=True)
class PartialEntries:
    reading: Reading
    relation: Relation

    def find(self, session: Session, history: History) -> tuple[Ranges, bool]:
        """The buckets to rebuild rather than merge into, and whether a row was purged unread."""
        plan, starts, has_missed = self.reading.plan, [], False
        progress, aged = history.progress, history.aged_before
        parameters = {
            "table": plan.table.qualified,
            **history.log_parameters,
            **bounds(progress.sealing.sealed_before, aged),
        }
        if self.relation.kind == "p":
            starts += session.value(self._orphaned, parameters)
        if (
            plan.moves_rows_ahead
            and progress.backfill.is_built
            and progress.sealing.sealed_before < aged
        ):
            has_missed = session.value(self._purged_unread, parameters)
            moved = session.run(self._moved, parameters)
            ahead: dict[int, int] = dict(session.run(self._ahead, parameters)) if moved else {}
            starts += (start for start, rows, late in moved if late or rows > ahead.get(start, 0))
        return self.reading.buckets_at(starts), has_missed

    @property
    def span(self) -> str:
        """For an entry of many rows, the range of our date bucket's field. NULL for any other."""
        if self.reading.plan.bucketing is None:
            return f"CASE WHEN buckets IS NOT NULL THEN {_ALL_TIME} END"
        time = self.reading.plan.bucketing.column
        place = f"array_position(old, '{Time.of(time).key}')"
        # The triggers took a wall clock for UTC.
        offsets = time.zone.offsets if time.is_local else (0,)
        start, end = (
            f"to_timestamp(greatest(old[{place} + {item}]::bigint - ({offset // SECOND}), {EARLIEST // SECOND}))"
            for item, offset in ((1, max(offsets) + time.slack), (2, min(offsets) - time.slack))
        )
        return f"""CASE WHEN buckets IS NULL THEN NULL
                        WHEN {place} IS NULL THEN buckets * {_ALL_TIME}
                        WHEN old[{place} + 1] <> '' THEN tstzrange({start}, {end}) ELSE 'empty' END"""

    def spans_sql(self) -> list[str]:
        """What `find` would give, as queries for a live view."""
        plan, buckets = self.reading.plan, []
        if self.relation.kind == "p":
            found = bind(self._orphaned.marked_text, table=sql.quote_text(plan.table.qualified))
            buckets.append(f"SELECT unnest(({found}))")
        if plan.moves_rows_ahead:
            overdue = marker("overdue", "tstzmultirange")
            moved, ahead = (
                bind(each.marked_text, start=f"lower({overdue})", end=f"upper({overdue})")
                for each in (self._moved, self._ahead)
            )
            buckets.append(f"""
                SELECT bucket FROM ({moved}) _moved(bucket, rows, is_late)
                LEFT JOIN ({ahead}) _ahead(bucket, rows) USING (bucket)
                WHERE NOT isempty({overdue}) AND (is_late OR _moved.rows > coalesce(_ahead.rows, 0))""")
        return [backlog.spans_of(plan, query) for query in buckets]

    def weigh(
        self,
        spans: Iterable[tuple[int | None, int, int | None]],
        history: History,
        changes: Changes,
    ) -> Ranges:
        """Note what entries of many rows mean for old buckets. Gives the times that they span.

        Each has the least number of rows that it wrote, unless it deleted them.
        """
        spanned = [(Ranges.between(a, b), rows) for a, b, rows in spans if a is not None]
        for span, rows in spanned:
            if rows and span & history.sealed:
                changes.too_late += 1 if span - history.sealed else rows
            changes.has_missed |= not rows and history.may_hide_unread_rows(span)
        return Ranges.union(span for span, _ in spanned)

    @cached_property
    def _purged_unread(self) -> Statement:
        rows = self.reading.rows(self.reading.plan.root, Read(Form.LOG))
        is_unread = sa.and_(logged.ORIGIN >= _START, sa.not_(self.reading.before_frontier()))
        purged = sa.exists().select_from(rows.relation).where(*rows.conditions, aging.has_aged())
        return Statement.of(
            sa.select(purged.where(sa.not_(sql.ref("_kept")), is_unread)), pinned=True
        )

    @cached_property
    def _orphaned(self) -> Statement:
        """Of partitions that have gone. One that came and went between polls left no other trace."""
        members = Statement.marked(f"ARRAY({TREE} SELECT oid FROM tree)")
        has_gone = sql.raw(f"_logged_in <> ALL({members})")
        return Statement.of(self.reading.logged_buckets(has_gone), pinned=True)

    @cached_property
    def _moved(self) -> Statement:
        """In aged buckets, the updates that took a row past the frontier, and whether any is late.

        The log takes such a row out and a window puts it back. If the update is too late, only the
        second would happen, and if the row has since been purged, only the first.
        """
        is_read = self.reading.before_frontier()
        leaves = sa.and_(SIGN < 0, is_read, logged.ORIGIN >= _START, logged.ORIGIN < _END)
        entries = (
            sa.select(
                sa.func.min(logged.ORIGIN).filter(leaves).label("bucket"),
                sa.func.bool_or(sa.and_(leaves, aging.has_aged())).label("is_late"),
            )
            .select_from(self.reading.logged_rows())
            .group_by(sql.ref("_entry"))
            .having(sa.func.bool_or(leaves), sa.func.bool_or(sa.and_(SIGN > 0, sa.not_(is_read))))
            .subquery("_moved")
        )
        counts = sa.select(entries.c.bucket, sa.func.count(), sa.func.bool_or(entries.c.is_late))
        return Statement.of(counts.group_by(entries.c.bucket), pinned=True)

    @cached_property
    def _ahead(self) -> Statement:
        """In each aged bucket, how many rows are past the frontier."""
        plan = self.reading.plan
        assert plan.bucketing
        rows = sa.select(self.reading.origin(), sa.func.count()).select_from(self.reading.source)
        rows = rows.where(
            plan.bucketing.column.within(_START, _END), sa.not_(self.reading.before_frontier())
        )
        return Statement.of(rows.group_by(sql.raw("1")))
