"""One capture for a table, whoever reads it."""

import pytest

from tests.support import events
from tests.support.captures import (
    TABLE,
    copy_of,
    entries,
    is_right,
    leftovers,
    merges,
    part,
    running,
    summing,
)
from tests.support.commands import invoke
from tests.support.daemon import eventually
from tests.support.database import config_of
from tests.support.events import add, totals
from tests.support.schedules import limit_log, open_writer
from transformd.engine.commands import operations
from transformd.engine.transform import Transform
from transformd.errors import Invalid
from transformd.store.connections import Databases

LATE = ("10:10", "a", 2)
UNTIMED = {"sync": {"time": None}}
OUR_BACKENDS = """
    SELECT count(*) FROM pg_stat_activity WHERE application_name = 'transformd' AND datname = current_database()
"""
PARTITIONED = """
    CREATE TABLE ev (id serial, ts timestamptz, k text, v int, w int DEFAULT 0) PARTITION BY LIST (k);
    CREATE TABLE ev_a PARTITION OF ev FOR VALUES IN ('a');
    CREATE TABLE ev_rest PARTITION OF ev DEFAULT;
    CREATE INDEX ON ev (ts)
"""


def test_all_transforms_share_three_triggers_and_each_entry(db, other_db):
    remote = summing("remote", "w", dest={"url": other_db.url})
    transforms = running(db, summing("one"), summing("two", "w"), remote)
    assert db.value("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'ev'::regclass") == 3
    db.run("UPDATE ev SET v = 5, w = 7 WHERE k = 'a'")
    for transform in transforms:
        assert len(entries(db)) == 1
        assert merges(transform)
    assert entries(db) == []
    assert (
        is_right(db, "one") and is_right(db, "two", "w") and is_right(db, "remote", "w", other_db)
    )


def test_adding_changing_and_deleting_lock_nothing_and_rebuild_no_other(db):
    (first,) = running(db, summing("first"))
    writer = open_writer(db, LATE)
    writer.execute("UPDATE ev SET w = 3 WHERE k = 'z'")
    for config in (
        summing("second", "w"),
        summing("second", "id"),
        summing("third", "w", **UNTIMED),
    ):
        db.transform(events.merged(config, {"frequency": "100ms"})).step()
        add(db, LATE)
        assert merges(first)
    operations.delete(db.databases, "second")
    writer.commit()
    assert merges(first)
    Transform.open(db.databases, "third").catch_up()
    assert is_right(db, "first") and is_right(db, "third", "w")


def test_another_time_column_changes_the_triggers_and_rebuilds_no_other(db):
    (first,) = running(db, summing("first"), table=PARTITIONED)
    db.run("ALTER TABLE ev ADD at timestamp DEFAULT '2025-01-01'")
    add(db, LATE)
    running(db, summing("second", sync={"time": {"field": "at"}}), table=None)
    add(db, LATE)
    assert merges(first) and is_right(db, "first")
    operations.delete(db.databases, "second")
    db.run("ALTER TABLE ev DROP at")
    add(db, LATE)
    assert merges(first) and is_right(db, "first")


def test_what_disabled_triggers_missed_shows_though_another_has_since_replaced_them(db):
    (first,) = running(db, summing("first"))
    db.run("ALTER TABLE ev DISABLE TRIGGER USER")
    add(db, LATE)
    running(
        db, summing("second", sync={"time": {"field": "id", "format": "epoch_second"}}), table=None
    )
    first.catch_up()
    assert is_right(db, "first")


@pytest.mark.parametrize(
    "change",
    ["DROP w", "RENAME w TO x", "ALTER w TYPE text", "ALTER w TYPE amount", "ALTER k TYPE varchar"],
)
@pytest.mark.wide(after=2)
def test_columns_in_use_can_be_changed_and_other_transforms_settle(db, change):
    first, _ = running(db, summing("first"), summing("second", "w"))
    add(db, LATE)  # so that this session has compiled the triggers
    db.run(f"CREATE DOMAIN amount AS int; ALTER TABLE ev {change}")
    add(db, LATE)
    first.catch_up()
    add(db, LATE)
    db.run("UPDATE ev SET v = v + 1")
    assert merges(first) and is_right(db, "first")


def test_a_stopped_transform_keeps_its_place_up_to_the_limit_and_no_further(db, monkeypatch):
    limit_log(monkeypatch, 20)
    busy, idle = running(db, summing("busy"), summing("idle", "w"))
    for rounds, is_kept in ((3, True), (8, False)):
        for _ in range(rounds):
            add(db, *[LATE] * 5)
            assert merges(busy)
            assert len(entries(db)) <= 20
        assert len(entries(db)) == (15 if is_kept else 0)
        assert merges(idle) == is_kept
        assert is_right(db, "busy") and is_right(db, "idle", "w")


