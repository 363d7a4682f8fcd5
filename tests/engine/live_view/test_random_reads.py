"""The live view at random moments, against plain SQL in the same snapshot."""

import random
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from tests.support import events, shop
from tests.support.live import assert_foresees, live, rows
from transformd.engine.commands import operations
from transformd.search import search_table, search_transform

START = datetime(2025, 1, 1, tzinfo=UTC)
METRICS = {
    "most": {"max": {"field": "v"}},
    "mean": {"avg": {"field": "v"}},
    "kinds": {"cardinality": {"field": "v"}},
}
MERGING = {"pivot": {"aggregations": {"kinds": None}}}
SHAPES = {
    "by the sync field": MERGING,
    "with a metric that does not merge": {},
    "by another field": MERGING | {"sync": {"time": {"field": "updated_at"}}},
    "with no sync field or index": MERGING | {"sync": {"time": None}},
    "with no date bucket": {"pivot": {"group_by": {"hour": None}}},
}


def cases(names, *usual):
    """The others run with `--wide`."""
    return [pytest.param(name, marks=() if name in usual else pytest.mark.wide) for name in names]


class Writer:
    """It changes only rows of its own, so that writers never wait for each other."""

    def __init__(self, connection, number, clock, chance):
        self.connection, self.number, self.clock, self.random = connection, number, clock, chance

    def change(self, *, in_order=False):
        pick, run = self.random.choice, self.connection.execute
        self.clock[0] += timedelta(minutes=self.random.randrange(1, 15))
        late = START + (self.clock[0] - START) * self.random.random()
        row = {
            "ts": self.clock[0] if in_order else pick([self.clock[0]] * 3 + [late, late, None]),
            "k": pick(["a", "b", "it's é", None]),
            "v": pick([None, 0, self.random.randrange(100)]),
            "tags": pick([None, ["x"], ["x", "y", "x"]]),
            "w": self.number,
        }
        ids = [i for (i,) in run("SELECT id FROM ev WHERE w = %(w)s ORDER BY id", row)]
        action = self.random.random()
        if in_order or action < 0.55 or not ids:
            run(
                "INSERT INTO ev (ts, k, v, tags, w) VALUES (%(ts)s, %(k)s, %(v)s, %(tags)s, %(w)s)",
                row,
            )
        elif action < 0.8:
            name = pick(["ts", "k", "v", "tags"])
            run(
                f"UPDATE ev SET {name} = %s, updated_at = now() WHERE id = %s",
                [row[name], pick(ids)],
            )
        else:
            run("DELETE FROM ev WHERE id = %s", [pick(ids)])


def writers(db, seed):
    db.run(events.TABLE)
    db.run("ALTER TABLE ev ADD w int, ADD tags text[], ADD updated_at timestamptz DEFAULT now()")
    db.run("""ALTER TABLE ev ADD zone text GENERATED ALWAYS AS (
        CASE v % 3 WHEN 0 THEN 'Asia/Kathmandu' WHEN 1 THEN 'Pacific/Kiritimati' END) STORED""")
    chance, clock = random.Random(seed), [START]
    connections = (db.connection, db.connect(autocommit=False))
    return chance, *(Writer(each, n, clock, chance) for n, each in enumerate(connections))


def assert_exact(connection, config):
    keys = "date_trunc('hour', ts), k" if "hour" in config["pivot"]["group_by"] else "k"
    kinds = ", count(DISTINCT v)" * ("kinds" in config["pivot"]["aggregations"])
    plain = f"SELECT {keys}, count(*), coalesce(sum(v), 0), max(v), round(avg(v), 6){kinds} FROM ev GROUP BY {keys}"
    keys = keys.replace("date_trunc('hour', ts)", "hour")
    shown = f"SELECT {keys}, doc_count, total, most, round(mean::numeric, 6){', kinds' * bool(kinds)} FROM live"
    both = f"WITH plain AS ({plain}), shown AS ({shown})"
    odd = "(TABLE plain EXCEPT ALL TABLE shown) UNION ALL (TABLE shown EXCEPT ALL TABLE plain)"
    assert rows(connection, f"{both} {odd}") == []


