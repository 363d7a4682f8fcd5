"""States that are bytes: SQL joins their parts end to end, and Python compacts the result.

The bytes are a row of *frames*: a letter, the payload's length in four bytes, and the payload.
A letter fixes its payload's format for ever, so a new format takes a new letter.
"""

import struct
from abc import abstractmethod
from collections.abc import Container, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.states import SIGN, Parts, State
from transformd.errors import TransformdError
from transformd.sql import Expr

_HEADER = struct.Struct("!cI")
_REMOVED = b"-"
"""Its payload is frames that count negatively."""


def frame(letter: bytes, payload: bytes) -> bytes:
    return _HEADER.pack(letter, len(payload)) + payload


def framed(letter: bytes, payload: Expr) -> Expr:
    """`frame` in SQL. NULL stays NULL."""
    start = sql.literal(f"\\x{letter.hex()}", "bytea")
    return sql.template("({} || int4send(length({})) || {})", start, payload, payload)


def joined(parts: Expr) -> Expr:
    """The aggregate that concatenates bytes."""
    return sa.func.string_agg(parts, sql.literal(None, "bytea"))


def frames(
    data: bytes | memoryview | None, known: Container[bytes], sign: int = 1
) -> Iterator[tuple[bytes, memoryview, int]]:
    """Each frame's letter, payload and sign."""
    view, end = memoryview(data or b""), 0
    while end < len(view):
        letter, length = _HEADER.unpack_from(view, end)
        start = end + _HEADER.size
        end = start + length
        if letter in known:
            yield letter, view[start:end], sign
        elif letter == _REMOVED:
            yield from frames(view[start:end], known, -sign)
        else:
            raise TransformdError(
                "a stored state has a format that this version does not know; upgrade transformd"
            )


class Framed(State):
    """Removing any of its rows makes the cell stale, unless it `retracts`."""

    sql_type = "bytea"
    in_python = True
    retracts = False

    @abstractmethod
    def compact(self, cells: Sequence[bytes | None]) -> Sequence[bytes | None]: ...

    def combine(self, parts: Parts) -> Expr:
        if not (parts.signed and self.retracts):
            return parts.added(joined(parts.column))
        return joined(sa.case((SIGN < 0, framed(_REMOVED, parts.column)), else_=parts.column))

    def stale(self, parts: Parts) -> Expr | None:
        return None if self.retracts else parts.removed(sa.func.count(parts.column)) > 0

    def finish(self, name: str, cells: list[dict[str, Any]]) -> None:
        for cell, data in zip(cells, self.compact([cell[name] for cell in cells]), strict=True):
            cell[name] = data
