"""Values that a user writes, read as the type of the field that they go with."""

import json
import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any
from uuid import UUID

from pydantic import BeforeValidator

from transformd import sql
from transformd.errors import Invalid
from transformd.expressions.types import Type
from transformd.options import refusal
from transformd.time.datemath import date_as_text
from transformd.time.durations import parse_span
from transformd.time.instants import interval_text

_NUMBER = re.compile(r"[+-]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})([eE][+-]?\d{1,3})?", re.ASCII)
_CLOCK = re.compile(r"([+-]?\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?", re.ASCII)


def _plain(value: Any) -> Any:
    value = date_as_text(value)
    if isinstance(value, dict | list) or value is None:
        raise refusal("expected one value here: text, a number, true or false")
    if isinstance(value, float) and not math.isfinite(value):
        raise refusal(f"{value} is not a finite number; write one that is")
    return value


Constant = Annotated[str | bool | int | float, BeforeValidator(_plain)]


def is_number(value: Constant) -> bool:
    return not isinstance(value, bool) and _NUMBER.fullmatch(str(value)) is not None


def as_number(value: Constant) -> Decimal:
    if not is_number(value):
        raise Invalid(f"the values are numbers, but {shown(value)} is not one; write a number")
    return Decimal(str(value))


def as_float(value: Constant) -> float:
    number = float(as_number(value))
    if math.isinf(number):
        raise Invalid(f"{shown(value)} is too large for double precision; write a smaller number")
    return number


def as_text(value: Constant) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    sql.check_text(text)
    return text


def as_boolean(value: Constant) -> bool:
    if as_text(value) not in ("true", "false"):
        raise Invalid(f"the values are booleans, but {shown(value)} is not; write true or false")
    return as_text(value) == "true"


def as_uuid(value: Constant) -> str:
    try:
        return str(UUID(as_text(value)))
    except ValueError:
        raise Invalid(
            f"the values are UUIDs, but {shown(value)} is not one; write its 32 hex digits"
        ) from None


READERS: dict[Type, Callable[[Constant], str | bool | float | Decimal]] = {
    Type.INTEGER: as_number,
    Type.NUMERIC: as_number,
    Type.FLOAT: as_float,
    Type.BOOLEAN: as_boolean,
    Type.UUID: as_uuid,
    Type.TEXT: as_text,
}


def as_interval(value: Constant) -> str:
    """From a duration such as `90m`, or from PostgreSQL's own text, such as `1 day 01:30:00`."""
    text, months, length = as_text(value), 0, 0
    for part in re.split(r" (?=[+-]|\d+:)", text):
        clock = _CLOCK.fullmatch(part)
        span = parse_span(f"{clock[1]}h{clock[2]}m{clock[3] or 0}s" if clock else part)
        months, length = months + span.months, length + span.length
    return f"{months:+} months {'+' * (length >= 0)}{interval_text(length)}"


def shown(value: Constant) -> str:
    return json.dumps(value[:60] if isinstance(value, str) else value)[:80]
