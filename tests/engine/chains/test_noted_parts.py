"""A child merges the parts that its parent merged. It must end up as if it had read the raw table."""

import random

import pytest

from tests.aggregations.metrics import pivots
from tests.support import events, schedules
from transformd.engine.backfill.workers import Build
from transformd.engine.commands import operations
from transformd.engine.commands.verify import verify

DAY = {"day": {"date_histogram": {"field": "ts", "calendar_interval": "1d"}}}
K = {"k": {"terms": {"field": "k"}}}
IN_SQL = {
    "v": {"extended_stats": {"field": "v"}},
    "f": {"stats": {"field": "f"}},
    "d": {"avg": {"field": "d"}},
    "scores": {"sum": {"field": "scores"}},
    "names": {"terms": {"field": "name", "size": 3}, "aggs": {"most": {"max": {"field": "v"}}}},
    "last": {"top_metrics": {"metrics": {"field": "name"}, "sort": {"seen": "desc"}, "size": 2}},
    "middle": {"geo_centroid": {"field": "spot"}},
}
SUMS = {"v": {"sum": {"field": "v"}}, "f": {"avg": {"field": "f"}}}
SKETCHES = SUMS | {
    "p": {"percentiles": {"field": "v", "percents": [50], "approximate": True}},
    "kinds": {"cardinality": {"field": "name", "approximate": True}},
}


def child(name, group_by, parent="rollup", aggregations="inherit", **source):
    pivot = {"group_by": group_by, "aggregations": aggregations}
    return {"id": name, "source": {"transform": parent, **source}, "pivot": pivot}


def from_raw_rows(config, aggregations):
    """A batch of the same meaning, which shares no state with the chain."""
    own = config["pivot"]["aggregations"]
    source = {"transform": None, "table": "ev"}
    source |= {"retention": "forever"} if "day" in config["pivot"]["group_by"] else {}
    pivot = {"aggregations": aggregations if own == "inherit" else own}
    return events.merged(config, {"id": f"{config['id']}_raw", "source": source, "pivot": pivot})


@pytest.mark.parametrize("aggregations", [IN_SQL, SUMS, SKETCHES], ids=["sql", "sums", "sketches"])
@pytest.mark.wide(after=1)
def test_children_that_lag_and_refresh_at_random(db, capture, aggregations):
    pivots.create(db)
    only_a = {"a": {"filter": {"term": {"k": "a"}}, "aggs": {"v": aggregations["v"]}}}
    children = [
        child("daily", DAY | K),
        child("ever", K, parent="daily"),
        child("whole", DAY, query={"bool": {"must_not": {"term": {"k": "b"}}}}),
        child("filtered", DAY, aggregations=only_a),
    ]
    chain = [db.transform(config) for config in (pivots.pivot(aggregations, capture), *children)]
    changes, dice = pivots.Changes(db, capture), random.Random(capture)
    for number in range(16):
        for _ in range(dice.choice([1, 3, 12])):
            changes.make()
        chain[0].catch_up(sweep=capture == "poll")
        for transform in chain[1:]:
            if number and dice.random() < 0.08:
                operations.request_refresh(transform)
            if not number or dice.random() < 0.6 or number % 8 == 7:
                transform.catch_up()
        for config in children if number % 8 == 7 else ():
            db.run_once(from_raw_rows(config, aggregations))
            order = ", ".join(config["pivot"]["group_by"])
            ours, theirs = (
                db.dicts(f"SELECT * FROM {config['id']}{suffix} ORDER BY {order}")
                for suffix in ("", "_raw")
            )
            assert ours == list(map(pivots.close_to, theirs))
    assert not any(verify(transform).differing for transform in chain)


@pytest.fixture
def chain(db):
    """A parent with 24 cells in a day, and its child."""
    rows = [(f"{hour:02}:00", "a", 1) for hour in range(24)]
    parent = schedules.started(db, events.hourly("triggers"), *rows)
    daily = db.transform(child("daily", DAY | K))
    daily.catch_up()
    return parent, daily


