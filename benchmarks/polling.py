"""How long polling takes to mend each kind of change, with default settings."""

import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import psycopg

from benchmarks.harness import Daemon, Table, arguments, database, rollup

DAYS = 90
MARK = 10**9
"""The value of a changed row, which shows in its bucket's total."""
NOW = datetime.now(UTC) - timedelta(minutes=2)
COLUMNS = """id bigserial, created_at timestamptz NOT NULL, product_id int NOT NULL,
             stars int NOT NULL, updated_at timestamptz NOT NULL"""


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
        """A row that is not among those deleted to make room."""
        return int(self.rows * (1 - days_ago / self.days)) // 50 * 50 + 1

    def load(self, url):
        step, groups = self.days * 86_400_000_000 // self.rows, 4 if self.has_orders else 100
        time_of = f"'{NOW}'::timestamptz - ({self.rows} - n) * {step} * interval '1 microsecond'"
        key = "id, created_at" if self.is_partitioned else "id"
        with connect(url) as connection:
            for statement in (
                *self.creation(),
                f"""INSERT INTO {self.name} SELECT n, t, abs(hashint8(n) % {groups}),
                        CASE n WHEN {self.id_at(self.days - 2)} THEN {MARK} ELSE 1 + n % 5 END, t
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

    def measure(self, url):
        """The changes of a round are made together, each in a bucket of its own."""
        name, oldest = self.name, self.days - 1
        late = (
            f"SELECT created_at, 0, {MARK}, created_at FROM {name} WHERE id = {self.id_at(oldest)}"
        )
        update = f"UPDATE {name} SET stars = {MARK} {{}} WHERE id = {{}}".format
        rounds = [
            [
                f"INSERT INTO {name} (created_at, product_id, stars, updated_at) {late}",
                update(", updated_at = now()", self.id_at(oldest - 2)),
            ],
            [f"DELETE FROM {name} WHERE id = {self.id_at(oldest - 1)}"],
            [update("", self.id_at(0.9)), update("", self.id_at(oldest - 3))],
        ]
        swept = f"""
            SELECT coalesce(sum((statistics ->> 'documents_swept')::bigint), 0), sum(duration_in_ms)
            FROM transformd.runs JOIN transformd.definitions d ON d.number = transform
            WHERE d.id = '{name}_rollup' AND kind = 'sweep' AND started_at > %s
        """
        with connect(url) as connection:
            began = connection.execute("SELECT now()").fetchone()[0]
            seconds = self.mend(connection, rounds[0])
            rows = int(connection.execute(swept, [began]).fetchone()[0])
            for changes in rounds[1:]:
                seconds += self.mend(connection, changes)
            return seconds, rows, lambda db: db.connection.execute(swept, [began]).fetchone()[1]

    def mend(self, connection, changes):
        """The seconds from the commit until each change shows."""
        with connection.transaction():
            returning = f"RETURNING date_trunc('{self.unit}', created_at)"
            buckets = [connection.execute(f"{c} {returning}").fetchone()[0] for c in changes]
        began, seconds = time.monotonic(), {}
        is_marked = f"SELECT sum(total) >= {MARK} FROM {self.name}_rollup WHERE bucket = %s"
        while len(seconds) < len(changes):
            time.sleep(0.2)
            if time.monotonic() - began > 3600:
                raise SystemExit(f"{self.title}: a change was not found in an hour")
            for change, bucket in zip(changes, buckets, strict=True):
                is_mended = connection.execute(is_marked, [bucket]).fetchone()[0] != (
                    "DELETE" in change
                )
                if is_mended and change not in seconds:
                    seconds[change] = time.monotonic() - began
                    print(f"{seconds[change]:.1f}s: {change}", file=sys.stderr)
        return [seconds[change] for change in changes]

    def keep_changing(self, url, done):
        """Each second, 10 new orders, and 20 of the last three days get another status."""
        pick = random.Random(1)
        with connect(url) as connection:
            while not done.wait(0.1):
                ids = [pick.randrange(self.id_at(3), self.rows) for _ in range(2)]
                connection.execute(
                    f"""WITH new AS (INSERT INTO {self.name} VALUES (DEFAULT, now(), 0, 1, now()))
                        UPDATE {self.name} SET product_id = (product_id + 1) %% 4, updated_at = now()
                        WHERE id = ANY(%s)""",
                    [ids],
                )

    def check(self, db):
        before = f"date_trunc('{self.unit}', '{NOW}'::timestamptz)"
        db.assert_same(
            f"""SELECT date_trunc('{self.unit}', created_at), product_id, count(*), sum(stars)
                FROM {self.name} WHERE created_at < {before} GROUP BY 1, 2""",
            f"SELECT bucket, product_id, doc_count, total FROM {self.name}_rollup WHERE bucket < {before}",
        )


def connect(url):
    return psycopg.connect(
        url, autocommit=True, options="-c TimeZone=UTC -c maintenance_work_mem=1GB"
    )


def main():
    options = arguments(__doc__, rows=20_000_000)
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
    with database(options.url) as db, Daemon(db) as daemon:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda subject: subject.load(db.url), subjects))
        for subject in subjects:
            daemon.add(subject.config())
        began, done = time.monotonic(), threading.Event()
        with ThreadPoolExecutor(2 * len(subjects)) as pool:
            writers = [pool.submit(s.keep_changing, db.url, done) for s in subjects if s.has_orders]
            try:
                results = list(pool.map(lambda subject: subject.measure(db.url), subjects))
            finally:
                done.set()
        for writer in writers:
            writer.result()
        elapsed = time.monotonic() - began
        table = Table(
            "Seconds to mend",
            "Rows",
            "Late insert",
            "Update that moves `updated_at`",
            "Rows read for those two",
            "Delete",
            "Other update, last day",
            "Other update, old",
            "Share of the time",
        )
        for subject, (seconds, rows, milliseconds) in zip(subjects, results, strict=True):
            share = f"{milliseconds(db) / 1000 / elapsed:.1%}"
            table.row(subject.title, subject.rows, *seconds[:2], rows, *seconds[2:], share)
        for subject in subjects:
            daemon.checkpoint(f"{subject.name}_rollup")
            subject.check(db)


if __name__ == "__main__":
    main()
