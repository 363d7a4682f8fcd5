import json
from pathlib import Path

import pytest

from tests.support.configs import load
from tests.support.events import TABLE

EXPORTED = {
    "id": "sales-by-day",
    "authorization": {"roles": ["superuser"]},
    "version": "10.0.0",
    "create_time": 1700000000000,
    "source": {"index": ["sales-*"], "query": {"term": {"shop.keyword": "shop 1"}}},
    "dest": {"index": "sales.daily", "pipeline": "stamp"},
    "sync": {"time": {"field": "at"}},
    "pivot": {
        "group_by": {
            "day": {"date_histogram": {"field": "at", "calendar_interval": "1d"}},
            "note": {"terms": {"field": "note.keyword"}},
        },
        "aggs": {
            "price.sum": {"sum": {"field": "price"}},
            "route": {"geo_line": {"point": {"field": "place"}}},
        },
    },
    "settings": {"docs_per_second": 100},
}


def test_an_elasticsearch_transform_keeps_its_numbers(db, cli, daily):
    db.run("UPDATE sales SET note = 'true' WHERE id <= 6")
    Path("export.json").write_text(json.dumps({"count": 1, "transforms": [EXPORTED]}, indent=2))
    result = cli("init", "--from-elasticsearch", "export.json").ok()
    for left_out in ("sales-*", "dest.pipeline", "settings.docs_per_second", '"route"'):
        assert left_out in result.err
        assert left_out in result.out
    Path("new.yaml").write_text(result.out)
    (file,) = load([Path("new.yaml")])
    assert (file.config.frequency, file.config.settings.align_checkpoints) == ("1m", True)
    cli("run", "new.yaml", "--once").ok()
    assert db.run('SELECT note, "price.sum" FROM sales_daily ORDER BY day') == [
        ("true", 1.5),
        ("true", 4.5),
    ]


def test_a_request_from_the_console_and_a_query_that_cannot_be_kept(cli):
    source = {"index": "sales", "query": {"query_string": {"query": "shop:1"}}}
    body = {"source": source, "pivot": {"group_by": {"shop": {"terms": {"field": "shop"}}}}}
    Path("console.txt").write_text(f"PUT _transform/by_shop\n{json.dumps(body)}")
    result = cli("init", "--from-elasticsearch", "console.txt").ok()
    assert result.err.startswith("by_shop: not carried over: source.query.query_string")
    Path("new.yaml").write_text(result.out)
    assert "query_string" in cli("plan", "new.yaml").err


CONSOLE = '''\
DELETE _transform/dear
PUT sales-dear
{"settings": {"number_of_shards": 1}}

PUT _transform/dear?defer_validation=true  // as Kibana's wizard writes it
{
\t"description": "see https://example.com/*", /* a comment,
\t   of two lines */
\t"source": {"index": "sales", "query": {"bool": {"filter": [
\t\t{"match_phrase": {"shop.keyword": "shop 1"}}, {"match": {"id": {"query": 2}}}
\t]}}},
\t"pivot": {
\t\t"group_by": {"band": {"histogram": {"field": "price", "interval": "100"}}},
\t\t"aggs": {
\t\t\t"twice": {"sum": {"script": """
\t\t\t\tdoc["price"].value * 2
\t\t\t"""}},
\t\t\t"more": {"bucket_script": {"buckets_path": {"a": "half"}, "script": "params.a + 1"}},
\t\t\t"half": {"bucket_script": {"buckets_path": {"a": "a.b.value"}, "script": "params.a / 2"}},
\t\t\t"a.b": {"scripted_metric": {"map_script": "state.n += 1"}}
\t\t}
\t},
\t"settings": {"align_checkpoints": null}, "_meta": {"managed": true}
}
POST _transform/dear/_start

POST _transform/_preview
{"source": {"index": "sales"}, "latest": {"unique_key": ["shop.keyword"], "sort": "at"}}
'''


def test_a_copy_of_the_console(db, cli, daily):
    Path("console.txt").write_text(CONSOLE)
    result = cli("init", "--from-elasticsearch", "console.txt").ok()
    assert [line.split('"')[1] for line in result.err.splitlines()] == ["a.b", "half", "more"]
    assert "https://example.com/*" in result.out
    Path("new.yaml").write_text(result.out)
    cli("run", "new.yaml", "--once").ok()
    assert db.run("SELECT * FROM dear") == [(0, 1, 3)]
    assert db.value("SELECT count(*) FROM console") == 3

    Path("console.txt").write_text(CONSOLE.replace('"sort": "at"', '"sort": "at'))
    assert cli("init", "--from-elasticsearch", "console.txt").err.startswith("console.txt:28: ")


