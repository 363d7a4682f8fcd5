"""A year of ordinary life. No purged row is ever lost while health is green.

To run it wider: TRANSFORMD_YEAR_SEEDS="0 1 2 3" TRANSFORMD_YEAR_DENSITY=1 pytest -s tests/faults/test_year.py
"""

import os
import sys
from contextlib import ExitStack

import pytest

from tests.support.year import NAMES, PURGES, Year
from transformd.time.ages import Age

SEEDS = [int(seed) for seed in os.environ.get("TRANSFORMD_YEAR_SEEDS", "0").split()]
DENSITY = float(os.environ.get("TRANSFORMD_YEAR_DENSITY", "0.05"))


@pytest.fixture
def year(new_db):
    with ExitStack() as stack:

        def another_db():
            return stack.enter_context(new_db())

        yield lambda seed: Year(another_db(), another_db, seed, DENSITY)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_purged_row_is_lost(year, seed):
    seen = year(seed).live()
    sys.stdout.write(f"{dict(seen)}\n")
    assert all(seen[f"purged by {way}"] > 0 for way in PURGES)
    assert all(seen[f"{name} green"] > 0.8 * seen["checks"] for name in NAMES)


@pytest.mark.wide
def test_it_finds_the_loss_if_months_count_at_their_longest(year, monkeypatch):
    monkeypatch.setattr(Age, "at", lambda age, now: age.span.longest)
    with pytest.raises(AssertionError, match=r"is green at .*, but wrong in"):
        year(0).live()
