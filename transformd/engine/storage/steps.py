"""With no date bucket: reading a large source in several statements, so that none times out.

They share one snapshot, as a row may move from one step's range to another's.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import sqlalchemy as sa

from transformd import sql
from transformd.changes.source import Source
from transformd.compiler.reading import Pass
from transformd.compiler.statement import parameter
from transformd.store.profile import estimated_rows
from transformd.store.session import Session

LEAST_ROWS_IN_A_SECOND = 20_000
FIRST_PART, PART_OF_TIMEOUT, _MOST_GROWTH = 0.01, 0.25, 16


@dataclass
class Steps:
    source: Source
    session: Session
    are_needed: bool = False
    """Known after the first step, which is a sample. If not, one statement is quicker."""

    def of(self, read: Pass) -> Iterator[Pass]:
        """Each must be read before the next is asked for, as its time gives the next one's size."""
        timeout, column = self.source.plan.config.timeout, self.source.step_column
        if not (column and timeout and read.is_rebuild):
            return
        total = estimated_rows(self.session, self.source.relation)
        if total <= timeout * LEAST_ROWS_IN_A_SECOND:
            return
        read = replace(read, read=replace(read.read, step_column=column))
        rows = least = int(min(total * FIRST_PART, timeout * LEAST_ROWS_IN_A_SECOND / 4)) + 1
        after: str | None = None
        while True:
            began = time.monotonic()
            until = self._value_after(column, after, rows)
            yield _between(read, after, until, nulls=False)
            room = timeout * PART_OF_TIMEOUT / max(time.monotonic() - began, 1e-3)
            self.are_needed |= rows * room < total
            if not self.are_needed:
                return
            if until is None:
                yield _between(read, None, None, nulls=True)
                return
            after, rows = until, max(int(rows * min(room, _MOST_GROWTH)), least)

    def _value_after(self, name: str, after: str | None, rows: int) -> str | None:
        """None if there are no more rows than that."""

        def build() -> sql.Select:
            reading = self.source.reading
            value = self.source.plan.fields.reference(self.source.plan.table.columns[name])
            found = sa.select(value.label("_value")).select_from(reading.source).order_by(value)
            found = found.where(*reading.in_step(name)).offset(parameter("rows", "bigint"))
            first = found.limit(sql.raw("1")).subquery("_first")
            return sa.select(sa.func.max(sql.cast(first.c._value, "text")))

        query = self.source.statement(("value after", name), build)
        given = {"step_after": after, "step_until": None, "step_nulls": "false", "rows": rows}
        value: str | None = self.session.value(query, given)
        return None if value == after else value


def _between(read: Pass, after: str | None, until: str | None, *, nulls: bool) -> Pass:
    step = {"step_after": after, "step_until": until, "step_nulls": str(nulls)}
    return replace(read, parameters={**read.parameters, **step})
