"""The destination table itself: creating it, and changing its shape while keeping the table."""

import psycopg

from transformd import sql
from transformd.compiler.plan import check_name
from transformd.compiler.publishing import Publishing
from transformd.compiler.statement import Statement
from transformd.compiler.storage import FILL_FACTOR
from transformd.config.models import TransformConfig
from transformd.engine.cells import Cells
from transformd.errors import Invalid, TransformdError, at
from transformd.store import definitions
from transformd.store.catalog import split_name
from transformd.store.connections import Session
from transformd.store.definitions import Destination, Layout, StoredColumn
from transformd.store.locks import lock_briefly
from transformd.time.ranges import EVERYTHING

_DEFAULT_SCHEMA = Statement(
    "SELECT (array_remove(current_schemas(false)::text[], 'transformd'))[1]"
)
_SCHEMA = Statement.fixed("""
    SELECT has_schema_privilege(oid, 'CREATE'), current_user::text FROM pg_namespace
    WHERE nspname = %(schema)s::text
""")
_EXISTING = Statement.fixed("""
    SELECT c.oid, EXISTS (SELECT FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
                          WHERE i.indrelid = c.oid AND x.relname = %(index)s::text)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = %(schema)s::text AND c.relname = %(name)s::text
""")
_INDEXES = Statement.fixed("""
    SELECT format('DROP INDEX %s', oid::regclass) FROM pg_class
    WHERE relkind = 'i' AND starts_with(relname, %(prefix)s::text)
""")


def locate(session: Session, config: TransformConfig, known: Destination | None) -> Destination:
    with at("dest", "table"):
        schema, name = split_name(config.dest.table) if config.dest.table else (None, config.id)
        check_name(name, "table name")
        if known and name == known.name and schema in (None, known.schema):
            return known
        schema = schema or session.value(_DEFAULT_SCHEMA)
        if schema is None or schema == "transformd" or name.lower() == "excluded":
            raise Invalid(
                f'the destination can\'t be "{name}" here; write another, as schema.table'
            )
        return Destination(schema, name)


def exists(session: Session, dest: Destination, token: str) -> bool:
    """Whether our table is there. If it is not, that it can be created."""
    place = {"schema": dest.schema, "name": dest.name, "index": _index(token)}
    with at("dest", "table"):
        for oid, has_our_index in session.run(_EXISTING, place):
            if has_our_index or oid == dest.oid:
                return True
            raise Invalid(
                f"{sql.quote(dest.schema, dest.name)} exists, and is not this transform's; "
                "name another table, or drop or rename that one"
            )
        found = session.run(_SCHEMA, place)
        if not found:
            raise Invalid(f'there is no schema "{dest.schema}"; create it, or name another')
        can_create, role = found[0]
        if not can_create:
            raise Invalid(
                f'role "{role}" can\'t create tables there; run: '
                f"GRANT CREATE ON SCHEMA {sql.quote(dest.schema)} TO {sql.quote(role)}"
            )
    return False


def is_ours(session: Session, layout: Layout) -> bool:
    try:
        return exists(session, layout.dest, layout.token)
    except Invalid:
        return False


def stored_columns(publishing: Publishing) -> dict[str, StoredColumn]:
    return {
        column.name: StoredColumn(column.output.sql_type, column.meaning, column.key is not None)
        for column in publishing.columns
    }


def create_statements(publishing: Publishing, token: str) -> list[str]:
    columns = ", ".join(f"{sql.quote(c.name)} {c.output.sql_type}" for c in publishing.columns)
    return [
        f"CREATE TABLE {publishing.qualified} ({columns}) WITH (fillfactor = {FILL_FACTOR})",
        # Keys may be NULL, so there is no primary key for a publication to go by.
        f"ALTER TABLE {publishing.qualified} REPLICA IDENTITY FULL",
        *_index_statements(publishing, token),
    ]


def create(session: Session, publishing: Publishing, layout: Layout) -> None:
    _drop_indexes(session, layout.token)  # of a table that was the destination before
    session.script(*create_statements(publishing, layout.token))
    layout.dest.columns = dict(layout.columns)
    _note_oid(session, layout)


def reindex(session: Session, publishing: Publishing, layout: Layout) -> None:
    lock_briefly(session, publishing.qualified, "ACCESS EXCLUSIVE")
    _drop_indexes(session, layout.token)
    session.script(*_index_statements(publishing, layout.token))


def mend(session: Session, publishing: Publishing, layout: Layout) -> None:
    """Bring back our index if it was dropped, and follow the table through a restore."""
    if not _note_oid(session, layout) and layout.is_published:
        reindex(session, publishing, layout)


def reshape(session: Session, publishing: Publishing, layout: Layout) -> None:
    """Give the table the config's columns. Its views, grants and other indexes stay."""
    had, wanted, table = layout.dest.columns, layout.columns, publishing.qualified
    changes = [f"DROP COLUMN {sql.quote(name)}" for name in had if name not in wanted]
    for name, column in wanted.items():
        if name not in had:
            changes.append(f"ADD COLUMN {sql.quote(name)} {column.sql_type}")
        elif had[name].sql_type != column.sql_type:
            changes.append(f"ALTER COLUMN {sql.quote(name)} TYPE {column.sql_type} USING NULL")
    keys_before, keys_after = (
        {n: c for n, c in side.items() if c.is_key} for side in (had, wanted)
    )
    if changes or keys_before != keys_after:
        lock_briefly(session, table, "ACCESS EXCLUSIVE")
    if keys_before != keys_after:
        _drop_indexes(session, layout.token)
        session.script(f"DELETE FROM {table}")
    try:
        session.script(*([f"ALTER TABLE {table} {', '.join(changes)}"] if changes else []))
    except (psycopg.errors.DependentObjectsStillExist, psycopg.errors.FeatureNotSupported) as error:
        raise TransformdError(
            f"the new result is ready, but {error.diag.message_detail or 'a view needs an old column'}; "
            "drop or change that, or keep the column in the config"
        ) from None
    if keys_before != keys_after:
        session.script(*_index_statements(publishing, layout.token))
    layout.dest.columns = dict(wanted)


def switch(cells: Cells) -> None:
    """Replace an older definition's result with the new one, now that it is whole."""
    job, session = cells.job, cells.turn.dest
    layout = job.definition.layout
    reshape(session, job.publishing, layout)
    layout.is_published = True
    cells.publish(EVERYTHING)
    definitions.save(session, job.definition)


def _index(token: str) -> str:
    return f"transformd_{token}_keys"


def _index_statements(publishing: Publishing, token: str) -> list[str]:
    table, terms = publishing.qualified, ", ".join(publishing.index_terms)
    statements = [f"CREATE UNIQUE INDEX {_index(token)} ON {table} ({terms}) NULLS NOT DISTINCT"]
    expiring = publishing.expiring_column
    if expiring and expiring is not publishing.keys[0]:
        statements.append(
            f"CREATE INDEX {_index(token)}_age ON {table} ({sql.quote(expiring.name)})"
        )
    return statements


def _drop_indexes(session: Session, token: str) -> None:
    session.script(*(drop for (drop,) in session.run(_INDEXES, {"prefix": _index(token)})))


def _note_oid(session: Session, layout: Layout) -> bool:
    """Gives whether the table has our index."""
    dest = layout.dest
    place = {"schema": dest.schema, "name": dest.name, "index": _index(layout.token)}
    dest.oid, has_index = session.one(_EXISTING, place)
    return bool(has_index)
