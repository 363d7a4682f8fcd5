"""Checking a config against its live table, and compiling it. Nothing is changed."""

from dataclasses import replace

from transformd.changes import selecting
from transformd.changes.source import Source
from transformd.compiler.plan import compile_plan, sql_expressions
from transformd.compiler.reading import Reading
from transformd.compiler.statement import Statement
from transformd.errors import Location, at
from transformd.store import catalog, privileges
from transformd.store.catalog import TimeIndex
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.lookups import with_lookups
from transformd.store.select_catalog import asking

_IS_DISTRIBUTED = Statement("SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL")


def inspect_table(session: Session, draft: Definition) -> Source:
    """Its layout has the source as it was last seen, by which renamed columns are recognized."""
    written, layout = draft.config, draft.layout
    config, select = selecting.translated(session, written, layout.table)
    assert config.source.table
    with at("source", "table"):
        relation = catalog.describe(session, config.source.table)
    is_same = layout.table_oid == relation.oid
    relation = replace(
        relation, table=relation.table.following(layout.table, is_same_table=is_same)
    )
    relation = with_lookups(session, relation, config.source.lookups, layout.table)
    expressions = list(sql_expressions(config.written()))
    table = catalog.with_sql_results(session, relation.table, expressions)
    if config.source.where:
        with at("source", "where"):
            catalog.check_condition(session, table, config.source.where)
        expressions.append((config.source.where, ("source", "where")))
    outside_reads: list[tuple[str, Location]] = []
    for text, location in expressions if config.is_continuous else ():
        with at(*location):
            outside_reads += (
                (what, location) for what in catalog.outside_reads(session, table, text)
            )
    table = replace(table, first_edition=(layout.table or table).first_edition)
    relation = replace(
        relation, table=replace(table, **vars(layout.restraint) if layout.restraint else {})
    )
    now = catalog.database_clock(session)
    with asking(session, selecting.with_formulas(session, config, relation.table)) as table:
        relation = replace(relation, table=replace(table, select=select))
        plan = compile_plan(written, relation.table, layout.compiled_at or now)
    outside_reads += ((what, ("select",)) for what in (select.outside_reads if select else ()))
    if config.polls:  # no counter of the source tells of their changes
        outside_reads += ((f'table "{n}"', ("source", "lookups", n)) for n in relation.lookups)
    sync_index, bucket_index = (
        catalog.time_index(session, relation, time.column.name) if time else TimeIndex.NONE
        for time in (plan.sync, plan.bucketing.column if plan.bucketing else None)
    )
    is_plain = relation.kind in ("r", "p", "m") and not session.value(_IS_DISTRIBUTED)
    reading = Reading(plan, seeks=bucket_index is TimeIndex.ORDERED and is_plain)
    return Source(
        relation,
        reading,
        plan.fields,
        now,
        sync_index,
        bucket_index,
        is_plain,
        any(privileges.has_row_security(session, each.oid) for each in relation.each),
        outside_reads,
    )
