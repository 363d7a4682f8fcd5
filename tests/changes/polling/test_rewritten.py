"""Polling by another field than the bucket's, which may be an `updated_at`."""

import pytest

from tests.support.polling import FILL, PLAIN, ROWS, Polled, write
from tests.support.rollups import DAILY

INDEXED = f"{PLAIN}; CREATE INDEX ON ev (updated_at)"
BY_UPDATED_AT = {"time": {"field": "updated_at"}, "sweep": "0%"}
NO_BUCKET = {"group_by": {"hour": None}}
APPEND = "INSERT INTO ev (ts, k, v, updated_at) SELECT now(), n % 3, 1, now() FROM generate_series(1, 10) n"


def total(db):
    return db.value("SELECT sum(total) FROM rollup")


@pytest.mark.parametrize("pivot", [DAILY, NO_BUCKET], ids=["by day", "no date"])
@pytest.mark.parametrize("more", ["SELECT", "ALTER TABLE ev DROP id", "CREATE INDEX ON ev (k)"])
def test_a_row_that_changes_its_group_never_counts_twice(db, pivot, more):
    orders = (
        "INSERT INTO ev (ts, k, v) SELECT '2025-01-01', 'paid', 100 FROM generate_series(1, 10)"
    )
    source = {"where": "k <> 'void'"}
    polled = Polled(db, INDEXED, orders, more, pivot=pivot, sync=BY_UPDATED_AT, source=source)
    first = "(SELECT min(ctid) FROM ev WHERE k = 'paid')"
    for status, paid in (("refunded", 900), ("void", 800)):
        write(db, f"UPDATE ev SET k = '{status}', updated_at = now() WHERE ctid = {first}")
        polled.transform.step()
        assert dict(db.run("SELECT k, total FROM rollup")) == {"paid": paid, "refunded": 100}


@pytest.mark.parametrize("field", ["ts", "updated_at"])
def test_a_serial_key_proves_appended_rows_new(db, field):
    polled = Polled(db, INDEXED, FILL, pivot=NO_BUCKET, sync={"time": {"field": field}})
    for _ in range(3):
        write(db, APPEND)
        assert polled.poll() == 10
    assert (total(db), polled.is_settled()) == (ROWS + 30, True)


def test_rows_within_the_delay_and_rows_that_commit_out_of_order_count_once(db):
    sync = {"time": {"field": "updated_at", "delay": "1s"}, "sweep": "0%"}
    polled, slow = (
        Polled(db, INDEXED, FILL, pivot=NO_BUCKET, sync=sync),
        db.connect(autocommit=False),
    )
    slow.execute(f"SAVEPOINT nested; {APPEND}")
    write(db, APPEND)
    polled.poll()
    slow.commit()
    write(db, APPEND, "UPDATE ev SET k = 'moved', updated_at = now() WHERE id = 1")
    polled.poll_until(lambda: db.value("SELECT count(*) FROM rollup WHERE k = 'moved'"))
    assert total(db) == ROWS + 30


def test_rereading_for_rows_that_nothing_proves_new_keeps_to_a_share_of_the_time(db):
    polled = Polled(
        db, INDEXED, FILL, "ALTER TABLE ev DROP id", pivot=NO_BUCKET, sync=BY_UPDATED_AT
    )
    write(db, APPEND)
    step = polled.transform.step()
    assert total(db) == ROWS + 10
    assert step.rest >= 19 * step.runs[0].statistics.search_time_in_ms / 1000 > 0
