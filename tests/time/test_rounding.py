"""Rounding against a plain reading of its rule, in Python and in SQL."""

from datetime import UTC, datetime
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest

from transformd import sql
from transformd.time.datemath import parse_date
from transformd.time.instants import DAY, EARLIEST, HOUR, LATEST, MINUTE, SECOND, WEEK, to_sql_text
from transformd.time.rounding import Rounding
from transformd.time.zones import zone

HARD_ZONES = [
    *("America/New_York", "America/Havana", "America/Sao_Paulo", "America/St_Johns"),
    *("Australia/Lord_Howe", "Pacific/Apia", "Pacific/Kwajalein", "Antarctica/Troll"),
]
GRIDS = [
    {"length": HOUR, "calendar": True},
    {"length": DAY, "calendar": True},
    {"length": WEEK, "calendar": True},
    {"length": 90 * MINUTE},
    {"length": 6 * HOUR},
    {"length": DAY},
    {"length": DAY, "calendar": True, "offset": 6 * HOUR},
    {"months": 1, "calendar": True},
    {"months": 1, "calendar": True, "offset": 30 * DAY},
    {"months": 3, "calendar": True, "month_offset": 1},
    {"months": 5, "calendar": True, "offset": -HOUR},
    {"months": 12, "calendar": True},
    {"length": WEEK, "calendar": True, "weekday": 6},
    {"length": 1000 * DAY, "offset": -90 * DAY},
]
QUARTER = 15 * MINUTE


def at(text):
    return parse_date(text, zone("UTC"), None)


def near(change):
    return [change + step for step in (-HOUR, -1, 0, 20 * MINUTE, HOUR, 25 * HOUR)]


