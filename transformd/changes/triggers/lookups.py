"""Triggers on a source and on the tables that it looks up.

Each table is followed by a `TriggerFeed` of its own, as if a transform counted its rows, and that feed
sees to its log. All are read at one snapshot, and `compiler/reached.py` turns their entries into deltas
of the join.

A source that has the date bucket's field is counted by that, so its log takes only what it would with
no lookups. Every other table is counted with no time, and all its changes are logged.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from transformd.aggregations.core.scope import Scope
from transformd.changes import catalog, reach
from transformd.changes.catalog import Survey
from transformd.changes.feed import ChangeFeed, Changes, Delta, Description, Parent, Poll, Snapshot
from transformd.changes.source import Source
from transformd.changes.triggers import attaching, backlog, late_lookups, refusals
from transformd.changes.triggers.feed import LogPoll, TriggerFeed
from transformd.changes.triggers.readers import Readers
from transformd.changes.window import next_frontier
from transformd.compiler import logged
from transformd.compiler.grouping import GroupBy
from transformd.compiler.live.backlog import Backlog
from transformd.compiler.plan import Bucketing, Plan
from transformd.compiler.reached import Reached
from transformd.compiler.reading import Form, Pass, Read, Reading
from transformd.expressions.times import TimeColumn
from transformd.progress.history import History
from transformd.progress.parts import Progress, Window
from transformd.progress.record import Record
from transformd.sql import Expr
from transformd.store.connections import Row, Session
from transformd.store.definitions import Definition, Layout, SourceRecord
from transformd.store.transactions import Transaction
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges

_NO_PROGRESS = Progress()


@dataclass(frozen=True)
class JoinedSource(Source):
    tables: Mapping[int, Source] = field(kw_only=True)
    """By oid, the source's first. A table that is read twice is here once."""


@dataclass
class JoinedPoll(Poll):
    tables: dict[int, LogPoll] = field(default_factory=dict)


@dataclass
class JoinedChanges(Changes):
    tables: dict[int, Changes] = field(default_factory=dict)


@dataclass(frozen=True)
class _OneTable(TriggerFeed):
    def count_too_late(self, tx: Transaction, unread: Pass) -> int:
        return 0  # only the join can tell


