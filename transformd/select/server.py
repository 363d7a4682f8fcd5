"""What taking a query apart asks of PostgreSQL."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from transformd.errors import Invalid
from transformd.expressions.formulas import ResultType
from transformd.expressions.types import Column, Table
from transformd.select.expression import Expression
from transformd.sql import escaped


class Catalog(Protocol):
    """Each method raises `Invalid` with what the server has to say."""

    def table(self, name: str) -> Table: ...

    def unique_keys(self, table: Table) -> list[list[str]]: ...

    def function(self, schema: str | None, name: str) -> tuple[bool, bool, bool]:
        """Whether it is an aggregate, is volatile, and is a user's that may read more than its arguments."""

    def result(self, text: str) -> Column:
        """The type of an expression that needs no table."""

    def check_scalar(self, text: str) -> None:
        """That it gives one value."""

    def evaluate(self, text: str) -> Any: ...


@dataclass(eq=False)
class Use:
    """A table, each time that a query names it."""

    table: Table
    offset: int
    outer_on: list[Expression] | None = None
    """If a left join leads to it, the conditions of that join."""
    prefix: str = ""
    """Of its fields' names, once it is known to be a lookup."""


@dataclass
class Server:
    """The catalog's answers about expressions. Its refusals get their place."""

    catalog: Catalog
    zone: str
    """The session's."""
    outside_reads: list[str] = field(default_factory=list)
    _types: dict[Expression, ResultType] = field(default_factory=dict)

    def type(self, expression: Expression) -> ResultType:
        if expression.kind == "filtered":
            call, condition = expression.inputs
            self.type(Expression("(NOT {0})", (condition,), offset=condition.offset))
            return self.type(call)
        if expression not in self._types:
            if expression.kind == "column":
                column = expression.detail.table.columns[expression.name]
            else:
                column = self._asked(expression, self.catalog.result, self._alone(expression))
            self._types[expression] = column.result
        return self._types[expression]

    def check(self, expression: Expression) -> None:
        """Of several faults, one in the innermost part is raised."""
        for part in expression.walk():
            if not part.is_literal:
                self.type(part)
        if not expression.is_aggregate and expression.kind != "column":
            self._asked(expression, self.catalog.check_scalar, self._alone(expression))

    def value(self, expression: Expression, form: str = "{}") -> Any:
        """Of a constant, inside some SQL of our own."""
        return self._asked(expression, self.catalog.evaluate, form.format(expression.text))

    def _alone(self, expression: Expression) -> str:
        """With a stand-in for each column and inner aggregate, which the planner can't fold."""

        def stand_in(part: Expression) -> Expression | None:
            if part.kind == "column" or (part.is_aggregate and not expression.is_aggregate):
                declared = escaped(self.type(part).declared)
                return Expression(f"(CAST((SELECT CAST(NULL AS {declared})) AS {declared}))")
            return None

        return expression.replacing(stand_in).text

    @staticmethod
    def _asked(about: Expression, ask: Any, text: str) -> Any:
        try:
            return ask(text)
        except Invalid as error:
            raise about.refused(error.reason) from None
