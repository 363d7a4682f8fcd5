"""A transform's stored cells, standing in for its raw table in a chain or a search."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Key, Level
from transformd.compiler.plan import Plan
from transformd.compiler.storage import BUCKET, NO_BUCKET, CellTable
from transformd.errors import Invalid
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.fields import Fields
from transformd.expressions.local_dates import LocalDate
from transformd.expressions.signatures import Signature
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Column
from transformd.expressions.values import Lone, Values, unchanged
from transformd.sql import Expr
from transformd.time import instants
from transformd.time.instants import to_iso
from transformd.time.nesting import first_cut
from transformd.time.ranges import Ranges
from transformd.time.rounding import Rounding

CELLS = "_stored_cells"
"""The alias of the cell table that is being read."""


@dataclass(frozen=True)
class CellColumn:
    """The meaning of a leaf that reads a key of those cells."""

    name: str

    @property
    def sql(self) -> Expr:
        return sql.ref(CELLS, self.name, meaning=self)


STORED_BUCKET = CellColumn(BUCKET).sql


@dataclass(frozen=True, eq=False)
class Rollup:
    plan: Plan
    tables: Mapping[Level, CellTable]
    raw_fields: Fields
    """Of the table at the root of the chain."""
    unfilled: Mapping[str, Ranges] = field(default_factory=dict)
    """By `table.column`: the buckets that lack a state or key."""

    @property
    def id(self) -> str:
        return self.plan.config.id

    @cached_property
    def implied(self) -> frozenset[Signature]:
        """The signatures of conditions that all its rows meet, by its own query or an ancestor's."""
        fields, query = self.plan.fields, self.plan.config.source.query
        conjuncts = [part.condition(fields) for part in query.conjuncts()] if query else []
        own = frozenset(condition.signature for condition in (*self.plan.root.where, *conjuncts))
        parent = fields.rollup if isinstance(fields, KeyFields) else None
        return own | parent.implied if parent else own

    @property
    def has_all_keys(self) -> bool:
        """Whether it has every key of the chain's first transform, the date bucket apart."""
        fields, own = self.plan.fields, {key.meaning for key in self.plan.other_keys}
        parent = fields.rollup if isinstance(fields, KeyFields) else None
        return not parent or (
            parent.has_all_keys and all(key.meaning in own for key in parent.plan.other_keys)
        )

    def knowing(self, results: Mapping[str, Column]) -> "Rollup":
        """With the types of a child's own SQL."""
        table = replace(self.raw_fields.table, sql_results=results)
        return replace(self, raw_fields=replace(self.raw_fields, table=table))

    def fields(self, *, now: int | None = None, trusted: bool = True) -> Fields:
        """Under the raw table's names, but reading the rollup's keys wherever it has them."""
        raw = self.raw_fields
        return KeyFields(raw.table, raw.time_zone, raw.epochs, trusted, now, rollup=self)


@dataclass(frozen=True)
class KeyFields(Fields):
    """Values keep their signatures, so states get the names that the rollup stores them under.

    A field that is no key still refers to the raw table. `derive` refuses what would need that.
    """

    rollup: Rollup | None = None

    def values(self, name: str) -> Values:
        return self._from_keys(super().values(name))

    def time(self, name: str, epoch: EpochFormat | None = None) -> Values:
        return self._from_keys(super().time(name, epoch))

    def local_date(self, date: LocalDate) -> LocalDate:
        """From the starts of stored buckets that nest in these."""
        assert self.rollup
        plan = self.rollup.plan
        bucketed = plan.bucketing.key.of.signature if plan.bucketing else None
        date = replace(date, has_periods=bucketed == date.grid)
        for key in plan.other_keys:
            if (
                (stored := key.local)
                and not stored.times.many
                and stored.times.signature == date.times.signature
                and stored.zones.signature == date.zones.signature
                and first_cut(date.rounding, stored.rounding) is None
            ):
                starts = replace(date.times, source=CellColumn(key.name).sql, read=unchanged)
                return replace(date, times=starts)
        return date

    def _from_keys(self, values: Values) -> Values:
        assert self.rollup
        plan = self.rollup.plan
        for key in plan.other_keys:
            is_single = values.json is not None or not values.many
            if is_plain(key) and key.of.signature == values.signature and is_single:
                return _as_stored(values, CellColumn(key.name).sql)
        time, bucketed = values.time, plan.bucketing.key.time if plan.bucketing else None
        if bucketed and bucketed.lag:
            return values  # a period says too little of its rows' times
        if plan.bucketing and time and bucketed and time.column.name == bucketed.column.name:
            stored = (plan.bucketing.rounding, self.rollup.id)
            bucket = BucketTime(time.column, time.native, time.zone, time.epoch, *stored)
            return replace(values, time=bucket)
        return values


def _as_stored(values: Values, key: Expr) -> Values:
    """A key must compare as its column does, be that a `real` or a `date`."""
    if values.json is not None:  # `derive` checks that no row had several
        source = sa.func.array_remove(sql.array_of(key), sa.null())
        return replace(values, source=source, lone=Lone(sa.true(), key), contents=None)
    time = values.time.reading(key) if values.time and values.time.is_date else None
    return Values(
        key, values.type, values.signature, time=time, column=values.column, origin=values.origin
    )


@dataclass(frozen=True)
class BucketTime(TimeColumn):
    """A time that is known only by its bucket. A bound can be tested if it cuts none."""

    rounding: Rounding = field(default_factory=Rounding)
    rollup_id: str = ""

    @property
    def is_usable(self) -> Expr:
        return STORED_BUCKET > NO_BUCKET

    def is_read_by(self, tree: sa.ClauseElement) -> bool:
        return sql.reads(tree, self.native, STORED_BUCKET)

    def at_or_after(self, bound: Expr) -> Expr:
        return self._checked(bound) <= STORED_BUCKET

    def before(self, bound: Expr) -> Expr:
        return sa.and_(self.is_usable, self._checked(bound) > STORED_BUCKET)

    def _checked(self, bound: Expr) -> Expr:
        for instant in (found.value for found in sql.find(instants.Instant, bound)):
            start, end = self.rounding.floor(instant), self.rounding.next(instant)
            if start in (instant, instants.NO_TIME, instants.FOREVER):
                continue
            raise Invalid(
                f'the bound {instants.to_sql_text(instant)} on "{self.column.name}" cuts a bucket of '
                f'"{self.rollup_id}"; use gte or lt with a bucket\'s start, such as {to_iso(start)} or {to_iso(end)}'
            )
        return bound


def is_plain(key: Key) -> bool:
    """Whether a key holds its field's values as they are."""
    return key.meaning == key.of.signature
