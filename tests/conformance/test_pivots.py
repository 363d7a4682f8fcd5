"""Each recorded pivot, built at once and reached through changes."""

from datetime import UTC, datetime
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address

import pytest

from tests.support import conformance
from transformd.engine.commands.verify import verify

CASES = conformance.cases("pivot")
# How the working copy goes wrong at first, apart from the rows that it lacks.
SPOILED = {
    "orders": """ts = ts - interval '37 hours', status = 'lost', price = price * 1000 + 0.1,
        qty = qty + 50, paid = NOT paid, tags = tags || '{stray}', scores = '{99}', customer = NULL,
        client_ip = '10.9.9.9', location = '(4.9,52.4)', attrs = '{"color": "mauve"}',
        items = '[{"sku": "SKU-01", "price": 999, "qty": 9}]'""",
    "flights": """ts = ts - interval '37 hours', origin = 'XXX', carrier = 'UA', tailnum = NULL,
        dep_delay = 5000, arr_delay = -500, air_time = NULL, distance = distance + 3000""",
}
SHARE = {"orders": 10, "flights": 200}


def named(case):
    return case["name"]


def config(case, table, capture=None):
    source = {"table": table, "retention": "forever"}
    sync = {"sync": {"capture": capture, "time": {"field": "ts", "delay": "0s"}}} if capture else {}
    return {
        "id": f"{case['name']}_{capture or 'batch'}",
        "source": source | ({"query": case["query"]} if "query" in case else {}),
        "pivot": case["pivot"],
        **sync,
    }


def plain(value):
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if isinstance(value, Decimal):
        return float(value)
    return str(value) if isinstance(value, IPv4Address | IPv6Address) else value


def check(db, case, table):
    def by_key(rows):
        keys = [[row[name] for name in case["pivot"]["group_by"]] for row in rows]
        found = {
            repr([float(part) + 0.0 if type(part) in (int, float) else part for part in key]): row
            for key, row in zip(keys, rows, strict=True)
        }
        assert len(found) == len(rows)
        return found

    rows = [{k: plain(v) for k, v in row.items()} for row in db.dicts(f"SELECT * FROM {table}")]
    assert conformance.differences(by_key(rows), by_key(case["rows"])) == []


@pytest.mark.parametrize("case", CASES, ids=named)
def test_pivot_built_at_once(recorded, case):
    batch = config(case, case["table"])
    recorded.run_once(batch)
    check(recorded, case, batch["id"])


@pytest.fixture(scope="module")
def changed(recorded):
    """Gives the transforms of one table, after they have followed a copy of it to its true rows."""
    done = {}

    def follow(table, capture):
        if (table, capture) not in done:
            done[table, capture] = None
            done[table, capture] = followed(recorded, table, capture)
        return done[table, capture]

    return follow


def followed(db, table, capture):
    copy, part = f"{table}_{capture}", f"id % {SHARE[table]}"
    newest = f"ts > (SELECT max(ts) - interval '20 days' FROM {table})"
    db.run(f"""
        CREATE TABLE {copy} (LIKE {table} INCLUDING ALL);
        INSERT INTO {copy} SELECT * FROM {table} WHERE {part} <> 0 AND NOT {newest};
        UPDATE {copy} SET id = -id WHERE {part} = 1;
        INSERT INTO {copy} SELECT * FROM {table} WHERE {part} = 1 AND NOT {newest};
        UPDATE {copy} SET {SPOILED[table]} WHERE {part} = 2 OR id % {2 * SHARE[table]} = -1;
        ANALYZE {copy}
    """)
    transforms = {
        case["name"]: db.transform(config(case, copy, capture))
        for case in CASES
        if case["table"] == table
    }
    columns = ", ".join(db.dicts(f"SELECT * FROM {table} LIMIT 1")[0])
    for change in (
        "SELECT",
        f"""INSERT INTO {copy} SELECT * FROM {table} WHERE {part} = 0 OR {newest};
            DELETE FROM {copy} WHERE id < 0 AND id % 3 = 0""",
        f"""DELETE FROM {copy} WHERE id < 0;
            UPDATE {copy} SET ({columns}) = (SELECT * FROM {table} WHERE id = {copy}.id)
            WHERE {part} = 2""",
    ):
        db.run(change)
        for transform in transforms.values():
            transform.catch_up(sweep=capture == "poll")
    return transforms


@pytest.mark.timeout(600)
@pytest.mark.parametrize("case", CASES, ids=named)
@pytest.mark.parametrize("mode", ["triggers", pytest.param("poll", marks=pytest.mark.wide)])
def test_pivot_reached_through_late_rows_updates_and_deletes(recorded, changed, case, mode):
    transform = changed(case["table"], mode)[case["name"]]
    check(recorded, case, f"{case['name']}_{mode}")
    assert verify(transform).differing == []
