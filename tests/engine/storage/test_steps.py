"""With no date bucket, a source that is too large for one statement is read in several."""

import pytest

from tests.support import events
from tests.support.commands import invoke
from tests.support.daemon import write_configs
from tests.support.rollups import is_exact
from transformd.engine.commands import operations
from transformd.engine.storage import steps

ROWS = """
    INSERT INTO ev (ts, k, v)
    SELECT '2025-01-01'::timestamptz + nullif(n % 900, 0) * interval '1 s', 'k' || nullif(n % 40, 0), n
    FROM generate_series(1, 3000) n; ANALYZE ev
"""
# Fails a statement that reads over a third of the rows, as a timeout would.
LIMITED = """
    CREATE FUNCTION is_in_time(v numeric) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$
    DECLARE name text := 'rows.of_' || md5(statement_timestamp()::text);
            rows int := coalesce(nullif(current_setting(name, true), ''), '0')::int + 1;
    BEGIN ASSERT rows < 1000; RETURN set_config(name, rows::text, true) IS NOT NULL; END $$
"""
MERGING = {
    "most": {"max": {"field": "v"}},
    "distinct": {"cardinality": {"field": "v", "approximate": True}},
}
EXACT = {"median": {"percentiles": {"field": "v", "percents": [50]}}}


def config_with(capture, metrics, **changes):
    pivot = {"group_by": {"hour": None}, "aggregations": metrics}
    return events.hourly(capture, pivot=pivot, **changes)


@pytest.mark.parametrize(
    ("capture", "metrics"),
    [("poll", MERGING), ("triggers", MERGING), ("poll", EXACT)],
    ids=["by time", "by time, with triggers", "by key"],
)
def test_a_build_a_sweep_and_verify_go_in_steps(db, monkeypatch, capture, metrics):
    monkeypatch.setattr(steps, "LEAST_ROWS_IN_A_SECOND", 5)
    monkeypatch.setattr(steps, "FIRST_PART", 0.2)
    monkeypatch.setattr(steps, "PART_OF_TIMEOUT", 1e-9)
    db.run(f"{events.TABLE}; {ROWS}; {LIMITED}; CREATE INDEX ON ev (k)")
    transform = db.transform(config_with(capture, metrics, source={"where": "is_in_time(v)"}))
    transform.catch_up()
    for change in ("SELECT", "SET session_replication_role = replica; DELETE FROM ev WHERE v < 99"):
        db.as_admin(change)
        assert is_exact(db) == (change == "SELECT")
        operations.refresh(transform) if capture == "triggers" else transform.catch_up(sweep=True)
        transform.catch_up()
        plain = db.run("SELECT k, count(*), sum(v) FROM ev GROUP BY 1")
        assert set(db.run("SELECT k, doc_count, total FROM rollup")) == set(plain)


def test_a_sample_that_is_quick_is_followed_by_one_statement(db, monkeypatch):
    monkeypatch.setattr(steps, "LEAST_ROWS_IN_A_SECOND", 5)
    db.run(f"{events.TABLE}; {ROWS}")
    db.run_once(config_with("poll", MERGING))
    assert db.value("SELECT sum(doc_count) FROM rollup") == 3000


@pytest.mark.parametrize(
    ("metrics", "setup", "cure"),
    [
        (MERGING, "SELECT", None),
        (MERGING, "DROP INDEX ev_ts_idx", "ts"),
        (EXACT, "SELECT", "k"),
        (EXACT, "CREATE INDEX ON ev (k)", None),
    ],
)
def test_plan_names_the_index_that_allows_steps(db, tmp_path, metrics, setup, cure):
    db.run(f"{events.TABLE}; {setup}")
    write_configs(tmp_path, {"rollup": config_with("poll", metrics)})
    said = " ".join(invoke("plan", tmp_path, "--database", db.url).ok().out.split())
    note = said.partition("in one statement")[2].partition(")")[0]
    assert note.endswith(f'("{cure}"') if cure else not note
