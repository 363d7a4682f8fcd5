"""What the metrics that can use a sketch have in common."""

from abc import abstractmethod
from typing import ClassVar, Self

from pydantic import model_validator

from transformd.aggregations.core.base import Metric, MetricNode, Output
from transformd.aggregations.core.scope import Scope
from transformd.expressions.values import Values
from transformd.options import refusal
from transformd.sql import Expr


class Sketched(Metric):
    meaningless: ClassVar[tuple[str, ...]] = ("keep_sketch",)

    approximate: bool = False
    keep_sketch: bool = False

    @model_validator(mode="after")
    def _has_sketch(self) -> Self:
        if self.keep_sketch and not self.approximate:
            raise refusal('an exact result has no sketch; add "approximate: true"', "keep_sketch")
        return self

    @abstractmethod
    def sketch(self, scope: Scope, values: Values) -> Expr:
        """What `transformd.merge` takes."""

    def with_sketch(self, node: MetricNode, scope: Scope, values: Values) -> MetricNode:
        if self.keep_sketch:
            node.sketch = Output(self.sketch(scope, values), "bytea", is_sketch=True)
        return node
