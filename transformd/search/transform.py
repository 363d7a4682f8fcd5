"""A search that is answered from a transform's rollup, as if it had been sent to the raw table."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.answers import View
from transformd.aggregations.levels import Level
from transformd.aggregations.scope import Scope
from transformd.compiler.derive import Derivation, derive
from transformd.compiler.plan import Plan, sql_expressions
from transformd.compiler.rollup import Rollup
from transformd.compiler.statement import Statement
from transformd.engine.chains import find_parent, open_rollup
from transformd.engine.inspection import database_clock
from transformd.engine.preparation import locate
from transformd.errors import Invalid, NotFound, TransformdError
from transformd.expressions.fields import Fields
from transformd.search.answering import levels_of, respond
from transformd.search.cells import Cells
from transformd.search.clock import Clock
from transformd.search.request import Request, parsed
from transformd.search.scans import Scans
from transformd.search.stored import Remote, Stored
from transformd.search.table import check_trust
from transformd.sql import Expr
from transformd.store import catalog, definitions, progress
from transformd.store.connections import Database, Databases, Session
from transformd.store.definitions import Definition
from transformd.store.progress import Record
from transformd.time.formats import format_date
from transformd.time.instants import EARLIEST, FOREVER, LATEST, to_iso, to_sql
from transformd.time.ranges import NOTHING, TIMELESS, Ranges


def search_transform(
    databases: Databases,
    transform_id: str,
    body: object,
    *,
    trusted: bool = True,
    timeout: float = 300,
    base: Path | None = None,
) -> dict[str, Any]:
    """Elasticsearch's response, with a `rollup` member that says how current it is."""
    with parsed(body, base if trusted else None) as request, ExitStack() as stack:
        check_trust(body, trusted=trusted)
        clock = Clock(request.seconds(timeout))
        database, located = locate(databases, transform_id)
        with clock.reading(database) as session:
            first = _chain(session, located)[-1]
        source, locks = _raw_table(databases, clock, first)
        is_local = source is database
        session = stack.enter_context(clock.reading(database, *locks * is_local))
        rollup = _Opened.of(session, transform_id)
        fields = rollup.rollup.fields(now=database_clock(session), trusted=trusted)
        _check_sql(body, fields, transform_id)
        folds, root, derivations = _derived(request, fields, rollup.rollup)
        if root.grain.main not in derivations:
            request = request.model_copy(update={"track_total_hits": False})
        stored = Stored(derivations, NOTHING, None, ())
        if rollup.is_current:
            replaced = rollup.replaced(levels_of(root))
            raw_fields = replace(rollup.rollup.raw_fields, now=fields.now, trusted=trusted)
            raw: Cells = Scans(raw_fields, where=list(rollup.unread_rows(replaced)))
            if not is_local:
                there = stack.enter_context(clock.reading(source, *locks))
                raw = Remote(raw, partial(clock.run, there))
            raw_levels = levels_of(request.lower(raw_fields, folds=folds))
            stored = Stored(derivations, replaced, raw, raw_levels)
        _check_filled(session, clock, stored, transform_id)
        return respond(session, clock, request, root, stored) | {"rollup": rollup.summary()}


