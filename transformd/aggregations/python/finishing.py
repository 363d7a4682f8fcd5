"""Passing cells through their states' `finish`, between one statement and the next.

They leave and come back as bytes or text, so that Python needs to know no other type of PostgreSQL's.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.frames import Framed
from transformd.aggregations.core.levels import Slot
from transformd.aggregations.core.states import Columns, State
from transformd.aggregations.python import slices
from transformd.sql import Expr, Select

BATCH_CELLS = 1000
_UNBOUNDED_TYPES = ("bytea", "text", "jsonb")


def carrier(sql_type: str) -> str:
    """The type in which a column comes back."""
    return "bytea" if sql_type == "bytea" else "text"


@dataclass(frozen=True)
class Finisher:
    slots: Mapping[str, Slot]
    columns: Mapping[str, str]
    """Their states and whatever goes with them, with their types."""
    derives: bool = True
    """Deltas that are yet to be merged need no results."""
    batch_bytes: int = 2**19

    @property
    def rows_at_a_time(self) -> int:
        """To take from the server. Several are quicker, but one may be megabytes long."""
        return min((1 if state.ships_rows else 4 for state in self._states.values()), default=32)

    def fetch(self, cells: Select) -> Select:
        def value(name: str, kind: str) -> Expr:
            is_derived = name in self._states and self._states[name].is_derived
            return sql.cast(sql.literal(None) if is_derived else sql.ref(name), kind)

        values = (sql.label(value(name, kind), name) for name, kind in self._types.items())
        fetched = sa.select(*values).select_from(cells.subquery("_unfinished"))
        return slices.in_slices(fetched, list(self._sketches)) if self._sketches else fetched

    def finish(self, rows: Iterable[Sequence[Any]]) -> Iterator[Columns]:
        """From what `fetch` selects, a batch at a time, which bounds the memory."""
        if places := {list(self.columns).index(n): state for n, state in self._sketches.items()}:
            rows = slices.rejoined(rows, places)
        for batch in self._batches(iter(rows)):
            cells: Columns = dict(zip(self.columns, zip(*batch, strict=True), strict=True))
            for name, state in self._states.items():
                cells[name] = state.finish(name, cells)
            for name in self._states:
                if self.columns[name] != "bytea":
                    cells[name] = _texts(cells[name], is_array=self.columns[name].endswith("[]"))
            yield cells

    @cached_property
    def _states(self) -> dict[str, State]:
        return {
            name: slot.state
            for name, slot in self.slots.items()
            if slot.state.in_python and (self.derives or not slot.state.is_derived)
        }

    @cached_property
    def _sketches(self) -> dict[str, Framed]:
        return {n: s for n, s in self._states.items() if isinstance(s, Framed) and s.raw_frame}

    @cached_property
    def _types(self) -> dict[str, str]:
        """As the columns are fetched. Only those that `finish` reads keep their own."""
        read = {name for name, state in self._states.items() if not state.is_derived}
        return {n: kind if n in read else carrier(kind) for n, kind in self.columns.items()}

    def _batches(self, rows: Iterator[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
        bulky = [at for at, kind in enumerate(self.columns.values()) if kind in _UNBOUNDED_TYPES]
        for first in rows:
            batch, size = [], 0
            for row in chain([first], islice(rows, BATCH_CELLS - 1)):
                batch.append(row)
                for position in bulky:
                    size += len(row[position] or b"")
                if size >= self.batch_bytes:
                    break
            yield batch


def _texts(values: Sequence[Any], *, is_array: bool) -> list[str | None]:
    """Of text, numbers or lists of numbers, all of which PostgreSQL reads as Python prints them."""
    if is_array:
        return [None if value is None else f"{{{str(value)[1:-1]}}}" for value in values]
    return [None if value is None else str(value) for value in values]
