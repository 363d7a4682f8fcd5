import sys
import threading
import time
from datetime import UTC, datetime

import pytest

from tests.support.daemon import Daemon, eventually
from tests.support.events import TABLE, add, hourly, totals
from transformd.daemon.scheduler import JobQueue, Scheduler

# The daemon, with a wall clock that is ahead by the seconds in a file.
WITH_FAKE_CLOCK = """
import datetime, os, pathlib, sys, time
import transformd.cli, transformd.cli.shared.serving

real, real_time = datetime.datetime, time.time
time.time = lambda: real_time() + float(pathlib.Path(os.environ["CLOCK_AHEAD"]).read_text())
time.time_ns = lambda: int(time.time() * 1e9)

class Alike(type):
    def __instancecheck__(cls, value):
        return isinstance(value, real)

class Fake(real, metaclass=Alike):
    @staticmethod
    def now(tz=None):
        return real.fromtimestamp(time.time(), tz)

for name, module in sys.modules.items():
    if name.startswith(("apscheduler", "transformd")) and vars(module).get("datetime") is real:
        module.datetime = Fake
transformd.cli.main()
"""


@pytest.fixture
def one_worker():
    scheduler = Scheduler(slots=1)
    scheduler.start()
    yield scheduler
    scheduler.stop()


def test_the_wall_clock_may_jump_either_way(db, tmp_path):
    def set_clock(moment):
        (tmp_path / "next").write_text(str(moment - time.time()))
        (tmp_path / "next").replace(tmp_path / "ahead")

    db.run(TABLE)
    change = datetime(2026, 3, 8, 10, tzinfo=UTC).timestamp()
    set_clock(change - 60)
    env = {"CLOCK_AHEAD": tmp_path / "ahead", "TZ": "America/Los_Angeles"}
    daemon = Daemon(db.url, tmp_path, {"rollup": hourly("triggers", frequency="300ms")}, env=env)
    daemon.command = [sys.executable, "-c", WITH_FAKE_CLOCK]
    with daemon:
        daemon.catch_up()
        for total, offset in enumerate([-0.1, -3600, 365 * 86400, -change], start=1):
            set_clock(change + offset)
            add(db, ("10:05", "a", 1))
            eventually(lambda total=total: totals(db) == {("10h", "a"): total})
            eventually(lambda: daemon.stats()["lag_seconds"] == 0)
    assert "\n2027-03-08 " in daemon.log  # so the fake clock was in force


def test_a_run_that_misses_its_time_is_late_and_not_skipped(one_worker):
    """APScheduler by default drops a job that is over a second late, as the third one is."""
    release, started = threading.Event(), []
    for name in ("first", "second", "third"):
        one_worker.call_in(
            0,
            lambda name=name: (started.append(name), release.wait()),
            name,
            JobQueue("slow", is_slow=True),
        )
    try:
        eventually(lambda: started == ["first", "second", "third"])
    finally:
        release.set()


def test_a_job_that_asks_again_at_once_is_never_dropped(one_worker):
    calls = []

    def again():
        calls.append(None)
        if len(calls) < 200:
            one_worker.call_in(0, again, "again", JobQueue("quick"))

    again()
    eventually(lambda: len(calls) == 200)


def test_a_new_time_replaces_the_old(one_worker):
    calls = []
    one_worker.call_in(0.2, lambda: calls.append("old"), "key", JobQueue("quick"))
    one_worker.call_in(3600, lambda: calls.append("later"), "key", JobQueue("quick"))
    one_worker.call_in(0.3, lambda: calls.append("other"), "other", JobQueue("quick"))
    assert eventually(lambda: calls) == ["other"]
