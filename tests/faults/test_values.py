"""Times, keys and numbers at the edges. Each is read by a first build and then as late rows."""

import json
import math
import random
from decimal import Decimal

import pytest

from tests.support import events
from tests.support.events import add, hourly, totals
from tests.support.rollups import is_exact, moment, started
from transformd.engine.commands import operations

CALENDARS = {
    "missing midnight": (
        {"calendar_interval": "1d", "time_zone": "America/Sao_Paulo"},
        {
            "2014-10-18 03:00": ["2014-10-19 02:30"],
            "2014-10-19 03:00": ["2014-10-19 03:00", "2014-10-20 01:59"],
            "2014-10-20 02:00": ["2014-10-20 02:00"],
        },
    ),
    "doubled midnight": (
        {"calendar_interval": "1d", "time_zone": "America/Havana"},
        {"2024-11-03 04:00": ["2024-11-03 04:30", "2024-11-03 05:30"]},
    ),
    "weeks": (
        {"calendar_interval": "1w"},
        {"2024-12-30": ["2025-01-05"], "2025-01-06": ["2025-01-06", "2025-01-09"]},
    ),
    "quarters from February": (
        {"calendar_interval": "1q", "offset": "+1M"},
        {
            "2024-11-01": ["2025-01-31"],
            "2025-02-01": ["2025-02-01", "2025-04-30"],
            "2025-05-01": ["2025-05-01"],
        },
    ),
    "repeated hour": (
        {"calendar_interval": "1h", "time_zone": "Europe/Berlin"},
        {"2024-10-27 00:00": ["2024-10-27 00:30"], "2024-10-27 01:00": ["2024-10-27 01:30"]},
    ),
    "week across a clock change": (
        {"calendar_interval": "1w", "time_zone": "Europe/Berlin"},
        {"2025-03-23 23:00": ["2025-03-30 21:59"], "2025-03-30 22:00": ["2025-03-30 22:00"]},
    ),
    "weeks from Sunday, on which the clocks change": (
        {"calendar_interval": "1w", "time_zone": "America/New_York", "week_start": "sunday"},
        {
            "2024-03-03 05:00": ["2024-03-10 04:30"],
            "2024-03-10 05:00": ["2024-03-10 05:00", "2024-03-17 03:59"],
            "2024-03-17 04:00": ["2024-03-17 04:00"],
        },
    ),
    "offset across a clock change": (
        {"calendar_interval": "1d", "time_zone": "Europe/Berlin", "offset": "+6h"},
        {
            "2025-03-30 05:00": ["2025-03-30 12:00", "2025-03-31 03:59"],
            "2025-03-31 04:00": ["2025-03-31 04:00"],
        },
    ),
    "edges": (
        {"calendar_interval": "1h"},
        {"10:00": ["10:00", "10:59:59.999999"], "11:00": ["11:00"]},
    ),
}


@pytest.mark.parametrize("calendar", CALENDARS)
@pytest.mark.wide(after=3)
def test_buckets_start_where_the_calendar_says(db, capture, calendar):
    options, buckets = CALENDARS[calendar]
    config = hourly(capture, pivot={"group_by": {"hour": {"date_histogram": options}}})
    rows = [(time, "a", 1) for times in buckets.values() for time in times]
    started(db, config, *rows)
    counts = "SELECT hour, doc_count FROM rollup"
    assert dict(db.run(counts)) == {moment(start): len(times) for start, times in buckets.items()}
    add(db, *rows)
    db.run_once(config)
    assert dict(db.run(counts)) == {moment(start): 2 * len(t) for start, t in buckets.items()}


@pytest.mark.parametrize(
    ("kind", "zone", "start"),
    [
        ("timestamp", "UTC", "2025-01-01 00:00:00+00"),
        ("timestamp", "Asia/Tokyo", "2024-12-31 00:00:00+00"),
        ("date", "Asia/Tokyo", "2025-01-01"),
    ],
)
def test_zones_of_the_role_and_the_writer_do_not_leak(db, capture, kind, zone, start):
    db.run(f"ALTER DATABASE {db.name} SET TimeZone = 'Pacific/Kiritimati'")
    db.run(f"{events.TABLE}; ALTER TABLE ev ALTER ts TYPE {kind}")
    writer = db.connect()
    writer.execute("SET TimeZone = 'America/Los_Angeles'; SET DateStyle = 'SQL, DMY'")
    daily = {"hour": {"date_histogram": {"calendar_interval": "1d"}}}
    config = hourly(capture, source={"time_zone": zone}, pivot={"group_by": daily})
    for _ in range(2):
        add(writer, ("02:00", "a", 1))
        db.run_once(config)
    assert db.run("SELECT hour::text, total FROM rollup") == [(start, 2)]


def test_extreme_times(db, capture):
    times = [
        "infinity",
        "-infinity",
        None,
        "0001-01-01 BC",
        "1969-12-31 23:59:59.9",
        "200000-01-01",
    ]
    config = started(db, hourly(capture), *((time, "a", 1) for time in times))
    db.run("UPDATE ev SET v = 2")
    assert operations.waiting_rows(db.transform(config)) == 1
    db.run_once(config)
    assert dict(db.run("SELECT hour::text, total FROM rollup")) == {
        None: 6,
        "0001-01-01 00:00:00+00 BC": 2,
        "1969-12-31 23:00:00+00": 2,
    }


