"""A transform's progress, by concern. Anyone reads a part, and only its own methods change it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from transformd.progress.brake import Brake, Mark
from transformd.progress.runs import Run, Statistics
from transformd.progress.sweep import Sweep
from transformd.progress.tally import Tally
from transformd.progress.trails import SerialMark, Trails
from transformd.time.instants import EARLIEST, FOREVER
from transformd.time.newest_rows import NewestRows
from transformd.time.ranges import NOTHING, Range, Ranges

StoredCell = tuple[int, str, tuple[str | None, ...]]
"""Its bucket, its id in hex, and its keys."""

_LATEST_WEIGHT = 2 / 11  # in an exponential average, as Elasticsearch has it


@dataclass
class Window:
    """How far new rows have been read."""

    frontier: int = EARLIEST
    """Rows with an earlier sync time have been read."""
    frontier_moved_at: int = 0
    serial_mark: SerialMark | None = None
    newest_rows: NewestRows | None = None
    """As last seen, where they may show that the column is written by another clock."""

    def note(self, rows: NewestRows) -> None:
        self.newest_rows = rows

    def move(self, frontier: int, now: int) -> None:
        if frontier != self.frontier or not self.frontier_moved_at:
            self.frontier, self.frontier_moved_at = frontier, now

    def mark(self, mark: SerialMark | None) -> None:
        self.serial_mark = mark

    def restart(self) -> None:
        self.frontier, self.serial_mark = EARLIEST, None


@dataclass(frozen=True)
class InDoubt:
    """A window that was read while some writers, who may have skipped the log, were still open."""

    start: int
    end: int
    writers: list[int]
    buckets: Ranges = NOTHING
    cells: list[StoredCell] = field(default_factory=list)
    """With `buckets`, where the window's rows were then."""

    def without_cells(self, buckets_at: Callable[[set[int]], Ranges]) -> "InDoubt":
        """It names their whole buckets instead."""
        buckets = self.buckets | buckets_at({bucket for bucket, _, _ in self.cells})
        return InDoubt(self.start, self.end, self.writers, buckets)


@dataclass
class LogCursor:
    """How far the triggers' log has been read."""

    snapshot: str = "1:1:"
    """The last checkpoint's. A log entry is new if this does not see it."""
    log_limit: int = 0
    """Only for taking over a log of 0.2.0, which dropped the entries past this number."""
    beat: int = 0
    alarm: int = 0
    """What the capture's alarm said when all was last rebuilt. 0 until then."""
    in_doubt: Annotated[list[InDoubt], Field(alias="unsettled")] = field(default_factory=list)
    idle_writers: list[str] = field(default_factory=list)
    """Open transactions that had written nothing when we joined, and may yet run the older triggers."""

    def restart(self, snapshot: str = "1:1:", alarm: int = 0) -> None:
        self.snapshot, self.alarm, self.log_limit, self.beat = snapshot, alarm, 0, 0
        self.in_doubt, self.idle_writers = [], []

    def recover(self, alarm: int, idle_writers: list[str]) -> None:
        self.alarm, self.idle_writers = alarm, idle_writers

    def advance(self, snapshot: str, beat: int) -> None:
        self.snapshot, self.beat = snapshot, beat

    def doubt(self, windows: Iterable[InDoubt]) -> None:
        """From now on, just these are in doubt."""
        self.in_doubt = list(windows)

    def forget_cells(self, buckets_at: Callable[[set[int]], Ranges]) -> None:
        """So that it holds no keys or ids."""
        self.doubt(window.without_cells(buckets_at) for window in self.in_doubt)


@dataclass
class Lookups:
    """How far the looked-up tables have been followed."""

    logs: dict[int, LogCursor] = field(default_factory=dict)
    """With triggers, by the table's oid."""
    digests: dict[str, str] = field(default_factory=dict)
    """When polling, of each small table, by the lookup's name."""

    def follow(self, oids: Iterable[int]) -> None:
        self.logs = {oid: self.logs.get(oid, LogCursor()) for oid in oids}

    def record(self, digests: dict[str, str]) -> None:
        self.digests = digests


