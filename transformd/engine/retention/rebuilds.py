"""A purge while a new definition is built, when only the old result has the history."""

from transformd.engine.retention.purges import Stretch
from transformd.engine.storage.cells import CellWriter
from transformd.errors import TransformdError
from transformd.progress.brake import Mark
from transformd.time.instants import DAY, LATEST
from transformd.time.ranges import Ranges

_LEAST_PURGE = 100


def note_oldest_rows(cells: CellWriter) -> None:
    """Count a day of them, if none can have been purged yet."""
    backfill, bucketing = cells.tx.progress.backfill, cells.source.plan.bucketing
    if bucketing is None or backfill.oldest_rows or (oldest := backfill.oldest_replaced) is None:
        return
    if oldest >= cells.history.aged_before:
        day = bucketing.rounding.cover(Ranges.between(oldest, min(oldest + DAY, LATEST)))
        backfill.note_oldest_rows(Mark(day.start, day.end, _raw_rows(cells, day)))


def check(cells: CellWriter) -> None:
    """Before the new result takes the old one's place."""
    backfill, aged_before = cells.tx.progress.backfill, cells.history.aged_before
    if backfill.oldest_replaced is None:
        return
    is_at_risk = backfill.oldest_replaced < aged_before
    if (mark := backfill.oldest_rows) and aged_before <= mark.end:
        day = Stretch(mark.buckets, mark.rows, _raw_rows(cells, mark.buckets))
        is_purged = (
            day.is_emptied and day.lost >= _LEAST_PURGE and cells.source.plan.config.settings.brake
        )
        is_at_risk = (is_at_risk and day.lost > 0) or is_purged
    if is_at_risk:
        raise TransformdError(
            "the oldest rows may have been purged before the new config was built, so the old "
            "result stays, as only it has their history; copy what you need from it, then run "
            f'"transformd reset {cells.tx.definition.config.id} --force"'
        )
    backfill.replace_result(None)


def _raw_rows(cells: CellWriter, buckets: Ranges) -> int:
    return sum(cells.source.raw_rows(cells.tx.source, buckets).values())
