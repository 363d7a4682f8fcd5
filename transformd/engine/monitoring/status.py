"""A transform's state, health and lag, in the shape of Elasticsearch's transform statistics."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import psycopg

from transformd.changes.feeds import feed_for
from transformd.config.models import TransformConfig
from transformd.engine.checkpoint import verification
from transformd.engine.monitoring.lag import Lag
from transformd.engine.monitoring.stored_statuses import StoredStatus, StoredStatuses
from transformd.errors import TransformdError, not_found
from transformd.progress.record import Issue, Record
from transformd.progress.runs import Failures, Run, Statistics
from transformd.store import definitions
from transformd.store import progress as stored
from transformd.store.connections import Database, Databases
from transformd.store.failures import explain
from transformd.store.heartbeat import Sign
from transformd.time.durations import describe
from transformd.time.instants import EARLIEST, LATEST, MILLISECOND, MINUTE, SECOND, to_iso
from transformd.time.ranges import Ranges

Document = dict[str, Any]

_TITLES = {
    "failure": "The last run failed",
    "unreachable": "The database is out of reach",
    "file": "The config file was not applied",
    "definition": "The new definition was refused",
    "brake": "The brake holds buckets that lost their rows",
    "too_late": "Rows arrived too late",
    "rewritten": "A migration changed the source's values",
    "missed_check": "Buckets were sealed unchecked",
    "parent": "The parent has an issue",
    "index": "An index is missing",
    "sweep": "The sweep timed out",
    "unverified": "Changes have gone unverified for too long",
    "slow_sweep": "The sweep finds changes late",
    "dropped_early": "Buckets were dropped by a wrong clock",
    "clock": "The clock went back",
    "stalled": "Work is overdue",
}


@dataclass(frozen=True)
class Status:
    """All that is known of a transform. A daemon knows `own_issues` and the fields after `sign`."""

    id: str
    now: int
    entry: StoredStatus | None = None
    """None if nothing is stored, or it can't be read."""
    own_issues: Mapping[str, Issue] = field(default_factory=dict)
    sign: Sign | None = None
    """The last heartbeat's."""
    idle_polls: int = 0
    polled_at: int | None = None
    """When the last poll began that went through."""
    retired_because: str | None = None
    inherited_lag: int = 0
    """In a chain, the parent's."""

    @property
    def record(self) -> Record:
        return self.entry.record if self.entry else Record()

    @property
    def config(self) -> TransformConfig | None:
        return self.entry.definition.config if self.entry else None

    @property
    def measured(self) -> Lag:
        checkpoint = self.record.progress.counters.checkpoint
        measured = self.entry and self.entry.lag
        return measured if measured and measured.checkpoint == checkpoint else Lag(checkpoint)

    @property
    def is_stopped(self) -> bool:
        return bool(self.retired_because or (self.entry and self.entry.definition.is_stopped))

    @property
    def lag(self) -> int | None:
        """How long the oldest work that waits has been due. If that is in doubt, the most it can be."""
        if self.config is None:
            return None
        record, times = self.record, [self.now - self.inherited_lag]
        if self.measured.due_since is not None:
            times.append(self.measured.due_since)
        if self.measured.doubt or "unreachable" in self.own_issues:
            times.append(self._last_sign_of_life)
        if self.measured.unseen.located:
            times.append(self._last_poll)
        times.append(record.progress.sweep.located_since or self.now)
        if record.unbuilt:
            rows = record.unbuilt & Ranges.between(*record.progress.backfill.extent or (0, 0))
            delay = self.config.delay
            times.append(rows.start + delay if rows else self._last_sign_of_life)
        return self.now - min(times)

    @property
    def unverified(self) -> int | None:
        """When polling: for how long the source has counted changes that nothing has explained."""
        progress = self.record.progress
        if not (self.config and feed_for(self.config).counts_writes):
            return None
        is_new = self.measured.unseen.is_unexplained
        return max(
            self.now - (progress.unverified_since or (self._last_poll if is_new else self.now)), 0
        )

    @property
    def verified_at(self) -> int | None:
        stored_at = self.record.progress.freshness.verified_at
        return stored_at and max(stored_at, (self.sign and self.sign.verified_at) or stored_at)

    @cached_property
    def issues(self) -> dict[str, Issue]:
        """The worst first."""
        issues = {**self.record.issues, **self._unverified(), **self.own_issues}
        if "failure" in issues:
            issues.pop("unreachable", None)
        elif "unreachable" not in issues and (stalled := self._stalled() or self._unattended()):
            issues["stalled"] = stalled
        return dict(sorted(issues.items(), key=lambda pair: pair[1].health != "red"))

    @property
    def _last_sign_of_life(self) -> int:
        progress = self.record.progress
        signs = (progress.counters.checkpoint_at, progress.window.frontier_moved_at, self.polled_at)
        return max(filter(None, signs), default=self.now)

    @property
    def _last_poll(self) -> int:
        """Or a time before it, since a poll that finds nothing leaves only a heartbeat."""
        times = [self._last_sign_of_life, self.record.progress.tally.read_at]
        if self.config and self.sign:
            times.append(self.sign.overdue_at - patience(self.config) - MINUTE)
        return min(max(times), self.now)

    def _unverified(self) -> dict[str, Issue]:
        """A daemon that runs keeps these issues itself."""
        is_attended = self.sign and self.sign.overdue_at >= self.now
        if self.config is None or self.is_stopped or is_attended or not self.unverified:
            return {}
        config, since = self.config, self.now - self.unverified
        found = verification.issues(config, self.record.progress, self.now, since)
        return {kind: issue for kind, issue in found.items() if issue}

    def _stalled(self) -> Issue | None:
        # A source that is locked or silent can't tell what waits, but a daemon knows its polls.
        due_since = self.polled_at if self.measured.doubt else self.measured.due_since
        is_excused = self.is_stopped or self.record.progress.is_building
        if self.config is None or due_since is None or is_excused:
            return None
        waited = self.now - max(due_since, self._last_sign_of_life)
        if waited < patience(self.config):
            return None
        return Issue(
            "yellow",
            f"changes have waited for a checkpoint for over {describe(waited)}; check "
            'that "transformd run" is running with this transform, and that no lock holds it up',
        )

    def _unattended(self) -> Issue | None:
        """The view `transformd.status` has the same rule."""
        if not (self.config and self.sign and self.sign.overdue_at < self.now) or self.is_stopped:
            return None
        if not (self.config.is_continuous or self.record.progress.is_building):
            return None
        return Issue(
            "yellow",
            'its daemon has stopped polling; check that "transformd run" is running with this '
            f'transform and that no lock holds it up, or pause it with "transformd stop {self.id}"',
        )

    def document(self) -> Document:
        progress, issues, lag = self.record.progress, self.issues, self.lag
        worst, unverified = next(iter(issues.values()), None), self.unverified
        reason = self.retired_because or (worst and worst.message)
        return {
            "id": self.id,
            "state": self.state,
            **({"reason": reason} if reason else {}),
            "health": {
                "status": self.health,
                "issues": [self._issue(kind, issue) for kind, issue in issues.items()],
            },
            "lag_seconds": None if lag is None else round(lag / SECOND, 3),
            **({"lag_doubt": self.measured.doubt} if self.measured.doubt else {}),
            "unverified_seconds": None if unverified is None else round(unverified / SECOND, 3),
            "complete_until": _iso(progress.freshness.complete_until),
            "verified_at": _iso(self.verified_at),
            "sealed_before": _iso(progress.sealing.final_before),
            "stats": self._statistics(),
            "checkpointing": self._checkpointing(),
        }

    @property
    def health(self) -> str:
        return next((issue.health for issue in self.issues.values()), "green")

    @property
    def totals(self) -> Statistics:
        """With those of a build that is under way."""
        record = self.record
        totals = replace(record.progress.counters.totals)
        totals.add(record.built_statistics)
        return totals

    @property
    def state(self) -> str:
        issues = self.issues
        if self.is_stopped:
            return "stopped"
        has_failed = "failure" in issues and issues["failure"].health == "red"
        if has_failed or (self.config is None and issues):
            return "failed"
        is_continuous = self.config is None or self.config.is_continuous
        return self.record.progress.state(is_continuous=is_continuous)

    @property
    def _failures(self) -> Failures:
        return self.entry.failures if self.entry else Failures()

    def _issue(self, kind: str, issue: Issue) -> Document:
        since = self.entry.issues_since.get(kind) if self.entry else None
        return {
            "type": kind,
            "issue": _TITLES.get(kind) or kind.replace("_", " ").capitalize(),
            "details": issue.message,
            "status": issue.health,
            "count": max(self._failures.in_a_row, 1) if kind == "failure" else 1,
            **({"first_occurrence": _millis(since)} if since else {}),
        }

    def _statistics(self) -> Document:
        counts = {name: round(amount) for name, amount in vars(self.totals).items()}
        counters = self.record.progress.counters
        duration, read, written = counters.averages or (0.0, 0.0, 0.0)
        return {
            **counts,
            "trigger_count": counters.run_count + self.idle_polls,
            "search_total": counts["pages_processed"],
            "index_total": counters.writing_run_count,
            "processing_total": counters.run_count,
            "processing_time_in_ms": round(counters.processing_time_in_ms),
            "search_failures": self._failures.of_reading,
            "index_failures": self._failures.of_writing,
            "exponential_avg_checkpoint_duration_ms": duration,
            "exponential_avg_documents_processed": read,
            "exponential_avg_documents_indexed": written,
        }

    def _checkpointing(self) -> Document:
        progress, share = self.record.progress, self.record.share_built
        last = {
            "checkpoint": progress.counters.checkpoint,
            "timestamp_millis": _millis(progress.counters.checkpoint_at),
            "time_upper_bound_millis": _millis(progress.frontier),
        }
        checkpointing = {
            "last": {name: value for name, value in last.items() if value is not None},
            "operations_behind": self.measured.operations,
        }
        if self.entry and self.record.progress.is_building:
            built = self.record.built_statistics
            done = {
                "docs_processed": built.documents_processed,
                "docs_indexed": built.documents_indexed,
                **({} if share is None else {"percent_complete": round(100 * share, 1)}),
            }
            number = progress.counters.checkpoint + 1
            checkpointing["next"] = {"checkpoint": number, "checkpoint_progress": done}
        return checkpointing


