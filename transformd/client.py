"""transformd from Python, for jobs and tests. It runs the same code as the commands."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import psycopg

from transformd.config import files
from transformd.daemon.once import Failed, run_all
from transformd.engine.commands.wait import wait
from transformd.engine.monitoring import status
from transformd.errors import Invalid, TransformdError
from transformd.search import search_transform
from transformd.store.connections import Databases
from transformd.store.failures import explain

Config = str | os.PathLike[str] | Mapping[str, Any]
"""A file, a folder of files, or what a file would hold."""


@dataclass(frozen=True)
class Status:
    id: str
    state: Literal["started", "indexing", "stopped", "failed"]
    health: Literal["green", "yellow", "red"]
    issues: list[str]
    """Each gives its cause and its cure."""
    lag_seconds: float | None
    complete_until: datetime | None
    verified_at: datetime | None
    sealed_before: datetime | None
    document: dict[str, Any]
    """All that `transformd status --json` gives for it."""


class Client(AbstractContextManager["Client"]):
    """Connections to one database, and to those that its configs name. Not for two threads at once.

    A bad config or call raises `Invalid`, and any other failure `TransformdError`.
    """

    def __init__(self, url: str | None = None) -> None:
        self._databases = Databases(url or os.environ.get("TRANSFORMD_DATABASE_URL", ""))

    def run(self, *configs: Config | Iterable[Config]) -> None:
        """Do all the work that is due, as `run --once` does. If one fails, the others still run."""
        loaded = files.read(list(_flat(configs)))
        if not (loaded.files or loaded.faults):
            raise Invalid("there is nothing to run; give a file, a folder, or a config as a dict")
        errors: list[Exception] = [fault.error for fault in loaded.faults]
        with self._explained():
            for result in run_all(self._databases, loaded):
                if isinstance(result, Failed):
                    errors.append(_named(result.id, result.error))
                elif result.failure:
                    errors.append(TransformdError(f"{result.config.id}: {result.failure.message}"))
        for error in errors[1:]:
            errors[0].add_note(f"also: {error}")
        if errors:
            raise errors[0]

    def wait(self, *ids: str, timeout: float | None = 300) -> None:
        """Return once all that was committed before is in the destinations, as `wait` does.

        It raises after `timeout` seconds, and at once if a transform is stopped or red.
        """
        if not ids or (timeout or 0) < 0:
            raise Invalid("give at least one id, and a timeout of no less than 0 seconds")
        with self._explained():
            wait(self._databases, ids, timeout or 0)

    def status(self, transform_id: str) -> Status:
        with self._explained():
            (found,) = status.read(self._databases, transform_id)
        document = found.document()
        times = {
            name: document[name] and datetime.fromisoformat(document[name])
            for name in ("complete_until", "verified_at", "sealed_before")
        }
        return Status(
            id=found.id,
            state=document["state"],
            health=document["health"]["status"],
            issues=[issue.message for issue in found.issues.values()],
            lag_seconds=document["lag_seconds"],
            document=document,
            **times,
        )

    def search(
        self, transform_id: str, body: Mapping[str, Any], *, timeout: float | None = 300
    ) -> dict[str, Any]:
        """Elasticsearch's response to a search body, from the transform's rollup."""
        with self._explained():
            return search_transform(
                self._databases, transform_id, dict(body), timeout=timeout or 0, base=Path()
            )

    def close(self) -> None:
        self._databases.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:  # whose own text may hold a value from the source
            raise TransformdError(explain(error)) from None


def _flat(configs: Iterable[Config | Iterable[Config]]) -> Iterator[Path | Mapping[str, Any]]:
    for config in configs:
        if isinstance(config, Mapping):
            yield config
        elif isinstance(config, str | os.PathLike):
            yield Path(config)
        else:
            yield from _flat(config)


def _named(transform_id: str, error: Exception) -> Exception:
    is_located = isinstance(error, Invalid)
    return error if is_located else TransformdError(f"{transform_id}: {explain(error)}")
