"""Default privileges and publications, which would pass on whatever transformd creates."""

import psycopg
import pytest

from tests.support.database import config_of
from tests.support.events import TABLE, add, hourly, totals
from tests.support.rollups import child, health, started
from transformd.engine.commands.plan import plan_run
from transformd.errors import Invalid

ROW = ("10:05", "a", 1)
OUR_TABLES = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace::regnamespace::text = 'transformd' OR relname IN ('rollup', 'daily')
"""


def role(db, name):
    db.as_admin(f"CREATE ROLE {db.name}_{name} LOGIN PASSWORD '{db.server.password}'")
    return f"{db.name}_{name}"


def rights(db, name):
    """Those that a role has on our objects."""
    held = db.run(
        f"""
        SELECT name, kind FROM ({OUR_TABLES}) t(name),
             unnest('{{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,TRIGGER,REFERENCES}}'::text[]) kind
        WHERE has_table_privilege(%(role)s, name, kind) AND name !~ 'watermark'
        UNION SELECT 'transformd', kind FROM unnest('{{USAGE,CREATE}}'::text[]) kind
        WHERE has_schema_privilege(%(role)s, 'transformd', kind)
        """,
        {"role": name},
    )
    return set(held)


def planned(db, config):
    return plan_run(db.databases, config_of(config))[0]


@pytest.fixture
def anon(db):
    """A role to which default privileges give everything that is new."""
    name = role(db, "anon")
    for kind in ("TABLES", "SEQUENCES", "FUNCTIONS", "SCHEMAS"):
        db.run(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {name}")
    db.run(TABLE)
    add(db, ROW)
    return name


def test_default_privileges_only_ever_let_a_role_read(db, anon, capture):
    assert planned(db, hourly(capture)).readers == [anon]
    db.run_once(hourly(capture))
    db.run_once(hourly(capture, pivot={"aggregations": {"by_v": {"terms": {"field": "v"}}}}))
    assert rights(db, anon) == {("rollup", "SELECT")}


@pytest.mark.parametrize("table", ["ev", "ev_view"])
def test_a_source_with_row_security_gets_rollups_that_nobody_can_read(db, anon, table):
    db.run("ALTER TABLE ev ENABLE ROW LEVEL SECURITY; CREATE VIEW ev_view AS TABLE ev")
    config = hourly("poll", source={"table": table})
    assert planned(db, config).readers == []
    db.run_once(config)
    db.run_once(child())
    assert rights(db, anon) == set()
    db.run("DROP TABLE rollup")
    db.run_once(config)
    assert (totals(db), rights(db, anon)) == ({("10h", "a"): 1}, set())


def test_readers_are_admitted_until_they_are_taken_off_the_list(db, anon):
    db.run("ALTER TABLE ev ENABLE ROW LEVEL SECURITY; CREATE SCHEMA reports")
    grafana = role(db, "grafana")
    config = hourly("poll", dest={"table": "reports.rollup", "readers": [grafana]})
    assert planned(db, config).readers == [grafana]
    db.run_once(config)
    client = db.connect(db.server.url(db.name, grafana))
    both = "SELECT total, health FROM reports.rollup, transformd.status"
    assert client.execute(both).fetchall() == [(1, "green")]
    assert {kind for _, kind in rights(db, grafana)} == {"SELECT", "USAGE"}
    db.run_once(hourly("poll", dest={"table": "reports.rollup"}))
    for table in ("reports.rollup", "transformd.status"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            client.execute(f"TABLE {table}")


def test_an_unknown_reader_is_refused_but_one_that_was_dropped_does_no_harm(db):
    db.run(TABLE)
    grafana = role(db, "grafana")
    with pytest.raises(Invalid, match=f'there is no role "{grafana}x"; did you mean'):
        db.run_once(hourly("poll", dest={"readers": f"{grafana}x"}))
    assert db.run(OUR_TABLES) == []
    db.run_once(hourly("poll", dest={"readers": grafana}))
    db.as_admin(f"DROP OWNED BY {grafana}; DROP ROLE {grafana}")
    db.run_once(hourly("poll", dest={"readers": grafana}))
    assert health(db) == "green"


def test_grants_by_hand_stay_and_plan_says_how_to_end_those_that_leak(db, anon):
    db.run_once(hourly("poll"))
    db.run(f"GRANT UPDATE (total) ON rollup TO {anon}; GRANT SELECT ON transformd.status TO {anon}")
    db.run_once(hourly("poll", frequency="1s"))
    assert ("transformd.status", "SELECT") in rights(db, anon)
    for change, readers in (("", [anon]), ("ALTER TABLE ev ENABLE ROW LEVEL SECURITY", [])):
        db.run(change)
        (warning,) = planned(db, hourly("poll")).warnings
        db.run(warning.split("run: ")[1])
        found = planned(db, hourly("poll"))
        assert (found.readers, found.warnings) == (readers, [])


@pytest.mark.parametrize("what", ["ALL TABLES", "TABLES IN SCHEMA public"])
def test_a_publication_that_would_take_in_our_tables_is_refused(db, capture, what):
    db.run(TABLE)
    db.as_admin(f"CREATE PUBLICATION feed FOR {what}")
    for attempt in (planned, type(db).run_once):
        with pytest.raises(Invalid, match=r'publication "feed".*dest\.url.*published: true'):
            attempt(db, hourly(capture))
    assert db.run(OUR_TABLES) == []
    db.run_once(hourly(capture, dest={"published": True}))
    db.run_once(hourly(capture, id="second"))
    assert health(db, "second") == "green"


def test_another_database_is_a_cure_only_with_polling(db, other_db):
    db.run(TABLE)
    add(db, ROW)
    db.as_admin("CREATE PUBLICATION feed FOR ALL TABLES")
    with pytest.raises(Invalid, match='publication "feed"'):
        db.run_once(hourly("triggers", dest={"url": other_db.url}))
    assert other_db.run(OUR_TABLES) == []
    db.run_once(hourly("poll", dest={"url": other_db.url}))
    assert totals(other_db) == {("10h", "a"): 1}
    assert db.run(OUR_TABLES) == []


def test_a_publication_that_came_after_us_stops_nothing(db, capture):
    config = started(db, hourly(capture), ROW)
    db.as_admin("CREATE PUBLICATION feed FOR ALL TABLES")
    db.run("UPDATE ev SET v = 5")
    db.run_once(config)
    assert (totals(db), health(db)) == ({("10h", "a"): 5}, "green")
