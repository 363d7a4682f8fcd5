"""Triggers: windows find the new rows, and a log has all other changes.

docs/architecture.md argues the order of the steps. Each is a method here, so that a test can leave it out.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from transformd import sql
from transformd.changes.catalog import Survey
from transformd.changes.feed import Changes, Delta, Description, Poll
from transformd.changes.source import Source
from transformd.changes.table import TableFeed
from transformd.changes.triggers import durability, in_doubt, writers
from transformd.changes.triggers.capture import MOST_ENTRIES, Capture, log_name
from transformd.changes.triggers.ddl import trigger_prefix
from transformd.changes.triggers.partial_entries import PartialEntries
from transformd.compiler.grouping import GroupBy
from transformd.compiler.reading import Form, Pass, Read
from transformd.compiler.rollup import Rollup
from transformd.compiler.statement import Statement
from transformd.config.models import TransformConfig
from transformd.errors import Invalid, at
from transformd.progress.history import History
from transformd.progress.parts import InDoubt, Progress
from transformd.progress.record import Record
from transformd.sql import Expr
from transformd.store import catalog
from transformd.store.connections import Session
from transformd.store.definitions import Definition, Layout
from transformd.store.transactions import Overtaken, Transaction
from transformd.time.instants import MILLISECOND, SECOND, to_sql_text
from transformd.time.ranges import EVERYTHING, NOTHING, TIMELESS, Ranges

SERVER_RUN = "concat(pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time())"
"""Changes when the server restarts or recovers from a crash."""

_UNSEEN = "NOT pg_visible_in_snapshot(xid, %(snapshot)s::pg_snapshot)"
_IS_REPLICA = Statement("SELECT pg_is_in_recovery()")
_MOST_COUNTED = 100_000


@dataclass
class LogPoll(Poll):
    server_run: str = ""
    entry_number: int = 0
    log_is_lost: bool = False
    log_limit: int = 0
    open_writers: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class TriggerFeed(TableFeed[LogPoll]):
    hears_of_every_change = True
    keeps_log = True

    @cached_property
    def capture(self) -> Capture:
        return Capture(self.definition.layout.token, self.source.relation, self.source.reading)

    # Deploying

    @classmethod
    def inspect(
        cls,
        session: Session,
        config: TransformConfig,
        layout: Layout,
        parent: tuple[Definition, Rollup] | None = None,
    ) -> Source:
        source = super().inspect(session, config, layout)
        for what, location in source.outside_reads:
            raise Invalid(
                f"triggers see only changes to the source, but this reads {what}; "
                'use "capture: poll", whose sweep finds every change',
                *location,
            )
        relation, reading = source.relation, replace(source.reading, log=log_name(layout.token))
        if catalog.has_unlogged_partition(session, relation):
            relation = replace(relation, is_unlogged=True)
        with at("sync", "capture"):
            Capture(layout.token, relation, reading).check()
            if session.value(_IS_REPLICA):
                raise Invalid('a read-only replica takes no triggers; use "capture: poll"')
        return replace(source, relation=relation, reading=reading)

    def survey(self, session: Session) -> Survey:
        survey = super().survey(session)
        if survey.escapes_triggers:
            raise Invalid(
                "triggers can't see changes to this table's foreign partitions or inheritance "
                'children; use "capture: poll"',
                "sync",
                "capture",
            )
        return survey

    def describe(self) -> Description:
        plan = self.source.plan
        times = (plan.sync, plan.bucketing.column if plan.bucketing else None)
        return Description(
            f"new rows and logged changes every {plan.config.frequency}",
            [f"three row triggers on {plan.table.qualified}, and a log of late changes"],
            self.capture.statements,
            [
                f'the triggers\' WHEN clause blocks retyping or dropping the column "{name}"; '
                'change to "capture: poll" for such a migration'
                for name in sorted({time.column.name for time in times if time})
            ],
        )

    def installation(self, survey: Survey) -> str:
        state = (survey.shape, survey.log_file, survey.has_triggers, sorted(survey.owners))
        return sql.digest(str(state), *self.capture.statements)

    def install(self, session: Session, progress: Progress) -> None:
        self.capture.install(session)
        progress.log.restart(MOST_ENTRIES)

    def unseen_changes(self, survey: Survey) -> Ranges:
        known = self.definition.layout.source
        unused = survey.unused_since(known)
        if unused and self.installation(survey) == known.capture:
            with self.databases.source.transaction(
                timeout=self.definition.config.timeout
            ) as session:
                unused -= self.capture.logged_members(session)
        return survey.changed_since(known, unused)

    # Before the checkpoint's snapshot

    def poll(self, tx: Transaction, *, follow_clock: bool) -> LogPoll:
        snapshot, frontier, row = self.probe(tx, self._sequences, follow_clock=follow_clock)
        server_run, has_entries, number, limit, beat, watermark = row
        is_lost = number > tx.progress.log.log_limit
        is_lost |= self.is_out_of_step(tx, snapshot.id, limit, beat, watermark)
        is_resolved = any(in_doubt.is_due(each, snapshot.id) for each in tx.progress.log.in_doubt)
        has_changes = has_entries or is_lost or is_resolved
        return LogPoll(
            snapshot.now,
            frontier,
            has_changes,
            server_run=server_run,
            entry_number=number,
            log_is_lost=is_lost,
        )

    def is_out_of_step(
        self, tx: Transaction, snapshot: str, limit: int, beat: int, watermark: int
    ) -> bool:
        """Whether the log does not go with our records, as when it is new or was restored."""
        log = tx.progress.log
        next_xid, stored_next_xid = (int(text.split(":")[1]) for text in (snapshot, log.snapshot))
        went_back = limit < log.log_limit or durability.has_gone_back(tx, beat)
        went_back |= bool(self.source.plan.sync) and watermark * MILLISECOND < tx.progress.frontier
        return went_back or next_xid < stored_next_xid

    def prepare(self, tx: Transaction, poll: LogPoll) -> None:
        self._move_log_limit(tx, poll)
        if poll.log_is_lost or (self.source.plan.sync and poll.frontier > tx.progress.frontier):
            self.raise_watermark(tx, poll.frontier)
            poll.open_writers = self.open_writers(tx)
            self.wait_for_writers(tx, poll.open_writers)

    def raise_watermark(self, tx: Transaction, frontier: int) -> None:
        """From now on, writers log every change from before the new frontier."""
        self.capture.raise_to(tx.source, "watermark", -(-frontier // MILLISECOND))

    def open_writers(self, tx: Transaction) -> set[int]:
        return writers.open_writers(tx.source, self.source.plan.table.qualified)

    def wait_for_writers(self, tx: Transaction, open_writers: set[int]) -> None:
        known = {xid for window in tx.progress.log.in_doubt for xid in window.writers}
        seconds = min(1, self.definition.config.period / SECOND)
        writers.wait_for(tx.source, open_writers - known, seconds)

    def keep_loss_in_sight(self, tx: Transaction, number: int) -> int:
        """Have any loss of the log look like an overflow. Gives the number of the last entry.

        Raising the watermark and the limit wipes out the other signs, and this poll's checkpoint may
        never commit. An overflow shows until one does.
        """
        limit = tx.progress.log.log_limit
        return number if number > limit else self.capture.raise_to(tx.source, "number", limit + 1)

    def _move_log_limit(self, tx: Transaction, poll: LogPoll) -> None:
        limit, number = tx.progress.log.log_limit, poll.entry_number
        if poll.log_is_lost:
            number = self.keep_loss_in_sight(tx, number)
        elif limit - number > MOST_ENTRIES * 0.9:
            return
        poll.log_limit = self.capture.raise_to(tx.source, "limit", number + MOST_ENTRIES)
        # An entry may have been dropped under the old limit just before it moved.
        poll.log_is_lost |= self.look(tx, self._sequences)[1][2] > limit

    # At the snapshot

    def changes(self, tx: Transaction, poll: LogPoll, *, cautious: bool) -> Changes:
        snapshot, (server_run, number, entries, images, removals, spans) = self.look(
            tx, self._log_summary
        )
        source, log = self.source, tx.progress.log
        log.raise_limit(poll.log_limit)
        # A crash since the poll may have undone what that did to the watermark and the limit.
        if number > log.log_limit or server_run != poll.server_run:
            raise Overtaken
        history = History(source.plan, tx.progress, snapshot.now)
        unread = self.unread(tx.record, history)
        partial, has_missed = self._partial.find(tx.source, history) if images else (NOTHING, False)
        frontier = poll.now if entries and not source.plan.sync else poll.frontier
        changes = self.open_window(tx, snapshot, frontier, poll.now)
        changes.is_news, changes.needs_acknowledging = bool(images or spans), bool(entries)
        changes.has_removals, changes.has_missed = bool(removals), has_missed
        changes.complete_at = poll.now
        if poll.log_is_lost:
            changes.reread(EVERYTHING)
        elif cautious and images:
            query = source.statement("logged buckets", source.reading.logged_buckets)
            changes.reread(source.reading.buckets_at(tx.source.value(query, unread.parameters)))
        if spans or partial:
            changes.reread(Ranges.of((a, b) for a, b, _ in spans or ()) | partial | TIMELESS)
        for start, end, rows in spans or ():
            # Such an entry has the count of its rows, but not the time of each.
            if rows and (span := Ranges.between(start, end)) & history.sealed:
                changes.too_late += 1 if span - history.sealed else rows
        doubted = in_doubt.resolve(tx.source, source, log, snapshot.id)
        if doubted and images and not source.plan.follows_buckets:
            # A row that came unlogged may have left again, logged, so that no window shows its cell.
            changes.rereads.append(source.touched_by(tx.source, unread))
        changes.rereads += doubted
        if images and (history.sealed or history.overdue):
            count = source.statement("too late", source.reading.too_late, pinned=True)
            changes.too_late += tx.source.value(count, unread.parameters)
        changes.deltas = [Delta(unread)] if images and not cautious else []
        return changes

    def unread(self, record: Record, history: History) -> Pass:
        """The entries that neither the last checkpoint nor a build has seen. Later rows are a window's."""
        progress = record.progress
        ranges = (Ranges.between(*chunk.buckets).to_sql_text() for chunk in record.built)
        parameters = {
            "snapshot": progress.log.snapshot,
            "frontier": to_sql_text(progress.frontier),
            "sealed": history.sealed.to_sql_text(),
            **history.log_ages,
            "built_ranges": sql.array_text(ranges),
            "built_snapshots": sql.array_text(chunk.snapshot for chunk in record.built),
        }
        return Pass(Read(Form.LOG), parameters, NOTHING)

    def applied(self, tx: Transaction, poll: LogPoll, changes: Changes) -> None:
        """A writer that is still open may have passed the old watermark without logging."""
        still_open, end = (
            writers.unseen(changes.snapshot.id, poll.open_writers),
            tx.progress.frontier,
        )
        if still_open and (changes.window or poll.log_is_lost):
            start, lost = changes.window.start if changes.window else end, poll.log_is_lost
            window = InDoubt(start, end, still_open, EVERYTHING if lost else NOTHING)
            in_doubt.add(tx.source, self.source, tx.progress.log, window)

    def acknowledge(self, tx: Transaction, changes: Changes) -> None:
        tx.progress.log.advance(changes.snapshot.id, durability.secure(self.capture, tx))
        if changes.needs_acknowledging:
            trim = self.source.statement("trim", self.capture.trim, pinned=True)
            tx.source.run(trim, {"snapshot": changes.snapshot.id})

    def confirm(self, before: Progress, after: Progress) -> None:
        if after.log.beat != before.log.beat and self.databases.source is not self.databases.dest:
            durability.confirm(self.capture, self.databases.source, after.log.beat)

    def end_chunk(self, tx: Transaction) -> None:
        durability.secure(self.capture, tx)

    # Commands

    @classmethod
    def waiting(
        cls, session: Session, definition: Definition, progress: Progress
    ) -> tuple[int | None, int]:
        if not definition.layout.source.capture:
            return None, 0
        unseen = Statement.fixed(f"""
            SELECT min(logged_at), count(*) FROM (
                SELECT logged_at FROM transformd.{log_name(definition.layout.token)}
                WHERE {_UNSEEN} LIMIT {_MOST_COUNTED}
            ) entries
        """)
        since, count = session.one(unseen, {"snapshot": progress.log.snapshot})
        return since, count

    def erase(
        self, tx: Transaction, in_group: Callable[[GroupBy], list[Expr]]
    ) -> tuple[int, Ranges]:
        entries, starts = self.capture.blank(tx.source, in_group)
        feeds_others = self.source.plan.root.joins or self.source.plan.is_shifted
        return entries, self.source.reading.buckets_at(starts) if feeds_others else NOTHING

    @property
    def _objects(self) -> dict[str, str | None]:
        ours = {"triggers": trigger_prefix(self.capture.token), "log": self.capture.name("log")}
        return super()._objects | ours

    @cached_property
    def _partial(self) -> PartialEntries:
        return PartialEntries(self.source.reading, self.source.relation)

    @cached_property
    def _sequences(self) -> str:
        values = (
            self.capture.last_value(part) for part in ("number", "limit", "beat", "watermark")
        )
        has_entries = f"EXISTS (SELECT FROM {self.capture.name('log')})"
        return ", ".join(["", SERVER_RUN, has_entries, *(f"coalesce({v}, -1)" for v in values)])

    @cached_property
    def _log_summary(self) -> str:
        # Equal ranges are folded first: a broken trigger logs one for every row.
        return Statement.marked(f""",
            {SERVER_RUN}, {self.capture.last_value("number")}, coalesce(sum(entries), 0)::bigint,
            coalesce(sum(entries) FILTER (WHERE is_new AND buckets IS NULL), 0)::bigint,
            coalesce(sum(removals) FILTER (WHERE is_new), 0)::bigint,
            array_agg(ROW(lower(buckets), upper(buckets), rows_kept))
                FILTER (WHERE is_new AND buckets IS NOT NULL)
            FROM (SELECT {_UNSEEN} AS is_new, buckets, count(*) AS entries, count(old) AS removals,
                         max(rows_kept) AS rows_kept
                  FROM {self.capture.name("log")} GROUP BY 1, 2) l
        """)
