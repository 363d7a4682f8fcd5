"""Keeping a source and a destination in two databases from outliving what they told each other.

The *beat* is a sequence in the source, whose value the destination stores with each checkpoint.
A checkpoint raises it by two before the destination commits, and by one more afterwards. So a
source that has gone back in time has a lower beat than the stored one, and a destination that has
gone back has one that is over two behind.
"""

from transformd.changes.triggers.capture import Capture
from transformd.store.connections import Database
from transformd.store.transactions import Transaction

_STEP = 2


def secure(capture: Capture, tx: Transaction) -> int:
    """Make the source's snapshot durable before the destination commits. Gives the new beat.

    The snapshot may hold asynchronous commits, which a crash would undo along with their log
    entries. A later durable commit flushes them. It is that of the snapshot's own transaction,
    which fails if the source has crashed meanwhile, so nothing may read the source after this.
    """
    beat = tx.progress.log.beat
    if not tx.is_local:
        beat = capture.raise_to(tx.source, "beat", beat + _STEP)
        tx.source.commit_and_go_on()
        # The log is trimmed on the strength of this commit.
        tx.dest.script("SET LOCAL synchronous_commit = on")
    return beat


def confirm(capture: Capture, source: Database, beat: int) -> None:
    """The destination has committed with this beat."""
    timeout = capture.reading.plan.config.timeout
    with source.transaction("SET LOCAL synchronous_commit = off", timeout=timeout) as session:
        capture.raise_to(session, "beat", beat + 1)


def has_gone_back(tx: Transaction, beat: int) -> bool:
    """Whether either database has lost commits that the other relies on, as after a restore."""
    stored = tx.progress.log.beat
    if tx.is_local or stored <= beat <= stored + _STEP:
        return False
    # Another process may have committed between our reads of the record and of the beat.
    latest = Transaction.load(tx.dest, tx.source, tx.definition).progress.log.beat
    return beat < stored or beat > latest + _STEP
