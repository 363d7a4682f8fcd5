"""What the triggers log, and what a writer can notice of them."""

import json
import random
from decimal import Decimal

import pytest

from tests.support import events
from tests.support.captures import TABLE, alarm, entries, is_right, merges, part, running, summing
from tests.support.clock import set_clock
from tests.support.events import add
from tests.support.rollups import health, instant, issues, statistic
from transformd.changes.triggers import design
from transformd.engine.commands import operations

LATE = ("10:10", "a", 2)
MANY = "INSERT INTO ev (ts, k, v) SELECT '2025-01-01 {}', 'a', 1 FROM generate_series(1, {})"


@pytest.mark.parametrize("kind", ["jsonb", "json"])
def test_only_the_parts_of_a_document_in_use_are_logged(db, kind):
    filler = random.Random(1).randbytes(32_000).hex()
    document = {
        "took": {"ms": 3, "trace": filler},
        "items": [{"n": 1, "blob": filler}, {"n": 4}, 7],
    }
    metrics = {"total": {"sum": {"field": "p.took.ms"}}, "n": {"sum": {"field": "p.items.n"}}}
    table = f"{TABLE}; ALTER TABLE ev ADD p {kind}; ALTER TABLE ev ALTER p SET DEFAULT '{json.dumps(document)}'"
    (transform,) = running(db, summing("rollup", pivot={"aggregations": metrics}), table=table)
    db.run("UPDATE ev SET note = 'done'")
    db.run(f"""UPDATE ev SET p = (p::jsonb || '{{"status": 1}}')::{kind}""")
    assert entries(db) == []
    db.run(f"UPDATE ev SET p = jsonb_set(p::jsonb, '{{took,ms}}', '5')::{kind} WHERE k = 'a'")
    db.run(
        """INSERT INTO ev (ts, k, p) VALUES ('2025-01-01 10:10', 'a', '[{"took": {"ms": 2}}]')"""
    )
    assert [len(text) < 300 for text in entries(db)] == [True, True]
    assert merges(transform)
    assert db.run("SELECT total, n FROM rollup ORDER BY hour") == [(7, 5), (3, 5)]


@pytest.mark.parametrize("column", ["note", "w"], ids=["unused", "used by another"])
def test_a_bulk_update_of_a_column_that_it_does_not_use_does_nothing(db, column):
    db.run(f"{TABLE}; {MANY.format('09:10', 5100)}; {MANY.format('10:10', 5100)}")
    transform, other = running(db, summing("rollup"), summing("other", "w"), table=None)
    operations.seal(transform, instant("10:00"))
    db.run(f"UPDATE ev SET {column} = '1'")
    assert len(entries(db)) == (0 if column == "note" else design.MOST_IMAGES + 1)
    assert transform.catch_up().runs == []
    assert health(db) == "green"
    other.catch_up()
    assert is_right(db, "other", "w")


@pytest.mark.parametrize(
    "change", ["DELETE FROM ev", "UPDATE ev SET ts = ts - interval '5h', v = 3"]
)
@pytest.mark.parametrize(
    ("kind", "value", "options"),
    [
        ("timestamp", "ts AT TIME ZONE 'Asia/Tokyo'", {"source": {"time_zone": "Asia/Tokyo"}}),
        (
            "bigint",
            "extract(epoch FROM ts - 'epoch') * 1000",
            {"sync": {"time": {"format": "epoch_millis"}}},
        ),
    ],
)
def test_the_watermark_and_the_gate_read_each_kind_of_time(
    db, monkeypatch, change, kind, value, options
):
    monkeypatch.setattr(design, "MOST_IMAGES", 3)
    column = f"ALTER TABLE ev ADD at {kind} GENERATED ALWAYS AS ({value}) STORED"
    by_at = {
        "sync": {"time": {"field": "at"}},
        "pivot": {"group_by": {"hour": {"date_histogram": {"field": "at"}}}},
    }
    config = events.merged(summing("rollup", **by_at), options)
    (transform,) = running(db, config, table=f"{TABLE}; {column}")
    silent = alarm(db)
    add(db, ("12:00:01", "z", 1), ("12:00:02", "gone", 1))
    db.run("UPDATE ev SET v = 2 WHERE ts > '2025-01-01 12:00'; DELETE FROM ev WHERE k = 'gone'")
    assert entries(db) == []
    for statement in (MANY.format("11:59", 9), MANY.format("08:00", 9), f"{change} WHERE k = 'a'"):
        db.run(statement)
        assert 0 < len(entries(db)) < 8
        transform.catch_up()
        assert is_right(db, "rollup")
    assert alarm(db) == silent


def test_a_transform_with_no_date_bucket_keeps_the_gate_open_for_longer(db):
    by_key = summing("by_key", pivot={"group_by": {"hour": None}}, source={"retention": None})
    _, keyed = running(db, summing("rollup"), by_key)
    db.run(MANY.format("10:10", design.MOST_IMAGES + 1))
    assert merges(keyed)
    assert db.value("SELECT total FROM by_key WHERE k = 'a'") == design.MOST_IMAGES + 2


