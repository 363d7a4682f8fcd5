import pytest

from tests.support import events, rollups, schedules, shop
from tests.support.clock import set_clock
from tests.support.commands import invoke
from tests.support.daemon import write_configs
from transformd.engine.backfill import workers
from transformd.engine.checkpoint.run import Checkpoint
from transformd.engine.commands import operations
from transformd.search import search_transform

TRIGGERS = (
    "SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname ~ 'transformd.*insert' ORDER BY 1"
)
MOVE = "UPDATE products SET category = 'cake' WHERE id = 1"
MOVED = {(1, "cake"): 3, (2, "cake"): 4}


def started(db, config):
    db.run(shop.TABLES)
    transform = db.transform(config)
    transform.catch_up()
    assert shop.revenue(db) == shop.FIRST
    return transform


def test_changes_to_all_tables_merge_in_one_checkpoint(db):
    transform = started(db, shop.daily("triggers"))
    rebuilt = rollups.statistic(db, "buckets_rebuilt")
    db.run(f"""
        INSERT INTO lines (order_id, product_id, amount) VALUES (3, 3, 8);
        INSERT INTO orders VALUES (3, '2025-01-03Z', 'paid');
        UPDATE lines SET amount = 16 WHERE id = 1; {MOVE};
        UPDATE orders SET status = 'refunded' WHERE id = 2
    """)
    transform.step()
    assert shop.revenue(db) == {(1, "cake"): 18, (3, None): 8}
    db.run("INSERT INTO products VALUES (3, 'jam')")
    transform.step()
    assert shop.revenue(db) == {(1, "cake"): 18, (3, "jam"): 8}
    assert rollups.statistic(db, "buckets_rebuilt") == rebuilt


def test_a_change_to_no_used_column_is_not_even_logged(db):
    transform = started(db, shop.daily("triggers"))
    db.run("UPDATE products SET unused = 'x'")
    assert transform.step().runs == []


def test_a_change_that_reaches_many_rows_is_left_to_a_build(db, monkeypatch):
    monkeypatch.setattr("transformd.changes.reach.MOST_REACHED", 2)
    transform = started(db, shop.daily("triggers"))
    db.run(MOVE)
    assert "build" in [run.kind for run in transform.catch_up().runs]
    assert shop.revenue(db) == MOVED


def test_polling_finds_a_change_to_a_small_table_with_no_sweep(db):
    transform = started(db, shop.daily("poll"))
    db.run(f"{MOVE}; DELETE FROM products WHERE id = 2")
    runs = transform.step().runs
    assert [(run.kind, run.statistics.buckets_rebuilt) for run in runs] == [("checkpoint", 0)]
    assert shop.revenue(db) == {(1, "cake"): 1, (1, None): 2, (2, "cake"): 4}
    db.run("UPDATE orders SET status = 'refunded' WHERE id = 1")
    rollups.stored(db).catch_up()  # another process, which has no copy to compare
    assert shop.revenue(db) == {(2, "cake"): 4}


def test_polling_leaves_a_large_table_to_the_sweep_but_finds_late_rows(db, monkeypatch):
    monkeypatch.setattr("transformd.changes.polling.lookups.MOST_ROWS", 1)
    transform = started(db, shop.daily("poll", sync={"sweep": "100%"}))
    transform.step()
    db.run("INSERT INTO lines (order_id, product_id, amount) VALUES (2, 2, 8)")
    transform.catch_up()
    assert shop.revenue(db) == shop.FIRST | {(2, "cake"): 8}
    db.run(MOVE)
    transform.catch_up(sweep=True)
    assert shop.revenue(db) == MOVED | {(2, "cake"): 12}


