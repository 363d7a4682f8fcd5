"""Transactions that may have passed the old watermark without logging their rows."""

from collections.abc import Collection, Iterable

from transformd.compiler.statement import Statement
from transformd.store.catalog import TREE
from transformd.store.connections import Session
from transformd.store.locks import outlasting

# Locks are joined by virtual transaction, as a prepared one has no process. A writer with no
# transaction id has written no row yet, so it will see the new watermark.
OPEN = Statement.indexed(f"""
    {TREE}, locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE granted)
    SELECT ARRAY(
        SELECT array_to_string(array_agg(x.transactionid), ' ') FROM locks x
        WHERE x.locktype = 'transactionid' AND x.mode = 'ExclusiveLock' AND x.virtualtransaction IN (
            SELECT virtualtransaction FROM locks
            WHERE mode = 'RowExclusiveLock' AND relation IN (SELECT oid FROM tree)
              AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
        GROUP BY x.virtualtransaction
    ), pg_snapshot_xmax(pg_current_snapshot())::text::bigint
    """)
_HOLDERS = Statement.indexed(f"""
    {TREE}, locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE granted)
    SELECT DISTINCT concat(pid, ' ', virtualtransaction), virtualtransaction IN (
        SELECT virtualtransaction FROM locks WHERE locktype = 'transactionid' AND mode = 'ExclusiveLock')
    FROM locks WHERE mode = 'RowExclusiveLock' AND relation IN (SELECT oid FROM tree)
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    """)
_SNAPSHOT = Statement.indexed("SELECT pg_current_snapshot()::text")
_WRAP = 2**32


def open_writers(session: Session, table: str) -> set[int]:
    """The full ids of the transactions that are writing to a table or its partitions."""
    transactions, near = session.one(OPEN, {"table": table})

    def widen(xid: str) -> int:
        return int(near + (int(xid) - near + _WRAP // 2) % _WRAP - _WRAP // 2)

    return {top_level(map(widen, ids.split())) for ids in transactions}


def top_level(ids: Iterable[int]) -> int:
    """Savepoints have ids too, all later than their transaction's."""
    return min(ids)


def idle_writers(session: Session, table: str, seconds: float) -> list[str]:
    """Those that hold a writer's lock, have written nothing yet, and don't end within a wait.

    A transaction takes no note of changes to the catalog until it next needs a lock.
    """
    idle = [name for name, has_id in session.run(_HOLDERS, {"table": table}) if not has_id]
    return sorted(outlasting(idle, lambda names: still_open(session, table, names), seconds))


def still_open(session: Session, table: str, idle: Collection[str]) -> list[str]:
    """Of some `idle_writers`."""
    holders = session.run(_HOLDERS, {"table": table}) if idle else []
    return sorted({name for name, _ in holders} & set(idle))


def wait_for(session: Session, writers: Collection[int], seconds: float) -> None:
    """Most writers end within moments, and then their window need not be read again."""
    outlasting(writers, lambda xids: unseen(session.value(_SNAPSHOT), xids), seconds)


def unseen(snapshot: str, transactions: Collection[int]) -> list[int]:
    """Those that had not ended when the snapshot was taken."""
    _, following, running = snapshot.split(":")
    in_progress = set(map(int, filter(None, running.split(","))))
    return sorted(xid for xid in transactions if xid >= int(following) or xid in in_progress)
