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
from transformd.engine.cells import Cells
from transformd.engine.chunks import Chunker
from transformd.engine.history import History
from transformd.engine.job import Job
from transformd.engine.log import log_pass
from transformd.engine.transform import Transform
from transformd.errors import TransformdError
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
    verdict = transform.with_job(lambda job: _compare(job, EVERYTHING))
    job = transform.job()
    for _ in range(_RECHECKS if job.source.capture else 0):
        if not verdict.differing or not transform.with_job(_await_checkpoint):
            break
        buckets = job.reading.buckets_at(verdict.differing)
        verdict.differing = transform.with_job(
            partial(_compare, wanted=buckets, with_log=True)
        ).differing
    return verdict


def _compare(job: Job, wanted: Ranges, *, with_log: bool = False) -> Verdict:
    if not job.definition.layout.is_published:
        raise TransformdError("a new definition is being built; verify again once that is done")
    chunker, pending = Chunker(), NOTHING
    differing: set[int] = set()
    while True:
        began = time.monotonic()
        with job.turn() as turn:
            progress = turn.record.progress
            now = job.source.sight(turn.source, progress, with_log=False).now
            history = History(job.plan, progress, now)
            unsealed = (history.live | progress.brake.held) - history.overdue
            pending |= wanted & turn.record.unbuilt
            if not (wanted := (wanted & unsealed) - turn.record.unbuilt):
                return Verdict(sorted(differing), pending)
            chunk = chunker.next(job, turn.source, wanted, progress.frontier)
            cells = Cells(job, turn, history)
            with _log_applied(cells, Ranges.between(*chunk.buckets)) if with_log else nullcontext():
                for part in chunk.parts:
                    differing |= _differing(cells, part)
            rows = cells.stored_rows(Ranges.between(*chunk.buckets))
        wanted -= Ranges.between(*chunk.buckets)
        chunker.learn(chunk, rows, time.monotonic() - began)


@contextmanager
def _log_applied(cells: Cells, buckets: Ranges) -> Iterator[None]:
    """As the next checkpoint will leave some buckets. One that is always written is never current."""
    history = cells.history
    with suppress(_Undo), cells.turn.dest.savepoint():
        waiting = log_pass(cells.turn.record, history, history.progress.frontier)
        cells.rebuild(cells.merge(waiting, buckets & history.live, is_last=False))
        cells.publish()
        yield
        raise _Undo


def _differing(cells: Cells, buckets: Ranges) -> set[int]:
    """The cells against the source's rows, and then the destination against the cells."""
    job, found = cells.job, set()
    for read in job.reading.passes(Selection(buckets), cells.history.progress.frontier):
        for table in job.tables.values():
            found.update(cells.differing(table, read))

    def build() -> sql.Select:
        rows = job.publishing.rows(listed=False).subquery("_rows")
        wrong = job.publishing.differences(rows, VERIFY_TOLERANCE).subquery("_wrong")
        return sa.select(sql.collect(sa.select(wrong.c[BUCKET]).distinct()))

    expiry = {"dropped_before": to_sql_text(cells.history.expired_before)}
    query = job.statement("wrong rows", build, pinned=True)
    return found | set(cells.turn.dest.value(query, {**range_parameters(buckets), **expiry}))


def _await_checkpoint(job: Job) -> bool:
    """Whether a checkpoint has come soon that takes in entries which were waiting in the log."""
    deadline, first = time.monotonic() + min(2 * job.config.period / SECOND + 1, 25), None
    while time.monotonic() < deadline:
        with job.glance() as turn:
            number = turn.record.progress.checkpoint
            if (
                first is None
                and not job.source.probe(turn.source, turn.record.progress).has_entries
            ):
                return True
            if job.definition.is_stopped or not turn.dest.value(_HAS_COMPANY):
                return False
        if first not in (None, number):
            return True
        first = number
        time.sleep(0.05)
    return False
