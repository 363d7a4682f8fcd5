"""A table of assorted values, random changes to it, and pivots of it."""

import math
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from tests.support import events
from transformd.engine.commands.verify import verify
from transformd.store import definitions, progress

START = datetime(2025, 1, 1, tzinfo=UTC)
SETUPS = [("poll", False), ("triggers", False), ("triggers", True)]
"""The capture mode, and whether the destination is in another database."""
COLUMNS = {
    "f": "float8",
    "d": "numeric",
    "name": "text",
    "scores": "int[]",
    "spot": "point",
    "seen": "timestamptz",
}


def create(db):
    db.run(events.TABLE)
    db.run("ALTER TABLE ev " + ", ".join(f"ADD {name} {kind}" for name, kind in COLUMNS.items()))


def pivot(aggregations, capture="triggers"):
    """By hour and `k`."""
    config = events.hourly(capture)
    config["pivot"]["aggregations"] = aggregations
    return config


def insert(db, **columns):
    """Each column has a list of values. Rows are in one cell unless `ts` or `k` are given."""
    with db.connection.cursor().copy(
        f"COPY ev ({', '.join({'ts': 0} | columns)}) FROM STDIN"
    ) as copy:
        for row in zip(*columns.values(), strict=True):
            copy.write_row(list(({"ts": START} | dict(zip(columns, row, strict=True))).values()))


def only_row(db):
    (row,) = db.dicts("SELECT * FROM rollup")
    return row


def rows_read(db):
    """By all checkpoints so far."""
    with db.databases.default.transaction() as session:
        number = definitions.find(session, "rollup").number
        return progress.load(session, number).progress.counters.totals.documents_processed


def close_to(expected, rel=1e-9):
    if isinstance(expected, dict):
        return {key: close_to(value, rel) for key, value in expected.items()}
    if isinstance(expected, float):
        return pytest.approx(expected, rel=rel, abs=1e-12, nan_ok=True)
    return expected


def percentile(values, percent):
    if not values:
        return None
    ordered, place = sorted(map(float, values)), percent / 100 * (len(values) - 1)
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return low + (high - low) * (place % 1)


def present(rows, name):
    return [row[name] for row in rows if row[name] is not None]


class Changes:
    def __init__(self, db, seed):
        self.db, self.random, self.newest = db, random.Random(seed), START

    def row(self):
        chance, pick = self.random, self.random.choice
        self.newest += timedelta(minutes=chance.randrange(4))
        late = START + (self.newest - START) * chance.random()
        values = {
            "v": pick([0, -3, 2**31 - 1, chance.randrange(5), chance.randrange(1000)]),
            "f": pick([0.0, 2.5, chance.gauss(0, 10), chance.lognormvariate(3, 3)]),
            "d": Decimal(pick(["1", "1.0", "-2.25", str(chance.randrange(1000) / 100)])),
            "name": pick(["", "a", "B", "é", 'q"\\', "null", str(chance.randrange(50))]),
            "scores": [chance.randrange(-3, 9) for _ in range(chance.randrange(4))],
            "spot": f"({pick([-1, 1]) * chance.uniform(0, 180)},{chance.uniform(-90, 90)})",
            "seen": START + timedelta(microseconds=chance.randrange(8) * 1_234_567),
        }
        row = {name: value if chance.random() < 0.85 else None for name, value in values.items()}
        return row | {"ts": pick([self.newest, self.newest, late]), "k": pick(["a", "b", None])}

    def make(self):
        ids = [row_id for (row_id,) in self.db.run("SELECT id FROM ev ORDER BY id")]
        action, row = self.random.random(), self.row()
        if action < 0.6 or not ids:
            insert(self.db, **{name: [value] for name, value in row.items()})
        elif action < 0.82:
            name = self.random.choice(list(row))
            update = f"UPDATE ev SET {name} = %s WHERE id = %s"
            self.db.run(update, [row[name], self.random.choice(ids)])
        else:
            self.db.run("DELETE FROM ev WHERE id = %s", [self.random.choice(ids)])


def rounds(db, dest, config, count=12):
    """Yields the source's rows after each round of changes and its checkpoint."""
    create(db)
    if dest is not db:
        config = config | {"dest": {"url": dest.url}}
    capture = config["sync"].get("capture", "poll")
    changes, transform = Changes(db, f"{capture} {dest is db}"), db.transform(config)
    for number in range(count):
        for _ in range(changes.random.choice([1, 4, 30])):
            changes.make()
        if number == count // 2:
            transform = db.transform(config)  # a restart
        transform.catch_up(sweep=capture == "poll")
        yield db.dicts("SELECT * FROM ev")
    assert verify(transform).differing == []


def cells(db, dest, config):
    """Yields each destination row with its source rows, after each round."""
    for rows in rounds(db, dest, config):
        groups = defaultdict(list)
        for row in rows:
            groups[row["ts"].replace(minute=0, second=0, microsecond=0), row["k"]].append(row)
        shown = {(row["hour"], row["k"]): row for row in dest.dicts("SELECT * FROM rollup")}
        assert shown.keys() == groups.keys()
        yield from ((shown[key], members) for key, members in groups.items())


def assert_has(row, expected, rel=1e-9):
    assert {name: row[name] for name in expected} == close_to(expected, rel)
