"""The live view as an object: who may read it, what it costs, and how it follows changes."""

import psycopg
import pytest

from tests.support.commands import invoke
from tests.support.daemon import write_configs
from tests.support.database import config_of
from tests.support.events import TABLE, add, hourly, merged, totals
from tests.support.live import assert_foresees, live
from tests.support.rollups import child, started
from transformd.engine.commands import operations
from transformd.engine.commands.plan import plan_run
from transformd.errors import Invalid, TransformdError

ROW = ("10:05", "a", 1)
CALL = "SELECT * FROM {}(false) AS (hides tid, a timestamptz, b text, c bigint, d numeric)"


def functions(db):
    return [
        name
        for (name,) in db.run("SELECT oid::regproc::text FROM pg_proc WHERE proname ~ '^live_'")
    ]


def login(db, name):
    db.as_admin(f"CREATE ROLE {db.name}_{name} LOGIN PASSWORD '{db.server.password}'")
    return f"{db.name}_{name}", db.connect(db.server.url(db.name, f"{db.name}_{name}"))


def test_only_readers_of_the_destination_see_it(db):
    (name, reader), (other, outsider) = login(db, "reader"), login(db, "outsider")
    for kind in ("TABLES", "FUNCTIONS"):
        db.run(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {other}")
    config = started(db, live(dest={"readers": [name]}), ROW)
    add(db, ("09:05", "é", 2))
    reader.execute("SET default_transaction_read_only = on; SET client_encoding = 'LATIN1'")
    assert reader.execute("SELECT sum(total) FROM live").fetchone() == (3,)

    def is_refused(connection, query):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute(query)

    is_refused(reader, "TABLE ev")
    is_refused(outsider, "TABLE live")
    db.run(f"REVOKE ALL ON rollup FROM {other}; GRANT SELECT ON live TO {other}")
    db.run(f"GRANT USAGE ON SCHEMA transformd TO {other}")
    is_refused(outsider, "TABLE live")
    is_refused(outsider, CALL.format(*functions(db)))

    db.run("ALTER TABLE rollup ENABLE ROW LEVEL SECURITY")
    is_refused(reader, "TABLE live")
    is_refused(reader, CALL.format(*functions(db)))
    assert len(totals(db, "live")) == 2
    db.run("ALTER TABLE rollup DISABLE ROW LEVEL SECURITY")
    db.run_once(config | {"dest": {"live_view": "live"}})
    assert not db.value("SELECT has_table_privilege(%s, 'live', 'SELECT')", [name])


def test_it_reads_what_has_changed_and_what_is_asked_for(db, capture):
    db.run(TABLE)
    db.run("""
        INSERT INTO ev (ts, k, v) SELECT timestamptz '2024-12-01' + n * interval '10 minutes', n % 3, 1
        FROM generate_series(0, 3999) n
    """)
    db.run_once(live(capture))
    add(db, ROW, ("2024-12-02 10:00", "0", 5))
    db.run("ANALYZE ev, rollup; TABLE live")
    read = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE relname IN ('ev', 'rollup')"
    with db.connection.transaction():
        before = db.value(read)
        total = db.value("SELECT sum(total) FROM live WHERE hour = '2024-12-02 10:00'")
        assert db.value(read) - before < 50
    assert total == (11 if capture == "triggers" else 6)


def test_many_groups_lose_their_maximum(db):
    db.run(TABLE)
    db.run(
        "INSERT INTO ev (ts, k, v) SELECT '2025-01-01 10:00', n % 100, n FROM generate_series(1, 300) n"
    )
    transform = db.transform(live(pivot={"aggregations": {"most": {"max": {"field": "v"}}}}))
    transform.catch_up()
    db.run("DELETE FROM ev WHERE v > 220 OR k = '5'")
    assert_foresees(db, transform)


def test_the_source_stays_free_to_change(db):
    config = started(db, live(), ROW)
    db.run("ALTER TABLE ev ADD other int; UPDATE ev SET v = 2")
    assert totals(db, "live") == {("10h", "a"): 2}
    for change in ("RENAME TO gone", "RENAME v TO w", "DROP k", "ALTER v TYPE bigint"):
        with db.connection.transaction(force_rollback=True):
            db.run(f"ALTER TABLE ev {change}")
            with pytest.raises(psycopg.Error, match="renamed, retyped or dropped"):
                db.run("TABLE live")
    db.run("ALTER TABLE ev ALTER v TYPE numeric; UPDATE ev SET v = 2.5")
    db.run_once(config)
    db.run("UPDATE ev SET v = 3.5")
    assert totals(db, "live") == {("10h", "a"): 3.5}


def test_a_snapshot_from_before_a_truncation_is_refused(db):
    started(db, live(), ROW)
    add(db, ("11:05", "a", 2))
    reader = db.connect()
    reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.run("TRUNCATE ev")
    with pytest.raises(psycopg.errors.SerializationFailure):
        reader.execute("TABLE live")


def test_partitions_that_come_and_go(db):
    db.run(
        "CREATE TABLE ev (ts timestamptz, k text, v int) PARTITION BY LIST (k); CREATE INDEX ON ev (ts)"
    )
    db.run("CREATE TABLE ev_a PARTITION OF ev FOR VALUES IN ('a')")
    add(db, ROW)
    db.run_once(live())
    db.run("CREATE TABLE ev_b PARTITION OF ev FOR VALUES IN ('b')")
    add(db, ("09:05", "b", 2))
    assert totals(db, "live") == {("10h", "a"): 1, ("09h", "b"): 2}
    db.run("DROP TABLE ev_b")
    assert totals(db, "live") == {("10h", "a"): 1}


def test_an_error_shows_no_value_of_the_source(db):
    started(db, live(pivot={"aggregations": {"n": {"sum": {"sql": "k::int"}}}}), ("10:05", "1", 1))
    add(db, ("10:06", "secret", 1))
    with pytest.raises(psycopg.Error, match="can't aggregate") as caught:
        db.run("TABLE live")
    assert "secret" not in str(caught.value)


def test_it_follows_the_config(db):
    started(db, live(), ROW)
    db.run("CREATE VIEW mine AS SELECT total FROM live; GRANT SELECT ON live TO PUBLIC")
    more = {"aggregations": {"most": {"max": {"field": "v"}}}}
    db.transform(live(pivot=more)).compiled()
    add(db, ("10:06", "a", 4))
    assert db.run("SELECT total, most FROM live") == [(5, 4)]

    fewer = live(pivot={"group_by": {"k": None}})
    with pytest.raises(TransformdError, match="view mine needs it"):
        db.run_once(fewer)
    db.run("DROP VIEW mine")
    assert plan_run(db.databases, config_of(fewer))[0].action == "rebuild"
    transform = db.transform(fewer)
    transform.compiled()
    with pytest.raises(psycopg.Error, match="being rebuilt"):
        db.run("TABLE live")
    transform.catch_up()
    add(db, ("10:07", "b", 2))
    assert db.run("SELECT * FROM live")[0][1:] == (3, 7)
    assert db.value("SELECT has_table_privilege('public', 'live', 'SELECT')")

    db.run_once(live(pivot={"group_by": {"k": None}}, dest={"live_view": "fresh"}))
    assert db.run("SELECT to_regclass('live'), total FROM fresh") == [(None, 7)]
    db.run_once(live(pivot={"group_by": {"k": None}}, dest={"live_view": None}))
    assert (db.value("SELECT to_regclass('fresh')"), functions(db)) == (None, [])
    db.run_once(fewer)
    operations.delete(db.databases, "rollup", drop_dest=True)
    assert (db.value("SELECT to_regclass('live')"), functions(db)) == (None, [])


def test_what_it_cannot_show_is_refused_by_name(db):
    db.run(TABLE)

    for changes, reason in [
        ({"sync": None}, "for a batch"),
        ({"dest": {"url": "postgresql:///other"}}, "two databases"),
        ({"dest": {"live_view": "ev"}}, "is not this transform's"),
        ({"dest": {"live_view": "rollup"}}, "name another"),
        ({"dest": {"live_view": "nowhere.live"}}, "no schema"),
    ]:
        with pytest.raises(Invalid, match=reason):
            db.run_once(live(**changes))
    assert db.value("SELECT to_regnamespace('transformd')") is None


def test_a_child_needs_only_its_own_states_in_sql(db, tmp_path):
    (path := tmp_path / "s.py").write_text(
        "def add(state, doc): state['n'] = 1\ndef end(all): return 1"
    )
    scripts = {"map_script": f"{path}:add", "reduce_script": f"{path}:end", "fields": ["v"]}
    first = hourly("triggers", pivot={"aggregations": {"m": {"scripted_metric": scripts}}})
    daily = child(dest={"live_view": "live"}, settings={"align_checkpoints": True})
    started(db, first, ROW)
    with pytest.raises(Invalid, match='scripted_metric, such as "m"'):
        db.run_once(daily)
    daily = merged(daily, {"pivot": {"aggregations": {"total": {"sum": {"field": "v"}}}}})
    db.run_once(daily)
    add(db, ("09:05", "a", 2), ("2099-01-01 10:00", "a", 4))
    assert totals(db, "live") == {("00h", "a"): 3, ("2099-01-01 00h", "a"): 4}

    db.run("ALTER TABLE ev RENAME TO gone")
    db.run_once(daily)  # which needs no table
    with pytest.raises(psycopg.Error, match="renamed, retyped or dropped"):
        db.run("TABLE live")
    db.run("ALTER TABLE gone RENAME TO ev")
    assert len(totals(db, "live")) == 2

    db.run_once(merged(first, {"sync": None}))
    with pytest.raises(psycopg.Error, match='yet to follow a change to "rollup"'):
        db.run("TABLE live")
    with pytest.raises(Invalid, match="chain that starts with a batch"):
        db.run_once(daily)


def test_plan_refuses_it_below_a_batch_that_has_never_run(db, tmp_path):
    db.run(TABLE)
    below = child(id="below", source={"transform": "daily"}, dest={"live_view": "live"})
    batch = merged(hourly("poll"), {"sync": None})
    write_configs(tmp_path, {"rollup": batch, "daily": child(id="daily"), "below": below})
    said = invoke("plan", tmp_path, "--database", db.url)
    assert said.status != 0 and "chain that starts with a batch" in said.out + said.err
