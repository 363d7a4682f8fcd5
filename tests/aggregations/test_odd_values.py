"""Values at the edges of their types, and types that are easy to misread."""

import itertools
import math
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.support.rollups import statistic
from transformd.engine.commands.verify import verify
from transformd.errors import Invalid
from transformd.search import search_table

V = {"field": "v"}
NEW_YORK = {"time_zone": "America/New_York"}
_numbers = itertools.count()


@pytest.fixture(scope="module")
def database(new_db):
    with new_db() as db:
        yield db


def create(db, kind, values):
    name = f"t{next(_numbers)}"
    db.run(f"CREATE TABLE {name} (id serial PRIMARY KEY, k int DEFAULT 1, v {kind})")
    for value in values:
        db.run(f"INSERT INTO {name} (v) VALUES (%s)", [value])
    return name


@pytest.fixture
def column(database):
    """Makes a table with these values in `v`, and gives a function that searches it."""

    def make(kind, *values):
        name = create(database, kind, values)

        def ask(**aggregation):
            body = {"aggs": {"a": aggregation}}
            return search_table(database.databases.default, name, body)["aggregations"]["a"]

        return ask

    return make


def counts(answer):
    return {b.get("key_as_string", b["key"]): b["doc_count"] for b in answer["buckets"]}


def pivot(table, aggregations, **group_by):
    return {
        "source": {"table": table},
        "sync": {"capture": "triggers"},
        "pivot": {"group_by": group_by or {"k": {"terms": {"field": "k"}}}, "aggs": aggregations},
    }


@pytest.mark.parametrize("constant", [{"sql": "2"}, {"sql": "(SELECT 2)"}, {"script": "1 + 1"}])
def test_the_spread_of_a_constant(column, constant):
    ask = column("int", "1", "5")
    assert ask(median_absolute_deviation=constant) == {"value": 0}
    assert set(ask(boxplot=constant).values()) == {2}


def test_a_constant_with_no_type_is_text(column):
    top = column("int", "1")(top_metrics={"metrics": {"sql": "'a'"}, "sort": "v"})
    assert top["top"] == [{"sort": [1], "metrics": {"value": "a"}}]


def test_the_tiniest_floats(column):
    ask = column("float8", "5e-324", "-5e-324", "5e-324", "0")
    assert ask(avg=V) == {"value": 0}
    assert ask(extended_stats=V | {"sigma": 1e-300})["std_deviation_bounds"]["upper"] == 0
    assert counts(ask(histogram=V | {"interval": 10})) == {-10: 1, 0: 3}
    finest = V | {"interval": 1e-300, "min_doc_count": 1}
    assert counts(column("bigint", str(2**62))(histogram=finest)) == {2**62: 1}


def test_the_largest_floats(column):
    ask = column("float8", "-1.7e308", "1.6e308", "1.6e308", "1.7e308", "1.7e308")
    assert ask(median_absolute_deviation=V)["value"] == pytest.approx(1e307)
    box = ask(boxplot=V)
    assert (box["lower"], box["upper"]) == (1.6e308, 1.7e308)
    tiny_weights = {"value": {"sql": "1e300::float8"}, "weight": {"sql": "1e-320::float8"}}
    assert ask(weighted_avg=tiny_weights)["value"] == pytest.approx(1e300, rel=1e-3)


def test_an_array_of_large_floats_has_an_average(column):
    top = column("float8[]", "{1e200,3e200}")(top_metrics={"metrics": V, "sort": "id"})
    assert top["top"][0]["metrics"] == {"v": 2e200}


def test_points_beside_the_origin_and_far_from_earth(column):
    ask = column("point", "(5e-324,1e-321)", "(0,0)", "(0,0)")
    for way in ("arc", "plane"):
        rings = V | {"origin": "0,0", "distance_type": way, "ranges": [{"to": 1}]}
        assert counts(ask(geo_distance=rings)) == {"*-1.0": 3}
    assert counts(ask(geotile_grid=V | {"precision": 1})) == {"1/1/1": 3}
    assert ask(geo_centroid=V)["location"]["lon"] == 0
    assert (
        column("point", "(1e308,0)", "(-1e308,0)")(geo_bounds=V)["bounds"]["top_left"]["lat"] == 0
    )


