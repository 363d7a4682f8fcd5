"""A rollup of `jsonb` counts all the numbers that it can read, and is yellow while it can't read one."""

import json

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.commands import invoke
from tests.support.events import hourly, totals
from tests.support.rollups import child, health, is_exact, issues
from transformd.search import search_transform

GB = {"field": "p.gb"}
TOTAL = {"aggregations": {"total": {"sum": GB}}}
BAND = {"histogram": {**GB, "interval": 100}}


@pytest.fixture
def add(db):
    db.run(events.TABLE.replace("v int", "v int, p jsonb"))

    def insert(time, *values):
        for value in values:
            row = [f"2025-01-01 {time}", json.dumps({"gb": value})]
            db.run("INSERT INTO ev (ts, k, v, p) VALUES (%s, 'a', 1, %s)", row)

    return insert


def test_text_and_arrays_merge_in_and_out(db, add, capture):
    more = {
        "top": {"max": GB},
        "p": {"percentiles": {**GB, "percents": [0]}},
        "plain": {"sum": {"field": "v"}},
    }
    config = events.merged(hourly(capture, pivot=TOTAL), {"pivot": {"aggregations": more}})
    shown = "SELECT doc_count, plain, total, top, p_0 FROM rollup"
    add("10:05", 10, "2.5")
    db.run_once(config)
    assert db.run(shown) == [(2, 2, 12.5, 10, 2.5)]
    add("10:10", [1, "20", 4])
    db.run_once(config)
    assert db.run(shown) == [(3, 3, 37.5, 20, 1)]
    db.run("""UPDATE ev SET p = '{"gb": [1, 4]}' WHERE id = 3; DELETE FROM ev WHERE id = 2""")
    db.run_once(config)
    assert (db.run(shown), health(db), is_exact(db)) == ([(2, 2, 15, 10, 1)], "green", True)


@pytest.mark.parametrize(
    "reader",
    [
        {"pivot": TOTAL},
        {"pivot": {"group_by": {"band": BAND}}},
        {
            "pivot": {
                "group_by": {"band": {"histogram": {**BAND["histogram"], "missing_bucket": False}}}
            }
        },
        {"source": {"query": {"range": {"p.gb": {"gt": 0}}}}},
    ],
    ids=["metric", "key", "key that drops the row", "query"],
)
def test_yellow_until_the_row_is_mended(db, add, capture, reader):
    config = hourly(capture, **reader)
    add("10:05", 1)
    db.run_once(config)
    add("10:10", "secret")
    db.run_once(config)
    message = issues(db)["unreadable"]
    assert (health(db), '"p.gb"' in message, "secret" in message) == ("yellow", True, False)
    db.run("""UPDATE ev SET p = '{"gb": "1"}'""")
    db.run_once(config)
    assert (totals(db), health(db), is_exact(db)) == ({("10h", "a"): 2}, "green", True)


def test_a_chain_is_yellow_until_the_bucket_is_sealed(db, add):
    set_clock(db, "11:30")
    add("10:05", 1, "n/a")
    chain = [hourly("triggers", source={"retention": "3h"}, pivot=TOTAL), child()]
    for time, wanted in (("11:30", "yellow"), ("12:30", "yellow"), ("13:30", "green")):
        set_clock(db, time)
        for config in chain:
            db.run_once(config)
        assert (health(db), health(db, "daily")) == (wanted, wanted), issues(db)
    (warning,) = search_transform(db.databases, "daily", {"aggs": TOTAL["aggregations"]})[
        "warnings"
    ]
    assert warning.startswith('"p.gb" has values that are not numbers')


def test_preview_and_search_say_so(db, add, tmp_path):
    add("10:05", 1, True)
    (tmp_path / "rollup.json").write_text(json.dumps(hourly("poll", pivot=TOTAL)))
    (tmp_path / "body").write_text(json.dumps(TOTAL))
    for command in (
        ["preview", tmp_path / "rollup.json", "--json"],
        ["search", "--table", "ev", tmp_path / "body"],
    ):
        result = invoke(*command, "--database", db.url).ok()
        (warning,) = result.json()["warnings"]
        assert '"p.gb" has values that are not numbers' in warning
        assert "p.gb" in result.err
