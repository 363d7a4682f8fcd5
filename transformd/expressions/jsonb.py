"""Reading one `jsonb` value as a number, a time, a boolean or an address.

As in Elasticsearch, text that spells such a value counts as one. Anything else gives NULL: one bad
value must not fail a statement, and PostgreSQL 15 has no cast that gives NULL.
"""

import json

import sqlalchemy as sa

from transformd import sql
from transformd.expressions.epochs import EpochFormat, from_number
from transformd.sql import Expr

USUAL_DIGITS = 1000
"""Before the point: the most that a declared precision allows."""

_NUMBER = r"^\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?\s*$"
# A number of more digits is missing. This form reads it only once.
_BOUNDED = "nullif(nullif(greatest(least({}, #), -#), #), -#)".replace("#", f"1e{USUAL_DIGITS}")
_ISO_TIME = (
    r"^(?!0000)\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"
    r"([T ]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?(Z|[+-](0\d|1[0-5])(:?[0-5]\d)?)?)?$"
)
_EPOCH = r"^-?\d{9,19}(\.\d{1,9})?$"  # shorter ones, such as 20260301, are likelier to be dates
_MOST_SECONDS = 10**11  # the year 5138, or as milliseconds 1973
_OCTET, _GROUP = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)", "[0-9a-fA-F]{1,4}"
_V4 = rf"({_OCTET}\.){{3}}{_OCTET}"
_V4_BLOCK = rf"^{_V4}(/(3[0-2]|[12]?\d))?$"
_V6_BLOCK = (
    r"^((#:){6}(#:#|@)|(#(:#)*)?::(#(:#)*)?|(#(:#){0,2})?::(#:){0,2}@)(/(12[0-8]|1[01]\d|[1-9]?\d))?$"
).translate({ord("#"): _GROUP, ord("@"): _V4})
_TOO_MANY_GROUPS = r"^(?=.*::):*([0-9a-fA-F]+:+){7}[0-9a-fA-F]"


def path_of(steps: list[str]) -> str:
    """A `jsonpath` that opens the arrays on its way."""
    return "lax $" + "".join(f".{json.dumps(step, ensure_ascii=False)}" for step in steps)


def is_scalar(value: Expr) -> Expr:
    kinds = [sql.literal(kind) for kind in ("string", "number", "boolean")]
    return sa.func.jsonb_typeof(value).in_(kinds)


def is_filled(value: Expr) -> Expr:
    """`null` and the empty string stand for no value, whatever type is wanted."""
    return value.not_in([sql.literal(blank, "jsonb") for blank in ("null", '""')])


def text(value: Expr) -> Expr:
    """Of any scalar."""
    return sql.op(value, "#>>", sql.literal("{}", "text[]"))


def if_string(value: Expr) -> Expr:
    return sa.case((_is(value, "string"), text(value)))


def if_number(value: Expr) -> Expr:
    """Only what JSON itself calls a number, which is what tells two keys apart."""
    return sa.case((_is(value, "number"), sql.cast(value, "numeric")))


def number(value: Expr) -> Expr:
    written = text(value)
    is_number = sa.and_(sa.func.octet_length(written) <= USUAL_DIGITS, _matches(written, _NUMBER))
    found = sql.template(
        "CASE jsonb_typeof({0}) WHEN 'number' THEN CAST({0} AS numeric) WHEN 'string' THEN {1} END",
        value,
        sa.case((is_number, sql.cast(written, "numeric"))),
    )
    return sql.template(_BOUNDED, found)


def boolean(value: Expr) -> Expr:
    return sql.template("CASE {} WHEN 'true' THEN TRUE WHEN 'false' THEN FALSE END", text(value))


def time(value: Expr, epoch: EpochFormat | None = None) -> Expr:
    """From ISO 8601 text, or a count since 1970."""
    written = text(value)
    first_day = sql.cast(sa.func.left(written, 8).concat(sql.literal("01")), "date")
    day = first_day + sql.cast(sa.func.substr(written, 9, 2), "int") - sql.literal(1)
    exists = sa.func.to_char(day, sql.literal("MM")) == sa.func.substr(written, 6, 2)
    count = sql.cast(written, "numeric")
    counted = from_number(count, epoch or "epoch_millis")
    if epoch == "epoch_second":
        # `format` also says how keys are shown, so the values may be milliseconds all the same.
        are_seconds = sa.func.abs(count) < sql.literal(_MOST_SECONDS)
        counted = sa.case((are_seconds, counted), else_=from_number(count))
    return sa.case(
        (_matches(written, _ISO_TIME), sa.case((exists, sql.cast(written, "timestamptz")))),
        (sa.or_(_is(value, "number"), _matches(written, _EPOCH)), counted),
    )


def address(value: Expr) -> Expr:
    written = text(value)
    is_v6 = sa.and_(_matches(written, _V6_BLOCK), sa.not_(_matches(written, _TOO_MANY_GROUPS)))
    return sa.case((sa.or_(_matches(written, _V4_BLOCK), is_v6), sql.cast(written, "inet")))


def from_json(written: Expr, value: Expr) -> Expr:
    """A `json` value, and its text, as `jsonb`, which takes less.

    The escapes of NUL and of half a surrogate pair go, and a number beyond `numeric` becomes text.
    """
    escapes = r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\u(0000|d[89a-f]..)"
    huge = (
        r'("(?:[^"\\]|\\.)*")|(-?[\d.]+e[+-]?0*[1-9]\d{4,}|-?(?:[\d.]{250}){4}[\d.]*(?:e[+-]?\d+)?)'
    )
    mended: Expr = sa.func.regexp_replace(written, *map(sql.literal, (escapes, r"\1", "gi")))
    # Strings are matched only to be skipped. JSON has no bare control character to pose as a mark.
    mended = sa.func.regexp_replace(mended, *map(sql.literal, (huge, "\\1\x01\\2\x01", "gi")))
    for mark, replacement in (("\x01\x01", ""), ("\x01", '"')):
        mended = sa.func.replace(mended, sql.literal(mark), sql.literal(replacement))
    is_suspect = _matches(written, r"\\u|\d[eE][+-]?\d{5}|\d{20}")
    return sa.case((is_suspect, sql.cast(mended, "jsonb")), else_=sql.cast(value, "jsonb"))


def _is(value: Expr, kind: str) -> Expr:
    return sa.func.jsonb_typeof(value) == sql.literal(kind)


def _matches(written: Expr, pattern: str) -> Expr:
    """In an ICU locale, other scripts would have digits too."""
    return sql.template('(({}) COLLATE "C" ~ {})', written, sql.literal(pattern))
