"""What a checkpoint decides. None of this needs a database."""

import pytest

from tests.support import events
from tests.support.database import config_of
from tests.support.rollups import between, instant
from transformd.changes.feed import Changes, Delta, Snapshot
from transformd.compiler.plan import compile_plan
from transformd.compiler.reading import Form, Pass, Read, Reading
from transformd.compiler.selection import Selection
from transformd.engine.checkpoint.plan import plan_checkpoint
from transformd.expressions.types import Column, Table
from transformd.progress.brake import Brake
from transformd.progress.history import History
from transformd.progress.parts import Backfill, Counters, Progress, Sealing
from transformd.time.ranges import EVERYTHING, NOTHING

TYPES = {"ts": "timestamptz", "updated_at": "timestamptz", "k": "text", "v": "int4"}
TABLE = Table("public", "ev", {name: Column(name, kind, kind) for name, kind in TYPES.items()})
NOW = instant("20:00")
LOG = Delta(Pass(Read(Form.LOG), {}))
BY_UPDATE = {"sync": {"time": {"field": "updated_at"}}}


def history(capture="triggers", config=None, **parts):
    plan = compile_plan(config_of(events.hourly(capture, **config or {})), TABLE, NOW)
    usual = {"backfill": Backfill(is_built=True), "counters": Counters(checkpoint_at=NOW)}
    return History(plan, Progress(**usual | parts), NOW)


def changes(*rereads, **found):
    return Changes(Snapshot(NOW, ""), rereads=[Selection(times) for times in rereads], **found)


def reads(known, window):
    return list(Reading(known.plan, True).window(window.start, window.end))


def merged(known, work):
    return [delta.read for delta in work.merges(known.live, Reading(known.plan, True))]


def test_new_rows_are_merged():
    known, window = history(), between("19:10", "19:20")
    work = plan_checkpoint(known, changes(window=window))
    assert merged(known, work) == reads(known, window) != []
    assert not (work.rebuild or work.pending)


def test_a_long_window_merges_its_head_and_leaves_whole_buckets_to_a_build():
    known = history()
    work = plan_checkpoint(known, changes(window=between("10:10", "19:20")))
    assert merged(known, work) == reads(known, between("10:10", "11:00"))
    assert work.pending == between("11:00", "20:00")


def test_the_first_few_buckets_are_read_at_once_and_the_others_by_a_build():
    found = changes(between("02:30", "04:10"), between("10:00", "12:00"), between("15:05", "15:06"))
    work = plan_checkpoint(history(), found)
    assert work.rebuild.buckets == between("02:00", "05:00") | between("15:00", "16:00")
    assert work.pending == between("10:00", "12:00")


def test_nothing_is_merged_into_a_bucket_that_is_read_again():
    known = history(backfill=Backfill(between("03:00", "04:00"), is_built=True))
    found = changes(between("18:50", "18:51"), window=between("18:55", "19:05"), deltas=[LOG])
    window, log = plan_checkpoint(known, found).merges(known.live, Reading(known.plan, True))
    assert [window.read] == reads(known, between("19:00", "19:05"))
    assert ~log.buckets == between("03:00", "04:00") | between("18:00", "19:00")


def test_sealed_and_held_buckets_are_not_read_again():
    known = history(sealing=Sealing(instant("05:00")), brake=Brake(between("05:00", "06:00")))
    work = plan_checkpoint(known, changes(between("04:00", "07:00")))
    assert work.rebuild.buckets == between("06:00", "07:00")


@pytest.mark.parametrize(("capture", "merges"), [("triggers", True), ("poll", False)])
def test_rows_that_may_have_been_counted_before_are_not_merged(capture, merges):
    work = plan_checkpoint(history(capture, BY_UPDATE), changes(window=between("19:10", "19:20")))
    assert bool(work.window) == merges


@pytest.mark.parametrize(
    ("config", "pending"), [({}, between("19:00", "20:00")), (BY_UPDATE, EVERYTHING)]
)
def test_a_cautious_checkpoint_leaves_everything_to_a_build(config, pending):
    found = changes(window=between("19:10", "19:20"))
    work = plan_checkpoint(history(config=config), found, cautious=True)
    assert (work.pending, work.window, work.rebuild) == (pending, NOTHING, Selection())


@pytest.mark.parametrize(("last_run", "is_missed"), [("20:00", False), ("09:00", True)])
def test_a_window_over_aged_buckets_is_a_missed_check_after_downtime(last_run, is_missed):
    known = history(config={"source": {"retention": "6h"}}, counters=Counters(1, instant(last_run)))
    assert (
        plan_checkpoint(known, changes(window=between("09:00", "20:00"))).missed_check == is_missed
    )