def test_entries_that_wait_for_another_are_not_read_again(db):
    busy, _ = running(db, summing("busy"), summing("idle"))
    db.run(
        "INSERT INTO ev (ts, k, v) SELECT '2025-01-01 10:10', 'a', 1 FROM generate_series(1, 2000)"
    )
    busy.catch_up()

    def fetched():
        db.databases.default.pool.close()  # a backend reports as it ends
        eventually(lambda: not db.value(OUR_BACKENDS))
        counts = (
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_all_tables WHERE relid = %s::regclass"
        )
        return db.value(counts, [part(db, "log")])

    before = fetched()
    add(db, LATE)
    assert merges(busy)
    assert 0 < fetched() - before < 20


def test_the_last_delete_leaves_nothing_in_the_source(db, other_db):
    running(db, *(summing(name, dest={"url": other_db.url}) for name in ("one", "two")))
    add(db, LATE)
    assert operations.delete(db.databases, "one") == []
    assert len(entries(db)) == 1
    assert operations.delete(db.databases, "two") == []
    assert leftovers(db) == []


def test_a_staging_copy_and_production_leave_each_other_alone(db, other_db):
    db.run(TABLE)
    add(db, ("10:05", "a", 1), ("12:00", "z", 0))
    config = summing("rollup", source={"url": db.url})
    other_db.run_once(config)
    with Databases(copy_of(other_db, "staging")) as databases:
        production = other_db.transform(config)

        staging = Transform(databases, config_of(config))
        staging.catch_up()
        for _ in range(3):
            add(db, LATE)
            assert merges(staging) and merges(production)
        assert "a copy of it" in operations.delete(databases, "rollup")[0]
    add(db, LATE)
    assert merges(production) and is_right(db, "rollup", dest=other_db)


class TestErase:
    @pytest.fixture
    def transforms(self, db):
        by_note = {"group_by": {"k": None, "note": {"terms": {"field": "note"}}}}
        transforms = running(db, summing("erased"), summing("other", "w", pivot=by_note))
        db.run(
            "INSERT INTO ev (ts, k, v, w, note) VALUES ('2025-01-01 10:10', 'secret', -7777, 5, 'n')"
        )
        db.run("UPDATE ev SET k = 'a', v = 2 WHERE k = 'secret'")
        return transforms

    def test_it_leaves_others_just_what_they_use_and_names_them(self, db, transforms):
        erased, other = transforms
        said = invoke("erase", "erased", "--key", "k=secret", "-d", db.url).ok()
        assert "for other;" in said.err
        assert not [text for text in entries(db) if "secret" in text or "-7777" in text]
        assert merges(other) and merges(erased)
        assert db.run("SELECT total, doc_count FROM other WHERE note = 'n'") == [(5, 1)]
        assert totals(db, "erased") == {("10h", "a"): 3, ("12h", "z"): 0}
        assert entries(db) == []

    def test_it_names_nobody_who_has_read_them(self, db, transforms):
        erased, other = transforms
        other.catch_up()
        assert operations.erase(erased, {"k": "secret"}).still_logged_for == []
        assert len(entries(db)) == 1
        assert merges(erased) and is_right(db, "erased")

    def test_it_reaches_entries_that_it_has_read_and_others_keep(self, db):
        erased, other = running(db, summing("erased"), summing("other", "w"))
        add(db, ("10:10", "secret", 77))
        db.run("UPDATE ev SET w = 1 WHERE k = 'secret'; DELETE FROM ev WHERE k = 'secret'")
        erased.catch_up()
        assert operations.erase(erased, {"k": "secret"}).still_logged_for == ["other"]
        assert [("secret" in text, "-7777" in text) for text in entries(db)] == [(True, False)] * 3
        operations.erase(other, {"k": "secret"})
        assert entries(db) == []
        assert merges(other) and is_right(db, "other", "w")


def test_a_hypertable_is_refused_while_it_is_still_empty(timescale):
    timescale.run("CREATE TABLE ev (ts timestamptz NOT NULL, k text, v int)")
    timescale.run("SELECT create_hypertable('ev', by_range('ts'))")
    with pytest.raises(Invalid, match=r'hypertable.*use "capture: poll"'):
        timescale.run_once(summing("rollup"))
    assert leftovers(timescale) == []
