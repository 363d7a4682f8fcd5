"""Changing a transform's config, and stopping, starting and deleting it."""

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.events import add, hourly, merged, totals
from tests.support.rollups import (
    DAILY,
    between,
    child,
    health,
    instant,
    is_exact,
    issues,
    moment,
    started,
    statistic,
    stored,
)
from transformd.engine.commands import operations
from transformd.errors import Invalid, NotFound, TransformdError

ROWS = [("10:05", "a", 1), ("10:10", "a", 10), ("11:05", "a", 2), ("11:10", "a", 20)]
ALL = {("10h", "a"): 11, ("11h", "a"): 22}
OVER_FIVE = {"source": {"query": {"range": {"v": {"gt": 5}}}}}
OURS = """
    SELECT tgname::text FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL SELECT proname::text FROM pg_proc WHERE proname ~ '^capture_'
    UNION ALL SELECT relname::text FROM pg_class WHERE relname ~ '^(capture|t[0-9]+)_'
"""


def sealed_and_purged(db, capture):
    config = started(db, hourly(capture), *ROWS)
    operations.seal(stored(db), instant("11:00"))
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 11:00'")
    return config


def with_metrics(config, **aggregations):
    return merged(config, {"pivot": {"aggregations": aggregations}})


def test_settings_and_spellings_read_nothing_again(db, capture):
    config = started(db, hourly(capture), *ROWS)
    before = statistic(db, "documents_processed")
    changes = {
        "description": "new",
        "frequency": "1s",
        "source": {"table": "public.EV"},
        "sync": {"time": {"delay": "5s"}},
        "settings": {"workers": 1},
    }
    db.transform(merged(config, changes)).catch_up()
    assert statistic(db, "documents_processed") == before
    assert stored(db).compiled().config.frequency == "1s"


def test_added_aggregations_are_null_in_purged_buckets_that_lack_their_states(db, capture):
    config = sealed_and_purged(db, capture)
    db.run("ALTER TABLE ev ADD w int DEFAULT 3; CREATE VIEW report AS TABLE rollup")
    added = {"mean": {"avg": {"field": "v"}}, "w": {"sum": {"field": "w"}}}
    config = with_metrics(config, **added, kinds={"cardinality": {"field": "v"}})
    shown = "SELECT total, mean, w, kinds FROM rollup ORDER BY hour"
    db.run_once(config)
    assert db.run(shown) == [(11, 5.5, None, None), (22, 11, 6, 2)]
    db.run("UPDATE ev SET w = 4")
    db.run_once(config)
    operations.refresh(stored(db))
    db.run("TRUNCATE rollup")
    db.run_once(config)
    assert db.run(shown) == [(11, 5.5, None, None), (22, 11, 8, 2)]
    assert is_exact(db)


@pytest.mark.parametrize("restarts", [False, True])
def test_added_aggregation_is_null_where_buckets_aged_before_they_were_filled(
    db, capture, restarts
):
    set_clock(db, "12:00")
    config = started(db, hourly(capture, source={"retention": "3h"}), *ROWS)
    config = with_metrics(config, ids={"sum": {"field": "id"}})
    transform = db.transform(config)
    transform.compiled()
    set_clock(db, "13:30")
    db.run("DELETE FROM ev WHERE v = 1")
    (db.transform(config) if restarts else transform).catch_up()
    assert db.run("SELECT total, ids FROM rollup ORDER BY hour") == [(11, None), (22, 7)]


