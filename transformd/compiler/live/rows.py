"""The destination's rows that are out of date, and those that take their place.

Its parameters are multiranges: `raw` buckets are read whole, `open` ones take a merge, and a rebuild
may only add rows to `overdue` ones. A cell that the merge leaves stale is read from its rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.compiler import writing
from transformd.compiler.live.backlog import EARLIEST, LATEST, NO_TIMES, spans_of, union
from transformd.compiler.outputs import StoredReader
from transformd.compiler.plan import Plan
from transformd.compiler.publishing import Publishing
from transformd.compiler.reading import Form, Read, Reading
from transformd.compiler.statement import bind, marker
from transformd.compiler.storage import BUCKET, ID, STALE, CellTable

GROWTH = "_growth"
"""A step with the `rows` that each `bucket` would gain."""
HELD = "_held"
"""The step that the caller defines. Its one value is the `buckets` that must stay as they are."""

_RAW, _OPEN, _OVERDUE = (marker(name, "tstzmultirange") for name in ("raw", "open", "overdue"))
_REBUILT, _REPLACED, _HELD = (f"(SELECT buckets FROM {n})" for n in ("_rebuilt", "_replaced", HELD))
_STALE_IN = "(SELECT buckets FROM _stale_in)"
# Each row is compared with each listed key, so with many it is quicker to aggregate whole buckets.
_ARE_FEW = f"(SELECT count(DISTINCT {ID}) <= 50 FROM _stale)"


class _PackedCells(CellTable):
    """A level's cells for one row, which carries them in an array. A step has no index to look in."""

    @cached_property
    def relation(self) -> sa.TableClause:
        columns = ", ".join(f"{sql.quote(name)} {kind}" for name, kind in self.columns.items())
        array = sql.quote(StoredReader({}).alias, f"_in_{self.level.name}")
        text = f"unnest({array}) AS {sql.quote(self.name)}({columns})"
        return sa.table(sa.quoted_name(text, quote=False))


