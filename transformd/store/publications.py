"""Logical replication. A subscriber stops at the first change to a published table that it lacks."""

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.store.session import Session

# Where it has tables of ours already, its subscribers are used to them.
_TAKING_IN = Statement.fixed("""
    SELECT min(p.pubname::text) FROM pg_publication p
    WHERE (p.puballtables OR EXISTS (
              SELECT FROM pg_publication_namespace s JOIN pg_namespace n ON n.oid = s.pnnspid
              WHERE s.pnpubid = p.oid AND n.nspname = ANY(%(schemas)s::name[])))
      AND NOT EXISTS (
              SELECT FROM pg_get_publication_tables(p.pubname) t JOIN pg_class c ON c.oid = t.relid
              WHERE c.relnamespace = to_regnamespace('transformd')
                 OR EXISTS (SELECT FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
                            WHERE i.indrelid = c.oid AND x.relname ~ '^transformd_[0-9a-f]+_keys$'))
""")
_HAS_ANY = Statement.fixed("""
    SELECT EXISTS (SELECT FROM pg_publication_tables
                   WHERE schemaname = 'transformd' AND tablename = ANY(%(tables)s::name[]))
""")


def have_any_of(session: Session, *tables: str) -> bool:
    """Whether some of these tables of our schema are published."""
    return bool(session.value(_HAS_ANY, {"tables": sql.array_text(tables)}))


def taking_in(session: Session, *schemas: str) -> str | None:
    """A publication that would get its first table of ours, if we made one in these schemas."""
    name: str | None = session.value(_TAKING_IN, {"schemas": sql.array_text(schemas)})
    return name
