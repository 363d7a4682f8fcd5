import pytest

from tests.support.commands import spawn
from tests.support.daemon import Daemon, eventually, write_configs
from tests.support.events import TABLE, add, hourly, totals
from tests.support.wire import Wire
from transformd.engine.monitoring import status
from transformd.progress.record import Issue

MISSPELT = hourly("triggers", pivot={"aggregations": {"total": {"sum": {"field": "vv"}}}})
BAD_FILES = {"syntax": "pivot: [\n", "key": hourly("triggers", frequncy="1s"), "column": MISSPELT}


@pytest.fixture(autouse=True)
def table(db):
    db.run(TABLE)
    add(db, ("10:05", "a", 1), ("10:10", "a", 10))


def test_a_reload_adds_changes_and_retires(db, tmp_path):
    configs = {"rollup": hourly("triggers"), "gone": hourly("triggers", id="gone")}
    with Daemon(db.url, tmp_path, configs) as daemon:
        daemon.catch_up("gone")
        changed = hourly("triggers", source={"where": "v > 5"})
        daemon.reload({"rollup": changed, "gone": None, "new": hourly("triggers", id="new")})
        daemon.catch_up()
        assert totals(db) == {("10h", "a"): 10}
        add(db, ("10:15", "a", 100))
        eventually(lambda: totals(db, "new") == {("10h", "a"): 111})
        assert totals(db, "gone") == {("10h", "a"): 11}
        assert daemon.stats("gone")["state"] == "stopped"
        assert "file is gone" in daemon.stats("gone")["reason"]
        assert daemon.http.post("/_transform/gone/_schedule_now").status_code == 409

        daemon.reload({"gone": configs["gone"]})
        eventually(lambda: totals(db, "gone") == {("10h", "a"): 111})


def test_a_bad_file_leaves_the_old_definition_running(db, tmp_path):
    with Daemon(db.url, tmp_path, {"rollup": hourly("triggers")}) as daemon:
        for total, bad in enumerate(BAD_FILES.values(), start=12):
            daemon.reload({"rollup": bad})
            add(db, ("10:15", "a", 1))
            daemon.catch_up()
            assert totals(db) == {("10h", "a"): total}
            eventually(lambda: daemon.health() == "yellow")
            assert "rollup.yaml:" in daemon.stats()["reason"]
            assert db.status("rollup")["health"] == "yellow"
            daemon.reload({"rollup": hourly("triggers")})
            eventually(lambda: daemon.health() == db.status("rollup")["health"] == "green")


@pytest.mark.parametrize("bad", ["syntax", "column"])
def test_so_does_one_that_is_met_at_a_restart(db, tmp_path, bad):
    db.run_once(hourly("triggers"))
    add(db, ("10:15", "a", 1))
    configs = {"rollup": BAD_FILES[bad], "other": hourly("poll", id="other")}
    with Daemon(db.url, tmp_path, configs) as daemon:
        eventually(lambda: totals(db) == totals(db, "other") == {("10h", "a"): 12})
        assert (daemon.health(), daemon.health("other")) == ("yellow", "green")


def test_and_one_that_holds_several_transforms(db, tmp_path):
    for name in ("one", "two"):
        db.run_once(hourly("triggers", id=name))
    add(db, ("10:15", "a", 1))
    configs = {"both": "id: one\npivot: [\n---\nid: two\n", "rollup": hourly("triggers")}
    with Daemon(db.url, tmp_path, configs) as daemon:
        eventually(lambda: totals(db, "one") == totals(db, "two") == {("10h", "a"): 12})
        assert daemon.health("one") == daemon.health("two") == "yellow"


def test_what_another_process_did_is_logged_and_a_reload_undoes_it(db, tmp_path):
    with Daemon(db.url, tmp_path, {"rollup": hourly("triggers")}) as daemon:
        daemon.catch_up()
        db.run_once(hourly("triggers", source={"where": "v > 5"}))
        daemon.catch_up()
        assert (totals(db), daemon.log.count("another process")) == ({("10h", "a"): 10}, 1)
        daemon.reload()
        daemon.catch_up()
        assert totals(db) == {("10h", "a"): 11}

        status.set_issue(db.databases.default, "rollup", "file", Issue("yellow", "another's file"))
        daemon.reload()
        eventually(lambda: daemon.health() == "green")
    assert daemon.log.count("another process") == 1


