import itertools

import pytest

from tests.support.database import Db
from transformd.demo.postgres import PrivatePostgres

_numbers = itertools.count()


@pytest.fixture(scope="session")
def spare_server():
    """A second server, which tests may crash. Nothing in it flushes the write-ahead log unasked."""
    with PrivatePostgres({"fsync": "off", "autovacuum": "off"}) as postgres:
        yield postgres


@pytest.fixture
def spare_db(spare_server):
    with Db.create(spare_server, f"spare_{next(_numbers)}") as database:
        yield database
