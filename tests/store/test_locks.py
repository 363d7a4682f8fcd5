"""DDL waits for a quiet moment outside the lock's queue, where it would hold up everyone."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.events import TABLE, hourly
from tests.support.schedules import open_writer
from transformd.store import locks
from transformd.store.locks import Blocked, lock_briefly

QUEUED = """
    SELECT count(*) FROM pg_locks WHERE NOT granted AND mode <> 'ShareUpdateExclusiveLock'
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND relation = %s::regclass
"""


def lock(db, mode="ACCESS EXCLUSIVE"):
    with db.databases.default.transaction() as session:
        lock_briefly(session, "ev", mode)


def is_blocked_and_never_queues(db, table, *actions):
    with ThreadPoolExecutor(len(actions)) as pool:
        attempts, queued = [pool.submit(action) for action in actions], 0
        while not all(attempt.done() for attempt in attempts):
            queued += db.value(QUEUED, [table])
            db.run("SELECT pg_sleep(0.01)")
    return not queued and all(isinstance(attempt.exception(), Blocked) for attempt in attempts)


def test_new_triggers_do_not_queue_behind_a_long_write(db):
    db.run(TABLE)
    open_writer(db, ("10:05", "a", 1))
    steps = (db.transform(hourly("triggers", id=name)).step for name in ("one", "two", "three"))
    assert is_blocked_and_never_queues(db, "ev", *steps)


def test_a_change_of_the_destination_does_not_queue_behind_a_dump(db):
    db.run(TABLE)
    db.run_once(hourly("poll"))
    db.connect(autocommit=False).execute("LOCK rollup IN ACCESS SHARE MODE")
    wider = hourly("poll", pivot={"aggregations": {"top": {"max": {"field": "v"}}}})
    assert is_blocked_and_never_queues(db, "rollup", db.transform(wider).step)


def test_a_reader_is_in_the_way_only_of_a_lock_that_excludes_it(db):
    db.run(TABLE)
    db.connect(autocommit=False).execute("TABLE ev")
    lock(db, "SHARE ROW EXCLUSIVE")
    with pytest.raises(Blocked):
        lock(db)


def test_after_queueing_in_vain_the_table_gets_a_rest(db, monkeypatch):
    db.run(TABLE)
    seconds_to_drain, late = locks.seconds_to_drain, []

    def then_a_writer_comes(*arguments):
        seconds = seconds_to_drain(*arguments)
        late.append(open_writer(db, ("10:05", "a", 1)))
        return seconds

    monkeypatch.setattr(locks, "seconds_to_drain", then_a_writer_comes)
    for _ in range(2):
        with pytest.raises(Blocked):
            lock(db)
        late[0].rollback()
    assert len(late) == 1
