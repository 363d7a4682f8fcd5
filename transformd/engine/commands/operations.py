"""What an operator can ask of a transform. Each returns once its work has committed."""

from collections.abc import Callable
from dataclasses import replace

import psycopg

from transformd.changes import feeds
from transformd.engine.backfill.workers import Watcher
from transformd.engine.commands import open_writers
from transformd.engine.commands.erase import erase as erase
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy import batch, rewrites
from transformd.engine.deploy.deployment import locate, note_destination
from transformd.engine.deploy.uninstall import remove_state
from transformd.engine.retention import sealed_empty, unfilled
from transformd.engine.storage.cells import CellWriter
from transformd.engine.transform import Step, Transform
from transformd.errors import Invalid, TransformdError
from transformd.progress.history import History
from transformd.store import definitions, heartbeat
from transformd.store.connections import Databases
from transformd.store.failures import explain
from transformd.store.locks import patiently
from transformd.time.instants import to_iso
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges


def run_once(transform: Transform, watcher: Watcher | None = None) -> Step:
    """All work that is due, with a whole sweep if the transform has one."""

    def prepare() -> CompiledTransform:
        with transform.recording_failure():
            compiled = transform.with_compiled(lambda compiled: compiled)
            if not compiled.config.is_continuous and not compiled.definition.is_stopped:
                request_batch(transform)
        return compiled

    compiled = patiently(prepare, transform.databases.stopping)
    with compiled.databases.dest.transaction() as session:
        heartbeat.forget(session, transform.id)  # cron may have taken over from a daemon
    sweeps = not compiled.feed.hears_of_every_change or compiled.config.sweep_share > 0
    return transform.catch_up(follow_clock=True, sweep=sweeps, watcher=watcher)


def waiting_rows(transform: Transform) -> int:
    """How many rows are newer than the last checkpoint's upper bound."""

    def count(compiled: CompiledTransform) -> int:
        with compiled.glance() as tx:
            return compiled.source.rows_from(tx.source, tx.progress.frontier)

    return transform.with_compiled(count)


def mark(transform: Transform, choose: Callable[[CellWriter], Ranges]) -> Ranges:
    """Make buckets pending. `choose` may also change the progress, which commits with them."""

    def apply(compiled: CompiledTransform) -> Ranges:
        with compiled.transaction() as tx:
            cells, definition = compiled.writer(tx), tx.definition
            history, buckets = cells.history, choose(cells)
            layout = unfilled.narrowed(definition.layout, history)
            if tx.progress.backfill.forced and layout != definition.layout:
                definitions.save(tx.dest, replace(definition, layout=layout))
            tx.mark_pending(history, buckets)
            tx.save()
        return buckets

    return transform.with_compiled(apply)


def request_refresh(
    transform: Transform, times: Ranges = EVERYTHING, *, force: bool = False
) -> Ranges:
    """Mark the whole buckets that hold some times. Gives those that were left out as sealed or held."""
    skipped = []

    def choose(cells: CellWriter) -> Ranges:
        history, progress, bucketing = cells.history, cells.tx.progress, cells.source.plan.bucketing
        if bucketing is None and times != EVERYTHING:
            raise Invalid("this transform has no date buckets; refresh it without --from and --to")
        buckets = cells.source.plan.cover(times) - history.dropped
        buckets -= Ranges.before(progress.sealing.orphaned_before)
        if force:
            progress.backfill.force(buckets, times)
            progress.brake.restart(progress.brake.held - buckets)
            if not cells.has_cells(history.sealed):
                cells.tx.set_issues({rewrites.KIND: None})
        elif transform.compiled().feed.reads_raw_rows:
            sealed_empty.take_in(cells, buckets)
        skipped.append(buckets - history.live)
        return buckets & history.live

    mark(transform, choose)
    return skipped[-1]


def refresh(
    transform: Transform,
    times: Ranges = EVERYTHING,
    *,
    force: bool = False,
    watcher: Watcher | None = None,
) -> tuple[Step, Ranges]:
    """Also gives the buckets that were left out as sealed or held."""
    skipped = request_refresh(transform, times, force=force)
    return transform.catch_up(watcher=watcher), skipped


def request_reset(transform: Transform, *, force: bool = False) -> None:
    """With `force`, sealed buckets go too, and a config that was refused for their sake is taken."""
    if force:
        transform.recompile(adopt_refused=True)
    request_refresh(transform, force=force)


