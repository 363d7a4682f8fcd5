"""Date buckets in a zone that each row names.

Such buckets overlap, so work is divided, and history sealed, by *periods*: all zones' February is one.
A period goes by its dates in UTC, and follows from a bucket's start alone, as the destination has no more.
"""

import json
from dataclasses import dataclass, field
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.errors import Invalid
from transformd.expressions import jsonb
from transformd.expressions.signatures import Signature
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Type
from transformd.expressions.unreadable import Unreadable
from transformd.expressions.values import Values
from transformd.sql import Expr, Select
from transformd.time.instants import DAY, EARLIEST, HOUR, LATEST, MINUTE, interval_sql, to_sql
from transformd.time.rounding import Rounding
from transformd.time.zones import MOST_AHEAD, MOST_BEHIND, zone_names

_UNITS = {(0, MINUTE): "minute", (0, HOUR): "hour", (0, DAY): "day", (0, 7 * DAY): "week"}
_UNITS |= {(1, 0): "month", (3, 0): "quarter", (12, 0): "year"}
_FURTHEST_EVER = 16 * HOUR
"""From UTC, counting the local mean times of old."""


def unit_of(rounding: Rounding) -> str:
    """As `date_trunc` calls it."""
    unit = _UNITS.get((rounding.months, rounding.length))
    is_moved = rounding.offset or rounding.month_offset or rounding.weekday
    if unit is None or is_moved or not rounding.calendar:
        raise Invalid(
            "a zone for each row needs a calendar_interval of 1m, 1h, 1d, 1w, 1M, 1q or 1y, and no "
            "offset or week_start; use one of those, or one zone for all rows",
            "time_zone",
        )
    return unit


def zones_in(names: Values) -> Values:
    """NULL is UTC. So is an unknown name, which is noted as unreadable."""
    if names.type not in (Type.TEXT, Type.JSON) or (names.many and not names.is_usually_single):
        raise Invalid("this needs one zone's name in each row; use a text column")
    text = (names.map(jsonb.text, Type.TEXT, "string") if names.type is Type.JSON else names).one
    name = sql.template('lower({} COLLATE "C")', text)
    # An object's keys are searched by halves. Inside a CASE, an array's items are tried one by one.
    known_names = sql.literal(json.dumps(dict.fromkeys(sorted(zone_names()), 0)), "jsonb")
    is_known = sql.op(known_names, "?", name)
    assert names.origin
    message = f"{names.origin.subject} has values that are not time zones such as Europe/Berlin"
    unknown = Unreadable(message, sa.not_(is_known), names.signature.under("unknown zone"))
    names.origin.notes.append(unknown)
    known = sa.case((is_known, name), else_=sql.literal("utc"))
    return Values(known, Type.TEXT, names.signature.under("zone"))


@dataclass(frozen=True)
class LocalDate:
    times: Values
    zones: Values
    rounding: Rounding
    """Of the periods."""
    has_periods: bool = True
    """False where they would find no rows, as in a child whose parent's do not nest in them."""

    @cached_property
    def starts(self) -> Values:
        unit = unit_of(self.rounding)

        def read(item: Expr) -> Expr:
            return sa.func.date_trunc(sql.literal(unit), self.times.read(item), self.zones.one)

        signature = Signature.of(f"local {unit}", self.times.signature, self.zones.signature)
        return self.times.reading(read, Type.TIME, signature)

    @property
    def grid(self) -> Signature:
        """Equal for periods that nest as their roundings do."""
        name = unit_of(self.rounding) if self.rounding.longest <= DAY else "long"
        return Signature.of(f"{name} periods", self.times.signature, self.zones.signature)

    def periods(self) -> Values | None:
        """None unless the times are a plain column, by which rows can be found."""
        if not (self.has_periods and (time := self.times.time)):
            return None
        period = self.bucket_of(self.starts.one)
        column = _Periods(time.column, time.native, time.zone, time.epoch, period, self.rounding)
        return Values(period, Type.TIME, self.grid, time=column)

    def bucket_of(self, start: Expr) -> Expr:
        """The period of the bucket that has a start."""
        inside = sa.func.timestamptz_larger(start + interval_sql(self._shift), to_sql(EARLIEST))
        return self.rounding.sql(sa.func.timestamptz_smaller(inside, to_sql(LATEST - 1)))

    def within(self, start: Expr, first: Expr, end: Expr) -> Expr:
        """Whether `bucket_of` is in a range. An index can serve it."""
        slack, period = interval_sql(self.rounding.longest + self._shift), self.bucket_of(start)
        return sa.and_(start.between(first - slack, end + slack), period >= first, period < end)

    @property
    def _shift(self) -> int:
        """Takes a start into its period. Days that start together share one, so +14:00 goes with -10:00."""
        length = self.rounding.longest
        return 0 if length < DAY else 13 * HOUR if length == DAY else DAY


@dataclass(frozen=True)
class _Periods(TimeColumn):
    """A row counts as lying at the start of its period. The column's index finds those nearby."""

    period: Expr = field(default_factory=sa.null)
    rounding: Rounding = field(default_factory=Rounding)

    @property
    def lead(self) -> int:
        return 0 if self.rounding.longest < DAY else MOST_AHEAD

    @property
    def lag(self) -> int:
        return self.rounding.longest if self.rounding.longest < DAY else MOST_BEHIND

    @property
    def slack(self) -> int:
        return self.rounding.longest if self.rounding.longest < DAY else _FURTHEST_EVER

    @property
    def position(self) -> Expr:
        return self.period

    def at_or_after(self, bound: Expr) -> Expr:
        first, end = self._either_side(bound)
        is_after = sa.or_(super().at_or_after(end), self.period >= bound)
        return sa.and_(super().at_or_after(first), is_after)

    def before(self, bound: Expr) -> Expr:
        first, end = self._either_side(bound)
        return sa.and_(super().before(end), sa.or_(super().before(first), self.period < bound))

    def _either_side(self, bound: Expr) -> tuple[Expr, Expr]:
        """Only between these times does a row's zone, which is slow to apply, decide its side."""
        last = self.rounding.sql(bound - interval_sql(1))
        end = last + interval_sql(self.rounding.longest + self.slack)
        return bound - interval_sql(self.slack), end

    def edge(self, rows: Select, *, is_last: bool) -> Select:
        """The last row's period may not be the last, so the rows near it are searched too."""
        found = super().edge(rows, is_last=is_last).cte("_near")
        near = sql.raw("(SELECT _edge FROM _near)")  # Citus takes no correlated subquery here
        if is_last:
            shortest = self.rounding.length or self.rounding.longest - 3 * DAY
            further = rows.add_columns(sa.func.max(self.period))
            further = further.where(self.at_or_after(near + interval_sql(shortest)))
        else:
            further = rows.add_columns(sa.func.min(self.period)).where(self.before(near))
        edge = sa.func.coalesce(further.scalar_subquery(), near)
        return sa.select(edge).add_cte(found, nest_here=True)
