"""Pydantic's validation errors in a user's terms: one fault, where it was written, and its cure."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, PydanticCustomError

from transformd.errors import Invalid, Location, did_you_mean, suggest

_KINDS = {
    "string_type": "text",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "keys and values",
    "model_type": "keys and values",
    "none_required": "an empty value",
}
_LIMITS = {
    "greater_than": "over {gt}",
    "greater_than_equal": "{ge} or more",
    "less_than": "under {lt}",
    "less_than_equal": "at most {le}",
    "finite_number": "a finite number",
}
_SECTION_DEPTH = 2

Model = TypeVar("Model", bound=BaseModel)


def unknown_key(key: object, known: list[str]) -> PydanticCustomError:
    reason = f'unknown key "{str(key)[:80]}"{suggest(str(key), known)}'
    return PydanticCustomError("unknown_key", "{reason}", {"location": (key,), "reason": reason})


def explain(failure: ValidationError, model: type[BaseModel], data: object) -> Invalid:
    """The first fault. A union has one for each member, and the deepest is in the one meant."""
    faults = [(_location(fault, data), fault) for fault in failure.errors(include_url=False)]
    first = faults[0][0]
    related = (location for location, _ in faults if location[: len(first)] == first)
    location = max(related, key=len)
    here = [fault for at, fault in faults if at == location]
    telling = [fault for fault in here if fault["type"] not in (*_KINDS, "literal_error")]
    if not telling:
        return Invalid(_wrong_kind(here), *location)
    if telling[0]["type"] == "unknown_key" and (home := _home_of(location, model)):
        return Invalid(f'the key "{location[-1]}" belongs {home}; move it there', *location)
    return Invalid(_reason(telling[0]), *location)


def _reason(fault: ErrorDetails) -> str:
    context, given = fault.get("ctx", {}), fault["input"]
    match fault["type"]:
        case "refused" | "unknown_key":
            return str(context["reason"])
        case "missing":
            return f'the key "{fault["loc"][-1]}" is missing; add it'
        case "value_error":
            return str(context["error"])
        case "too_short" | "string_too_short" if not given:
            return "this is empty; fill it in"
        case "too_short":
            return f"this has {len(given)} entries; give at least {context['min_length']}"
        case "too_long":
            return f"this has too many entries; give at most {context['max_length']:,}"
        case "recursion_loop":
            return "this is nested too deeply; flatten it"
        case kind if kind in _LIMITS:
            return f"{_describe(given)} is out of range; write {_LIMITS[kind].format(**context)}"
    return f"{fault['msg'].replace('Input should', 'should')}, not {_describe(given)}"


def _wrong_kind(faults: list[ErrorDetails]) -> str:
    given, types = faults[0]["input"], {fault["type"] for fault in faults}
    choices = [fault["ctx"]["expected"] for fault in faults if fault["type"] == "literal_error"]
    kinds = [kind for name, kind in _KINDS.items() if name in types]
    if {"int_type", "float_type"} <= types:
        kinds.remove(_KINDS["int_type"])
    expected = " or ".join(dict.fromkeys([*kinds, *choices])).replace("'", '"')
    words = re.findall(r"'([^']*)'", " ".join(choices))
    near = did_you_mean(given, words) if isinstance(given, str) else ""
    cure = near or _cure(given, types) or _example(faults)
    return f"expected {expected}, but found {_describe(given)}{cure}"


def _cure(given: object, types: set[str]) -> str:
    wants_keys = bool(types & {"model_type", "dict_type"})
    match given:
        case None:
            return "; indent its keys below it" if wants_keys else "; fill it in, or remove the key"
        case list() if wants_keys:
            return '; write each as "name: ...", with no dash or square brackets'
        case str() if types & {"int_type", "float_type"} and re.fullmatch(r"-?[\d.]+", given):
            return "; write it with no quotes or leading zeros"
        case str() if "bool_type" in types and given.lower() in ("true", "false"):
            return "; write it with no quotes"
        case int() | float() if "string_type" in types:
            return "; put it in quotes"
        case int() | float() | str() | dict() if "list_type" in types:
            return "; put it in square brackets"
    return ""


def _example(faults: list[ErrorDetails]) -> str:
    names = {fault["ctx"]["class_name"] for fault in faults if fault["type"] == "model_type"}
    for model in subclasses(BaseModel):
        if model.__name__ in names and model.__module__.startswith("transformd."):
            keys = [field.alias or name for name, field in model.model_fields.items()]
            if keys:
                return f"; write such as {{{'field' if 'field' in keys else keys[0]}: ...}}"
    return ""


def subclasses(parent: type[Model]) -> Iterator[type[Model]]:
    for child in parent.__subclasses__():
        yield child
        yield from subclasses(child)


def _home_of(location: Location, root: type[BaseModel]) -> str | None:
    """Where a key would be right, if it was put in the wrong section, as by a slip in indentation."""
    section, key = location[:-1], location[-1]
    sections = dict(_sections(root, ()))
    if section not in sections:
        return None
    homes = [home for home, model in sections.items() if key in model.model_fields]
    below = [home for home in homes if home[: len(section)] == section]
    above = [home for home in homes if home == section[: len(home)]]
    homes = below or above or [home for home in homes if len(home) == len(section) == 1]
    places = [f'under "{".".join(map(str, home))}"' if home else "at the top" for home in homes]
    return " or ".join(places) or None


def _sections(model: type[BaseModel], path: Location) -> Iterator[tuple[Location, type[BaseModel]]]:
    yield path, model
    for name, field in model.model_fields.items() if len(path) < _SECTION_DEPTH else ():
        is_container = get_origin(field.annotation) in (dict, list)
        for kind in () if is_container else (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from _sections(kind, (*path, name))


def _describe(value: object) -> str:
    match value:
        case None:
            return "an empty value"
        case dict():
            return "keys and values"
        case list():
            return "a list"
        case bool():
            return str(value).lower()
        case str() if "://" in value or "password" in value:
            return "text"
        case str():
            return f'the text "{value[:60]}"'
    return str(value)[:60]


def _location(fault: ErrorDetails, data: Any) -> Location:
    """Without the steps that name union members, which the user did not write."""
    steps = (*fault["loc"], *fault.get("ctx", {}).get("location", ()))
    path: list[str | int] = []
    for step in steps[:-1] if fault["type"] == "missing" else steps:
        (step,) = as_written((step,), data)
        in_list = isinstance(data, list) and isinstance(step, int) and step < len(data)
        if in_list or (isinstance(data, dict) and step in data):
            path.append(step)
            data = data[step]
    return tuple(path)


def as_written(location: Location, data: Any) -> Location:
    """With `aggs` where the data has that in place of `aggregations`."""
    path = []
    for step in location:
        members = data if isinstance(data, dict) else {}
        path.append("aggs" if step == "aggregations" and "aggs" in members else step)
        data = members.get(path[-1])
    return tuple(path)
