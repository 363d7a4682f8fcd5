"""Looking at a transform from outside, as its tests of history and faults do."""

from datetime import UTC, datetime

from tests.support import events
from transformd.engine.commands.verify import verify
from transformd.engine.transform import Transform
from transformd.time.instants import from_datetime
from transformd.time.ranges import Ranges

DAILY = {"group_by": {"hour": {"date_histogram": {"calendar_interval": "1d"}}}}
"""For `events.hourly(pivot=...)`. The column keeps its name, which `events.totals` reads."""


def moment(text):
    """A time such as 10:05 is on 2025-01-01."""
    text = f"2025-01-01 {text}" if text[2] == ":" else text
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def instant(text):
    return from_datetime(moment(text))


def between(start, end):
    return Ranges.between(instant(start), instant(end))


def started(db, config, *rows):
    """Make the table, add rows and run once."""
    db.run(events.TABLE)
    events.add(db, *rows)
    db.run_once(config)
    return config


def stored(db, transform_id="rollup"):
    """As a command opens it."""
    return Transform.open(db.databases, transform_id)


def child(parent="rollup", *, name="daily", keys=("k",), interval="1d", **more):
    group_by = {"hour": {"date_histogram": {"field": "ts", "calendar_interval": interval}}}
    group_by |= {key: {"terms": {"field": key}} for key in keys}
    pivot = {"group_by": group_by, "aggregations": "inherit"}
    return events.merged({"id": name, "source": {"transform": parent}, "pivot": pivot}, more)


def issues(db):
    """The messages of all transforms, by kind."""
    return dict(db.run("SELECT kind, message FROM transformd.issues WHERE expires_at > now()"))


def health(db, transform_id="rollup"):
    return db.status(transform_id)["health"]


def statistic(db, name):
    total = "SELECT sum((detail -> 'totals' ->> %s)::float8) FROM transformd.progress"
    return db.value(total, [name])


def is_exact(db, transform_id="rollup"):
    verdict = verify(stored(db, transform_id))
    return not verdict.differing and not verdict.pending
