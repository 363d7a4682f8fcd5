"""What a clock sealed and dropped while it ran ahead, once it has been put right."""

from tests.support.clock import set_clock
from tests.support.events import add, hourly
from tests.support.rollups import DAILY, child, issues, moment, started

ROWS = [(f"2025-01-{day:02} 10:00", "a", 1) for day in range(1, 11)]
NOW = "2025-01-10 12:00"


def run_at(db, time, *configs):
    set_clock(db, time)
    for config in configs:
        db.run_once(config)


def sums(db, table="rollup"):
    return [total for (total,) in db.run(f"SELECT total FROM {table} ORDER BY hour")]


def test_buckets_that_were_sealed_early_follow_the_source_again(db, capture):
    set_clock(db, NOW)
    config = started(db, hourly(capture, pivot=DAILY, source={"retention": "7d"}), *ROWS)
    run_at(db, "2025-01-15 12:00", config)
    db.run("DELETE FROM ev WHERE ts < '2025-01-06'")
    run_at(db, NOW, config)
    assert db.status("rollup")["sealed_before"] == moment("2025-01-06")
    db.run("UPDATE ev SET v = 2")
    db.run_once(config)
    assert sums(db) == [1] * 5 + [2] * 5


def test_a_chain_gets_back_what_the_source_still_has_and_health_names_the_rest(db):
    set_clock(db, NOW)
    policy = {"time": {"field": "hour", "max_age": "20d"}}
    config = hourly("triggers", source={"retention": "7d"}, retention_policy=policy)
    chain = started(db, config, *ROWS), child()
    run_at(db, NOW, *chain)
    db.run("DELETE FROM ev WHERE ts < '2025-01-03'")
    run_at(db, "2026-01-10 12:00", *chain, *chain)
    assert sums(db) == []
    run_at(db, NOW, *reversed(chain), *chain)
    add(db, ("2025-01-09 11:00", "a", 2), ("2025-01-10 11:00", "a", 4))
    run_at(db, NOW, *chain)
    assert sums(db, "daily") == [1] * 8 + [3, 5]
    assert sum(sums(db)) == 7 + 6
    assert "to 2025-01-03T13:00:00Z" in issues(db)["dropped_early"]