def walked_starts(name, grid, first, last):
    """Walk the clock a quarter of an hour at a time, and note where a bucket starts."""
    rules, length = ZoneInfo(name), grid.get("length")

    def wall(instant):
        offset = datetime.fromtimestamp(instant // SECOND, rules).utcoffset()
        return instant + int(offset.total_seconds()) * SECOND

    def on_grid(clock):
        if not length:
            return clock % DAY == 0 and datetime.fromtimestamp(clock // SECOND, UTC).day == 1
        return (clock - ((4 + grid.get("weekday", 0)) * DAY if length == WEEK else 0)) % length == 0

    starts, latest = [], wall(first - QUARTER)
    for instant in range(first, last, QUARTER):
        clock = wall(instant)
        if not grid.get("calendar"):
            passed = [*range(wall(instant - QUARTER) + QUARTER, clock, QUARTER), clock]
        elif length == HOUR:
            passed = [clock]
        else:
            passed = range(latest + QUARTER, clock + 1, QUARTER)
        latest = max(latest, clock)
        if any(map(on_grid, passed)):
            starts.append(instant)
    return starts


@pytest.mark.parametrize("name", HARD_ZONES)
def test_starts_are_those_of_a_walk_along_the_clock(name):
    changes = [c for c in zone(name).starts if at("1993") < c < at("2025") and c % QUARTER == 0]
    assert changes
    for grid in (grid for grid in GRIDS if not {"offset", "month_offset"} & set(grid)):
        if grid.get("months") == 12:
            continue
        rounding = Rounding(zone=zone(name), **grid)
        for change in changes[::3]:
            first, last = change - 2 * DAY, change + 2 * DAY
            found = [start for start, _ in rounding.buckets(first, last) if start >= first]
            assert found == walked_starts(name, grid, first, last), (grid, to_sql_text(change))


@pytest.mark.parametrize("step", [7, pytest.param(1, marks=pytest.mark.wide)])
def test_every_time_is_in_its_bucket_around_every_change_of_every_zone(step):
    # Many names share one file, and reading a zone is most of the work.
    names = sorted(files("tzdata").joinpath("zones").read_text().split())
    distinct = {files("tzdata.zoneinfo").joinpath(name).read_bytes(): name for name in names}
    for local in map(zone, list(distinct.values())[::step]):
        for grid in (GRIDS[1], GRIDS[3]):
            rounding = Rounding(zone=local, **grid)
            for instant in (change - early for change in local.starts[1:] for early in (1, 0)):
                start, end = rounding.floor(instant), rounding.next(instant)
                assert start <= instant < end, (local.name, grid, instant)
                assert rounding.floor(end - 1) == start, (local.name, grid, instant)


@pytest.mark.parametrize("name", [*HARD_ZONES, "UTC", "+05:45"])
def test_sql_agrees_with_python(db, name):
    extremes = [
        EARLIEST,
        EARLIEST + 400 * DAY,
        at("-0043-03-15"),
        at("0000-12-31"),
        at("0001-01-01") - 1,
    ]
    extremes += [-1, 0, at("9999-12-31T23:59"), at("+200000-02-29"), LATEST - 1]
    for grid in GRIDS:
        rounding = Rounding(zone=zone(name), **grid)
        times = [t + rounding.offset for c in zone(name).starts[1:] for t in near(c)] + extremes
        times = [t for t in times if t < LATEST]
        times += [rounding.floor(t) - step for t in times[::7] for step in (0, 1)]
        times = [t for t in times if t >= EARLIEST]
        array = sql.render(sql.array_literal(map(to_sql_text, times), "timestamptz"))
        start = sql.render(rounding.sql(sql.ref("t")))
        found = db.run(f"SELECT extract(epoch FROM {start}) * 1000000 FROM unnest({array}) t")
        assert [int(start) for (start,) in found] == list(map(rounding.floor, times)), grid


@pytest.mark.parametrize("name", [*HARD_ZONES, "+05:45"])
def test_sql_finds_the_end_of_a_bucket(db, name):
    for grid in GRIDS:
        rounding, changes = Rounding(zone=zone(name), **grid), [0, *zone(name).starts[1:40]]
        starts = sorted({rounding.floor(t + rounding.offset) for c in changes for t in near(c)})
        array = sql.render(sql.array_literal(map(to_sql_text, starts), "timestamptz"))
        end = sql.render(rounding.next_sql(sql.ref("t")))
        found = db.run(f"SELECT extract(epoch FROM {end}) * 1000000 FROM unnest({array}) t")
        assert [int(end) for (end,) in found] == list(map(rounding.next, starts)), grid


@pytest.mark.parametrize(
    ("name", "grid", "time", "start"),
    [
        ("America/Sao_Paulo", GRIDS[1], "2014-10-19T02:30", "2014-10-18T03:00"),
        ("America/Sao_Paulo", GRIDS[1], "2014-10-20T01:59", "2014-10-19T03:00"),
        ("America/Sao_Paulo", GRIDS[1], "2014-10-20T02:00", "2014-10-20T02:00"),
        ("America/Havana", GRIDS[1], "2024-11-03T04:30", "2024-11-03T04:00"),
        ("America/Havana", GRIDS[1], "2024-11-03T05:30", "2024-11-03T04:00"),
        ("America/New_York", GRIDS[6], "2024-03-10T12:00", "2024-03-10T11:00"),
        ("UTC", GRIDS[2], "2025-01-05", "2024-12-30"),
        ("UTC", GRIDS[2], "2025-01-09", "2025-01-06"),
        ("UTC", {"length": WEEK}, "2025-01-08", "2025-01-02"),
        ("UTC", GRIDS[8], "2024-03-05", "2024-03-02"),
        ("UTC", GRIDS[9], "2025-01-31", "2024-11-01"),
        ("UTC", GRIDS[9], "2025-04-30", "2025-02-01"),
        ("UTC", GRIDS[9], "2025-05-01", "2025-05-01"),
    ],
)
def test_known_starts(name, grid, time, start):
    assert Rounding(zone=zone(name), **grid).floor(at(time)) == at(start)
