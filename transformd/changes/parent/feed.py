"""Another transform as a source. Its change records say what changed, and its progress until when."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from transformd import sql
from transformd.changes.catalog import Survey
from transformd.changes.feed import ChangeFeed, Changes, Delta, Description, Parent, Poll, Snapshot
from transformd.changes.parent.backlog import of_records
from transformd.changes.parent.following import Following
from transformd.changes.parent.lineage import ancestors_of, open_rollup
from transformd.changes.source import Source
from transformd.compiler.chain import ChainReading, compile_child
from transformd.compiler.grouping import GroupBy
from transformd.compiler.live.backlog import Backlog
from transformd.compiler.publishing import Publishing
from transformd.compiler.selection import Selection
from transformd.compiler.statement import Parameters, Statement
from transformd.compiler.unfilled import inherited
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.progress.record import Issue
from transformd.sql import Expr
from transformd.store import change_records
from transformd.store import progress as stored
from transformd.store.catalog import Relation, TimeIndex, database_clock
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.select_catalog import asking
from transformd.store.transactions import Overtaken, Transaction
from transformd.time.instants import FOREVER, to_sql_text
from transformd.time.ranges import NOTHING, Ranges

_PARENT = Statement.indexed(f"""
    SELECT statement_timestamp(), d.revision::text, p.detail::text, {change_records.ARE_WAITING},
           EXISTS (SELECT FROM transformd.issues WHERE transform = d.number AND expires_at > now()
                   AND (health = 'red' OR kind IN ('parent', 'too_late', 'missed_check', 'sweep', 'rewritten', 'brake',
                                                   'unverified', 'slow_sweep',
                                                   'unreadable', 'time_zone', 'upgrade')))
    FROM (SELECT) one
    LEFT JOIN (transformd.definitions d JOIN transformd.progress p ON p.transform = d.number)
        ON d.number = %(parent)s::int
    """)
# Change records have no time, but none is older than the parent's first run since the child's last.
_WAITING = Statement.fixed("""
    SELECT (SELECT coalesce(min(started_at), %(followed_at)s::timestamptz)
            FROM transformd.runs r JOIN transformd.definitions d ON d.number = r.transform
            WHERE d.id = %(parent)s::text AND started_at > %(followed_at)s::timestamptz),
           (SELECT count(*) FROM transformd.parent_changes WHERE transform = %(number)s::int)
