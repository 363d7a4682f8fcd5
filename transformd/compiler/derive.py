"""Computing a level from a rollup's stored cells instead of raw rows, or saying why it can't be."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import sqlalchemy as sa
from sqlalchemy.sql.elements import ClauseElement

from transformd import sql
from transformd.aggregations.core.levels import GLOBAL, ROW_COUNT, Key, Level, Shift, Slot
from transformd.aggregations.core.series import Segment
from transformd.aggregations.core.states import Count
from transformd.compiler.derivation import Derivation
from transformd.compiler.plan import array_counter
from transformd.compiler.rollup import CELLS, STORED_BUCKET, CellColumn, Rollup, is_plain
from transformd.compiler.shifting import Shifting
from transformd.compiler.storage import BUCKET, ID, NO_BUCKET
from transformd.errors import Invalid
from transformd.expressions.columns import SourceColumn, UserSql
from transformd.expressions.signatures import Signature
from transformd.expressions.values import Condition
from transformd.sql import Expr
from transformd.time.instants import to_iso
from transformd.time.nesting import first_cut
from transformd.time.ranges import NOTHING, Ranges

REFUSED = "TD001"
"""The SQLSTATE with which a statement gives up on a cell that it can't derive from."""
_APPROXIMATE = 'use "approximate: true" both there and here, where the aggregation has it'


class _Mismatch(Exception):
    """The higher `progress` is, the nearer the table came to serving."""

    def __init__(self, progress: int, reason: str) -> None:
        self.progress, self.reason = progress, reason


def derive(level: Level, rollup: Rollup) -> Derivation:
    """`level` must have been lowered with `rollup.fields()`."""
    failures, lacking = [], []
    for table in sorted(rollup.tables.values(), key=lambda table: not table.level.shifts):
        try:
            derivation = _Deriver(level, rollup, Derivation(table)).run()
        except _Mismatch as failure:
            failures.append(failure)
            continue
        if not derivation.unfilled:
            return derivation
        lacking.append(derivation)  # another table may have had its states for longer
    if lacking:
        return min(lacking, key=lambda derivation: derivation.gaps.end)
    raise Invalid(max(failures, key=lambda failure: failure.progress).reason)


