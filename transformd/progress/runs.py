"""What each run did."""

import json
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["checkpoint", "build", "mend", "sweep", "failure"]


@dataclass
class Statistics:
    """The first names are Elasticsearch's."""

    documents_processed: int = 0
    documents_indexed: int = 0
    documents_deleted: int = 0
    pages_processed: int = 0
    search_time_in_ms: float = 0
    index_time_in_ms: float = 0
    search_failures: int = 0
    index_failures: int = 0
    buckets_merged: int = 0
    buckets_rebuilt: int = 0
    documents_swept: int = 0
    documents_too_late: int = 0
    values_malformed: int = 0
    buckets_kept: int = 0
    """Left as they were, because a rebuild came after their rows were purged."""

    def add(self, other: "Statistics") -> None:
        for name, amount in vars(other).items():
            setattr(self, name, round(getattr(self, name) + amount, 3))

    def to_json(self) -> str:
        return json.dumps({name: round(n, 3) for name, n in vars(self).items() if n})


@dataclass
class Run:
    kind: Kind
    checkpoint: int
    started_at: int
    duration_in_ms: float
    lower_bound: int | None = None
    upper_bound: int | None = None
    statistics: Statistics = field(default_factory=Statistics)
    error: str | None = None

    @property
    def processing_time_in_ms(self) -> float:
        """Spent neither reading nor writing."""
        spent = self.statistics.search_time_in_ms + self.statistics.index_time_in_ms
        return max(self.duration_in_ms - spent, 0)


@dataclass(frozen=True)
class Failures:
    """Among the runs that are kept. A failed transaction can't add to the totals."""

    of_reading: int = 0
    of_writing: int = 0
    in_a_row: int = 0
