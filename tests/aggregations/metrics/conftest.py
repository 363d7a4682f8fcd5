import pytest

from tests.aggregations.metrics import pivots


@pytest.fixture(params=pivots.SETUPS, ids=["poll", "triggers", "remote"])
def setup(request, db):
    """The capture mode, and the destination's database."""
    capture, is_remote = request.param
    return capture, request.getfixturevalue("other_db") if is_remote else db


@pytest.fixture
def ev(db):
    """A database with the empty table of `pivots`."""
    pivots.create(db)
    return db
