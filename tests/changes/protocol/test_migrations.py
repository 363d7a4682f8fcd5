"""The application's migrations, which lock tables in an order of their own and at any moment."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support import events
from tests.support.daemon import eventually
from tests.support.schedules import after_the_poll, once_after, started, waiting_backends
from transformd.engine.deploy.deployment import Deployment
from transformd.errors import Invalid
from transformd.store.failures import explain

TABLES = """
    CREATE TABLE ev (ts timestamptz, k text, v int) PARTITION BY RANGE (ts);
    CREATE TABLE part PARTITION OF ev DEFAULT;
    CREATE INDEX ON ev (ts);
    CREATE TABLE names (k text PRIMARY KEY, name text);
    INSERT INTO names VALUES ('a', 'A')
"""
NAMED = {
    "source": {"lookups": {"n": {"table": "names", "on": {"k": "k"}}}},
    "pivot": {"group_by": {"k": {"terms": {"field": "n.name"}}}},
}


@pytest.mark.parametrize("moment", ["start-up", "poll", "checkpoint"])
@pytest.mark.parametrize(
    "order",
    [("names", "ev"), ("ev", "names"), ("part", "ev"), ("rollup", "ev"), ("ev", "rollup")],
    ids=" then ".join,
)
@pytest.mark.wide(after=4)
def test_one_of_several_tables_never_deadlocks(db, capture, monkeypatch, moment, order):
    config = events.hourly(capture, **NAMED)
    transform = started(db, config, ("10:05", "a", 1), table=TABLES)
    events.add(db, ("10:10", "a", 2))
    migration = db.connect(db.admin_url, autocommit=False)
    migration.execute("SET deadlock_timeout = '400ms'")  # so that it would be the one to lose
    first, second = (f"LOCK {table}" for table in order)
    if moment == "checkpoint":
        after_the_poll(monkeypatch, lambda: migration.execute(first))
    else:
        migration.execute(first)
    with ThreadPoolExecutor(1) as pool:
        step = pool.submit((db.transform(config) if moment == "start-up" else transform).step)
        try:
            eventually(lambda: waiting_backends(db))
            migration.execute(second)
        finally:
            migration.rollback()
    step.result()
    assert events.totals(db) == {("10h", "A"): 3}


def test_one_that_outlasts_the_timeout_is_named_as_the_cause(db):
    config = events.hourly("poll", settings={"statement_timeout": "1s"})
    transform = started(db, config, ("10:05", "a", 1))
    db.connect(autocommit=False).execute("LOCK ev")
    with pytest.raises(psycopg.errors.QueryCanceled) as failure:
        transform.step()
    assert "end what locks the table" in explain(failure.value)


def test_a_rename_just_after_the_table_was_inspected_gives_the_usual_error(
    db, capture, monkeypatch
):
    config = events.hourly(capture)
    started(db, config, ("10:05", "a", 1))
    once_after(monkeypatch, Deployment, "draft", lambda: db.run("ALTER TABLE ev RENAME v TO w"))
    with pytest.raises(Invalid, match='has no column "v"'):
        db.transform(config).step()
