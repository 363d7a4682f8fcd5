"""Migrations of an enum, whose type a destination may have."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import selects
from tests.support.daemon import eventually
from tests.support.rollups import health, instant, is_exact, stored
from tests.support.schedules import waiting_backends
from transformd.engine.commands import operations
from transformd.errors import Invalid

QUERY = """
    SELECT ts::date AS day, state, seen, count(*), last(next, ts), max(next)::text AS furthest,
           array_agg(next ORDER BY ts) AS path, max(note) AS note
    FROM orders GROUP BY 1, 2, 3
"""
PLAIN = QUERY.replace("last(next, ts)", "(array_agg(next ORDER BY ts DESC))[1] AS last")
PIVOT = {
    "group_by": {
        "day": {"date_histogram": {"field": "ts", "calendar_interval": "1d"}},
        "state": {"terms": {"field": "state"}},
    }
}
RENAMES = {
    "one": "ALTER TYPE state RENAME VALUE 'paid' TO 'it''s {paid}'",
    "a swap": """ALTER TYPE state RENAME VALUE 'paid' TO 'x'; ALTER TYPE state RENAME VALUE 'new' TO 'paid';
                 ALTER TYPE state RENAME VALUE 'x' TO 'new'""",
    "the type too": "ALTER TYPE state RENAME VALUE 'paid' TO 'x'; ALTER TYPE state RENAME TO stage",
}
# PostgreSQL can't drop a value, so migration tools make a new type.
REMOVE_VOID = """
    UPDATE orders SET state = 'new' WHERE state = 'void';
    ALTER TYPE state RENAME TO former;
    CREATE TYPE state AS ENUM ('new', 'paid');
    ALTER TABLE orders ALTER state TYPE state USING state::text::state,
        ALTER next TYPE state USING next::text::state, ALTER seen TYPE state[] USING seen::text::state[]
"""


@pytest.fixture
def orders(db):
    db.run("""
        CREATE TYPE state AS ENUM ('new', 'paid', 'void');
        CREATE TABLE orders (ts timestamptz, state state, next state, seen state[], note text);
        CREATE INDEX ON orders (ts);
        INSERT INTO orders
        SELECT '2025-01-01 00:00Z'::timestamptz + n * interval '5 hours', s[1 + n % 2], s[1 + n / 2 % 2],
               s[1 : n % 3], 'paid'
        FROM generate_series(0, 40) n, enum_range(NULL::state) s;
        INSERT INTO orders VALUES ('2025-01-08 01:01Z', 'void')
    """)
    return db


def start(db, capture, **more):
    config = selects.config(QUERY, sync={"capture": capture}, **more)
    db.run_once(config)
    operations.seal(stored(db), instant("2025-01-05"))
    return config


@pytest.mark.parametrize("rename", RENAMES)
def test_sealed_history_follows_a_renamed_value(orders, capture, rename):
    config = start(orders, capture)
    orders.run("DELETE FROM orders WHERE ts = '2025-01-07 06:00Z'")
    orders.run(RENAMES[rename])
    orders.run_once(config)
    selects.assert_equal(orders, PLAIN)
    orders.run("TRUNCATE rollup")  # so that it shows what the cells hold
    orders.run_once(config)
    selects.assert_equal(orders, PLAIN)
    assert health(orders) == "green"


def test_a_rename_during_a_checkpoint(orders):
    """Today gets a cell under the new label, beside the one under the old."""
    query = "SELECT ts::date, state, count(*) FROM orders GROUP BY 1, 2"
    config = selects.config(query, sync={"capture": "triggers", "time": {"delay": "0s"}})
    transform, holder = orders.transform(config), orders.connect(autocommit=False)
    orders.run("INSERT INTO orders VALUES (now(), 'paid')")
    transform.catch_up()
    orders.run("INSERT INTO orders VALUES (now(), 'paid')")
    cells = transform.with_compiled(lambda compiled: compiled.tables.root.qualified)
    holder.execute(f"LOCK {cells} IN SHARE MODE")
    with ThreadPoolExecutor() as pool:
        step = pool.submit(transform.step)
        eventually(lambda: waiting_backends(orders))
        orders.run("ALTER TYPE state RENAME VALUE 'paid' TO 'settled'")
        holder.commit()
        step.result()
    transform.catch_up()
    selects.assert_equal(orders, query)


def test_a_replaced_type_is_let_go(orders, capture):
    config = start(orders, capture, dest={"live_view": "now"})
    orders.run(REMOVE_VOID)
    orders.run_once(config)
    orders.run("DROP TYPE former")
    for table in ("rollup", "now"):
        selects.assert_equal(orders, PLAIN, table)
    assert health(orders) == "green"


@pytest.mark.parametrize("gives_up", [False, True])
def test_a_removed_value_that_is_sealed(orders, gives_up):
    orders.run("INSERT INTO orders VALUES ('2025-01-02 01:01Z', 'void')")
    config = start(orders, "triggers")
    orders.run(REMOVE_VOID)
    with pytest.raises(Invalid, match="ALTER TYPE state ADD VALUE 'void'"):
        orders.run_once(config)
    if gives_up:
        operations.reset(stored(orders), force=True)
    else:
        orders.run("ALTER TYPE state ADD VALUE 'void'")
    orders.run_once(config)
    orders.run("DROP TYPE former")
    assert orders.value("SELECT count(*) FROM rollup WHERE state::text = 'void'") == 1 - gives_up
    assert is_exact(orders)


def test_the_latest_rows_follow_too(orders):
    config = selects.config(None) | {"latest": {"unique_key": ["note"], "sort": "ts"}}
    config["source"]["table"] = "orders"
    del config["select"]
    orders.run_once(config)
    orders.run(REMOVE_VOID)
    orders.run_once(config)
    orders.run("DROP TYPE former")
    assert is_exact(orders)


@pytest.mark.parametrize("kind", ["state[]", "stage", "stage[]", "stages"])
def test_a_pivot_sees_a_rename_inside_an_array_or_a_domain(db, kind):
    db.run(f"""
        CREATE TYPE state AS ENUM ('new'); CREATE DOMAIN stage AS state; CREATE DOMAIN stages AS state[];
        CREATE TABLE orders (ts timestamptz, state {kind});
        INSERT INTO orders VALUES ('2025-01-01', '{"new" if kind == "stage" else "{new}"}')
    """)
    source = {"table": "orders", "retention": "forever"}
    config = {"source": source, "sync": {"capture": "triggers"}, "pivot": PIVOT}
    db.run_once(config)
    db.run("ALTER TYPE state RENAME VALUE 'new' TO 'open'")
    db.run_once(config)
    assert db.run("SELECT state FROM rollup") == [("open",)]


def test_a_pivot_does_not_hold_on_to_the_type(orders, capture):
    source = {"table": "orders", "retention": "forever"}
    config = {
        "source": source,
        "sync": {"capture": capture, "time": {"field": "ts"}},
        "pivot": PIVOT,
    }
    orders.run_once(config)
    orders.run(f"{REMOVE_VOID}; DROP TYPE former")
    orders.run_once(config)
    assert is_exact(orders)
