"""Queries and fields of every type, on PostgreSQL."""

import operator
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.rows import Rows
from transformd import sql
from transformd.errors import Invalid
from transformd.expressions.fields import Coordinates
from transformd.expressions.queries import Query
from transformd.options import validate
from transformd.time.zones import zone

ODD = 'a"b.{0}%s'
UUID = "00000000-0000-0000-0000-00000000000a"


@pytest.fixture(scope="module")
def rows(new_db):
    with new_db() as db:
        db.run(f"""
            CREATE EXTENSION citext;
            CREATE TYPE mood AS ENUM ('sad', 'glad');
            CREATE DOMAIN amount AS numeric;
            CREATE TABLE t (id int, n int, r real, d amount, k text, c char(4), ci citext, m mood, ms mood[],
                grid int[], tags text[], ip inet, u uuid, b bool, j json, ts timestamptz, local timestamp,
                day date, epoch bigint, {sql.quote(ODD)} text);
            INSERT INTO t VALUES
                (1, 1, 19.99, 0.1, 'a_%', 'x', 'Ab', 'sad', '{{glad}}', '{{{{1,2}},{{3,9}}}}', '{{a,NULL}}',
                 '10.0.0.5/8', '{UUID}', true, '{{"a": [{{"b": 1}}, {{"b": "z"}}], "t": "2024-02-29T10:00Z"}}',
                 '2024-02-29 23:59:59.9995Z', '2024-03-01 00:30', '2024-02-29', 1709164800, 'it''s'),
                (2, 2, 1, 2, 'Éb', 'y', 'ab', 'glad', '{{}}', '{{5}}', '{{}}', '::1', NULL, false,
                 '{{"a": {{"b": null}}, "t": "2024-02-30"}}',
                 'infinity', '2024-03-01 01:30', '2024-03-01', 1709251200, '');
            INSERT INTO t (id) VALUES (3);
            CREATE INDEX ON t (n); CREATE INDEX ON t (r); CREATE INDEX ON t (k); CREATE INDEX ON t (c);
            CREATE INDEX ON t (ci); CREATE INDEX ON t (ip); CREATE INDEX ON t (ts); CREATE INDEX ON t (local);
            CREATE INDEX ON t (day); CREATE INDEX ON t (epoch); CREATE INDEX ON t USING gin (tags);
            SET enable_seqscan = off
        """)
        yield Rows(db, "t", time_zone=zone("Europe/Berlin"), epochs={"epoch": "epoch_second"})


INDEXED = [
    ({"range": {"n": {"gt": 1.5}}}, [2]),
    ({"terms": {"n": [1, 2.5, "2", 10**30], "boost": 1}}, [1, 2]),
    ({"term": {"r": 19.99}}, [1]),
    ({"term": {"k": "Éb"}}, [2]),
    ({"term": {"c": "x"}}, [1]),
    ({"terms": {"ci": ["ab", "q"]}}, [2]),
    ({"term": {"ip": "::ffff:10.0.0.5"}}, [1]),
    ({"term": {"tags": "a"}}, [1]),
    ({"term": {"ts": "2024-02-29"}}, [1]),
    ({"range": {"ts": {"gte": "2024"}}}, [1]),
    ({"range": {"local": {"lte": "2024-02-29"}}}, [1]),
    ({"range": {"day": {"gte": "2024-03-01", "time_zone": "America/New_York"}}}, [2]),
    ({"range": {"epoch": {"gt": 1709164800, "lte": "2024-03-01"}}}, [2]),
]
OTHERS = [
    ({"term": {"n": 1.5}}, []),
    ({"range": {"n": {"from": 1, "to": None, "include_lower": False}}}, [2]),
    ({"range": {"r": {"lte": 19.99, "gt": 1}}}, [1]),
    ({"term": {"d": 0.1}}, [1]),
    ({"terms": {"m": ["sad", "other"]}}, [1]),
    ({"term": {"ms": "glad"}}, [1]),
    ({"range": {"grid": {"gt": 3, "lt": 9}}}, [2]),
    ({"term": {"u": UUID.upper()}}, [1]),
    ({"term": {"b": "false"}}, [2]),
    ({"term": {"ip": "10.0.0.0/24"}}, [1]),
    ({"range": {"ip": {"lt": "0.0.0.0"}}}, [2]),
    ({"range": {"k": {"gt": "z"}}}, [2]),
    ({"prefix": {"k": "a_%"}}, [1]),
    ({"prefix": {"k": "_"}}, []),
    ({"wildcard": {"k": {"value": "?B", "case_insensitive": True}}}, [2]),
    ({"term": {ODD: "it's"}}, [1]),
    ({"terms": {ODD: ["", "'); --", '"{,\\']}}, [2]),
    ({"term": {"j.a.b": "z"}}, [1]),
    ({"range": {"j.a.b": {"lte": 1}}}, [1]),
    ({"range": {"j.t": {"gte": "2024-02-29"}}}, [1]),
    ({"exists": {"field": "j.a"}}, [1]),
    ({"exists": {"field": "j.'\"{0}\\"}}, []),
    ({"exists": {"field": "tags"}}, [1]),
    ({"exists": {"field": "ts"}}, [1]),
    ({"script": {"script": "doc['n'].value % 2 == 0"}}, [2]),
    ({"match_none": {}}, []),
]