@pytest.mark.parametrize("text", ["", "[]", "7", '{"transforms": 1}', '{"source": {"index": []}}'])
def test_other_files_are_refused(cli, text):
    Path("export.json").write_text(text)
    result = cli("init", "--from-elasticsearch", "export.json")
    assert result.status == 2
    assert "GET _transform" in result.err


@pytest.fixture
def converted(db, cli):
    """Converts and runs a transform of `ev`, which has a row for each of the last 20 days."""
    db.run(TABLE)
    db.run("""
        INSERT INTO ev (ts, k, v) SELECT now() - (n + 0.5) * interval '24 hours', 'k' || n / 5, n
        FROM generate_series(0, 19) n
    """)

    def convert(body, *, runs=True, request="PUT _transform/out"):
        Path("export.txt").write_text(f"{request}\n{json.dumps(body)}")
        result = cli("init", "--from-elasticsearch", "export.txt").ok()
        Path("new.yaml").write_text(result.out)
        assert cli("run", "new.yaml", "--once").status == (0 if runs else 2), result.out
        return result

    return convert


def continuous(kind, query=None, runtime=None, **more):
    source = {"index": "ev", "query": query, "runtime_mappings": runtime}
    return {"source": source, "sync": {"time": {"field": "ts"}}, **kind, **more}


def pivot(groups, **metrics):
    return {"pivot": {"group_by": groups, "aggs": metrics}}


BY_KEY = {"k": {"terms": {"field": "k"}}}
BY_HOUR = {"hour": {"date_histogram": {"field": "ts", "calendar_interval": "1h"}}}
LATEST = {"latest": {"unique_key": ["k"], "sort": "ts"}}
WEEK = {"range": {"ts": {"gte": "now-7d"}}}
FIRST_OR_SECOND = [{"term": {"v": 1}}, {"term": {"v": 2}}]


@pytest.mark.parametrize(
    ("body", "count", "word"),
    [
        (continuous(pivot(BY_HOUR), {"range": {"ts": {"gt": "now-7d/h", "lte": "now"}}}), 7, "start:"),
        (continuous(pivot(BY_HOUR), {"bool": {"filter": WEEK, "should": FIRST_OR_SECOND}}), 7, "start:"),
        (continuous(pivot(BY_KEY, last={"max": {"field": "ts"}}), WEEK), 2, "start:"),
        (continuous(LATEST, WEEK, sync={"time": {"field": "ingested"}}), 2, "gte:"),
        (continuous(LATEST, WEEK, retention_policy={"time": {"field": "ts", "max_age": "3d"}}), 1, "left out"),
    ],
)  # fmt: skip
def test_a_range_from_now_that_only_says_where_to_begin(db, converted, body, count, word):
    db.run("ALTER TABLE ev ADD ingested timestamptz DEFAULT now() - interval '1 hour'")
    result = converted(body)
    assert (result.err, word in result.out) == ("", True)
    assert db.value("SELECT count(*) FROM out") == count


def test_a_sliding_total_is_not_taken_for_a_fixed_one(converted):
    body = continuous(pivot(BY_KEY, total={"sum": {"field": "v"}}), WEEK)
    assert "add a date_histogram" in converted(body, runs=False).err


def test_names_that_only_an_index_can_take(db, converted):
    counts = pivot(BY_KEY, doc_count={"value_count": {"field": "v"}})
    body = continuous(counts, retention_policy={"time": {"field": "ts", "max_age": "1d"}})
    assert len(converted(body).err.splitlines()) == 2
    assert db.run("SELECT doc_count, doc_count_2 FROM out") == [(5, 5)] * 4


RUNTIME = {
    "half": {"type": "double", "script": "emit(doc['twice'].value / 4)"},
    "twice": {
        "type": "long",
        "script": {"source": "emit(doc['v'].value * params.n);", "params": {"n": 2}},
    },
    "size": {
        "type": "keyword",
        "script": """// by v (or not)
            if (doc['v'].empty) { return; }
            if (doc['v'].value < 4) emit('small :)'); else if (doc['v'].value < 8) { emit("big") }""",
    },
    "later": {"type": "date", "script": "emit(doc['ts'].value.toEpochMilli() + 1000)"},
    "v": {"type": "long"},
    "k": {"type": "keyword", "script": "emit('a'); emit('b')"},
}


