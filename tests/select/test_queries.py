"""Ways of writing a query, and what becomes of its history when it is edited."""

import pytest

import transformd
from tests.support import selects
from tests.support.database import config_of
from tests.support.rollups import health, instant, is_exact, issues, stored
from transformd.engine.commands import operations
from transformd.engine.commands.erase import erase
from transformd.engine.commands.plan import plan_run
from transformd.engine.commands.preview import preview

WRITTEN = [
    """SELECT ts::date, lower(k), count(*), sum(n)::int, 1 + max(n), CASE WHEN min(n) > 0 THEN 1 END,
              (array_agg(n ORDER BY id))[1], coalesce(max(x), 0), '1'::int, nullif(min(n), 0)
       FROM public.t GROUP BY (1, 2);  -- no aliases""",
    """WITH r(at, what) AS (SELECT wall, k, n * 2 AS twice FROM t WHERE n > 0)
       SELECT * FROM (SELECT date_trunc('hour', at), what, sum(twice) FROM r GROUP BY 1, 2) s(h, w)
       WHERE sum > 2 ORDER BY random()""",
    "SELECT date_trunc('day', ts)::date AS d, count(*) FROM t GROUP BY date_trunc('day', ts)",
    "SELECT day, k, day + 1 AS next, day AS again, k || count(*) AS label FROM t GROUP BY day, k",
    "SELECT extract(year FROM day)::int, mood::text, count(*) FROM t GROUP BY extract(year FROM day), mood",
    "SELECT k, coalesce(array_agg(n) FILTER (WHERE false), ARRAY[]::int[]), char 'ab' FROM t GROUP BY k",
    "SELECT id, upper(k), sum(n) FROM t GROUP BY id",
    "SELECT DISTINCT k, flag FROM t",
    "SELECT true AS total, sum(n) / sum(small) AS a FROM t GROUP BY 1",
    "SELECT small, ln(small * count(*)) FROM t GROUP BY small HAVING small > 0",
    "SELECT k, longest(code), sum(n)::money, min(k COLLATE \"C\") FROM t GROUP BY k",
]  # fmt: skip
DAILY = (
    "SELECT time_bucket('1 day', ts) AS day, k, sum(n) AS total FROM t WHERE n > -3 GROUP BY 1, 2"
)


def test_ways_of_writing(filled):
    filled.run("CREATE AGGREGATE longest(text) (sfunc = text_larger, stype = text)")
    for number, query in enumerate(WRITTEN):
        filled.run_once(selects.config(query, id=f"r{number}"))
        selects.assert_equal(filled, query, f"r{number}")


@pytest.mark.parametrize(("cast", "is_bucket"), [("timestamp", True), ("timestamp(0)", False)])
def test_a_cast_that_rounds_makes_no_date_bucket(filled, cast, is_bucket):
    query = f"SELECT date_trunc('day', wall::{cast}), count(*) FROM t GROUP BY 1"
    _, compiled = plan_run(filled.databases, config_of(selects.config(query)))
    assert bool(compiled.plan.bucketing) == is_bucket


def test_layout_and_aliases_are_no_change_of_meaning(filled):
    filled.run_once(selects.config(DAILY))
    respelled = """
        select TIME_BUCKET(interval '24 hours', "x".ts) "day", /* the key */ x.k, SUM((x.n)) total
        from public.t as x where (x.n > -3) group by x.k, time_bucket('1 day', ts) order by total;"""
    assert plan_run(filled.databases, config_of(selects.config(respelled)))[0].action == "adjust"
    other = selects.config(DAILY.replace("-3", "-2"))
    assert plan_run(filled.databases, config_of(other))[0].action == "rebuild"


def test_an_added_column_keeps_sealed_history(filled):
    filled.run_once(selects.config(DAILY))
    operations.seal(stored(filled), instant("2024-07-01"))
    filled.run("CREATE TABLE whole AS TABLE t; DELETE FROM t WHERE ts < '2024-07-01'")
    longer = DAILY.replace(" k,", " max(n) AS most, k, count(*) AS rows,").replace("1, 2", "1, k")
    filled.run_once(selects.config(longer))
    wanted = """SELECT date_trunc('day', ts) AS day,
                       CASE WHEN min(ts) < '2024-07-01' THEN NULL ELSE max(n) END AS most,
                       k, count(*) AS rows, sum(n) AS total FROM whole WHERE n > -3 GROUP BY 1, k"""
    selects.assert_equal(filled, wanted)


