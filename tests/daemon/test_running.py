import signal

import pytest

from tests.support.daemon import Daemon, eventually
from tests.support.events import TABLE, add, hourly, totals


@pytest.mark.parametrize(
    ("capture", "stop"), [("poll", signal.SIGINT), ("triggers", signal.SIGTERM)]
)
def test_follows_the_table_and_stops_cleanly(db, tmp_path, capture, stop):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    with Daemon(db.url, tmp_path, {"rollup": hourly(capture)}) as daemon:
        eventually(lambda: totals(db) == {("10h", "a"): 1})
        add(db, ("10:10", "a", 2), ("08:10", "b", 4))
        daemon.catch_up(sweep=capture == "poll")
        assert totals(db) == {("10h", "a"): 3, ("08h", "b"): 4}
        stats = daemon.stats()
        assert (stats["state"], stats["health"]["status"]) == ("started", "green")
        assert (stats["lag_seconds"], stats.get("lag_doubt")) == (0, None)
        assert daemon.stop(stop) == 0
    assert "rollup: build" in daemon.log
    assert "ERROR" not in daemon.log
