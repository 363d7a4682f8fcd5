"""`aggregate`: any SQL aggregate, or an expression over several."""

from typing import Annotated

from pydantic import Field

from transformd.aggregations.core.base import Aggregation, Children, MetricNode, Node
from transformd.aggregations.core.scope import Scope
from transformd.aggregations.metrics.sql_aggregates import output_of
from transformd.errors import Invalid


class Aggregate(Aggregation):
    type_name = "aggregate"

    sql: Annotated[str, Field(min_length=1)]

    def lower(self, scope: Scope, children: Children) -> Node:
        if not scope.in_pivot:
            raise Invalid("only a pivot takes this; in place of a search, run the SQL itself")
        if (formula := scope.fields.table.formulas.get(self.sql)) is None:
            raise Invalid('the parent has no such "aggregate"; write it exactly as there', "sql")
        return MetricNode({"value": output_of(formula, scope, {})})
