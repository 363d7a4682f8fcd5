"""Bringing the transformd schema up to date, safely when several processes start together."""

import threading
from importlib.resources import files
from pathlib import Path

import psycopg
import sqlalchemy as sa

from transformd.compiler.statement import Statement
from transformd.errors import TransformdError
from transformd.store import privileges
from transformd.store.connections import Database
from transformd.store.session import Connection, Session

NEWEST = "0002"

_IN_ALEMBIC = threading.Lock()  # it keeps its context in a global
_LOCK = Statement("SELECT pg_advisory_xact_lock(hashtextextended('transformd schema', 0))")
_NO_TIMEOUTS = (
    "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '1min'"
)
_BRIEF_WAITS = "SET LOCAL lock_timeout = '5s'"  # readers queue behind a lock that is waited for
_SCHEMA = Statement("""
    SELECT to_regnamespace('transformd') IS NOT NULL, current_user::text, current_database()::text
""")
_HAS_VERSION = Statement.indexed("""
    SELECT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                   WHERE n.nspname = 'transformd' AND c.relname = 'alembic_version')
""")
# Such a dump has the tables of some version, but not its number. So later migrations can run twice.
_AFTER_DUMP_OF_SCHEMA = Statement(
    "INSERT INTO transformd.alembic_version SELECT '0001' WHERE NOT EXISTS (TABLE transformd.alembic_version)"
)
_VERSION = Statement.indexed("SELECT max(version_num) FROM transformd.alembic_version")


def migrate(database: Database, *, create: bool = True) -> bool:
    """Whether the schema is there now. Unless `create`, the database is left as it is.

    Every released format can be read as it stands, so a command that only looks needs no right to
    write, and does not lock out the older daemon that may still be running.
    """
    with database.transaction() as session:
        version = _version(session)
        if version == NEWEST or not create:
            return version is not None
        ensure_schema(session)
        if session.value(_HAS_VERSION):
            session.run(_AFTER_DUMP_OF_SCHEMA)
    with database.pool.connection() as connection:
        _upgrade(connection)
    return True


def ensure_schema(session: Session) -> None:
    """Holds a lock until the transaction ends."""
    session.run(_LOCK)
    exists, role, database = session.one(_SCHEMA)
    if exists:
        return
    try:
        session.script("CREATE SCHEMA transformd")
    except psycopg.errors.InsufficientPrivilege:
        raise TransformdError(
            f'role "{role}" can\'t create the transformd schema in database "{database}"; '
            f'as its owner, run: CREATE SCHEMA transformd AUTHORIZATION "{role}"'
        ) from None
    privileges.keep_new_schema_private(session)


def has_schema(session: Session) -> bool:
    return _version(session) is not None


def _version(session: Session) -> str | None:
    version: str | None = session.value(_VERSION) if session.value(_HAS_VERSION) else None
    if version is not None and version > NEWEST:
        raise TransformdError("a newer transformd has upgraded this database; upgrade this one too")
    return version


def _upgrade(lent: Connection) -> None:
    """It closes the connection."""
    # Alembic takes a while to import, and is seldom needed.
    from alembic import command
    from alembic.config import Config

    package = Path(str(files("transformd")))
    shipped = package / "migrations"
    scripts = shipped if shipped.is_dir() else package.parent / "migrations"
    config = Config()
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    lent.patience = float("inf")
    engine = sa.create_engine(
        "postgresql+psycopg://",
        creator=lambda: lent,
        poolclass=sa.NullPool,
        isolation_level="READ COMMITTED",
    )
    try:
        with _IN_ALEMBIC, engine.begin() as connection:
            for statement in (_NO_TIMEOUTS, *lent.own_settings, _LOCK.text, _BRIEF_WAITS):
                connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            privileges.keep_new_state_private(Session(lent, (), pinned=False))
    except sa.exc.DBAPIError as error:
        raise error.orig or error from None
