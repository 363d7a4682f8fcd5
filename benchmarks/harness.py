"""What the benchmarks share: a database, a running daemon, the reviews, and the report."""

import argparse
import http.client
import json
import os
import secrets
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

from transformd.demo.postgres import PrivatePostgres, free_port

SERVER_SETTINGS = {"shared_buffers": "4GB", "max_wal_size": "16GB", "checkpoint_timeout": "30min"}
PRODUCTS = 100
DAYS = 30
END = datetime(2025, 11, 10, 12, tzinfo=UTC)
"""The reviews stop halfway through a day, and span a change of the clocks in Berlin."""
START = END - timedelta(days=DAYS)

COLUMNS = "id bigint NOT NULL, created_at timestamptz NOT NULL, product_id int NOT NULL, stars int NOT NULL"
METRICS = {"total": {"sum": {"field": "stars"}}, "mean": {"avg": {"field": "stars"}}}


def arguments(description, **defaults):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--url", help="a server on which to make a database; by default a private one"
    )
    parser.add_argument("--only", help="just the measurements whose names contain this")
    for name, default in defaults.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    return parser.parse_args()


def reviews(rows, start=START, end=END, first_id=1, order="n"):
    """A query for evenly spread reviews. The same arguments give the same rows."""
    step = (end - start) / timedelta(microseconds=1) / rows
    return f"""
        SELECT {first_id} + n, '{start}'::timestamptz + floor(n * {step}) * interval '1 microsecond',
               abs(hashint8(n + {first_id}) % {PRODUCTS}), 1 + abs(hashint8(-n - {first_id}) % 5)
        FROM generate_series(0::bigint, {rows - 1}) n ORDER BY {order}
    """


def insertion(rows, **options):
    return "INSERT INTO {table} (id, created_at, product_id, stars) " + reviews(rows, **options)


class Database:
    def __init__(self, url, connection):
        self.url, self.connection = url, connection

    def run(self, *statements):
        """Gives the last statement's rows, if it has any."""
        for statement in statements:
            cursor = self.connection.execute(statement)
        return cursor.fetchall() if cursor.description else None

    def value(self, query):
        return self.run(query)[0][0]

    def load(self, table, rows, **options):
        self.run(insertion(rows, **options).format(table=table))

    def create_reviews(self, table, rows, **options):
        self.run(f"CREATE TABLE {table} ({COLUMNS})")
        self.load(table, rows, **options)
        self.run(f"CREATE INDEX ON {table} (created_at)", f"VACUUM ANALYZE {table}")

    def assert_same(self, one, other):
        query = f"SELECT count(*) FROM ((({one}) EXCEPT ALL ({other})) UNION ALL (({other}) EXCEPT ALL ({one}))) d"
        if differing := self.value(query):
            raise SystemExit(f"{differing} rows differ between\n  {one}\n  {other}")


@contextmanager
def database(url=None, preload="", **settings):
    """An empty database, which is dropped afterwards. A private server takes the other arguments."""
    settings = SERVER_SETTINGS | settings | {"shared_preload_libraries": preload}
    with ExitStack() as stack:
        url = url or stack.enter_context(PrivatePostgres(settings)).url()
        admin = stack.enter_context(psycopg.connect(url, autocommit=True))
        name = f"benchmark_{secrets.token_hex(4)}"
        admin.execute(f"CREATE DATABASE {name}")
        stack.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
        own_url = make_conninfo(url, dbname=name)
        connection = stack.enter_context(
            psycopg.connect(own_url, autocommit=True, prepare_threshold=None)
        )
        connection.execute("SET TimeZone = 'UTC'")
        yield Database(own_url, connection)


def rollup(name, table, interval="1h", zone="UTC", capture="triggers", metrics=METRICS, **more):
    """By time and product. It polls only when asked to, so that nothing is done off the clock."""
    bucket = {"field": "created_at", "interval": interval, "time_zone": zone}
    group_by = {
        "bucket": {"date_histogram": bucket},
        "product_id": {"terms": {"field": "product_id"}},
    }
    return {
        "id": name,
        "source": {"table": table, "retention": "forever"},
        "frequency": "1h",
        "sync": {"capture": capture, "time": {"field": "created_at"}},
        "pivot": {"group_by": group_by, "aggregations": metrics},
        **more,
    }


