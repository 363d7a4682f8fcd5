"""The work that waits for a transform. An idle poll writes nothing, so only the source can tell."""

from dataclasses import dataclass, field

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.changes.feed import Gauge, Unseen
from transformd.changes.feeds import feed_for
from transformd.compiler.plan import Plan, compile_plan
from transformd.compiler.reading import bounds
from transformd.compiler.statement import Statement, parameter
from transformd.errors import TransformdError
from transformd.progress.parts import Progress
from transformd.store.catalog import database_clock
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition
from transformd.store.failures import explain

MOST_COUNTED = 100_000

_TIMEOUT_SECONDS = 0.5
_BRIEFLY = "SET LOCAL lock_timeout = '100ms'"


@dataclass(frozen=True)
class Lag:
    checkpoint: int
    """The last one when this was measured. A later one makes it void."""
    due_since: int | None = None
    """When the oldest work became due, if any waits."""
    operations: int = 0
    doubt: str | None = None
    """Why the source could not tell."""
    unseen: Unseen = field(default_factory=Unseen)


class LagMeter:
    """Measures the lag of one revision of a transform."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._plan: Plan | None = None
        self._gauge: Gauge | None = None
        self._statements: dict[str, Statement] = {}

    def measure(self, source: Database, progress: Progress) -> Lag:
        if not self._definition.config.is_continuous:
            return Lag(progress.counters.checkpoint)
        feed = feed_for(self._definition.config)
        try:
            with source.transaction(_BRIEFLY, timeout=_TIMEOUT_SECONDS, pinned=False) as session:
                found = [
                    self._window(session, progress),
                    feed.waiting(session, self._definition, progress),
                ]
                self._gauge = self._gauge or (feed.gauge(self._plan) if self._plan else Gauge())
                unseen = self._gauge.measure(session, progress)
        except psycopg.errors.QueryCanceled:
            return Lag(
                progress.counters.checkpoint, doubt="the source is slow; index the sync field"
            )
        except (psycopg.Error, TransformdError) as error:
            return Lag(progress.counters.checkpoint, doubt=explain(error))
        times = [since for since, _ in found if since is not None]
        operations = sum(n for _, n in found) + unseen.located
        return Lag(progress.counters.checkpoint, min(times, default=None), operations, None, unseen)

    def _window(self, session: Session, progress: Progress) -> tuple[int | None, int]:
        """The rows past the frontier that a checkpoint would take now."""
        config, layout = self._definition.config, self._definition.layout
        if config.sync is None or config.sync.time is None:
            return None, 0
        assert layout.table
        plan = self._plan = self._plan or compile_plan(config, layout.table, layout.compiled_at)
        if plan.sync is None:
            return None, 0
        aligned = plan.bucketing if config.settings.align_checkpoints else None
        cutoff = database_clock(session) - config.delay
        window = bounds(progress.frontier, aligned.rounding.floor(cutoff) if aligned else cutoff)
        self._statements = self._statements or _window_statements(plan)
        oldest = session.value(self._statements["oldest"], window)
        if oldest is None:
            return None, 0
        due = aligned.rounding.next(aligned.rounding.floor(oldest)) if aligned else oldest
        return due + config.delay, session.value(self._statements["count"], window)


def _window_statements(plan: Plan) -> dict[str, Statement]:
    assert plan.sync
    window = plan.sync.within(parameter("start", "timestamptz"), parameter("end", "timestamptz"))
    rows = sa.select().select_from(plan.fields.relation).where(window)
    some = rows.add_columns(sql.literal(1)).limit(sql.literal(MOST_COUNTED)).subquery("waiting")
    return {
        "oldest": Statement.of(plan.sync.edge(rows, is_last=False)),
        "count": Statement.of(sa.select(sa.func.count()).select_from(some)),
    }
