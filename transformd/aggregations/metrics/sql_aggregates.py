"""SQL's aggregates, with SQL's results. Those that can merge do, and the others are read again."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from transformd import sql
from transformd.aggregations.core.base import Aggregation, Children, MetricNode, Node, Output
from transformd.aggregations.core.floats import float_quotient, nearest_float
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.aggregations.core.ranking import FirstRows, Item
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.core.states import Count, Deltas, Drift, Extreme, Opaque, Rows, Total
from transformd.aggregations.metrics.cardinality import (
    DistinctCount,
    DistinctEstimate,
    DistinctSketch,
)
from transformd.aggregations.metrics.quantile_sketch import SketchedQuantiles, sketch_column
from transformd.aggregations.metrics.stats import count_of
from transformd.aggregations.metrics.variance import Moment
from transformd.errors import Invalid
from transformd.expressions import terms
from transformd.expressions.fields import Fields
from transformd.expressions.formulas import Call, Formula, Term
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.values import Condition, Values
from transformd.sql import Expr

Rule = Callable[..., Expr | None]
"""Given a scope and a call's arguments, it declares states. None if those can't merge."""

_ORDERED_AS_THEY_ARE = ("timestamp", "time", "interval")
_INTERVAL_PARTS = {
    "months": "extract(year FROM {0}) * 12 + extract(month FROM {0})",
    "days": "extract(day FROM {0})",
    "seconds": "extract(epoch FROM {0} - date_trunc('day', {0}))",
}
_INTERVAL = (
    "(make_interval(0, CAST({0} AS int), 0, CAST({1} AS int)) + div({2}, 3600) * interval '1 hour'"
    " + mod({2}, 3600) * 1000000 * interval '1 us')"
)


class _AnyAggregate(Opaque):
    def __init__(self, call: Expr, signature: Signature, sql_type: str, shown_as: str) -> None:
        self.call, self.signature, self.sql_type, self.shown_as = (
            call,
            signature,
            sql_type,
            shown_as,
        )

    def aggregate(self, rows: Rows) -> Expr:
        return rows.only(self.call)


class _FirstOfAll(_AnyAggregate):
    def aggregate(self, rows: Rows) -> Expr:
        return sql.item(super().aggregate(rows), sql.literal(1))


class _SqlExtreme(Extreme):
    """In the order of the values' own type, which for text is the database's."""

    def __init__(self, values: Values, sql_type: str, *, greatest: bool) -> None:
        super().__init__(values, greatest=greatest)
        self.sql_type = sql_type

    def _pick(self, value: Expr) -> Expr:
        return sa.func.max(value) if self.greatest else sa.func.min(value)


class _TotalOfAnyScale(Total):
    """A sum has as many decimals as its longest value, and a quotient takes its own from them."""

    def stale(self, deltas: Deltas) -> Expr:
        total = deltas.total(deltas.column)
        removed = deltas.removed(sa.func.max(sa.func.scale(deltas.column)))
        may_shorten = sa.and_(removed >= sa.func.scale(total), sa.func.min_scale(total) < removed)
        return sql.any_of([may_shorten, *(s for s in [super().stale(deltas)] if s is not None)])


def output_of(
    formula: Formula, scope: Scope, keys: Mapping[str, Expr], *, is_local: bool = False
) -> Output:
    """`is_local` says that cells lie in the source's database, where text has the same order."""
    inputs = [
        keys[part] if isinstance(part, str) else _result(part, scope, is_local=is_local)
        for part in formula.inputs
    ]
    value = sql.cast(sql.template(formula.template, *inputs), formula.type.declared)
    return Output(unless_emptied(value) if scope.in_pivot else value, formula.type.declared)


def unless_emptied(value: Expr) -> Expr:
    """A cell with no rows is about to go, and the user's SQL may fail on it."""
    return sa.case((sql.ref(ROW_COUNT) > 0, value))


def meaning_of(formula: Formula, fields: Fields, keys: Mapping[str, Signature]) -> Signature:
    def of_call(call: Call) -> Signature:
        parts = filter(None, (call.whole, call.filter))
        return Signature.of("call", *(terms.signature_of(term, fields) for term in parts))

    inputs = (keys[part] if isinstance(part, str) else of_call(part) for part in formula.inputs)
    return Signature.of("formula", *inputs, constant=[formula.template, formula.zone])


