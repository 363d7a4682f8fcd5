"""An upgrade turns nothing red and stops no subscriber, whatever else a stored transform has."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.store.test_migrate import REPLICATED
from tests.support.rollups import health, issues
from transformd.engine.commands import operations
from transformd.errors import Invalid

FILE = Path(__file__).with_name("children.yaml")
CONFIGS = {config["id"]: config for config in YAML(typ="safe", pure=True).load_all(FILE)}


@pytest.fixture
def run(db):
    """Each hour had a size of 2, of "7" and of [1, 7], with the codes 200, "503" and 500."""
    db.connect().execute(FILE.with_suffix(".dump").read_text())
    return lambda *ids, **more: [db.run_once(CONFIGS[each] | more) for each in ids]


def test_a_key_that_a_child_drops_takes_one_value_until_that_child_goes(db, run):
    run("bands", "tiers", "days")
    shown = (
        "SELECT band, tier, doc_count FROM bands WHERE extract(hour FROM hour) = %s ORDER BY 1, 2"
    )
    assert db.run(shown, [11]) == [(0, "low", 1), (5, "high", 1), (None, None, 1)]
    assert db.value("SELECT doc_count FROM days") == 6
    assert [health(db, each) for each in ("bands", "tiers", "days")] == ["yellow"] * 3
    assert "several values" in issues(db)["unreadable"]
    for each in ("days", "tiers"):
        operations.delete(db.databases, each)
    db.run("TRUNCATE bands")
    run("bands")
    assert db.run(shown, [11]) == [(0, "high", 1), (0, "low", 2), (5, "high", 2), (5, "low", 1)]
    assert db.run(
        "SELECT DISTINCT kinds IS NULL, extract(hour FROM hour) FROM bands ORDER BY 2"
    ) == [(True, 10), (False, 11)]
    assert (db.run(shown, [10]), health(db, "bands")) == ([(0, "low", 1), (None, None, 2)], "green")


def test_buckets_that_a_fixed_filter_empties_are_no_purge(db, run):
    run("outside")
    assert (db.run("SELECT doc_count FROM outside"), health(db, "outside")) == (
        [(1000,)] * 2,
        "green",
    )


def test_a_published_child_holds_back_its_parent(db, run):
    columns = db.run(REPLICATED)
    db.as_admin("CREATE PUBLICATION everything FOR TABLES IN SCHEMA transformd")
    run("codes", "errors")
    assert db.run(REPLICATED) == columns
    assert (db.value("SELECT failed FROM errors"), health(db, "codes")) == (4, "yellow")
    run("codes", dest={"published": True})
    run("errors")
    assert db.run(REPLICATED) != columns
    assert (db.value("SELECT failed FROM errors"), health(db, "errors")) == (4, "green")


@pytest.mark.parametrize("name", ["unshifted", "whole_row"])
def test_a_time_shift_that_is_now_refused_runs_on(db, run, name):
    before = db.run(f"TABLE {name} ORDER BY 1")
    run(name)
    assert (db.run(f"TABLE {name} ORDER BY 1"), health(db, name)) == (before, "yellow")
    assert "time_shift" in issues(db)["upgrade"]
    with pytest.raises(Invalid, match="shift"):
        run(name, id="new")
    run(name, pivot={"group_by": CONFIGS[name]["pivot"]["group_by"]})
    assert health(db, name) == "green"
