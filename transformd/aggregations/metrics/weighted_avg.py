"""`weighted_avg`: the sum of each value times its row's weight, over the sum of the weights."""

import sqlalchemy as sa

from transformd.aggregations.core.base import Aggregation, Children, Node
from transformd.aggregations.core.floats import float_product
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.metrics.stats import as_floats, factor_of, ratio, sum_of
from transformd.aggregations.response.figures import Figures, shown
from transformd.errors import Invalid, at
from transformd.expressions.signatures import Signature
from transformd.expressions.sources import ValueSource
from transformd.expressions.types import Type
from transformd.expressions.values import Values


class WeightedAvg(Aggregation):
    type_name = "weighted_avg"

    value: ValueSource
    weight: ValueSource
    format: str | None = None

    def lower(self, scope: Scope, children: Children) -> Node:
        with at("weight"):
            weights = self.weight.values(scope.fields, "numbers").single()
            if weights.many:
                raise Invalid("a row must have one weight, but this is an array; use another field")
            scope, weights = scope.each(weights)
        with at("value"):
            scope, values = scope.each(self.value.values(scope.fields, "numbers", scope.inherited))
        kind = Type.FLOAT if Type.FLOAT in (values.type, weights.type) else Type.NUMERIC
        if kind is Type.FLOAT:
            product = float_product(as_floats(values).one, as_floats(weights).one)
        else:
            product = factor_of(values) * factor_of(weights)
        both = values.signature, weights.signature
        products = Values(product, kind, Signature.of("weighted", *both))
        weight = sa.case((values.exists, weights.one))
        counted = Values(weight, weights.type, Signature.of("weights", *both))
        average = ratio(sum_of(scope, products), sum_of(scope, counted), values, weights)
        return shown({"value": average}, Figures.of(kind, self.format).body)
