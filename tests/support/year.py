"""A year in the life of an application's table, on a simulated clock in Berlin.

Beside the table, `truth` gets every write but no purge. It is what the rollups must add up.
"""

import random
import subprocess
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.clock import set_clock
from tests.support.events import hourly, merged
from tests.support.rollups import health, issues
from transformd.progress.history import History
from transformd.progress.parts import Progress

ZONE = "Europe/Berlin"
AGES = {
    "3M": ("3 months", 92),
    "1y": ("1 year", 366),
    "90d": ("90 days", 90),
    "6M": ("6 months", 184),
}
"""As the config says it, as the purge does, and in days at most."""
ROWS_KEPT = 14_000
"""Enough for a stray purge to reach the brake."""
NAMES = ("polled", "triggered", "polled_total", "triggered_total")
PURGES = ("interval", "date", "day", "batches", "partitions", "left behind")
MIGRATIONS = (
    "ALTER TABLE ev ADD note text DEFAULT 'none'",
    "ALTER TABLE ev ALTER v TYPE bigint",
    "VACUUM FULL ev",
    "CREATE INDEX ON ev (k)",
    "ALTER TABLE ev ALTER v TYPE numeric",
    "ALTER TABLE ev ALTER k TYPE text",
)


class Year:
    """`density` is the share of the nights that are lived through. From a half on, buckets are days."""

    def __init__(self, db, new_db, seed, density):
        self.db, self._new_db, self.random, self.density = db, new_db, random.Random(seed), density
        self.age = list(AGES)[seed % len(AGES)]
        self.interval, self.days = AGES[self.age]
        self.unit = "day" if density >= 0.5 else "week"
        self.now = self.written_until = datetime(2023 + seed % 2, 12, 20, 12, tzinfo=UTC)
        self.down_until, self.migrations = self.now, list(MIGRATIONS)
        self.excused = {name: {} for name in NAMES}
        """The buckets that were sealed wrong while health said so, with what they have."""
        self.seen, self.next_id = Counter(), 0
        set_clock(db, self.now.isoformat())
        db.run("""
            CREATE TABLE ev (id int, ts timestamptz, k varchar(9), v int) PARTITION BY RANGE (ts);
            CREATE INDEX ON ev (ts);
            CREATE TABLE truth (LIKE ev, bucket timestamptz); CREATE INDEX ON truth (ts)
        """)
        self.partitions, self.written_until = [], self.now - timedelta(self.days + 20)
        self._write_new_rows()
        self._start_daemon()

    def live(self):
        start = self.now
        events = [self._go_down] * 3 + [self._migrate] * len(MIGRATIONS) + [self._restore]
        events += [self._delete_a_customer, self._purge_too_much]
        agenda = dict(zip(self.random.sample(range(1, 365), len(events)), events, strict=True))
        for day in range(365):
            date = (start + timedelta(day + 1)).date()
            night = datetime(date.year, date.month, date.day, 3, 30, tzinfo=ZoneInfo(ZONE))
            has_aged = self._pass_time(night.astimezone(UTC))
            if has_aged or day in agenda or self.random.random() < self.density:
                self._go_to(night.astimezone(UTC))
                self._correct_rows()
                self._purge(PURGES[day // 20 % len(PURGES)])
                agenda.get(day, lambda: None)()
                self.check()
        return self.seen

    def check(self):
        if not self._run_daemon():
            return
        self.seen.update(["checks", *issues(self.db)])
        rows = self.db.run("SELECT bucket, count(*), sum(v) FROM truth GROUP BY 1")
        truth = {bucket: figures for bucket, *figures in rows}
        for name in NAMES:
            rows = self.db.run(f"SELECT hour, sum(doc_count), sum(total) FROM {name} GROUP BY 1")
            shown = {bucket: figures for bucket, *figures in rows}
            expected = truth | self.excused[name]
            wrong = {
                b: shown.get(b) for b in {*shown, *expected} if shown.get(b) != expected.get(b)
            }
            is_green = health(self.db, name) == "green"
            self.seen[f"{name} green"] += is_green
            assert not (wrong and is_green), (
                f"{name} is green at {self.now}, but wrong in {sorted(map(str, wrong))}"
            )
            for bucket, figures in wrong.items():
                # Only the few late writes that polling never saw may be missing.
                is_slight = name.startswith("polled") and truth[bucket][0] - figures[0] <= 20
                assert is_slight, (name, self.now, bucket, truth[bucket], figures, issues(self.db))
                self.excused[name][bucket] = figures
                self.seen["excused"] += 1

    # The daemon

    def _start_daemon(self):
        bucket = {"calendar_interval": f"1{self.unit[0]}", "time_zone": ZONE}
        pivot = {"group_by": {"hour": {"date_histogram": bucket}}}
        self.transforms = []
        for name, capture in (("polled", "poll"), ("triggered", "triggers")):
            config = hourly(capture, id=name, pivot=pivot, source={"retention": self.age})
            total = merged(
                config, {"id": f"{name}_total", "sync": None, "pivot": {"group_by": {"k": None}}}
            )
            total["source"] = {"transform": name}
            self.transforms += [self.db.transform(config), self.db.transform(total)]
        self.check()

    def _run_daemon(self, *, sweep=True):
        if self.now < self.down_until:
            return False
        for transform in self.transforms:
            transform.catch_up(sweep=sweep and transform.id == "polled")
        return True

    def _pass_time(self, end):
        """A daemon that is up polls just before a bucket ages out, and just after. Gives whether one has."""
        history = History(self.transforms[0].compiled().plan, Progress(), 0)
        hour, has_aged = self.now.replace(minute=0, second=0), False
        while (hour := hour + timedelta(hours=1)) < end:
            before, after = (
                replace(history, now=int(hour.timestamp() + seconds) * 10**6).aged_before
                for seconds in (-30, 30)
            )
            if after > before and hour > self.now + timedelta(minutes=1):
                has_aged = True
                for seconds in (-50, 1) if hour > self.down_until else ():
                    self._go_to(hour + timedelta(seconds=seconds))
                    self.transforms[0].catch_up()
        return has_aged

    # The application

    def _go_to(self, time):
        self.now = time
        set_clock(self.db, time.isoformat())
        self._write_new_rows()

    def _write_new_rows(self):
        while not self.partitions or self.partitions[-1][1] < self.now + timedelta(10):
            start = self.partitions[-1][1] if self.partitions else self.written_until
            name, end = f"ev_{start:%Y%m%d}", start + timedelta(30)
            self.db.run(
                f"CREATE TABLE {name} PARTITION OF ev FOR VALUES FROM ('{start}') TO ('{end}')"
            )
            self.partitions.append((name, end))
        step = timedelta(self.days) / ROWS_KEPT
        count = (self.now - self.written_until) // step
        self._insert(self.written_until, step, count)
        self.written_until += count * step

    def _insert(self, start, step, count):
        self.db.run(
            f"""
            WITH new AS (
                INSERT INTO ev (id, ts, k, v) SELECT %(id)s + n, %(start)s + n * %(step)s, (%(id)s + n) %% 5, n %% 100
                FROM generate_series(0, %(count)s - 1) n RETURNING id, ts, k, v)
            INSERT INTO truth SELECT *, date_trunc('{self.unit}', ts, '{ZONE}') FROM new
            """,
            {"id": self.next_id, "start": start, "step": step, "count": count},
        )
        self.next_id += count

    def _write_both(self, statement):
        self.db.run(";".join(statement.format(table) for table in ("ev", "truth")))

    def _correct_rows(self):
        """Of any age at which their bucket is sure to follow them, and often of nearly that."""
        oldest = self.days - (14 if self.unit == "week" else 7)
        time = self.now - timedelta(self.random.choice([oldest, self.random.uniform(1, oldest)]))
        some = f"WHERE ts BETWEEN '{time}' AND '{time + timedelta(hours=2)}'"
        match self.random.randrange(3):
            case 0:
                self._insert(time, timedelta(minutes=1), 3)
            case 1:
                self._write_both("UPDATE {} SET v = v + 7 " + some)
            case 2:
                self._write_both("DELETE FROM {} " + some)

    def _purge(self, way):
        cut = f"now() - interval '{self.interval}'"
        before = self.db.value("SELECT count(*) FROM ev")
        self.db.run(f"SET TimeZone = '{self.random.choice([ZONE, ZONE, 'UTC', 'Asia/Tokyo'])}'")
        match way:
            case "interval":
                self.db.run(f"DELETE FROM ev WHERE ts < {cut}")
            case "date":
                self.db.run(f"DELETE FROM ev WHERE ts < now()::date - interval '{self.interval}'")
            case "day":
                self.db.run(f"DELETE FROM ev WHERE ts < date_trunc('day', {cut})")
            case "left behind":
                self.db.run(f"DELETE FROM ev WHERE ts < {cut} AND id % 50 <> 0")
            case "batches":
                for part in self.random.sample(range(2), 2):
                    self._run_daemon(sweep=False)
                    self.db.run(f"DELETE FROM ev WHERE ts < {cut} AND id % 2 = {part}")
            case "partitions":
                while self.partitions[0][1] <= self.db.value(f"SELECT {cut}"):
                    how = ["DROP TABLE {}", "TRUNCATE {}", "ALTER TABLE ev DETACH PARTITION {}"]
                    self.db.run(self.random.choice(how).format(self.partitions.pop(0)[0]))
        self.db.run("SET TimeZone = 'UTC'")
        self.seen[f"purged by {way}"] += before - self.db.value("SELECT count(*) FROM ev")

    # What happens now and then

    def _go_down(self):
        self.down_until = self.now + timedelta(self.random.randint(2, 16))

    def _migrate(self):
        self.db.run(self.migrations.pop(0))

    def _delete_a_customer(self):
        """Its rows in the youngest buckets go. Sealed ones would take `erase`."""
        self._write_both(
            f"DELETE FROM {{}} WHERE k = '4' AND ts > '{self.now - timedelta(self.days - 14)}'"
        )

    def _purge_too_much(self):
        """Someone mistypes the interval. Health says so, and the rows are restored."""
        self.down_until = self.now
        self.check()
        self.db.run("""
            CREATE TABLE mistake AS SELECT * FROM ev WHERE ts < now() - interval '3 days' AND id % 500 > 0;
            DELETE FROM ev WHERE id IN (SELECT id FROM mistake)
        """)
        self.check()
        states = [health(self.db, name) for name in NAMES]
        assert states == ["red", "red", "yellow", "yellow"], (self.now, states)
        self.db.run("INSERT INTO ev TABLE mistake")

    def _restore(self):
        """The application moves to a restored dump."""
        old, self.db = self.db, self._new_db()
        psql = [old.server.bin / "psql", "-qX", "-vON_ERROR_STOP=1", self.db.admin_url]
        dump = old.server.run("pg_dump", old.admin_url)
        subprocess.run(psql, input=dump, text=True, check=True, capture_output=True)
        path = "SET search_path = public, clock, pg_catalog"
        self.db.run(f"ALTER DATABASE {self.db.name} {path}; {path}")
        self._start_daemon()
