"""PgBouncer in transaction mode, and daemons that share their transforms."""

import os
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support import events
from tests.support.daemon import Daemon, eventually
from tests.support.database import ROLE, config_of
from tests.support.schedules import open_writer, waiting_backends
from transformd.demo.postgres import free_port
from transformd.engine.commands import operations
from transformd.engine.transform import Transform
from transformd.store.connections import Databases

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


@pytest.fixture
def pooled(server, tmp_path):
    """Gives the URL of a database through the pooler, which has two connections to each."""
    if PGBOUNCER is None:
        pytest.skip("PgBouncer is not installed")
    port, folder = free_port(), server.folder  # which the pooler's own user can read too
    (folder / "users").write_text(f'"{ROLE}" "{server.password}"\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={server.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = scram-sha-256\nauth_file = {folder / 'users'}\n"
        "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
    )

    def url_of(db):
        url = db.url.replace(f":{server.port}/", f":{port}/")
        eventually(lambda: psycopg.connect(url).close() is None)
        return url

    command = [PGBOUNCER, "--quiet", folder / "pgbouncer.ini"]
    with subprocess.Popen(command, user=folder.stat().st_uid) as pooler:
        yield url_of
        pooler.kill()


@pytest.mark.parametrize("is_remote", [False, True], ids=["one database", "two databases"])
def test_many_runs_beside_a_busy_client(db, other_db, pooled, capture, is_remote):
    db.run(events.TABLE)
    dest, done, busy = other_db if is_remote else db, threading.Event(), db.connect(pooled(db))
    config = events.hourly(capture, dest={"url": pooled(dest)})

    def keep_busy():
        while not done.is_set():
            busy.execute("SELECT pg_sleep(0.005)")

    with Databases(pooled(db)) as databases, ThreadPoolExecutor() as pool:
        client, transform = pool.submit(keep_busy), Transform(databases, config_of(config))
        try:
            events.add(db, ("09:00", "a", 0), ("08:00", "a", 0))
            for run in range(1, 21):
                events.add(db, (f"10:{run:02}", "a", 1), ("09:00", "a", 2))
                transform.catch_up(sweep=capture == "poll")
                totals = events.totals(dest)
                assert (totals["10h", "a"], totals["09h", "a"]) == (run, 2 * run)
            operations.reset(transform)
            assert events.totals(dest) == totals
        finally:
            done.set()
    client.result()


@pytest.mark.parametrize("through_pooler", [False, True], ids=["direct", "pooled"])
def test_another_daemon_takes_over_from_one_that_is_killed(db, request, tmp_path, through_pooler):
    url = request.getfixturevalue("pooled")(db) if through_pooler else db.url
    db.run(events.TABLE)
    events.add(db, ("10:05", "a", 1), ("10:10", "a", 2))
    # Each poll is asked for, so that the test can count them.
    configs = {"rollup": events.hourly("triggers", frequency="30d")}
    with Daemon(url, tmp_path, configs) as first, Daemon(url, tmp_path) as second:
        first.catch_up()
        second.catch_up()
        holder = open_writer(db)
        holder.execute("SELECT FROM rollup FOR SHARE")
        events.add(db, ("10:15", "a", 4))
        first.post("_schedule_now")
        eventually(lambda: waiting_backends(db))  # it has the turn, and has merged the row
        second.post("_schedule_now")
        if not through_pooler:
            eventually(lambda: len(waiting_backends(db)) == 2)
        first.stop(signal.SIGKILL)
        holder.rollback()
        eventually(lambda: events.totals(db) == {("10h", "a"): 7})
        assert second.health() == "green"
    assert db.run("SELECT error FROM transformd.runs WHERE kind = 'failure'") == []
