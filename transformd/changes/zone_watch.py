"""Noticing a time column that is written by another clock than the config says."""

from dataclasses import dataclass, field

from transformd.changes.source import Source
from transformd.expressions.times import TimeColumn
from transformd.progress.record import Issue
from transformd.store import clocks
from transformd.store.connections import Session
from transformd.time.instants import DAY, HOUR, MINUTE, SECOND
from transformd.time.newest_rows import NewestRows
from transformd.time.zones import Zone, fixed_zone

KIND = "time_zone"
_LEAST_LEAD = 25 * MINUTE
_WESTERN_LEADS = range(-11 * HOUR, -2 * HOUR, HOUR // 2)
_PROMPT = 5 * MINUTE
_REST, _SHORT_REST = 10 * SECOND, SECOND
_REST_FOR_EACH_LOOK = 100


@dataclass(frozen=True)
class Finding:
    rows: NewestRows | None = None
    """To store, so that the next process can tell whether more have come."""
    issues: dict[str, Issue | None] = field(default_factory=dict)
    is_news: bool = False
    """Whether it must be stored even if there is no other work."""


@dataclass(eq=False)
class ZoneWatch:
    source: Source
    _last: NewestRows | None = None
    _next_look: int = 0
    _default_zone: Zone | None = None

    @property
    def _time(self) -> TimeColumn | None:
        plan = self.source.plan
        time = plan.sync or (plan.bucketing.column if plan.bucketing else None)
        is_watched = plan.sync or (time and time.is_local and self.source.bucket_index)
        return time if time and is_watched and not time.is_date else None

    @property
    def _is_zone_given(self) -> bool:
        return "time_zone" in self.source.plan.config.source.model_fields_set

    def _default_lead(self, time: TimeColumn, now: int) -> int:
        """How far ahead a row looks that was written in the database's zone."""
        return (self._default_zone or time.zone).offset(now) - time.zone.offset(now)

    def look(self, session: Session, stored: NewestRows | None, now: int) -> Finding:
        """It does nothing while it rests, which keeps it to 1% of the time."""
        time, fields = self._time, self.source.plan.fields
        if time is None or (self._last and self._last.now <= now < self._next_look):
            return Finding()
        query = self.source.statement("newest rows", lambda: clocks.newest_rows(fields, time))
        *found, ended = session.one(query)
        rows, before = NewestRows(*found), self._last or stored
        if time.is_local and self._default_zone is None:
            self._default_zone = clocks.default_zone(session, self.source.relation.oid, time)
        is_ahead = rows.run_ahead(_LEAST_LEAD)
        rest = _SHORT_REST if is_ahead and rows.have_come_since(before) else _REST
        self._last = rows
        self._next_look = now + max(rest, _REST_FOR_EACH_LOOK * (ended - rows.now))
        is_first_sign = is_ahead and not (stored and stored.run_ahead(_LEAST_LEAD))
        kept = rows if time.is_local or is_ahead or stored else None
        return Finding(kept, self._judged(time, rows, before), is_first_sign)

    def _judged(
        self, time: TimeColumn, rows: NewestRows, before: NewestRows | None
    ) -> dict[str, Issue | None]:
        """Nothing, where the rows neither raise a doubt nor settle one."""
        name, have_come = time.column.name, rows.have_come_since(before)
        if have_come and (written := self._written_zone(time, rows, before)):
            message = (
                f'new rows look written in {written.name}, but "{name}" is read in '
                f"{time.zone.name}, so they count in the wrong buckets; set source.time_zone to "
                "the zone that they are in"
            )
            return {KIND: Issue("yellow", message, rows.now + DAY)}
        if not (self.source.plan.sync and rows.run_ahead(_LEAST_LEAD)):
            is_confirmed = self._is_zone_given and not self._default_lead(time, rows.now)
            is_settled = not time.is_local or is_confirmed or (have_come and rows.follow(0))
            return {KIND: None} if is_settled else {}
        if not (before and have_come and before.run_ahead(_LEAST_LEAD)):
            return {}
        cure = "set source.time_zone to the zone that they are in, or " * time.is_local
        message = (
            f'rows keep arriving with a "{name}" well ahead of the database\'s clock, and do not '
            f"count until then; {cure}mend the clock or zone of what writes them, or sync by a "
            "column that says when a row was written"
        )
        return {KIND: Issue("yellow", message, rows.now + DAY)}

    def _written_zone(
        self, time: TimeColumn, rows: NewestRows, before: NewestRows | None
    ) -> Zone | None:
        """Another zone than the config's, by whose clock the newest rows were just written."""
        if self._default_zone is None or rows.follow(0):
            return None
        if rows.follow(self._default_lead(time, rows.now)):
            return self._default_zone
        if before is None or self._is_zone_given:
            return None
        # A feed may lag, but hardly by just the hours of a zone, and twice in a row.
        steady = (
            d for d in _WESTERN_LEADS if rows.follow(d, _PROMPT) and before.follow(d, _PROMPT)
        )
        return next(map(fixed_zone, steady), None)
