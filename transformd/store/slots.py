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

    def _seconds_until_free(self) -> float:
        times = list(self._taken_at.values())
        if len(times) < self._size:
            return 0
        return times[-self._spare] + self._patience(len(times)) - time.monotonic()