def test_added_aggregations_are_filled_in_sealed_buckets_that_have_all_their_rows(db, capture):
    rows = [(f"{hour}:{minute}", "a", minute) for hour in range(10, 16) for minute in (10, 20)]
    config = started(db, hourly(capture), *rows)
    db.run_once(child(interval="2h"))
    operations.seal(stored(db), instant("16:00"))
    operations.seal(stored(db, "daily"), instant("12:00"))
    db.run("DELETE FROM ev WHERE ts = '2025-01-01 12:10'")
    db.run("UPDATE ev SET v = 99 WHERE ts = '2025-01-01 13:10'")
    db.run_once(with_metrics(config, top={"max": {"field": "v"}}, vs={"terms": {"field": "v"}}))
    db.run_once(child(interval="2h"))
    shown = "SELECT total, top, vs FROM {} ORDER BY hour"
    hour, lacking, both = (
        (30, 20, {"10": 1, "20": 1}),
        (30, None, None),
        (60, 20, {"10": 2, "20": 2}),
    )
    assert db.run(shown.format("rollup")) == [hour, hour, lacking, lacking, hour, hour]
    assert db.run(shown.format("daily")) == [both, (60, None, None), both]
    operations.refresh(stored(db), between("12:00", "13:00"), force=True)
    assert db.run(shown.format("rollup"))[2:4] == [(20, 20, {"20": 1}), lacking]
    assert db.status("rollup")["sealed_before"] == moment("16:00")


def test_rebuild_shows_the_old_result_until_the_new_is_whole(db, capture):
    config = started(db, hourly(capture), *ROWS)
    db.run("CREATE VIEW report AS TABLE rollup; GRANT SELECT ON rollup TO PUBLIC")
    db.run("CREATE INDEX mine ON rollup (total)")
    seen, reader = [], db.connect()

    def look(_record):
        seen.append(reader.execute("SELECT total FROM report ORDER BY hour").fetchall())

    operations.run_once(db.transform(merged(config, OVER_FIVE)), look)
    assert len(seen) > 2
    assert all(rows == [(11,), (22,)] for rows in seen)
    assert totals(db, "report") == {("10h", "a"): 10, ("11h", "a"): 20}
    assert db.value("SELECT has_table_privilege('public', 'rollup', 'SELECT')")
    assert db.value("SELECT to_regclass('mine')")


@pytest.mark.parametrize(
    ("pivot", "rows"),
    [
        (DAILY, [("a", 4, 33)]),
        ({"group_by": {"k": None}}, [(2, 11), (2, 22)]),
        ({"group_by": {"k": {"terms": {"field": "v"}}}}, [(v, 1, v) for v in (1, 2, 10, 20)]),
        ({"aggregations": {"total": None}}, [("a", 2), ("a", 2)]),
        (
            {"aggregations": {"total": {"sum": None, "avg": {"field": "v"}}}},
            [("a", 2, 5.5), ("a", 2, 11)],
        ),
    ],
)
@pytest.mark.wide(after=2)
def test_other_keys_and_columns(db, pivot, rows):
    config = merged(started(db, hourly("triggers"), *ROWS), {"pivot": pivot})
    db.run_once(config)
    assert sorted(row[1:] for row in db.run("TABLE rollup")) == rows
    db.run("UPDATE ev SET v = v + 1")
    db.run_once(config)
    assert is_exact(db)


def test_view_on_a_removed_column_keeps_the_old_result_and_is_named(db):
    config = started(db, hourly("poll"), *ROWS)
    db.run("CREATE VIEW report AS TABLE rollup")
    config = with_metrics(config, total=None)
    with pytest.raises(TransformdError, match="view report depends on column total"):
        db.run_once(config)
    assert (totals(db, "report"), health(db)) == (ALL, "yellow")
    db.run("DROP VIEW report")
    db.run_once(config)
    assert (len(db.run("TABLE rollup")[0]), health(db)) == (3, "green")


def test_change_that_would_lose_history_leaves_the_old_definition_running(db, capture):
    config = sealed_and_purged(db, capture)
    add(db, ("11:15", "a", 3))
    db.run_once(merged(config, OVER_FIVE))
    operations.reset(stored(db))
    assert (totals(db), health(db)) == (ALL | {("11h", "a"): 25}, "yellow")
    assert "would lose sealed history" in issues(db)["definition"]
    db.run_once(config)
    assert health(db) == "green"

    running = db.transform(merged(config, OVER_FIVE))
    running.catch_up()
    operations.reset(stored(db), force=True)
    running.catch_up()
    assert (totals(db), health(db)) == ({("11h", "a"): 20}, "green")
    assert db.status("rollup")["sealed_before"] == moment("11:00")


