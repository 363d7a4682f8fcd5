"""Real data, kept up to date by a running daemon with an ordinary role, installed from a wheel."""

import subprocess
import sys

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support import conformance
from tests.support.commands import ROOT
from tests.support.daemon import Daemon, eventually

pytestmark = pytest.mark.skipif(
    "flights" not in conformance.FOLDERS, reason="TRANSFORMD_CONFORMANCE does not name the flights"
)

PIVOT = {
    "group_by": {
        "day": {
            "date_histogram": {
                "field": "ts",
                "calendar_interval": "1d",
                "time_zone": "America/New_York",
            }
        },
        "carrier": {"terms": {"field": "carrier"}},
    },
    "aggregations": {
        "delay": {"stats": {"field": "dep_delay"}},
        "miles": {"sum": {"field": "distance"}},
    },
}
DIFFERING = """
    SELECT count(*) FROM {rollup} r FULL JOIN (
        SELECT date_trunc('day', ts, 'America/New_York') AS day, carrier, count(*) AS n,
               count(dep_delay) AS known, min(dep_delay), max(dep_delay), avg(dep_delay),
               coalesce(sum(dep_delay), 0) AS sum, sum(distance) AS miles
        FROM flights GROUP BY 1, 2
    ) p USING (day, carrier)
    WHERE (doc_count, delay_count, delay_min, delay_max, delay_sum, r.miles, delay_avg IS NULL)
          IS DISTINCT FROM (n, known, min, max, sum, p.miles, avg IS NULL)
       OR abs(delay_avg - avg) > 1e-9 * abs(avg)
"""
CHANGES = {
    "appends": "INSERT INTO flights SELECT * FROM held WHERE ts >= '2013-12-20'",
    "late rows": "INSERT INTO flights SELECT * FROM held WHERE ts < '2013-12-20'",
    "moving updates": """
        UPDATE flights SET ts = ts + interval '30 hours', carrier = 'XX' WHERE id % 701 = 0;
        UPDATE flights SET ts = ts - interval '5 hours', dep_delay = NULL WHERE dep_delay > 400
    """,
    "deletes": "DELETE FROM flights WHERE id % 389 = 0 OR carrier = 'OO' OR ts::date = '2013-11-03'",
}


def installed(folder):
    """Outside the checkout, with this environment's libraries."""
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index"]
    subprocess.run([*install, "--no-compile", "--target", folder / "site", wheel], check=True)
    return folder / "site"


def test_flights_by_new_york_day_equal_a_plain_group_by_in_both_modes(db, tmp_path):
    conformance.load(db.connection, "flights")
    assert db.value("SELECT count(*) FROM flights") == 336_776
    db.run("""
        CREATE TABLE held AS SELECT * FROM flights WHERE ts >= '2013-12-20' OR id % 97 = 0;
        DELETE FROM flights WHERE id IN (SELECT id FROM held)
    """)
    configs = {
        capture: {
            "source": {"table": "flights", "retention": "forever"},
            "frequency": "200ms",
            "sync": {"capture": capture, "time": {"field": "ts", "delay": "0s"}},
            "pivot": PIVOT,
        }
        for capture in ("poll", "triggers")
    }
    configs["poll"]["sync"]["sweep"] = "100%"
    site = installed(tmp_path)
    daemon = Daemon(db.url, tmp_path, configs, env={"PYTHONPATH": site})
    daemon.command = [site / "bin" / "transformd"]
    with daemon:
        for name, change in {"first build": "SELECT", **CHANGES}.items():
            db.run(change)
            daemon.catch_up("triggers")
            assert db.value(DIFFERING.format(rollup="triggers")) == 0, name
            # The sweep goes by the table's statistics, which a session sends when it next idles.
            db.run("SELECT pg_stat_force_next_flush()")
            daemon.catch_up("poll")
            eventually(lambda: db.value(DIFFERING.format(rollup="poll")) == 0, 90)
        assert (daemon.health("poll"), daemon.health("triggers")) == ("green", "green")
    assert db.value("SELECT count(*) FROM triggers WHERE carrier = 'XX'") > 200
