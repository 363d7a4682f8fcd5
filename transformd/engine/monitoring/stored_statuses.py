"""What one database has stored about its transforms, kept in memory and cheap to read again."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from transformd.compiler.statement import Statement
from transformd.engine.monitoring.lag import Lag, LagMeter
from transformd.progress.record import Record
from transformd.progress.runs import Failures
from transformd.store import definitions, heartbeat, runs
from transformd.store import progress as stored
from transformd.store.connections import Database, Databases, Session
from transformd.store.definitions import Definition
from transformd.store.migrate import migrate
from transformd.store.remotes import remote_destinations
from transformd.time.instants import SECOND

_TIMEOUT_SECONDS = 2.0
# A row's `xmin` changes whenever the row does.
_VERSIONS = Statement("""
    SELECT d.id, d.xmin::text, concat_ws(' ', p.xmin, i.versions, b.parts)
    FROM transformd.definitions d
    JOIN transformd.progress p ON p.transform = d.number
    LEFT JOIN (SELECT transform, sum(xmin::text::bigint) AS versions FROM transformd.issues
               WHERE expires_at > now() GROUP BY 1) i ON i.transform = d.number
    LEFT JOIN (SELECT transform, count(*) AS parts FROM transformd.built GROUP BY 1) b
        ON b.transform = d.number
""")
_SINCE = Statement.fixed(
    "SELECT kind, since FROM transformd.issues WHERE transform = %(number)s::int"
)


@dataclass
class StoredStatus:
    definition: Definition
    record: Record
    meter: LagMeter
    issues_since: dict[str, int] = field(default_factory=dict)
    failures: Failures = field(default_factory=Failures)
    lag: Lag | None = None
    versions: tuple[str, str] = ("", "")
    """Of the definition and of the record."""

    def measure(self, databases: Databases) -> None:
        self.lag = self.meter.measure(databases, self.record.progress)


class StoredStatuses:
    """One thread may `read` while others look."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.ids: list[str] = []
        self.entries: dict[str, StoredStatus] = {}
        self.remotes: dict[str, str] = {}
        """The URLs of the transforms that are kept elsewhere."""
        self.signs: Mapping[str, heartbeat.Sign] = {}
        self.is_read_only = False
        self.read_at = 0.0
        """When the last whole read began, on the monotonic clock."""
        self._clock = (time.time_ns() // 1000, time.monotonic())
        self._has_schema = False

    @property
    def now(self) -> int:
        """The database's clock, reckoned from the last read."""
        instant, then = self._clock
        return instant + round((time.monotonic() - then) * SECOND)

    def read(self, only: str | None = None) -> None:
        """With `only`, just that transform and its parents."""
        began = time.monotonic()
        had_schema, self._has_schema = self._has_schema, False
        if not (had_schema or migrate(self.database, create=False)):
            self.ids, self.entries, self.remotes, self.read_at = [], {}, {}, began
            self.signs, self.is_read_only = {}, False
            return
        with self.database.transaction(
            snapshot=True, timeout=_TIMEOUT_SECONDS, pinned=False
        ) as session:
            self.read_signs(session)
            self.remotes = remote_destinations(session)
            versions = {name: (first, second) for name, first, second in session.run(_VERSIONS)}
            entries: dict[str, StoredStatus] = {}
            for name in versions if only is None else [only]:
                while name in versions and name not in entries:
                    entries[name] = self._entry(session, name, versions[name])
                    name = entries[name].definition.config.source.transform
            self.ids, self.entries = list(versions), entries
        self.read_at, self._has_schema = began, True

    def read_signs(self, session: Session) -> None:
        """And the clock, and whether a sign could be written."""
        now, self.signs, self.is_read_only = heartbeat.read(session)
        self._clock = (now, time.monotonic())

    def _entry(self, session: Session, name: str, versions: tuple[str, str]) -> StoredStatus:
        known = self.entries.get(name)
        if known and known.versions == versions:
            return known
        if known and known.versions[0] != versions[0]:
            known = None
        definition = known.definition if known else definitions.find(session, name)
        assert definition
        record = stored.load(session, definition.number)
        assert record
        since: dict[str, int] = dict(session.run(_SINCE, {"number": definition.number}))
        entry = known or StoredStatus(definition, record, LagMeter(definition, self.database))
        failures = runs.failures(session, definition.number)
        return replace(
            entry, record=record, issues_since=since, failures=failures, versions=versions
        )
