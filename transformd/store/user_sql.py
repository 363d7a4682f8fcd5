"""Checking the SQL that a config runs on a table's rows: its type, and what else it reads."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import psycopg

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.errors import Invalid, Location, at
from transformd.expressions.columns import enclose
from transformd.expressions.types import Table
from transformd.options import as_list
from transformd.store.catalog import plan_nodes, resolve_types
from transformd.store.connections import Session

_FUNCTIONS = Statement.fixed("""
    SELECT proname::text, bool_and(provolatile = 'v'),
           bool_or(provolatile <> 'i' AND pronamespace <> 'pg_catalog'::regnamespace)
    FROM pg_proc WHERE proname = ANY(%(names)s::name[]) GROUP BY 1 ORDER BY 1
""")
# The catalog does not record what a function's body calls. A name too many does no harm.
_CALLED = Statement.indexed(r"""
    WITH RECURSIVE called(name, code) AS (
        SELECT NULL::name, %(code)s::text COLLATE "C"
        UNION
        SELECT p.proname, concat_ws('(', p.prosrc, pg_get_function_sqlbody(p.oid), aggtransfn, aggfinalfn, '')
        FROM called, regexp_matches(code, '(?:"([^"]+)"|([\w$]+))\s*\(', 'g') found
        JOIN pg_proc p ON p.proname = coalesce(found[1], lower(found[2]))::name
        LEFT JOIN pg_aggregate ON aggfnoid = p.oid
        WHERE p.pronamespace <> 'pg_catalog'::regnamespace AND p.probin IS NULL
    ) SELECT DISTINCT name::text FROM called WHERE name IS NOT NULL ORDER BY 1
""")
_CLOCK = re.compile(
    r"\b(now|(transaction|statement|clock)_timestamp|timeofday)\s*\(|\bage\s*\([^,]*\)"
    r"|\b(current_(date|time|timestamp)|localtime|localtimestamp)\b",
    re.IGNORECASE,
)
_CLOCK_LITERAL = re.compile(r"'\s*(now|today|yesterday|tomorrow)\b[^']*'", re.IGNORECASE)
_TEXT = re.compile(r"'(?:[^']|'')*'")
_NOT_OF_ONE_ROW = {
    "window": "can't hold a window function; use that in a query of the destination, or in a view "
    "that you poll",
    "aggregate": "can't hold an aggregate; give only its argument, as in sum: {sql: price * quantity}",
    "set-returning": "can't hold a function that returns a set; put that in ARRAY(SELECT ...), "
    "whose items all count",
}


def with_sql_results(
    session: Session, table: Table, expressions: Iterable[tuple[str, Location]]
) -> Table:
    """Ask the server what each `sql` expression returns."""
    results = {}
    for text, location in expressions:
        with at(*location):
            attempt(session, f"SELECT FROM {_scope(table)} WHERE {enclose(text)} IS NULL LIMIT 0")
            query = f"SELECT {enclose(text)} FROM {_scope(table)} LIMIT 0"
            described = session.connection.execute(query.encode(), prepare=False).description or []
            if len(described) != 1:
                raise Invalid("this must be one SQL expression")
            (typed,) = resolve_types(session, [(described[0].type_code, -1)])
            results[text] = replace(typed, name=text)
    return replace(table, sql_results=results)


def _scope(table: Table) -> str:
    """A `FROM` with all the names that trusted SQL can use."""

    def named(field: str) -> str:
        owner, column = table.owner(field)
        return sql.quote(owner.known_as or owner.name, column)

    joins = [table.qualified]
    for name, lookup in table.lookups.items():
        # Citus refuses any other condition between distributed tables.
        pairs = (f"{named(ours)} = {sql.quote(name, theirs)}" for ours, theirs in lookup.on.items())
        condition = " AND ".join(pairs) or "true"
        joins.append(f"{lookup.table.qualified} AS {sql.quote(name)} ON {condition}")
    return " LEFT JOIN ".join(joins)


def _null_row(table: Table) -> str:
    nulls = (
        f"CAST(NULL AS {c.declared_type}) AS {sql.quote(c.name)}" for c in table.columns.values()
    )
    return f"(SELECT {', '.join(nulls)} OFFSET 0) AS {sql.quote(table.known_as or table.name)}"


def check_condition(session: Session, table: Table, text: str) -> None:
    attempt(session, f"SELECT FROM {_scope(table)} WHERE {enclose(text)} LIMIT 0")


def outside_reads(session: Session, table: Table, text: str) -> list[str]:
    """What SQL may read besides its own row. If that is the clock or chance, it is refused."""
    # Without a table under it, any scan in the plan is the expression's own.
    query = f"SELECT {enclose(text)} FROM {', '.join(map(_null_row, table.each))}"
    ((explained,),) = attempt(session, f"EXPLAIN (VERBOSE, FORMAT JSON) {query}")
    nodes = list(plan_nodes(explained))
    parts = (part for node in nodes for value in node.values() for part in as_list(value))
    printed = " ".join(part for part in parts if isinstance(part, str))
    code = re.sub(
        r'"[^"]*"', lambda name: name[0][1:-1].replace(" ", "_"), _TEXT.sub("''", printed)
    )
    names = sql.array_text(set(re.findall(r"(\w+)\(", code)))
    functions = session.run(_FUNCTIONS, {"names": names})
    # The server turns 'today' into a constant, so that the word is gone from the plan.
    frozen = [found[0] for found in _CLOCK_LITERAL.finditer(text) if found[0] not in printed]
    moving = [found[0].rstrip("(") for found in _CLOCK.finditer(code)]
    if changing := [*frozen, *moving, *(name for name, volatile, _ in functions if volatile)]:
        raise Invalid(
            f"a continuous transform can't depend on {changing[0]}, which changes while the rows "
            'do not; use "source.start" to skip old rows, or "retention_policy" to drop old results'
        )
    outside = [f'table "{node["Relation Name"]}"' for node in nodes if "Relation Name" in node]
    outside += [
        f'function "{name}", which is not IMMUTABLE' for name, _, loose in functions if loose
    ]
    return outside


def functions_called(session: Session, texts: Iterable[str]) -> tuple[str, ...]:
    """The user's own, and those that they call in turn."""
    code = "\n".join(texts)
    return tuple(name for (name,) in session.run(_CALLED, {"code": code})) if code else ()


def attempt(session: Session, query: str) -> list[Any]:
    try:
        return session.run(Statement(query))
    except (psycopg.ProgrammingError, psycopg.DataError, psycopg.NotSupportedError) as error:
        # The WHERE that it speaks of is only that of our own query.
        kind, _, place = (error.diag.message_primary or "").partition(
            " functions are not allowed in "
        )
        if place == "WHERE" and kind in _NOT_OF_ONE_ROW:
            raise Invalid(
                f"this SQL sees one row at a time, so it {_NOT_OF_ONE_ROW[kind]}"
            ) from None
        hint = error.diag.message_hint or "Correct the SQL."
        raise Invalid(f"PostgreSQL refuses this: {error.diag.message_primary}. {hint}") from None
