"""How the share of the time is divided, by a clock of the test's own."""

from collections import Counter

import pytest

from transformd.engine.backfill.agenda import MENDING, Task
from transformd.engine.backfill.budget import Budget

SHARE, PERIOD, DAY = 0.02, 10, 86_400


def shares(steps):
    """Of a day in which each task takes every step that it may, of so many seconds."""
    now, spent = 0, Counter()
    budget = Budget(SHARE, PERIOD, lambda: now)
    while now < DAY:
        now += PERIOD
        for task, seconds in steps.items():
            while budget.allows(task):
                budget.spend(task, seconds)
                spent[task] += seconds / DAY
    return spent


@pytest.mark.parametrize("seconds", [0.05, 3])
def test_a_task_alone_gets_the_whole_share(seconds):
    assert shares({Task.PASS: seconds}).total() == pytest.approx(SHARE, rel=0.01)


def test_looking_and_mending_each_keep_to_the_share_and_no_task_starves():
    spent = shares({task: 0.1 * task.value for task in Task})
    mending = sum(spent[task] for task in MENDING)
    assert [mending, spent.total() - mending] == pytest.approx([SHARE, SHARE], rel=0.01)
    assert min(spent.values()) > SHARE / 40


def test_a_task_that_only_saves_up_gives_way_to_one_that_waits():
    now = 0
    budget = Budget(SHARE, PERIOD, lambda: now)
    budget.spend(Task.COUNT, 2)
    budget.spend(Task.SCAN, 2)
    now = 15
    assert budget.allows(Task.SCAN)


def test_a_step_that_was_cut_off_is_paid_for_before_any_other():
    now = 0
    budget = Budget(SHARE, PERIOD, lambda: now)
    budget.pause(60)
    now = 2990
    assert not any(map(budget.allows, Task))
    now = 3010
    assert all(map(budget.allows, Task))
