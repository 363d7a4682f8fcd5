"""The time that looking for changes may take."""

import time
from dataclasses import dataclass, field

_MOST_SAVED_SECONDS = 60.0


@dataclass
class Budget:
    """It is earned as a share of the time that passes.

    Urgent work need not wait while the sweep pays off a long step: it has an allowance, which
    grows at half the rate. It is charged to both, so that all together keep to the share.
    """

    share: float = 0.0
    _credit: float = 0.0
    _allowance_used: float = 0.0
    _since: float = field(default_factory=time.monotonic)

    @property
    def has_credit(self) -> bool:
        self._earn()
        return self._credit > 0

    @property
    def has_allowance(self) -> bool:
        self._earn()
        return self._allowance_used < self._most

    def spend(self, seconds: float, *, is_urgent: bool = False) -> None:
        self._credit -= seconds
        if is_urgent:
            self._allowance_used += seconds

    def exhaust(self) -> None:
        self._credit, self._allowance_used = (
            min(self._credit, 0),
            max(self._allowance_used, self._most),
        )

    @property
    def _most(self) -> float:
        return _MOST_SAVED_SECONDS * self.share

    def _earn(self) -> None:
        now = time.monotonic()
        earned, self._since = (now - self._since) * self.share, now
        self._credit = min(self._credit + earned, self._most)
        self._allowance_used = max(self._allowance_used - earned / 2, 0)
