"""What a config means for what is stored. `plan` shows this judgement, and `run` acts on it.

Settings apply at once, and added aggregations are filled in place. Any other change of meaning
starts the cells afresh while the destination keeps the old result, unless sealed history would go.
"""

from dataclasses import dataclass, replace
from typing import Literal

from transformd import sql
from transformd.changes.source import Source
from transformd.compiler import aging
from transformd.compiler.statement import Statement
from transformd.compiler.storage import BUCKET
from transformd.config.models import TransformConfig
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy import widening
from transformd.engine.deploy.upgrading import upgrade
from transformd.engine.retention import brake
from transformd.engine.storage.tables import Tables
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.store.definitions import Definition, meaning_of
from transformd.store.urls import without_password
from transformd.time.ages import Age
from transformd.time.instants import EARLIEST

Action = Literal["create", "keep", "adjust", "extend", "rebuild", "refuse"]


@dataclass(frozen=True)
class Judgement:
    action: Action
    summary: str
    change: str | None = None
    """Why the stored cells can't serve the config, if they can't."""
    resyncs: bool = False
    """Whether changes are found in another way, which has all unsealed buckets read again."""


def judge(
    dest: Session, draft: CompiledTransform, before: Definition | None, *, force: bool = False
) -> Judgement:
    """With `force`, sealed history is given up rather than the config refused."""
    if before is None:
        return Judgement("create", "new")
    config = draft.config
    upgraded = upgrade(draft.tables, before.layout)
    if change := _change_of_meaning(
        draft.source, draft.tables, replace(before, layout=upgraded.layout)
    ):
        if not force and _holds_history(dest, draft, before):
            refusal = (
                f"the new config {change}, which would lose sealed history, so the old one keeps "
                "running; undo the change, give the new config another id and table, or give up that "
                f'history with "transformd reset {config.id} --force"'
            )
            return Judgement("refuse", refusal, change)
        summary = f"it {change}, so it is rebuilt; readers see the old result until then"
        return Judgement("rebuild", summary, change)
    resyncs = _sync_of(config) != _sync_of(before.config)
    if added := [name for name in draft.tables.dest_columns if name not in before.layout.columns]:
        summary = f"it adds {', '.join(added)}, filled in place, and NULL in sealed buckets whose rows have gone"
        return Judgement("extend", summary, resyncs=resyncs)
    if upgraded.rereads:
        summary = (
            "this version reads some of its values differently, so unsealed buckets are read again"
        )
        return Judgement("extend", summary, resyncs=resyncs)
    if definitions.differ(config, before.config):
        return Judgement("adjust", "new settings, which apply at once", resyncs=resyncs)
    return Judgement("keep", "unchanged")


def judge_move(old_dest: Session, draft: CompiledTransform, before: Definition) -> Judgement:
    """For another `dest.url`. The transform starts from nothing, as its state can't follow it."""
    if not _holds_history(old_dest, draft, before):
        return Judgement(
            "create", "it moves to another database and is built anew; the old table stays"
        )
    return Judgement(
        "refuse",
        f'"{before.config.id}" has sealed history in another database, which would not follow to the new '
        '"dest.url", so the old definition keeps running; undo the change, give this config another id, '
        f'or give up that history with "transformd delete {before.config.id}", which leaves its table',
    )


def is_same_database(config: TransformConfig, other: TransformConfig) -> bool:
    """Whether the sources of two configs are in one database."""
    return without_password(config.source.url or "") == without_password(other.source.url or "")


def oldest_bucket(dest: Session, definition: Definition) -> int | None:
    root = sql.quote("transformd", next(iter(definition.layout.tables)))
    oldest: int | None = dest.value(
        Statement(f"SELECT min({BUCKET}) FROM {root} WHERE {BUCKET} > '-infinity'")
    )
    return oldest


def _change_of_meaning(source: Source, tables: Tables, before: Definition) -> str | None:
    if not _is_same_source(source, before):
        return "reads another table"
    layout, columns = widening.widened(tables, before.layout), tables.dest_columns
    if meaning_of(source.plan) != layout.meaning:
        return "filters or groups the rows differently"
    for name, column in layout.columns.items():
        if columns.get(name) != column:
            return f'{"changes" if name in columns else "removes"} the column "{name}"'
    states = tables.cell_columns
    if not all(had.items() <= states.get(name, {}).items() for name, had in layout.tables.items()):
        return "changes what an aggregation stores"
    return None


def _holds_history(dest: Session, draft: CompiledTransform, before: Definition) -> bool:
    if (record := stored.load(dest, before.number)) is None:
        return False
    progress, source = record.progress, draft.source
    history = History(draft.plan, progress, source.inspected_at)
    kept_before = history.kept_before
    if progress.backfill.is_built and (span := before.config.retention_span):
        # The old age rules too: its rows may have gone while the daemon was down.
        age = aging.age_of(draft.plan, before.config) or Age(span)
        kept_before = max(kept_before, history.now - age.at(history.now))
    oldest = oldest_bucket(dest, before)
    has_sealed = oldest is not None and oldest < kept_before
    only_children_have = progress.sealing.dropped_before > EARLIEST and before.layout.children
    if has_sealed or progress.brake.held or only_children_have:
        return True
    is_watched = draft.feed.reads_raw_rows and _is_same_source(source, before)
    return is_watched and brake.would_hold(dest, draft.databases.source, source, before)


def _sync_of(config: TransformConfig) -> object:
    time = config.sync.time if config.sync else None
    field = time and (time.field, time.format, config.source.time_zone)
    return config.sync and (config.sync.capture, field)


def _is_same_source(source: Source, before: Definition) -> bool:
    """By name, as after a swap or a move to another server, or by identity, as after a rename."""
    assert before.layout.table
    is_renamed = before.layout.table_oid == source.relation.oid
    is_renamed &= is_same_database(source.plan.config, before.config)
    return is_renamed or before.layout.table.qualified == source.relation.table.qualified
