"""Values in `jsonb` that are written as text, lie in arrays, or can't be read."""

import itertools
import json
import random

import pytest

from transformd import sql
from transformd.expressions import jsonb
from transformd.search import search_table

X = {"field": "p.x"}
_numbers = itertools.count()


@pytest.fixture(scope="module")
def database(new_db):
    with new_db() as db:
        yield db


@pytest.fixture
def table(database):
    """Makes a table of one column from rows, and gives a function that searches it."""

    def make(*rows, kind="jsonb"):
        name = f"t{next(_numbers)}"
        database.run(f"CREATE TABLE {name} (id serial PRIMARY KEY, p {kind})")
        for row in rows:
            text = json.dumps(row) if isinstance(row, dict) else row
            database.run(f"INSERT INTO {name} (p) VALUES (%s)", [text])
        return lambda **body: search_table(database.databases.default, name, body)

    return make


def at_x(*values):
    return [{"x": value} for value in values]


def hits(search, query):
    return search(query=query)["hits"]["total"]["value"]


def warnings(response):
    return [warning.split(", so")[0] for warning in response.get("warnings", [])]


OWN_AND_WHOLE = {"own": {"sum": {}}, "whole": {"sum": X}}
OF_NUMBERS = {
    **{name: {name: X} for name in ("sum", "avg", "min", "max", "extended_stats", "boxplot")},
    "deviation": {"median_absolute_deviation": X},
    "filled": {"avg": {**X, "missing": 100}},
    "exact": {"percentiles": X},
    "sketched": {"percentiles": {**X, "approximate": True}},
    "ranks": {"percentile_ranks": {**X, "values": [2.5, 9]}},
    "weighted": {"weighted_avg": {"value": X, "weight": {"field": "id"}}},
    "doubles": {"sum": {**X, "value_type": "double"}},
    "longs": {"sum": {**X, "value_type": "long"}},
    "each": {"sum": {**X, "script": "_value * 2"}},
    "least": {"sum": {"script": "doc['p.x'].value * 2"}},
    "ids": {"sum": {"field": "id"}},
    "other": {"stats": {"field": "p.y"}},
    "steps": {"histogram": {**X, "interval": 5}, "aggs": OWN_AND_WHOLE},
    "bands": {"range": {**X, "ranges": [{"to": 5}, {"from": 5}]}, "aggs": OWN_AND_WHOLE},
    "many_bands": {
        "range": {**X, "ranges": [{"from": n, "to": n + 3} for n in range(0, 15, 3)]},
        "aggs": OWN_AND_WHOLE,
    },
    "large": {"filter": {"range": {"p.x": {"gt": 2, "lt": 10}}}},
}


def test_text_and_arrays_give_what_an_array_of_numbers_does(database):
    rows = [
        ({"x": 10, "y": [1, 2, 3]}, [10], [1, 2, 3]),
        ({"x": "2.5"}, [2.5], []),
        ({"x": [" 9 ", 10, ["1e0", None]], "y": "4"}, [9, 10, 1], [4]),
        ([{"x": "+3"}, {"x": [3, ".5"], "y": 7}], [3, 3, 0.5], [7]),
        ({"x": ""}, [], []),
        ({"x": []}, [], []),
        ({}, [], []),
    ]
    database.run("CREATE TABLE documents (id serial, p jsonb)")
    database.run('CREATE TABLE columns (id serial, "p.x" numeric[], "p.y" numeric[])')
    for document, *arrays in rows:
        database.run("INSERT INTO documents (p) VALUES (%s)", [json.dumps(document)])
        texts = [sql.array_text(map(str, array)) for array in arrays]
        database.run("INSERT INTO columns VALUES (DEFAULT, %s, %s)", texts)
    found, wanted = (
        search_table(database.databases.default, name, {"aggs": OF_NUMBERS})
        for name in ("documents", "columns")
    )
    assert found["aggregations"]["sum"] == {"value": 39}
    assert (found["hits"], found["aggregations"]) == (wanted["hits"], wanted["aggregations"])
    assert "warnings" not in found