@pytest.mark.parametrize("kind", ["numeric", "jsonb"])
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("_value * _value", 9),
        ("_value + _value", 6),
        ("_value / 1e-300 * 1e-300", 3),
        ("Math.ceil(_value)", 3),
        ("Math.round(_value)", 3),
    ],
)
def test_a_script_leaves_out_a_number_that_would_overflow(column, kind, script, expected):
    ask = column(kind, "3", "9" * 131_072 + ".9")
    assert ask(sum=V | {"script": script}) == {"value": expected}


def test_a_long_product_does_not_overflow(column):
    script = " * ".join(["_value"] * 140)
    assert column("numeric", "1", "9e999")(sum=V | {"script": script}) == {"value": 1}


def test_a_square_that_would_overflow_is_infinite(column):
    ask = column("numeric", "1", "1e70000")
    assert ask(extended_stats=V)["sum_of_squares"] == "Infinity"
    assert ask(weighted_avg={"value": V, "weight": V}) == {"value": "Infinity"}


def test_odd_rows_come_and_go_in_a_pivot(db):
    table = create(db, "float8", ["1", "3"])
    config = pivot(
        table,
        {
            "mean": {"avg": V},
            "box": {"boxplot": V},
            "tens": {"histogram": V | {"interval": 10}},
            "none": {"median_absolute_deviation": {"sql": "7"}},
            "huge": {"extended_stats": {"sql": "CASE v WHEN 0 THEN 1e70000 ELSE 2 END"}},
        },
    )
    transform = db.transform(config)
    transform.catch_up()
    db.run(f"INSERT INTO {table} (k, v) SELECT 2, unnest('{{5e-324,0,0}}'::float8[])")
    db.run(f"INSERT INTO {table} (v) VALUES (1.7e308), (-1.7e308), (0)")
    transform.catch_up()
    assert db.run("SELECT mean, tens, huge_sum_of_squares FROM rollup WHERE k = 2") == [
        (0, {"0.0": 3}, Decimal(math.inf))
    ]
    db.run(f"DELETE FROM {table} WHERE id > 2")
    transform.catch_up()
    shown = db.run("SELECT mean, box_upper, rollup.none, huge_sum_of_squares FROM rollup")
    assert shown == [(2, 3, 0, 8)]
    assert verify(transform).differing == []


def test_every_jsonb_value_that_a_metric_leaves_out_is_counted(db):
    left_out = [
        '{"p": "one"}',
        '{"p": [true]}',
        '[{"p": {}}]',
        '{"p": 9e131071}',
        '{"p": 9e131071}',
    ]
    table = create(db, "jsonb", ['{"p": 2}', '{"p": null}', "{}", "[]", None, *left_out])
    db.run_once(pivot(table, {"total": {"sum": {"field": "v.p"}}}))
    assert db.value("SELECT total FROM rollup") == 2
    assert statistic(db, "values_malformed") == len(left_out)


def test_a_script_or_value_type_opens_jsonb_arrays_for_a_metric(column):
    ask = column("jsonb", '[{"p": 0.1}, {"p": [0.2, "x"]}]', '{"p": 4}')
    assert ask(sum={"field": "v.p", "script": "_value"}) == {"value": 4.3}
    assert ask(sum={"field": "v.p", "value_type": "double"})["value"] == pytest.approx(4.3)


def test_json_that_jsonb_refuses(column):
    texts = [r"a\u0000", r"\ud83da", r"a\uDE00", r"\ud83d\ude00", r"\\u0000", r"\u00e9"]
    ask = column("json", *(f'{{"s": "{text}"}}' for text in texts))
    assert counts(ask(terms={"field": "v.s"})) == {"a": 3, "😀": 1, r"\u0000": 1, "é": 1}


def test_equal_numbers_are_one_term(column):
    assert counts(column("numeric", "1.5", "1.50")(terms={"script": "doc.v.value"})) == {"1.5": 2}
    assert str(column("float8", "-0", "0")(terms=V)["buckets"][0]["key"]) == "0.0"


@pytest.mark.parametrize(
    ("kind", "value", "source"),
    [
        ("date", "2024-03-01", V),
        ("date", "2024-03-01", V | {"missing": "2020-01-01"}),
        ("date", None, V | {"missing": "2024-03-01"}),
        ("date", "2024-03-01", {"sql": "v + 0"}),
        ("date[]", "{2024-03-01}", V),
    ],
)
@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
def test_a_date_is_the_same_day_in_every_zone(column, kind, value, source, zone):
    ask, source = column(kind, value), source | {"time_zone": zone, "format": "date"}
    assert counts(ask(date_histogram=source | {"calendar_interval": "1d"})) == {"2024-03-01": 1}
    day = {"key": "day", "from": "2024-03-01", "to": "2024-03-02"}
    assert counts(ask(date_range=source | {"ranges": [day]})) == {"day": 1}


