"""Minutes, hours and days under random changes, against a direct aggregation of the raw rows."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import events
from transformd.engine.commands import operations
from transformd.engine.commands.verify import verify
from transformd.time.instants import from_datetime

START = datetime(2025, 3, 28, tzinfo=UTC)  # Berlin's clocks change two days later
METRICS = {
    "total": {"sum": {"field": "v"}},
    "v": {"extended_stats": {"field": "v"}},
    "p": {"percentiles": {"field": "v", "percents": [50, 99], "approximate": True}},
    "users": {"cardinality": {"field": "user_id", "approximate": True}},
    "slow": {"filter": {"range": {"v": {"gte": 500}}}},
}
DIRECT = """
    SELECT date_trunc(%s, ts, 'Europe/Berlin') AS at, {keys} count(*) AS doc_count,
           sum(v) AS total, min(v) AS v_min, max(v) AS v_max, avg(v)::float8 AS v_avg,
           var_pop(v)::float8 AS v_variance, count(*) FILTER (WHERE v >= 500) AS slow,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY v) AS p_50,
           percentile_cont(0.99) WITHIN GROUP (ORDER BY v) AS p_99, count(DISTINCT user_id) AS users
    FROM (TABLE ev UNION ALL TABLE purged) e GROUP BY {keys} 1 ORDER BY {keys} 1
"""
TOLERANCES = {"p_50": 0.01, "p_99": 0.01, "users": 0.03, "v_avg": 1e-9, "v_variance": 1e-9}


def level(name, unit, source, keys):
    at = {"field": "ts", "calendar_interval": unit, "time_zone": "Europe/Berlin"}
    group_by = {"at": {"date_histogram": at}} | {key: {"terms": {"field": key}} for key in keys}
    return {
        "id": name,
        "source": source,
        "pivot": {"group_by": group_by, "aggregations": "inherit"},
    }


@pytest.mark.wide(after=1)
def test_three_levels_equal_a_direct_aggregation(db, capture):
    db.run(events.TABLE + "; ALTER TABLE ev ADD user_id int; CREATE TABLE purged (LIKE ev)")
    first = level("minute", "1m", {"table": "ev", "retention": "forever"}, ["k"])
    first = events.merged(
        first, {"sync": events.hourly(capture)["sync"], "pivot": {"aggregations": METRICS}}
    )
    configs = [
        first,
        level("hour", "1h", {"transform": "minute"}, ["k"]),
        level("day", "1d", {"transform": "hour"}, []),
    ]
    dice, sealed = random.Random(capture), START
    for round_number in range(12):
        if round_number % 5 == 0:  # a restart
            chain = [db.transform(config) for config in configs]
        newest = START + timedelta(hours=8 * (round_number + 1))
        change(db, dice, sealed, newest)
        if round_number in (6, 9):
            sealed = newest - timedelta(hours=30)
            operations.seal(chain[0], from_datetime(sealed))
            purge = "WITH gone AS (DELETE FROM ev WHERE ts < %s RETURNING *) INSERT INTO purged TABLE gone"
            db.run(purge, [sealed])
        for transform in chain:
            transform.catch_up(sweep=capture == "poll")
        for name, keys in (("minute", "k,"), ("hour", "k,"), ("day", "")):
            wanted = db.dicts(DIRECT.format(keys=keys), [name])
            shown = db.dicts(f'SELECT {", ".join(wanted[0])} FROM "{name}" ORDER BY {keys} at')
            assert shown == [
                {
                    c: pytest.approx(v, rel=TOLERANCES[c]) if c in TOLERANCES else v
                    for c, v in row.items()
                }
                for row in wanted
            ]
    assert [verify(transform).differing for transform in chain] == [[], [], []]


def change(db, dice, oldest, newest):
    def row():
        minutes = int((newest - oldest) / timedelta(minutes=1))
        ago = dice.choice([dice.randrange(5), dice.randrange(minutes)]) + dice.random()
        value = dice.choice([0, dice.randrange(1000), int(dice.lognormvariate(5, 2))])
        return (
            newest - timedelta(minutes=ago),
            dice.choice(["a", "b", None]),
            value,
            dice.randrange(300),
        )

    for _ in range(60):
        db.run("INSERT INTO ev (ts, k, v, user_id) VALUES (%s, %s, %s, %s)", row())
    ids = [row_id for (row_id,) in db.run("SELECT id FROM ev ORDER BY id")]
    for row_id in dice.sample(ids, 8):
        db.run(
            "UPDATE ev SET (ts, k, v, user_id) = (%s, %s, %s, %s) WHERE id = %s", [*row(), row_id]
        )
    db.run("DELETE FROM ev WHERE id = ANY(%s)", [dice.sample(ids, 8)])
