"""The signals that control the daemon."""

import signal
from contextlib import suppress
from queue import Empty, SimpleQueue


class Signals:
    """Queues signals from now on, so that one which comes during start-up is not fatal or lost."""

    def __init__(self) -> None:
        self._received: SimpleQueue[int] = SimpleQueue()
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: self._received.put(number))

    def next(self, seconds: float) -> int | None:
        with suppress(Empty):
            return self._received.get(timeout=seconds)
        return None
