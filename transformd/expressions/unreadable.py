"""Rows whose value can't be read as the type that is wanted. They are counted, never just skipped."""

from collections.abc import Iterable
from dataclasses import dataclass

from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.sql import Expr

_PLURALS = {Type.TIME: "times", Type.BOOLEAN: "booleans", Type.IP: "IP addresses"}


@dataclass(frozen=True)
class Unreadable:
    """A test for such rows."""

    message: str
    """It names the field, and never a value."""
    sql: Expr
    signature: Signature


@dataclass(frozen=True)
class Origin:
    """Where some values come from, and where to say that they may be unreadable."""

    subject: str
    """For a message, such as a field's name in quotes."""
    notes: list[Unreadable]
    edition: int


def not_of_type(subject: str, wanted: Type) -> str:
    return f"{subject} has values that are not {_PLURALS.get(wanted, 'numbers')}"


def explained(messages: Iterable[str]) -> str:
    return (
        f"{', and '.join(messages)}, so those count as missing; mend those rows, leave them out "
        'with a query, or say how to read them with "value_type" or "sql"'
    )
