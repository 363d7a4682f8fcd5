"""An upgrade leaves what users built around our schema working."""

from pathlib import Path

from tests.support.commands import invoke

RELEASED = Path(__file__).parent / "released"
VERSION = "SELECT version_num FROM transformd.alembic_version"
# What a subscriber must have too, or it stops.
REPLICATED = """
    SELECT attrelid::regclass::text, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE relnamespace = 'transformd'::regnamespace AND relkind = 'r' AND relpersistence = 'p'
      AND relname !~ '^capture_' ORDER BY 1, 2
"""


def test_grants_views_and_published_tables_stay_as_they_were(db):
    db.connect().execute((RELEASED / "0001-later.sql").read_text())
    db.run("""GRANT SELECT ON transformd.status TO PUBLIC;
              CREATE VIEW unhealthy AS SELECT * FROM transformd.status WHERE health <> 'green'""")
    columns = db.run(REPLICATED)
    for looking in (["status"], ["plan", RELEASED / "0001.yaml"]):
        invoke(*looking, "-d", db.url).ok()
    assert db.value(VERSION) == "0001"
    invoke("run", "--once", RELEASED / "0001.yaml", "-d", db.url).ok()
    assert db.value(VERSION) > "0001"
    assert db.run("TABLE unhealthy") == []
    assert db.value("SELECT has_table_privilege('public', 'transformd.status', 'SELECT')")
    assert db.run(REPLICATED) == columns
