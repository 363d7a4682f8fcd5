"""Whatever is done to our objects, the application's writes go through, and green stays right."""

import itertools

import psycopg
import pytest

from tests.support.captures import TABLE, leftovers, merges, new_role, running, summing
from tests.support.commands import invoke
from tests.support.daemon import write_configs
from tests.support.events import add
from transformd.errors import TransformdError

OBJECTS = """
    SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' WHEN 'c' THEN 'TYPE' WHEN 'i' THEN 'INDEX' WHEN 'v' THEN 'VIEW'
           ELSE 'TABLE' END, oid::regclass::text
    FROM pg_class WHERE relnamespace = 'transformd'::regnamespace AND (relkind <> 'i' OR relname ~ '^capture_.*xid')
       OR relname = 'rollup'
    UNION ALL SELECT 'ROUTINE', oid::regprocedure::text FROM pg_proc
    WHERE pronamespace = 'transformd'::regnamespace AND proname ~ '^capture_'
    UNION ALL SELECT 'DOMAIN', oid::regtype::text FROM pg_type
    WHERE typnamespace = 'transformd'::regnamespace AND typtype = 'd' AND typname ~ '^capture_'
    UNION ALL SELECT 'SCHEMA', 'transformd'
    ORDER BY 1, 2
"""
DIFFERING = """
    SELECT count(*) FROM (SELECT hour, k, total, doc_count FROM rollup) shown
    FULL JOIN (SELECT date_trunc('hour', ts, 'UTC'), k, sum(v), count(*) FROM ev GROUP BY 1, 2)
        truth(hour, k, total, doc_count)
    USING (hour, k, total, doc_count) WHERE shown.hour IS NULL OR truth.hour IS NULL
"""
CAN_RECORD = """
    SELECT has_schema_privilege('app', 'transformd', 'USAGE') AND count(*) = 4
    FROM pg_class WHERE relnamespace = 'transformd'::regnamespace AND has_table_privilege('app', oid, 'SELECT')
      AND relname IN ('alembic_version', 'definitions', 'issues', 'runs')
"""


class Stage:
    """A transform, and a writer with no rights but on the source."""

    def __init__(self, db, writer):
        (self.transform,) = running(db, summing("rollup"))
        db.run(f"GRANT ALL ON ev TO {writer}")
        self.db, self.admin = db, db.connect(db.admin_url)
        self.writer, self._seconds = db.connect(db.server.url(db.name, writer)), itertools.count(1)

    def write(self):
        second = next(self._seconds)
        self.writer.execute(f"""
            INSERT INTO ev (ts, k, v) VALUES ('2025-01-01 10:10', 'a', 2), ('2025-01-01 09:10', 'gone', 1),
                (timestamptz '2025-01-01 12:00' + interval '{second} s', 'z', 1);
            UPDATE ev SET v = v + 1 WHERE id = 1;
            DELETE FROM ev WHERE k = 'gone'
        """)

    def runs(self, change):
        """Give whether a run goes through. If so the rollup must be exact, and if not, health must say so."""
        try:
            self.transform.catch_up()
        except (TransformdError, psycopg.Error):
            # Where it can't even record that, the view turns on the daemon's missing heartbeat.
            if self._value("SELECT to_regclass('transformd.status') IS NOT NULL") and self._value(
                CAN_RECORD
            ):
                status = invoke("status", "--json", "-d", self.db.url)
                assert '"green"' not in status.out, change
            return False
        assert self._value(DIFFERING) == 0, change
        return True

    def _value(self, query):
        return self.admin.execute(query).fetchone()[0]


def changes_of_rights(db, other):
    """Each with the statement that undoes it."""
    for kind, name in db.run(OBJECTS):
        if kind != "INDEX" and not name.endswith("_number_seq"):
            yield f"ALTER {kind} {name} OWNER TO {other}", f"ALTER {kind} {name} OWNER TO app"
        if kind != "INDEX":
            target = f"{'TABLE' if kind == 'VIEW' else kind} {name}"
            yield f"REVOKE ALL ON {target} FROM PUBLIC, app", f"GRANT ALL ON {target} TO app"
    for kind in ("TABLES", "SEQUENCES", "FUNCTIONS"):
        every = f"ALL {kind} IN SCHEMA transformd"
        yield f"REVOKE ALL ON {every} FROM PUBLIC", "SELECT"
        yield f"GRANT ALL ON {every} TO {other}", f"REVOKE ALL ON {every} FROM {other}"
    tables = [name for kind, name in db.run(OBJECTS) if kind == "TABLE"]
    for action, undoing in (
        (f"OWNER TO {other}", "OWNER TO app"),
        ("ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY", "NO FORCE ROW LEVEL SECURITY"),
    ):
        yield tuple("; ".join(f"ALTER TABLE {t} {a}" for t in tables) for a in (action, undoing))
    yield "ALTER SCHEMA transformd RENAME TO hidden", "ALTER SCHEMA hidden RENAME TO transformd"


@pytest.mark.parametrize("is_seen", [True, False], ids=["while it runs", "between two polls"])
@pytest.mark.wide(after=1)
def test_every_change_of_rights(db, is_seen):
    stage = Stage(db, new_role(db, "writer"))
    for change, undoing in list(changes_of_rights(db, new_role(db, "other"))):
        is_capture = "capture_" in change or "SCHEMA" in change
        if not (is_seen or is_capture) or (is_seen and "RENAME" in change):
            continue
        stage.admin.execute(change)
        stage.write()
        if is_seen:
            stage.runs(change)
        stage.admin.execute(undoing)
        assert stage.runs(change), change
    stage.write()
    assert merges(stage.transform)
    assert stage.runs("the end") and db.status("rollup")["health"] == "green"


