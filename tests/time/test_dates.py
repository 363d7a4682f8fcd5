import pytest
from hypothesis import given
from hypothesis import strategies as st

from transformd.errors import Invalid
from transformd.time.datemath import parse_date
from transformd.time.durations import parse_duration, parse_span
from transformd.time.formats import format_date
from transformd.time.instants import DAY, EARLIEST, HOUR, LATEST, MINUTE, to_sql_text
from transformd.time.ranges import Ranges
from transformd.time.zones import zone

BERLIN = zone("Europe/Berlin")
NOW = 1_709_251_200_000_000  # 2024-03-01T00:00Z


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("2024", {}, "2023-12-31T23:00:00Z"),
        ("2024-10-27T02:30", {}, "2024-10-27T00:30:00Z"),
        ("2024-03-31T02:30", {}, "2024-03-31T01:30:00Z"),
        ("2024-03-31||+1d", {}, "2024-03-31T22:00:00Z"),
        ("2024-03-31||+24h", {}, "2024-03-31T23:00:00Z"),
        ("2024-01-31||+1M", {}, "2024-02-28T23:00:00Z"),
        ("2025-01-01||/w", {}, "2024-12-29T23:00:00Z"),
        ("now-1d/d", {}, "2024-02-28T23:00:00Z"),
        (1709251200001, {}, "2024-03-01T00:00:00.001000Z"),
        (1709251200, {"format": "epoch_second"}, "2024-03-01T00:00:00Z"),
        ("2024-02-29", {"round_up": True}, "2024-02-29T22:59:59.999999Z"),
        ("2024-02-10||/M", {"round_up": True}, "2024-02-29T22:59:59.999999Z"),
        ("2024-02-10T01:02:03Z", {"round_up": True}, "2024-02-10T01:02:03.999999Z"),
        ("2024-02-10T01:02:03.000004Z", {"round_up": True}, "2024-02-10T01:02:03.000004Z"),
        ("02/01/2025", {"format": "yyyy-MM||dd/MM/yyyy"}, "2025-01-01T23:00:00Z"),
        ("3 Feb 24 12:05 AM", {"format": "d MMM yy hh:mm a"}, "2024-02-02T23:05:00Z"),
        ("2025-W01-1", {"format": "strict_week_date"}, "2024-12-29T23:00:00Z"),
        ("20240301T010203+0530", {"format": "basic_date_time_no_millis"}, "2024-02-29T19:32:03Z"),
    ],
)
def test_dates_are_read(text, options, expected):
    assert to_sql_text(parse_date(text, BERLIN, NOW, **options)) == expected


@pytest.mark.parametrize(
    ("text", "format", "message"),
    [
        ("now-1d", None, "source.start .* retention_policy"),
        ("2023-02-29", None, "not a date"),
        ("2024-01-01T24:00", None, "not a date"),
        ("2024-01-01||+1x", None, "not date math"),
        (10**18, None, "out of range"),
        ("2024", "epoch_milis", 'did you mean "epoch_millis"'),
        ("2024", "yyyy'", "quote"),
        ("2024", "[yyyy", "brackets"),
    ],
)
def test_bad_dates_are_refused(text, format, message):
    with pytest.raises(Invalid, match=message):
        parse_date(text, BERLIN, None, format=format)


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        (None, "2024-03-01T01:00:00.000+01:00"),
        ("epoch_second", "1709251200"),
        ("EEEE d MMMM ''yy, h a Z", "Friday 1 March '24, 1 AM +0100"),
        ("YYYY-'W'ww QQQ DDD", "2024-W09 Q1 061"),
    ],
)
def test_dates_are_written(format, expected):
    assert format_date(NOW, BERLIN, format) == expected


@given(st.integers(EARLIEST // 1000, LATEST // 1000 - 1))
def test_what_is_written_reads_back(millis):
    assert parse_date(format_date(millis * 1000, BERLIN), zone("UTC"), None) == millis * 1000


def test_durations():
    assert parse_duration("1h30m") == HOUR + 30 * MINUTE
    assert parse_duration("2 days") == 2 * DAY
    assert parse_span("-1y").months == -12
    for text in ("5", "", "1x", "1.5M", "-1d", "2000y", "1.2.3", "9" * 10_000):
        with pytest.raises(Invalid):
            parse_duration(text)


SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=4)


@given(SPANS, SPANS)
def test_ranges_behave_as_sets(first, second):
    def members(ranges):
        return {instant for instant in range(-1, 22) if instant in ranges}

    a, b = ({n for start, end in spans for n in range(start, end)} for spans in (first, second))
    x, y = Ranges.of(first), Ranges.of(second)
    assert [members(x | y), members(x & y), members(x - y)] == [a | b, a & b, a - b]
    assert members(~x) == set(range(-1, 22)) - a
