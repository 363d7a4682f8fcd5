"""The brake: a guard against a purge that the config does not know of.

A purge shows as stored buckets that are older than the source's oldest row.
"""

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.compiler.plan import compile_plan
from transformd.compiler.reading import bounds
from transformd.compiler.statement import Statement, marker, parameter
from transformd.compiler.storage import BUCKET
from transformd.engine.compiled import CompiledTransform
from transformd.engine.storage.cells import CellWriter
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.progress import Issue
from transformd.time.instants import DAY, FOREVER, LATEST, to_iso, to_sql_text
from transformd.time.ranges import NOTHING, Ranges

MOST_ROWS = 10_000


def emptied(cells: CellWriter) -> Ranges:
    """The oldest buckets that follow the source but have no rows left in it."""
    return _survey(cells)[1]


def apply(cells: CellWriter) -> tuple[Ranges, Ranges]:
    """Hold buckets that look purged. Gives those that it releases, and those that may be emptied."""
    history = cells.history
    brake, bucketing = history.progress.brake, history.plan.bucketing
    brake.held -= history.sealed | history.dropped | history.progress.forced
    if not brake.held:
        brake.losses = [(at, rows) for at, rows in brake.losses if history.now - at < DAY]
    lost = sum(rows for _, rows in brake.losses)
    released = NOTHING
    if brake.held:
        missing = cells.stored_rows(brake.held) - cells.source_rows(
            brake.held - Ranges.between(brake.counted_before, FOREVER)
        )
        if missing <= 0 or missing + lost <= MOST_ROWS:
            released, brake.held = brake.held, NOTHING
    oldest, gone = _survey(cells)
    if oldest is None or bucketing is None:
        return released, NOTHING
    # Batches may have worn the oldest bucket down before they empty it.
    rows_now = cells.stored_rows(Ranges.between(oldest, bucketing.rounding.next(oldest)))
    peak = max(rows_now, brake.oldest_rows if oldest == brake.oldest_bucket else 0)
    brake.oldest_bucket, brake.oldest_rows = oldest, peak
    if not gone:
        return released, NOTHING
    rows = cells.stored_rows(gone) + peak - rows_now
    if not brake.held and (released or lost + rows <= MOST_ROWS):
        brake.losses = _with_loss(brake.losses, history.now, rows)
        return released, gone
    edge = Ranges.between(gone.end, bucketing.rounding.next(gone.end))
    held = brake.held | gone
    held |= edge if cells.source_rows(edge) < cells.stored_rows(edge) else NOTHING
    if held != brake.held:
        counted = history.progress.frontier if history.plan.follows_buckets else history.now
        brake.held, brake.counted_before = held, counted
    return released, NOTHING


def would_hold(dest: Session, compiled: CompiledTransform, before: Definition) -> bool:
    """Whether an earlier definition has yet to notice a purge, which a rebuild would follow."""
    new, layout = compiled.plan.bucketing, before.layout
    if not (new and layout.table and compiled.reading.seeks):
        return False
    if compiled.config.source.transform or before.config.source.transform:
        return False
    old = compile_plan(before.config, layout.table, layout.compiled_at).bucketing
    if old is None or old.key.of.signature != new.key.of.signature:
        return False
    oldest = sa.select(new.column.to_instant(sa.func.min(new.column.native)))
    oldest = oldest.select_from(compiled.reading.source).where(new.column.is_usable)
    with compiled.source_database.transaction(timeout=compiled.config.timeout) as source:
        first_row = source.value(Statement.of(oldest, pinned=True))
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


def _with_loss(losses: list[tuple[int, int]], now: int, rows: int) -> list[tuple[int, int]]:
    """Losses within an hour share an entry, which keeps the list short."""
    if losses and now - losses[-1][0] < DAY // 24:
        return [*losses[:-1], (losses[-1][0], losses[-1][1] + rows)]
    return [*losses, (now, rows)]


def _survey(cells: CellWriter) -> tuple[int | None, Ranges]:
    """The oldest bucket that the brake watches, and the run of emptied buckets from it."""
    compiled, history = cells.compiled, cells.history
    if compiled.plan.bucketing is None or compiled.config.source.transform:
        return None, NOTHING
    progress, rounding = history.progress, compiled.plan.bucketing.rounding
    start = max(progress.sealed_before, progress.dropped_before, history.aged_before)

    def edges() -> sql.Select:
        bucket = compiled.root.relation.c[BUCKET]
        return sa.select(sa.func.min(bucket), sa.func.max(bucket)).where(
            bucket >= parameter("start", "timestamptz")
        )

    query = compiled.statement("stored edges", edges, pinned=True)
    oldest, newest = cells.turn.dest.one(query, {"start": to_sql_text(start)})
    if oldest is None:
        return None, NOTHING
    # Mostly that bucket has rows, which shows without a look at other partitions or pages.
    is_scanned = not compiled.inspection.bucket_index
    some_row = compiled.statement(
        "some row", lambda: compiled.reading.oldest_row(or_any=is_scanned)
    )
    if cells.turn.source.value(some_row, bounds(oldest, rounding.next(oldest))) is not None:
        return oldest, NOTHING
    query = compiled.statement("oldest row", compiled.reading.oldest_row)
    first_row = cells.turn.source.value(query, bounds(oldest, LATEST))
    end = min(rounding.floor(FOREVER if first_row is None else first_row), rounding.next(newest))
    return oldest, Ranges.between(oldest, end) - progress.forced
