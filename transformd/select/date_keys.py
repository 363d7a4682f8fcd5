"""Recognizing the keys that are date buckets, so that they use the index and can be sealed.

A key is one if its groups are the buckets of a `Rounding`, and its value lies in its own bucket.
Around a clock change that can fail: a quarter of an hour on the wall clock comes twice in autumn.
The key is then grouped by as it is, inside longer buckets that no change disturbs.
"""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from transformd.errors import Invalid
from transformd.expressions import epochs
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.formulas import DateKey, Grid
from transformd.expressions.types import INTEGERS, TIMES
from transformd.select.expression import Expression
from transformd.select.server import Server
from transformd.select.time_bucket import Bins, interval_of, microseconds_of
from transformd.time import instants
from transformd.time.instants import DAY, EARLIEST, HOUR, MILLISECOND, MINUTE, SECOND, WEEK
from transformd.time.zones import Zone, zone

Rule = Literal["wall clock", "own offset", "time_bucket"]
"""How a start is found where the clocks change. `date_trunc` keeps a row's offset below a day."""

_LENGTHS = {"second": SECOND, "minute": MINUTE, "hour": HOUR, "day": DAY, "week": WEEK}
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_MONDAY = 4 * DAY
_MODERN = instants.month_start((2000 - 1970) * 12)
"""Odd clock changes before this are left to a check, or they would rule out almost every zone."""
_UNITS = {Decimal(scale): epoch for epoch, scale in epochs.PER_SECOND.items() if epoch != "uuid_v7"}


@dataclass(frozen=True)
class _Time:
    """A column's time, as an expression has it so far."""

    column: Expression
    base: str
    zone: str
    """Of its wall clock. For a `timestamptz`, the one that it last had."""
    epoch: EpochFormat | None = None
    grid: Grid | None = None
    rule: Rule = "wall clock"
    exact_from: int = EARLIEST
    is_days: bool = False
    """Whether it had been cut to whole days before it got its `grid`."""


