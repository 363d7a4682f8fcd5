"""A query over another transform's destination, which is no better than that transform."""

from collections.abc import Sequence

from transformd import sql
from transformd.changes.feed import Poll
from transformd.compiler.statement import Statement
from transformd.config.models import Sync, TransformConfig
from transformd.progress.history import History
from transformd.progress.record import Issue
from transformd.store import definitions
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition
from transformd.store.migrate import has_schema

_MAKERS = Statement.fixed("""
    SELECT DISTINCT substring(x.relname::text FROM '^transformd_([0-9a-f]+)_keys$')
    FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
    WHERE i.indrelid IN (SELECT to_regclass(name) FROM unnest(%(tables)s::text[]) name)
      AND x.relname ~ '^transformd_[0-9a-f]+_keys$'
""")
_STATES = Statement.indexed(
    "SELECT id, health, state, complete_until FROM transformd.status WHERE id = ANY(%(ids)s::text[])"
)


def followed(source: Database, config: TransformConfig) -> list[Definition]:
    """The transforms whose destinations its query reads."""
    if config.select is None:
        return []
    with source.transaction(pinned=False) as session:
        names = sql.array_text(config.tables)
        tokens = {token for (token,) in session.run(_MAKERS, {"tables": names})}
        stored = definitions.every(session) if tokens and has_schema(session) else []
    return [d for d in stored if d.layout.token in tokens and d.config.id != config.id]


def completed(config: TransformConfig) -> TransformConfig:
    """Unless it says otherwise, it mirrors those tables, by triggers."""
    mirroring = config.with_source(retention=config.source.retention or "forever")
    return mirroring.replacing(sync=config.sync or Sync(capture="triggers"))


def look(source: Session, ids: Sequence[str], history: History, found: Poll) -> None:
    """Add to a poll. A first build waits for theirs, lest it seal buckets that they have yet to fill."""
    progress = history.progress
    rows = source.run(_STATES, {"ids": sql.array_text(ids)})
    issue = None
    for name in (name for name, health, *_ in sorted(rows) if health != "green"):
        issue = Issue(
            "yellow",
            f'it reads the destination of "{name}", whose figures may be stale or incomplete; '
            f'"transformd status {name}" gives the cause and the cure',
        )
    if history.plan.sync is None:  # the frontier then holds no row back, but says what is whole
        ends = (row[3] for row in rows if row[3] is not None)
        found.frontier = max(progress.frontier, min((found.frontier, *ends)))
    found.issues = {**found.issues, "parent": issue}
    found.must_wait |= not progress.backfill.is_built and any(row[2] == "indexing" for row in rows)
