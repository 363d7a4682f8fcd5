"""Java's date patterns, such as `yyyy-MM-dd'T'HH:mmXXX`, read and written in English."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from transformd.errors import Invalid
from transformd.time.instants import MINUTE, SECOND, civil
from transformd.time.zones import Zone

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
OFFSET = r"Z|[+-]\d\d(?::?\d\d(?::?\d\d)?)?"

_TOKEN = re.compile(r"'((?:[^']|'')*+)'|([A-Za-z])\2*|(.)", re.DOTALL)
_PARTS = {
    "y": "year",
    "u": "year",
    "Y": "week_year",
    "Q": "quarter",
    "q": "quarter",
    "M": "month",
    "L": "month",
    "w": "week",
    "D": "day_of_year",
    "d": "day",
    "E": "weekday",
    "e": "weekday",
    "a": "half",
    "H": "hour",
    "k": "hour_from_1",
    "K": "half_hour",
    "h": "half_hour_from_1",
    "m": "minute",
    "s": "second",
    "S": "fraction",
    "X": "zone",
    "x": "zone",
    "Z": "zone",
    "V": "zone",
    "z": "zone",
}


@dataclass(frozen=True)
class _Moment:
    numbers: dict[str, int]
    zone: Zone
    offset: int


@dataclass(frozen=True)
class _Piece:
    regex: str
    write: Callable[[_Moment], str]
    part: str | None = None


@dataclass(frozen=True)
class Pattern:
    pieces: tuple[_Piece, ...]

    def read(self, text: str) -> dict[str, str] | None:
        """The text of each part of the date, if it has this form."""
        if match := self._regex.fullmatch(text):
            names = [piece.part for piece in self.pieces if piece.part]
            return {name: found for name, found in zip(names, match.groups(), strict=True) if found}
        return None

    def write(self, instant: int, zone: Zone) -> str:
        offset = zone.offset(instant)
        moment = _Moment(_numbers(instant + offset), zone, offset)
        return "".join(piece.write(moment) for piece in self.pieces)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        # Atomic groups: like Java, never go back, so that no pattern can be slow.
        parts = (f"((?>{p.regex}))" if p.part else p.regex for p in self.pieces)
        return re.compile("".join(parts), re.ASCII)


def compile_pattern(text: str) -> Pattern:
    pieces, depth = [], 0
    for token in _TOKEN.finditer(text):
        quoted, letter, other = token.groups()
        if letter:
            pieces.append(_field(letter, len(token[0])))
        elif other in ("[", "]"):
            depth += 1 if other == "[" else -1
            pieces.append(_Piece("(?:" if other == "[" else ")?+", lambda _: ""))
        elif other == "'":
            raise Invalid("a quote is not closed; add another '")
        else:
            pieces.append(_constant(other or quoted.replace("''", "'") or "'"))
        if not 0 <= depth <= 16:
            break
    if depth:
        raise Invalid("its square brackets do not pair up; quote one that is plain text, as '['")
    return Pattern(tuple(pieces))


def _constant(text: str) -> _Piece:
    return _Piece(re.escape(text), lambda _: text)


def _field(letter: str, width: int) -> _Piece:
    if letter not in _PARTS:
        raise Invalid(f"\"{letter}\" is not a pattern letter; quote plain text, as '{letter}'")
    part = _PARTS[letter]
    if part == "zone":
        return _zone(letter, width)
    if part == "half":
        return _Piece("(?i:AM|PM)", lambda moment: ("AM", "PM")[moment.numbers[part]], part)
    if part == "fraction":
        return _Piece(
            r"\d{1,9}", lambda moment: f"{moment.numbers[part]:06}".ljust(width, "0")[:width], part
        )
    if part in ("year", "week_year"):
        return _year(part, width)
    if letter == "E" or (part in ("month", "weekday") and width > 2):
        return _named(part, MONTHS if part == "month" else WEEKDAYS, width)
    if part == "quarter" and width > 2:
        return _Piece("Q[1-4]", lambda moment: f"Q{moment.numbers[part]}", part)
    most = max(width, {"day_of_year": 3, "quarter": 1, "weekday": 1}.get(part, 2))
    return _Piece(rf"\d{{{width},{most}}}", lambda moment: f"{moment.numbers[part]:0{width}}", part)


def _year(part: str, width: int) -> _Piece:
    if width == 2:
        return _Piece(r"\d\d", lambda moment: f"{moment.numbers[part] % 100:02}", f"short_{part}")

    def write(moment: _Moment) -> str:
        year = moment.numbers[part]
        sign = "-" if year < 0 else "+" if year > 9999 and width == 4 else ""
        return f"{sign}{abs(year):0{width}}"

    return _Piece(rf"[+-]\d{{4,6}}|\d{{{width},{max(width, 4)}}}", write, part)


def _named(part: str, names: tuple[str, ...], width: int) -> _Piece:
    shown = [name if width == 4 else name[:3] for name in names]
    return _Piece(f"(?i:{'|'.join(shown)})", lambda moment: shown[moment.numbers[part] - 1], part)


def _zone(letter: str, width: int) -> _Piece:
    if letter in "Vz":
        return _Piece(r"[\w/+:-]+", lambda moment: moment.zone.name, "zone")
    separator = ":" if width == 5 or (width == 3 and letter != "Z") else ""

    def write(moment: _Moment) -> str:
        if not moment.offset and (letter == "X" or (letter == "Z" and width == 5)):
            return "Z"
        minutes, rest = divmod(abs(moment.offset), MINUTE)
        numbers = [minutes // 60, minutes % 60, rest // SECOND]
        least = 1 if width == 1 and letter != "Z" else 2
        while len(numbers) > least and not numbers[-1]:
            numbers.pop()
        return ("-" if moment.offset < 0 else "+") + separator.join(f"{n:02}" for n in numbers)

    return _Piece(OFFSET, write, "zone")


def _numbers(wall_clock: int) -> dict[str, int]:
    year, moment = civil(wall_clock)
    week_year, week, weekday = moment.isocalendar()
    return {
        "year": year,
        "week_year": week_year + year - moment.year,
        "quarter": (moment.month + 2) // 3,
        "month": moment.month,
        "week": week,
        "day_of_year": moment.timetuple().tm_yday,
        "day": moment.day,
        "weekday": weekday,
        "half": moment.hour // 12,
        "hour": moment.hour,
        "hour_from_1": moment.hour or 24,
        "half_hour": moment.hour % 12,
        "half_hour_from_1": moment.hour % 12 or 12,
        "minute": moment.minute,
        "second": moment.second,
        "fraction": moment.microsecond,
    }
