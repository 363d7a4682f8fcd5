"""`include` and `exclude`: a list of terms, a regular expression, or one partition of all terms."""

import re
from typing import Annotated, Self

import sqlalchemy as sa
from pydantic import Field, model_validator

from transformd import sql
from transformd.aggregations.core.levels import Key
from transformd.aggregations.response.keys import value_text
from transformd.errors import Invalid
from transformd.expressions import matching
from transformd.expressions.constants import Constant
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.options import Options, refusal
from transformd.sql import Expr
from transformd.time.datemath import parse_date
from transformd.time.instants import to_sql_text
from transformd.time.zones import zone

_LONGEST_PATTERN = 1000
_MOST_REPEATS = 255
_TOKEN = re.compile(r'"([^"]*)"|\[(\^?)((?:\\.|[^\]\\])+)\]|\{(\d+),?(\d*)\}|\\.|.', re.DOTALL)


class Partition(Options):
    partition: Annotated[int, Field(ge=0)]
    num_partitions: Annotated[int, Field(ge=1, lt=2**31)]

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.partition >= self.num_partitions:
            raise refusal('partitions count from 0; use one below "num_partitions"', "partition")
        return self


def matches(key: Key, wanted: str | list[Constant] | Partition) -> Expr:
    """Never NULL."""
    if isinstance(wanted, Partition):
        hashed = sa.func.abs(sql.cast(sa.func.hashtext(value_text(key.column, key.type)), "bigint"))
        part = sql.op(hashed, "%", sql.literal(wanted.num_partitions))
        return part == sql.literal(wanted.partition)
    if isinstance(wanted, str):
        if key.type not in (Type.TEXT, Type.JSON):
            raise Invalid(f"a pattern needs text, but the terms are {key.type.value}; give a list")
        return sql.op(value_text(key.column, key.type), "~", sql.literal(_translated(wanted)))
    if not wanted:
        return sa.false()
    if key.type.is_time:
        times = [to_sql_text(parse_date(time, zone("UTC"), None)) for time in wanted]
        return sql.among(key.column, times, "timestamptz")
    terms = Values(key.column, key.type, key.signature, base_type=key.of.base_type)
    return sql.is_true(matching.equal_to_any(terms, wanted).sql)


def _translated(pattern: str) -> str:
    """From Lucene's syntax, in which a pattern matches whole terms and `^` and `$` are plain."""
    if len(pattern) > _LONGEST_PATTERN:
        raise Invalid(f"a pattern may have {_LONGEST_PATTERN:,} characters at most; give a list")
    body = "".join(map(_token, _TOKEN.finditer(pattern)))
    if re.search(r"(?<!\\)(\(\?|[*+?}]\+)", body):
        raise Invalid("a repeat here follows nothing that can be repeated; escape it with \\")
    try:
        re.compile(body)
    except (re.error, RecursionError) as error:
        raise Invalid(f"this is not a regular expression ({error}); correct it") from None
    return f"^(?:{body})$"


def _token(found: re.Match[str]) -> str:
    text = found[0]
    if found[1] is not None:
        return f"({re.escape(found[1])})"
    if found[3] is not None:
        members = re.findall(r"\\.|.", found[3], re.DOTALL)
        return f"[{found[2]}{''.join('-' if m == '-' else _plain(m) for m in members)}]"
    if found[4] is not None and max(int(found[4]), int(found[5] or 0)) > _MOST_REPEATS:
        raise Invalid(f"a pattern may repeat {_MOST_REPEATS} times at most; use * or +")
    if text in ("~", "&", "<", "#", '"', "[", "\\", "{"):
        raise Invalid(f"{text} is not taken as an operator here; write \\{text} for the character")
    if found[4] is not None or text in ".?+*|()":
        return text
    return "(.*)" if text == "@" else _plain(text)


def _plain(text: str) -> str:
    """One character, perhaps after a backslash. `\\d`, `\\s` and `\\w` are classes."""
    return text if text in (r"\d", r"\D", r"\s", r"\S", r"\w", r"\W") else re.escape(text[-1])
