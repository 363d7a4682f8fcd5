"""A named aggregation with its sub-aggregations, as written in a config or a search."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import create_model, model_validator

from transformd import aggregations
from transformd.aggregations.base import Aggregation, Node
from transformd.aggregations.scope import Scope
from transformd.errors import Invalid
from transformd.options import Options, refusal


def _subclasses(parent: type[Aggregation]) -> Iterator[type[Aggregation]]:
    for child in parent.__subclasses__():
        yield child
        yield from _subclasses(child)


def _discover() -> dict[str, type[Aggregation]]:
    for module in pkgutil.iter_modules(aggregations.__path__, f"{aggregations.__name__}."):
        importlib.import_module(module.name)
    found = {kind.type_name: kind for kind in _subclasses(Aggregation) if "type_name" in vars(kind)}
    return dict(sorted(found.items()))


TYPES = _discover()

if TYPE_CHECKING:
    _OneKeyForEachType = Options
else:
    _OneKeyForEachType = create_model(
        "Types", __base__=Options, **{name: (kind | None, None) for name, kind in TYPES.items()}
    )


class Entry(_OneKeyForEachType):
    """One aggregation: its type's options, and any sub-aggregations."""

    synonyms: ClassVar[Mapping[str, str]] = {"aggs": "aggregations"}
    retired: ClassVar[Mapping[str, str]] = {
        "metric_selector": 'write "top_metrics"',
        "count": 'write "value_count"',
    }

    aggregations: dict[str, "Entry"] = {}  # noqa: RUF012
    meta: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _one_type(self) -> Self:
        given = [name for name in TYPES if getattr(self, name) is not None]
        if not given:
            raise refusal("give an aggregation type with its options, such as sum: {field: price}")
        if len(given) > 1:
            raise refusal(
                f'"{given[0]}" and "{given[1]}" can\'t share a name; give each its own', given[1]
            )
        if self.aggregations and not self.options.has_buckets:
            raise refusal(
                f'"{given[0]}" has no buckets, so it takes no sub-aggregations; put them beside it',
                "aggregations",
            )
        return self

    @property
    def options(self) -> Aggregation:
        chosen: Aggregation = next(o for name in TYPES if (o := getattr(self, name)) is not None)
        return chosen


def lower(entries: Mapping[str, Entry], scope: Scope) -> dict[str, Node]:
    """Declare the states of sibling aggregations, and get their nodes."""
    return {name: _lower_one(name, entry, scope) for name, entry in entries.items()}


def _lower_one(name: str, entry: Entry, scope: Scope) -> Node:
    from_children = []

    def children(inner: Scope) -> dict[str, Node]:
        try:
            return lower(entry.aggregations, inner)
        except Invalid as error:
            from_children.append(error)
            raise

    try:
        return entry.options.lower(scope, children)
    except Invalid as error:
        step = "aggregations" if error in from_children else entry.options.type_name
        error.location = (name, step, *error.location)
        raise
