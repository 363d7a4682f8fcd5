"""The stages of a live view: one for each transform from the table down.

Ancestors are compiled from what is stored, so that a broken table fails the view and not its transform.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from transformd import sql
from transformd.changes.feeds import feed_for
from transformd.changes.parent.lineage import open_rollup
from transformd.changes.source import Source
from transformd.compiler.chain import ChainReading
from transformd.compiler.live import overlay
from transformd.compiler.live.backlog import Backlog
from transformd.compiler.plan import Plan
from transformd.compiler.statement import Statement
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy.live_view.stage import Stage
from transformd.errors import Invalid
from transformd.expressions.fields import Fields
from transformd.store import catalog
from transformd.store.catalog import Relation, TimeIndex
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.transactions import DatabasePair


def stage_of(session: Session, compiled: CompiledTransform) -> Stage:
    source = compiled.source
    if not isinstance(reading := source.reading, ChainReading):
        return Stage(compiled, compiled.feed.backlog(), _has_same_columns(session, source))
    live = {level: overlay.of_all_cells(each) for level, each in reading.derivations.items()}
    source = replace(source, reading=replace(reading, derivations=live))
    return Stage(replace(compiled, source=source), compiled.feed.backlog(), "true")


def recall(
    session: Session, lineage: Sequence[Definition], databases: DatabasePair, now: int
) -> list[Stage]:
    """`lineage` starts with the youngest transform, and the stages end with it."""
    if not lineage:
        return []
    definition, *ancestors = lineage
    feed = feed_for(definition.config)
    if not ancestors:
        return [_first(session, definition, databases, now)]
    parent = ancestors[0], open_rollup(ancestors)
    source = feed.inspect(session, definition, parent)
    compiled = CompiledTransform.of(definition, source, databases)
    return [*recall(session, ancestors, databases, now), stage_of(session, compiled)]


def _first(session: Session, definition: Definition, databases: DatabasePair, now: int) -> Stage:
    plan, found, index = open_rollup([definition]).plan, None, TimeIndex.NONE
    with suppress(Invalid):  # we may not read it
        found = catalog.find_again(session, plan.table)
    if found and not all(map(_has_columns, found.each, plan.fields.each)):
        found = None
    if found and plan.bucketing:
        index = catalog.time_index(session, found, plan.bucketing.column.column.name)
    relation = _as_stored(plan, definition.layout.table_oid, found)
    source = replace(Source.recalled(relation, plan, now), bucket_index=index)
    logged = feed_for(definition.config).recall(source, definition.layout)
    compiled = CompiledTransform.of(definition, logged or source, databases)
    return Stage(
        compiled,
        compiled.feed.backlog() if logged else Backlog(is_whole=["false"]),
        _has_same_columns(session, source) if found else "false",
    )


def _as_stored(plan: Plan, oid: int, found: Relation | None) -> Relation:
    """A table that has gone may come back. Taking it for partitioned only adds a check."""
    kinds = {each.table.alias: each.kind for each in found.each} if found else {}
    lookups = {
        name: Relation(lookup.table, lookup.oid, kinds.get(name, "p"), False, False)
        for name, lookup in plan.table.lookups.items()
    }
    return Relation(plan.table, oid, found.kind if found else "p", False, False, lookups=lookups)


def _has_columns(relation: Relation, fields: Fields) -> bool:
    pairs = ((then, relation.table.columns.get(then.name)) for then in fields.used_columns)
    return all(now and replace(now, not_null=then.not_null) == then for then, now in pairs)


def _has_same_columns(session: Session, source: Source) -> str:
    def of_table(relation: Relation, fields: Fields) -> str:
        used = sql.array_text(column.name for column in fields.used_columns)
        table = f"to_regclass({sql.quote_text(relation.table.qualified)})"

        def described(number: str) -> str:
            return f"""(
                SELECT concat(string_agg(concat_ws(' ', attname, atttypid, atttypmod, attcollation, {number}),
                                         ' ' ORDER BY attname))
                FROM pg_attribute WHERE attrelid = {table} AND attname = ANY({sql.quote_text(used)}::name[]))"""

        numbered, named = described("attnum"), described("NULL")
        known = session.one(Statement(f"SELECT {numbered}, {named}"))
        # In another table, as after a swap, the columns' numbers mean nothing.
        return f"""CASE WHEN {table} = {relation.oid} THEN {numbered} = {sql.quote_text(known[0])}
                        WHEN {table} IS NOT NULL THEN {named} = {sql.quote_text(known[1])} END"""

    return " AND ".join(map(of_table, source.relation.each, source.plan.fields.each))
