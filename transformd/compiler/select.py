"""A `select` transform: the keys, states and columns of a query that has been taken apart."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.base import MetricNode, Node, Output
from transformd.aggregations.core.levels import Key
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.aggregations.metrics.sql_aggregates import meaning_of, output_of
from transformd.compiler.latest import Lowered
from transformd.config.models import SyncTime
from transformd.errors import Invalid
from transformd.expressions import epochs, terms
from transformd.expressions.formulas import DateKey, Grid, SelectQuery, Term
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Type
from transformd.expressions.unreadable import Unreadable
from transformd.sql import Expr
from transformd.time.instants import (
    DAY,
    EARLIEST,
    LATEST,
    NO_TIME,
    WEEK,
    interval_sql,
    to_iso,
    to_sql,
)
from transformd.time.rounding import Rounding
from transformd.time.zones import zone

_HAVING = ""
"""A name that no column can have."""


@dataclass(frozen=True)
class DateColumn:
    """The destination's column for a date bucket, where that is not simply the bucket's start.

    It may be a date, a wall clock or an integer. Each of its values lies in its own bucket.
    """

    key: DateKey
    term: Term
    time: TimeColumn
    rounding: Rounding

    @property
    def operation(self) -> str:
        """In its key's signature. The same buckets may be shown on another wall clock."""
        is_moved = not self.key.is_start and self.key.zone != self.key.grid.zone
        return f"round {self.rounding.signature}" + f" shown in {self.key.zone}" * is_moved

    def value_at(self, start: Expr) -> Expr:
        """The query's own expression, of a row at the bucket's start."""
        if self.key.is_start:
            return start
        if self.time.epoch:
            native = epochs.to_native(start, self.time.epoch, round_up=True)
        elif self.time.column.base_type == "timestamptz":
            native = start
        else:
            local = self.time.zone if self.time.is_local else zone("UTC")
            native = sa.func.timezone(local.sql, start)
        column = self.time.column
        wide = "bigint" if self.time.epoch else column.base_type
        return sql.template(self.term.template, sql.cast(native, wide))

    def bucket_of(self, value: Expr) -> Expr:
        """NULL for a value that is in none."""
        local, base = zone(self.key.zone).sql, self.term.type.base
        if self._is_integer:
            instant = self.time.reading(value).instant
        elif self.time.is_date:
            wall_clock = sa.func.timezone(local, value) if base == "timestamptz" else value
            instant = sa.func.timezone(sql.literal("UTC"), sql.cast(wall_clock, "timestamp"))
        elif base == "timestamptz":
            instant = value
        else:
            instant = sa.func.timezone(local, sql.cast(value, "timestamp"))
        return sa.case((sa.func.isfinite(instant), self.rounding.sql(instant)))

    def within(self, value: Expr, start: Expr, end: Expr) -> Expr:
        """Whether its bucket starts in a range. An index can serve it."""
        first = sa.func.greatest(start, to_sql(EARLIEST))
        last = sa.func.least(sa.func.greatest(end, to_sql(EARLIEST)), to_sql(LATEST))
        if self._is_integer:
            return self.time.reading(value).within(first, last)
        if self.key.zone == self.key.grid.zone == "UTC":
            return sa.and_(value >= self._like(first), value < self._like(last))
        day, bucket = interval_sql(DAY), self.bucket_of(value)
        nearby = value.between(self._like(first - day), self._like(last + day))
        return sa.and_(nearby, bucket >= start, bucket < end)

    @property
    def _is_integer(self) -> bool:
        return self.term.type.base.startswith("int")

    def _like(self, instant: Expr) -> Expr:
        is_instant = self.term.type.base == "timestamptz"
        return instant if is_instant else sa.func.timezone(sql.literal("UTC"), instant)


@dataclass(frozen=True)
class Shape:
    """How the destination of a `select` differs from a pivot's."""

    names: tuple[str, ...]
    """Of all its columns, in order."""
    keys: dict[str, Output]
    date: DateColumn | None
    timeless_checks: list[str]
    """States that count only rows with no usable time, so that a bucket's scan can skip them."""


@dataclass
class _HavingClause(Node):
    condition: Expr

    def keeps(self) -> Expr:
        return self.condition


