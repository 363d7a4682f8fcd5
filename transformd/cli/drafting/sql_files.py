"""Finding the views in a file of SQL, such as a migration."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import postgast
from postgast import pg_query_pb2 as pg

from transformd import sql
from transformd.select import syntax
from transformd.select.expression import Unfit

_PSQL_COMMAND = re.compile(r"^[ \t]*\\.*", re.MULTILINE)
_UNDOING = re.compile(r"^-- *(\+goose down|\+migrate down|migrate:down)\b", re.I | re.MULTILINE)
_CREATES_VIEW = re.compile(r"create (or replace )?(materialized )?view ")
_TAIL = re.compile(r"with (no )?data|with (cascaded |local )?check option")
_NO = ("false", "off", "no", "0", "f", "n")
_OPENING = "SELECT * FROM ("


@dataclass(frozen=True)
class SqlView:
    name: str
    query: str
    schema: str | None = None
    columns: tuple[str, ...] = ()
    """Names that were listed after its own."""
    is_live: bool = False
    lead: str = ""
    """White space that puts the query at its line and column in the file."""

    @property
    def groups(self) -> bool:
        """Whether it looks like a rollup."""
        parts = syntax.parts(syntax.statements(self.query)[0])
        return any(isinstance(part, pg.SelectStmt) and part.group_clause for part in parts)

    @property
    def laid_out(self) -> str:
        """The query on its own, under the names that the view gives its columns."""
        indent = self.lead.rpartition("\n")[2]
        has_long_text = any("\n" in t for t in _texts(self.query, _tokens(self.query)))
        query = self.query if has_long_text else textwrap.dedent(indent + self.query).lstrip()
        return self._named(f"\n{query}") if self.columns else query

    @property
    def in_place(self) -> str:
        """The same, but at the line and column that it has in the file."""
        if not self.columns:
            return self.lead + self.query
        return self._named(self.lead.removeprefix(" " * len(_OPENING)) + self.query)

    def _named(self, query: str) -> str:
        return f"{_OPENING}{query}\n) AS named ({', '.join(map(sql.quote, self.columns))})"

    def reading(self, renamed: Mapping[tuple[str | None, str], str]) -> "SqlView":
        """With other tables in place of some, which it still calls by their old names."""
        text, tokens = self.query.encode(), _tokens(self.query)
        tables = {table.location: table for table in syntax.tables(syntax.query(self.query))}
        for _, table in sorted(tables.items(), reverse=True):
            if name := renamed.get((table.schemaname or None, table.relname)):
                own = [token for token in tokens if token.start >= table.location]
                alias = "" if table.HasField("alias") else f" AS {sql.quote(table.relname)}"
                end = own[2 * bool(table.schemaname)].end
                text = text[: table.location] + f"{name}{alias}".encode() + text[end:]
        return replace(self, query=text.decode())


def views_in(text: str, name: str) -> list[SqlView]:
    """If it creates none, its queries, which go by `name`. Of two definitions, the last counts."""
    text = _UNDOING.split(text, maxsplit=1)[0]
    text = _PSQL_COMMAND.sub(lambda command: " " * len(command[0]), text)
    views: dict[tuple[str | None, str], SqlView] = {}
    queries: list[SqlView] = []
    with syntax.locating(text):
        for tokens in _statements(text):
            statement = _parsed(text, tokens)
            if view := _view(text, tokens, statement):
                views[view.schema, view.name] = view
            elif statement.HasField("select_stmt") and (query := _at(text, tokens, name)).groups:
                queries.append(
                    replace(query, name=f"{name}_{len(queries) + 1}" if queries else name)
                )
            for command in statement.alter_table_stmt.cmds:
                named = statement.alter_table_stmt.relation
                if (key := (named.schemaname or None, named.relname)) in views:
                    options = getattr(command.alter_table_cmd, "def").list.items
                    views[key] = replace(views[key], is_live=_is_live(options, views[key].is_live))
    return list(views.values()) or queries


def _tokens(text: str) -> list[Any]:
    with syntax.parsing(text):
        tokens = postgast.scan(text).tokens
    return [token for token in tokens if token.token not in (pg.SQL_COMMENT, pg.C_COMMENT)]


def _texts(text: str, tokens: list[Any]) -> list[str]:
    data = text.encode()
    return [data[token.start : token.end].decode().lower() for token in tokens]


def _statements(text: str) -> Iterator[list[Any]]:
    runs = groupby(_tokens(text), lambda token: token.token == pg.ASCII_59)
    return (list(tokens) for are_semicolons, tokens in runs if not are_semicolons)


def _parsed(text: str, tokens: list[Any]) -> pg.Node:
    """Other statements may be for another tool, or have its placeholders. No view may get lost in one."""
    try:
        return syntax.statements(text.encode()[tokens[0].start : tokens[-1].end].decode())[0].stmt
    except Unfit as error:
        if _CREATES_VIEW.search(" ".join(_texts(text, tokens))):
            raise Unfit(error.reason, tokens[0].start + error.offset) from None
        return pg.Node()


def _view(text: str, tokens: list[Any], statement: pg.Node) -> SqlView | None:
    if statement.HasField("view_stmt"):
        named, columns, options = statement.view_stmt.view, statement.view_stmt.aliases, []
    elif statement.create_table_as_stmt.query.HasField("select_stmt"):
        into = statement.create_table_as_stmt.into
        named, columns, options = into.rel, into.col_names, into.options
    else:
        return None
    words = _texts(text, tokens)
    ends = (
        end for end in range(len(words) - 4, len(words)) if _TAIL.fullmatch(" ".join(words[end:]))
    )
    view = _at(text, tokens[words.index("as") + 1 : next(ends, None)], named.relname)
    return replace(
        view,
        schema=named.schemaname or None,
        columns=tuple(syntax.words(columns)),
        is_live=_is_live(options, False),
    )


def _at(text: str, tokens: list[Any], name: str) -> SqlView:
    data = text.encode()
    *lines, last = data[: tokens[0].start].decode().split("\n")
    lead = "\n" * len(lines) + re.sub(r"[^\t]", " ", last)
    return SqlView(name, data[tokens[0].start : tokens[-1].end].decode(), lead=lead)


def _is_live(options: Any, otherwise: bool) -> bool:
    for option in (option.def_elem for option in options):
        if option.defname == "materialized_only":
            given = option.arg
            words = [given.string.sval, *syntax.words(given.type_name.names)]
            is_zero = given.HasField("integer") and not given.integer.ival
            return is_zero or any(word.lower() in _NO for word in words)
    return otherwise
