"""Options of bucket aggregations that the recorded answers do not cover."""

import pytest

SUM = {"sum": {"field": "qty"}}


def counts(answer, key="key"):
    return [(bucket[key], bucket["doc_count"]) for bucket in answer["buckets"]]


def values(answer, name):
    return [bucket[name]["value"] for bucket in answer["buckets"]]


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ({"order": {"_term": "ASC"}}, ["Apfel", "Zebra", "Äpfel"]),
        ({"order": {"_key": "asc"}, "collation": "de-x-icu"}, ["Apfel", "Äpfel", "Zebra"]),
        ({"order": {"_count": "asc"}, "shard_size": 1}, ["Apfel", "Äpfel", "Zebra"]),
        ({"include": ".pfel"}, ["Apfel", "Äpfel"]),
        ({"include": "pfel"}, []),
        ({"include": "Zebra|A@", "exclude": '"Zeb"[q-s]a{1,2}'}, ["Apfel"]),
        ({"include": "^Zebra$"}, []),
        ({"include": []}, []),
    ],
)
def test_terms_options(ask, options, keys):
    assert [key for key, _ in counts(ask({"terms": {"field": "product", **options}}))] == keys


def test_partitions_share_out_the_terms(ask):
    parts = [{"partition": number, "num_partitions": 3} for number in range(3)]
    found = [
        pair for part in parts for pair in counts(ask({"terms": {"field": "id", "include": part}}))
    ]
    assert sorted(found) == [(number, 1) for number in range(1, 6)]


def test_labels_stand_beside_their_keys(ask):
    answer = ask({"terms": {"field": "qty", "size": 2, "labels": {1: "one"}}})
    assert [(b["key"], b["label"]) for b in answer["buckets"]] == [(1, "one"), (2, "2")]


def test_json_keys_keep_their_type(ask):
    answer = ask({"terms": {"field": "attrs.v"}})
    assert [(b["key"], b.get("key_as_string"), b["doc_count"]) for b in answer["buckets"]] == [
        (1, None, 2),
        ("1", None, 1),
        (1, "true", 1),
    ]


def test_terms_of_the_whole_table_appear_in_an_empty_range(ask):
    ranges = {"range": {"field": "qty", "ranges": [{"to": 2}, {"from": 100}]}}
    answer = ask(ranges, t={"terms": {"field": "product", "min_doc_count": 0, "size": 2}})
    assert [counts(bucket["t"]) for bucket in answer["buckets"]] == [
        [("Apfel", 1), ("Zebra", 0)],
        [("Apfel", 0), ("Zebra", 0)],
    ]


def test_order_by_a_state_that_python_finishes(ask):
    high = {"percentiles": {"field": "qty", "percents": [99], "approximate": True}}
    answer = ask({"terms": {"field": "product", "size": 2, "order": {"p.99": "desc"}}}, p=high)
    assert counts(answer) == [("Zebra", 2), ("Äpfel", 1)]
    assert answer["buckets"][1]["p"]["values"]["99.0"] == pytest.approx(2, rel=0.01)


def test_metric_with_no_field_sees_only_the_values_in_its_bucket(ask):
    ranges = {"range": {"field": "scores", "ranges": [{"to": 4}]}}
    answer = ask(ranges, own={"sum": {}}, whole={"sum": {"field": "scores"}})
    assert (values(answer, "own"), values(answer, "whole")) == ([6], [15])


def test_field_is_inherited_through_a_filter_and_by_a_bucket(ask):
    inner = {"filter": {"match_all": {}}, "aggs": {"t": {"terms": {}}}}
    answer = ask({"histogram": {"field": "scores", "interval": 5}}, f=inner)
    assert [counts(bucket["f"]["t"]) for bucket in answer["buckets"]] == [
        [(1, 1), (2, 1), (3, 1), (4, 1)],
        [(5, 2), (9, 1)],
    ]


def test_range_names_are_spelled_as_elasticsearch_does(ask):
    ranges = [{"from": 0.0001, "to": "2e7"}, {}, {}]
    answer = ask({"range": {"field": "qty", "ranges": ranges}})
    assert counts(answer) == [("*-*", 4), ("*-*", 4), ("1.0E-4-2.0E7", 4)]


