"""Metrics' results as a search response shows them: JSON numbers, and text beside them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from transformd.aggregations.core.base import Metric, MetricNode, Output
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.response.number_formats import number_format
from transformd.errors import at
from transformd.expressions.types import Type
from transformd.time.formats import date_format
from transformd.time.instants import MILLISECOND
from transformd.time.zones import zone

Number = int | float | Decimal
Body = dict[str, Any]

_TIME_TYPES = (Type.TIME.value, Type.DATE.value)


def json_figure(value: Number | None) -> float | str | None:
    """A float, unless that would round a whole number. JSON has no NaN, so that is text."""
    if value is None:
        return None
    figure = float(value)
    if not math.isfinite(figure):
        return str(Decimal(figure))
    is_rounded = figure != value and value == int(value)
    return int(value) if is_rounded else figure


@dataclass(frozen=True)
class Figures:
    """How one metric's numbers are shown. A time is shown as milliseconds since 1970."""

    spell: Callable[[Number], str] | None = None

    @staticmethod
    def of(kind: Type, pattern: str | None) -> "Figures":
        with at("format"):
            if kind.is_time:
                return Figures(_time_speller(pattern))
            if kind is Type.BOOLEAN:
                return Figures(lambda value: "true" if value else "false")
            return Figures(number_format(pattern) if pattern else None)

    def text(self, value: Number) -> str:
        figure = json_figure(value)
        return self.spell(value) if self.spell and not isinstance(figure, str) else str(figure)

    def body(self, values: Mapping[str, Number | None]) -> Body:
        """Each value under its name, and as `name_as_string` if there is a format."""
        texts = {
            f"{name}_as_string": self.text(value)
            for name, value in values.items()
            if self.spell and value is not None
        }
        return {name: json_figure(value) for name, value in values.items()} | texts


def figures_of(metric: Metric, scope: Scope) -> Figures:
    """By the type that the values had before they became numbers."""
    plain = metric.replacing(missing=None)
    return Figures.of(plain.values(scope.fields, "any", scope.inherited).type, metric.format)


def shown(
    outputs: Mapping[str, Output],
    body: Callable[[dict[str, Any]], Body],
    suffixes: Mapping[str, str] | None = None,
) -> MetricNode:
    """A node whose `body` gets times as milliseconds."""
    times = [name for name, output in outputs.items() if output.sql_type in _TIME_TYPES]

    def respond(values: dict[str, Any]) -> Body:
        return body(values | {name: milliseconds(values[name]) for name in times})

    return MetricNode(outputs, suffixes, respond)


def counted(count: Output) -> MetricNode:
    return MetricNode({"value": count}, respond=lambda values: {"value": int(values["value"] or 0)})


def milliseconds(instant: int | None) -> Decimal | None:
    return None if instant is None else Decimal(instant) / MILLISECOND


def _time_speller(pattern: str | None) -> Callable[[Number], str]:
    write, utc = date_format(pattern).write, zone("UTC")
    return lambda millis: write(math.floor(millis * MILLISECOND), utc)
