"""A column that holds times, whatever its type, and conditions on it that an index can serve."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from transformd import sql
from transformd.expressions import epochs
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.types import Column
from transformd.sql import Expr, Select
from transformd.time.instants import DAY, EARLIEST, LATEST, interval_sql, to_sql
from transformd.time.zones import Zone, zone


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
    def is_uuid(self) -> bool:
        """If so, rows with no time lie anywhere among the others."""
        return self.epoch == "uuid_v7"

    @property
    def is_local(self) -> bool:
        """Whether it holds times on the wall clock of `zone`."""
        return self.column.base_type == "timestamp"

    @property
    def instant(self) -> Expr:
        """The time, or NULL if it is NULL, infinite or out of range."""
        return sa.case((self.is_usable, self.to_instant(self.native)))

    @property
    def position(self) -> Expr:
        """Where a row with a usable time lies among the buckets."""
        return self.to_instant(self.native)

    @property
    def lead(self) -> int:
        """With a zone for each row: how long before its bucket a row's time can be."""
        return 0

    @property
    def lag(self) -> int:
        """And how long after it."""
        return 0

    @property
    def slack(self) -> int:
        """And how far on either side, at any time in history."""
        return 0

    @property
    def is_usable(self) -> Expr:
        return sa.and_(
            self.native >= self._to_native(to_sql(EARLIEST), zone("UTC")), self.is_finite
        )

    @property
    def is_finite(self) -> Expr:
        """Not past the latest time that we handle."""
        return self._if_timed(self.native < self._to_native(to_sql(LATEST), zone("UTC")))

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
            return epochs.to_instant(native, self.epoch)
        if self.column.base_type == "timestamptz":
            return native
        return sa.func.timezone(self._local_zone.sql, sql.cast(native, "timestamp"))

    def at_or_after(self, bound: Expr) -> Expr:
        """`bound` must be finite."""
        if self._local_zone.is_fixed:
            return self._if_timed(self.native >= self._to_native(bound, self._local_zone))
        nearby = sa.func.least(*self._wall_clocks(bound))
        return sa.and_(self.native >= nearby, self._exactly(self.to_instant(self.native) >= bound))

    def before(self, bound: Expr) -> Expr:
        """`bound` must be finite."""
        if self._local_zone.is_fixed:
            return self._if_timed(self.native < self._to_native(bound, self._local_zone))
        nearby = sa.func.greatest(*self._wall_clocks(bound))
        return sa.and_(self.native < nearby, self._exactly(self.to_instant(self.native) < bound))

    def within(self, start: Expr, end: Expr) -> Expr:
        return sa.and_(self.at_or_after(start), self.before(end))

    def edge(self, rows: Select, *, is_last: bool) -> Select:
        """The first or last time of some rows, as an index gives it. NULL if there are none."""
        # `max` of all the rows would use no index through a join, and there is none of a `uuid`.
        ordered = rows.order_by(self.native.desc() if is_last else self.native).limit(sql.raw("1"))
        first = ordered.add_columns(self.position.label("_edge")).subquery("_first")
        return sa.select(sa.func.max(first.c._edge).label("_edge"))

    def _if_timed(self, test: Expr) -> Expr:
        return sa.and_(test, epochs.is_v7(self.native)) if self.is_uuid else test

    def _exactly(self, test: Expr) -> Expr:
        """A zone could push an unusable time out of range, so the wall clock alone decides there."""
        return sa.case((self.is_usable, test), else_=sa.true())

    @property
    def _local_zone(self) -> Zone:
        return self.zone if self.is_local else zone("UTC")

    def _to_native(self, bound: Expr, fixed_zone: Zone) -> Expr:
        if self.epoch:
            return epochs.to_native(bound, self.epoch, round_up=True)
        if self.column.base_type == "timestamptz":
            return bound
        return sa.func.timezone(fixed_zone.sql, bound)

    def _wall_clocks(self, bound: Expr) -> list[Expr]:
        """`bound` under each offset in force near it: wall clocks are not in order at a change."""
        shifts = [interval_sql(days * DAY) for days in (-1, 0, 1)]
        return [sa.func.timezone(self.zone.sql, bound + shift) - shift for shift in shifts]