def test_history_outlives_wider_and_renamed_columns(filled):
    query = "SELECT day, code, sum(n) AS total, max(price), last(n, id) FROM t GROUP BY 1, 2"
    filled.run_once(selects.config(query))
    operations.seal(stored(filled), instant("2024-07-01"))
    filled.run("""CREATE TABLE whole AS TABLE t; DELETE FROM t WHERE day < '2024-07-01'""")
    for table in ("t", "whole"):
        filled.run(f"""ALTER TABLE {table} ALTER n TYPE bigint, ALTER code TYPE varchar(9),
                       ALTER price TYPE numeric(12, 2); ALTER TABLE {table} RENAME n TO amount""")
    filled.run_once(selects.config(query.replace("(n", "(amount")))
    wanted = """SELECT day, code, sum(amount) AS total, max(price),
                       (array_agg(amount ORDER BY id DESC))[1] AS last FROM whole GROUP BY 1, 2"""
    selects.assert_equal(filled, wanted)


def test_plan_and_preview(filled):
    config = config_of(selects.config(DAILY.replace("total", "total, count(DISTINCT code)")))
    assert plan_run(filled.databases, config)[0].upkeep == {
        "day": "date bucket",
        "k": "key",
        "total": "merges",
        "count": "its group is read again",
    }
    assert list(preview(filled.databases, config).rows()[0]) == ["day", "k", "total", "count"]


def test_the_date_bucket_is_the_likeliest_time(filled):
    def bucket(keys, time):
        sync = {"capture": "triggers", "time": time}
        config = config_of(selects.config(f"SELECT DISTINCT {keys} FROM t", sync=sync))
        return plan_run(filled.databases, config)[1].plan.bucketing.column.column.name

    assert bucket("day, date_trunc('month', ts), wall::date", {}) == "ts"
    assert bucket("day, date_trunc('month', ts)", {"field": "day"}) == "day"
    integers = "time_bucket(3600, secs) AS a, time_bucket(10, n) AS b"
    assert bucket(integers, {"format": "epoch_second"}) == "secs"


def test_a_key_that_a_clock_change_would_cut_lies_in_longer_buckets(filled):
    query = "SELECT date_trunc('minute', ts AT TIME ZONE 'Europe/Berlin') AS m, sum(n) FROM t GROUP BY 1"
    filled.run("INSERT INTO t (ts, n) VALUES ('2024-10-27 00:30Z', 1), ('2024-10-27 01:30Z', 2)")
    filled.run_once(selects.config(query, dest={"live_view": "now"}))
    selects.churn(filled, 0.1)
    selects.assert_equal(filled, query, "now")
    operations.seal(stored(filled), instant("2024-07-01"))
    longer = query.replace("sum(n)", "sum(n), count(*)")
    filled.run_once(selects.config(longer))
    selects.assert_equal(filled, longer)
    assert is_exact(filled)


def test_a_division_by_zero_is_null_and_an_unordered_list_is_steady(filled):
    filled.run_once(
        selects.config("SELECT k, 1 / sum(0 * n) AS a, array_agg(id) FROM t GROUP BY k")
    )
    wanted = "SELECT k, NULL::bigint AS a, array_agg(id ORDER BY id::text) FROM t GROUP BY k"
    selects.assert_equal(filled, wanted)


def test_an_infinite_time_is_not_passed_over_in_silence(filled):
    filled.run("INSERT INTO t (ts, n) VALUES ('infinity', 1)")
    filled.run_once(selects.config(DAILY))
    assert health(filled) == "yellow"
    assert "infinite" in issues(filled)["unreadable"]


def test_nor_is_a_time_at_an_old_clock_change_that_cuts_a_bucket(filled):
    config = selects.config(
        "SELECT date_trunc('hour', ts) FROM t GROUP BY 1", zone="Asia/Kathmandu"
    )
    filled.run("INSERT INTO t (ts) VALUES ('1985-06-01 12:00Z')")
    filled.run_once(config)
    assert health(filled) == "green"
    filled.run("INSERT INTO t (ts) VALUES ('1985-12-31 18:40Z')")
    filled.run_once(config)
    assert "fit no bucket" in issues(filled)["unreadable"]


def test_erase_finds_keys_of_the_querys_own_types(filled):
    filled.run("UPDATE t SET price = 1.5, ts = '2024-05-05 12:00Z' WHERE id < 9")
    query = "SELECT ts::date, price, count(*) FROM t GROUP BY 1, 2"
    filled.run_once(selects.config(query, zone="Europe/Berlin"))
    assert erase(stored(filled), {"price": "1.5", "ts": "2024-05-05"}).rows == 1


