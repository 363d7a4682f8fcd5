"""The cells that a checkpoint would write, as the steps of a `WITH`.

Its parameters are multiranges: `raw` buckets are read whole, `open` ones take a merge, and a rebuild
may only add rows to `overdue` ones. A cell that the merge leaves stale is read from its rows.

The steps end with `REPLACED`, the buckets whose stored cells all count for nothing, and a step of
`new` cells for each level. Those take the place of the stored ones. An emptied one has a count of 0.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, Level
from transformd.compiler import linking, writing
from transformd.compiler.grouping import GroupBy
from transformd.compiler.live.backlog import EARLIEST, LATEST, NO_TIMES, Backlog, spans_of, union
from transformd.compiler.plan import Plan
from transformd.compiler.reading import Form, Read, Reading
from transformd.compiler.statement import StatementCache, bind, marker
from transformd.compiler.storage import BUCKET, ID, STALE, CellTable
from transformd.sql import Select
from transformd.time.ranges import Ranges

GROWTH = "_growth"
"""A step with the `rows` that each `bucket` would gain."""
HELD = "_held"
"""The step that the caller defines. Its one value is the `buckets` that must stay as they are."""
REPLACED, HELD_BUCKETS = (f"(SELECT buckets FROM {name})" for name in ("_replaced", HELD))

_RAW, _OPEN, _OVERDUE = (marker(name, "tstzmultirange") for name in ("raw", "open", "overdue"))
_REBUILT = "(SELECT buckets FROM _rebuilt)"
# Each row is compared with each listed key, so with many it is quicker to aggregate whole buckets.
_MOST_LISTED = 50


@dataclass(frozen=True)
class LiveCells:
    reading: Reading
    tables: Mapping[Level, CellTable]
    backlog: Backlog
    unfilled: Mapping[str, Ranges]
    is_indexed: bool
    """Whether a range of the bucket's field costs less to read than the whole table."""
    _rendered: StatementCache = field(default_factory=StatementCache, init=False)

    @property
    def plan(self) -> Plan:
        return self.reading.plan

    @property
    def root(self) -> CellTable:
        return self.tables[self.plan.root]

    def steps(self, held: str, *, finishes: bool) -> Iterator[str]:
        """`held` are steps that end with `HELD`, and may read `GROWTH`.

        States that are to be combined again need no finishing.
        """
        yield from self._reads
        yield held
        yield step("_replaced", f"SELECT {_REBUILT} - {HELD_BUCKETS} AS buckets")
        for table in self.tables.values():
            cells = self._new_cells(table)
            if finishes and table.level.in_python:
                cells = _finished(table, cells)
            if table.is_root and table.links:
                yield step("_unlinked", cells)
                cells = self._linked()
            yield step(named("new", table), cells)

    @cached_property
    def _reads(self) -> list[str]:
        return [*self._merges(), *self._stale_cells()]

    def _merges(self) -> Iterator[str]:
        root, losing = self.root, []
        for table in self.tables.values():
            fresh, deltas = named("fresh", table), named("deltas", table)
            yield step(fresh, self._from_source(table, _RAW))
            yield step(deltas, self._deltas(table))
            yield step(named("merged", table), sql.render(writing.merged(table, sa.table(deltas))))
            if table.is_root or table.level.shifts:
                lost = writing.losing(table, sa.table(fresh))
                in_overdue = bind(lost, **ranges(f"{_RAW} * {_OVERDUE}"))
                losing.append(f"SELECT * FROM ({in_overdue}) _losing WHERE {_RAW} && {_OVERDUE}")
        kept = union(spans_of(self.plan, " UNION ".join(losing)))
        yield step("_rebuilt", f"SELECT {_RAW} - {kept} AS buckets")
        yield step(
            GROWTH,
            f"""SELECT {BUCKET}, sum(rows) AS rows FROM (
                SELECT {BUCKET}, _growth FROM {named("merged", root)}
                UNION ALL SELECT {BUCKET}, {ROW_COUNT} FROM {named("fresh", root)} WHERE {BUCKET} <@ {_REBUILT}
                UNION ALL SELECT {BUCKET}, -{ROW_COUNT} FROM ({stored_in(root, _REBUILT)}) _stored
            ) _parts({BUCKET}, rows) GROUP BY 1""",
        )

    def _stale_cells(self) -> Iterator[str]:
        keys = "".join(f", {sql.quote(key.name)}" for key in self.plan.other_keys)
        stale = [
            f"SELECT {table.origin} AS {BUCKET}, {ID}{keys} FROM {named('merged', table)} WHERE {STALE}"
            for table in self.tables.values()
        ]
        if cells := self.backlog.cells:
            stale.append(f"SELECT {BUCKET}, {ID}{keys} FROM ({cells}) _c WHERE {BUCKET} <@ {_OPEN}")
        yield step("_stale", " UNION ".join(stale))
        yield step("_stale_in", f"SELECT {self._lists()} FROM _stale {self._each_list}")
        for table in self.tables.values():
            yield step(named("reread", table), self._reread(table))
        merged, reread = named("merged", self.root), named("reread", self.root)
        purged = f"""
            SELECT {BUCKET} FROM {merged} m JOIN _stale USING ({BUCKET}, {ID})
            LEFT JOIN {reread} r USING ({BUCKET}, {ID})
            WHERE {BUCKET} <@ {_OVERDUE} AND coalesce(r.{ROW_COUNT}, 0) < m.{ROW_COUNT}"""
        yield step("_mended", f"SELECT * FROM _stale WHERE {BUCKET} NOT IN ({purged})")

    @property
    def _each_list(self) -> str:
        """With no index, one pass over the table serves all buckets."""
        return f"GROUP BY {BUCKET}" if self.is_indexed else "HAVING count(*) > 0"

    def _lists(self) -> str:
        """Aggregates of some stale cells: their buckets, and the parameters that list them."""
        starts = f"SELECT DISTINCT unnest(array_agg({BUCKET}))"
        lists = [
            f"{union(spans_of(self.plan, starts))} AS _buckets",
            f"array_agg({BUCKET}) AS _cell_buckets, array_agg({ID}) AS _cell_ids",
        ]
        for key in self.plan.other_keys:
            name = sql.quote(key.name)
            lists.append(f"array_agg(DISTINCT {name}) AS _{key.name}_values")
            lists.append(f"bool_or({name} IS NULL) AS _{key.name}_null")
        return ", ".join([*lists, f"count(DISTINCT {ID}) <= {_MOST_LISTED} AS _are_few"])

    def _reread(self, table: CellTable) -> str:
        keys = (f"{key.name}_{part}" for key in self.plan.other_keys for part in ("values", "null"))
        lists = {name: f"_stale_in._{name}" for name in ("cell_buckets", "cell_ids", *keys)}
        cells = bind(self._from_source(table, "_stale_in._buckets", is_listed=True), **lists)
        if self.plan.bucketing:
            whole = self._from_source(table, "_stale_in._buckets")
            cells = f"""SELECT * FROM ({cells} OFFSET 0) _listed WHERE _stale_in._are_few
                UNION ALL SELECT * FROM ({whole} OFFSET 0) _all WHERE NOT _stale_in._are_few"""
        return f"SELECT _cells.* FROM _stale_in, LATERAL ({cells} OFFSET 0) _cells"

    def _new_cells(self, table: CellTable) -> str:
        columns, origin, reread = columns_of(table), table.origin, named("reread", table)
        is_mended = is_in("_mended", (origin, ID), (BUCKET, ID))
        stored = bind(table.selected(listed=True, by=origin), **listed("_mended"))
        emptied = ", ".join(
            "0::bigint" if name == ROW_COUNT else sql.quote(name) for name in table.columns
        )
        return f"""
            SELECT {columns} FROM {named("fresh", table)} WHERE {origin} <@ {REPLACED}
            UNION ALL SELECT * FROM (
                SELECT {columns} FROM {named("merged", table)} WHERE NOT {is_mended}
                UNION ALL SELECT {columns} FROM {reread} WHERE {is_mended}
                UNION ALL SELECT {emptied} FROM ({stored}) _stored WHERE NOT {is_in(reread, table.address)}
            ) _cells WHERE NOT {origin} <@ {HELD_BUCKETS}"""

    def _linked(self) -> str:
        replaced = f"SELECT {BUCKET}, {ID} FROM ({stored_in(self.root, REPLACED)}) _stored"
        changed = sql.raw_from(f"(SELECT {BUCKET}, {ID} FROM _unlinked UNION {replaced}) _every")
        return sql.render(linking.link_new(self.root, self.unfilled, "_unlinked", changed))

    def _deltas(self, table: CellTable) -> str:
        reads = dict(self.backlog.deltas)
        if self.plan.is_clipped:
            reads[Read(Form.WINDOW)] = {"start": marker("frontier", "timestamptz"), "end": LATEST}
        each = [bind(self.reading.deltas(table, read), **given) for read, given in reads.items()]
        return " UNION ALL ".join(
            f"SELECT * FROM ({read}) _read WHERE NOT isempty({_OPEN})"
            for read in each or [self._from_source(table, NO_TIMES)]
        )

    def _cells(self, table: CellTable, read: Read) -> Select:
        """Each once, though a script's rows come in lots."""
        deltas = self.reading.deltas(table, read)
        if not any(slot.state.ships_rows for slot in table.level.slots.values()):
            return deltas
        cells = GroupBy.of_deltas(table.level, deltas.subquery("_lots"), table.columns)
        return cells.select().add_columns(sql.label(sql.literal(1), "_sign"))

    def _from_source(self, table: CellTable, buckets: str, *, is_listed: bool = False) -> str:
        """The cells of a multirange of buckets, from all their rows."""

        def read(form: Form, **parameters: str) -> str:
            how = Read(form, is_listed)
            cells = self._rendered((table, how), partial(self._cells, table, how))
            return bind(cells.marked_text, frontier=LATEST, **parameters)

        timeless = f"SELECT * FROM ({read(Form.TIMELESS)}) _read WHERE timestamptz '-infinity' <@ {buckets}"
        if self.plan.bucketing is None:
            return timeless
        timed = f"{buckets} * tstzmultirange(tstzrange({EARLIEST}, {LATEST}))"
        if self.is_indexed:
            scan = read(Form.SCAN, start="lower(_each.span)", end="upper(_each.span)", only="NULL")
            scans = f"SELECT _read.* FROM unnest({timed}) _each(span), LATERAL ({scan}) _read"
        else:
            scan = read(Form.SCAN, start=f"lower({timed})", end=f"upper({timed})", only=buckets)
            scans = f"SELECT * FROM ({scan}) _read WHERE NOT isempty({timed})"
        return f"{scans} UNION ALL {timeless}"