def test_a_build_may_see_a_version_that_no_checkpoint_does(db, monkeypatch):
    transform = started(db, shop.daily("triggers"))
    operations.request_refresh(transform, rollups.between("2025-01-02", "2025-01-03"))
    schedules.once_after(monkeypatch, Checkpoint, "finish", lambda: db.run(MOVE))
    back = "UPDATE products SET category = 'tea' WHERE id = 1; UPDATE lines SET amount = 5 WHERE id = 3"
    schedules.once_after(monkeypatch, workers.Build, "run", lambda: db.run(back))
    transform.catch_up()
    assert shop.revenue(db) == shop.FIRST | {(2, "tea"): 5}


def test_sealed_history_outlives_a_purge_and_ignores_lookups(db):
    set_clock(db, "2025-01-03 10:00")
    transform = started(db, shop.daily("triggers", source={"retention": "5d"}))
    operations.seal(transform, rollups.instant("2025-01-02"))
    db.run(MOVE)
    transform.catch_up()
    assert rollups.statistic(db, "documents_too_late") == 0
    db.run("UPDATE orders SET created_at = '2025-01-01 12:00Z' WHERE id = 2")
    transform.catch_up()
    assert rollups.statistic(db, "documents_too_late") == 1
    db.run("UPDATE orders SET created_at = '2025-01-02 12:00Z' WHERE id = 2")
    transform.catch_up()
    wanted = {(1, "tea"): 1, (1, "cake"): 2, (2, "cake"): 4}
    assert shop.revenue(db) == wanted
    # The second day has aged, but nothing has run since to seal it.
    set_clock(db, "2025-01-09 10:00")
    db.run("DELETE FROM lines; DELETE FROM orders")
    transform.catch_up()
    assert (shop.revenue(db), rollups.health(db)) == (wanted, "green")


def test_a_refund_whose_lines_were_purged_before_any_checkpoint_is_not_green(db):
    set_clock(db, "2025-01-03 10:00")
    transform = started(db, shop.daily("triggers", source={"retention": "5d"}))
    db.run("UPDATE orders SET status = 'refunded' WHERE id = 1")
    set_clock(db, "2025-01-07 10:00")
    db.run("DELETE FROM lines WHERE order_id = 1; DELETE FROM orders WHERE id = 1")
    transform.catch_up()
    assert (shop.revenue(db), list(rollups.issues(db))) == (shop.FIRST, ["missed_check"])


def test_renames_and_new_lookups_keep_history(db):
    config = shop.daily("triggers")
    operations.seal(started(db, config), rollups.instant("2025-01-02"))
    db.run("""
        ALTER TABLE products RENAME category TO kind; ALTER TABLE products RENAME TO items;
        CREATE TABLE fees (product_id int PRIMARY KEY, fee int); INSERT INTO fees VALUES (1, 7)
    """)
    on = {"product_id": "id"}
    lookups = {
        "product": None,
        "item": {"table": "items", "on": on},
        "fees": {"on": {"item.id": "product_id"}},
    }
    pivot = {
        "group_by": {"category": {"terms": {"field": "item.kind"}}},
        "aggregations": {"fees": {"sum": {"field": "fees.fee"}}},
    }
    changed = events.merged(config, {"source": {"lookups": lookups}, "pivot": pivot})
    db.run_once(changed)
    assert (shop.revenue(db), rollups.health(db)) == (shop.FIRST, "green")
    assert db.run("SELECT fees FROM rollup ORDER BY day, category") == [(0,), (7,), (7,)]
    assert db.run(TRIGGERS) == [("fees",), ("items",), ("lines",), ("orders",)]
    db.run("CREATE TABLE spare (id int PRIMARY KEY)")
    db.run_once(events.merged(changed, {"source": {"lookups": {"spare": {"on": on}}}}))
    assert ("spare",) in db.run(TRIGGERS)
    db.run_once(changed)
    assert ("spare",) not in db.run(TRIGGERS)
    invoke("delete", "rollup", "--force", "--database", db.url).ok()
    assert db.run(TRIGGERS) == []