@pytest.mark.parametrize("shape", cases(SHAPES, "by the sync field", "by another field"))
def test_with_triggers_it_equals_the_source_at_any_moment(db, shape):
    chance, quick, slow = writers(db, shape)
    db.run("DROP INDEX ev_ts_idx" if "index" in shape else "SELECT")
    config = events.merged(live(pivot={"aggregations": METRICS}), SHAPES[shape])
    transform, old_reader = db.transform(config), db.connect()
    quick.change()
    transform.compiled()  # nothing is built yet
    for number in range(16):
        for _ in range(chance.choice([0, 2, 5, 12])):
            chance.choice([quick, quick, slow]).change()
        assert_exact(slow.connection, config)  # with its own writes
        if chance.random() < 0.4 or number in (5, 9, 13):
            chance.choice([slow.connection.commit] * 3 + [slow.connection.rollback])()
        if number == 5:
            db.run("TRUNCATE ev")
        elif number == 9:  # a full log takes no entries, and sounds the alarm
            limit = db.value(
                "SELECT oid::regclass::text FROM pg_class WHERE relname ~ '^capture_.*_limit$'"
            )
            db.run(f"SELECT setval('{limit}', 0); UPDATE ev SET v = v + 1")
        elif number == 13:
            operations.refresh(transform)
        assert_exact(db.connection, config)
        if chance.random() < 0.5:
            old_reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1")
            transform.step()
            assert_exact(old_reader, config)
            old_reader.execute("COMMIT")
            assert_exact(db.connection, config)


@pytest.mark.parametrize(
    "shape",
    cases(["by the sync field", "by another field", "with no date bucket"], "by another field"),
)
def test_when_polling_it_adds_the_new_rows(db, shape):
    chance, writer, _ = writers(db, shape)
    config = events.merged(live("poll", pivot={"aggregations": METRICS}), SHAPES[shape])
    transform = db.transform(config)
    transform.compiled()
    for _ in range(8):
        for _ in range(chance.choice([0, 1, 5])):
            writer.change(in_order=True)
        assert_exact(db.connection, config)
        if chance.random() < 0.5:
            transform.catch_up()


SUM = {"aggs": {"s": {"sum": {"field": "v"}}, "m": {"min": {"field": "v"}}}}
SERIES = {
    "rise": {"counter": {"field": "v"}},
    "level": {"time_weighted_avg": {"field": "v", "method": "linear"}},
    "high": {
        "filter": {"range": {"v": {"gte": 30}}},
        "aggs": {"l": {"time_weighted_avg": {"field": "v"}}},
    },
}
KEPT = {"approximate": True, "keep_sketch": True}
SKETCHES = {
    "p": {"percentiles": {"sql": "v - 40", "percents": [10, 50], **KEPT}},
    "r": {"percentile_ranks": {"field": "v", "values": [0, 60], "approximate": True}},
    "kinds": {"cardinality": {"field": "v", **KEPT}},
}
TREES = {
    "inner levels": {
        "pivot": {
            "aggregations": {
                "top": {"terms": {"field": "tags", "size": 1}, **SUM},
                "big": {"filter": {"range": {"v": {"gte": 50}}}, **SUM},
                "p": {"percentiles": {"field": "v", "percents": [50]}},
                "last": {"top_metrics": {"metrics": {"field": "v"}, "sort": {"id": "desc"}}},
                "spread": {"extended_stats": {"field": "v"}},
            }
        }
    },
    "a shift and a selector": {
        "pivot": {
            "group_by": {"k": {"terms": {"field": "tags"}}},
            "aggregations": {
                "before": {"time_shift": {"field": "ts", "shift": "-90m"}, **SUM},
                "some": {
                    "bucket_selector": {"buckets_path": {"t": "total"}, "script": "params.t > 20"}
                },
            },
        }
    },
    "series and sketches": {"pivot": {"aggregations": SERIES | SKETCHES}},
    "a zone for each row": {
        "pivot": {
            "group_by": {"hour": {"date_histogram": {"time_zone": {"field": "zone"}}}},
            "aggregations": METRICS,
        }
    },
    "latest": {"pivot": None, "latest": {"unique_key": "k", "sort": "id"}},
    "select": {
        "pivot": None,
        "source": {"table": None, "time_zone": "Europe/Paris"},
        "select": "SELECT k, date_trunc('day', ts)::date AS day, round(avg(v), 2) AS mean, "
        "mode() WITHIN GROUP (ORDER BY v) AS usual FROM ev WHERE v < 90 GROUP BY 1, 2 HAVING count(*) > 1",
    },
}


