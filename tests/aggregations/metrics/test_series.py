"""`counter` and `time_weighted_avg`, against a plain calculation over all of a series' rows."""

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from itertools import pairwise

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.commands import ROOT, invoke
from tests.support.database import config_of
from tests.support.rollups import child, health, is_exact, moment, started, stored
from transformd.engine.commands import operations
from transformd.engine.commands.preview import preview
from transformd.errors import Invalid
from transformd.search import search_table, search_transform
from transformd.time.instants import from_datetime

RISE = {"rise": {"counter": {"field": "v"}}}
METRICS = {
    **RISE,
    "held": {"time_weighted_avg": {"field": "v"}},
    "sloped": {"time_weighted_avg": {"field": "v", "method": "linear"}},
}
HOUR, DAY = 3600, 86400
START = datetime(2025, 1, 1, 18, tzinfo=UTC)


def config(capture="triggers", metrics=METRICS, **changes):
    return events.merged(events.hourly(capture, pivot={"aggregations": metrics}), changes)


def mean(points, start, end, *, is_linear):
    start, end, area = max(start, points[0][0]), min(end, points[-1][0]), Fraction(0)
    if start == end:
        return [value for time, value in points if time == start][-1]
    for (t0, v0), (t1, v1) in pairwise(points):
        if (a := max(t0, start)) < (b := min(t1, end)):
            slope = Fraction(v1 - v0, t1 - t0) * is_linear
            area += (b - a) * (v0 + slope * (a - t0) + v0 + slope * (b - t0)) / 2
    return area / (end - start)


def calculated(db, length, span=(0, 2**40), where="true"):
    """`{(bucket, k): [rise, held, sloped]}`, with times in seconds."""
    series, found = defaultdict(list), {}
    rows = f"SELECT k, extract(epoch FROM ts)::bigint, v FROM ev WHERE ts IS NOT NULL AND {where}"
    for k, time, value in db.run(f"{rows} ORDER BY ts, id"):
        series[k] += [(time, Fraction(value))] if value is not None else []
        if span[0] <= time < span[1]:
            found[time - time % length, k] = [0, None, None]
    for (bucket, k), results in found.items():
        start, end, points = max(bucket, span[0]), min(bucket + length, span[1]), series[k]
        for (_, before), (time, value) in pairwise(points):
            results[0] += (start <= time < end) * (value - before if value >= before else value)
        if any(start <= time < end for time, _ in points):
            results[1:] = (mean(points, start, end, is_linear=slopes) for slopes in (False, True))
    return found


def shown(db, table="rollup", columns="rise, held, sloped"):
    query = (
        f"SELECT extract(epoch FROM hour)::bigint, k, {columns} FROM {table} WHERE hour IS NOT NULL"
    )
    return {(bucket, k): results for bucket, k, *results in db.run(query)}


def same(ours, exact):
    def rounded(cells):
        return {c: [v if v is None else round(float(v), 7) for v in r] for c, r in cells.items()}

    assert rounded(ours) == rounded(exact)


def body(interval, span=None, metrics=METRICS):
    times = {"field": "ts", "calendar_interval": interval, "min_doc_count": 1}
    dates = {"date_histogram": times, "aggs": metrics}
    bounds = span and {"gte": span[0], "lt": span[1], "format": "epoch_second"}
    query = {"query": {"range": {"ts": bounds}}} if span else {}
    return {**query, "aggs": {"k": {"terms": {"field": "k"}, "aggs": {"t": dates}}}}


