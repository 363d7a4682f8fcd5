"""Keeping up with the source's catalog: triggers in place, and unseen changes marked pending."""

from transformd import sql
from transformd.changes import catalog
from transformd.changes.catalog import Survey
from transformd.changes.triggers import capture
from transformd.changes.triggers.capture import MOST_ENTRIES
from transformd.engine.checkpoint.finish import state_of
from transformd.engine.compiled import CompiledTransform, Outdated
from transformd.engine.deploy.install import mark_pending
from transformd.errors import Invalid
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.store.definitions import SourceRecord
from transformd.store.progress import Progress
from transformd.time.ranges import EVERYTHING, NOTHING


def attach(compiled: CompiledTransform, found: Survey) -> None:
    """`found` is a survey from the snapshot in which the job was compiled."""
    definition, known = compiled.definition, compiled.definition.layout.source
    if _record_of(compiled, found) == known:
        return
    lock = f"LOCK {definition.lock_table} IN EXCLUSIVE MODE"
    with compiled.dest_database.transaction(
        lock, timeout=compiled.config.timeout, pinned=False, pauses=True
    ) as dest:
        record = stored.load(dest, definition.number)
        if record is None or record.revision != definition.revision:
            raise Outdated
        progress, changed = record.progress, found.changed_since(known, _unused(compiled, found))
        if not compiled.config.is_continuous and not progress.pending:
            changed = NOTHING  # a batch is built again only when asked
        if _capture_of(compiled, found) != known.capture:
            # The source commits first. If we stop before the destination does, this is done again.
            with compiled.source_database.transaction(
                timeout=compiled.config.timeout, pinned=False
            ) as source:
                found = _replace_capture(source, compiled, found)
            fresh, changed = Progress(), EVERYTHING
            progress.snapshot, progress.beat, progress.unsettled = fresh.snapshot, fresh.beat, []
            progress.log_limit = MOST_ENTRIES
        mark_pending(
            dest,
            compiled,
            record,
            History(compiled.plan, progress, compiled.inspection.now).cover(changed),
        )
        definition.layout.source = _record_of(compiled, found)
        definitions.save(dest, definition)
        stored.save(dest, definition.number, progress, state_of(compiled, progress), [])


def check(compiled: CompiledTransform, found: Survey) -> None:
    if compiled.source.capture and found.escapes_triggers:
        raise Invalid(
            "triggers can't see changes to this table's foreign partitions or inheritance "
            'children; use "capture: poll"',
            "sync",
            "capture",
        )


def _unused(compiled: CompiledTransform, found: Survey) -> set[int]:
    """New partitions that brought no rows, such as those that are made ahead of their time."""
    known = compiled.definition.layout.source
    unused = set(found.empty) - known.members.keys()
    if unused and compiled.source.capture and _capture_of(compiled, found) == known.capture:
        with compiled.source_database.transaction(timeout=compiled.config.timeout) as source:
            unused -= compiled.source.capture.logged_members(source)
    return unused


def _replace_capture(source: Session, compiled: CompiledTransform, before: Survey) -> Survey:
    token = compiled.definition.layout.token
    if compiled.source.capture:
        compiled.source.capture.install(source)
    else:
        capture.remove(source, token, for_good=not compiled.is_local)
    if compiled.config.source.transform is not None:
        return before
    after = catalog.survey(source, compiled.source.relation, compiled.plan, token)
    if after.shape != before.shape:
        raise Outdated
    return after


def _capture_of(compiled: CompiledTransform, found: Survey) -> str:
    """Equals the stored text only while the installed triggers are sound and the right ones."""
    if compiled.source.capture is None:
        return ""
    state = (found.shape, found.log_file, found.has_triggers, sorted(found.owners))
    return sql.digest(str(state), *compiled.source.capture.statements)


def _record_of(compiled: CompiledTransform, found: Survey) -> SourceRecord:
    return SourceRecord(found.stamp, found.shape, _capture_of(compiled, found), found.members)
