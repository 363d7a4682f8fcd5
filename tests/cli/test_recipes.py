"""Each recipe of docs/sql.md answers as a query of the raw rows does."""

import re

import pytest

from tests.support.commands import ROOT
from tests.support.manual import configs

PAGE = ROOT / "docs/sql.md"
RECIPES = dict(re.findall(r"^### (.*?)\n.*?^```sql\n(.*?)^```", PAGE.read_text(), re.M | re.S))
# As Grafana expands them.
MACROS = {
    "$__timeGroup(hour, $__interval)": "floor(extract(epoch from hour)/86400)*86400",
    "$__timeFilter(hour)": "hour BETWEEN '2025-01-02T00:00:00Z' AND '2025-01-04T23:59:59Z'",
}
FROM_RAW_ROWS = {
    "Weekly active users": """
        SELECT day, (SELECT count(DISTINCT user_id) FROM requests WHERE at::date BETWEEN day - 6 AND day)
        FROM (SELECT DISTINCT at::date AS day FROM requests) days ORDER BY 1""",
    "p95 over a range": """
        SELECT endpoint, percentile_cont(0.95) WITHIN GROUP (ORDER BY ms) FROM requests
        WHERE at >= '2025-01-03' AND at < '2025-01-10' GROUP BY 1 ORDER BY 1""",
    "A rate for each second": """
        SELECT date_trunc('hour', at), count(*) / 3600.0 FROM requests GROUP BY 1 ORDER BY 1""",
    "Filled gaps": """
        SELECT hour, (SELECT count(*) FROM requests WHERE endpoint = '/search' AND date_trunc('hour', at) = hour)
        FROM generate_series(timestamptz '2025-01-03', '2025-01-03 23:00', '1h') hour""",
    "The top ten of each week": """
        SELECT week, top.* FROM (SELECT DISTINCT date_trunc('week', at) AS week FROM requests) weeks,
        LATERAL (SELECT endpoint, count(*) FROM requests WHERE date_trunc('week', at) = week
                 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10) top
        ORDER BY 1, 3 DESC, 2""",
    "A Grafana panel": """
        SELECT extract(epoch FROM at::date), endpoint, percentile_cont(0.99) WITHIN GROUP (ORDER BY ms)
        FROM requests WHERE at >= '2025-01-02' AND at < '2025-01-05' GROUP BY 1, 2 ORDER BY 1, 2""",
}


@pytest.fixture(scope="module")
def db(new_db):
    with new_db() as db:
        db.run("""
            CREATE TABLE requests AS
            SELECT '2025-01-01'::timestamptz + n * interval '17 min' AS at, n / 20 + n % 9 AS user_id,
                   CASE WHEN n % 5 = 0 THEN '/search' ELSE '/' || n * n % 23 END AS endpoint,
                   1 + n * n % 1009 / 3.0::float8 AS ms
            FROM generate_series(0, 1000) n;
            CREATE INDEX ON requests (at)
        """)
        db.run_once(*configs(PAGE))
        yield db


@pytest.mark.parametrize("title", sorted(RECIPES.keys() | FROM_RAW_ROWS.keys()))
def test_a_recipe(db, title):
    recipe = RECIPES[title]
    for macro, expansion in MACROS.items():
        recipe = recipe.replace(macro, expansion)
    ours, exact = db.run(recipe), db.run(FROM_RAW_ROWS[title])
    assert len(exact) > 10
    assert [row[:-1] for row in ours] == [row[:-1] for row in exact]
    error = 0.01 if "percentile" in recipe else 1e-9
    assert [float(row[-1]) for row in ours] == pytest.approx([float(r[-1]) for r in exact], error)
