"""Triggers: windows find the new rows, and a log has all other changes.

docs/architecture.md argues the order of the steps. Each is a method here, so that a test can leave it out.
"""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from transformd import sql
from transformd.changes.feed import Changes, Delta, Poll
from transformd.changes.triggers import attaching, in_doubt, subscription, writers
from transformd.changes.triggers.capture_feed import CaptureFeed
from transformd.changes.triggers.design import MOST_ENTRIES, Time
from transformd.changes.triggers.log_queries import LogQueries
from transformd.changes.triggers.names import watermark
from transformd.changes.triggers.readers import Readers
from transformd.compiler.reading import Form, Pass, Read
from transformd.progress.history import History
from transformd.progress.parts import InDoubt, Progress
from transformd.progress.record import Record
from transformd.store.locks import Blocked
from transformd.store.transactions import Outdated, Overtaken, Transaction
from transformd.time.instants import SECOND
from transformd.time.ranges import EVERYTHING, NOTHING, TIMELESS

_LAZILY = "SET LOCAL synchronous_commit = off"


@dataclass
class LogPoll(Poll):
    server_run: str = ""
    alarm: int = 0
    has_gone_back: bool = False
    """Whether the capture is behind our records, as after a restore."""
    log_is_lost: bool = False
    room: int = 0
    """For how many more entries before this reader lapses."""
    open_writers: set[int] = field(default_factory=set)
    idle_writers: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class TriggerFeed(CaptureFeed[LogPoll]):
    # Before the checkpoint's snapshot

    def poll(self, tx: Transaction, *, follow_clock: bool) -> LogPoll:
        cursor = tx.progress.log
        snapshot, frontier, row = self.probe(tx, self._queries.at_poll, follow_clock=follow_clock)
        server_run, alarm, beats, room, has_entries, mark = row
        if beats is None:
            raise Outdated  # it has lapsed, and must join again
        poll = LogPoll(snapshot.now, frontier, server_run=server_run, alarm=alarm, room=room)
        poll.has_gone_back = alarm is None or self.has_gone_back(tx.progress, snapshot.id, mark)
        poll.idle_writers = writers.still_open(tx.source, self._table, cursor.idle_writers)
        poll.log_is_lost = (
            poll.has_gone_back or alarm != cursor.alarm or poll.idle_writers != cursor.idle_writers
        )
        poll.has_changes = (
            has_entries
            or poll.log_is_lost
            or cursor.beat not in beats  # under the lock, it will show whether that is so
            or room < MOST_ENTRIES * 0.9
            or any(in_doubt.is_due(each, snapshot.id) for each in cursor.in_doubt)
        )
        return poll

    def has_gone_back(self, progress: Progress, snapshot: str, mark: int | None) -> bool:
        next_xid, stored_next_xid = (
            int(s.split(":")[1]) for s in (snapshot, progress.log.snapshot)
        )
        sync = self.source.plan.sync
        if sync and (mark is None or mark < attaching.watermark_for(sync, progress.frontier)):
            return True
        return next_xid < stored_next_xid

    def prepare(self, tx: Transaction, poll: LogPoll) -> None:
        if poll.has_gone_back:
            self.keep_loss_in_sight(tx, poll)
        if poll.log_is_lost or poll.room < MOST_ENTRIES * 0.9:
            Readers(tx.source, self.names).renew(self.log.reader)
        if not tx.progress.log.alarm:
            poll.idle_writers = self.idle_writers(tx)
        if poll.log_is_lost or (self.source.plan.sync and poll.frontier > tx.progress.frontier):
            self.raise_watermark(tx, poll.frontier)
            poll.open_writers = self.open_writers(tx)
            self.wait_for_writers(tx, poll.open_writers)

    def raise_watermark(self, tx: Transaction, frontier: int) -> None:
        """From now on, writers log every change from before the new frontier."""
        if sync := self.source.plan.sync:
            value = attaching.watermark_for(sync, frontier)
            Readers(tx.source, self.names).raise_to(watermark(Time.of(sync)), value)

    def open_writers(self, tx: Transaction) -> set[int]:
        return writers.open_writers(tx.source, self._table)

    def idle_writers(self, tx: Transaction) -> list[str]:
        return writers.idle_writers(tx.source, self._table, self.patience)

    def wait_for_writers(self, tx: Transaction, open_writers: set[int]) -> None:
        known = {xid for window in tx.progress.log.in_doubt for xid in window.writers}
        writers.wait_for(tx.source, open_writers - known, self.patience)

    def keep_loss_in_sight(self, tx: Transaction, poll: LogPoll) -> None:
        """Raising the watermark wipes out the sign, for all readers, and our checkpoint may never commit."""
        poll.alarm = Readers(tx.source, self.names).sound_alarm()

    # At the snapshot

    def check_poll(self, tx: Transaction, poll: LogPoll, server_run: str, alarm: int) -> None:
        """A crash may have undone what the poll did, or entries may have been lost since."""
        idle_writers = writers.still_open(tx.source, self._table, poll.idle_writers)
        if (server_run, alarm, idle_writers) != (poll.server_run, poll.alarm, poll.idle_writers):
            raise Overtaken

    def check_place(self, tx: Transaction, beats: Sequence[int] | None) -> None:
        """The log keeps our entries only while it has our row, and nobody else moves that."""
        if tx.progress.log.beat not in (beats or ()):
            raise Outdated

    def changes(self, tx: Transaction, poll: LogPoll, *, cautious: bool) -> Changes:
        snapshot, row = self.look(tx, self._queries.at_snapshot)
        server_run, alarm, beats, entries, images, spans = row
        source, log = self.source, tx.progress.log
        self.check_place(tx, beats)
        self.check_poll(tx, poll, server_run, alarm)
        history = History(source.plan, tx.progress, snapshot.now)
        has_lost_entries = log.alarm not in (0, poll.alarm)
        if poll.log_is_lost:
            log.recover(poll.alarm, poll.idle_writers)
        unread = self.unread(tx.record, history)
        partial, has_missed = self._partial.find(tx.source, history) if images else (NOTHING, False)
        frontier = poll.now if (images or spans) and not source.plan.sync else poll.frontier
        changes = self.open_window(tx, snapshot, frontier, poll.now)
        changes.is_news, changes.needs_acknowledging = bool(images or spans), bool(entries)
        changes.has_missed = has_missed or (
            has_lost_entries and history.may_hide_unread_rows(EVERYTHING)
        )
        changes.complete_at = poll.now
        if poll.log_is_lost:
            changes.reread(EVERYTHING)
        elif cautious and images:
            query = source.statement("logged buckets", source.reading.logged_buckets)
            changes.reread(source.reading.buckets_at(tx.source.value(query, unread.parameters)))
        if spans or partial:
            spanned = self._partial.weigh(spans or (), history, changes)
            changes.reread(spanned | partial | TIMELESS)
        doubted = in_doubt.resolve(tx.source, source, log, snapshot.id)
        if doubted and images and not source.plan.follows_buckets:
            # A row that came unlogged may have left again, logged, so that no window shows its cell.
            changes.rereads.append(source.touched_by(tx.source, unread))
        changes.rereads += doubted
        if images and (history.sealed or history.overdue):
            changes.too_late += self.count_too_late(tx, unread)
        changes.deltas = [Delta(unread)] if images and not cautious else []
        return changes

    def count_too_late(self, tx: Transaction, unread: Pass) -> int:
        count = self.source.statement("too late", self.source.reading.too_late, pinned=True)
        return int(tx.source.value(count, unread.parameters))

    def unread(self, record: Record, history: History) -> Pass:
        """The entries that neither the last checkpoint nor a build has seen. Later rows are a window's."""
        parameters = {
            **history.log_parameters,
            "built_ranges": sql.array_text(chunk.buckets.to_sql_text() for chunk in record.built),
            "built_snapshots": sql.array_text(chunk.snapshot for chunk in record.built),
        }
        return Pass(Read(Form.LOG), parameters)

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
        beat = tx.progress.log.beat
        if not tx.is_local:
            # The old snapshot would conflict with another daemon's `confirm`.
            tx.source.commit_and_go_on()
            beat = self.offer_beat(tx)
            self.secure(tx)
        tx.progress.log.advance(changes.snapshot.id, beat)

    def offer_beat(self, tx: Transaction) -> int:
        beat = 1 + secrets.randbits(52)
        if not Readers(tx.source, self.names).offer(self.log.reader, tx.progress.log.beat, beat):
            raise Outdated
        return beat

    def secure(self, tx: Transaction) -> None:
        """Make the source's snapshot durable before the destination commits.

        The snapshot may hold asynchronous commits, which a crash would undo along with their log
        entries. A later durable commit flushes them. It is on the snapshot's own connection, which
        fails if the source has crashed meanwhile, so nothing may read the source after this.
        """
        tx.source.commit_and_go_on()
        # The log is trimmed on the strength of this commit.
        tx.dest.script("SET LOCAL synchronous_commit = on")

    def confirm(self, progress: Progress, changes: Changes) -> None:
        if self.databases.source is self.databases.dest and not changes.needs_acknowledging:
            return
        timeout = self.definition.config.timeout
        with self.databases.source.transaction(_LAZILY, timeout=timeout) as session:
            readers = Readers(session, self.names)
            readers.advance(self.log.reader, progress.log.beat, progress.log.snapshot)
            if changes.needs_acknowledging:
                # Of two readers that finish together, the later one must see the other's row.
                session.commit_and_go_on(durably=False)
                if readers.trim():
                    session.commit_and_go_on(durably=False)
                    with suppress(Blocked), session.savepoint():
                        subscription.tidy(session, self.names, narrow=False)

    def end_chunk(self, tx: Transaction) -> None:
        if not tx.is_local:
            Readers(tx.source, self.names).raise_to("limit", 0)  # so that there is a write to flush
            self.secure(tx)

    @property
    def _table(self) -> str:
        return self.source.plan.table.qualified

    @property
    def patience(self) -> float:
        return min(1, self.definition.config.period / SECOND)

    @cached_property
    def _queries(self) -> LogQueries:
        return LogQueries(self.log, self.source.plan.sync, self._partial.span)
