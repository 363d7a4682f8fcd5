"""What every aggregation provides: options that lower to a node, which gives its outputs.

A new type is a subclass of `Aggregation` with a `type_name`, in any file of this package.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from pydantic import SerializationInfo, SerializerFunctionWrapHandler, model_serializer

from transformd.aggregations.core.answers import Bucket, Results, View
from transformd.aggregations.core.levels import Grain
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.errors import Invalid, suggest
from transformd.expressions.sources import ValueSource, Wanted
from transformd.expressions.types import Type
from transformd.expressions.values import Values
from transformd.options import Options
from transformd.sql import Expr, Select

MEANING = {"meaning": True}
"""The context for a `model_dump` that leaves out what can't change a result."""


@dataclass(frozen=True, eq=False)
class Output:
    """One result: an expression over the state columns of its grain."""

    sql: Expr
    sql_type: str
    is_sketch: bool = False
    """Whether it shows stored states as they are, so that sealed buckets can be given it later."""

    @staticmethod
    def of(value: Expr, of_type: Type) -> "Output":
        return Output(value, of_type.value)


class CellReader(Protocol):
    """Reads stored cells, for one destination row or one bucket inside it."""

    def buckets(self, grain: Grain) -> tuple[Select, "CellReader"]:
        """A `SELECT`, with no columns yet, from an inner grain's buckets in the current one.

        It has the keys and states by name. The reader is for the buckets inside those.
        """


class Node:
    """An aggregation, lowered in its scope."""

    meta: dict[str, Any] | None = None
    """Echoed in a search response."""

    def columns(self, name: str, reader: CellReader) -> list[tuple[str, Output]]:
        """Its columns in a pivot's destination."""
        return []

    def keeps(self) -> Expr | None:
        """For HAVING: whether the enclosing bucket is published."""
        return None

    def needs(self) -> Iterable[Output]:
        """What a search must fetch with each enclosing bucket."""
        return ()

    def views(self) -> Iterable[View]:
        """The finer buckets that a search must fetch."""
        return ()

    def answer(self, name: str, buckets: list[Bucket], results: Results) -> None:
        """Add its part of a search response to each enclosing bucket."""

    def part(self, name: str, part: str | None) -> tuple[str, Output | None]:
        """For a path that ends here: which of its values is meant, and that value in SQL."""
        raise Invalid(f'"{name}" has no value to read; name a metric or a bucket_script')


class PipelineNode(Node):
    """Works on finished buckets."""

    turn: int = 0
    """Pipelines run in this order, each after those that it reads."""

    def apply(self, name: str, groups: list[list[Bucket]], results: Results) -> None:
        """Change the buckets that one aggregation has in each of its parents."""


@dataclass
class MetricNode(Node):
    outputs: Mapping[str, Output]
    """By the name that paths use, as in `price.avg`. A single result is called `value`."""
    suffixes: Mapping[str, str] | None = None
    """Which outputs are columns, and what follows the name. By default all, under their names."""
    respond: Callable[[dict[str, Any]], dict[str, Any]] = field(default=dict)
    """From the outputs' values to the body in a search response."""
    sketch: Output | None = None
    """One more column, which no path or search reads."""

    def columns(self, name: str, reader: CellReader) -> list[tuple[str, Output]]:
        suffixes = self.suffixes or {
            key: "" if key == "value" else f"_{key}" for key in self.outputs
        }
        columns = [(name + suffix, self.outputs[key]) for key, suffix in suffixes.items()]
        return [*columns, (f"{name}_sketch", self.sketch)] if self.sketch else columns

    def needs(self) -> Iterable[Output]:
        return self.outputs.values()

    def answer(self, name: str, buckets: list[Bucket], results: Results) -> None:
        places = [(key, buckets[0].cell.positions[output]) for key, output in self.outputs.items()]
        for bucket in buckets:
            row = bucket.cell.row
            values = bucket.values[name] = {key: row[place] for key, place in places}
            bucket.body[name] = self.respond(dict(values))

    def part(self, name: str, part: str | None) -> tuple[str, Output]:
        wanted = part or "value"
        # A percentile may be written 99 or 99.0.
        for key in (wanted, f"{wanted}.0", wanted.removesuffix(".0")):
            if key in self.outputs:
                return key, self.outputs[key]
        if part is None and len(self.outputs) == 1:
            return next(iter(self.outputs.items()))
        choices = [f"{name}.{key}" for key in self.outputs]
        if part is None:
            raise Invalid(f'"{name}" has several values; write one of {", ".join(choices)}')
        raise Invalid(f'"{name}" has no value "{part}"{suggest(f"{name}.{part}", choices)}')


