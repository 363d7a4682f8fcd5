"""The source database's answers about SQL that is taken apart: a `select`, or parts of a pivot."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.errors import Invalid
from transformd.expressions.types import Column, Table
from transformd.store import catalog, user_sql
from transformd.store.connections import Session
from transformd.time.zones import zone

_FUNCTION = Statement.fixed("""
    SELECT coalesce(bool_or(prokind = 'a'), false), coalesce(bool_and(provolatile = 'v'), false),
           coalesce(bool_or(provolatile <> 'i' AND pronamespace <> 'pg_catalog'::regnamespace), false)
    FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
    WHERE proname = %(name)s::text AND coalesce(nspname = %(schema)s::text, pg_function_is_visible(p.oid))
""")
_OWN_ZONE = Statement("SELECT reset_val FROM pg_settings WHERE name = 'TimeZone'")


@dataclass(frozen=True)
class SelectCatalog:
    session: Session

    def table(self, name: str) -> Table:
        return catalog.describe(self.session, name).table

    def unique_keys(self, table: Table) -> list[list[str]]:
        return catalog.unique_keys(self.session, table)

    def function(self, schema: str | None, name: str) -> tuple[bool, bool, bool]:
        return self.session.one(_FUNCTION, {"schema": schema, "name": name})

    def result(self, text: str) -> Column:
        query = f"SELECT {text} LIMIT 0"
        user_sql.attempt(self.session, query)
        found = self.session.connection.execute(query.encode(), prepare=False).pgresult
        assert found
        if found.nfields != 1:
            raise Invalid("this must be one value; name each field")
        return catalog.resolve_types(self.session, [(found.ftype(0), found.fmod(0))])[0]

    def check_scalar(self, text: str) -> None:
        user_sql.attempt(self.session, f"SELECT WHERE ({text}) IS NULL LIMIT 0")

    def evaluate(self, text: str) -> Any:
        return user_sql.attempt(self.session, f"SELECT {text}")[0][0]

    @cached_property
    def own_zone(self) -> str | None:
        """That of the role's sessions, unless it is UTC."""
        name: str = self.session.value(_OWN_ZONE)
        try:
            return None if zone(name).offsets == (0,) else name
        except Invalid:
            return name


class _Asking(dict[str, Column]):
    def __init__(self, session: Session, known: Mapping[str, Column]) -> None:
        super().__init__(known)
        self.session: Session | None = session

    def __missing__(self, text: str) -> Column:
        if self.session is None:
            raise KeyError(text)
        sql.check_text(text)
        if outside := user_sql.outside_reads(self.session, Table("", "_none", {}), text):
            raise Invalid(
                f"this may read only its siblings, but reads {outside[0]}; leave that out"
            )
        self[text] = SelectCatalog(self.session).result(text)
        return self[text]


@contextmanager
def asking(session: Session, table: Table) -> Iterator[Table]:
    """A table whose `sql_results` gain those that the compiler looks for in this block."""
    results = _Asking(session, table.sql_results)
    try:
        yield replace(table, sql_results=results)
    finally:
        results.session = None
