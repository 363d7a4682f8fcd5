"""A value that an aggregation can't take."""

import psycopg
import pytest

from tests.support import events
from tests.support.schedules import started

CONFIG = events.hourly(
    "triggers", pivot={"aggregations": {"total": {"sum": {"field": None, "sql": "12 / v"}}}}
)


@pytest.mark.parametrize("is_seen", [True, False], ids=["after a failure", "before any run"])
def test_a_late_row_that_is_mended_does_not_block_the_log(db, is_seen):
    transform = started(db, CONFIG, ("10:05", "a", 1))
    events.add(db, ("09:00", "a", 0))
    if is_seen:
        with pytest.raises(psycopg.errors.DivisionByZero):
            transform.catch_up()
        assert db.status("rollup")["health"] != "green"
    db.run("UPDATE ev SET v = 3 WHERE v = 0")
    db.run_once(CONFIG)
    assert events.totals(db) == {("09h", "a"): 4, ("10h", "a"): 12}
    assert db.status("rollup")["health"] == "green"
