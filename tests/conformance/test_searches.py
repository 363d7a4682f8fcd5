import json

import pytest

from tests.support import conformance
from transformd.search import search_table


@pytest.mark.parametrize("case", conformance.cases("search"), ids=lambda case: case["name"])
def test_search_gives_the_recorded_answer(recorded, case):
    response = search_table(recorded.databases.default, case["table"], case["request"])
    printed = json.loads(json.dumps(response, allow_nan=False))
    assert conformance.differences(printed["aggregations"], case["aggregations"]) == []
