"""States that Python must finish: their cells are fetched, and then handed back as constants."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import Format

from transformd import sql
from transformd.aggregations import pieces
from transformd.aggregations.levels import Level
from transformd.compiler.statement import Statement
from transformd.engine.relay import batches
from transformd.search.cells import Steps, column_types, combined, listed, readable_columns
from transformd.search.clock import Clock
from transformd.sql import Select
from transformd.store.connections import Row, Session

Texts = tuple[str | None, ...]


@dataclass(frozen=True)
class Finishing:
    session: Session
    clock: Clock
    steps: Steps
    level: Level

    def of(self, cells: Select) -> Select:
        """The same cells, with the columns that outputs read."""
        if pieces.piece_terms(self.level):
            cells = self._reduced(cells)
        kept = readable_columns(self.level)
        return listed(kept, self._streamed(cells, kept, derive=True))

    def _reduced(self, cells: Select) -> Select:
        """Shrink states that hold whole rows, a portion at a time."""
        types = column_types(self.level)
        portions = pieces.in_portions(cells.subquery("_pieces"), list(types), self.level)
        parts = self._streamed(portions, types, derive=False)
        return combined(self.level, listed(types, parts).subquery("_portions"))

    def _streamed(self, cells: Select, kept: Mapping[str, str], *, derive: bool) -> list[Texts]:
        """A few at a time, which bounds the memory and lets the server work meanwhile."""
        with closing(self.clock.stream(self.session, self._fetch(cells))) as rows:
            return [
                row for batch in batches(rows) for row in self._finished(batch, kept, derive=derive)
            ]

    def _fetch(self, cells: Select) -> Statement:
        """What Python does not touch travels as text."""
        ours = {name for name, slot in self.level.slots.items() if slot.state.in_python}
        columns = (
            sql.ref(name) if name in ours else sql.cast(sql.ref(name), "text")
            for name in column_types(self.level)
        )
        return self.steps.statement(sa.select(*columns).select_from(cells.subquery("_unfinished")))

    def _finished(self, rows: list[Row], kept: Mapping[str, str], *, derive: bool) -> list[Texts]:
        names = list(column_types(self.level))
        cells = [dict(zip(names, row, strict=True)) for row in rows]
        states = {name: s.state for name, s in self.level.slots.items() if s.state.in_python}
        for name, state in states.items():
            if cells and (derive or not state.is_derived):
                state.finish(name, cells)
        types = self.session.connection.adapters.types
        adapter = Transformer(self.session.connection)
        oids = [types.get_oid(kind if name in states else "text") for name, kind in kept.items()]
        adapter.set_dumper_types(oids, Format.TEXT)
        formats = [PyFormat.TEXT] * len(kept)
        return [_decoded(adapter.dump_sequence([c[name] for name in kept], formats)) for c in cells]


def _decoded(values: Iterable[Any]) -> Texts:
    return tuple(None if value is None else bytes(value).decode() for value in values)
