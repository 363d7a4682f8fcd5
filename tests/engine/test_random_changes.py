"""Random changes and checkpoints, against a calculation in Python."""

import math
import random
import statistics
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import events
from transformd.engine.commands.verify import verify

START = datetime(2025, 1, 1, tzinfo=UTC)
KEYS = ["a", "b", "", None, "it's", "100%"]
METRICS = {
    "total": {"sum": {"field": "v"}},
    "v": {"stats": {"field": "v"}},
    "f": {"extended_stats": {"field": "f"}},
    "w": {"weighted_avg": {"value": {"field": "f"}, "weight": {"field": "v"}}},
    "tagged": {"value_count": {"field": "tags"}},
}
SHAPES = {
    "by the sync field": {},
    "by another field": {"sync": {"time": {"field": "updated_at"}}},
    "with no date bucket": {"pivot": {"group_by": {"hour": None}}},
    "with no sync field": {"sync": {"time": None}},
    "by an array": {"pivot": {"group_by": {"k": {"terms": {"field": "tags"}}}}},
    "in another database": {},
    "with no index": {},
}


class Changes:
    def __init__(self, db, seed):
        self.db, self.random, self.newest = db, random.Random(seed), START

    def row(self):
        pick = self.random.choice
        self.newest += timedelta(minutes=self.random.randrange(15))
        late = START + (self.newest - START) * self.random.random()
        on_the_hour = late.replace(minute=0, second=0, microsecond=0)
        return {
            "ts": pick([self.newest, self.newest, self.newest, late, late, on_the_hour, None]),
            "k": pick(KEYS),
            "v": pick([None, 0, -3, 2**31 - 1, self.random.randrange(100)]),
            "f": pick([None, 0.1, 1e17, 2.5, self.random.uniform(0, 100)]),
            "tags": pick([None, [], ["x"], ["x", "y", "x"], ["y", None]]),
        }

    def make(self):
        ids = [row_id for (row_id,) in self.db.run("SELECT id FROM ev ORDER BY id")]
        action, row = self.random.random(), self.row()
        if action < 0.55 or not ids:
            columns = "%(ts)s, %(k)s, %(v)s, %(f)s, %(tags)s"
            self.db.run(f"INSERT INTO ev (ts, k, v, f, tags) VALUES ({columns})", row)
        elif action < 0.8:
            name = self.random.choice(list(row))
            update = f"UPDATE ev SET {name} = %s, updated_at = now() WHERE id = %s"
            self.db.run(update, [row[name], self.random.choice(ids)])
        else:
            self.db.run("DELETE FROM ev WHERE id = %s", [self.random.choice(ids)])


def expected(rows, shape):
    groups = defaultdict(list)
    for row in rows:
        hour = row["ts"] and row["ts"].replace(minute=0, second=0, microsecond=0)
        row["tags"] = set(row["tags"] or []) - {None}
        for key in (row["tags"] or [None]) if shape == "by an array" else [row["k"]]:
            groups[None if shape == "with no date bucket" else hour, key].append(row)
    return {key: measures(members) for key, members in groups.items()}


def measures(rows):
    ints, floats = ([row[name] for row in rows if row[name] is not None] for name in "vf")
    pairs = [(row["f"], row["v"]) for row in rows if None not in (row["f"], row["v"])]
    weight = sum(v for _, v in pairs)
    return {
        "doc_count": len(rows),
        "total": sum(ints),
        "v_count": len(ints),
        "v_min": min(ints, default=None),
        "v_max": max(ints, default=None),
        "v_avg": sum(ints) / len(ints) if ints else None,
        "f_sum": math.fsum(floats),
        "f_max": max(floats, default=None),
        "f_sum_of_squares": math.fsum(f * f for f in floats) if floats else None,
        "f_variance": statistics.pvariance(floats) if floats else None,
        "w": math.fsum(f * v for f, v in pairs) / weight if weight else None,
        "tagged": sum(len(row["tags"]) for row in rows),
    }


@pytest.mark.parametrize(
    ("capture", "shape"),
    [
        (c, s)
        for c in ("poll", "triggers")
        for s in SHAPES
        if (c, s) != ("poll", "with no sync field")
    ],
)
@pytest.mark.wide(after=4)
def test_destination_follows_random_changes(db, other_db, capture, shape):
    db.run(events.TABLE)
    db.run("ALTER TABLE ev ADD f float8, ADD tags text[], ADD updated_at timestamptz DEFAULT now()")
    db.run(
        "DROP INDEX ev_ts_idx" if shape == "with no index" else "CREATE INDEX ON ev (updated_at)"
    )
    config = events.merged(events.hourly(capture, pivot={"aggregations": METRICS}), SHAPES[shape])
    dest = db
    if shape == "in another database":
        dest, config["dest"] = other_db, {"url": other_db.url}
    changes, transform = Changes(db, f"{capture} {shape}"), db.transform(config)
    for round_number in range(20):
        for _ in range(changes.random.choice([1, 3, 20])):
            changes.make()
        if round_number % 10 == 9:
            transform = db.transform(config)  # a restart
        transform.catch_up(sweep=capture == "poll")
        wanted = expected(db.dicts("SELECT * FROM ev"), shape)
        shown = {(row.get("hour"), row["k"]): row for row in dest.dicts("SELECT * FROM rollup")}
        assert shown.keys() == wanted.keys()
        for key, values in wanted.items():
            assert {name: shown[key][name] for name in values} == {
                name: pytest.approx(value, rel=1e-9) if isinstance(value, float) else value
                for name, value in values.items()
            }
    assert verify(transform).differing == []
