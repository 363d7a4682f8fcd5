"""From source rows to *deltas*: for each group, the states of the rows that were read.

Every way of reading gives the columns of a level's `CellTable`, then a sign.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Level, joined
from transformd.aggregations.core.states import SIGN
from transformd.compiler import aging, logged, narrowing
from transformd.compiler.grouping import GroupBy
from transformd.compiler.plan import Plan
from transformd.compiler.reached import Reached
from transformd.compiler.selection import Selection, cell_parameters, range_parameters, times_text
from transformd.compiler.statement import Parameters, parameter
from transformd.compiler.storage import BUCKET, ID, NO_BUCKET, ORIGIN, CellTable, listed_cells
from transformd.sql import Expr, Select
from transformd.time.instants import EARLIEST, LATEST, to_sql_text
from transformd.time.ranges import NOTHING, TIMELESS, Range, Ranges

_MOST_SEEKS = 1000
_START, _END = parameter("start", "timestamptz"), parameter("end", "timestamptz")
_FRONTIER = parameter("frontier", "timestamptz")


class Form(Enum):
    SEEK = auto()
    """One index scan for each bucket, so that no row's time is rounded."""
    SCAN = auto()
    """One pass over a stretch of the bucket's field."""
    TIMELESS = auto()
    """The rows with no usable time, which is all of them if there is no date bucket."""
    SCAN_AND_TIMELESS = auto()
    WINDOW = auto()
    """A stretch of the sync field."""
    LOG = auto()
    """Signed images from the capture log."""
    REACHED = auto()
    """With lookups: the signed rows of the join that changes reach."""
    RECORDS = auto()
    """In a chain: the signed deltas that the parent has merged."""


_SIGNED_ROWS = (Form.LOG, Form.REACHED)
SIGNED_FORMS = (*_SIGNED_ROWS, Form.RECORDS)


@dataclass(frozen=True)
class Read:
    form: Form
    listed: bool = False
    """Only the cells that `cell_parameters` name."""
    is_scattered: bool = False
    """Those are a few in each of several buckets, so each bucket is searched for its own."""
    serial_key: str | None = None
    """For a window that is not of the sync field: the rows with this column above `last`."""
    leaves_out: tuple[str, ...] = ()
    """The lookups whose changes are left to a rebuild."""
    step_column: str | None = None
    """With no date bucket: only the rows in one step's range of this column."""


@dataclass(frozen=True)
class Pass:
    """One read of the source."""

    read: Read
    parameters: Parameters
    is_rebuild: bool = False
    recorded: int | None = None
    """How many deltas the change records hold, if it reads those."""


