"""The base of every strict model, and validation errors in a user's terms."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from transformd.errors import Invalid, Location, suggest

Model = TypeVar("Model", bound=BaseModel)


def refusal(reason: str, *location: str | int) -> PydanticCustomError:
    """An error to raise in a validator, about a key at `location` below the model."""
    return PydanticCustomError("refused", "{reason}", {"location": location, "reason": reason})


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
            if key in cls.retired:
                raise refusal(f'"{key}" is not taken; {cls.retired[key]}', key)
            if name not in known:
                raise refusal(f'unknown key "{key}"{suggest(str(key), known)}', key)
            if name in spelled:
                raise refusal(f'"{name}" is given twice, under two spellings; keep one', key)
            spelled[name] = value
        return spelled

    def written(self) -> dict[str, Any]:
        """Plain data that validates to an equal model, without the defaults."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def validate(model: type[Model], data: object, base: Path | None = None) -> Model:
    """Parse plain data, or raise `Invalid` about the most telling of its faults.

    `base` is the folder of the file that the data came from, for validators that read other files.
    """
    try:
        return model.model_validate(data, context={"base": base})
    except ValidationError as failure:
        faults = [_explain(fault, data) for fault in failure.errors(include_url=False)]
        # A union reports a fault for each member; the deepest is in the member that was meant.
        first = faults[0].location
        related = [fault for fault in faults if fault.location[: len(first)] == first]
        raise max(related, key=lambda fault: len(fault.location)) from None


def _explain(fault: ErrorDetails, data: object) -> Invalid:
    context = fault.get("ctx", {})
    location = _written_path((*fault["loc"], *context.get("location", ())), data)
    given = fault["input"]
    match fault["type"]:
        case "refused":
            reason = context["reason"]
        case "missing":
            reason = f'the key "{fault["loc"][-1]}" is missing; add it'
        case "value_error":
            reason = str(context["error"])
        case "model_type" | "dict_type":
            reason = f"expected keys and values here, but found {_describe(given)}"
        case _:
            reason = f"{fault['msg'].replace('Input should', 'should')}, not {_describe(given)}"
    return Invalid(reason, *location)


def _describe(value: object) -> str:
    match value:
        case None:
            return "an empty value"
        case dict():
            return "a mapping"
        case list():
            return "a list"
        case bool():
            return str(value).lower()
        case str() if "://" in value or "password" in value:
            return "text"
        case str():
            return f'the text "{value[:60]}"'
    return str(value)[:60]


def _written_path(location: Location, data: Any) -> Location:
    """Drop the steps that name union members, which the user did not write."""
    path: list[str | int] = []
    for step in location:
        if isinstance(data, dict) and step == "aggregations" and step not in data:
            step = "aggs"
        in_list = isinstance(data, list) and isinstance(step, int) and step < len(data)
        if in_list or (isinstance(data, dict) and step in data):
            path.append(step)
            data = data[step]
    return tuple(path)