def rows_read(transform):
    return sum(run.statistics.documents_processed for run in transform.catch_up().runs)


def test_a_change_costs_a_child_only_itself(db, chain):
    parent, daily = chain
    ever = db.transform(child("ever", K, parent="daily"))
    ever.catch_up()
    events.add(db, ("10:30", "a", 5))
    db.run("DELETE FROM ev WHERE ts = '2025-01-01 03:00'")
    assert [rows_read(transform) for transform in (parent, daily, ever)] == [2, 2, 2]
    assert db.run("SELECT doc_count, total FROM ever") == [(24, 28)]


def test_a_part_that_a_build_has_read_counts_once(db, chain, monkeypatch):
    parent, daily = chain
    operations.request_refresh(daily)
    run = Build.run

    def after_a_change(build, seconds):
        events.add(db, ("10:30", "a", 5))
        parent.catch_up()
        run(build, seconds)

    monkeypatch.setattr(Build, "run", after_a_change)
    daily.catch_up()
    assert db.value("SELECT total FROM daily") == 29


@pytest.mark.parametrize(
    ("limits", "cost"),
    [(["_MOST_BYTES_OF_DELTAS"], 25), (["_MOST_BYTES_OF_DELTAS", "MOST_LISTED"], 26)],
)
def test_large_merges_leave_keys_and_then_only_buckets(db, monkeypatch, limits, cost):
    for name in limits:
        monkeypatch.setattr(f"transformd.compiler.change_records.{name}", 0)
    rows = [(f"{hour:02}:00", "a", 1) for hour in range(24)]
    parent = schedules.started(db, events.hourly("triggers"), *rows, ("10:00", "b", 1))
    daily = db.transform(child("daily", DAY | K))
    daily.catch_up()
    events.add(db, ("10:30", "a", 5))
    parent.catch_up()
    assert rows_read(daily) == cost
    assert db.run("SELECT k, total FROM daily ORDER BY k") == [("a", 29), ("b", 1)]


def test_many_parts_of_sketches_merge(db):
    pivots.create(db)
    parent = db.transform(pivots.pivot(SKETCHES))
    daily = db.transform(child("daily", DAY | K))
    for names in (["x"], ["y", "z"]):
        for name in names:
            pivots.insert(db, k=map(str, range(300)), name=[name] * 300, v=[7] * 300)
        parent.catch_up()
        cost = rows_read(daily)
    assert cost == 600
    assert db.run("SELECT count(*), kinds, p_50 FROM daily GROUP BY 2, 3") == [(300, 3, 7)]


def test_an_aligned_child_merges_no_part_into_its_open_bucket(db, chain):
    parent, _ = chain
    aligned = db.transform(child("aligned", DAY | K) | {"settings": {"align_checkpoints": True}})
    parent.catch_up(follow_clock=True)
    aligned.catch_up()
    db.run("INSERT INTO ev (ts, k, v) VALUES (now(), 'a', 1), ('2025-01-01 10:30', 'a', 5)")
    parent.catch_up(follow_clock=True)
    aligned.catch_up()
    assert db.run("SELECT total FROM aligned") == [(29,)]


def test_an_erased_group_leaves_no_part_behind(db, chain):
    parent, daily = chain
    whole = db.transform(child("whole", DAY))
    whole.catch_up()
    events.add(db, ("10:30", "secret", 5))
    parent.catch_up()
    mentions = "SELECT count(*) FROM transformd.parent_changes WHERE cells::text ~ 'secret'"
    assert db.value(mentions) == 2
    db.run("DELETE FROM ev WHERE k = 'secret'")
    operations.erase(parent, {"k": "secret"})
    assert db.value(mentions) == 0
    for transform in (parent, daily, whole):
        transform.catch_up()
    assert db.run("SELECT total FROM daily UNION ALL SELECT total FROM whole") == [(24,), (24,)]
