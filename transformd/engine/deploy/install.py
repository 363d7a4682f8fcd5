"""Making the stored definition, and the tables behind it, match a config.

Settings apply at once, and added aggregations are filled in place. Any other change of meaning
starts the cells afresh while the destination keeps the old result, unless sealed history would go.
"""

import secrets
from copy import deepcopy
from dataclasses import replace

from transformd import sql
from transformd.compiler.chain import ChainReading
from transformd.compiler.inherited_gaps import follow_gaps
from transformd.compiler.plan import Plan
from transformd.compiler.statement import Statement
from transformd.compiler.storage import BUCKET
from transformd.config.models import TransformConfig
from transformd.engine.checkpoint import issues
from transformd.engine.checkpoint.finish import state_of
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.engine.deploy import widening
from transformd.engine.deploy.inspection import Inspection
from transformd.engine.retention import brake, unfilled
from transformd.engine.storage import destination
from transformd.engine.storage.cells import CellWriter
from transformd.errors import Invalid
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.store.definitions import Definition, Layout
from transformd.store.progress import Brake, Issue, Progress, Record
from transformd.store.urls import without_password
from transformd.time.instants import EARLIEST
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges


class WouldLoseHistory(Exception):
    def __init__(self, change: str) -> None:
        self.change = change

    def error(self, transform_id: str) -> Invalid:
        """For when it is the source that changed, so that there is no old config to go on with."""
        return Invalid(
            f"a change to the source or the parent {self.change}, which would lose sealed history; undo "
            f'it, or give up that history with "transformd reset {transform_id} --force"'
        )

    def issue(self, transform_id: str) -> Issue:
        return Issue(
            "yellow",
            f"the new config {self.change}, which would lose sealed history, so the old one keeps "
            "running; undo the change, give the new config another id and table, or give up that "
            f'history with "transformd reset {transform_id} --force"',
        )


def draft(session: Session, config: TransformConfig, stored_as: Definition | None) -> Definition:
    """The definition that a config would have. Nothing is written."""
    if stored_as is None:
        layout = Layout(secrets.token_hex(5), destination.locate(session, config, None))
        return Definition(0, 0, config, layout)
    layout = deepcopy(stored_as.layout)
    layout.dest = destination.locate(session, config, layout.dest)
    return replace(stored_as, config=config, layout=layout)


def check(session: Session, compiled: CompiledTransform) -> bool:
    """Raise what only the destination's columns and place can show. Gives whether it exists."""
    _ = compiled.publishing.columns, compiled.publishing.expiring_column
    return destination.exists(
        session, compiled.definition.layout.dest, compiled.definition.layout.token
    )


def change_of_meaning(compiled: CompiledTransform, before: Definition) -> str | None:
    """Why the stored cells can't serve the compiled, if they can't."""
    if not _is_same_source(compiled.inspection, before):
        return "reads another table"
    layout, columns = (
        widening.widened(compiled, before.layout),
        destination.stored_columns(compiled.publishing),
    )
    if meaning_of(compiled.plan) != layout.meaning:
        return "filters or groups the rows differently"
    for name, column in layout.columns.items():
        if columns.get(name) != column:
            return f'{"changes" if name in columns else "removes"} the column "{name}"'
    tables = _tables(compiled)
    for name, types in layout.tables.items():
        if not types.items() <= tables.get(name, {}).items():
            return "changes what an aggregation stores"
    return None


def holds_history(
    session: Session, compiled: CompiledTransform, before: Definition, history: History
) -> bool:
    progress = history.progress
    kept_before = unfilled.kept_before(history)
    if progress.is_built and before.config.retention is not None:
        # The old age rules too: its rows may have gone while the daemon was down.
        kept_before = max(kept_before, history.now - before.config.retention)
    oldest = _oldest_bucket(session, before)
    has_sealed = oldest is not None and oldest < kept_before
    only_children_have = progress.dropped_before > EARLIEST and before.layout.children
    if has_sealed or progress.brake.held or only_children_have:
        return True
    return _is_same_source(compiled.inspection, before) and brake.would_hold(
        session, compiled, before
    )


