import os
import re
from collections import Counter
from textwrap import dedent

import pytest

from tests.aggregations.metrics import pivots
from tests.aggregations.metrics.pivots import insert, only_row, pivot, present
from transformd.aggregations.python.scripting import states
from transformd.compiler import round_trips
from transformd.config.models import TransformConfig
from transformd.engine.commands import operations
from transformd.engine.commands.verify import verify
from transformd.engine.transform import Transform
from transformd.errors import TransformdError
from transformd.options import validate

TALLY = """
    from collections import Counter
    import numpy as np

    def start(state):
        return {"names": Counter(), "total": 0}

    def add(state, doc, params):
        state["names"].update(name for name in doc["name"] if name is not None)
        state["total"] += np.nansum(doc["v"]) * params["times"]

    def pack(state):
        return [state["names"], state["total"]]

    def merge(states):
        return {
            "names": sum((Counter(names) for names, _ in states), Counter()),
            "total": sum(total for _, total in states),
        }
"""
STEPS = {
    "init_script": "s.py:start",
    "map_script": "s.py:add",
    "combine_script": "s.py:pack",
    "reduce_script": "s.py:merge",
    "params": {"times": 2},
    "fields": ["name", "v"],
}
SIZES = "def add(state, doc):\n    state['facet'].append(len(doc['v']))"
FACET = {"map_script": "s.py:add", "params": {"facet": []}, "fields": ["v"]}


@pytest.fixture
def scripted(tmp_path):
    """Writes s.py, and gives a config that was read beside it."""

    def config(text, options, capture="triggers", **changes):
        (tmp_path / "s.py").write_text(dedent(text).lstrip())
        data = pivot({"s": {"scripted_metric": options}}, capture) | changes
        return validate(TransformConfig, {"id": "rollup", **data}, base=tmp_path).written()

    return config


def test_scripts_follow_random_changes(db, setup, scripted):
    capture, dest = setup
    for shown, rows in pivots.cells(db, dest, scripted(TALLY, STEPS, capture)):
        names, total = Counter(present(rows, "name")), 2 * sum(present(rows, "v"))
        assert shown["s"] == {"names": names, "total": total}


def test_by_default_each_lot_of_rows_adds_its_facet_until_there_are_too_many(
    ev, scripted, monkeypatch
):
    monkeypatch.setattr(states, "MOST_MERGES", 3)
    transform = ev.transform(scripted(SIZES, FACET))
    for size, facets in [(5, [[5]]), (1, [[1], [5]]), (2, [[1], [2], [5]]), (1, [[9]])]:
        insert(ev, v=range(size))
        transform.catch_up()
        assert sorted(only_row(ev)["s"]) == facets
        assert verify(transform).differing == []


def test_a_large_group_comes_in_portions_and_batches(ev, scripted, monkeypatch):
    monkeypatch.setattr(round_trips, "PORTION_BYTES", 2**16)
    ev.run("INSERT INTO ev (v) SELECT generate_series(1, 150000)")
    # Four pauses make the scan long enough to be cut, however fast the machine.
    ev.run("""CREATE VIEW slow AS SELECT * FROM ev
              WHERE CASE WHEN v % 30000 = 0 AND v < 150000 THEN pg_sleep(0.06) IS NOT NULL ELSE true END""")
    ev.run_once(scripted(SIZES, FACET, "poll", source={"table": "slow", "retention": "forever"}))
    facets = only_row(ev)["s"]
    assert sum(map(sum, facets)) == 150_000
    assert max(map(sum, facets)) < 40_000


