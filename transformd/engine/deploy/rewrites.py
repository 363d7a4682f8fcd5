"""Noticing that a migration has changed the values in a table, while sealed buckets keep the old.

No catalog keeps what `ALTER ... TYPE ... USING` did, or how a swapped table was filled. So before
the buckets are read again, a few are compared with the source.
"""

from functools import partial
from itertools import islice

from transformd import sql
from transformd.changes.catalog import Survey
from transformd.compiler import writing
from transformd.compiler.selection import Selection
from transformd.compiler.statement import Parameters, Statement
from transformd.engine.compiled import CompiledTransform
from transformd.engine.retention.census import Census
from transformd.engine.storage.cells import CellWriter
from transformd.progress.record import Issue
from transformd.time.instants import EARLIEST, LATEST, to_iso
from transformd.time.ranges import Ranges

KIND = "rewritten"
_BUCKETS, _ROWS = 5, 300_000
"""The most in each of three samples."""

# A system column's row is as old as the table.
_WAS_ALTERED = Statement.fixed("""
    SELECT EXISTS (
        SELECT FROM pg_attribute used JOIN pg_attribute system USING (attrelid)
        WHERE attrelid = %(oid)s::oid AND system.attnum = -1 AND used.xmin <> system.xmin
          AND used.attname = ANY(%(columns)s::name[]))
""")


def check(compiled: CompiledTransform, survey: Survey) -> None:
    """Before the catalog's change is recorded, so that no crash can skip this."""
    known, source = compiled.definition.layout.source, compiled.source
    if not (compiled.feed.reads_raw_rows and compiled.plan.bucketing and known.shape):
        return
    old, new = known.members, survey.members
    has_new_files = any(old[oid].file != new[oid].file for oid in old.keys() & new.keys())
    is_rewritten = has_new_files and source.relation.kind != "m"
    if not is_rewritten and survey.shape == known.shape:
        return
    with compiled.transaction() as tx:
        cells = compiled.writer(tx)
        history, columns = cells.history, [c.name for c in source.plan.fields.used_columns]
        kept = history.kept
        if not (cells.has_cells(kept) or (history.dropped and compiled.definition.layout.children)):
            return
        details: Parameters = {"oid": source.relation.oid, "columns": sql.array_text(columns)}
        is_retyped = is_rewritten and tx.source.value(_WAS_ALTERED, details)
        comparable = Ranges.between(EARLIEST, LATEST) - compiled.definition.layout.gaps
        comparable -= history.progress.pending | history.progress.brake.held
        # Sealed cells may be from an earlier edition, so they are asked only with good reason.
        sealed = _compare(cells, comparable & kept, newest_first=True) if is_retyped else {}
        unsealed = comparable - kept
        live = _compare(cells, unsealed) | _compare(cells, unsealed, newest_first=True)
        sealed = {bucket: share for bucket, share in sealed.items() if share is not None}
        if sealed and not any(sealed.values()):
            if _have_changed(list(live.values()), is_retyped=True):
                tx.set_issues({KIND: None})  # the later values have been changed back
        elif _have_changed([*sealed.values(), *live.values()], is_retyped=is_retyped):
            tx.set_issues({KIND: _issue(compiled.config.id, history.kept_before)})


def _compare(
    cells: CellWriter, buckets: Ranges, *, newest_first: bool = False
) -> dict[int, float | None]:
    """For a few buckets that still have rows, the share of their cells that differ.

    It is None if the number of rows does, which any late insert explains.
    """
    shares, rows = dict[int, float | None](), 0
    stored = Census.of(cells, buckets).stored(buckets, newest_first=newest_first)
    # With no index, each one costs a scan of the whole table.
    for start, had in islice(stored, _BUCKETS if cells.source.bucket_index else 1):
        bucket = cells.source.reading.buckets_at([start])
        if has := cells.source_rows(bucket).get(start):
            shares[start] = _share_differing(cells, bucket) if has == had else None
        if (rows := rows + had) > _ROWS:
            break
    return shares


def _share_differing(cells: CellWriter, bucket: Ranges) -> float:
    reads = cells.source.reading.passes(Selection(bucket), cells.history.progress.frontier)
    return max(
        float(cells.staging.run(table, read, "share", partial(writing.share_differing, table))[0])
        for read in reads
        for table in cells.tables.cells.values()
    )


def _have_changed(shares: list[float | None], *, is_retyped: bool) -> bool:
    """Updates that no run has seen yet change a few cells. A migration changes most buckets."""
    known = [share for share in shares if share is not None]
    if is_retyped:  # to convert the time, or a column that is filtered on, moves rows
        return 2 * sum(map(bool, known)) > len(known) if known else len(shares) > 2
    return len(known) > 1 and all(known) and sum(known) > len(known) / 2


def _issue(transform_id: str, kept_before: int) -> Issue:
    end = to_iso(kept_before)
    return Issue(
        "yellow",
        f"a migration has changed the source's values, so the buckets before {end}, which are "
        "sealed, may be in other units than the later ones; if their raw rows are all still there, "
        f'run "transformd refresh {transform_id} --to {end} --force", which loses the history of any '
        f'that are gone; to keep them as they are, run "transformd seal {transform_id} --before {end} --accept"',
    )
