"""TimescaleDB's `time_bucket`, in SQL that needs no extension."""

from dataclasses import dataclass

from transformd import sql
from transformd.expressions.types import INTEGERS, TIMES
from transformd.select.expression import Expression, Unfit
from transformd.select.server import Server
from transformd.sql import escaped
from transformd.time import instants
from transformd.time.instants import DAY, YEAR_ONE

_JANUARY_2000 = (2000 - 1970) * 12
_FIRST_MONDAY = instants.month_start(_JANUARY_2000) + 2 * DAY
_MONTHS = "CAST(extract(year FROM {0}) * 12 + extract(month FROM {0}) AS int)"
_MICROSECONDS = "CAST(extract(epoch FROM {}) * 1000000 AS bigint)"
_NAMES = ("bucket_width", "ts", "timezone", "origin", "offset")


@dataclass(frozen=True)
class Bins:
    """What a call asks for. Over an integer, all is in that integer's unit."""

    length: int
    months: int = 0
    zone: str | None = None
    origin: int = 0
    """On the wall clock. With `months`, the number of a month."""
    offset: int = 0
    offset_months: int = 0


def time_bucket(
    server: Server, listed: list[Expression], named: dict[str, Expression], offset: int
) -> Expression:
    given = dict(zip(_positions(server, listed), listed, strict=False)) | named
    if len(given) != len(listed) + len(named) or not {*_NAMES[:2]} <= given.keys() <= {*_NAMES}:
        reason = 'write time_bucket(width, time), and then any of timezone, origin and "offset"'
        raise Unfit(reason, offset)
    time = given.pop("ts")
    for name, argument in list(given.items()):
        if argument.columns():
            raise argument.refused(
                "only the time may vary in time_bucket; write a constant here, or use date_trunc"
            )
        if server.value(argument, "{} IS NULL") and name != "bucket_width":
            del given[name]
    base = server.type(time).base
    if base in INTEGERS:
        return _of_integer(server, time, given, offset)
    if base not in TIMES:
        reason = f"time_bucket needs a time, a date or an integer, but this is {base}; cast it"
        raise time.refused(reason)
    if "timezone" in given and base != "timestamptz":
        time = Expression("({0}::timestamptz)", (time,), "cast", offset=time.offset)
        base = "timestamptz"
    bins = _bins(server, given, base)
    # The origin is kept only to show whether it depends on the session's zone.
    inputs = (time, *filter(None, [given.get("origin")]))
    return Expression(_form(bins, base), inputs, "time_bucket", "time_bucket", offset, bins)


def interval_of(server: Server, constant: Expression) -> tuple[int, int]:
    """Its months, and the rest in microseconds."""
    span = "CAST({0} AS interval)"
    rest = _MICROSECONDS.format(f"{span} - date_trunc('month', {span})")
    months, length = server.value(constant, f"ARRAY[{_MONTHS.format(span)}, {rest}]")
    return months or 0, length or 0


def microseconds_of(server: Server, constant: Expression, form: str) -> int | None:
    """Since 1970, of the time that `form` makes of it."""
    found: int | None = server.value(constant, _MICROSECONDS.format(form))
    return found


def _positions(server: Server, listed: list[Expression]) -> tuple[str, ...]:
    """The third argument's type says what it is."""
    if len(listed) < 3:
        return _NAMES
    is_integer = server.type(listed[1]).base in INTEGERS
    third = "interval" if is_integer else server.type(listed[2]).base
    if third in ("text", "varchar"):
        return _NAMES
    return (*_NAMES[:2], "offset" if third == "interval" else "origin")


