"""However a purge spells the age in `source.retention`, the rows that it takes stay counted."""

from itertools import cycle

import pytest

from tests.support.clock import set_clock
from tests.support.events import add, hourly
from tests.support.rollups import DAILY, issues, moment, started
from transformd.time.ages import Age

MILLIS = "(extract(epoch FROM {}) * 1000)::bigint"
# The age, the night of the first purge, its session's zone, the column's type, and its condition.
PURGES = [
    ("1y", "2025-07-01", "UTC", "timestamptz", "ts < now() - interval '1 year'"),
    ("12M", "2025-02-27", "Asia/Tokyo", "timestamptz", "ts < now() - interval '1 year'"),
    ("3M", "2025-05-29", "America/Los_Angeles", "timestamptz", "ts < now() - interval '3 months'"),
    ("1M", "2025-02-27", "Asia/Tokyo", "timestamptz", "ts < now()::date - interval '1 month'"),
    ("90d", "2025-03-29", "Europe/Berlin", "timestamptz", "ts < now() - interval '90 days'"),
    ("90d", "2025-01-10", "Asia/Tokyo", "timestamp", "ts < now() - interval '90 days'"),
    ("90d", "2025-01-10", "Asia/Tokyo", "date", "ts < now() - interval '90 days'"),
    ("6M", "2025-03-01", "UTC", "bigint", "ts < " + MILLIS.format("now() - interval '6 months'")),
]


@pytest.mark.parametrize(
    ("capture", "age", "night", "zone", "kind", "condition"),
    [
        ("poll", *PURGES[0]),
        *((mode, *each) for mode, each in zip(cycle(["triggers", "poll"]), PURGES)),
    ],
)
@pytest.mark.wide(after=2)
def test_purged_rows_stay_counted(db, capture, age, night, zone, kind, condition):
    set_clock(db, f"{night} 18:30")
    time = MILLIS.format("t") if kind == "bigint" else f"t::{kind}"
    db.run(f"""
        CREATE TABLE ev AS SELECT {time} AS ts, 'a' AS k, 1 AS v
        FROM (SELECT now() - interval '{age.replace("M", " months")}') cut(at),
             generate_series(at - interval '2d', at + interval '9d', '20 min') t;
        CREATE INDEX ON ev (ts)
    """)
    field = {"format": "epoch_millis"} if kind == "bigint" else {}
    bucket = {"calendar_interval": "1d" if kind == "date" else "1h"}
    config = hourly(
        capture,
        source={"retention": age},
        sync={"time": field},
        pivot={"group_by": {"hour": {"date_histogram": bucket}}},
    )
    rows, transform = db.value("SELECT count(*) FROM ev"), db.transform(config)
    transform.catch_up()
    for _ in range(3):
        set_clock(db, str(db.value("SELECT now() + interval '24h'")))
        db.run(f"BEGIN; SET LOCAL TimeZone = '{zone}'; DELETE FROM ev WHERE {condition}; COMMIT")
        transform.catch_up(follow_clock=True, sweep=capture == "poll")
    assert db.value("SELECT count(*) FROM ev") < rows - 200
    assert db.value("SELECT sum(total) FROM rollup") == rows
    assert issues(db).keys() <= {"missed_check"}  # polling, and the daemon was down all day

    youngest = "DELETE FROM ev WHERE ts = (SELECT max(ts) FROM ev)"
    corrected = db.connection.execute(youngest).rowcount
    transform.catch_up(sweep=capture == "poll")
    assert db.value("SELECT sum(total) FROM rollup") == rows - corrected


def test_an_upgrade_moves_the_cut_without_loss_or_alarm(db, capture, monkeypatch):
    """The last release took a month for 31 days."""
    set_clock(db, "2025-03-02 12:00")
    config = hourly(capture, pivot=DAILY, source={"retention": "1M"})
    with monkeypatch.context() as before:
        before.setattr(Age, "at", lambda age, now: age.span.longest)
        started(db, config, *[(f"2025-02-0{day} 10:00", "a", 1) for day in (1, 2, 3)])
    add(db, ("2025-02-03 11:00", "a", 2))
    db.run_once(config)
    assert (db.status("rollup")["sealed_before"], issues(db)) == (moment("2025-02-03"), {})
    db.run("DELETE FROM ev WHERE ts < now() - interval '1 month'")
    db.run_once(config)
    assert db.value("SELECT sum(total) FROM rollup") == 5
