"""Cutting ranges of buckets into pieces that each make a short transaction, newest first."""

from dataclasses import dataclass

from transformd.compiler.reading import bounds
from transformd.engine.job import Job
from transformd.store.connections import Session
from transformd.time.instants import EARLIEST, FOREVER, NO_TIME
from transformd.time.ranges import Range, Ranges

_ROWS = 1_000_000
_SECONDS = 0.8
_MOST_GROWTH = 32


@dataclass(frozen=True)
class Chunk:
    buckets: Range
    rows_end: int
    """From here on the chunk has no rows in the source."""
    has_rows: bool = False

    @property
    def parts(self) -> list[Ranges]:
        """Apart, so that a long empty stretch does not decide how the rest is read."""
        start, end = self.buckets
        both = (Ranges.between(start, self.rows_end), Ranges.between(self.rows_end, end))
        return [part for part in both if part]


@dataclass
class Chunker:
    """Learns how much time holds a good number of rows."""

    span: int = 0

    def next(
        self, job: Job, source: Session, wanted: Ranges, frontier: int, most: int = FOREVER
    ) -> Chunk:
        """`most` is a span to keep to, unless that would make the chunk very small."""
        start, end = wanted.parts[-1]
        bucketing = job.plan.bucketing
        if bucketing is None or not job.inspection.bucket_is_indexed:
            return Chunk((start, end), end)  # every piece would scan the whole table
        last = min(end, job.reading.clip(frontier))
        newest = source.value(job.newest_row, bounds(start, max(last, EARLIEST)))
        if newest is None:
            return Chunk((start, end), end)
        rows_end = min(bucketing.rounding.next(newest), end)
        first = min(
            bucketing.rounding.floor(
                max(rows_end - min(self.span, max(most, self.span // 16)), EARLIEST)
            ),
            bucketing.rounding.floor(newest),
        )
        first = max(first, start)
        return Chunk(
            (NO_TIME if first <= EARLIEST and start == NO_TIME else first, end), rows_end, True
        )

    def learn(self, chunk: Chunk, rows: int, seconds: float) -> None:
        growth = min(_MOST_GROWTH, _ROWS / max(rows, 1), _SECONDS / max(seconds, 1e-3))
        if not chunk.has_rows:
            return
        span = int((chunk.rows_end - max(chunk.buckets[0], EARLIEST)) * growth)
        # A quick chunk may just have been a short leftover, so it never shrinks the next one.
        self.span = span if growth < 1 else max(span, self.span)

    def forget(self) -> None:
        """After a chunk took too long: start again from one bucket."""
        self.span = 0
