import random

import pytest

from tests.support import rollups
from tests.support.clock import set_clock
from tests.support.events import merged
from transformd.engine.commands import operations
from transformd.errors import Invalid
from transformd.search import search_table, search_transform

# The first two start their days together, as do the next two.
ZONES = [
    *("Pacific/Kiritimati", "Pacific/Honolulu", "Pacific/Auckland", "Pacific/Pago_Pago"),
    *("Etc/GMT+12", "Asia/Kathmandu", "europe/berlin", "America/Havana", None),
]
UNITS = {"1h": "hour", "1d": "day", "1w": "week", "1M": "month", "1y": "year"}
TABLES = """
    CREATE TABLE customers (id int PRIMARY KEY, zone text);
    CREATE TABLE uses (id serial, at timestamptz, customer_id int, zone text, amount int)
        PARTITION BY RANGE (at);
    CREATE TABLE early PARTITION OF uses FOR VALUES FROM ('2024-03-01Z') TO ('2024-04-01Z');
    CREATE TABLE rest PARTITION OF uses DEFAULT;
    CREATE INDEX ON uses (at)
"""
INSERT = "INSERT INTO uses (at, customer_id, zone, amount) VALUES (%s, %s, %s, %s)"


def local(interval, zone="zone"):
    histogram = {"field": "at", "calendar_interval": interval, "time_zone": {"field": zone}}
    return {"date_histogram": histogram}


def config(interval, capture="triggers", zone="zone", **changes):
    base = {
        "source": {"table": "uses", "retention": "forever"},
        "sync": {"capture": capture, "time": {"field": "at", "delay": "0s"}},
        "pivot": {
            "group_by": {"start": local(interval, zone)},
            "aggregations": {
                "total": {"sum": {"field": "amount"}},
                "most": {"max": {"field": "amount"}},
            },
        },
    }
    return merged(base, changes)


def grouped(db, interval, zone="zone"):
    return db.run(f"""
        SELECT date_trunc('{UNITS[interval]}', at, coalesce({zone}, 'UTC')), sum(amount), max(amount)
        FROM uses LEFT JOIN (SELECT id AS customer_id, zone AS theirs FROM customers) c USING (customer_id)
        GROUP BY 1 ORDER BY 1""")


def shown(db, table="rollup"):
    return db.run(f"SELECT start, sum(total), max(most) FROM {table} GROUP BY 1 ORDER BY 1")


def fill(db, rng, count):
    """Around the ends of months and years, and changes of the clocks."""
    for _ in range(count):
        day = rng.choice(["2023-12-31", "2024-01-01", "2024-03-10", "2024-03-31", "2024-04-01"])
        at = (
            f"{day} {rng.randrange(24)}:{rng.choice([0, 15, 59])}Z" if rng.random() < 0.95 else None
        )
        place = rng.randrange(len(ZONES))
        db.run(INSERT, [at, place, ZONES[place], rng.randrange(100)])


@pytest.mark.parametrize(
    ("interval", "capture", "is_looked_up"),
    [
        ("1h", "triggers", False),
        ("1d", "triggers", False),
        ("1d", "poll", False),
        ("1M", "triggers", True),
    ],
)
@pytest.mark.wide(after=1)
def test_it_equals_date_trunc(db, interval, capture, is_looked_up):
    rng = random.Random(interval + capture)
    db.run(TABLES)
    db.run(
        "INSERT INTO customers SELECT n - 1, z FROM unnest(%s::text[]) WITH ORDINALITY u(z, n)",
        [ZONES],
    )
    fill(db, rng, 120)
    lookups = {"customers": {"on": {"customer_id": "id"}}} if is_looked_up else None
    zone = "customers.zone" if is_looked_up else "zone"
    transform = db.transform(config(interval, capture, zone, source={"lookups": lookups}))
    for change in (
        "SELECT",
        "DELETE FROM uses WHERE id % 5 = 0; UPDATE uses SET at = at + interval '9h' WHERE id % 7 = 0",
        "UPDATE customers SET zone = 'Asia/Tokyo' WHERE id < 4; UPDATE uses SET zone = 'UTC' WHERE id < 20",
        "TRUNCATE early",
    ):
        db.run(change)
        fill(db, rng, 5)
        transform.catch_up(sweep=capture == "poll")
        assert shown(db) == grouped(db, interval, "theirs" if is_looked_up else "zone")
    assert (rollups.is_exact(db), rollups.health(db)) == (True, "green")


