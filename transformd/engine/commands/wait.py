"""Bringing transforms up to all that was committed before a call, for jobs that then read them."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from transformd.compiler.reading import bounds
from transformd.engine.commands import operations
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy.deployment import locate_lineage
from transformd.engine.monitoring import status
from transformd.engine.monitoring.status import Status
from transformd.engine.transform import Transform
from transformd.errors import Invalid, NotFound, TransformdError
from transformd.store.catalog import database_clock
from transformd.store.connections import Databases, Interrupted
from transformd.store.locks import Blocked
from transformd.time.instants import EARLIEST, MINUTE, SECOND

# A writer's clock may be ahead of the database's. A row that is dated later still is not waited for.
_CLOCK_SKEW = MINUTE
_LEAST_PAUSE_SECONDS, _MOST_PAUSE_SECONDS = 0.02, 1.0


class TimedOut(TransformdError):
    """What was done until then is kept."""


def wait(databases: Databases, ids: Sequence[str], seconds: float) -> list[Status]:
    """Raises if one is stopped or red, or after `seconds`. Zero is no limit."""
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), databases.stopping.set)
    if seconds:
        timer.start()
    try:
        return _wait(databases, ids)
    except (Interrupted, Blocked):
        if not timer.finished.wait(0.1):
            raise
        raise TimedOut(
            f"{', '.join(ids)} did not catch up within {seconds:g}s; allow more time than "
            'sync.time.delay and any build take, or see "transformd status"'
        ) from None
    finally:
        timer.cancel()
        if seconds:
            timer.join()
        databases.stopping.clear()


def _wait(databases: Databases, ids: Sequence[str]) -> list[Status]:
    for name in ids:
        for followed in locate_lineage(databases, name)[1][-1].layout.follows:
            with suppress(NotFound):  # it has left only its table
                _wait(databases, [followed])
    chains = {name: _chain_of(databases, name) for name in ids}
    for name in {transform.id for chain in chains.values() for transform in chain}:
        _working(databases, name)
    try:
        # All are noted first, or rows that keep coming would have each wait out its delay in turn.
        newest = {name: _newest_row(chain) for name, chain in chains.items()}
        for name, chain in chains.items():
            _catch_up(chain, newest[name])
    except Invalid as error:  # the call was sound, and the transform is now red
        raise TransformdError(str(error)) from None
    for name in {transform.id for chain in chains.values() for transform in chain[:-1]}:
        _working(databases, name)
    return [_working(databases, name) for name in chains]


def _chain_of(databases: Databases, transform_id: str) -> list[Transform]:
    """From the one that reads a table down to this one."""
    lineage = locate_lineage(databases, transform_id)[1]
    return [Transform.open(databases, link.config.id) for link in reversed(lineage)]


def _working(databases: Databases, transform_id: str) -> Status:
    (found,) = status.read(databases, transform_id)
    if found.is_stopped:
        raise _stopped(transform_id)
    if found.health == "red":
        raise TransformdError(f"{transform_id} is red: {next(iter(found.issues.values())).message}")
    return found


def _stopped(transform_id: str) -> TransformdError:
    return TransformdError(
        f'{transform_id} is stopped; "transformd start {transform_id}" resumes it'
    )


def _newest_row(chain: list[Transform]) -> int:
    """The last sync time that some transform of the chain has yet to reach."""

    def frontier(compiled: CompiledTransform) -> int:
        with compiled.glance() as tx:
            return tx.progress.frontier

    def newest(compiled: CompiledTransform) -> int:
        source = compiled.source
        if source.plan.sync is None:
            return EARLIEST - 1
        query = source.statement(
            "last to wait for", partial(source.reading.newest_row, by_sync=True)
        )
        with compiled.glance() as tx:
            time = tx.source.value(query, bounds(start, database_clock(tx.source) + _CLOCK_SKEW))
        return EARLIEST - 1 if time is None else int(time)

    with chain[0].recording_failure():
        start = min(transform.with_compiled(frontier) for transform in chain)
        return chain[0].with_compiled(newest)


def _catch_up(chain: list[Transform], newest_row: int) -> None:
    root, stopping = chain[0], chain[0].databases.stopping
    if not root.compiled().config.is_continuous:
        operations.request_batch(root)
    # An aligned child's bucket ends only once its parent's frontier has followed the clock past it.
    follow_clock = any(each.compiled().config.settings.align_checkpoints for each in chain)
    while True:
        steps = [transform.catch_up(follow_clock=follow_clock) for transform in chain]
        for transform in chain:
            if transform.compiled().definition.is_stopped:
                raise _stopped(transform.id)
        if all(step.record and step.record.progress.frontier > newest_row for step in steps):
            break
        due_in = (newest_row + root.compiled().config.delay - steps[0].now) / SECOND
        pause = min(due_in if due_in > 0 else _MOST_PAUSE_SECONDS / 4, _MOST_PAUSE_SECONDS)
        if stopping.wait(max(pause, steps[0].rest, _LEAST_PAUSE_SECONDS)):
            raise Interrupted
    # Last, since a sweep reads no row that is past the frontier.
    if not root.compiled().feed.hears_of_every_change:
        for transform in chain:
            transform.catch_up(sweep=transform is root)
