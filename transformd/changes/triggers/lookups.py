"""Triggers on a source and on the tables that it looks up.

Each table is followed by a `TriggerFeed` of its own, as if a transform with no time counted its rows.
So every change to it is logged, and that feed sees to its log. All are read at one snapshot, and
`compiler/reached.py` turns their entries into deltas of the join.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from transformd.aggregations.core.scope import Scope
from transformd.changes import catalog
from transformd.changes.catalog import Survey
from transformd.changes.feed import ChangeFeed, Changes, Delta, Description, Parent, Poll, Snapshot
from transformd.changes.source import Source
from transformd.changes.table import TableFeed
from transformd.changes.triggers import attaching, backlog, refusals
from transformd.changes.triggers.feed import LogPoll, TriggerFeed
from transformd.changes.window import next_frontier
from transformd.compiler import logged
from transformd.compiler.live.backlog import Backlog
from transformd.compiler.plan import Plan
from transformd.compiler.reached import Reached
from transformd.compiler.reading import Form, Pass, Read, Reading
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.progress.record import Record
from transformd.store.connections import Row, Session
from transformd.store.definitions import Definition, Layout, SourceRecord
from transformd.store.transactions import Transaction
from transformd.time.instants import to_sql_text
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges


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
class LookupsFeed(TableFeed[JoinedPoll]):
    source: JoinedSource
    _made: list[tuple[SourceRecord, dict[int, TriggerFeed]]] = field(
        default_factory=list, init=False
    )

    hears_of_every_change = True
    keeps_log = True
    installs_in_source = True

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
        config, tables = source.plan.config, {}
        for each in catalog.watched(source.relation, source.plan):
            rows = Scope.root(each.fields, (), in_pivot=True).group()
            counting = Plan(config, each.fields, rows.grain, {}, {}, {}, (), None, None)
            alone = replace(source, relation=each.relation, reading=Reading(counting, seeks=False))
            oid = each.relation.oid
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
        built = [(chunk.snapshot, Ranges.between(*chunk.buckets)) for chunk in tx.record.built]
        deltas = [Delta(self._since(seen, history), buckets) for seen, buckets in built]
        deltas.append(Delta(unread, ~Ranges.of(chunk.buckets for chunk in tx.record.built)))

        frontier = poll.now if is_news and not source.plan.sync else poll.frontier
        window = self.open_window(tx, snapshot, frontier, poll.now).window
        changes = JoinedChanges(
            snapshot, window, is_news=is_news, complete_at=poll.now, tables=each
        )
        changes.needs_acknowledging = any(found.needs_acknowledging for found in each.values())
        with_images = {o for o, found in each.items() if found.deltas}
        may_reach = any(lookup.oid in with_images for lookup in source.plan.table.lookups.values())
        if (
            any(found.rereads for found in each.values())
            or (cautious and with_images)
            or (may_reach and source.reaches_far(tx.source, unread))
        ):
            changes.reread(EVERYTHING)
        elif with_images:
            changes.deltas = deltas
            if history.sealed or history.overdue:
                query = source.statement("too late", source.reading.reached_too_late)
                changes.too_late = tx.source.value(query, unread.parameters)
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
            feed.confirm(_progress_of(progress, oid), changes.tables[oid])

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

    @classmethod
    def recall(cls, source: Source, layout: Layout) -> JoinedSource | None:
        return cls._joined(source, layout, TriggerFeed.recall)

    def backlog(self) -> Backlog:
        return backlog.of_lookups({oid: feed.backlog() for oid, feed in self._feeds.items()})

    @property
    def _feeds(self) -> dict[int, TriggerFeed]:
        """Made anew once `attach` has changed the record that they go by."""
        definition = self.definition
        if not self._made or self._made[0][0] is not definition.layout.source:
            feeds = {
                oid: TriggerFeed(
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
            record = Record(progress=_progress_of(tx.progress, oid))
            yield oid, feed, Transaction(tx.dest, tx.source, feed.definition, record)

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
        parameters = {
            "snapshot": snapshot,
            "frontier": to_sql_text(history.progress.frontier),
            "sealed": history.sealed.to_sql_text(),
            **history.log_ages,
        }
        return Pass(Read(Form.REACHED), parameters, NOTHING)


def _layout_of(layout: Layout, oid: int, source: Source) -> Layout:
    is_source = oid == source.relation.oid
    record = replace(layout.source, others={}) if is_source else layout.source.others.get(oid)
    return replace(layout, source=record or SourceRecord())


def _progress_of(progress: Progress, oid: int) -> Progress:
    """It shares the table's cursor, and nothing else."""
    return Progress(log=progress.lookups.logs.get(oid, progress.log))
