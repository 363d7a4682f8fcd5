"""What the leaves of an expression read of a table. `sql.find` gives them."""

import re
from dataclasses import dataclass

from transformd.expressions.types import Table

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
        return UserSql(frozenset(SourceColumn(table.name, name) for name in read))


def mentioned(text: str, table: Table) -> set[str]:
    """The columns to log for trusted SQL. Stored logs have even those that only its strings name."""
    words = set(map(_name, re.finditer(_WORD, text)))
    return {name for name in table.columns if table.name in words or name in words}


def enclose(trusted_sql: str) -> str:
    """In brackets, with a line break in case it ends with a comment."""
    return f"({trusted_sql.strip().rstrip(';')}\n)"


def _name(token: re.Match[str]) -> str:
    """Empty for a string or a comment."""
    return (token["quoted"] or "").replace('""', '"') or (token["bare"] or "").lower()
