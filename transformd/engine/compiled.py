"""One revision of a transform, compiled and ready to run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from transformd.changes.feed import ChangeFeed
from transformd.changes.feeds import feed_for
from transformd.changes.source import Source
from transformd.changes.zone_watch import ZoneWatch
from transformd.compiler.plan import Plan
from transformd.compiler.rollup import Rollup
from transformd.compiler.storage import cell_tables
from transformd.config.models import TransformConfig
from transformd.engine.storage.cells import CellWriter
from transformd.engine.storage.tables import Tables
from transformd.progress.history import History
from transformd.progress.record import Record
from transformd.store.catalog import database_clock
from transformd.store.definitions import Definition
from transformd.store.transactions import DatabasePair, Transaction


@dataclass(frozen=True, eq=False)
class CompiledTransform:
    definition: Definition
    source: Source
    feed: ChangeFeed[Any]
    tables: Tables
    databases: DatabasePair

    @classmethod
    def of(cls, definition: Definition, source: Source, databases: DatabasePair) -> Self:
        feed = feed_for(definition.config)(definition, source, databases)
        cells = cell_tables(source.plan, "transformd", definition.prefix)
        return cls(
            definition, source, feed, Tables(source.plan, cells, definition.layout), databases
        )

    @cached_property
    def arrivals(self) -> ZoneWatch:
        return ZoneWatch(self.source)

    @property
    def config(self) -> TransformConfig:
        return self.definition.config

    @property
    def plan(self) -> Plan:
        return self.source.plan

    @property
    def rollup(self) -> Rollup:
        """This transform as a parent."""
        layout = self.definition.layout
        return Rollup(self.plan, self.tables.cells, self.source.raw_fields, layout.unfilled)

    def writer(self, tx: Transaction, now: int | None = None) -> CellWriter:
        """`now` is the source's clock, if it has been read."""
        now = database_clock(tx.source) if now is None else now
        return CellWriter(self.source, self.tables, tx, History(self.plan, tx.progress, now))

    @contextmanager
    def glance(self, known: Record | None = None, *opening: str) -> Iterator[Transaction]:
        """For looking without locks. Each statement sees what has been committed by then.

        It changes no progress, so an earlier glance's can be `known`, and need not be parsed again.
        """
        # All that a glance may write is sequences, which the checkpoint's own commit makes durable.
        lazily = ["SET LOCAL synchronous_commit = off"]
        with self.databases.sessions(
            [], [*lazily, *opening], timeout=self.config.timeout
        ) as sessions:
            yield Transaction.load(*sessions, self.definition, known)

    @contextmanager
    def transaction(self, *others: Definition, shared: bool = False) -> Iterator[Transaction]:
        """For changing the rollup, and `others` with it. Only the workers of a build share one.

        The snapshots follow the locks, so they see all that earlier transactions wrote.
        """
        mode = "ROW SHARE" if shared else "EXCLUSIVE"
        # Before the source, which a migration that has this table may want next.
        dest = f"LOCK {self.definition.layout.dest.qualified} IN ROW EXCLUSIVE MODE"
        with self.databases.sessions(
            [*(each.lock(mode) for each in (self.definition, *others)), dest],
            self.source.relation.lock,
            snapshot=True,
            tables=self.source.relation.names,
            timeout=self.config.timeout,
            pauses=bool(others) or any(level.in_python for level in self.tables.cells),
        ) as sessions:
            yield Transaction.load(*sessions, self.definition)
