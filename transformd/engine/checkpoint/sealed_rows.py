"""Between checkpoints: looking for rows that sealed buckets do not count."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from transformd.engine.compiled import CompiledTransform
from transformd.engine.retention import sealed_empty
from transformd.progress.record import Issue, Record
from transformd.progress.runs import Run
from transformd.time.instants import DAY, EARLIEST, to_iso

_QUICK_SECONDS = 0.03
_REST_FOR_EACH_SECOND = 50


@dataclass
class SealedRowsWatch:
    """Looks briefly after a change to the catalog, and fully after runs that suggest a find."""

    _compiled: CompiledTransform | None = None
    _is_prompted: bool = False
    _rests_until: float = 0
    _renews_at: int | None = None

    def look(
        self, compiled: CompiledTransform, record: Record, runs: Sequence[Run], now: int
    ) -> None:
        if not compiled.feed.reads_raw_rows or record.progress.sealing.sealed_before == EARLIEST:
            return
        self._is_prompted |= any(
            run.kind != "checkpoint" or run.statistics.documents_too_late for run in runs
        )
        self._is_prompted |= self._renews_at is not None and now > self._renews_at
        began = time.monotonic()
        if compiled is self._compiled and (not self._is_prompted or began < self._rests_until):
            return
        with compiled.glance(None, *compiled.source.relation.lock) as tx:
            cells, known = compiled.writer(tx, now), tx.record.issues.get("too_late")
            found = sealed_empty.find(cells, pages=None if self._is_prompted else 1)
            self._renews_at = now + DAY // 2 if found.rows else None
            issue = _issue(found, compiled.config.id, now) if found.rows else None
            is_fresh = known and known.expires_at > now + DAY // 2
            if issue and known and known.message == issue.message and is_fresh:
                issue = None
            elif not (issue or known or compiled.feed.hears_of_every_change):
                issue = (
                    sealed_empty.lacking_rows(cells.history)
                    if sealed_empty.just_missed(cells)
                    else None
                )
            if issue:
                tx.set_issues({"too_late": issue})
                record.issues["too_late"] = issue
        self._compiled, self._is_prompted = compiled, False
        seconds = time.monotonic() - began
        self._rests_until = began + _REST_FOR_EACH_SECOND * seconds * (seconds > _QUICK_SECONDS)


def _issue(found: sealed_empty.Uncounted, transform_id: str, now: int) -> Issue:
    start, end = to_iso(found.buckets.start), to_iso(found.buckets.end)
    return Issue(
        "yellow",
        f"{found.rows:,} of the source's rows lie in buckets that were sealed while empty, and are "
        f'not counted; take them in with "transformd refresh {transform_id} --from {start} --to '
        f'{end}", which leaves the other sealed buckets as they are',
        now + DAY,
    )
