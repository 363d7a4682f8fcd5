"""The tally's arithmetic where PostgreSQL's timing can't be arranged: counters that lag a live feed."""

import itertools

import pytest

from transformd.progress.tally import Counts, SealedRows, Tally
from transformd.progress.trails import Trail, Transactions
from transformd.time.instants import MINUTE, SECOND


def started(*, fresh=0):
    tally = Tally()
    tally.start({1: Counts()}, "", SECOND, ahead=0, fresh=fresh)
    tally.hand_over(SECOND, counts_each_row=True)
    return tally


def poll(tally, now, *, inserted, updated=0, deleted=0, appended=0):
    """The counts are totals, and `appended` is the rows of this poll's window."""
    writes = (inserted, updated, deleted)
    tally.count({1: Counts(*writes, sum(writes), inserted - deleted)}, {}, now)
    tally.see(appended, now, 0)
    tally.gain(appended)
    tally.weigh(now, is_mended=True, gains_are_new=True)
    return tally.doubted_since


def test_counters_that_lagged_at_the_start_raise_no_doubt_when_they_catch_up():
    tally = started(fresh=150)
    assert poll(tally, 2 * SECOND, inserted=110, appended=100) is None
    assert poll(tally, 3 * SECOND, inserted=230, appended=100) is None
    assert poll(tally, 4 * SECOND, inserted=500, appended=100) == 4 * SECOND


@pytest.mark.parametrize("kind", ["updated", "deleted"])
def test_inserts_that_are_yet_to_be_counted_hide_no_other_write(kind):
    assert poll(started(), 2 * SECOND, inserted=90, appended=100, **{kind: 1}) == 2 * SECOND


def test_updates_that_are_yet_to_be_counted_hide_no_delete():
    tally = started()
    tally.see(20, 2 * SECOND)
    assert poll(tally, 2 * SECOND, inserted=0, updated=19, deleted=1) == 2 * SECOND


def test_a_loss_that_was_never_counted_excuses_no_later_delete():
    tally = started()
    tally.gain(-1)
    assert poll(tally, 2 * SECOND, inserted=0, deleted=1) == 2 * SECOND


def test_a_row_that_changes_partitions_is_one_insert_whichever_side_is_mended_first():
    tally = started()
    poll(tally, 2 * SECOND, inserted=1, deleted=1)
    tally.gain(1)
    tally.find_deletes(1, 2 * SECOND, is_mended=False)
    tally.weigh(3 * SECOND, is_mended=False, gains_are_new=True)
    tally.gain(-1)
    tally.weigh(4 * SECOND, is_mended=True, gains_are_new=True)
    assert (tally.unseen, tally.lingering, tally.doubted_since) == (0, 0, None)


def test_purged_rows_that_are_never_counted_do_not_excuse_deletes_for_long():
    tally = started()
    tally.count_sealed(SealedRows(counted_at=SECOND), purged=1000)
    for number in range(1, 4):
        assert poll(tally, 30 * number * SECOND, inserted=number, appended=1) is None
    assert poll(tally, 2 * MINUTE, inserted=4, appended=1, deleted=1) == 2 * MINUTE


def test_rollbacks_are_told_from_commits():
    kinds = list(itertools.product([0, 3], repeat=3))
    for committed, undone in itertools.product(kinds, kinds):
        counts = [a + b for a, b in zip(committed, undone, strict=True)]
        now = Counts(*counts, sum(committed), committed[0] - committed[2])
        found = now.since(Counts())
        assert sum(found) == sum(committed)
        assert all(0 <= each <= most for each, most in zip(found, counts, strict=True))
        assert found == committed or sum(map(bool, committed)) > 1 or 0 not in counts


def test_a_trail_keeps_the_place_of_an_open_transaction_until_it_ends():
    trail = Trail([(10, 100)]).moved_to(200, Transactions.of("11:20:11"), 0)
    trail = trail.moved_to(300, Transactions.of("11:30:11,25"), 0)
    assert trail.start(Transactions.of("11:40:11,25")) == (30, 300)
    assert trail.start(Transactions.of("11:40:11")) == (25, 200)
    assert trail.start(Transactions.of("25:40:25")) == (11, 100)