def install(
    session: Session, compiled: CompiledTransform, before: Definition | None, *, force: bool
) -> None:
    """Under the transform's locks. `compiled.definition` is a draft, which becomes the stored one."""
    definition, layout = compiled.definition, compiled.definition.layout
    dest_exists = check(session, compiled)
    if before is None:
        record = Record(0, Progress(), {}, [])
    else:
        record = stored.load(session, definition.number) or Record(0, Progress(), {}, [])
    progress, unchanged = record.progress, stored.serialize(record.progress)
    turn, history = (
        Transaction(session, session, record),
        History(compiled.plan, progress, compiled.inspection.now),
    )
    change = before and change_of_meaning(compiled, before)
    if before and change and not force and holds_history(session, compiled, before, history):
        raise WouldLoseHistory(change)
    if before and change and (force or progress.is_built):
        progress.oldest_replaced = None if force else _oldest_bucket(session, before)
    if before is None or change:
        _start_afresh(session, compiled, record)
    else:
        _keep_what_has_aged(compiled, before, progress)
        if widening.convert(session, compiled, before.layout):
            forget_noted_cells(compiled, progress)
        _extend(session, compiled, record, history)
        _follow_settings(session, compiled, before, record, history)
    layout.columns, layout.meaning = (
        destination.stored_columns(compiled.publishing),
        meaning_of(compiled.plan),
    )
    layout.tables, layout.table = _tables(compiled), compiled.plan.table
    layout.table_oid, layout.compiled_at = (
        compiled.inspection.relation.oid,
        layout.compiled_at or compiled.inspection.now,
    )
    outdated = unfilled.update(layout, record, history)
    if isinstance(compiled.reading, ChainReading):
        filled = follow_gaps(
            compiled.reading, compiled.publishing, layout.filled_from, progress.sealed_before
        )
        mark_pending(session, compiled, record, history.cover(filled))
    del compiled.publishing  # it was compiled with the gaps as they were
    if _fit_destination(session, compiled, before, exists=dest_exists):
        outdated = EVERYTHING
    CellWriter(compiled, turn, history).publish(outdated)
    if before is None or _as_stored(definition) != _as_stored(before):
        definitions.save(session, definition)
    if before is None or stored.serialize(progress) != unchanged:
        stored.save(session, definition.number, progress, state_of(compiled, progress), [])
    issues.set_all(turn, definition.number, {"index": issues.missing_index(compiled)})
    if definition.refused is None:
        issues.set_all(turn, definition.number, {"definition": None})


def mark_pending(
    session: Session, compiled: CompiledTransform, record: Record, buckets: Ranges
) -> None:
    """Have buckets rebuilt, even those that a build has done since the last checkpoint."""
    if not buckets:
        return
    progress = record.progress
    # Their log entries are yet to be skipped, which only a checkpoint can do. So they are redone.
    for part in record.built:
        progress.totals.add(part.statistics)
    stored.clear_built(session, compiled.definition.number)
    record.built = []
    progress.pending |= buckets
    progress.extent = None
    if compiled.definition.layout.is_published:
        progress.complete_until = History(compiled.plan, progress, 0).complete_until


def forget_noted_cells(compiled: CompiledTransform, progress: Progress) -> None:
    """Have unsettled windows name whole buckets, and so hold no keys or ids."""
    for window in progress.unsettled:
        window.buckets |= compiled.reading.buckets_at({bucket for bucket, _, _ in window.cells})
        window.cells = []


def drop_cell_tables(session: Session, layout: Layout) -> None:
    session.script(
        *(f"DROP TABLE IF EXISTS {sql.quote('transformd', name)}" for name in layout.tables)
    )


def _oldest_bucket(session: Session, definition: Definition) -> int | None:
    root = sql.quote("transformd", next(iter(definition.layout.tables)))
    query = Statement(f"SELECT min({BUCKET}) FROM {root} WHERE {BUCKET} > '-infinity'")
    oldest: int | None = session.value(query)
    return oldest


def _fit_destination(
    session: Session, compiled: CompiledTransform, before: Definition | None, *, exists: bool
) -> bool:
    """Gives whether all its rows must be published again."""
    layout = compiled.definition.layout
    if before is None or not exists:
        destination.create(session, compiled.publishing, layout)
        layout.is_published = True
        return before is not None
    lacks_values = destination.mend(session, compiled.publishing, layout)
    if layout.is_published and compiled.config.retention_policy != before.config.retention_policy:
        destination.reindex_for_age(session, compiled.publishing, layout)
        return True
    return lacks_values


