"""When the daemon tells a database that its transforms are still being polled."""

import threading
import time
from collections.abc import Collection
from contextlib import suppress

import psycopg

from transformd.daemon.runner import Runner
from transformd.engine.monitoring.status import patience
from transformd.engine.monitoring.stored_statuses import StoredStatuses
from transformd.errors import TransformdError
from transformd.store import heartbeat
from transformd.store.heartbeat import Sign
from transformd.time.instants import MINUTE, SECOND

_INTERVAL = MINUTE


class Heartbeat:
    """For the transforms that one database keeps."""

    def __init__(self, stored: StoredStatuses) -> None:
        self._stored, self._began = stored, time.monotonic()
        self._sent_at = 0
        """By the database's clock, which is the one that the view goes by."""
        self._told: dict[str, float] = {}
        """For each runner, the last sign of life that was sent."""
        self._lock = threading.Lock()

    def is_due(self, runners: Collection[Runner]) -> bool:
        """After a minute with any poll, and sooner only where the view would be wrong meanwhile."""
        now, signs = self._stored.now, self._stored.signs
        is_time = not 0 <= now - self._sent_at < _INTERVAL
        for runner in runners:
            if (sign := signs.get(runner.id)) is None:
                if self.sign_of(runner):
                    return True
            elif (is_time or sign.overdue_at < now + _INTERVAL // 2) and self._has_news(runner):
                return True
        return False

    def send(self, runners: Collection[Runner]) -> None:
        """A failure needs no report: the polls meet the same, or else the view turns yellow."""
        with self._lock, suppress(psycopg.Error, TransformdError):
            if not self.is_due(runners):
                return
            # Those that wait for their first poll go along, so that a start costs one write.
            has_news = any(map(self._has_news, runners))
            news = {
                runner.id: self._alive_at(runner)
                for runner in runners
                if self._has_news(runner) or (has_news and runner.id not in self._told)
            }
            lazily = "SET LOCAL synchronous_commit = off"
            with self._stored.database.transaction(lazily, timeout=5) as session:
                self._stored.read_signs(session)
                signs = {runner.id: sign for runner in runners if (sign := self.sign_of(runner))}
                newer = {name: sign for name, sign in signs.items() if name in news}
                written = heartbeat.write(session, newer, first=signs)
            self._stored.signs, self._sent_at = written, self._stored.now
            self._told |= news

    def sign_of(self, runner: Runner) -> Sign | None:
        """None for a batch, and for a transform that is not stored yet."""
        entry = self._stored.entries.get(runner.id)
        config = runner.config or (entry and entry.definition.config)
        if not (config and config.is_continuous):
            return None
        alive_at = self._stored.now - round((time.monotonic() - self._alive_at(runner)) * SECOND)
        overdue_at = alive_at + round(runner.rest * SECOND) + patience(config) + _INTERVAL
        return Sign(overdue_at, runner.verified_at)

    def _has_news(self, runner: Runner) -> bool:
        """A daemon that keeps restarting before any poll gets through is as good as dead."""
        counts = runner.stepped_at or time.monotonic() - self._began > _INTERVAL / SECOND
        is_told = self._alive_at(runner) == self._told.get(runner.id)
        return bool(counts and not is_told and self.sign_of(runner))

    def _alive_at(self, runner: Runner) -> float:
        """One step of a build may take as long as its statement does."""
        entry = self._stored.entries.get(runner.id)
        if entry and entry.record.progress.is_building and not runner.failure:
            return time.monotonic()
        return runner.stepped_at or runner.created_at
