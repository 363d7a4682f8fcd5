"""Which deletes the brake takes for a purge, and which it lets through."""

import re
from itertools import cycle

import pytest

from tests.support.clock import set_clock
from tests.support.events import hourly
from tests.support.rollups import DAILY, health, is_exact, issues, started

DAY = "('2025-01-01'::timestamptz + {} * interval '1d')"
OLD = f"ts < {DAY.format(40)}"
ROWS = 60 * 800


def day(number):
    return DAY.format(number)


class Rollup:
    """800 rows on each of 60 days, a quarter of them of the customer 0."""

    def __init__(self, db, capture, *, setup="", partitioned=False, **changes):
        set_clock(db, "2025-03-02 03:00")
        by = "PARTITION BY RANGE (ts)" if partitioned else ""
        db.run(f"CREATE TABLE ev (id int, ts timestamptz, k text, v int) {by}")
        for n in range(6) if partitioned else ():
            bounds = f"FROM ({day(10 * n)}) TO ({day(10 * n + 10)})"
            db.run(f"CREATE TABLE ev_{n} PARTITION OF ev FOR VALUES {bounds}")
        db.run(f"""
            {"CREATE TABLE ev_other PARTITION OF ev DEFAULT;" if partitioned else ""}
            INSERT INTO ev SELECT n, {day(0)} + n * interval '108s', n % 4, 1
            FROM generate_series(0, {ROWS - 1}) n;
            CREATE INDEX ON ev (ts); {setup}
        """)
        self.db, self.polls = db, capture == "poll"
        self.transform = db.transform(hourly(capture, **{"pivot": DAILY, **changes}))
        self.transform.catch_up(follow_clock=True)
        self.at_first = self.rows

    @property
    def rows(self):
        return self.db.value("SELECT sum(doc_count) FROM rollup")

    def after(self, *statements):
        """Gives the rows lost so far, and the health."""
        for statement in statements:
            is_whole = statement.split()[0] in ("DROP", "UPDATE", "INSERT")
            self.db.run(statement if is_whole else f"DELETE FROM ev WHERE {statement}")
            self.transform.catch_up(sweep=self.polls)
        return self.at_first - self.rows, health(self.db)


def in_turns(cases):
    """Each with one capture mode, as the two share the brake."""
    return list(zip(cycle(["poll", "triggers"]), cases))


@pytest.mark.parametrize(
    ("capture", "purge"),
    in_turns(
        [
            f"{OLD} AND id <> 0",
            f"{OLD} AND id % 25 <> 0 AND id > 800",
            f"{OLD} AND k IN ('1', '2')",
            "id <> 0",
            f"id % 100 <> 0 AND ts < {day(59)}",
        ]
    ),
)
def test_it_holds_whatever_rows_stay_behind(db, capture, purge):
    assert Rollup(db, capture).after(purge) == (0, "red")


def test_it_holds_dropped_partitions_behind_a_stray_row(db, capture):
    stray = "INSERT INTO ev VALUES (-1, '1970-01-01', 'a', 1)"
    rollup = Rollup(db, capture, partitioned=True, setup=stray)
    assert rollup.after("DROP TABLE ev_0, ev_1, ev_2") == (0, "red")
    assert "from 2025-01-01T00:00:00Z to 2025-01-31T00:00:00Z" in issues(db)["brake"]
    assert rollup.after(f"ts >= {day(50)} AND id % 800 = 0") == (10, "red")


BATCHES = {
    "oldest first": [f"id < {n * 4000}" for n in range(1, 9)],
    "in no order": [f"{OLD} AND id % 7 = {n}" for n in range(7)],
    "by customer": [f"{OLD} AND k = '{n}'" for n in range(4)],
    "newest first": [f"{OLD} AND id >= {n * 4000}" for n in range(7, -1, -1)],
    "shuffled": [f"id / 4000 = {n}" for n in (5, 2, 7, 3, 0, 6, 1, 4)],
}


@pytest.mark.parametrize(("capture", "order"), in_turns(BATCHES))
@pytest.mark.wide(after=2)
def test_batches_take_no_more_than_the_limit_and_health_says_how_many(db, capture, order):
    lost, state = Rollup(db, capture).after(*BATCHES[order])
    assert lost <= 10_000
    assert state != "green"
    assert re.search(r"up to (\S+) rows", issues(db)["brake"])[1] == f"{lost:,}"


