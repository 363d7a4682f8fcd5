import pytest

from tests.support import conformance


@pytest.fixture(scope="session")
def recorded(new_db):
    """A database with the tables of the recorded cases. Tests leave their rows alone."""
    with new_db() as database:
        for table in conformance.FOLDERS:
            conformance.load(database.connection, table)
        yield database
