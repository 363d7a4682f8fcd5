"""The ways to keep a rollup that are compared. Each has a table of its own, with the same rows."""

from abc import ABC, abstractmethod

import psycopg

from benchmarks.harness import COLUMNS, METRICS, rollup

INTERVALS = {"1h": "hour", "1d": "day"}


class Contender(ABC):
    """`view` has the columns bucket, product_id, doc_count, total and mean."""

    name = ""

    def __init__(self, db, table):
        self.db, self.table, self.view = db, table, f"{table}_rollup"

    def create_table(self, rows):
        self.db.create_reviews(self.table, rows)

    @abstractmethod
    def build(self, interval, zone, extremes): ...

    def write(self, statement):
        """A change by the application."""
        self.db.run(statement.format(table=self.table))

    @abstractmethod
    def refresh(self, start):
        """No changed row is older than `start`."""

    @abstractmethod
    def drop(self): ...

    def truth(self, interval, zone, extremes):
        """What `rows` must give."""
        return self.rows(extremes, f"({self.query(plain_bucket(interval, zone), extremes)}) truth")

    def rows(self, extremes, relation=None):
        columns = "bucket, product_id::bigint, doc_count, total::numeric, round(mean::numeric, 9)"
        return f"SELECT {columns}{', low::int, high::int' if extremes else ''} FROM {relation or self.view}"

    def query(self, bucket, extremes, where="true"):
        return (
            f"SELECT {bucket} AS bucket, product_id, count(*) AS doc_count, sum(stars) AS total, "
            f"avg(stars) AS mean{', min(stars) AS low, max(stars) AS high' if extremes else ''} "
            f"FROM {self.table} WHERE {where} GROUP BY 1, 2"
        )


def plain_bucket(interval, zone, time="created_at"):
    if zone == "UTC":
        return f"date_bin('{interval}', {time}, '2000-01-01Z')"
    return f"date_trunc('{INTERVALS[interval]}', {time}, '{zone}')"


class Transformd(Contender):
    def __init__(self, db, daemon, capture, table=None):
        super().__init__(db, table or capture)
        self.daemon, self.capture = daemon, capture
        self.name = "transformd" if capture == "triggers" else "transformd, polling"

    def build(self, interval, zone, extremes):
        more = {"low": {"min": {"field": "stars"}}, "high": {"max": {"field": "stars"}}}
        metrics = METRICS | more if extremes else METRICS
        self.daemon.add(rollup(self.view, self.table, interval, zone, self.capture, metrics))

    def refresh(self, start):
        self.daemon.checkpoint(self.view)

    def drop(self):
        self.daemon.remove(self.view)


class Timescale(Contender):
    """At its best: one-day chunks, no group indexes, one batch, and plenty of memory."""

    name = "TimescaleDB"

    def create_table(self, rows):
        self.db.run(
            f"CREATE TABLE {self.table} ({COLUMNS})",
            f"SELECT create_hypertable('{self.table}', by_range('created_at', interval '1 day'))",
        )
        self.db.load(self.table, rows)
        self.db.run(f"VACUUM ANALYZE {self.table}")

    def build(self, interval, zone, extremes):
        in_zone = "" if zone == "UTC" else f", '{zone}'"
        query = self.query(f"time_bucket(interval '{interval}', created_at{in_zone})", extremes)
        options = "timescaledb.continuous, timescaledb.create_group_indexes = false"
        self.db.run(
            f"CREATE MATERIALIZED VIEW {self.view} WITH ({options}) AS {query} WITH NO DATA"
        )
        self.refresh(None)

    def refresh(self, start):
        options = """options => '{"buckets_per_batch": 0}'"""
        self.db.run(f"CALL refresh_continuous_aggregate('{self.view}', NULL, NULL, {options})")

    def drop(self):
        self.db.run(f"DROP MATERIALIZED VIEW {self.view}")


class Ivm(Contender):
    """It refreshes inside the application's own statement, so that statement is what is timed."""

    name = "pg_ivm"

    def build(self, interval, zone, extremes):
        query = self.query(plain_bucket(interval, zone), extremes)
        self.db.run(f"SELECT pgivm.create_immv('{self.view}', $${query}$$)")

    def write(self, statement):
        self._statement = statement

    def refresh(self, start):
        super().write(self._statement)

    def drop(self):
        self.db.run(f"DROP TABLE {self.view}")


class MaterializedView(Contender):
    name = "REFRESH MATERIALIZED VIEW"

    def build(self, interval, zone, extremes):
        self.db.run(
            f"CREATE MATERIALIZED VIEW {self.view} AS {self.query(plain_bucket(interval, zone), extremes)}"
        )

    def refresh(self, start):
        self.db.run(f"REFRESH MATERIALIZED VIEW {self.view}")

    def drop(self):
        self.db.run(f"DROP MATERIALIZED VIEW {self.view}")


class PlainSql(Contender):
    """Delete the changed range and insert it again. It is told the range for free."""

    name = "delete and insert"

    def build(self, interval, zone, extremes):
        self._shape = interval, zone, extremes
        self.db.run(
            f"CREATE TABLE {self.view} AS {self.query(plain_bucket(interval, zone), extremes)}",
            f"CREATE UNIQUE INDEX ON {self.view} (bucket, product_id)",
        )

    def refresh(self, start):
        interval, zone, extremes = self._shape
        first = plain_bucket(interval, zone, f"timestamptz '{start}'")
        query = self.query(plain_bucket(interval, zone), extremes, f"created_at >= {first}")
        self.db.run(
            f"DELETE FROM {self.view} WHERE bucket >= {first}; INSERT INTO {self.view} {query}"
        )

    def drop(self):
        self.db.run(f"DROP TABLE {self.view}")


def has_extension(db, name):
    if name == "timescaledb" and name not in db.value("SHOW shared_preload_libraries"):
        return False  # asking for it would end the session
    try:
        db.run(f"CREATE EXTENSION IF NOT EXISTS {name}")
    except psycopg.Error:
        return False
    return True


def peers(db):
    """Those that the server has."""
    found = [Timescale(db, "timescale")] if has_extension(db, "timescaledb") else []
    found += [Ivm(db, "ivm")] if has_extension(db, "pg_ivm") else []
    return [*found, MaterializedView(db, "matview"), PlainSql(db, "plain")]