def test_dropping_each_part_of_the_capture(db):
    stage = Stage(db, new_role(db, "writer"))
    parts = [
        (kind, name) for kind, name in db.run(OBJECTS) if "capture_" in name or name == "rollup"
    ]
    drops = [f"DROP {kind} {name} CASCADE" for kind, name in parts]
    for kind, name in parts:
        if kind == "DOMAIN":
            drops.append(f"ALTER DOMAIN {name} DROP CONSTRAINT {name.split('.')[1]}")
        elif kind == "TABLE" and name != "rollup":
            column = {"log": "rows_kept", "readers": "needs", "versions": "object"}[
                name.split("_")[-1]
            ]
            drops += [f"ALTER TABLE {name} DROP {column}", f"TRUNCATE {name}"]
    triggers = db.run("SELECT tgname FROM pg_trigger WHERE tgrelid = 'ev'::regclass")
    for drop in (*drops, *(f"DROP TRIGGER {name} ON ev" for (name,) in triggers)):
        stage.write()
        stage.admin.execute(drop)
        stage.write()
        assert stage.runs(drop), drop
    stage.write()
    assert merges(stage.transform) and stage.runs("the end")


def test_dropping_each_part_of_the_state(db):
    stage = Stage(db, new_role(db, "writer"))
    others = [
        (kind, name)
        for kind, name in db.run(OBJECTS)
        if "capture_" not in name and name != "rollup"
    ]
    for kind, name in sorted(others, key=lambda each: each[0] == "SCHEMA"):
        if name.endswith("_seq"):
            continue  # it goes only with its table
        # A rename stands in for all but the last, so that each meets a transform that was well.
        bare, change = name.split(".")[-1], f"DROP {kind} {name} CASCADE"
        stage.admin.execute(change if kind == "SCHEMA" else f"ALTER {kind} {name} RENAME TO gone")
        stage.write()
        stage.runs(change)
        if kind != "SCHEMA":
            stage.admin.execute(f"ALTER {kind} {name.removesuffix(bare)}gone RENAME TO {bare}")
            assert stage.runs(change), change


class TestRoleThatDoesNotOwnTheTable:
    @pytest.fixture
    def cli(self, db, tmp_path):
        role = new_role(db, "rollups")
        db.run(f"{TABLE}; GRANT SELECT ON ev TO {role}; GRANT CREATE ON SCHEMA public TO {role}")
        add(db, ("10:05", "a", 1), ("12:00", "z", 0))
        write_configs(tmp_path, {"one": summing("one"), "two": summing("two", "w")})
        self.role, self.folder = role, tmp_path
        return lambda *command: invoke(*command, "-d", db.server.url(db.name, role))

    def migrate(self, db, cli):
        script = cli("plan", self.folder, "--sql").ok().out.split("in one transaction\n")[1]
        with db.connection.transaction():
            db.run(script)

    def shown(self, db, name):
        return db.as_admin(f"SELECT total FROM {name} WHERE k = 'a'")[0][0]

    def test_it_works_with_the_triggers_of_a_migration(self, db, cli):
        refused = cli("run", "--once", self.folder)
        assert refused.status and "plan --sql" in refused.err
        assert db.value("SELECT to_regclass('one')") is None
        self.migrate(db, cli)
        add(db, ("10:06", "a", 2))
        cli("run", "--once", self.folder).ok()
        db.run("UPDATE ev SET v = 4, w = 1 WHERE k = 'a'")
        cli("run", "--once", self.folder).ok()
        assert (self.shown(db, "one"), self.shown(db, "two")) == (8, 2)
        assert "in one transaction" not in cli("plan", self.folder, "--sql").ok().out

        by_id = {"time": {"field": "id", "format": "epoch_second"}}
        write_configs(self.folder, {"three": summing("three", "id", sync=by_id)})
        assert cli("run", "--once", self.folder).status
        self.migrate(db, cli)
        add(db, ("10:07", "a", 1))
        cli("run", "--once", self.folder).ok()
        assert (self.shown(db, "one"), self.shown(db, "three")) == (9, 8)
        builds = "SELECT count(*) FROM transformd.runs WHERE kind = 'build' GROUP BY transform"
        assert db.as_admin(builds) == [(1,)] * 3

        said = [cli("delete", name).ok().err for name in ("one", "two", "three")]
        add(db, ("10:08", "a", 1))
        db.run(said[-1].split("owner run: ")[1])
        assert not [name for (name,) in leftovers(db) if name.startswith("transformd_")]

    def test_triggers_that_it_cannot_mend_turn_it_red(self, db, cli):
        self.migrate(db, cli)
        cli("run", "--once", self.folder).ok()
        db.run("ALTER TABLE ev DISABLE TRIGGER USER")
        add(db, ("10:06", "a", 2))
        assert cli("run", "--once", self.folder).status
        assert db.as_admin("SELECT DISTINCT health FROM transformd.status") == [("red",)]
        self.migrate(db, cli)
        cli("run", "--once", self.folder).ok()
        assert self.shown(db, "one") == 3
