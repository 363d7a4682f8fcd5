"""How much of the source is read, by PostgreSQL's own counts."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.polling import Polled, late_row, write
from transformd.engine.commands import operations
from transformd.time.instants import from_datetime
from transformd.time.ranges import Ranges

START = datetime(2025, 1, 1, tzinfo=UTC)


def rows_read(db):
    """By table. The transform's connections report their counts as they close."""
    db.databases.close()
    others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    while db.value(others + " AND backend_type = 'client backend'"):
        pass
    counts = """
        SELECT relname, seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = t.relid)
        FROM pg_stat_user_tables t WHERE relname LIKE 'ev%'
    """
    return dict(db.run(counts))


def feed(db, start, rows, seconds):
    insert = "INSERT INTO ev (ts, k, v) SELECT %s + n * %s, 'a', 1 FROM generate_series(0, %s) n"
    db.run(insert, [start, timedelta(seconds=seconds) / rows, rows - 1])


@pytest.mark.parametrize(
    ("capture", "sweep", "most"),
    [("triggers", "0%", 1.05), ("poll", "0%", 2.05), ("poll", "2%", 4.8)],
)
def test_six_checkpoints_to_a_bucket_do_not_multiply_reads(db, capture, sweep, most):
    """Hints see each new row once more at the heap's end, and once in the serial key's index."""
    db.run(events.TABLE)
    transform = db.transform(events.hourly(capture, frequency="1h", sync={"sweep": sweep}))
    transform.catch_up()
    for batch in range(24):
        feed(db, START + batch * timedelta(minutes=10), 500, 600)
        transform.catch_up()
    assert set(events.totals(db).values()) == {3000}
    assert 1 <= rows_read(db)["ev"] / 12_000 <= most


@pytest.mark.parametrize(
    "waiting",
    [{"settings": {"align_checkpoints": True}}, {"sync": {"time": {"delay": "20m"}}}],
    ids=["aligned", "delayed"],
)
def test_rows_that_wait_past_the_frontier_are_not_counted_at_each_poll(db, waiting):
    set_clock(db, "2025-01-11 00:00")
    config = events.merged({"sync": {"sweep": "0%"}}, waiting)
    polled = Polled(db, **config)
    write(db, "ANALYZE ev")
    before = rows_read(db)["ev"]
    for minute in range(30):
        feed(db, START + timedelta(days=10, minutes=minute), 200, 60)
        write(db)
        set_clock(db, f"2025-01-11 00:{minute + 1:02}")
        polled.poll()
    assert (rows_read(db)["ev"] - before) / 6000 < 2
    # A row among the waiting ones is no cause for doubt, and excuses no row behind the frontier.
    for minute, time in ((31, "2025-01-11 00:25"), (33, "2025-01-10 23:00")):
        write(db, late_row(time))
        for later in (0, 1):
            set_clock(db, f"2025-01-11 00:{minute + later}")
            polled.poll()
        assert (polled.stats["unverified_seconds"] == 0) == (minute == 31)


def test_late_rows_updates_and_deletes_are_merged_without_reading_their_buckets(db):
    db.run(events.TABLE)
    feed(db, START, 20_000, 36_000)
    transform = db.transform(events.hourly("triggers"))
    transform.catch_up()
    events.add(db, ("02:30", "a", 5))
    db.run("UPDATE ev SET v = 3 WHERE id = 7000; DELETE FROM ev WHERE id = 15000")
    db.run("SELECT pg_stat_force_next_flush()")
    before = rows_read(db)["ev"]
    transform.catch_up()
    assert db.value("SELECT sum(total) FROM rollup") == 20_006
    assert rows_read(db)["ev"] - before < 20


def test_an_update_that_changes_no_result_rewrites_no_row(db):
    db.run(events.TABLE + "; ALTER TABLE ev ADD updated_at timestamptz DEFAULT now()")
    events.add(db, ("10:05", "a", 1), ("10:10", "a", 2))
    transform = db.transform(events.hourly("triggers", sync={"time": {"field": "updated_at"}}))
    transform.catch_up()
    version = db.value("SELECT xmin::text FROM rollup")
    db.run("UPDATE ev SET updated_at = now() WHERE v = 1")
    (run,) = transform.catch_up().runs
    assert (run.statistics.documents_processed, run.statistics.documents_indexed) == (2, 0)
    assert db.value("SELECT xmin::text FROM rollup") == version
    events.add(db, ("10:15", "a", 4))
    (run,) = transform.catch_up().runs
    assert (run.statistics.documents_indexed, events.totals(db)) == (1, {("10h", "a"): 7})
    assert run.statistics.index_time_in_ms > 0 < run.statistics.search_time_in_ms


