"""The `script` option: one Painless expression, with its parameters."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

import sqlalchemy as sa
from pydantic import Field, model_validator

from transformd import sql
from transformd.errors import Invalid
from transformd.expressions.fields import Fields
from transformd.expressions.painless import operands
from transformd.expressions.painless.evaluation import Evaluation
from transformd.expressions.painless.operands import Operand
from transformd.expressions.painless.syntax import parse
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.unreadable import Unreadable
from transformd.expressions.values import Condition, Values
from transformd.options import Options, checked_by, refusal
from transformd.sql import Expr

Variables = Mapping[str, tuple[Expr, Type]]
"""SQL that a script reads as `params.name`. As in Elasticsearch, integers become doubles."""


class Script(Options):
    """Written as a mapping, or as its source alone."""

    synonyms: ClassVar[Mapping[str, str]] = {"inline": "source"}
    retired: ClassVar[Mapping[str, str]] = dict.fromkeys(
        ("id", "file"), 'there are no stored scripts, so write the expression in "source"'
    )

    source: Annotated[str, checked_by(parse)]
    params: dict[str, Any] = Field(default={})
    lang: Literal["painless"] = "painless"

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, data: Any) -> Any:
        if type(data) in (int, float):
            data = str(data)
        if not isinstance(data, str | dict | cls):
            raise refusal("expected an expression here, or source and params")
        return {"source": data} if isinstance(data, str) else data

    def with_params(self, params: Mapping[str, Any] | None) -> Self:
        """Add the `params` that older requests put beside `script`."""
        return self.replacing(params={**(params or {}), **self.params})

    @property
    def uses_value(self) -> bool:
        return any(step.kind == "name" and step.word == "_value" for step in parse(self.source))

    def values(self, fields: Fields, *, adds: bool = False) -> Values:
        """One value for each row. `adds` says that a `+` of `jsonb` values never joins text."""
        return self._result(Evaluation(self.params, fields), adds=adds)

    def over(self, variables: Variables, to: Type | None = None) -> Values:
        """One value from named SQL, such as a bucket's metrics. Its SQL is `.one`."""
        return self._result(Evaluation(self.params, variables=variables), to)

    def condition(self, fields: Fields) -> Condition:
        values = self._result(Evaluation(self.params, fields), Type.BOOLEAN)
        return Condition(values.one, values.signature)

    def applied_to(self, values: Values, fields: Fields, *, adds: bool = False) -> Values:
        """The result for each of `values`, which the script reads as `_value`."""
        evaluation = Evaluation(self.params, fields)
        evaluation.bind_value(values)
        result, kind, name = self._run(evaluation, adds=adds)

        def apply(operand: Operand, value: Expr) -> Expr:
            computed = operands.filled(operand, [value, *evaluation.expressions[1:]])
            return sa.case((value.is_not(None), computed))

        mapped = values.map(partial(apply, result), kind, name)
        _note_failures(result, mapped, fields, lambda test: values.any(partial(apply, test)))
        return mapped

    def _result(
        self, evaluation: Evaluation, to: Type | None = None, *, adds: bool = False
    ) -> Values:
        result, kind, name = self._run(evaluation, to, adds=adds)
        as_sql = partial(operands.filled, expressions=evaluation.expressions)
        values = Values(as_sql(result), kind, Signature(name))
        if evaluation.fields is None:
            return values
        _note_failures(result, values, evaluation.fields, as_sql)
        return replace(values, origin=evaluation.fields.origin(result.subject))

    def _run(
        self, evaluation: Evaluation, to: Type | None = None, *, adds: bool
    ) -> tuple[Operand, Type, str]:
        result = evaluation.run(self.source)
        if adds and result.type is Type.JSON and result.exact:
            result = operands.convert(result.exact, Type.JSON)
        if to is Type.BOOLEAN and result.type not in (to, Type.JSON):
            raise Invalid(
                f"the script must give true or false, but gives {result}; add a comparison"
            )
        kind = to or result.type or Type.FLOAT
        return operands.convert(result, kind), kind, f"script {sql.digest(*evaluation.meaning)}"


def _note_failures(
    result: Operand, values: Values, fields: Fields, as_sql: Callable[[Operand], Expr]
) -> None:
    for number, failure in enumerate(operands.merged(result.all_failures)):
        signature = values.signature.under("fails", number)
        fields.unreadable.append(Unreadable(failure.message, as_sql(failure.test), signature))