@pytest.mark.parametrize(
    "tree", cases(TREES, "a shift and a selector", "series and sketches", "a zone for each row")
)
def test_it_shows_what_the_next_checkpoint_publishes(db, tree):
    chance, writer, _ = writers(db, tree)
    transform = db.transform(live(**TREES[tree]))
    transform.compiled()
    for number in range(7):
        for _ in range(chance.choice([2, 5, 15])):
            writer.change()
        if number == 4:
            db.run("ALTER TABLE ev DISABLE TRIGGER USER; DELETE FROM ev WHERE id % 3 = 0")
            db.run("ALTER TABLE ev ENABLE TRIGGER USER")
        assert_foresees(db, transform)


def by_time(interval):
    return {"hour": {"date_histogram": {"field": "ts", "fixed_interval": interval}}}


BY_KEY, TOTAL = {"k": {"terms": {"field": "k"}}}, {"s": SUM["aggs"]["s"]}
BEFORE, RISE = (
    {"before": {"time_shift": {"field": "ts", "shift": "-2h"}, **SUM}},
    {"rise": SERIES["rise"]},
)
# The first transform's aggregations, its child's pivot, its grandchild's, and a search of that child.
CHAINS = {
    "of sums": (
        SUM["aggs"],
        {"group_by": by_time("2h") | BY_KEY, "aggregations": "inherit"},
        {"group_by": BY_KEY, "aggregations": "inherit"},
        TOTAL,
    ),
    "of sketches and inner levels": (
        SUM["aggs"]
        | {
            "p": SKETCHES["p"],
            "tags": {
                "terms": {"field": "tags"},
                "aggs": {"n": {"cardinality": {"field": "v", "approximate": True}}},
            },
        },
        {"group_by": by_time("2h") | BY_KEY, "aggregations": "inherit"},
        {"group_by": BY_KEY, "aggregations": "inherit"},
        TOTAL | {"p": {"percentiles": {"sql": "v - 40", "approximate": True}}},
    ),
    "of series": (
        RISE,
        {"group_by": by_time("2h") | BY_KEY, "aggregations": "inherit"},
        {"group_by": by_time("4h"), "aggregations": RISE},
        {
            "k": {
                "terms": {"field": "k"},
                "aggs": {"t": by_time("4h")["hour"] | {"aggs": RISE}},
            }
        },
    ),
    "with a shift": (
        SUM["aggs"],
        {"group_by": by_time("2h"), "aggregations": TOTAL | BEFORE},
        {"group_by": by_time("4h"), "aggregations": "inherit"},
        TOTAL,
    ),
}


@pytest.mark.parametrize("name", cases(CHAINS, "of sums", "of series"))
def test_children_and_searches_have_what_their_ancestors_have_yet_to_apply(db, name):
    (chance, writer, _), (metrics, middle, last, aggs) = writers(db, name), CHAINS[name]
    chain = [
        db.transform(events.hourly("triggers", pivot={"aggregations": metrics})),
        db.transform({"id": "a", "source": {"transform": "rollup"}, "pivot": middle}),
        db.transform(
            {"id": "b", "source": {"transform": "a"}, "pivot": last, "dest": {"live_view": "live"}}
        ),
    ]
    for transform in chain:
        transform.compiled()
    for number in range(5):
        for ahead in chain[: number % 3], []:  # which leaves change records waiting
            for _ in range(chance.choice([1, 4, 12])):
                writer.change()
            for transform in ahead:
                transform.catch_up()
        if number == 3:
            db.run("ALTER TABLE ev DISABLE TRIGGER USER; DELETE FROM ev WHERE id % 3 = 0")
            db.run("ALTER TABLE ev ENABLE TRIGGER USER")
        if number in (2, 4):
            wanted = search_table(db.databases.default, "ev", {"aggs": aggs})["aggregations"]
            answer = search_transform(db.databases, "a", {"aggs": aggs})
            assert (answer["aggregations"], answer["rollup"]["current"]) == (wanted, True)
        assert_foresees(db, *chain)


