"""A failover may leave open connections on a server that takes no more writes."""

import psycopg
import pytest

from tests.support.daemon import Daemon, eventually
from tests.support.events import TABLE, add, hourly, totals
from tests.support.rollups import started


def set_read_only(db, value):
    """For new connections. The old ones keep what they had."""
    db.run(f"ALTER DATABASE {db.name} SET default_transaction_read_only = {value}")


def test_connections_that_were_left_read_only_are_replaced(db):
    transform = db.transform(started(db, hourly("triggers"), ("10:05", "a", 1)))
    transform.step()
    set_read_only(db, "on")
    db.databases.close()
    with db.databases.default.transaction(), db.databases.default.transaction():
        set_read_only(db, "off")
    add(db, ("10:10", "a", 2))
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
        transform.step()
    transform.step()
    assert totals(db) == {("10h", "a"): 3}


def test_a_daemon_with_nothing_to_write_notices_and_recovers(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    with Daemon(db.url, tmp_path, {"rollup": hourly("triggers", frequency="1h")}) as daemon:
        daemon.catch_up()
        set_read_only(db, "on")
        db.run("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                  WHERE datname = current_database() AND application_name = 'transformd'""")
        eventually(lambda: "read-only" in daemon.stats()["reason"])
        assert daemon.http.get("/readyz").status_code == 503
        set_read_only(db, "off")
        eventually(lambda: daemon.health() == "green" and daemon.http.get("/readyz").is_success)
        add(db, ("10:10", "a", 2))
        daemon.catch_up()
        assert totals(db) == {("10h", "a"): 3}
