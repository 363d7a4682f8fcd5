"""An instant is a count of microseconds since 1970, since PostgreSQL outranges `datetime`."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from transformd.sql import Expr, literal, raw

MILLISECOND = 1_000
SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CYCLE = 146_097 * DAY  # the calendar repeats every 400 years

NO_TIME = -(2**64)
"""The bucket of rows whose time is NULL or infinite, and `-infinity` in SQL."""
FOREVER = 2**64


def civil(instant: int) -> tuple[int, datetime]:
    """The year, which may be out of `datetime`'s range, and a `datetime` with the other fields."""
    cycles, rest = divmod(instant, _CYCLE)
    moment = _EPOCH + timedelta(microseconds=rest)
    return moment.year + 400 * cycles, moment


def from_datetime(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def month_number(instant: int) -> int:
    """Months since January 1970."""
    year, moment = civil(instant)
    return (year - 1970) * 12 + moment.month - 1


def month_start(number: int) -> int:
    cycles, months = divmod(number, 4800)
    first = datetime(1970 + months // 12, months % 12 + 1, 1, tzinfo=UTC)
    return from_datetime(first) + cycles * _CYCLE


def add_months(instant: int, months: int) -> int:
    """The same day and time in another month, or its last day if it is shorter."""
    start = month_start(month_number(instant) + months)
    first = civil(start)[1]
    day = min(civil(instant)[1].day, monthrange(first.year, first.month)[1])
    return start + (day - 1) * DAY + instant % DAY


# Times outside these count as infinite: rounding them would overflow PostgreSQL's range.
EARLIEST = month_start((-4712 - 1970) * 12)
LATEST = month_start((290_000 - 1970) * 12)
YEAR_ONE = month_start((1 - 1970) * 12)


@lru_cache(maxsize=4096)
def to_sql_text(instant: int) -> str:
    if instant <= NO_TIME:
        return "-infinity"
    if instant >= FOREVER:
        return "infinity"
    year, moment = civil(instant)
    rest = moment.isoformat()[4:-6]
    return f"{year:04}{rest}Z" if year > 0 else f"{1 - year:04}{rest}Z BC"


def to_stored_text(instant: int | None) -> str | None:
    """A time that has yet to be set is NULL."""
    return None if instant is None or instant <= EARLIEST else to_sql_text(instant)


@dataclass(frozen=True)
class Instant:
    """The meaning of a constant time in SQL."""

    value: int


def to_sql(instant: int) -> Expr:
    return raw(f"CAST('{to_sql_text(instant)}' AS timestamptz)", Instant(instant))


def interval_sql(microseconds: int) -> Expr:
    return literal(interval_text(microseconds), "interval")


def interval_text(microseconds: int) -> str:
    """Elapsed time: it has no days, which a zone could stretch."""
    sign = "-" if microseconds < 0 else ""
    seconds, fraction = divmod(abs(microseconds), SECOND)
    return f"{sign}{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction:06}"


def to_iso(instant: int) -> str:
    """For people: UTC, to the second."""
    return to_sql_text(instant - instant % SECOND if abs(instant) < FOREVER else instant)
