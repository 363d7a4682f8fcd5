import pytest

from tests.aggregations.metrics import pivots
from tests.aggregations.metrics.pivots import insert, only_row
from tests.support import events
from transformd.engine.commands.verify import verify
from transformd.errors import Invalid

TYPES = """
    SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
    WHERE attrelid = %s::regclass AND attnum > 0
"""


def latest(capture="triggers", **options):
    return events.hourly(
        capture, pivot=None, latest={"unique_key": ["k"], "sort": "seen"} | options
    )


def test_latest_rows_follow_random_changes(db, setup):
    capture, dest = setup
    for rows in pivots.rounds(db, dest, latest(capture, sort=["seen", "v"])):
        rows.sort(key=lambda r: [(r[name] is not None, r[name]) for name in ("seen", "v", "id")])
        shown = dest.dicts("SELECT * FROM rollup")
        assert {row["k"]: row for row in shown} == {row["k"]: row for row in rows}


def test_an_older_row_never_wins_and_deleting_the_newest_brings_back_the_one_before(ev):
    insert(ev, seen=["2025-01-02", "2025-01-03"], v=[2, 3])
    transform = ev.transform(latest())
    transform.catch_up()
    insert(ev, seen=["2025-01-01", None], v=[1, 0])
    transform.catch_up()
    ev.run("UPDATE ev SET seen = '2025-01-04', v = 4 WHERE v = 3")
    transform.catch_up()
    assert (only_row(ev)["v"], pivots.rows_read(ev)) == (4, 2 + 2 + 2)
    for before in (2, 1, 0):
        ev.run("DELETE FROM ev WHERE v = (SELECT v FROM rollup)")
        transform.catch_up()
        assert only_row(ev)["v"] == before


@pytest.mark.parametrize("is_remote", [False, True])
def test_columns_keep_their_types_and_values(db, other_db, is_remote):
    db.run("""
        CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE TABLE ev (
            k int, seen timestamp, ts timestamptz, code char(3), price numeric(8, 2), r real,
            f float8, mood mood, doc json, tree jsonb, grid int[][], blob bytea, wait interval,
            net inet, shape polygon, span daterange, "Odd name" text, doc_count smallint
        );
        INSERT INTO ev VALUES (
            1, '2025-01-01', 'infinity', 'a', 1.5, 0.1, 'NaN', 'glad', '{"a":  1}', 'null',
            '{{1,NULL},{3,4}}', '\\x00ff', '1 day', '10.0.0.1/8', '((0,0),(1,1),(1,0))', 'empty', '', 7
        )
    """)
    dest = other_db if is_remote else db
    transform = db.transform(latest() | ({"dest": {"url": dest.url}} if is_remote else {}))
    for change in ("f = 1e-300", "wait = '24 hours'", "doc = '[]'", "ts = '0044-03-15 BC'"):
        db.run(f"UPDATE ev SET {change}")
        transform.catch_up()
        assert dest.run("SELECT rollup::text FROM rollup") == db.run("SELECT ev::text FROM ev")
    elsewhere = {"mood": "text"} if is_remote else {}
    assert dict(dest.run(TYPES, ["rollup"])) == dict(db.run(TYPES, ["ev"])) | elsewhere
    assert verify(transform).differing == []


@pytest.mark.parametrize(
    ("kind", "ascending"),
    [
        ("pg_lsn", ["0/A", "0/10"]),
        ("interval", ["9 hours", "1 day"]),
        ("timestamp", [None, "-infinity", "2025-01-01", "infinity"]),
        ("float8", [None, "-9", "10", "NaN"]),
    ],
)
def test_values_sort_as_their_type_does(ev, kind, ascending):
    ev.run(f"ALTER TABLE ev ADD version {kind}")
    transform = ev.transform(latest(sort="version"))
    for rank, version in enumerate(ascending):
        insert(ev, id=[-rank], version=[version])
        transform.catch_up()
        assert ev.value("SELECT id FROM rollup") == -rank


def test_a_dropped_source_column_goes(ev):
    transform = ev.transform(latest())
    transform.catch_up()
    ev.run("ALTER TABLE ev DROP name")
    insert(ev, v=[1])
    transform.catch_up()
    assert only_row(ev) == ev.dicts("SELECT * FROM ev")[0]


def test_a_new_source_column_appears_after_a_restart(ev):
    insert(ev, v=[1])
    ev.run_once(latest())
    ev.run("ALTER TABLE ev ADD note text DEFAULT 'new'")
    ev.run_once(latest())
    assert only_row(ev)["note"] == "new"


def test_old_rows_expire(ev):
    insert(ev, k=["old", "new"], seen=["2001-01-01", "now"])
    ev.run_once(latest() | {"retention_policy": {"time": {"field": "seen", "max_age": "30d"}}})
    assert only_row(ev)["k"] == "new"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (latest(unique_key="scores"), r"latest\.unique_key\.0: .* one plain value"),
        (latest(unique_key=["k", "K"]), "twice"),
        (latest(sort="sen"), r'latest\.sort\.0: .* did you mean "seen"'),
        (events.hourly("poll") | latest(), "keep one"),
        (events.hourly("poll", pivot=None), 'add it, "select" for a query in SQL, or "latest"'),
    ],
)
def test_bad_configs_are_refused(ev, config, message):
    with pytest.raises(Invalid, match=message):
        ev.run_once(config)
