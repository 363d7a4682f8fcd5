"""A removed minimum or maximum costs no rebuild if another row of the cell has the same value."""

import pytest

from tests.support.events import TABLE, add, hourly

EXTREMES = {
    "low": {"min": {"field": "v"}},
    "big": {"filter": {"range": {"id": {"gt": 100}}}, "aggs": {"low": {"min": {"field": "v"}}}},
}


@pytest.fixture
def remove(db):
    """Deletes a row, and gives how many buckets were rebuilt, and then the cell's minimums."""
    db.run(TABLE)
    db.run("ALTER TABLE ev ALTER v TYPE numeric")
    transform = db.transform(hourly("triggers", pivot={"aggregations": EXTREMES}))

    def remove(where):
        transform.catch_up()
        db.run(f"DELETE FROM ev WHERE {where}")
        rebuilt = sum(run.statistics.buckets_rebuilt for run in transform.catch_up().runs)
        cell = "hour = '2025-01-01 10:00Z' AND k IS NULL"
        return rebuilt, *db.run(f"SELECT low::text, big_low::text FROM rollup WHERE {cell}")[0]

    return remove


def test_only_a_row_of_the_same_cell_is_a_tie(db, remove):
    add(db, ("10:10", None, 1), ("10:20", None, 1), ("10:30", None, 5))
    add(db, ("10:15", "other key", 1), ("09:59", None, 1), ("11:00", None, 1))
    assert remove("id = 1") == (0, "1", None)
    assert remove("id = 2") == (1, "5", None)


def test_a_tie_must_pass_the_filter_and_be_spelled_alike(db, remove):
    db.run("""
        INSERT INTO ev VALUES (1, '2025-01-01 10:10', NULL, 0), (2, '2025-01-01 10:10', NULL, 1),
            (101, '2025-01-01 10:10', NULL, 1), (102, '2025-01-01 10:10', NULL, 7.0)
    """)
    assert remove("id = 101") == (1, "0", "7.0")
    db.run("INSERT INTO ev VALUES (103, '2025-01-01 10:20', NULL, 7.00)")
    assert remove("id = 102")[2] == "7.00"
