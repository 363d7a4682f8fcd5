"""Which definition of a transform runs: the one in its file, or else the last one that worked."""

import time
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import psycopg

from transformd.changes import upstream
from transformd.config.files import ConfigFile
from transformd.config.models import TransformConfig
from transformd.daemon import logs
from transformd.engine.deploy import deployment
from transformd.engine.monitoring import status
from transformd.engine.monitoring.stored_statuses import StoredStatus
from transformd.engine.transform import Transform
from transformd.errors import Invalid, NotFound, TransformdError
from transformd.progress.record import Issue
from transformd.store.connections import Database, Databases, Interrupted
from transformd.store.definitions import Definition, differ, without_secrets
from transformd.store.failures import explain
from transformd.store.urls import without_password

_RETRY_SECONDS = 2.0


class Assignment:
    """What one reading of the files says of one transform. Not for two threads at once."""

    def __init__(self, databases: Databases, name: str, given: ConfigFile | Invalid) -> None:
        self.id, self.given = name, given
        self.file = given if isinstance(given, ConfigFile) else None
        self.issue: Issue | None = None
        """Set while an older definition runs in place of the file's."""
        self.older_database: Database | None = None
        """Where that one is kept, which need not be the file's `dest.url`."""
        self.is_applied = False
        self._databases = databases
        self._candidate = self.file and Transform(databases, self.file.config)
        self._running: Transform | None = None
        self._stored: dict[str, Any] = {}
        self._rests_until = float("-inf")

    def transform(self, earlier: Transform | None) -> Transform:
        """`earlier` is what ran before the reload. The file is tried until it applies."""
        began = time.monotonic()
        if self._running and (self.is_applied or began < self._rests_until):
            return self._running
        try:
            self._running, self.is_applied = self._apply(), True
            self._report(self._running.compiled().databases.dest, None)
        except Interrupted:
            raise
        except Exception as error:
            self._running = self._fall_back(self._running or earlier, error)
        finally:
            # A try that waits for a silent server must leave the older definition most of the time.
            ended = time.monotonic()
            self._rests_until = ended + min(_RETRY_SECONDS + 5 * (ended - began), 60)
        return self._running

    def keep_for(self, given: ConfigFile | Invalid, entry: StoredStatus) -> bool:
        """Whether a reload has left nothing to apply, though the file's lines may have moved."""
        if not (self.is_applied and self.file and isinstance(given, ConfigFile)):
            return False
        stored = entry.definition
        if "file" in entry.record.issues:  # another daemon's, which may be long gone
            return False
        is_stored = (
            _as_stored(given.config, stored) == stored.config.written() and not stored.refused
        )
        if is_same := (given.config.written() == self.file.config.written() and is_stored):
            self.given = self.file = given
        return is_same

    def compare_with(self, stored: Definition) -> None:
        """Say so if another process has put its own config in place of the file's."""
        if not (self.is_applied and self.file):
            return
        earlier, self._stored = self._stored, without_secrets(stored.refused or stored.config)
        if self._stored not in (earlier, _as_stored(self.file.config, stored)):
            logs.warn(
                f"another process has applied a config that differs from {self.file.path}, and that "
                "one runs now; update the file, or reload to go back to it",
                transform=self.id,
            )

    def withdraw(self) -> None:
        """The file is gone, and so is any fault in it."""
        if self.older_database:
            self._report(self.older_database, None)

    def locating_errors(self) -> AbstractContextManager[None]:
        return self.file.locating_errors() if self.file and not self.issue else nullcontext()

    def _apply(self) -> Transform:
        if isinstance(self.given, Invalid):
            raise self.given.with_traceback(None)
        assert self._candidate
        with self.given.locating_errors():
            self._candidate.with_compiled(lambda _: None)
        return self._candidate

    def _fall_back(self, earlier: Transform | None, error: Exception) -> Transform:
        found = last_good(self._databases, self.id, self.file)
        if found is None:
            # With nothing stored, "not found" can only be of something that the config names.
            raise Invalid(str(error)) if isinstance(error, NotFound) else error
        database, stored = found
        if self.file and self._candidate and not differ(self.file.config, stored):
            # The file is not at fault, so the engine's own record of the failure will do.
            self.is_applied = True
            self._report(database, None)
            return self._candidate
        self._running = earlier or Transform(self._databases, stored)
        self._report(database, not_applied(error))
        return self._running

    def _report(self, database: Database, issue: Issue | None) -> None:
        """Also in the running definition's database, for `status` and the view."""
        if issue and issue != self.issue:
            logs.warn(issue.message, transform=self.id)
        if issue is None or issue != self.issue:
            with suppress(psycopg.Error, TransformdError):
                status.set_issue(database, self.id, "file", issue)
        self.issue, self.older_database = issue, database if issue else None


def not_applied(error: Exception) -> Issue:
    message = f"{explain(error)} (until then, the last definition that worked keeps running)"
    return Issue("yellow", message)


def last_good(
    databases: Databases, name: str, file: ConfigFile | None
) -> tuple[Database, TransformConfig] | None:
    """The stored config and where it is kept. It has no password, but the file may have the source's."""
    if (found := _find_stored(databases, name, file)) is None:
        return None
    stored, url = found[1].config, file.config.source.url if file else None
    if url and without_password(url) == stored.source.url:
        stored = stored.with_source(url=url)
    return found[0], stored


def _find_stored(
    databases: Databases, name: str, file: ConfigFile | None
) -> tuple[Database, Definition] | None:
    """At the file's `dest.url`, or else where it was kept before that changed."""
    with suppress(psycopg.Error, TransformdError):
        database = databases.at(file.config.dest.url if file else None)
        # Asking again of one that has just refused would only double the wait.
        if database.pool.could_connect and (found := deployment.find(database, name)):
            return database, found
    # With a file, its own error says more than that of a database which it has left.
    with suppress(*(psycopg.Error, TransformdError) if file else (NotFound,)):
        return deployment.locate(databases, name)
    return None


def _as_stored(config: TransformConfig, stored: Definition) -> object:
    return without_secrets(upstream.completed(config) if stored.layout.follows else config)
