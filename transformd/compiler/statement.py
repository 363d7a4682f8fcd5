"""A rendered statement with named parameters."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sqlalchemy.sql.elements import ClauseElement

from transformd import sql
from transformd.sql import Expr

Parameters = Mapping[str, str | int | list[bytes | None] | None]
"""Values in PostgreSQL's text form, but for a `bytea[]`, which may be large."""

# No user's text can hold a NUL, so none can pose as a parameter.
_MARKER = re.compile("\0(\\w+)\0")


def marker(name: str, type_name: str) -> str:
    return f"CAST(\0{name}\0 AS {type_name})"


def parameter(name: str, type_name: str) -> Expr:
    return sql.raw(marker(name, type_name))


def bind(source: ClauseElement | str, /, **values: str) -> str:
    """Its text, with SQL in place of some parameters. That SQL may have parameters of its own."""
    text = source if isinstance(source, str) else sql.render(source)
    return _MARKER.sub(lambda found: values.get(found[1], found[0]), text)


@dataclass(frozen=True)
class Statement:
    marked_text: str
    names: tuple[str, ...] = ()
    pinned: bool = False
    """Its one good plan goes through indexes whatever the parameters and statistics say.

    It is planned once for each connection, with sequential scans discouraged.
    """

    @classmethod
    def of(cls, source: ClauseElement | str, *, pinned: bool = False) -> Self:
        text = source if isinstance(source, str) else sql.render(source)
        return cls(text, tuple(dict.fromkeys(_MARKER.findall(text))), pinned)

    @property
    def text(self) -> str:
        """With `$n` for each parameter."""
        text = self.marked_text
        for number, name in enumerate(self.names, 1):
            text = text.replace(f"\0{name}\0", f"${number}")
        return text

    @cached_property
    def encoded(self) -> bytes:
        """Each connection keeps the text of what it has prepared, so they all get this one copy."""
        return self.text.encode()

    def inline(self, parameters: Parameters) -> str:
        """With its parameters as constants, for commands that take none."""

        def constant(found: re.Match[str]) -> str:
            value = parameters[found[1]]
            assert not isinstance(value, list)
            return "NULL" if value is None else sql.quote_text(str(value))

        return _MARKER.sub(constant, self.marked_text)

    @classmethod
    def fixed(cls, text: str) -> Self:
        """From SQL of our own, with parameters written as `%(name)s`."""
        return cls.of(cls.marked(text))

    @classmethod
    def indexed(cls, text: str) -> Self:
        """`fixed` and `pinned`."""
        return cls.of(cls.marked(text), pinned=True)

    @staticmethod
    def marked(text: str) -> str:
        """SQL of our own with `%(name)s` parameters, ready to be joined with rendered SQL."""
        return re.sub(r"%\((\w+)\)s", "\0\\1\0", text)


class StatementCache:
    """Statements that are each built and rendered once."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Statement] = {}

    def __call__(
        self, key: Hashable, build: Callable[[], ClauseElement | str], *, pinned: bool = False
    ) -> Statement:
        if key not in self._known:
            self._known[key] = Statement.of(build(), pinned=pinned)
        return self._known[key]
