"""States that are bytes: SQL joins their deltas end to end, and Python compacts the result.

The bytes are a row of *frames*: a letter, the payload's length in four bytes, and the payload.
A letter fixes its payload's format for ever, so a new format takes a new letter.
"""

import struct
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import ClassVar

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import SIGN, Columns, Deltas, State
from transformd.errors import TransformdError
from transformd.sql import Expr

HEADER = struct.Struct("!cI")
HEADER_BYTES = HEADER.size
REMOVED = b"-"
"""Its payload is frames that count negatively."""


def frame(letter: bytes, payload: bytes) -> bytes:
    return HEADER.pack(letter, len(payload)) + payload


def framed(letter: bytes, payload: Expr) -> Expr:
    """`frame` in SQL. NULL stays NULL."""
    start = sql.literal(f"\\x{letter.hex()}", "bytea")
    return sql.template("({} || int4send(length({})) || {})", start, payload, payload)


def joined(pieces: Expr) -> Expr:
    """The aggregate that concatenates bytes."""
    return sa.func.string_agg(pieces, sql.literal(None, "bytea"))


def lone_frame(data: bytes | None) -> tuple[bytes, memoryview] | None:
    """The letter and payload, if there is just one frame. Most cells have, and this is quicker."""
    if data:
        letter, length = HEADER.unpack_from(data)
        if len(data) == HEADER_BYTES + length:
            return letter, memoryview(data)[HEADER_BYTES:]
    return None


def frames(
    data: bytes | memoryview | None, known: Container[bytes], sign: int = 1
) -> dict[tuple[bytes, int], list[memoryview]]:
    """The payloads in order, by letter and sign."""
    view, by_letter = memoryview(data or b""), defaultdict(list)
    end, size, read_header = 0, len(view), HEADER.unpack_from
    while end < size:
        letter, length = read_header(view, end)
        start = end + HEADER_BYTES
        end = start + length
        by_letter[letter].append(view[start:end])
    found: dict[tuple[bytes, int], list[memoryview]] = {}
    for letter, payloads in by_letter.items():
        if letter in known:
            found.setdefault((letter, sign), []).extend(payloads)
        elif letter == REMOVED:
            for kind, inner in frames(b"".join(payloads), known, -sign).items():
                found.setdefault(kind, []).extend(inner)
        else:
            raise TransformdError(
                "a stored state has a format that this version does not know; upgrade transformd"
            )
    return found


class Framed(State):
    """Removing any of its rows makes the cell stale, unless it `retracts`."""

    sql_type = "bytea"
    in_python = True
    retracts = False
    raw_frame: ClassVar[tuple[bytes, int] | None] = None
    """If `aggregate` gives a record for each value, in any order: its letter, and a record's bytes."""

    @abstractmethod
    def compact(self, cells: Sequence[bytes | None]) -> Sequence[bytes | None]: ...

    def combine(self, deltas: Deltas) -> Expr:
        if not (deltas.signed and self.retracts):
            return deltas.added(joined(deltas.column))
        return joined(sa.case((SIGN < 0, framed(REMOVED, deltas.column)), else_=deltas.column))

    def stale(self, deltas: Deltas) -> Expr | None:
        return None if self.retracts else deltas.removed(sa.func.count(deltas.column)) > 0

    def finish(self, name: str, cells: Columns) -> Sequence[bytes | None]:
        return self.compact(cells[name])