@dataclass
class Backfill:
    """The buckets that wait for a build."""

    pending: Ranges = NOTHING
    """Nothing merges into these until they are rebuilt."""
    extent: Range | None = None
    """The times of their first and last rows, if known."""
    forced: Ranges = NOTHING
    """Pending buckets to rebuild even if they are sealed or held."""
    is_built: bool = False
    """Whether the first build is done."""
    built_at: int = 0
    oldest_replaced: int | None = None
    """While a new definition is built: the first bucket of the result that readers still see."""
    oldest_rows: Mark | None = None
    """And the raw rows from there on, when the build began."""

    def request(self, buckets: Ranges) -> None:
        self.pending, self.extent = self.pending | buckets, None

    def force(self, buckets: Ranges, asked_for: Ranges) -> None:
        self.forced |= buckets
        if self.oldest_replaced is not None and self.oldest_replaced in asked_for:
            self.oldest_replaced = None

    def spare(self, buckets: Ranges) -> None:
        self.forced -= buckets

    def leave(self, pending: Ranges) -> None:
        """From now on, just these wait."""
        self.pending = pending
        self.forced &= pending

    def defer(self, pending: Ranges) -> None:
        """As `leave`, within a checkpoint that has yet to rebuild the other forced buckets."""
        self.pending = pending

    def measure(self, extent: Callable[[], Range | None]) -> None:
        self.extent = (self.extent or extent()) if self.pending else None

    def finish(self, now: int) -> None:
        self.is_built, self.built_at = True, now

    def replace_result(self, oldest: int | None) -> None:
        self.oldest_replaced, self.oldest_rows = oldest, None

    def note_oldest_rows(self, mark: Mark) -> None:
        self.oldest_rows = mark

    def restart(self) -> None:
        self.is_built, self.forced = False, NOTHING


@dataclass
class Sealing:
    """Which buckets no longer follow the source."""

    sealed_before: int = EARLIEST
    closed_before: int = EARLIEST
    """What `seal` has asked for."""
    checked_before: int = EARLIEST
    """When polling: older buckets have had their last check before sealing."""
    former_retention: tuple[int, int] | None = None
    """After a change to a longer age: before when buckets had aged unsealed, and the old age."""
    read_early: int = 0
    read_early_at: int = 0
    """The rows past the frontier that sealing has counted, and when it last did."""
    dropped_before: int = EARLIEST
    shut_at: int = 0
    """The clock when buckets were last sealed or dropped."""
    expiring_before: int = EARLIEST
    """In a chain: the parent wants to drop the cells of earlier buckets."""
    orphaned_before: int = EARLIEST
    """In a chain: the parent has dropped cells of earlier buckets, so they can't be rebuilt."""
    sealed_above: int = EARLIEST
    """In a chain: earlier buckets are sealed in an ancestor, and change only if it is forced to."""

    @property
    def shut_before(self) -> int:
        return max(self.sealed_before, self.dropped_before)

    @property
    def final_before(self) -> int:
        """`sealed_before` as users see it."""
        return max(self.sealed_before, self.sealed_above)

    def seal(self, before: int, now: int) -> None:
        self.shut_at = now if before > self.sealed_before else self.shut_at
        self.sealed_before = before
        if self.former_retention and self.former_retention[0] <= before:
            self.former_retention = None

    def close(self, before: int) -> None:
        self.closed_before = max(self.closed_before, before)

    def check(self, before: int) -> None:
        self.checked_before = max(self.checked_before, before)

    def drop(self, before: int, now: int) -> None:
        self.dropped_before, self.shut_at = before, now

    def lengthen_retention(self, aged_before: int, old_age: int) -> None:
        if aged_before > self.sealed_before:
            self.former_retention = self.former_retention or (aged_before, old_age)

    def follow_parent(
        self, *, expiring_before: int, orphaned_before: int, sealed_above: int
    ) -> None:
        if orphaned_before < self.orphaned_before:
            self.shut_at = FOREVER  # the parent has reopened buckets, so this may too
        self.expiring_before = expiring_before
        self.orphaned_before, self.sealed_above = orphaned_before, sealed_above
        self.sealed_before = max(self.sealed_before, orphaned_before)

    def count_early(self, rows: int, now: int) -> None:
        self.read_early, self.read_early_at = self.read_early + rows, now

    def meet_again(self, rows: int) -> int:
        """Of a window's rows in sealed buckets, gives how many were not counted early."""
        counted = min(rows, self.read_early)
        self.read_early -= counted
        return rows - counted

    def reach(self, frontier: int) -> None:
        if frontier > self.read_early_at:
            self.read_early = 0

    def reopen(self, start: int, now: int) -> None:
        self.shut_at = min(self.shut_at, now)
        self.sealed_before = min(self.sealed_before, start)
        self.dropped_before = min(self.dropped_before, start)
        self.checked_before = min(self.checked_before, start)

    def restart(self, closed_before: int) -> None:
        vars(self).update(vars(Sealing(closed_before=closed_before)))


