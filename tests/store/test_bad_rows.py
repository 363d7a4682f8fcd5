import re

import psycopg
import pytest

from tests.support.database import config_of
from tests.support.events import TABLE, add, hourly
from transformd.engine.commands.preview import preview
from transformd.search import search_table
from transformd.store.failures import explain

METRICS = {"fine": {"sum": {"sql": "v * 2"}}, "cast": {"sum": {"sql": "ev.k::int -- as text"}}}


def failure_of(action):
    with pytest.raises(psycopg.DataError) as raised:
        action()
    return explain(raised.value)


def named_rows(db, message):
    return [row["k"] for row in db.dicts(re.search(r"see it with: (.*')\)", message)[1])]


def test_a_value_that_cannot_be_cast_is_found_but_not_shown(db, capture):
    db.run(TABLE)
    add(db, ("10:05", "1", 1), ("12:05", "2", 1))
    config = hourly(capture, pivot={"aggregations": METRICS})
    transform = db.transform(config)
    transform.catch_up()
    add(db, ("11:05", "it's secret", 1))
    for message in (
        failure_of(lambda: transform.catch_up(sweep=True)),
        db.value("SELECT message FROM transformd.issues WHERE kind = 'failure'"),
        failure_of(lambda: preview(db.databases, config_of(config))),
    ):
        assert "aggregations.cast.sum.sql fails on a row of the bucket 2025-01-01T11:00" in message
        assert "secret" not in message
        assert named_rows(db, message) == ["it's secret"]
    message = failure_of(lambda: search_table(db.databases.default, "ev", {"aggs": METRICS}))
    assert named_rows(db, message) == ["it's secret"]


def test_a_view_has_only_the_bucket_to_name(db):
    db.run(f"{TABLE}; CREATE VIEW _seen AS TABLE ev")
    add(db, ("10:05", "a", 0), ("11:05", "a", 1))
    transform = db.transform(hourly("poll", source={"table": "_seen", "where": "1 / v > 0"}))
    assert "source.where fails on a row of the bucket 2025-01-01T10:00:00Z;" in failure_of(
        transform.catch_up
    )
