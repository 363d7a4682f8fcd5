"""The signals that control the daemon."""

import signal
from contextlib import suppress
from queue import Empty, SimpleQueue

from transformd.errors import TransformdError


def require_unix() -> None:
    if not hasattr(signal, "SIGHUP"):
        raise TransformdError(
            "the daemon does not support Windows; run it under WSL, or in a Linux container"
        )


class Signals:
    """Queues signals from now on, so that one which comes during start-up is not fatal or lost."""

    def __init__(self, *, reloads: bool = True) -> None:
        require_unix()
        self.reloads = reloads
        self._received: SimpleQueue[int] = SimpleQueue()
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda n, _: self._received.put(n if reloads else signal.SIGTERM))

    def next(self, seconds: float) -> int | None:
        with suppress(Empty):
            return self._received.get(timeout=seconds)
        return None
