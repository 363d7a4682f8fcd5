"""Keeping a source and a destination in two databases from outliving what they told each other.

The *beat* is a sequence in the source, whose value the destination stores with each checkpoint.
A checkpoint raises it by two before the destination commits, and by one more afterwards. So a
source that has gone back in time has a lower beat than the stored one, and a destination that has
gone back has one that is over two behind.
"""

from transformd.changes.source import Probe
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.store.connections import Session

_STEP = 2


def secure(compiled: CompiledTransform, turn: Transaction) -> int:
    """Make the source's snapshot durable before the destination commits. Gives the new beat.

    The snapshot may hold asynchronous commits, which a crash would undo along with their log
    entries. A later durable commit flushes them. It is that of the snapshot's own transaction,
    which fails if the source has crashed meanwhile, so nothing may read the source after this.
    """
    beat = turn.record.progress.beat
    if _has_beat(compiled):
        beat = _raise_beat(compiled, turn.source, beat + _STEP)
        turn.source.commit_and_go_on()
        # The log is trimmed on the strength of this commit.
        turn.dest.script("SET LOCAL synchronous_commit = on")
    return beat


def confirm(compiled: CompiledTransform, beat: int) -> None:
    """The destination has committed with this beat."""
    if _has_beat(compiled):
        lazily = "SET LOCAL synchronous_commit = off"
        with compiled.source_database.transaction(
            lazily, timeout=compiled.config.timeout
        ) as session:
            _raise_beat(compiled, session, beat + 1)


def has_gone_back(compiled: CompiledTransform, turn: Transaction, probe: Probe) -> bool:
    """Whether either database has lost commits that the other relies on, as after a restore."""
    stored = turn.record.progress.beat
    if not _has_beat(compiled) or stored <= probe.beat <= stored + _STEP:
        return False
    # Another process may have committed between our reads of the record and of the beat.
    return probe.beat < stored or probe.beat > compiled.load(turn.dest).progress.beat + _STEP


def _has_beat(compiled: CompiledTransform) -> bool:
    return not compiled.is_local and compiled.source.capture is not None


def _raise_beat(compiled: CompiledTransform, source: Session, beat: int) -> int:
    capture = compiled.source.capture
    assert capture
    statement = compiled.statement("beat", lambda: capture.raise_to("beat"), pinned=True)
    return int(source.value(statement, {"value": beat}))
