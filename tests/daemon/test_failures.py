import pytest

from tests.support.daemon import Daemon, eventually
from tests.support.events import TABLE, add, hourly, totals
from tests.support.wire import Wire


def test_the_routes_answer_without_the_database_and_it_heals(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    with Wire(db) as wire, Daemon(wire.url, tmp_path, {"rollup": hourly("triggers")}) as daemon:
        daemon.catch_up()
        for total, (mode, cause) in enumerate(
            [("cut", "server"), ("silent", "no answer")], start=2
        ):
            runs = daemon.http.get("/_transform/rollup/_runs").json()["runs"]
            daemon.stats()
            wire.mode = mode
            add(db, ("10:10", "a", 1))
            eventually(lambda: daemon.health() == "red")
            stats = daemon.stats()
            assert cause in stats["reason"]
            assert stats["lag_seconds"] > 0
            assert stats["stats"]["documents_indexed"] == total - 1
            assert daemon.http.get("/_transform/rollup/_runs").json()["runs"] == runs
            eventually(lambda: daemon.http.get("/readyz").status_code == 503)
            assert daemon.http.get("/healthz").status_code == 200
            assert "transformd_database_up 0" in daemon.http.get("/metrics").text
            wire.mode = "open"
            eventually(lambda total=total: totals(db) == {("10h", "a"): total})
            eventually(lambda: daemon.health() == "green" and daemon.http.get("/readyz").is_success)
        wire.mode = "silent"
        assert daemon.stop() == 0
    assert db.server.password not in daemon.log
    assert "Traceback" not in daemon.log


@pytest.mark.wide
def test_it_starts_and_stops_while_the_database_is_out_of_reach(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    with Wire(db) as wire:
        wire.mode = "silent"
        with Daemon(wire.url, tmp_path, {"rollup": hourly("poll")}, ready=False) as daemon:
            assert daemon.stats()["id"] == "rollup"
            assert daemon.stop() == 0
        wire.mode = "cut"
        with Daemon(wire.url, tmp_path, ready=False) as daemon:
            eventually(lambda: daemon.stats()["state"] == "failed")
            wire.mode = "open"
            eventually(lambda: totals(db) == {("10h", "a"): 1})


def test_stuck_transforms_hold_up_neither_another_nor_the_end(db, tmp_path):
    db.run(f"{TABLE}; CREATE TABLE locked (LIKE ev INCLUDING ALL)")
    stuck = {f"s{n}": hourly("poll", id=f"s{n}", source={"table": "locked"}) for n in range(10)}
    waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'locked'::regclass AND NOT granted"
    with Daemon(db.url, tmp_path, {**stuck, "rollup": hourly("triggers")}) as daemon:
        eventually(
            lambda: db.value("SELECT count(*) FROM transformd.status WHERE state = 'started'") == 11
        )
        db.connect(autocommit=False).execute("LOCK locked")
        eventually(lambda: db.value(waiting) >= len(stuck))
        add(db, ("10:05", "a", 1))
        eventually(lambda: totals(db) == {("10h", "a"): 1})
        eventually(lambda: daemon.stats("s0")["lag_doubt"])
        assert daemon.stop() == 0
        eventually(lambda: db.value(waiting) == 0)


def test_a_destination_elsewhere_is_reported_and_commanded(db, other_db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    with Wire(other_db) as wire:
        configs = {
            "rollup": hourly("triggers", dest={"url": wire.url}),
            "near": hourly("poll", id="near"),
        }
        with Daemon(db.url, tmp_path, configs) as daemon:
            daemon.catch_up()
            assert totals(other_db) == {("10h", "a"): 1}
            eventually(lambda: daemon.stats()["stats"]["documents_indexed"] == 1)
            daemon.post("_stop")
            assert other_db.status("rollup")["state"] == "stopped"
            assert db.server.password not in daemon.http.get("/_transform").text
            wire.mode = "cut"
            eventually(lambda: daemon.health() == "red")
            assert daemon.health("near") == "green"
            assert daemon.http.get("/readyz").is_success
