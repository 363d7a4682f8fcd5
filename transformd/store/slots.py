"""A semaphore that keeps little work going at once, and yet lets no slow work hold up the rest."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Slots:
    """Admits `size` holders, and then more while fewer than `spare` of the holders are recent.

    `patience` says for how many seconds a holder is recent, given how many holders there are.
    """

    def __init__(self, size: int, spare: int, patience: Callable[[int], float]) -> None:
        self._size, self._spare, self._patience = size, spare, patience
        self._taken_at: dict[object, float] = {}
        self._most, self._most_until = 0, 0.0
        self._first_in_line = threading.Lock()
        self._released = threading.Condition()

    @contextmanager
    def take(self) -> Iterator[None]:
        with self._first_in_line, self._released:
            while (seconds := self._seconds_until_free()) > 0:
                self._released.wait(seconds)
            self._taken_at[slot := object()] = time.monotonic()
        try:
            yield
        finally:
            with self._released:
                del self._taken_at[slot]
                self._released.notify()

    def shrink(self, seconds: float) -> bool:
        """For that long, admit only as many as hold a slot beside the caller. False if none does."""
        with self._released:
            if others := len(self._taken_at) - 1:
                self._most, self._most_until = others, time.monotonic() + seconds
            return bool(others)

    def _seconds_until_free(self) -> float:
        times = list(self._taken_at.values())
        if len(times) >= self._most and (seconds := self._most_until - time.monotonic()) > 0:
            return seconds
        if len(times) < self._size:
            return 0
        return times[-self._spare] + self._patience(len(times)) - time.monotonic()