def _result(call: Call, scope: Scope, *, is_local: bool) -> Expr:
    if call.filter:
        scope = scope.filter(terms.condition_of(call.filter, scope.fields))
    rule = _RULES.get((call.function, len(call.arguments)))
    if call.function in ("min", "max") and len(call.arguments) == 1:
        rule = partial(_extreme, greatest=call.function == "max", is_local=is_local)
    result = rule(scope, *call.arguments) if rule else None
    if result is None:
        whole, kind = terms.condition_of(call.whole, scope.fields), terms.stored_type(call.whole)
        state = _AnyAggregate(whole.sql, whole.signature, kind.value, call.whole.type.declared)
        result = scope.state(state)
    return sql.cast(result, call.whole.type.declared)


def _count(scope: Scope, term: Term) -> Expr:
    if not term.fields and term.template.isdigit():
        return scope.count()
    values = terms.values_of(term, scope.fields)
    if not terms.is_field(term):  # spares converting each value
        values = replace(values, source=terms.sql_of(term, scope.fields))
    return count_of(scope, values).sql


def _count_distinct(scope: Scope, term: Term) -> Expr | None:
    if not (terms.is_field(term) and scope.fields.column(term.fields[0]).exact_equality):
        return None
    return sa.func.coalesce(scope.state(DistinctCount(terms.values_of(term, scope.fields))), 0)


def _numbers(scope: Scope, term: Term) -> Values | None:
    return terms.values_of(term, scope.fields) if terms.stored_type(term).is_number else None


def _total(scope: Scope, values: Values, *, has_any_scale: bool = False) -> Expr:
    count = scope.state(Count(values))
    total = scope.state((_TotalOfAnyScale if has_any_scale else Total)(values, count))
    if values.type is Type.FLOAT:
        scope.state(Drift(values, count, total))
    return total


def _sum(scope: Scope, term: Term) -> Expr | None:
    if term.type.base == "interval":
        span, name = terms.sql_of(term, scope.fields), terms.signature_of(term, scope.fields)
        parts = (
            Values(sql.template(f"({form})", span), Type.NUMERIC, name.under(part))
            for part, form in _INTERVAL_PARTS.items()
        )
        return sql.template(_INTERVAL, *(_total(scope, part) for part in parts))
    if (values := _numbers(scope, term)) is None:
        return None
    return _total(scope, values, has_any_scale=term.type.declared == "numeric")


def _avg(scope: Scope, term: Term) -> Expr | None:
    if (total := _sum(scope, term)) is None:
        return None
    is_float = terms.stored_type(term) is Type.FLOAT
    return (float_quotient if is_float else sql.divide)(total, _count(scope, term))


def _extreme(scope: Scope, term: Term, *, greatest: bool, is_local: bool) -> Expr | None:
    fields, kind, base = scope.fields, terms.stored_type(term), term.type.base
    if kind.is_number or kind.is_time:
        return scope.state(Extreme(terms.values_of(term, fields), greatest=greatest))
    if base in ("text", "varchar") and is_local and not term.names_collation:
        base = "" if any(fields.column(name).collation for name in term.fields) else "text"
    elif base not in _ORDERED_AS_THEY_ARE:
        return None
    values = Values(terms.sql_of(term, fields), kind, terms.signature_of(term, fields))
    return scope.state(_SqlExtreme(values, base, greatest=greatest)) if base else None


def _truth(scope: Scope, term: Term, *, of_all: bool) -> Expr:
    """From two counts, which unlike a least or greatest value can be taken from."""
    known, true = _count(scope, term), scope.filter(terms.condition_of(term, scope.fields)).count()
    return sa.case((known > 0, true == known if of_all else true > 0))


