"""Sources that change under a running transform. The application's writes must never fail."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import events
from tests.support.database import Db, config_of
from tests.support.events import add, hourly, merged, totals
from tests.support.rollups import child, health, instant, is_exact, issues, started, stored
from transformd.demo.postgres import PrivatePostgres
from transformd.engine.commands import operations
from transformd.errors import Invalid
from transformd.store.locks import Blocked

ROWS = [("10:05", "a", 1), ("11:05", "a", 2)]
COLUMNS = "(id bigint, ts timestamptz, k text, v int)"


def running(db, config):
    """Gives a function for one more run of the same process."""
    transform = db.transform(config)
    transform.catch_up()
    return lambda: transform.catch_up(sweep=config_of(config).polls)


def by_plain_sql(db):
    db.run("""CREATE TEMP VIEW plain AS
              SELECT date_trunc('hour', ts) AS hour, k, sum(v) AS total FROM ev GROUP BY 1, 2""")
    wanted = totals(db, "plain")
    db.run("DROP VIEW plain")
    return wanted


def follows(db, run, *statements):
    for statement in statements:
        db.run(statement)
        run()
        assert totals(db) == by_plain_sql(db), statement
    assert health(db) == "green"


def insert(table, ts, k="a", v=1):
    return f"INSERT INTO {table} (ts, k, v) VALUES ('2025-{ts}', '{k}', {v})"


def days(first, last):
    return f"FOR VALUES FROM ('2025-01-{first:02}') TO ('2025-01-{last:02}')"


def test_partitions_come_and_go(db, capture):
    db.run(f"CREATE TABLE ev {COLUMNS} PARTITION BY RANGE (ts); CREATE INDEX ON ev (ts)")
    db.run(f"CREATE TABLE one PARTITION OF ev {days(1, 2)}")
    follows(
        db,
        running(db, hourly(capture)),
        insert("ev", "01-01 10:05"),
        insert("one", "01-01 10:10", v=2),
        f"""CREATE TABLE two (v int, k text, ts timestamptz, id bigint); {insert("two", "01-02 10:05", v=4)};
            ALTER TABLE ev ATTACH PARTITION two {days(2, 3)}""",
        "UPDATE two SET v = 8",
        "UPDATE ev SET ts = ts + interval '1d' WHERE v = 2",
        f"""CREATE TABLE three PARTITION OF ev {days(3, 4)} PARTITION BY LIST (k);
            CREATE TABLE three_a PARTITION OF three FOR VALUES IN ('a');
            CREATE TABLE three_rest PARTITION OF three DEFAULT; {insert("three_a", "01-03 10:05")}""",
        insert("three_rest", "01-03 11:05", "b"),
        "TRUNCATE three_a",
        "ALTER TABLE ev DETACH PARTITION two CONCURRENTLY",
        f"UPDATE two SET v = 16; ALTER TABLE ev ATTACH PARTITION two {days(2, 3)}",
        f"""ALTER TABLE ev DETACH PARTITION two; UPDATE two SET v = 32;
            ALTER TABLE ev ATTACH PARTITION two {days(2, 3)}""",
        f"CREATE TABLE rest PARTITION OF ev DEFAULT; {insert('rest', '02-01')}",
        "INSERT INTO ev (k, v) VALUES ('no time', 1)",
        "ALTER TABLE one DISABLE TRIGGER USER; UPDATE one SET v = 64; ALTER TABLE one ENABLE TRIGGER USER",
        "DROP TABLE three, rest",
        "DROP TABLE one",
    )


def test_owner_who_is_not_the_daemon_adds_partitions(db):
    owner = f"owner_{db.name}"
    db.as_admin(
        f"CREATE ROLE {owner}; GRANT {owner} TO app; GRANT CREATE ON SCHEMA public TO {owner}"
    )
    as_owner = f"SET LOCAL ROLE {owner}; "
    db.run(f"{as_owner} CREATE TABLE ev {COLUMNS} PARTITION BY RANGE (ts); CREATE INDEX ON ev (ts)")
    follows(
        db,
        running(db, hourly("triggers")),
        f"{as_owner} CREATE TABLE one PARTITION OF ev {days(1, 2)}; {insert('one', '01-01 10:05')}",
        f"{as_owner} UPDATE one SET v = 2",
    )


def test_inheritance_children_are_polled_and_stop_triggers(db):
    run = running(db, started(db, hourly("triggers"), *ROWS))
    db.run("CREATE TABLE heir () INHERITS (ev); INSERT INTO heir VALUES (9, '2025-01-01', 'a', 4)")
    with pytest.raises(Invalid, match="inheritance children"):
        run()
    db.run("CREATE INDEX ON heir (ts)")
    follows(db, running(db, hourly("poll")), "UPDATE heir SET v = 8", "DROP TABLE heir")


def test_views(db, capture):
    db.run(f"{events.TABLE}; ALTER TABLE ev RENAME TO raw; CREATE VIEW ev AS TABLE raw")
    if capture == "triggers":
        with pytest.raises(Invalid, match='takes no triggers; use "capture: poll"'):
            db.run_once(hourly(capture))
        return
    follows(
        db,
        running(db, hourly(capture)),
        f"{insert('raw', '01-01 10:05')}; {insert('raw', '01-01 11:05', v=2)}",
        "CREATE OR REPLACE VIEW ev AS SELECT * FROM raw WHERE v > 1",
        "DROP VIEW ev; CREATE MATERIALIZED VIEW ev AS TABLE raw; CREATE UNIQUE INDEX ON ev (ts)",
        "UPDATE raw SET v = 4; REFRESH MATERIALIZED VIEW ev",
        "DELETE FROM raw WHERE id = 1; REFRESH MATERIALIZED VIEW CONCURRENTLY ev",
    )


def test_table_is_altered_rewritten_and_swapped(db, capture):
    follows(
        db,
        running(db, started(db, hourly(capture), *ROWS)),
        "ALTER TABLE ev ADD extra float8 DEFAULT random(); UPDATE ev SET v = v + 1",
        "ALTER TABLE ev ALTER v TYPE int USING v * 10",
        "VACUUM FULL ev",
        "ALTER TABLE ev DROP v; ALTER TABLE ev ADD v int DEFAULT 7; UPDATE ev SET k = 'b' WHERE id = 1",
        "ALTER TABLE ev RENAME k TO x; ALTER TABLE ev ADD k text DEFAULT 'new'",
        f"TRUNCATE ev; {insert('ev', '01-01 09:05')}",
        f"""CREATE TABLE fresh (LIKE ev INCLUDING ALL); {insert("fresh", "01-01 08:05")};
            ALTER TABLE ev RENAME TO old; ALTER TABLE fresh RENAME TO ev""",
        f"{insert('old', '01-01 08:10')}; {insert('ev', '01-01 07:05')}",
        f"DROP TABLE ev, old; {events.TABLE}; {insert('ev', '01-01 06:05')}",
        insert("ev", "01-01 05:05"),
    )


def test_write_paths(db, capture):
    run = running(db, started(db, hourly(capture), *ROWS))
    db.as_admin("SET session_replication_role = replica; UPDATE ev SET v = v + 1")
    with db.connection.cursor().copy("COPY ev (ts, k, v) FROM STDIN") as copy:
        copy.write("2025-01-01 09:00Z\ta\t1\n")
    follows(
        db,
        run,
        "INSERT INTO ev VALUES (1, now(), 'x', 5) ON CONFLICT (id) DO UPDATE SET v = excluded.v",
        "MERGE INTO ev USING (SELECT 2 AS id) s ON ev.id = s.id WHEN MATCHED THEN DELETE",
        """CREATE TABLE kinds (k text PRIMARY KEY); INSERT INTO kinds VALUES ('a');
           ALTER TABLE ev ADD FOREIGN KEY (k) REFERENCES kinds ON UPDATE CASCADE ON DELETE CASCADE""",
        "UPDATE kinds SET k = 'b'",
        "DELETE FROM kinds",
    )


def test_our_triggers_and_log_are_tampered_with(db):
    run = running(db, started(db, hourly("triggers"), *ROWS))
    trigger = db.value("SELECT tgname FROM pg_trigger WHERE tgname LIKE '%update'")
    log = db.value("SELECT 'transformd.' || tablename FROM pg_tables WHERE tablename ~ '_log$'")
    change = "UPDATE ev SET v = v + 1"
    follows(
        db,
        run,
        f"DROP TRIGGER {trigger} ON ev; {change}",
        f"ALTER TABLE ev DISABLE TRIGGER USER; {change}",
        f"ALTER TABLE ev DISABLE TRIGGER {trigger}; {change}; ALTER TABLE ev ENABLE ALWAYS TRIGGER {trigger}",
        f"{change}; TRUNCATE {log}",
        change,
    )


@pytest.mark.parametrize("sync", [{}, {"time": None}])
def test_writes_go_on_once_our_log_is_dropped(db, sync):
    run = running(db, started(db, hourly("triggers", sync=sync), *ROWS))
    log = db.value("SELECT 'transformd.' || tablename FROM pg_tables WHERE tablename ~ '_log$'")
    follows(
        db, run, f"DROP TABLE {log} CASCADE; UPDATE ev SET v = 5; {insert('ev', '01-01 10:10')}"
    )


def test_renamed_table_stops_until_the_config_follows(db, capture):
    config = started(db, hourly(capture), *ROWS)
    operations.seal(stored(db), instant("11:00"))
    run = running(db, config)
    db.run("ALTER TABLE ev RENAME TO events; UPDATE events SET v = 4 WHERE v = 2")
    with pytest.raises(Invalid, match='no table "ev"'):
        run()
    assert db.status("rollup")["state"] == "failed"
    db.run_once(merged(config, {"source": {"table": "events"}}))
    assert (totals(db), health(db)) == ({("10h", "a"): 1, ("11h", "a"): 4}, "green")


def test_writer_with_few_rights_under_a_publication_and_a_renamed_column(db, capture):
    db.run('CREATE TABLE ev (id int PRIMARY KEY, "Ts" timestamptz, "K" text, v int)')
    db.run('CREATE INDEX ON ev ("Ts")')
    role = f"writer_{db.name}"
    db.as_admin(
        f"CREATE ROLE {role}; GRANT ALL ON ev TO {role}; CREATE PUBLICATION p FOR ALL TABLES"
    )

    def write(statement):
        db.as_admin(f"SET ROLE {role}; {statement}")

    def config(time):
        group_by = {"hour": {"date_histogram": {"field": time}}, "k": {"terms": {"field": "K"}}}
        return hourly(
            capture,
            sync={"time": {"field": time}},
            pivot={"group_by": group_by},
            dest={"published": True},
        )

    run = running(db, config("Ts"))
    write(
        "INSERT INTO ev VALUES (1, '2025-01-01 10:05Z', 'a', 1), (2, '2025-01-01 09:05Z', 'a', 9)"
    )
    run()
    write("UPDATE ev SET v = 2 WHERE id = 1")
    run()
    operations.seal(stored(db), instant("10:00"))
    assert totals(db) == {("09h", "a"): 9, ("10h", "a"): 2}
    db.run('ALTER TABLE ev RENAME "Ts" TO at')
    write("DELETE FROM ev WHERE id = 2; INSERT INTO ev VALUES (3, '2025-01-01 10:10Z', 'a', 4)")
    with pytest.raises(Invalid, match='has no column "Ts"'):
        run()
    assert health(db) == "red"
    db.run_once(config("at"))
    assert totals(db) == {("09h", "a"): 9, ("10h", "a"): 6}
    assert issues(db) == {}


def test_reader_with_rights_on_some_columns_alone(db):
    db.as_admin(
        f"{events.TABLE}; GRANT SELECT (ts, k, v) ON ev TO app; {insert('ev', '01-01 10:05Z')}"
    )
    db.run_once(hourly("poll"))
    assert totals(db) == {("10h", "a"): 1}
    with pytest.raises(Invalid, match="have its owner run"):
        db.run_once(hourly("triggers"))


def test_row_security_stops_it_and_empties_nothing(db, capture):
    run = running(db, started(db, hourly(capture), *ROWS))
    db.run("ALTER TABLE ev ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    with pytest.raises(Invalid, match="row security would hide rows"):
        run()
    assert (len(totals(db)), health(db)) == (2, "red")
    follows(db, run, "ALTER TABLE ev NO FORCE ROW LEVEL SECURITY; UPDATE ev SET v = 4")


def test_odd_names(db, capture):
    table, key = '"we""ird".' + '"a.b %s {} $1 :x"', 'it\'s "%(k)s" {0}; --\\'
    column = '"' + key.replace('"', '""') + '"'
    db.run(f'CREATE SCHEMA "we""ird"; CREATE TABLE {table} (ts timestamptz, {column} text, v int)')
    group_by = {"k": None, key: {"terms": {"field": key}}}
    dest = '"we""ird"."Sum $1 of %s"'
    config = hourly(
        capture, source={"table": table}, dest={"table": dest}, pivot={"group_by": group_by}
    )
    db.run(f"INSERT INTO {table} VALUES ('2025-01-01', 'a', 1), ('2025-01-01', 'c', 1)")
    db.run_once(config)
    db.run(f"UPDATE {table} SET {column} = 'b' WHERE {column} = 'a'")
    db.run_once(config)
    assert operations.erase(stored(db), {key: "c"}).rows == 1
    assert db.run(f"SELECT {column}, total FROM {dest}") == [("b", 1)]
    operations.delete(db.databases, "rollup", drop_dest=True)


WIDENED = {
    "v": {"stats": {"field": "v"}},
    "spread": {"extended_stats": {"field": "v"}},
    "last": {"top_metrics": {"metrics": {"field": "v"}, "sort": {"ts": "desc"}}},
    "f": {"sum": {"field": "f"}},
}


@pytest.mark.parametrize(
    ("capture", "wider"),
    [("triggers", "bigint"), ("triggers", "numeric"), ("poll", "numeric"), ("poll", "float8")],
)
@pytest.mark.wide(after=1)
def test_widened_columns_keep_sealed_history(db, capture, wider):
    db.run(
        f"{events.TABLE}; ALTER TABLE ev ALTER k TYPE varchar(5), ADD f real DEFAULT 0.5, ADD n int DEFAULT 7"
    )
    add(db, *ROWS, ("10:10", "a", 4))
    group_by = {
        "n": {"terms": {"field": "n"}},
        "tens": {"histogram": {"field": "n", "interval": 10}},
    }
    config = hourly(capture, pivot={"group_by": group_by, "aggregations": WIDENED})
    run, daily = running(db, config), running(db, child(keys=["n"]))
    operations.seal(stored(db), instant("11:00"))
    db.run("DELETE FROM ev WHERE ts < '2025-01-01 11:00'")
    db.run(
        f"ALTER TABLE ev ALTER v TYPE {wider}, ALTER n TYPE {wider}, ALTER f TYPE float8, ALTER k TYPE text"
    )
    value = 2**40 if wider == "bigint" else 0.5
    for _ in range(2):
        add(db, ("11:10", "a", value))
        run()
        daily()
    shown = "SELECT n, total, v_max, v_avg, f FROM {} ORDER BY hour"
    total = 2 + 2 * value
    assert [tuple(map(float, row)) for row in db.run(shown.format("rollup"))] == [
        (7, 5, 4, 2.5, 1),
        pytest.approx((7, total, max(2, value), total / 3, 1.5)),
    ]
    assert db.run("SELECT n, total FROM daily") == [(7, total + 5)]
    assert (issues(db), is_exact(db), is_exact(db, "daily")) == ({}, True, True)


def test_other_change_of_type_rebuilds_unless_history_would_go(db, capture):
    run = running(db, started(db, hourly(capture), ("10:05", "1", 1), ("11:05", "2", 2)))
    follows(db, run, "ALTER TABLE ev ALTER k TYPE int USING k::int")
    operations.seal(stored(db), instant("11:00"))
    db.run("ALTER TABLE ev ALTER k TYPE bool USING k > 1")
    with pytest.raises(Invalid, match="would lose sealed history"):
        run()
    assert (totals(db), health(db)) == ({("10h", 1): 1, ("11h", 2): 2}, "red")
    operations.reset(stored(db), force=True)
    follows(db, run, "UPDATE ev SET v = 4 WHERE k")


@pytest.mark.parametrize("is_installed", [False, True])
def test_writers_never_queue_for_long_behind_new_triggers(db, is_installed):
    started(db, hourly("triggers" if is_installed else "poll"))
    add(db.connect(autocommit=False), ("10:05", "a", 1))
    other_column = hourly("triggers", sync={"time": {"field": "id", "format": "epoch_second"}})
    db.run("SET lock_timeout = '1s'")
    with ThreadPoolExecutor(1) as pool:
        step = pool.submit(db.transform(other_column).step)
        while not step.done():
            add(db, ("10:10", "a", 2))
    with pytest.raises(Blocked, match="waiting for open transactions"):
        step.result()
    assert health(db) == "yellow"


@pytest.fixture(scope="module")
def new_cluster():
    with PrivatePostgres({"fsync": "off"}) as postgres:
        yield postgres


@pytest.mark.parametrize(
    ("capture", "options"), [("poll", []), ("triggers", []), ("triggers", ["-x"])]
)
def test_dump_is_restored_into_a_new_cluster(db, new_cluster, capture, options):
    config = started(db, hourly(capture), ("09:05", "a", 8), ("10:05", "a", 1))
    operations.seal(stored(db), instant("10:00"))
    db.run("DELETE FROM ev WHERE v = 8")
    add(db, ("10:06", "a", 16))  # still in the log
    dump = db.server.run("pg_dump", *options, db.admin_url)
    with Db.create(new_cluster, db.name) as restored:
        psql = [new_cluster.bin / "psql", "-qX", "-v", "ON_ERROR_STOP=1", restored.admin_url]
        subprocess.run(psql, input=dump, text=True, check=True, capture_output=True)
        role = f"writer_{db.name}"
        restored.as_admin(f"CREATE ROLE {role}; GRANT ALL ON ev TO {role}")
        restored.as_admin(f"SET ROLE {role}; {insert('ev', '01-01 10:10Z', v=2)}")
        run = running(restored, config)
        assert totals(restored) == {("09h", "a"): 8, ("10h", "a"): 19}
        add(restored, ("10:15", "a", 4))
        run()
        assert (totals(restored)["10h", "a"], health(restored)) == (23, "green")


@pytest.mark.parametrize("index", ["", "CREATE INDEX ON ev (ts)"], ids=["no index", "indexed"])
@pytest.mark.parametrize("base", ["timestamptz", "timestamp"])
def test_a_time_column_may_be_of_a_domain(db, capture, index, base):
    db.run(
        f"CREATE DOMAIN moment AS {base} NOT NULL; CREATE TABLE ev (ts moment, k text, v int); {index}"
    )
    events.add(db, ("10:05", "a", 1), ("12:05", "a", 2))
    config = events.hourly(capture)
    db.run_once(config)
    db.run("UPDATE ev SET v = v * 10")
    db.run_once(config)
    assert events.totals(db) == {("10h", "a"): 10, ("12h", "a"): 20}


def test_the_last_timestamp_of_all_is_missing_in_a_western_zone(db, capture):
    db.run("CREATE TABLE ev (ts timestamp, k text, v int)")
    events.add(db, ("05:05", "a", 1), ("294276-12-31 23:59:59", "a", 2))
    db.run_once(events.hourly(capture, source={"time_zone": "America/New_York"}))
    assert events.totals(db) == {("10h", "a"): 1, (None, "a"): 2}


FUNCTIONS = """
    CREATE FUNCTION rate() RETURNS int IMMUTABLE RETURN 1;
    CREATE FUNCTION "Price"(v int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN v * RATE (); END';
    CREATE FUNCTION step(total int, v int) RETURNS int IMMUTABLE RETURN total + "Price"(v);
    CREATE AGGREGATE bill(int) (sfunc = step, stype = int, initcond = 0)
"""
NEW_RATE = "CREATE OR REPLACE FUNCTION rate() RETURNS int IMMUTABLE RETURN 10"


@pytest.mark.parametrize(
    "total", [{"sum": {"sql": '"Price"(v)'}}, {"aggregate": {"sql": "public.bill(v)"}}]
)
def test_a_replaced_function_has_the_buckets_read_again(db, capture, total):
    db.run(FUNCTIONS)
    config = hourly(capture)
    config["pivot"]["aggregations"] = {"total": total}
    started(db, config, *ROWS)
    transform = db.transform(config)
    transform.catch_up()
    db.run(FUNCTIONS.split(";")[0].replace("CREATE", "CREATE OR REPLACE"))
    assert not any(run.statistics.documents_processed for run in transform.step().runs)
    db.run(NEW_RATE)
    transform.catch_up()
    assert totals(db) == {("10h", "a"): 10, ("11h", "a"): 20}


def test_live_views_follow_a_replaced_function_at_once(db):
    db.run(FUNCTIONS)
    priced = {"aggregations": {"total": {"sum": {"field": None, "sql": '"Price"(v)'}}}}
    started(db, hourly("triggers", pivot=priced, dest={"live_view": "hours"}), *ROWS)
    db.run_once(merged(child(dest={"live_view": "days"}), {"pivot": priced}))
    db.run(NEW_RATE)
    assert totals(db, "hours") == {("10h", "a"): 10, ("11h", "a"): 20}
    assert totals(db, "days") == {("00h", "a"): 30}
