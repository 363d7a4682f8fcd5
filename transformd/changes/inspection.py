"""Checking a config against its live table, and compiling it. Nothing is changed."""

from dataclasses import replace

from transformd.changes.source import Source
from transformd.compiler.plan import compile_plan
from transformd.compiler.reading import Reading
from transformd.compiler.sql_options import sql_expressions, sql_texts
from transformd.compiler.statement import Statement
from transformd.config.models import TransformConfig
from transformd.errors import Location, at
from transformd.expressions.formulas import SelectQuery
from transformd.expressions.types import Table
from transformd.options import validate
from transformd.store import catalog, privileges, user_sql
from transformd.store.catalog import TimeIndex
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.lookups import with_lookups
from transformd.store.select_catalog import SelectCatalog, asking
from transformd.time.zones import zone

_IS_DISTRIBUTED = Statement("SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL")


def inspect_table(session: Session, draft: Definition) -> Source:
    """Its layout has the source as it was last seen, by which renamed columns are recognized."""
    written, layout = draft.config, draft.layout
    config, select = _translated(session, written, layout.table)
    assert config.source.table
    with at("source", "table"):
        relation = catalog.describe(session, config.source.table)
    is_same = layout.table_oid == relation.oid
    relation = replace(
        relation, table=relation.table.following(layout.table, is_same_table=is_same)
    )
    relation = with_lookups(session, relation, config.source.lookups, layout.table)
    expressions = list(sql_expressions(config.written()))
    table = user_sql.with_sql_results(session, relation.table, expressions)
    if config.source.where:
        with at("source", "where"):
            user_sql.check_condition(session, table, config.source.where)
        expressions.append((config.source.where, ("source", "where")))
    outside_reads: list[tuple[str, Location]] = []
    for text, location in expressions if config.is_continuous else ():
        with at(*location):
            outside_reads += (
                (what, location) for what in user_sql.outside_reads(session, table, text)
            )
    functions = user_sql.functions_called(session, sql_texts(config))
    table = replace(table, first_edition=(layout.table or table).first_edition, functions=functions)
    relation = replace(
        relation, table=replace(table, **vars(layout.restraint) if layout.restraint else {})
    )
    now = catalog.database_clock(session)
    with asking(session, _with_formulas(session, config, relation.table)) as table:
        relation = replace(relation, table=replace(table, select=select))
        plan = compile_plan(written, relation.table, layout.compiled_at or now)
    outside_reads += ((what, ("select",)) for what in (select.outside_reads if select else ()))
    if config.polls:  # no counter of the source tells of their changes
        outside_reads += ((f'table "{n}"', ("source", "lookups", n)) for n in relation.lookups)
    sync_index, bucket_index = (
        catalog.time_index(session, relation, time.column.name) if time else TimeIndex.NONE
        for time in (plan.sync, plan.bucketing.column if plan.bucketing else None)
    )
    is_plain = relation.stores_rows and not session.value(_IS_DISTRIBUTED)
    reading = Reading(plan, seeks=bucket_index is TimeIndex.ORDERED and is_plain)
    ordered = (
        name
        for name in plan.step_columns
        if catalog.time_index(session, relation, name) is TimeIndex.ORDERED
    )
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
        next(ordered, None),
    )


def _translated(
    session: Session, config: TransformConfig, known: Table | None
) -> tuple[TransformConfig, SelectQuery | None]:
    """The config with the table and lookups that its query stands for, and the rest of the query.

    `known` is the source as it was last compiled.
    """
    if config.select is None:
        return config, None
    from transformd.select.translation import Setting, translate

    catalog, source = SelectCatalog(session), config.source
    # A change to the database's zone must not stop what is running.
    is_settled = "time_zone" in source.model_fields_set or (
        known and known.select and known.select.depends_on_zone
    )
    time = config.sync.time if config.sync else None
    local = zone(source.time_zone)
    setting = Setting(
        "UTC" if local.offsets == (0,) else local.name,
        None if is_settled else catalog.own_zone,
        time.field if time else "",
        time.format if time else None,
    )
    with at("select"):
        select, joined = translate(config.select, catalog, setting)
        named = {"table": joined.source.qualified, "lookups": joined.lookups}
        source = validate(type(source), source.written() | named)
    return config.replacing(source=source), select


def _with_formulas(session: Session, config: TransformConfig, table: Table) -> Table:
    """For each `aggregate`."""
    formulas = {}
    for text, location in sql_expressions(config.written(), of=["aggregate"]):
        from transformd.select.translation import translate_aggregate

        with at(*location):
            formulas[text] = translate_aggregate(text, SelectCatalog(session), table.each)
    return replace(table, formulas=formulas)
