"""Who may use what transformd creates. Default privileges would hand out far more than a rollup should."""

from dataclasses import dataclass

from transformd.compiler.statement import Statement
from transformd.store.session import Session

_GRANTEE = "CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END"
# An object's dependency on its schema is written when it is created, and not when it is altered.
_ON_NEW_STATE = Statement(f"""
    SELECT format('REVOKE ALL ON %s FROM %s', c.oid::regclass, {_GRANTEE})
    FROM pg_depend d JOIN pg_class c ON c.oid = d.objid, aclexplode(c.relacl) a
    WHERE (d.classid, d.refclassid) = ('pg_class'::regclass, 'pg_namespace'::regclass)
      AND d.refobjid = to_regnamespace('transformd') AND a.grantee <> c.relowner
      AND NOT starts_with(c.relname, 'capture_') AND d.xmin = pg_current_xact_id_if_assigned()::xid
    GROUP BY 1
""")
_ON_SCHEMA = Statement(f"""
    SELECT DISTINCT format('REVOKE ALL ON SCHEMA transformd FROM %s', {_GRANTEE})
    FROM pg_namespace, aclexplode(nspacl) a WHERE nspname = 'transformd' AND a.grantee <> nspowner
""")
_GRANTS = Statement.fixed(f"""
    SELECT {_GRANTEE}, bool_or(a.privilege_type = 'SELECT'), bool_or(a.privilege_type <> 'SELECT')
    FROM pg_class c,
         LATERAL (SELECT c.relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = c.oid) l(acl),
         aclexplode(acl) a
    WHERE c.oid = %(table)s::text::regclass AND a.grantee <> c.relowner GROUP BY 1 ORDER BY 1
""")
_DEFAULT_READERS = Statement.fixed(f"""
    SELECT DISTINCT {_GRANTEE} FROM pg_default_acl, aclexplode(defaclacl) a
    WHERE defaclobjtype = 'r' AND pg_get_userbyid(defaclrole) = current_user AND a.grantee <> defaclrole
      AND a.privilege_type = 'SELECT'
      AND defaclnamespace IN (0, (SELECT oid FROM pg_namespace WHERE nspname = %(schema)s::text))
    ORDER BY 1
""")
_ROW_SECURITY = Statement.indexed("""
    WITH RECURSIVE behind(oid) AS (
        SELECT %(oid)s::oid
        UNION
        SELECT next FROM behind, LATERAL (
            SELECT inhrelid FROM pg_inherits WHERE inhparent = behind.oid
            UNION ALL
            SELECT inhparent FROM pg_inherits WHERE inhrelid = behind.oid
            UNION ALL
            SELECT d.refobjid FROM pg_rewrite r
            JOIN pg_depend d ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid)
            WHERE r.ev_class = behind.oid AND d.refclassid = 'pg_class'::regclass) steps(next))
    SELECT bool_or(relrowsecurity) FROM behind JOIN pg_class USING (oid)
""")


@dataclass(frozen=True)
class Grant:
    role: str
    """As SQL."""
    reads: bool
    writes: bool


def keep_new_state_private(session: Session) -> None:
    """For the tables that this transaction has created in the schema `transformd`. Triggers see to their own."""
    session.script(*(revoke for (revoke,) in session.run(_ON_NEW_STATE)))


def keep_new_schema_private(session: Session) -> None:
    session.script(*(revoke for (revoke,) in session.run(_ON_SCHEMA)))


def grants_on(session: Session, table: str) -> list[Grant]:
    """To others than its owner."""
    return [Grant(*row) for row in session.run(_GRANTS, {"table": table})]


def default_readers(session: Session, schema: str) -> list[str]:
    """The roles, as SQL, that default privileges would let read a new table."""
    return [role for (role,) in session.run(_DEFAULT_READERS, {"schema": schema})]


def has_row_security(session: Session, oid: int) -> bool:
    """Whether a table has it, or one behind a view or among its partitions does."""
    return bool(session.value(_ROW_SECURITY, {"oid": oid}))