class Daemon:
    """The real daemon in its own process, driven as a user would: by files, signals and HTTP."""

    def __init__(self, db):
        self.db, self.token, self.port = db, secrets.token_hex(16), free_port()

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self.db.run("CREATE TABLE IF NOT EXISTS placeholder (k int)")
        keys = {"group_by": {"k": {"terms": {"field": "k"}}}}
        self._write(
            {"id": "first", "source": {"table": "placeholder"}, "frequency": "1h", "pivot": keys}
        )
        secrets_ = {"TRANSFORMD_API_TOKEN": self.token, "TRANSFORMD_DATABASE_URL": self.db.url}
        self._log = tempfile.TemporaryFile()
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-m",
                "transformd",
                "run",
                self._folder.name,
                "--listen",
                f"127.0.0.1:{self.port}",
            ],
            env=os.environ | secrets_,
            stdout=self._log,
            stderr=self._log,
        )
        self._http = self.connect()
        self._await("first")
        return self

    def __exit__(self, failure, *_):
        self._http.close()
        self.process.terminate()
        self.process.wait()
        if failure:
            self._log.seek(0)
            sys.stderr.write(self._log.read().decode()[-3000:])
        self._log.close()
        self._folder.cleanup()

    def add(self, *configs):
        """Returns once they are built."""
        for config in configs:
            self._write(config)
        self.process.send_signal(signal.SIGHUP)
        for config in configs:
            self._await(config["id"])

    def remove(self, *names):
        for name in names:
            Path(self._folder.name, f"{name}.json").unlink()
        self.process.send_signal(signal.SIGHUP)
        for name in names:
            self.command("delete", name, "--drop-dest")

    def command(self, *words):
        environment = os.environ | {"TRANSFORMD_DATABASE_URL": self.db.url}
        subprocess.run(
            [sys.executable, "-m", "transformd", *words],
            env=environment,
            check=True,
            capture_output=True,
        )

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port)

    def checkpoint(self, name):
        self.ask("POST", f"/_transform/{name}/_schedule_now?wait=true")

    def checkpoint_together(self, connections):
        """Of each transform, on a connection of its own."""
        for name, connection in connections.items():
            path = f"/_transform/{name}/_schedule_now?wait=true"
            connection.request("POST", path, headers={"Authorization": f"Bearer {self.token}"})
        for name, connection in connections.items():
            response = connection.getresponse()
            if (answer := response.read()) and response.status != 200:
                raise SystemExit(f"{name} failed: {answer}")

    def stats(self, name):
        return self.ask("GET", f"/_transform/{name}/_stats")["transforms"][0]

    def ask(self, method, path, body=None):
        status, answer = self._request(method, path, body)
        if status != 200:
            raise SystemExit(f"{method} {path} gave {status}: {answer}")
        return answer

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def _write(self, config):
        Path(self._folder.name, f"{config['id']}.json").write_text(json.dumps(config))

    def _request(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        for may_retry in (True, False):
            try:
                self._http.request(method, path, body and json.dumps(body), headers)
                response = self._http.getresponse()
                return response.status, json.loads(response.read())
            except ConnectionError:
                self._http.close()  # the server ends a connection that has been idle
                if not may_retry:
                    raise
        raise AssertionError

    def _await(self, name):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                status, answer = self._request(
                    "POST", f"/_transform/{name}/_schedule_now?wait=true"
                )
            except ConnectionError:
                status = 404
            if status == 200:
                return
            if status not in (404, 409):  # until the reload has happened
                raise SystemExit(f"{name} failed: {answer}")
            time.sleep(0.005)
        raise SystemExit(f"the daemon did not take {name}")


def timed(action, *arguments):
    """In milliseconds."""
    began = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - began) * 1000


def median_of(rounds, action, before=lambda: None):
    times = []
    for _ in range(rounds):
        before()
        times.append(timed(action))
    return statistics.median(times)


def figure(value):
    if value is None:
        return ""
    return value if isinstance(value, str) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


class Table:
    """A Markdown table, printed a row at a time."""

    def __init__(self, *headings):
        print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)

    def row(self, *cells):
        print(f"| {' | '.join(map(figure, cells))} |", flush=True)