def patience(config: TransformConfig) -> int:
    """For how long work may wait before that is an issue."""
    return max(3 * config.period, MINUTE)


def read(databases: Databases, transform_id: str | None = None) -> list[Status]:
    """From the databases alone, for one transform or all. No daemon need run."""
    home = StoredStatuses(databases.default)
    home.read(transform_id)
    known = {*home.ids, *home.remotes}
    if transform_id is not None and transform_id not in known:
        raise not_found(transform_id, known)
    found = _measured(databases, home, set(home.entries) - set(home.remotes))
    for url in {url for name, url in home.remotes.items() if transform_id in (None, name)}:
        names = {name for name, there in home.remotes.items() if there == url}
        try:
            remote = StoredStatuses(databases.at(url))
            remote.read(transform_id)
        except (psycopg.Error, TransformdError) as error:
            issues = {"unreachable": Issue("red", explain(error))}
            found |= {name: Status(name, home.now, own_issues=issues) for name in names}
        else:
            found |= _measured(databases, remote, names & set(remote.entries))
    statuses = with_inherited_lag(dict(sorted(found.items())))
    wanted = [status for status in statuses if transform_id in (None, status.id)]
    if transform_id is not None and not wanted:  # it was deleted from its own database
        raise not_found(transform_id, known - {transform_id})
    return wanted


