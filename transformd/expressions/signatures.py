"""What a value, condition or state means, whatever the SQL that computes it."""

import json
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, order=True)
class Signature:
    """An operation on other signatures, or with `text` alone a leaf, such as a field.

    Stored columns and tables are named after `text`, so it must never change. Nothing parses it.
    """

    text: str
    operation: str = field(default="", compare=False)
    constant: Any = field(default=None, compare=False)
    inputs: tuple["Signature", ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return self.text

    @staticmethod
    def of(operation: str, *inputs: "Signature", constant: Any = None) -> "Signature":
        """Written `operation constant(inputs)`, with the constant as JSON."""
        given = "" if constant is None else " " + json.dumps(constant, sort_keys=True, default=str)
        text = f"{operation}{given}({', '.join(map(str, inputs))})"
        return Signature(text, operation, constant, inputs)

    def under(self, operation: str, constant: Any = None) -> "Signature":
        return Signature.of(operation, self, constant=constant)

    def qualified(self, words: str) -> "Signature":
        """Written with the words last, as in `"price" number desc`."""
        return Signature(f"{self} {words}", words, None, (self,))
