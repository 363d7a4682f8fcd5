"""Validation errors, whatever the model."""

from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import Field, ValidationInfo, field_validator

from transformd.errors import Invalid
from transformd.options import Options, validate


class Script(Options):
    source: str
    depth: int = 0


class Sample(Options):
    script: str | Script = ""
    size: Annotated[int, Field(ge=1)] | Literal["all"] = 1
    keys: str | Annotated[list[str], Field(min_length=1)] = ""
    share: int | float | None = None
    file: str = ""

    @field_validator("file")
    @classmethod
    def _beside_the_config(cls, name, info: ValidationInfo):
        return str(info.context["base"] / name)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"script": {}}, 'script: the key "source" is missing; add it'),
        ({"script": {"sorce": ""}}, 'script.sorce: unknown key "sorce"; did you mean "source"?'),
        ({"script": {"source": 1}}, "script.source: expected text, but found 1; put it in quotes"),
        ({"depth": 1}, 'depth: the key "depth" belongs under "script"; move it there'),
        ({"size": 0}, "size: 0 is out of range; write 1 or more"),
        ({"size": "al"}, 'size: expected a whole number or "all", but found the text "al"; did you mean "all"?'),
        ({"keys": []}, "keys: this is empty; fill it in"),
        ({"keys": ["a", None]}, "keys.1: expected text, but found an empty value; fill it in, or remove the key"),
        ({"share": [1]}, "share: expected a number, but found a list"),
    ],
)  # fmt: skip
def test_a_union_reports_the_member_that_was_meant(data, message):
    with pytest.raises(Invalid) as caught:
        validate(Sample, data)
    assert str(caught.value) == message


def test_validators_know_the_folder():
    assert validate(Sample, {"file": "a.py"}, Path("/configs")).file == "/configs/a.py"
