"""What every aggregation provides: options that lower to a node, which gives its outputs.

A new type is a subclass of `Aggregation` with a `type_name`, in any file of this package.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from transformd.aggregations.levels import Grain
from transformd.aggregations.scope import Grouping, Scope
from transformd.errors import Invalid
from transformd.expressions.sources import ValueSource, Wanted
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.options import Options
from transformd.sql import Expr, Select


@dataclass(frozen=True)
class Output:
    """One result: an expression over the state columns of its grain."""

    sql: Expr
    sql_type: str

    @staticmethod
    def of(value: Expr, of_type: Type) -> "Output":
        return Output(value, of_type.value)


class Reader(Protocol):
    """Reads stored cells, for one destination row or one bucket inside it."""

    def buckets(self, grain: Grain) -> tuple[Select, "Reader"]:
        """A `SELECT`, with no columns yet, from an inner grain's buckets in the current one.

        It has the keys and states by name. The reader is for the buckets inside those.
        """


class Node:
    """An aggregation, lowered in its scope."""

    def columns(self, name: str, reader: Reader) -> list[tuple[str, Output]]:
        """Its columns in a pivot's destination."""
        return []

    def keeps(self) -> Expr | None:
        """For HAVING: whether the enclosing bucket is published."""
        return None


@dataclass
class MetricNode(Node):
    outputs: Mapping[str, Output]
    """By the name that paths use, as in `price.avg`. A single result is called `value`."""
    suffixes: Mapping[str, str] | None = None
    """Which outputs are columns, and what follows the name. By default all, under their names."""
    respond: Callable[[dict[str, Any]], dict[str, Any]] = field(default=dict)
    """From the outputs' values to the body in a search response."""

    def columns(self, name: str, reader: Reader) -> list[tuple[str, Output]]:
        suffixes = self.suffixes or {
            key: "" if key == "value" else f"_{key}" for key in self.outputs
        }
        return [(name + suffix, self.outputs[key]) for key, suffix in suffixes.items()]


Children = Callable[[Scope], dict[str, Node]]
"""Lowers an aggregation's sub-aggregations in the scope of one of its buckets."""


class Aggregation(Options):
    type_name: ClassVar[str]
    has_buckets: ClassVar[bool] = False

    def lower(self, scope: Scope, children: Children) -> Node:
        raise Invalid(f'"{self.type_name}" works only in a pivot\'s group_by')

    def grouping(self, scope: Scope) -> Grouping:
        """How it groups rows as a pivot's `group_by`."""
        raise Invalid(
            f'"{self.type_name}" can\'t be a group_by; use terms, date_histogram, histogram, '
            "a range, filters or geotile_grid"
        )


class Metric(Aggregation, ValueSource):
    """An aggregation of one source of values."""

    wants: ClassVar[Wanted] = "numbers"
    format: str | None = None

    def lower(self, scope: Scope, children: Children) -> Node:
        values = self.values(scope.fields, self.wants, scope.inherited)
        # As in Elasticsearch, a row's repeated texts count once, but its repeated numbers don't.
        return self.measure(*scope.each(values.distinct() if values.type is Type.TEXT else values))

    def measure(self, scope: Scope, values: Values) -> Node:
        """Declare states with `scope.state`, and build outputs from their columns."""
        raise TypeError(f"{self.type_name} must define measure")


def columns_of(nodes: Mapping[str, Node], reader: Reader) -> Sequence[tuple[str, Output]]:
    return [column for name, node in nodes.items() for column in node.columns(name, reader)]
