"""How long polling takes to mend each kind of change, with default settings.

It mostly waits, so all tables are measured side by side. With `--keep yes`, `--url` names a database
that keeps them for the next run.
"""

import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

import psycopg

from benchmarks.harness import Daemon, Database, Table, arguments, database, figure, rollup

DAYS = 90
POLL_SECONDS, REST_SECONDS = 10, 120
NOW = datetime.now(UTC) - timedelta(minutes=2)
COLUMNS = """id bigserial, created_at timestamptz NOT NULL, product_id int NOT NULL,
             stars int NOT NULL, updated_at timestamptz NOT NULL"""
CHANGES = {
    "Late insert": """INSERT INTO {table} (created_at, product_id, stars, updated_at)
                      SELECT created_at, 0, 1, created_at FROM {table} WHERE id = {old}""",
    "Update that moves `updated_at`": """
        UPDATE {table} SET stars = stars + 1, updated_at = now() WHERE id = {old}""",
    "Delete": "DELETE FROM {table} WHERE id = {old}",
    "Other update, old": "UPDATE {table} SET stars = stars + 1 WHERE id = {old}",
    "Other update, last day": "UPDATE {table} SET stars = stars + 1 WHERE id = {young}",
}
"""Each alters the total of its bucket, which nothing else does."""
SEARCHED = ("Delete", "Other update, old")
IN_A_ROW = 3
"""Deletes with no rest between them, which use up the time that has been saved."""


@dataclass
class Subject:
    name: str
    title: str
    rows: int
    days: int
    is_vacuumed: bool = True
    is_partitioned: bool = False
    has_orders: bool = False
    """By day, and `product_id` stands for a status that keeps changing."""

    @property
    def unit(self):
        return "day" if self.has_orders else "hour"

    def id_at(self, days_ago):
        return int(self.rows * (1 - days_ago / self.days))

    def load(self, url):
        step, groups = self.days * 86_400_000_000 // self.rows, 4 if self.has_orders else 100
        time_of = f"'{NOW}'::timestamptz - ({self.rows} - n) * {step} * interval '1 microsecond'"
        key = "id, created_at" if self.is_partitioned else "id"
        with connect(url) as connection:
            if connection.execute("SELECT to_regclass(%s)", [self.name]).fetchone()[0]:
                return
            for statement in (
                *self.creation(),
                f"""INSERT INTO {self.name} SELECT n, t, abs(hashint8(n) % {groups}), 1 + n % 5, t
                    FROM generate_series(1::bigint, {self.rows}) n, LATERAL (SELECT {time_of}) at(t)""",
                f"SELECT setval('{self.name}_id_seq', {self.rows})",
                *[f"DELETE FROM {self.name} WHERE id % 50 = 0"] * self.is_vacuumed,
                f"{'VACUUM' * self.is_vacuumed} ANALYZE {self.name}",
                f"ALTER TABLE {self.name} ADD PRIMARY KEY ({key})",
                f"CREATE INDEX ON {self.name} (created_at)",
                f"CREATE INDEX ON {self.name} (updated_at)",
            ):
                connection.execute(statement)

    def creation(self):
        manual = "WITH (autovacuum_enabled = off)"
        if not self.is_partitioned:
            yield f"CREATE TABLE {self.name} ({COLUMNS}) {manual}"
            return
        yield f"CREATE TABLE {self.name} ({COLUMNS}) PARTITION BY RANGE (created_at)"
        for number in range(self.days + 3):
            start, end = (NOW.date() + timedelta(days=n - number) for n in (1, 2))
            bounds = f"FROM ('{start}') TO ('{end}')"
            yield f"CREATE TABLE {self.name}_{number} PARTITION OF {self.name} FOR VALUES {bounds} {manual}"

    def config(self):
        config = rollup(f"{self.name}_rollup", self.name, f"1{self.unit[0]}", capture="poll")
        del config["frequency"]
        return config

    def measure(self, url, rounds):
        """For each kind of change, the seconds that it took in each round. Then the slowest in a row."""
        seconds, apart = {kind: [] for kind in CHANGES}, 1.1 * self.days / DAYS
        # Each in a day of its own. The oldest, which a search reaches last, are for those that need one.
        days = {True: count(self.days - 0.1, -apart), False: count(self.days / 2, -apart)}
        with connect(url) as connection:
            for number in range(rounds):
                time.sleep(REST_SECONDS * bool(number))
                for kind, change in CHANGES.items():
                    time.sleep(random.uniform(0, POLL_SECONDS))
                    took = self.mend(connection, change, next(days[kind in SEARCHED]))
                    print(f"{self.name}: {kind}: {took:.1f}s", file=sys.stderr)
                    seconds[kind].append(f"{took:.1f}")
            row = [
                self.mend(connection, CHANGES["Delete"], next(days[True])) for _ in range(IN_A_ROW)
            ]
        print(f"{self.name}: deletes in a row:", *map(figure, row), file=sys.stderr)
        return [*map(", ".join, seconds.values()), max(row)]

    def mend(self, connection, change, days_ago):
        """The seconds from the commit until it shows."""

        def row(days_ago):
            first = self.id_at(days_ago - random.random() / 10)
            return f"(SELECT min(id) FROM {self.name} WHERE id >= {first})"

        change = change.format(table=self.name, old=row(days_ago), young=row(0.8))
        shown = f"SELECT sum(total) FROM {self.name}_rollup WHERE bucket = %s"
        with connection.transaction():
            returning = f"RETURNING date_trunc('{self.unit}', created_at)"
            bucket = connection.execute(f"{change} {returning}").fetchone()
            before = connection.execute(shown, bucket).fetchone()
        began = time.monotonic()
        while connection.execute(shown, bucket).fetchone() == before:
            if time.monotonic() - began > 3600:
                raise SystemExit(f"{self.title}: a change was not found in an hour")
            time.sleep(0.25)
        return time.monotonic() - began

    def seconds_in(self, db, kind):
        return db.value(f"""
            SELECT coalesce(sum(duration_in_ms), 0) / 1000
            FROM transformd.runs JOIN transformd.definitions d ON d.number = transform
            WHERE d.id = '{self.name}_rollup' AND kind = '{kind}'""")

    def keep_changing(self, url, done):
        """Each second, 10 new orders, and 20 of the last three days get another status."""
        pick = random.Random(1)
        with connect(url) as connection:
            while not done.wait(0.1):
                ids = [pick.randrange(self.id_at(3), self.rows) for _ in range(2)]
                connection.execute(
                    f"""WITH new AS (INSERT INTO {self.name} VALUES (DEFAULT, now(), 0, 0, now()))
                        UPDATE {self.name} SET product_id = (product_id + 1) %% 4, updated_at = now()
                        WHERE id = ANY(%s)""",
                    [ids],
                )

    def check(self, db):
        """The days before those whose orders keep changing."""
        wanted = f"bucket < (SELECT max(bucket) - interval '5 days' FROM {self.name}_rollup)"
        plain = f"""SELECT date_trunc('{self.unit}', created_at) AS bucket, product_id, count(*), sum(stars)
                    FROM {self.name} GROUP BY 1, 2"""
        db.assert_same(
            f"SELECT * FROM ({plain}) plain WHERE {wanted}",
            f"SELECT bucket, product_id, doc_count, total FROM {self.name}_rollup WHERE {wanted}",
        )


