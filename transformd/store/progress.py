"""How far a transform has come. It commits with the data that it describes."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from transformd.compiler.statement import Statement
from transformd.store import runs
from transformd.store.connections import Session
from transformd.store.runs import Run, Statistics
from transformd.time.instants import EARLIEST, FOREVER, to_sql_text
from transformd.time.ranges import NOTHING, Range, Ranges

NotedCell = tuple[int, str, tuple[str | None, ...]]
"""Its bucket, its id in hex, and its keys."""


@dataclass
class Unsettled:
    """A window that was read while some writers, who may have skipped the log, were still open."""

    start: int
    end: int
    writers: list[int]
    buckets: Ranges = NOTHING
    cells: list[NotedCell] = field(default_factory=list)
    """With `buckets`, where the window's rows were then."""


@dataclass
class Activity:
    """The source's own counts of writes."""

    inserted: int
    """Less the rows that windows have read or are yet to reach."""
    changed: int


@dataclass
class Sweep:
    started_at: int = 0
    unswept: Ranges = NOTHING
    activity: Activity | None = None
    """When this pass began."""
    is_open: bool = False


@dataclass
class Brake:
    held: Ranges = NOTHING
    counted_before: int = FOREVER
    """Later rows came after the brake tripped, so they are not the held ones come back."""
    losses: list[tuple[int, int]] = field(default_factory=list)
    """When, and how many rows, for the oldest buckets that were emptied in the last day."""
    oldest_bucket: int = EARLIEST
    oldest_rows: int = 0
    """The most rows that the oldest bucket was seen to have."""


@dataclass
class Progress:
    checkpoint: int = 0
    checkpoint_at: int | None = None
    frontier: int = EARLIEST
    """Rows with an earlier sync time have been read."""
    frontier_moved_at: int = 0
    snapshot: str = "1:1:"
    """The last checkpoint's. A log entry is new if this does not see it."""
    log_limit: int = 0
    beat: int = 0
    pending: Ranges = NOTHING
    """Buckets to rebuild. Nothing merges into them until then."""
    extent: Range | None = None
    """While there are pending buckets: the times of their first and last rows, if known."""
    forced: Ranges = NOTHING
    """Pending buckets to rebuild even if they are sealed or held."""
    unsettled: list[Unsettled] = field(default_factory=list)
    is_built: bool = False
    """Whether the first build is done."""
    oldest_replaced: int | None = None
    """While a new definition is built: the first bucket of the result that readers still see."""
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
    orphaned_before: int = EARLIEST
    """In a chain: the parent has dropped cells of earlier buckets, so they can't be rebuilt."""
    sealed_above: int = EARLIEST
    """In a chain: earlier buckets are sealed in an ancestor, and change only if it is forced to."""
    built_at: int = 0
    verified_at: int | None = None
    complete_until: int | None = None
    window_rows: int = 0
    sweep: Sweep = field(default_factory=Sweep)
    brake: Brake = field(default_factory=Brake)
    totals: Statistics = field(default_factory=Statistics)
    run_count: int = 0


@dataclass(frozen=True)
class Issue:
    health: Literal["yellow", "red"]
    message: str
    """Says why, and what to do. It holds no value from the source."""
    expires_at: int = FOREVER


@dataclass(frozen=True)
class Built:
    """Pending buckets that a build has finished since the last checkpoint, at its own snapshot."""

    buckets: Range
    snapshot: str
    statistics: Statistics


@dataclass
class Record:
    """All that is stored of a transform and changes as it runs."""

    revision: int
    progress: Progress
    issues: dict[str, Issue]
    built: list[Built]

    @property
    def unbuilt(self) -> Ranges:
        return self.progress.pending - Ranges.of(part.buckets for part in self.built)

    @property
    def share_built(self) -> float | None:
        """Roughly how much of the pending work is done, from 0 to 1, if that can be told."""
        if self.progress.extent is None:
            return None
        start, end = self.progress.extent
        return 1 - sum(b - a for a, b in self.unbuilt & Ranges.between(start, end)) / (end - start)


