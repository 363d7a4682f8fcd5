"""Creating, changing and dropping a live view. The catalog is the only record of it."""

from transformd import sql
from transformd.aggregations.core.levels import StateColumn
from transformd.compiler.plan import Plan, check_name
from transformd.compiler.sql_options import sql_expressions
from transformd.compiler.statement import Statement
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy import exposure
from transformd.engine.deploy.live_view import chain
from transformd.engine.deploy.live_view.function import Function, name_of
from transformd.engine.storage.tables import Tables
from transformd.errors import Invalid, TransformdError, at
from transformd.store import definitions, privileges
from transformd.store.catalog import split_name
from transformd.store.connections import Row, Session
from transformd.store.definitions import Definition, Layout
from transformd.store.locks import lock_briefly
from transformd.store.migrate import has_schema

_CALLS = """
    pg_proc p JOIN pg_depend d ON (d.refclassid, d.refobjid) = ('pg_proc'::regclass, p.oid)
    JOIN pg_rewrite r ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid)
    WHERE p.pronamespace = to_regnamespace('transformd')"""
_VIEWS = Statement.fixed(f"""
    SELECT DISTINCT r.ev_class, r.ev_class::regclass::text,
           EXISTS (SELECT FROM pg_depend WHERE (classid, objid) = (d.classid, d.objid)
                   AND refobjid = to_regclass(%(dest)s::text))
    FROM {_CALLS} AND p.proname = %(function)s::text
""")
_PLACE = Statement.fixed(f"""
    SELECT c.oid, has_schema_privilege(n.oid, 'CREATE'),
           (SELECT min(p.proname::text) FROM {_CALLS} AND r.ev_class = c.oid AND p.proname ~ '^live_[0-9a-f]+$')
    FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = %(name)s::text
    WHERE n.nspname = %(schema)s::text
""")
_DEPENDENTS = Statement.fixed("""
    SELECT r.ev_class::regclass::text
    FROM pg_depend d JOIN pg_rewrite r ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid)
    WHERE (d.refclassid, d.refobjid) = ('pg_class'::regclass, %(view)s::text::regclass)
      AND r.ev_class <> d.refobjid
""")
_COLUMNS = Statement.fixed("""
    SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute
    WHERE attrelid = %(table)s::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
""")
_FUNCTION = Statement.fixed("""
    SELECT split_part(prosrc, E'\\n', 1) FROM pg_proc
    WHERE proname = %(function)s::text AND pronamespace = to_regnamespace('transformd')
""")
_SCHEMAS = Statement("SELECT s::text FROM unnest(current_schemas(false)) s WHERE s !~ '^pg_temp'")
_SETTINGS = {
    # Cell ids are made of text in this encoding, which parallel workers would not take on.
    "client_encoding": "UTF8",
    "max_parallel_workers_per_gather": "0",
    "plan_cache_mode": "force_generic_plan",
}


def check(session: Session, draft: Tables) -> None:
    """Refuse what a live view can't show, and a name that it can't have."""
    if draft.plan.config.dest.live_view is None:
        return
    with at("dest", "live_view"):
        _check_plan(draft)
        schema, name = _place(draft)
        check_name(name, "view name")
        view, layout = sql.quote(schema, name), draft.layout
        if schema == "transformd" or view == layout.dest.qualified:
            raise Invalid(f"the live view can't be {view}; name another")
        if not (found := session.run(_PLACE, {"schema": schema, "name": name})):
            raise Invalid(f'there is no schema "{schema}"; create it, or name another')
        ((oid, _, function),) = found
        others = definitions.every(session) if function and has_schema(session) else []
        taken = {name_of(other.layout) for other in others} - {name_of(layout)}
        if oid and (function is None or function in taken):
            raise Invalid(f"{view} exists, and is not this transform's; name another view")


