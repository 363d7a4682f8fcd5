"""Logical replication. A subscriber stops at the first change to a published table that it lacks."""

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.store.session import Session

# Where it has tables of ours already, its subscribers are used to them. PostgreSQL's own list of a
# publication's tables would lock each of them.
_TAKING_IN = Statement.fixed("""
    WITH ours AS (
        SELECT relnamespace FROM pg_class
        WHERE relpersistence = 'p' AND (relkind = 'r' AND relnamespace = to_regnamespace('transformd')
                                        OR relkind = 'i' AND relname ~ '^transformd_[0-9a-f]+_keys$'))
    SELECT min(p.pubname::text) FROM pg_publication p
    JOIN pg_namespace n ON p.puballtables
        OR n.oid IN (SELECT pnnspid FROM pg_publication_namespace WHERE pnpubid = p.oid)
    GROUP BY p.oid
    HAVING bool_or(p.puballtables OR n.nspname = ANY(%(schemas)s::name[])) AND NOT bool_or(n.oid IN (TABLE ours))
    ORDER BY 1 LIMIT 1
""")
_HAS_ANY = Statement.fixed("""
    SELECT EXISTS (
        SELECT FROM pg_class c, pg_publication p
        WHERE c.relnamespace = to_regnamespace('transformd') AND c.relname = ANY(%(tables)s::name[])
          AND (p.puballtables
               OR c.relnamespace IN (SELECT pnnspid FROM pg_publication_namespace)
               OR c.oid IN (SELECT prrelid FROM pg_publication_rel)))
""")


def have_any_of(session: Session, *tables: str) -> bool:
    """Whether some of these tables of our schema are published."""
    return bool(session.value(_HAS_ANY, {"tables": sql.array_text(tables)}))


def taking_in(session: Session, *schemas: str) -> str | None:
    """A publication that would get its first table of ours, if we made one in these schemas."""
    found = session.run(_TAKING_IN, {"schemas": sql.array_text(schemas)})
    return found[0][0] if found else None
