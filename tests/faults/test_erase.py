"""`erase` removes a group from everything that transformd keeps."""

import pytest

from tests.support import events
from tests.support.clock import set_clock
from tests.support.events import add, hourly, totals
from tests.support.rollups import child, instant, is_exact, started, stored
from transformd.engine.commands import operations
from transformd.errors import Invalid

SECRET = "secret"
ROWS = [("10:05", SECRET, 1), ("10:10", "b", 2), ("11:05", SECRET, 4), ("11:10", "b", 8)]
OTHERS = {("10h", "b"): 2, ("11h", "b"): 8}


def holders(db):
    """The tables, other than the source, that have the key as text or as an id."""
    tables = db.run("""
        SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
        WHERE schemaname IN ('public', 'transformd') AND tablename <> 'ev'
    """)
    pattern = f"{SECRET}|{SECRET.encode().hex()}"
    return [t for (t,) in tables if db.run(f"SELECT 1 FROM {t} r WHERE r::text ~ %s", [pattern])]


def erase(db, transform_id="rollup", **keys):
    return operations.erase(stored(db, transform_id), keys or {"k": SECRET})


def test_group_goes_from_sealed_rows_state_log_and_chain(db, capture):
    config = started(db, hourly(capture), *ROWS)
    db.run_once(child())
    operations.seal(stored(db), instant("11:00"))
    add(db, ("11:20", SECRET, 16), ("11:25", SECRET, 32))
    db.run_once(config)  # leaves a note for the child
    db.run("UPDATE ev SET k = 'b' WHERE v = 32")
    db.run("DELETE FROM ev WHERE k = %s", [SECRET])
    assert "transformd.parent_changes" in holders(db)

    top, below = erase(db)

    assert holders(db) == []
    assert (top.rows, top.cells, top.source_rows, bool(top.pending)) == (2, 2, 0, False)
    assert top.log_entries == (4 if capture == "triggers" else 0)
    assert (below.id, below.rows) == ("daily", 1)
    db.run_once(config)
    db.run_once(child())
    assert totals(db) == {("10h", "b"): 2, ("11h", "b"): 40}
    assert totals(db, "daily") == {("00h", "b"): 42}


def test_rows_left_in_the_source_bring_back_only_unsealed_buckets(db, capture):
    config = started(db, hourly(capture), *ROWS)
    db.run_once(child())
    operations.seal(stored(db), instant("11:00"))
    erased = erase(db)
    assert totals(db) == OTHERS
    assert (erased.source_rows, erased.pending.parts) == (
        1,
        ((instant("11:00"), instant("12:00")),),
    )
    db.transform(config).catch_up()
    db.run_once(child())
    assert totals(db) == OTHERS | {("11h", SECRET): 4}
    assert totals(db, "daily") == {("00h", "b"): 10, ("00h", SECRET): 4}


def test_children_without_the_key_stop_counting_it_even_where_sealed(db, capture):
    config = started(db, hourly(capture), *ROWS)
    chain = [child(keys=()), child("daily", name="monthly", keys=(), interval="1M")]
    for link in chain:
        db.run_once(link)
    operations.seal(stored(db, "monthly"), instant("2025-02-01"))
    db.run("DELETE FROM ev WHERE k = %s", [SECRET])
    assert [erased.rows_recounted for erased in erase(db)] == [0, 1, 1]
    for link in [config, *chain]:
        db.run_once(link)
    assert db.run("SELECT total FROM daily UNION ALL SELECT total FROM monthly") == [(10,), (10,)]


def test_buckets_that_the_parent_has_dropped(db):
    set_clock(db, "13:00")
    policy = {"time": {"field": "hour", "max_age": "2d"}}
    config = started(db, hourly("triggers", retention_policy=policy), *ROWS)
    chain = [child(), child(name="overall", keys=())]
    for moment in ("13:00", "2025-01-10", "2025-01-10"):
        set_clock(db, moment)
        for link in [config, *chain]:
            db.run_once(link)
    _, with_key, without_key = erase(db)
    assert holders(db) == []
    assert (with_key.rows, with_key.still_counted_before) == (1, None)
    assert without_key.still_counted_before > instant("2025-01-02")
    assert db.run("SELECT total FROM overall") == [(15,)]


