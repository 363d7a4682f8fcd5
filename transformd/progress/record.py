"""All that is stored of a transform and changes as it runs."""

from dataclasses import dataclass, field
from typing import Literal

from transformd.progress.parts import Progress
from transformd.progress.runs import Statistics
from transformd.time.instants import FOREVER
from transformd.time.ranges import Ranges


@dataclass(frozen=True)
class Issue:
    health: Literal["yellow", "red"]
    message: str
    """Says why, and what to do. It holds no value from the source."""
    expires_at: int = FOREVER


@dataclass(frozen=True)
class Built:
    """Pending buckets that a build has finished since the last checkpoint, at its own snapshot."""

    buckets: Ranges
    snapshot: str
    statistics: Statistics


@dataclass
class Record:
    revision: int = 0
    progress: Progress = field(default_factory=Progress)
    issues: dict[str, Issue] = field(default_factory=dict)
    built: list[Built] = field(default_factory=list)
    loaded_from: str = field(default="", compare=False, repr=False)
    """The progress as it was stored."""
    dest_file: int | None = None
    """The destination's `relfilenode` at that moment."""

    @property
    def built_statistics(self) -> Statistics:
        total = Statistics()
        for chunk in self.built:
            total.add(chunk.statistics)
        return total

    @property
    def built_buckets(self) -> Ranges:
        return Ranges.union(chunk.buckets for chunk in self.built)

    @property
    def unbuilt(self) -> Ranges:
        return self.progress.pending - self.built_buckets

    @property
    def share_built(self) -> float | None:
        """Roughly how much of the pending work is done, from 0 to 1, if that can be told."""
        if self.progress.backfill.extent is None:
            return None
        start, end = self.progress.backfill.extent
        return 1 - sum(b - a for a, b in self.unbuilt & Ranges.between(start, end)) / (end - start)
