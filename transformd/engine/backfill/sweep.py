"""The sweep: one cursor over the unsealed buckets, which finds changes that no window did."""

from dataclasses import dataclass, field

from transformd.changes.polling import counters
from transformd.changes.polling.counters import Budget
from transformd.engine.backfill.chunks import Chunk, Chunker
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.progress.history import History
from transformd.store.progress import Progress, Sweep
from transformd.time.ranges import Ranges


@dataclass
class Sweeper:
    budget: Budget = field(default_factory=lambda: Budget(0))
    chunker: Chunker = field(default_factory=Chunker)
    since: int | None = None
    """When set, a pass that began earlier does not count, and the sweep does not rest."""
    _chunk: Chunk | None = None
    """The one being read."""
    _now: int = 0

    def is_due(self, compiled: CompiledTransform, turn: Transaction, now: int) -> bool:
        progress, self._now, self._chunk = turn.record.progress, now, None
        if progress.pending or not progress.is_built:
            return False
        if self.since is not None:
            return self.goes_on(progress)
        self.budget.share = compiled.config.sweep_share
        if self.budget.seconds <= 0:
            return False
        return bool(progress.sweep.unswept) or not counters.can_rest(
            turn.source, compiled.source, progress, now
        )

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

    def next(
        self,
        compiled: CompiledTransform,
        turn: Transaction,
        history: History,
        new_pass: Sweep | None,
    ) -> list[Ranges]:
        """The buckets to read next."""
        progress = history.progress
        if new_pass and self.needs_new_pass(progress):
            progress.sweep = new_pass
        progress.sweep.unswept &= history.live
        if not progress.sweep.unswept:
            return []
        self._chunk = self.chunker.next(
            compiled, turn.source, progress.sweep.unswept, progress.frontier
        )
        return self._chunk.parts

    def learn(self, rows: int, seconds: float) -> None:
        assert self._chunk
        self.chunker.learn(self._chunk, rows, seconds)
        self._chunk = None

    def was_cut_off(self, seconds: float) -> bool:
        """After a checkpoint has timed out: whether that was in the sweep, which then pays for it."""
        if self._chunk is None:
            return False
        self._chunk = None
        self.chunker.forget()
        self.budget.spend(seconds)
        return True
