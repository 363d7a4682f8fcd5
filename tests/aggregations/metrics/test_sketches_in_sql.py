"""`keep_sketch`, and the functions that merge and read its columns."""

import math
import random
import struct
from pathlib import Path

import numpy as np
import psycopg
import pytest
from ruamel.yaml import YAML

from tests.support import events
from tests.support.rollups import child
from transformd.aggregations.core.frames import frame
from transformd.aggregations.metrics.sketches import distinct, quantiles
from transformd.errors import Invalid
from transformd.search import search_table

PERCENTS = [0.0, 10.0, 50.0, 75.0, 99.9, 100.0]
KEPT = {"approximate": True, "keep_sketch": True}
METRICS = {
    "p": {"percentiles": {"field": "v", "percents": PERCENTS, **KEPT}},
    "users": {"cardinality": {"field": "u", **KEPT}},
}
ROWS = """
    CREATE TABLE ev AS SELECT '2025-01-01'::timestamptz + n * interval '{step}' AS ts,
        'k' || n % 3 AS k, {value} AS v, {user} AS u FROM generate_series(0, {rows} - 1) n;
    CREATE INDEX ON ev (ts)
"""
READ = """
    SELECT ARRAY(SELECT transformd.percentile(p, (percent / 100)::float8) FROM unnest(%s::numeric[]) percent),
           transformd.distinct_count(users)
    FROM (SELECT transformd.merge(p_sketch) p, transformd.merge(users_sketch) users FROM {}) merged
"""
ODD = "(ARRAY['NaN', 'Infinity', '-Infinity', 0, 1e-310, 1.7e308, -1.7e308, 3e-308, 1, NULL]::float8[])"
SHAPES = {
    "small whole numbers": ("n % 40", "n % 7", 500, "1 min"),
    "both signs": ("(n % 2 * 2 - 1) * (1000.3 + n)::float8", "n", 3000, "10 s"),
    "many small sketches": ("exp(n % 977 / 30.0::float8)", "n", 3100, "1 min"),
    "large and small sketches": ("n % 3 * 1.5", "n", 80_000, "200 ms"),
    "over 65,535 in a bin": ("7", "n % 3000", 70_000, "100 ms"),
    "odd floats": (f"{ODD}[1 + n % 10]", "NULL::int", 100, "7 min"),
    "huge floats": (f"{ODD}[6 + n % 2]", "1", 10, "25 min"),
}


def built(db, shape="small whole numbers", **changes):
    value, user, rows, step = SHAPES[shape]
    db.run(ROWS.format(value=value, user=user, rows=rows, step=step))
    config = events.hourly("triggers", pivot={"aggregations": {"total": None, **METRICS}})
    db.run_once(config := events.merged(config, changes))
    return config


def read(db, rows):
    ((percentiles, users),) = db.run(READ.format(rows), [PERCENTS])
    return pytest.approx([*percentiles, users], rel=1e-12, nan_ok=True)


def searched(db):
    found = search_table(db.databases.default, "ev", {"aggs": METRICS})["aggregations"]
    return [*map(float, found["p"]["values"].values()), found["users"]["value"]]


@pytest.mark.parametrize("shape", [name for name in SHAPES if name != "huge floats"])
def test_merged_sketches_give_what_one_sketch_of_all_rows_gives(db, shape):
    built(db, shape)
    twice = """(SELECT transformd.merge(p_sketch) p_sketch, transformd.merge(users_sketch) users_sketch
                FROM rollup GROUP BY k) r"""
    assert searched(db) == read(db, "rollup")
    assert searched(db) == read(db, twice)
    own = "transformd.percentile(p_sketch, 0.5), transformd.distinct_count(users_sketch)"
    for *shown, median, users in db.run(f"SELECT p_50, users, {own} FROM rollup"):
        assert [median, users] == pytest.approx(shown, rel=1e-12, nan_ok=True)


def test_a_percentile_between_huge_values_does_not_overflow(db):
    built(db, "huge floats")
    median = db.value("SELECT transformd.percentile(transformd.merge(p_sketch), 0.5) FROM rollup")
    assert median == 0


def test_registers_merge_to_the_same_bytes_as_in_python(db):
    built(db)
    chance = random.Random(1)
    for _ in range(6):
        sizes = [chance.choice([1, 40, 2900, 5000, 60_000]) for _ in range(chance.randint(2, 4))]
        # Hashes with many zeros give the rare ranks that outgrow a register.
        lists = [
            [chance.getrandbits(32) & chance.choice([-1] * 300 + [~0x3FFF8]) for _ in range(size)]
            for size in sizes
        ]
        raw = [frame(b"h", np.array(hashes, ">u4").tobytes()) for hashes in lists]
        (whole,) = distinct.compact([b"".join(raw)])
        merged = "SELECT m, transformd.distinct_count(m) FROM (SELECT transformd.merge(s) m FROM unnest(%s) s) t"
        assert db.run(merged, [distinct.compact(raw)]) == [(whole, distinct.estimate(whole))]


