"""Counting the source's rows in sealed buckets, since their purge explains counted deletes."""

from dataclasses import dataclass

import sqlalchemy as sa

from transformd import sql
from transformd.changes.source import Source
from transformd.compiler.reading import bounds
from transformd.compiler.statement import parameter
from transformd.progress.history import History
from transformd.progress.tally import CountedSpan, SealedRows
from transformd.store.connections import Session
from transformd.time.instants import EARLIEST, HOUR

_MOST_ROWS = 50_000_000
"""Younger rows are counted once older ones have gone."""
_START, _END = parameter("start", "timestamptz"), parameter("end", "timestamptz")


@dataclass(frozen=True)
class PurgeCounter:
    """Rows are counted before they may be purged, and again after deletes.

    A purge takes the oldest, so those are counted apart and first. It then costs as much as the
    purge is large, however many sealed rows the source keeps.
    """

    source: Source
    fingerprint: str

    def is_due(self, history: History) -> bool:
        tally = history.progress.tally
        if tally.counts is None or not self.source.bucket_index:
            return False
        end, sealed = _purgeable_before(history), tally.sealed
        is_stale = sealed.deletes or sealed.catalog != self.fingerprint
        has_aged = end > sealed.before and sealed.rows < _MOST_ROWS
        return has_aged or end < sealed.before or bool(end > EARLIEST and is_stale)

    def count(self, session: Session, history: History) -> None:
        tally, end = history.progress.tally, _purgeable_before(history)
        known = tally.sealed
        if known.catalog != self.fingerprint or end < known.before:
            known = SealedRows()
        sealed, purged = SealedRows([], self.fingerprint, history.now), 0
        for stretch in known.stretches:
            if not known.deletes or purged >= known.deletes:
                sealed.add(stretch)
                continue
            rows = 0
            while sealed.before < stretch.end:
                rows += self._add_next(session, sealed, stretch.end)
            purged += stretch.rows - rows if max(stretch.rows, rows) < _MOST_ROWS else 0
        if len(sealed.stretches) > 1 and sealed.before < end and sealed.rows < _MOST_ROWS:
            sealed.lengthen(CountedSpan(end, self.rows_between(session, sealed.before, end)))
        while sealed.before < end and sealed.rows < _MOST_ROWS:
            self._add_next(session, sealed, end)
        tally.count_sealed(sealed, purged)

    def _add_next(self, session: Session, sealed: SealedRows, end: int) -> int:
        """Each stretch may be twice as long as the one before. Gives its rows."""
        start = sealed.before
        oldest = self._oldest(session, start, end) if self.source.reading.seeks else None
        if oldest is not None:
            end = min(max(oldest, start) + (HOUR << len(sealed.stretches)), end)
        rows = self.rows_between(session, start, end)
        sealed.add(CountedSpan(end, rows))
        return rows

    def _oldest(self, session: Session, start: int, end: int) -> int | None:
        def build() -> sql.Select:
            assert self.source.plan.bucketing
            return self.source.plan.bucketing.column.edge(self._between(), is_last=False)

        query = self.source.statement("oldest sealed", build, pinned=True)
        oldest: int | None = session.value(query, bounds(start, end))
        return oldest

    def rows_between(self, session: Session, start: int, end: int) -> int:
        def build() -> sql.Select:
            rows = self._between().add_columns(sql.literal(1)).limit(sql.literal(_MOST_ROWS))
            return sql.count_of(rows.subquery("_sealed"))

        return int(session.value(self.source.statement("sealed rows", build), bounds(start, end)))

    def _between(self) -> sql.Select:
        assert self.source.plan.bucketing
        rows = sa.select().select_from(self.source.reading.source)
        return rows.where(self.source.plan.bucketing.column.within(_START, _END))


def _purgeable_before(history: History) -> int:
    sealing = history.progress.sealing
    return max(sealing.shut_before, sealing.checked_before, history.aged_before)
