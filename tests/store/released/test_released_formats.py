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