@dataclass(frozen=True)
class LookupsFeed(backlog.LogFeed[JoinedPoll]):
    source: JoinedSource
    _made: list[tuple[SourceRecord, dict[int, TriggerFeed]]] = field(
        default_factory=list, init=False
    )

    # Deploying

    @classmethod
    def inspect(
        cls, session: Session, draft: Definition, parent: Parent | None = None
    ) -> JoinedSource:
        source = super().inspect(session, draft)
        joined = cls._joined(source, draft.layout, partial(TriggerFeed.with_log, session))
        assert joined
        return joined

    @staticmethod
    def _joined(
        source: Source, layout: Layout, with_log: Callable[[Source, Layout], Source | None]
    ) -> JoinedSource | None:
        tables = {}
        for each in catalog.watched(source.relation, source.plan):
            oid = each.relation.oid
            counting = _counting(source.plan, each, is_source=oid == source.relation.oid)
            alone = replace(source, relation=each.relation, reading=Reading(counting, seeks=False))
            if (logged_alone := with_log(alone, _layout_of(layout, oid, source))) is None:
                return None
            tables[oid] = logged_alone
        images = {}
        for relation, own in zip(source.relation.each, source.plan.fields.each, strict=True):
            log = tables[relation.oid].reading.log
            assert log
            images[own.table.alias] = logged.images(log, own)
        log, reached = tables[source.relation.oid].reading.log, Reached(source.plan.fields, images)
        reading = replace(source.reading, log=log, reached=reached)
        return source.extended(JoinedSource, reading=reading, tables=tables)

    def survey(self, session: Session) -> Survey:
        own, *others = (self._survey(session, oid) for oid in self._feeds)
        return replace(own, others=dict(zip(list(self._feeds)[1:], others, strict=True)))

    def describe(self) -> Description:
        each = [feed.describe() for feed in self._feeds.values()]
        return Description(
            f"the logged changes of {len(each)} tables, every {self.definition.config.frequency}",
            [text for described in each for text in described.creates],
            [text for described in each for text in described.statements],
            [text for described in each for text in described.notes],
        )

    def check_rights(self) -> None:
        for feed in self._feeds.values():
            feed.check_rights()

    @property
    def by_table(self) -> Sequence[ChangeFeed[Any]]:
        return list(self._feeds.values())

    def attach(self, tx: Transaction, survey: Survey) -> tuple[SourceRecord, Ranges]:
        known, records, changed = self.definition.layout.source, {}, NOTHING
        kept = [feed.names for feed in self._feeds.values()]
        tx.progress.lookups.follow(list(self._feeds)[1:])
        for oid, feed, own in self._each(tx):
            records[oid], times = attaching.Attachment(
                own,
                feed.source,
                self.databases.source,
                replace(survey.others.get(oid, survey), others={}),
                partial(self._survey, oid=oid),
                kept,
                has_left_any=bool(known.others.keys() - self._feeds.keys()),
            ).run()
            changed |= times
        return replace(records.pop(self.source.relation.oid), others=records), changed

    def is_compiled_for(self, record: SourceRecord) -> bool:
        logs = {oid: record.others.get(oid, record).log for oid in self.source.tables}
        return logs == {oid: source.reading.log for oid, source in self.source.tables.items()}

    # A checkpoint

    def poll(self, tx: Transaction, *, follow_clock: bool) -> JoinedPoll:
        polls = {oid: feed.poll(own, follow_clock=False) for oid, feed, own in self._each(tx)}
        now = min(poll.now for poll in polls.values())
        if self.source.plan.sync:
            frontier = self.probe(tx, follow_clock=follow_clock)[1]
        else:
            history = History(self.source.plan, tx.progress, now)
            frontier = next_frontier(history, None, follow_clock=follow_clock)
        polls[self.source.relation.oid].frontier = frontier  # which its watermark follows
        return JoinedPoll(now, frontier, any(p.has_changes for p in polls.values()), tables=polls)

    def prepare(self, tx: Transaction, poll: JoinedPoll) -> None:
        for oid, feed, own in self._each(tx):
            feed.prepare(own, poll.tables[oid])

    def changes(self, tx: Transaction, poll: JoinedPoll, *, cautious: bool) -> JoinedChanges:
        source, oid = self.source, self.source.relation.oid
        each = {o: f.changes(own, poll.tables[o], cautious=False) for o, f, own in self._each(tx)}
        is_news, snapshot = any(found.is_news for found in each.values()), each[oid].snapshot
        history = History(source.plan, tx.progress, snapshot.now)
        unread = self._since(tx.progress.log.snapshot, history)
        # A chunk of a build has seen some of the entries, and the tables as they then were.
        built = (Delta(self._since(c.snapshot, history), c.buckets) for c in tx.record.built)
        deltas = [Delta(unread, ~tx.record.built_buckets), *built]

        frontier = poll.now if is_news and not source.plan.sync else poll.frontier
        window = self.open_window(tx, snapshot, frontier, poll.now).window
        changes = JoinedChanges(
            snapshot, window, is_news=is_news, complete_at=poll.now, tables=each
        )
        changes.needs_acknowledging = any(found.needs_acknowledging for found in each.values())
        changes.too_late = each[oid].too_late
        with_images = {o for o, found in each.items() if found.deltas}
        unmergeable = EVERYTHING if cautious and with_images else self._unmergeable(each)
        changes.reread(unmergeable)
        if not with_images or unmergeable == EVERYTHING:
            return changes
        may_reach = any(lookup.oid in with_images for lookup in source.plan.table.lookups.values())
        if may_reach and history.overdue and tx.progress.backfill.is_built:
            changes.has_missed = late_lookups.may_be_lost(source, tx.source, unread, history)
        for delta in deltas:
            read, times = (
                reach.divide(source, tx.source, delta.read) if may_reach else (delta.read, NOTHING)
            )
            changes.reread(times & delta.buckets)
            changes.deltas += [replace(delta, read=read)] if read else []
            if read and delta.read is unread and (history.sealed or history.overdue):
                changes.too_late += late_lookups.count(source, tx.source, read)
        return changes

    def unread(self, record: Record, history: History) -> Pass | None:
        return None if record.built else self._since(record.progress.log.snapshot, history)

    def applied(self, tx: Transaction, poll: JoinedPoll, changes: Changes) -> None:
        assert isinstance(changes, JoinedChanges)
        for oid, feed, own in self._each(tx):
            feed.applied(own, poll.tables[oid], changes.tables[oid])

    def acknowledge(self, tx: Transaction, changes: Changes) -> None:
        for _, feed, own in self._each(tx):
            feed.acknowledge(own, changes)

    def confirm(self, progress: Progress, changes: Changes) -> None:
        assert isinstance(changes, JoinedChanges)
        for oid, feed in self._feeds.items():
            feed.confirm(_progress_of(progress, feed), changes.tables[oid])

    def look(self, tx: Transaction, more: str = "", *, pinned: bool = True) -> tuple[Snapshot, Row]:
        _, feed, _ = next(self._each(tx))
        return feed.look(tx, more, pinned=pinned)

    def begin_chunk(self, tx: Transaction) -> Snapshot:
        return [feed.begin_chunk(own) for _, feed, own in self._each(tx)][-1]

    def end_chunk(self, tx: Transaction) -> None:
        _, feed, own = next(self._each(tx))
        feed.end_chunk(own)

    # Commands

    @classmethod
    def waiting(
        cls, session: Session, definition: Definition, progress: Progress
    ) -> tuple[int | None, int]:
        layout, record = definition.layout, definition.layout.source
        each = (replace(layout, source=one) for one in (record, *record.others.values()))
        found = [
            TriggerFeed.waiting(session, replace(definition, layout=one), progress) for one in each
        ]
        return min((since for since, _ in found if since), default=None), sum(n for _, n in found)

    def erase(
        self, tx: Transaction, in_group: Callable[[GroupBy], list[Expr]]
    ) -> tuple[int, Ranges, list[str]]:
        """A checkpoint has just taken its entries, but the logs keep them for slower readers."""
        behind = (
            Readers(tx.source, feed.names).behind(feed.log.reader) for feed in self._feeds.values()
        )
        return 0, NOTHING, sorted({name for names in behind for name in names})

    @classmethod
    def recall(cls, source: Source, layout: Layout) -> JoinedSource | None:
        return cls._joined(source, layout, TriggerFeed.recall)

    def backlog(self) -> Backlog:
        bucketing, own = self.source.plan.bucketing, self.source.tables[self.source.relation.oid]
        slack = bucketing.column.slack if bucketing and own.plan.bucketing else None
        return backlog.of_lookups({oid: feed.backlog() for oid, feed in self._feeds.items()}, slack)

    @property
    def _feeds(self) -> dict[int, TriggerFeed]:
        """Made anew once `attach` has changed the record that they go by."""
        definition = self.definition
        if not self._made or self._made[0][0] is not definition.layout.source:
            feeds: dict[int, TriggerFeed] = {
                oid: _OneTable(
                    replace(definition, layout=_layout_of(definition.layout, oid, self.source)),
                    source,
                    self.databases,
                )
                for oid, source in self.source.tables.items()
            }
            self._made[:] = [(definition.layout.source, feeds)]
        return self._made[0][1]

    def _each(self, tx: Transaction) -> Iterator[tuple[int, TriggerFeed, Transaction]]:
        """Each table's feed, and the transaction as that sees it."""
        for oid, feed in self._feeds.items():
            record = Record(progress=_progress_of(tx.progress, feed))
            yield oid, feed, Transaction(tx.dest, tx.source, feed.definition, record)

    def _unmergeable(self, tables: Mapping[int, Changes]) -> Ranges:
        """The times that the tables' own feeds would read again."""
        times = NOTHING
        for oid, changes in tables.items():
            for selection in changes.rereads:
                if self.source.tables[oid].plan.bucketing is None:
                    return EVERYTHING
                times |= reach.with_slack(self.source.plan, selection.buckets)
        return times

    def _survey(self, session: Session, oid: int) -> Survey:
        (watched,) = (
            w
            for w in catalog.watched(self.source.relation, self.source.plan)
            if w.relation.oid == oid
        )
        survey = catalog.survey_of(session, watched, self._feeds[oid].names.trigger_prefix)
        refusals.check_members(survey)
        return survey

    def _since(self, snapshot: str, history: History) -> Pass:
        return Pass(Read(Form.REACHED), {**history.log_parameters, "snapshot": snapshot})