def test_many_ranges_with_gaps_and_empty_ones(ask):
    ranges = [{"from": n, "to": n + (n % 3 > 0) / 2} for n in range(2000)]
    answer = ask({"range": {"field": "qty", "ranges": ranges}}, s=SUM)
    assert [value for value in values(answer, "s") if value] == [1, 2, 14]


def test_date_range_is_relative_to_now_and_leaves_out_infinity(ask):
    ranges = [{"to": "now-10M/M"}, {"from": "now-10M/M"}]
    answer = ask({"date_range": {"field": "ts", "format": "MM-yyy", "ranges": ranges}})
    assert [count for _, count in counts(answer)] == [4, 0]


def test_histogram_of_several_fields_counts_a_row_once_in_a_bucket(ask):
    answer = ask({"histogram": {"fields": ["qty", "scores"], "interval": 5, "missing": -1}})
    assert counts(answer) == [(-5, 1), (0, 3), (5, 2), (10, 1)]


def test_histogram_gives_nan_and_infinity_buckets_but_no_gap(ask):
    answer = ask({"histogram": {"field": "ratio", "interval": 1}}, s={"sum": {}})
    assert counts(answer) == [(1, 1), (2, 0), (3, 1), ("Infinity", 1), ("NaN", 1)]
    assert values(answer, "s")[3:] == ["Infinity", "NaN"]


def test_hard_bounds_and_one_sided_extended_bounds(ask):
    bounds = {"hard_bounds": {"max": 5}, "extended_bounds": {"min": -1}, "format": "0.00"}
    answer = ask({"histogram": {"field": "qty", "interval": 2, **bounds}})
    assert counts(answer, "key_as_string") == [("-2.00", 0), ("0.00", 1), ("2.00", 2)]


@pytest.mark.parametrize(
    "source", [{"field": "day"}, {"field": "wall"}, {"field": "millis", "format": "epoch_millis"}]
)
def test_date_histogram_of_each_kind_of_column(ask, source):
    answer = ask({"date_histogram": {**source, "interval": "year"}})
    assert counts(answer) == [(1672531200000, 1), (1704067200000, 3)]


def test_weeks_can_start_on_sunday(ask):
    options = {
        "field": "ts",
        "interval": "week",
        "offset": "-1d",
        "min_doc_count": 1,
        "format": "EEE d",
    }
    assert counts(ask({"date_histogram": options}), "key_as_string") == [
        ("Sun 26", 1),
        ("Sun 25", 2),
        ("Sun 3", 1),
    ]


@pytest.mark.parametrize(
    "origin",
    [
        {"lat": 52.376, "lon": 4.894},
        "52.3760, 4.894",
        [4.894, 52.376],
        "POINT (4.894 52.376)",
        "u173zqg8",
    ],
)
def test_each_form_of_origin(ask, origin):
    ranges = [{"to": 1}, {"from": 67, "to": 69}, {"from": 110, "to": 112}, {"from": 112}]
    options = {"field": "place", "origin": origin, "unit": "km", "ranges": ranges}
    assert [count for _, count in counts(ask({"geo_distance": options}))] == [1, 1, 1, 0]


@pytest.mark.parametrize("way", ["arc", "plane"])
@pytest.mark.parametrize(
    ("unit", "degree"),
    {
        "m": 111195.08,
        "km": 111.19508,
        "cm": 11119508,
        "mm": 111195080,
        "mi": 69.09342,
        "yd": 121604.42,
        "in": 4377759,
        "ft": 364813.26,
        "nmi": 60.04054,
    }.items(),
)
def test_a_degree_north_in_each_unit(ask, way, unit, degree):
    options = {"field": "place", "origin": [4.894, 52.376], "unit": unit, "distance_type": way}
    answer = ask({"geo_distance": {**options, "ranges": [{}]}}, far={"max": {}})
    assert values(answer, "far") == [pytest.approx(degree, rel=1e-6)]


def test_tiles_within_bounds(ask):
    bounds = {"top_left": "53, 4", "bottom_right": "52, 5"}
    answer = ask({"geotile_grid": {"field": "place", "precision": 10, "bounds": bounds}})
    assert counts(answer) == [("10/525/336", 1)]


