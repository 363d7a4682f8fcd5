"""The one interface for finding changes. The engine does not know which feed it has.

For a checkpoint it calls `poll`, then `prepare` if there is work, and in the checkpoint's own
transaction `changes`, `applied` and `acknowledge`. `confirm` follows the commit.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, ClassVar, Generic, TypeVar

from transformd.changes.catalog import Survey
from transformd.changes.source import Source
from transformd.compiler.grouping import GroupBy
from transformd.compiler.live.backlog import Backlog
from transformd.compiler.plan import Plan
from transformd.compiler.publishing import Publishing
from transformd.compiler.reading import Pass
from transformd.compiler.rollup import Rollup
from transformd.compiler.selection import Selection
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.progress.record import Issue, Record
from transformd.sql import Expr
from transformd.store.catalog import Relation
from transformd.store.connections import Session
from transformd.store.definitions import Definition, Layout, SourceRecord
from transformd.store.transactions import DatabasePair, Outdated, Transaction
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges


class Hint(Enum):
    """A way to find changes sooner than the sweep would. None is needed for a right result."""

    HEAP_END = auto()
    SERIAL_KEY = auto()
    CHANGE_TIME = auto()
    """An indexed column such as `updated_at`."""
    LAST_DAY = auto()
    """Young buckets are read more often."""
    ROW_COUNTS = auto()
    """An index's count of the rows, against the cells'."""
    ROW_VERSIONS = auto()
    """A scan of all pages for rows with a young `xmin`."""
    PARTITIONS = auto()
    """Each one's own counters."""


