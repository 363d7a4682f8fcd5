"""Keeping a source and a destination in two databases from outliving what they told each other.

The *beat* is a sequence in the source, whose value the destination stores with each checkpoint.
A checkpoint raises it by two before the destination commits, and by one more afterwards. So a
source that has gone back in time has a lower beat than the stored one, and a destination that has
gone back has one that is over two behind.
"""

from transformd.changes.source import Probe
from transformd.engine.job import Job, Turn
from transformd.store.connections import Session

_STEP = 2


def secure(job: Job, turn: Turn) -> int:
    """Make the source's snapshot durable before the destination commits. Gives the new beat.

    The snapshot may hold asynchronous commits, which a crash would undo along with their log
    entries. A later durable commit flushes them. It is that of the snapshot's own transaction,
    which fails if the source has crashed meanwhile, so nothing may read the source after this.
    """
    beat = turn.record.progress.beat
    if _has_beat(job):
        beat = _raise_beat(job, turn.source, beat + _STEP)
        turn.source.commit_and_go_on()
        # The log is trimmed on the strength of this commit.
        turn.dest.script("SET LOCAL synchronous_commit = on")
    return beat


def confirm(job: Job, beat: int) -> None:
    """The destination has committed with this beat."""
    if _has_beat(job):
        lazily = "SET LOCAL synchronous_commit = off"
        with job.source_database.transaction(lazily, timeout=job.config.timeout) as session:
            _raise_beat(job, session, beat + 1)


def has_gone_back(job: Job, turn: Turn, probe: Probe) -> bool:
    """Whether either database has lost commits that the other relies on, as after a restore."""
    stored = turn.record.progress.beat
    if not _has_beat(job) or stored <= probe.beat <= stored + _STEP:
        return False
    # Another process may have committed between our reads of the record and of the beat.
    return probe.beat < stored or probe.beat > job.load(turn.dest).progress.beat + _STEP


def _has_beat(job: Job) -> bool:
    return not job.is_local and job.source.capture is not None


def _raise_beat(job: Job, source: Session, beat: int) -> int:
    capture = job.source.capture
    assert capture
    statement = job.statement("beat", lambda: capture.raise_to("beat"), pinned=True)
    return int(source.value(statement, {"value": beat}))
