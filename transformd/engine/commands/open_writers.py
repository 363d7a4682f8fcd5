"""Waiting for the transactions that may have written to a period, before it is sealed."""

import time
from collections.abc import Callable
from dataclasses import replace

from transformd import sql
from transformd.changes.source import Source
from transformd.compiler.reading import Form, Read
from transformd.compiler.statement import Parameters, Statement
from transformd.errors import TransformdError
from transformd.store.connections import Database, Interrupted, Session
from transformd.time.instants import to_iso, to_sql

_MOST_SECONDS = 15.0
_MOST_NAMED = 5

# A transaction goes by its virtual id and by its real ones, as preparing it changes the first.
_HOLDING_OUR_TABLES = Statement("""
    WITH locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE granted),
    ours AS (
        SELECT l.database, l.relation, c.relkind FROM locks l JOIN pg_class c ON c.oid = l.relation
        WHERE l.pid = pg_backend_pid() AND c.relnamespace <> 'pg_catalog'::regnamespace
    )
    SELECT DISTINCT coalesce(transactionid::text, virtualxid) FROM locks
    WHERE mode = 'ExclusiveLock' AND locktype IN ('transactionid', 'virtualxid')
      AND virtualtransaction IN (
        SELECT virtualtransaction FROM locks JOIN ours USING (database, relation)
        WHERE CASE relkind WHEN 'r' THEN mode = 'RowExclusiveLock'
                           WHEN 'p' THEN mode = 'ShareUpdateExclusiveLock' END)
""")
_STILL_OPEN = Statement.fixed("""
    SELECT DISTINCT CASE WHEN l.pid IS NULL THEN 'the prepared transaction ' || quote_literal(p.gid)
        ELSE concat('process ', l.pid, ' of ' || a.usename, ' (' || nullif(a.application_name, '') || ')')
    END
    FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid)
    LEFT JOIN pg_prepared_xacts p ON p.transaction = l.transactionid
    WHERE l.mode = 'ExclusiveLock' AND l.granted AND (l.pid IS NOT NULL OR p.gid IS NOT NULL)
      AND coalesce(l.transactionid::text, l.virtualxid) = ANY(%(ids)s::text[])
""")
# A replica knows of the primary's transactions, but not what they wrote. `age` counts from the next id.
_NEXT_ON_REPLICA = Statement("""
    SELECT CASE WHEN pg_is_in_recovery() THEN following::text::bigint + age(following::xid) END
    FROM pg_snapshot_xmax(pg_current_snapshot()) following
""")
_OPEN_ON_PRIMARY = Statement.fixed("""
    SELECT 'transaction ' || oldest::xid || ' on the primary'
    FROM pg_snapshot_xmin(pg_current_snapshot()) oldest WHERE oldest::text::bigint < %(next)s::bigint
""")


def wait_for(
    database: Database, source: Source, end: int, stopping: Callable[[float], bool]
) -> None:
    """Those that are open now, and may have written rows from before `end`."""
    timeout = source.plan.config.timeout
    with database.transaction(pinned=False, timeout=timeout) as session:
        still_open = _find(session, source, end)
    deadline, pause = time.monotonic() + min(timeout or _MOST_SECONDS, _MOST_SECONDS), 0.01
    while True:
        with database.transaction(pinned=False, timeout=timeout) as session:
            if not (names := sorted(name for (name,) in session.run(*still_open))):
                return
        if time.monotonic() > deadline:
            raise TransformdError(
                f"nothing was sealed, as rows from before {to_iso(end)} may yet be committed by "
                f"{', '.join(names[:_MOST_NAMED])}; seal again once "
                f"{'those have' if names[1:] else 'that has'} ended"
            )
        if stopping(pause := min(2 * pause, 0.25)):
            raise Interrupted


def _find(session: Session, source: Source, end: int) -> tuple[Statement, Parameters]:
    if (following := session.value(_NEXT_ON_REPLICA)) is not None:
        return _OPEN_ON_PRIMARY, {"next": following}
    # Planning a read locks just the tables that it needs: a view's, and the period's partitions.
    plan, bucketing = source.plan, source.plan.bucketing
    assert bucketing
    rows = source.reading.rows(plan.root, Read(Form.SCAN))
    rows = replace(rows, conditions=[*rows.conditions, bucketing.column.before(to_sql(end))])
    session.run(Statement.of(rows.select().limit(sql.raw("0"))))
    ids = sql.array_text(name for (name,) in session.run(_HOLDING_OUR_TABLES))
    return _STILL_OPEN, {"ids": ids}
