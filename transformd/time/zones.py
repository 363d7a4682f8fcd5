"""A time zone as a table of offsets.

Python and the generated SQL both round from this one table, so they agree on every bucket even
when the server's zone data is of another vintage.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from transformd.errors import Invalid, did_you_mean
from transformd.options import checked_by
from transformd.sql import Expr, literal
from transformd.time.instants import DAY, HOUR, MINUTE, NO_TIME, SECOND, interval_sql, month_start

MOST_AHEAD, MOST_BEHIND = 14 * HOUR, 12 * HOUR
"""Of UTC, in any zone."""

_FIXED = re.compile(r"(?:UTC|GMT)?([+-])(\d{1,2})(?::?([0-5]\d)(?::?([0-5]\d))?)?", re.ASCII)
_FIRST_CHANGE = month_start((1840 - 1970) * 12)
_LAST_CHANGE = month_start((2100 - 1970) * 12)  # later years keep the offset of this January
_STEP = 3 * DAY  # no zone has changed twice within it


@dataclass(frozen=True, eq=False)
class Zone:
    """`offsets[i]` holds from `starts[i]` until `starts[i + 1]`."""

    name: str
    starts: tuple[int, ...]
    offsets: tuple[int, ...]

    @property
    def is_fixed(self) -> bool:
        return len(self.offsets) == 1

    def period(self, instant: int) -> int:
        return max(bisect_right(self.starts, instant) - 1, 0)

    def offset(self, instant: int) -> int:
        return self.offsets[self.period(instant)]

    def from_local(self, wall_clock: int) -> int:
        """A repeated time is the earlier one; a skipped time moves on by the gap's length."""
        before, after = self.offset(wall_clock - DAY), self.offset(wall_clock + DAY)
        fits = [offset for offset in (before, after) if self.offset(wall_clock - offset) == offset]
        return wall_clock - (fits[0] if fits else before)

    @property
    def sql(self) -> Expr:
        """For `timezone(zone, ...)`, which would read the text `+01:00` with the opposite sign."""
        return interval_sql(self.offsets[0]) if self.is_fixed else literal(self.name, "text")


@cache
def zone(name: str) -> Zone:
    if name.upper() in ("UTC", "Z", "GMT"):
        return Zone("UTC", (NO_TIME,), (0,))
    if (fixed := _FIXED.fullmatch(name)) and int(fixed[2]) <= 18:
        offset = int(fixed[2]) * HOUR + int(fixed[3] or 0) * MINUTE + int(fixed[4] or 0) * SECOND
        return Zone(name, (NO_TIME,), (-offset if fixed[1] == "-" else offset,))
    known = zone_names()
    if name.lower() not in known:
        hint = did_you_mean(name, known.values())
        cure = hint or "; use a name such as Europe/Berlin, or +01:00"
        raise Invalid(f'unknown time zone "{name}"{cure}')
    return _tabulate(ZoneInfo(known[name.lower()]))


def fixed_zone(offset: int) -> Zone:
    hours, minutes = divmod(abs(offset) // MINUTE, 60)
    return zone(f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC")


def offsets_everywhere(instant: int) -> list[int]:
    """In all zones, always in the same order."""
    moments = (datetime.fromtimestamp(instant // SECOND, rules) for rules in _all_rules())
    return [int((moment.utcoffset() or timedelta()).total_seconds()) * SECOND for moment in moments]


@cache
def _all_rules() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in zone_names().values() if "/" in name]


@cache
def zone_names() -> dict[str, str]:
    """By their spelling in lower case."""
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _tabulate(rules: ZoneInfo) -> Zone:
    def offset_at(second: int) -> timedelta:
        return datetime.fromtimestamp(second, rules).utcoffset() or timedelta()

    step = _STEP // SECOND
    starts, offsets = [NO_TIME], [offset_at(_FIRST_CHANGE // SECOND)]
    for second in range(_FIRST_CHANGE // SECOND, _LAST_CHANGE // SECOND, step):
        if offset_at(second + step) != offsets[-1]:
            seconds = range(second, second + step + 1)
            change = seconds[
                bisect_right(seconds, False, key=lambda s: offset_at(s) != offsets[-1])
            ]
            starts.append(change * SECOND)
            offsets.append(offset_at(change))
    return Zone(rules.key, tuple(starts), tuple(int(o.total_seconds()) * SECOND for o in offsets))


ZoneName = Annotated[str, checked_by(zone)]
