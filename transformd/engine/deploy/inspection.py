"""Checking a config against the live source, and compiling it. Nothing is changed."""

from dataclasses import dataclass, replace

from transformd.changes.source import Source
from transformd.changes.triggers.capture import Capture, log_name
from transformd.compiler.derive import count_arrays
from transformd.compiler.plan import Plan, compile_plan, sql_expressions
from transformd.compiler.reading import Reading
from transformd.compiler.statement import Statement
from transformd.config.models import TransformConfig
from transformd.errors import Invalid, Location, at
from transformd.store import catalog
from transformd.store.catalog import Relation, TimeIndex
from transformd.store.connections import Session
from transformd.store.definitions import Layout

_NOW = Statement("SELECT statement_timestamp()", pinned=True)
_IS_DISTRIBUTED = Statement("SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL")
_IS_REPLICA = Statement("SELECT pg_is_in_recovery()")


@dataclass(frozen=True)
class Inspection:
    relation: Relation
    plan: Plan
    now: int
    sync_index: TimeIndex
    bucket_index: TimeIndex
    is_plain: bool
    """A local table, whose plans are as simple as they look."""
    reads_elsewhere: bool

    def source(self, token: str, number: int) -> Source:
        has_log = self.plan.config.uses_triggers
        seeks = self.bucket_index is TimeIndex.ORDERED and self.is_plain
        reading = Reading(self.plan, seeks, log_name(token) if has_log else None)
        capture = Capture(token, self.relation, reading) if has_log else None
        return Source(self.relation, reading, token, capture, self.sync_index, self.reads_elsewhere)


def inspect(session: Session, config: TransformConfig, layout: Layout) -> Inspection:
    """`layout` has the source as it was last seen, by which renamed columns are recognized."""
    assert config.source.table
    with at("source", "table"):
        relation = catalog.describe(session, config.source.table)
    expressions = list(sql_expressions(config.written()))
    table = catalog.with_sql_results(session, relation.table, expressions)
    if config.source.where:
        with at("source", "where"):
            catalog.check_condition(session, table, config.source.where)
        expressions.append((config.source.where, ("source", "where")))
    reads_elsewhere = config.is_continuous and _check_sql(session, config, relation, expressions)
    relation = replace(relation, table=replace(table, former_names=_former_names(relation, layout)))
    if config.uses_triggers and catalog.has_unlogged_partition(session, relation):
        relation = replace(relation, is_unlogged=True)
    now = database_clock(session)
    plan = compile_plan(config, relation.table, layout.compiled_at or now)
    count_arrays(plan)
    sync_index, bucket_index = (
        catalog.time_index(session, relation, time.column.name) if time else TimeIndex.NONE
        for time in (plan.sync, plan.bucketing.column if plan.bucketing else None)
    )
    is_plain = relation.kind in ("r", "p", "m") and not session.value(_IS_DISTRIBUTED)
    inspection = Inspection(
        relation, plan, now, sync_index, bucket_index, is_plain, reads_elsewhere
    )
    if capture := inspection.source("", 0).capture:
        with at("sync", "capture"):
            capture.check()
            if session.value(_IS_REPLICA):
                raise Invalid('a read-only replica takes no triggers; use "capture: poll"')
    return inspection


def _check_sql(
    session: Session,
    config: TransformConfig,
    relation: Relation,
    expressions: list[tuple[str, Location]],
) -> bool:
    reads_elsewhere = False
    for text, location in expressions:
        with at(*location):
            outside = catalog.outside_reads(session, relation.table, text)
            if outside and config.uses_triggers:
                raise Invalid(
                    f"triggers see only changes to the source, but this reads {outside[0]}; "
                    'use "capture: poll", whose sweep finds every change'
                )
        reads_elsewhere |= bool(outside)
    return reads_elsewhere


def database_clock(session: Session) -> int:
    return int(session.value(_NOW))


def _former_names(relation: Relation, layout: Layout) -> dict[str, str]:
    """A column keeps the name that it first had, unless another column now has that name."""
    columns, known = relation.table.columns, layout.table
    if known is None:
        return {}
    # In another table, as after a swap or a restore, numbers mean nothing.
    by_number = {
        c.number: name for name, c in known.columns.items() if layout.table_oid == relation.oid
    }
    last_names = {name: by_number.get(column.number, name) for name, column in columns.items()}
    first_names = {name: known.former_names.get(last, last) for name, last in last_names.items()}
    return {name: first for name, first in first_names.items() if first not in columns}