def test_a_query_of_an_array_of_dates_ignores_the_zone(column):
    query = {"range": {"v": {"gte": "2024-03-01"} | NEW_YORK}}
    assert column("date[]", "{2024-03-01}", "{2024-02-29}")(filter=query) == {"doc_count": 1}


@pytest.mark.parametrize(
    ("kind", "value", "options"),
    [
        ("bigint", "1709251200000", V | {"value_type": "date"}),
        ("int", "1709251200", V | {"script": "_value * 1000"}),
        ("jsonb", "1709251200", V | {"script": "_value * 1000"}),
        ("int", "1709251200", {"sql": "v + 1", "format": "epoch_second"}),
        ("float8", "1709251200.25", V | {"format": "epoch_second"}),
        ("numeric", "1709251200000", V | {"format": "epoch_millis"}),
        ("bigint[]", "{1709251200,9223372036854775807}", V | {"format": "epoch_second"}),
    ],
)
def test_numbers_as_times(column, kind, value, options):
    (bucket,) = column(kind, value)(date_histogram=options | {"fixed_interval": "1h"})["buckets"]
    assert bucket["key"] == datetime(2024, 3, 1, tzinfo=UTC).timestamp() * 1000


@pytest.mark.parametrize("source", [V, V | {"missing": 0}, {"sql": "v"}])
def test_a_real_on_a_bound(column, source):
    ask = column("real", "0.3", "0.7")  # the first is stored a little high, the second a little low
    for more in ([], [{"from": 1, "to": 2}, {"from": 2}]):
        ranges = [{"from": 0.3, "to": 0.7}, {"from": 0.7, "to": 1}, *more]
        assert [*counts(ask(range=source | {"ranges": ranges})).values()][:2] == [1, 1]
    assert ask(percentile_ranks=source | {"values": [0.3]})["values"] == {"0.3": 50}
    assert len(ask(terms=source | {"exclude": [0.7]})["buckets"]) == 1


def test_intervals_compare_by_their_length(column):
    ask = column("interval", "5 min", "9 days", "10 days 01:00", "-1 day +02:00", None)

    def matching(**query):
        return ask(filter=query)["doc_count"]

    assert matching(range={"v": {"gte": "9 days"}}) == 2
    assert matching(range={"v": {"gt": "90s", "lt": "1h"}}) == 1
    assert matching(range={"v": {"lte": "-21:59:59.5"}}) == 1
    assert matching(terms={"v": ["00:05:00", "241h", "-1 days +02:00:00"]}) == 3
    longest = {"metrics": {"field": "id"}, "sort": {"_script": {"sql": "v * 1", "order": "desc"}}}
    assert ask(top_metrics=longest)["top"][0]["metrics"] == {"id": 3}
    with pytest.raises(Invalid, match="soon"):
        matching(term={"v": "soon"})
    with pytest.raises(Invalid, match=r"intervals; .* extract\(epoch"):
        ask(avg=V)


def test_extended_bounds_stay_inside_hard_bounds(column):
    bounds = {"extended_bounds": {"max": 30}, "hard_bounds": {"max": 20}}
    with pytest.raises(Invalid, match=r"extended_bounds\.max: .* outside"):
        column("int", "1")(histogram=V | {"interval": 10} | bounds)


@pytest.mark.parametrize(("path", "field"), [("V", "v.sku"), ("v", "V.sku")])
def test_nested_takes_a_column_in_any_letter_case(column, path, field):
    skus = {"terms": {"field": field}, "aggs": {"back": {"reverse_nested": {"path": "V"}}}}
    ask = column("jsonb", '[{"sku": "a"}, {"sku": "b"}]')
    assert counts(ask(nested={"path": path}, aggs={"skus": skus})["skus"]) == {"a": 1, "b": 1}


def test_a_lone_buckets_path_is_the_value(column):
    twice = {"bucket_script": {"buckets_path": "_count", "script": "_value * 2"}}
    (bucket,) = column("int", "1", "1")(terms=V, aggs={"twice": twice})["buckets"]
    assert bucket["twice"] == {"value": 4}


def test_a_time_before_the_year_one_says_so_in_a_pivot(db):
    db.run_once(pivot(create(db, "timestamptz", ["0044-03-15Z BC"]), {"days": {"terms": V}}))
    assert db.value("SELECT days FROM rollup") == {"0044-03-15T00:00:00.000Z BC": 1}
