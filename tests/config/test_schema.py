"""The JSON Schema is current, and agrees with the models."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from tests.support import conformance
from tests.support.commands import ROOT, invoke
from tests.support.manual import PAGES, configs
from transformd.config import documents


@pytest.fixture(scope="module")
def schema():
    printed = invoke("schema").ok().json()
    Draft202012Validator.check_schema(printed)
    return printed


def test_the_committed_schema_is_current(schema):
    is_current = json.loads((ROOT / "docs/transform.schema.json").read_text()) == schema
    assert is_current, 'run "make schema"'


def test_it_takes_the_manuals_configs_and_every_recorded_pivot(schema):
    texts = [text.encode() for page in PAGES for text in configs(page)]
    examples = [one.data for text in texts for one in documents.parse(Path("page"), text)]
    examples += [
        {"source": {"table": "t", "query": case.get("query")}, "pivot": case["pivot"], "x-a": 1}
        for case in conformance.cases("pivot")
    ]
    validator = Draft202012Validator(schema)
    assert [example for example in examples if not validator.is_valid(example)] == []


@pytest.mark.parametrize(
    "change",
    [
        {"frequncy": "1s"},
        {"sync": {"capture": "cdc"}},
        {"pivot": {"group_by": {"a": {"trms": {}}}}},
    ],
)
def test_it_refuses_slips(schema, change):
    config = {"source": {"table": "t"}, "pivot": {"group_by": {"a": {"terms": {"field": "a"}}}}}
    assert Draft202012Validator(schema).is_valid(config)
    assert not Draft202012Validator(schema).is_valid(config | change)
