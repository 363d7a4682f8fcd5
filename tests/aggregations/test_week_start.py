import pytest

from tests.support.events import hourly
from tests.support.rollups import child, moment, started
from transformd.errors import Invalid
from transformd.search import search_table, search_transform

NEW_YORK = {"field": "ts", "time_zone": "America/New_York"}
SUNDAYS = {**NEW_YORK, "calendar_interval": "week", "week_start": "Sunday"}


def by(options):
    return {"group_by": {"hour": {"date_histogram": options}}}


def test_sunday_weeks_in_a_chain_and_in_searches(db):
    days = hourly("poll", pivot=by({**NEW_YORK, "calendar_interval": "1d"}))
    started(db, days, ("2026-03-08 04:30", "a", 1), ("2026-03-08 12:00", "a", 2))
    db.run_once(child(pivot=by(SUNDAYS)))
    assert db.run("SELECT hour, total FROM daily ORDER BY 1") == [
        (moment("2026-03-01 05:00"), 1),
        (moment("2026-03-08 05:00"), 2),
    ]
    body = {"aggs": {"w": {"date_histogram": {**SUNDAYS, "format": "yyyy-MM-dd HH:mm"}}}}
    answers = [search_transform(db.databases, name, body) for name in ("rollup", "daily")]
    for answer in (search_table(db.databases.default, "ev", body), *answers):
        weeks = [
            (b["key_as_string"], b["doc_count"]) for b in answer["aggregations"]["w"]["buckets"]
        ]
        assert weeks == [("2026-03-01 00:00", 1), ("2026-03-08 00:00", 1)]
    mondays = {"aggs": {"w": {"date_histogram": {**NEW_YORK, "calendar_interval": "week"}}}}
    with pytest.raises(Invalid, match="do not nest"):
        search_transform(db.databases, "daily", mondays)


@pytest.mark.parametrize("interval", [{"calendar_interval": "1d"}, {"fixed_interval": "7d"}])
def test_only_calendar_weeks_take_it(db, interval):
    with pytest.raises(Invalid, match="this needs weeks"):
        db.transform({"source": {"table": "ev"}, "pivot": by({**interval, "week_start": "friday"})})
