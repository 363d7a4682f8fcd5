"""What the leaves of an expression read of a table. `sql.find` gives them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from transformd import sql
from transformd.expressions.types import Column, Table
from transformd.sql import Expr

_WORD = r'"(?P<quoted>(?:[^"]|"")+)"|(?P<bare>[^\W\d][\w$]*)'
_TEXT = r"[eE]'(?:\\.|''|[^'\\])*'|'[^']*'|(\$\w*\$).*?\1|--[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"{_TEXT}|(?:{_WORD})(?:(?P<all>\s*\.\s*\*)|(?P<qualifies>\s*\.))?", re.DOTALL)


@dataclass(frozen=True)
class SourceColumn:
    table: str
    """Its alias, which tells it from every other table in the statement."""
    name: str
    """As a config writes it, such as `orders.status`."""


@dataclass(frozen=True)
class UserSql:
    """A trusted expression. Its columns are known, but can't be replaced."""

    columns: frozenset[SourceColumn]

    @staticmethod
    def of(text: str, table: Table) -> "UserSql":
        read = (SourceColumn(each.alias, each.field_of(c.name)) for each, c in _read(text, table))
        return UserSql(frozenset(read))


def reference(table: Table, column: Column) -> Expr:
    owner, name = table.owner(column.name)
    meaning = SourceColumn(owner.alias, owner.field_of(name))
    return sql.ref(owner.alias, owner.columns[name].alias, meaning=meaning)


def mentioned(text: str, table: Table) -> list[str]:
    """The fields to log for trusted SQL."""
    if table.lookups:
        return [each.field_of(column.name) for each, column in _read(text, table)]
    words = words_of(text)  # stored logs have even the columns that only its strings name
    return [name for name in table.columns if table.name in words or name in words]


def under_own_names(text: str, table: Table) -> str:
    """Trusted SQL, enclosed. If it uses a name that has an alias, it gets a scope with that name."""
    fields, scopes = mentioned(text, table), []
    is_hidden = table.alias != table.name and table.name in words_of(text)
    for each in table.each:
        columns = [c for c in each.columns.values() if each.field_of(c.name) in fields]
        is_hidden |= any(c.alias != c.name for c in columns)
        row = ", ".join(f"{sql.quote(each.alias, c.alias)} AS {sql.quote(c.name)}" for c in columns)
        scopes.append(f"(SELECT {row}) AS {sql.quote(each.known_as or each.name)}")
    return f"(SELECT {enclose(text)} FROM {', '.join(scopes)})" if is_hidden else enclose(text)


def _read(text: str, table: Table) -> Iterator[tuple[Table, Column]]:
    """A name that is no table's own may be any table's, so this errs on the side of more."""
    tables, qualifier = {each.known_as or each.name: each for each in table.each}, ""
    for token in _TOKEN.finditer(text):
        name = _name(token)
        if not token["qualifies"]:
            candidates = [tables[qualifier]] if qualifier in tables else tables.values()
            found = [(each, each.columns[name]) for each in candidates if name in each.columns]
            if name in tables and (token["all"] or not found):  # the whole row
                found = [(tables[name], column) for column in tables[name].columns.values()]
            yield from found
        qualifier = name if token["qualifies"] else ""


def enclose(trusted_sql: str) -> str:
    """In brackets, with a line break in case it ends with a comment."""
    return f"({trusted_sql.strip().rstrip(';')}\n)"


def words_of(text: str) -> set[str]:
    return set(map(_name, re.finditer(_WORD, text)))


def _name(token: re.Match[str]) -> str:
    """Empty for a string or a comment."""
    return (token["quoted"] or "").replace('""', '"') or (token["bare"] or "").lower()
