"""Dumps that leave something out."""

import subprocess

import pytest

from tests.support.events import add, hourly, totals
from tests.support.rollups import child, health, instant, started, stored
from transformd.engine.commands import operations
from transformd.errors import Invalid

HISTORY = {("09h", "a"): 8, ("10h", "a"): 1}


@pytest.fixture
def config(db, capture):
    """Of a transform whose first bucket outlives its raw row."""
    config = started(db, hourly(capture), ("09:05", "a", 8), ("10:05", "a", 1))
    operations.seal(stored(db), instant("10:00"))
    db.run("DELETE FROM ev WHERE v = 8")
    return config


def restore(db, copy, *options):
    dump = db.server.run("pg_dump", *options, db.admin_url)
    psql = [db.server.bin / "psql", "-qX", copy.admin_url]
    subprocess.run(psql, input=dump, text=True, check=True, capture_output=True)


@pytest.mark.parametrize("option", ["--schema=public", "--exclude-table-data=transformd.*"])
def test_a_rollup_without_its_state_is_kept_and_the_message_says_what_is_at_stake(
    db, other_db, config, option
):
    restore(db, other_db, option)
    other_db.run("GRANT ALL ON SCHEMA public TO app")
    with pytest.raises(Invalid, match="only copy of history") as refusal:
        other_db.run_once(config)
    assert "drop" not in str(refusal.value)
    assert totals(other_db) == HISTORY
    other_db.run("ALTER TABLE rollup RENAME TO kept")
    other_db.run_once(config)
    assert (totals(other_db, "kept"), totals(other_db)) == (HISTORY, {("10h", "a"): 1})


def test_sealed_rows_stay_when_a_dump_has_left_out_their_cells(db, other_db, config):
    restore(db, other_db, "--exclude-table-data=transformd.t[0-9]*")
    with pytest.raises(Invalid, match=r"has sealed rows, but their state .* is gone"):
        other_db.run_once(config)
    assert (totals(other_db), health(other_db)) == (HISTORY, "red")


def test_a_dump_without_the_destination_gets_it_back(db, other_db, config):
    restore(db, other_db, "--exclude-table-data=rollup")
    other_db.run_once(config)
    assert (totals(other_db), health(other_db)) == (HISTORY, "green")


def test_a_dump_of_the_schema_alone_builds(db, other_db, config):
    db.run_once(child())
    db.run("CREATE VIEW report AS SELECT sum(total), min(health) FROM rollup, transformd.status")
    restore(db, other_db, "--schema-only")
    add(other_db, ("11:05", "b", 2), ("12:05", "b", 4))
    wider = hourly(
        config["sync"]["capture"], pivot={"aggregations": {"most": {"max": {"field": "v"}}}}
    )
    for change, total in (("SELECT", 6), ("DELETE FROM ev WHERE v = 2", 4)):
        other_db.run(change)
        other_db.run_once(wider)
        assert other_db.run("TABLE report") == [(total, "green")]
    other_db.run_once(child())
    assert other_db.run("SELECT total, most FROM daily") == [(4, 4)]
    for name in ("daily", "rollup"):
        operations.delete(other_db.databases, name)
    assert other_db.run("SELECT tgname FROM pg_trigger WHERE tgrelid = 'ev'::regclass") == []