@dataclass(frozen=True)
class LiveRows:
    reading: Reading
    publishing: Publishing
    is_indexed: bool
    """Whether a range of the bucket's field costs less to read than the whole table."""

    @property
    def plan(self) -> Plan:
        return self.reading.plan

    def query(self, columns: Sequence[str], held: str) -> str:
        """Each row has either the `ctid` of one to hide, or NULL and then some `columns`.

        `held` are steps that end with `HELD`, and may read `GROWTH`.
        """
        publishing, named = self.publishing, {c.name: c for c in self.publishing.columns}
        aliases = {name: f"c{position}" for position, name in enumerate(named)}
        gone = sa.table("_gone", *map(sa.column, (*aliases.values(), BUCKET, ID)))
        shown = bind(publishing.shown(), **_ranges(_REPLACED))
        hidden = [sql.render(publishing.find(gone)), f"SELECT _row FROM ({shown}) _shown"]
        if publishing.time_column is None:
            hidden[-1] += f" WHERE NOT isempty({_REPLACED})"
        if publishing.expiring_column:
            hidden.append(sql.render(publishing.expired_rows()))
        nulls = ", ".join(f"CAST(NULL AS {named[name].output.sql_type})" for name in columns)
        steps = [*self._changes(), held, *self._rows()]
        return f"""
            WITH {", ".join(steps)}
            SELECT CAST(NULL AS tid), {", ".join(aliases[name] for name in columns)} FROM _rows WHERE _keep
            UNION ALL
            SELECT _row, {nulls} FROM (({") UNION ALL (".join(hidden)})) _hidden(_row)"""

    @property
    def _tables(self) -> list[CellTable]:
        return list(self.publishing.tables.values())

    @property
    def _root(self) -> CellTable:
        return self.publishing.tables[self.plan.root]

    def _changes(self) -> Iterator[str]:
        """The steps that find each level's new cells."""
        root, losing = self._root, []
        for table in self._tables:
            fresh, deltas = _name("fresh", table), _name("deltas", table)
            yield _step(fresh, self._from_source(table, _RAW))
            yield _step(deltas, self._deltas(table))
            yield _step(_name("merged", table), sql.render(writing.merged(table, sa.table(deltas))))
            if table.is_root or table.level.shifts:
                lost = bind(
                    writing.losing(table, sa.table(fresh)), **_ranges(f"{_RAW} * {_OVERDUE}")
                )
                losing.append(f"SELECT * FROM ({lost}) _losing WHERE {_RAW} && {_OVERDUE}")
        kept = union(spans_of(self.plan, " UNION ".join(losing)))
        yield _step("_rebuilt", f"SELECT {_RAW} - {kept} AS buckets")
        yield from self._stale_cells()
        yield _step(
            GROWTH,
            f"""SELECT {BUCKET}, sum(rows) AS rows FROM (
                SELECT {BUCKET}, _growth FROM {_name("merged", root)}
                UNION ALL SELECT {BUCKET}, {ROW_COUNT} FROM {_name("fresh", root)} WHERE {BUCKET} <@ {_REBUILT}
                UNION ALL SELECT {BUCKET}, -{ROW_COUNT} FROM ({_stored(root, _REBUILT)}) _stored
            ) _parts({BUCKET}, rows) GROUP BY 1""",
        )

    def _stale_cells(self) -> Iterator[str]:
        keys = "".join(f", {sql.quote(key.name)}" for key in self.plan.other_keys)
        stale = (
            f"SELECT {table.origin} AS {BUCKET}, {ID}{keys} FROM {_name('merged', table)} WHERE {STALE}"
            for table in self._tables
        )
        yield _step("_stale", " UNION ".join(stale))
        buckets = union(spans_of(self.plan, f"SELECT DISTINCT {BUCKET} FROM _stale"))
        yield _step("_stale_in", f"SELECT {buckets} AS buckets")
        listed = {
            "cell_buckets": f"ARRAY(SELECT {BUCKET} FROM _stale)",
            "cell_ids": f"ARRAY(SELECT {ID} FROM _stale)",
        }
        for key in self.plan.other_keys:
            name = sql.quote(key.name)
            listed[f"{key.name}_values"] = f"ARRAY(SELECT DISTINCT {name} FROM _stale)"
            listed[f"{key.name}_null"] = f"EXISTS (SELECT FROM _stale WHERE {name} IS NULL)"
        for table in self._tables:
            cells = bind(self._from_source(table, _STALE_IN, listed=True), **listed)
            if self.plan.bucketing:
                cells = f"""SELECT * FROM ({cells}) _listed WHERE {_ARE_FEW}
                    UNION ALL SELECT * FROM ({self._from_source(table, _STALE_IN)}) _all WHERE NOT {_ARE_FEW}"""
            yield _step(_name("reread", table), cells)
        merged, reread = _name("merged", self._root), _name("reread", self._root)
        purged = f"""
            SELECT {BUCKET} FROM {merged} m JOIN _stale USING ({BUCKET}, {ID})
            LEFT JOIN {reread} r USING ({BUCKET}, {ID})
            WHERE {BUCKET} <@ {_OVERDUE} AND coalesce(r.{ROW_COUNT}, 0) < m.{ROW_COUNT}"""
        yield _step(
            "_mended", f"SELECT {BUCKET}, {ID} FROM _stale WHERE {BUCKET} NOT IN ({purged})"
        )

    def _rows(self) -> Iterator[str]:
        """The steps from there to `_rows`, and to those of them that may be in the table already."""
        root, others = self._root, self._tables[1:]
        yield _step("_replaced", f"SELECT {_REBUILT} - {_HELD} AS buckets")
        for table in self._tables:
            yield _step(_name("new", table), self._new_cells(table))
        cells = f"SELECT * FROM {_name('new', root)}"
        if others:
            touched = [f"SELECT {BUCKET}, {ID} FROM {_name('new', t)}" for t in self._tables]
            touched += (
                f"SELECT {BUCKET}, {ID} FROM ({_stored(table, _REPLACED)}) _stored"
                for table in others
                if table.level.shifts
            )
            yield _step("_touched", " UNION ".join(touched))
            cells = self._whole(root)
        packed = "".join(
            f""" LEFT JOIN (
                SELECT {BUCKET}, {ID}, array_agg(ROW({_columns(table)})) AS {_name("in", table)}
                FROM ({self._whole(table)}) _cells WHERE {ROW_COUNT} <> 0 GROUP BY 1, 2
            ) {_name("packed", table)} USING ({BUCKET}, {ID})"""
            for table in others
        )
        yield _step("_roots", f"SELECT *, CAST(NULL AS tid) AS ctid FROM ({cells}) _cells{packed}")
        tables = {t.level: _PackedCells(t.plan, t.level, t.schema, t.name) for t in others}
        publishing = replace(self.publishing, tables={root.level: root, **tables})
        roots = sa.select(sql.raw("*")).select_from(sa.table("_roots"))
        yield _step("_rows", sql.render(publishing.rows_of(roots)))
        yield _step("_gone", f"SELECT * FROM _rows WHERE NOT {BUCKET} <@ {_REPLACED}")

    def _new_cells(self, table: CellTable) -> str:
        """An emptied one stays, with a count of 0."""
        columns, origin = _columns(table), table.origin
        is_mended = f"({origin}, {ID}) IN (SELECT * FROM _mended)"
        emptied = ", ".join(
            "0::bigint" if name == ROW_COUNT else sql.quote(name) for name in table.columns
        )
        return f"""
            SELECT {columns} FROM {_name("fresh", table)} WHERE {origin} <@ {_REPLACED}
            UNION ALL SELECT * FROM (
                SELECT {columns} FROM {_name("merged", table)} WHERE NOT {is_mended}
                UNION ALL SELECT {columns} FROM {_name("reread", table)} WHERE {is_mended}
                UNION ALL SELECT {emptied} FROM {_name("merged", table)} WHERE {is_mended}
                    AND {_is_not_in(table, _name("reread", table))}
            ) _cells WHERE NOT {origin} <@ {_HELD}"""

    def _whole(self, table: CellTable) -> str:
        """All that a level has for the touched rows: its new cells, and the stored ones that stay."""
        new, columns = _name("new", table), _columns(table)
        stored = bind(
            table.selected(listed=True, by=BUCKET),
            cell_buckets=f"ARRAY(SELECT {BUCKET} FROM _touched)",
            cell_ids=f"ARRAY(SELECT {ID} FROM _touched)",
        )
        return f"""
            SELECT {columns} FROM {new}
            UNION ALL SELECT {columns} FROM ({stored}) _stored
            WHERE NOT {table.origin} <@ {_REPLACED} AND {_is_not_in(table, new)}"""

    def _deltas(self, table: CellTable) -> str:
        reads = []
        if self.plan.is_clipped:
            window = self.reading.deltas(table, Read(Form.WINDOW))
            reads.append(bind(window, start=marker("frontier", "timestamptz"), end=LATEST))
        if self.reading.log:
            logged = self.reading.deltas(table, Read(Form.LOG))
            reads.append(bind(logged, built_ranges="'{}'", built_snapshots="'{}'"))
        reads = reads or [self._from_source(table, NO_TIMES)]
        return " UNION ALL ".join(
            f"SELECT * FROM ({read}) _read WHERE NOT isempty({_OPEN})" for read in reads
        )

    def _from_source(self, table: CellTable, buckets: str, *, listed: bool = False) -> str:
        """The cells of a multirange of buckets, from all their rows."""

        def read(form: Form, **parameters: str) -> str:
            deltas = self.reading.deltas(table, Read(form, listed))
            return bind(deltas, frontier=LATEST, **parameters)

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


def _step(name: str, query: str) -> str:
    return f"{name} AS MATERIALIZED ({query})\n"


def _name(step: str, table: CellTable) -> str:
    return f"_{step}_{table.level.name}"


def _columns(table: CellTable) -> str:
    return ", ".join(map(sql.quote, table.columns))


def _is_not_in(table: CellTable, step: str) -> str:
    """PostgreSQL hashes this. For `NOT EXISTS` it would loop, as it expects a step to have one row."""
    address = ", ".join(table.address)
    return f"({address}) NOT IN (SELECT {address} FROM {step})"


def _ranges(buckets: str) -> dict[str, str]:
    """As `range_parameters`."""
    return {
        f"range_{name}": f"ARRAY(SELECT {edge}(_range) FROM unnest({buckets}) _range)"
        for name, edge in (("starts", "lower"), ("ends", "upper"))
    }


def _stored(table: CellTable, buckets: str) -> str:
    return bind(table.selected(listed=False, by=table.origin), **_ranges(buckets))
