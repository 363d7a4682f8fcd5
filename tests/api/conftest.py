import pytest

from tests.support.daemon import Daemon
from tests.support.events import TABLE, add, hourly

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def served(new_db, tmp_path_factory):
    """A daemon on loopback with both tokens. "failing" trips over a value from the source."""
    configs = {
        "rollup": hourly("triggers"),
        "by_key": hourly("triggers", id="by_key", pivot={"group_by": {"hour": None}}),
        "failing": hourly("poll", id="failing", source={"where": "k::int > 0"}),
    }
    with new_db() as db:
        db.run(TABLE)
        add(
            db,
            ("10:05", "secret-value", 1),
            ("11:05", MARKUP, 2),
            ("12:05", "a", 3),
            ("13:05", "a", 4),
        )
        configs["rollup"]["source"]["url"] = db.url + "?application_name=source"
        env = {"TRANSFORMD_READ_TOKEN": "reader-token"}
        with Daemon(db.url, tmp_path_factory.mktemp("served"), configs, env=env) as daemon:
            daemon.catch_up()
            daemon.catch_up("by_key")
            daemon.db = db
            yield daemon
