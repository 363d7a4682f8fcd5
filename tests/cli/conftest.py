from pathlib import Path

import pytest

from tests.support.commands import invoke

SALES = """
    CREATE TABLE sales (id serial PRIMARY KEY, at timestamptz, shop text, price numeric, note text);
    CREATE INDEX ON sales (at);
    INSERT INTO sales (at, shop, price)
    SELECT timestamptz '2024-01-01Z' + n * interval '6 hours', 'shop ' || n % 3, n + 0.5
    FROM generate_series(0, 399) n
"""
DAILY = """\
id: daily
source:
  table: sales
  retention: forever
sync:
  time: {field: at, delay: 1s}
  capture: poll
pivot:
  group_by:
    day: {date_histogram: {field: at, calendar_interval: 1d, time_zone: America/New_York}}
    shop: {terms: {field: shop}}
  aggregations:
    total: {sum: {field: price}}
"""


@pytest.fixture
def cli(db, tmp_path, monkeypatch):
    """The command line, in an empty folder and on an empty database."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRANSFORMD_DATABASE_URL", db.url)
    return invoke


@pytest.fixture
def daily(db, cli):
    """Fills `sales`. Writes daily.yaml with some texts replaced by others, and gives its path."""

    def write(*changes):
        text = DAILY
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        Path("daily.yaml").write_text(text)
        return "daily.yaml"

    db.run(SALES)
    return write


@pytest.fixture
def catalog(db):
    """Gives all that has been created in the database."""
    return lambda: db.run("""
        SELECT nspname::text FROM pg_namespace WHERE nspname !~ '^pg_'
        UNION ALL SELECT oid::regclass::text FROM pg_class WHERE oid > 16383
        UNION ALL SELECT tgname FROM pg_trigger ORDER BY 1
    """)
