"""Keeping up with the source's catalog: triggers in place, and unseen changes marked pending."""

from transformd import sql
from transformd.changes import capture, catalog
from transformd.changes.capture import MOST_ENTRIES
from transformd.changes.catalog import Survey
from transformd.engine.conclusion import state_of
from transformd.engine.history import History
from transformd.engine.install import mark_pending
from transformd.engine.job import Job, Outdated
from transformd.errors import Invalid
from transformd.store import definitions
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.store.definitions import SourceRecord
from transformd.store.progress import Progress
from transformd.time.ranges import EVERYTHING, NOTHING


def attach(job: Job, found: Survey) -> None:
    """`found` is a survey from the snapshot in which the job was compiled."""
    definition, known = job.definition, job.definition.layout.source
    if _record_of(job, found) == known:
        return
    lock = f"LOCK {definition.lock_table} IN EXCLUSIVE MODE"
    with job.dest_database.transaction(
        lock, timeout=job.config.timeout, pinned=False, pauses=True
    ) as dest:
        record = stored.load(dest, definition.number)
        if record is None or record.revision != definition.revision:
            raise Outdated
        progress, changed = record.progress, found.changed_since(known, _unused(job, found))
        if not job.config.is_continuous and not progress.pending:
            changed = NOTHING  # a batch is built again only when asked
        if _capture_of(job, found) != known.capture:
            # The source commits first. If we stop before the destination does, this is done again.
            with job.source_database.transaction(
                timeout=job.config.timeout, pinned=False
            ) as source:
                found = _replace_capture(source, job, found)
            fresh, changed = Progress(), EVERYTHING
            progress.snapshot, progress.beat, progress.unsettled = fresh.snapshot, fresh.beat, []
            progress.log_limit = MOST_ENTRIES
        mark_pending(
            dest, job, record, History(job.plan, progress, job.inspection.now).cover(changed)
        )
        definition.layout.source = _record_of(job, found)
        definitions.save(dest, definition)
        stored.save(dest, definition.number, progress, state_of(job, progress), [])


def check(job: Job, found: Survey) -> None:
    if job.source.capture and found.escapes_triggers:
        raise Invalid(
            "triggers can't see changes to this table's foreign partitions or inheritance "
            'children; use "capture: poll"',
            "sync",
            "capture",
        )


def _unused(job: Job, found: Survey) -> set[int]:
    """New partitions that brought no rows, such as those that are made ahead of their time."""
    known = job.definition.layout.source
    unused = set(found.empty) - known.members.keys()
    if unused and job.source.capture and _capture_of(job, found) == known.capture:
        with job.source_database.transaction(timeout=job.config.timeout) as source:
            unused -= job.source.capture.logged_members(source)
    return unused


def _replace_capture(source: Session, job: Job, before: Survey) -> Survey:
    token = job.definition.layout.token
    if job.source.capture:
        job.source.capture.install(source)
    else:
        capture.remove(source, token, for_good=not job.is_local)
    if job.config.source.transform is not None:
        return before
    after = catalog.survey(source, job.source.relation, job.plan, token)
    if after.shape != before.shape:
        raise Outdated
    return after


def _capture_of(job: Job, found: Survey) -> str:
    """Equals the stored text only while the installed triggers are sound and the right ones."""
    if job.source.capture is None:
        return ""
    state = (found.shape, found.log_file, found.has_triggers, sorted(found.owners))
    return sql.digest(str(state), *job.source.capture.statements)


def _record_of(job: Job, found: Survey) -> SourceRecord:
    return SourceRecord(found.stamp, found.shape, _capture_of(job, found), found.members)