def reset(transform: Transform, *, force: bool = False, watcher: Watcher | None = None) -> Step:
    request_reset(transform, force=force)
    return transform.catch_up(watcher=watcher)


def seal(transform: Transform, before: int, *, accept: bool = False) -> int:
    """Bring the buckets that end by `before` up to date and close them. Gives `sealed_before`.

    With `accept`, the sealed values stand although a migration has changed the source's.
    """

    compiled = transform.with_compiled(lambda compiled: compiled)
    if (bucketing := compiled.plan.bucketing) is None:
        raise Invalid("only date buckets can be sealed, and this transform has no date_histogram")
    end = bucketing.rounding.floor(before)
    latest = bucketing.ended_by(compiled.databases.source_clock() - compiled.config.delay)
    if end > latest:
        raise Invalid(
            f"that period has not ended{' in every zone' * bool(bucketing.lag)}; "
            f"the latest that can be sealed is {to_iso(latest)}"
        )

    def choose(cells: CellWriter) -> Ranges:
        cells.tx.progress.sealing.close(end)
        if accept:
            cells.tx.set_issues({rewrites.KIND: None})
        return _unverified(transform, cells.history, end)

    _bring_source_up_to_date(transform, end)
    mark(transform, choose)
    record = transform.catch_up(follow_clock=True).record
    assert record
    return record.progress.sealing.sealed_before


def set_stopped(databases: Databases, transform_id: str, *, stopped: bool) -> None:
    """Starting a batch transform has it built again."""
    database, found = locate(databases, transform_id)
    with database.transaction(timeout=0) as session:
        definition = definitions.locked(session, found)
        definition.is_stopped = stopped
        definitions.save(session, definition)
    if not stopped and not definition.config.is_continuous:
        request_batch(Transform.open(databases, transform_id))


def delete(
    databases: Databases, transform_id: str, *, drop_dest: bool = False, force: bool = False
) -> list[str]:
    """The triggers go before the state commits, so that a failure leaves none without an owner.

    With `force`, they may stay in a database that is out of reach. Gives warnings about what stays.
    """
    database, found = locate(databases, transform_id)

    def attempt() -> list[str]:
        with database.transaction(pinned=False, timeout=0, pauses=True) as session:
            definition = remove_state(session, found, drop_dest=drop_dest)
            if not feeds.may_have_installed(definition):
                return []
            try:
                source = databases.at(definition.config.source.url)
                with source.transaction():
                    pass
            except (psycopg.OperationalError, Invalid) as error:
                if force:
                    return [
                        "its triggers stay in the source, which is out of reach; if that database "
                        "returns and no other transform reads that table, "
                        f'run "{feeds.uninstalling_sql(definition)}" in it'
                    ]
                raise TransformdError(
                    f"the triggers can't be removed from the source: {explain(error)}; if that "
                    f'database is gone for good, run "transformd delete {transform_id} --force"'
                ) from None
            with source.transaction(pinned=False) as in_source:
                return feeds.uninstall(session, in_source, definition)

    warnings = patiently(attempt, databases.stopping)
    if database is not databases.default:
        note_destination(databases, transform_id, None)
    return warnings


def request_batch(transform: Transform) -> None:
    def move_clock(compiled: CompiledTransform) -> None:
        databases = compiled.databases
        batch.move_clock(databases.dest, compiled.definition, databases.source_clock())

    transform.with_compiled(move_clock)
    mark(transform, lambda cells: cells.history.live)


def _unverified(transform: Transform, history: History, end: int) -> Ranges:
    """The buckets before `end` in which a change may have gone unseen."""
    hears_of_all = transform.compiled().feed.hears_of_every_change
    return NOTHING if hears_of_all else history.cover(Ranges.before(end))


def _bring_source_up_to_date(transform: Transform, end: int) -> None:
    """A parent by running it, and a table by waiting for its writers."""
    if parent_id := transform.with_compiled(lambda compiled: compiled.config.source.transform):
        parent = Transform.open(transform.databases, parent_id)
        _bring_source_up_to_date(parent, end)
        mark(parent, lambda cells: _unverified(parent, cells.history, end))
        parent.catch_up(follow_clock=True)
    else:
        wait = transform.databases.stopping.wait
        transform.with_compiled(
            lambda c: open_writers.wait_for(c.databases.source, c.source, end, wait)
        )
