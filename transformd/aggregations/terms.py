"""`terms`: a bucket for each value."""

from transformd.aggregations.base import Aggregation
from transformd.aggregations.scope import Grouping, Scope
from transformd.expressions.sources import ValueSource


class Terms(Aggregation, ValueSource):
    type_name = "terms"
    has_buckets = True

    missing_bucket: bool = True

    def grouping(self, scope: Scope) -> Grouping:
        values = self.values(scope.fields)
        return Grouping(values, values, self.missing_bucket)