def test_so_does_a_destination_that_cannot_be_moved_to(db, other_db, tmp_path):
    source = {"retention": "1d", "url": f"{db.url}?application_name=source"}
    db.run_once(hourly("triggers", source=source))
    add_now = "INSERT INTO ev (ts, k, v) VALUES (now(), 'b', 1)"

    def moved(url):
        return {"rollup": hourly("triggers", source=source, dest=url and {"url": url})}

    def check(daemon, cause, total):
        db.run(add_now)
        eventually(lambda: db.value("SELECT sum(total) FROM rollup") == total)
        eventually(lambda: (now := daemon.stats())["state"] == "started" and cause in now["reason"])
        assert daemon.health() == "yellow"
        assert cause in db.value("SELECT message FROM transformd.issues WHERE kind = 'file'")

    with Wire(other_db) as wire, Daemon(db.url, tmp_path, moved("${UNSET}")) as daemon:
        check(daemon, "UNSET", 12)
        wire.mode = "cut"
        for total, url, cause in [(13, wire.url, "server"), (14, other_db.url, "sealed history")]:
            daemon.reload(moved(url))
            check(daemon, cause, total)
        daemon.reload(moved(None))
        eventually(lambda: daemon.health() == db.status("rollup")["health"] == "green")


def test_a_config_that_never_applied_shows_in_health_and_heals(db, tmp_path):
    with Daemon(db.url, tmp_path, {"rollup": MISSPELT, "broken": "pivot: [\n"}) as daemon:
        eventually(lambda: daemon.health() == daemon.health("broken") == "red")
        assert daemon.stats()["state"] == "failed"
        assert 'did you mean "v"' in daemon.stats()["reason"]
        assert daemon.http.get("/_transform/rollup/_runs").json()["runs"] == []
        for refused in (
            daemon.http.get("/_transform/broken"),
            daemon.http.post("/_transform/broken/_stop"),
        ):
            assert (refused.status_code, "broken.yaml:" in refused.text) == (409, True)
        assert db.value("SELECT to_regclass('rollup')") is None

        db.run("ALTER TABLE ev ADD vv int DEFAULT 2")
        eventually(lambda: totals(db) == {("10h", "a"): 4})
        daemon.reload({"broken": None})
        listed = daemon.http.get("/_transform/_stats").json()["transforms"]
        assert [(one["id"], one["health"]["status"]) for one in listed] == [("rollup", "green")]
    assert daemon.log.count('did you mean "v"') == 1


def test_with_nothing_to_run_the_daemon_does_not_start(db, tmp_path):
    write_configs(tmp_path, {"broken": "pivot: [\n"})
    done = spawn("-d", db.url, "run", tmp_path)
    assert done.status == 2
    assert "broken.yaml:" in done.err


def test_watch_follows_the_swapped_links_of_a_config_map(db, tmp_path):
    folder = tmp_path / "configs"

    def publish(version, configs):
        write_configs(folder / version, configs)
        (folder / "..next").symlink_to(version)
        (folder / "..next").replace(folder / "..data")

    publish("..1", {"rollup": hourly("poll", source={"where": "v = 1"})})
    (folder / "rollup.yaml").symlink_to("..data/rollup.yaml")
    with Daemon(db.url, tmp_path, arguments=["--watch"]) as daemon:
        eventually(lambda: totals(db) == {("10h", "a"): 1})
        publish("..2", {"rollup": hourly("poll", source={"where": "v > 1"})})
        eventually(lambda: totals(db) == {("10h", "a"): 10})
        write_configs(folder, {"more": hourly("poll", id="more")})
        eventually(lambda: totals(db, "more") == {("10h", "a"): 11})
    assert daemon.log.count("reloading") == 2
