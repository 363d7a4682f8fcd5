"""An SQL expression as a tree. Two are equal if they are the same but for layout and aliases."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from transformd.errors import Invalid
from transformd.sql import escaped

Kind = Literal[
    "column", "text", "constant", "cast", "operator", "and", "function", "aggregate", "filtered",
    "time_bucket", "collate", "other",
]  # fmt: skip


class Unfit(Invalid):
    """A refusal of what stands at some place in the query."""

    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.offset = offset
        """In bytes of UTF-8, as the parser counts."""


@dataclass(frozen=True)
class Expression:
    form: str
    """A template over `inputs`. It has its own brackets, so it can stand anywhere."""
    inputs: tuple["Expression", ...] = ()
    kind: Kind = field(default="other", compare=False)
    name: str = field(default="", compare=False)
    """Of a column, function or operator. For a constant, its value."""
    offset: int = field(default=0, compare=False)
    detail: Any = field(default=None, compare=False)
    """A column's `Use`, a time bucket's `Bins`, whether a cast has a precision, or how many inputs
    of a call are its arguments.
    """

    @cached_property
    def text(self) -> str:
        return self.form.format(*(part.text for part in self.inputs))

    @property
    def is_aggregate(self) -> bool:
        return self.kind in ("aggregate", "filtered")

    @property
    def is_literal(self) -> bool:
        return self.kind in ("text", "constant")

    def walk(self) -> Iterator["Expression"]:
        """Each part after its inputs."""
        for part in self.inputs:
            yield from part.walk()
        yield self

    def columns(self) -> list["Expression"]:
        return [part for part in self.walk() if part.kind == "column"]

    def aggregates(self) -> list["Expression"]:
        return [part for part in self.walk() if part.kind == "aggregate"]

    def conjuncts(self) -> list["Expression"]:
        if self.kind != "and":
            return [self]
        return [conjunct for part in self.inputs for conjunct in part.conjuncts()]

    def replacing(self, by: Callable[["Expression"], "Expression | None"]) -> "Expression":
        """From the top down. A part for which `by` gives None is looked into."""
        return by(self) or replace(self, inputs=tuple(part.replacing(by) for part in self.inputs))

    def template(self, is_input: Callable[["Expression"], bool]) -> tuple[str, list["Expression"]]:
        """Its text with a hole for each of some parts, and those parts."""
        found: dict[Expression, int] = {}

        def text(part: Expression) -> str:
            if is_input(part):
                return f"(\0{found.setdefault(part, len(found))}\1)"
            return part.form.format(*map(text, part.inputs))

        pieces = escaped(text(self)).split("\0")
        return "{".join([pieces[0], *(p.replace("\1", "}", 1) for p in pieces[1:])]), list(found)

    def refused(self, reason: str) -> Unfit:
        return Unfit(reason, self.offset)


def equality(left: Expression, right: Expression, offset: int) -> Expression:
    return Expression("({0} = {1})", (left, right), "operator", "=", offset)


def all_of(conditions: list[Expression]) -> Expression | None:
    if len(conditions) < 2:
        return next(iter(conditions), None)
    form = "(" + " AND ".join(f"{{{index}}}" for index in range(len(conditions))) + ")"
    return Expression(form, tuple(conditions), "and", offset=conditions[0].offset)