def test_a_live_view_compacts_to_the_same_bytes_as_python(db):
    built(db)
    chance, odd = random.Random(1), [0.0, -0.0, 1e-310, 1.7e308, math.inf, -math.inf, math.nan]

    def values(count):
        numbers = [
            chance.choice([*odd, *[chance.lognormvariate(0, 9), -n] * 9]) for n in range(count)
        ]
        return frame(b"v", b"".join(struct.pack(">d", number)[:3] for number in numbers))

    def hashes(count):
        return frame(b"h", chance.randbytes(4 * count))

    for count in (1, 500, 2990, 6000):
        gone, kept = values(20), values(count)
        stored, packed_gone = quantiles.compact([gone * 2 + kept * 20, gone])
        (registers,) = distinct.compact([hashes(count)])
        for function, module, state in [
            ("bins", quantiles, stored + frame(b"-", gone) + values(9) + frame(b"-", packed_gone)),
            ("bins", quantiles, gone + frame(b"-", gone)),
            (
                "registers",
                distinct,
                registers + hashes(20) + frame(b"h", registers[5:9] + b"\xff" * 4),
            ),
        ]:
            compacted = db.value(f"SELECT transformd.sketch_compact_{function}(%s)", [state])
            assert [compacted] == module.compact([state])


def test_it_works_in_a_window_and_skips_nulls(db):
    built(db)
    rolling = """
        SELECT transformd.distinct_count(transformd.merge(CASE WHEN k = 'k0' THEN users_sketch END)
               OVER (ORDER BY hour RANGE '2h' PRECEDING)),
               (SELECT count(DISTINCT u) FROM ev WHERE k = 'k0' AND ts >= hour - interval '2h' AND ts < hour + '1h')
        FROM rollup
    """
    assert all(ours == exact > 0 for ours, exact in db.run(rolling))
    assert db.run(READ.format("rollup WHERE false"), [[50]]) == [([None], 0)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            "merge(CASE WHEN k = 'k0' THEN p_sketch ELSE users_sketch END)",
            "a sketch of percentiles",
        ),
        ("percentile(users_sketch, 0.5)", "one of percentiles is needed"),
        ("distinct_count(p_sketch)", "one of cardinality is needed"),
        ("percentile(p_sketch, 95)", "write 0.95"),
        ("merge('some text')", "not a sketch"),
    ],
)
def test_a_wrong_argument_is_an_error(db, call, message):
    built(db)
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=message):
        db.run(f"SELECT transformd.{call} FROM rollup")


def test_changes_reach_a_child_in_another_database(db, other_db):
    config = built(db, dest={"url": other_db.url})
    db.run_once(daily := child(dest={"url": other_db.url}))
    db.run("DELETE FROM ev WHERE v > 30; UPDATE ev SET u = 100 WHERE v = 1")
    db.run_once(config)
    db.run_once(daily)
    assert searched(db) == read(other_db, "daily")


def test_a_reader_needs_no_other_grant(db):
    role = f"reader_{db.name}"
    db.as_admin(f"CREATE ROLE {role}")
    db.run("ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")
    built(db, "many small sketches", dest={"readers": [role]})
    reader = db.connect(db.admin_url)
    reader.execute(f"SET ROLE {role}; SET search_path = ''")
    ((percentiles, users),) = reader.execute(READ.format("public.rollup"), [PERCENTS])
    assert [*percentiles, users] == pytest.approx(searched(db))


def test_sketches_that_were_sealed_in_format_0001_become_readable(db):
    released = Path(__file__).parents[2] / "store" / "released"
    db.connect().execute((released / "0001.sql").read_text())
    hourly, daily, _ = YAML(typ="safe", pure=True).load_all(released / "0001.yaml")
    kept = {"p": {"percentiles": KEPT}, "kinds": {"cardinality": KEPT}}
    db.run_once(events.merged(hourly, {"pivot": {"aggregations": kept}}))
    db.run_once(daily)
    assert db.value("SELECT count(*) FROM ev WHERE ts < '2025-01-01 11:00Z'") == 0
    both = """SELECT transformd.percentile(transformd.merge(p_sketch), 0.5),
                     transformd.distinct_count(transformd.merge(kinds_sketch))"""
    shown = db.run("SELECT p_50, kinds FROM daily")
    assert db.run(f"{both} FROM hourly") == db.run(f"{both} FROM daily") == shown
    assert db.run("SELECT DISTINCT health FROM transformd.status") == [("green",)]


@pytest.mark.parametrize(
    ("aggregation", "message"),
    [
        ({"cardinality": {"field": "u", "keep_sketch": True}}, 'add "approximate: true"'),
        ({"terms": {"field": "u"}, "aggs": METRICS}, "a column of its own"),
    ],
)
def test_a_sketch_that_can_have_no_column_is_refused(db, aggregation, message):
    with pytest.raises(Invalid, match=message):
        built(db, pivot={"aggregations": {"bad": aggregation}})
