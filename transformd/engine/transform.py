"""One transform, as the daemon and the commands use it."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Self, TypeVar

import psycopg

from transformd.changes.feed import Hint
from transformd.compiler.derive import REFUSED
from transformd.config.models import TransformConfig, parse_share
from transformd.engine.backfill import refill
from transformd.engine.backfill.chunks import Chunker
from transformd.engine.backfill.sweep import Sweeper
from transformd.engine.backfill.workers import Build, Watcher
from transformd.engine.checkpoint import issues
from transformd.engine.checkpoint.poll import poll
from transformd.engine.checkpoint.run import Checkpoint
from transformd.engine.checkpoint.sealed_rows import SealedRowsWatch
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy.deployment import Deployment, locate
from transformd.engine.deploy.live_view.function import basis
from transformd.engine.retention import clock_skew
from transformd.engine.retention.brake import Tripped
from transformd.engine.storage import destination
from transformd.errors import TransformdError
from transformd.progress.record import Record
from transformd.progress.runs import Run
from transformd.store import definitions, runs
from transformd.store import progress as stored
from transformd.store.bad_rows import BAD_VALUES
from transformd.store.catalog import TimeIndex
from transformd.store.connections import Databases, Interrupted, Silent
from transformd.store.failures import is_of_writing, issue_for
from transformd.store.locks import Blocked, patiently
from transformd.store.transactions import Outdated, Overtaken, Transaction

Result = TypeVar("Result")

_ATTEMPTS = 5
_BUILD_ROUND_SECONDS = 5.0
_REST_FOR_EACH_SECOND = 20
# What a statement meets when a table, column or function has gone or changed under it.
_CATALOG_ERRORS = (
    psycopg.ProgrammingError,
    psycopg.NotSupportedError,
    psycopg.errors.InvalidSchemaName,
)
_CONFLICTS = (Overtaken, psycopg.errors.SerializationFailure, psycopg.errors.DeadlockDetected)


@dataclass
class Step:
    """What one call to `Transform.step` did."""

    record: Record | None = None
    """None if the transform is stopped."""
    now: int = 0
    """The source's clock."""
    runs: list[Run] = field(default_factory=list)
    is_building: bool = False
    """Buckets are pending, so the next step should follow at once."""
    is_sweeping: bool = False
    """The sweep has more to do and the time for it, so the next step may follow at once."""
    verified_until: int | None = None
    """The poll showed that every change which the source had committed before then is applied."""
    rest: float = 0.0
    """Seconds that should pass before the next poll, to spare a source that is costly to poll."""