def _finished(table: CellTable, cells: str) -> str:
    """Derived states come second, as they read the others."""
    for is_derived in (False, True):
        states = {n: s.state for n, s in table.level.slots.items() if s.state.in_python}
        finished = {
            name: sql.label(sql.cast(value, state.sql_type), name)
            for name, state in states.items()
            if state.is_derived == is_derived and (value := state.finish_in_sql(name)) is not None
        }
        columns = (finished.get(name, sql.ref(name)) for name in table.columns)
        rows = sa.select(*columns).select_from(sql.raw_from(f"({cells} OFFSET 0) _unfinished"))
        cells = sql.render(rows)
    return cells


def step(name: str, query: str) -> str:
    return f"{name} AS MATERIALIZED ({query})\n"


def named(step: str, table: CellTable) -> str:
    return f"_{step}_{table.level.name}"


def columns_of(table: CellTable) -> str:
    return ", ".join(map(sql.quote, table.columns))


def is_in(step: str, columns: Collection[str], theirs: Collection[str] = ()) -> str:
    """PostgreSQL hashes this whatever it expects of the step, as it takes an array to be short."""
    arrays = ", ".join(f"ARRAY(SELECT {name} FROM {step})" for name in theirs or columns)
    return f"(({', '.join(columns)}) IN (SELECT * FROM unnest({arrays})) IS TRUE)"


def listed(step: str) -> dict[str, str]:
    """As `cell_parameters`."""
    return {
        "cell_buckets": f"ARRAY(SELECT {BUCKET} FROM {step})",
        "cell_ids": f"ARRAY(SELECT {ID} FROM {step})",
    }


def ranges(buckets: str) -> dict[str, str]:
    """As `range_parameters`."""
    return {
        f"range_{name}": f"ARRAY(SELECT {edge}(_range) FROM unnest({buckets}) _range)"
        for name, edge in (("starts", "lower"), ("ends", "upper"))
    }


def stored_in(table: CellTable, buckets: str) -> str:
    return bind(table.selected(listed=False, by=table.origin), **ranges(buckets))
