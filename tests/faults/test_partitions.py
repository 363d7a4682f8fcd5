"""Partitions that are new, or that no poll ever sees."""

import pytest

from tests.support.events import add, hourly, totals
from tests.support.rollups import statistic

BY_KEY = """
    CREATE TABLE ev (ts timestamptz, k text, v int) PARTITION BY LIST (k);
    CREATE TABLE ev_a PARTITION OF ev FOR VALUES IN ('a');
    CREATE INDEX ON ev (ts)
"""
NEW = "CREATE TABLE ev_b PARTITION OF ev FOR VALUES IN ('b')"
ATTACHED = """
    CREATE TABLE ev_b (LIKE ev);
    INSERT INTO ev_b VALUES ('2025-01-01 10:00', 'b', 8);
    ALTER TABLE ev ATTACH PARTITION ev_b FOR VALUES IN ('b')
"""
INSERT = "INSERT INTO ev VALUES ('2025-01-01 10:00', 'b', 4)"


def running(db, capture):
    """Its groups don't tell the partitions apart."""
    db.run(BY_KEY)
    add(db, ("10:05", "a", 1), ("10:10", "a", 2))
    one_group = {"k": {"terms": {"field": None, "sql": "'all'"}}}
    transform = db.transform(hourly(capture, pivot={"group_by": one_group}))
    transform.catch_up()
    return transform


def test_an_empty_new_partition_has_nothing_read_again(db, capture):
    transform = running(db, capture)
    db.run(NEW)
    transform.catch_up()
    assert statistic(db, "documents_processed") == 2
    db.run(INSERT)
    transform.catch_up(sweep=capture == "poll")
    assert totals(db) == {("10h", "all"): 7}


@pytest.mark.parametrize(
    "statements",
    [
        [NEW, INSERT, "DROP TABLE ev_b"],
        [NEW, INSERT, "TRUNCATE ev_b"],
        [ATTACHED, "DELETE FROM ev_b", "ALTER TABLE ev DETACH PARTITION ev_b"],
        [ATTACHED, "DELETE FROM ev_b", "VACUUM ev_b"],
    ],
    ids=["dropped", "truncated", "detached", "vacuumed"],
)
def test_rows_that_come_and_go_with_a_partition_between_polls_leave_no_trace(db, statements):
    transform = running(db, "triggers")
    for statement in statements:
        db.run(statement)
    transform.catch_up()
    assert totals(db) == {("10h", "all"): 3}