@dataclass
class _Deriver:
    level: Level
    rollup: Rollup
    result: Derivation
    _stored_filters: list[Condition] = field(default_factory=list)
    """Conditions that no key answers, so that the states must have been stored under them."""
    _key_filters: list[Expr] = field(default_factory=list)
    """Conditions on the whole level that keys answer."""
    _computed: list[ClauseElement] = field(default_factory=list)
    """All else that is worked out from keys."""

    def run(self) -> Derivation:
        self._match_shifts()
        # Innermost first, as a field may be both a key of the rows and a key inside them.
        for key in reversed(self.level.keys):
            self.result.keys[key.name] = self._key(key)
        self._sort_conditions()
        self._check_dropped_keys()
        # Counts last, so that a refusal names the state that was asked for.
        slots = self.level.slots
        for name in sorted(slots, key=lambda n: n != ROW_COUNT and type(slots[n].state) is Count):
            derived = self._check if slots[name].is_check else self._state
            self.result.states[name] = derived(name, slots[name])
        self._filter()
        root = self.rollup.tables[self.rollup.plan.root]
        shifts = tuple(self._shifting.shifts)
        known = [test for test in self._key_filters if not self._key_gaps(test)]
        self.result.reach = Derivation(root, where=known, shifts=shifts)
        self.result.where.append(self.result.states[ROW_COUNT] > 0)
        return self.result

    @property
    def _stored(self) -> Level:
        return self.result.table.level

    @cached_property
    def _shifting(self) -> Shifting:
        return Shifting(self.level, self.rollup.plan.bucketing)

    def _match_shifts(self) -> None:
        if [s.signature for s in self.level.shifts] == [s.signature for s in self._stored.shifts]:
            return
        if self._stored.shifts or not self._shifting.is_by_whole_buckets:
            raise _Mismatch(
                0 if self._stored.shifts else 6,
                f'this time_shift is not by whole buckets of "{self.rollup.id}"; add it to that transform',
            )
        self.result.shifts = self.level.shifts

    def _key(self, key: Key) -> Expr:
        table, kept = self.result.table, self.result.kept
        alike = [k for k in table.keys[::-1] if k.meaning == key.meaning and k.name not in kept]
        # A key inside an aggregation leaves out the rows that lack it.
        inner = {k.name for k in table.inner_keys}
        fit = [k for k in alike if k.name not in inner or k.keeps_missing or not key.keeps_missing]
        if self._is_of_bucket(key) and (self.level.shifts or not (fit and fit[0].name in inner)):
            return self._date_key(key)
        joins = [join for join in self.level.joins if join.key == key.name]
        computed = (key.sql, *(join.relation for join in joins))
        if self._shifting.may_move(key, *computed) and (self.result.shifts or not fit):
            raise _Mismatch(
                6,
                f'"{self.rollup.id}" can shift no key of its time but a date_histogram; add this '
                "time_shift to that transform",
            )
        if fit:
            kept[fit[0].name], column = key, sql.ref(CELLS, fit[0].name)
            self.result.where += [] if key.keeps_missing else [column.is_not(None)]
            self._note_gap(key.name, self._unfilled(fit[0].name))
            self._note_gap(ROW_COUNT, NOTHING if key.keeps_missing else self._unfilled(fit[0].name))
            return column
        if alike:
            raise _Mismatch(
                2,
                f'"{self.rollup.id}" has this key only inside an aggregation, which leaves out rows '
                'that lack it; write "missing_bucket: false", or add it to that transform\'s group_by',
            )
        if lacking := self._raw_columns(*computed):
            raise _Mismatch(1, self._lacks_key(lacking))
        self._computed += computed
        self._note_gap(key.name, self._key_gaps(*computed))
        self.result.joins += joins
        return key.sql

    def _is_of_bucket(self, key: Key) -> bool:
        bucketing = self.rollup.plan.bucketing
        return bool(bucketing and key.rounding and key.of.signature == bucketing.key.of.signature)

    def _date_key(self, key: Key) -> Expr:
        bucketing = self.rollup.plan.bucketing
        assert bucketing and key.rounding
        if (cut := first_cut(key.rounding, bucketing.rounding)) is not None:
            raise _Mismatch(
                9,
                f'these buckets do not nest in those of "{self.rollup.id}": one starts at '
                f"{to_iso(cut)}, which splits a stored bucket; use a multiple of its interval in "
                "its time zone, or give it shorter buckets",
            )
        time = self._shifting.time_of(key)
        start: Expr = sa.func.nullif(time, NO_BUCKET)
        if not key.keeps_missing:
            self.result.where.append(start.is_not(None))
        if key.rounding.signature != bucketing.rounding.signature:
            return key.rounding.sql(start)
        if time is STORED_BUCKET:
            self.result.kept[bucketing.key.name] = key
        return start

    def _sort_conditions(self) -> None:
        settled = [*self.result.kept.values(), *filter(self._is_of_bucket, self.level.keys)]
        present = _signatures(key.present for key in settled if key.present)
        for condition in self.level.where:
            name, lacking = condition.signature, self._raw_columns(condition.sql)
            if name in present:
                continue
            if not self._shifting.bears_on(condition.sql):
                if name not in self.rollup.implied and lacking:
                    self._stored_filters.append(condition)
                elif name not in self.rollup.implied and name not in self._stored.lineage:
                    self._key_filters.append(condition.sql)
            elif not lacking:  # a moved condition keeps its name, so nothing stored stands for it
                self._key_filters.append(self._shifting.test(condition))
            elif self.result.shifts:
                raise _Mismatch(5, self._lacks_key(lacking))
            elif name not in _signatures(self.rollup.plan.root.where):
                self._stored_filters.append(condition)

    def _check_dropped_keys(self) -> None:
        """A cell counts a row once for each value of a multi-valued key, so that key must stay."""
        table = self.result.table
        joined = {join.key for join in table.level.joins}
        for key in table.keys:
            if key.name in self.result.kept:
                continue
            if key.name in {inner.name for inner in table.inner_keys}:
                raise _Mismatch(0, f'"{self.rollup.id}" does not store this grouping; add it there')
            if not key.of.is_usually_single and key.name in joined:
                raise _Mismatch(8, self._is_multi_valued(key))

    def _filter(self) -> None:
        """Only its rows show whether a `jsonb` key is multi-valued, so the statement must check."""
        filters = self._key_filters
        computed = sql.find(CellColumn, *filters, *self._computed)
        for key in self.rollup.plan.other_keys:
            column = CellColumn(key.name)
            is_whole = key.name in self.result.kept and column not in computed
            if is_whole or not key.of.is_usually_single:
                continue
            # The check goes before the key's filters, which might hide the very cells that fail it.
            own = [condition for condition in filters if sql.reads(condition, column.sql)]
            filters = [condition for condition in filters if not sql.reads(condition, column.sql)]
            refuse = sa.func.transformd.refuse(sql.literal(self._is_multi_valued(key)))
            filters.append(sa.case((self._arrays_in(key) > 0, refuse), else_=sql.all_of(own)))
        self.result.where += filters

    def _arrays_in(self, key: Key) -> Expr:
        """How many of a cell's rows have several values. Only the root's cells count them."""
        if self.result.table.is_root:
            return sql.ref(CELLS, array_counter(key))
        root = self.rollup.tables[self.rollup.plan.root].relation.c
        origin = sql.ref(CELLS, self.result.origin)
        counter = sa.select(root[array_counter(key)])
        return counter.where(
            root[BUCKET] == origin, root[ID] == sql.ref(CELLS, ID)
        ).scalar_subquery()

    def _is_multi_valued(self, key: Key) -> str:
        name = next(name for name, ours in self.rollup.plan.keys.items() if ours.name == key.name)
        return (
            f'the key "{name}" of "{self.rollup.id}" is multi-valued, so a row could count more '
            "than once; group by it as it is and filter only on other keys, or use the raw table"
        )

    def _check(self, name: str, slot: Slot) -> Expr:
        """It counts what the stored cells can tell of, and is never a reason to refuse them."""
        try:
            return self._state(name, slot)
        except _Mismatch:
            return sql.literal(None, slot.state.sql_type)
        finally:
            self.result.unfilled.pop(name, None)

    def _state(self, name: str, slot: Slot) -> Expr:
        if slot.state.is_derived:
            return sql.literal(None, slot.state.sql_type)
        own = [*self.level.where, *slot.filters]
        stored_filters = [
            *self._stored_filters,
            *(f for f in slot.filters if self._raw_columns(f.sql)),
        ]
        steps = set(self.level.lineage) - _signatures([*own, *self.result.shifts]) - {GLOBAL}
        unmoved = (c for c in self.level.where if not self._shifting.bears_on(c.sql))
        optional = _signatures([*unmoved, *slot.filters])
        source = self._find(slot, steps | _signatures(stored_filters), optional)
        if source is None:
            lacking = self._raw_columns(*(condition.sql for condition in stored_filters))
            if lacking and self._find(slot, steps, optional):
                raise _Mismatch(5, self._lacks_key(lacking))
            cure = (
                "add this aggregation there"
                if slot.state.merges
                else f"{_APPROXIMATE}, or add it there"
            )
            raise _Mismatch(
                2 + (name != ROW_COUNT) * 4,
                f'"{self.rollup.id}" does not store {slot.state.signature}; {cure}',
            )
        is_single = len(self.result.kept) == len(self._stored.keys) and not self.result.shifts
        if not slot.state.merges and not is_single:
            raise _Mismatch(
                7,
                f'"{self.rollup.id}" stores this as an exact result, and those can\'t be combined; '
                + _APPROXIMATE,
            )
        if isinstance(slot.state, Segment):
            self._check_series(slot.state)
        self.result.sources[name] = source
        column = sql.ref(CELLS, source)
        stored_under = self._steps(source)
        on_keys = [self._shifting.test(f) for f in slot.filters if f.signature not in stored_under]
        self._computed += on_keys
        self._note_gap(name, self._unfilled(source) | self._key_gaps(*self._key_filters, *on_keys))
        return sa.case((sql.all_of(on_keys), column)) if on_keys else column

    def _check_series(self, state: Segment) -> None:
        """Without a key, the rows of several series would be one. A child adds up their counters."""
        is_search = state.span is not None
        keeps_keys = all(key.name in self.result.kept for key in self.result.table.keys)
        if is_search and not self.rollup.has_all_keys:
            reason = f'"{self.rollup.id}" has added up several series; search the transform that has all keys'
            raise _Mismatch(7, reason)
        if not keeps_keys and (is_search or state.looks_ahead):
            raise _Mismatch(
                7,
                f'each group of "{self.rollup.id}" is a series of its own, and this would mix them; '
                "group by all of its keys as they are",
            )

    def _find(self, slot: Slot, steps: set[Signature], optional: set[Signature]) -> str | None:
        """A stored state of the same values, whose rows went through the same steps.

        It may have been stored under `optional` conditions too, which the keys can also answer.
        """
        found = [
            name
            for name, stored in self._stored.slots.items()
            if stored.state.signature == slot.state.signature
            and steps <= self._steps(name) <= steps | optional
        ]
        found.sort(key=lambda name: (self._unfilled(name).parts[::-1], -len(self._steps(name))))
        return found[0] if found else None

    def _steps(self, source: str) -> set[Signature]:
        return {*self._stored.lineage, *_signatures(self._stored.slots[source].filters)}

    def _unfilled(self, source: str) -> Ranges:
        return self.rollup.unfilled.get(self.result.table.path(source), NOTHING)

    def _key_gaps(self, *expressions: ClauseElement) -> Ranges:
        """The buckets in which a key that they read is NULL, as it was added later."""
        columns = sql.find(CellColumn, *expressions)
        return Ranges.union(self._unfilled(column.name) for column in columns)

    def _note_gap(self, name: str, gap: Ranges) -> None:
        if gap:
            self.result.unfilled[name] = self.result.unfilled.get(name, NOTHING) | gap

    def _raw_columns(self, *expressions: ClauseElement) -> list[str]:
        """The raw columns that some expressions read, sorted."""
        if sql.find(UserSql, *expressions):
            return ["sql"]
        return sorted(column.name for column in sql.find(SourceColumn, *expressions))

    def _lacks_key(self, columns: list[str]) -> str:
        names = " and ".join(f'"{column}"' for column in columns)
        fields = list(map(self.rollup.raw_fields.signature, columns))
        for name, key in self.rollup.plan.keys.items():
            if not is_plain(key) and [key.of.signature] == fields:
                return (
                    f'"{self.rollup.id}" knows {names} only by the buckets of its key "{name}"; '
                    "use those same buckets, or the raw table"
                )
        return (
            f'this reads {names}, which "{self.rollup.id}" does not keep as a single-valued key; '
            "add it to that transform's group_by, or use the raw table"
        )


def _signatures(conditions: Iterable[Condition | Shift]) -> set[Signature]:
    return {condition.signature for condition in conditions}
