"""Random lookups under random changes to all their tables, against the SQL join."""

import itertools
import random

import pytest

from transformd.engine.commands.verify import verify

TIME = "timestamptz '2025-01-01Z' + {} * interval '7 hours'"
# For each table: its unique columns, and a random value for each column.
TABLES = {
    "lines": (["id"], {"id": 40, "order_id": 9, "product_id": 6, "gift_id": 6, "parent_id": 40, "qty": 9, "ts": 12}),
    "orders": (["id"], {"id": 8, "created_at": 12, "status": 3, "region": 2, "customer_id": 4}),
    "customers": (["region", "id"], {"region": 2, "id": 3, "tier": 3}),
    "products": (["id"], {"id": 5, "category": 3, "zone": 4}),
    "prices": (["product_id", "valid_from"], {"product_id": 5, "valid_from": 10, "amount": 50}),
}  # fmt: skip
TIMES = ("ts", "created_at", "valid_from")
ZONES = ("Asia/Tokyo", "America/Adak", "Pacific/Kiritimati", "Asia/Kathmandu")
TYPES = dict.fromkeys(TIMES, "timestamptz") | {"zone": "text"}
# For each lookup: its options, what it needs, and a field to group by.
LOOKUPS = {
    "orders": ({"on": {"order_id": "id"}}, None, "status"),
    "customer": (
        {"table": "customers", "on": {"orders.customer_id": "id", "orders.region": "region"}},
        "orders",
        "tier",
    ),
    "product": ({"table": "products", "on": {"product_id": "id"}}, None, "category"),
    "gift": ({"table": "products", "on": {"gift_id": "id"}}, None, "category"),
    "parent": ({"table": "lines", "on": {"parent_id": "id"}}, None, "qty"),
    "local": (
        {"table": "customers", "on": {"gift_id": "id"}, "constants": {"region": 1}},
        None,
        "tier",
    ),
    "house": ({"table": "products", "on": {}, "constants": {"id": 2}}, None, "category"),
    "price": ({"table": "prices", "on": {"product_id": "product_id"}}, None, "amount"),
}


def value(rng, table, column):
    if column not in TABLES[table][0] and rng.random() < 0.07:
        return "NULL"
    number = rng.randrange(TABLES[table][1][column])
    if column in TIMES:  # now and then one that is later than all before
        return TIME.format(number if rng.random() < 0.9 else next(rng.later))
    return f"'{ZONES[number]}'" if column == "zone" else str(number)


def insert(rng, table, count):
    rows = (", ".join(value(rng, table, c) for c in TABLES[table][1]) for _ in range(count))
    return f"INSERT INTO {table} VALUES ({'), ('.join(rows)}) ON CONFLICT DO NOTHING"


def change(rng, table):
    unique, columns = TABLES[table]
    column, kind = rng.choice(list(columns)), rng.random()
    some = f"{(tested := rng.choice(unique))} = {value(rng, table, tested)}"
    if kind < 0.02:
        return f"TRUNCATE {table}"
    if kind < 0.4:
        return insert(rng, table, rng.choice([1, 6]))
    if kind < 0.55:
        return f"DELETE FROM {table} WHERE {some}"
    update = f"UPDATE {table} SET {column} = {value(rng, table, column)} WHERE {some}"
    return f"DO $$ BEGIN {update}; EXCEPTION WHEN unique_violation THEN END $$"


def create(db, rng):
    for table, (unique, columns) in TABLES.items():
        typed = (f"{c} {TYPES.get(c, 'int')}" for c in columns)
        statement = f"CREATE TABLE {table} ({', '.join(typed)}, UNIQUE ({', '.join(unique)}))"
        if rng.random() < 0.3:
            statement += f" PARTITION BY LIST ({unique[0]})"
            statement += f"; CREATE TABLE {table}_1 PARTITION OF {table} FOR VALUES IN (1, 3)"
            statement += f"; CREATE TABLE {table}_2 PARTITION OF {table} DEFAULT"
        indexes = (f"; CREATE INDEX ON {table} ({c})" for c in columns if rng.random() < 0.8)
        db.run(
            f"{statement}{''.join(indexes)}; {insert(rng, table, 40 if table == 'lines' else 10)}"
        )