def test_nested_in_nested_and_back_to_each_level(ask):
    back = {"lines": {"reverse_nested": {"path": "lines"}}, "sales": {"reverse_nested": {}}}
    weights = {"terms": {"field": "lines.parts.w"}, "aggs": back}
    answer = ask(
        {"nested": {"path": "lines"}}, p={"nested": {"path": "lines.parts"}, "aggs": {"w": weights}}
    )
    assert (answer["doc_count"], answer["p"]["doc_count"]) == (4, 4)
    assert [
        (b["key"], b["doc_count"], b["lines"]["doc_count"], b["sales"]["doc_count"])
        for b in answer["p"]["w"]["buckets"]
    ] == [(1, 3, 2, 1), (2, 1, 1, 1)]


def test_filter_outside_nested_is_not_the_same_filter_inside(search):
    only_b, lines = {"filter": {"term": {"lines.sku": "b"}}}, {"nested": {"path": "lines"}}
    aggs = {"out": only_b | {"aggs": {"x": lines}}, "in": lines | {"aggs": {"x": only_b}}}
    answers = search({"aggs": aggs})["aggregations"]
    assert [answers[name]["x"]["doc_count"] for name in aggs] == [2, 1]


def test_named_filters_as_a_list(ask):
    named = {"big": {"range": {"qty": {"gte": 3}}}}
    answer = ask({"filters": {"filters": named, "keyed": False, "other_bucket": True}})
    assert counts(answer) == [("big", 2), ("_other_", 3)]


def test_ipv4_terms_sort_among_ipv6(ask):
    answer = ask({"terms": {"field": "ip"}})
    assert [key for key, _ in counts(answer)] == ["::1", "10.0.0.1", "10.0.0.200"]


def test_date_bounds_are_rounded_before_the_offset_and_numbers_are_milliseconds(ask):
    bounds = {"min": "2024-01-01 00", "max": 1704153600000}
    options = {"field": "ts", "interval": "day", "offset": "+6h", "format": "yyyy-MM-dd HH"}
    answer = ask({"date_histogram": {**options, "extended_bounds": bounds}}, {"term": {"id": 0}})
    assert counts(answer, "key_as_string") == [("2024-01-01 06", 0), ("2024-01-02 06", 0)]


def test_a_ring_from_zero_has_an_open_start(ask):
    options = {"field": "place", "origin": [4.894, 52.376], "ranges": [{"from": 0, "to": 5}]}
    (bucket,) = ask({"geo_distance": options})["buckets"]
    assert bucket == {"key": "*-5.0", "from": 0, "to": 5, "doc_count": 1}


def test_global_counts_rows_though_the_total_is_not_wanted(search):
    response = search({"track_total_hits": False, "aggs": {"all": {"global": {}}}})
    assert response["aggregations"] == {"all": {"doc_count": 5}}


def test_inherited_values_have_passed_through_the_value_script(ask):
    options = {"field": "scores", "script": "_value - 3", "ranges": [{"from": 0, "to": 3}]}
    answer = ask({"range": options}, least={"min": {}}, doubled={"sum": {"script": "_value * 2"}})
    assert (values(answer, "least"), values(answer, "doubled")) == ([0], [10])


def test_range_over_a_script_of_dates(ask):
    options = {"script": "2030 - doc['ts'].value.year", "ranges": [{"to": 7}, {"from": 7}]}
    assert counts(ask({"range": options})) == [("*-7.0", 3), ("7.0-*", 1)]


def test_date_histogram_of_a_value_script(ask):
    options = {"field": "ts", "script": "_value + 366 * 86400000L", "interval": "year"}
    answer = ask({"date_histogram": {**options, "format": "yyyy"}})
    assert counts(answer, "key_as_string") == [("2024", 1), ("2025", 3)]


def test_histogram_of_the_largest_double(ask):
    options = {"sql": "1.7976931348623157e308::float8", "interval": 0.5}
    assert counts(ask({"histogram": options})) == [(1.7976931348623157e308, 5)]
