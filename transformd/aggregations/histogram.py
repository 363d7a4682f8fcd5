"""`histogram`: a bucket for each stretch of numbers."""

from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from transformd import sql
from transformd.aggregations.base import Aggregation
from transformd.aggregations.scope import Grouping, Scope
from transformd.expressions.sources import ValueSource
from transformd.expressions.types import Type
from transformd.sql import Expr


class Histogram(Aggregation, ValueSource):
    type_name = "histogram"
    has_buckets = True

    interval: Annotated[float, Field(gt=0)]
    offset: float = 0.0
    missing_bucket: bool = True

    def start(self, value: Expr) -> Expr:
        """In doubles, as Elasticsearch does it."""
        interval, offset = sql.literal(float(self.interval)), sql.literal(float(self.offset))
        steps = sa.func.floor(sql.op(sql.cast(value, "float8") - offset, "/", interval))
        return steps * interval + offset

    def grouping(self, scope: Scope) -> Grouping:
        values = self.values(scope.fields, "numbers", scope.inherited)
        signature = f"histogram {float(self.interval)} {float(self.offset)}"
        return Grouping(values.map(self.start, Type.FLOAT, signature), values, self.missing_bucket)
