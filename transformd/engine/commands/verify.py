"""Comparing the unsealed destination with the source. It changes neither."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.publishing import VERIFY_TOLERANCE
from transformd.compiler.reading import Pass
from transformd.compiler.selection import range_parameters
from transformd.compiler.statement import Statement
from transformd.compiler.storage import BUCKET
from transformd.engine.backfill.chunks import Chunker
from transformd.engine.compiled import CompiledTransform
from transformd.engine.retention import sealed_empty
from transformd.engine.storage.cells import CellWriter
from transformd.engine.transform import Transform
from transformd.errors import TransformdError
from transformd.time.instants import SECOND
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges

_RECHECKS = 3
# Whether some daemon may be running: a transformd connection that is older than this one.
_HAS_COMPANY = Statement("""
    SELECT EXISTS (SELECT FROM pg_stat_activity a, pg_stat_get_activity(pg_backend_pid()) own
                   WHERE a.application_name = own.application_name AND a.datid = own.datid
                     AND a.backend_start < own.backend_start - interval '1 second')
""")


class _Undo(Exception):
    pass


@dataclass
class Verdict:
    differing: list[int]
    """The starts of the buckets that differ, oldest first. `NO_TIME` is the bucket with no time."""
    pending: Ranges
    """Not compared, since they are waiting to be rebuilt."""


def verify(transform: Transform) -> Verdict:
    """With triggers, a bucket that a running daemon is just about to mend does not count."""
    verdict = transform.with_compiled(lambda compiled: _compare(compiled, EVERYTHING))
    compiled = transform.compiled()
    for _ in range(_RECHECKS if compiled.feed.keeps_log else 0):
        if not verdict.differing or not transform.with_compiled(_await_checkpoint):
            break
        buckets = compiled.source.reading.buckets_at(verdict.differing)
        verdict.differing = transform.with_compiled(
            partial(_compare, wanted=buckets, with_log=True)
        ).differing
    verdict.differing = sorted({*verdict.differing, *transform.with_compiled(_sealed_while_empty)})
    return verdict


def _sealed_while_empty(compiled: CompiledTransform) -> list[int]:
    """Those that have rows now."""
    if not (compiled.feed.reads_raw_rows and compiled.plan.bucketing):
        return []
    with compiled.glance() as tx:
        found, rounding = sealed_empty.find(compiled.writer(tx)), compiled.plan.bucketing.rounding
    return [start for span in found.buckets for start, _ in rounding.buckets(*span)]


def _compare(compiled: CompiledTransform, wanted: Ranges, *, with_log: bool = False) -> Verdict:
    if not compiled.definition.layout.is_published:
        raise TransformdError("a new definition is being built; verify again once that is done")
    chunker, pending = Chunker(), NOTHING
    differing: set[int] = set()
    while True:
        began = time.monotonic()
        with compiled.transaction() as tx:
            cells, progress = compiled.writer(tx), tx.progress
            history = cells.history
            unsealed = (history.live | progress.brake.held) - history.overdue
            pending |= wanted & tx.record.unbuilt
            if not (wanted := (wanted & unsealed) - tx.record.unbuilt):
                return Verdict(sorted(differing), pending)
            chunk = chunker.next(compiled.source, tx.source, wanted, progress.frontier)
            unread = compiled.feed.unread(tx.record, history) if with_log else None
            with _log_applied(cells, unread, chunk.buckets) if unread else nullcontext():
                for part in chunk.parts:
                    differing |= _differing(cells, part)
            rows = cells.stored_rows(chunk.buckets)
        wanted -= chunk.buckets
        chunker.learn(chunk, rows, time.monotonic() - began)


@contextmanager
def _log_applied(cells: CellWriter, unread: Pass, buckets: Ranges) -> Iterator[None]:
    """As the next checkpoint will leave some buckets. One that is always written is never current."""
    with suppress(_Undo), cells.tx.dest.savepoint():
        cells.rebuild(cells.merge(unread, buckets & cells.history.live, is_last=False))
        cells.publish()
        yield
        raise _Undo


def _differing(cells: CellWriter, buckets: Ranges) -> set[int]:
    """The cells against the source's rows, and then the destination against the cells."""
    tables, found = cells.tables, cells.differing(buckets)

    def build() -> sql.Select:
        rows = tables.publishing.rows(listed=False).subquery("_rows")
        wrong = tables.publishing.differences(rows, VERIFY_TOLERANCE).subquery("_wrong")
        return sa.select(sql.collect(sa.select(wrong.c[BUCKET]).distinct()))

    query = tables.statement("wrong rows", build, pinned=True)
    parameters = {**range_parameters(buckets), **cells.history.expiry}
    return found | set(cells.tx.dest.value(query, parameters))


def _await_checkpoint(compiled: CompiledTransform) -> bool:
    """Whether a checkpoint has come soon that takes in entries which were waiting in the log."""
    deadline, first = time.monotonic() + min(2 * compiled.config.period / SECOND + 1, 25), None
    while time.monotonic() < deadline:
        with compiled.glance() as tx:
            number = tx.progress.counters.checkpoint
            if first is None and not compiled.feed.poll(tx, follow_clock=False).has_changes:
                return True
            if compiled.definition.is_stopped or not tx.dest.value(_HAS_COMPANY):
                return False
        if first not in (None, number):
            return True
        first = number
        time.sleep(0.05)
    return False
