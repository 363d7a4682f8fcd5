"""The brake: a guard against a purge that the config does not know of.

A purge shows as stored buckets that are older than the source's oldest row.
"""

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.changes.source import Source
from transformd.compiler.plan import compile_plan
from transformd.compiler.statement import Statement, marker
from transformd.compiler.storage import BUCKET
from transformd.engine.storage.cells import CellWriter
from transformd.progress.record import Issue
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition
from transformd.time.instants import FOREVER, LATEST, to_iso, to_sql_text
from transformd.time.ranges import NOTHING, Ranges

MOST_ROWS = 10_000


def emptied(cells: CellWriter) -> Ranges:
    """The oldest buckets that follow the source but have no rows left in it."""
    return _survey(cells)[1]


def apply(cells: CellWriter) -> tuple[Ranges, Ranges]:
    """Hold buckets that look purged. Gives those that it releases, and those that may be emptied."""
    history = cells.history
    brake, bucketing = history.progress.brake, history.plan.bucketing
    brake.release(history.sealed | history.dropped | history.progress.backfill.forced)
    lost = brake.recent_losses(history.now)
    released = NOTHING
    if brake.held:
        missing = cells.stored_rows(brake.held) - cells.source_rows(
            brake.held - Ranges.between(brake.counted_before, FOREVER)
        )
        if missing <= 0 or missing + lost <= MOST_ROWS:
            released = brake.held
            brake.release(released)
    oldest, gone = _survey(cells)
    if oldest is None or bucketing is None:
        return released, NOTHING
    # Batches may have worn the oldest bucket down before they empty it.
    worn = brake.watch(
        oldest, cells.stored_rows(Ranges.between(oldest, bucketing.rounding.next(oldest)))
    )
    if not gone:
        return released, NOTHING
    rows = cells.stored_rows(gone) + worn
    if not brake.held and (released or lost + rows <= MOST_ROWS):
        brake.let_through(rows, history.now)
        return released, gone
    edge = Ranges.between(gone.end, bucketing.rounding.next(gone.end))
    gone |= edge if cells.source_rows(edge) < cells.stored_rows(edge) else NOTHING
    brake.hold(gone, history.progress.frontier if history.plan.follows_buckets else history.now)
    return released, NOTHING


def would_hold(dest: Session, database: Database, source: Source, before: Definition) -> bool:
    """Whether an earlier definition has yet to notice a purge, which a rebuild would follow."""
    new, layout = source.plan.bucketing, before.layout
    if not (new and layout.table and source.reading.seeks) or before.config.source.transform:
        return False
    old = compile_plan(before.config, layout.table, layout.compiled_at).bucketing
    if old is None or old.key.of.signature != new.key.of.signature:
        return False
    timed = sa.select().select_from(source.reading.source).where(new.column.is_usable)
    oldest = new.column.edge(timed, is_last=False)
    with database.transaction(timeout=before.config.timeout) as session:
        first_row = session.value(Statement.of(oldest, pinned=True))
    root = sql.quote("transformd", next(iter(layout.tables)))
    rows = Statement.of(
        f"SELECT coalesce(sum({ROW_COUNT}), 0) FROM {root} "
        f"WHERE {BUCKET} > '-infinity' AND {BUCKET} < {marker('end', 'timestamptz')}"
    )
    end = LATEST if first_row is None else old.rounding.floor(first_row)
    return bool(dest.value(rows, {"end": to_sql_text(end)}) > MOST_ROWS)


def issue(held: Ranges, transform_id: str) -> Issue | None:
    if not held:
        return None
    start, end = to_iso(held.start), to_iso(held.end)
    # With the range, since `--force` alone would also empty sealed buckets.
    confirm = f"transformd refresh {transform_id} --from {start} --to {end} --force"
    return Issue(
        "red",
        f"the rows from {start} to {end} are gone from the source, which looks like a purge, so "
        "their buckets keep their values; set source.retention to cover it, restore the rows, or "
        f'confirm the loss with "{confirm}"',
    )


def _survey(cells: CellWriter) -> tuple[int | None, Ranges]:
    """The oldest bucket that the brake watches, and the run of emptied buckets from it."""
    source, session, history = cells.source, cells.tx.source, cells.history
    if source.plan.bucketing is None:
        return None, NOTHING
    progress, rounding = history.progress, source.plan.bucketing.rounding
    start = max(progress.sealing.shut_before, history.aged_before)
    oldest, newest = cells.tables.edges(cells.tx.dest, start, FOREVER)
    if oldest is None or newest is None:
        return None, NOTHING
    # Mostly that bucket has rows, which shows without a look at other partitions or pages.
    is_scanned = not source.bucket_index
    if source.oldest_row(session, oldest, rounding.next(oldest), or_any=is_scanned) is not None:
        return oldest, NOTHING
    first_row = source.oldest_row(session, oldest, LATEST)
    end = min(rounding.floor(FOREVER if first_row is None else first_row), rounding.next(newest))
    return oldest, Ranges.between(oldest, end) - progress.backfill.forced
