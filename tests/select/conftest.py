import pytest

from tests.support import selects


@pytest.fixture
def filled(db):
    db.run(selects.TABLE)
    selects.add_rows(db, 80)
    return db