@pytest.mark.parametrize(
    ("script", "total"),
    [
        ("doc['p.a'].value + doc['p.b'].value", 15.5),
        ("(doc['p.a'].value + doc['p.b'].value) * 2", 31),
        ("doc['id'].value > 0 ? doc['p.a'].value + doc['p.b'].value : doc['p.a'].value", 15.5),
        ("doc['p.a'].value > 2 ? 1 : 0", 1),
        ("doc['p.a'].value == doc['p.c'].value ? 1 : 0", 1),
        ("doc['p.on'].value ? 1 : 0", 1),
    ],
)
def test_scripts_read_text_as_what_it_spells(table, script, total):
    search = table({"a": "1", "b": "2", "c": 1, "on": "true"}, {"a": "2.5", "b": 10, "on": False})
    assert search(aggs={"a": {"sum": {"script": script}}})["aggregations"]["a"]["value"] == total


def test_top_metrics_sort_by_the_number(table):
    top = {"top_metrics": {"metrics": X, "sort": {"p.x": "desc"}}}
    (row,) = table(*at_x(10, "020", "9"))(aggs={"a": top})["aggregations"]["a"]["top"]
    assert row["metrics"] == {"p.x": "020"}


def test_times_and_booleans_as_text(table):
    def keys(search, **aggregation):
        buckets = search(aggs={"a": aggregation})["aggregations"]["a"]["buckets"]
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

    days, day = {**X, "calendar_interval": "1d"}, 1709251200
    search = table(*at_x("2024-03-01", day * 1000, str(day * 1000)))
    assert keys(search, date_histogram=days) == {day * 1000: 3}
    search = table(*at_x("2024-03-01", day, str(day), day * 1000))
    assert keys(search, date_histogram={**days, "format": "epoch_second"}) == {day * 1000: 4}
    assert hits(search, {"range": {"p.x": {"gte": day, "format": "epoch_second"}}}) == 4
    search = table(*at_x(True, "true", "false"))
    assert keys(search, terms={**X, "value_type": "boolean"}) == {1: 2, 0: 1}


def test_addresses_match_as_in_an_inet_column(table):
    written = ["10.1.2.3", "10.0.0.9/24", "9.9.9.9", "::ffff:10.0.0.1", "2001:DB8:0::1", "::1"]
    documents, column = table(*map(json.dumps, written)), table(*written, kind="inet")
    queries = [
        {"terms": {"p": ["10.0.0.0/8"]}},
        {"terms": {"p": ["9.9.9.9", "2001:db8::/32"]}},
        {"term": {"p": "2001:db8::1"}},
        {"term": {"p": "10.0.0.1"}},
        {"range": {"p": {"gte": "9.0.0.0", "lt": "10.1.0.0"}}},
    ]
    assert [hits(documents, query) for query in queries] == [3, 2, 1, 1, 3]
    aggs = {
        "each": {"filters": {"filters": queries}},
        "nets": {"ip_range": {"field": "p", "ranges": [{"mask": "10.0.0.0/8"}, {"to": "::2"}]}},
        "terms": {"terms": {"field": "p", "value_type": "ip", "include": ["10.0.0.0/8"]}},
    }
    assert documents(aggs=aggs)["aggregations"] == column(aggs=aggs)["aggregations"]


def test_no_text_fails_the_cast_to_an_address(database):
    dice, parts = (
        random.Random(0),
        ["", "", "0", "1", "ffff", "1", "a", "12345", "1.2.3.4", "01.2.3.4"],
    )
    texts = [
        ":".join(dice.choices(parts[: dice.randint(5, 10)], k=dice.randint(1, 10)))
        + dice.choice(["", "", "/8", "/33", "/129", "/08"])
        for _ in range(5000)
    ]
    read = sql.render(jsonb.address(sql.raw("value")))
    query = f"SELECT count({read}) FROM jsonb_array_elements(%s)"
    assert 100 < database.value(query, [json.dumps(texts)]) < 4000


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ({"aggs": {"a": {"sum": X}}}, "numbers"),
        ({"aggs": {"a": {"max": {**X, "value_type": "long"}}}}, "numbers"),
        ({"aggs": {"a": {"sum": {**X, "script": "_value * 2"}}}}, "numbers"),
        ({"aggs": {"a": {"sum": {"script": "doc['p.x'].value"}}}}, "numbers"),
        ({"aggs": {"a": {"histogram": {**X, "interval": 1}}}}, "numbers"),
        ({"aggs": {"a": {"terms": {"field": "id"}, "aggs": {"b": {"avg": X}}}}}, "numbers"),
        ({"aggs": {"a": {"geo_bounds": {"field": {"lat": "p.x", "lon": "id"}}}}}, "numbers"),
        ({"aggs": {"a": {"date_range": {**X, "ranges": [{"to": "2020"}]}}}}, "times"),
        ({"aggs": {"a": {"ip_range": {**X, "ranges": [{"to": "::2"}]}}}}, "IP addresses"),
        ({"aggs": {"a": {"terms": {**X, "value_type": "boolean"}}}}, "booleans"),
        ({"query": {"range": {"p.x": {"gt": 1}}}}, "numbers"),
        ({"query": {"script": {"script": "doc['p.x'].value > 1"}}}, "numbers"),
    ],
)
def test_a_search_says_what_it_could_not_read(table, body, wanted):
    response = table({"x": "n/a"})(**body)
    assert warnings(response) == [f'"p.x" has values that are not {wanted}']
    assert "n/a" not in str(response)


