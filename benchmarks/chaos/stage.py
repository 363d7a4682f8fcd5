"""Two private servers and two daemons, and the ways in which they are made to fail."""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psycopg

from benchmarks.chaos import oracle
from benchmarks.chaos.oracle import Connection
from benchmarks.chaos.subjects import SUBJECTS, TABLE
from transformd.demo.postgres import PrivatePostgres
from transformd.store.connections import Databases
from transformd.store.migrate import migrate

_ROOT = Path(__file__).parents[2]
# The servers crash and the machine does not, so what they have written is safe without fsync.
_SETTINGS = {"fsync": "off", "max_prepared_transactions": "100", "autovacuum_naptime": "5s"}
_END_A_BACKEND = """
    SELECT pg_terminate_backend(pid) FROM (
        SELECT pid FROM pg_stat_activity
        WHERE usename = 'app' AND pid <> pg_backend_pid() AND (application_name = 'transformd') = %s
        ORDER BY xact_start IS NULL, random() LIMIT 1) chosen
"""


class Server:
    """With one database, which an ordinary role owns."""

    def __init__(self, postgres: PrivatePostgres) -> None:
        self.postgres, self.url = postgres, postgres.url("chaos", "app")
        self._connection: Connection | None = None
        with psycopg.connect(postgres.url(), autocommit=True) as admin:
            admin.execute(f"CREATE ROLE app LOGIN PASSWORD '{postgres.password}'")
            admin.execute("CREATE DATABASE chaos OWNER app")
        with Databases(self.url) as databases:
            migrate(databases.default)
        self.connection.execute(oracle.WITNESS)

    @property
    def connection(self) -> Connection:
        if self._connection is None or self._connection.closed:
            self._connection = psycopg.connect(self.url, autocommit=True)
        return self._connection

    def end_a_backend(self, *, of_daemon: bool) -> bool:
        """One in a transaction, if there is any."""
        with psycopg.connect(self.url, autocommit=True) as connection:
            return connection.execute(_END_A_BACKEND, [of_daemon]).fetchone() == (True,)

    def crash(self) -> None:
        self.postgres.stop("immediate")
        self.postgres.start()

    def close(self) -> None:
        if self._connection:
            self._connection.close()


@dataclass
class Stage:
    source: Server
    remote: Server
    folder: Path
    module: str
    daemons: list[subprocess.Popen[bytes]] = field(default_factory=list)
    _starts: int = 0

    @property
    def log(self) -> Path:
        return self.folder / "log"

    @property
    def dests(self) -> dict[str, Connection]:
        return {
            name: (self.remote if subject.is_remote else self.source).connection
            for name, subject in SUBJECTS.items()
        }

    def start_daemon(self) -> None:
        urls = {"TRANSFORMD_DATABASE_URL": self.source.url, "CHAOS_REMOTE_URL": self.remote.url}
        run = ["run", str(self.folder / "configs"), "--listen", "127.0.0.1:0"]
        with self.log.open("ab") as log:
            self._starts += 1
            self.daemons.append(
                subprocess.Popen(
                    [sys.executable, "-m", self.module, *run],
                    cwd=_ROOT,
                    env=os.environ | urls,
                    stdout=log,
                    stderr=log,
                )
            )

    def kill_something(self, chance: random.Random) -> str | None:
        """Gives the kind of victim, if there was one."""
        roll, server = chance.random(), chance.choice((self.source, self.source, self.remote))
        if roll < 0.3 and self._newest_daemon_is_up():
            self._kill_oldest_daemon()
            self.start_daemon()
            return "daemons"
        if 0.3 <= roll < 0.42:
            server.crash()
            return "servers"
        is_writer = roll > 0.9 and server is self.source
        return "backends" if server.end_a_backend(of_daemon=not is_writer) else None

    def close(self) -> None:
        while self.daemons:
            self._kill_oldest_daemon()
        self.source.close()
        self.remote.close()

    def _newest_daemon_is_up(self) -> bool:
        return self.log.read_bytes().count(b"status page is at") == self._starts

    def _kill_oldest_daemon(self) -> None:
        daemon = self.daemons.pop(0)
        daemon.kill()
        daemon.wait()


@contextmanager
def staged(programs: Path | None, frequency: str, *, sabotage: bool) -> Iterator[Stage]:
    with ExitStack() as stack:
        source, remote = (
            Server(stack.enter_context(PrivatePostgres(_SETTINGS, programs))) for _ in range(2)
        )
        source.connection.execute(TABLE)
        source.connection.execute(oracle.AUDIT)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="transformd-chaos-")))
        (folder / "configs").mkdir()
        for name, subject in SUBJECTS.items():
            (folder / "configs" / f"{name}.json").write_text(json.dumps(subject.config(frequency)))
        stage = Stage(
            source, remote, folder, "benchmarks.chaos.sabotage" if sabotage else "transformd"
        )
        stack.callback(stage.close)
        stage.start_daemon()
        stage.start_daemon()
        yield stage
