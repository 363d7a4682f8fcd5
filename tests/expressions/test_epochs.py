"""Columns that hold times as a count or in a UUID, as the sync field and the date bucket."""

import pytest

from tests.support.clock import set_clock
from tests.support.events import hourly, totals
from tests.support.rollups import child, health, instant, is_exact
from transformd.engine.commands import operations
from transformd.search import search_table, search_transform


def uuid(micros, version=7):
    return f"{micros // 1000:012x}{version}fff8{micros % 1000:015x}"


# The type, a value for an instant, and a value that is no time.
COLUMNS = {
    "epoch_micros": ("bigint", lambda micros: micros, 2**63 - 1),
    "epoch_nanos": ("bigint", lambda micros: micros * 1000 + 999, 2**63 - 1),
    "uuid_v7": ("uuid", uuid, uuid(instant("10:30"), version=4)),
}


@pytest.fixture(params=COLUMNS)
def epoch(db, request):
    db.run(f"CREATE TABLE ev (ts {COLUMNS[request.param][0]} PRIMARY KEY, k text, v int)")
    return request.param


def add(db, epoch, *rows):
    _, native, timeless = COLUMNS[epoch]
    for time, value in rows:
        db.run(
            "INSERT INTO ev VALUES (%s, 'a', %s)",
            [native(instant(time)) if time else timeless, value],
        )


@pytest.mark.wide(after=1)
def test_new_late_and_removed_rows(db, epoch, capture):
    set_clock(db, "11:30")
    before = {"time_shift": {"field": "ts", "shift": "-1h"}}
    sync, pivot = {"time": {"format": epoch}}, {"aggregations": {"before": before}}
    config = hourly(capture, sync=sync, pivot=pivot)
    add(db, epoch, ("10:59:59.999999", 1), ("11:00", 2), ("12:10", 4), (None, 8))
    db.run_once(config)
    assert totals(db) == {("10h", "a"): 1, ("11h", "a"): 2, (None, "a"): 8}
    assert operations.waiting_rows(db.transform(config)) == 1
    set_clock(db, "12:30")
    add(db, epoch, ("10:05", 16))
    db.run("DELETE FROM ev WHERE v = 2; UPDATE ev SET v = 32 WHERE v = 8")
    db.run_once(config)
    assert totals(db) == {("10h", "a"): 17, ("12h", "a"): 4, (None, "a"): 32}
    assert (is_exact(db), health(db)) == (True, "green")


def test_searches_and_children(db, epoch):
    add(db, epoch, ("09:59:59.999999", 1), ("10:00", 2), ("11:05", 4))
    db.run_once(hourly("poll", sync={"time": {"format": epoch}}))
    db.run_once(child())
    assert db.value("SELECT total FROM daily") == 7
    hours = {"date_histogram": {"field": "ts", "calendar_interval": "1h", "format": epoch}}
    bound = (
        "2025-01-01T10:00Z"
        if epoch == "uuid_v7"
        else COLUMNS[epoch][1](instant("10:00")) // 1000 * 1000
    )
    body = {"query": {"range": {"ts": {"gte": bound, "format": epoch}}}, "aggs": {"h": hours}}
    found = search_table(db.databases.default, "ev", body)["aggregations"]
    assert [b["key"] * 1000 for b in found["h"]["buckets"]] == [instant("10:00"), instant("11:00")]
    assert search_transform(db.databases, "rollup", body)["aggregations"] == found


def test_a_uuid_that_is_the_time_can_still_be_named(db):
    db.run("CREATE TABLE ev (ts uuid PRIMARY KEY, k text, v int)")
    add(db, "uuid_v7", ("10:05", 1), ("10:06", 2))
    query = {"bool": {"must_not": {"term": {"ts": uuid(instant("10:05"))}}}}
    db.run_once(hourly("poll", source={"query": query}, sync={"time": {"format": "uuid_v7"}}))
    assert totals(db) == {("10h", "a"): 2}
