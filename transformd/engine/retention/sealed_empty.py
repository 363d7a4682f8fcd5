"""Rows in buckets that were sealed empty, as when older data is imported after the first build.

Such a bucket has no history to protect, so a plain `refresh` takes its rows in.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from transformd.engine.retention.census import Census
from transformd.engine.storage.cells import CellWriter
from transformd.progress.history import History
from transformd.progress.record import Issue
from transformd.time.instants import DAY, FOREVER, HOUR
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges

_PAGE = 2000


@dataclass(frozen=True)
class Uncounted:
    buckets: Ranges = NOTHING
    rows: int = 0


def find(cells: CellWriter, wanted: Ranges = EVERYTHING, *, pages: int | None = None) -> Uncounted:
    """It reads the cells only from the source's oldest row on, and the source only where they end."""
    buckets, rows = NOTHING, 0
    for stretch, stored in islice(_sealed_pages(cells, wanted), pages):
        empty = stretch - cells.source.reading.buckets_at(list(stored))
        found = cells.source_rows(empty)
        buckets |= cells.source.reading.buckets_at(list(found))
        rows += sum(found.values())
    return Uncounted(buckets, rows)


def take_in(cells: CellWriter, wanted: Ranges) -> None:
    """Have the next build fill them. That ends the issue, unless other sealed buckets lack rows too."""
    if not (buckets := find(cells, wanted).buckets):
        return
    cells.tx.progress.backfill.force(buckets, NOTHING)
    issue = lacking_rows(cells.history) if _lack_rows(cells, EVERYTHING) else None
    cells.tx.set_issues({"too_late": issue})


def just_missed(cells: CellWriter) -> bool:
    """Whether the bucket that was sealed last has gained rows, as from a writer who was open then."""
    history, sealing = cells.history, cells.tx.progress.sealing
    if history.plan.bucketing is None or history.now - sealing.shut_at > HOUR:
        return False
    last = history.plan.bucketing.rounding.floor(sealing.sealed_before - 1)
    return _lack_rows(cells, Ranges.between(last, sealing.sealed_before))


def lacking_rows(history: History) -> Issue:
    return Issue(
        "yellow",
        "sealed buckets that have values lack rows which were written later; if a period's raw rows "
        f'are all still there, run "transformd refresh {history.plan.config.id} --from T --to T --force"',
        history.now + DAY,
    )


def _lack_rows(cells: CellWriter, wanted: Ranges) -> bool:
    return any(
        rows > stored.get(bucket, 0)
        for stretch, stored in _sealed_pages(cells, wanted)
        for bucket, rows in cells.source_rows(stretch).items()
    )


def _sealed_pages(cells: CellWriter, wanted: Ranges) -> Iterator[tuple[Ranges, dict[int, int]]]:
    """Stretches of sealed buckets in which the source may have rows, and the rows of their cells."""
    history = cells.history
    if history.plan.bucketing is None:
        return
    rounding, wanted = history.plan.bucketing.rounding, (wanted & history.sealed) - history.dropped
    census = Census.of(cells, wanted)
    while wanted:
        if (first := cells.source.oldest_row(cells.tx.source, wanted.start, wanted.end)) is None:
            return
        wanted &= Ranges.between(rounding.floor(first), wanted.end)
        stored = dict(islice(census.stored(wanted), _PAGE))
        end = rounding.next(max(stored)) if len(stored) == _PAGE else FOREVER
        yield wanted & Ranges.before(end), stored
        wanted -= Ranges.before(end)
