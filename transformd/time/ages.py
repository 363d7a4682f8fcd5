"""How old a row is when a purge may take it: `now() - interval`, in whatever zone that runs."""

from dataclasses import dataclass
from functools import lru_cache

from transformd.time.durations import Span
from transformd.time.instants import DAY, HOUR, add_months, month_number, month_start
from transformd.time.zones import MOST_AHEAD, MOST_BEHIND, offsets_everywhere

_RECENT = 100 * DAY
"""Before this, working out each hour's age would take too long."""


@dataclass(frozen=True)
class Age:
    span: Span
    lead: int = 0
    """How much older a row looks to a session that reads its time in the wrong zone."""

    def at(self, now: int) -> int:
        """No purge up to now has taken a younger row. It is the same throughout an hour."""
        if self.span.longest < DAY:
            return self.span.length
        return _shortest(self.span, now - now % HOUR) - self.lead

    def steps(self, start: int, end: int) -> dict[int, int]:
        """`at` the start, and at each later time up to the end at which it changes."""
        if self.span.longest < DAY:
            return {start: self.span.length}
        first = max(start, end - _RECENT)
        steps = {start: (last := self.at(start) if first == start else self._least)}
        for hour in range(first - first % HOUR + HOUR, end + 1, HOUR):
            if (age := self.at(hour)) != last:
                steps[hour] = last = age
        return steps

    @property
    def _least(self) -> int:
        """At any time. Only February is under 30 days, and no clock goes forward by over 3 hours."""
        years, months = divmod(self.span.months, 12)
        days = 365 * years + max(30 * months - 2, 0)
        return days * DAY + self.span.length - 3 * HOUR - self.lead


@lru_cache(maxsize=4096)
def _shortest(span: Span, hour: int) -> int:
    # An interval depends on a zone through its date, so the two outermost zones are the extremes.
    age = span.length + min(
        wall_clock - _months_before(wall_clock, span.months)
        for offset in (-MOST_BEHIND, MOST_AHEAD)
        for wall_clock in (hour + offset, hour + offset + HOUR - 1)
    )
    return age - _clock_change((hour - age) // DAY, hour // DAY)


def _months_before(wall_clock: int, months: int) -> int:
    """The latest that this has given so far. From 29 to 31 March, a month ago is 28 February."""
    then = add_months(wall_clock, -months)
    is_clamped = add_months(then, months) != wall_clock
    return month_start(month_number(then) + 1) if is_clamped else then


@lru_cache(maxsize=1024)
def _clock_change(then: int, today: int) -> int:
    """The most by which any zone's clocks went forward from around one day to around another."""
    days = (then - 1, then + 2, today - 1, today + 1)
    offsets = set(zip(*(offsets_everywhere(day * DAY) for day in days), strict=True))
    return int(max(max(each[2:]) - min(each[:2]) for each in offsets))
