"""What each reader needs of a table's capture, and the design that serves them all. No I/O."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from transformd import sql
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Column, Table
from transformd.time.zones import zone

MOST_IMAGES = 10_000
"""Of one kind of change in one transaction. Past it, the gate logs only their range of time."""
MOST_ENTRIES = 500_000
"""That a reader may leave unread."""

Path = tuple[str, ...]


@dataclass(frozen=True, order=True)
class Value:
    """What one slot of a row's image holds."""

    column: str
    type: str
    paths: tuple[Path, ...] = ()
    """Of a JSON column, only these parts."""

    @classmethod
    def of(cls, column: Column, paths: Collection[Path] = ()) -> Self:
        """The empty path is the whole column."""
        outermost = (p for p in paths if not any(p[:n] in paths for n in range(len(p))))
        return cls(column.name, column.declared_type, tuple(sorted(filter(None, outermost))))

    def is_in(self, table: Table) -> bool:
        column = table.columns.get(self.column)
        return column is not None and column.declared_type == self.type


@dataclass(frozen=True)
class Time:
    """A column of times that the triggers test. They take a wall clock for UTC."""

    column: str
    type: str
    epoch: EpochFormat | None = None

    @classmethod
    def of(cls, time: TimeColumn) -> Self:
        return cls(time.column.name, time.column.declared_type, time.epoch)

    @property
    def key(self) -> str:
        return sql.digest(self.column, self.type, self.epoch or "")[:6]

    def is_in(self, table: Table) -> bool:
        return Value(self.column, self.type).is_in(table)

    def read_from(self, table: Table, native: str) -> TimeColumn:
        return TimeColumn(table.columns[self.column], sql.raw(native), zone("UTC"), self.epoch)


@dataclass(frozen=True)
class Needs:
    values: tuple[Value, ...]
    synced: Time | None = None
    """A window reads the rows from this column's watermark on. With none, all must be logged."""
    bucketed: Time | None = None
    """A range of this column can stand in for many rows."""

    @property
    def times(self) -> set[Time]:
        return {time for time in (self.synced, self.bucketed) if time}

    def mark(self, slots: Mapping[str, int]) -> str:
        """Stands for these needs, met in those slots."""
        return sql.digest(repr(self), repr(sorted(slots.items())))

    def fit(self, table: Table) -> bool:
        return _fit(table, self.values, self.times)


@dataclass(frozen=True)
class Design:
    """All that the triggers do. Their function's text carries it."""

    slots: tuple[Value, ...] = ()
    """Every value that has been logged. None ever moves, so that old entries stay readable."""
    values: tuple[Value, ...] = ()
    """Those that are logged now."""
    times: tuple[Time, ...] = ()
    """The columns in the triggers' `WHEN`. Only a change of these needs a lock on the table."""
    synced: tuple[Time, ...] = ()
    """A row is not logged if it is past the watermarks of all these, and there are any."""
    logs_all_deletes: bool = False
    bucketed: tuple[Time, ...] = ()
    most_images: int = MOST_IMAGES
    served: tuple[str, ...] = ()
    """The `mark` of each reader that it was made for."""
    server: int = 15
    """The version of PostgreSQL that its code is for. Later ones can run it too."""
    type_ids: tuple[int, ...] = ()
    """Of the logged columns. A session's compiled code fails on another type, until it is replaced."""

    def serving(self, readers: Collection[Needs], table: Table, *, narrow: bool) -> Self:
        """Unless `narrow`, it keeps the `times` that nobody needs, if that spares a lock."""
        values = sorted({value for needs in readers for value in needs.values})
        times = _ordered(time for needs in readers for time in needs.times)
        are_enough = _fit(table, (), self.times) and set(times) <= set(self.times)
        synced, bucketed = [n.synced for n in readers], [n.bucketed for n in readers]
        slotted = replace(self, slots=(*self.slots, *(v for v in values if v not in self.slots)))
        return replace(
            slotted,
            served=tuple(sorted({needs.mark(slotted.slots_of(needs)) for needs in readers})),
            values=tuple(values),
            times=self.times if are_enough and not narrow else times,
            synced=_ordered(synced) if all(synced) else (),
            # Else a row of an old bucket could be purged, with no sign, before a window read it.
            logs_all_deletes=any(len(needs.times) > 1 for needs in readers),
            bucketed=_ordered(bucketed),
            # A reader with no date bucket must read the whole table once the gate has closed.
            most_images=MOST_IMAGES if all(bucketed) else MOST_ENTRIES * 4 // 5,
        )

    def serves(self, needs: Needs, table: Table) -> bool:
        return (
            set(needs.values) <= set(self.values)
            and _fit(table, self.values, self.times)
            and needs.times <= set(self.times)
            and (not self.synced or needs.synced in self.synced)
            and (self.logs_all_deletes or not self.synced or len(needs.times) < 2)
            and (needs.bucketed is None or needs.bucketed in self.bucketed)
        )

    def extended(self, readers: Collection[Needs], table: Table) -> Self:
        """`serving`, for when we can't see who else reads: it goes on logging all that it can."""
        values = tuple(value for value in self.values if value.is_in(table))
        others = (
            Needs(values, synced, bucketed)
            for synced in self.synced or [None]
            for bucketed in (
                *self.bucketed,
                *[None] * (not self.bucketed or self.most_images > MOST_IMAGES),
            )
        )
        wider = self.serving([*(n for n in others if n.fit(table)), *readers], table, narrow=False)
        served = {*wider.served, *(self.served if values == self.values else ())}
        return replace(wider, served=tuple(sorted(served)))

    def slot(self, value: Value) -> int:
        """Its place in an SQL array."""
        return self.slots.index(value) + 1

    def slots_of(self, needs: Needs) -> Mapping[str, int]:
        return {value.column: self.slot(value) for value in needs.values}


def _fit(table: Table, values: Iterable[Value], times: Iterable[Time]) -> bool:
    return all(value.is_in(table) for value in values) and all(time.is_in(table) for time in times)


def _ordered(times: Iterable[Time | None]) -> tuple[Time, ...]:
    return tuple(sorted({time for time in times if time}, key=lambda time: time.key))
