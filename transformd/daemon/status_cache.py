"""What the daemon knows of every transform. It asks the databases, but answers without them."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

import psycopg

from transformd.daemon.background_reads import BackgroundRead, BackgroundReads, wait_for
from transformd.daemon.heartbeat import Heartbeat
from transformd.daemon.runner import Runner
from transformd.engine.monitoring import status
from transformd.engine.monitoring.status import Status
from transformd.engine.monitoring.stored_statuses import StoredStatus, StoredStatuses
from transformd.errors import Invalid, TransformdError, not_found
from transformd.progress.record import Issue
from transformd.progress.runs import Run
from transformd.store import runs
from transformd.store.connections import Database, Databases
from transformd.store.failures import issue_for
from transformd.time.instants import SECOND

_FEW = 10
_BRIEF_SECONDS = 0.01
_FAIR_SECONDS = 0.2
_PATIENT_SECONDS = 1.0
_SILENT_SECONDS = 5.0
_SILENT = Issue("red", "the database gives no answer; check the server and network")
_READ_ONLY = (
    "the database is read-only; give the primary's address, and a role without "
    "default_transaction_read_only"
)
_GONE = "its file is gone, so it has stopped and keeps its data; restore the file and reload"
_MOST_CACHED_RUNS = 10_000


class StatusCache:
    def __init__(self, databases: Databases, runners: Callable[[], Mapping[str, Runner]]) -> None:
        self._databases, self._runners = databases, runners
        self._home = StoredStatuses(databases.default)
        self._stored = {databases.default: self._home}
        self._troubles: dict[StoredStatuses, Issue | None] = {}
        self._misses: Counter[StoredStatuses] = Counter()
        self._heartbeats: dict[StoredStatuses, Heartbeat] = {}
        self._reads = BackgroundReads()
        self._rests_until: dict[str, float] = {}
        self._runs: dict[str, list[Run]] = {}

    @property
    def trouble(self) -> Issue | None:
        """What keeps the daemon from its own database."""
        return self._trouble_with(self._home)

    @property
    def has_read(self) -> bool:
        return self._home.read_at > 0

    def read(self, seconds: float = 0.0) -> None:
        """Have the stored state read again, and wait for that a while."""
        places = {self._home, *self._places().values()}
        wait_for([self._reads.start(one, partial(self._read, one)) for one in places], seconds)

    def read_anew(self) -> None:
        """After a change of our own, which a read that is already out would miss."""
        for _ in range(2):
            self.read(_PATIENT_SECONDS)

    def send_heartbeats(self) -> None:
        """To each database where one is due, without waiting."""
        for stored, runners in self._runners_by_place().items():
            if (heartbeat := self._heartbeat(stored)).is_due(runners):
                self._reads.start(heartbeat, partial(heartbeat.send, runners))

    def announce(self, name: str) -> None:
        """At once, so that a daemon is missed however soon it dies."""
        if (stored := self._places().get(name)) and name not in stored.signs:
            self._heartbeat(stored).send(self._runners_by_place()[stored])

    def entries(self) -> dict[str, StoredStatus]:
        places = self._places().items()
        return {name: entry for name, stored in places if (entry := stored.entries.get(name))}

    def out_of_reach(self) -> dict[str, float | None]:
        """By id, the seconds since its stored state was last read, if it ever was."""
        return {
            name: time.monotonic() - stored.read_at if stored.read_at else None
            for name, stored in self._places().items()
            if self._trouble_with(stored)
        }

    def statuses(self, only: str | None = None) -> list[Status]:
        runners = self._runners()
        # A build keeps the server busy, and an answer that is a moment old beats a late one.
        is_building = any(runner.is_building and runner.is_busy for runner in runners.values())
        self.read(_BRIEF_SECONDS if is_building else _FAIR_SECONDS)
        is_hurried = is_building or (only is None and len(runners) > _FEW)
        wait_for(self._measure_lags(only), _BRIEF_SECONDS if is_hurried else _FAIR_SECONDS)
        places = self._places()
        known = {
            name: self._status(name, stored, runners.get(name))
            for name, stored in sorted(places.items())
            if name in stored.entries
            or (not runners[name].is_retired if name in runners else self._trouble_with(stored))
        }
        if only is not None and only not in known:
            raise not_found(only, known)
        return [one for one in status.with_inherited_lag(known) if only in (None, one.id)]

    def find(self, name: str) -> tuple[Database, StoredStatus | None]:
        """Where a transform is kept, and what is stored of it. Raises if there is no such one."""
        if name not in self.entries():
            self.statuses(name)
        stored = self._places().get(name, self._home)
        return stored.database, stored.entries.get(name)

    def runs(self, name: str, limit: int) -> list[Run]:
        """Newest first. The last that were read, if the database does not answer."""
        database, entry = self.find(name)
        if entry and not self._trouble_with(self._stored[database]):
            read = partial(self._read_runs, database, entry, limit)
            wait_for([self._reads.start(("runs", name, limit), read)], _PATIENT_SECONDS / 2)
        return self._runs.get(name, [])[:limit]

    def _places(self) -> dict[str, StoredStatuses]:
        """Where each transform is kept."""
        urls: dict[str, str | None] = {**dict.fromkeys(self._home.entries), **self._home.remotes}
        older: dict[str, StoredStatuses] = {}
        for name, runner in self._runners().items():
            file = runner.assignment.file
            if database := runner.assignment.older_database:
                older[name] = self._stored_of(database)
            else:
                urls[name] = file.config.dest.url if file else urls.get(name)
        places = {url: self._stored_at(url) for url in set(urls.values())}
        return {name: places[url] for name, url in urls.items()} | older

    def _runners_by_place(self) -> dict[StoredStatuses, list[Runner]]:
        by_place, runners = defaultdict(list), self._runners()
        for name, stored in self._places().items():
            if name in runners and not runners[name].is_retired:
                by_place[stored].append(runners[name])
        return by_place

    def _heartbeat(self, stored: StoredStatuses) -> Heartbeat:
        return self._heartbeats.setdefault(stored, Heartbeat(stored))

    def _stored_at(self, url: str | None) -> StoredStatuses:
        try:
            return self._stored_of(self._databases.at(url))
        except Invalid:
            return self._home  # the transform's own failure tells what is wrong with its URL

    def _stored_of(self, database: Database) -> StoredStatuses:
        return self._stored.setdefault(database, StoredStatuses(database))

    def _measure_lags(self, only: str | None) -> list[BackgroundRead]:
        """Have lags measured: one source's in turn, and different sources' at once."""
        by_source, now = defaultdict(list), time.monotonic()
        for name, stored in self._places().items():
            entry = stored.entries.get(name) if only in (None, name) else None
            if entry and now >= self._rests_until.get(name, 0) and not self._trouble_with(stored):
                by_source[stored, entry.definition.config.source.url].append(name)
        return [
            self._reads.start((*place, only), partial(self._measure, place[0], names))
            for place, names in by_source.items()
        ]

    def _trouble_with(self, stored: StoredStatuses) -> Issue | None:
        is_silent = self._reads.seconds_running(stored) > _SILENT_SECONDS
        return self._troubles.get(stored) or (_SILENT if is_silent else None)

    def _status(self, name: str, stored: StoredStatuses, runner: Runner | None) -> Status:
        entry, trouble = stored.entries.get(name), self._trouble_with(stored)
        issues = {"unreachable": trouble} if trouble else {}
        sign = stored.signs.get(name)
        if runner is None:
            return Status(name, stored.now, entry, issues, sign)
        if sign and (latest := self._heartbeat(stored).sign_of(runner)):
            sign = sign._replace(overdue_at=max(sign.overdue_at, latest.overdue_at))
        polled_at = None
        if entry and (outcome := runner.outcome):
            polled_at = stored.now - round((time.monotonic() - outcome.began) * SECOND)
            ours, theirs = (each.record.progress.counters.run_count for each in (outcome, entry))
            if outcome.ended > stored.read_at and ours >= theirs:
                entry = replace(entry, record=outcome.record)
        if not runner.is_retired:
            own = {"failure": runner.failure, "file": runner.assignment.issue}
            issues |= {kind: issue for kind, issue in own.items() if issue}
        reason = _GONE if runner.is_retired else None
        return Status(name, stored.now, entry, issues, sign, runner.idle_polls, polled_at, reason)

    def _read(self, stored: StoredStatuses) -> None:
        try:
            stored.read()
            if stored.is_read_only and stored in self._runners_by_place():
                raise TransformdError(_READ_ONLY)
            self._troubles[stored], self._misses[stored] = None, 0
        except (psycopg.Error, TransformdError) as error:
            self._misses[stored] += 1
            self._troubles[stored] = issue_for(error, self._misses[stored])

    def _measure(self, stored: StoredStatuses, names: list[str]) -> None:
        for name in names:
            if (entry := stored.entries.get(name)) and not self._databases.stopping.is_set():
                began = time.monotonic()
                entry.measure(self._databases)
                spent = time.monotonic() - began
                # However often it is asked for, a slow measure must not load the source.
                is_slow = spent * len(names) > 0.1
                rest = min(20 * spent * len(names), 10) if is_slow else 0
                self._rests_until[name] = time.monotonic() + rest

    def _read_runs(self, database: Database, entry: StoredStatus, limit: int) -> None:
        with suppress(psycopg.Error, TransformdError), database.transaction(timeout=2) as session:
            found = runs.recent(session, entry.definition.number, limit)
            if sum(map(len, list(self._runs.values()))) > _MOST_CACHED_RUNS:
                self._runs = {}
            self._runs[entry.definition.config.id] = found
