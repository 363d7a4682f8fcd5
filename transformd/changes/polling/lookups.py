"""Finding the changes to small looked-up tables, by comparing each with a copy in memory.

A digest of each table is stored with the progress. If it differs and the copy that went with it is
gone, as after a restart, all unsealed buckets are read again. Larger tables are left to the sweep.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.changes import reach
from transformd.changes.source import Source
from transformd.compiler.reached import Reached
from transformd.compiler.reading import Form, Pass, Read
from transformd.compiler.selection import Selection
from transformd.compiler.statement import parameter
from transformd.expressions.fields import Fields
from transformd.progress.parts import Lookups
from transformd.sql import Select
from transformd.store.connections import Session
from transformd.time.ranges import EVERYTHING, NOTHING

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

    def changed_cells(self, session: Session, stored: Lookups) -> Selection:
        """It records the digests of the session's snapshot."""
        before, now = stored.digests, self._look(session, stored.digests)
        stored.record(now)
        changed = [name for name in before.keys() & now.keys() if before[name] != now[name]]
        if not changed:
            return Selection()
        if any(before[name] not in self._copies[name] for name in changed):
            return Selection(EVERYTHING)
        parameters: dict[str, str] = {}
        for number, name in enumerate(self.source.plan.table.lookups):
            old, new = (
                self._copies[name][d[name]] if name in changed else set() for d in (before, now)
            )
            for side, rows in (("removed", old - new), ("added", new - old)):
                parameters[f"{side}{number}"] = f"[{','.join(rows)}]"
        read, times = reach.divide(
            self.source, session, Pass(Read(Form.REACHED), parameters, NOTHING)
        )
        touched = self.source.touched_by(session, read) if read else Selection()
        touched.add(Selection(self.source.plan.cover(times)))
        return touched

    @cached_property
    def _tables(self) -> list[Fields]:
        return self.source.plan.fields.each[1:]

    def _look(self, session: Session, stored: Mapping[str, str]) -> dict[str, str]:
        """The small tables' digests. It keeps the copies of those, and of the `stored` ones."""
        digests = {}
        for fields in self._tables:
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