JOINED = """
    SELECT date_trunc('day', created_at) AS day, category, count(*), sum(amount) AS revenue, max(amount) AS most
    FROM lines JOIN orders ON orders.id = order_id LEFT JOIN products ON products.id = product_id
    WHERE status = 'paid' GROUP BY 1, 2
"""
BY_ORDER_TIME = {"time": {"field": "orders.created_at", "delay": "0s"}}
JOINS = {
    "lookups": shop.daily(
        "triggers",
        sync=BY_ORDER_TIME,
        pivot={"aggregations": {"most": {"max": {"field": "amount"}}}},
    ),
    "select": {
        "select": JOINED,
        "source": {"retention": "forever", "time_zone": "UTC"},
        "sync": {"capture": "triggers"},
    },
}


@pytest.mark.parametrize("form", cases(JOINS, "lookups"))
def test_a_change_to_any_joined_table_shows_at_once(db, form):
    db.run(shop.TABLES)
    chance, transform = (
        random.Random(form),
        db.transform(JOINS[form] | {"dest": {"live_view": "live"}}),
    )
    changes = [
        "INSERT INTO orders VALUES ({new}, timestamptz '2025-01-01' + {new} * interval '5h', 'paid')",
        "INSERT INTO lines (order_id, product_id, amount) SELECT id, {n} % 4, {n} FROM orders WHERE id % 3 = {n} % 3",
        "UPDATE orders SET created_at = created_at + ({n} - 5) * interval '9h' WHERE id % 4 = {n} % 4",
        "UPDATE orders SET status = translate(status, 'pl', 'lp') WHERE id % 7 = {n}",
        "INSERT INTO products VALUES ({n} % 4, 'c{n}') ON CONFLICT (id) DO UPDATE SET category = 'c{n}'",
        "DELETE FROM products WHERE id = {n} % 4",
        "UPDATE lines SET amount = {n}, product_id = {n} % 3 WHERE id % 5 = {n} % 5",
        "DELETE FROM lines WHERE id % 10 = {n}",
    ]
    transform.compiled()
    for number in range(12):
        for new in range(3 + 6 * number, 9 + 6 * number):
            db.run(chance.choice(changes).format(new=new, n=chance.randrange(10)))
        db.run("TRUNCATE products" if number == 7 else "SELECT")
        assert rows(db.connection, "live") == rows(db.connection, JOINED)
        answer = search_transform(
            db.databases, "rollup", {"aggs": {"r": {"sum": {"field": "amount"}}}}
        )
        shown = db.value("SELECT coalesce(sum(revenue), 0) FROM live")
        assert (answer["aggregations"]["r"]["value"], answer["rollup"]["current"]) == (shown, True)
        if chance.random() < 0.6:
            transform.catch_up()
    for change in ("RENAME TO gone", "DROP category", "ALTER category TYPE varchar(9)"):
        with db.connection.transaction(force_rollback=True):
            db.run(f"ALTER TABLE products {change}")
            with pytest.raises(psycopg.Error, match="renamed, retyped or dropped"):
                db.run("TABLE live")


@pytest.mark.parametrize("field", ["ts", "updated_at"])
def test_a_row_that_passed_the_old_watermark_unlogged_shows_at_its_commit(db, field):
    _, _, slow = writers(db, field)
    transform = db.transform(live(sync={"time": {"field": field}}))
    transform.catch_up()
    for connection, key in ((slow.connection, "a"), (db.connection, "b")):
        connection.execute("INSERT INTO ev (ts, k, v) VALUES (now(), %s, 1)", [key])
    transform.step()
    assert rows(db.connection, "SELECT k FROM rollup") == [("b",)]
    assert rows(slow.connection, "SELECT k FROM live") == [("a",), ("b",)]
    slow.connection.commit()
    assert rows(db.connection, "SELECT k FROM live") == [("a",), ("b",)]
