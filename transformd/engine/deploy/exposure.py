"""Who else gets at a rollup: its readers, and the subscribers of a publication."""

from collections.abc import Collection, Iterator

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.engine.compiled import CompiledTransform
from transformd.errors import Invalid, suggest
from transformd.store import definitions, privileges, publications
from transformd.store.connections import Session
from transformd.store.definitions import Definition, Destination
from transformd.store.migrate import ensure_schema

_EVERYONE = "public"
_ROLES = Statement("SELECT rolname::text, quote_ident(rolname) FROM pg_roles")
_LACKING = Statement.fixed("""
    SELECT format('GRANT SELECT ON %s', %(table)s::text)
    WHERE NOT has_table_privilege(%(role)s::name, %(table)s::text, 'SELECT')
    UNION ALL
    SELECT format('GRANT USAGE ON SCHEMA %I', %(schema)s::text)
    WHERE NOT has_schema_privilege(%(role)s::name, %(schema)s::text, 'USAGE')
""")


def check(draft: CompiledTransform, before: Definition | None) -> None:
    """Refuse, before anything is created, a reader who is unknown or a table that would be published."""
    config, dest = draft.config, draft.definition.layout.dest
    if added := [name for name in config.dest.readers if name not in dest.readers]:
        with draft.databases.dest.transaction(pinned=False) as session:
            roles = _roles(session)
        for name in (name for name in added if name not in roles):
            cure = suggest(name, roles) or "; create it, or take it off the list"
            raise Invalid(f'there is no role "{name}"{cure}', "dest", "readers")
    places = []
    if before is None or before.layout.dest.schema != dest.schema:
        places.append((draft.databases.dest, ["transformd", dest.schema]))
    if draft.feed.describe().creates and not (before and before.layout.source.capture):
        places.append((draft.databases.source, ["transformd"]))
    for database, schemas in () if config.dest.published else places:
        with database.transaction(pinned=False) as session:
            publication = publications.taking_in(session, *schemas)
        if publication:
            raise Invalid(
                f'the publication "{publication}" would take in transformd\'s tables, and a subscriber '
                'that lacks them stops replicating; keep the rollup in another database, with "dest.url" '
                'and "capture: poll", or write "published: true" under "dest" if every subscriber will get them',
                "dest",
            )


def restrict(session: Session, dest: Destination, *, is_confidential: bool) -> None:
    """Take back what default privileges gave on a new destination, but for reading a public one."""
    for grant in privileges.grants_on(session, dest.qualified):
        session.script(f"REVOKE ALL ON {dest.qualified} FROM {grant.role}")
        if grant.reads and not is_confidential:
            session.script(f"GRANT SELECT ON {dest.qualified} TO {grant.role}")


def admit(session: Session, definition: Definition) -> None:
    """Let just `dest.readers` read, of those whom the config has named."""
    dest, readers = definition.layout.dest, definition.config.dest.readers
    if not (readers or dest.readers):
        return
    ensure_schema(session)  # for its lock: two grants on one object at once would fail
    others = (d for d in definitions.every(session) if d.number != definition.number)
    elsewhere = {name for other in others for name in other.layout.dest.readers}
    share(session, dest.schema, dest.name, readers, dest.readers)
    share(session, "transformd", "status", readers, set(dest.readers) - elsewhere)
    dest.readers = list(readers)


def share(
    session: Session, schema: str, name: str, readers: Collection[str], former: Collection[str]
) -> None:
    """Let `readers` read a table or view in place of `former`. A role that has gone is passed over."""
    roles, table = _roles(session), sql.quote(schema, name)
    for role in roles.keys() & set(former) - set(readers):
        session.script(f"REVOKE SELECT ON {table} FROM {roles[role]}")
    for role in roles.keys() & readers:
        lacking = session.run(_LACKING, {"role": role, "table": table, "schema": schema})
        session.script(*(f"{grant} TO {roles[role]}" for (grant,) in lacking))


def readers(session: Session, draft: Definition, *, exists: bool) -> list[str]:
    """The roles that may read the destination after a run, besides its owner."""
    dest, roles, kept = draft.layout.dest, _roles(session), set[str]()
    if exists:
        kept = {g.role for g in privileges.grants_on(session, dest.qualified) if g.reads}
        kept -= {roles.get(name) for name in dest.readers}
    elif not draft.layout.has_row_security:
        kept = set(privileges.default_readers(session, dest.schema))
    return sorted(kept | {roles[name] for name in draft.config.dest.readers if name in roles})


def warnings(session: Session, draft: Definition) -> Iterator[str]:
    """For a destination that exists."""
    dest = draft.layout.dest
    admitted = {_roles(session).get(name) for name in (*dest.readers, *draft.config.dest.readers)}
    for grant in privileges.grants_on(session, dest.qualified):
        revoke = f"REVOKE ALL ON {dest.qualified} FROM {grant.role}"
        if grant.reads and draft.layout.has_row_security and grant.role not in admitted:
            yield (
                f"the source has row security, yet {grant.role} can read every row of the destination; "
                f'list it in "dest.readers" if that is meant, or run: {revoke}'
            )
        elif grant.writes:
            again = f"; GRANT SELECT ON {dest.qualified} TO {grant.role}" * grant.reads
            yield f"{grant.role} can change the destination; run: {revoke}{again}"


def _roles(session: Session) -> dict[str, str]:
    """Each as SQL, by its name."""
    return {**dict(session.run(_ROLES)), _EVERYONE: "PUBLIC"}
