"""Renaming, removing and adding, where the rows of sealed buckets are gone."""

import pytest

from tests.support.clock import set_clock
from tests.support.database import config_of
from tests.support.events import add, hourly, merged
from tests.support.rollups import (
    between,
    child,
    health,
    instant,
    is_exact,
    started,
    statistic,
    stored,
)
from transformd.engine.commands import operations
from transformd.engine.commands.plan import plan_run
from transformd.errors import Invalid
from transformd.search import search_transform

ROWS = [("10:05", "a", 1), ("10:10", "b", 10), ("11:05", "a", 2), ("11:10", "a", 20)]
TOTAL, TOP, VS = {"sum": {"field": "v"}}, {"max": {"field": "v"}}, {"terms": {"field": "v"}}
HOUR, K = hourly("poll")["pivot"]["group_by"].values()


def pivot(config, keys=None, **aggregations):
    keys = keys or config["pivot"]["group_by"]
    return config | {"pivot": {"group_by": keys, "aggregations": aggregations}}


def close(db, end):
    operations.seal(stored(db), instant(end))
    db.run(f"DELETE FROM ev WHERE ts < '2025-01-01 {end}'")


def shown(db, columns, table="rollup"):
    return db.run(f"SELECT {columns} FROM {table} ORDER BY hour, 1")


def applied(db, config):
    """Gives what `plan` said beforehand."""
    planned = plan_run(db.databases, config_of(config))[0]
    db.run_once(config)
    assert health(db, planned.id) == "green"
    return planned


def test_names_change_and_swap_under_views_and_children(db, capture):
    def named(key, total, top, inner):
        path = {"buckets_path": {"t": total}}
        return pivot(
            hourly(capture),
            {"hour": HOUR, key: K},
            **{total: TOTAL, top: TOP},
            big={"filter": {"range": {"v": {"gt": 5}}}, "aggs": {inner: TOTAL}},
            twice={"bucket_script": path | {"script": "params.t * 2"}},
            some={"bucket_selector": path | {"script": "params.t > 1"}},
        )

    started(db, named("k", "total", "top", "sum"), *ROWS)
    db.run_once(child(interval="1h"))
    close(db, "11:00")
    operations.seal(stored(db, "daily"), instant("11:00"))
    for table in ("rollup", "daily"):
        db.run(f"CREATE VIEW of_{table} AS TABLE {table}")
    before, read = shown(db, "*"), statistic(db, "documents_processed")
    assert db.run("TABLE transformd.issues") == []

    config = named("kind", "top", "total", "all")
    planned = plan_run(db.databases, config_of(config))[0]
    assert (planned.action, planned.loses) == ("adjust", [])
    assert "total to top, top to total" in planned.summary
    db.transform(config).catch_up()
    db.transform(child(interval="1h")).catch_up()
    assert shown(db, "*", "of_rollup") == shown(db, "*", "of_daily") == before
    assert shown(db, "kind, top, total, big_all") == [("b", 10, 10, 10), ("a", 22, 20, 20)]
    assert shown(db, "top, total", "daily") == [(10, 10), (22, 20)]
    assert statistic(db, "documents_processed") <= read + 2  # the child's unsealed bucket
    add(db, ("11:15", "a", 3))
    db.run_once(config)
    assert (shown(db, "top")[1], health(db)) == ((25,), "green")


def test_a_removed_metric_returns_for_the_buckets_that_were_sealed_with_it(db, capture):
    later = [("12:05", "a", 4), ("13:05", "a", 8)]
    whole = started(db, pivot(hourly(capture), total=TOTAL, top=TOP, vs=VS), *ROWS, *later)
    db.run_once(child(interval="1h"))
    close(db, "11:00")
    operations.seal(stored(db, "daily"), instant("11:00"))
    assert applied(db, pivot(whole, total=TOTAL)).loses == ['the column "top"', 'the column "vs"']
    db.run_once(child(interval="1h"))
    assert len(shown(db, "*")[0]) == len(shown(db, "*", "daily")[0]) == 4
    db.run("UPDATE ev SET v = v + 1")
    db.run_once(pivot(whole, total=TOTAL))
    close(db, "12:00")
    operations.seal(stored(db), instant("13:00"))

    assert applied(db, whole).action == "extend"
    db.run_once(child(interval="1h"))
    wanted = [
        (1, 1, {"1": 1}),
        (10, 10, {"10": 1}),
        (24, None, None),
        (5, 5, {"5": 1}),
        (9, 9, {"9": 1}),
    ]
    assert shown(db, "total, top, vs") == shown(db, "total, top, vs", "daily") == wanted
    assert is_exact(db)


