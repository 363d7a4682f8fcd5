"""A column that holds times, whatever its type, and conditions on it that an index can serve."""

from dataclasses import dataclass, replace
from typing import Literal

import sqlalchemy as sa

from transformd import sql
from transformd.expressions.types import Column
from transformd.sql import Expr
from transformd.time.instants import DAY, EARLIEST, LATEST, interval_sql, to_sql
from transformd.time.zones import Zone, zone

EpochFormat = Literal["epoch_millis", "epoch_second"]
_PER_SECOND = {"epoch_millis": 1000, "epoch_second": 1}


@dataclass(frozen=True)
class TimeColumn:
    """`native` is a value in the column's own type; every other time here is a `timestamptz`."""

    column: Column
    native: Expr
    zone: Zone
    epoch: EpochFormat | None = None

    @property
    def is_date(self) -> bool:
        return self.column.base_type == "date"

    @property
    def is_local(self) -> bool:
        """Whether it holds times on the wall clock of `zone`."""
        return self.column.base_type == "timestamp"

    @property
    def instant(self) -> Expr:
        """The time, or NULL if it is NULL, infinite or out of range."""
        return sa.case((self.is_usable, self.to_instant(self.native)))

    @property
    def is_usable(self) -> Expr:
        return sa.and_(
            self.native >= self._to_native(to_sql(EARLIEST), zone("UTC")), self.is_finite
        )

    @property
    def is_finite(self) -> Expr:
        """Not past the latest time that we handle."""
        return self.native < self._to_native(to_sql(LATEST), zone("UTC"))

    @property
    def is_timeless(self) -> Expr:
        unusable = sa.not_(self.is_usable)
        return unusable if self.column.not_null else sa.or_(self.native.is_(None), unusable)

    def is_read_by(self, tree: sa.ClauseElement) -> bool:
        return sql.reads(tree, self.native)

    def reading(self, native: Expr) -> "TimeColumn":
        """The same kind of time, taken from somewhere else."""
        return replace(self, native=native)

    def to_instant(self, native: Expr) -> Expr:
        if self.epoch:
            # Floats would lose milliseconds, so whole seconds and the rest are added apart.
            per_second = sql.literal(_PER_SECOND[self.epoch])
            seconds = sa.func.to_timestamp(sql.op(native, "/", per_second))
            return seconds + sql.op(native, "%", per_second) * interval_sql(1000)
        if self.column.base_type == "timestamptz":
            return native
        return sa.func.timezone(self._local_zone.sql, sql.cast(native, "timestamp"))

    def at_or_after(self, bound: Expr) -> Expr:
        """`bound` must be finite."""
        if self._local_zone.is_fixed:
            return self.native >= self._to_native(bound, self._local_zone)
        nearby = sa.func.least(*self._wall_clocks(bound))
        return sa.and_(self.native >= nearby, self._exactly(self.to_instant(self.native) >= bound))

    def before(self, bound: Expr) -> Expr:
        """`bound` must be finite."""
        if self._local_zone.is_fixed:
            return self.native < self._to_native(bound, self._local_zone)
        nearby = sa.func.greatest(*self._wall_clocks(bound))
        return sa.and_(self.native < nearby, self._exactly(self.to_instant(self.native) < bound))

    def within(self, start: Expr, end: Expr) -> Expr:
        return sa.and_(self.at_or_after(start), self.before(end))

    def _exactly(self, test: Expr) -> Expr:
        """A zone could push an unusable time out of range, so the wall clock alone decides there."""
        return sa.case((self.is_usable, test), else_=sa.true())

    @property
    def _local_zone(self) -> Zone:
        return self.zone if self.is_local else zone("UTC")

    def _to_native(self, bound: Expr, fixed_zone: Zone) -> Expr:
        if self.epoch:
            seconds = sql.template("extract(epoch FROM {})", bound)
            return sql.cast(sa.func.ceil(seconds * sql.literal(_PER_SECOND[self.epoch])), "bigint")
        if self.column.base_type == "timestamptz":
            return bound
        return sa.func.timezone(fixed_zone.sql, bound)

    def _wall_clocks(self, bound: Expr) -> list[Expr]:
        """`bound` under each offset in force near it: wall clocks are not in order at a change."""
        shifts = [interval_sql(days * DAY) for days in (-1, 0, 1)]
        return [sa.func.timezone(self.zone.sql, bound + shift) - shift for shift in shifts]


def from_millis(number: Expr, unit: int = 1) -> Expr:
    """A time from a count of `unit` milliseconds since 1970. One that is out of range is missing."""
    whole = sql.cast(sa.func.floor(sql.cast(number, "numeric") * sql.literal(unit)), "bigint")
    seconds = sa.func.to_timestamp(sql.op(whole, "/", sql.literal(1000)))
    time = seconds + sql.op(whole, "%", sql.literal(1000)) * sql.literal("1 ms", "interval")
    low, high = sql.literal(-(10**14) // unit), sql.literal(10**15 // unit)
    return sa.case((number.between(low, high), time))
