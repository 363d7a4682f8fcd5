"""The destination table itself: creating it, and changing its shape while keeping the table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import dropwhile

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.compiler.plan import check_name
from transformd.compiler.publishing import Publishing
from transformd.compiler.selection import range_parameters
from transformd.compiler.statement import Parameters, Statement
from transformd.compiler.storage import FILL_FACTOR
from transformd.config.models import TransformConfig
from transformd.engine.storage import renaming
from transformd.engine.storage.cells import CellWriter
from transformd.engine.storage.tables import Tables
from transformd.errors import Invalid, TransformdError, at
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store.catalog import split_name
from transformd.store.connections import Row, Session
from transformd.store.definitions import Destination, Layout, StoredColumn
from transformd.store.locks import lock_briefly
from transformd.store.migrate import has_schema
from transformd.time.ranges import EVERYTHING

_DEFAULT_SCHEMA = Statement(
    "SELECT (array_remove(current_schemas(false)::text[], 'transformd'))[1]"
)
_SCHEMA = Statement.fixed("SELECT oid FROM pg_namespace WHERE nspname = %(schema)s::text")
_EXISTING = Statement.fixed("""
    SELECT c.oid, (SELECT min(substring(x.relname::text FROM '^transformd_([0-9a-f]+)_keys$'))
                   FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid WHERE i.indrelid = c.oid)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = %(schema)s::text AND c.relname = %(name)s::text
""")
_FITTING = Statement.fixed("""
    SELECT name, CASE WHEN atttypid = to_regtype(type) THEN type ELSE atttypid::regtype::text END
    FROM unnest(%(names)s::text[], %(types)s::text[]) wanted(name, type)
    JOIN pg_attribute ON attrelid = to_regclass(%(table)s::text) AND attname = name
""")
_VIEWS = Statement.fixed("""
    SELECT r.ev_class::regclass::text, a.attname::text
    FROM pg_attribute a JOIN pg_depend d ON (d.refobjid, d.refobjsubid) = (a.attrelid, a.attnum)
    JOIN pg_rewrite r ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid)
    WHERE a.attrelid = %(oid)s::oid AND a.attname = ANY(%(names)s::name[])
      AND d.refclassid = 'pg_class'::regclass
      AND NOT EXISTS (SELECT FROM pg_depend f JOIN pg_proc p ON (f.refclassid, f.refobjid) = (p.tableoid, p.oid)
                      WHERE (f.classid, f.objid) = (d.classid, d.objid) AND p.proname ~ '^live_[0-9a-f]+$')
""")
_RELIED_ON = Statement.fixed("""
    SELECT attname::text,
           attacl IS NOT NULL OR col_description(attrelid, attnum) IS NOT NULL
           OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = attrelid)
           OR EXISTS (SELECT FROM pg_depend d LEFT JOIN pg_class c ON (d.classid, d.objid) = (c.tableoid, c.oid)
                      WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, attrelid, attnum)
                        AND starts_with(c.relname, %(index)s::text) IS NOT TRUE)
    FROM pg_attribute WHERE attrelid = %(oid)s::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum
""")
_STATE = Statement.fixed("""
    SELECT oid, pg_relation_filenode(oid),
           ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped)
    FROM pg_class c WHERE oid = %(table)s::text::regclass
""")
_INDEXES = Statement.fixed("""
    SELECT c.relname::text, c.oid::regclass::text, i.indrelid::regclass::text
    FROM pg_class c JOIN pg_index i ON i.indexrelid = c.oid
    WHERE c.relname IN (%(index)s::name, (%(index)s::text || '_age')::name)