def test_health_says_that_a_bulk_write_to_sealed_buckets_is_counted_in_part(db, monkeypatch):
    monkeypatch.setattr(design, "MOST_IMAGES", 3)
    (transform,) = running(db, summing("rollup"))
    operations.seal(transform, instant("11:00"))
    db.run(f"{MANY.format('10:10', 2)}; {MANY.format('10:10', 9)}")
    transform.catch_up()
    assert statistic(db, "documents_too_late") == 4
    assert "only some rows of a bulk write" in issues(db)["too_late"]


@pytest.mark.parametrize("purge", ["TRUNCATE ev", "DROP TABLE ev_old", "DELETE FROM ev"])
def test_health_says_that_rows_may_have_been_purged_before_a_window_read_them(
    db, monkeypatch, purge
):
    monkeypatch.setattr(design, "MOST_IMAGES", 3)
    set_clock(db, "12:30")
    db.run("""
        CREATE TABLE ev (ts timestamptz, k text, v int, updated_at timestamptz DEFAULT now()) PARTITION BY RANGE (ts);
        CREATE TABLE ev_old PARTITION OF ev FOR VALUES FROM (MINVALUE) TO ('2025-01-01 11:00');
        CREATE INDEX ON ev (updated_at)
    """)
    config = summing("rollup", source={"retention": "3h"}, sync={"time": {"field": "updated_at"}})
    db.run_once(config)
    db.run(MANY.format("10:10", 9))
    set_clock(db, "13:30")
    db.run(purge)
    db.run_once(config)
    assert list(issues(db)) == ["missed_check"]


def test_the_application_keeps_its_lastval_and_spends_no_transaction_id(db):
    running(db, summing("rollup"))
    before = db.value("SELECT pg_current_xact_id()::text::bigint")
    with db.connection.transaction():
        db.run(MANY.format("10:10", 100))
        assert db.value("SELECT lastval()") == db.value("SELECT max(id) FROM ev")
        db.run("UPDATE ev SET v = 2")
    assert len(entries(db)) == 202
    assert db.value("SELECT pg_current_xact_id()::text::bigint") - before < 20


ODD_SETTINGS = """
    SET DateStyle = 'Postgres, DMY'; SET TimeZone = 'Asia/Kolkata'; SET IntervalStyle = sql_standard;
    SET extra_float_digits = -15; SET bytea_output = escape; SET array_nulls = off;
    SET standard_conforming_strings = off; SET transform_null_equals = on; SET row_security = off;
    SET quote_all_identifiers = on; SET search_path = odd, public, pg_catalog; SET lock_timeout = 1;
    SET plpgsql.variable_conflict = use_column; SET plpgsql.extra_errors = 'all'; SET escape_string_warning = off
"""
ODD_OBJECTS = """
    CREATE SCHEMA odd;
    CREATE FUNCTION odd.never(text, text) RETURNS boolean LANGUAGE sql RETURN false;
    CREATE OPERATOR odd.= (FUNCTION = odd.never, LEFTARG = text, RIGHTARG = text);
    CREATE FUNCTION odd.record_image_eq(record, record) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RETURN true; END'
"""
KINDS = {
    "f": "float8 DEFAULT 1 / 3::float8",
    "span": "interval DEFAULT '-1 day +2 hours'",
    "bytes": "bytea DEFAULT '\\x00ff'",
    "price": "money DEFAULT 12.34",
    "day": "date DEFAULT '2025-02-03'",
    "class": "regclass DEFAULT 'ev'",
    "p": """jsonb DEFAULT '{"a\\\\b": 1, "c": 2}'""",
}


def test_no_setting_of_the_writers_session_changes_what_is_logged(db):
    table = (
        f"{TABLE}; ALTER TABLE ev {', '.join(f'ADD {name} {kind}' for name, kind in KINDS.items())}"
    )
    keys = {name: {"terms": {"field": name}} for name in KINDS if name != "p"}
    pivot = {"group_by": keys, "aggregations": {"in_p": {"sum": {"field": "p.a\\b"}}}}
    (transform,) = running(db, summing("rollup", pivot=pivot), table=table)
    db.run(ODD_OBJECTS)
    logged = []
    for settings in ("SELECT", ODD_SETTINGS):
        writer = db.connect()
        writer.execute(settings)
        writer.execute(
            "INSERT INTO ev (ts, k, v) VALUES ('2025-01-01 10:10Z', NULL, 4), ('2025-01-02Z', 'b', 1)"
        )
        writer.execute("UPDATE ev SET v = 5 WHERE v = 4; DELETE FROM ev WHERE v = 5")
        logged.append(sorted(entries(db)))
        db.run("DELETE FROM ev WHERE k = 'b'")
        assert merges(transform)
    assert logged[0] == logged[1] and len(logged[0]) == 3
    add(db, LATE)
    assert merges(transform)
    assert db.run("SELECT doc_count, price, in_p FROM rollup WHERE k = 'a'") == [
        (2, Decimal("12.34"), 2)
    ]


def test_a_writer_that_will_not_wait_for_the_log_goes_on_and_is_not_lost(db):
    (transform,) = running(db, summing("rollup"))
    holder = db.connect(autocommit=False)
    holder.execute(f"LOCK {part(db, 'log')}")
    db.run("SET lock_timeout = 10")
    add(db, LATE)
    holder.rollback()
    transform.catch_up()
    assert is_right(db, "rollup")