def test_rows_that_are_ruled_out_call_for_no_warning(table):
    search = table({"kind": "size", "x": 2}, {"kind": "name", "x": "Ann"})
    sizes, is_size = {"term": {"p.kind": "size"}}, "doc['p.kind'].value == 'size'"
    aggs = {
        "filtered": {"filter": sizes, "aggs": {"total": {"sum": X}}},
        "both": {"filter": {"bool": {"filter": [sizes, {"range": {"p.x": {"gt": 1}}}]}}},
        "chosen": {"sum": {"script": f"{is_size} ? doc['p.x'].value * 2 : 0"}},
        "tested": {"filter": {"script": {"script": f"{is_size} && doc['p.x'].value > 1"}}},
        "equal": {"filter": {"script": {"script": "doc['p.x'].value == 2"}}},
    }
    assert warnings(search(aggs=aggs)) == []


def test_several_weights_in_a_row(table):
    weighted = {"weighted_avg": {"value": {"field": "id"}, "weight": X}}
    response = table(*at_x("1", [3], [1, 2]))(aggs={"a": weighted})
    assert response["aggregations"]["a"]["value"] == 1.75
    assert warnings(response) == ['"p.x" has several values in rows that must have one']


def test_a_json_number_beyond_numeric(table):
    beyond = ["1e999999", "-1.5E-99999", "9" * 140_000]
    rows = [f'{{"x": 1, "s": "2e999999 \\" 3e999999", "y": {number}}}' for number in beyond]
    aggs = {name: {"sum": {"field": f"p.{name}"}} for name in "xy"}
    response = table(*rows, kind="json")(aggs=aggs | {"s": {"terms": {"field": "p.s"}}})
    found = response["aggregations"]
    assert (found["x"]["value"], found["s"]["buckets"][0]["key"]) == (3, '2e999999 " 3e999999')
    assert warnings(response) == ['"p.y" has values that are not numbers']


@pytest.mark.parametrize(
    ("kind", "value", "script", "overflows"),
    [
        ("bigint", 2**62, "doc['p'].value * 2 + 1", True),
        ("bigint", 2**62, "doc['p'].value * 2 > 0 ? 1 : 0", True),
        ("bigint", 2**40, "(int) doc['p'].value", True),
        ("float8", 1e300, "doc['p'].value * doc['p'].value", True),
        ("float8", 1000, "Math.exp(doc['p'].value)", True),
        ("numeric", "1e2000", "doc['p'].value * 2", True),
        ("bigint", 2**62, "doc['p'].value < 5 ? doc['p'].value * 2 : 0", False),
        ("bigint", None, "doc['p'].value * 2", False),
        ("float8", 0, "1 / doc['p'].value * 2", False),
        ("float8", -1, "Math.pow(doc['p'].value, 0.5)", False),
    ],
)
def test_a_script_that_overflows_is_reported(table, kind, value, script, overflows):
    response = table(value, kind=kind)(aggs={"a": {"sum": {"script": script}}})
    assert warnings(response) == ['a script of "p" overflows'] * overflows


def test_the_spread_of_a_constant(table):
    aggs = {name: {name: {"sql": "5"}} for name in ("median_absolute_deviation", "boxplot")}
    found = table({}, {})(aggs=aggs)["aggregations"]
    assert (found["median_absolute_deviation"]["value"], found["boxplot"]["upper"]) == (0, 5)
