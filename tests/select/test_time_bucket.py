"""`time_bucket`, `first` and `last`, against TimescaleDB where there is one.

TRANSFORMD_TEST_TIMESCALE_URL is the URL of a superuser, on a server that preloads the extension.
"""

import os
from types import SimpleNamespace

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.support import selects
from tests.support.database import config_of
from tests.support.rollups import health, is_exact, stored
from transformd.engine.commands import operations
from transformd.engine.transform import Transform
from transformd.store.connections import Databases

# What each is without the extension.
PLAIN = {
    "'5 min', ts": "date_bin('5 min', ts, '2000-01-03Z')",
    "INTERVAL '1 week', wall": "date_trunc('week', wall)",
    "'3 months', ts": "date_trunc('quarter', ts, 'UTC')",
    "'1 day', ts, 'America/New_York'": "date_trunc('day', ts, 'America/New_York')",
    "'1 day', ts, \"offset\" => '6h'::interval": "date_bin('1 day', ts, '2000-01-01 06:00Z')",
    "'3 days', day, date '2024-01-02'": "date_bin('3 days', day::timestamp, '2024-01-02')::date",
    "3600000, millis, 1000": "(millis - 1000) / 3600000 * 3600000 + 1000",
}
ZONES = [
    "Europe/Berlin",
    "America/New_York",
    "Australia/Lord_Howe",
    "America/Havana",
    "Asia/Kolkata",
]
REAL = [
    *PLAIN,
    *(f"'{width}', ts, '{zone}'" for zone in ZONES
      for width in ("15 min", "45 min", "1h", "2h", "6h", "1 day", "1 week", "1 month")),
    "'1s', ts", "'7 hours', wall, timestamp '2024-01-01 03:00'", "'1 year', day", "'2 weeks', day",
    "'5 months', ts, origin => '2020-02-15 10:00Z'", "'1 month', ts, interval '5 days'",
    "'1 day', ts, 'Europe/Berlin', \"offset\" => '2.5h'", "'1 day', ts, 'Europe/Berlin', NULL, '-1 day'",
    "'1 day', ts, 'Europe/Berlin', origin => '2020-01-01 01:30Z'",
    "'1 day', ts, 'Europe/Berlin', '2020-01-01 05:00Z'", "'2 months', ts, 'Europe/Berlin', '2020-02-01 05:00Z'",
    "'1 week', day, interval '2 days'", "'1 day', ts AT TIME ZONE 'Europe/Berlin'",
    "'30 min', ts AT TIME ZONE 'Europe/Berlin'", "'1h', to_timestamp(secs)", "10, n, 3", "4::int2, small",
    "'1 month', ts, interval '1 month'", "bucket_width => '1 day', ts => ts, timezone => 'Asia/Kathmandu'",
]  # fmt: skip


def sync_for(arguments):
    unit = {"time": {"format": "epoch_millis"}} if "millis" in arguments else {}
    return {"capture": "triggers"} | unit


@pytest.mark.parametrize("arguments", PLAIN)
@pytest.mark.wide(after=4)
def test_it_is_a_date_bucket_with_no_extension(db, arguments):
    db.run(selects.TABLE)
    selects.add_rows(db, 100)
    query = "SELECT {} AS b, count(*), {} AS latest, {} AS earliest FROM t GROUP BY 1"
    config = selects.config(
        query.format(f"time_bucket({arguments})", "last(took, id)", "first(k, id::text)"),
        sync=sync_for(arguments),
    )
    db.run_once(config)
    selects.churn(db, 0.1)
    db.run_once(config)
    firsts = "(array_agg(took ORDER BY id DESC))[1]", "(array_agg(k ORDER BY id::text))[1]"
    selects.assert_equal(db, query.format(PLAIN[arguments], *firsts))
    assert stored(db).compiled().plan.bucketing
    assert is_exact(db)
    assert health(db) == "green"


@pytest.fixture(scope="module")
def timescale():
    if not (url := os.environ.get("TRANSFORMD_TEST_TIMESCALE_URL")):
        pytest.skip("TRANSFORMD_TEST_TIMESCALE_URL is not set")
    name = f"time_bucket_{os.getpid()}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        own = make_conninfo(url, dbname=name)
        with psycopg.connect(own, autocommit=True) as connection, Databases(own) as databases:
            db = SimpleNamespace(connection=connection, run=connection.execute, databases=databases)
            db.run(f"CREATE EXTENSION IF NOT EXISTS timescaledb; {selects.TABLE}")
            selects.add_rows(db, 200)
            db.run("""
                INSERT INTO t (ts, n) SELECT change + n * interval '7 min 30s', n
                FROM generate_series(-20, 20) n, unnest('{2024-03-31 01:00Z, 2024-10-27 01:00Z,
                    2024-03-10 07:00Z, 2024-11-03 06:00Z, 2024-04-06 15:00Z, 2024-10-05 15:30Z,
                    2020-11-01 05:00Z, 2024-03-10 05:00Z}'::timestamptz[]) change
            """)
            yield db
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.mark.parametrize("arguments", REAL)
def test_it_agrees_with_timescaledb(timescale, arguments):
    name = f"rollup_{REAL.index(arguments)}"
    query = f"""SELECT time_bucket({arguments}), count(*), sum(n), first(code, id), last(price, id),
                       last(tags, nullif(id % 3, 0) * 0 + id) AS tags FROM t GROUP BY 1"""
    config = config_of(selects.config(query, id=name, sync=sync_for(arguments)))
    transform = Transform(timescale.databases, config)
    for _ in range(2):
        timescale.run("UPDATE t SET n = n + 1 WHERE id % 5 = 0")
        operations.run_once(transform)
        selects.assert_equal(timescale, query, name)
    operations.refresh(transform)
    operations.run_once(transform)
    selects.assert_equal(timescale, query, name)
