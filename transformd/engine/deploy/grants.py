"""The rights that a role lacks for a config, as statements that would give them.

Only catalogs are read, so this works however few rights the role has.
"""

from transformd.changes.feeds import feed_for
from transformd.compiler.statement import Statement
from transformd.config.models import TransformConfig
from transformd.engine.storage import destination
from transformd.errors import Invalid, at
from transformd.store.catalog import split_name
from transformd.store.connections import Database
from transformd.store.definitions import Definition, Destination
from transformd.store.transactions import DatabasePair

_OUR_SCHEMA = Statement("""
    SELECT CASE
        WHEN n.oid IS NULL AND NOT has_database_privilege(current_database(), 'CREATE')
        THEN format('CREATE SCHEMA transformd AUTHORIZATION %I', current_user)
        WHEN NOT pg_has_role(c.relowner, 'USAGE')
        THEN format('GRANT %s TO %I', c.relowner::regrole, session_user)
        WHEN NOT (has_schema_privilege(n.oid, 'USAGE') AND has_schema_privilege(n.oid, 'CREATE'))
        THEN format('GRANT USAGE, CREATE ON SCHEMA transformd TO %I', current_user)
        -- Foreign keys are checked with the rights of their table's owner.
        WHEN NOT has_schema_privilege(c.relowner, n.oid, 'USAGE')
        THEN format('GRANT USAGE ON SCHEMA transformd TO %s', c.relowner::regrole) END,
        CASE WHEN NOT has_database_privilege(current_database(), 'TEMPORARY')
        THEN format('GRANT TEMPORARY ON DATABASE %I TO %I', current_database(), current_user) END
    FROM (SELECT) one LEFT JOIN pg_namespace n ON n.nspname = 'transformd'
    LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'definitions'
""")
_STORED = Statement("""
    SELECT format('GRANT USAGE ON SCHEMA transformd TO %1$I; '
                  'GRANT SELECT ON ALL TABLES IN SCHEMA transformd TO %1$I', current_user)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = 'transformd' AND c.relname = 'definitions'
      AND NOT (has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'))
""")
_DESTINATION = Statement.fixed("""
    SELECT format('GRANT USAGE, CREATE ON SCHEMA %I TO %I', nspname, current_user)
    FROM pg_namespace n
    WHERE nspname = %(schema)s::text
      AND NOT (has_schema_privilege(oid, 'USAGE') AND has_schema_privilege(oid, 'CREATE'))
      AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = %(name)s::text)
""")
_OWNS_SOURCE = Statement.fixed("""
    SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relname = %(name)s::text AND pg_has_role(c.relowner, 'USAGE')
      AND coalesce(n.nspname = %(schema)s::text, pg_table_is_visible(c.oid))
""")


def to_read_stored(databases: DatabasePair) -> list[str]:
    with databases.dest.transaction(pinned=False) as session:
        return [grant for (grant,) in session.run(_STORED)]


def to_run(
    databases: DatabasePair, config: TransformConfig, before: Definition | None
) -> list[str]:
    """Beyond reading the source."""
    with databases.dest.transaction(pinned=False) as session:
        dest = destination.locate(session, config, before.layout.dest if before else None)
        place = {"schema": dest.schema, "name": dest.name}
        found = [*session.one(_OUR_SCHEMA), *(row[0] for row in session.run(_DESTINATION, place))]
    installs = feed_for(config).installs_in_source
    if installs and config.source.table and databases.source is not databases.dest:
        with databases.source.transaction(pinned=False) as session, at("source", "table"):
            schema, name = split_name(config.source.table)
            # Any other role gets what it needs there with the triggers, from their owner.
            owns_source = session.run(_OWNS_SOURCE, {"schema": schema, "name": name})
            if owns_source and (grant := session.value(_OUR_SCHEMA)):
                found.append(f"{grant} /* in the source's database */")
    return list(dict.fromkeys(filter(None, found)))


def check(database: Database, dest: Destination) -> None:
    """Before a run creates anything, raise if it could not create all."""
    with database.transaction(pinned=False) as session:
        for (grant,) in session.run(_DESTINATION, {"schema": dest.schema, "name": dest.name}):
            raise Invalid(f"this role can't create tables there; run: {grant}", "dest", "table")
