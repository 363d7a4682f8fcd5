"""A transform's transactions, on its destination's database and its source's."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.progress.record import Issue, Record
from transformd.progress.runs import Run
from transformd.store import progress as stored
from transformd.store.catalog import database_clock
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition
from transformd.store.settings import Settings
from transformd.time.ranges import Ranges


class Outdated(Exception):
    """The definition or the source's catalog has changed, so the transform must be compiled again."""


class Overtaken(Exception):
    """What the poll found no longer holds. Poll again."""


@dataclass(frozen=True)
class Transaction:
    """On both databases, which share one session if the source is local."""

    dest: Session
    source: Session
    definition: Definition
    record: Record
    growth: Counter[int] = field(default_factory=Counter)
    """The rows that merges and rebuilds have added to each bucket, less those that they removed."""

    @classmethod
    def load(
        cls, dest: Session, source: Session, definition: Definition, known: Record | None = None
    ) -> "Transaction":
        record = stored.load(dest, definition.number, definition.layout.dest.qualified, known)
        if record is None or record.revision != definition.revision:
            raise Outdated
        return cls(dest, source, definition, record)

    @property
    def progress(self) -> Progress:
        return self.record.progress

    @property
    def is_local(self) -> bool:
        return self.source is self.dest

    def save(self, runs: Sequence[Run] = ()) -> None:
        state = self.progress.state(is_continuous=self.definition.config.is_continuous)
        stored.save(self.dest, self.definition.number, self.progress, state, list(runs))

    def set_issues(self, current: Mapping[str, Issue | None]) -> None:
        for kind, issue in current.items():
            if self.record.issues.get(kind) != issue:
                stored.set_issue(self.dest, self.definition.number, kind, issue)
                self.record.issues.pop(kind, None)
                self.record.issues |= {kind: issue} if issue else {}

    def mark_pending(self, history: History, buckets: Ranges) -> None:
        """Have buckets rebuilt, even those that a build has done since the last checkpoint."""
        if not buckets:
            return
        # Their log entries are yet to be skipped, which only a checkpoint can do. So they are redone.
        self.progress.counters.totals.add(self.record.built_statistics)
        stored.clear_built(self.dest, self.definition.number)
        self.record.built = []
        self.progress.backfill.request(buckets)
        if self.definition.layout.is_published:
            self.progress.freshness.complete(history.complete_until)


@dataclass(frozen=True)
class DatabasePair:
    dest: Database
    source: Database

    def source_clock(self) -> int:
        with self.source.transaction() as session:
            return database_clock(session)

    def under(self, kept: Settings | None) -> "DatabasePair":
        """With a transform's settings on the source's database."""
        source = self.source.under(kept)
        return DatabasePair(source if self.source is self.dest else self.dest, source)

    @contextmanager
    def sessions(
        self, on_dest: Sequence[str], on_source: Sequence[str], **options: Any
    ) -> Iterator[tuple[Session, Session]]:
        """The destination's and the source's, each opened by some statements.

        The destination commits first, and it alone decides whether the work happened.
        """
        if self.source is self.dest:
            with self.dest.transaction(*on_dest, *on_source, **options) as session:
                yield session, session
            return
        options["pauses"] = True
        with (
            self.source.transaction(*on_source, **options) as source,
            self.dest.transaction(*on_dest, **options) as dest,
        ):
            yield dest, source