def test_fields_arrive_as_arrays(ev, scripted):
    text = "def add(state, doc):\n    return {n: [a.dtype.name, a[doc['id'].argsort()]] for n, a in doc.items()}"
    ev.run("ALTER TABLE ev ADD ok bool, ADD doc jsonb")
    one = {"v": 1, "f": 0.5, "d": "2.5", "name": "é", "scores": [1, 2], "ok": True}
    one |= {"seen": "1969-01-01 00:00:00.25Z", "doc": '{"a": [1]}'}
    insert(ev, **{name: [value, None] for name, value in one.items()})
    ev.run_once(scripted(text, {"map_script": "s.py:add"}))
    (found,) = only_row(ev)["s"]
    assert {name: found[name] for name in ("id", *one)} == {
        "id": ["int64", [1, 2]],
        "v": ["float64", [1, "NaN"]],
        "f": ["float64", [0.5, "NaN"]],
        "d": ["float64", [2.5, "NaN"]],
        "name": ["object", ["é", None]],
        "scores": ["object", [[1, 2], []]],
        "ok": ["object", [True, None]],
        "seen": ["datetime64[us]", ["1969-01-01T00:00:00.250000", None]],
        "doc": ["object", [{"a": [1]}, None]],
    }


def test_only_the_text_of_the_file_has_meaning(ev, scripted, tmp_path):
    insert(ev, v=[1, 2])
    ev.run_once(scripted(TALLY, STEPS))
    ev.run_once(scripted(TALLY, STEPS | {"timeout": "1m"}))
    assert (only_row(ev)["s"]["total"], pivots.rows_read(ev)) == (6, 2)
    ev.run_once(scripted(TALLY.replace('* params["times"]', "* 10"), STEPS))
    assert only_row(ev)["s"]["total"] == 30
    (tmp_path / "s.py").unlink()
    insert(ev, v=[4])
    operations.run_once(Transform.open(ev.databases, "rollup"))
    assert only_row(ev)["s"]["total"] == 70


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("1 / 0", {}, "s.py:3: map_script failed: ZeroDivisionError"),
        ("doc['w']", {}, 's.py:3: map_script failed: LookupError: there is no field "w"'),
        ("return {1}", {}, "s.py:1: map_script failed: TypeError: a set is not JSON"),
        ("return '\\0'", {}, "can't hold a NUL"),
        ("while True: pass", {"timeout": "200ms"}, "s.py:3: map_script took over 0.2s"),
        ("bytearray(2**29)", {"max_memory": "128mb"}, "s.py:3: map_script needed over 128 MiB"),
        ("import os; os._exit(1)", {}, "s.py:1: a script ended its process"),
        ("(", {}, "s.py:3: '(' was never closed"),
        ("pass", {"map_script": "s.py:ad"}, 'no function "ad"; did you mean "add"?'),
        ("pass", {"map_script": "t.py:add"}, "t.py: No such file"),
        ("pass", {"map_script": "state.x = 1"}, "name a Python function"),
        ("#" * 70_000, {}, "over 64 KiB"),
    ],
    ids=lambda value: str(value)[:12],
)
@pytest.mark.wide(after=3)
def test_faults_name_the_file_and_line(ev, scripted, body, options, message):
    insert(ev, v=[1])
    with pytest.raises(TransformdError, match=re.escape(message)):
        ev.run_once(scripted(f"def add(state, doc):\n    pass\n    {body}", FACET | options))


def test_mending_the_row_that_a_script_fails_on_lets_it_go_on(ev, scripted):
    transform = ev.transform(scripted("def add(state, doc):\n    assert all(doc['v'])", FACET))
    insert(ev, v=[1])
    transform.catch_up()
    insert(ev, v=[0])
    with pytest.raises(TransformdError, match="AssertionError"):
        transform.catch_up()
    ev.run("UPDATE ev SET v = 2 WHERE v = 0")
    transform.catch_up()
    assert only_row(ev)["doc_count"] == 2


def test_the_child_process_is_reused(ev, scripted):
    text = "import os\ndef add(state, doc):\n    return os.getpid()"
    transform = ev.transform(scripted(text, FACET))
    for _ in range(2):
        insert(ev, v=[1])
        transform.catch_up()
    first, second = only_row(ev)["s"]
    assert first == second != os.getpid()
