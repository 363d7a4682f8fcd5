"""Cells from a rollup's stored states, and from the raw rows that it has yet to take in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Level
from transformd.aggregations.python.finishing import Finisher
from transformd.compiler.derivation import ORIGIN, PLACE, Derivation
from transformd.compiler.grouping import GroupBy, column_types, with_types
from transformd.compiler.live.overlay import of_kept_cells, of_new_cells
from transformd.compiler.round_trips import QueryBuilder
from transformd.compiler.statement import parameter
from transformd.compiler.storage import NO_BUCKET, lies_in
from transformd.search.scans import Scans
from transformd.sql import Expr, Select
from transformd.time.instants import to_sql
from transformd.time.ranges import Ranges


@dataclass(frozen=True)
class Stored:
    derivations: Mapping[Level, Derivation]
    """A level that has none is one whose count nothing reads."""
    raw: Scans | None = None
    raw_levels: Sequence[Level] = ()
    """The same levels in the same order, lowered for the raw table."""
    replaces: bool = False
    """Whether `raw` gives the `replaced` buckets whole, so that their stored cells must not count."""
    is_local: bool = True
    """Whether the raw table is in the rollup's database."""
    is_live: bool = False
    """Whether the live view's code has handed over what is new, so that no raw row is needed."""

    def select(self, levels: Sequence[Level], builder: QueryBuilder) -> Mapping[Level, Select]:
        source = builder if self.is_local else QueryBuilder()
        raw = self.raw.select(self.raw_levels, source) if self.raw else {}
        if not self.is_local:
            raw = {
                level: builder.round_trip(cells, Finisher({}, column_types(level)), source=source)
                for level, cells in raw.items()
            }
        fresh = {level: [raw[twin]] for level, twin in zip(levels, self.raw_levels, strict=False)}
        if self.is_live:
            fresh = {level: [of_new_cells(d).deltas()] for level, d in self.derivations.items()}
        return {
            level: self._cells(level, self._deltas(level, fresh.get(level, [])))
            if level in self.derivations
            else sa.select(*(sql.label(sql.literal(0, "bigint"), name) for name in level.slots))
            for level in levels
        }

    def lacking(self) -> Iterator[tuple[Ranges, Select]]:
        """The cells in use that were sealed before a state or key was added, with their buckets."""
        origin = sql.ref(ORIGIN)
        for level, derivation in self.derivations.items():
            if (gaps := derivation.gaps) and derivation.reach:
                cells = sa.select(origin).select_from(derivation.reach.deltas().subquery("_stored"))
                starts = (origin >= to_sql(s.span[0]) for s in level.segments.values() if s.span)
                yield gaps, cells.where(origin > NO_BUCKET, lies_in(origin, gaps), *starts)

    def _cells(self, level: Level, deltas: sa.FromClause) -> Select:
        if level.segments:  # they must be linked first
            return sa.select(sql.raw("*")).select_from(deltas)
        return GroupBy.of_deltas(level, deltas).select()

    def _deltas(self, level: Level, fresh: list[Select]) -> sa.FromClause:
        types = column_types(level)
        sketches = [name for name in self.derivations[level].sources if types[name] == "bytea"]
        if sketches and level.keys:
            return self._in_order(level, fresh, sketches).subquery("_parts")
        deltas = (delta.subquery("_part") for delta in (self._stored(level), *fresh))
        return sa.union_all(*(with_types(types, delta) for delta in deltas)).subquery("_parts")

    def _in_order(self, level: Level, fresh: list[Select], sketches: list[str]) -> Select:
        """Deltas sorted without their sketches, which are then fetched one by one.

        So the server holds one group at a time, and gathers the next while Python finishes it.
        """
        derivation = self.derivations[level]
        others = {name: kind for name, kind in column_types(level).items() if name not in sketches}

        def light(delta: Select, place: Expr, *, is_stored: bool) -> Select:
            columns = [sql.label(place, PLACE)]
            for name in sketches:
                is_wanted = sql.ref(name).is_not(None) if is_stored else sa.false()
                given = sql.literal(None, "bytea") if is_stored else sql.ref(name)
                columns += [sql.label(is_wanted, f"_wants_{name}"), sql.label(given, name)]
            return with_types(others, delta.subquery("_part")).add_columns(*columns)

        deltas = sa.union_all(
            light(self._stored(level), sql.ref(PLACE), is_stored=True),
            *(light(delta, sql.literal(None, "tid"), is_stored=False) for delta in fresh),
        )
        ordered = deltas.order_by(*(key.column for key in level.keys)).subquery("_ordered")
        table = derivation.table
        cell = table.lookup("_cell", table.relation.c.ctid == sql.ref("_ordered", PLACE))
        values: dict[str, Expr] = {name: ordered.c[name] for name in others}
        for name in sketches:
            stored = (ordered.c[f"_wants_{name}"], cell.c[derivation.sources[name]])
            values[name] = sa.case(stored, else_=ordered.c[name])
        whole = sa.select(*sql.labelled(values))
        return whole.select_from(ordered.outerjoin(cell, sa.true()))

    def _stored(self, level: Level) -> Select:
        derivation = self.derivations[level]
        stored = (of_kept_cells(derivation) if self.is_live else derivation).deltas()
        deltas = sa.select(sql.raw("*")).select_from(stored.subquery("_stored"))
        is_replaced = sql.op(sql.ref(ORIGIN), "<@", parameter("replaced", "tstzmultirange"))
        return deltas.where(sa.not_(is_replaced)) if self.replaces else deltas
