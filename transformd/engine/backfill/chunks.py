"""Cutting ranges of buckets into pieces that each make a short transaction, newest first."""

import time
from dataclasses import dataclass

from transformd.changes.source import Source
from transformd.changes.window import widening
from transformd.store.catalog import TimeIndex
from transformd.store.connections import Session
from transformd.time.instants import EARLIEST, FOREVER, LATEST, NO_TIME, SECOND
from transformd.time.ranges import TIMELESS, Ranges

_ROWS = 1_000_000
_SECONDS = 0.8
_MOST_GROWTH = 32


@dataclass(frozen=True)
class Chunk:
    buckets: Ranges
    rows_end: int
    """From here on the chunk has no rows in the source."""
    has_rows: bool = False
    scale: float = 1
    """How many times the usual size it should have, to outweigh what any read at all costs."""

    @property
    def parts(self) -> list[Ranges]:
        """Apart, so that a long empty stretch does not decide how the rest is read."""
        empty = self.buckets & Ranges.between(self.rows_end, FOREVER)
        return [part for part in (self.buckets - empty, empty) if part]


@dataclass
class Chunker:
    """Learns how much time holds a good number of rows."""

    span: int = 0

    def next(
        self, source: Source, session: Session, wanted: Ranges, frontier: int, most: int = FOREVER
    ) -> Chunk:
        """`most` is a span to keep to, unless that would make the chunk very small."""
        start, end = wanted.parts[-1]
        bucketing = source.plan.bucketing
        if bucketing is None or not source.bucket_index:
            return Chunk(Ranges.between(start, end), end)  # every piece would scan the whole table
        last = max(min(end, source.reading.clip(frontier)), EARLIEST)
        if source.bucket_index is TimeIndex.ORDERED:
            newest, scale = source.newest_row(session, start, last), 1.0
        else:
            newest, scale = _newest_by_ranges(source, session, start, last)
        if newest is None:
            return Chunk(Ranges.between(start, end), end)
        rows_end = min(bucketing.rounding.next(newest), end)
        first = min(
            bucketing.rounding.floor(
                max(rows_end - min(self.span, max(most, self.span // 8)), EARLIEST)
            ),
            bucketing.rounding.floor(newest),
        )
        first = max(first, start)
        first = NO_TIME if first <= EARLIEST and start == NO_TIME else first
        return Chunk(Ranges.between(first, end), rows_end, True, scale)

    def newest_of(self, source: Source, scattered: Ranges) -> Ranges:
        """As many of some buckets as make a chunk, however far apart they lie."""
        bucketing = source.plan.bucketing
        if bucketing is None or not source.reading.seeks:
            return scattered
        taken, room = [], max(self.span, 1)
        for start, end in reversed(scattered.parts):
            if room > 0:
                first = (
                    bucketing.rounding.floor(end - room) if end - room > start > NO_TIME else start
                )
                taken.append((first, end))
                room -= end - first
        return Ranges.of(taken)

    def learn(self, chunk: Chunk, rows: int, seconds: float) -> None:
        if chunk.has_rows:
            buckets = Ranges.between(chunk.buckets.start, chunk.rows_end)
            self.learn_from(buckets, rows, seconds, chunk.scale)

    def learn_from(self, buckets: Ranges, rows: int, seconds: float, scale: float = 1) -> None:
        room = min(_ROWS / max(rows, 1), _SECONDS / max(seconds, 1e-3))
        growth = min(_MOST_GROWTH, room * scale)
        span = int(sum(end - start for start, end in buckets - TIMELESS) * growth)
        # A quick chunk may just have been a short leftover, so it never shrinks the next one.
        self.span = span if growth < 1 else max(span, self.span)

    def forget(self) -> None:
        """After a chunk took too long: start again from one bucket."""
        self.span = 0


def _newest_by_ranges(
    source: Source, session: Session, start: int, end: int
) -> tuple[int | None, float]:
    """Also gives a chunk's scale: BRIN reads pages that are unsummarized or out of order each time."""
    overhead = float("inf")
    for first in widening(start, end if end < LATEST else int(time.time() * SECOND)):
        began = time.monotonic()
        newest = source.newest_row(session, first, end)
        overhead = min(overhead, time.monotonic() - began)
        if newest is not None:
            break
    seconds = min(10 * overhead, source.plan.config.timeout / 4 or float("inf"))
    return newest, max(1, seconds / _SECONDS)
