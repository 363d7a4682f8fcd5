"""Sources that other servers feed."""

import pytest

from tests.support import events
from tests.support.daemon import eventually
from tests.support.rollups import instant
from transformd.demo.postgres import PrivatePostgres
from transformd.engine.commands import operations
from transformd.errors import Invalid, TransformdError

CHANGES = """
    UPDATE ev SET ts = '2025-01-01 08:00' WHERE v = 1;
    DELETE FROM ev WHERE v = 2;
    INSERT INTO ev (ts, k, v) VALUES ('2025-01-01 09:00', 'b', 4)
"""
BEFORE, AFTER = {("10h", "a"): 1, ("11h", "a"): 2}, {("08h", "a"): 1, ("09h", "b"): 4}


def fill(db):
    db.run(events.TABLE)
    events.add(db, ("10:05", "a", 1), ("11:05", "a", 2))


def await_sum(connection, total):
    eventually(lambda: connection.execute("SELECT sum(v) FROM ev").fetchone() == (total,))


def test_a_read_only_replica_is_polled(db, spare_db):
    fill(spare_db)
    primary, replica = spare_db.server, PrivatePostgres()
    options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
    primary.run("pg_basebackup", "--dbname", primary.url(), "--pgdata", replica.data, *options)
    with replica:
        url = spare_db.url.replace(f":{primary.port}/", f":{replica.port}/")
        transform = db.transform(events.hourly("poll", source={"url": url}, sync={"sweep": "100%"}))
        operations.run_once(transform)
        assert events.totals(db) == BEFORE
        assert "a delete is found by the sweep" in transform.compiled().feed.describe().notes
        events.add(spare_db, ("08:05", "late", 4))
        eventually(
            lambda: transform.catch_up() and ("08h", "late") in events.totals(db)
        )  # by a hint
        spare_db.run(f"DELETE FROM ev WHERE k = 'late'; {CHANGES}")
        # The replica's statistics count none of this, and still the sweep must not rest.
        eventually(lambda: transform.step() and events.totals(db) == AFTER)
        with pytest.raises(Invalid, match='replica takes no triggers; use "capture: poll"'):
            db.run_once(events.hourly("triggers", id="other", source={"url": url}))
        check_that_seal_names_a_writer_on_the_primary(db, spare_db, url)


def check_that_seal_names_a_writer_on_the_primary(db, primary, url):
    impatient = {"statement_timeout": "700ms"}
    transform = db.transform(events.hourly("poll", source={"url": url}, settings=impatient))
    writer = primary.connect(autocommit=False)
    events.add(writer, ("08:10", "a", 8))
    events.add(primary, ("12:00", "a", 16))
    await_sum(db.connect(url), 21)
    with pytest.raises(TransformdError, match=r"transaction \d+ on the primary"):
        operations.seal(transform, instant("09:00"))
    writer.commit()
    operations.seal(transform, instant("09:00"))
    assert events.totals(db)["08h", "a"] == 9


def test_a_logical_subscriber_follows_replicated_changes(db, spare_db):
    fill(db)
    db.run("CREATE PUBLICATION everything FOR TABLE ev")
    spare_db.run(events.TABLE)
    transforms = [spare_db.transform(events.hourly(c, id=c)) for c in ("poll", "triggers")]
    for transform in transforms:
        operations.run_once(transform)

    def check(totals):
        await_sum(spare_db.connection, sum(totals.values()))
        for transform in transforms:
            operations.run_once(transform)
            assert events.totals(spare_db, transform.id) == totals

    spare_db.as_admin(
        f"CREATE SUBSCRIPTION feed CONNECTION '{db.admin_url}' PUBLICATION everything"
    )
    try:
        check(BEFORE)
        db.run(CHANGES)
        check(AFTER)
        db.run("TRUNCATE ev; INSERT INTO ev (ts, k, v) VALUES ('2025-01-01 07:00', 'c', 8)")
        check({("07h", "c"): 8})
    finally:
        spare_db.as_admin("DROP SUBSCRIPTION feed")


def test_a_live_view_is_exact_on_a_replica(spare_db):
    fill(spare_db)
    spare_db.run_once(events.hourly("triggers", dest={"live_view": "live"}))
    primary, replica = spare_db.server, PrivatePostgres()
    options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
    primary.run("pg_basebackup", "--dbname", primary.url(), "--pgdata", replica.data, *options)
    with replica:
        spare_db.run(CHANGES)
        there = spare_db.connect(spare_db.url.replace(f":{primary.port}/", f":{replica.port}/"))
        await_sum(there, 5)
        shown = there.execute("SELECT to_char(hour, 'HH24\"h\"'), k, total FROM live")
        assert {(hour, k): total for hour, k, total in shown} == AFTER