def release(
    session: Session, draft: Tables, before: Definition | None, *, is_rebuilt: bool
) -> None:
    """Before a deployment: drop a view that is not wanted, and leave the destination free to change."""
    layout, wanted = draft.layout, None
    if draft.plan.config.dest.live_view:
        schema, name = _place(draft)
        wanted, may_create, function = session.one(_PLACE, {"schema": schema, "name": name})
        if not (wanted or may_create):
            problem = f'this role can\'t create a view in "{schema}"; grant it CREATE there'
            raise Invalid(problem, "dest", "live_view")
        if function not in (None, name_of(layout)):  # as a dump of the schema alone leaves it
            _drop(session, sql.quote(schema, name))
            session.script(f"DROP FUNCTION transformd.{function}")
    if not (before and before.config.dest.live_view):
        return
    if not draft.plan.config.dest.live_view:
        uninstall(session, layout)
    for oid, view, _ in _views(session, layout):
        if oid != wanted:
            _drop(session, view)
        elif is_rebuilt or list(layout.dest.columns.items()) != list(draft.dest_columns.items()):
            check_dependents(session, draft)
            _detach(session, layout, view)


def check_dependents(session: Session, draft: Tables) -> None:
    """Raise if the view must be made anew, as a column goes or is retyped, and another needs it."""
    layout, wanted = draft.layout, draft.dest_columns
    had = layout.dest.columns
    if any(name not in wanted or wanted[name].sql_type != had[name].sql_type for name in had):
        for _, view, _ in _views(session, layout):
            _check_unused(session, view)


def install(session: Session, compiled: CompiledTransform, before: Definition | None) -> None:
    """In the deployment's transaction. It writes only what differs."""
    if compiled.config.dest.live_view is None:
        return
    place = _place(compiled.tables)
    layout, view = compiled.definition.layout, sql.quote(*place)
    found = session.run(_COLUMNS, {"table": layout.dest.qualified})
    columns = {name: kind for name, kind in found if name in layout.dest.columns}
    _create_function(session, compiled, list(columns))
    existing = _views(session, layout)
    had = session.run(_COLUMNS, {"table": view}) if existing else []
    is_attached = bool(existing and existing[0][2])
    if had != list(columns.items()) or is_attached != layout.is_published:
        readers = [g.role for g in privileges.grants_on(session, view) if g.reads] if had else []
        is_new = not had or had != list(columns.items())[: len(had)]
        if had:
            lock_briefly(session, view, "ACCESS EXCLUSIVE")
        if had and is_new:
            _drop(session, view)
        session.script(_view_statement(layout, view, columns, reads_dest=layout.is_published))
        if is_new:
            by_default = privileges.grants_on(session, view)
            session.script(
                *(f"REVOKE ALL ON {view} FROM {grant.role}" for grant in by_default),
                *(f"GRANT SELECT ON {view} TO {role}" for role in readers),
            )
    former = before.config.dest.readers if before else []
    exposure.share(session, *place, compiled.config.dest.readers, former)


def uninstall(session: Session, layout: Layout) -> None:
    for _, view, _ in _views(session, layout):
        _drop(session, view)
    session.script(f"DROP FUNCTION IF EXISTS transformd.{name_of(layout)}")


def _check_plan(draft: Tables) -> None:
    if (first := draft.plan.chain_start) and (what := first.obstacle_to_live_view):
        raise Invalid(f"there is no live view for a chain that starts with {what}; remove this")
    lacking = {
        StateColumn(level, name)
        for level in draft.plan.levels
        for name, slot in level.slots.items()
        if slot.state.finish_in_sql(name) is None
    }
    if lacking:
        users = (f' such as "{c.name}",' for c in draft.publishing.columns if c.states & lacking)
        raise Invalid(
            f"there is no live view for a scripted_metric,{next(users, '')} as only the daemon can run "
            "it; remove one or the other"
        )


def _place(tables: Tables) -> tuple[str, str]:
    schema, name = split_name(tables.plan.config.dest.live_view or "")
    return schema or tables.layout.dest.schema, name


