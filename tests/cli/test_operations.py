"""The commands that act on a transform which has been run."""

import re

import pytest

from tests.support import events
from tests.support.wire import Wire
from transformd.engine.commands import operations
from transformd.engine.transform import Transform

DAY = "SELECT sum(total) FROM daily WHERE day = %s::timestamp AT TIME ZONE 'America/New_York'"


@pytest.fixture(autouse=True)
def built(cli, daily):
    cli("run", daily(), "--once").ok()


def test_verify_finds_what_refresh_mends(db, cli, daily):
    cli("run", daily("capture: poll", "sweep: 0%"), "--once").ok()  # so that no hint mends it
    assert "equals the source" in cli("verify", "daily").ok().out
    db.run("UPDATE sales SET price = 0 WHERE at IN ('2024-01-10 12:00Z', '2024-02-10 12:00Z')")
    result = cli("verify", "daily")
    assert result.status == 1
    assert 'in 2 buckets; "transformd refresh daily"' in result.out

    refreshed = cli("refresh", "daily", "--from", "2024-01-10", "--to", "2024-01-10||+1d").ok()
    assert refreshed.out == "daily: refreshed; read 4 rows, wrote 1, deleted 0\n"
    assert cli("verify", "daily", "--json").json() == {
        "id": "daily",
        "equal": False,
        "differing": ["2024-02-10T05:00:00Z"],
        "pending": [],
    }
    cli("refresh", "daily").ok()
    assert cli("verify", "daily", "--json").ok().json()["equal"]


def test_verify_lists_what_waits_to_be_built(db, cli):
    cli("seal", "daily", "--before", "2024-02-01").ok()
    operations.request_reset(Transform.open(db.databases, "daily"))
    pending = cli("verify", "daily", "--json").json()["pending"]
    assert pending == [None, {"from": "2024-02-01T05:00:00Z", "to": "infinity"}]


@pytest.mark.parametrize("command", ["refresh", "reset"])
def test_sealed_buckets_change_only_by_force(db, cli, command):
    sealed = cli("seal", "daily", "--before", "2024-02-01").ok()
    assert sealed.out == "daily: sealed before 2024-02-01T05:00:00Z\n"
    january = db.value(DAY, ["2024-01-31"])
    db.run("UPDATE sales SET price = 0")

    result = cli(command, "daily").ok()
    assert "before 2024-02-01T05:00:00Z" in result.err
    assert "--force" in result.err
    assert (db.value(DAY, ["2024-01-31"]), db.value(DAY, ["2024-02-01"])) == (january, 0)

    assert cli(command, "daily", "--force").ok().err == ""
    assert db.value("SELECT sum(total) FROM daily") == 0


def test_stop_lasts_until_start(db, cli):
    cli("stop", "daily").ok()
    db.run("DELETE FROM sales WHERE shop = 'shop 1'")
    cli("run", "daily.yaml", "--once").ok()
    assert db.status("daily")["state"] == "stopped"
    assert db.value("SELECT count(DISTINCT shop) FROM daily") == 3
    cli("start", "daily").ok()
    cli("run", "daily.yaml", "--once").ok()
    assert db.value("SELECT count(DISTINCT shop) FROM daily") == 2


@pytest.mark.parametrize("options", [[], ["--drop-dest"]])
def test_delete_keeps_the_table_unless_asked(db, cli, options):
    cli("delete", "daily", *options).ok()
    assert db.value("SELECT to_regclass('daily') IS NULL") == bool(options)
    assert cli("verify", "daily").status == 2


def test_delete_leaves_triggers_that_are_out_of_reach_only_by_force(db, other_db, cli, monkeypatch):
    other_db.run(events.TABLE)
    triggers = "SELECT count(*) FROM pg_trigger"
    with Wire(other_db) as wire:
        monkeypatch.setenv("SOURCE", wire.url)
        for name in ("near", "far"):
            db.run_once(events.hourly("triggers", id=name, source={"url": "${SOURCE}"}))
        assert cli("delete", "near", "--force").ok().err == ""
        wire.mode = "cut"
        refused = cli("delete", "far")
        assert (refused.status, db.status("far")["state"]) == (1, "started")
        assert "delete far --force" in refused.err
        warning = cli("delete", "far", "--force").ok().err
    assert cli("status", "far").status == 2
    assert other_db.value(triggers) == 3
    other_db.run(re.search('"(DROP .*)"', warning)[1])
    assert other_db.value(triggers) == 0
    events.add(other_db, ("10:05", "a", 1))


def test_erase_reaches_sealed_rows_and_warns_of_those_in_the_source(db, cli):
    cli("seal", "daily", "--before", "2024-02-01").ok()
    rows = db.value("SELECT count(*) FROM daily WHERE shop = 'shop 1'")
    result = cli("erase", "daily", "--key", "shop=shop 1").ok()
    assert result.out == f"daily: erased {rows} rows\n"
    assert "the source still has" in result.err
    assert db.run("SELECT DISTINCT shop FROM daily ORDER BY 1") == [("shop 0",), ("shop 2",)]


def test_erase_takes_dates_in_the_buckets_zone_and_null_keys(db, cli):
    db.run("INSERT INTO sales (at) VALUES ('2024-01-10 12:00Z'), ('2024-01-11 12:00Z')")
    cli("refresh", "daily").ok()
    cli("erase", "daily", "--key", "day=2024-01-10", "--null", "shop").ok()
    assert db.run("SELECT day::text FROM daily WHERE shop IS NULL") == [("2024-01-11 05:00:00+00",)]
