"""Where a fix has changed what values mean, sealed buckets keep theirs and the others are read again."""

from pathlib import Path

import pytest

from tests.store.test_migrate import REPLICATED
from tests.support.commands import invoke
from tests.support.rollups import health
from transformd.search import search_transform

FILE = Path(__file__).with_name("jsonb.yaml")
HOURLY = ("hourly", "coarse", "stays")
ISSUES = """
    SELECT id, kind FROM transformd.issues JOIN transformd.definitions ON number = transform ORDER BY 1, 2
"""
TOTAL = {"aggs": {"gb": {"sum": {"field": "p.gb"}}}}


@pytest.fixture
def cli(db):
    """Each hour had a `gb` of 10, of "2.5" and of [1, 7], and of 3 from an address to leave out."""
    db.connect().execute(FILE.with_suffix(".dump").read_text())
    return lambda *command: invoke(*command, "--database", db.url).ok()


def sealed(db):
    query = "SELECT to_jsonb(t) FROM {} t WHERE hour = '2025-01-01 10:00Z'"
    return [db.value(query.format(name)) for name in HOURLY]


def searched(db, name):
    return search_transform(db.databases, name, TOTAL)["aggregations"]["gb"]["value"]


def test_a_chain_runs_on_with_its_history(db, cli):
    history = sealed(db)
    assert searched(db, "daily") == 26
    assert "read again" in cli("plan", FILE).out
    cli("refresh", "daily")  # before its parent is upgraded
    assert (db.value("SELECT gb_sum FROM daily"), health(db, "daily")) == (26, "green")
    cli("run", "--once", FILE)
    assert db.value("SELECT gb_sum FROM daily") == 33.5
    assert db.run("SELECT DISTINCT health FROM transformd.status") == [("green",)]
    assert sealed(db) == history
    for name in ("hourly", "coarse"):
        assert db.run(f"SELECT doc_count, gb_sum FROM {name} ORDER BY hour") == [(4, 13), (3, 20.5)]
    assert db.run("SELECT doc_count FROM nights ORDER BY hour") == [(3,), (4,)]
    assert searched(db, "hourly") == searched(db, "daily") == 33.5
    day = db.run("SELECT steps, seen, small_x_all, small_x_one FROM daily")
    assert day[0][0]["0.0"] == {"doc_count": 3, "own": 6.5, "whole": 13.5}
    assert day[0][1] == {"1970-01-01T00:00:00.000Z": 4, "2025-01-01T00:00:00.000Z": 3}
    assert day[0][2:] == ({"0.0": 3, "5.0": 1}, {"0.0": 3})
    for command in (
        *(["verify", name] for name in HOURLY),
        ["reset", "coarse"],
        ["reset", "daily"],
    ):
        cli(*command)
    assert db.run("SELECT steps, seen, small_x_all, small_x_one FROM daily") == day


def test_an_edit_and_an_unreadable_value_that_come_with_the_upgrade(db, cli, tmp_path):
    db.run("""UPDATE ev SET p = p || '{"gb": "n/a"}' WHERE p->>'gb' = '10'""")
    edited = tmp_path / "edited.yaml"
    text = FILE.read_text().replace(
        "    doubles:", "    sizes: {sum: {field: p.size}}\n    doubles:"
    )
    edited.write_text(text.replace("{gt: 1}", "{gt: 5}").replace("    gb:", "    data:"))
    invoke("run", "--once", edited, "--database", db.url)
    assert db.run("SELECT data_sum, sizes FROM hourly ORDER BY hour") == [(13, None), (10.5, 6)]
    assert db.run("SELECT doc_count FROM nights ORDER BY hour") == [(3,), (3,)]
    assert db.run(ISSUES) == [
        ("coarse", "parent"),
        ("daily", "parent"),
        ("hourly", "unreadable"),
        ("stays", "definition"),
        ("stays", "unreadable"),
    ]
    assert db.run("SELECT DISTINCT health FROM transformd.status") == [("yellow",)]


@pytest.mark.wide
def test_published_tables_gain_nothing_until_that_is_accepted(db, cli, tmp_path):
    columns = db.run(REPLICATED)
    db.as_admin("CREATE PUBLICATION everything FOR TABLES IN SCHEMA transformd")
    cli("run", "--once", FILE)
    assert db.run(REPLICATED) == columns
    assert (db.value("SELECT gb_sum FROM daily"), health(db, "hourly")) == (25.5, "yellow")
    accepted = tmp_path / "accepted.yaml"
    accepted.write_text(FILE.read_text().replace("sync:", "dest: {published: true}\nsync:"))
    cli("run", "--once", accepted)
    assert (db.value("SELECT gb_sum FROM daily"), health(db, "hourly")) == (33.5, "green")
