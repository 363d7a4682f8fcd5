"""A table of many types, and the query itself as the oracle of a `select`."""

import math

from psycopg import sql

TABLE = """
    CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad');
    CREATE TABLE t (
        id serial PRIMARY KEY, ts timestamptz, wall timestamp, day date, secs int, millis bigint,
        k text, code varchar(5), pad char(3), mood mood, flag boolean, tags text[], doc jsonb,
        n int, small smallint, big bigint, price numeric(9, 2), exact numeric, x float8, r real,
        took interval);
    CREATE INDEX ON t (ts); CREATE INDEX ON t (wall); CREATE INDEX ON t (day);
    CREATE INDEX ON t (secs); CREATE INDEX ON t (millis);
"""
# Around the clock changes of Europe and America, and here and there in between.
_ROWS = """
    INSERT INTO t (ts, wall, day, secs, millis, k, code, pad, mood, flag, tags, doc,
                   n, small, big, price, exact, x, r, took)
    SELECT ts, ts AT TIME ZONE 'UTC', ts, extract(epoch FROM ts), extract(epoch FROM ts) * 1000,
           (ARRAY['a', 'B', 'c''{', NULL])[1 + a %% 4], (ARRAY['x', 'y', NULL])[1 + b %% 3],
           (ARRAY['p', 'q ', NULL])[1 + c %% 3], (enum_range(NULL::mood))[1 + a %% 5],
           (ARRAY[true, true, false, NULL])[1 + c %% 4], (ARRAY['u', 'v'])[1:b %% 3],
           (ARRAY['{"a": 1}', '{"a": [2]}', 'null', NULL]::jsonb[])[1 + b %% 4],
           nullif(a %% 9, 8) - 3, b %% 7, c::bigint * 100000, nullif(b %% 1000, 1) / 7.0,
           round(c / 70.0, (ARRAY[0, 1, 2, 22])[1 + a %% 4]), nullif(a %% 100, 2) / 7.0 - 3, b %% 64 / 8.0,
           nullif(make_interval(0, a %% 3, 0, b %% 40 - 5, 0, 0, c / 1000.0), '0')
    FROM (SELECT (random() * 1e6)::int a, (random() * 1e6)::int b, (random() * 1e6)::int c,
                 CASE WHEN random() > 0.02 THEN
                     (ARRAY['2024-03-31 01:00Z', '2024-10-27 01:00Z', '2024-11-03 06:00Z', '2024-03-10 07:00Z']
                      ::timestamptz[])[1 + g %% 4]
                     + (random() - 0.5) * (ARRAY['5h', '5h', '3 days', '200 days']::interval[])[1 + g / 4 %% 4]
                 END AS ts
          FROM generate_series(1, %s) g) s
"""


def add_rows(db, count, seed=0.5):
    db.run("SELECT setseed(%s)", [seed])
    db.run(_ROWS, [count])


def churn(db, seed):
    """Late rows, updates that move rows between groups, and deletes."""
    add_rows(db, 25, seed)
    db.run(
        "UPDATE t SET k = 'a', n = n + 1, x = x * 2, exact = 5, flag = NOT flag WHERE random() < 0.06"
    )
    db.run("""UPDATE t SET ts = ts + '70 min', wall = wall + '70 min', day = day + 1,
              secs = secs + 4200, millis = millis + 4200000 WHERE random() < 0.04""")
    db.run("DELETE FROM t WHERE random() < 0.08")


def config(query, *, zone="UTC", **more):
    source = {"retention": "forever", "time_zone": zone}
    return {"source": source, "sync": {"capture": "triggers"}, "select": query} | more


def result(db, query, zone="UTC"):
    """The columns' names and types, and the rows. A float stays one, and all else is text."""
    with db.connection.transaction(force_rollback=True):
        db.connection.execute(sql.SQL("SET LOCAL TimeZone = {}").format(zone))
        found = db.connection.execute(query.encode()).pgresult
    places = range(found.nfields)
    columns = [(found.fname(i).decode(), found.ftype(i), found.fmod(i)) for i in places]
    rows = [
        [_value(found.get_value(n, i), found.ftype(i)) for i in places]
        for n in range(found.ntuples)
    ]
    return columns, sorted(rows, key=lambda row: str([v for v in row if not isinstance(v, float)]))


def _value(text, oid):
    if text is None:
        return "null"
    if oid == 1700 and b"." in text:  # 1.50 equals 1.5
        text = text.rstrip(b"0").rstrip(b".")
    return float(text) if oid in (700, 701) else text


def assert_equal(db, query, table="rollup", zone="UTC"):
    (wanted, rows), (columns, shown) = (result(db, q, zone) for q in (query, f"TABLE {table}"))
    assert columns == wanted, query
    assert rows, f"no rows to compare: {query}"
    assert len(shown) == len(rows), query
    for ours, theirs in zip(shown, rows, strict=True):
        assert all(map(_is_same, ours, theirs)), (query, ours, theirs)


def _is_same(ours, theirs):
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-6)
    return ours == theirs