MONTHLY = {"group_by": {"hour": {"date_histogram": {"calendar_interval": "1M"}}}}


@pytest.mark.parametrize(
    ("capture", "config", "taken"),
    [
        ("triggers", {}, "true"),
        ("poll", {"source": {"retention": "61d"}}, "true"),
        ("poll", {}, "id % 3 > 0"),
        ("triggers", {"pivot": MONTHLY}, "true"),
    ],
)
@pytest.mark.wide(after=1)
def test_small_purges_are_held_on_the_third_night(db, capture, config, taken):
    rollup, lost = Rollup(db, capture, **config), []
    for night in range(1, 5):
        set_clock(db, f"2025-03-{2 + night:02} 03:00")
        lost.append(rollup.after("false", f"ts < {day(night + 2)} AND {taken}")[0])
    assert lost[0] < lost[1] == lost[2] == lost[3]
    assert "brake" in issues(db)
    assert health(db) == "yellow"


def test_the_oldest_bucket_may_be_corrected_day_after_day(db):
    rollup = Rollup(db, "triggers")
    for night in range(1, 5):
        set_clock(db, f"2025-03-{2 + night:02} 03:00")
        assert rollup.after(f"id / 50 = {night}") == (50 * night, "green")


DELETES = {
    "a customer": ["k = '0'"],
    "most customers": ["k <> '0'"],
    "no key, across all time": ["id % 5 < 2"],
    "a customer who has left": ["k = 'left'"],
    "a customer, oldest first": [f"k <> '0' AND id < {n * 9600}" for n in range(1, 6)],
    "a customer, newest first": [f"id % 5 < 3 AND id >= {n * 9600}" for n in range(4, -1, -1)],
    "two bad imports": [f"id BETWEEN {n} AND {n + 12_000}" for n in (8000, 30_000)],
}


@pytest.mark.parametrize(("capture", "delete"), in_turns(DELETES))
@pytest.mark.wide(after=2)
def test_deletes_that_are_no_purge_go_through(db, capture, delete):
    setup = f"UPDATE ev SET k = 'left' WHERE {OLD} AND k < '2'" if "left" in delete else ""
    lost, state = Rollup(db, capture, setup=setup).after(*DELETES[delete])
    assert (lost, state) == (ROWS - db.value("SELECT count(*) FROM ev"), "green")
    assert lost > 10_000
    assert is_exact(db)


def test_a_bad_import_may_be_deleted_from_a_small_table(db, capture):
    config = started(db, hourly(capture), ("08:05", "a", 1), ("12:05", "a", 1))
    burst = "SELECT '2025-01-01 10:00'::timestamptz + n * interval '0.5s' FROM generate_series(1, 11000) n"
    for statement in (f"INSERT INTO ev (ts) {burst}", "DELETE FROM ev WHERE k IS NULL"):
        db.run(statement)
        db.run_once(config)
    assert (db.value("SELECT sum(doc_count) FROM rollup"), health(db)) == (2, "green")


def test_old_rows_may_leave_the_filter(db):
    rollup = Rollup(db, "poll", source={"where": "v = 1"})
    assert rollup.after(f"UPDATE ev SET v = 2 WHERE {OLD}") == (32_000, "green")


def test_strays_may_be_deleted_every_night(db):
    rollup = Rollup(db, "triggers")
    for night in range(3, 8):
        set_clock(db, f"2025-03-{night:02} 03:00")
        strays = "INSERT INTO ev SELECT -n, '1970-01-01', 'a', 1 FROM generate_series(1, 50) n"
        assert rollup.after(strays, "id < 0") == (0, "green")


def test_it_can_be_turned_off(db):
    rollup = Rollup(db, "triggers")
    assert rollup.after(OLD) == (0, "red")
    db.run_once(hourly("triggers", pivot=DAILY, settings={"brake": False}))
    assert (rollup.rows, health(db)) == (16_000, "green")


def test_a_change_of_meaning_does_not_follow_a_purge_that_left_a_row(db):
    rollup = Rollup(db, "poll")
    db.run(f"DELETE FROM ev WHERE {OLD} AND id <> 0")
    db.run_once(hourly("poll"))
    assert (rollup.rows, issues(db).keys()) == (ROWS, {"brake", "definition"})