def lower_select(select: SelectQuery, scope: Scope, *, is_local: bool) -> tuple[Lowered, Shape]:
    fields, groupings, unshown, date = scope.fields, {}, [], None
    for name, term in select.keys.items():
        if select.date and name == select.date.name:
            times = fields.time(select.date.field, select.date.epoch)
            assert times.time
            date = DateColumn(select.date, term, times.time, rounding_of(select.date.grid))
            starts = times.map(date.rounding.sql, Type.TIME, date.operation)
            bucket = Grouping(starts, times, True, date.rounding)
            if not select.date.is_finer:
                groupings[name] = bucket
                continue
            unshown.append(bucket)
        values = terms.values_of(term, fields)
        groupings[name] = Grouping(values, values, keeps_missing=True)
    scope = scope.group(*groupings.values(), *unshown)
    keys = dict(zip(groupings, scope.grain.keys, strict=False))
    checks = _watch_for_misfits(date, keys[date.key.name], scope) if date and not unshown else []
    types = {name: term.type.declared for name, term in select.keys.items()}
    shown = {name: sql.cast(_shown(name, key, date), types[name]) for name, key in keys.items()}
    named = {name: key.meaning for name, key in keys.items()}
    formulas = select.columns | ({_HAVING: select.having} if select.having else {})
    outputs = {n: output_of(f, scope, shown, is_local=is_local) for n, f in formulas.items()}
    nodes: dict[str, Node] = {}
    if having := outputs.pop(_HAVING, None):
        nodes[_HAVING] = _HavingClause(having.sql)
    for name, output in outputs.items():
        # As in the query, a column is not computed for a group that is left out.
        may_fail = not select.columns[name].is_bare
        value = sa.case((having.sql, output.sql)) if having and may_fail else output.sql
        nodes[name] = MetricNode({"value": replace(output, sql=value)})
    meanings = {name: meaning_of(formula, fields, named) for name, formula in formulas.items()}
    shape = Shape(select.names, {n: Output(shown[n], types[n]) for n in keys}, date, checks)
    return Lowered(scope, list(keys), nodes, meanings, types), shape


def synced_time(time: SyncTime, select: SelectQuery) -> SyncTime:
    """What is left out follows from the date bucket."""
    date = select.date
    if date is None and not time.field:
        raise Invalid(
            "the query has no date bucket of a column, so name the field to sync by, or write "
            '"sync: {capture: triggers}"; for a bucket of an integer, give its unit as "format"'
        )
    if date is None or time.field not in ("", date.field):
        return time
    if time.format and date.epoch not in (None, time.format):
        raise Invalid(f'the query reads "{date.field}" as {date.epoch}; give that as the "format"')
    return time.replacing(field=date.field, format=date.epoch)


def rounding_of(grid: Grid) -> Rounding:
    local = zone(grid.zone)
    if grid.months:
        return Rounding(0, grid.months, True, local, grid.offset, grid.origin)
    if not local.is_fixed:
        return Rounding(
            grid.length, zone=local, offset=grid.offset, origin=grid.origin, once=grid.once
        )
    offset = (grid.origin + grid.offset) % grid.length
    if (grid.length, offset) == (WEEK, 4 * DAY):  # from a Monday
        return Rounding(WEEK, calendar=True, zone=local)
    return Rounding(grid.length, zone=local, offset=offset)


def _shown(name: str, key: Key, date: DateColumn | None) -> Expr:
    """From a cell's key to the column's value."""
    if date is None or name != date.key.name or date.key.is_finer:
        return key.column
    return date.value_at(sa.func.nullif(sql.ref("bucket"), to_sql(NO_TIME)))


def _watch_for_misfits(date: DateColumn, key: Key, scope: Scope) -> list[str]:
    """Count the rows whose key in the query is not their bucket's. Gives `Shape.timeless_checks`."""
    time, subject = date.time, f'"{date.key.field}" has times'
    is_infinite = sa.and_(time.native.is_not(None), sa.not_(time.is_usable))
    scope.watch(
        [Unreadable(f"{subject} that are infinite", is_infinite, key.meaning.under("infinite"))]
    )
    timeless = list(scope.level().warnings)
    if date.key.exact_from > EARLIEST:
        differs = terms.sql_of(date.term, scope.fields).is_distinct_from(date.value_at(key.sql))
        is_old = sa.and_(time.before(to_sql(date.key.exact_from)), time.is_usable)
        message = f"{subject} before {to_iso(date.key.exact_from)} that fit no bucket"
        scope.watch([Unreadable(message, sa.case((is_old, differs)), key.meaning.under("misfit"))])
    return timeless
