"""What a poll asks of the source: whether there is work, and then what it is."""

from dataclasses import dataclass, replace
from functools import cached_property

import sqlalchemy as sa

from transformd import sql
from transformd.changes import catalog
from transformd.changes.triggers.capture import Capture
from transformd.changes.triggers.partial_entries import Doubts
from transformd.changes.window import widening
from transformd.compiler.reading import Reading
from transformd.compiler.statement import Parameters, Statement, parameter
from transformd.store.catalog import Relation, TimeIndex
from transformd.store.connections import Session
from transformd.store.progress import Progress
from transformd.time.instants import EARLIEST, LATEST, interval_sql, to_sql, to_sql_text
from transformd.time.ranges import NOTHING, Range, Ranges

_SERVER_RUN = "concat(pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time())"
_UNSEEN = "NOT pg_visible_in_snapshot(xid, %(snapshot)s::pg_snapshot)"


@dataclass(frozen=True)
class Probe:
    now: int
    stamp: str
    snapshot: str
    server_run: str
    """Changes when the server restarts or recovers from a crash."""
    newest_row: int | None
    has_entries: bool = False
    entry_number: int = 0
    log_limit: int = 0
    beat: int = 0
    watermark: int = 0
    parent: Progress | None = None
    doubts_parent: bool = False
    """Whether the parent has an issue that bears on its figures, and so on a child's."""


@dataclass(frozen=True)
class Snapshot:
    """The source at the snapshot of a checkpoint or a build."""

    now: int
    stamp: str
    snapshot: str
    server_run: str
    entry_number: int = 0
    entries: int = 0
    """In the log, including any that an earlier checkpoint has applied but not removed."""
    images: int = 0
    removals: int = 0
    spans: tuple[tuple[Range, int, int], ...] = ()
    """For entries that give just a range: it, when it was logged, and the rows that it added.

    Buckets whose entries can't be merged are here too.
    """
    parent: Progress | None = None
    has_missed: bool = False
    """Whether a row was purged before a window had reached it."""

    @property
    def spanned(self) -> Ranges:
        return Ranges.of(span for span, _, _ in self.spans) if self.spans else NOTHING


@dataclass(frozen=True)
class Source:
    relation: Relation
    reading: Reading
    token: str
    capture: Capture | None
    index: TimeIndex
    """On the sync field."""
    reads_elsewhere: bool = False
    """Whether the config's SQL may read other tables."""

    def probe(self, session: Session, progress: Progress) -> Probe:
        parameters = self._parameters(progress)
        widens = self.index is TimeIndex.RANGES and progress.frontier == EARLIEST
        # Citus can't read a distributed table and the catalog's tree in one statement.
        if not (self._newest_row and (widens or session.connection.is_distributed)):
            return Probe(*session.one(self._probe, parameters))
        probe = Probe(*session.one(self._probe_for(None), parameters))
        for start in widening(EARLIEST, probe.now) if widens else [progress.frontier]:
            newest = session.value(Statement.of(self._newest_row), {"frontier": to_sql_text(start)})
            if newest is not None:
                break
        return replace(probe, newest_row=newest)

    def sight(self, session: Session, progress: Progress, *, with_log: bool = True) -> Snapshot:
        statement = self._sight if with_log and self.capture else self._plain_sight
        now, stamp, snapshot, run, *log = session.one(statement, self._parameters(progress))
        if not log:
            return Snapshot(now, stamp, snapshot, run)
        spans = [((start, end), at, kept or 0) for start, end, at, kept in log[4] or ()]
        doubted, has_missed = (
            self._doubts.find(session, progress, now) if log[2] else (NOTHING, False)
        )
        spans += ((span, now, 0) for span in doubted)
        counts = log[0], log[1], log[2], log[3]
        return Snapshot(now, stamp, snapshot, run, *counts, tuple(spans), has_missed=has_missed)

    def rows_from(self, session: Session, frontier: int) -> int:
        """How many rows are yet to be reached by a window."""
        return int(session.value(self._rows_from, {"frontier": to_sql_text(frontier)}))

    def _parameters(self, progress: Progress) -> Parameters:
        stamp = catalog.stamp_parameters(self.relation, self.token, has_log=bool(self.capture))
        return {**stamp, "frontier": to_sql_text(progress.frontier), "snapshot": progress.snapshot}

    @property
    def _seeks(self) -> bool:
        return self.index is TimeIndex.ORDERED and self.relation.is_table

    @cached_property
    def _doubts(self) -> Doubts:
        return Doubts(self.reading, self.relation)

    @cached_property
    def _basics(self) -> str:
        return Statement.marked(
            f"statement_timestamp(), {catalog.STAMP}, pg_current_snapshot()::text, {_SERVER_RUN}"
        )

    @cached_property
    def _newest_row(self) -> str | None:
        plan = self.reading.plan
        if not plan.sync or (plan.config.settings.align_checkpoints and plan.bucketing):
            return None
        cutoff = sql.raw("statement_timestamp()") - interval_sql(plan.config.delay)
        start = parameter("frontier", "timestamptz")
        return sql.render(self.reading.newest_row(by_sync=True, start=start, end=cutoff))

    @cached_property
    def _probe(self) -> Statement:
        return self._probe_for(self._newest_row)

    def _probe_for(self, newest_row: str | None) -> Statement:
        plan, columns = self.reading.plan, [self._basics, f"({newest_row or 'NULL'})"]
        if self.capture:
            columns.append(f"EXISTS (SELECT FROM {self.capture.name('log')})")
            columns += [
                f"coalesce({self.capture.last_value(p)}, -1)"
                for p in ("number", "limit", "beat", "watermark")
            ]
        pinned = plan.sync is None or self._seeks
        return Statement.of(f"SELECT {', '.join(columns)}", pinned=pinned)

    @cached_property
    def _rows_from(self) -> Statement:
        sync = self.reading.plan.sync
        assert sync
        ahead = sync.within(parameter("frontier", "timestamptz"), to_sql(LATEST))
        count = sa.select(sa.func.count()).select_from(self.reading.source).where(ahead)
        return Statement.of(count, pinned=self._seeks)

    @cached_property
    def _plain_sight(self) -> Statement:
        return Statement.of(f"SELECT {self._basics}", pinned=True)

    @cached_property
    def _sight(self) -> Statement:
        assert self.capture
        # Equal ranges are folded first: a broken trigger logs one for every row.
        log = Statement.marked(f"""
            {self.capture.last_value("number")}, coalesce(sum(entries), 0)::bigint,
            coalesce(sum(entries) FILTER (WHERE is_new AND buckets IS NULL), 0)::bigint,
            coalesce(sum(removals) FILTER (WHERE is_new), 0)::bigint,
            array_agg(ROW(lower(buckets), upper(buckets), logged_at, rows_kept))
                FILTER (WHERE is_new AND buckets IS NOT NULL)
            FROM (SELECT {_UNSEEN} AS is_new, buckets, count(*) AS entries, count(old) AS removals,
                         max(logged_at) AS logged_at, max(rows_kept) AS rows_kept
                  FROM {self.capture.name("log")} GROUP BY 1, 2) l
        """)
        return Statement.of(f"SELECT {self._basics}, {log}", pinned=True)
