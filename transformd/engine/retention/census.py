"""Counting the rows of buckets, as the cells have them and as the source does."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from transformd.aggregations.core.levels import ROW_COUNT
from transformd.compiler.statement import Statement, marker
from transformd.compiler.storage import BUCKET
from transformd.engine.retention.purges import MOST_ROWS, Stretch
from transformd.engine.storage.cells import CellWriter
from transformd.progress.brake import Mark
from transformd.store.connections import Session
from transformd.time.instants import FOREVER, NO_TIME, to_sql_text
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges
from transformd.time.rounding import Rounding

_MARKED_ROWS = 4 * MOST_ROWS
_MOST_BUCKETS = 4096


@dataclass
class Census:
    dest: Session
    root: str
    """The table of cells."""
    rounding: Rounding
    watched: Ranges
    """The buckets that would follow a purge."""
    count_source: Callable[[Ranges], Mapping[int, int]]
    """By bucket."""
    is_indexed: bool
    growth: Mapping[int, int] = field(default_factory=dict)
    """What this transaction has done to the cells. They are counted as they were before it."""
    _counted: Ranges = NOTHING
    _in_source: dict[int, int] = field(default_factory=dict)

    @classmethod
    def of(cls, cells: CellWriter, watched: Ranges) -> "Census":
        tx, source, root = cells.tx, cells.source, cells.tables.root.qualified
        assert source.plan.bucketing
        rounding, is_indexed = source.plan.bucketing.rounding, bool(source.bucket_index)
        return cls(tx.dest, root, rounding, watched, cells.source_rows, is_indexed, tx.growth)

    def stored(self, wanted: Ranges, *, newest_first: bool = False) -> Iterator[tuple[int, int]]:
        """Each bucket that has cells, and its rows. It reads little further than it is asked."""
        query = Statement.of(
            f"SELECT {BUCKET}, sum({ROW_COUNT})::bigint FROM {self.root} "
            f"WHERE {BUCKET} >= {marker('start', 'timestamptz')} "
            f"AND {BUCKET} < {marker('end', 'timestamptz')} GROUP BY 1 "
            f"ORDER BY 1 {'DESC' if newest_first else ''} LIMIT {marker('most', 'int')}",
            pinned=True,
        )
        most = 2
        while wanted:
            start, end = wanted.parts[-1 if newest_first else 0]
            span = {"start": to_sql_text(start), "end": to_sql_text(end)}
            page = self.dest.run(query, {**span, "most": most})
            if len(page) == most:
                start, end = (page[-1][0], end) if newest_first else (start, page[-1][0] + 1)
            rows: Counter[int] = Counter(dict(page))
            rows.subtract({b: grown for b, grown in self.growth.items() if start <= b < end})
            yield from sorted((+rows).items(), reverse=newest_first)
            wanted, most = wanted - Ranges.between(start, end), min(2 * most, _MOST_BUCKETS)

    def stored_rows(self, wanted: Ranges) -> int:
        return sum(rows for _, rows in self.stored(wanted))

    def in_source(self, wanted: Ranges) -> dict[int, int]:
        if uncounted := wanted - self._counted:
            if not self.is_indexed:  # each count reads the whole table
                uncounted = (uncounted | self.watched) - self._counted
            self._in_source.update(self.count_source(uncounted))
            self._counted |= uncounted
        return {bucket: rows for bucket, rows in self._in_source.items() if bucket in wanted}

    def marks(self, start: int = NO_TIME) -> Iterator[Mark]:
        """The watched buckets from a time on, in ever longer stretches."""
        return map(self._mark, self._stretches(self.watched & Ranges.between(start, FOREVER)))

    def unfollowed(self, wanted: Ranges, counted: Ranges = EVERYTHING) -> Iterator[Stretch]:
        """Each stored bucket, with what it has yet to lose. The source is read only where `counted`."""
        for found in self._stretches(wanted):
            has = self.in_source(self._mark(found).buckets & wanted & counted)
            for start, had in found.items():
                yield Stretch(self._mark({start: had}).buckets, had, has.get(start, 0))

    def ends(self, now: int) -> tuple[list[Mark], Mark | None]:
        """The oldest rows and the newest, but not the last bucket, where new rows hide losses."""
        oldest, rows = [], 0
        for mark in self.marks():
            oldest.append(mark)
            if (rows := rows + mark.rows) >= _MARKED_ROWS:
                break
        past = self.stored(self.watched & Ranges.between(NO_TIME, now), newest_first=True)
        last, newest, wanted = dict(islice(past, 1)), {}, min(rows, _MARKED_ROWS) / 20
        for bucket, count in past:
            newest[bucket] = count
            if (wanted := wanted - count) <= 0:
                break
        return oldest, self._mark(newest or last) if last else None

    def as_stored(self, mark: Mark | None) -> Stretch:
        """What the cells have lost since a mark was made."""
        if mark is None:
            return Stretch(NOTHING, 0, 0)
        return Stretch(mark.buckets, mark.rows, self.stored_rows(mark.buckets))

    def as_in_source(self, mark: Mark | None) -> Stretch:
        """What they will have lost once they have followed the source."""
        if mark is None:
            return Stretch(NOTHING, 0, 0)
        rows = sum(self.in_source(mark.buckets & self.watched).values())
        return Stretch(
            mark.buckets, mark.rows, rows + self.stored_rows(mark.buckets - self.watched)
        )

    def _stretches(self, wanted: Ranges) -> Iterator[dict[int, int]]:
        """`stored`, for 1, 2, 4... buckets at a time."""
        buckets, length = self.stored(wanted), 1
        while found := dict(islice(buckets, length)):
            yield found
            length = min(2 * length, _MOST_BUCKETS)

    def _mark(self, rows: Mapping[int, int]) -> Mark:
        return Mark(min(rows), self.rounding.next(max(rows)), sum(rows.values()))