""")


def locate(session: Session, config: TransformConfig, known: Destination | None) -> Destination:
    with at("dest", "table"):
        by_default = (None, (known and known.default_name) or config.id)
        schema, name = split_name(config.dest.table) if config.dest.table else by_default
        check_name(name, "table name")
        if known and name == known.name and schema in (None, known.schema):
            return known
        schema = schema or session.value(_DEFAULT_SCHEMA)
        if schema is None or schema == "transformd":
            raise Invalid(
                f'the destination can\'t be "{name}" here; write another, as schema.table'
            )
        # If the table has been renamed to this, the rest still holds. If not, `create` sets it.
        return replace(known, schema=schema, name=name) if known else Destination(schema, name)


def exists(session: Session, dest: Destination, token: str, transform_id: str = "") -> bool:
    """Whether our table is there. If it is not, that it can be created or adopted."""
    place = {"schema": dest.schema, "name": dest.name}
    with at("dest", "table"):
        for oid, maker in session.run(_EXISTING, place):
            if maker == token or oid == dest.oid:
                return True
            _check_is_abandoned(session, dest, maker, transform_id)
            return False
        if not session.run(_SCHEMA, place):
            raise Invalid(f'there is no schema "{dest.schema}"; create it, or name another')
    return False


def is_ours(session: Session, layout: Layout) -> bool:
    try:
        return exists(session, layout.dest, layout.token)
    except Invalid:
        return False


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
    _note_state(session, layout.dest)


def adopt(session: Session, publishing: Publishing, layout: Layout) -> str | None:
    """Take over an empty table whose transform is gone, as after a dump of the schema alone.

    Gives that transform's token.
    """
    dest, wanted = layout.dest, layout.columns
    for _, maker in session.run(_EXISTING, {"schema": dest.schema, "name": dest.name}):
        lock_briefly(session, dest.qualified, "ACCESS EXCLUSIVE")
        _check_is_abandoned(session, dest, maker, publishing.plan.config.id)
        for token in (maker, layout.token):
            _drop_indexes(session, token)
        dest.columns = _fitting(session, dest, wanted)
        mend(session, publishing, layout)
        return str(maker)
    return None


def note_replaced_types(session: Session, dest: Destination, types: Collection[str]) -> bool:
    """Whether some columns have a type whose name, one of `types`, has passed to another."""
    had = {n: c for n, c in dest.columns.items() if c.sql_type.removesuffix("[]") in types}
    found = _fitting(session, dest, had) if had else {}
    dest.columns |= found
    return any(column != had[name] for name, column in found.items())


def check_state_is_whole(session: Session, tables: Tables, history: History) -> None:
    """Before all is published again, which would remove sealed rows whose state a restore left out."""
    sealed = history.sealed - history.dropped
    if (
        not (sealed and tables.layout.is_published)
        or tables.edges(session, sealed.start, sealed.end)[0] is not None
    ):
        return
    shown = Statement.of(sa.select(tables.publishing.shown().exists()))
    if session.value(shown, range_parameters(sealed)):
        raise Invalid(
            f"{tables.layout.dest.qualified} has sealed rows, but their state in {tables.root.qualified} is gone, "
            "so the table stays as it is; restore all of the schema transformd from the same backup, or keep "
            'that history where it is and name another table in "dest.table"'
        )


def check_views(session: Session, dest: Destination, wanted: Mapping[str, StoredColumn]) -> None:
    """Raise if a view needs a column that must go or change its type."""
    types = {
        old: wanted[new].sql_type for new, old in renaming.places(dest.columns, wanted).items()
    }
    changing = [name for name, had in dest.columns.items() if types.get(name) != had.sql_type]
    place: Parameters = {"oid": dest.oid, "names": sql.array_text(changing)}
    for view, column in session.run(_VIEWS, place) if changing else ():
        raise TransformdError(
            f'the column "{column}" of {dest.qualified} must change, but the view {view} needs it; '
            "drop that view and create it again afterwards, or undo the change"
        )


def reindex(session: Session, publishing: Publishing, layout: Layout) -> None:
    lock_briefly(session, publishing.qualified, "ACCESS EXCLUSIVE")
    _drop_indexes(session, layout.token)
    session.script(*_index_statements(publishing, layout.token))


def mend(session: Session, publishing: Publishing, layout: Layout) -> bool:
    """Follow the table through a restore, and undo the loss of our columns or index.

    Gives whether it may lack values, which publishing everything brings back.
    """
    dest, before = layout.dest, (layout.dest.file, len(layout.dest.columns))
    _note_state(session, dest)
    lacks_values = before != (dest.file, len(dest.columns))
    if not layout.is_published:
        return False
    lacks_values |= _reshape(session, publishing, layout)
    if _index(layout.token) not in [name for name, _, _ in _indexes(session, layout.token)]:
        reindex(session, publishing, layout)
    return lacks_values


def switch(cells: CellWriter) -> None:
    """Replace an older definition's result with the new one, now that it is whole."""
    session, definition, publishing = cells.tx.dest, cells.tx.definition, cells.tables.publishing
    layout = definition.layout
    with layout.restored_on_error():
        layout.is_published = True
        mend(session, publishing, layout)
        if layout.dest.long_keys:  # perhaps only since the old result's index was made
            reindex(session, publishing, layout)
        else:
            reindex_for_age(session, publishing, layout)
        cells.publish(EVERYTHING)
        definitions.save(session, definition)


def reindex_for_age(session: Session, publishing: Publishing, layout: Layout) -> None:
    """Have the index that `retention_policy` needs, if any, on the column that it now names."""
    statements = _index_statements(publishing, layout.token)
    if len(statements) > 1 or len(_indexes(session, layout.token)) > 1:
        reindex(session, publishing, layout)


def _fitting(
    session: Session, dest: Destination, wanted: Mapping[str, StoredColumn]
) -> dict[str, StoredColumn]:
    """Those that the table has, with the types that they have there."""
    names, types = sql.array_text(wanted), sql.array_text(c.sql_type for c in wanted.values())
    found = session.run(_FITTING, {"table": dest.qualified, "names": names, "types": types})
    return {name: replace(wanted[name], sql_type=kind) for name, kind in found}