@pytest.mark.parametrize(
    "options",
    [
        {"calendar_interval": "10y"},
        {"calendar_interval": "1y", "time_zone": "America/New_York"},
        {"calendar_interval": "1w"},
    ],
)
def test_the_first_day_of_postgresql_under_wide_buckets(db, capture, options):
    config = hourly(capture, pivot={"group_by": {"hour": {"date_histogram": options}}})
    started(db, config, ("4713-01-01 BC", "a", 1), (None, "a", 8), ("2000-01-01", "a", 16))
    add(db, ("4713-01-01 01:00 BC", "a", 2))
    db.run_once(config)
    shown = db.run("SELECT hour < '4712-01-01 BC', total FROM rollup ORDER BY hour")
    assert (shown, is_exact(db)) == ([(True, 3), (False, 16), (None, 8)], True)


@pytest.mark.parametrize("comes", ["first", "late"])
def test_long_key(db, capture, comes):
    long = random.Random(0).randbytes(2000).hex() + "\\x"
    config = started(db, hourly(capture), ("10:10", "a", 2), ("11:05", "a", 4))
    add(db, ("10:05", long, 1), ("10:06", long + "!", 8))
    if comes == "first":
        operations.delete(db.databases, "rollup", drop_dest=True)
    db.run_once(config)
    db.run("DELETE FROM ev WHERE v = 8")
    db.run_once(config)
    assert totals(db) == {("10h", long): 1, ("10h", "a"): 2, ("11h", "a"): 4}


def test_long_key_that_only_a_new_definition_meets(db):
    long = random.Random(0).randbytes(2000).hex()
    config = hourly("triggers", source={"where": "v > 1"})
    started(db, config, ("10:05", long, 1), ("10:10", "a", 2))
    db.run_once(hourly("triggers"))
    assert totals(db) == {("10h", long): 1, ("10h", "a"): 2}


def test_null_empty_and_look_alike_keys(db, capture):
    keys = [
        None,
        "",
        " ",
        "NULL",
        "null",
        "a",
        "A",
        "a ",
        "\u00e9",
        "e\u0301",
        "{}",
        '"',
        "\\N",
        "\\",
    ]
    config = started(db, hourly(capture), *(("10:05", key, 1) for key in keys))
    add(db, *(("10:10", key, number) for number, key in enumerate(keys)))
    db.run("DELETE FROM ev WHERE ts = '2025-01-01 10:05'")
    db.run_once(config)
    assert totals(db) == {("10h", key): number for number, key in enumerate(keys)}
    db.run("DELETE FROM ev WHERE k IS NULL OR k = 'null'")
    db.run_once(config)
    assert {key for _, key in totals(db)} == set(keys) - {None, "null"}


def test_nan_and_empty_input(db, capture):
    db.run(f"{events.TABLE}; ALTER TABLE ev ALTER v TYPE float8")
    add(db, ("10:05", "a", 1), ("10:10", "a", 3), ("10:15", "a", math.nan), ("11:05", "a", None))
    metrics = {
        "top": {"max": {"field": "v"}},
        "p": {"percentiles": {"field": "v", "percents": [95]}},
    }
    config = hourly(capture, pivot={"aggregations": metrics})
    shown = "SELECT doc_count, total, top, p_95 FROM rollup ORDER BY hour"
    db.run_once(config)
    assert json.dumps(db.run(shown)) == "[[3, NaN, NaN, NaN], [1, 0.0, null, null]]"
    db.run("DELETE FROM ev WHERE v = 'NaN'")
    db.run_once(config)
    assert db.run(shown) == [(2, 4, 3, pytest.approx(2.9)), (1, 0, None, None)]


def test_no_overflow_and_no_lost_precision(db, capture):
    db.run(f"{events.TABLE}; ALTER TABLE ev ALTER v TYPE bigint, ADD f float8, ADD n numeric")
    metrics = {name: {"sum": {"field": name}} for name in "fn"}
    config = hourly(capture, pivot={"aggregations": metrics})
    for f, n in (("0.1", "1e30"), ("1e18", "1e-30"), ("0.2", "0")):
        db.run(f"INSERT INTO ev VALUES (DEFAULT, '2025-01-01', 'a', {2**63 - 1}, {f}, {n})")
        db.run_once(config)
    db.run("UPDATE ev SET f = 0 WHERE f > 1")
    db.run_once(config)
    exact = Decimal(f"1{'0' * 30}.{'0' * 29}1")
    assert db.run("SELECT total, f, n FROM rollup") == [
        (3 * (2**63 - 1), pytest.approx(0.3), exact)
    ]


def test_groups_whose_sums_are_zero_stay(db, capture):
    config = started(db, hourly(capture), ("10:05", "a", 0), ("10:05", "b", 5))
    add(db, ("10:10", "b", -5), ("10:10", "c", None))
    db.run_once(config)
    assert totals(db) == {("10h", key): 0 for key in "abc"}


def test_group_leaves_a_having_filter_and_comes_back(db, capture):
    over_five = {"bucket_selector": {"buckets_path": {"t": "total"}, "script": "params.t > 5"}}
    config = started(
        db, hourly(capture, pivot={"aggregations": {"big": over_five}}), ("10:05", "a", 6)
    )
    for change, shown in ((-2, {}), (3, {("10h", "a"): 7})):
        add(db, ("10:10", "a", change))
        db.run_once(config)
        assert (totals(db), is_exact(db)) == (shown, True)


@pytest.mark.parametrize(
    "days", [{"field": "days"}, {"field": "day", "missing": "2025-01-09"}, {"sql": "days[1]"}]
)
def test_buckets_of_dates_are_dates(db, days):
    db.run("CREATE TABLE stays AS SELECT NULL::date AS day, '{2025-01-09}'::date[] AS days")
    weeks = {**days, "calendar_interval": "1w", "time_zone": "America/New_York"}
    db.run_once(
        {"source": {"table": "stays"}, "pivot": {"group_by": {"week": {"date_histogram": weeks}}}}
    )
    assert db.run("SELECT week::text, doc_count FROM rollup") == [("2025-01-06", 1)]
    assert is_exact(db)