def _layout_of(layout: Layout, oid: int, source: Source) -> Layout:
    is_source = oid == source.relation.oid
    record = replace(layout.source, others={}) if is_source else layout.source.others.get(oid)
    return replace(layout, source=record or SourceRecord())


def _counting(plan: Plan, table: catalog.Watched, *, is_source: bool) -> Plan:
    """One that counts a table's rows. A zone for each row has no say in its buckets."""
    rows = Scope.root(table.fields, (), in_pivot=True).group()
    counting = Plan(plan.config, table.fields, rows.grain, {}, {}, {}, (), None, None)
    if not (is_source and table.time and plan.bucketing):
        return counting
    time = TimeColumn(table.time.column, table.time.native, table.time.zone, table.time.epoch)
    key, rounding = plan.bucketing.key, plan.bucketing.rounding
    key = replace(key, sql=rounding.sql(time.instant), of=replace(key.of, time=time))
    return replace(counting, sync=plan.sync, bucketing=Bucketing(key, time, rounding))


def _progress_of(progress: Progress, feed: TriggerFeed) -> Progress:
    """As a table's feed sees it. All that the feed can change of the real one is its cursor."""
    if feed.source.plan.bucketing:
        return replace(progress, window=replace(progress.window))
    cursor = progress.lookups.logs.get(feed.source.relation.oid, progress.log)
    return replace(_NO_PROGRESS, log=cursor, window=Window())
