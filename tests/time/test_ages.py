"""`source.retention` against what PostgreSQL makes of `now() - interval`."""

import pytest

from tests.support.rollups import instant
from transformd.time.ages import Age
from transformd.time.durations import parse_span
from transformd.time.instants import DAY, HOUR, MINUTE

ZONES = """
    UTC Etc/GMT+12 Pacific/Kiritimati Europe/Berlin America/New_York America/Santiago
    Australia/Lord_Howe Pacific/Chatham Africa/Casablanca Antarctica/Troll Asia/Kathmandu
"""
CUTS = """
    SELECT (extract(epoch FROM now) * 1e6)::bigint, (extract(epoch FROM
           max(max(timezone(zone, timezone(zone, now) - %s::interval))) OVER (ORDER BY now)) * 1e6)::bigint
    FROM generate_series('2023-12-20Z'::timestamptz, '2025-01-05Z', '733 min') now, unnest(%s::text[]) zone
    GROUP BY now
"""


@pytest.mark.parametrize("text", ["1 day", "90 days", "1 month", "6 months", "1 year 2 days"])
@pytest.mark.wide(after=2)
def test_no_purge_so_far_has_cut_later_in_any_zone(db, text):
    age = Age(parse_span(text))
    margins = sorted(now - age.at(now) - cut for now, cut in db.run(CUTS, [text, ZONES.split()]))
    assert margins[0] >= 0
    assert margins[len(margins) * 3 // 4] <= HOUR


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("90m", "2025-03-30 12:00", 90 * MINUTE),
        ("3d", "2025-01-10 12:00", 3 * DAY),
        ("3d", "2025-03-10 12:00", 3 * DAY - HOUR),
        ("1y", "2025-12-10 12:00", 365 * DAY),
        ("12M", "2025-12-10 12:00", 365 * DAY),
        ("1y", "2025-01-10 12:00", 366 * DAY),
        ("1M", "2025-03-02 12:00", 28 * DAY),
    ],
)
def test_it_is_no_shorter_than_it_must_be(text, now, expected):
    assert Age(parse_span(text)).at(instant(now)) == expected


def test_steps_of_long_ago_are_on_the_safe_side():
    age, start = Age(parse_span("1M")), instant("2015-01-01")
    first = age.steps(start, instant("2025-01-01"))[start]
    assert all(first <= age.at(start + days * DAY) for days in range(365))


def test_steps_give_the_age_at_every_time():
    age, start = Age(parse_span("1M")), instant("2025-02-20 10:30")
    steps = age.steps(start, start + 60 * DAY)
    for now in range(start, start + 60 * DAY, 47 * MINUTE):
        assert steps[max(time for time in steps if time <= now)] == age.at(now)
