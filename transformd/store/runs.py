"""What each run did."""

import json
from dataclasses import dataclass, field
from typing import Literal

from transformd.compiler.statement import Parameters, Statement
from transformd.store.connections import Session
from transformd.time.instants import EARLIEST, to_sql_text

KEPT = 1000
"""Runs kept for each transform."""

Kind = Literal["checkpoint", "build", "sweep", "failure"]


@dataclass
class Statistics:
    """The first names are Elasticsearch's."""

    documents_processed: int = 0
    documents_indexed: int = 0
    documents_deleted: int = 0
    pages_processed: int = 0
    search_time_in_ms: float = 0
    index_time_in_ms: float = 0
    buckets_merged: int = 0
    buckets_rebuilt: int = 0
    documents_swept: int = 0
    documents_too_late: int = 0
    values_malformed: int = 0
    buckets_kept: int = 0
    """Left as they were, because a rebuild came after their rows were purged."""

    def add(self, other: "Statistics") -> None:
        for name, amount in vars(other).items():
            setattr(self, name, round(getattr(self, name) + amount, 3))

    def to_json(self) -> str:
        return json.dumps({name: round(n, 3) for name, n in vars(self).items() if n})


@dataclass
class Run:
    kind: Kind
    checkpoint: int
    started_at: int
    duration_in_ms: float
    lower_bound: int | None = None
    upper_bound: int | None = None
    statistics: Statistics = field(default_factory=Statistics)
    error: str | None = None


INSERT = """
    INSERT INTO transformd.runs
        (transform, kind, checkpoint, started_at, duration_in_ms, lower_bound, upper_bound, statistics, error)
    SELECT %(number)s::int, kind, checkpoint, started_at, duration_in_ms, lower_bound, upper_bound, statistics, error
    FROM json_populate_recordset(NULL::transformd.runs, %(runs)s::json)
"""
_FAILURE = Statement.fixed("""
    INSERT INTO transformd.runs (transform, kind, checkpoint, started_at, duration_in_ms, statistics, error)
    SELECT transform, 'failure', (detail ->> 'checkpoint')::bigint, now(), 0, '{}', %(error)s::text
    FROM transformd.progress WHERE transform = %(number)s::int
""")
_PRUNE = Statement.fixed(f"""
    DELETE FROM transformd.runs WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM transformd.runs WHERE transform = %(number)s::int
        ORDER BY number DESC OFFSET {KEPT} FOR UPDATE SKIP LOCKED))
""")
_RECENT = Statement.fixed(
    """
    SELECT kind, checkpoint, started_at, duration_in_ms, lower_bound, upper_bound, statistics, error
    FROM transformd.runs WHERE transform = %(number)s::int ORDER BY number DESC LIMIT %(limit)s::int
    """,
    pinned=True,
)


def parameters(number: int, runs: list[Run]) -> Parameters:
    """For `INSERT`."""

    def bound(instant: int | None) -> str | None:
        return None if instant is None or instant <= EARLIEST else to_sql_text(instant)

    rows = [
        vars(run)
        | {
            "started_at": to_sql_text(run.started_at),
            "lower_bound": bound(run.lower_bound),
            "upper_bound": bound(run.upper_bound),
            "statistics": json.loads(run.statistics.to_json()),
        }
        for run in runs
    ]
    return {"number": number, "runs": json.dumps(rows)}


def record_failure(session: Session, number: int, error: str) -> None:
    session.run(_FAILURE, {"number": number, "error": error})
    prune(session, number)


def prune(session: Session, number: int) -> None:
    session.run(_PRUNE, {"number": number})


def recent(session: Session, number: int, limit: int = 100) -> list[Run]:
    """Newest first."""
    rows = session.run(_RECENT, {"number": number, "limit": limit})
    return [Run(*row[:6], Statistics(**row[6]), row[7]) for row in rows]  # type: ignore[call-arg]
