"""Random changes under a daemon's steps, with each hint switched off in turn, against plain SQL.

No pass is forced: what the hints and the tally call for must be enough.
"""

import os
import random

import pytest

from tests.support.polling import FILL, PLAIN, ROWS, Polled, partitioned, write
from transformd.changes.feed import Hint
from transformd.engine.backfill import agenda

ROUNDS = int(os.environ.get("TRANSFORMD_POLLING_ROUNDS", "7"))
SOME_ROWS = FILL.replace(str(ROWS - 1), "2399").replace("36s", "6min")
SHAPES = [
    (PLAIN, {}),
    (partitioned(5), {}),
    (PLAIN, {"source": {"where": "v < 8"}}),
    (partitioned(5), {"sync": {"time": {"field": "updated_at"}}}),
]


def change(pick, newest):
    row, v = pick.randrange(1, 2400), pick.randrange(10)
    old = f"'2025-01-01'::timestamptz + interval '{pick.randrange(14400)} min'"
    stamp = pick.choice(["", ", updated_at = now()"])
    insert = "INSERT INTO ev (ts, k, v, updated_at) VALUES ({}, 'new', {}, now())".format
    return pick.choice(
        [
            insert(f"'2025-01-11'::timestamptz + interval '{newest} min'", v),
            insert(old, v),
            f"UPDATE ev SET v = {v} {stamp} WHERE id = {row}",
            f"UPDATE ev SET k = 'moved' {stamp} WHERE id BETWEEN {row} AND {row + v}",
            f"UPDATE ev SET ts = {old} {stamp} WHERE id = {row}",
            f"DELETE FROM ev WHERE id BETWEEN {row} AND {row + v}",
            f"BEGIN; {insert(old, v)}; UPDATE ev SET v = 0 WHERE id = {row}; ROLLBACK",
            pick.choice(["VACUUM ev", "ANALYZE ev"]),
        ]
    )


@pytest.mark.parametrize(("seed", "left_out"), list(enumerate([*Hint, None])))
@pytest.mark.wide(after=2)
def test_destination_follows_random_changes(db, monkeypatch, seed, left_out):
    monkeypatch.setattr(agenda, "_PASSES_OF_REST", 1e9)  # which would mend the tally's mistakes
    pick, (table, changes) = random.Random(seed), SHAPES[seed % len(SHAPES)]
    changes = changes | {"sync": changes.get("sync", {}) | {"sweep": "100%"}}
    setup = (table, SOME_ROWS, "CREATE INDEX ON ev (updated_at)")
    polled = Polled(db, *setup, hints=set(Hint) - {left_out}, **changes)
    for number in range(ROUNDS):
        write(db, *(change(pick, 20 * number + n) for n in range(pick.choice([1, 2, 5]))))
        if number % 5 == 4:
            polled.restart()
        if pick.random() < 0.3:
            polled.transform.step()  # the next changes come while this is under way
            continue
        polled.poll_until(polled.is_settled)
        assert polled.is_right(changes.get("source", {}).get("where", "true"))
