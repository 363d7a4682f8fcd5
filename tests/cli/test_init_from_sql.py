"""`init --from-sql` and `init VIEW`. What they print must run unedited."""

from pathlib import Path

import pytest

from tests.support import selects
from tests.support.rollups import health

MIGRATION = """\\set ON_ERROR_STOP on
-- Rollups; CREATE VIEW commented AS SELECT 1;
CREATE FUNCTION noop() RETURNS void LANGUAGE sql AS $$ SELECT; $$;
GRANT ALL ON t TO ${owner};
CREATE MATERIALIZED VIEW IF NOT EXISTS hourly (hour, "Kind")
WITH (timescaledb.continuous, timescaledb.materialized_only = false) AS
    SELECT time_bucket('1 hour', ts) AS b, k, -- é; why not
\t   avg(n) AS mean
    FROM t GROUP BY b, k
WITH NO DATA;
SELECT add_continuous_aggregate_policy('hourly', NULL, '1h', '1h');
CREATE VIEW plain AS SELECT * FROM t;
create materialized view daily as
select hourly.hour::date as day, avg(mean), count(*) from hourly group by 1;
CREATE TABLE reports."By Minute" AS SELECT time_bucket(60000, millis) AS m, count(*) FROM t GROUP BY 1;
-- +goose Down
CREATE VIEW daily AS SELECT k FROM t GROUP BY k;
"""
HOURLY = """SELECT date_bin('1h', ts, 'epoch') AS hour, k AS "Kind", avg(n) AS mean FROM t GROUP BY 1, 2"""
DAILY = f"SELECT hour::date AS day, avg(mean), count(*) FROM ({HOURLY}) h GROUP BY 1"
ZONE = "Asia/Kathmandu"


@pytest.fixture
def db(db):
    db.run(f"{selects.TABLE} CREATE SCHEMA reports")
    selects.add_rows(db, 80)
    return db


def test_a_migration_file(db, cli):
    db.run(f"CREATE MATERIALIZED VIEW hourly AS {HOURLY}")
    Path("up.sql").write_text(MIGRATION)
    printed = cli("init", "--from-sql", "up.sql").ok()
    assert "plain has no GROUP BY" in printed.err
    assert "format: epoch_millis" in printed.out
    Path("all.yaml").write_text("---\n".join(reversed(printed.out.split("---\n"))))
    assert "plan it once that has run" in cli("plan", "all.yaml").ok().out
    for turn in range(2):
        selects.churn(db, turn / 10)
        if turn:
            selects.assert_equal(db, HOURLY, "hourly_live")
        cli("run", "--once", "all.yaml").ok()
        selects.assert_equal(db, HOURLY, "hourly_rollup")
        selects.assert_equal(db, DAILY, "daily", ZONE)
    minutes = "SELECT millis / 60000 * 60000 AS m, count(*) FROM t GROUP BY 1"
    selects.assert_equal(db, minutes, 'reports."By Minute"')


def test_a_list_of_names_tells_apart_columns_that_would_be_called_alike(db, cli):
    view = "CREATE VIEW v (k, a, b) AS SELECT k, max(n), max({}) FROM t GROUP BY 1"
    Path("up.sql").write_text(view.format("nothing"))
    assert f"line 1, column {view.index('{') + 1}" in cli("init", "--from-sql", "up.sql").err
    Path("up.sql").write_text(view.format("ts"))
    Path("v.yaml").write_text(cli("init", "--from-sql", "up.sql").ok().out)
    cli("run", "--once", "v.yaml").ok()
    selects.assert_equal(db, "SELECT k, max(n) AS a, max(ts) AS b FROM t GROUP BY 1", "v")


def test_a_refusal_has_the_files_line_and_leaves_the_other_views(db, cli):
    Path("up.sql").write_text(
        "CREATE VIEW a AS SELECT k FROM t GROUP BY k;\n\n"
        "CREATE VIEW b AS SELECT k, now() FROM t GROUP BY k;"
    )
    found = cli("init", "--from-sql", "up.sql")
    assert found.status == 2
    assert "up.sql: b: line 3, column 28: now()" in found.err
    assert "id: a\n" in found.out
    Path("up.sql").write_text("SELECT 1;\nCREATE VIEW a AS SELECT k FROM GROUP BY k")
    assert "line 2, column 32: syntax error" in cli("init", "--from-sql", "up.sql").err
    Path("up.sql").write_text("DROP VIEW a\rCREATE VIEW a AS SELECT k FROM t GROUP BY k")
    assert "line 2, column 1: syntax error" in cli("init", "--from-sql", "up.sql").err
    Path("up.sql").write_text("CREATE VIEW a AS SELECT sum(n) OVER () FROM t")
    assert "column 25: a window function" in cli("init", "--from-sql", "up.sql").err
    Path("up.sql").write_text("SELECT 1")
    assert "no view or query" in cli("init", "--from-sql", "up.sql").err
    assert cli("init", "--from-sql", "missing.sql").status == 2


def test_a_view_in_the_database_over_a_source_that_takes_no_triggers(db, cli):
    query = """SELECT date_trunc('month', day) AS month, code, round(avg(price), 2), bool_or(k = 'a')
               FROM narrow WHERE code <> 'y' GROUP BY 1, 2"""
    db.run(f"CREATE VIEW narrow AS TABLE t; CREATE VIEW reports.monthly AS {query}")
    printed = cli("init", "reports.monthly").ok().out
    assert "capture: poll" in printed
    Path("a.yaml").write_text(printed)
    cli("run", "--once", "a.yaml").ok()
    selects.assert_equal(db, query, "reports.monthly_rollup", ZONE)


def test_a_query_over_a_destination_follows_it_with_nothing_more_said(db, cli):
    db.run_once(selects.config(HOURLY, id="hourly", sync={"time": {"delay": "3 days"}}))
    query = """SELECT date_trunc('day', hour, 'UTC') AS day, max(mean) FROM hourly GROUP BY 1"""
    Path("daily.yaml").write_text(f"select: {query}")
    cli("run", "--once", "daily.yaml").ok()
    assert db.status("daily")["complete_until"] == db.status("hourly")["complete_until"]
    cli("rename", "hourly", "first").ok()
    selects.churn(db, 0.1)
    cli("wait", "daily").ok()
    selects.assert_equal(db, HOURLY, "hourly")
    selects.assert_equal(db, query, "daily")
    assert health(db, "daily") == "green"
    db.run("ALTER TABLE t DROP n")
    assert cli("wait", "first").status == 1
    cli("run", "--once", "daily.yaml")
    assert health(db, "daily") == "yellow"


def test_a_table_of_another_owner_is_polled(db, cli):
    db.as_admin("ALTER TABLE t OWNER TO CURRENT_USER; GRANT SELECT ON t TO PUBLIC")
    Path("hourly.sql").write_text(HOURLY)
    Path("a.yaml").write_text(cli("init", "--from-sql", "hourly.sql").ok().out)
    cli("run", "--once", "a.yaml").ok()
    selects.assert_equal(db, HOURLY, "hourly")
