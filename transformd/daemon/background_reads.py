"""Reads from a database that a caller waits for only briefly, as the database may be silent."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from weakref import WeakValueDictionary

from transformd.daemon import logs


class BackgroundRead(threading.Thread):
    def __init__(self, action: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self.began, self._action = time.monotonic(), action

    def run(self) -> None:
        try:
            self._action()
        except Exception as error:
            logs.failed(error)


class BackgroundReads:
    """At most one runs for each key, so threads and connections can't pile up."""

    def __init__(self) -> None:
        self._reads = WeakValueDictionary[Hashable, BackgroundRead]()
        self._lock = threading.Lock()

    def seconds_running(self, key: Hashable) -> float:
        read = self._reads.get(key)
        return time.monotonic() - read.began if read and read.is_alive() else 0

    def start(self, key: Hashable, action: Callable[[], None]) -> BackgroundRead:
        with self._lock:
            if not ((read := self._reads.get(key)) and read.is_alive()):
                self._reads[key] = read = BackgroundRead(action)
                read.start()
            return read


def wait_for(reads: Iterable[BackgroundRead], seconds: float) -> None:
    """Until each has ended, or has run for that long."""
    for read in reads:
        read.join(max(read.began + seconds - time.monotonic(), 0))
