"""The base of every strict model, and of its validators."""

from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Lock
from typing import Any, ClassVar, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    GetJsonSchemaHandler,
    ValidationError,
    model_validator,
)
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from transformd.errors import Invalid
from transformd.validation_errors import Model, explain, unknown_key


def refusal(reason: str, *location: str | int) -> PydanticCustomError:
    """An error to raise in a validator, about a key at `location` below the model."""
    return PydanticCustomError("refused", "{reason}", {"location": location, "reason": reason})


def as_list(given: Any) -> Any:
    return given if isinstance(given, list) else [given]


def in_lower_case(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


def checked_by(parse: Callable[[Any], object]) -> AfterValidator:
    """Keep a value as it was written, provided that `parse` takes it."""

    def check(value: Any) -> Any:
        try:
            parse(value)
        except Invalid as error:
            raise refusal(error.reason, *error.location) from None
        return value

    return AfterValidator(check)


class Options(BaseModel):
    """A mapping in a config or request. An unknown key is an error with a suggestion."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, defer_build=True, allow_inf_nan=False
    )

    synonyms: ClassVar[Mapping[str, str]] = {}
    """Other accepted spellings of keys."""
    retired: ClassVar[Mapping[str, str]] = {}
    """Keys that people will try, and what to write instead."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        spelled: dict[str, Any] = {}
        for key, value in data.items():
            name = cls.synonyms.get(key, key)
            if name not in known:
                if cure := cls.retired.get(str(key).lower()):
                    raise refusal(f'"{key}" is not taken; {cure}', key)
                raise unknown_key(key, known)
            if name in spelled:
                raise refusal(f'"{name}" is given twice, under two spellings; keep one', key)
            spelled[name] = value
        return spelled

    def replacing(self, **changes: Any) -> Self:
        """A copy, which is not validated again."""
        return self.model_copy(update=changes)

    def written(self) -> dict[str, Any]:
        """Plain data that validates to an equal model, without the defaults."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class OnDemand:
    """For a field of type `Model | None`: build that model's validator only once a value is given.

    A config uses few of the models, and building them all is a tenth of a command's time.
    """

    _building = Lock()  # older releases of pydantic have none

    def __get_pydantic_core_schema__(self, optional: Any, _: object) -> CoreSchema:
        self._model: type[BaseModel] = get_args(optional)[0]
        parse = core_schema.with_info_plain_validator_function(
            lambda data, info: self._built().model_validate(data, context=info.context)
        )
        return core_schema.nullable_schema(parse)

    def __get_pydantic_json_schema__(self, _: object, describe: GetJsonSchemaHandler) -> Any:
        return describe(core_schema.nullable_schema(self._built().__pydantic_core_schema__))

    def _built(self) -> type[BaseModel]:
        with self._building:
            self._model.model_rebuild()
        return self._model


def validate(model: type[Model], data: object, base: Path | None = None) -> Model:
    """Parse plain data, or raise `Invalid` about the most telling of its faults.

    `base` is the folder of the file that the data came from, for validators that read other files.
    """
    try:
        return model.model_validate(data, context={"base": base})
    except ValidationError as failure:
        raise explain(failure, model, data) from None
