"""What a config means for what is stored. `plan` shows this judgement, and `run` acts on it.

Settings and new names apply at once, and aggregations are added and removed in place. Any other change
starts the cells afresh while the destination keeps the old result. Where sealed history would go, an
added key is filled in place too, and the rest is refused.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from transformd.changes.source import Source
from transformd.compiler import aging
from transformd.compiler.statement import Statement
from transformd.compiler.storage import BUCKET
from transformd.config.models import TransformConfig
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy.remapping import REGROUPS, Remapping
from transformd.engine.retention import brake
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.store.definitions import Definition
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
    refills: bool = False
    """Whether sealed buckets are read too, to fill what is added."""


def judge(
    dest: Session, draft: CompiledTransform, before: Definition | None, *, force: bool = False
) -> Judgement:
    """With `force`, sealed history is given up rather than the config refused."""
    if before is None:
        return Judgement("create", "new")
    config, remapping = draft.config, Remapping(draft.tables, before.layout)
    change = remapping.obstacle if _is_same_source(draft.source, before) else "reads another table"
    if change or remapping.changes_keys:
        if force or not _holds_history(dest, draft, before):
            change = change or REGROUPS
            summary = f"it {change}, so it is rebuilt; readers see the old result until then"
            return Judgement("rebuild", summary, change)
    elif remapping.removes_states and not force and _looks_purged(dest, draft, before):
        change = "removes an aggregation before the brake has held what looks like a purge"
    if change:
        refusal = (
            f"the new config {change}, which would lose sealed history, so the old one keeps "
            "running; undo the change, give the new config another id and table, or give up that "
            f'history with "transformd reset {config.id} --force"'
        )
        return Judgement("refuse", refusal, change)
    resyncs, effects = _sync_of(config) != _sync_of(before.config), list(_effects(remapping))
    if remapping.reads_again:
        summary = "; ".join(effects) or "it reads its unsealed buckets again"
        return Judgement("extend", summary, resyncs=resyncs, refills=remapping.adds_states)
    if effects or definitions.differ(config, before.config):
        summary = "; ".join(effects) or "new settings, which apply at once"
        return Judgement("adjust", summary, resyncs=resyncs)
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
    query = f"SELECT min({BUCKET}) FROM {definition.layout.root_table} WHERE {BUCKET} > '-infinity'"
    oldest: int | None = dest.value(Statement(query))
    return oldest


def _effects(remapping: Remapping) -> Iterator[str]:
    columns, origins = remapping.columns, remapping.origins
    added = [name for name in columns if name not in origins]
    for names, effect in (
        ([f"{old} to {new}" for new, old in origins.items() if old != new], "it renames {}"),
        (
            [name for name in remapping.stored.columns if name not in origins.values()],
            "it removes {}, but keeps what it takes to restore that in sealed buckets",
        ),
        (
            [name for name in added if columns[name].is_key],
            "it adds the key {}, filled in place and NULL in sealed buckets",
        ),
        (
            [name for name in added if not columns[name].is_key],
            "it adds {}, filled in place, and NULL in sealed buckets that lack both its state and their rows",
        ),
    ):
        if names:
            yield effect.format(", ".join(names))
    if remapping.is_upgrade:
        yield "this version reads some of its values differently, so unsealed buckets are read again"


def _holds_history(dest: Session, draft: CompiledTransform, before: Definition) -> bool:
    if (record := stored.load(dest, before.number)) is None:
        return False
    progress = record.progress
    history = History(draft.plan, progress, draft.source.inspected_at)
    kept_before = history.kept_before
    if progress.backfill.is_built and (span := before.config.retention_span):
        # The old age rules too: its rows may have gone while the daemon was down.
        age = aging.age_of(draft.plan, before.config) or Age(span)
        kept_before = max(kept_before, history.now - age.at(history.now))
    oldest = oldest_bucket(dest, before)
    has_sealed = oldest is not None and oldest < kept_before
    only_children_have = progress.sealing.dropped_before > EARLIEST and before.layout.children
    is_known = has_sealed or progress.brake.held or only_children_have
    return bool(is_known) or _looks_purged(dest, draft, before)


def _looks_purged(dest: Session, draft: CompiledTransform, before: Definition) -> bool:
    """Whether the brake, once it has looked, will hold buckets that it does not hold yet."""
    source, record = draft.source, stored.load(dest, before.number)
    if record is None or record.progress.brake.held:
        return False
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