def test_a_month_is_sealed_whole_once_it_has_ended_everywhere(db):
    set_clock(db, "2025-02-01 11:00Z")
    db.run(TABLES)
    transform = db.transform(config("1M"))
    late = ["2025-02-01 10:59Z", 0, "Pacific/Pago_Pago", 1]  # still January there
    early = ["2025-01-31 10:00Z", 0, "Pacific/Kiritimati", 2]  # February already
    for row in (late, early):
        db.run(INSERT, row)
    transform.catch_up()
    with pytest.raises(Invalid, match="not ended in every zone"):
        operations.seal(transform, rollups.instant("2025-02-01"))
    set_clock(db, "2025-02-01 12:01Z")
    assert operations.seal(transform, rollups.instant("2025-02-01")) == rollups.instant(
        "2025-02-01"
    )
    db.run("UPDATE uses SET amount = amount * 10")
    transform.catch_up()
    assert db.run("SELECT total FROM rollup ORDER BY start") == [(1,), (20,)]


def test_history_outlives_a_purge_by_age(db, capture):
    set_clock(db, "2025-01-05 12:00Z")
    db.run(TABLES)
    hours = "generate_series('2025-01-02Z'::timestamptz, now(), '1h') t, unnest(%s::text[]) z"
    db.run(f"INSERT INTO uses (at, zone, amount) SELECT t, z, 1 FROM {hours}", [ZONES])
    transform, wanted = (
        db.transform(config("1d", capture, source={"retention": "4d"})),
        grouped(db, "1d"),
    )
    for moment in ("01-05 12:00", "01-06 05:00", "01-06 12:00", "01-06 23:00", "01-07 13:00"):
        set_clock(db, f"2025-{moment}Z")
        db.run("DELETE FROM uses WHERE at < now() - interval '4d'")
        transform.catch_up(sweep=capture == "poll")
        assert shown(db) == wanted


def test_an_unknown_zone_is_utc_and_yellow(db):
    db.run(TABLES)
    for at in ("2024-01-01 01:00Z", "9999-12-31 23:00Z"):
        db.run(INSERT, [at, 0, "Asia/Tokyo", 1])
    db.run(INSERT, ["2024-01-01 01:00Z", 0, "Mars/Olympus", 2])
    transform = db.transform(config("1d", sync={"time": None}))
    transform.catch_up()
    starts = (
        "SELECT to_char(start AT TIME ZONE 'UTC', 'MM-DD HH24'), total FROM rollup ORDER BY start"
    )
    assert db.run(starts) == [("12-31 15", 1), ("01-01 00", 2), ("12-31 15", 1)]
    assert (rollups.health(db), list(rollups.issues(db))) == ("yellow", ["unreadable"])
    db.run("UPDATE uses SET zone = NULL WHERE amount = 2")
    transform.catch_up()
    assert rollups.health(db) == "green"


def test_children_and_searches_make_it_coarser_if_the_zone_is_a_key(db):
    rng = random.Random(1)
    db.run(TABLES)
    fill(db, rng, 60)
    zone = {"zone": {"terms": {"field": "zone"}}}

    def child(name, parent, interval, **keys):
        pivot = {"group_by": {"start": local(interval), **keys}, "aggregations": "inherit"}
        return db.transform({"id": name, "source": {"transform": parent}, "pivot": pivot})

    chain = [db.transform(config("1d", pivot={"group_by": zone}))]
    chain += [child("days", "rollup", "1d"), child("months", "rollup", "1M", **zone)]
    chain += [child("years", "months", "1y")]
    for change in ("SELECT", "DELETE FROM uses WHERE id % 3 = 0", "TRUNCATE early"):
        db.run(change)
        for transform in chain:
            transform.catch_up()
        for name, interval in (("days", "1d"), ("months", "1M"), ("years", "1y")):
            assert shown(db, name) == grouped(db, interval)
    body = {"aggs": {"weeks": local("1w")}}
    found = search_transform(db.databases, "rollup", body)["aggregations"]
    assert found == search_table(db.databases.default, "uses", body)["aggregations"]
    starts = [start.timestamp() * 1000 for start, *_ in grouped(db, "1w") if start]
    assert [bucket["key"] for bucket in found["weeks"]["buckets"]] == starts
    in_utc = {"aggs": {"days": {"date_histogram": {"field": "at", "calendar_interval": "1d"}}}}
    since = {"query": {"range": {"at": {"gte": "2024-01-01"}}}}
    for name, refused in (("days", body), ("months", body), ("rollup", in_utc), ("rollup", since)):
        with pytest.raises(Invalid):
            search_transform(db.databases, name, refused)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pivot": {"group_by": {"start": local("2d")}}}, "needs a calendar_interval of"),
        ({"pivot": {"group_by": {"start": local("1d", "amount")}}}, "use a text column"),
        ({"pivot": {"aggregations": {"c": {"counter": {"field": "amount"}}}}}, "one time_zone"),
        ({"settings": {"align_checkpoints": True}}, "never end together"),
        ({"source": {"retention": "2d"}}, "must be over one bucket"),
    ],
)
def test_what_it_refuses(db, changes, message):
    db.run(TABLES)
    with pytest.raises(Invalid, match=message):
        db.run_once(config("1d", **changes))