def answered(response):
    return {
        (date["key"] // 1000, term["key"]): [date[name]["value"] for name in METRICS]
        for term in response["aggregations"]["k"]["buckets"]
        for date in term["t"]["buckets"]
    }


def some_rows(chance, count, first, last):
    """On a coarse grid, so that times repeat and fall on the edges of buckets."""
    return [
        (START + timedelta(minutes=15 * chance.randint(first, last)), chance.choice("aab"), value)
        for value in chance.choices([None, *range(-3, 20)], k=count)
    ]


def test_a_chain_and_its_searches_follow_random_changes(db, capture):
    chance, now = random.Random(capture), 40
    set_clock(db, str(START + timedelta(minutes=15 * now + 1)))
    started(db, config(capture), (None, "a", 5), *some_rows(chance, 25, 0, now))
    fleet = child(name="fleet", keys=(), pivot={"aggregations": RISE})
    chain = [stored(db), db.transform(child()), db.transform(fleet)]
    for _ in range(8):
        events.add(db, *some_rows(chance, 3, now, now := now + 6), *some_rows(chance, 1, -8, now))
        pick = f"WHERE id % 23 = {chance.randrange(23)}"
        db.run(chance.choice([
            f"DELETE FROM ev {pick}",
            f"UPDATE ev SET v = nullif(v / 2, 3) {pick}",
            f"UPDATE ev SET ts = ts - interval '135 min', k = 'c' {pick}",
            f"DELETE FROM ev WHERE k = 'a' AND extract(hour FROM ts) = {chance.randrange(24)}",
        ]))  # fmt: skip
        set_clock(db, str(START + timedelta(minutes=15 * now + 1)))
        for transform in chain:
            transform.catch_up(sweep=capture == "poll")
        same(shown(db), calculated(db, HOUR))
        same(shown(db, "daily"), days := calculated(db, DAY))
        totals = {day: sum(r[0] for (d, _), r in days.items() if d == day) for day, _ in days}
        assert (
            dict(
                db.run(
                    "SELECT extract(epoch FROM hour)::int, rise FROM fleet WHERE hour IS NOT NULL"
                )
            )
            == totals
        )
    assert all(is_exact(db, transform.id) for transform in chain)
    events.add(db, *some_rows(chance, 6, now + 1, now + 12))  # which only the raw table has
    start = int(START.timestamp())
    for interval, length, span in (
        ("1h", HOUR, None),
        ("1d", DAY, (start + 2 * HOUR, start + 15 * HOUR)),
        ("1d", DAY, (start + 23 * HOUR, start + 24 * HOUR)),
    ):
        exact = calculated(db, length, *[span] * bool(span))
        same(answered(search_table(db.databases.default, "ev", body(interval, span))), exact)
        same(answered(search_transform(db.databases, "rollup", body(interval, span))), exact)
    same(answered(search_transform(db.databases, "daily", body("1d"))), calculated(db, DAY))


def test_floats_under_a_filter_in_another_database(db, other_db):
    db.run(f"{events.TABLE}; ALTER TABLE ev ALTER v TYPE float8")
    events.add(db, *((t, k, v and v / 8) for t, k, v in some_rows(random.Random(1), 60, 0, 40)))
    large = {"large": {"filter": {"range": {"v": {"gt": 1}}}, "aggs": METRICS}}
    db.run_once(remote := config(metrics=large, dest={"url": other_db.url}))
    db.run("DELETE FROM ev WHERE id % 4 = 0")
    db.run_once(remote)
    ours = shown(other_db, columns="large_rise, large_held, large_sloped")
    same({c: r for c, r in ours.items() if r[1]}, calculated(db, HOUR, where="v > 1"))


def test_a_day_is_as_long_as_its_zone_makes_it(db):
    days = {"hour": {"date_histogram": {"calendar_interval": "1d", "time_zone": "Europe/Berlin"}}}
    rows = (
        ("2025-10-25 12:00Z", "a", 0),
        ("2025-10-26 22:00Z", "a", 50),
        ("2025-10-28 00:00Z", "a", 0),
    )
    started(db, config(pivot={"group_by": days}), *rows)
    assert db.value("SELECT held FROM rollup WHERE hour = '2025-10-25 22:00Z'") == 50 / 25


def test_new_rows_merge_and_a_late_one_writes_only_its_neighbours(db):
    hours = [(f"{hour}:30", k, hour) for hour in (10, 11, 14, 15, 18) for k in "ab"]
    started(db, config(), *hours)
    transform, rows = stored(db), "SELECT extract(hour FROM hour)::int, k, xmin::text FROM rollup"
    events.add(db, ("18:40", "a", 30))
    transform.catch_up()
    last_run = "SELECT detail::jsonb -> 'totals' -> 'documents_processed' FROM transformd.progress"
    assert db.value(last_run) == len(hours) + 1
    before = set(db.run(rows))
    events.add(db, ("12:45", "a", 1))
    transform.catch_up()
    assert sorted(row[:2] for row in set(db.run(rows)) - before) == [
        (11, "a"),
        (12, "a"),
        (14, "a"),
    ]
    same(shown(db), calculated(db, HOUR))


def test_a_purge_changes_nothing_and_later_rows_change_no_sealed_value(db, capture):
    set_clock(db, "20:00")
    rows = ("10:15", "a", 5), ("10:45", "a", 7), ("13:30", "a", 20), ("10:30", "b", 1)
    started(db, config(capture), *rows)
    operations.seal(stored(db), from_datetime(moment("12:00")))
    before = shown(db)
    events.add(db, ("20:00", "b", 11))
    exact = calculated(db, HOUR) | before
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 12:00Z'")
    set_clock(db, "21:00")
    db.run_once(config(capture))
    same(shown(db), exact)
    operations.refresh(stored(db))
    same(shown(db), exact)
    assert (health(db), is_exact(db)) == ("green", True)


def test_rows_that_expire_still_lend_their_last_point(db):
    set_clock(db, "2025-01-05")
    policy = {"time": {"field": "hour", "max_age": "2d"}}
    started(db, config(retention_policy=policy), ("10:00", "a", 5), ("2025-01-04 10:00Z", "a", 8))
    assert db.run("SELECT rise FROM rollup") == [(3,)]


def test_it_can_be_previewed_and_added_to_a_running_transform(db):
    started(db, config(metrics={}), *some_rows(random.Random(2), 30, 0, 400))
    newest = preview(db.databases, config_of(config()), 3).rows()
    db.run_once(config())
    same(shown(db), calculated(db, HOUR))
    top = db.run("SELECT rise, held FROM rollup ORDER BY hour DESC, k LIMIT 3")
    assert [(row["rise"], row["held"]) for row in newest] == top


def test_what_would_mix_or_misplace_a_series_is_refused(db):
    started(db, config(), ("10:00", "a", 1))
    db.run_once(child(name="fleet", keys=(), pivot={"aggregations": RISE}))
    by_day = body("1d", metrics=RISE)["aggs"]["k"]["aggs"]
    in_ranges = {
        "r": {"date_range": {"field": "ts", "ranges": [{"to": "2025-01-02"}]}, "aggs": by_day}
    }
    inner = {"inner": {"terms": {"field": "id"}, "aggs": RISE}}
    for message, action in {
        "would mix them": lambda: search_transform(db.databases, "rollup", {"aggs": by_day}),
        "added up several": lambda: search_transform(db.databases, "fleet", {"aggs": by_day}),
        "all of its keys": lambda: db.run_once(child(keys=())),
        "exactly one date_histogram": lambda: search_table(
            db.databases.default, "ev", {"aggs": RISE}
        ),
        'may read "ts"': lambda: search_table(db.databases.default, "ev", {"aggs": in_ranges}),
        "of a whole row": lambda: db.run_once(config(metrics=inner, id="inner")),
    }.items():
        with pytest.raises(Invalid, match=message):
            action()


def test_the_example_fleet(db):
    example = ROOT / "configs/sensor_fleet.yaml"
    db.run("".join(line[1:] for line in example.read_text().splitlines()[2:7]))
    db.run("""
        INSERT INTO readings (at, sensor, watt_hours, celsius)
        SELECT date_trunc('day', now()) - interval '3 days' + n * interval '40 min', sensor, n % 50 * 10, n
        FROM generate_series(0, 72) n, unnest('{a,b}'::text[]) sensor
    """)
    invoke("run", "--once", example, "--database", db.url).ok()
    assert db.run("SELECT energy FROM fleet_daily ORDER BY day") == [(700,), (700,), (20,)]
    assert db.run("SELECT DISTINCT celsius FROM sensors_daily ORDER BY 1") == [(18,), (54,), (72,)]