_PROGRESS = TypeAdapter(Progress)
_LOAD = Statement.fixed(
    """
    SELECT d.revision, p.detail::text,
           ARRAY(SELECT ROW(kind, health, message, expires_at) FROM transformd.issues
                 WHERE transform = d.number AND expires_at > now()),
           ARRAY(SELECT ROW(lower(buckets), upper(buckets), snapshot, statistics)
                 FROM transformd.built WHERE transform = d.number)
    FROM transformd.definitions d JOIN transformd.progress p ON p.transform = d.number
    WHERE d.number = %(number)s::int
    """,
    pinned=True,
)
_SAVE = Statement.fixed(
    f"""
    WITH recorded AS ({runs.INSERT})
    INSERT INTO transformd.progress VALUES (%(number)s::int, %(state)s, %(complete_until)s::timestamptz,
        %(verified_at)s::timestamptz, %(sealed_before)s::timestamptz, %(detail)s::json)
    ON CONFLICT (transform) DO UPDATE
    SET (state, complete_until, verified_at, sealed_before, detail) = (excluded.state,
        excluded.complete_until, excluded.verified_at, excluded.sealed_before, excluded.detail)
    """,
    pinned=True,
)
_DETAILS = Statement.fixed(
    "SELECT detail::text FROM transformd.progress WHERE transform = ANY(%(numbers)s::int[])"
)
_RAISE = Statement.fixed("""
    INSERT INTO transformd.issues (transform, kind, health, message, expires_at)
    VALUES (%(number)s::int, %(kind)s, %(health)s, %(message)s, %(expires_at)s::timestamptz)
    ON CONFLICT (transform, kind) DO UPDATE
    SET health = excluded.health, message = excluded.message, expires_at = excluded.expires_at
""")
_CLEAR = Statement.fixed(
    "DELETE FROM transformd.issues WHERE transform = %(number)s::int AND kind = %(kind)s::text"
)
_CLAIM = Statement.fixed(
    """
    INSERT INTO transformd.built (transform, buckets, snapshot)
    VALUES (%(number)s::int, tstzrange(%(start)s::timestamptz, %(end)s::timestamptz), %(snapshot)s)
    ON CONFLICT DO NOTHING RETURNING true
    """,
    pinned=True,
)
_REPORT = Statement.fixed(
    """
    UPDATE transformd.built SET statistics = %(statistics)s::json
    WHERE transform = %(number)s::int AND buckets = tstzrange(%(start)s::timestamptz, %(end)s::timestamptz)
    """,
    pinned=True,
)
_CLEAR_BUILT = Statement.fixed(
    "DELETE FROM transformd.built WHERE transform = %(number)s::int", pinned=True
)


def load(session: Session, number: int) -> Record | None:
    rows = session.run(_LOAD, {"number": number})
    if not rows:
        return None
    revision, detail, issues, built = rows[0]
    return Record(
        revision,
        parse(detail),
        {kind: Issue(*rest) for kind, *rest in issues},
        [Built((start, end), seen, Statistics(**done)) for start, end, seen, done in built],
    )


def parse(detail: str) -> Progress:
    return _PROGRESS.validate_json(detail)


def serialize(progress: Progress) -> str:
    return _PROGRESS.dump_json(progress).decode()


def save(session: Session, number: int, progress: Progress, state: str, done: list[Run]) -> None:
    def text(instant: int | None) -> str | None:
        return None if instant is None or instant <= EARLIEST else to_sql_text(instant)

    for run in done:
        progress.totals.add(run.statistics)
    before, progress.run_count = progress.run_count, progress.run_count + len(done)
    published = {
        "state": state,
        "complete_until": text(progress.complete_until),
        "verified_at": text(progress.verified_at),
        "sealed_before": text(max(progress.sealed_before, progress.sealed_above)),
    }
    session.run(
        _SAVE, {**runs.parameters(number, done), **published, "detail": serialize(progress)}
    )
    if before // 50 != progress.run_count // 50:
        runs.prune(session, number)


def least_sealed(session: Session, numbers: list[int]) -> int:
    """Before which time all of some transforms are sealed."""
    rows = session.run(_DETAILS, {"numbers": "{" + ",".join(map(str, numbers)) + "}"})
    return min((parse(detail).sealed_before for (detail,) in rows), default=FOREVER)


def set_issue(session: Session, number: int, kind: str, issue: Issue | None) -> None:
    if issue is None:
        session.run(_CLEAR, {"number": number, "kind": kind})
    else:
        expiry = {"expires_at": to_sql_text(issue.expires_at)}
        session.run(_RAISE, {"number": number, "kind": kind, **vars(issue), **expiry})


def claim(session: Session, number: int, buckets: Range, snapshot: str) -> bool:
    """Reserve pending buckets for this transaction. False if a build has had some of them."""
    return bool(session.run(_CLAIM, {**_span(number, buckets), "snapshot": snapshot}))


def report(session: Session, number: int, buckets: Range, statistics: Statistics) -> None:
    session.run(_REPORT, {**_span(number, buckets), "statistics": statistics.to_json()})


def clear_built(session: Session, number: int) -> None:
    session.run(_CLEAR_BUILT, {"number": number})


def _span(number: int, buckets: Range) -> dict[str, str | int]:
    return {"number": number, "start": to_sql_text(buckets[0]), "end": to_sql_text(buckets[1])}