def _spread(scope: Scope, term: Term, *, of_sample: bool, is_root: bool) -> Expr | None:
    """It rounds at the same steps as PostgreSQL does, so exact types get the same digits."""
    if (values := _numbers(scope, term)) is None:
        return None
    if term.type.declared == "numeric":
        _sum(scope, term)  # for its decimals
    count = scope.state(Count(values))
    total, squares = (scope.state(Moment(values, count, squared=s)) for s in (False, True))
    size = sql.cast(count, "numeric")
    excess = sa.func.greatest(squares * size - total * total, 0)
    variance = sql.divide(excess, size * (size - 1 if of_sample else size))
    if values.type is Type.FLOAT:
        return nearest_float(sa.func.sqrt(variance) if is_root else variance)
    root = "coalesce(round(sqrt(round({0}, scale({0}) + 20)), scale({0})), {0})"
    return sql.template(root, variance) if is_root else variance


def _first(scope: Scope, value: Term, time: Term, *, is_last: bool) -> Expr:
    """As in TimescaleDB, rows with no time are passed over, and those with no value are not."""
    fields, kind = scope.fields, terms.stored_type(time)
    order, name = terms.sql_of(time, fields), terms.signature_of(time, fields)
    scope = scope.filter(Condition(order.is_not(None), name.under("has")))
    if time.type.base == "timestamp":
        order, kind = sa.func.timezone(sql.literal("UTC"), order), Type.TIME
    if not (kind.is_number or kind.is_time or kind is Type.UUID):
        form = "array_agg(CAST({0} AS text) ORDER BY {1}%s, CAST({0} AS text))" % (
            " DESC" * is_last
        )
        ordered = sql.template(form, terms.sql_of(value, fields), order)
        signature = Signature.of(form, terms.signature_of(value, fields), name)
        return scope.state(_FirstOfAll(ordered, signature, "text", value.type.declared))
    kept = Item.of(terms.values_of(value, fields))
    state = FirstRows(fields, [Item(sql.cast(order, kind.value), kind, name, is_last)], [kept])
    state.shown_as = value.type.declared
    return state.first(scope.state(state), kept, kept.type.value)


def _quantile_sketch(scope: Scope, term: Term) -> Expr:
    return sketch_column(scope, terms.values_of(term, scope.fields))


def _approximate_percentile(scope: Scope, term: Term, fraction: Term) -> Expr:
    values = terms.values_of(term, scope.fields)
    found = scope.state(SketchedQuantiles(scope, values, [float(fraction.template)]))
    return sql.item(found, sql.literal(1))


def _distinct_sketch(scope: Scope, term: Term) -> Expr:
    return scope.state(DistinctSketch(terms.values_of(term, scope.fields)))


def _approximate_count(scope: Scope, term: Term) -> Expr:
    return scope.state(DistinctEstimate(scope, terms.values_of(term, scope.fields)))


_RULES: dict[tuple[str, int], Rule] = {
    ("count", 0): Scope.count,
    ("count", 1): _count,
    ("count distinct", 1): _count_distinct,
    ("sum", 1): _sum,
    ("avg", 1): _avg,
    ("bool_or", 1): partial(_truth, of_all=False),
    ("bool_and", 1): partial(_truth, of_all=True),
    ("every", 1): partial(_truth, of_all=True),
    ("percentile_agg", 1): _quantile_sketch,
    ("approx_percentile", 2): _approximate_percentile,
    ("hyperloglog", 1): _distinct_sketch,
    ("distinct_count", 1): _approximate_count,
    ("first", 2): partial(_first, is_last=False),
    ("last", 2): partial(_first, is_last=True),
    **{
        (name, 1): partial(_spread, of_sample="pop" not in name, is_root="stddev" in name)
        for name in ("variance", "var_samp", "var_pop", "stddev", "stddev_samp", "stddev_pop")
    },
}


class Aggregate(Aggregation):
    type_name = "aggregate"

    sql: Annotated[str, Field(min_length=1)]

    def lower(self, scope: Scope, children: Children) -> Node:
        if not scope.in_pivot:
            raise Invalid("only a pivot takes this; in place of a search, run the SQL itself")
        if (formula := scope.fields.table.formulas.get(self.sql)) is None:
            raise Invalid('the parent has no such "aggregate"; write it exactly as there', "sql")
        return MetricNode({"value": output_of(formula, scope, {})})
