"""The JSON Schema of a config file, generated from the models."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from transformd.aggregations.metrics.top_metrics import SortKey
from transformd.config.files import IGNORED_KEYS
from transformd.config.models import TransformConfig
from transformd.expressions import clauses
from transformd.expressions.scripts import Script
from transformd.time.durations import number_as_text

_CONSTANT = {"type": ["string", "number", "boolean"]}


class _AsWritten(GenerateJsonSchema):
    """Also takes the forms that validators turn into a model's own."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        result = super().model_schema(schema)
        result.pop("description", None)  # docstrings are for those who read the code
        properties = result.get("properties", {})
        for synonym, name in getattr(schema["cls"], "synonyms", {}).items():
            if name in properties:
                properties[synonym] = properties[name]
        return _written_form(schema["cls"], result)

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        if schema["function"]["function"] is number_as_text:
            return {"type": ["string", "number"]}
        result = super().function_before_schema(schema)
        is_list = schema["schema"]["type"] == "list"
        return {"anyOf": [result, result["items"]]} if is_list else result


def _written_form(model: type, own: JsonSchemaValue) -> JsonSchemaValue:
    """Elasticsearch's shorthands."""
    if model in (clauses.TermClause, clauses.PrefixClause, clauses.WildcardClause):
        return {"anyOf": [_CONSTANT, own]}
    if model is Script:
        del own["required"]  # "source", which may be spelled "inline"
        return {"anyOf": [{"type": "string"}, own]}
    if model is clauses.TermsClause:
        return {"type": "array", "items": _CONSTANT}
    if model is clauses.RangeClause:
        own["properties"] |= {key: {} for key in ("from", "to", "include_lower", "include_upper")}
    return {"type": ["string", "object"]} if model is SortKey else own


def json_schema() -> dict[str, Any]:
    schema = TransformConfig.model_json_schema(schema_generator=_AsWritten)
    schema["required"].remove("id")  # the file's name stands in
    own = {"title": "A transformd transform", "patternProperties": {IGNORED_KEYS: {}}}
    return {"$schema": _AsWritten.schema_dialect, **schema, **own}
