import gc
import itertools
import os
import zlib
from collections import defaultdict

import pytest
from hypothesis import HealthCheck, settings

from tests.support.database import Db
from transformd.demo.postgres import PrivatePostgres, programs

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SERVER_SETTINGS = {
    "fsync": "off",
    "full_page_writes": "off",
    "jit": "off",
    "max_prepared_transactions": "20",
    "max_connections": "200",
    "wal_level": "logical",
    # An odd zone and style, so that any leak of them into results shows.
    "timezone": "Asia/Kathmandu",
    "datestyle": "iso, dmy",
}
_numbers = itertools.count()


@pytest.fixture(scope="session")
def server():
    with PrivatePostgres(SERVER_SETTINGS) as postgres:
        yield postgres


@pytest.fixture(scope="session")
def new_db(server):
    """Makes an empty database, owned by an ordinary role. Use it as a context manager."""
    return lambda: Db.create(server, f"test_{os.getpid()}_{next(_numbers)}")


@pytest.fixture
def db(new_db):
    with new_db() as database:
        yield database


@pytest.fixture
def other_db(new_db):
    with new_db() as database:
        yield database


@pytest.fixture
def timescale(db):
    if not db.run("SELECT 1 FROM pg_available_extensions WHERE name = 'timescaledb'"):
        pytest.skip(f"{programs()} has no TimescaleDB")
    settings = {"shared_preload_libraries": "timescaledb", "fsync": "off"}
    with PrivatePostgres(settings) as server, Db.create(server, "hyper") as database:
        database.as_admin("CREATE EXTENSION timescaledb")
        yield database


@pytest.fixture(params=["poll", "triggers"])
def capture(request):
    return request.param


def pytest_addoption(parser):
    parser.addoption("--wide", action="store_true", help="every case, which takes twice as long")


def pytest_collection_modifyitems(config, items):
    """Without `--wide`, cases take turns between the capture modes, and marked ones are left out."""
    if config.getoption("--wide"):
        return
    tests = defaultdict(lambda: defaultdict(list))
    for item in items:
        test, _, case = item.nodeid.partition("[")
        if "capture" in getattr(getattr(item, "callspec", None), "params", ()):
            case = repr(item.callspec.params | {"capture": None})
        tests[test][case].append(item)
    kept = set()
    for name, cases in tests.items():
        for number, modes in enumerate(cases.values()):
            item = modes[(zlib.crc32(name.encode()) + number) % len(modes)]
            mark = item.get_closest_marker("wide")
            if not mark or number < mark.kwargs.get("after", 0):
                kept.add(item)
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = [item for item in items if item in kept]


def pytest_collection_finish():
    # Searching all that is loaded for garbage, again and again, is a good part of the tests' time.
    gc.freeze()
    gc.set_threshold(50_000)
