"""Elasticsearch's date formats: names and Java patterns, with `||` between alternatives."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from math import ceil, floor
from typing import Annotated

from transformd.errors import Invalid, did_you_mean
from transformd.options import checked_by
from transformd.time import zones
from transformd.time.instants import (
    DAY,
    HOUR,
    MILLISECOND,
    MINUTE,
    SECOND,
    from_datetime,
    month_start,
)
from transformd.time.patterns import MONTHS, OFFSET, WEEKDAYS, compile_pattern
from transformd.time.zones import Zone

DEFAULT_FORMAT = "strict_date_optional_time||epoch_millis"
MAX_LENGTH = 256

_EPOCH_UNITS = {
    "epoch_millis": Decimal(MILLISECOND),
    "epoch_second": Decimal(SECOND),
    "epoch_micros": Decimal(1),
    "epoch_nanos": Decimal("0.001"),
}
_EPOCH = re.compile(r"-?\d{1,20}(\.\d{1,9})?", re.ASCII)
_ISO = re.compile(
    r"(?P<year>\d{4}|[+-]\d{4,6}(?=-))(-(?P<month>\d\d?)(-(?P<day>\d\d?)"
    r"([T ](?P<hour>\d\d?)(:(?P<minute>\d\d?)(:(?P<second>\d\d?)([.,](?P<fraction>\d{1,9}))?)?)?"
    rf"(?P<zone>{OFFSET})?)?)?)?",
    re.ASCII,
)
# These read any ISO 8601 date, and write as shown.
_ISO_FORMATS = {
    "date_optional_time": "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
    "date_optional_time_nanos": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "iso8601": "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
}
_DAYS = {"date": "yyyy-MM-dd", "ordinal_date": "yyyy-DDD", "week_date": "YYYY-'W'ww-e"}
_TIMES = {"time": "HH:mm:ss.SSSXXX", "time_no_millis": "HH:mm:ssXXX"}
_CLOCKS = {
    "hour": "HH",
    "hour_minute": "HH:mm",
    "hour_minute_second": "HH:mm:ss",
    "hour_minute_second_millis": "HH:mm:ss.SSS",
    "hour_minute_second_fraction": "HH:mm:ss.SSS",
}
_EXTENDED = {
    **_DAYS,
    **_TIMES,
    **{f"t_{name}": f"'T'{time}" for name, time in _TIMES.items()},
    **{f"{d}_{t}": f"{day}'T'{time}" for d, day in _DAYS.items() for t, time in _TIMES.items()},
}
_NAMED = {
    **_EXTENDED,
    **{f"basic_{name}": re.sub("[-:]|X(?=XX)", "", text) for name, text in _EXTENDED.items()},
    **_CLOCKS,
    **{f"date_{name}": f"yyyy-MM-dd'T'{clock}" for name, clock in _CLOCKS.items()},
    "year": "yyyy",
    "year_month": "yyyy-MM",
    "year_month_day": "yyyy-MM-dd",
    "weekyear": "YYYY",
    "weekyear_week": "YYYY-'W'ww",
    "weekyear_week_day": "YYYY-'W'ww-e",
}

Reader = Callable[[str, Zone, bool], int | None]


@dataclass(frozen=True)
class DateFormat:
    """Any alternative may read a date. The first writes it."""

    readers: tuple[Reader, ...]
    write: Callable[[int, Zone], str]

    def read(self, text: str, zone: Zone, *, round_up: bool = False) -> int | None:
        """`round_up` takes the last instant of the day, hour, minute, second or millisecond given."""
        found = (reader(text, zone, round_up) for reader in self.readers)
        return next((instant for instant in found if instant is not None), None)


@lru_cache(maxsize=256)
def date_format(text: str | None = None) -> DateFormat:
    if text is None:
        return date_format(DEFAULT_FORMAT)
    if len(text) > MAX_LENGTH:
        raise Invalid(f"a date format may have {MAX_LENGTH} characters at most; shorten it")
    choices = [_alternative(choice) for choice in text.split("||")]
    return DateFormat(tuple(choice.readers[0] for choice in choices), choices[0].write)


def format_date(instant: int, zone: Zone | None = None, format: str | None = None) -> str:
    """By default in UTC, as `2024-03-01T00:00:00.000Z`."""
    return date_format(format).write(instant, zone or zones.zone("UTC"))


def _alternative(text: str) -> DateFormat:
    name = text.strip().removeprefix("strict_")
    if not name:
        raise Invalid("the date format is empty; write one such as yyyy-MM-dd")
    if unit := _EPOCH_UNITS.get(name):
        return DateFormat((partial(_read_epoch, unit),), partial(_write_epoch, unit))
    if name == "uuid_v7":  # it says how a column is read; its times are written as usual
        return date_format(DEFAULT_FORMAT)
    if name in _ISO_FORMATS:
        return DateFormat((partial(_read, _iso_parts),), compile_pattern(_ISO_FORMATS[name]).write)
    try:
        pattern = compile_pattern(_NAMED.get(name, text))
    except Invalid as error:
        hint = did_you_mean(name, [*_EPOCH_UNITS, "uuid_v7", *_ISO_FORMATS, *_NAMED])
        raise Invalid(f'"{text}" is not a date format{hint or f": {error.reason}"}') from None
    return DateFormat((partial(_read, pattern.read),), pattern.write)


def _read_epoch(unit: Decimal, text: str, _: Zone, round_up: bool) -> int | None:
    if not _EPOCH.fullmatch(text):
        return None
    instant = floor(Decimal(text) * unit)
    return instant + ceil(unit) - 1 if round_up and instant % unit == 0 else instant


def _write_epoch(unit: Decimal, instant: int, _: Zone) -> str:
    return f"{Decimal(instant) / unit:f}"


def _iso_parts(text: str) -> dict[str, str] | None:
    match = _ISO.fullmatch(text)
    return {name: found for name, found in match.groupdict().items() if found} if match else None


def _read(
    split: Callable[[str], dict[str, str] | None], text: str, zone: Zone, round_up: bool
) -> int | None:
    parts = split(text)
    if parts is None:
        return None
    try:
        time, precision = _time_of_day(parts)
        wall_clock = _day(parts) + time
        zone = zones.zone(parts["zone"]) if "zone" in parts else zone
    except (ValueError, OverflowError, Invalid):
        return None
    if not round_up:
        return zone.from_local(wall_clock)
    if precision == DAY:  # its last hour may be repeated or skipped
        return zone.from_local(wall_clock + DAY) - 1
    return zone.from_local(wall_clock) + precision - 1


def _day(parts: dict[str, str]) -> int:
    year = 1970
    for name in ("week_year", "year"):
        year = 2000 + int(parts[f"short_{name}"]) if f"short_{name}" in parts else year
        year = int(parts.get(name, year))
    alike = 2000 + year % 400  # has the same calendar, and `date` can hold it
    if "week" in parts and "day" not in parts:
        weekday = _number(parts.get("weekday", "1"), WEEKDAYS)
        day = date.fromisocalendar(alike, int(parts["week"]), weekday)
    elif "day_of_year" in parts:
        day = date(alike, 1, 1) + timedelta(int(parts["day_of_year"]) - 1)
        if day.year != alike:
            raise ValueError
    else:
        month = str(3 * int(parts.get("quarter", "1").lstrip("Q")) - 2)
        day = date(alike, _number(parts.get("month", month), MONTHS), int(parts.get("day", 1)))
    midnight = from_datetime(datetime(day.year, day.month, day.day, tzinfo=UTC))
    return midnight + month_start((year - alike) * 12)


def _number(text: str, names: tuple[str, ...]) -> int:
    return int(text) if text.isdigit() else [n[:3] for n in names].index(text[:3].title()) + 1


def _time_of_day(parts: dict[str, str]) -> tuple[int, int]:
    """The time since midnight, and the length of the smallest unit given."""
    afternoon = 12 * HOUR * (parts.get("half", "").upper() == "PM")
    time, precision = 0, DAY
    for name, unit, first, count in (
        ("hour", HOUR, 0, 24),
        ("hour_from_1", HOUR, 1, 24),
        ("half_hour", HOUR, 0, 12),
        ("half_hour_from_1", HOUR, 1, 12),
        ("minute", MINUTE, 0, 60),
        ("second", SECOND, 0, 60),
    ):
        if name in parts:
            if not first <= int(parts[name]) < first + count:
                raise ValueError
            start = time if unit < HOUR else afternoon if count == 12 else 0
            time, precision = start + int(parts[name]) % count * unit, unit
    if digits := parts.get("fraction"):
        return time + int(digits[:6].ljust(6, "0")), MILLISECOND if len(digits) <= 3 else 1
    return time, precision


DateFormatText = Annotated[str, checked_by(date_format)]