@dataclass
class Freshness:
    """What readers may rely on."""

    verified_at: int | None = None
    complete_until: int | None = None

    def verify(self, at: int | None) -> None:
        self.verified_at = at

    def complete(self, until: int | None) -> None:
        self.complete_until = until


@dataclass
class Counters:
    checkpoint: int = 0
    checkpoint_at: int | None = None
    totals: Statistics = field(default_factory=Statistics)
    run_count: int = 0
    writing_run_count: int = 0
    processing_time_in_ms: float = 0
    averages: tuple[float, ...] = ()
    """Of a checkpoint's milliseconds, rows read and rows written, weighted towards the latest."""

    def count_checkpoint(self, now: int) -> None:
        self.checkpoint, self.checkpoint_at = self.checkpoint + 1, now

    def count_run(self, run: Run) -> None:
        self.totals.add(run.statistics)
        self.run_count += 1
        self.writing_run_count += run.statistics.documents_indexed > 0
        self.processing_time_in_ms += run.processing_time_in_ms
        if run.kind == "checkpoint":
            counts = run.statistics
            latest = (run.duration_in_ms, counts.documents_processed, counts.documents_indexed)
            pairs = zip(self.averages or latest, latest, strict=True)
            self.averages = tuple(
                round(old + _LATEST_WEIGHT * (new - old), 3) for old, new in pairs
            )


@dataclass(frozen=True)
class Progress:
    window: Window = field(default_factory=Window)
    log: LogCursor = field(default_factory=LogCursor)
    lookups: Lookups = field(default_factory=Lookups)
    backfill: Backfill = field(default_factory=Backfill)
    sealing: Sealing = field(default_factory=Sealing)
    sweep: Sweep = field(default_factory=Sweep)
    tally: Tally = field(default_factory=Tally)
    trails: Trails = field(default_factory=Trails)
    brake: Brake = field(default_factory=Brake)
    freshness: Freshness = field(default_factory=Freshness)
    counters: Counters = field(default_factory=Counters)

    @property
    def frontier(self) -> int:
        return self.window.frontier

    @property
    def pending(self) -> Ranges:
        return self.backfill.pending

    @property
    def is_building(self) -> bool:
        return bool(self.pending) or not self.backfill.is_built

    @property
    def unverified_since(self) -> int | None:
        """When polling: since when changes may be waiting that nothing has found."""
        if not (self.tally.read_at and self.backfill.is_built):
            return None
        if self.tally.counts is None:
            return self.freshness.verified_at
        doubts = (self.tally.doubted_since, self.sweep.doubted_since, self.sweep.suspects.since)
        return min(filter(None, doubts), default=None)

    def state(self, *, is_continuous: bool) -> str:
        """In Elasticsearch's words."""
        return "indexing" if self.is_building else "started" if is_continuous else "stopped"
