"""The brake: a guard against a purge that the config does not know of.

Before rows are first lost, it marks how many the oldest and the newest buckets have. Comparing the
source with those marks shows a purge whole, however many batches and transactions it takes. That
costs reads, so it is done only before a build, and when enough rows have gone to matter.
"""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, partial

from transformd.changes.source import Source
from transformd.compiler.plan import compile_plan
from transformd.compiler.reading import Reading
from transformd.engine.retention.census import Census
from transformd.engine.retention.purge_watch import Watch
from transformd.engine.retention.purges import MOST_ROWS, Stretch, purged_run
from transformd.engine.storage.cells import CellWriter
from transformd.progress.brake import Brake
from transformd.progress.record import Issue
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition
from transformd.time.instants import EARLIEST, LATEST, to_iso
from transformd.time.ranges import NOTHING, TIMELESS, Ranges

_LEAST_BATCH = 100


class Tripped(Exception):
    """The transaction may have followed a purge. The next checkpoint must look before it changes any cell."""

    def __init__(self, brake: Brake, rows: int) -> None:
        self.brake, self.rows = brake, rows


@dataclass
class Guard:
    """For one checkpoint, or one chunk of a build."""

    cells: CellWriter
    reads_raw_rows: bool
    tripped: Tripped | None = None
    """What ended the last attempt."""
    _has_looked: bool = False

    def before_work(self, pending: Ranges) -> Ranges:
        """Hold the buckets that look purged. Gives those that are held no longer."""
        history, brake = self.cells.history, self.cells.history.progress.brake
        if self.tripped:
            brake.adopt(self.tripped.brake)
        brake.release(history.sealed | history.dropped | history.progress.backfill.forced)
        released = NOTHING
        if brake.held and (not self._is_on or Watch(self.cells).may_release()):
            released = brake.held
            brake.restart()
        pending = (pending | released) & history.live
        brake.watch_build(bool(pending) and bool(self.tripped or brake.held or brake.is_wary))
        if self._is_on and (self.tripped or brake.held or brake.is_wary):
            Watch(self.cells, self.tripped.rows if self.tripped else 0).look(pending)
            self._has_looked = True
        return released - brake.held

    def before_chunk(self) -> None:
        """For a build's worker, which can't store what it finds, and so raises `Tripped`."""
        brake = self.cells.history.progress.brake
        if self._is_on and brake.is_wary:
            before, self._has_looked = deepcopy(brake), True
            Watch(self.cells).look(self.cells.tx.record.unbuilt)
            if brake.held != before.held:
                raise Tripped(before, 0)

    def after_chunk(self) -> None:
        """Most builds lose no row, and pay nothing. The first chunk that does is undone."""
        if not self._has_looked and self._lost():
            raise Tripped(self.cells.history.progress.brake, 0)

    def after_work(self, *, may_be_more: bool) -> None:
        """Raises `Tripped` if the rows that cells have just lost may have been purged.

        `may_be_more` if others may have gone with them, which the feed has yet to find.
        """
        brake = self.cells.history.progress.brake
        if not (lost := self._lost()):
            return
        held, rows = brake.held, lost.total()
        watch = Watch(self.cells, rows)
        watch.renew_marks()
        is_old = min(lost) < brake.marked_before
        if not self.tripped:
            brake.count(rows, is_old=is_old)
        is_due = may_be_more or brake.unjudged > MOST_ROWS or (is_old and brake.worn > 0)
        if is_due and not self._has_looked and watch.suspect():
            raise Tripped(brake, rows)
        if rows >= _LEAST_BATCH:
            watch.hold_gaps([bucket for bucket, _ in lost.most_common(2)])
        if brake.held != held:
            raise Tripped(brake, rows)

    def _lost(self) -> Counter[int]:
        """By bucket, the rows that this transaction has taken from the cells."""
        exempt = TIMELESS | self.cells.history.progress.backfill.forced
        lost = -self.cells.tx.growth if self._is_on else Counter[int]()
        return Counter({bucket: rows for bucket, rows in lost.items() if bucket not in exempt})

    @property
    def _is_on(self) -> bool:
        plan = self.cells.source.plan
        return self.reads_raw_rows and plan.bucketing is not None and plan.config.settings.brake


def would_hold(dest: Session, database: Database, source: Source, before: Definition) -> bool:
    """Whether an earlier definition has yet to notice a purge, which a rebuild would follow."""
    layout = before.layout
    if not layout.table or before.config.source.transform or not source.plan.config.settings.brake:
        return False
    plan = compile_plan(before.config, layout.table, layout.compiled_at)
    if plan.bucketing is None:
        return False
    # The old definition's other columns may have gone, so all rows are counted.
    old, new, table = source, source.plan.bucketing, source.relation.table
    if new is None or new.key.signature != plan.bucketing.key.signature:
        column = plan.bucketing.column.column
        if table.qualified != layout.table.qualified or table.columns.get(column.name) != column:
            return False
        old = replace(source, reading=Reading(plan, seeks=False))
    with database.transaction(snapshot=True, timeout=before.config.timeout) as session:
        count = partial(old.raw_rows, session)
        watched, is_indexed = Ranges.between(EARLIEST, LATEST), bool(source.bucket_index)
        census = Census(
            dest, layout.root_table, plan.bucketing.rounding, watched, count, is_indexed
        )
        newest = cache(lambda: census.as_in_source(census.ends(source.inspected_at)[1]))
        run = purged_run(map(census.as_in_source, census.marks()), newest)
    return Stretch.of(run).lost > MOST_ROWS


def issue(brake: Brake, transform_id: str) -> Issue | None:
    if not brake.held:
        return None
    start, end = to_iso(brake.held.start), to_iso(brake.held.end)
    # With the range, since `--force` alone would also empty sealed buckets.
    confirm = f"transformd refresh {transform_id} --from {start} --to {end} --force"
    missed = f", but for up to {brake.slipped:,} rows that went before" if brake.slipped else ""
    return Issue(
        "yellow" if brake.is_gradual else "red",
        f"rows from {start} to {end} are gone from the source, which looks like a purge, so their "
        f"buckets keep their values{missed}; set source.retention to cover it, restore the rows, "
        f'or confirm the loss with "{confirm}"',
    )
