"""Cells from a rollup's stored states, and from the raw rows that it has yet to take in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.levels import ROW_COUNT, Level
from transformd.compiler.derive import ORIGIN, Derivation
from transformd.compiler.statement import Statement
from transformd.compiler.storage import NO_BUCKET
from transformd.search.cells import Cells, Steps, column_types, combined, listed
from transformd.sql import Select
from transformd.store.connections import Row
from transformd.time.instants import to_sql
from transformd.time.ranges import Ranges


@dataclass(frozen=True)
class Stored:
    derivations: Mapping[Level, Derivation]
    """A level that has none is one whose count nothing reads."""
    replaced: Ranges
    """Buckets that `raw` gives whole, so that their stored cells must not count."""
    raw: Cells | None
    raw_levels: Sequence[Level]
    """The same levels in the same order, lowered for the raw table."""

    def select(self, levels: Sequence[Level], steps: Steps) -> Mapping[Level, Select]:
        fresh = self.raw.select(self.raw_levels, steps) if self.raw else {}
        twins = dict(zip(levels, self.raw_levels, strict=False))
        found = {}
        for level in levels:
            if level not in self.derivations:
                found[level] = sa.select(sql.label(sql.literal(0, "bigint"), ROW_COUNT))
                continue
            parts = [self._stored_parts(level), *([fresh[twins[level]]] if fresh else [])]
            typed = [
                sql.label(sql.cast(sql.ref(n), kind), n) for n, kind in column_types(level).items()
            ]
            alike = (sa.select(*typed).select_from(part.subquery("_part")) for part in parts)
            found[level] = combined(level, sa.union_all(*alike).subquery("_parts"))
        return found

    def lacking(self, level: Level) -> Select | None:
        """The cells in use that were sealed before one of the level's states was added."""
        first = max(self.derivations[level].filled_from.values(), default=None)
        if first is None:
            return None
        origin = sql.ref(ORIGIN)
        return self._stored_parts(level).where(origin > NO_BUCKET, origin < to_sql(first))

    def _stored_parts(self, level: Level) -> Select:
        parts = sa.select(sql.raw("*")).select_from(
            self.derivations[level].parts().subquery("_stored")
        )
        if not self.replaced:
            return parts
        replaced = sql.literal(self.replaced.to_sql_text(), "tstzmultirange")
        return parts.where(sa.not_(sql.op(sql.ref(ORIGIN), "<@", replaced)))


@dataclass(frozen=True)
class Remote:
    """Cells from another database."""

    cells: Cells
    run: Callable[[Statement], list[Row]]

    def select(self, levels: Sequence[Level], steps: Steps) -> Mapping[Level, Select]:
        there, found = Steps(), {}
        for level, query in self.cells.select(levels, there).items():
            types = column_types(level)
            texts = sa.select(*(sql.cast(sql.ref(name), "text") for name in types))
            rows = self.run(there.statement(texts.select_from(query.subquery("_cells"))))
            found[level] = listed(types, rows)
        return found
