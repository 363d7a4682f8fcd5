"""The table of recent runs."""

import json

from transformd.compiler.statement import Parameters, Statement
from transformd.progress.runs import Failures, Run, Statistics
from transformd.store.connections import Session
from transformd.time.instants import to_sql_text, to_stored_text

KEPT = 1000
"""Runs kept for each transform."""

INSERT = """
    INSERT INTO transformd.runs
        (transform, kind, checkpoint, started_at, duration_in_ms, lower_bound, upper_bound, statistics, error)
    SELECT %(number)s::int, kind, checkpoint, started_at, duration_in_ms, lower_bound, upper_bound, statistics, error
    FROM json_populate_recordset(NULL::transformd.runs, %(runs)s::json)
"""
_FAILURE = Statement.fixed("""
    INSERT INTO transformd.runs (transform, kind, checkpoint, started_at, duration_in_ms, statistics, error)
    SELECT transform, 'failure', (detail ->> 'checkpoint')::bigint, now(), 0,
           %(statistics)s::json, %(error)s::text
    FROM transformd.progress WHERE transform = %(number)s::int
""")
_FAILURES = Statement.fixed("""
    SELECT count(*), count(statistics -> 'index_failures'), count(*) FILTER (WHERE started_at >= (
        SELECT since FROM transformd.issues WHERE transform = %(number)s::int AND kind = 'failure'))
    FROM transformd.runs WHERE transform = %(number)s::int AND kind = 'failure'
""")
_PRUNE = Statement.fixed(f"""
    DELETE FROM transformd.runs WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM transformd.runs WHERE transform = %(number)s::int
        ORDER BY number DESC OFFSET {KEPT} FOR UPDATE SKIP LOCKED))
""")
_RECENT = Statement.indexed("""
    SELECT kind, checkpoint, started_at, duration_in_ms, lower_bound, upper_bound, statistics, error
    FROM transformd.runs WHERE transform = %(number)s::int ORDER BY number DESC LIMIT %(limit)s::int
    """)


def parameters(number: int, runs: list[Run]) -> Parameters:
    """For `INSERT`."""
    rows = [
        vars(run)
        | {
            "started_at": to_sql_text(run.started_at),
            "lower_bound": to_stored_text(run.lower_bound),
            "upper_bound": to_stored_text(run.upper_bound),
            "statistics": json.loads(run.statistics.to_json()),
        }
        for run in runs
    ]
    return {"number": number, "runs": json.dumps(rows)}


def record_failure(session: Session, number: int, error: str, *, is_of_writing: bool) -> None:
    counted = Statistics(index_failures=1) if is_of_writing else Statistics(search_failures=1)
    session.run(_FAILURE, {"number": number, "error": error, "statistics": counted.to_json()})
    prune(session, number)


def failures(session: Session, number: int) -> Failures:
    count, of_writing, in_a_row = session.one(_FAILURES, {"number": number})
    return Failures(count - of_writing, of_writing, in_a_row)


def prune(session: Session, number: int) -> None:
    session.run(_PRUNE, {"number": number})


def recent(session: Session, number: int, limit: int = 100) -> list[Run]:
    """Newest first."""
    rows = session.run(_RECENT, {"number": number, "limit": limit})
    return [Run(*row[:6], Statistics(**row[6]), row[7]) for row in rows]  # type: ignore[call-arg]
