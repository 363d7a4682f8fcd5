"""The sweep: one cursor over the unsealed buckets, which finds changes that no window did."""

import time
from dataclasses import dataclass, field
from typing import Any

from transformd.changes.feed import ChangeFeed
from transformd.compiler.selection import Selection
from transformd.engine.backfill.chunks import Chunker
from transformd.engine.storage.cells import CellWriter
from transformd.progress.parts import Progress, Sweep
from transformd.store.transactions import Transaction
from transformd.time.ranges import NOTHING, Ranges

_MOST_SAVED_SECONDS = 60.0


@dataclass
class Budget:
    """Time that the sweep may spend. It is earned as a share of the time that passes."""

    share: float
    _credit: float = 0.0
    _since: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        now = time.monotonic()
        earned = self._credit + (now - self._since) * self.share
        self._credit, self._since = min(earned, _MOST_SAVED_SECONDS * self.share), now
        return self._credit

    def spend(self, seconds: float) -> None:
        self._credit -= seconds


@dataclass
class Sweeper:
    budget: Budget = field(default_factory=lambda: Budget(0))
    chunker: Chunker = field(default_factory=Chunker)
    since: int | None = None
    """When set, a pass that began earlier does not count, and the sweep does not rest."""
    _is_reading: bool = False
    _now: int = 0

    def is_due(self, feed: ChangeFeed[Any], tx: Transaction, now: int) -> bool:
        progress, self._now, self._is_reading = tx.progress, now, False
        if progress.is_building:
            return False
        if self.since is not None:
            return self.goes_on(progress)
        self.budget.share = tx.definition.config.sweep_share
        if self.budget.seconds <= 0:
            return False
        return bool(progress.sweep.unswept) or not feed.can_rest(tx, now)

    def goes_on(self, progress: Progress) -> bool:
        """Whether to take the next step at once."""
        if self.since is not None:
            return self._is_too_old(progress) or bool(progress.sweep.unswept)
        return bool(progress.sweep.unswept) and self.budget.seconds > 0

    def needs_new_pass(self, progress: Progress) -> bool:
        return not progress.sweep.unswept or self._is_too_old(progress)

    def _is_too_old(self, progress: Progress) -> bool:
        """A pass that seems to begin in the future began before the clock was set back."""
        if self.since is None:
            return False
        self.since = min(self.since, self._now)
        return not self.since <= progress.sweep.started_at <= self._now

    def step(self, cells: CellWriter, new_pass: Sweep | None) -> Ranges:
        """Read the next buckets again, and give them."""
        began, history, progress = time.perf_counter(), cells.history, cells.tx.progress
        if new_pass and self.needs_new_pass(progress):
            progress.sweep.begin(new_pass)
        progress.sweep.skip(~history.live)
        if not progress.sweep.unswept:
            return NOTHING
        chunk = self.chunker.next(
            cells.source, cells.tx.source, progress.sweep.unswept, progress.frontier
        )
        self._is_reading = True
        for part in chunk.parts:
            cells.rebuild(Selection(part & history.live))
        cells.publish()
        statistics, swept = cells.statistics, Ranges.between(*chunk.buckets)
        statistics.documents_swept, statistics.documents_processed = (
            statistics.documents_processed,
            0,
        )
        progress.sweep.skip(swept)
        self.chunker.learn(chunk, statistics.documents_swept, time.perf_counter() - began)
        self._is_reading = False
        return swept

    def was_cut_off(self, seconds: float) -> bool:
        """After a checkpoint has timed out: whether that was in the sweep, which then pays for it."""
        if not self._is_reading:
            return False
        self._is_reading = False
        self.chunker.forget()
        self.budget.spend(seconds)
        return True
