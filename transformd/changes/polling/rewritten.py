"""Windows of another field than the bucket's. It may be an `updated_at`, so their rows may have
been counted before, and under other keys."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.changes.feed import Changes, Delta
from transformd.changes.polling.keys import RisingKey
from transformd.changes.source import Source
from transformd.compiler.reading import Form, Pass, Read, bounds
from transformd.compiler.selection import Selection
from transformd.compiler.statement import Parameters, marker, parameter
from transformd.progress.trails import SerialMark
from transformd.store.connections import Session
from transformd.time.instants import EARLIEST, LATEST, to_sql, to_sql_text
from transformd.time.ranges import Ranges


@dataclass(frozen=True)
class RewrittenRows:
    source: Source
    session: Session
    changes: Changes
    by_cell: bool
    """Whether to read just the rows' groups again, rather than all that they may have left."""

    def reread(self, window: Ranges, sealed: Ranges) -> Counter[int]:
        """Gives the rows in each bucket that the transform would count, if some are in sealed ones."""
        read = Pass(Read(Form.WINDOW), bounds(window.start, window.end))
        if self._reread(read).buckets & sealed:
            with suppress(psycopg.DataError), self.session.savepoint():
                return self._rows_by_bucket(read, admitted_only=True)
        return Counter()

    def follow_key(
        self, key: RisingKey, mark: SerialMark | None, start: int, end: int
    ) -> SerialMark:
        """Where the frontier has moved from `start` to `end`: the mark for the next checkpoint."""
        parameters: Parameters = {
            "start": to_sql_text(start),
            "end": to_sql_text(end),
            "last": mark.last if mark else 2**63 - 1,
        }
        query = self.source.statement(
            ("serial mark", key), lambda: self._mark_query(key), pinned=self.source.seeks_new_rows
        )
        last, known, ahead, newest = self.session.one(query, parameters)
        until = mark.changed_until if mark else EARLIEST
        if (mark is None or known != mark.ahead) and newest is not None:
            until = max(until, newest + 1)
        return SerialMark(key.column.name, int(key.least) if last is None else last, ahead, until)

    def merge_new(self, mark: SerialMark, *, may_be_counted: bool) -> None:
        """`may_be_counted` after a build, whose chunks have read at later snapshots than the mark."""
        read = Pass(Read(Form.WINDOW, serial_key=mark.column), {"last": mark.last})
        if may_be_counted:
            self._reread(read)
        else:
            self.changes.deltas.append(Delta(read))

    def _reread(self, read: Pass) -> Selection:
        if self.by_cell:
            touched = self.source.touched_by(self.session, read)
        else:
            touched = Selection(self.source.reading.buckets_at(set(self._rows_by_bucket(read))))
        self.changes.rewritten.add(touched)
        return touched

    def _rows_by_bucket(self, read: Pass, *, admitted_only: bool = False) -> Counter[int]:
        """Unless `admitted_only`, also those that an update has taken out of the filters."""
        reading, plan = self.source.reading, self.source.plan

        def build() -> sa.ClauseElement:
            filters = [c.sql for c in (*plan.admitted, *plan.root.where)] * admitted_only
            rows = sa.select(reading.origin(), sa.func.count()).select_from(reading.source)
            return rows.where(*reading.row_conditions(read.read), *filters).group_by(sql.raw("1"))

        query = self.source.statement(("rows by bucket", read.read, admitted_only), build)
        return Counter(dict(self.session.run(query, read.parameters)))

    def _mark_query(self, key: RisingKey) -> str:
        plan, column = self.source.plan, sql.quote(key.column.name)
        assert plan.sync
        sync = plan.sync.reading(sql.ref(plan.sync.column.name))
        is_known = f"{column} <= {marker('last', 'bigint')}"
        is_ahead = sql.render(sync.at_or_after(parameter("end", "timestamptz")))
        digest = f"sum(hashtextextended({column} || ' ' || xmin::text, 0))"
        # A stray time far ahead must not have every window read again until then.
        time = sql.render(sync.to_instant(sync.native))
        is_near = f"{time} < statement_timestamp() + interval '1 hour'"
        return f"""
            SELECT (SELECT max({column}) FROM {plan.table.qualified}),
                   concat({digest} FILTER (WHERE {is_known})), concat({digest} FILTER (WHERE {is_ahead})),
                   max({time}) FILTER (WHERE {is_known} AND {is_near})
            FROM {plan.table.qualified}
            WHERE {sql.render(sync.within(parameter("start", "timestamptz"), to_sql(LATEST)))}"""
