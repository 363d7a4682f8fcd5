"""How far polling has followed each place at which new row versions turn up."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

_MOST_OPEN = 8

Position = TypeVar("Position")


class Transactions(NamedTuple):
    """Those that a snapshot does not see: all from `next` on, and the `open` ones."""

    next: int
    open: list[int]

    @classmethod
    def of(cls, snapshot: str) -> "Transactions":
        oldest, following, listed = snapshot.split(":")
        # A replica lists none, but it does give the oldest.
        unseen = {int(oldest), *map(int, filter(None, listed.split(",")))} - {int(following)}
        return cls(int(following), sorted(unseen))


@dataclass(frozen=True)
class Trail(Generic[Position]):
    """Where the rows will lie that have yet to commit, such as from which page of a table on."""

    steps: list[tuple[int, Position]]
    """A transaction, and from where on it writes. The last stands for all that are to come."""
    activity: int = 0
    """A figure that changes with the place."""

    def start(self, now: Transactions) -> tuple[int, Position]:
        """The first transaction that may have committed since, and where to look for its rows."""
        return next((step for step in self.steps if step[0] not in now.open), self.steps[-1])

    def moved_to(self, position: Position, now: Transactions, activity: int) -> "Trail[Position]":
        """A long transaction keeps its place, so that its rows are found when it ends."""

        def place_of(xid: int) -> Position:
            return next((at for each, at in self.steps[::-1] if each <= xid), self.steps[0][1])

        held = [(xid, place_of(xid)) for xid in now.open[:_MOST_OPEN]]
        return Trail([*held, (now.next, position)], activity)


@dataclass
class Trails:
    pages: dict[int, Trail[int]] = field(default_factory=dict)
    """The heap's end, by table or partition."""
    keys: dict[str, Trail[str]] = field(default_factory=dict)
    """The greatest values of indexed columns, by name."""
    wants_index: bool = False
    """Whether one on a column such as `updated_at` would add to them."""
    snapshot: str | None = None
    """Of the last checkpoint that read new rows."""
    cleared_before: int | None = None
    """What older transactions wrote has been found, wherever it lies."""

    @property
    def oldest_unseen(self) -> int | None:
        """The oldest transaction that `snapshot` does not see."""
        return int(self.snapshot.partition(":")[0]) if self.snapshot else None

    def clear(self, before: int | None) -> None:
        self.cleared_before = before or self.cleared_before

    def follow(
        self, pages: dict[int, Trail[int]], keys: dict[str, Trail[str]], *, wants_index: bool
    ) -> None:
        self.pages, self.keys, self.wants_index = pages, keys, wants_index

    def restart(self) -> None:
        vars(self).update(vars(Trails()))

    def cover(self, pages: dict[int, Trail[int]], keys: dict[str, Trail[str]]) -> bool:
        return pages.keys() <= self.pages.keys() and keys.keys() <= self.keys.keys()

    def note(self, snapshot: str) -> None:
        self.snapshot = snapshot
        self.cleared_before = self.cleared_before or self.oldest_unseen


@dataclass(frozen=True)
class SerialMark:
    """When polling by another field than the bucket's: which rows a serial key proves new."""

    column: str
    last: int
    """No cell counts a row with a greater key."""
    ahead: str
    """A digest of the rows past the frontier. While it holds, none of them has changed."""
    changed_until: int
    """Windows up to here may hold rows that are not new, or that no cell counts yet."""
