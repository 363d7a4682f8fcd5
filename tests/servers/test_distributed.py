"""Sources whose rows lie on other servers."""

import os
import re
import secrets

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.support import events
from tests.support.database import ROLE
from transformd.engine.commands import operations
from transformd.errors import Invalid
from transformd.store.connections import Database

CITUS_URL = os.environ.get("TRANSFORMD_TEST_CITUS_URL")
COLUMNS = "(ts timestamptz, k text, v int)"
ROWS = """
    INSERT INTO {} SELECT '2025-01-01'::timestamptz + n * interval '1 minute', chr(97 + n % 4), n
    FROM generate_series({}, {}) n
"""
PLAIN = "SELECT date_trunc('hour', ts), k, count(*), sum(v) FROM {} GROUP BY 1, 2"


def follows_changes(source, table, transform, dest):
    """Through a build, a window, and a sweep that finds late rows, updates and deletes."""
    changes = (
        ROWS.format(table, 0, 600),
        ROWS.format(table, 601, 700),
        f"{ROWS.format(table, 5, 9)}; UPDATE {table} SET v = -1 WHERE v % 7 = 0",
        f"DELETE FROM {table} WHERE v BETWEEN 100 AND 300",
    )
    for change in changes:
        source.execute(change)
        transform.catch_up(sweep=True)
        shown = dest.execute(f"SELECT hour, k, doc_count, total FROM {transform.id}")
        assert sorted(shown) == sorted(source.execute(PLAIN.format(table)))


def link(db, name, remote):
    """A foreign server whose statements are logged, with an empty table `ev`."""
    remote.run(f"CREATE TABLE ev {COLUMNS}; CREATE INDEX ON ev (ts)")
    remote.as_admin(f"ALTER DATABASE {remote.name} SET log_statement = 'all'")
    db.as_admin(f"""
        CREATE EXTENSION IF NOT EXISTS postgres_fdw;
        CREATE SERVER {name} FOREIGN DATA WRAPPER postgres_fdw
            OPTIONS (host '127.0.0.1', port '{remote.server.port}', dbname '{remote.name}');
        CREATE USER MAPPING FOR {ROLE} SERVER {name}
            OPTIONS (user '{ROLE}', password '{remote.server.password}');
        GRANT USAGE ON FOREIGN SERVER {name} TO {ROLE}
    """)


def sent_during(action, *remotes):
    """For each server, the queries for values of `v` that it was sent."""
    logs = [remote.server.folder / "log" for remote in remotes]
    sizes = [log.stat().st_size for log in logs]
    action()
    texts = [log.read_bytes()[size:].decode() for log, size in zip(logs, sizes, strict=True)]
    return [
        [s for s in t.splitlines() if "public.ev" in s and re.search(r"\bv\b", s)] for t in texts
    ]


def test_a_foreign_table_is_polled_and_aggregated_where_it_lies(db, spare_db):
    link(db, "far", spare_db)
    db.run(f"CREATE FOREIGN TABLE ev {COLUMNS} SERVER far")
    transform = db.transform(events.hourly("poll"))
    follows_changes(db.connection, "ev", transform, db.connection)
    (sent,) = sent_during(lambda: operations.refresh(transform), spare_db)
    assert sent
    assert all("GROUP BY" in query for query in sent), sent
    with pytest.raises(Invalid, match="capture: poll"):
        db.run_once(events.hourly("triggers", id="other"))


def test_partitions_on_two_servers_are_aggregated_by_them(db, other_db, spare_db):
    db.run(f"CREATE TABLE ev {COLUMNS} PARTITION BY LIST (k)")
    for name, remote, keys in (("near", other_db, "'a', 'b'"), ("far", spare_db, "'c', 'd'")):
        link(db, name, remote)
        db.run(
            f"CREATE FOREIGN TABLE ev_{name} PARTITION OF ev FOR VALUES IN ({keys}) "
            f"SERVER {name} OPTIONS (table_name 'ev')"
        )
    transform = db.transform(events.hourly("poll"))
    follows_changes(db.connection, "ev", transform, db.connection)
    for sent in sent_during(lambda: operations.refresh(transform), other_db, spare_db):
        assert sent
        assert all("GROUP BY" in query for query in sent), sent
    with pytest.raises(Invalid, match="capture: poll"):
        db.run_once(events.hourly("triggers", id="other"))


@pytest.fixture
def citus():
    """A connection to the coordinator, and the name of a distributed table."""
    if not CITUS_URL:
        pytest.skip("TRANSFORMD_TEST_CITUS_URL names no Citus coordinator")
    table = f"ev_{secrets.token_hex(4)}"
    with psycopg.connect(CITUS_URL, autocommit=True) as connection:
        connection.execute(f"SET TimeZone = 'UTC'; CREATE TABLE {table} {COLUMNS}")
        try:
            connection.execute(f"CREATE INDEX ON {table} (ts)")
            yield connection, table
        finally:
            connection.execute(f"DROP TABLE {table}")


@pytest.mark.parametrize("column", ["k", "ts"])
@pytest.mark.parametrize("dest_is_citus", [False, True], ids=["rollup elsewhere", "rollup on it"])
def test_citus_aggregates_on_its_workers(db, citus, monkeypatch, column, dest_is_citus):
    (coordinator, table), connect, sent = citus, Database._connect, []
    coordinator.execute(
        "SELECT create_distributed_table(%s, %s, shard_count => 4)", [table, column]
    )

    def listening(database):
        connection = connect(database)
        connection.add_notice_handler(lambda notice: sent.append(notice.message_primary))
        return connection

    monkeypatch.setattr(Database, "_connect", listening)
    monkeypatch.setenv("CITUS", make_conninfo(CITUS_URL, options="-c citus.log_remote_commands=on"))
    url = "${CITUS}"
    dest = {"url": url} if dest_is_citus else {}
    config = events.hourly(
        "poll", id=f"{table}_hourly", source={"table": table, "url": url}, dest=dest
    )
    transform = db.transform(config)
    try:
        follows_changes(
            coordinator, table, transform, coordinator if dest_is_citus else db.connection
        )
    finally:
        operations.delete(db.databases, transform.id, drop_dest=True)
    reads = [text for text in sent if f"{table}_" in text and re.search(r"\bv\b", text)]
    assert reads
    assert all("sum(" in text and "GROUP BY" in text for text in reads), reads
