"""Values, names, encodings and settings that must make no difference."""

from contextlib import ExitStack

import pytest

from tests.support import events
from tests.support.commands import invoke
from tests.support.database import Db
from tests.support.events import add, hourly, totals
from tests.support.rollups import is_exact, started


@pytest.mark.parametrize("time_type", ["timestamp", "timestamptz"])
def test_the_first_and_last_times_of_all_fail_no_write(db, time_type):
    db.run(f"CREATE TABLE ev (ts {time_type}, k text, v int); CREATE INDEX ON ev (ts)")
    config = hourly("triggers", source={"time_zone": "America/New_York"})
    db.run_once(config)
    with db.connection.transaction():
        add(db, *[("294276-12-31 23:59:59", "a", 1), ("4714-11-24 00:00 BC", "a", 2)] * 2)
    db.run("UPDATE ev SET v = v + 1")
    db.run_once(config)
    assert totals(db) == {(None, "a"): 10}


@pytest.mark.parametrize("where", ["is_large(ev)", "ev::text LIKE '%,a,2)'"])
def test_sql_may_take_the_whole_row(db, where):
    db.run(f"""{events.TABLE};
        CREATE FUNCTION is_large(ev) RETURNS boolean IMMUTABLE LANGUAGE plpgsql
        AS 'BEGIN RETURN $1.v > 1; END'""")
    config = hourly("triggers", source={"where": where})
    db.run_once(config)
    add(db, ("10:05", "a", 1), ("10:10", "a", 2))
    db.run_once(config)
    assert totals(db) == {("10h", "a"): 2}


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_in_utf8(db, encoding):
    name = f"{db.name}_{encoding.lower()}"
    db.as_admin(
        f"CREATE DATABASE {name} OWNER app TEMPLATE template0 ENCODING {encoding} LOCALE 'C'"
    )
    with ExitStack() as stack:
        other = Db(db.server, name, stack)
        other.run("SET client_encoding = utf8")
        config = started(other, hourly("triggers", description="café ☃"), ("10:05", "é", 1))
        other.run("UPDATE ev SET v = 2")
        other.run_once(config)
        assert totals(other) == {("10h", "é"): 2}
        assert is_exact(other)


def test_a_key_with_bytes_that_are_not_utf8(db, capture):
    name = f"{db.name}_raw"
    db.as_admin(
        f"CREATE DATABASE {name} OWNER app TEMPLATE template0 ENCODING SQL_ASCII LOCALE 'C'"
    )
    with ExitStack() as stack:
        other = Db(db.server, name, stack)
        other.run("SET client_encoding = utf8")
        least = {"aggregations": {"least": {"min": {"field": "v"}}}}
        config = started(other, hourly(capture, pivot=least), ("10:05", "é☃😀", 1))
        other.run(
            "INSERT INTO ev (ts, k, v) SELECT ts, 'caf' || chr(233), generate_series(2, 3) FROM ev"
        )
        other.run_once(config)
        other.run("DELETE FROM ev WHERE v = 2")
        other.run_once(config)
        assert totals(other) == {("10h", "é☃😀"): 1, ("10h", r"caf\351"): 3}


def test_a_new_zone_for_the_sync_field_moves_the_start(db):
    db.run(f"{events.TABLE}; ALTER TABLE ev ADD seen timestamp DEFAULT '2025-01-01 12:00'")
    add(db, ("10:05", "a", 1))
    for zone, wanted in (("UTC", {("10h", "a"): 1}), ("Asia/Tokyo", {})):
        source = {"start": "2025-01-01T10:00:00Z", "time_zone": zone}
        db.transform(hourly("poll", source=source, sync={"time": {"field": "seen"}})).catch_up()
        assert totals(db) == wanted


def test_a_jsonb_key_may_be_an_integer_of_any_length(db, tmp_path):
    db.run("""CREATE TABLE t AS SELECT jsonb '{"a": 1e5000}' AS j""")
    (tmp_path / "body").write_text('{"aggs": {"a": {"terms": {"field": "j.a"}}}}')
    answer = invoke("search", "--table", "t", tmp_path / "body", "--database", db.url).ok().json()
    assert answer["aggregations"]["a"]["buckets"] == [{"key": "Infinity", "doc_count": 1}]
