import pytest

from tests.support.clock import set_clock
from tests.support.commands import invoke
from tests.support.events import add, hourly, totals
from tests.support.rollups import child, started


def wait(db, *arguments):
    return invoke("wait", *arguments, "-d", db.url)


def test_it_waits_out_the_delay_and_finds_old_changes_down_a_chain(db, capture):
    set_clock(db, "12:00")
    config = hourly(capture, sync={"time": {"delay": "700ms"}, "sweep": "0%"})
    started(db, config, ("08:05", "a", 1), ("09:05", "a", 2))
    db.run_once(child())
    db.run("""DELETE FROM ev WHERE v = 1; UPDATE ev SET v = 4;
        INSERT INTO ev (ts, k, v) VALUES (now(), 'a', 8), (now() + '300ms', 'a', 16), ('2999-01-01', 'a', 32)""")
    assert wait(db, "daily").ok().out == "daily: up to date\n"
    assert totals(db) == {("09h", "a"): 4, ("12h", "a"): 24}
    assert totals(db, "daily") == {("00h", "a"): 28}


def test_a_long_delay_holds_it_up_only_if_a_row_waits(db):
    started(db, hourly("poll", sync={"time": {"delay": "1h"}}), ("10:05", "a", 1))
    add(db, ("10:10", "a", 2))
    wait(db, "rollup").ok()
    assert totals(db) == {("10h", "a"): 3}
    add(db, ("now", "a", 4))
    late = wait(db, "rollup", "--timeout", "300ms")
    assert (late.status, "did not catch up within 0.3s" in late.err) == (1, True)


def test_an_aligned_child_is_waited_for_until_its_bucket_ends(db):
    set_clock(db, "23:00")
    started(db, hourly("poll"), ("10:05", "a", 1))
    db.run_once(child(settings={"align_checkpoints": True}))
    assert wait(db, "daily", "--timeout", "300ms").status == 1
    set_clock(db, "23:59:59.5")
    wait(db, "daily").ok()
    assert totals(db, "daily") == {("00h", "a"): 1}


def test_a_batch_is_built_again(db):
    started(db, hourly("poll", sync=None), ("10:05", "a", 1))
    add(db, ("10:10", "a", 2))
    wait(db, "rollup").ok()
    assert totals(db) == {("10h", "a"): 3}


def test_the_timeout_ends_a_statement_that_a_lock_holds_up(db):
    started(db, hourly("triggers"), ("10:05", "a", 1))
    add(db, ("10:10", "a", 2))
    db.connect(autocommit=False).execute("LOCK rollup")
    late = wait(db, "rollup", "--timeout", "300ms")
    assert (late.status, "did not catch up" in late.err) == (1, True)
    assert db.status("rollup")["health"] == "green"


@pytest.mark.parametrize("name", ["rollup", "daily"])
def test_it_fails_at_once_if_the_transform_or_its_parent_is_stopped_or_red(db, name):
    started(db, hourly("poll", sync={"time": {"delay": "1h"}}), ("now", "a", 1))
    db.run_once(child())
    invoke("stop", "rollup", "-d", db.url).ok()
    stopped = wait(db, name)
    assert (stopped.status, '"transformd start rollup"' in stopped.err) == (1, True)
    invoke("start", "rollup", "-d", db.url).ok()
    db.run("ALTER TABLE ev DROP v")
    for cause in ('no column "v"', "rollup is red"):
        red = wait(db, name)
        assert (red.status, cause in red.err) == (1, True), red.err
    assert wait(db, name, "rolup").status == 2
