"""Going through several transforms, so that one's failure does not stop the others."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import psycopg

from transformd.cli.shared.terminal import complain
from transformd.config.files import ConfigFile, Fault
from transformd.errors import Invalid, Refused, TransformdError
from transformd.store.connections import Interrupted
from transformd.store.failures import explain


class FailureReport:
    """Prints each as it comes, and keeps the worst exit status."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.messages: list[str] = []
        self.status = 0
        for fault in faults:
            self._add(str(fault.error), 2)

    @contextmanager
    def of(self, file: ConfigFile) -> Iterator[None]:
        try:
            with file.locating_errors():
                yield
        except Interrupted:
            raise
        except (TransformdError, psycopg.Error) as error:
            self.add(file.config.id, error)

    def add(self, transform_id: str, error: Exception) -> None:
        if isinstance(error, Invalid):
            self._add(str(error), 1 if isinstance(error, Refused) else 2)
        else:
            self._add(f"{transform_id}: {explain(error)}", 1)

    def _add(self, message: str, status: int) -> None:
        complain(message)
        self.messages.append(message)
        self.status = max(self.status, status)
