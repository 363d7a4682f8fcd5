"""Transforms with a live view called `live`."""

import pytest

from tests.support import events


def live(capture="triggers", **changes):
    return events.merged(events.hourly(capture, dest={"live_view": "live"}), changes)


def rows(connection, query):
    """In some fixed order, with floats that compare as equal up to rounding."""
    found = _in_order(connection, query if " " in query else f"SELECT * FROM {query}")
    return [tuple(pytest.approx(v) if isinstance(v, float) else v for v in row) for row in found]


def _in_order(connection, query):
    """Whether a sketch knows its values nearest to 0 depends on the order of the merges."""
    found = [
        tuple(v[18:] if isinstance(v, bytes) and v[:1] == b"q" else v for v in row)
        for row in connection.execute(query)
    ]
    return sorted(found, key=lambda row: [str(v) for v in row if not isinstance(v, float)])


def assert_foresees(db, *chain, **options):
    """The view shows now what the destination then comes to hold. It is the last transform's."""
    foreseen = rows(db.connection, "live")
    for transform in chain:
        transform.catch_up(**options)
    assert _in_order(db.connection, f"TABLE {chain[-1].compiled().config.id}") == foreseen