def _check_is_abandoned(
    session: Session, dest: Destination, maker: str | None, transform_id: str
) -> None:
    """`maker` is the token of the transform that created the table, if one did."""
    others = definitions.every(session) if maker and has_schema(session) else []
    if owner := next((other.config.id for other in others if other.layout.token == maker), None):
        raise Invalid(
            f'{dest.qualified} belongs to the transform "{owner}"; name another table, or if this is '
            f'that one under a new id, run "transformd rename {owner} {transform_id}"'
        )
    if maker is None:
        raise Invalid(f"{dest.qualified} exists, and is not this transform's; name another table")
    if session.run(Statement(f"SELECT FROM {dest.qualified} LIMIT 1")):
        raise Invalid(
            f"{dest.qualified} is a rollup whose state is gone, as after a backup that left out the schema "
            "transformd, and it may hold the only copy of history whose raw rows were purged; restore "
            "that schema from the same backup, or keep the table under another name, in which case the "
            "new one will lack that history"
        )


def _reshape(session: Session, publishing: Publishing, layout: Layout) -> bool:
    """Give the table the config's columns, and say whether it now lacks values.

    Its views, grants and other indexes stay.
    """
    wanted, table = layout.columns, publishing.qualified
    before, places = layout.dest.columns, renaming.places(layout.dest.columns, wanted)
    gone = [name for name in before if name not in places.values()]
    drops = (f"ALTER TABLE {table} DROP COLUMN {sql.quote(name)}" for name in gone)
    _alter(session, table, [*drops, *renaming.statements(table, places)])
    layout.dest.columns = {new: before[old] for new, old in places.items()}
    moved = _out_of_order(session, layout) if publishing.plan.shape else []
    had = {name: column for name, column in layout.dest.columns.items() if name not in moved}
    retyped = [n for n, c in had.items() if c.sql_type != wanted[n].sql_type]
    keys = {name for name, column in wanted.items() if column.is_key}
    kept_keys = {name for name in keys if had.get(name) == wanted[name]}
    # With an added key, which is NULL in them, the old rows are still distinct.
    loses_rows = len(kept_keys) < sum(c.is_key for c in before.values()) or bool(
        (keys - kept_keys) & had.keys()
    )
    if loses_rows or keys != kept_keys:
        _drop_indexes(session, layout.token)
    changes = [
        *(f"DROP COLUMN {sql.quote(name)}" for name in moved),
        *(f"ADD COLUMN {sql.quote(n)} {c.sql_type}" for n, c in wanted.items() if n not in had),
        *(f"ALTER COLUMN {sql.quote(n)} TYPE {wanted[n].sql_type} USING NULL" for n in retyped),
    ]
    _alter(session, table, [f"DELETE FROM {table}"] * loses_rows)
    _alter(session, table, renaming.altering(table, changes))
    layout.dest.columns = dict(wanted)
    _note_state(session, layout.dest)
    return loses_rows or bool(retyped or moved)


def _alter(session: Session, table: str, statements: list[str]) -> None:
    if not statements:
        return
    lock_briefly(session, table, "ACCESS EXCLUSIVE")
    try:
        session.script(*statements)
    except (psycopg.errors.DependentObjectsStillExist, psycopg.errors.FeatureNotSupported) as error:
        raise TransformdError(
            f"columns of {table} must change, but {error.diag.message_detail or 'a view needs one'}; "
            "drop that view and create it again afterwards, or undo the change"
        ) from None


def _out_of_order(session: Session, layout: Layout) -> list[str]:
    """The columns to add again, so that a query's are in its order. None, if something relies on one."""
    rows = session.run(_RELIED_ON, {"oid": layout.dest.oid, "index": _index(layout.token)})
    present = (name for name, _ in rows)
    later = set(dropwhile(lambda name: name in present, layout.columns))
    moved = {name: is_relied_on for name, is_relied_on in rows if name in later}
    return [] if any(moved.values()) else list(moved)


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


def _indexes(session: Session, token: str) -> list[Row]:
    """Ours, wherever they are: each one's name, that as SQL, and its table."""
    return session.run(_INDEXES, {"index": _index(token)})


def _drop_indexes(session: Session, token: str) -> None:
    for _, index, table in _indexes(session, token):
        lock_briefly(session, table, "ACCESS EXCLUSIVE")
        session.script(f"DROP INDEX {index}")


def _note_state(session: Session, dest: Destination) -> None:
    dest.oid, dest.file, names = session.one(_STATE, {"table": dest.qualified})
    dest.columns = {name: column for name, column in dest.columns.items() if name in names}