""")


@dataclass(frozen=True)
class ParentSource(Source):
    reading: ChainReading
    parent: Definition = field(kw_only=True)


@dataclass(frozen=True)
class ParentFeed(ChangeFeed[Poll]):
    source: ParentSource

    hears_of_every_change = True
    reads_raw_rows = False

    @classmethod
    def inspect(
        cls, session: Session, draft: Definition, parent: Parent | None = None
    ) -> ParentSource:
        config = draft.config
        if parent is None:
            ancestors = ancestors_of(session, config)
            parent = ancestors[0], open_rollup(ancestors)
        definition, rollup = parent
        with asking(session, rollup.raw_fields.table) as table:
            reading = compile_child(config, rollup.knowing(table.sql_results))
        return ParentSource(
            Relation(reading.plan.table, definition.number, "transform", False, is_owned=True),
            reading,
            rollup.raw_fields,
            database_clock(session),
            sync_index=TimeIndex.ORDERED,
            bucket_index=TimeIndex.ORDERED if reading.plan.bucketing else TimeIndex.NONE,
            is_plain=True,
            has_row_security=definition.layout.has_row_security,
            parent=definition,
        )

    def survey(self, session: Session) -> Survey:
        """Any change to the parent's definition has the child compiled again.

        Another shape has it rebuilt. Alignment is part of that, as it empties the open bucket.
        """
        return Survey(str(self.source.parent.revision), self._shape, {})

    def describe(self) -> Description:
        config = self.definition.config
        return Description(f'what changes in "{config.source.transform}", every {config.frequency}')

    def follow_definition(
        self, history: History, publishing: Publishing, before: Definition | None
    ) -> Ranges:
        layout, sealed = self.definition.layout, history.sealed
        had, lacking = dict(layout.unfilled), inherited(self.source.reading, publishing.tables)
        has_news = before and before.layout.source.fingerprint != str(self.source.parent.revision)
        orphaned = Ranges.before(history.progress.sealing.orphaned_before)
        filled = NOTHING
        for name in {**had, **lacking}:
            own, parents = had.get(name, NOTHING), lacking.get(name, NOTHING)
            layout.set_unfilled(name, (own & sealed) | (parents - sealed))
            filled |= own - parents
        if has_news:
            layout.refilling |= (filled & sealed) - orphaned
        return filled

    def poll(self, tx: Transaction, *, follow_clock: bool) -> Poll:
        following, has_records, is_doubted = self._look(tx)
        parent = self.source.parent.config.id
        issue = Issue(
            "yellow",
            f'it rolls up "{parent}", whose figures may be stale or incomplete; '
            f'"transformd status {parent}" gives the cause and the cure',
        )
        return Poll(
            following.now,
            tx.progress.frontier,
            has_records or following.is_ahead_of(tx.progress),
            following.must_wait,
            {"parent": issue if is_doubted else None},
        )

    def changes(self, tx: Transaction, poll: Poll, *, cautious: bool) -> Changes:
        (following, has_records, _), progress = self._look(tx), tx.progress
        if following.must_wait:
            raise Overtaken
        start, reading = progress.frontier, self.source.reading
        following.apply_to(progress)
        progress.window.move(following.frontier, poll.now)
        progress.freshness.verify(following.parent.freshness.verified_at)
        changes = Changes(
            Snapshot(following.now, progress.log.snapshot), needs_acknowledging=has_records
        )
        if self._is_aligned:
            changes.reread(Ranges.between(start, progress.frontier))
        if not has_records:
            return changes
        # A build may have read what the records tell of already, and a rebuild can't count it twice.
        merges = not (tx.record.built or cautious or reading.plan.is_shifted)
        records = change_records.take(tx.dest, self.definition.number, with_deltas=merges)
        changes.reread(records.buckets)
        if records.deltas:
            # An aligned child builds each bucket once that is whole.
            begun = ~Ranges.between(reading.clip(start), FOREVER)
            changes.deltas.append(
                Delta(reading.records_pass(records.deltas, records.delta_count), begun)
            )
        if records.cells:
            touched = None if cautious else self.fed_by(tx.dest, records.cells)
            changes.rereads.append(Selection(records.cell_buckets) if touched is None else touched)
        sealed = History(reading.plan, progress, following.now).sealed
        changes.too_late = int(progress.backfill.is_built and bool(records.cell_buckets & sealed))
        return changes

    def begin_chunk(self, tx: Transaction) -> Snapshot | None:
        following = self._look(tx)[0]
        following.apply_to(tx.progress)  # the parent may have dropped more by now
        return None if following.must_wait else Snapshot(following.now, tx.progress.log.snapshot)

    @classmethod
    def waiting(
        cls, session: Session, definition: Definition, progress: Progress
    ) -> tuple[int | None, int]:
        child: Parameters = {
            "number": definition.number,
            "parent": definition.config.source.transform,
            "followed_at": to_sql_text(progress.counters.checkpoint_at or 0),
        }
        since, count = session.one(_WAITING, child)
        return since if count else None, count

    def backlog(self) -> Backlog:
        source = self.source
        return of_records(source.reading, source.levels[0], self.definition.number, self._shape)

    def erase(
        self, tx: Transaction, in_group: Callable[[GroupBy], list[Expr]]
    ) -> tuple[int, Ranges, list[str]]:
        change_records.forget_cells(tx.dest, self.definition.number)
        return 0, NOTHING, []

    def fed_by(self, session: Session, parent_cells: str) -> Selection | None:
        source = self.source
        if not source.reading.can_map_cells:
            return None
        build = partial(source.reading.recorded_cells, source.levels[0])
        query = source.statement("fed by", build, pinned=True)
        return source.selection_of(*session.one(query, {"cells": parent_cells}))

    @property
    def _shape(self) -> str:
        parent, aligned = self.source.parent, ["aligned"] * self._is_aligned
        return sql.digest(str(parent.number), parent.layout.meaning, *aligned)

    @property
    def _is_aligned(self) -> bool:
        return self.definition.config.settings.align_checkpoints

    def _look(self, tx: Transaction) -> tuple[Following, bool, bool]:
        """Also whether change records wait, and whether the parent's figures are in doubt."""
        numbers = {"parent": self.source.parent.number, "number": self.definition.number}
        now, revision, detail, has_records, is_doubted = tx.source.one(_PARENT, numbers)
        self._check_fingerprint(revision)
        return Following(self.source.reading, stored.parse(detail), now), has_records, is_doubted
