"""A rollup as a search finds it: how far it has come, and which raw rows it still lacks."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from transformd import sql
from transformd.aggregations.core.levels import Level
from transformd.aggregations.core.scope import Scope
from transformd.changes.feeds import feed_for
from transformd.changes.parent.lineage import open_rollup
from transformd.compiler.plan import Plan
from transformd.compiler.rollup import Rollup
from transformd.compiler.statement import Parameters, parameter
from transformd.engine.retention.purges import MOST_ROWS
from transformd.errors import NotFound, TransformdError
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Table
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.progress.record import Record
from transformd.search.live import handed_over
from transformd.sql import Expr
from transformd.store import change_records, definitions, progress
from transformd.store.catalog import Relation
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.transactions import DatabasePair
from transformd.time.formats import format_date
from transformd.time.instants import EARLIEST, FOREVER, LATEST, to_sql_text
from transformd.time.ranges import NOTHING, TIMELESS, Ranges

_MOST_STRETCHES = 32
"""Of changed buckets, for raw rows to stand in for."""


@dataclass(frozen=True)
class Unread:
    """The times of the raw rows that a search must read."""

    replaced: Ranges
    """Buckets to take whole from the raw rows."""
    frontier: int

    @property
    def stretches(self) -> Ranges:
        wanted = self.replaced | Ranges.between(self.frontier, FOREVER)
        return wanted & Ranges.between(EARLIEST, LATEST)

    @property
    def shape(self) -> Hashable:
        """All that the text of a statement depends on."""
        return len(self.stretches.parts), bool(self.replaced), bool(self.replaced & TIMELESS)

    @property
    def parameters(self) -> Parameters:
        edges = (to_sql_text(edge) for stretch in self.stretches for edge in stretch)
        numbered = {f"edge{index}": edge for index, edge in enumerate(edges)}
        return {"replaced": self.replaced.to_sql_text(), **numbered}

    def condition(self, time: TimeColumn) -> Expr:
        edges = [parameter(f"edge{n}", "timestamptz") for n in range(2 * len(self.stretches.parts))]
        stretches = map(time.within, edges[::2], edges[1::2])
        return sql.any_of([*stretches, *[time.is_timeless] * bool(self.replaced & TIMELESS)])


@dataclass(frozen=True)
class RollupSnapshot:
    """A rollup and its progress, at the search's snapshot."""

    rollup: Rollup
    record: Record
    chain: Sequence[Definition]
    """From this transform up to the one that reads the table."""
    first: Plan
    """Of the one that reads the table."""
    is_current: bool
    """Whether the rows from its frontier on are just those that it has not read, and can be read."""
    is_whole: bool
    """Whether its buckets are all built, or raw rows can stand in for the others."""
    changed: Ranges | None = NOTHING
    """The buckets with logged changes. None if raw rows can't stand in for them."""
    live: Parameters | None = None
    """What the live view's code has handed over. It leaves nothing else to ask."""

    @staticmethod
    def of(
        session: Session, transform_id: str, raw_table: Table | None, now: int
    ) -> "RollupSnapshot":
        chain = definitions.lineage(session, transform_id)
        if not chain:
            raise NotFound(f'the transform "{transform_id}" has just been deleted; use another')
        rollup, first = open_rollup(chain), open_rollup(chain[-1:]).plan
        if (record := progress.load(session, chain[0].number)) is None:
            raise _unbuilt(transform_id)
        state = record.progress
        is_current = bool(rollup.plan.bucketing) and first.follows_buckets
        is_current &= raw_table is not None and _has_columns_of(first, raw_table)
        if chain[1:]:
            # A child's build reads its parent past its own frontier, until a checkpoint moves that.
            is_whole = not state.is_building
            top = progress.load(session, chain[-1].number)
            is_current &= top is not None and state.frontier >= _rows_from(first, top.progress, now)
        else:  # raw rows can stand in for pending buckets
            is_whole = is_current or (state.backfill.is_built and not record.unbuilt)
        return RollupSnapshot(rollup, record, chain, first, is_current, is_whole)

    @property
    def is_live(self) -> bool:
        """Whether its cells have changes to be read with."""
        return bool(self.live and self.live["new_cells"])

    def made_live(self, session: Session, databases: DatabasePair, now: int) -> "RollupSnapshot":
        return replace(self, live=handed_over(session, self.chain, databases, now))

    def check_whole(self) -> None:
        if not (self.is_whole or self.live):
            raise _unbuilt(self.rollup.id)

    def with_changes(
        self, here: Session, there: Session, raw: Relation, databases: DatabasePair, now: int
    ) -> "RollupSnapshot":
        """Ask the feed of the transform that reads the table. `there` is that table's database."""
        top, is_child = self.chain[-1], len(self.chain) > 1
        record = progress.load(here, top.number) if is_child else self.record
        assert record
        history, brake = History(self.first, record.progress, now), record.progress.brake
        found = feed_for(top.config).unapplied(there, top, raw, databases, history)
        children = [link.number for link in self.chain[:-1]]
        if found is None or (
            is_child and change_records.wait_before(here, children, self.record.progress.frontier)
        ):
            return replace(self, changed=None)
        changed = found.buckets & history.live
        lost = found.removed + brake.lost_with_oldest + brake.worn
        may_be_held = top.config.settings.brake and (lost > MOST_ROWS or brake.held or brake.nights)
        is_unsafe = (found.removed and may_be_held) or changed & history.overdue
        if changed and (is_child or is_unsafe or len(changed.parts) > _MOST_STRETCHES):
            return replace(self, changed=None)
        return replace(self, changed=changed)

    def unread(self, levels: Sequence[Level]) -> Unread | None:
        if self.live or not self.is_current:
            return None
        state, bucketing = self.record.progress, self.rollup.plan.bucketing
        assert bucketing
        kept = Ranges.between(
            EARLIEST, max(state.sealing.sealed_before, state.sealing.dropped_before)
        )
        buckets = self.record.unbuilt - (kept - state.backfill.forced) - state.brake.held
        buckets |= self.changed or NOTHING
        if not all(slot.state.merges for level in levels for slot in level.slots.values()):
            buckets |= Ranges.between(bucketing.rounding.floor(state.frontier), FOREVER)
        return Unread(buckets, state.frontier)

    def unread_rows(self, unread: Unread) -> Iterator[Expr]:
        """Conditions for the raw rows that the rollup would cover, but does not hold."""
        time, fields = self.first.sync, self.rollup.raw_fields
        assert time
        yield unread.condition(time)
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
        is_current = bool(self.live) or (self.is_current and self.changed is not None)
        summary = {
            "id": self.rollup.id,
            "checkpoint": state.counters.checkpoint,
            "current": is_current,
        }
        as_of = (
            state.freshness.complete_until
            or state.counters.checkpoint_at
            or state.backfill.built_at
        )
        return summary if is_current else summary | {"as_of": format_date(as_of)}


def _has_columns_of(plan: Plan, table: Table) -> bool:
    """Whether the table still has the columns that a plan reads, with the same types."""
    pairs = ((plan.table.columns[n], table.columns.get(n)) for n in tuple(plan.fields.used))
    return all(
        now and (now.base_type, now.is_array) == (then.base_type, then.is_array)
        for then, now in pairs
    )


def _rows_from(plan: Plan, state: Progress, now: int) -> int:
    """Of the rows that a transform has read, earlier ones may have been purged."""
    held = state.brake.held.end if state.brake.held else EARLIEST
    return min(max(History(plan, state, now).kept_before, held), state.frontier)


def _unbuilt(transform_id: str) -> TransformdError:
    return TransformdError(
        f'"{transform_id}" has buckets that are still to be built; try again when '
        f'"transformd status {transform_id}" shows none, or search the table'
    )
