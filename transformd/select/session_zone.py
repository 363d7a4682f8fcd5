"""Whether an expression depends on the session's time zone, or on the clock."""

import re

from transformd.select.expression import Expression
from transformd.select.server import Server
from transformd.select.syntax import CLOCK
from transformd.select.time_bucket import interval_of
from transformd.time.instants import DAY

_TIMES = ("timestamptz", "timestamp", "date", "time", "timetz")
_MOVING = re.compile(r"\s*(now|today|yesterday|tomorrow)\b", re.IGNORECASE)
_LOCAL_TIME = re.compile(r"[\s{]*(\d|[a-z]{3,9}\.? \d)", re.IGNORECASE)
_HAS_ZONE = re.compile(r":\d\d(\.\d*)? *([+-]\d|z\b|utc|gmt|\w+/\w)|\d +(utc|gmt)", re.IGNORECASE)
_IN_ANY_ZONE = {"timezone": 2, "to_timestamp": 1, "date_bin": 3, "date_trunc": 3, "isfinite": 1}
"""Functions, by their number of arguments."""
_SAME_EVERYWHERE = re.compile(r"epoch|(micro|milli)?seconds?", re.IGNORECASE)


def first_dependent(server: Server, expression: Expression) -> Expression | None:
    """It errs on the side of finding one. Text such as `'today'` is refused."""
    found = [part for part in expression.walk() if part.inputs and _depends(server, part)]
    return next(iter(found), None)


def _depends(server: Server, part: Expression) -> bool:
    result = _base(server, part)
    given = [_base(server, inner) for inner in part.inputs if not inner.is_literal]
    texts = [inner for inner in part.inputs if inner.kind == "text"]
    for text in texts if any(base in _TIMES for base in (result, *given)) else ():
        if _MOVING.match(text.name) and (part.kind in ("cast", "operator") or result in _TIMES):
            raise text.refused(f"'{text.name}' {CLOCK}")
    if "timestamptz" not in (result, *given):
        return False
    if part.is_aggregate:
        return result.startswith("json")
    if part.kind == "cast" and given:
        return given != [result]
    if part.kind == "function" and part.name == "timezone":
        return "date" in given
    if any(_LOCAL_TIME.match(t.name) and not _HAS_ZONE.search(t.name) for t in _times(part, texts)):
        return True
    if "timestamp" in given or "date" in given:
        return True
    if part.kind == "function":
        return not _is_same_everywhere(part)
    if part.kind == "operator" and part.name in ("+", "-") and result == "timestamptz":
        spans = [inner for inner in part.inputs if _base(server, inner) != "timestamptz"]
        return not all(_is_elapsed(server, span) for span in spans)
    return part.name == "||"


def _base(server: Server, part: Expression) -> str:
    return server.type(part).base.removesuffix("[]")


def _times(part: Expression, texts: list[Expression]) -> list[Expression]:
    """Without those that are read as intervals."""
    if part.name == "date_bin":
        return [text for text in texts if text is not part.inputs[0]]
    return [] if part.name == "+" else texts


def _is_same_everywhere(call: Expression) -> bool:
    if call.name in ("extract", "date_part", "date_trunc") and len(call.inputs) == 2:
        unit = call.inputs[0].name
        is_minute = call.name == "date_trunc" and unit.lower().startswith("minute")
        return is_minute or bool(_SAME_EVERYWHERE.fullmatch(unit))
    return _IN_ANY_ZONE.get(call.name) == len(call.inputs)


def _is_elapsed(server: Server, span: Expression) -> bool:
    """Days and months are added on the wall clock."""
    if span.columns() or span.aggregates():
        return False
    months, length = interval_of(server, span)
    return not months and abs(length) < DAY
