"""`top_metrics`: values from the rows that come first in some order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

import sqlalchemy as sa
from pydantic import BeforeValidator, Field, model_validator

from transformd import sql
from transformd.aggregations.core.base import Aggregation, Children, MetricNode, Node, Output
from transformd.aggregations.core.floats import float_quotient, float_sum, saturated
from transformd.aggregations.core.ranking import FirstRows, Item, sort_items
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.core.states import Rows
from transformd.aggregations.response.figures import Body, Figures, json_figure, milliseconds
from transformd.errors import Invalid, at
from transformd.expressions import jsonb
from transformd.expressions.sources import ValueSource
from transformd.expressions.types import Type
from transformd.expressions.values import Values, size_terms
from transformd.options import as_list, in_lower_case, refusal

Mode = Literal["min", "max", "sum", "avg"]

_ROWS = "_top.rows"


class Selected(ValueSource):
    name: Annotated[str, Field(min_length=1)] | None = None
    format: str | None = None

    @property
    def label(self) -> str:
        return self.name or self.field or "value"


class SortKey(ValueSource):
    order: Annotated[Literal["asc", "desc"], BeforeValidator(in_lower_case)]
    mode: Mode | None = None
    format: str | None = None
    type: Literal["number", "string"] | None = None
    unmapped_type: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _under_its_field(cls, data: Any) -> Any:
        """Elasticsearch writes `ts`, `{ts: desc}` or `{ts: {order: desc}}`."""
        if isinstance(data, str):
            data = {data: "asc"}
        if not isinstance(data, dict) or len(data) != 1:
            return data
        ((name, options),) = data.items()
        if name == "field" and options not in ("asc", "desc") and isinstance(options, str):
            raise refusal(f"give the direction too, as in {{{options}: desc}}")
        options = options if isinstance(options, dict) else {"order": options}
        return {"order": "asc", **({} if name == "_script" else {"field": name}), **options}


_SOME = (Field(min_length=1, max_length=100), BeforeValidator(as_list))


@dataclass(frozen=True)
class _Shown:
    """A value of each top row, as an output and in a response."""

    name: str
    item: Item
    type: Type
    show: Callable[[Any], Any]


class TopMetrics(Aggregation):
    type_name = "top_metrics"
    retired: ClassVar[Mapping[str, str]] = {
        "metric": 'write "metrics"',
        "order": "put it in the sort key, as in sort: {date: desc}",
    }

    metrics: Annotated[list[Selected], *_SOME]
    sort: Annotated[list[SortKey], *_SOME]
    size: Annotated[int, Field(ge=1, le=100)] = 1
    multi_value_mode: Mode | None = None

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        labels = [metric.label for metric in self.metrics]
        for index, label in enumerate(labels):
            if label in labels[:index]:
                raise refusal(f'two are called "{label}"; give one a "name"', "metrics", index)
        return self

    def lower(self, scope: Scope, children: Children) -> Node:
        order, keys, metrics = [], [], []
        for index, key in enumerate(self.sort):
            with at("sort", index):
                values = _sort_values(key, scope)
                descending, missing_last = key.order == "desc", key.missing != "_first"
                order += sort_items(values, descending=descending, missing_last=missing_last)
                show = _shower(values.type, key.format)
                keys.append(_Shown(f"_top.sort{index}", order[-1], values.type, show))
        for index, metric in enumerate(self.metrics):
            with at("metrics", index):
                values = metric.values(scope.fields, "any", scope.inherited)
                values = _collapsed(values, self.multi_value_mode)
                show = _shower(values.type, metric.format)
                metrics.append(_Shown(metric.label, Item.of(values), values.type, show))
        state = FirstRows(scope.fields, order, [metric.item for metric in metrics], self.size)
        column = scope.state(state)
        read, brackets = (state.first, "") if self.size == 1 else (state.every, "[]")
        outputs = {
            shown.name: Output(
                read(column, shown.item, shown.type.value), shown.type.value + brackets
            )
            for shown in (*metrics, *keys)
        }
        outputs[_ROWS] = Output.of(sa.func.jsonb_array_length(column), Type.INTEGER)
        suffixes = {metric.name: f"_{metric.name.replace('.', '_')}" for metric in metrics}
        return MetricNode(outputs, suffixes, partial(self._body, keys, metrics))

    def _body(self, keys: list[_Shown], metrics: list[_Shown], found: dict[str, Any]) -> Body:
        def value(shown: _Shown, row: int) -> Any:
            loaded = found[shown.name] if self.size == 1 else found[shown.name][row]
            return None if loaded is None else shown.show(loaded)

        rows = [
            {
                "sort": [value(key, row) for key in keys],
                "metrics": {metric.name: value(metric, row) for metric in metrics},
            }
            for row in range(found[_ROWS] or 0)
        ]
        return {"top": rows}


def _sort_values(key: SortKey, scope: Scope) -> Values:
    if (
        key.field in ("_score", "_doc", "_geo_distance")
        and key.field not in scope.fields.table.columns
    ):
        raise Invalid(f'rows have no "{key.field}"; sort by a field, or by a "_script"')
    source = key.replacing(missing=None) if key.missing in ("_first", "_last") else key
    values = source.values(scope.fields)
    if values.type is Type.POINT:
        raise Invalid("points have no order; sort by another field")
    return _collapsed(values, key.mode or ("max" if key.order == "desc" else "min"))


def _collapsed(values: Values, mode: Mode | None) -> Values:
    """One value for each row. By default numbers give their average, and others their least."""
    if not values.many:
        return values
    kind, (items, value) = values.type, values.items()
    is_asked = mode is not None
    mode = mode or ("avg" if kind.is_number or kind is Type.JSON else "min")
    present = sa.select().select_from(items).where(value.is_not(None))
    terms = [sql.cast(value, "text")] if kind is Type.POINT else size_terms(value, kind)
    ordered = present.add_columns(value).order_by(
        *(t.desc() if mode == "max" else t for t in terms)
    )
    result: sql.Expr = ordered.limit(sql.raw("1")).scalar_subquery()
    if mode in ("sum", "avg"):
        if not (kind.is_number or kind is Type.JSON):
            raise Invalid(f'"{mode}" needs numbers, but these are {kind.value}; use min or max')
        number = jsonb.number(value) if kind is Type.JSON else value
        total = present.add_columns(_total(number, kind, mode))
        if kind is Type.JSON and is_asked:
            values.read_as(jsonb.number, Type.NUMERIC, "number")  # to report what is no number
        if kind is Type.JSON and not is_asked:  # text alone, such as "007", is shown as it is
            total = total.having(sa.func.count(jsonb.if_number(value)) > 0)
        found = total.scalar_subquery()
        if kind is Type.INTEGER:
            kind = Type.NUMERIC if mode == "sum" else Type.FLOAT
        is_json = kind is Type.JSON
        result = (
            sa.func.coalesce(sa.func.to_jsonb(found), result)
            if is_json
            else sql.cast(found, kind.value)
        )
    return Values(result, kind, values.signature.under(f"{mode} in row"))


def _total(number: sql.Expr, kind: Type, mode: Mode) -> sql.Expr:
    if kind is Type.FLOAT:
        total = float_sum(number, Rows().only)
        return total if mode == "sum" else float_quotient(total, sa.func.count(number))
    number = number if kind is Type.INTEGER else saturated(number)
    total = (sa.func.sum if mode == "sum" else sa.func.avg)(number)
    return sa.func.trim_scale(sql.cast(total, "numeric"))


def _shower(kind: Type, pattern: str | None) -> Callable[[Any], Any]:
    if kind.is_time or (kind.is_number and pattern):
        text = Figures.of(kind, pattern).text
        return (lambda instant: text(milliseconds(instant) or 0)) if kind.is_time else text
    if kind in (Type.FLOAT, Type.NUMERIC):
        return json_figure
    return str if kind in (Type.IP, Type.UUID) else lambda value: value
