"""The JSON Schema of a config file, generated from the models."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from transformd.config.files import IGNORED_KEYS
from transformd.config.models import TransformConfig
from transformd.time.durations import number_as_text


class _AsWritten(GenerateJsonSchema):
    """Also takes the forms that validators turn into a model's own."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        result = super().model_schema(schema)
        properties = result.get("properties", {})
        for synonym, name in getattr(schema["cls"], "synonyms", {}).items():
            if name in properties:
                properties[synonym] = properties[name]
        return result

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        if schema["function"]["function"] is number_as_text:
            return {"type": ["string", "number"]}
        return super().function_before_schema(schema)


def json_schema() -> dict[str, Any]:
    schema = TransformConfig.model_json_schema(schema_generator=_AsWritten)
    schema["required"].remove("id")  # the file's name stands in
    own = {"title": "A transformd transform", "patternProperties": {IGNORED_KEYS: {}}}
    return {"$schema": _AsWritten.schema_dialect, **schema, **own}