class Children(Protocol):
    """An aggregation's sub-aggregations."""

    @property
    def are_metrics(self) -> bool:
        """Whether there is no bucket or pipeline aggregation among them."""

    def __call__(self, scope: Scope) -> dict[str, Node]:
        """Lower them in the scope of one of its buckets."""


class Aggregation(Options):
    type_name: ClassVar[str]
    has_buckets: ClassVar[bool] = False
    meaningless: ClassVar[tuple[str, ...]] = ()
    """Options that can't change a result, so that editing them rebuilds nothing."""

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        return self.meaning(dump(self)) if info.context == MEANING else dump(self)

    def meaning(self, written: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in written.items() if key not in self.meaningless}

    def lower(self, scope: Scope, children: Children) -> Node:
        raise TypeError(f"{self.type_name} must define lower")

    def grouping(self, scope: Scope) -> Grouping:
        """How it groups rows as a pivot's `group_by`."""
        raise Invalid(
            f'"{self.type_name}" can\'t be a group_by; use terms, date_histogram, histogram, '
            "a range, filters or geotile_grid"
        )


class Grouper(Aggregation):
    """An aggregation with several buckets."""

    has_buckets = True

    missing_bucket: bool = True

    def check_group(self, *options: str) -> None:
        """Refuse options that mean something only for the buckets inside a row or a response."""
        for option in options:
            if getattr(self, option) != type(self).model_fields[option].default:
                raise Invalid(
                    "a group_by keeps every group, under its own key and in no order; narrow the "
                    'rows with "source.query", drop groups with a "bucket_selector", or move this '
                    'to "aggregations"',
                    option,
                )

    def check_inner(self) -> None:
        if self.missing_bucket and "missing_bucket" in self.model_fields_set:
            raise Invalid(
                'only a group_by has a NULL key; give a value as "missing", or add a "missing" '
                "aggregation beside this one",
                "missing_bucket",
            )


class Pipeline(Aggregation):
    """An aggregation of its siblings' results."""

    def paths(self) -> Iterable[str]:
        raise TypeError(f"{self.type_name} must define paths")

    def follow(self, scope: Scope, siblings: Mapping[str, Node]) -> PipelineNode:
        raise TypeError(f"{self.type_name} must define follow")


class Metric(Aggregation, ValueSource):
    """An aggregation of one source of values."""

    wants: ClassVar[Wanted] = "numbers"
    folds_rows: ClassVar[bool] = False
    """Whether its states, a count, total or extreme or two, can take a row's exact numbers at once."""
    format: str | None = None

    def lower(self, scope: Scope, children: Children) -> Node:
        values = self.values(scope.fields, self.wants, scope.inherited)
        if self.folds_rows and values.shares_scan and values.type is Type.NUMERIC:
            return self.measure(scope, values)  # for so few states, quicker than a spread
        # As in Elasticsearch, a row's repeated texts count once, but its repeated numbers don't.
        return self.measure(*scope.each(values.distinct() if values.type is Type.TEXT else values))

    def measure(self, scope: Scope, values: Values) -> Node:
        """Declare states with `scope.state`, and build outputs from their columns."""
        raise TypeError(f"{self.type_name} must define measure")


def columns_of(nodes: Mapping[str, Node], reader: CellReader) -> Sequence[tuple[str, Output]]:
    return [column for name, node in nodes.items() for column in node.columns(name, reader)]


def needs_of(nodes: Mapping[str, Node]) -> list[Output]:
    return [output for node in nodes.values() for output in node.needs()]


def views_of(nodes: Mapping[str, Node]) -> list[View]:
    return [view for node in nodes.values() for view in node.views()]