def _start_afresh(session: Session, compiled: CompiledTransform, record: Record) -> None:
    layout, old = compiled.definition.layout, record.progress
    drop_cell_tables(session, layout)
    session.script(
        *(statement for table in compiled.tables.values() for statement in table.create())
    )
    layout.filled_from, layout.filling = {}, []
    layout.is_published = not layout.meaning
    old.sealed_before = old.checked_before = old.dropped_before = old.frontier = EARLIEST
    old.former_retention, old.read_early = None, 0
    old.orphaned_before, bucketing = EARLIEST, compiled.plan.bucketing
    # What `seal` closed is closed again once it is built. A child's comes from its parent.
    if bucketing and old.closed_before > EARLIEST and compiled.config.source.transform is None:
        old.closed_before = bucketing.rounding.floor(old.closed_before)
    else:
        old.closed_before = EARLIEST
    old.is_built, old.brake, old.forced, old.unsettled = False, Brake(), NOTHING, []
    mark_pending(session, compiled, record, EVERYTHING)


def _keep_what_has_aged(
    compiled: CompiledTransform, before: Definition, progress: Progress
) -> None:
    """A longer age comes too late for buckets that passed the old one while nothing ran."""
    old, new, now = before.config.retention, compiled.config.retention, compiled.inspection.now
    if old and progress.is_built and compiled.plan.bucketing and (new is None or new > old):
        aged = compiled.plan.bucketing.rounding.ceil(now - old)
        if aged > progress.sealed_before:
            progress.former_retention = progress.former_retention or (aged, old)


def _extend(
    session: Session, compiled: CompiledTransform, record: Record, history: History
) -> None:
    layout = compiled.definition.layout
    added = [
        name
        for name in destination.stored_columns(compiled.publishing)
        if name not in layout.columns
    ]
    for table in compiled.tables.values():
        had = layout.tables.get(table.name)
        missing = [name for name in table.states if had is None or name not in had]
        if had is None:
            session.script(*table.create())
        elif missing:
            columns = (f"ADD COLUMN {sql.quote(name)} {table.states[name]}" for name in missing)
            session.script(f"ALTER TABLE {table.qualified} {', '.join(columns)}")
        added += [f"{table.name}.{name}" for name in missing]
    if added:
        mark_pending(session, compiled, record, unfilled.begin(layout, added, history))


def _follow_settings(
    session: Session,
    compiled: CompiledTransform,
    before: Definition,
    record: Record,
    history: History,
) -> None:
    config, progress = compiled.config, record.progress
    if sync_signature(config) != sync_signature(before.config):
        progress.frontier, progress.unsettled = EARLIEST, []
        mark_pending(session, compiled, record, history.live)
    if (
        config.retention != before.config.retention
        and config.polls
        and not progress.former_retention
    ):
        # No check can have been missed under an age that was not yet set.
        progress.checked_before = max(progress.checked_before, history.aged_before)
        mark_pending(session, compiled, record, history.overdue & history.live)


def sync_signature(config: TransformConfig) -> object:
    time = config.sync.time if config.sync else None
    field = time and (time.field, time.format, config.source.time_zone)
    return config.sync and (config.sync.capture, field)


def _is_same_source(inspection: Inspection, before: Definition) -> bool:
    """By name, as after a swap or a move to another server, or by identity, as after a rename."""
    known, table = before.layout.table, inspection.relation.table
    assert known
    urls = (config.source.url for config in (inspection.plan.config, before.config))
    is_same_database = len({url and without_password(url) for url in urls}) == 1
    is_renamed = is_same_database and before.layout.table_oid == inspection.relation.oid
    return is_renamed or known.qualified == table.qualified


def meaning_of(plan: Plan) -> str:
    """Which rows are grouped, and how."""
    selectors = [
        plan.meanings[name] for name, node in plan.nodes.items() if node.keeps() is not None
    ]
    bucket = plan.bucketing.key.name if plan.bucketing else ""
    return sql.digest(plan.root.name, bucket, *(c.signature for c in plan.admitted), *selectors)


def _tables(compiled: CompiledTransform) -> dict[str, dict[str, str]]:
    return {table.name: table.columns for table in compiled.tables.values()}


def _as_stored(definition: Definition) -> object:
    refused = definition.refused and definitions.without_secrets(definition.refused)
    return definitions.without_secrets(definition.config), refused, definition.layout