def _of_integer(
    server: Server, number: Expression, given: dict[str, Expression], offset: int
) -> Expression:
    for name, argument in given.items():
        is_integer = argument.kind == "text" or server.type(argument).base in INTEGERS
        if name not in ("bucket_width", "offset") or not is_integer:
            raise argument.refused(
                "over an integer, time_bucket takes a width and an offset in the same unit; write "
                "such as time_bucket(3600, seconds), or make a time of it with to_timestamp"
            )
    values = {name: server.value(given[name], "CAST({} AS bigint)") for name in given}
    width, shift = values["bucket_width"] or 0, values.get("offset", 0)
    if width <= 0:
        raise given["bucket_width"].refused("the width must be over 0; write such as 3600")
    typed = (part for part in (number, *given.values()) if part.kind != "text")
    widest = max(server.type(part).base for part in typed)
    excess = f"((CAST({{0}} AS bigint) - {shift % width}) % {width} + {width}) % {width}"
    form = f"CAST({{0}} - {excess} AS {widest})"
    bins = Bins(width, offset=shift % width)
    return Expression(form, (number,), "time_bucket", "time_bucket", offset, bins)


def _bins(server: Server, given: dict[str, Expression], base: str) -> Bins:
    width = given["bucket_width"]
    months, length = interval_of(server, width)
    if min(months, length) < 0 or bool(months) == bool(length):
        raise width.refused("the width must be months or shorter units, not both, and over 0")
    if base == "date" and length % DAY:
        raise width.refused("over dates, the width must be whole days; cast them to timestamp")
    zone = server.value(given["timezone"], "CAST({} AS text)") if "timezone" in given else None
    if zone:  # the server refuses one that it does not know
        server.value(given["timezone"], "timezone({}, timestamptz 'epoch') IS NULL")
    origin = _JANUARY_2000 if months else _FIRST_MONDAY
    if "origin" in given:
        clock = escaped(sql.quote_text(zone or "UTC"))
        form = f"timezone({clock}, CAST({{}} AS timestamptz))"
        form = form if base == "timestamptz" else f"CAST(CAST({{}} AS {base}) AS timestamp)"
        origin = microseconds_of(server, given["origin"], form) or 0
        origin = instants.month_number(origin) if months else origin
    later_months, later = interval_of(server, given["offset"]) if "offset" in given else (0, 0)
    if base == "date" and later % DAY:
        raise given["offset"].refused("over dates, this must be whole days; cast them to timestamp")
    return Bins(length, months, zone, origin % (months or length), later, later_months)


def _form(bins: Bins, base: str) -> str:
    later = f"interval '{bins.offset_months} months {instants.interval_text(bins.offset)}'"
    is_shifted = bool(bins.offset or bins.offset_months)
    wall_clock = "timezone('UTC', {0})" if base == "timestamptz" else "CAST({0} AS timestamp)"
    time = f"({wall_clock} - {later})" if is_shifted else wall_clock
    start = _on_wall_clock(bins, time) if bins.zone is None else _in_zone(bins, bins.zone, time)
    start = f"({start} + {later})" if is_shifted else start
    return f"timezone('UTC', {start})" if base == "timestamptz" else f"CAST({start} AS {base})"


def _in_zone(bins: Bins, zone: str, utc: str) -> str:
    """Where the clocks change, a start may come out after its row. It then goes back by widths."""
    name = escaped(sql.quote_text(zone))
    local = _on_wall_clock(bins, f"timezone({name}, timezone('UTC', {utc}))")
    start = f"timezone('UTC', timezone({name}, {local}))"
    earlier = f"{start} - interval '{bins.months} months'"
    if not bins.months:
        earlier = f"date_bin(interval '{instants.interval_text(bins.length)}', {utc}, {start})"
    return f"CASE WHEN {start} > {utc} THEN {earlier} ELSE {start} END"


def _on_wall_clock(bins: Bins, time: str) -> str:
    if bins.months == 1:
        return f"date_trunc('month', {time})"
    if bins.months:
        first = 1970 * 12 + 1 + bins.origin - 120_000 * bins.months  # the remainder stays positive
        excess = f"CAST(({_MONTHS.format(time)} - ({first})) % {bins.months} AS int)"
        start = f"date_trunc('month', {time}) - make_interval(0, {excess})"
        return f"CASE WHEN isfinite({time}) THEN {start} ELSE {time} END"
    # An origin before the rows: older minor versions round earlier times wrongly.
    origin = instants.to_sql_text(YEAR_ONE + (bins.origin - YEAR_ONE) % bins.length)
    return (
        f"date_bin(interval '{instants.interval_text(bins.length)}', {time}, timestamp '{origin}')"
    )
