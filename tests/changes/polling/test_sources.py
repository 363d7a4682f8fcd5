"""Sources whose changes no plain counter shows, or that are costly to ask."""

import pytest

from tests.support.commands import invoke
from tests.support.daemon import write_configs
from tests.support.events import hourly
from tests.support.polling import COLUMNS, FILL, PLAIN, ROWS, Polled, late_row, write

DAY = ROWS // 10


def test_run_once_says_what_it_read(db, tmp_path):
    write_configs(tmp_path, {"rollup": Polled(db).config})
    said = invoke("run", "--once", tmp_path, "--database", db.url).ok().out
    assert f"read {ROWS:,} rows, wrote 0" in said


def test_a_build_works_out_each_row_of_a_view_once(db):
    view = """
        ALTER TABLE ev RENAME TO orders; CREATE SEQUENCE calls;
        CREATE FUNCTION amount(v int) RETURNS SETOF int STABLE ROWS 1 LANGUAGE plpgsql
        AS 'BEGIN PERFORM nextval(''calls''); RETURN NEXT v; END';
        CREATE VIEW ev AS SELECT ts, k, line.v FROM orders, LATERAL amount(orders.v) line(v); ANALYZE
    """
    write(db, PLAIN, FILL, view)
    db.transform(hourly("poll")).catch_up()
    assert db.value("SELECT sum(total) FROM rollup") == ROWS
    assert db.value("SELECT last_value FROM calls") < 1.1 * ROWS


@pytest.mark.parametrize(
    ("check", "days_read"),
    [
        ("ts >= '2025-01-03' AND ts < '2025-01-04'", 1),
        ("ts BETWEEN '2025-01-03' AND '2025-01-03 23:30'", 1.05),
        ("ts >= date '2025-01-03' AND ts < date '2025-01-04'", 3),
        ("ts >= '2025-01-03' AND ts < '2025-01-04' OR v = 0", 10),
    ],
)
@pytest.mark.wide(after=1)
def test_an_inheritance_child_that_comes_or_goes_has_only_its_range_read(db, check, days_read):
    polled = Polled(db, sync={"sweep": "0%"})
    rows = "INSERT INTO part (id, ts, k, v) VALUES (0, '2025-01-03 23:30', 'new', 1), (0, NULL, 'new', 1)"
    for change in (f"CREATE TABLE part (CHECK ({check})) INHERITS (ev); {rows}", "DROP TABLE part"):
        write(db, change)
        assert DAY <= polled.poll() <= days_read * DAY + 2
        assert polled.is_right()


def test_a_new_expression_of_a_virtual_column_is_noticed(db):
    if db.connection.info.server_version < 180000:
        pytest.skip("virtual columns came with PostgreSQL 18")
    virtual = "ALTER TABLE ev RENAME v TO base; ALTER TABLE ev ADD v int GENERATED ALWAYS AS (base)"
    polled = Polled(db, PLAIN, FILL, virtual)
    write(db, "ALTER TABLE ev ALTER v SET EXPRESSION AS (2 * base)")
    polled.poll()
    assert db.value("SELECT sum(total) FROM rollup") == 2 * ROWS


def test_a_hypertable(timescale):
    db, table = timescale, f"CREATE TABLE ev (id bigserial, {COLUMNS})"
    chunks = "SELECT create_hypertable('ev', by_range('ts', interval '1 day'))"
    polled = Polled(db, table, chunks, FILL, sync={"sweep": "100%"})
    write(db, late_row(), late_row("2025-01-12"))
    assert polled.follow_hints() < DAY
    assert polled.is_right()
    compress = "SELECT compress_chunk(c) FROM show_chunks('ev', older_than => date '2025-01-04') c"
    write(
        db,
        "ALTER TABLE ev SET (timescaledb.compress, timescaledb.compress_segmentby = 'k')",
        compress,
    )
    polled.poll_until(polled.is_settled)
    for change in (
        "DELETE FROM ev WHERE k = '1' AND ts >= '2025-01-02' AND ts < '2025-01-03'",
        "DELETE FROM ev WHERE k = '2'",
        "UPDATE ev SET v = 7 WHERE id = 1",
        late_row(),
    ):
        write(db, change)
        polled.poll_until(polled.is_right)
