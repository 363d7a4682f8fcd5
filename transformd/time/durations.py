"""Durations as people write them: `90d`, `1 hour`, `-1y`, `1h30m`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator

from transformd.errors import Invalid, suggest
from transformd.options import checked_by
from transformd.time.instants import DAY, HOUR, MILLISECOND, MINUTE, SECOND, WEEK

_LENGTHS = {"ms": MILLISECOND, "s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
_MONTHS = {"M": 1, "q": 3, "y": 12}
_WORDS = {
    "ms": "millisecond milli msec",
    "s": "second sec",
    "m": "minute min",
    "h": "hour hr",
    "d": "day",
    "w": "week wk",
    "M": "month mon mo",
    "q": "quarter",
    "y": "year yr",
}
_UNITS = {word: unit for unit, words in _WORDS.items() for word in (unit, *words.split())}
_TERM = re.compile(r"\s*(\d{1,15}(?:\.\d{1,9})?)?\s*([A-Za-z]+)\s*")
_LONGEST = 1000 * 366 * DAY


@dataclass(frozen=True)
class Span:
    """Calendar months and a fixed length. `unit` is the smallest unit written."""

    months: int = 0
    length: int = 0
    unit: str = "s"

    @property
    def longest(self) -> int:
        """The most time that it can take, clock changes apart."""
        years, months = divmod(abs(self.months), 12)
        return (years * 366 + months * 31) * DAY + abs(self.length)


def parse_span(text: str) -> Span:
    """`1m` is a minute and `1M` a month. A bare unit, such as `day`, is one of it."""
    body = text.strip()
    sign = -1 if body.startswith("-") else 1
    body = body[1:] if body.startswith(("+", "-")) else body
    if re.fullmatch(r"[\d.]+", body):
        if not body.strip("0."):
            return Span()
        raise Invalid(f'"{text}" has no unit; write {text}s, {text}m, {text}h or {text}d')
    months = length = Decimal(0)
    position, unit = 0, ""
    while position < len(body) or not unit:
        term = _TERM.match(body, position)
        if term is None or (unit and not term[1]):
            raise Invalid(f'"{text[:60]}" is not a duration; write one such as 30s, 5m, 1h or 90d')
        count, unit, position = Decimal(term[1] or 1), _unit(term[2]), term.end()
        months += count * _MONTHS.get(unit, 0)
        length += count * _LENGTHS.get(unit, 0)
    if months % 1:
        raise Invalid(f'"{text}" is not a whole number of months; use days, such as 45d')
    span = Span(sign * int(months), sign * int(length), unit)
    if span.longest > _LONGEST:
        raise Invalid(f'"{text}" is over 1,000 years; use a shorter duration')
    return span


def _unit(word: str) -> str:
    if word in _WORDS:
        return word
    lowered = word.lower()
    if unit := _UNITS.get(lowered) or _UNITS.get(lowered.removesuffix("s")):
        return unit
    raise Invalid(f'unknown unit of time "{word}"{suggest(word, _UNITS)}')


@lru_cache(maxsize=256)  # each poll asks for several
def parse_duration(text: str) -> int:
    """Microseconds, not negative. A month counts as 31 days and a year as 366."""
    span = parse_span(text)
    if span.months < 0 or span.length < 0:
        raise Invalid(f'"{text}" is negative; remove the minus sign')
    return span.longest


def describe(microseconds: int) -> str:
    """A rough length for people, such as `3h`."""
    for unit in ("d", "h", "m", "s"):
        if microseconds >= 2 * _LENGTHS[unit] or microseconds == _LENGTHS[unit]:
            return f"{microseconds // _LENGTHS[unit]}{unit}"
    return f"{microseconds // MILLISECOND}ms"


def number_as_text(value: Any) -> Any:
    """Let a bare number reach the parser, whose message says which unit to add."""
    return str(value) if type(value) in (int, float) else value


SpanText = Annotated[str, BeforeValidator(number_as_text), checked_by(parse_span)]
DurationText = Annotated[str, BeforeValidator(number_as_text), checked_by(parse_duration)]