@pytest.mark.parametrize(("query", "expected"), INDEXED + OTHERS, ids=str)
def test_matches(rows, query, expected):
    assert rows.matching(query) == expected
    assert rows.matching({"bool": {"must_not": query}}) == sorted({1, 2, 3} - set(expected))
    assert rows.matching(validate(Query, query).written()) == expected


@pytest.mark.parametrize("query", [query for query, _ in INDEXED], ids=str)
def test_an_index_serves(rows, query):
    assert "Index Cond" in str(rows.db.run(f"EXPLAIN SELECT * FROM t WHERE {rows.where(query)}"))


def bools(inner):
    lists = dict.fromkeys(("must", "filter", "should", "must_not"), st.lists(inner, max_size=3))
    body = st.fixed_dictionaries({}, optional={**lists, "minimum_should_match": st.integers(-2, 3)})
    return body.map(lambda body: {"bool": body})


def holds(query, n):
    if "range" in query:
        ((key, bound),) = query["range"]["n"].items()
        return n is not None and {"gt": operator.gt, "lte": operator.le}[key](n, bound)
    body = query["bool"]
    must, should, must_not = (
        [holds(inner, n) for key in keys for inner in body.get(key, [])]
        for keys in (("must", "filter"), ("should",), ("must_not",))
    )
    needed = body.get("minimum_should_match", 0) if must or should or must_not else 0
    needed = len(should) + needed if needed < 0 else needed
    return all(must) and not any(must_not) and sum(should) >= max(needed, bool(should and not must))


LEAVES = [{"range": {"n": {key: bound}}} for key in ("gt", "lte") for bound in (0.5, 1, 2)]


@given(st.recursive(st.sampled_from(LEAVES), bools, max_leaves=8))
def test_bool_and_its_conjuncts(rows, query):
    expected = [number for number, n in ((1, 1), (2, 2), (3, None)) if holds(query, n)]
    assert rows.matching(query) == expected
    conjuncts = [part.written() for part in validate(Query, query).conjuncts()]
    assert rows.matching({"bool": {"filter": conjuncts}}) == expected


def nested(depth):
    return {"bool": {"must_not": nested(depth - 1)}} if depth else {"term": {"n": 1}}


def test_the_deepest_query_runs(rows):
    assert rows.matching(nested(32)) == [1]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"term": {"n": "one"}}, "term.n: the values are numbers"),
        (
            {"bool": {"filter": [{"range": {"ts": {"lt": "soon"}}}]}},
            "filter.0.range.ts.lt: .* not a date",
        ),
        ({"range": {"ts": {"gte": "now-1d"}}}, "source.start"),
        ({"range": {"r": {"gte": "1e999"}}}, "too large"),
        ({"term": {"ip": "10.0.0"}}, "not an IP address"),
        ({"term": {"u": "x"}}, "UUID"),
        ({"term": {"b": 2}}, "true or false"),
        ({"term": {"k": "\0"}}, "term.k: .*NUL"),
        ({"term": {"k": ["a"]}}, "use terms"),
        ({"term": {"k": "a", "n": 1}}, "exactly one field"),
        ({"prefix": {"n": "1"}}, "needs text"),
        ({"script": {"script": "1"}}, "true or false"),
        ({"match": {"k": "a"}}, "write term"),
        ({}, "empty"),
        (nested(33), "32 deep"),
        ({"bool": {"should": [{"match_all": {}}] * 1025}}, "1,024 clauses"),
    ],
)
def test_mistakes_are_located(rows, query, message):
    with pytest.raises(Invalid, match=message):
        rows.matching(query)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"field": "n", "missing": 1.5}, [1, 2, Decimal("1.5")]),
        ({"field": "n", "missing": "7"}, [1, 2, 7]),
        ({"field": "n", "value_type": "string", "missing": "none"}, ["1", "2", "none"]),
        ({"field": "r", "value_type": "long"}, [19, 1, None]),
        ({"field": "b", "missing": False}, [True, False, False]),
        ({"field": "c", "missing": 0}, ["x", "y", "0"]),
        ({"field": "ms", "missing": "none"}, [["glad"], ["none"], ["none"]]),
        ({"field": "j.a.b", "missing": 0}, [[1, "z"], [0], [0]]),
        ({"field": "j.a.b", "value_type": "long"}, [[1], [], []]),
    ],
)
def test_missing_and_value_type(rows, source, expected):
    assert rows.values(**source) == expected


def test_a_missing_time(rows):
    assert [t.year for t in rows.values(field="ts", missing="2000-01-01")] == [2024, 2000, 2000]
    assert str(rows.values(field="day", missing="2000-01-01")[2]) == "2000-01-01"


@pytest.mark.parametrize("field", ["n", "r", "b", "ts", "ip", "u"])
def test_a_missing_value_of_another_type_is_refused(rows, field):
    with pytest.raises(Invalid) as raised:
        rows.values(field=field, missing="N/A")
    assert raised.value.location == ("missing",)


def test_points_from_two_columns(rows):
    points = rows.fields.points(Coordinates(lat="d", lon="n"))
    assert rows.select(points.one) == ["(1,0.1)", "(2,2)", None]
    with pytest.raises(Invalid, match="needs points"):
        rows.fields.points("n")