@dataclass(frozen=True)
class DateKeys:
    server: Server
    sync_field: str
    sync_format: EpochFormat | None

    def find(self, name: str, key: Expression) -> DateKey | None:
        time = self._time(key)
        if time is None or time.grid is None or 0 < time.grid.length < MILLISECOND:
            return None
        grid, base = time.grid, self.server.type(time.column).base
        if time.is_days and not _has_whole_days(grid):
            return None
        if base == "date":  # the same day in every zone
            grid = replace(grid, zone="UTC")
        written_in = zone(self.server.zone if base == "timestamp" else "UTC")
        lengths = [grid.length, *(math.lcm(grid.length, unit) for unit in (HOUR, DAY))]
        for length in lengths[: 1 if grid.months or grid.length >= DAY else 3]:
            bucket = replace(
                grid, length=length, once=time.rule == "wall clock" or length > grid.length
            )
            odd = _last_odd_change(bucket, grid.length, time.rule, written_in)
            if odd < _MODERN and length <= max(grid.length, WEEK):
                is_start = time.rule != "wall clock" or zone(time.grid.zone).is_fixed
                is_start &= time.base == "timestamptz" and length == grid.length
                is_start &= base != "date" or time.zone == "UTC"
                field = time.column.detail.prefix + time.column.name
                exact_from = max(time.exact_from, odd)
                is_finer = length > grid.length
                return DateKey(
                    name, field, time.epoch, bucket, is_finer, is_start, time.zone, exact_from
                )
        return None

    def _time(self, part: Expression) -> _Time | None:
        if part.kind == "column":
            return self._column(part)
        if part.kind == "cast":
            return self._cast(part.inputs[0], self.server.type(part).base, rounds=bool(part.detail))
        if part.kind == "time_bucket":
            return self._time_bucket(part.inputs[0], part.detail)
        if part.kind != "function":
            return None
        match part.name, part.inputs:
            case "date", [inner]:
                return self._cast(inner, "date")
            case "to_timestamp", [number]:
                return self._epoch(number)
            case "timezone", [name, inner] if local := self._zone(name):
                return self._at_time_zone(self._time(inner), local)
            case "date_trunc", [unit, inner]:
                return self._date_trunc(unit, inner, self.server.zone)
            case "date_trunc", [unit, inner, name] if local := self._zone(name):
                return self._date_trunc(unit, inner, local, needs_instant=True)
            case "date_bin", [width, inner, origin] if not (width.columns() or origin.columns()):
                return self._date_bin(width, inner, origin, self.server.type(part).base)
        return None

    def _column(self, column: Expression) -> _Time | None:
        base = self.server.type(column).base
        if base in ("timestamptz", "timestamp"):
            return _Time(column, base, self.server.zone)
        if base == "date":
            return _Time(column, base, self.server.zone, grid=Grid(DAY, zone=self.server.zone))
        is_synced = self.sync_field in ("", column.detail.prefix + column.name)
        if base in INTEGERS[1:] and is_synced and self.sync_format in _UNITS.values():
            return _Time(column, base, "UTC", self.sync_format)
        return None

    def _epoch(self, number: Expression) -> _Time | None:
        """Of `to_timestamp(seconds)`, where those may be such as `millis / 1000`."""
        scale, truncates = Decimal(1), False
        number = self._widened(number)
        if number.name == "/" and len(number.inputs) == 2 and not number.inputs[1].columns():
            truncates = self.server.type(number).base in INTEGERS
            divisor = self.server.value(number.inputs[1], "CAST({} AS numeric)") or Decimal(0)
            number, scale = self._widened(number.inputs[0]), divisor
        epoch = _UNITS.get(scale)
        if number.kind != "column" or self.server.type(number).base not in INTEGERS[1:]:
            return None
        if epoch is None or (epoch == "epoch_nanos" and not truncates):  # a float rounds those up
            return None
        return _Time(number, "timestamptz", "UTC", epoch, exact_from=0 if truncates else EARLIEST)

    def _widened(self, number: Expression) -> Expression:
        while number.kind == "cast" and self.server.type(number).declared in (
            "double precision", "numeric", "bigint"
        ):  # fmt: skip
            if number.inputs[0].kind != "column" and self.server.type(number).base == "int8":
                break
            number = number.inputs[0]
        return number

    def _zone(self, name: Expression) -> str | None:
        if name.columns() or self.server.type(name).base not in ("text", "varchar"):
            return None
        return _known_zone(self.server.value(name))

    def _cast(self, inner: Expression, to: str, *, rounds: bool = False) -> _Time | None:
        time = self._time(inner)
        if time is None or to not in TIMES or time.base in INTEGERS:
            return None
        if rounds and time.grid is None:
            return None
        if (time.base == "timestamptz") != (to == "timestamptz"):
            time = self._at_time_zone(time, self.server.zone)
        if time is None or to != "date":
            return time and replace(time, base=to)
        if time.grid is None:
            return replace(time, base=to, grid=Grid(DAY, zone=time.zone))
        is_midnight = _has_whole_days(time.grid) and time.grid.zone == time.zone
        return replace(time, base=to) if is_midnight else None

    def _at_time_zone(self, time: _Time | None, local: str) -> _Time | None:
        if time is None or time.base in INTEGERS:
            return None
        if time.base != "timestamptz":
            is_own = time.zone == local and (time.base != "date" or local == self.server.zone)
            return replace(time, base="timestamptz") if is_own else None
        if self.server.type(time.column).base == "date" and time.zone != local:
            return None
        if time.grid and not zone(local).is_fixed:  # two starts may be one time on the wall clock
            is_long = time.grid.months or time.grid.length >= DAY
            if not (is_long and time.grid.zone == local):
                return None
        return replace(time, base="timestamp", zone=local)

    def _unrounded(self, inner: Expression) -> _Time | None:
        """Or rounded to days, which longer buckets can be made of."""
        time = self._time(inner)
        if time and time.grid == Grid(DAY, zone=time.zone) and time.rule == "wall clock":
            return replace(time, is_days=True)
        return None if time is None or time.grid else time

    def _date_trunc(
        self, unit: Expression, inner: Expression, local: str, *, needs_instant: bool = False
    ) -> _Time | None:
        time = self._unrounded(inner)
        if time is None or unit.columns() or (needs_instant and time.base != "timestamptz"):
            return None
        name = str(self.server.value(unit)).lower().removesuffix("s")
        if name not in _LENGTHS | _MONTHS or (time.grid and local != time.zone):
            return None
        length, is_local = _LENGTHS.get(name, 0), time.base == "timestamp"
        local = time.zone if is_local else local
        grid = Grid(length, _MONTHS.get(name, 0), local, origin=_MONDAY * (name == "week"))
        if is_local:
            return replace(time, grid=grid)
        rule: Rule = "own offset" if 0 < length < DAY else "wall clock"
        return replace(time, base="timestamptz", zone=local, grid=grid, rule=rule)

    def _date_bin(
        self, width: Expression, inner: Expression, origin: Expression, base: str
    ) -> _Time | None:
        time, (_, length) = self._unrounded(inner), interval_of(self.server, width)
        start = microseconds_of(self.server, origin, f"CAST({{}} AS {base})")
        if time is None or time.base != base or length <= 0 or start is None:
            return None
        if time.grid and base == "timestamptz" and time.zone != "UTC":
            return None
        local = "UTC" if base == "timestamptz" else time.zone
        return replace(time, zone=local, grid=Grid(length, zone=local, origin=start % length))

    def _time_bucket(self, inner: Expression, bins: Bins) -> _Time | None:
        time = self._unrounded(inner)
        if time is None or bins.offset_months:
            return None
        if time.epoch and time.base in INTEGERS:
            scaled = [value * SECOND for value in (bins.length, bins.offset)]
            if any(value % epochs.PER_SECOND[time.epoch] for value in scaled):
                return None
            length, origin = (value // epochs.PER_SECOND[time.epoch] for value in scaled)
            return replace(time, grid=Grid(length, origin=origin))
        local = _known_zone(bins.zone or "UTC") if time.base == "timestamptz" else time.zone
        if local is None or (time.grid and local != time.zone):
            return None
        grid = Grid(bins.length, bins.months, local, bins.offset, bins.origin)
        if bins.zone:
            return replace(time, zone=local, grid=grid, rule="time_bucket")
        if bins.length:
            grid = replace(grid, offset=0, origin=(bins.origin + bins.offset) % bins.length)
        if grid.offset and not zone(local).is_fixed:  # it is on the wall clock, and ours is not
            return None
        return replace(time, zone=local, grid=grid)


def _has_whole_days(grid: Grid) -> bool:
    """An offset is elapsed time, so it stays whole days only where the clocks never change."""
    lengths = (grid.length, grid.offset, grid.origin if grid.length else 0)
    return not any(part % DAY for part in lengths) and (zone(grid.zone).is_fixed or not grid.offset)


def _known_zone(name: str | None) -> str | None:
    """PostgreSQL reads an offset or an abbreviation otherwise than we do."""
    try:
        is_plain = name and ("/" in name or name.upper() in ("UTC", "GMT"))
        found = zone(name) if name and is_plain else None
    except Invalid:
        return None
    return None if found is None else "UTC" if found.offsets == (0,) else found.name


def _last_odd_change(bucket: Grid, length: int, rule: Rule, written_in: Zone) -> int:
    """From when on no clock change parts a key of this length from its bucket."""
    local, last = zone(bucket.zone), EARLIEST
    reach = 2 * (bucket.length + bucket.months * 31 * DAY) + abs(bucket.offset) + DAY

    def starts_in(first: int, end: int) -> bool:
        """Whether a bucket starts in a stretch of the wall clock."""
        if not bucket.months:
            return end - 1 - (end - 1 - bucket.origin) % bucket.length >= first
        month = instants.month_number(end - 1)
        return instants.month_start(month - (month - bucket.origin) % bucket.months) >= first

    for change, old, new in zip(local.starts[1:], local.offsets, local.offsets[1:], strict=False):
        first, end = change + min(old, new), change + max(old, new)
        if rule == "wall clock":
            is_odd = new < old and starts_in(first + 1, end)
        elif length == bucket.length and length and (new - old) % length == 0:
            is_odd = not starts_in(first, first + 1)
        elif length < bucket.length:  # a key may lie up to its length before the change
            is_odd = starts_in(first - length + 1, end)
        else:
            is_odd = rule == "own offset" or starts_in(first + (new > old), end)
        last = change + reach if is_odd else last
    # A `timestamp` that the clocks skipped counts as a later one, which must be in the same bucket.
    offsets = written_in.offsets
    for change, old, new in zip(written_in.starts[1:], offsets, offsets[1:], strict=False):
        if new > old and (
            local is not written_in or starts_in(change + old + 1, change + 2 * new - old)
        ):
            last = max(last, change + reach)
    return last
