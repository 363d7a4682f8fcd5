"""The application: clients that write in every way that PostgreSQL allows."""

import random
import threading
import time
import uuid
from collections import Counter
from contextlib import suppress

import psycopg

from benchmarks.chaos.oracle import Connection
from benchmarks.chaos.subjects import KEYS
from transformd.changes.triggers.design import MOST_IMAGES

_LEVELS = ("READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE")
_SECONDS_BETWEEN_BURSTS = 40
_AGO = "clock_timestamp() - %(ago)s * interval '1 second'"
_RECENT_ROW = """(
    SELECT id FROM ev WHERE id > 0 AND id <= (SELECT last_value FROM ids) - %(back)s
    ORDER BY id DESC LIMIT 1 FOR UPDATE SKIP LOCKED
)"""
# A writer that waited for a prepared transaction could not be stopped.
_ALONE = "pg_try_advisory_xact_lock(0)"
_CHANGES = {
    f"INSERT INTO ev (ts, k, v) VALUES ({_AGO}, %(k)s, %(v)s)": 6,
    f"INSERT INTO ev_ab (ts, k, v) VALUES ({_AGO}, 'b', %(v)s)": 2,
    f"UPDATE ev SET v = %(v)s, updated_at = clock_timestamp() WHERE id = {_RECENT_ROW}": 2,
    f"UPDATE ev SET ts = {_AGO}, updated_at = now() WHERE id = {_RECENT_ROW}": 2,
    f"UPDATE ev SET k = %(k)s WHERE id = {_RECENT_ROW}": 2,
    f"UPDATE ev SET w = %(v)s WHERE id = {_RECENT_ROW}": 2,
    f"DELETE FROM ev WHERE id = {_RECENT_ROW}": 2,
    f"""INSERT INTO kinds SELECT coalesce(%(v)s, 0), %(family)s WHERE {_ALONE}
        ON CONFLICT (v) DO UPDATE SET family = excluded.family""": 1,
    f"""INSERT INTO families SELECT %(family)s, %(k)s WHERE {_ALONE}
        ON CONFLICT (id) DO UPDATE SET k = excluded.k""": 1,
    f"DELETE FROM kinds WHERE v = %(v)s AND {_ALONE}": 0.3,
    f"DELETE FROM families WHERE id = %(family)s AND {_ALONE}": 0.3,
}
# Keeps the table small, so that a run's speed does not depend on its length.
_THIN_OUT = """
    DELETE FROM ev WHERE id IN (
        SELECT id FROM ev WHERE id > 0 AND updated_at < now() - interval '30 seconds'
        LIMIT 100 FOR UPDATE SKIP LOCKED)
"""
_BURST = f"""
    INSERT INTO ev (id, ts, k, v)
    SELECT nextval('burst_ids'), now() - (%(ago)s + n %% 20) * interval '1 second', 'c', n %% 7
    FROM generate_series(1, {MOST_IMAGES + 100}) n
"""
# What a client meets through other writers and kills. Anything else is a write that we broke.
_EXPECTED = ("08", "40", "57P")


class Writer:
    def __init__(self, url: str, seed: str, stopping: threading.Event, *, bursts: bool) -> None:
        self.done: Counter[str] = Counter()
        self.failures: list[str] = []
        self._url, self._random, self._stopping = url, random.Random(seed), stopping
        self._next_burst = time.monotonic() + 5 if bursts else float("inf")

    def run(self) -> None:
        while not self._stopping.wait(0.1):
            try:
                with psycopg.connect(self._url, autocommit=True) as connection:
                    self._write(connection)
            except psycopg.Error as error:
                if error.sqlstate and not error.sqlstate.startswith(_EXPECTED):
                    self.failures.append(f"{error.sqlstate}: {error}")

    def _write(self, connection: Connection) -> None:
        while not self._stopping.wait(self._random.uniform(0, 0.25)):
            try:
                if time.monotonic() > self._next_burst:
                    self._burst(connection)
                else:
                    self._transaction(connection)
            except (psycopg.errors.SerializationFailure, psycopg.errors.DeadlockDetected):
                connection.execute("ROLLBACK")

    def _transaction(self, connection: Connection) -> None:
        pick, chance = self._random.choice, self._random.random
        connection.execute(
            f"BEGIN ISOLATION LEVEL {pick(_LEVELS)}; "
            f"SET LOCAL synchronous_commit = {pick(('on', 'off'))}"
        )
        for _ in range(pick((1, 1, 2, 5))):
            is_nested = chance() < 0.25
            if is_nested:
                connection.execute("SAVEPOINT part")
            self._change(connection)
            if chance() < 0.04:
                self._stopping.wait(self._random.uniform(0.2, 1.5))
                self.done["long pauses"] += 1
            if is_nested:
                connection.execute(pick(("RELEASE part", "ROLLBACK TO part")))
        if chance() < 0.1:
            connection.execute(_THIN_OUT)
        if chance() < 0.03:
            connection.execute(f"PREPARE TRANSACTION '{uuid.uuid4()}'")
            self.done["prepared transactions"] += 1
        else:
            connection.execute("ROLLBACK" if chance() < 0.05 else "COMMIT")
        self.done["transactions"] += 1

    def _change(self, connection: Connection) -> None:
        pick, uniform = self._random.choice, self._random.uniform
        (change,) = self._random.choices(list(_CHANGES), list(_CHANGES.values()))
        values = {
            "ago": pick((0.0,) * 8 + (uniform(-2, 2), uniform(0, 2), uniform(0, 40), None)),
            "k": pick(KEYS),
            "v": pick((None, *range(-2, 10))),
            "family": self._random.randrange(4),
            "back": pick((0, 0, 2, 10, self._random.randrange(500))),
        }
        connection.execute(change, values)

    def _burst(self, connection: Connection) -> None:
        """More rows than the gate lets through, which come, change and go."""
        self._next_burst = time.monotonic() + _SECONDS_BETWEEN_BURSTS
        connection.execute(_BURST, {"ago": self._random.choice((5, 86400))})
        self._stopping.wait(0.5)
        connection.execute(f"UPDATE ev SET {self._random.choice('vw')} = 3 WHERE id < 0")
        self._stopping.wait(0.5)
        connection.execute("DELETE FROM ev WHERE id < 0")
        self.done["bursts"] += 1


def finish_prepared(connection: Connection, chance: random.Random, older_than: float) -> None:
    """As a transaction manager would, also for those that have lived through a crash."""
    waiting = "SELECT gid FROM pg_prepared_xacts WHERE prepared < now() - %s * interval '1 second'"
    for (gid,) in connection.execute(waiting, [older_than]).fetchall():
        # It may be listed a moment before its own backend lets go of it.
        with suppress(psycopg.errors.ObjectNotInPrerequisiteState):
            connection.execute(
                f"{'COMMIT' if chance.random() < 0.8 else 'ROLLBACK'} PREPARED '{gid}'"
            )