def choose_lookups(rng):
    lookups = {}
    for name, (options, needs, _) in LOOKUPS.items():
        if (needs is None or needs in lookups) and rng.random() < 0.65:
            lookups[name] = options | {"required": rng.random() < 0.25}
    time = "orders.created_at" if "orders" in lookups and rng.random() < 0.5 else "ts"
    if "price" in lookups:
        lookups["price"]["as_of"] = {"field": time, "from": "valid_from"}
    return lookups or {"orders": LOOKUPS["orders"][0]}, time


def joined(lookups):
    def ours(field):
        return field if "." in field else f"lines.{field}"

    text = "lines"
    for name, options in lookups.items():
        tests = [f"{ours(field)} = {name}.{column}" for field, column in options["on"].items()]
        tests += [f"{name}.{c} = {value}" for c, value in options.get("constants", {}).items()]
        if as_of := options.get("as_of"):
            tests.append(
                f"price.valid_from = (SELECT max(p.valid_from) FROM prices p WHERE "
                f"p.product_id = lines.product_id AND p.valid_from <= {ours(as_of['field'])})"
            )
        kind = "JOIN" if options.get("required") else "LEFT JOIN"
        text += f" {kind} {options.get('table', name)} {name} ON {' AND '.join(tests)}"
    return text, ours


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.wide) for seed in range(2, 8))]
)
def test_the_destination_equals_the_join(db, capture, seed, monkeypatch):
    rng = random.Random(f"{capture} {seed}")
    rng.later = itertools.count(12)
    if seed % 4 in (1, 2):
        monkeypatch.setattr("transformd.changes.reach.MOST_REACHED", rng.choice([3, 8]))
        monkeypatch.setattr("transformd.changes.triggers.design.MOST_IMAGES", 3)
    create(db, rng)
    lookups, time = choose_lookups(rng)
    fields = [f"{name}.{LOOKUPS[name][2]}" for name in lookups]
    key, other = rng.choice(fields), rng.choice(fields)
    product = " + ".join(f"coalesce({field}, 7) * {10**n}" for n, field in enumerate(fields))
    sync = {"time": {"field": time, "delay": "0s"}} if capture == "poll" or seed % 2 else {}
    day, zone = {"field": time, "calendar_interval": "1d"}, "'UTC'"
    if "product" in lookups and rng.random() < 0.4:
        day["time_zone"], zone = {"field": "product.zone"}, "coalesce(product.zone, 'UTC')"
    transform = db.transform(
        {
            "source": {"table": "lines", "retention": "forever", "lookups": lookups},
            "sync": {"capture": capture, **sync},
            "pivot": {
                "group_by": {
                    "day": {"date_histogram": day},
                    "k": {"terms": {"field": key}},
                },
                "aggregations": {
                    "total": {"sum": {"sql": f"lines.qty * ({product})"}},
                    "most": {"max": {"field": other}},
                    "kinds": {"cardinality": {"field": other}}
                    if seed % 3 == 2
                    else {"min": {"field": "qty"}},
                },
            },
        }
    )
    relation, ours = joined(lookups)
    kinds = f"count(DISTINCT {other})" if seed % 3 == 2 else "min(lines.qty)"
    wanted = f"""
        SELECT date_trunc('day', {ours(time)}, {zone}), {key}, count(*), coalesce(sum(lines.qty * ({product})), 0),
               max({other}), {kinds}
        FROM {relation} GROUP BY 1, 2 ORDER BY 1, 2"""
    changed, statements = ["lines"], ""
    for _ in range(8):
        # When polling, only a late change to the source itself needs the sweep.
        compiled = transform.compiled()
        transform.catch_up(sweep=capture == "poll" and "lines" in changed)
        # A statement that the server refuses is hidden by compiling anew, and building all again.
        assert transform.compiled() is compiled or "TRUNCATE" in statements
        assert db.run("SELECT * FROM rollup ORDER BY 1, 2") == db.run(wanted), (lookups, changed)
        changed = rng.choices(list(TABLES), k=rng.choice([1, 3, 10]))
        db.run(statements := "; ".join(change(rng, table) for table in changed))
    transform.catch_up(sweep=capture == "poll")
    assert verify(transform).differing == []
