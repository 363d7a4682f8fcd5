"""Transforms with a live view called `live`."""

import pytest

from tests.support import events


def live(capture="triggers", **changes):
    return events.merged(events.hourly(capture, dest={"live_view": "live"}), changes)


def rows(connection, query):
    """In some fixed order, with floats that compare as equal up to rounding."""
    found = connection.execute(query if " " in query else f"SELECT * FROM {query}").fetchall()
    found.sort(key=lambda row: [str(value) for value in row if not isinstance(value, float)])
    return [tuple(pytest.approx(v) if isinstance(v, float) else v for v in row) for row in found]


def assert_foresees(db, *chain, **options):
    """The view shows now what the destination then comes to hold. It is the last transform's."""
    foreseen = rows(db.connection, "live")
    for transform in chain:
        transform.catch_up(**options)
    held = db.connection.execute(f"SELECT * FROM {chain[-1].compiled().config.id}").fetchall()
    held.sort(key=lambda row: [str(value) for value in row if not isinstance(value, float)])
    assert held == foreseen
