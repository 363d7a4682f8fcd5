"""What a release stored must keep running. Each format has a dump, taken after a seal and a purge."""

from pathlib import Path

import pytest

from tests.support.commands import invoke

DUMPS = sorted(Path(__file__).parent.glob("*.sql"))
SEALED = "SELECT to_jsonb(h) FROM hourly h WHERE hour < '2025-01-01 11:00Z' ORDER BY hour, k"


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_a_released_database_runs_on_with_its_history(db, dump):
    db.connect().execute(dump.read_text())
    history = db.run(SEALED)
    db.run("INSERT INTO ev (ts, k, v, f) VALUES ('2025-01-01 11:30Z', 'a', 7, 0.5)")
    for command in (
        ["run", "--once", dump.with_name(f"{dump.name[:4]}.yaml")],
        ["verify", "hourly"],
        ["verify", "daily"],
        ["reset", "daily"],
    ):
        invoke(*command, "--database", db.url).ok()
    assert db.run("SELECT DISTINCT health FROM transformd.status") == [("green",)]
    assert len(history) == 2
    assert db.run(SEALED) == history
    # The day is made anew from the stored states of hours whose rows are gone.
    day = db.run("SELECT doc_count, v_sum, kinds, last_v, tags FROM daily")
    assert day == [(5, 26, 5, 7, {"x": 3, "y": 1})]


def test_lookups_series_and_queries_run_on_with_theirs(db):
    dump = Path(__file__).with_name("0002.sql")
    db.connect().execute(dump.read_text())
    db.run("INSERT INTO ev (ts, k, v, f) VALUES ('2025-01-01 11:30Z', 'a', 7, 0.5)")
    invoke("run", "--once", dump.with_suffix(".yaml"), "--database", db.url).ok()
    db.run("UPDATE ev SET v = 10 WHERE v = 7")
    assert db.run("SELECT total FROM gauged_now ORDER BY hour") == [(10,), (19,)]
    priced = "SELECT cost, rise FROM priced WHERE family = 'first' ORDER BY hour"
    assert db.run(priced) == [(14, 5), (80, 10)]
    kinds = "SELECT transformd.distinct_count(transformd.merge(kinds_sketch)) FROM priced"
    assert db.value(kinds) == 5
    assert db.run("SELECT mean, large, last FROM queried ORDER BY hour") == [(3.5, 1, 6), (8, 2, 7)]