class Transform:
    """Not for two threads at once. Any number of processes may run the same transform."""

    def __init__(
        self,
        databases: Databases,
        config: TransformConfig,
        *,
        is_stored: bool = False,
        hints: Collection[Hint] = tuple(Hint),
    ) -> None:
        """Unless `is_stored`, the config becomes the stored definition at the first use."""
        self.id = config.id
        self.databases = databases
        self.failures = 0
        """In a row."""
        self._deployment = Deployment(databases, config, is_stored)
        self._compiled: CompiledTransform | None = None
        self._chunker = Chunker()
        self.sweeper = Sweeper(self._chunker, hints)
        self._live_basis = ""
        self._is_cautious = False
        """Whether the next checkpoint should merge nothing, and leave the changes to a build."""
        self._tripped: Tripped | None = None
        self._last_polled: Record | None = None
        self._sealed_rows = SealedRowsWatch()
        self._bad_value: psycopg.Error | None = None
        self._looks_again_at = 0.0

    @classmethod
    def open(cls, databases: Databases, transform_id: str) -> Self:
        """A transform that has been run before, with its stored config."""
        return cls(databases, locate(databases, transform_id)[1].config, is_stored=True)

    def compiled(self) -> CompiledTransform:
        """Compiled for the stored definition and the source as they were last seen."""
        if self._compiled is None:
            self._compiled = compiled = self._deployment.prepare()
            self._live_basis = basis(compiled.definition.layout, compiled.source.inspected_at)
        return self._compiled

    def recompile(self, *, adopt_refused: bool = False) -> None:
        self._compiled = None
        self._deployment.force = adopt_refused

    def with_compiled(self, action: Callable[[CompiledTransform], Result]) -> Result:
        """Do something, again if the definition or the source turns out to have changed."""
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return action(self.compiled())
            except _CONFLICTS:
                pass
            except Outdated:
                self._compiled = None
            except psycopg.errors.ProgramLimitExceeded as error:
                if self._compiled is None or "index row" not in str(error) or attempt == _ATTEMPTS:
                    raise
                self._allow_long_keys(self._compiled)
            except BaseException as error:
                if self._compiled and isinstance(error, BAD_VALUES):
                    self._name_bad_row(self._compiled, error)
                # It may have changed its definition in a transaction that did not commit.
                self._compiled = None
                if attempt > 1 or not isinstance(error, _CATALOG_ERRORS):
                    raise
        raise Blocked("the source or the definition keeps changing; it will be tried again")

    def step(
        self, *, follow_clock: bool = False, sweep: bool = True, watcher: Watcher | None = None
    ) -> Step:
        """Poll, and do one round of whatever is due. A failure is recorded and raised."""
        done: list[Run] = []
        with self.recording_failure():
            step = self.with_compiled(
                lambda compiled: self._step(compiled, done, follow_clock, sweep, watcher)
            )
        self.failures = 0
        return step

    @contextmanager
    def recording_failure(self) -> Iterator[None]:
        """An error from this block is shown in health and among the runs, and raised."""
        try:
            yield
        except Interrupted:
            raise
        except Exception as error:
            self._record_failure(error)
            raise

    def catch_up(
        self, *, follow_clock: bool = False, sweep: bool = False, watcher: Watcher | None = None
    ) -> Step:
        """Step until a checkpoint and any pending build have committed.

        With `sweep`, also until every bucket has been read since this call.
        """
        done: list[Run] = []
        sweep = sweep and self._deployment.config.sync is not None
        with self.recording_failure():
            self.sweeper.since = self._deployment.source_clock() if sweep else None
        try:
            while True:
                step = patiently(
                    lambda: self.step(follow_clock=follow_clock, sweep=sweep, watcher=watcher),
                    self.databases.stopping,
                )
                done += step.runs
                if not (step.is_building or step.is_sweeping):
                    step.runs = done
                    return step
                if self.databases.stopping.is_set():
                    raise Interrupted
        finally:
            self.sweeper.since = None

    def _step(
        self,
        compiled: CompiledTransform,
        done: list[Run],
        follow_clock: bool,
        sweep: bool,
        watcher: Watcher | None,
    ) -> Step:
        if compiled.definition.is_stopped and not self._deployment.is_stored_only:
            with compiled.databases.dest.transaction() as session:
                Transaction.load(session, session, compiled.definition)
            return Step()
        step = self.checkpoint(compiled, done, follow_clock, sweep)
        if step.is_building:
            if watcher and step.record:
                watcher(step.record)
            build = Build(compiled, self._chunker, self.databases.stopping, watcher)
            try:
                build.run(_BUILD_ROUND_SECONDS)
            except Tripped as trip:
                self._tripped = trip
            step = self.checkpoint(compiled, done, follow_clock, sweep)
        if step.record:
            self._sealed_rows.look(compiled, step.record, done, step.now)
        if step.record and refill.wanted(compiled.definition.layout, step.record):
            began = time.monotonic()
            step.is_building = refill.next_chunk(compiled, self._chunker)
            idle_share = 1 / parse_share(compiled.config.settings.max_load) - 1
            self.databases.stopping.wait((time.monotonic() - began) * idle_share)
        layout = compiled.definition.layout
        if compiled.config.dest.live_view and basis(layout, step.now) != self._live_basis:
            self._compiled = None
            self.compiled()  # which brings the live view's function up to date
        return step

    def checkpoint(
        self, compiled: CompiledTransform, done: list[Run], follow_clock: bool, sweep: bool
    ) -> Step:
        """Poll, and make one if it is due."""
        self.sweeper.only_mends = not sweep
        look = partial(poll, compiled, self.sweeper, self._last_polled, follow_clock=follow_clock)
        polled = compiled.databases.source.giving_way(
            look, compiled.config.timeout, compiled.source.relation.names
        )
        self._last_polled, began = polled.record, polled.began
        step = Step(polled.record, polled.found.now, done)
        if compiled.plan.sync and compiled.source.sync_index is not TimeIndex.ORDERED:
            step.rest = _REST_FOR_EACH_SECOND * (time.monotonic() - began)
        if (
            clock_skew.has_shut_early(polled.record.progress, step.now)
            and not polled.found.must_wait
        ):
            with compiled.transaction() as tx:
                has_reopened = clock_skew.reopen(compiled.writer(tx, step.now))
            if has_reopened:
                raise Overtaken
        if not polled.is_due:
            step.verified_until = polled.verified_until
            return step
        try:
            started = time.perf_counter()
            with compiled.transaction() as tx:
                result = Checkpoint(compiled, tx, polled, started)
                tripped, self._tripped = self._tripped, None
                result.run(self.sweeper, cautious=self._is_cautious, tripped=tripped)
        except Tripped as trip:
            self._tripped = trip
            raise Overtaken from None
        except psycopg.errors.QueryCanceled:
            # Trying the same again would only time out again.
            spent = time.monotonic() - began
            if not self.sweeper.was_cut_off(spent):
                self._is_cautious = spent >= compiled.config.timeout > 0
            elif self.sweeper.since is None:
                with compiled.databases.dest.transaction() as session:
                    stored.set_issue(
                        session, compiled.definition.number, "sweep", issues.CUT_OFF_SWEEP
                    )
                raise Overtaken from None  # the sweep now rests, and the checkpoint goes alone
            raise
        except (psycopg.DatabaseError, TransformdError) as error:
            if self._is_cautious or not _may_be_a_bad_value(error):
                raise
            # The log keeps a value that can't be merged even after its row has been mended.
            self._is_cautious = True
            raise Outdated from error
        self._is_cautious = False
        if result.acknowledged:
            compiled.feed.confirm(tx.progress, result.acknowledged)
        done += result.runs
        step.record = tx.record
        step.record.built = []
        step.is_building = tx.progress.is_building
        step.rest += _REST_FOR_EACH_SECOND * result.seconds_rereading
        others = sum(run.duration_in_ms for run in result.runs if run.kind == "checkpoint") / 1000
        self.sweeper.pay(time.monotonic() - began - others)
        agenda = self.sweeper.agenda(compiled, tx.progress, step.now)
        step.is_sweeping = self.sweeper.goes_on(agenda)
        return step

    def _allow_long_keys(self, compiled: CompiledTransform) -> None:
        self._compiled = None
        tables = compiled.tables
        with compiled.transaction() as tx:
            tables.layout.dest.long_keys = True
            tables.follow_layout()
            if tables.layout.is_published:
                destination.reindex(tx.dest, tables.publishing, tables.layout)
            definitions.save(tx.dest, tx.definition)

    def _name_bad_row(self, compiled: CompiledTransform, error: psycopg.Error) -> None:
        """A failure repeats every few seconds, and looking for its row must not load the source."""
        began, known, message = time.monotonic(), self._bad_value, error.diag.message_primary
        if known and known.diag.message_primary == message and began < self._looks_again_at:
            error.__notes__ = getattr(known, "__notes__", [])
            return
        with suppress(psycopg.Error, TransformdError):
            with compiled.glance() as tx:
                unbuilt = tx.record.unbuilt
            compiled.source.bad_rows.annotate(error, compiled.databases.source, unbuilt)
        self._bad_value, self._looks_again_at = error, began + 50 * (time.monotonic() - began)

    def _record_failure(self, error: Exception) -> None:
        self.failures += 1
        issue = issue_for(error, self.failures)
        # The failure may well be that this database is out of reach.
        with (
            suppress(psycopg.Error, TransformdError),
            self._deployment.dest_database().transaction(timeout=5) as session,
        ):
            if definition := definitions.find(session, self.id):
                stored.set_issue(session, definition.number, "failure", issue)
                runs.record_failure(
                    session, definition.number, issue.message, is_of_writing=is_of_writing(error)
                )


def _may_be_a_bad_value(error: Exception) -> bool:
    if isinstance(error, psycopg.Error):
        is_raised = isinstance(error, psycopg.errors.RaiseException) or error.sqlstate == REFUSED
        return is_raised or isinstance(error, psycopg.DataError)
    return not isinstance(error, Blocked | Interrupted | Silent)
