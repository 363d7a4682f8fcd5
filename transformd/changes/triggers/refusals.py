"""The sources whose changes triggers could miss."""

from transformd.changes.catalog import Survey
from transformd.changes.source import Source
from transformd.compiler.statement import Statement
from transformd.errors import Invalid
from transformd.store.connections import Session

_POLL = 'use "capture: poll"'
_SERVER = Statement("""
    SELECT pg_is_in_recovery(), EXISTS (SELECT FROM pg_extension WHERE extname = 'timescaledb')
""")
_IS_HYPERTABLE = Statement.fixed("""
    SELECT EXISTS (SELECT FROM timescaledb_information.hypertables
                   WHERE hypertable_schema = %(schema)s::text AND hypertable_name = %(name)s::text)
""")
_IS_ON_WORKERS = Statement.fixed(
    "SELECT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = %(oid)s::oid)"
)


def check_source(session: Session, source: Source) -> None:
    for what, location in source.outside_reads:
        raise Invalid(
            f"triggers see only changes to the source, but this reads {what}; "
            f"{_POLL}, whose sweep finds every change",
            *location,
        )
    table, (is_replica, has_hypertables) = source.relation.table, session.one(_SERVER)
    if not source.relation.is_table:
        raise _refusal(f"{table.qualified} is not a table, so it takes no triggers")
    for column in source.plan.fields.used_columns:
        if column.is_virtual:
            raise _refusal(f'triggers can\'t see the virtual column "{column.name}"')
    if is_replica:
        raise _refusal("a read-only replica takes no triggers")
    oid = {"oid": source.relation.oid}
    if session.connection.is_distributed and session.value(_IS_ON_WORKERS, oid):
        raise _refusal(f"{table.qualified} is a table of Citus, whose workers can't write our log")
    # A write that opens a chunk would copy our triggers to it, and fail for want of any right on them.
    if has_hypertables and session.value(
        _IS_HYPERTABLE, {"schema": table.schema, "name": table.name}
    ):
        raise _refusal(
            f"{table.qualified} is a hypertable, whose chunks can't safely take our triggers"
        )


def check_members(survey: Survey) -> None:
    if survey.escapes_triggers:
        raise _refusal(
            "triggers can't see changes to this table's foreign partitions or inheritance children"
        )


def _refusal(reason: str) -> Invalid:
    return Invalid(f"{reason}; {_POLL}", "sync", "capture")
