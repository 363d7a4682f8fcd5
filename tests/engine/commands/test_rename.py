import pytest

from tests.support.clock import set_clock
from tests.support.commands import invoke
from tests.support.events import add, hourly, merged, totals
from tests.support.rollups import child, started
from transformd.engine.monitoring import status
from transformd.errors import Invalid


def rename(db, old, new):
    return invoke("rename", old, new, "-d", db.url)


@pytest.mark.parametrize("is_remote", [False, True], ids=["one database", "two databases"])
def test_a_chain_keeps_its_history_and_tables_under_new_ids(
    db, other_db, monkeypatch, capture, is_remote
):
    monkeypatch.setenv("DEST", other_db.url)
    set_clock(db, "2025-01-05 12:00")
    dest, place = (other_db, {"dest": {"url": "${DEST}"}}) if is_remote else (db, {})
    config = hourly(capture, source={"retention": "1d"}, **place)
    started(db, config, ("10:05", "a", 1), ("2025-01-05 10:05", "a", 2))
    db.run_once(child(**place))
    db.run("DELETE FROM ev WHERE v = 1; UPDATE ev SET v = 4")

    assert '"transform: hours" in those of daily' in rename(db, "rollup", "hours").ok().out
    rename(db, "daily", "days").ok()
    rename(db, "hours", "h").ok()
    steps = [db.run_once(config | {"id": "h"}), db.run_once(child("h", name="days", **place))]
    assert "build" not in {run.kind for step in steps for run in step.runs}
    assert totals(dest) == {("10h", "a"): 1, ("2025-01-05 10h", "a"): 4}
    assert totals(dest, "daily") == {("00h", "a"): 1, ("2025-01-05 00h", "a"): 4}
    assert [(one.id, one.health) for one in status.read(db.databases)] == [
        ("days", "green"),
        ("h", "green"),
    ]


def test_ids_that_are_taken_bad_or_unknown_are_refused(db):
    started(db, hourly("poll"))
    db.run_once(hourly("poll", id="other"))
    for old, new, cause in [
        ("rollup", "other", "already"),
        ("rollup", "rollup", "already"),
        ("rollup", "a b", "can't be an id"),
        ("rolup", "new", 'did you mean "rollup"'),
    ]:
        refused = rename(db, old, new)
        assert (refused.status, cause in refused.err) == (2, True)


def test_a_new_id_with_an_old_table_points_to_rename_and_the_old_file_to_the_new_id(db):
    config = started(db, hourly("poll"), ("10:05", "a", 1))
    edited = merged(config, {"id": "new", "dest": {"table": "rollup"}})
    with pytest.raises(Invalid, match='"transformd rename rollup new"'):
        db.run_once(edited)
    rename(db, "rollup", "new").ok()
    with pytest.raises(Invalid, match='the transform "new"'):
        db.run_once(config)
    add(db, ("10:10", "a", 2))
    db.run_once(edited)
    assert totals(db) == {("10h", "a"): 3}
