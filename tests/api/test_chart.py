from tests.support.events import TABLE, add, hourly
from transformd.api.chart import chart


def drawn(db, config, column=None):
    transform = db.transform(config)
    transform.catch_up()
    return chart(db.databases.default, transform.compiled().definition, column)


def test_a_latest_offers_only_numbers_that_measure_something(db):
    db.run("""
        CREATE TABLE t (serial int PRIMARY KEY, k int, version int, span int4range, id int,
                        shop_id int, "userId" int, paid numeric(4, 1), f real, a int[]);
        INSERT INTO t (serial, k, version, paid) VALUES (1, 1, 1, 1.5)
    """)
    found = drawn(db, {"source": {"table": "t"}, "latest": {"unique_key": "k", "sort": "version"}})
    assert found["columns"] == ["paid", "f", "version"]
    assert found["series"] == [{"name": "1", "points": [(None, 1.5)]}]


def test_groups_that_read_alike_stay_apart(db):
    db.run(TABLE)
    keys = ["x" * 300 + "a", "x" * 300 + "b", "null", None, "small"]
    add(db, *[("10:05", k, v) for v, k in enumerate(keys) for _ in range(1 + (k != "small"))])
    found = drawn(db, hourly("poll"), "total")
    assert found["group_count"] == 5
    assert [(one["name"], one["points"][0][1]) for one in found["series"]] == [
        ("null", 4),
        (keys[0], 0),
        (keys[1], 2),
        ("null", 6),
    ]


def test_each_bucket_has_the_offset_of_its_own_zone(db):
    db.run(TABLE)
    add(db, ("2025-01-15", "a", 1), ("2025-07-15", "a", 1))
    months = {"date_histogram": {"calendar_interval": "1M", "time_zone": "Europe/Berlin"}}
    found = drawn(db, hourly("poll", pivot={"group_by": {"hour": months}}))
    assert found["time_zone"] == "Europe/Berlin"
    assert found["utc_offsets_millis"] == {1735686000000: 3600000, 1751320800000: 7200000}