def _views(session: Session, layout: Layout) -> list[Row]:
    """Ours: its oid, its name as SQL, and whether it reads the destination."""
    return session.run(_VIEWS, {"function": name_of(layout), "dest": layout.dest.qualified})


def _create_function(session: Session, compiled: CompiledTransform, columns: list[str]) -> None:
    name = name_of(compiled.definition.layout)
    parent = compiled.config.source.transform
    ancestors = definitions.lineage(session, parent) if parent else []
    stages = chain.recall(session, ancestors, compiled.databases, compiled.source.inspected_at)
    stages.append(chain.stage_of(session, compiled))
    body = Function(session, stages).body(columns)
    if session.run(_FUNCTION, {"function": name}) == [(body.partition("\n")[0],)]:
        return
    wanted = {name: value for stage in stages[::-1] for name, value in stage.settings.items()}
    wanted |= _SETTINGS
    if stages[0].compiled.source.bucket_index:  # as for a pinned statement
        wanted["enable_seqscan"] = "off"
    # The first two are the reader's to choose. Setting the last reads a file, on every call.
    unset = [
        "lock_timeout",
        "exit_on_error",
        *["timezone_abbreviations"] * all(_has_no_sql(stage.compiled.plan) for stage in stages),
    ]
    clauses = [
        f"SET {setting} = {sql.quote_text(value)}"
        for setting, value in wanted.items()
        if setting not in unset
    ]
    path = [*(sql.quote(schema) for (schema,) in session.run(_SCHEMAS)), "pg_temp"]
    session.script(
        f"CREATE OR REPLACE FUNCTION transformd.{name}(boolean, boolean = false) RETURNS SETOF record "
        f"LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = {', '.join(path)} "
        f"{' '.join(clauses)} AS {sql.quote_text(body)}",
        f"GRANT EXECUTE ON FUNCTION transformd.{name} TO PUBLIC",  # it checks its caller itself
    )


def _has_no_sql(plan: Plan) -> bool:
    config = plan.config
    return not (config.select or config.source.where or any(sql_expressions(config.written())))


def _view_statement(layout: Layout, view: str, columns: dict[str, str], *, reads_dest: bool) -> str:
    """PostgreSQL pushes a reader's conditions into both halves, and so onto the destination's index."""
    names, dest = ", ".join(map(sql.quote, columns)), layout.dest.qualified
    aliases = ", ".join(f"c{position}" for position in range(len(columns)))
    typed = ", ".join(f"c{position} {kind}" for position, kind in enumerate(columns.values()))
    is_restricted = (
        f"row_security_active({sql.quote_text(dest)}::regclass)" if reads_dest else "false"
    )
    stored = f"""SELECT {names} FROM {dest}
                 WHERE ctid NOT IN (SELECT hides FROM changes WHERE hides IS NOT NULL) UNION ALL"""
    return f"""
        CREATE OR REPLACE VIEW {view} ({names}) WITH (security_invoker) AS
        WITH changes AS MATERIALIZED (
            SELECT * FROM transformd.{name_of(layout)}({is_restricted}) AS (hides tid, {typed}))
        {stored * reads_dest} SELECT {aliases} FROM changes WHERE hides IS NULL"""


def _detach(session: Session, layout: Layout, view: str) -> None:
    """Its columns and grants stay, and so do the views over it."""
    if _views(session, layout)[0][2]:
        lock_briefly(session, view, "ACCESS EXCLUSIVE")
        columns: dict[str, str] = dict(session.run(_COLUMNS, {"table": view}))
        session.script(_view_statement(layout, view, columns, reads_dest=False))


def _check_unused(session: Session, view: str) -> None:
    for (user,) in session.run(_DEPENDENTS, {"view": view}):
        raise TransformdError(
            f"the live view {view} must go or change its columns, but the view {user} needs it; "
            "drop that view and create it again afterwards, or undo the change"
        )


def _drop(session: Session, view: str) -> None:
    _check_unused(session, view)
    lock_briefly(session, view, "ACCESS EXCLUSIVE")
    session.script(f"DROP VIEW {view}")
