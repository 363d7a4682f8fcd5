"""Dates as Elasticsearch takes them: `2024-03-01`, `1709251200000`, `2024-03-01||+1M/d`, `now-1h`."""

import re
from datetime import date
from typing import Annotated, Any

from pydantic import BeforeValidator

from transformd.errors import Invalid
from transformd.time.durations import Span, parse_span
from transformd.time.formats import MAX_LENGTH, date_format
from transformd.time.instants import DAY, EARLIEST, LATEST, MILLISECOND, add_months
from transformd.time.rounding import Rounding
from transformd.time.zones import Zone

_STEP = re.compile(r"(?:/|([+-])(\d{0,10}))([yMwdhHms])", re.ASCII)


class Now(int):
    """A reading of the clock that remembers which dates have been worked out from it."""

    def __init__(self, instant: int) -> None:
        self.uses: set[tuple[str, Zone, bool]] = set()

    def gives_same_dates_as(self, other: int) -> bool:
        return all(_calculate(self, *use) == _calculate(other, *use) for use in tuple(self.uses))


def parse_date(
    text: str | int | float,
    zone: Zone,
    now: int | None,
    *,
    format: str | None = None,
    round_up: bool = False,
) -> int:
    """`zone` is for a date that names none. With no `now`, a date relative to it is refused.

    A number that `format` can't read is milliseconds since 1970. `round_up`, for `lte` and `gt`,
    gives the last microsecond that the date covers.
    """
    if not isinstance(text, str):
        format = f"{format}||epoch_millis" if format else "epoch_millis"
        text = str(text).removesuffix(".0")
    if len(text) > MAX_LENGTH:
        raise Invalid(f"a date may have {MAX_LENGTH} characters at most; shorten it")
    if text.startswith("now"):
        if now is None:
            raise Invalid(
                f'"{text}" depends on the clock, so stored results would go stale; give a fixed '
                "date, or use source.start to skip old rows and retention_policy to drop old results"
            )
        if isinstance(now, Now):
            now.uses.add((text[3:], zone, round_up))
        return _calculate(int(now), text[3:], zone, round_up)
    anchor, _, steps = text.partition("||")
    instant = date_format(format).read(anchor, zone, round_up=round_up and not steps)
    if instant is None:
        cure = (
            f'write it in the format "{format}"'
            if format
            else "write one such as 2024-03-01, 2024-03-01T12:00:00Z or 2024-03-01||+1M"
        )
        raise Invalid(f'"{text}" is not a date; {cure}')
    if steps and round_up and instant % MILLISECOND == 0:
        instant += MILLISECOND - 1
    return _calculate(_in_range(instant), steps, zone, round_up)


def shift(instant: int, span: Span, zone: Zone) -> int:
    """Days and longer units move the wall clock. Shorter ones are elapsed time."""
    whole_days = span.unit in ("d", "w") and span.length % DAY == 0
    on_clock = span.length if whole_days else 0
    if span.months or on_clock:
        instant = zone.from_local(
            add_months(instant + zone.offset(instant), span.months) + on_clock
        )
    return instant + span.length - on_clock


def _calculate(instant: int, steps: str, zone: Zone, round_up: bool) -> int:
    while steps:
        step = _STEP.match(steps)
        if step is None:
            raise Invalid(
                f'"{steps}" is not date math; write steps such as +1d, -2h or /M, '
                "with the units y, M, w, d, h, m and s"
            )
        sign, count, unit = step.groups()
        if sign:
            instant = shift(instant, parse_span(f"{sign}{count or 1}{unit}"), zone)
        else:
            span = parse_span(unit)
            rounding = Rounding(span.length, span.months, calendar=True, zone=zone)
            instant = rounding.next(instant) - 1 if round_up else rounding.floor(instant)
        instant, steps = _in_range(instant), steps[step.end() :]
    return instant


def _in_range(instant: int) -> int:
    if not EARLIEST <= instant < LATEST:
        raise Invalid("the date is out of range; give one from 4713 BC to the year 289999")
    return instant


def date_as_text(value: Any) -> Any:
    """YAML reads an unquoted date as an object."""
    return value.isoformat() if isinstance(value, date) else value


DateValue = Annotated[str | int | float, BeforeValidator(date_as_text)]