def test_runtime_fields_are_written_out_where_they_are_used(db, converted):
    query = {
        "bool": {"filter": [{"range": {"twice": {"gte": "2"}}}, {"exists": {"field": "size"}}]}
    }
    metrics = {
        "halves": {"sum": {"field": "half"}},
        "n": {"filter": {"match": {"size": "big"}}},
        "last": {"max": {"field": "later"}},
        "kinds": {"cardinality": {"field": "k"}},
    }
    result = converted(
        continuous(pivot({"size": {"terms": {"field": "size"}}}, **metrics), query, RUNTIME)
    )
    assert [line.split('"')[1] for line in result.err.splitlines()] == ["kinds"]
    assert db.run("SELECT size, doc_count, halves, n FROM out ORDER BY 1") == [
        ("big", 4, 10, 4),
        ("small :)", 3, 2, 0),
    ]
    assert db.value("SELECT max(last) - interval '1 s' FROM out") == db.value(
        "SELECT date_trunc('milliseconds', ts) FROM ev WHERE v = 1"
    )


def test_a_runtime_field_that_is_left_is_not_mistaken_for_the_column(converted):
    result = converted(continuous(pivot(BY_KEY), runtime=RUNTIME), runs=False)
    assert 'the runtime field "k"' in result.err


@pytest.mark.parametrize(
    ("groups", "match", "note"),
    [
        (BY_KEY, {"k": {"query": "k1", "operator": "and"}}, ""),
        (BY_HOUR, {"k": "k1"}, "taken to be a keyword"),
        ({"k": {"terms": {"field": "k.keyword"}}}, {"k": "k1"}, "mend this"),
        (BY_HOUR, {"k": "k1 k2"}, "mend this"),
        (BY_KEY, {"k": {"query": "k1", "fuzziness": 1}}, "mend this"),
    ],
)
def test_a_match_is_a_term_only_of_a_keyword(db, converted, groups, match, note):
    tiers = {"terms": {"_tier": ["data_frozen"]}}
    body = continuous(pivot(groups), {"bool": {"must": {"match": match}, "must_not": tiers}})
    _, *notes = converted(body, runs=note != "mend this").err.splitlines()
    assert [note in line for line in notes] == ([True] if note else [])
    if note != "mend this":
        assert db.value("SELECT sum(doc_count) FROM out") == 5


def test_an_opensearch_transform_keeps_missing_keys_and_follows_every_change(db, cli, converted):
    db.run("UPDATE ev SET k = NULL WHERE v >= 5")
    year = {"source_field": "ts", "fixed_interval": "36500d", "timezone": "UTC", "format": None}
    transform = {
        "schedule": {"interval": {"start_time": 1, "period": 5, "unit": "Minutes"}},
        "source_index": "ev",
        "target_index": "totals",
        "data_selection_query": {"match_all": {"boost": 1.0}},
        "page_size": 10,
        "continuous": True,
        "groups": [
            {"terms": {"source_field": "k", "target_field": "kind"}},
            {"date_histogram": year},
        ],
        "aggregations": {"total": {"sum": {"field": "v"}}},
    }
    listed = {"total_transforms": 1, "transforms": [{"_id": "os", "transform": transform}]}
    assert converted(listed, request="GET _plugins/_transform").err == ""
    (file,) = load([Path("new.yaml")])
    assert (file.config.id, file.config.frequency, file.config.uses_triggers) == ("os", "5m", True)
    assert db.run("SELECT kind, total FROM totals ORDER BY 1") == [("k0", 10), (None, 180)]


@pytest.mark.parametrize(
    "text",
    [
        'PUT _rollup/job/a\n{"index_pattern": "a", "rollup_index": "b"}',
        '{"jobs": [{"config": {}}]}',
        'PUT _plugins/_rollup/jobs/a\n{"rollup": {"source_index": "a"}}',
    ],
)
def test_a_rollup_job_is_called_one(cli, text):
    Path("export.txt").write_text(text)
    assert "this is a rollup job" in cli("init", "--from-elasticsearch", "export.txt").err
