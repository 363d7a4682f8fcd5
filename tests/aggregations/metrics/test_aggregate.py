"""`aggregate`, and the `sql` of a `bucket_script` or `bucket_selector`."""

import pytest

from tests.support import selects
from tests.support.rollups import is_exact
from transformd.errors import Invalid


def pivot(aggregations, **more):
    group_by = {"k": {"terms": {"field": "k"}}}
    parts = {"group_by": group_by, "aggregations": aggregations}
    return {"source": {"table": "t"}, "sync": {"capture": "triggers"}, "pivot": parts} | more


def script(text, kind="bucket_script"):
    return {kind: {"sql": text}}


@pytest.fixture
def db(db):
    db.run(selects.TABLE)
    selects.add_rows(db, 100)
    return db


def test_results_have_the_values_and_types_that_sql_gives(db):
    mode = script("mode() WITHIN GROUP (ORDER BY mood)", "aggregate")
    config = pivot({
        "usual": mode,
        "mean": script("round(avg(t.price), 1) -- merges", "aggregate"),
        "some": {"filter": {"term": {"flag": True}}, "aggs": {"usual": mode}},
        "label": script("each || ' {each}' || some_usual"),
        "each": script("round(revenue / doc_count, 2)"),
        "revenue": {"sum": {"field": "price"}},
        "enough": script("doc_count > 2", "bucket_selector"),
    })  # fmt: skip
    query = """
        SELECT k, count(*) AS doc_count, mode() WITHIN GROUP (ORDER BY mood) AS usual,
               round(avg(price), 1) AS mean, count(*) FILTER (WHERE flag) AS some_doc_count,
               mode() WITHIN GROUP (ORDER BY mood) FILTER (WHERE flag) AS some_usual,
               round(sum(price) / count(*), 2) || ' {each}'
                   || mode() WITHIN GROUP (ORDER BY mood) FILTER (WHERE flag) AS label,
               round(sum(price) / count(*), 2) AS each, sum(price) AS revenue
        FROM t GROUP BY k HAVING count(*) > 2
    """
    db.run_once(config)
    selects.assert_equal(db, query)
    selects.churn(db, 0.1)
    db.run("DELETE FROM t WHERE k = 'B'")
    db.run_once(config)
    selects.assert_equal(db, query)
    assert is_exact(db)


def test_a_child_inherits_them_and_adds_its_own(db):
    entries = {"mean": script("avg(n)", "aggregate"), "twice": script("mean * 2")}
    parent = pivot(entries)
    parent["pivot"]["group_by"]["flag"] = {"terms": {"field": "flag"}}
    child = {"id": "child", "source": {"transform": "rollup"}}
    child["pivot"] = pivot(entries | {"big": script("doc_count > 20")})["pivot"]
    grandchild = {
        "id": "last",
        "source": {"transform": "child"},
        "pivot": pivot("inherit")["pivot"],
    }
    for config in (parent, child, grandchild):
        db.run_once(config)
    query = """SELECT k, count(*) AS doc_count, avg(n) AS mean, avg(n) * 2 AS twice,
               count(*) > 20 AS big FROM t GROUP BY k"""
    selects.assert_equal(db, query, "last")


def test_mistakes_are_refused_with_their_place(db):
    for entry, message in [
        (
            script("n + 1", "aggregate"),
            r"a\.aggregate\.sql: line 1, column 1: this has no aggregate",
        ),
        (script("max(n) + nn", "aggregate"), 'column 10: there is no column "nn"'),
        (script("max(n) + n", "aggregate"), '"n" differs among the rows'),
        (script("max(n); DROP TABLE t", "aggregate"), "one SQL expression"),
        (script("max(n) FROM t", "aggregate"), "one SQL expression"),
        (script("max(ts) - now()", "aggregate"), r"now\(\) changes"),
        (script("nope + 1"), r'a\.bucket_script\.sql: .*"nope" does not exist'),
        (script("now()"), "can't depend on now"),
        (script("(SELECT count(*) FROM t)"), "only its siblings"),
        (script("doc_count", "bucket_selector"), "gives bigint"),
        ({"bucket_script": {"sql": "1", "script": "1"}}, "takes no option"),
    ]:
        with pytest.raises(Invalid, match=message):
            db.run_once(pivot({"a": entry}))
