"""What all feeds of a table share: its catalog, and the window of its new rows."""

from dataclasses import dataclass

from transformd import sql
from transformd.changes import catalog
from transformd.changes.catalog import Survey
from transformd.changes.feed import (
    AnyPoll,
    ChangeFeed,
    Changes,
    Description,
    Parent,
    Poll,
    Snapshot,
)
from transformd.changes.inspection import inspect_table
from transformd.changes.source import Source
from transformd.changes.window import next_frontier, widening
from transformd.compiler.live.backlog import LAYOUT, Backlog
from transformd.compiler.statement import Statement, bind, parameter
from transformd.progress.history import History
from transformd.store.catalog import TimeIndex
from transformd.store.connections import Row, Session
from transformd.store.definitions import Definition
from transformd.store.transactions import Transaction
from transformd.time.instants import EARLIEST, interval_sql, to_sql_text
from transformd.time.ranges import Ranges


@dataclass(frozen=True)
class TableFeed(ChangeFeed[AnyPoll]):
    @classmethod
    def inspect(cls, session: Session, draft: Definition, parent: Parent | None = None) -> Source:
        return inspect_table(session, draft)

    def survey(self, session: Session) -> Survey:
        return catalog.survey(
            session, self.source.relation, self.source.plan, self._objects["triggers"]
        )

    def begin_chunk(self, tx: Transaction) -> Snapshot:
        return self.look(tx)[0]

    def look(self, tx: Transaction, more: str = "", *, pinned: bool = True) -> tuple[Snapshot, Row]:
        """Take the snapshot and check the catalog. `more` adds columns to the same statement."""

        def build() -> str:
            return f"SELECT statement_timestamp(), {self._fingerprint}, pg_current_snapshot()::text{more}"

        query = self.source.statement(more, build, pinned=pinned)
        cursor = {
            "frontier": to_sql_text(tx.progress.frontier),
            "snapshot": tx.progress.log.snapshot,
        }
        now, fingerprint, snapshot, *rest = tx.source.one(query, {**self._objects, **cursor})
        self._check_fingerprint(fingerprint)
        return Snapshot(now, snapshot), tuple(rest)

    def probe(
        self, tx: Transaction, more: str = "", *, follow_clock: bool
    ) -> tuple[Snapshot, int, Row]:
        """`look`, and also where the frontier should go."""
        source, progress, newest = self.source, tx.progress, None
        query = self._newest_row()
        widens = source.sync_index is TimeIndex.RANGES and progress.frontier == EARLIEST
        # Citus can't read a distributed table and the catalog's tree in one statement.
        if query and not (widens or tx.source.connection.is_distributed):
            more = f", ({query.marked_text}){more}"
            snapshot, row = self.look(tx, more, pinned=source.seeks_new_rows)
            newest, row = row[0], row[1:]
        else:
            snapshot, row = self.look(tx, more)
            for start in widening(EARLIEST, snapshot.now) if widens else [progress.frontier]:
                if query and newest is None:
                    newest = tx.source.value(query, {"frontier": to_sql_text(start)})
        history = History(source.plan, progress, snapshot.now)
        return snapshot, next_frontier(history, newest, follow_clock=follow_clock), row

    def open_window(self, tx: Transaction, snapshot: Snapshot, frontier: int, now: int) -> Changes:
        """Move the frontier, unless another process has moved it further since the poll."""
        start = tx.progress.frontier
        tx.progress.window.move(max(start, frontier), now)
        return Changes(snapshot, Ranges.between(start, frontier))

    def backlog(self) -> Backlog:
        objects = {name: sql.render(sql.literal(text)) for name, text in self._objects.items()}
        return Backlog([f"{bind(self._fingerprint, **objects)} = {LAYOUT} #>> '{{source,stamp}}'"])

    @property
    def _objects(self) -> dict[str, str | None]:
        """What the catalog's fingerprint covers."""
        return {"table": self.source.plan.table.qualified, "triggers": None}

    @property
    def _fingerprint(self) -> str:
        return catalog.fingerprint(self.source.relation)

    def _newest_row(self) -> Statement | None:
        plan = self.source.plan
        if not plan.sync or (plan.config.settings.align_checkpoints and plan.bucketing):
            return None

        def build() -> sql.Select:
            cutoff = sql.raw("statement_timestamp()") - interval_sql(plan.config.delay)
            start = parameter("frontier", "timestamptz")
            return self.source.reading.newest_row(by_sync=True, start=start, end=cutoff)

        return self.source.statement("newest sync time", build)


@dataclass(frozen=True)
class BatchFeed(TableFeed[Poll]):
    """It finds no change. A batch is built again only when asked."""

    def describe(self) -> Description:
        return Description('a batch: the source again on each "start" and "run --once"')

    def poll(self, tx: Transaction, *, follow_clock: bool) -> Poll:
        return Poll(self.look(tx)[0].now, tx.progress.frontier)

    def changes(self, tx: Transaction, poll: Poll, *, cautious: bool) -> Changes:
        return self.open_window(tx, self.look(tx)[0], poll.frontier, poll.now)
