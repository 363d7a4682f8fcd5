"""Random queries, each compared with itself after late rows, updates and deletes."""

import os
import random

import pytest

from tests.support import selects
from tests.support.rollups import health, is_exact, stored

SEEDS = range(*map(int, os.environ.get("TRANSFORMD_SELECT_SEEDS", "0 5").split()))
ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Kathmandu"]
DATE_KEYS = [
    *(f"date_trunc('{unit}', {time})"
      for unit in ("minute", "hour", "day", "week", "month", "quarter", "year")
      for time in ("ts", "wall", "ts, 'Europe/Berlin'", "ts AT TIME ZONE 'America/New_York'")),
    "date_trunc('month', ts::date)", "date_trunc('year', date_trunc('day', wall))",
    "ts::date", "wall::date", "date(ts)", "day", "date_trunc('month', day)",
    "date_trunc('week', day)::date", "date_trunc('week', ts)::date", "(ts AT TIME ZONE 'Europe/Berlin')::date",
    "date_trunc('day', ts AT TIME ZONE 'Europe/Berlin') AT TIME ZONE 'Europe/Berlin'",
    "date_bin('15 min', ts, '2000-01-01 00:07Z')", "date_bin('7 hours', wall, '2001-02-03')",
    "date_bin('20 min', ts AT TIME ZONE 'Europe/Berlin', '2000-01-01')",
    "date_bin('1 day', ts AT TIME ZONE 'Europe/Berlin', '2000-01-01 06:00')",
    "date_trunc('hour', to_timestamp(secs))", "to_timestamp(millis / 1000)::date",
    "date_trunc('day', to_timestamp(millis / 1000.0))", "date_trunc('hour', ts) AT TIME ZONE 'UTC'",
]  # fmt: skip
KEYS = [
    "k", "code", "pad", "mood", "flag", "tags", "doc", "small", "lower(k)", "n % 2", "doc -> 'a'",
    "(flag AND n > 0) IS NULL", "CASE WHEN n > 0 THEN 'up' ELSE 'down' END", "round(price, -2)",
    "extract(dow FROM ts)", "to_char(ts, 'YYYY')", "coalesce(k, '?')", "'all'::text", "tags[1]",
]  # fmt: skip
NUMBERS = [
    "n", "small", "big", "price", "exact", "x", "r", "n * price", "n / 2",
    "CASE WHEN flag THEN price ELSE 0 END", "extract(epoch FROM took)",
]  # fmt: skip
OF_NUMBERS = ["sum", "avg", "min", "max", "count", "stddev", "stddev_pop", "variance", "var_pop"]
OTHERS = [
    "count(*)", "count(1)", "count(doc)", "count(tags)", "count(DISTINCT k)", "count(DISTINCT (k, n))",
    "sum(took)", "avg(took)", "max(took)", "min(wall)", "max(ts)", "min(day)", "max(k)", "min(code)",
    "max(mood)", "max(tags)", "bool_and(flag)", "bool_or(n > 2)", "every(n < 4)", "sum(DISTINCT n)",
    "percentile_cont(0.9) WITHIN GROUP (ORDER BY x)", "mode() WITHIN GROUP (ORDER BY k)",
    "percentile_disc(ARRAY[0.1, 0.5]) WITHIN GROUP (ORDER BY n DESC)", "array_agg(n ORDER BY id)",
    "string_agg(DISTINCT k, ', ')", "jsonb_agg(doc ORDER BY id DESC)", "bit_or(small)",
]  # fmt: skip
CONDITIONS = [
    "n > 0", "flag", "k IN ('a', 'B')", "k IS DISTINCT FROM 'a'", "NOT (flag OR n = 1)",
    "k LIKE 'c%' OR small BETWEEN 1 AND 4", "ts >= '2024-03-31 02:30'", "'u' = ANY(tags)",
    "k SIMILAR TO '(a|B)%'", "doc ? 'a'",
]  # fmt: skip
FORMULAS = [
    "round(avg(price), 2)", "sum(n) / count(*)", "(sum(price) / 3)::numeric(12, 1)", "max(ts) - min(ts)",
    "CASE WHEN count(*) > 2 THEN 'many' ELSE 'few' END", "coalesce(sum(n), 0) + 1",
    "100.0 * count(*) FILTER (WHERE flag) / nullif(count(flag), 0)", "sum(exact) / count(*)",
    "greatest(max(n), min(small))::text",
]  # fmt: skip


def aggregate(rng):
    call = f"{rng.choice(OF_NUMBERS)}({rng.choice(NUMBERS)})"
    call = rng.choice(OTHERS) if rng.random() < 0.4 else call
    return f"{call} FILTER (WHERE {rng.choice(CONDITIONS)})" if rng.random() < 0.25 else call


def query(rng):
    keys = [rng.choice(DATE_KEYS), *rng.sample(KEYS, rng.randint(0, 2))]
    columns = [*keys, *(aggregate(rng) for _ in range(7)), *rng.sample(FORMULAS, 2)]
    rng.shuffle(columns)
    names = [rng.choice([f"c{n}", f'"Column {{{n}}}"']) for n in range(len(columns))]
    listed = ", ".join(f"{column} AS {name}" for column, name in zip(columns, names, strict=True))
    places = [columns.index(key) for key in keys]
    grouped = ", ".join(rng.choice([str(n + 1), names[n], columns[n]]) for n in places)
    where = f"WHERE {rng.choice(CONDITIONS)}" * (rng.random() < 0.4)
    having = "HAVING count(*) > 1 OR max(n) < 2" * (rng.random() < 0.3)
    text = f"SELECT {listed} FROM t {where} GROUP BY {grouped} {having} ORDER BY 1"
    return rng.choice([text, text, f"WITH q AS ({text}) SELECT {', '.join(names[::-1])} FROM q"])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.wide(after=1)
def test_the_destination_equals_its_query(db, seed):
    rng = random.Random(seed)
    db.run(selects.TABLE)
    selects.add_rows(db, 200)
    text, zone = query(rng), rng.choice(ZONES)
    sync = rng.choice([{"capture": "triggers"}, {"capture": "triggers", "time": {}}, {}])
    config = selects.config(text, zone=zone, sync=sync)
    for turn in range(2):
        db.run_once(config)
        selects.assert_equal(db, text, zone=zone)
        selects.churn(db, turn / 10)
    db.run_once(config)
    selects.assert_equal(db, text, zone=zone)
    assert stored(db).compiled().plan.bucketing, text
    assert is_exact(db), text
    assert health(db) == "green", text
