"""On the recorded tables, a search of an hourly rollup equals a search of the table."""

import pytest

from tests.support import conformance
from transformd.search import search_table, search_transform

# Two keys and a number.
FIELDS = {"orders": ("status", "paid", "price"), "flights": ("origin", "carrier", "dep_delay")}


def bodies(first, second, number):
    spread = {"x": {"extended_stats": {"field": number}}}
    months = {"field": "ts", "calendar_interval": "month", "time_zone": "America/New_York"}
    top = {"terms": {"field": second, "size": 3, "order": {"x.avg": "desc"}}, "aggs": spread}
    pairs = {"multi_terms": {"terms": [{"field": first}, {"field": second}]}}
    summers = [{"from": f"{year}-06-01", "to": f"{year}-09-01"} for year in (2013, 2024)]
    late = {"filter": {"range": {number: {"gt": 15}}}}
    yield {"aggs": {"m": {"date_histogram": months, "aggs": {"t": top, "late": late}}, **spread}}
    yield {"query": {"terms": {first: ["JFK", "new", "shipped"]}}, "aggs": {"p": pairs}}
    yield {"aggs": {"s": {"date_range": {"field": "ts", "ranges": summers}, "aggs": {"t": top}}}}


@pytest.mark.parametrize("table", conformance.FOLDERS)
def test_rollup_answers_as_the_table_does(recorded, table):
    first, second, number = FIELDS[table]
    groups = {
        "hour": {"date_histogram": {"field": "ts", "calendar_interval": "hour"}},
        **{name: {"terms": {"field": name}} for name in (first, second)},
    }
    aggs = {
        "x": {"extended_stats": {"field": number}},
        "late": {"filter": {"range": {number: {"gt": 15}}}},
    }
    source = {"table": table, "retention": "forever"}
    recorded.run_once(
        {"id": f"{table}_hourly", "source": source, "pivot": {"group_by": groups, "aggs": aggs}}
    )
    for body in bodies(first, second, number):
        ours = search_transform(recorded.databases, f"{table}_hourly", body)
        theirs = search_table(recorded.databases.default, table, body)
        assert ours["hits"] == theirs["hits"]
        assert conformance.differences(ours["aggregations"], theirs["aggregations"]) == []
