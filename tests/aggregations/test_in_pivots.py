"""Buckets as a pivot's columns and keys, and what a pivot refuses."""

import pytest

from tests.support import events
from transformd.errors import Invalid

TERMS = {"terms": {"field": "k"}}


@pytest.fixture(scope="module")
def rows(new_db):
    with new_db() as db:
        db.run(events.TABLE + "; ALTER TABLE ev ADD j jsonb, ADD p point, ADD z text")
        events.add(db, ("10:05", "a|b", 1), ("10:35", "a", 2), ("10:40", "a", 30))
        db.run("""UPDATE ev SET j = (ARRAY['1', '"1"', '1.0'])[id]::jsonb,
                  z = (ARRAY['c', 'b|c', 'c'])[id], p = CASE WHEN id > 1 THEN point(4.9, 52.4) END""")
        yield db


@pytest.fixture
def pivot(rows, request):
    name = f"pivot_{request.session.items.index(request.node)}"

    def run(group=None, **aggs):
        groups = {"g": group or {"date_histogram": {"field": "ts", "calendar_interval": "1d"}}}
        source = {"table": "ev", "retention": "forever"}
        rows.run_once({"id": name, "source": source, "pivot": {"group_by": groups, "aggs": aggs}})
        return rows.dicts(f"SELECT * FROM {name} ORDER BY g")

    return run


def test_inner_buckets_are_jsonb(pivot):
    last = {"last": {"max": {"field": "ts"}}}
    (row,) = pivot(
        bands={"histogram": {"field": "v", "interval": 10}},
        halves={"date_histogram": {"field": "ts", "fixed_interval": "30m", "min_doc_count": 2}},
        top={"terms": {"field": "k", "size": 1, "labels": {"a": "Alpha"}}, "aggs": last},
        same={"terms": {"field": "k"}},
        none={"terms": {"field": "k", "include": "z.*"}},
    )
    assert row["bands"] == {"0.0": 2, "30.0": 1}
    assert row["halves"] == {"2025-01-01T10:30:00.000Z": 2}
    assert row["top"] == {
        "a": {"doc_count": 2, "label": "Alpha", "last": "2025-01-01T10:40:00.000Z"}
    }
    assert (row["same"], row["none"]) == ({"a": 2, "a|b": 1}, {})


def test_keys_that_read_alike_stay_apart(pivot):
    pairs = {"multi_terms": {"terms": [{"field": "k"}, {"field": "z"}]}}
    (row,) = pivot(j={"terms": {"field": "j"}}, pairs=pairs)
    assert row["j"] in ({"1": 2, '"1"': 1}, {"1.0": 2, '"1"': 1})
    assert row["pairs"] == {'["a|b", "c"]': 1, '["a", "b|c"]': 1, "a|c": 1}


def test_a_bucket_may_have_over_50_values(pivot):
    sums = {f"s{number}": {"sum": {"field": "v"}} for number in range(60)}
    (row,) = pivot(t=TERMS | {"aggs": sums})
    assert row["t"]["a"] == {"doc_count": 2, **dict.fromkeys(sums, 32)}


def test_tiles_as_group_by(pivot):
    found = pivot({"geotile_grid": {"field": "p", "precision": 4}})
    assert found == [{"g": "4/8/5", "doc_count": 2}, {"g": None, "doc_count": 1}]


def test_ranges_as_group_by_can_drop_the_rest(pivot):
    ranges = [{"to": 2}, {"key": "few", "from": 2, "to": 5}]
    found = pivot({"range": {"field": "v", "ranges": ranges, "missing_bucket": False}})
    assert {row["g"]: row["doc_count"] for row in found} == {"*-2.0": 1, "few": 1}


def tens(levels):
    ranges = {"range": {"field": "v", "ranges": [{"from": number} for number in range(10)]}}
    return ranges | ({"aggs": {"r": tens(levels - 1)}} if levels > 1 else {})


@pytest.mark.parametrize(
    ("aggregation", "message"),
    [
        ({"global": {}}, "depend on the whole table"),
        ({"terms": {"field": "k", "min_doc_count": 0}}, "all the table's terms"),
        (
            {"histogram": {"field": "v", "interval": 1, "min_doc_count": 0}},
            "only the buckets that have rows",
        ),
        ({"date_histogram": {"field": "ts", "interval": "1h", "format": "HH"}}, "ISO 8601"),
        ({"bucket_sort": {"size": 1}}, "ORDER BY"),
        ({"derivative": {"buckets_path": "_count"}}, "time_shift"),
        ({"cumulative_sum": {"buckets_path": "_count"}}, "OVER"),
        (tens(12), "over 1,000 sets of columns"),
    ],
)
def test_what_makes_no_sense_in_a_pivot(pivot, aggregation, message):
    with pytest.raises(Invalid, match=message):
        pivot(a=aggregation)


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ({"terms": {"field": "k", "size": 3}}, "size: a group_by keeps every group"),
        (
            {"histogram": {"field": "v", "interval": 1, "extended_bounds": {"min": 0}}},
            "fill the gaps",
        ),
        ({"rare_terms": {"field": "k"}}, "bucket_selector"),
        ({"multi_terms": {"terms": [{"field": "k"}, {"field": "v"}]}}, "its own"),
        ({"filter": {"match_all": {}}}, "can't be a group_by"),
    ],
)
def test_what_makes_no_sense_as_a_group(pivot, group, message):
    with pytest.raises(Invalid, match=message):
        pivot(group)
