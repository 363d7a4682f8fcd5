"""The work that waits for a transform. An idle poll writes nothing, so only the source can tell."""

from collections.abc import Callable
from dataclasses import dataclass

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.changes.triggers.capture import log_name
from transformd.compiler.plan import Plan, compile_plan
from transformd.compiler.statement import Parameters, Statement, parameter
from transformd.errors import TransformdError
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition
from transformd.store.failures import explain
from transformd.store.progress import Progress
from transformd.time.instants import to_sql_text

MOST_COUNTED = 100_000

_TIMEOUT_SECONDS = 0.5
_BRIEFLY = "SET LOCAL lock_timeout = '100ms'"
_NOW = Statement("SELECT statement_timestamp()")
# A parent's notes have no time, but none is older than its first run since the child's last.
_PARENT_CHANGES = Statement.fixed("""
    SELECT (SELECT coalesce(min(started_at), %(followed_at)s::timestamptz)
            FROM transformd.runs r JOIN transformd.definitions d ON d.number = r.transform
            WHERE d.id = %(parent)s::text AND started_at > %(followed_at)s::timestamptz),
           (SELECT count(*) FROM transformd.parent_changes WHERE transform = %(number)s::int)
""")


@dataclass(frozen=True)
class Lag:
    checkpoint: int
    """The last one when this was measured. A later one makes it void."""
    due_since: int | None = None
    """When the oldest work became due, if any waits."""
    operations: int = 0
    doubt: str | None = None
    """Why the source could not tell."""


class LagMeter:
    """Measures the backlog of one revision of a transform."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._plan: Plan | None = None
        self._statements: dict[str, Statement] = {}

    def measure(self, source: Database, progress: Progress) -> Lag:
        if not self._definition.config.is_continuous:
            return Lag(progress.checkpoint)
        try:
            with source.transaction(_BRIEFLY, timeout=_TIMEOUT_SECONDS, pinned=False) as session:
                found = [part(session, progress) for part in self._parts]
        except psycopg.errors.QueryCanceled:
            return Lag(progress.checkpoint, doubt="the source is slow; index the sync field")
        except (psycopg.Error, TransformdError) as error:
            return Lag(progress.checkpoint, doubt=explain(error))
        times = [since for since, _ in found if since is not None]
        return Lag(progress.checkpoint, min(times, default=None), sum(n for _, n in found))

    @property
    def _parts(self) -> list[Callable[[Session, Progress], tuple[int | None, int]]]:
        """Each gives when its oldest work became due, and how much there is."""
        return [self._window, self._log] if self._definition.config.sync else [self._parent]

    def _parent(self, session: Session, progress: Progress) -> tuple[int | None, int]:
        definition = self._definition
        since, count = session.one(
            _PARENT_CHANGES,
            {
                "number": definition.number,
                "parent": definition.config.source.transform,
                "followed_at": to_sql_text(progress.checkpoint_at or 0),
            },
        )
        return since if count else None, count

    def _window(self, session: Session, progress: Progress) -> tuple[int | None, int]:
        """The rows past the frontier that a checkpoint would take now."""
        config, layout = self._definition.config, self._definition.layout
        assert layout.table
        plan = self._plan = self._plan or compile_plan(config, layout.table, layout.compiled_at)
        if plan.sync is None:
            return None, 0
        aligned = plan.bucketing if config.settings.align_checkpoints else None
        cutoff = session.value(_NOW) - config.delay
        bounds: Parameters = {
            "start": to_sql_text(progress.frontier),
            "end": to_sql_text(aligned.rounding.floor(cutoff) if aligned else cutoff),
        }
        self._statements = self._statements or _window_statements(plan)
        oldest = session.value(self._statements["oldest"], bounds)
        if oldest is None:
            return None, 0
        due = aligned.rounding.next(aligned.rounding.floor(oldest)) if aligned else oldest
        return due + config.delay, session.value(self._statements["count"], bounds)

    def _log(self, session: Session, progress: Progress) -> tuple[int | None, int]:
        layout = self._definition.layout
        if not layout.source.capture:
            return None, 0
        unseen = Statement.fixed(f"""
            SELECT min(logged_at), count(*) FROM (
                SELECT logged_at FROM transformd.{log_name(layout.token)}
                WHERE NOT pg_visible_in_snapshot(xid, %(snapshot)s::pg_snapshot) LIMIT {MOST_COUNTED}
            ) entries
        """)
        since, count = session.one(unseen, {"snapshot": progress.snapshot})
        return since, count


def _window_statements(plan: Plan) -> dict[str, Statement]:
    assert plan.sync
    window = plan.sync.within(parameter("start", "timestamptz"), parameter("end", "timestamptz"))
    rows = sa.select().select_from(sql.table(plan.table.schema, plan.table.name)).where(window)
    some = rows.add_columns(sql.literal(1)).limit(sql.literal(MOST_COUNTED)).subquery("waiting")
    return {
        "oldest": Statement.of(
            rows.add_columns(plan.sync.to_instant(sa.func.min(plan.sync.native)))
        ),
        "count": Statement.of(sa.select(sa.func.count()).select_from(some)),
    }