def test_erase_and_force_reach_the_states_of_a_removed_metric(db):
    whole = started(db, pivot(hourly("triggers"), total=TOTAL, top=TOP, vs=VS), *ROWS)
    everyone = child(interval="1h", keys=())
    db.run_once(everyone)
    operations.seal(stored(db, "daily"), instant("12:00"))
    close(db, "12:00")
    for config in (pivot(whole, total=TOTAL), everyone):
        db.run_once(config)
    operations.erase(stored(db), {"k": "b"})
    for (table,) in db.run("SELECT tablename FROM pg_tables WHERE tablename ~ '^t[0-9]_[0-9a-f]'"):
        cells = f"SELECT key FROM transformd.{table} t, json_each_text(to_json(t)) WHERE value IN ('b', '10')"
        assert db.run(cells) == []
    add(db, ("11:05", "a", 3))
    operations.refresh(stored(db), between("11:00", "12:00"), force=True)
    db.run("DELETE FROM ev")
    for config in (whole, everyone):
        db.run_once(config)
    assert shown(db, "total, top, vs") == [(1, 1, {"1": 1}), (3, None, None)]
    assert shown(db, "total, top, vs", "daily")[0] == (1, 1, {"1": 1})


def test_a_metric_that_is_removed_after_downtime_keeps_what_had_aged(db, capture):
    set_clock(db, "12:00")
    whole = pivot(hourly(capture, source={"retention": "3h"}), total=TOTAL, top=TOP)
    started(db, whole, *ROWS)
    add(db, ("11:15", "a", 30))
    set_clock(db, "15:00")
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 11:00'")
    db.run_once(pivot(whole, total=TOTAL))
    db.run("DELETE FROM ev")
    db.run_once(whole)
    assert shown(db, "total, top") == [(1, 1), (10, 10), (52, None)]


def test_an_added_key_is_null_in_sealed_buckets(db, capture):
    config = started(
        db, pivot(hourly(capture), total=TOTAL, ks={"terms": {"field": "k"}}, vs=VS), *ROWS
    )
    db.run_once(child(interval="1h"))
    close(db, "11:00")
    operations.seal(stored(db, "daily"), instant("11:00"))
    db.run("CREATE VIEW report AS SELECT hour, k, total FROM rollup")
    aggregations, keys = config["pivot"]["aggregations"], {"v": VS, "k": K, "hour": HOUR}
    planned = applied(db, pivot(config, keys, total=TOTAL, ks=aggregations["ks"]))
    assert (planned.action, "adds the key v" in planned.summary) == ("extend", True)
    add(db, ("11:15", "a", 2))
    applied(db, pivot(config, keys, **aggregations))
    db.run_once(child(interval="1h"))
    assert shown(db, "total", "daily") == [(1,), (10,), (24,)]
    applied(db, child(interval="1h", keys=("k", "v")))
    wanted = [
        (1, "a", None, {"a": 1}, {"1": 1}),
        (10, "b", None, {"b": 1}, {"10": 1}),
        (4, "a", 2, {"a": 2}, {"2": 2}),
        (20, "a", 20, {"a": 1}, {"20": 1}),
    ]
    assert shown(db, "total, k, v, ks, vs") == shown(db, "total, k, v, ks, vs", "daily") == wanted
    assert is_exact(db)
    with pytest.raises(Invalid, match="were sealed"):
        search_transform(db.databases, "rollup", {"query": {"term": {"v": 1}}})


def test_a_counter_that_is_put_back_does_not_take_the_rise_in_its_gap(db):
    rows = [
        (f"{hour}:{minute}", "a", hour * 60 + minute)
        for hour in (10, 11, 12)
        for minute in (10, 20)
    ]
    whole = started(db, pivot(hourly("triggers"), rise={"counter": {"field": "v"}}), *rows)
    close(db, "11:00")
    db.run_once(pivot(whole))
    close(db, "12:00")
    db.run_once(whole)
    assert shown(db, "rise") == [(10,), (None,), (10,)]


def test_a_query_keeps_history_through_the_same_changes(db):
    def query(columns, keys="1"):
        text = f"SELECT date_trunc('hour', ts) AS hour, {columns} FROM ev GROUP BY {keys}"
        return merged(
            hourly("triggers", pivot=None, source={"table": None, "time_zone": "UTC"}),
            {"select": text},
        )

    started(db, query("sum(v) AS total, max(v) AS top"), *ROWS)
    close(db, "11:00")
    applied(db, query("k, sum(v) AS amount", "1, 2"))
    applied(db, query("max(v) AS most, k AS kind, sum(v) AS amount", "1, 3"))
    assert shown(db, "kind, amount, most") == [(None, 11, 10), ("a", 22, 20)]


@pytest.mark.parametrize(
    "change",
    [{"aggregations": {"total": {"sum": {"field": "id"}}}}, {"group_by": {"k": None}}],
    ids=["another metric under the same name", "fewer keys"],
)
def test_plan_and_run_refuse_alike(db, change):
    config = merged(started(db, hourly("poll"), *ROWS), {"pivot": change})
    close(db, "11:00")
    assert plan_run(db.databases, config_of(config))[0].action == "refuse"
    db.run_once(config)
    assert (shown(db, "total"), health(db)) == ([(1,), (10,), (22,)], "yellow")