@dataclass(frozen=True)
class Reading:
    plan: Plan
    seeks: bool
    """Whether an index finds the rows of a bucket."""
    log: logged.Log | None = None
    reached: Reached | None = None

    def passes(self, selection: Selection, frontier: int) -> Iterator[Pass]:
        """The reads that recompute a selection. Rows from `frontier` on are left out."""
        clip = {"frontier": to_sql_text(frontier), "sealed": NOTHING.to_sql_text()}
        end = self.clip(frontier)
        for form, buckets, where in self._reads(selection.buckets, end):
            yield Pass(Read(form), {**where, **clip, **range_parameters(buckets)}, is_rebuild=True)
        for form, buckets, where in self._reads(self.buckets_of(selection), end):
            cells = {cell: keys for cell, keys in selection.cells.items() if cell[0] in buckets}
            scattered = narrowing.by_bucket(cells) if form is Form.SEEK else None
            listed = {
                **cell_parameters(cells),
                **narrowing.parameters(self.plan.other_keys, cells, scattered),
            }
            yield Pass(Read(form, True, scattered is not None), {**where, **clip, **listed})

    def clip(self, frontier: int) -> int:
        """Where the rows to read end, on the date bucket's field."""
        return frontier if self.plan.follows_buckets else LATEST

    def window(self, start: int, end: int) -> Iterator[Pass]:
        """The reads of rows whose sync time is in a range."""
        if start >= end:
            return
        if self.plan.follows_buckets:
            # A seek's plan expects a share of all rows, for which it would hash whole looked-up tables.
            reading = replace(self, seeks=False) if self.plan.table.lookups else self
            for form, _, where in reading._reads(Ranges.between(start, end), end):
                yield Pass(Read(form), where)
        else:
            yield Pass(Read(Form.WINDOW), bounds(start, end))

    def buckets_of(self, selection: Selection) -> Ranges:
        """The buckets in which a selection's single cells lie."""
        return self.buckets_at({start for start, _ in selection.cells})

    def buckets_at(self, starts: Sequence[int] | set[int]) -> Ranges:
        if self.plan.bucketing is None:
            return TIMELESS if starts else NOTHING
        return Ranges.of((start, self.plan.bucketing.rounding.next(start)) for start in starts)

    def reads_whole_pages(self, read: Pass) -> bool:
        """Whether a pass goes through many buckets' rows, and needs more of them than the index has."""
        if self.plan.table.lookups:
            return False  # a bitmap for each row that a join looks up would double its cost
        takes_all = read.is_rebuild or read.read.is_scattered
        return takes_all and read.read.form is Form.SEEK and len(self.plan.fields.used) > 1

    def is_pinned(self, read: Read) -> bool:
        if read.form is Form.REACHED:
            return all(lookup.is_indexed for lookup in self.plan.table.lookups.values())
        return read.form is Form.LOG or (read.form is Form.SEEK and not read.listed)

    def deltas(self, table: CellTable, read: Read) -> Select:
        grouped = self._grouped(table, read, with_states=True)
        computed = {column.name: column for column in table.ids()}
        columns = [computed.get(name, sql.ref(name)) for name in table.columns]
        sign = SIGN if read.form in SIGNED_FORMS else sql.label(sql.literal(1), "_sign")
        deltas = sa.select(*columns, sign).select_from(grouped)
        if not read.listed:
            return deltas
        # The keys were only narrowed one by one, which lets other combinations through.
        address = sa.tuple_(sql.ref(table.origin), computed[ID].element)
        return deltas.where(address.in_(sa.select(listed_cells())))

    def cells(self, table: CellTable, read: Read) -> Select:
        """Just which cells some rows belong to: their buckets, and the first few with keys."""
        return table.touched(sql.ref(table.origin), self._grouped(table, read, with_states=False))

    def oldest_row(self) -> Select:
        """The time of the first row in a range that the transform would aggregate."""
        assert self.plan.bucketing
        time, rows = self.plan.bucketing.column, self.rows(self.plan.root, Read(Form.SCAN))
        found = sa.select().select_from(rows.relation)
        found = found.where(time.within(_START, _END), *rows.conditions)
        return time.edge(found, is_last=False)

    def newest_row(self, *, by_sync: bool, start: Expr = _START, end: Expr = _END) -> Select:
        """The time of the last row in a range, whatever the transform's filters."""
        time = self.plan.sync if by_sync or not self.plan.bucketing else self.plan.bucketing.column
        assert time
        rows = sa.select().select_from(self.source).where(time.within(start, end))
        return time.edge(rows, is_last=True)

    def logged_buckets(self, *conditions: Expr) -> Select:
        """Where the new log entries lie. It computes no key or state, so no value can fail it."""
        buckets = sa.select(logged.ORIGIN).select_from(self.logged_rows()).distinct()
        return sa.select(sql.collect(buckets.where(*conditions)))

    def too_late(self) -> Select:
        """How many new log entries are inserts or updates that reach a sealed bucket."""
        root, late = self.plan.root, is_late()
        left_to_window = sa.and_(SIGN > 0, late, sa.not_(self.before_frontier()))
        entries = (
            sa.select(sql.literal(1))
            .select_from(joined(self.logged_rows(), root.joins))
            .where(sql.ref("_kept"), *(c.sql for c in (*self.plan.admitted, *root.where)))
            .group_by(sql.ref("_entry"))
            .having(sa.func.bool_or(late), sa.not_(sa.func.bool_or(left_to_window)))
        )
        return sql.count_of(entries.subquery("_late"))

    @property
    def source(self) -> sa.FromClause:
        return self.plan.fields.relation

    def _reads(self, buckets: Ranges, end: int) -> Iterator[tuple[Form, Ranges, Parameters]]:
        timeless, timed = buckets & TIMELESS, buckets - TIMELESS
        if self.plan.bucketing is None:
            if buckets:
                yield Form.TIMELESS, buckets, {}
            return
        if timed and not self.seeks:
            form = Form.SCAN_AND_TIMELESS if timeless else Form.SCAN
            yield form, buckets, _scan_bounds(timed, end)
            return
        rounding = self.plan.bucketing.rounding
        short = []
        for start, stop in timed:
            if min(stop, end) - start > _MOST_SEEKS * rounding.longest:
                whole = Ranges.between(start, stop)
                yield Form.SCAN, whole, _scan_bounds(whole, end)
            else:
                short.append((start, stop))
        pieces = (piece for span in short for piece in self._pieces(span, end))
        while batch := list(islice(pieces, _MOST_SEEKS)):
            starts, froms, stops = zip(*batch, strict=True)
            seeks = {
                "seek_buckets": times_text(starts),
                "seek_starts": times_text(min(start, end) for start in froms),
                "seek_ends": times_text(min(stop, end) for stop in stops),
            }
            yield Form.SEEK, Ranges.of(zip(froms, stops, strict=True)), seeks
        if timeless:
            yield Form.TIMELESS, timeless, {}

    def _pieces(self, span: Range, end: int) -> Iterator[tuple[int, int, int]]:
        """`(bucket, from, to)`. What lies past `end` has no rows to read, so it is one piece."""
        assert self.plan.bucketing
        start, stop = span
        if start >= end:
            yield start, start, stop
            return
        for bucket, following in self.plan.bucketing.rounding.buckets(start, min(stop, end)):
            yield bucket, max(bucket, start), stop if following >= end else min(following, stop)

    def _grouped(self, table: CellTable, read: Read, *, with_states: bool) -> sa.FromClause:
        rows, bucketing, form = self.rows(table.level, read), self.plan.bucketing, read.form
        seeks = sql.unnest(
            "_seek",
            _bucket=parameter("seek_buckets", "timestamptz[]"),
            _start=parameter("seek_starts", "timestamptz[]"),
            _end=parameter("seek_ends", "timestamptz[]"),
        )
        if read.is_scattered:
            seeks = narrowing.with_own_values(seeks, self.plan.other_keys)
        groups = {key.name: rows.keys[key.name] for key in table.keys}
        constants: dict[str, Expr] = {}
        if form is Form.SEEK:
            constants[table.origin] = sql.ref("_seek", "_bucket")
        elif form is Form.TIMELESS or bucketing is None:
            constants[table.origin] = NO_BUCKET
        else:
            groups[table.origin] = logged.ORIGIN if form in _SIGNED_ROWS else self.rounded_time()
        if bucketing and table.origin == ORIGIN:
            groups[BUCKET] = rows.keys[bucketing.key.name]
        if form in _SIGNED_ROWS:
            groups["_sign"] = SIGN
        conditions = [*rows.conditions, *self.row_conditions(read)]
        if read.listed:
            conditions += (
                narrowing.condition(
                    self.plan, key, rows.keys[key.name], is_scattered=read.is_scattered
                )
                for key in self.plan.other_keys
            )
        states = rows.states if with_states else {}
        rows = replace(rows, keys=groups, states=constants | states, conditions=conditions)
        query = (rows if with_states else replace(rows, splits=())).select()
        if not groups:
            query = query.having(sa.func.count() > 0)
        # The fence keeps per-cell work, such as ids, from being pushed down to each row.
        query = query.offset(sql.raw("0"))
        typed = {key.name: key.type.value for key in table.keys}
        values = {name: sql.ref("_grouped", name) for name in (*groups, *constants, *states)}
        # Outside the GROUP BY, which postgres_fdw could not send on with a COALESCE in it.
        for name in groups.keys() & {ORIGIN, BUCKET}:
            values[name] = sa.func.coalesce(values[name], NO_BUCKET)
        columns = [
            sql.label(sql.cast(value, typed[name]) if name in typed else value, name)
            for name, value in values.items()
        ]
        if form is Form.SEEK:
            grouped: sa.FromClause = seeks.join(query.lateral("_grouped"), sa.true())
        else:
            grouped = query.subquery("_grouped")
        return sa.select(*columns).select_from(grouped).subquery("_typed")

    def rows(self, level: Level, read: Read) -> GroupBy:
        is_log, admitted = read.form in _SIGNED_ROWS, (c.sql for c in self.plan.admitted)
        source = self.logged_rows(read) if is_log else self.source
        rows = GroupBy.of_rows(level, source, admitted, signed=is_log)
        if self.plan.shape and read.form in (Form.SEEK, Form.SCAN):
            rows.states.update(
                dict.fromkeys(self.plan.shape.timeless_checks, sql.literal(0, "bigint"))
            )
        return rows

    def origin(self) -> Expr:
        """The bucket in which a row lies."""
        if self.plan.bucketing is None:
            return NO_BUCKET
        return sa.func.coalesce(self.rounded_time(), NO_BUCKET)

    def rounded_time(self) -> Expr:
        """`origin`, but NULL for a row with no time."""
        assert self.plan.bucketing
        return self.plan.bucketing.key.sql

    def row_conditions(self, read: Read) -> list[Expr]:
        form = read.form
        if read.serial_key:
            return [sql.ref(self.plan.table.alias, read.serial_key) > parameter("last", "bigint")]
        if form is Form.WINDOW:
            assert self.plan.sync
            return [self.plan.sync.within(_START, _END)]
        if form is Form.REACHED:
            return [self.before_frontier(), *[sa.not_(aging.has_aged())] * bool(self.log)]
        if form is Form.LOG:
            return [
                self.before_frontier(),
                sa.not_(aging.has_aged()),
                sa.not_(logged.was_built_in()),
            ]
        clipped = self.plan.is_clipped and not self.plan.follows_buckets
        conditions = [self.before_frontier()] if clipped else []
        if self.plan.bucketing is None:
            return [*conditions, *(self.in_step(read.step_column) if read.step_column else ())]
        time = self.plan.bucketing.column
        if form is Form.SEEK:
            return [*conditions, time.within(sql.ref("_seek", "_start"), sql.ref("_seek", "_end"))]
        wanted = parameter("only", "tstzmultirange")
        instant = sql.cast(time.position, "timestamptz")  # a domain would not do
        in_wanted = sa.or_(wanted.is_(None), sql.op(instant, "<@", wanted))
        scanned = sa.and_(time.within(_START, _END), in_wanted)
        if form is Form.SCAN:
            return [*conditions, scanned]
        if form is Form.TIMELESS:
            return [*conditions, time.is_timeless]
        return [*conditions, sa.or_(scanned, time.is_timeless)]

    def in_step(self, name: str) -> list[Expr]:
        """A NULL bound is none. The planner folds these down to what an index can serve."""
        column = self.plan.table.columns[name]
        value, nulls = self.plan.fields.reference(column), parameter("step_nulls", "boolean")
        after, until = (
            parameter(f"step_{end}", column.declared_type) for end in ("after", "until")
        )
        return [
            sa.case((nulls, value.is_(None)), else_=value.is_not(None)),
            sa.or_(after.is_(None), value > after),
            sa.or_(until.is_(None), value <= until),
        ]

    def before_frontier(self) -> Expr:
        sync = self.plan.sync
        return sa.or_(sync.is_timeless, sync.before(_FRONTIER)) if sync else sa.true()

    def reached_by(self, read: Read | None) -> Reached:
        assert self.reached
        return replace(self.reached, leaves_out=read.leaves_out if read else ())

    def logged_rows(self, read: Read | None = None) -> sa.FromClause:
        if self.reached:
            return self.reached_by(read).rows(self.origin())
        assert self.log
        return logged.rows(self.log, self.plan.fields, self.origin())


def is_late() -> Expr:
    """Of a logged row: whether its bucket is sealed, or had aged when it was logged."""
    is_sealed = sql.op(logged.ORIGIN, "<@", parameter("sealed", "tstzmultirange"))
    return sa.or_(is_sealed, aging.has_aged())


def bounds(start: int, end: int) -> Parameters:
    return {"start": to_sql_text(max(start, EARLIEST)), "end": to_sql_text(min(end, LATEST))}


def _scan_bounds(ranges: Ranges, end: int) -> Parameters:
    only = ranges.to_sql_text() if len(ranges.parts) > 1 else None
    return {**bounds(min(ranges.start, end), min(ranges.end, end)), "only": only}
