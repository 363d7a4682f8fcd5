import re
from pathlib import Path

import pytest

from tests.support import conformance
from tests.support.configs import load
from transformd import sql

HOURS = "timestamptz '2024-01-01Z' + n * interval '1 hour'"
# Each table's columns as a query over n, and its config's sync field, keys and aggregations.
TABLES = {
    "events": (
        f"n AS id, now() AS updated_at, {HOURS} AS created_at, md5(n::text) AS token, "
        "n % 4 AS shop_id, n * 1.5 AS price, ARRAY[n] AS list, '{}'::json AS body",
        ("created_at", ["day", "shop_id"], ["price"]),
    ),
    "wall_clock": (f"({HOURS})::timestamp AS at", ("at", ["day"], [])),
    "dates": (f"({HOURS})::date AS day, n > 9 AS hour", ("day", ["day", "hour"], [])),
    "epochs": ("1700000000000 + n AS ts, n::real AS level", ("ts", ["hour"], ["level"])),
    "nanos": ("1700000000000000000 + n AS ts", ("ts", ["hour"], [])),
    "uuids": (
        "('018bcfe568007' || substr(md5(n::text), 14))::uuid AS id, md5(n::text)::uuid AS other",
        ("id", ["hour"], []),
    ),
    "camel_case": (
        '1700000000000 + n AS "createdAt", (n % 2)::text AS "passwordHash", n % 3 AS "userId", '
        'n AS "statusCode", n AS "tokenCount"',
        ("createdAt", ["hour", "userId"], ["tokenCount"]),
    ),
    "timeless": ("(n % 3)::text AS kind, n AS size", (None, ["kind"], ["size"])),
    "only_numbers": ("n AS size", (None, ["size"], [])),
    "collisions": (
        f"{HOURS} AS at, (n % 2)::text AS day, n AS doc, n AS {'x' * 62}a, n AS {'x' * 62}b",
        ("at", ["day", "day_2"], ["doc_2", "x" * 50, "x" * 50 + "_2"]),
    ),
    'Odd: "name" #1\n': (
        f'{HOURS} AS "When? {{é}}", (n % 2)::text AS "null", n AS "a.b, \'c\'\n"',
        ("When? {é}", ["day", "null"], ["a.b, 'c'\n"]),
    ),
}


def init_and_run(cli, table):
    Path("new.yaml").write_text(cli("init", table).ok().out)
    for command in (["plan"], ["preview"], ["run", "--once"]):
        cli(*command, "new.yaml").ok()
    return load([Path("new.yaml")])[0].config


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.wide(after=3)
def test_the_config_fits_the_table_and_runs(db, cli, table):
    columns, expected = TABLES[table]
    db.run(f"CREATE TABLE {sql.quote(table)} AS SELECT {columns} FROM generate_series(1, 200) n")
    config = init_and_run(cli, sql.quote(table))
    pivot = config.pivot
    field = config.sync and config.sync.time.field
    assert (field, list(pivot.group_by), list(pivot.aggregations)) == expected
    assert db.value(f"SELECT sum(doc_count) FROM {config.id}") == 200


@pytest.mark.parametrize(
    ("database", "default", "rows", "written"),
    [
        ("Asia/Tokyo", "now()", "timezone('Asia/Tokyo', now())", "Asia/Tokyo"),
        ("Asia/Tokyo", "now()", "'2020-01-01'", "Asia/Tokyo"),
        ("Asia/Tokyo", "now()", "timezone('UTC', now())", "UTC"),
        ("Asia/Tokyo", "(now() AT TIME ZONE 'utc')", "'2020-01-01'", "UTC"),
        ("Etc/UTC", "timezone('Europe/Berlin', now())", "'2020-01-01'", "Europe/Berlin"),
        ("Etc/UTC", "NULL", "timezone('Asia/Kolkata', now())", "+05:30"),
        ("America/New_York", "NULL", "timezone('America/New_York', now())", "America/New_York"),
        ("America/New_York", "NULL", "timezone('UTC', now()) - interval '1h'", "UTC"),
        ("UTC+3", "localtimestamp", "'2020-01-01'", "-03:00"),
    ],
)
def test_a_timestamp_gets_the_zone_that_its_rows_are_in(db, cli, database, default, rows, written):
    db.run(f"ALTER DATABASE {db.name} SET TimeZone = '{database}'")
    db.run(f"CREATE TABLE logs (created_at timestamp DEFAULT {default})")
    db.run(f"INSERT INTO logs SELECT {rows} FROM generate_series(1, 20)")
    db.run("INSERT INTO logs VALUES (now() + interval '20 hours'), ('2099-01-01')")
    Path("new.yaml").write_text(cli("init", "logs").ok().out)
    assert load([Path("new.yaml")])[0].config.source.time_zone == written


def test_indexes_and_statistics_guide_the_choice(db, cli):
    db.run("""
        CREATE TABLE visits AS
        SELECT now() - interval '1 hour' AS created_at, now() - interval '1 hour' AS seen,
               CASE WHEN n > 10000 THEN n ELSE n % 2 END::text AS visitor, (n % 5)::text AS page
        FROM generate_series(1, 20000) n;
        CREATE INDEX ON visits (seen); ANALYZE visits
    """)
    config = init_and_run(cli, "visits")
    assert (config.sync.time.field, list(config.pivot.group_by)) == ("seen", ["hour", "page"])


def test_an_empty_table_a_view_and_a_taken_name(db, cli):
    db.run(
        "CREATE SCHEMA app; CREATE TABLE app.log (id serial PRIMARY KEY, at timestamptz, k text)"
    )
    db.run("CREATE VIEW log_hourly AS TABLE app.log")
    assert init_and_run(cli, "app.log").id == "log_hourly_2"
    assert init_and_run(cli, "LOG_HOURLY").id == "log_hourly_hourly"


@pytest.mark.skipif(
    "flights" not in conformance.FOLDERS, reason="set TRANSFORMD_CONFORMANCE to the flights"
)
def test_the_flights_need_no_edit(db, cli):
    conformance.load(db.connection, "flights")
    text = cli("init", "flights").ok().out
    assert "retention: forever" in text
    assert "capture: poll" in text
    assert init_and_run(cli, "flights").id == "flights_daily"
    assert db.run(
        "SELECT day, carrier, doc_count, distance_sum FROM flights_daily ORDER BY 1, 2"
    ) == db.run(
        "SELECT date_trunc('day', ts), carrier, count(*), sum(distance) FROM flights GROUP BY 1, 2 ORDER BY 1, 2"
    )


def test_foreign_keys_are_offered_as_lookups(db, cli):
    db.run("""
        CREATE SCHEMA other; CREATE TABLE other."Shop's" (a int, b int, PRIMARY KEY (a, b));
        CREATE TABLE people (id int PRIMARY KEY);
        CREATE TABLE sales (
            at timestamptz, buyer_id int REFERENCES people, seller int REFERENCES people,
            x int, y int, FOREIGN KEY (x, y) REFERENCES other."Shop's"
        )
    """)
    drafted = cli("init", "sales").ok().out
    Path("all.yaml").write_text(re.sub(r"# (lookups:|  \w+: \{table)", r"\1", drafted))
    cli("run", "--once", "all.yaml").ok()
    assert list(load([Path("all.yaml")])[0].config.source.lookups) == [
        "buyer",
        "seller_2",
        "Shop_s",
    ]