def test_sketches(filled):
    query = """SELECT k, percentile_agg(n) AS p, hyperloglog(1024, small) FILTER (WHERE flag) AS h,
               approx_percentile(1, percentile_agg(n)) AS most,
               distinct_count(hyperloglog(64, code) FILTER (WHERE flag)) AS codes FROM t GROUP BY k"""
    filled.run_once(selects.config(query))
    selects.churn(filled, 0.1)
    filled.run_once(selects.config(query))
    ours = filled.run("""SELECT transformd.percentile(p, 1), most, transformd.distinct_count(h), codes
                         FROM rollup ORDER BY k""")
    exact = filled.run("""SELECT max(n), max(n), count(DISTINCT small) FILTER (WHERE flag),
                          count(DISTINCT code) FILTER (WHERE flag) FROM t GROUP BY k ORDER BY k""")
    assert ours == [pytest.approx(row, rel=0.02) for row in exact]


def test_the_destination_may_be_in_another_database(filled, other_db):
    query = """SELECT wall::date AS d, pad, min(wall) AS first, max(took) AS longest, sum(took), max(k),
               array_agg(n ORDER BY id), stddev(price) FROM t GROUP BY 1, 2"""
    config = selects.config(query, zone="America/New_York", dest={"url": other_db.url})
    filled.run_once(config)
    selects.churn(filled, 0.1)
    filled.run_once(config)
    assert selects.result(other_db, "TABLE rollup") == selects.result(filled, query)


def test_a_pivot_can_roll_it_up(filled):
    filled.run_once(selects.config(DAILY))
    month = {"date_histogram": {"field": "ts", "calendar_interval": "1M"}}
    pivot = {"group_by": {"month": month}, "aggregations": {"total": {"sum": {"field": "n"}}}}
    filled.run_once({"id": "monthly", "source": {"transform": "rollup"}, "pivot": pivot})
    wanted = """SELECT date_trunc('month', ts) AS month, count(*) AS doc_count, sum(n)::numeric AS total
                FROM t WHERE n > -3 GROUP BY 1"""
    selects.assert_equal(filled, wanted, "monthly")


def test_a_search_reads_it(filled):
    filled.run_once(selects.config(DAILY))
    kinds = {"terms": {"field": "k"}, "aggs": {"total": {"sum": {"field": "n"}}}}
    with transformd.connect(filled.url) as client:
        found = client.search("rollup", {"aggs": {"kinds": kinds}})["aggregations"]["kinds"]
    wanted = filled.run("SELECT k, sum(n) FROM t WHERE n > -3 AND k IS NOT NULL GROUP BY k")
    assert {bucket["key"]: bucket["total"]["value"] for bucket in found["buckets"]} == dict(wanted)


@pytest.mark.parametrize(("wide", "narrow"), [("int", "smallint"), ("numeric", "numeric(3, 2)")])
def test_a_column_is_narrowed_once_its_rows_fit(db, wide, narrow):
    db.run(f"CREATE TABLE t (ts date, k {wide})")
    db.run("INSERT INTO t VALUES ('2025-01-01', 1), ('2025-01-01', 99999)")
    query = "SELECT ts, k, max(k) FROM t GROUP BY 1, 2"
    db.run_once(selects.config(query))
    db.run(f"DELETE FROM t WHERE k > 1; ALTER TABLE t ALTER k TYPE {narrow}")
    db.run_once(selects.config(query))
    selects.assert_equal(db, query)


def test_a_long_key_beside_an_enum(filled):
    filled.run(
        "UPDATE t SET k = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 200) n)"
    )
    query = "SELECT k, mood, count(*) FROM t GROUP BY 1, 2"
    filled.run_once(selects.config(query))
    selects.assert_equal(filled, query)


def test_a_row_that_the_query_fails_on_is_named(filled):
    with pytest.raises(Exception, match="division by zero"):
        filled.run_once(selects.config("SELECT k, sum(1 / n) FROM t GROUP BY k"))
    assert "select fails on a row" in issues(filled)["failure"]


def test_stored_names_follow_from_a_spelling_that_must_not_change(filled):
    """If a new version of the parser fails this, it would rebuild every `select`."""
    query = """SELECT k, count(*) FROM t WHERE k NOT IN ('a', 'b') AND n::numeric(4, 1) BETWEEN -1 AND 2.5
               AND CASE WHEN flag IS NOT TRUE THEN tags[1] ELSE trim(k) END ILIKE E'\\\\%' GROUP BY k"""
    select = plan_run(filled.databases, config_of(selects.config(query)))[1].plan.table.select
    assert select.where.template == (
        "((({0}) NOT IN ('a', 'b')) AND ((({1})::numeric(4, 1)) BETWEEN (-1) AND 2.5) AND ((CASE WHEN "
        r"(({2}) IS NOT TRUE) THEN ((({3}))[(1)]) ELSE pg_catalog.btrim(({0})) END) ILIKE E'\\%'))"
    )
