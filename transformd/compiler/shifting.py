"""Which of a cell's two times a key or condition reads under a `time_shift`.

A shift moves the time for what encloses it, which therefore reads the cell's moved bucket. What
lies inside it sees the rows' own time, which is the cell's origin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from sqlalchemy.sql.elements import ClauseElement

from transformd import sql
from transformd.aggregations.core.levels import Key, Level, Shift
from transformd.compiler.plan import Bucketing
from transformd.compiler.rollup import CELLS, STORED_BUCKET
from transformd.compiler.storage import ORIGIN
from transformd.errors import Invalid
from transformd.expressions.values import Condition
from transformd.sql import Expr
from transformd.time.instants import EARLIEST, LATEST, add_months
from transformd.time.nesting import survives
from transformd.time.ranges import Ranges


@dataclass(frozen=True)
class Shifting:
    level: Level
    bucketing: Bucketing | None
    """The rollup's."""

    @cached_property
    def shifts(self) -> Sequence[Shift]:
        """Those of the buckets' own field."""
        time = self.bucketing.key.time if self.bucketing and not self.bucketing.lag else None
        return [s for s in self.level.shifts if time and s.time.column.name == time.column.name]

    @property
    def is_by_whole_buckets(self) -> bool:
        return len(self.shifts) == len(self.level.shifts) and all(
            self.bucketing and survives(self.bucketing.rounding, partial(_moved, shift))
            for shift in self.shifts
        )

    def bears_on(self, tree: ClauseElement) -> bool:
        return bool(self.shifts) and sql.reads(tree, STORED_BUCKET, self.shifts[0].time.native)

    def may_move(self, key: Key, *computed: ClauseElement) -> bool:
        is_the_time = self.bucketing and key.of.signature == self.bucketing.key.of.signature
        return bool(self.shifts and is_the_time) or any(map(self.bears_on, computed))

    def test(self, condition: Condition) -> Expr:
        """For a condition of the level, or a filter of one of its states."""
        if not self.bears_on(condition.sql):
            return condition.sql
        tested: Expr = sql.substitute(condition.sql, STORED_BUCKET, self.time_of(condition))
        return tested

    def time_of(self, part: Key | Condition) -> Expr:
        ours = {shift.signature for shift in self.shifts}
        moves = sum(shift in ours for shift in part.moved_by)
        if moves not in (0, len(self.shifts)):
            raise Invalid(
                "a rollup can't follow a time that only some of the enclosing time_shifts move; "
                "use a single time_shift, or the raw table"
            )
        return STORED_BUCKET if moves == len(self.shifts) else sql.ref(CELLS, ORIGIN)


def looking_back_at(level: Level, times: Ranges) -> Ranges:
    """The times whose buckets see some rows, through all of a level's shifts."""
    for shift in reversed(level.shifts):
        moved = partial(_moved, shift)
        times = Ranges.of(
            (
                moved(start) if start > EARLIEST else start,
                # The last days of a month may all move to one.
                max(moved(end), moved(end - 1) + 1) if EARLIEST < end < LATEST else end,
            )
            for start, end in times
        )
    return times


def _moved(shift: Shift, instant: int) -> int:
    """`Shift.move`, for one instant."""
    if not shift.is_calendar and not shift.span.months:
        return instant - shift.span.length
    wall_clock = add_months(instant + shift.zone.offset(instant), -shift.span.months)
    return shift.zone.from_local(wall_clock - shift.span.length)
