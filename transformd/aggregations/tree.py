"""A named aggregation with its sub-aggregations, as written in a config or a search."""

import importlib
import json
import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import create_model, model_validator

from transformd.aggregations import buckets, metrics, pipelines, python
from transformd.aggregations.buckets.paths import first_name
from transformd.aggregations.core.base import Aggregation, Node, Pipeline
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.other_names import OTHER_NAMES
from transformd.errors import Invalid, at
from transformd.options import OnDemand, Options, checked_by, refusal
from transformd.validation_errors import subclasses


def _discover() -> dict[str, type[Aggregation]]:
    for room in (metrics, buckets, pipelines, python):
        for module in pkgutil.iter_modules(room.__path__, f"{room.__name__}."):
            importlib.import_module(module.name)
    found = {kind.type_name: kind for kind in subclasses(Aggregation) if "type_name" in vars(kind)}
    return dict(sorted(found.items()))


TYPES = _discover()
MOST_LEVELS = 32
_BUCKET_KEYS = ("doc_count", "key", "key_as_string")

if TYPE_CHECKING:
    _OneKeyForEachType = Options
else:
    _FIELDS = {name: (Annotated[kind | None, OnDemand()], None) for name, kind in TYPES.items()}
    _OneKeyForEachType = create_model("Types", __base__=Options, **_FIELDS)


def _as_json(meta: object) -> str:
    try:
        return json.dumps(meta, allow_nan=False)
    except (TypeError, ValueError):
        raise Invalid("JSON can't hold a value here, such as NaN; put it in quotes") from None


class Entry(_OneKeyForEachType):
    """One aggregation: its type's options, and any sub-aggregations."""

    synonyms: ClassVar[Mapping[str, str]] = {"aggs": "aggregations"}
    retired: ClassVar[Mapping[str, str]] = OTHER_NAMES

    aggregations: dict[str, "Entry"] = {}  # noqa: RUF012
    meta: Annotated[dict[str, Any], checked_by(_as_json)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _not_too_deep(cls, data: Any) -> Any:
        entries = [data]
        for _ in range(MOST_LEVELS):
            entries = [inner for entry in entries for inner in _inner_entries(entry)]
            if not entries:
                return data
        raise refusal(f"aggregations nest over {MOST_LEVELS} levels deep here; use fewer levels")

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
        for name in _BUCKET_KEYS:
            if name in self.aggregations:
                raise refusal(
                    f'each bucket has its own "{name}"; use another name', "aggregations", name
                )
        return self

    @property
    def options(self) -> Aggregation:
        chosen: Aggregation = next(o for name in TYPES if (o := getattr(self, name)) is not None)
        return chosen


@dataclass
class _Children:
    entries: Mapping[str, Entry]
    failure: Invalid | None = None

    @property
    def are_metrics(self) -> bool:
        options = [entry.options for entry in self.entries.values()]
        return not any(o.has_buckets or isinstance(o, Pipeline) for o in options)

    def __call__(self, scope: Scope) -> dict[str, Node]:
        try:
            return lower(self.entries, scope)
        except Invalid as error:
            self.failure = error
            raise


def lower(entries: Mapping[str, Entry], scope: Scope) -> dict[str, Node]:
    """Declare the states of sibling aggregations, and get their nodes."""
    pipelines = {n: o for n, entry in entries.items() if isinstance(o := entry.options, Pipeline)}
    nodes = {n: _lower_one(n, entry, scope) for n, entry in entries.items() if n not in pipelines}
    for turn, name in enumerate(_in_turn(pipelines, entries)):
        with at(name, pipelines[name].type_name):
            nodes[name] = node = pipelines[name].follow(scope, nodes)
        node.turn = turn
    for name, entry in entries.items():
        nodes[name].meta = entry.meta
    return {name: nodes[name] for name in entries}


def _lower_one(name: str, entry: Entry, scope: Scope) -> Node:
    children, fields = _Children(entry.aggregations), scope.fields.noting()
    try:
        node = entry.options.lower(replace(scope, fields=fields), children)
    except Invalid as error:
        step = "aggregations" if error is children.failure else entry.options.type_name
        error.location = (name, step, *error.location)
        raise
    scope.watch(fields.unreadable)
    return node


def _in_turn(pipelines: Mapping[str, Pipeline], entries: Mapping[str, Entry]) -> Iterator[str]:
    """As they were written, except that each comes after those that it reads."""
    waiting = {
        name: {first_name(path, entries) for path in options.paths()} & pipelines.keys()
        for name, options in pipelines.items()
    }
    while waiting:
        ready = next((name for name, reads in waiting.items() if reads.isdisjoint(waiting)), None)
        if ready is None:
            raise Invalid(
                "pipelines here read each other in a circle; change a buckets_path",
                next(iter(waiting)),
            )
        del waiting[ready]
        yield ready


def _inner_entries(entry: object) -> Iterator[object]:
    if isinstance(entry, dict):
        for key in ("aggs", "aggregations"):
            if isinstance(inner := entry.get(key), dict):
                yield from inner.values()