def test_old_result_stays_if_it_ages_before_the_new_one_is_built(db, capture):
    set_clock(db, "12:00")
    config = started(db, hourly(capture, source={"retention": "1d"}), *ROWS)
    changed = db.transform(merged(config, OVER_FIVE))
    changed.compiled()
    set_clock(db, "2025-01-02 10:30")
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 10:30'")
    with pytest.raises(TransformdError, match="reset rollup --force"):
        changed.catch_up()
    assert totals(db) == ALL
    operations.reset(stored(db), force=True)
    assert (totals(db), health(db)) == ({("11h", "a"): 20}, "green")


def rebuilding(db, config):
    """A new definition whose first checkpoint has left all buckets to a build."""
    changed = db.transform(merged(config, OVER_FIVE))
    changed.checkpoint(changed.compiled(), [], False, False)
    return changed


def test_rebuild_goes_through_buckets_that_aged_meanwhile_and_still_have_their_rows(db):
    set_clock(db, "12:00")
    changed = rebuilding(db, started(db, hourly("poll", source={"retention": "1d"}), *ROWS))
    set_clock(db, "2025-01-02 10:30")
    changed.catch_up()
    assert totals(db) == {("10h", "a"): 10, ("11h", "a"): 20}


def test_old_result_stays_if_a_purge_that_the_config_does_not_know_of_meets_the_rebuild(db):
    config = started(db, hourly("triggers"), *ROWS * 30)
    changed = rebuilding(db, config)
    db.run("TRUNCATE ev")
    with pytest.raises(TransformdError, match="reset rollup --force"):
        changed.catch_up()
    assert totals(db) == {key: 30 * total for key, total in ALL.items()}


def test_changing_how_changes_are_found_keeps_history(db):
    config = sealed_and_purged(db, "poll")
    db.run("ALTER TABLE ev ADD seen timestamptz DEFAULT now(); CREATE INDEX ON ev (seen)")
    for number, sync in enumerate(
        [
            {"capture": "triggers"},
            {"time": {"field": "seen"}},
            {"time": None},
            {"capture": "poll", "time": {"field": "seen", "delay": "0s"}},
            None,
        ],
        1,
    ):
        add(db, ("11:15", "a", 100))
        config = merged(config, {"sync": sync})
        db.run_once(config)
        add(db, ("11:20", "a", 100))
        db.run_once(config)
        assert (totals(db), health(db)) == (ALL | {("11h", "a"): 22 + 200 * number}, "green")
    assert not [name for (name,) in db.run(OURS) if not name.startswith("t1_")]


def test_table_gives_way_to_a_parent(db):
    started(db, hourly("poll"), *ROWS)
    db.run_once(hourly("triggers", id="daily", pivot=DAILY))
    add(db, ("11:15", "a", 100))
    db.run_once(hourly("poll"))
    db.run_once(child())
    assert totals(db, "daily") == {("00h", "a"): 133}
    assert db.run("SELECT 1 FROM pg_trigger WHERE NOT tgisinternal") == []


def test_source_moves_to_another_database(db, other_db, monkeypatch):
    monkeypatch.setenv("SOURCE", other_db.url)
    config = sealed_and_purged(db, "triggers")
    other_db.run(events.TABLE)
    add(other_db, ("11:05", "a", 7))
    db.run_once(merged(config, {"source": {"url": "${SOURCE}"}}))
    assert totals(db) == ALL | {("11h", "a"): 7}
    assert db.run("SELECT 1 FROM pg_trigger WHERE NOT tgisinternal") == []
    operations.delete(db.databases, "rollup")
    assert other_db.run(OURS) == []
    assert other_db.value("SELECT to_regnamespace('transformd')") is None


def test_destination_moves_to_another_database_unless_history_would_stay(db, other_db, monkeypatch):
    monkeypatch.setenv("DEST", other_db.url)
    config = started(db, hourly("triggers"), *ROWS)
    db.run_once(merged(config, {"dest": {"url": "${DEST}"}}))
    assert totals(other_db) == totals(db) == ALL
    assert db.value("SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal") == 3
    operations.seal(stored(db), instant("11:00"))
    with (
        db.create(db.server, f"{db.name}_third") as third,
        pytest.raises(Invalid, match="sealed history in"),
    ):
        db.run_once(merged(config, {"dest": {"url": third.url}}))


