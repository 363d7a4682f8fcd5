import psycopg
import pytest

from tests.support.events import TABLE, add, hourly
from transformd.engine.monitoring import status


def test_failures_are_counted_by_side_and_outlast_their_issue(db):
    db.run(TABLE)
    # A chunk that a second worker builds meanwhile would end the run of failures.
    transform = db.transform(hourly("triggers", settings={"workers": 1}))
    transform.catch_up()
    db.run("ALTER TABLE rollup ADD CONSTRAINT small CHECK (total < 5)")
    add(db, ("10:05", "a", 9))
    counts = []
    for _ in range(3):
        with pytest.raises(psycopg.errors.CheckViolation):
            transform.catch_up()
        (issue,) = status.read(db.databases)[0].document()["health"]["issues"]
        counts.append(issue["count"])
    assert counts == [1, 2, 3]
    db.run("ALTER TABLE rollup DROP CONSTRAINT small")
    transform.catch_up()
    stats = status.read(db.databases)[0].document()["stats"]
    assert (stats["search_failures"], stats["index_failures"]) == (0, 3)
