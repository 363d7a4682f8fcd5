"""Where date buckets start. Each instant belongs to the latest start at or before it.

Starts are the points of a grid on the zone's wall clock. At a clock change:

                          a skipped point                a repeated point
  fixed intervals         moves to the end of the gap    starts two buckets
  calendar hours or less  starts no bucket               starts two buckets
  calendar days or more   moves to the end of the gap    starts one, the first time
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.sql import Expr
from transformd.time import instants
from transformd.time.instants import DAY, EARLIEST, FOREVER, LATEST, NO_TIME, WEEK, YEAR_ONE
from transformd.time.ranges import Range, Ranges
from transformd.time.zones import Zone, zone

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_MONDAY = -3 * DAY
_ENDLESS = 2000 * 366 * DAY
_NAMED_MONTHS = {1: "month", 3: "quarter", 12: "year"}


@dataclass(frozen=True)
class Rounding:
    """Buckets of `months` calendar months, or else of `length` on the wall clock."""

    length: int = 0
    months: int = 0
    calendar: bool = False
    zone: Zone = field(default_factory=lambda: zone("UTC"))
    offset: int = 0
    """Elapsed time by which every start is later."""
    month_offset: int = 0
    weekday: int = 0
    """On which day calendar weeks start. Monday is 0."""
    origin: int = 0
    """A point of the grid, on the wall clock."""
    once: bool = False
    """Whether a repeated point starts only one bucket, whatever the length."""

    @property
    def longest(self) -> int:
        """A bucket's length at most, clock changes apart."""
        years, months = divmod(self.months, 12)
        return self.length + (years * 366 + months * 31) * DAY

    @property
    def signature(self) -> str:
        calendar = self.calendar and (not self.zone.is_fixed or self._origin != 0)
        grid = f"{self.months}M+{self.month_offset}" if self.months else f"{self.length}us"
        if calendar and self.weekday:
            grid += f" from {WEEKDAYS[self.weekday]}"
        grid += f" from {self.origin}" * bool(self.origin) + " once" * self.once
        return f"{grid} {'calendar' if calendar else 'fixed'} {self.zone.name} {self.offset}"

    @property
    def is_weekly(self) -> bool:
        return self.calendar and self.length > 0 and self.length % WEEK == 0

    @property
    def is_whole_days(self) -> bool:
        return self.length % DAY == 0 and self.offset % DAY == 0

    def intended_week_start(self, now: int) -> str | None:
        """For weeks that an offset of whole days moves off midnight when the clocks change."""
        days, rest = divmod(self.offset, DAY)
        if self.is_weekly and days and not rest and self.zone.starts[-1] > now:
            return WEEKDAYS[(self.weekday + days) % 7]
        return None

    def floor(self, instant: int) -> int:
        """The start of the instant's bucket."""
        if instant < EARLIEST or instant >= LATEST:
            return NO_TIME if instant < EARLIEST else FOREVER
        if instant < self._clipped_until:
            return EARLIEST
        return self._floor(instant - self.offset) + self.offset

    def next(self, instant: int) -> int:
        """The end of the instant's bucket."""
        if instant < EARLIEST or instant >= LATEST:
            return EARLIEST if instant < EARLIEST else FOREVER
        return max(self._next(instant - self.offset) + self.offset, self._clipped_until)

    def ceil(self, instant: int) -> int:
        """The first start at or after the instant."""
        return self.next(instant - 1) if instant > NO_TIME else NO_TIME

    def cover(self, ranges: Ranges) -> Ranges:
        """Widen ranges to whole buckets."""
        return Ranges.of((max(self.floor(a), min(a, EARLIEST)), self.ceil(b)) for a, b in ranges)

    def buckets(self, start: int, end: int) -> Iterator[Range]:
        """Each bucket that overlaps a finite range."""
        start = self.floor(start)
        while start < end:
            following = self.next(start)
            yield start, following
            start = following

    def sql(self, time: Expr) -> Expr:
        """`floor`, for a finite `timestamptz`."""
        start = self._start_sql(time)
        if self._clipped_until == EARLIEST:
            return start
        is_first = time < instants.to_sql(self._clipped_until)
        return sa.case((is_first, instants.to_sql(EARLIEST)), else_=start)

    def next_sql(self, start: Expr) -> Expr:
        """`next`, for a bucket's start."""
        if self.zone.is_fixed and not self.months:
            return start + instants.interval_sql(self.length)
        # A step of the usual length may stay in a long bucket, or pass over a short one.
        step = start + sql.ref("_steps") * instants.interval_sql(self.longest)
        return sql.template(
            "(SELECT min(_later) FROM generate_series(1, 3) _steps, LATERAL (SELECT {} OFFSET 0) "
            "_reached(_found), LATERAL (VALUES (_found), ({})) _starts(_later) WHERE _later > {})",
            self.sql(step),
            self.sql(sql.ref("_found") - instants.interval_sql(1)),
            start,
        )

    @cached_property
    def _clipped_until(self) -> int:
        """The first bucket can't start before `EARLIEST`. If it would, this is its end."""
        if not self.offset and self._floor(EARLIEST) == EARLIEST:
            return EARLIEST
        return self._next(EARLIEST - min(self.offset, 0)) + self.offset  # no step underflows

    def _start_sql(self, time: Expr) -> Expr:
        if not self.months:
            return self._bins_sql(time)
        if not self.offset:
            return self._months_sql(time)
        offset = instants.interval_sql(self.offset)
        return self._months_sql(time - offset) + offset

    @property
    def _origin(self) -> int:
        return _MONDAY + self.weekday * DAY if self.is_weekly else self.origin

    @property
    def _starts_once(self) -> bool:
        return self.once or (self.calendar and self.length % DAY == 0)

    def _grid(self, wall_clock: int, steps: int = 0) -> int:
        """The grid point at or before a wall-clock time, or one `steps` later."""
        if self.months:
            month = instants.month_number(wall_clock)
            month += steps * self.months - (month - self.month_offset) % self.months
            return instants.month_start(month)
        return wall_clock - (wall_clock - self._origin) % self.length + steps * self.length

    def _first_regular(self, period: int) -> int:
        """From when on the grid points of a zone's period start buckets."""
        begins = self.zone.starts[period]
        if period and self._starts_once:
            return begins + max(self.zone.offsets[period - 1] - self.zone.offsets[period], 0)
        return begins

    def _gap_starts_bucket(self, period: int) -> bool:
        if not period or (self.calendar and not self._starts_once):
            return False
        begins = self.zone.starts[period]
        last_point = self._grid(begins + self.zone.offsets[period] - 1)
        return last_point >= begins + self.zone.offsets[period - 1]

    def _floor(self, instant: int) -> int:
        while True:
            period = self.zone.period(instant)
            offset = self.zone.offsets[period]
            start = self._grid(instant + offset) - offset
            if start >= self._first_regular(period):
                return start
            if self._gap_starts_bucket(period):
                return self.zone.starts[period]
            instant = self.zone.starts[period] - 1

    def _next(self, instant: int) -> int:
        period = self.zone.period(instant)
        while True:
            offset = self.zone.offsets[period]
            after = max(instant, self._first_regular(period) - 1)
            start = self._grid(after + offset, 1) - offset
            period += 1
            if period == len(self.zone.starts) or start < self.zone.starts[period]:
                return start
            if self._gap_starts_bucket(period):
                return self.zone.starts[period]

    @cached_property
    def _bins(self) -> list[tuple[int, int, int]]:
        """`(from, width, origin)` for stretches of time in which `date_bin` gives the start."""
        # An origin before the rows: older minor versions round earlier times wrongly.
        bins = [(NO_TIME, self.length, self._floor(YEAR_ONE))]
        ends = [*self.zone.starts[2:], FOREVER]
        for begins, end in zip(self.zone.starts[1:], ends, strict=False):
            head, regular = self._floor(begins), self._next(begins)
            _, width, origin = bins[-1]
            undisturbed = regular - head == width == self.length and (head - origin) % width == 0
            if not undisturbed:
                bins.append((begins, _ENDLESS, head))
                if regular < end:
                    bins.append((regular, self.length, regular))
        return bins

    def _bins_sql(self, time: Expr) -> Expr:
        starts, widths, origins = zip(*self._bins, strict=True)
        if len(starts) == 1:
            origin = instants.to_sql(origins[0] + self.offset)
            return sa.func.date_bin(instants.interval_sql(self.length), time, origin)
        index = sa.func.width_bucket(
            time, _times([NO_TIME, *(s + self.offset for s in starts[1:])])
        )
        width = sql.item(_intervals(widths), index)
        origin = sql.item(_times([origin + self.offset for origin in origins]), index)
        return sa.func.date_bin(width, time, origin)

    def _months_sql(self, time: Expr) -> Expr:
        if self.zone.is_fixed:
            return self._month_grid_sql(time, instants.interval_sql(self.zone.offsets[0]))
        # The bucket that is open at a clock change began under the offset before it.
        changes = self.zone.starts[1:]
        period = sa.func.width_bucket(time, _times(self.zone.starts))
        head_start = sql.item(_times([NO_TIME, *map(self._floor, changes)]), period)
        head_end = sql.item(_times([NO_TIME, *map(self._next, changes)]), period)
        regular = self._month_grid_sql(time, sql.item(_intervals(self.zone.offsets), period))
        return sa.case((time < head_end, head_start), else_=regular)

    def _month_grid_sql(self, time: Expr, offset: Expr) -> Expr:
        wall_clock = sa.func.timezone(offset, time)
        if self.months in _NAMED_MONTHS and self.month_offset % self.months == 0:
            start: Expr = sa.func.date_trunc(sql.literal(_NAMED_MONTHS[self.months]), wall_clock)
            return sa.func.timezone(offset, start)
        # Counting in average months has no gap at the year zero, unlike `extract(year ...)`.
        first = sa.func.date_trunc(sql.literal("month"), wall_clock)
        seconds = sa.func.date_part(sql.literal("epoch"), first)
        month = sql.cast(sa.func.round(sql.op(seconds, "/", sql.literal(2_629_746))), "int")
        multiples = 120_000 * self.months - self.month_offset  # keeps the remainder positive
        excess = sql.op(month + sql.literal(multiples, "bigint"), "%", sql.literal(self.months))
        start = first - sa.func.make_interval(0, sql.cast(excess, "int"))
        return sa.func.timezone(offset, start)


def _times(times: list[int] | tuple[int, ...]) -> Expr:
    return sql.array_literal(map(instants.to_sql_text, times), "timestamptz")


def _intervals(lengths: tuple[int, ...]) -> Expr:
    return sql.array_literal(map(instants.interval_text, lengths), "interval")
