"""A transform as a reader of its table's log: how it joins, and what commands ask of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from transformd.changes.catalog import Survey
from transformd.changes.feed import AnyPoll, ChangeFeed, Description, Parent
from transformd.changes.source import Source
from transformd.changes.triggers import attaching, backlog, capture, erasing, refusals, subscription
from transformd.changes.triggers.log_queries import count_unread
from transformd.changes.triggers.names import Names
from transformd.changes.triggers.partial_entries import PartialEntries
from transformd.changes.triggers.subscription import Subscription
from transformd.compiler.grouping import GroupBy
from transformd.compiler.live.backlog import Backlog
from transformd.compiler.logged import Log
from transformd.progress.parts import Progress
from transformd.sql import Expr
from transformd.store.connections import Session
from transformd.store.definitions import Definition, Layout, SourceRecord
from transformd.store.transactions import Transaction
from transformd.time.ranges import NOTHING, Ranges


@dataclass(frozen=True)
class CaptureFeed(backlog.LogFeed[AnyPoll]):
    """All of a `TriggerFeed` but the steps of a checkpoint."""

    @property
    def log(self) -> Log:
        assert self.source.reading.log
        return self.source.reading.log

    @property
    def names(self) -> Names:
        return Names(self.log.capture)

    # Deploying

    @classmethod
    def inspect(cls, session: Session, draft: Definition, parent: Parent | None = None) -> Source:
        return cls.with_log(session, super().inspect(session, draft), draft.layout)

    @staticmethod
    def with_log(session: Session, source: Source, layout: Layout) -> Source:
        refusals.check_source(session, source)
        relation = subscription.with_persistence(session, source.relation)
        log = attaching.foreseen(session, relation, source.plan, layout).log
        return replace(source, relation=relation, reading=replace(source.reading, log=log))

    def survey(self, session: Session) -> Survey:
        survey = super().survey(session)
        refusals.check_members(survey)
        return survey

    def describe(self) -> Description:
        plan, found = self.source.plan, self._subscription
        creates = f"three row triggers on {plan.table.qualified}, and a log of {'late' if plan.sync else 'its'} changes"
        if found.capture.design:
            creates = f"a place among the readers of the log of {plan.table.qualified}"
        return Description(
            f"new rows and logged changes every {plan.config.frequency}",
            [creates],
            [] if found.needs_owner else found.alteration().statements,
            [
                f'the triggers\' WHEN clause blocks retyping or dropping the column "{name}"; '
                'change to "capture: poll" for such a migration'
                for name in sorted({time.column for time in found.needs.times})
            ],
        )

    def check_rights(self) -> None:
        if self._subscription.needs_owner:
            raise self._subscription.refusal()

    def migration(self, planned: Sequence[ChangeFeed[Any]]) -> list[tuple[str, str]]:
        alike = [
            feed
            for feed in planned
            if isinstance(feed, CaptureFeed)
            and (feed.names, feed.databases.source.pool) == (self.names, self.databases.source.pool)
        ]
        if next((feed for feed in alike if feed._subscription.needs_owner), None) is not self:
            return []
        return self._subscription.migration(
            [feed._subscription.needs for feed in alike],
            keeps_state=any(feed.databases.source is feed.databases.dest for feed in alike),
        )

    def attach(self, tx: Transaction, survey: Survey) -> tuple[SourceRecord, Ranges]:
        had_lookups = bool(self.definition.layout.source.others)
        return attaching.Attachment(
            tx, self.source, self.databases.source, survey, self.survey, [self.names], had_lookups
        ).run()

    # Commands

    @classmethod
    def waiting(
        cls, session: Session, definition: Definition, progress: Progress
    ) -> tuple[int | None, int]:
        if (names := attaching.known_capture(definition.layout)) is None:
            return None, 0
        return count_unread(session, names, definition.layout.source.log, progress.log.snapshot)

    @classmethod
    def recall(cls, source: Source, layout: Layout) -> Source | None:
        log = layout.source.log
        if log is None or any(c.name not in log.slots for c in source.plan.fields.used_columns):
            return None
        return replace(source, reading=replace(source.reading, log=log))

    def backlog(self) -> Backlog:
        return backlog.of_log(super().backlog(), self._partial)

    def erase(
        self, tx: Transaction, in_group: Callable[[GroupBy], list[Expr]]
    ) -> tuple[int, Ranges, list[str]]:
        plan, reading = self.source.plan, self.source.reading
        entries, starts, waiting = erasing.erase(tx.source, reading, in_group)
        feeds_others = plan.root.joins or plan.is_shifted
        return entries, reading.buckets_at(starts) if feeds_others else NOTHING, waiting

    @property
    def _objects(self) -> dict[str, str | None]:
        return super()._objects | {"triggers": self.names.trigger_prefix}

    @property
    def _fingerprint(self) -> str:
        mark = attaching.needs_of(self.source.plan).mark(self.log.slots)
        return f"concat_ws(' ', {super()._fingerprint}, {capture.fingerprint(self.names, mark)})"

    @cached_property
    def _subscription(self) -> Subscription:
        source = self.source
        with self.databases.source.transaction(pinned=False) as session:
            return attaching.foreseen(session, source.relation, source.plan, self.definition.layout)

    @cached_property
    def _partial(self) -> PartialEntries:
        return PartialEntries(self.source.reading, self.source.relation)
