"""Which definition of a transform runs: the one in its file, or else the last one that worked."""

import time
from contextlib import AbstractContextManager, nullcontext, suppress

import psycopg

from transformd.config.files import ConfigFile
from transformd.config.models import TransformConfig
from transformd.daemon import logs
from transformd.engine import preparation, status
from transformd.engine.transform import Transform
from transformd.errors import Invalid, NotFound, TransformdError
from transformd.store.connections import Databases, Interrupted
from transformd.store.definitions import Definition, without_secrets
from transformd.store.failures import explain
from transformd.store.progress import Issue

_RETRY_SECONDS = 2.0


class Assignment:
    """What one reading of the files says of one transform. Not for two threads at once."""

    def __init__(self, databases: Databases, name: str, given: ConfigFile | Invalid) -> None:
        self.id, self.given = name, given
        self.file = given if isinstance(given, ConfigFile) else None
        self.issue: Issue | None = None
        """Set while an older definition runs in place of the file's."""
        self.is_applied = False
        self._databases = databases
        self._candidate = self.file and Transform(databases, self.file.config)
        self._running: Transform | None = None
        self._tried_at = float("-inf")

    def transform(self, earlier: Transform | None) -> Transform:
        """`earlier` is what ran before the reload. The file is tried until it applies."""
        is_resting = self._running and time.monotonic() - self._tried_at < _RETRY_SECONDS
        if self._running and (self.is_applied or is_resting):
            return self._running
        try:
            self._running, self.is_applied = self._apply(), True
            self._report(None)
        except Interrupted:
            raise
        except Exception as error:
            self._running = self._fall_back(self._running or earlier, error)
        finally:
            self._tried_at = time.monotonic()
        return self._running

    def keep_for(self, given: ConfigFile | Invalid, stored: Definition) -> bool:
        """Whether a reload has left nothing to apply, though the file's lines may have moved."""
        if not (self.is_applied and self.file and isinstance(given, ConfigFile)):
            return False
        is_stored = without_secrets(given.config) == stored.config.written() and not stored.refused
        if is_same := (given.config.written() == self.file.config.written() and is_stored):
            self.given = self.file = given
        return is_same

    def withdraw(self) -> None:
        """The file is gone, and so is any fault in it."""
        if self.issue:
            self._report(None)

    def locating_errors(self) -> AbstractContextManager[None]:
        return self.file.locating_errors() if self.file and not self.issue else nullcontext()

    def _apply(self) -> Transform:
        if isinstance(self.given, Invalid):
            raise self.given.with_traceback(None)
        assert self._candidate
        with self.given.locating_errors():
            self._candidate.with_job(lambda job: None)
        return self._candidate

    def _fall_back(self, earlier: Transform | None, error: Exception) -> Transform:
        stored = self._stored_config()
        if stored is None:
            # With nothing stored, "not found" can only be of something that the config names.
            raise Invalid(str(error)) if isinstance(error, NotFound) else error
        if self.file and self._candidate and without_secrets(self.file.config) == stored.written():
            # The file is not at fault, so the engine's own record of the failure will do.
            self.is_applied = True
            self._report(None)
            return self._candidate
        self._running = earlier or Transform(self._databases, stored)
        message = f"{explain(error)} (until then, the last definition that worked keeps running)"
        self._report(Issue("yellow", message))
        return self._running

    def _stored_config(self) -> TransformConfig | None:
        if self.file:
            found = preparation.find(self._databases.at(self.file.config.dest.url), self.id)
            return found.config if found else None
        try:
            return preparation.locate(self._databases, self.id)[1].config
        except NotFound:
            return None

    def _report(self, issue: Issue | None) -> None:
        """Also in the database, for `status` and the view."""
        if issue and issue != self.issue:
            logs.warn(issue.message, transform=self.id)
        if issue is None or issue != self.issue:
            with suppress(psycopg.Error, TransformdError):
                config = self.file.config if self.file else self._stored_config()
                database = self._databases.at(config.dest.url if config else None)
                status.set_issue(database, self.id, "file", issue)
        self.issue = issue
