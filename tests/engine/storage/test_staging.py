"""Cells that can't be read by the statement that stores them: few go as parameters, many by a table."""

import pytest

from tests.support import events
from tests.support.rollups import is_exact
from transformd.engine.commands import operations
from transformd.engine.storage import staging

COUNT_DDL = """
    CREATE SEQUENCE ddl; GRANT ALL ON ddl TO PUBLIC;
    CREATE FUNCTION count_ddl() RETURNS event_trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM nextval(''public.ddl''); END';
    CREATE EVENT TRIGGER count_ddl ON ddl_command_start EXECUTE FUNCTION count_ddl()
"""
ROWS = """
    INSERT INTO ev (ts, k, v)
    SELECT '2025-01-01'::timestamptz + n * interval '1 s', 'k' || n % {keys}, n
    FROM generate_series({first}, {last}) n
"""
PLAIN = "SELECT k, sum(v), max(v) FROM ev GROUP BY 1"
SHOWN = "SELECT k, sum(total), max(most) FROM rollup GROUP BY 1"
MOST = {"most": {"max": {"field": "v"}}}
SKETCHES = {
    "p": {"percentiles": {"field": "v", "percents": [50], "approximate": True}},
    "distinct": {"cardinality": {"field": "v", "approximate": True}},
}
with_and_without_sketches = pytest.mark.parametrize(
    "more", [{}, SKETCHES], ids=["sums", "sketches"]
)


def built(db, dest, capture, more, *, rows=10, **pivot):
    db.run(ROWS.format(keys=rows, first=0, last=rows - 1))
    elsewhere = {} if dest is db else {"url": dest.url}
    config = events.hourly(capture, dest=elsewhere, pivot={"aggregations": MOST | more, **pivot})
    transform = db.transform(config)
    transform.catch_up()
    dest.as_admin(COUNT_DDL)
    return transform


def commands_run(db):
    return db.value("SELECT last_value * is_called::int FROM ddl")


def follow_changes(db, dest, transform, *, rows):
    """A merge, a rebuild of cells that lost their maximum, a sweep, a refresh and a check."""
    for change in (
        ROWS.format(keys=rows, first=rows, last=2 * rows - 1),
        f"DELETE FROM ev WHERE v >= {rows} AND v % 10 > 0",
        "UPDATE ev SET v = -v WHERE v % 3 = 0",
    ):
        db.run(change)
        transform.catch_up(sweep=True)
        assert sorted(dest.run(SHOWN)) == sorted(db.run(PLAIN))
    operations.refresh(transform)
    assert sorted(dest.run(SHOWN)) == sorted(db.run(PLAIN))
    assert is_exact(db)


@with_and_without_sketches
def test_small_work_runs_no_ddl_in_another_database(db, other_db, capture, more):
    db.run(events.TABLE)
    follow_changes(db, other_db, built(db, other_db, capture, more), rows=300)
    assert commands_run(other_db) == 0


@pytest.mark.parametrize("group_by", [{}, {"hour": None}], ids=["no index", "no date bucket"])
def test_a_wide_scan_for_few_cells_runs_no_ddl(db, group_by):
    db.run(f"{events.TABLE}; DROP INDEX ev_ts_idx")
    follow_changes(db, db, built(db, db, "poll", {}, group_by=group_by), rows=10)
    assert commands_run(db) == 0


@with_and_without_sketches
@pytest.mark.parametrize("is_remote", [False, True], ids=["local", "remote"])
@pytest.mark.wide(after=1)
def test_many_cells_go_through_a_temporary_table(db, other_db, monkeypatch, more, is_remote):
    monkeypatch.setattr(staging, "MOST_BATCHES", 1)
    dest = other_db if is_remote else db
    db.run(f"{events.TABLE}; DROP INDEX ev_ts_idx")
    follow_changes(db, dest, built(db, dest, "triggers", more, rows=1200), rows=1200)
    assert commands_run(dest) > 0


def test_odd_values_reach_another_database_unchanged(db, other_db):
    db.run("CREATE TABLE ev (ts timestamptz, k text, v float8); CREATE INDEX ON ev (ts)")
    keys = [None, "", "NULL", ' a,"b"\\{} ', "\n\t\\N", "é☃"]
    values = [float("inf"), 5e-324, 0.1 + 0.2, None, -1.7e308, 1 / 3]
    events.add(db, *(("10:00", k, v) for k, v in zip(keys, values, strict=True)))
    db.run_once(events.hourly("poll", dest={"url": other_db.url}, pivot={"aggregations": MOST}))
    assert dict(other_db.run("SELECT k, most FROM rollup")) == dict(zip(keys, values, strict=True))
