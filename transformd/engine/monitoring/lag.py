"""The work that waits for a transform. An idle poll writes nothing, so only the source can tell."""

from dataclasses import dataclass, field
from functools import cached_property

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
from transformd.store.connections import SHORT_WAITS, Database, Databases, Session
from transformd.store.definitions import Definition
from transformd.store.failures import explain

MOST_COUNTED = 100_000

_TIMEOUT_SECONDS = 0.5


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


@dataclass
class LagMeter:
    """Measures the lag of one revision of a transform."""

    definition: Definition
    home: Database
    """Where it is kept."""

    def measure(self, databases: Databases, progress: Progress) -> Lag:
        config, checkpoint = self.definition.config, progress.counters.checkpoint
        try:
            source = self.home if config.source.transform else databases.at(config.source.url)
            if not config.is_continuous:
                return Lag(checkpoint)
            source, (new_rows, gauge) = (
                source.under(self.definition.layout.settings),
                self._compiled,
            )
            with source.transaction(SHORT_WAITS, timeout=_TIMEOUT_SECONDS, pinned=False) as session:
                found = [new_rows.waiting(session, progress.frontier)] if new_rows else []
                found.append(feed_for(config).waiting(session, self.definition, progress))
                unseen = gauge.measure(session, progress)
        except psycopg.errors.QueryCanceled:
            return Lag(checkpoint, doubt="the source is slow; index the sync field")
        except (psycopg.Error, TransformdError) as error:
            return Lag(checkpoint, doubt=explain(error))
        times = [since for since, _ in found if since is not None]
        operations = sum(n for _, n in found) + unseen.located
        return Lag(checkpoint, min(times, default=None), operations, None, unseen)

    @cached_property
    def _compiled(self) -> tuple["_NewRows | None", Gauge]:
        """The plan itself is large, so it is let go."""
        config, layout = self.definition.config, self.definition.layout
        if not (config.sync and config.sync.time and layout.table):
            return None, Gauge()
        plan = compile_plan(config, layout.table, layout.compiled_at)
        return _NewRows(plan) if plan.sync else None, feed_for(config).gauge(plan)


class _NewRows:
    """Those past the frontier that a checkpoint would take now."""

    def __init__(self, plan: Plan) -> None:
        assert plan.sync
        window = plan.sync.within(
            parameter("start", "timestamptz"), parameter("end", "timestamptz")
        )
        rows = sa.select().select_from(plan.fields.relation).where(window)
        some = rows.add_columns(sql.literal(1)).limit(sql.literal(MOST_COUNTED)).subquery("waiting")
        self._oldest = Statement.of(plan.sync.edge(rows, is_last=False))
        self._count = Statement.of(sql.count_of(some))
        aligned = plan.bucketing if plan.config.settings.align_checkpoints else None
        self._rounding, self._delay = aligned.rounding if aligned else None, plan.config.delay

    def waiting(self, session: Session, frontier: int) -> tuple[int | None, int]:
        """Since when, and how many."""
        rounding, cutoff = self._rounding, database_clock(session) - self._delay
        window = bounds(frontier, rounding.floor(cutoff) if rounding else cutoff)
        if (oldest := session.value(self._oldest, window)) is None:
            return None, 0
        due = rounding.next(rounding.floor(oldest)) if rounding else oldest
        return due + self._delay, session.value(self._count, window)
