"""The response's frame, limits, refusals, and what a search costs."""

import json
import subprocess
import sys

import psycopg
import pytest

from transformd.errors import Invalid, TransformdError
from transformd.search import search_table
from transformd.store.connections import Session

TERMS = {"terms": {"field": "product"}}


def test_response_has_the_frame_of_elasticsearch(search):
    aggs = {"s": {"sum": {"field": "price"}, "meta": {"colour": "red"}}}
    response = search({"size": 0, "query": {"term": {"product": "Zebra"}}, "aggs": aggs})
    assert isinstance(response.pop("took"), int)
    assert response == {
        "timed_out": False,
        "_shards": {"total": 1, "successful": 1, "skipped": 0, "failed": 0},
        "hits": {"total": {"value": 2, "relation": "eq"}, "max_score": None, "hits": []},
        "aggregations": {"s": {"value": 30.3, "meta": {"colour": "red"}}},
    }


def test_track_total_hits(search):
    assert search({"track_total_hits": 3})["hits"]["total"] == {"value": 3, "relation": "gte"}
    assert "total" not in search({"track_total_hits": False})["hits"]


def nest(levels, aggregation=TERMS):
    return {"a": aggregation | ({"aggs": nest(levels - 1, aggregation)} if levels > 1 else {})}


def test_32_levels_work_and_33_are_refused(search):
    answer = search({"aggs": nest(32)})["aggregations"]
    for _ in range(32):
        answer = answer["a"]["buckets"][0]
    assert answer == {"key": "Zebra", "doc_count": 2}
    with pytest.raises(Invalid, match="over 32 levels"):
        search({"aggs": nest(33)})


def test_65536_buckets_are_the_most(ask):
    def up_to(last):
        bounds = {"min": 1, "max": last}
        return ask({"histogram": {"field": "qty", "interval": 1, "extended_bounds": bounds}})

    assert len(up_to(65_536)["buckets"]) == 65_536
    with pytest.raises(Invalid, match="over 65,536 buckets"):
        up_to(65_537)


@pytest.mark.parametrize(
    "aggregation",
    [
        {"histogram": {"field": "qty", "interval": 1e-300}},
        {"date_histogram": {"field": "ts", "fixed_interval": "1ms"}},
        {"terms": {"sql": "ARRAY(SELECT generate_series(1, 70000) WHERE id = 1)", "size": 10**6}},
    ],
)
def test_too_many_buckets_are_refused_before_they_are_made(ask, aggregation):
    with pytest.raises(Invalid, match="over 65,536 buckets"):
        ask(aggregation)


@pytest.mark.parametrize(
    ("aggregation", "message"),
    [
        ({"count": {"field": "qty"}}, 'write "value_count"'),
        ({"metric_selector": {}}, 'write "top_metrics"'),
        ({"histogram": {"field": "qty", "compute_empty_buckets": True}}, "min_doc_count: 0"),
        ({"date_histogram": {"field": "ts", "pre_offset": "-1d"}}, 'write "offset"'),
        ({"date_histogram": {"field": "ts", "interval": "1.5M"}}, "whole number of months"),
        ({"terms": {"field": "product", "from": 5}}, "bucket_sort"),
        ({"terms": {"field": "prodcut"}}, 'aggs.a.terms.field: .* did you mean "product"'),
        ({"terms": {"field": "place"}}, "geotile_grid"),
        ({"terms": {"field": "qty", "missing_bucket": True}}, '"missing"'),
        ({"terms": {"field": "qty", "include": "1.*"}}, "a pattern needs text"),
        ({"terms": {"field": "product", "include": "(a"}}, "not a regular expression"),
        ({"terms": {"field": "product", "include": "a~b"}}, "not taken as an operator"),
        ({"terms": {"field": "product", "collation": 'k"{lingon}'}}, "CREATE COLLATION"),
        (
            {"terms": {"field": "qty", "order": {"nope": "asc"}}},
            'order: there is no aggregation "nope"',
        ),
        (
            {"terms": {"field": "qty", "order": {"s": "asc"}}, "aggs": {"s": {"stats": {}}}},
            "s.count, s.min",
        ),
        (
            {"terms": {"field": "qty", "order": {"t": "asc"}}, "aggs": {"t": TERMS}},
            "several buckets",
        ),
        (TERMS | {"aggs": {"g": {"global": {}}}}, "aggs.a.aggs.g.global: .* top level"),
        (TERMS | {"aggs": {"key": TERMS}}, "use another name"),
        ({"sum": {}}, "say which values"),
        ({"range": {"field": "ts", "ranges": [{}]}}, "date_range"),
        ({"range": {"field": "qty", "ranges": [{"to": "ten"}]}}, "ranges.0.to: "),
        ({"range": {"field": "qty", "keyed": True, "ranges": [{}, {}]}}, "two buckets are called"),
        ({"ip_range": {"field": "qty", "ranges": [{}]}}, "needs IP addresses"),
        ({"ip_range": {"field": "ip", "ranges": [{"mask": "10.0.0.0/33"}]}}, "not an IP address"),
        ({"geo_distance": {"field": "place", "origin": "100, 4", "ranges": [{}]}}, "not on Earth"),
        ({"geo_distance": {"field": "place", "origin": [], "ranges": [{}]}}, "not a point"),
        ({"nested": {"path": "qty"}}, "jsonb array"),
        ({"reverse_nested": {}}, "inside one"),
        ({"time_shift": {"field": "ts", "shift": "-1y"}}, "nothing to shift"),
    ],
)
def test_mistakes_name_their_cure(ask, aggregation, message):
    with pytest.raises(Invalid, match=message):
        ask(aggregation)


