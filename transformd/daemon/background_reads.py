"""Reads from a database that a caller waits for only briefly, as the database may be silent."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

from transformd.daemon import logs


@dataclass
class Errand:
    began: float = field(default_factory=time.monotonic)
    done: threading.Event = field(default_factory=threading.Event)

    @property
    def seconds(self) -> float:
        """For which it has been out. Zero once it is back."""
        return 0 if self.done.is_set() else time.monotonic() - self.began


class Errands:
    """At most one is out for each key, so threads and connections can't pile up."""

    def __init__(self) -> None:
        self._out: dict[Hashable, Errand] = {}
        self._lock = threading.Lock()

    def seconds_out(self, key: Hashable) -> float:
        return errand.seconds if (errand := self._out.get(key)) else 0

    def send(self, key: Hashable, action: Callable[[], None]) -> Errand:
        with self._lock:
            if key not in self._out:
                self._out[key] = Errand()
                threading.Thread(target=self._run, args=(key, action), daemon=True).start()
            return self._out[key]

    def _run(self, key: Hashable, action: Callable[[], None]) -> None:
        try:
            action()
        except Exception as error:
            logs.failed(error)
        finally:
            with self._lock:
                self._out.pop(key).done.set()


def wait_for(errands: Iterable[Errand], seconds: float) -> None:
    """Until each is back, or has been out for that long."""
    for errand in errands:
        errand.done.wait(max(errand.began + seconds - time.monotonic(), 0))
