"""Finding the changes to small looked-up tables, by comparing each with a copy in memory.

A digest of each table is stored with the progress. If it differs and the copy that went with it is
gone, as after a restart, all unsealed buckets are read again. Larger tables are left to the sweep.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.changes import reach
from transformd.changes.feed import Changes, Delta
from transformd.changes.source import Source
from transformd.compiler.reached import Reached
from transformd.compiler.reading import Form, Pass, Read
from transformd.compiler.statement import parameter
from transformd.expressions.columns import SourceColumn
from transformd.expressions.fields import Fields
from transformd.expressions.lookups import leading_to
from transformd.progress.history import History
from transformd.progress.parts import Lookups
from transformd.progress.record import Record
from transformd.sql import Select
from transformd.store.connections import Session
from transformd.store.transactions import Transaction
from transformd.time.instants import LATEST, to_sql_text
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges

MOST_ROWS = 20_000
_MOST_BYTES = 4 * 2**20


def with_copies(source: Source) -> Source:
    """Let it find the rows that the differences reach."""
    fields = source.plan.fields
    if not fields.table.lookups:
        return source
    images = {each.table.alias: _images(each, n) for n, each in enumerate(fields.each[1:])}
    return replace(source, reading=replace(source.reading, reached=Reached(fields, images)))


@dataclass(eq=False)
class SmallTables:
    source: Source
    _copies: dict[str, dict[str, frozenset[str]]] = field(default_factory=dict)
    """By lookup and then by digest: the rows, each as a JSON array of texts."""
    _large: set[str] = field(default_factory=set)

    def have_changed(self, session: Session, stored: Lookups) -> bool:
        return self._look(session, stored.digests) != stored.digests

    def follow(
        self, tx: Transaction, history: History, changes: Changes, frontier: int, *, cautious: bool
    ) -> None:
        """Add what has changed by this snapshot, and record its digests. `frontier` is the old one."""
        source, stored = self.source, tx.progress.lookups
        before, now = stored.digests, self._look(tx.source, stored.digests)
        stored.record(now)
        if not (changed := {n for n in before.keys() & now.keys() if before[n] != now[n]}):
            return
        changes.is_news = True
        if any(before[name] not in self._copies[name] for name in changed):
            changes.reread(EVERYTHING)
            return
        given = {"frontier": to_sql_text(LATEST), **dict(self._differences(changed, before, now))}
        everything = Pass(Read(Form.REACHED), given)
        if tx.source.connection.is_distributed:
            changes.reread(reach.buckets(source, tx.source, everything, changed))
            return
        read, times = reach.divide(source, tx.source, everything)
        changes.reread(times)
        if read is None:
            return
        merging = NOTHING if cautious else self._mergeable(changed, tx.record, history)
        if merging:
            counted = {**given, "frontier": to_sql_text(frontier)}
            changes.deltas.append(Delta(replace(read, parameters=counted), merging))
        if others := history.mergeable - merging:
            changes.rereads.append(source.touched_by(tx.source, read).within(others))

    def _mergeable(self, changed: set[str], record: Record, history: History) -> Ranges:
        """Where to merge the changes, rather than read their cells again.

        The delta is of the source's rows as they are now. It is wrong for one whose own change has
        not been found yet, but only in that row's bucket, which will be read again for that change.
        """
        plan = self.source.plan
        if plan.bucketing is None or plan.sync is None or plan.config.latest:
            return NOTHING  # a changed row may have only its cell read again
        times = sql.find(SourceColumn, plan.bucketing.key.sql, plan.sync.native)
        if changed & leading_to(plan.table, (column.name for column in times)):
            return NOTHING  # rows may change their buckets
        # A build may have seen any version, and a purge must take no rows from overdue buckets.
        return ~(record.built_buckets | history.overdue)

    def _differences(
        self, changed: set[str], before: Mapping[str, str], now: Mapping[str, str]
    ) -> Iterator[tuple[str, str]]:
        """The parameters of `_images`."""
        for number, name in enumerate(self.source.plan.table.lookups):
            old, new = (
                self._copies[name][d[name]] if name in changed else set() for d in (before, now)
            )
            for side, rows in (("removed", old - new), ("added", new - old)):
                yield f"{side}{number}", f"[{','.join(rows)}]"

    def _look(self, session: Session, stored: Mapping[str, str]) -> dict[str, str]:
        """The small tables' digests. It keeps the copies of those, and of the `stored` ones."""
        digests = {}
        for fields in self.source.plan.fields.each[1:]:
            name = fields.table.alias
            copies = self._copies.setdefault(name, {})
            digest = (
                None if name in self._large else self._read(session, fields, with_rows=False)[0]
            )
            if digest and digest not in copies:
                digest, rows = self._read(session, fields, with_rows=True)
                kept = {known: copy for known, copy in copies.items() if known == stored.get(name)}
                self._copies[name] = kept | ({digest: frozenset(rows or ())} if digest else {})
            if digest:
                digests[name] = digest
            else:
                self._large.add(name)
        return digests

    def _read(
        self, session: Session, fields: Fields, *, with_rows: bool
    ) -> tuple[str | None, list[str] | None]:
        key = ("copy", fields.table.alias, with_rows)
        digest, rows = session.one(
            self.source.statement(key, lambda: _copy(fields, with_rows=with_rows))
        )
        return digest, rows


def _copy(fields: Fields, *, with_rows: bool) -> sa.Select[Any, Any]:
    """A table's digest and rows, or NULLs if it is large."""
    texts = (
        sql.template('CAST({} AS text) COLLATE "C"', fields.reference(c))
        for c in fields.used_columns
    )
    as_json = sql.cast(sa.func.to_json(sql.array_of(*texts)), "text")
    some = (
        sa.select(sql.label(as_json, "_row"))
        .select_from(fields.relation)
        .limit(sql.literal(MOST_ROWS + 1))
    )
    row = sql.ref("_row")
    size = sa.func.coalesce(sa.func.sum(sa.func.octet_length(row)), 0)
    is_small = sa.and_(sa.func.count() <= MOST_ROWS, size <= _MOST_BYTES)
    digest = sa.func.concat(size, sql.literal(" "), sa.func.sum(sa.func.hashtextextended(row, 0)))
    rows: sql.Expr = sa.case((is_small, sa.func.array_agg(row))) if with_rows else sa.null()
    return sa.select(sa.case((is_small, digest)), rows).select_from(some.subquery("_some"))


def _images(fields: Fields, number: int) -> sa.FromClause:
    def side(name: str, sign: int) -> Select:
        rows = sa.func.json_array_elements(parameter(f"{name}{number}", "json")).alias("_row")
        columns = (
            sql.label(column.parse(sql.op(sql.ref("_row"), "->>", sql.literal(n))), column.alias)
            for n, column in enumerate(fields.used_columns)
        )
        entry = (sql.label(sql.literal(sign), "_sign"), sql.label(sa.func.now(), "_logged_at"))
        return sa.select(*columns, *entry).select_from(rows)

    return sa.union_all(side("removed", -1), side("added", 1)).subquery(
        sql.exactly(fields.table.alias)
    )
