"""The role that a login acts as. Logins come and go as passwords rotate, so they must own nothing."""

from transformd.compiler.statement import Statement
from transformd.store.session import Session

# A superuser, or a login that the operator has already switched, stays as it is.
_CANDIDATES = """
    member_of AS (
        SELECT r.oid, r.rolname,
               r.rolname !~ '^pg_' AND r.rolbypassrls >= login.rolbypassrls
                   AND pg_has_role(r.oid, %(switching)s::text) AS can_act
        FROM pg_roles login, pg_roles r
        WHERE login.rolname = session_user AND session_user = current_user AND NOT login.rolsuper
          AND pg_has_role(r.oid, 'MEMBER'))
"""
_OWNER_OF_OURS = Statement.fixed(f"""
    WITH {_CANDIDATES}
    SELECT nullif(r.rolname, session_user)::text
    FROM pg_class c JOIN member_of r ON r.oid = c.relowner
    WHERE c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = 'transformd') AND r.can_act
    ORDER BY r.rolname = session_user DESC, c.oid LIMIT 1
""")
# Of the login's roles that own or were granted anything here, the one that includes all the others.
_SOURCE_OF_RIGHTS = Statement.fixed(f"""
    WITH {_CANDIDATES}, holders AS (
        SELECT r.* FROM member_of r, pg_database d
        WHERE d.datname = current_database() AND (r.can_act OR pg_has_role(r.oid, 'USAGE'))
          AND (r.oid = d.datdba OR r.rolname IN ('pg_read_all_data', 'pg_write_all_data')
               OR r.oid IN (SELECT grantee FROM aclexplode(d.datacl) WHERE privilege_type <> 'CONNECT')
               OR EXISTS (SELECT FROM pg_shdepend WHERE refclassid = 'pg_authid'::regclass
                          AND refobjid = r.oid AND dbid = d.oid)))
    SELECT nullif(rolname, session_user)::text FROM holders r
    WHERE can_act AND (SELECT bool_and(pg_has_role(r.oid, other.oid, 'USAGE')) FROM holders other)
      AND (NOT pg_has_role(r.oid, 'USAGE') OR has_database_privilege(r.oid, current_database(), 'CREATE')
           OR has_schema_privilege(r.oid, to_regnamespace('transformd'), 'CREATE'))
""")


def acting_role(session: Session) -> str | None:
    """The owner of transformd's tables, if the login is a member of it. None is the login itself.

    Until there are any, it is the role that all the login's rights come from, if that is the one
    to create them, or if the login does not inherit from it.
    """
    info = session.connection.info
    parameters = {"switching": "SET" if info.server_version >= 160000 else "MEMBER"}
    found = session.run(_OWNER_OF_OURS, parameters) or session.run(_SOURCE_OF_RIGHTS, parameters)
    return found[0][0] if found else None