def test_a_child_and_searches_follow_into_another_database(db, other_db):
    time = {"time": {"field": "orders.created_at"}}
    dest = {"url": other_db.url}
    db.run(shop.TABLES)
    parent = db.transform(shop.daily("triggers", dest=dest, sync=time))
    by_category = {"category": {"terms": {"field": "product.category"}}}
    pivot = {"group_by": by_category, "aggregations": "inherit"}
    child = db.transform(
        {"id": "ever", "source": {"transform": "rollup"}, "dest": dest, "pivot": pivot}
    )
    for change in ("SELECT", MOVE):
        db.run(change)
        parent.catch_up(), child.catch_up()
    assert shop.revenue(other_db) == MOVED
    assert other_db.run("SELECT category, revenue FROM ever") == [("cake", 7)]
    db.run("INSERT INTO orders VALUES (3, now(), 'paid'); INSERT INTO lines VALUES (9, 3, 2, 8)")
    answer = search_transform(db.databases, "rollup", {"aggs": by_category})
    assert answer["aggregations"]["category"]["buckets"] == [{"key": "cake", "doc_count": 4}]


def test_latest_goes_by_looked_up_fields(db):
    db.run(shop.TABLES)
    latest = {"unique_key": "product.category", "sort": "orders.created_at"}
    transform = db.transform(shop.daily("triggers", pivot=None, latest=latest))
    for change, amount in (("SELECT", 4), ("UPDATE orders SET created_at = now() WHERE id = 1", 1)):
        db.run(change)
        transform.catch_up()
        assert db.value("""SELECT amount FROM rollup WHERE "product.category" = 'tea'""") == amount


def test_a_child_is_planned_with_no_advice_on_its_parents_lookups(db, tmp_path):
    db.run(f"{shop.TABLES}; DROP INDEX lines_order_id_idx, orders_created_at_idx")
    by_category = {"category": {"terms": {"field": "product.category"}}}
    child = {"source": {"transform": "rollup"}, "pivot": {"group_by": by_category}}
    write_configs(tmp_path, {"rollup": shop.daily("triggers"), "ever": child})
    of_parent, of_child = invoke("plan", tmp_path, "--database", db.url).ok().out.split("ever: new")
    assert "CREATE INDEX" in of_parent and "CREATE INDEX" not in of_child


def test_the_commands(db, tmp_path, capture):
    db.run(f"{shop.TABLES}; DROP INDEX lines_order_id_idx, orders_created_at_idx")
    write_configs(tmp_path, {"rollup": shop.daily(capture)})
    planned = " ".join(invoke("plan", tmp_path, "--database", db.url).ok().out.split())
    assert 'ON "public"."lines" ("order_id")' in planned
    assert 'ON "public"."orders" ("created_at")' in planned
    assert '"as_of"' in planned
    assert ('triggers on "public"."products"' in planned) == (capture == "triggers")
    assert "cake" in invoke("preview", tmp_path, "--database", db.url).ok().out
    invoke("plan", "--offline", tmp_path).ok()
    db.run_once(shop.daily(capture))
    db.run("DELETE FROM lines WHERE product_id = 2; DELETE FROM products WHERE id = 2")
    invoke("erase", "rollup", "--key", "category=cake", "--database", db.url).ok()
    for (log,) in db.run("SELECT tablename FROM pg_tables WHERE tablename ~ '^capture_.*_log$'"):
        assert db.value(f"SELECT count(*) FROM transformd.{log}") == 0
    assert shop.revenue(db) == {(1, "tea"): 1, (2, "tea"): 4}
    db.run_once(shop.daily(capture))
    for command in (["verify", "rollup"], ["status"]):
        invoke(*command, "--database", db.url).ok()
    assert shop.revenue(db) == {(1, "tea"): 1, (2, "tea"): 4}


