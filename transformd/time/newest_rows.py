"""What the newest times in a column say of the clock that writes them."""

from dataclasses import dataclass

from transformd.time.instants import HOUR, MINUTE

MANY_ROWS = 10
"""Fewer rows than this in the future are strays, and say nothing of the clock."""
REACH = 27 * HOUR
"""No two zones are further apart."""
_FRESH, _SKEW = 15 * MINUTE, 2 * MINUTE


@dataclass(frozen=True)
class NewestRows:
    """The last `MANY_ROWS` times of those within `REACH` of the clock."""

    now: int
    times: list[int]

    def run_ahead(self, lead: int) -> bool:
        """Whether many rows are later than a clock that is `lead` ahead."""
        return sum(time > self.now + lead + _SKEW for time in self.times) >= MANY_ROWS

    def follow(self, lead: int, within: int = _FRESH) -> bool:
        """Whether they look just written by a clock that is `lead` ahead."""
        is_fresh = any(-within < time - self.now - lead <= _SKEW for time in self.times)
        return is_fresh and not self.run_ahead(lead)

    def have_come_since(self, before: "NewestRows | None") -> bool:
        """A time that has merely come within reach does not count, nor one that a delete laid bare."""
        if before is None:
            return True
        least = min(before.times) if len(before.times) == MANY_ROWS else before.now - REACH
        return any(least < time < before.now + REACH for time in {*self.times} - {*before.times})