def _measured(databases: Databases, statuses: StoredStatuses, names: set[str]) -> dict[str, Status]:
    for name in names:
        statuses.entries[name].measure(databases)
    return {
        name: Status(name, statuses.now, statuses.entries[name], sign=statuses.signs.get(name))
        for name in names
    }


def with_inherited_lag(statuses: Mapping[str, Status]) -> list[Status]:
    """A chain's child is at least as far behind as its parents."""

    def inherited(status: Status, seen: set[str]) -> int:
        if status.entry is None:
            return 0
        definition = status.entry.definition
        parents = {definition.config.source.transform or "", *definition.layout.follows}
        lags = (
            max(statuses[name].lag or 0, inherited(statuses[name], {*seen, name}))
            for name in (parents & statuses.keys()) - seen
        )
        return max(lags, default=0)

    return [
        replace(status, inherited_lag=lag) if (lag := inherited(status, set())) else status
        for status in statuses.values()
    ]


def set_issue(database: Database, transform_id: str, kind: str, issue: Issue | None) -> None:
    """Raise or clear an issue from outside a checkpoint, if the transform is stored."""
    with database.transaction(timeout=5) as session:
        if definition := definitions.find(session, transform_id):
            stored.set_issue(session, definition.number, kind, issue)


def stats_document(statuses: list[Status]) -> Document:
    return {"count": len(statuses), "transforms": [status.document() for status in statuses]}


def runs_document(transform_id: str, runs: list[Run]) -> Document:
    return {"id": transform_id, "count": len(runs), "runs": [run_document(run) for run in runs]}


def run_document(run: Run) -> Document:
    return {
        "kind": run.kind,
        "checkpoint": run.checkpoint,
        "started_at": _iso(run.started_at),
        "timestamp_millis": _millis(run.started_at),
        "duration_in_ms": run.duration_in_ms,
        "lower_bound": _iso(run.lower_bound),
        "upper_bound": _iso(run.upper_bound),
        **{name: round(amount, 3) for name, amount in vars(run.statistics).items()},
        "error": run.error,
    }


def _iso(instant: int | None) -> str | None:
    return to_iso(instant) if instant is not None and EARLIEST < instant < LATEST else None


def _millis(instant: int | None) -> int | None:
    return instant // MILLISECOND if instant is not None and instant > EARLIEST else None
