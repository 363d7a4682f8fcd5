"""For `plan`: how a config differs from the stored one, and what running it would cost for good."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from transformd.compiler.statement import Statement
from transformd.config.models import TransformConfig
from transformd.engine.deploy.compare import Action
from transformd.engine.deploy.live_view import view as live_view
from transformd.engine.storage import destination, renaming
from transformd.engine.storage.tables import Tables
from transformd.progress.history import History
from transformd.store.connections import Session
from transformd.store.definitions import Definition, without_secrets
from transformd.time.instants import EARLIEST, to_iso

_NOT_SET = object()


def differences(old: TransformConfig, new: TransformConfig) -> list[str]:
    """Each key whose value differs, with both values."""
    return list(_differences(without_secrets(old), without_secrets(new), ""))


def losses(
    dest: Session, tables: Tables, before: Definition | None, history: History, action: Action
) -> Iterator[str]:
    """Raises if a view keeps the destination's columns from changing."""
    config = tables.plan.config
    if action == "refuse":
        yield f'nothing, unless "{"reset --force" if before else "delete"}" gives up the sealed history'
        return
    if before:
        destination.check_views(dest, before.layout.dest, tables.dest_columns)
        live_view.check_dependents(dest, tables)
        kept = renaming.places(before.layout.columns, tables.dest_columns).values()
        yield from (f'the column "{name}"' for name in before.layout.columns if name not in kept)
    if before and config.retention != before.config.retention:
        start, end = history.progress.sealing.sealed_before, history.aged_before
        first = tables.edges(dest, start, end)[0] if action != "rebuild" and start < end else None
        if first is not None:
            yield (
                f"later changes to the buckets from {to_iso(first)} to {to_iso(end)}: they are sealed "
                "for good, and a longer source.retention will not reopen them"
            )
    if policy := config.retention_policy:
        rows = f'destination rows whose "{policy.time.field}" is older than {policy.time.max_age}'
        is_shown = before and policy.time.field in before.layout.dest.columns
        can_count = is_shown and history.expired_before > EARLIEST
        if can_count and destination.is_ours(dest, tables.layout):
            count = Statement.of(sa.select(sa.func.count()).where(tables.publishing.expired()))
            rows += f", now {dest.value(count, history.expiry):,}"
        yield rows


def _differences(old: Any, new: Any, path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _differences(old.get(key, _NOT_SET), new.get(key, _NOT_SET), f"{path}.{key}")
    elif old != new:
        yield f"{path[1:]}: {_shown(old)} -> {_shown(new)}"


def _shown(value: Any) -> str:
    if value is _NOT_SET:
        return "(not set)"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
