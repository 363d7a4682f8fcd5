"""transformd from Python."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest

import transformd
from tests.support.commands import ROOT, environment
from tests.support.daemon import write_configs
from tests.support.events import TABLE, add, hourly, totals
from tests.support.manual import blocks
from tests.support.rollups import child


def test_run_wait_status_and_search(db, tmp_path, monkeypatch):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    write_configs(tmp_path, {"rollup": hourly("poll", sync={"time": {"delay": "1h"}})})
    monkeypatch.setenv("TRANSFORMD_DATABASE_URL", db.url)
    with transformd.connect() as client:
        client.run([child(), str(tmp_path)])
        add(db, ("09:05", "a", 2))
        client.wait("daily", timeout=60)
        assert totals(db, "daily") == {("00h", "a"): 3}
        found = client.status("rollup")
        assert (found.health, found.issues, found.sealed_before) == ("green", [], None)
        assert found.verified_at <= datetime.now(UTC)

        add(db, ("now", "a", 4))
        with pytest.raises(transformd.TransformdError, match="did not catch up"):
            client.wait("rollup", timeout=0.2)
        answer = client.search("rollup", {"aggs": {"v": {"sum": {"field": "v"}}}})
        assert answer["aggregations"]["v"]["value"] == 7


def test_failures_are_raised_once_the_others_have_run(db):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    failing = hourly("poll", id="failing", source={"where": "1 / (v - 1) > 0"})
    with transformd.connect(db.url) as client:
        with pytest.raises(transformd.TransformdError, match="failing: division by zero"):
            client.run(failing, hourly("poll", id="rollup"))
        assert totals(db) == {("10h", "a"): 1}
        for config, cause in [
            (hourly("poll"), 'config 1: the key "id" is missing'),
            (hourly("poll", id="x", source={"table": "evv"}), "config 1: source.table: "),
            (hourly("poll", id="x") | {1: 2}, "config 1: "),
            ([], "nothing to run"),
        ]:
            with pytest.raises(transformd.Invalid, match=cause):
                client.run(config)


def test_the_manuals_example(db, monkeypatch):
    db.run("CREATE TABLE reviews (stars int, created_at timestamptz)")
    db.run("CREATE INDEX ON reviews (created_at); INSERT INTO reviews VALUES (4, now())")
    monkeypatch.setenv("TRANSFORMD_DATABASE_URL", db.url)
    (example,) = (
        text for language, text in blocks(ROOT / "docs/python.md") if language == "python"
    )
    exec(example, {})


def test_importing_it_loads_no_library():
    program = (
        "import sys, transformd; print({'psycopg', 'pydantic', 'sqlalchemy'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], env=environment()) == b"set()\n"
