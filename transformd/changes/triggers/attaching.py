"""Bringing a transform and its table's capture together, each time that the transform is compiled."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from transformd import sql
from transformd.changes.catalog import Survey
from transformd.changes.source import Source
from transformd.changes.triggers import capture, subscription
from transformd.changes.triggers.design import Needs, Time, Value
from transformd.changes.triggers.names import Names, watermark
from transformd.changes.triggers.readers import Reader, Readers, home_of
from transformd.changes.triggers.subscription import Subscription
from transformd.changes.triggers.takeover import OldCapture
from transformd.compiler.logged import unseen_by
from transformd.compiler.plan import Plan
from transformd.compiler.statement import Statement
from transformd.expressions.times import TimeColumn
from transformd.store.catalog import Relation
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition, Layout, SourceRecord
from transformd.store.locks import Blocked
from transformd.store.transactions import Outdated, Transaction
from transformd.time.instants import DAY, EARLIEST, MILLISECOND
from transformd.time.ranges import EVERYTHING, Ranges


def needs_of(plan: Plan) -> Needs:
    values = (
        Value.of(column, plan.fields.used[column.name]) for column in plan.fields.used_columns
    )
    return Needs(
        tuple(values),
        Time.of(plan.sync) if plan.sync else None,
        Time.of(plan.bucketing.column) if plan.bucketing else None,
    )


def watermark_for(sync: TimeColumn, frontier: int) -> int:
    """In milliseconds. For a wall clock, the latest that one before the frontier can show."""
    if sync.is_local:
        frontier += max(sync.zone.offset(frontier + days * DAY) for days in (-1, 0, 1))
    return -(-max(frontier, EARLIEST) // MILLISECOND)


def known_capture(layout: Layout) -> Names | None:
    if layout.source.log:
        return Names(layout.source.log.capture)
    return Names(layout.token) if layout.source.capture else None


def foreseen(session: Session, relation: Relation, plan: Plan, layout: Layout) -> Subscription:
    known = known_capture(layout)
    names = capture.choose(session, relation, known.capture if known else None)
    reader = layout.source.log.reader if layout.source.log else layout.token
    return Subscription.read(session, names, relation, reader, needs_of(plan))


def detach(dest: Session, source: Session, definition: Definition) -> list[str]:
    layout = definition.layout
    if (old := OldCapture(source, Names(layout.token))).exists():
        old.drop()
    return subscription.leave(source, layout.token, home_of(dest, source), known_capture(layout))


@dataclass(frozen=True)
class Attachment:
    tx: Transaction
    source: Source
    database: Database
    """The source's."""
    survey: Survey
    look_again: Callable[[Session], Survey]
    kept: Collection[Names]
    """All the captures that the transform now reads."""
    has_left_any: bool
    """Whether it has stopped reading some other table."""

    def run(self) -> tuple[SourceRecord, Ranges]:
        layout, log = self.tx.definition.layout, self.source.reading.log
        assert log
        timeout, was_read = self.tx.definition.config.timeout, self.tx.progress.log.snapshot
        names, known = Names(log.capture), layout.source
        if self.has_left_any or (known.log and known.log.capture != log.capture):
            with self.database.transaction(pinned=False, timeout=timeout) as session:
                home = home_of(self.tx.dest, session)
                subscription.leave(session, layout.token, home, known_capture(layout), self.kept)
        with self.database.transaction(pinned=False, timeout=timeout) as session:
            capture.lock(session, str(self.source.relation.oid))
            capture.lock(session, names.capture)
            if capture.choose(session, self.source.relation, names.capture) != names:
                raise Outdated
            old = OldCapture(session, Names(layout.token))
            has_old = old.exists() and (known.log is None or old.names != names)
            missed = self._stop(old) if has_old and known.log is None else None
            record, changed = self._join(session, names, log.reader, missed)
        if has_old:
            with self.database.transaction(pinned=False, timeout=0) as session:
                since = None if missed is None else was_read
                self._take_entries(replace(old, session=session), record, since)
        return record, changed

    def _stop(self, old: OldCapture) -> Ranges | None:
        """Stop the triggers of 0.2.0. Gives the times that its log does not speak for, or None for all."""
        plan, progress = self.source.plan, self.tx.progress
        old.lock(self.source.relation)
        is_local = home_of(self.tx.dest, old.session) == ""
        survey = old.surveyed(self.look_again(old.session))
        is_whole = survey.shape == self.tx.definition.layout.source.shape and old.is_whole(
            progress.log, progress.frontier if plan.sync else None, is_local=is_local
        )
        missed = self._changed(old.session, old.names, survey) if is_whole else None
        old.disable(self.source.relation)
        return missed

    def _join(
        self, session: Session, names: Names, reader: str, missed: Ranges | None
    ) -> tuple[SourceRecord, Ranges]:
        """`missed` is given if the old log has all else."""
        relation, plan, progress = self.source.relation, self.source.plan, self.tx.progress
        known, home = self.tx.definition.layout.source, home_of(self.tx.dest, session)
        found = Subscription.read(session, names, relation, reader, needs_of(plan))
        found = found.with_own_row(home, progress.log.beat if known.log else 0)
        has_locked = found.serve(session)

        # The fingerprint first: a change after it makes the next poll look again.
        survey = self.look_again(session) if has_locked else self.survey
        fingerprint = session.value(Statement(f"SELECT {capture.fingerprint(names, found.mark)}"))
        found = Subscription.read(session, names, relation, found.reader, found.needs)
        if survey.shape != self.survey.shape:
            raise Outdated
        if not found.is_served:
            raise found.refusal()
        versions, readers = found.capture.versions(session), Readers(session, names)
        survey = survey.with_triggers(versions)
        evidence = (
            versions[0],
            found.capture.parts["log"].detail["file"],
            survey.shape,
            found.mark,
        )
        record = replace(
            survey.record,
            fingerprint=f"{survey.fingerprint} {fingerprint}",
            capture=sql.digest(str(evidence)),
            log=found.log,
        )
        if found.row and (record.capture, record.log) == (known.capture, known.log):
            if found.row.transform != plan.config.id:
                readers.rename(found.reader, plan.config.id)
            return record, self._changed(session, names, survey)

        if plan.sync:
            readers.raise_to(
                watermark(Time.of(plan.sync)), watermark_for(plan.sync, progress.frontier)
            )
        row = Reader(found.reader, plan.config.id, home, None, found.needs, found.mark)
        # Until the old entries have moved, the log must keep them.
        snapshot = readers.join(row, None if missed is None else progress.log.snapshot)
        alarm, in_doubt = readers.alarm(), progress.log.in_doubt
        # With no lock, open writers may not log for us yet. The first poll then sees to them.
        progress.log.restart(snapshot, alarm if has_locked or missed is not None else 0)
        if missed is None:
            return record, EVERYTHING
        progress.log.doubt(in_doubt)
        # A finished chunk of a build could not tell which of the moved entries it has seen.
        return record, missed | progress.pending

    def _take_entries(self, old: OldCapture, record: SourceRecord, since: str | None) -> None:
        assert record.log
        names, until = Names(record.log.capture), self.tx.progress.log.snapshot
        if since:
            old.move_entries(sorted(self.source.plan.fields.used), since, until, record.log)
            Readers(old.session, names).advance(record.log.reader, 0, until)
        Readers(old.session, names).trim()
        if old.names != names:
            old.empty()
            with suppress(Blocked), old.session.savepoint():  # else at the next compilation
                old.drop()

    def _changed(self, session: Session, names: Names, survey: Survey) -> Ranges:
        """A new partition that is empty may still have had rows, if the log says so."""
        known = self.tx.definition.layout.source
        if unused := survey.unused_since(known):
            unseen = unseen_by("%(snapshot)s::pg_snapshot")
            query = Statement.fixed(f"SELECT DISTINCT member FROM {names('log')} WHERE {unseen}")
            unused -= {
                oid for (oid,) in session.run(query, {"snapshot": self.tx.progress.log.snapshot})
            }
        return survey.changed_since(known, unused)
