"""What can't be kept is refused at its line and column, with a cure."""

import re

import pytest

from tests.support import selects
from tests.support.database import config_of
from transformd.engine.commands.plan import plan_run
from transformd.errors import Invalid

# The fault starts at the mark.
REFUSED = {
    "SELECT k,\n  ·rank() OVER (ORDER BY count(*)) FROM t GROUP BY k": "window.*when reading",
    "SELECT 'é', k FROM t\nWHERE ts > ·now() GROUP BY 1, 2": "now.*source.start",
    "SELECT k FROM t WHERE day < ·current_date GROUP BY k": "CURRENT_DATE changes",
    "SELECT k FROM t WHERE ts < ·'today' GROUP BY k": "'today' changes",
    "SELECT k, max(·age(ts)) FROM t GROUP BY k": "age",
    "SELECT k, sum(·random()) FROM t GROUP BY k": "VOLATILE",
    "SELECT k FROM t GROUP BY k UNION SELECT ·code FROM t": "UNION.*a transform of each",
    "SELECT k FROM t GROUP BY k LIMIT ·5": "LIMIT",
    "SELECT ·ARRAY[x] FROM t GROUP BY 1": "spelled differently.*it::text",
    "SELECT to_jsonb(x)::text FROM t GROUP BY ·to_jsonb(x)": "not selected as it is",
    "SELECT ·true, count(*) FROM (SELECT DISTINCT true FROM t) one": "groups already",
    "SELECT DISTINCT ON (·k) k, n FROM t": '"latest"',
    "SELECT k FROM t GROUP BY ·ROLLUP (k)": "ROLLUP",
    "SELECT k FROM t WHERE n ·IN (SELECT 1) GROUP BY k": "subquery.*join",
    "SELECT k, ·stats_agg(x) FROM t GROUP BY k": "toolkit.*stddev",
    "SELECT ·time_bucket_gapfill('1h', ts) FROM t GROUP BY 1": "use time_bucket",
    "SELECT time_bucket(·took, ts) FROM t GROUP BY 1": "only the time may vary",
    "SELECT time_bucket(·'1 month 1 day', ts) FROM t GROUP BY 1": "not both",
    "SELECT time_bucket(·'soon', ts) FROM t GROUP BY 1": "invalid input syntax",
    "SELECT time_bucket('1h', ·k) FROM t GROUP BY 1": "this is text",
    "SELECT time_bucket('1h', ts, ·'Mars/Base') FROM t GROUP BY 1": "Mars/Base",
    "SELECT k, count(*) FROM t GROUP BY k, ·code": "not selected",
    "SELECT date_trunc('day', ts) AS ts FROM t GROUP BY ·ts": "not selected",
    "SELECT x::int FROM t GROUP BY ·x": "not selected",
    "SELECT k, ·count(*) FROM t GROUP BY 1, 2": "an aggregate can't stand here",
    "SELECT k, ·n FROM t GROUP BY k": '"n" differs',
    "SELECT ·count(*) FROM t": "add GROUP BY",
    "SELECT k, max(n), ·max(x) FROM t GROUP BY k": 'two columns are called "max"',
    "SELECT k, sum(·prize) FROM t GROUP BY k": 'did you mean "price"',
    "SELECT k, ·sum(code) FROM t GROUP BY k": r"sum\(character varying\) does not exist",
    "SELECT k, max(·count(*)) FROM t GROUP BY k": "aggregates an aggregate",
    "SELECT k FROM t WHERE ·max(n) > 0 GROUP BY k": "HAVING",
    "SELECT k FROM t WHERE ·n GROUP BY k": "boolean",
    "SELECT ·took FROM t GROUP BY 1": "extract",
    "SELECT ·unnest(tags) FROM t GROUP BY 1": "returns a set",
    "SELECT ·n FROM (SELECT k, count(*) n FROM t GROUP BY k) s GROUP BY n": "its destination",
    "SELECT k FROM ·nowhere GROUP BY k": "no table",
    "SELECT k FROM t GROUP BY ·2": "no such column",
    "SELECT 'é', k FROM t GROUP ·k": "syntax error",
    "SELECT k FROM t GROUP BY k; ·DROP TABLE t": "one SELECT",
    "·CREATE VIEW v AS SELECT k FROM t GROUP BY k": "--from-sql",
    "WITH ·d AS (DELETE FROM t RETURNING k) SELECT k FROM d GROUP BY k": "change nothing",
    "SELECT k INTO ·u FROM t GROUP BY k": "change and lock nothing",
    "SELECT t.k FROM t JOIN ·t u ON u.k = t.k GROUP BY 1": "multiply rows.*\\(id\\)",
    "SELECT t.k FROM t LEFT JOIN ·t u ON u.n = t.id GROUP BY 1": "multiply rows",
    "SELECT t.k FROM t, ·unnest(tags) GROUP BY 1": "multiplies rows",
}


def test_each_has_its_place_and_its_cure(filled):
    for marked, message in REFUSED.items():
        lines = marked.partition("·")[0].split("\n")
        with pytest.raises(Invalid) as refusal:
            plan_run(filled.databases, config_of(selects.config(marked.replace("·", ""))))
        place = f"select: line {len(lines)}, column {len(lines[-1]) + 1}: "
        assert re.match(f"{place}.*{message}", str(refusal.value)), (marked, str(refusal.value))


def test_a_zone_is_asked_for_only_if_the_query_depends_on_it(filled):
    def plan(key):
        config = selects.config(f"SELECT {key} AS key FROM t GROUP BY 1")
        del config["source"]["time_zone"]
        return plan_run(filled.databases, config_of(config))

    for key in [
        "ts::date", "date_trunc('hour', ts)", "date_trunc('month', day)", "extract(dow FROM ts)",
        "to_char(ts, 'DD')", "ts > '2024-01-01'", "ts + interval '1 day'", "ts < wall", "ts::text",
        "time_bucket('1h', ts, timestamptz '2024-01-01')", "coalesce(ts, wall)", "wall::timestamptz",
    ]:  # fmt: skip
        with pytest.raises(Invalid, match="time_zone: Asia/Kathmandu"):
            plan(key)
    for key in [
        "time_bucket('1 day', ts)", "date_trunc('day', ts, 'UTC')", "wall::date", "date_trunc('minute', ts)",
        "(ts AT TIME ZONE 'UTC')::date", "ts > '2024-01-01 00:00+00'", "ts + interval '1 hour'",
        "extract(epoch FROM ts)", "date_bin('5 min', ts, '2024-01-01 00:00Z')", "ts - ts > '1 day'",
        "to_timestamp(secs)", "ts IS NULL", "CASE WHEN k = '1' THEN ts END",
    ]:  # fmt: skip
        plan(key)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"source": {"table": "t"}}, "source.table: .*the query says this"),
        ({"source": {"where": "n > 0"}}, "source.where: .*the query says this"),
        ({"latest": {"unique_key": "k", "sort": "ts"}}, "keep one"),
        ({"sync": {"capture": "poll"}}, "no date bucket"),
    ],
)
def test_keys_that_do_not_go_with_it(filled, more, message):
    with pytest.raises(Invalid, match=message):
        filled.run_once(selects.config("SELECT k FROM t GROUP BY k", **more))
