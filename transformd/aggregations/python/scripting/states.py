"""What a `scripted_metric` stores: its combined results, and what `reduce` makes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.frames import Framed, frame, framed, frames, joined
from transformd.aggregations.core.states import SIGN, Columns, Deltas, Derived, Rows, State
from transformd.aggregations.metrics.stats import as_floats
from transformd.aggregations.python.scripting.runner import Limits, run
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.sql import Expr

MOST_MERGES = 64

_COLUMN, _RESULT = b"c", b"j"
_LETTERS = (_COLUMN, _RESULT)


@dataclass(frozen=True)
class Shipped:
    """A field on its way to numpy."""

    kind: str
    value: Expr
    packed: Expr
    """Bytes that are never NULL: of a fixed width, or ended by a NUL."""

    @staticmethod
    def of(values: Values) -> "Shipped":
        if values.json is not None or values.many:
            whole = sa.func.to_jsonb(values.array()) if values.json is None else values.json
            return Shipped("json", whole, _text(whole, "null"))
        if values.type.is_time:
            return _fixed("time", values.instants().one, "timestamptz_send", "epoch")
        if values.type is Type.INTEGER:
            return _fixed("integer", values.one, "int8send", "0")
        if values.type.is_number:
            return _fixed("float", as_floats(values).one, "float8send", "0")
        if values.type is Type.BOOLEAN:
            return _fixed("boolean", values.one, "boolsend", "f")
        return Shipped("text", values.one, _text(values.one, ""))


def _fixed(kind: str, value: Expr, send: str, filler: str) -> Shipped:
    return Shipped(kind, value, sa.Function(send, sa.func.coalesce(value, sql.literal(filler))))


def _text(value: Expr, filler: str) -> Expr:
    text = sa.func.coalesce(sql.cast(value, "text"), sql.literal(filler))
    return sql.op(
        sa.func.convert_to(text, sql.literal("UTF8")), "||", sql.literal("\\x00", "bytea")
    )


@dataclass(frozen=True)
class Program:
    scripts: Mapping[str, tuple[str, str, str, int]]
    """For each step: the file's path and text, and the function's name and line."""
    params: Mapping[str, Any]
    fields: Mapping[str, Shipped]
    limits: Limits
    signature: Signature

    @property
    def description(self) -> dict[str, Any]:
        kinds = {name: field.kind for name, field in self.fields.items()}
        return {"scripts": self.scripts, "params": self.params, "kinds": kinds}


class Combined(Framed):
    """A frame of JSON for each lot of rows. Until `finish`, it holds the rows, column by column."""

    ships_rows = True

    def __init__(self, program: Program) -> None:
        self.program, self.signature = program, program.signature.under("combined")

    def aggregate(self, rows: Rows) -> Expr:
        added = [SIGN > 0] if rows.signed else []
        columns = [
            framed(_COLUMN, rows.only(joined(data), *added))
            for field in self.program.fields.values()
            for data in (field.packed, sa.func.boolsend(field.value.is_(None)))
        ]
        return sql.template(f"({' || '.join('{}' for _ in columns)})", *columns)

    def compact(self, cells: Sequence[bytes | None]) -> Sequence[bytes | None]:
        width = 2 * len(self.program.fields)
        rows = {
            cell: [b"".join(columns[index::width]) for index in range(width)]
            for cell, data in enumerate(cells)
            if (columns := _payloads(data, _COLUMN))
        }
        results = run(self.program.description, "combine", list(rows.values()), self.program.limits)
        compacted = list(cells)
        for cell, result in zip(rows, results, strict=True):
            every = [*_payloads(cells[cell], _RESULT), result.encode()]
            compacted[cell] = b"".join(frame(_RESULT, each) for each in every)
        return compacted

    def differs(self, fresh: Expr, stored: Expr, tolerance: float) -> None:
        return None


def _payloads(data: bytes | None, wanted: bytes) -> list[bytes]:
    return list(map(bytes, frames(data, _LETTERS).get((wanted, 1), ())))


class Reduced(Derived):
    sql_type = Type.TEXT.value

    def __init__(self, program: Program, combined: str) -> None:
        self.program, self.inputs = program, [combined]
        self.signature = program.signature.under("reduced")

    def derive(self, cells: Columns) -> Sequence[Any]:
        states = [_payloads(data, _RESULT) for data in cells[self.inputs[0]]]
        program = self.program
        results = iter(run(program.description, "reduce", [*filter(None, states)], program.limits))
        return [next(results) if some else None for some in states]

    def differs(self, fresh: Expr, stored: Expr, tolerance: float) -> None:
        return None


class Fingerprint(State):
    """Of the rows that the scripts saw. Their results can't tell a rebuild whether the rows changed,
    as those may depend on how the rows were split."""

    sql_type = Type.NUMERIC.value

    def __init__(self, program: Program) -> None:
        self.program, self.signature = program, program.signature.under("fingerprint")

    def aggregate(self, rows: Rows) -> Expr:
        row = sql.row_of(*(field.value for field in self.program.fields.values()))
        return rows.only(
            sql.template('sum(hashtextextended(CAST({} AS text) COLLATE "C", 0))', row)
        )

    def combine(self, deltas: Deltas) -> Expr:
        return deltas.total(deltas.column)

    def stale(self, deltas: Deltas) -> Expr:
        """No script sees a removed row, so only this state knows of it."""
        return deltas.removed(sa.func.count(deltas.column)) > 0


class Merges(State):
    """Each merge adds a combined result, so now and then a rebuild must make them one again."""

    sql_type = Type.INTEGER.value

    def __init__(self, program: Program) -> None:
        self.signature = program.signature.under("merges")

    def aggregate(self, rows: Rows) -> Expr:
        return rows.only(sa.func.max(sql.literal(1)))

    def combine(self, deltas: Deltas) -> Expr:
        return sa.func.sum(deltas.column) if deltas.signed else sa.func.max(deltas.column)

    def stale(self, deltas: Deltas) -> Expr:
        return self.combine(deltas) > MOST_MERGES

    def differs(self, fresh: Expr, stored: Expr, tolerance: float) -> None:
        return None