def test_other_items_of_a_logged_array_stay_exact(db):
    db.run(events.TABLE + "; ALTER TABLE ev ADD tags text[]")
    config = hourly("triggers", pivot={"group_by": {"k": {"terms": {"field": "tags"}}}})
    db.run("INSERT INTO ev (ts, v, tags) VALUES ('2025-01-01 10:05', 1, '{secret,b}')")
    db.run("INSERT INTO ev (ts, v, tags) VALUES ('2025-01-01 10:10', 2, '{b}')")
    db.run_once(config)
    db.run("DELETE FROM ev WHERE v = 1")
    erase(db)
    assert holders(db) == []
    db.run_once(config)
    assert totals(db) == {("10h", "b"): 2}


def test_keys_noted_for_an_open_writer_go(db):
    config = started(db, hourly("triggers"), *ROWS)
    db.run("ALTER TABLE ev ADD seen timestamptz DEFAULT now(); CREATE INDEX ON ev (seen)")
    config = events.merged(config, {"sync": {"time": {"field": "seen"}}})
    db.run_once(config)
    writer = db.connect(autocommit=False)
    add(writer, ("12:05", "b", 16))
    add(db, ("12:10", SECRET, 32))
    db.run_once(config)
    db.run("DELETE FROM ev WHERE k = %s", [SECRET])
    assert "transformd.progress" in holders(db)
    erase(db)
    assert holders(db) == []
    writer.commit()
    db.run_once(config)
    assert totals(db) == OTHERS | {("12h", "b"): 16}


def test_one_bucket_of_a_group_and_a_null_key_in_another_database(db, other_db, monkeypatch):
    monkeypatch.setenv("DEST", other_db.url)
    config = started(db, hourly("triggers", dest={"url": "${DEST}"}), *ROWS, ("10:15", None, 16))
    db.run("DELETE FROM ev WHERE v IN (1, 16)")
    assert erase(db, k=SECRET, hour="2025-01-01T10:00:00Z").rows == 1
    assert erase(db, k=None).rows == 1
    db.run_once(config)
    assert totals(other_db) == OTHERS | {("11h", SECRET): 4}
    assert is_exact(db)


def test_json_key_and_a_child_that_has_it_inside_its_rows(db):
    db.run(events.TABLE + "; ALTER TABLE ev ALTER k TYPE jsonb USING to_jsonb(k)")
    add(db, *((time, f'{{"user": "{key}"}}', v) for time, key, v in ROWS))
    users = {"terms": {"field": "k.user"}}
    db.run_once(hourly("triggers", pivot={"group_by": {"k": users}}))
    db.run_once(child(keys=(), pivot={"aggregations": {"users": users}}))
    db.run("DELETE FROM ev WHERE v IN (1, 4)")
    erase(db)
    assert holders(db) == []
    assert db.run("SELECT doc_count, users FROM daily") == [(2, {"b": 2})]


def test_latest(db, capture):
    config = hourly(capture, pivot=None, latest={"unique_key": ["k"], "sort": "ts"})
    started(db, config, *ROWS)
    db.run("DELETE FROM ev WHERE k = %s", [SECRET])
    assert erase(db).rows == 1
    assert holders(db) == []
    db.run_once(config)
    assert db.run("SELECT k, v FROM rollup") == [("b", 8)]


def test_bad_keys_are_refused_and_nothing_goes(db):
    started(db, hourly("poll"), *ROWS)
    with pytest.raises(Invalid, match='did you mean "hour"'):
        erase(db, hours="10")
    with pytest.raises(Invalid, match='"hour" is timestamptz'):
        erase(db, hour="ten")
    with pytest.raises(Invalid, match="one or more of its keys"):
        operations.erase(stored(db), {})
    assert erase(db, k="'; DELETE FROM rollup; --").rows == 0
    assert len(totals(db)) == 4