def test_sql_is_refused_unless_trusted(search):
    with pytest.raises(Invalid, match="only from files"):
        search({"aggs": {"s": {"sum": {"sql": "no such SQL"}}}}, trusted=False)


def test_search_cannot_write(db):
    db.run("CREATE SEQUENCE s; CREATE TABLE t AS SELECT 1 AS v")
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
        search_table(db.databases.default, "t", {"aggs": {"s": {"sum": {"sql": "nextval('s')"}}}})


def test_time_limit(search):
    slow = {"value_count": {"sql": "pg_sleep(id * 60)::text"}}
    with pytest.raises(TransformdError, match=r"took over 0\.3s"):
        search({"timeout": "300ms", "aggs": {"s": slow}})


@pytest.fixture
def statements(monkeypatch):
    sent, run = [], Session.run

    def noting(session, statement, parameters=None):
        sent.append(statement.text)
        return run(session, statement, parameters)

    monkeypatch.setattr(Session, "run", noting)
    return sent


def test_one_statement_and_one_scan_serve_buckets_in_buckets(ask, statements):
    inner = TERMS | {"aggs": {"s": {"avg": {"field": "price"}}}}
    answer = ask(
        {"date_histogram": {"field": "ts", "interval": "day"}}, t=inner, s={"sum": {"field": "qty"}}
    )
    assert len(answer["buckets"]) == 369
    assert sum(text.count('FROM "public"."sales"') for text in statements) == 1


def test_lone_filter_becomes_a_condition_of_the_scan(search, statements):
    aggs = {"f": {"filter": {"term": {"id": 2}}, "aggs": {"s": {"sum": {"field": "qty"}}}}}
    answer = search({"track_total_hits": False, "aggs": aggs})["aggregations"]
    assert answer == {"f": {"doc_count": 1, "s": {"value": 2}}}
    assert "FILTER" not in statements[-1]


def test_scripted_metric_is_read_from_beside_the_body(search, tmp_path):
    (tmp_path / "code.py").write_text(
        "def add(state, batch):\n    state['n'] = state.get('n', 0) + len(batch['qty'])\n"
    )
    metric = {"scripted_metric": {"fields": ["qty"], "map_script": "code.py:add"}}
    body = {"aggs": {"t": TERMS | {"aggs": {"m": metric}}}}
    top = search(body, base=tmp_path)["aggregations"]["t"]["buckets"][0]
    assert top["m"] == {"value": [{"n": 2}]}
    with pytest.raises(Invalid):
        search(body, base=tmp_path, trusted=False)


def command(shop, *arguments, text=""):
    line = [sys.executable, "-m", "transformd", "search", "--database", shop.url, *arguments]
    return subprocess.run(line, input=text, capture_output=True, text=True, check=False)


def test_command_reads_standard_input(shop):
    done = command(shop, "--table", "sales", text=json.dumps({"aggs": {"t": TERMS}}, indent="\t"))
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["aggregations"]["t"]["buckets"][0]["key"] == "Zebra"


def test_command_points_at_the_line_of_a_mistake(shop, tmp_path):
    (tmp_path / "body.yaml").write_text("aggs:\n  t:\n    terms:\n      field: nope\n")
    done = command(shop, "--table", "sales", str(tmp_path / "body.yaml"))
    assert done.returncode == 2
    assert "body.yaml:4: aggs.t.terms.field: " in done.stderr
