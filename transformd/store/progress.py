"""Storing a transform's progress. It commits with the data that it describes."""

import json

from pydantic import TypeAdapter

from transformd import sql
from transformd.compiler.statement import Parameters, Statement
from transformd.progress.parts import Progress
from transformd.progress.record import Built, Issue, Record
from transformd.progress.runs import Run, Statistics
from transformd.store import runs
from transformd.store.connections import Session
from transformd.time.instants import FOREVER, to_sql_text, to_stored_text
from transformd.time.ranges import Ranges

# The fields of these parts stand at the top of the stored JSON.
_FLAT_PARTS = ("window", "log", "backfill", "sealing", "freshness", "counters")
_PROGRESS = TypeAdapter(Progress)
_LOAD = Statement.indexed("""
    SELECT d.revision, p.detail::text,
           ARRAY(SELECT ROW(kind, health, message, expires_at) FROM transformd.issues
                 WHERE transform = d.number AND expires_at > now()),
           ARRAY(SELECT ROW(lower(buckets), upper(buckets), snapshot, statistics)
                 FROM transformd.built WHERE transform = d.number),
           pg_relation_filenode(to_regclass(%(dest)s::text))
    FROM transformd.definitions d JOIN transformd.progress p ON p.transform = d.number
    WHERE d.number = %(number)s::int
    """)
_SAVE = Statement.indexed(f"""
    WITH recorded AS ({runs.INSERT})
    INSERT INTO transformd.progress VALUES (%(number)s::int, %(state)s, %(complete_until)s::timestamptz,
        %(verified_at)s::timestamptz, %(sealed_before)s::timestamptz, %(detail)s::json)
    ON CONFLICT (transform) DO UPDATE
    SET (state, complete_until, verified_at, sealed_before, detail) = (excluded.state,
        excluded.complete_until, excluded.verified_at, excluded.sealed_before, excluded.detail)
    """)
_DETAILS = Statement.fixed(
    "SELECT detail::text FROM transformd.progress WHERE transform = ANY(%(numbers)s::int[])"
)
_RAISE = Statement.fixed("""
    INSERT INTO transformd.issues (transform, kind, health, message, expires_at)
    VALUES (%(number)s::int, %(kind)s, %(health)s, %(message)s, %(expires_at)s::timestamptz)
    ON CONFLICT (transform, kind) DO UPDATE
    SET health = excluded.health, message = excluded.message, expires_at = excluded.expires_at
""")
_CLEAR = Statement.fixed(
    "DELETE FROM transformd.issues WHERE transform = %(number)s::int AND kind = %(kind)s::text"
)
_CLAIM = Statement.indexed("""
    INSERT INTO transformd.built (transform, buckets, snapshot)
    VALUES (%(number)s::int, range_merge(%(buckets)s::tstzmultirange), %(snapshot)s)
    ON CONFLICT DO NOTHING RETURNING true
    """)
_REPORT = Statement.indexed("""
    UPDATE transformd.built SET statistics = %(statistics)s::json
    WHERE transform = %(number)s::int AND buckets = range_merge(%(buckets)s::tstzmultirange)
    """)
_CLEAR_BUILT = Statement.indexed("DELETE FROM transformd.built WHERE transform = %(number)s::int")


def load(
    session: Session, number: int, dest: str | None = None, known: Record | None = None
) -> Record | None:
    """`dest` is the destination as SQL. Asking for its file here spares each poll a round trip.

    If the progress is still that of a `known` record, the two share it, so neither may change it.
    """
    rows = session.run(_LOAD, {"number": number, "dest": dest})
    if not rows:
        return None
    revision, detail, issues, built, dest_file = rows[0]
    return Record(
        revision,
        known.progress if known and known.loaded_from == detail else parse(detail),
        {kind: Issue(*rest) for kind, *rest in issues},
        [Built(Ranges.between(*span), seen, Statistics(**done)) for *span, seen, done in built],
        detail,
        dest_file,
    )


def has_changed(record: Record) -> bool:
    """Whether its progress has, since it was loaded."""
    return not record.loaded_from or serialize(record.progress) != serialize(
        parse(record.loaded_from)
    )


def parse(detail: str) -> Progress:
    fields = json.loads(detail)
    return _PROGRESS.validate_python(fields | dict.fromkeys(_FLAT_PARTS, fields))


def serialize(progress: Progress) -> str:
    fields = _PROGRESS.dump_python(progress, by_alias=True)
    for part in _FLAT_PARTS:
        fields |= fields.pop(part)
    return json.dumps(fields, separators=(",", ":"))


def save(session: Session, number: int, progress: Progress, state: str, done: list[Run]) -> None:
    before = progress.counters.run_count
    for run in done:
        progress.counters.count_run(run)
    published = {
        "state": state,
        "complete_until": to_stored_text(progress.freshness.complete_until),
        "verified_at": to_stored_text(progress.freshness.verified_at),
        "sealed_before": to_stored_text(progress.sealing.final_before),
    }
    session.run(
        _SAVE, {**runs.parameters(number, done), **published, "detail": serialize(progress)}
    )
    if before // 50 != progress.counters.run_count // 50:
        runs.prune(session, number)


def least_sealed(session: Session, numbers: list[int]) -> int:
    """Before which time all of some transforms are sealed."""
    rows = session.run(_DETAILS, {"numbers": sql.array_text(map(str, numbers))})
    return min((parse(detail).sealing.sealed_before for (detail,) in rows), default=FOREVER)


def set_issue(session: Session, number: int, kind: str, issue: Issue | None) -> None:
    if issue is None:
        session.run(_CLEAR, {"number": number, "kind": kind})
    else:
        expiry = {"expires_at": to_sql_text(issue.expires_at)}
        session.run(_RAISE, {"number": number, "kind": kind, **vars(issue), **expiry})


def claim(session: Session, number: int, buckets: Ranges, snapshot: str) -> bool:
    """Reserve pending buckets for this transaction. False if a build has had some of them."""
    chunk: Parameters = {"number": number, "buckets": buckets.to_sql_text(), "snapshot": snapshot}
    return bool(session.run(_CLAIM, chunk))


def report(session: Session, number: int, buckets: Ranges, statistics: Statistics) -> None:
    done = statistics.to_json()
    session.run(_REPORT, {"number": number, "buckets": buckets.to_sql_text(), "statistics": done})


def clear_built(session: Session, number: int) -> None:
    session.run(_CLEAR_BUILT, {"number": number})
