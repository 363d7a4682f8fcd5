"""Which of a cell's two times a key or condition reads under a `time_shift`.

A shift moves the time for what encloses it, which therefore reads the cell's moved bucket. What
lies inside it sees the rows' own time, which is the cell's origin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy.sql import visitors
from sqlalchemy.sql.elements import ClauseElement

from transformd import sql
from transformd.aggregations.core.levels import Key, Level, Shift
from transformd.compiler.plan import Bucketing
from transformd.compiler.rollup import CELLS, STORED_BUCKET
from transformd.compiler.storage import ORIGIN
from transformd.errors import Invalid
from transformd.expressions.signatures import Signature
from transformd.expressions.values import Condition
from transformd.sql import Expr
from transformd.time.instants import add_months
from transformd.time.nesting import survives

_STORED_ORIGIN = sql.ref(CELLS, ORIGIN)
_MOVED = "shifted("


@dataclass(frozen=True)
class Shifting:
    level: Level
    bucketing: Bucketing | None
    """The rollup's."""

    @cached_property
    def shifts(self) -> Sequence[Shift]:
        """Those of the buckets' own field."""
        time = self.bucketing and self.bucketing.key.time
        return [s for s in self.level.shifts if time and s.time.column.name == time.column.name]

    @property
    def is_by_whole_buckets(self) -> bool:
        return len(self.shifts) == len(self.level.shifts) and all(
            self.bucketing and survives(self.bucketing.rounding, partial(_moved, shift))
            for shift in self.shifts
        )

    def bears_on(self, condition: Condition) -> bool:
        return self._is_read_by(condition.sql)

    def may_move(self, key: Key, *computed: ClauseElement) -> bool:
        is_the_time = self.bucketing and key.of.signature == self.bucketing.key.of.signature
        return bool(self.shifts and is_the_time) or any(map(self._is_read_by, computed))

    def time_of(self, key: Key) -> Expr:
        """For a date bucket of the buckets' own field."""
        assert key.rounding
        if not self.shifts:
            return STORED_BUCKET
        if sql.render(key.sql) == sql.render(key.rounding.sql(key.of.one)):
            return _STORED_ORIGIN
        # Something on the time encloses every shift. If nothing else could be that, this key is.
        first = next(k for k in self.level.keys if k.of.signature == key.of.signature)
        filters = (f for slot in self.level.slots.values() for f in slot.filters)
        present = {k.present.signature for k in self.level.keys if k.present}
        others = (c for c in (*self.level.where, *filters) if c.signature not in present)
        is_outermost = first is key and not any(map(self.bears_on, others))
        return self._after(len(self.shifts) if is_outermost else 1)

    def test(self, condition: Condition) -> Expr:
        """For a condition of the level, or a filter of one of its states."""
        if not self.bears_on(condition):
            return condition.sql
        moves = 0
        while condition.signature.text.startswith(_MOVED, moves * len(_MOVED)):
            moves += 1
        shifts = {shift.signature for shift in self.shifts}
        time = self._after(moves + sum(step in shifts for step in self._steps_after(condition)))

        def replacement(element: Any, **_: Any) -> Any:
            is_bucket = isinstance(element, sa.ColumnClause) and element.name == STORED_BUCKET.name
            return time if is_bucket else None

        return visitors.replacement_traverse(condition.sql, {}, replacement)

    def _is_read_by(self, element: ClauseElement) -> bool:
        times = (time for shift in self.shifts[:1] for time in (STORED_BUCKET, shift.time.native))
        return any(sql.render(time) in sql.render(element) for time in times)

    def _steps_after(self, condition: Condition) -> Sequence[Signature]:
        """A filter's name counts its shifts until it settles on the level. Then the lineage does.

        The query's conditions come before all steps, and one may equal a filter.
        """
        name, lineage = condition.signature, self.level.lineage
        alike = [other for other in self.level.where if other.signature == name]
        places = [0] * len(alike) + [place for place, step in enumerate(lineage) if step == name]
        for other, place in zip(reversed(alike), reversed(places), strict=False):
            if other is condition:
                return lineage[place:]
        return ()

    def _after(self, moves: int) -> Expr:
        if moves not in (0, len(self.shifts)):
            raise Invalid(
                "a rollup can't follow a time that only some of the enclosing time_shifts move; "
                "use a single time_shift, or the raw table"
            )
        return STORED_BUCKET if moves else _STORED_ORIGIN


def looking_back_at(level: Level, instant: int) -> int:
    """The time whose bucket sees the rows of an instant, through all of a level's shifts."""
    for shift in reversed(level.shifts):
        instant = _moved(shift, instant)
    return instant


def _moved(shift: Shift, instant: int) -> int:
    """`Shift.move`, for one instant."""
    if not shift.is_calendar and not shift.span.months:
        return instant - shift.span.length
    wall_clock = add_months(instant + shift.zone.offset(instant), -shift.span.months)
    return shift.zone.from_local(wall_clock - shift.span.length)