@dataclass(frozen=True)
class _Opened:
    """A rollup and its progress, at the search's snapshot."""

    rollup: Rollup
    record: Record
    chain: Sequence[Definition]
    """From this transform up to the one that reads the table."""
    first: Plan
    """Of the one that reads the table."""

    @staticmethod
    def of(session: Session, transform_id: str) -> "_Opened":
        definition = definitions.find(session, transform_id)
        if definition is None:
            raise NotFound(f'the transform "{transform_id}" has just been deleted; use another')
        chain, rollup = _chain(session, definition), open_rollup(session, definition)
        first = open_rollup(session, chain[-1]) if chain[1:] else rollup
        records = [progress.load(session, link.number) for link in chain]
        if records[0] is None:
            raise _unbuilt(transform_id)
        opened = _Opened(rollup, records[0], chain, first.plan)
        # Raw rows stand in for pending buckets, unless a parent may be all that is left of them.
        if chain[1:] or not opened.is_current:
            for link, record in zip(chain, records, strict=True):
                if record is None or record.unbuilt or not record.progress.is_built:
                    raise _unbuilt(link.config.id)
        return opened

    @property
    def is_current(self) -> bool:
        """Whether the rows that it lacks are just the ones from its frontier on."""
        ours, theirs = self.rollup.plan.bucketing, self.first.bucketing
        same_time = bool(ours and theirs and ours.key.of.signature == theirs.key.of.signature)
        return same_time and self.first.follows_buckets

    def replaced(self, levels: Sequence[Level]) -> Ranges:
        """The buckets to take whole from the raw rows."""
        state, bucketing = self.record.progress, self.rollup.plan.bucketing
        assert bucketing
        kept = Ranges.between(EARLIEST, max(state.sealed_before, state.dropped_before))
        buckets = self.record.unbuilt - kept - state.brake.held
        if all(slot.state.merges for level in levels for slot in level.slots.values()):
            return buckets
        return buckets | Ranges.between(bucketing.rounding.floor(state.frontier), FOREVER)

    def unread_rows(self, replaced: Ranges) -> Iterator[Expr]:
        """Conditions for the raw rows that the rollup would cover, but does not hold."""
        time, fields = self.first.sync, self.rollup.raw_fields
        assert time
        unread = (
            replaced | Ranges.between(self.record.progress.frontier, FOREVER)
        ) & Ranges.between(EARLIEST, LATEST)
        stretches = [time.within(to_sql(start), to_sql(end)) for start, end in unread]
        yield sql.any_of([*stretches, *[time.is_timeless] * bool(replaced & TIMELESS)])
        yield from (condition.sql for condition in self.first.admitted)
        for link in self.chain:
            if link.config.source.query:
                yield link.config.source.query.condition(fields).sql
            for entry in link.config.pivot.group_by.values() if link.config.pivot else ():
                grouping = entry.options.grouping(Scope.root(fields, (), in_pivot=True))
                if not grouping.keeps_missing:
                    yield grouping.keys.exists

    def summary(self) -> dict[str, Any]:
        state = self.record.progress
        summary = {"id": self.rollup.id, "checkpoint": state.checkpoint, "current": self.is_current}
        as_of = state.complete_until or state.checkpoint_at or state.built_at
        return summary if self.is_current else summary | {"as_of": format_date(as_of)}


def _chain(session: Session, definition: Definition) -> list[Definition]:
    chain = [definition]
    while chain[-1].config.source.transform is not None:
        below = tuple(link.config.id for link in chain[:-1])
        chain.append(find_parent(session, chain[-1].config, below))
    return chain


def _raw_table(databases: Databases, clock: Clock, first: Definition) -> tuple[Database, list[str]]:
    """Its database, and the lock to take there if its newest rows may be read."""
    source, sync = databases.at(first.config.source.url), first.config.sync
    if sync is None or sync.time is None or first.layout.table is None:
        return source, []
    with clock.reading(source) as session:
        return source, catalog.describe(session, first.layout.table.qualified).lock


def _check_sql(body: object, fields: Fields, transform_id: str) -> None:
    for text, location in sql_expressions(body):
        if text not in fields.table.sql_results:
            raise Invalid(
                f'"{transform_id}" has no such SQL; write it exactly as that transform does',
                *location,
            )


def _unbuilt(transform_id: str) -> TransformdError:
    return TransformdError(
        f'"{transform_id}" has buckets that are still to be built; try again when '
        f'"transformd status {transform_id}" shows none, or search the table'
    )


def _derived(
    request: Request, fields: Fields, rollup: Rollup
) -> tuple[bool, View, dict[Level, Derivation]]:
    """Ranges and `filters` may be stored inside each row, or as a key. Try both."""
    failures = []
    for folds in (True, False):
        try:
            root = request.lower(fields, folds=folds)
            if len(levels := levels_of(root)) > len(root.grain.all_levels()):
                raise Invalid(
                    'terms with "min_doc_count: 0" come from the whole table, not from a rollup; '
                    "use 1 or more, or search the table"
                )
            return folds, root, dict(_derivations(request, levels, rollup))
        except Invalid as error:
            failures.append(error)
    raise failures[0]


def _derivations(
    request: Request, levels: Sequence[Level], rollup: Rollup
) -> Iterator[tuple[Level, Derivation]]:
    whole, *others = levels
    yield from ((level, derive(level, rollup)) for level in others)
    try:
        yield whole, derive(whole, rollup)
    except Invalid:
        # With a multi-valued key the total is unknown, but the buckets of that key are exact.
        if not others or len(whole.slots) > 1 or request.reads_count:
            raise


def _check_filled(session: Session, clock: Clock, stored: Stored, transform_id: str) -> None:
    for level, derivation in stored.derivations.items():
        cells = stored.lacking(level)
        if cells is not None and clock.run(session, Statement.of(sa.select(cells.exists())))[0][0]:
            first = to_iso(max(derivation.filled_from.values()))
            raise Invalid(
                f'an aggregation was added to "{transform_id}" after its buckets before {first} '
                "were sealed, so they lack it; add a range query that starts there"
            )
