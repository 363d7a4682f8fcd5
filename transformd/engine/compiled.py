"""One revision of a transform, compiled and ready to run."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy.sql.elements import ClauseElement

from transformd.aggregations.core.levels import Level
from transformd.changes.source import Source
from transformd.compiler.chain import ChainReading
from transformd.compiler.plan import Plan
from transformd.compiler.publishing import Publishing
from transformd.compiler.reading import Reading
from transformd.compiler.rollup import Rollup
from transformd.compiler.round_trips import CompiledQuery
from transformd.compiler.statement import Statement
from transformd.compiler.storage import CellTable, cell_tables
from transformd.config.models import TransformConfig
from transformd.engine.deploy.inspection import Inspection
from transformd.engine.following import Following
from transformd.store import progress
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition
from transformd.store.progress import Progress, Record


class Outdated(Exception):
    """The definition or the source's catalog has changed, so the job must be made again."""


@dataclass(frozen=True)
class Transaction:
    """Transactions on both databases, which are one if the source is local."""

    dest: Session
    source: Session
    record: Record


@dataclass(eq=False)
class CompiledTransform:
    definition: Definition
    inspection: Inspection
    dest_database: Database
    source_database: Database
    queries: dict[Hashable, CompiledQuery] = field(default_factory=dict)
    _statements: dict[Hashable, Statement] = field(default_factory=dict)

    @property
    def config(self) -> TransformConfig:
        return self.definition.config

    @property
    def plan(self) -> Plan:
        return self.inspection.plan

    @property
    def reading(self) -> Reading:
        return self.source.reading

    @property
    def is_local(self) -> bool:
        return self.source_database is self.dest_database

    @cached_property
    def source(self) -> Source:
        return self.inspection.source(self.definition.layout.token, self.definition.number)

    @cached_property
    def tables(self) -> dict[Level, CellTable]:
        return cell_tables(self.plan, "transformd", self.definition.prefix)

    @property
    def root(self) -> CellTable:
        return self.tables[self.plan.root]

    @cached_property
    def publishing(self) -> Publishing:
        layout = self.definition.layout
        dest = layout.dest
        return Publishing(
            self.plan, self.tables, dest.schema, dest.name, dest.long_keys, layout.filled_from
        )

    @cached_property
    def newest_row(self) -> Statement:
        """The bucket field's last time from `start` to `end`."""
        return Statement.of(self.reading.newest_row(by_sync=False), pinned=self.reading.seeks)

    @property
    def rollup(self) -> Rollup:
        """This transform as a parent."""
        parent = self.reading.parent if isinstance(self.reading, ChainReading) else None
        raw_fields = parent.raw_fields if parent else self.plan.fields
        return Rollup(self.plan, self.tables, raw_fields, self.definition.layout.filled_from)

    def following(self, parent: Progress | None, now: int) -> Following | None:
        """None unless this is a child."""
        if parent and isinstance(self.reading, ChainReading):
            return Following(self.reading, parent, now)
        return None

    def statement(
        self, key: Hashable, build: Callable[[], ClauseElement | str], *, pinned: bool = False
    ) -> Statement:
        """Built and rendered once."""
        if key not in self._statements:
            self._statements[key] = Statement.of(build(), pinned=pinned)
        return self._statements[key]

    @contextmanager
    def glance(self) -> Iterator[Transaction]:
        """For looking without locks. Each statement sees what has been committed by then."""
        timeout = self.config.timeout
        # All that a glance may write is sequences, which the checkpoint's own commit makes durable.
        lazily = "SET LOCAL synchronous_commit = off"
        with self.source_database.transaction(lazily, timeout=timeout) as source:
            if self.is_local:
                yield Transaction(source, source, self.load(source))
                return
            with self.dest_database.transaction(timeout=timeout, pauses=True) as dest:
                yield Transaction(dest, source, self.load(dest))

    @contextmanager
    def turn(self, *, shared: bool = False) -> Iterator[Transaction]:
        """For changing the rollup. Only the workers of a build share a turn.

        The snapshots follow the locks, so they see all that earlier turns wrote. The destination
        commits first, and it alone decides whether the work happened.
        """
        mode = "ROW SHARE" if shared else "EXCLUSIVE"
        ours, theirs = (
            f"LOCK {self.definition.lock_table} IN {mode} MODE",
            self.source.relation.lock,
        )
        timeout = self.config.timeout
        if self.is_local:
            pauses = any(level.in_python for level in self.tables)
            with self.dest_database.transaction(
                ours, *theirs, snapshot=True, timeout=timeout, pauses=pauses
            ) as session:
                yield Transaction(session, session, self.load(session))
            return
        with (
            self.source_database.transaction(
                *theirs, snapshot=True, timeout=timeout, pauses=True
            ) as source,
            self.dest_database.transaction(
                ours, snapshot=True, timeout=timeout, pauses=True
            ) as dest,
        ):
            yield Transaction(dest, source, self.load(dest))

    def check_stamp(self, stamp: str) -> None:
        if stamp != self.definition.layout.source.stamp:
            raise Outdated

    def load(self, session: Session) -> Record:
        record = progress.load(session, self.definition.number)
        if record is None or record.revision != self.definition.revision:
            raise Outdated
        return record