def connect(url):
    return psycopg.connect(
        url, autocommit=True, options="-c TimeZone=UTC -c maintenance_work_mem=1GB"
    )


@contextmanager
def kept(url, subjects):
    with connect(url) as connection:
        rollups = ", ".join(["first", *(f"{subject.name}_rollup" for subject in subjects)])
        connection.execute(
            f"DROP SCHEMA IF EXISTS transformd CASCADE; DROP TABLE IF EXISTS {rollups}"
        )
        yield Database(url, connection)


def main():
    options = arguments(__doc__, rows=20_000_000, rounds=2, keep="no")
    large, small = (options.rows, DAYS), (options.rows // 10, DAYS // 10)
    subjects = [
        Subject("small_fresh", "fresh", *small, is_vacuumed=False),
        Subject("large_fresh", "fresh", *large, is_vacuumed=False),
        Subject("small_vacuumed", "vacuumed", *small),
        Subject("large_vacuumed", "vacuumed", *large),
        Subject("partitioned", "vacuumed, a partition a day", *large, is_partitioned=True),
        Subject("orders", "orders whose status keeps changing", *large, has_orders=True),
    ]
    subjects = [each for each in subjects if (options.only or "") in each.name]
    place = kept(options.url, subjects) if options.keep == "yes" else database(options.url)
    with place as db, Daemon(db) as daemon:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda subject: subject.load(db.url), subjects))
        for subject in subjects:
            daemon.add(subject.config())
        print("built", file=sys.stderr)
        began, done = time.monotonic(), threading.Event()
        with ThreadPoolExecutor(2 * len(subjects)) as pool:
            writers = [pool.submit(s.keep_changing, db.url, done) for s in subjects if s.has_orders]
            try:
                results = list(pool.map(lambda s: s.measure(db.url, options.rounds), subjects))
            finally:
                done.set()
        for writer in writers:
            writer.result()
        elapsed = time.monotonic() - began
        table = Table("Seconds to mend", "Rows", *CHANGES, "Deletes in a row", "Looking", "Mending")
        for subject, seconds in zip(subjects, results, strict=True):
            shares = (f"{subject.seconds_in(db, kind) / elapsed:.1%}" for kind in ("sweep", "mend"))
            table.row(subject.title, subject.rows, *seconds, *shares)
        for subject in subjects:
            subject.check(db)


if __name__ == "__main__":
    main()