def test_a_day_in_a_zone_reads_one_partition_by_a_range(db, capture):
    db.run("CREATE TABLE ev (ts timestamptz NOT NULL, k text, v int) PARTITION BY RANGE (ts)")
    for month in (1, 2, 3):
        db.run(
            f"CREATE TABLE ev_{month} PARTITION OF ev FOR VALUES FROM ('2025-{month}-1') TO ('2025-{month + 1}-1')"
        )
    db.run("CREATE INDEX ON ev (ts)")
    feed(db, START, 90 * 100, 90 * 86400)
    day = {"date_histogram": {"calendar_interval": "1d", "time_zone": "Asia/Shanghai"}}
    config = events.hourly(capture, pivot={"group_by": {"hour": day}}, sync={"sweep": "0%"})
    transform = db.transform(config)
    transform.catch_up()
    db.run("UPDATE ev SET v = 2 WHERE ts = '2025-02-15'")
    db.run("SELECT pg_stat_force_next_flush()")
    before = rows_read(db)
    changed = from_datetime(datetime(2025, 2, 15, tzinfo=UTC))
    operations.refresh(transform, Ranges.between(changed, changed + 1))
    read = {table: count - before[table] for table, count in rows_read(db).items() if table != "ev"}
    assert db.value("SELECT sum(total) FROM rollup") == 9001
    # The others are only asked for their oldest row.
    assert 100 <= read["ev_2"] < 150
    assert read["ev_1"] + read["ev_3"] < 20


def reads_for(db, transform, change):
    transform.catch_up()
    db.run(change)
    db.run("SELECT pg_stat_force_next_flush()")
    before = rows_read(db)["ev"]
    transform.catch_up()
    return rows_read(db)["ev"] - before


@pytest.mark.parametrize(
    ("key_type", "key"),
    [("char(9)", "n"), ("citext", "n"), ("bytea", "int4send(n)"), ("timestamp", "to_timestamp(n)")],
)
@pytest.mark.wide(after=1)
def test_a_group_is_read_again_by_the_index_on_its_key(db, key_type, key):
    db.run(f"""
        CREATE EXTENSION citext;
        CREATE TABLE ev (id int PRIMARY KEY, k {key_type}, v int);
        INSERT INTO ev SELECT v, {key}, v FROM generate_series(0, 2999) v, div(v, 2) d, int4(d) n;
        CREATE INDEX ON ev (k);
        ANALYZE ev
    """)
    pivot = {"group_by": {"hour": None}, "aggregations": {"top": {"max": {"field": "v"}}}}
    transform = db.transform(events.hourly("triggers", sync={"time": None}, pivot=pivot))
    assert reads_for(db, transform, "DELETE FROM ev WHERE id = 7") < 20
    assert db.value("SELECT top FROM rollup WHERE total = 6") == 6


def test_a_delete_does_not_scan_a_table_that_has_no_index_on_its_time(db):
    db.run(events.TABLE + "; DROP INDEX ev_ts_idx")
    feed(db, START, 3000, 36_000)
    transform = db.transform(events.hourly("triggers", sync={"time": None}))
    assert reads_for(db, transform, "DELETE FROM ev WHERE id = 2000") < 20


def test_small_checkpoints_keep_their_prepared_statements(db, capture):
    db.run(events.TABLE)
    transform, prepared = db.transform(events.hourly(capture, frequency="1h")), []
    for minute in range(10, 16):
        events.add(db, (f"10:{minute}", "a", 1))
        transform.catch_up()
        with db.databases.default.transaction() as session:
            query = "SELECT name FROM pg_prepared_statements WHERE statement LIKE 'WITH _arriving%'"
            prepared.append(session.connection.execute(query, prepare=False).fetchall())
    assert prepared[-1] and prepared[-1] == prepared[-2]
