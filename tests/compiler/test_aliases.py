"""Tables and columns may have the names that our statements use for their own."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import transformd
from tests.support import events
from tests.support.commands import invoke
from tests.support.daemon import write_configs
from transformd.expressions.types import Column
from transformd.search import search_table, search_transform


@cache
def our_names():
    """Each word in the source's strings and keywords that starts with one underscore."""
    names = {"_0", "_1", "_k1", "_k2", "_k1_values"}
    for path in Path(transformd.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            text = node.arg if isinstance(node, ast.keyword) else getattr(node, "value", None)
            names.update(re.findall(r"\b_[a-z]\w*", text) if isinstance(text, str) else ())
    return sorted(names)


def aggregations(value):
    """Each puts `value`, an option that gives a number, in the scope of other names of ours."""
    total = {"sum": {"sum": value}}
    return total | {
        "tags": {"terms": {"field": "tags"}, "aggs": total},
        "each": {"weighted_avg": {"value": {"field": "scores"}, "weight": value}},
        "rest": {"max": value | {"script": "_value % 2.5"}},
        "items": {
            "nested": {"path": "items"},
            "aggs": {"back": {"reverse_nested": {}, "aggs": total}},
        },
    }


def create(db, table, columns):
    extra = "".join(f', "{name}" int DEFAULT 0' for name in columns)
    db.run(f"""
        CREATE TABLE "{table}" (
            ts timestamptz, k text, v int, tags text[] DEFAULT '{{x,y}}', scores int[] DEFAULT '{{4}}',
            items jsonb DEFAULT '[{{}}, {{}}]' {extra});
        CREATE INDEX ON "{table}" (ts);
        INSERT INTO "{table}" (ts, k, v) VALUES
            ('2025-01-01 10:00Z', 'a', 1), ('2025-01-01 10:00Z', 'gone', 2), ('2025-01-01 12:00Z', NULL, 2)
    """)


def check_every_way(db, folder, table, config, aggs):
    """The first build, a merge, a rebuild, a removal, the commands and both searches."""
    write_configs(folder, {"rollup": config})
    for command in ("plan", "preview"):
        invoke(command, folder, "--database", db.url).ok()
    db.run_once(config)
    db.run(f"""
        INSERT INTO "{table}" (ts, k, v) VALUES ('2025-01-01 10:30Z', 'a', 4), ('2025-01-01 13:00Z', 'a', 8);
        DELETE FROM "{table}" WHERE v = 2
    """)
    db.run_once(config)
    for command in (["verify", "rollup"], ["status"], ["erase", "rollup", "--key", "k=b"]):
        invoke(*command, "--database", db.url).ok()
    shown = db.run(
        f'SELECT sum, tags, items_back_sum FROM "{config["dest"]["table"]}" ORDER BY hour'
    )
    assert [(total, tags["x"]["sum"], back) for total, tags, back in shown] == [
        (5,) * 3,
        (8,) * 3,
    ]
    body = {
        "aggs": {"d": {"date_histogram": {"field": "ts", "calendar_interval": "1d"}, "aggs": aggs}}
    }
    answer = search_table(db.databases.default, table, body)["aggregations"]
    assert answer["d"]["buckets"][0]["sum"] == {"value": 13}
    assert search_transform(db.databases, "rollup", body)["aggregations"] == answer


@pytest.mark.parametrize(
    ("capture", "table", "dest"),
    [
        ("triggers", "_seek", "_gone"),
        ("poll", "_k2", "_ranges"),
        ("triggers", "excluded", "_dest"),
        pytest.param("triggers", "new", "excluded", marks=pytest.mark.wide),
    ],
)
def test_tables(db, tmp_path, capture, table, dest):
    create(db, table, [])
    aggs = aggregations({"field": "v"})
    source = {"table": table, "where": f'"{table}".v > 0'}
    config = events.hourly(
        capture, source=source, dest={"table": dest}, pivot={"aggregations": aggs}
    )
    check_every_way(db, tmp_path, table, config, aggs)


@pytest.mark.parametrize("are_renamed", [False, True])
@pytest.mark.wide(after=1)
def test_columns(db, tmp_path, are_renamed):
    """Apart, since SQL that names one renamed column has all of them in a scope of its own."""
    names = [n for n in our_names() if (Column(n, "", "").alias != n) == are_renamed]
    create(db, "ev", names)
    aggs = aggregations({"sql": " + ".join(["v", *names])})
    columns = {name: {"filter": {"exists": {"field": name}}} for name in names}
    columns |= {name: {"max": {"field": "v"}} for name in ("bucket", "id", "n", "c0", "k1")}
    config = events.hourly(
        "triggers", dest={"table": "rollup"}, pivot={"aggregations": aggs | columns}
    )
    check_every_way(db, tmp_path, "ev", config, aggs)
