import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "configs" / "api_latency.yaml"


def test_api_latency_keeps_days_whose_minutes_are_dropped(db):
    db.run(
        "\n".join(line[1:] for line in EXAMPLE.read_text().splitlines() if line.startswith("#  "))
    )
    db.run("""
        INSERT INTO requests
        SELECT day + n * interval '80 s', '/' || n % 3, CASE n % 10 WHEN 0 THEN 503 ELSE 200 END, n % 50, n
        FROM generate_series(1, 1000) n, unnest('{2, 60}'::int[]) age,
             LATERAL (SELECT date_trunc('day', now()) - age * interval '1 day') d(day)
    """)
    command = [sys.executable, "-m", "transformd", "run", "--once", EXAMPLE, "--database", db.url]
    subprocess.run(command, check=True)
    day = (1000, pytest.approx(990, rel=0.01), 50, 500.5, 100)
    assert db.run("SELECT doc_count, ms_99, users, mean_ms, errors FROM api_1d") == [day, day]
    assert db.value("SELECT sum(doc_count) FROM api_1m") == 1000
