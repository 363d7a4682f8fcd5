"""Making the stored definition, and the tables behind it, match a config that has been judged."""

import secrets
from copy import deepcopy
from dataclasses import replace

from transformd import sql
from transformd.changes import feeds
from transformd.config.models import TransformConfig
from transformd.engine.checkpoint import issues
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy import compare, enums, exposure, upgrading
from transformd.engine.deploy.compare import Judgement
from transformd.engine.deploy.remapping import Remapping, describe
from transformd.engine.retention import removed, unfilled
from transformd.engine.storage import destination
from transformd.engine.storage.cells import CellWriter
from transformd.engine.storage.tables import Tables
from transformd.progress.history import History
from transformd.progress.record import Record
from transformd.store import definitions, privileges
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.store.definitions import Definition, Layout
from transformd.store.transactions import Transaction
from transformd.time.instants import EARLIEST
from transformd.time.ranges import EVERYTHING, NOTHING


def draft(session: Session, config: TransformConfig, stored_as: Definition | None) -> Definition:
    """The definition that a config would have. Nothing is written."""
    if stored_as is None:
        layout = Layout(secrets.token_hex(5), destination.locate(session, config, None))
        return Definition(0, 0, config, layout)
    layout = deepcopy(stored_as.layout)
    layout.dest = destination.locate(session, config, layout.dest)
    return replace(stored_as, config=config, layout=layout)


def check(session: Session, tables: Tables) -> bool:
    """Raise what only the destination's columns and place can show. Gives whether it exists."""
    _ = tables.publishing.columns, tables.publishing.expiring_column
    return destination.exists(
        session, tables.layout.dest, tables.layout.token, tables.plan.config.id
    )


def install(
    session: Session,
    draft: CompiledTransform,
    before: Definition | None,
    judgement: Judgement,
    *,
    force: bool,
) -> None:
    """Under the transform's locks. The draft's definition becomes the stored one."""
    definition, source, tables = draft.definition, draft.source, draft.tables
    layout = definition.layout
    dest_exists = check(session, tables)
    record = (before and stored.load(session, definition.number)) or Record()
    tx = Transaction(session, session, definition, record)
    cells, backfill = draft.writer(tx, source.inspected_at), record.progress.backfill
    history, kept = cells.history, None if judgement.change else before
    if before and not kept and (force or backfill.is_built):
        backfill.replace_result(None if force else compare.oldest_bucket(session, before))
    reworded: list[str] = []
    if kept is None:
        _start_afresh(cells, keeps_seal=draft.feed.reads_raw_rows)
    else:
        _keep_what_has_aged(history, kept.config)
        removed.settle(session, layout, history)
        remapping = Remapping(tables, deepcopy(layout))
        remapping.apply(tx, history)
        reworded = remapping.reworded
        assert kept.layout.table
        if enums.follow(cells, kept.layout.table, force=force) or remapping.retypes_query:
            # Cells of rows that the migration removed may not fit the new types.
            layout.is_published = False
            tx.mark_pending(history, history.live)
    if judgement.resyncs:
        tx.progress.window.restart()
        tx.progress.log.doubt([])
        tx.mark_pending(history, history.live)
    layout.table_oid, layout.compiled_at = source.relation.oid, layout.compiled_at or history.now
    outdated = unfilled.update(layout, record, history)
    tx.mark_pending(
        history, history.cover(draft.feed.follow_definition(history, tables.publishing, kept))
    )
    tables.follow_layout()
    for column in tables.publishing.columns:
        if column.name in reworded:
            outdated |= ~tables.publishing.unfilled_in(column) - tx.progress.pending
    if _fit_destination(session, tables, before, exists=dest_exists):
        if not force:
            destination.check_state_is_whole(session, tables, history)
        outdated = EVERYTHING
    privileges.keep_new_state_private(session)
    exposure.admit(session, definition)
    cells.publish(outdated)
    if before is None or _as_stored(definition) != _as_stored(before):
        definitions.save(session, definition)
    if stored.has_changed(record):
        tx.save()
    tx.set_issues({"index": issues.missing_index(source), "upgrade": upgrading.issue(source.plan)})
    if definition.refused is None:
        tx.set_issues({"definition": None})


def drop_cell_tables(session: Session, layout: Layout) -> None:
    tables = (sql.quote("transformd", name) for name in layout.tables | layout.removed)
    session.script(*(f"DROP TABLE IF EXISTS {table}" for table in tables))


def _fit_destination(
    session: Session, tables: Tables, before: Definition | None, *, exists: bool
) -> bool:
    """Gives whether all its rows must be published again."""
    layout, publishing = tables.layout, tables.publishing
    if not exists:
        layout.is_published = True
        if token := destination.adopt(session, publishing, layout):
            gone = Definition(0, 0, tables.plan.config, replace(layout, token=token))
            feeds.uninstall(session, session, gone)
        else:
            destination.create(session, publishing, layout)
            exposure.restrict(session, layout.dest, is_confidential=layout.has_row_security)
        return before is not None
    assert before
    lacks_values = destination.mend(session, publishing, layout)
    has_other_policy = tables.plan.config.retention_policy != before.config.retention_policy
    if layout.is_published and has_other_policy:
        destination.reindex_for_age(session, publishing, layout)
        return True
    return lacks_values


def _start_afresh(cells: CellWriter, *, keeps_seal: bool) -> None:
    """With `keeps_seal`, what `seal` closed is closed again once it is built."""
    tx, layout, progress = cells.tx, cells.tables.layout, cells.tx.progress
    drop_cell_tables(tx.dest, layout)
    tx.dest.script(*cells.tables.create_statements)
    layout.unfilled, layout.filling, layout.refilling = {}, {}, NOTHING
    layout.removed, layout.unsealed_rows = {}, {}
    layout.is_published = not layout.meaning
    describe(cells.tables)
    bucketing, closed = cells.tables.plan.bucketing, progress.sealing.closed_before
    is_kept = keeps_seal and closed > EARLIEST
    progress.sealing.restart(
        bucketing.rounding.floor(closed) if bucketing and is_kept else EARLIEST
    )
    progress.window.restart()
    progress.backfill.restart()
    progress.brake.restart()
    progress.log.doubt([])
    tx.mark_pending(cells.history, EVERYTHING)
    tx.set_issues({"parent": None, "rewritten": None})


def _keep_what_has_aged(history: History, old: TransformConfig) -> None:
    """A longer age comes too late for buckets that passed the old one while nothing ran."""
    before, now = history.recent_ages(old), history.recent_ages(history.plan.config)
    if before and (not now or min(now.values()) > min(before.values())):
        history.progress.sealing.lengthen_retention(history.aged_under(old), min(before.values()))


def _as_stored(definition: Definition) -> object:
    refused = definition.refused and definitions.without_secrets(definition.refused)
    formulas = [column.formula for column in definition.layout.columns.values()]
    return definitions.without_secrets(definition.config), refused, definition.layout, formulas