@dataclass
class Poll:
    """What a feed found without locks."""

    now: int
    frontier: int
    """Where the next checkpoint should put it."""
    has_changes: bool = False
    must_wait: bool = False
    """The source is in no state to be read, so no work is due."""
    issues: Mapping[str, Issue | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Snapshot:
    now: int
    id: str


@dataclass(frozen=True)
class Delta:
    """Rows or states that were added and removed, to merge into some buckets."""

    read: Pass
    buckets: Ranges = EVERYTHING


@dataclass
class Changes:
    """What has changed since the last checkpoint, as this one's snapshot sees it."""

    snapshot: Snapshot
    window: Ranges = NOTHING
    """The sync times of the new rows."""
    deltas: list[Delta] = field(default_factory=list)
    rereads: list[Selection] = field(default_factory=list)
    """Cells to read again, and times whose buckets are to be. The most urgent come first."""
    rewritten: Selection = field(default_factory=Selection)
    """What the window's rows may have changed, which this checkpoint itself must read again."""
    sealed_writes: Counter[int] = field(default_factory=Counter)
    """By bucket: new row versions that are too late, if they would change a cell."""
    is_news: bool = False
    """Whether they make a checkpoint even if they change no cell."""
    needs_acknowledging: bool = False
    too_late: int = 0
    has_missed: bool = False
    """Whether a row was purged before it had been read."""
    unchecked: Ranges = NOTHING
    """Buckets that aged before their last check."""
    complete_at: int | None = None
    """A time before which every change is among these, or was among earlier ones."""

    def reread(self, times: Ranges) -> None:
        self.rereads.append(Selection(times))


@dataclass(frozen=True)
class Description:
    """What `plan` says of a feed."""

    scans: str
    creates: Sequence[str] = ()
    """In the source's database."""
    statements: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Unseen:
    """What has happened behind the frontier since the last checkpoint."""

    located: int = 0
    """The rows that hints would find."""
    is_unexplained: bool = False
    """Whether the source has counted other changes."""


@dataclass(frozen=True)
class Unapplied:
    """The changes that a feed has heard of, and no checkpoint has applied."""

    buckets: Ranges = NOTHING
    removed: int = 0
    """The row versions that they take away."""


class Gauge:
    """For one revision of a transform, with no need of a daemon."""

    def measure(self, session: Session, progress: Progress) -> Unseen:
        return Unseen()


AnyPoll = TypeVar("AnyPoll", bound=Poll)
Parent = tuple[Definition, Rollup]


@dataclass(frozen=True)
class ChangeFeed(ABC, Generic[AnyPoll]):
    definition: Definition
    source: Source
    databases: DatabasePair

    hears_of_every_change: ClassVar[bool] = False
    """If not, only reading a bucket again shows that it is right."""
    reads_raw_rows: ClassVar[bool] = True
    """If not, its source guards history itself: against purges, and against a wrong clock."""
    keeps_log: ClassVar[bool] = False
    """If so, the source is ahead of the cells by what `unread` gives."""
    counts_writes: ClassVar[bool] = False
    """If so, its tally tells for how long changes have gone unverified."""
    installs_in_source: ClassVar[bool] = False
    """If so, it needs our schema in the source's database too."""

    # Deploying

    @classmethod
    @abstractmethod
    def inspect(cls, session: Session, draft: Definition, parent: Parent | None = None) -> Source:
        """Check a config against its source. `parent` stands in for one that is not stored yet."""

    @abstractmethod
    def survey(self, session: Session) -> Survey:
        """The source's catalog now. It raises `Invalid` if this feed can't follow that."""

    @abstractmethod
    def describe(self) -> Description: ...

    def check_rights(self) -> None:
        """Raise `Invalid` if it can't go on until someone has run its `migration`."""
        return

    @property
    def by_table(self) -> Sequence["ChangeFeed[Any]"]:
        """The feeds that it is made of."""
        return [self]

    def migration(self, planned: Sequence["ChangeFeed[Any]"]) -> list[tuple[str, str]]:
        """Statements that this role can't run, each with who should. One feed gives them for all."""
        return []

    def attach(self, tx: Transaction, survey: Survey) -> tuple[SourceRecord, Ranges]:
        """Put in place what it keeps in the source.

        Gives the source's new record, and the times whose rows may have changed unseen.
        """
        known = self.definition.layout.source
        return survey.record, survey.changed_since(known, survey.unused_since(known))

    def is_compiled_for(self, record: SourceRecord) -> bool:
        """Whether the log, if there is one, is laid out as this feed expected."""
        return record.log == self.source.reading.log

    def follow_definition(
        self, history: History, publishing: Publishing, before: Definition | None
    ) -> Ranges:
        """After a deployment: the times to read again. `before` is None if all are."""
        return NOTHING

    # A checkpoint

    @abstractmethod
    def poll(self, tx: Transaction, *, follow_clock: bool) -> AnyPoll:
        """It writes nothing."""

    def prepare(self, tx: Transaction, poll: AnyPoll) -> None:
        """A checkpoint will follow, once the poll's transaction has committed."""
        return

    @abstractmethod
    def changes(self, tx: Transaction, poll: AnyPoll, *, cautious: bool) -> Changes:
        """It moves the frontier. With `cautious` it gives no delta, as one may fail to merge."""

    def has_hints(self, tx: Transaction, poll: AnyPoll, hints: Collection[Hint]) -> bool:
        """In the poll's transaction, if the sweep has the time: is there work for `follow_hints`?"""
        return False

    def follow_hints(
        self, tx: Transaction, poll: AnyPoll, changes: Changes, hints: Collection[Hint]
    ) -> None:
        """After `changes`, if the sweep has the time: tell it where else to read."""
        return

    def applied(self, tx: Transaction, poll: AnyPoll, changes: Changes) -> None:
        """The changes are in the cells, and nothing has been sealed yet."""
        return

    def acknowledge(self, tx: Transaction, changes: Changes) -> None:
        """The checkpoint is about to commit. Nothing reads the source after this."""
        return

    def confirm(self, progress: Progress, changes: Changes) -> None:
        """The checkpoint that was acknowledged has committed."""
        return

    # Builds and sweeps

    @abstractmethod
    def begin_chunk(self, tx: Transaction) -> Snapshot | None:
        """None if the source is in no state to be read."""

    def end_chunk(self, tx: Transaction) -> None:
        return None

    @property
    def useless_hints(self) -> set[Hint]:
        return {Hint.SERIAL_KEY, Hint.ROW_VERSIONS}

    def has_purge_to_count(self, history: History) -> bool:
        return False

    def count_purge(self, tx: Transaction, history: History) -> None:
        """Tell the tally how many rows have gone from sealed buckets."""
        return

    def heap_pages(self, session: Session, times: Ranges) -> dict[int, int]:
        """The sizes of the tables that may hold rows of some times, by oid, the oldest first."""
        return {}

    def young_buckets(self, tx: Transaction, oid: int, pages: range) -> Ranges:
        """Those with a row in these pages that no scan or pass has seen."""
        return NOTHING

    # Commands

    @classmethod
    def waiting(
        cls, session: Session, definition: Definition, progress: Progress
    ) -> tuple[int | None, int]:
        """Since when changes other than new rows have waited, and how many."""
        return None, 0

    @classmethod
    def unapplied(
        cls,
        session: Session,
        definition: Definition,
        relation: Relation,
        databases: DatabasePair,
        history: History,
    ) -> Unapplied | None:
        """From the stored definition alone, as a search has it. None if they can't be located."""
        return None if cls.waiting(session, definition, history.progress)[1] else Unapplied()

    @classmethod
    def gauge(cls, plan: Plan) -> Gauge:
        return Gauge()

    def unread(self, record: Record, history: History) -> Pass | None:
        """The deltas that the next checkpoint will merge."""
        return None

    @classmethod
    def recall(cls, source: Source, layout: Layout) -> Source | None:
        """A table's source from what is stored alone, with the logs that `backlog` needs.

        None if they have yet to be attached for this config.
        """
        return source

    @abstractmethod
    def backlog(self) -> Backlog:
        """For a live view."""

    def erase(
        self, tx: Transaction, in_group: Callable[[GroupBy], list[Expr]]
    ) -> tuple[int, Ranges, list[str]]:
        """Forget a group's changes.

        Gives how many there were, buckets to rebuild for it, and who else has yet to read some.
        """
        return 0, NOTHING, []

    def fed_by(self, session: Session, parent_cells: str) -> Selection | None:
        """The cells that some of a parent's belong to, if their keys can tell."""
        return None

    def _check_fingerprint(self, fingerprint: str) -> None:
        if fingerprint != self.definition.layout.source.fingerprint:
            raise Outdated