@pytest.mark.parametrize("kind", ["timestamp", "date"])
def test_as_of_reads_a_wall_clock_in_the_sources_zone(db, kind):
    db.run(f"""{shop.TABLES};
        CREATE TABLE rates (since {kind} PRIMARY KEY, rate int);
        INSERT INTO rates VALUES ('2024-01-01', 1), ('2025-01-02 11:00', 10)""")
    rate = {"table": "rates", "on": {}, "as_of": {"field": "orders.created_at", "from": "since"}}
    source = {"time_zone": "Europe/Berlin", "lookups": {"rate": rate}}
    pivot = {"aggregations": {"revenue": {"sum": {"field": None, "sql": "amount * rate.rate"}}}}
    transform = db.transform(shop.daily("triggers", source=source, pivot=pivot))
    transform.catch_up()
    assert shop.revenue(db) == shop.FIRST | {(2, "tea"): 40}
    db.run("UPDATE rates SET since = '2025-01-01', rate = 100 WHERE rate = 10")
    transform.catch_up()
    assert shop.revenue(db) == {key: 100 * total for key, total in shop.FIRST.items()}


def test_keys_match_as_in_sql_whatever_their_types_and_collations(db):
    pairs = {
        "blind": ("text", "text COLLATE blind", "'a'"),
        "mail": ("text", "citext", "'a'"),
        "sorted": ('text COLLATE "C"', 'text COLLATE "POSIX"', "'a'"),
        "whole": ("numeric", "int", "1"),
    }
    db.as_admin("CREATE EXTENSION citext")
    db.run(f"""
        CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        CREATE TABLE ev ({", ".join(f"{name}_id {ours}" for name, (ours, _, _) in pairs.items())});
        INSERT INTO ev VALUES ('a', 'a', 'a', 1.0), ('A', 'A', 'A', 1.2), ('A', 'A', 'A', 1e30)
    """)
    for name, (_, theirs, key) in pairs.items():
        db.run(f"CREATE TABLE {name} (id {theirs} PRIMARY KEY); INSERT INTO {name} VALUES ({key})")
        db.run(f"CREATE INDEX ON ev ({name}_id)")
    lookups = {name: {"on": {f"{name}_id": "id"}} for name in pairs}
    found = {name: {"value_count": {"field": f"{name}.id"}} for name in pairs}
    pivot = {"group_by": {"n": {"terms": {"sql": "1 + 0"}}}, "aggregations": found}
    source, sync = {"table": "ev", "lookups": lookups}, {"capture": "triggers"}
    transform = db.transform({"source": source, "sync": sync, "pivot": pivot})
    transform.catch_up()
    assert db.run("SELECT blind, mail, sorted, whole FROM rollup") == [(3, 1, 1, 1)]
    db.run("; ".join(f"UPDATE {name} SET id = 'A'" for name in ("blind", "mail", "sorted")))
    db.run("UPDATE whole SET id = 2")
    assert [run.kind for run in transform.step().runs] == ["checkpoint"]
    assert db.run("SELECT blind, mail, sorted, whole FROM rollup") == [(3, 2, 2, 0)]


def test_as_of_goes_by_the_rows_that_have_its_constants(db, capture):
    db.run("""
        CREATE TABLE rates (currency text, since date, rate int, PRIMARY KEY (currency, since));
        INSERT INTO rates VALUES ('EUR', '2024-12-01', 2), ('USD', '2025-01-01', 100)
    """)
    as_of = {"field": "orders.created_at", "from": "since"}
    rate = {"table": "rates", "on": {}, "constants": {"currency": "EUR"}, "as_of": as_of}
    revenue = {"revenue": {"sum": {"field": None, "sql": "amount * rate.rate / 2"}}}
    changes = {"source": {"lookups": {"rate": rate}}, "pivot": {"aggregations": revenue}}
    transform = started(db, shop.daily(capture, **changes))
    db.run("UPDATE rates SET rate = rate * 3")
    transform.catch_up()
    assert shop.revenue(db) == {key: 3 * amount for key, amount in shop.FIRST.items()}