def test_stop_lasts_across_restarts_and_loses_nothing(db, capture):
    config = started(db, hourly(capture), *ROWS)
    running = db.transform(config)
    running.step()
    operations.set_stopped(db.databases, "rollup", stopped=True)
    db.run("DELETE FROM ev WHERE v < 5")
    running.step()
    db.run_once(merged(config, {"frequency": "1s"}))
    assert (totals(db), db.status("rollup")["state"]) == (ALL, "stopped")
    operations.set_stopped(db.databases, "rollup", stopped=False)
    running.catch_up(sweep=capture == "poll")
    assert totals(db) == {("10h", "a"): 10, ("11h", "a"): 20}
    assert db.status("rollup")["state"] == "started"


def test_batch_is_built_when_first_seen_on_start_and_when_run_once(db):
    config = started(db, hourly("poll", sync=None), ("10:05", "a", 1), ("2999-01-01", "a", 2))
    assert (len(totals(db)), db.status("rollup")["state"]) == (2, "stopped")
    db.run("TRUNCATE ev")
    add(db, ("10:05", "a", 4))
    db.transform(config).catch_up()
    assert len(totals(db)) == 2
    operations.set_stopped(db.databases, "rollup", stopped=False)
    db.transform(config).catch_up()
    assert totals(db) == {("10h", "a"): 4}
    add(db, ("10:10", "a", 8))
    db.run_once(config)
    assert totals(db) == {("10h", "a"): 12}


def test_now_in_a_batch_moves_with_each_build_and_keeps_history(db):
    def until(time):
        return {"range": {"ts": {"lt": time}}}

    set_clock(db, "11:07")
    config = hourly("poll", sync=None, source={"query": until("now")})
    config = started(db, with_metrics(config, older={"filter": until("now-10m")}), *ROWS)
    operations.seal(stored(db), instant("11:00"))
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 11:00'")
    set_clock(db, "11:17")
    shown = "SELECT total, older FROM rollup ORDER BY hour"
    assert (db.run(shown), is_exact(db)) == ([(11, 2), (2, 0)], True)
    db.run_once(config)
    assert db.run(shown) == [(11, 2), (22, 1)]
    set_clock(db, "11:30")
    db.transform(with_metrics(config, top={"max": {"field": "v"}})).catch_up()
    assert (db.run(shown), health(db)) == ([(11, 2), (22, 2)], "green")


def test_delete_leaves_only_the_table(db, capture):
    config = started(db, hourly(capture), *ROWS)
    running = db.transform(config)
    running.step()
    db.run_once(child())
    with pytest.raises(Invalid, match="delete them first: daily"):
        operations.delete(db.databases, "rollup")
    operations.delete(db.databases, "daily", drop_dest=True)
    operations.delete(db.databases, "rollup")
    add(db, ("10:15", "a", 4))
    with pytest.raises(NotFound):
        running.step()
    assert (
        db.run(OURS) == db.run("TABLE transformd.status") == db.run("TABLE transformd.runs") == []
    )
    assert (totals(db), db.value("SELECT to_regclass('daily')")) == (ALL, None)


def test_delete_works_once_the_source_is_gone(db):
    started(db, hourly("triggers"), *ROWS)
    db.run("DROP TABLE ev")
    operations.delete(db.databases, "rollup", drop_dest=True)
    assert db.run(OURS) == []


def test_delete_needs_force_once_the_source_database_is_gone(db, new_db, monkeypatch):
    with new_db() as source:
        monkeypatch.setenv("SOURCE", source.url)
        source.run(events.TABLE)
        db.run_once(hourly("triggers", source={"url": "${SOURCE}"}))
    with pytest.raises(TransformdError, match=r"does not exist.*delete rollup --force"):
        operations.delete(db.databases, "rollup")
    assert health(db) == "green"
    assert "its triggers stay" in operations.delete(db.databases, "rollup", force=True)[0]
    assert db.run(OURS) == []
