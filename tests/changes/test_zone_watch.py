"""Rows that are written by another clock than the config says."""

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.events import hourly
from tests.support.rollups import health, issues


@pytest.fixture
def feed(db):
    """Each call is a minute later, inserts some rows, runs once, and gives the health."""
    set_clock(db, "12:00")
    db.run(events.TABLE)

    def run(time, rows=1, **source):
        db.run("UPDATE clock.setting SET ahead = ahead + '1 min'")
        db.run(f"INSERT INTO ev (ts) SELECT {time} FROM generate_series(1, {rows}) n")
        db.run_once(hourly("poll", source=source))
        return health(db)

    return run


def local_column(db, zone):
    db.run(
        f"ALTER TABLE ev ALTER ts TYPE timestamp; ALTER DATABASE {db.name} SET TimeZone = '{zone}'"
    )


def test_rows_that_keep_arriving_ahead(db, feed):
    assert [feed("now() + '9h'", 20) for _ in range(2)] == ["green", "yellow"]
    assert "ahead of the database's clock" in issues(db)["time_zone"]
    db.run("DELETE FROM ev")
    assert feed("now()") == "green"


def test_a_few_rows_or_one_batch_in_the_future(feed):
    strays = [
        feed(time) for time in ("now() + '5h'", "now() + '6h'", "now() + '9h'", "'2099-01-01'")
    ]
    batch = [feed("now() + n * interval '1 min'", 3000), feed("now()"), feed("now()")]
    assert {*strays, *batch} == {"green"}


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York"])
def test_a_timestamp_in_the_zone_of_the_database(db, feed, zone):
    local_column(db, zone)
    written = f"timezone('{zone}', now())"
    assert feed(written) == "yellow"
    assert all(word in issues(db)["time_zone"] for word in (zone, "source.time_zone"))
    assert feed(written, time_zone=zone) == "green"


def test_utc_rows_in_a_database_that_is_behind_utc(db, feed):
    local_column(db, "America/New_York")
    assert feed("timezone('UTC', now())") == "green"
    set_clock(db, "17:05")  # the last row is now as old as the zone is behind
    assert feed("NULL") == "green"


def test_a_steady_lag_of_whole_hours_asks_for_the_zone(db, feed):
    local_column(db, "UTC")
    written = "timezone('America/Denver', now())"
    assert [feed(written) for _ in range(2)] == ["green", "yellow"]
    assert "-07:00" in issues(db)["time_zone"]
    assert feed(written, time_zone="UTC") == "green"
