"""Comparing the unsealed destination with the source. It changes neither."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.selection import Selection, range_parameters
from transformd.compiler.statement import Statement
from transformd.compiler.storage import BUCKET
from transformd.compiler.writing import VERIFY_TOLERANCE
from transformd.engine.backfill.chunks import Chunker
from transformd.engine.compiled import CompiledTransform
from transformd.engine.log import log_pass
from transformd.engine.storage.cells import CellWriter
from transformd.engine.transform import Transform
from transformd.errors import TransformdError
from transformd.progress.history import History
from transformd.time.instants import SECOND, to_sql_text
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
    for _ in range(_RECHECKS if compiled.source.capture else 0):
        if not verdict.differing or not transform.with_compiled(_await_checkpoint):
            break
        buckets = compiled.reading.buckets_at(verdict.differing)
        verdict.differing = transform.with_compiled(
            partial(_compare, wanted=buckets, with_log=True)
        ).differing
    return verdict


def _compare(compiled: CompiledTransform, wanted: Ranges, *, with_log: bool = False) -> Verdict:
    if not compiled.definition.layout.is_published:
        raise TransformdError("a new definition is being built; verify again once that is done")
    chunker, pending = Chunker(), NOTHING
    differing: set[int] = set()
    while True:
        began = time.monotonic()
        with compiled.turn() as turn:
            progress = turn.record.progress
            now = compiled.source.sight(turn.source, progress, with_log=False).now
            history = History(compiled.plan, progress, now)
            unsealed = (history.live | progress.brake.held) - history.overdue
            pending |= wanted & turn.record.unbuilt
            if not (wanted := (wanted & unsealed) - turn.record.unbuilt):
                return Verdict(sorted(differing), pending)
            chunk = chunker.next(compiled, turn.source, wanted, progress.frontier)
            cells = CellWriter(compiled, turn, history)
            with _log_applied(cells, Ranges.between(*chunk.buckets)) if with_log else nullcontext():
                for part in chunk.parts:
                    differing |= _differing(cells, part)
            rows = cells.stored_rows(Ranges.between(*chunk.buckets))
        wanted -= Ranges.between(*chunk.buckets)
        chunker.learn(chunk, rows, time.monotonic() - began)


@contextmanager
def _log_applied(cells: CellWriter, buckets: Ranges) -> Iterator[None]:
    """As the next checkpoint will leave some buckets. One that is always written is never current."""
    history = cells.history
    with suppress(_Undo), cells.turn.dest.savepoint():
        waiting = log_pass(cells.turn.record, history, history.progress.frontier)
        cells.rebuild(cells.merge(waiting, buckets & history.live, is_last=False))
        cells.publish()
        yield
        raise _Undo


def _differing(cells: CellWriter, buckets: Ranges) -> set[int]:
    """The cells against the source's rows, and then the destination against the cells."""
    compiled, found = cells.compiled, set()
    for read in compiled.reading.passes(Selection(buckets), cells.history.progress.frontier):
        for table in compiled.tables.values():
            found.update(cells.differing(table, read))

    def build() -> sql.Select:
        rows = compiled.publishing.rows(listed=False).subquery("_rows")
        wrong = compiled.publishing.differences(rows, VERIFY_TOLERANCE).subquery("_wrong")
        return sa.select(sql.collect(sa.select(wrong.c[BUCKET]).distinct()))

    expiry = {"dropped_before": to_sql_text(cells.history.expired_before)}
    query = compiled.statement("wrong rows", build, pinned=True)
    return found | set(cells.turn.dest.value(query, {**range_parameters(buckets), **expiry}))


def _await_checkpoint(compiled: CompiledTransform) -> bool:
    """Whether a checkpoint has come soon that takes in entries which were waiting in the log."""
    deadline, first = time.monotonic() + min(2 * compiled.config.period / SECOND + 1, 25), None
    while time.monotonic() < deadline:
        with compiled.glance() as turn:
            number = turn.record.progress.checkpoint
            if (
                first is None
                and not compiled.source.probe(turn.source, turn.record.progress).has_entries
            ):
                return True
            if compiled.definition.is_stopped or not turn.dest.value(_HAS_COMPANY):
                return False
        if first not in (None, number):
            return True
        first = number
        time.sleep(0.05)
    return False
