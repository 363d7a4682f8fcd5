"""What the leaves of an expression read of a table. `sql.find` gives them."""

import re
from dataclasses import dataclass

from transformd import sql
from transformd.expressions.types import Column, Table

_WORD = r'"(?P<quoted>(?:[^"]|"")+)"|(?P<bare>[^\W\d][\w$]*)'
_TEXT = r"[eE]'(?:\\.|''|[^'\\])*'|'[^']*'|(\$\w*\$).*?\1|--[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"{_TEXT}|(?:{_WORD})(?P<qualifies>\s*\.(?!\s*\*))?", re.DOTALL)


@dataclass(frozen=True)
class SourceColumn:
    table: str
    """Its alias, which tells it from every other table in the statement."""
    name: str


@dataclass(frozen=True)
class UserSql:
    """A trusted expression. Its columns are known, but can't be replaced."""

    columns: frozenset[SourceColumn]

    @staticmethod
    def of(text: str, table: Table) -> "UserSql":
        names = {_name(token) for token in _TOKEN.finditer(text) if not token["qualifies"]}
        is_whole_row = table.name in names - table.columns.keys()
        read = table.columns if is_whole_row else names & table.columns.keys()
        return UserSql(frozenset(SourceColumn(table.alias, name) for name in read))


def mentioned(text: str, table: Table) -> list[Column]:
    """The columns to log for trusted SQL. Stored logs have even those that only its strings name."""
    words = words_of(text)
    return [c for c in table.columns.values() if table.name in words or c.name in words]


def under_own_names(text: str, table: Table) -> str:
    """Trusted SQL, enclosed. If it uses a name that has an alias, it gets a scope with that name."""
    columns, names_table = mentioned(text, table), table.name in words_of(text)
    if all(c.alias == c.name for c in columns) and (table.alias == table.name or not names_table):
        return enclose(text)
    row = ", ".join(f"{sql.quote(table.alias, c.alias)} AS {sql.quote(c.name)}" for c in columns)
    return f"(SELECT {enclose(text)} FROM (SELECT {row}) AS {sql.quote(table.name)})"


def enclose(trusted_sql: str) -> str:
    """In brackets, with a line break in case it ends with a comment."""
    return f"({trusted_sql.strip().rstrip(';')}\n)"


def words_of(text: str) -> set[str]:
    return set(map(_name, re.finditer(_WORD, text)))


def _name(token: re.Match[str]) -> str:
    """Empty for a string or a comment."""
    return (token["quoted"] or "").replace('""', '"') or (token["bare"] or "").lower()
