"""Carrying stored cells over to the layout that a plan calls for, so that sealed buckets keep their values.

Tables and states are named after what they mean. So the config is compiled once more, in the stored
edition, by the stored clock and with the stored keys, which gives each of them its stored name. This
serves upgrades, widened columns, a batch's moving clock and changes of the config alike.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from transformd import sql
from transformd.aggregations.core.levels import LEFT_OUT, Level
from transformd.compiler import editions
from transformd.compiler.plan import Plan
from transformd.compiler.reading import Reading
from transformd.engine.deploy.moves import Move, can_cast, has_widened, placing
from transformd.engine.retention import removed, unfilled
from transformd.engine.storage import renaming
from transformd.engine.storage.tables import Tables
from transformd.errors import Invalid
from transformd.progress.history import History
from transformd.store import change_records
from transformd.store.definitions import Layout, Removed, StoredColumn, formula_of, meaning_of
from transformd.store.transactions import Transaction
from transformd.time.ranges import EVERYTHING, Ranges

REGROUPS = "filters or groups the rows differently"


@dataclass(frozen=True)
class Remapping:
    """From a stored layout to the wanted tables. Only `apply` does any I/O."""

    wanted: Tables
    stored: Layout

    @cached_property
    def columns(self) -> dict[str, StoredColumn]:
        return self.wanted.dest_columns

    @cached_property
    def origins(self) -> dict[str, str]:
        """For each column of the destination that is no new one, the name that it had."""
        return renaming.origins(self._described(self.stored.columns), self.columns)

    @property
    def reworded(self) -> list[str]:
        """The columns whose values in the destination may not be those that the cells now give."""

        def is_as_before(name: str, old: str) -> bool:
            formula = self.stored.columns[old].formula
            return formula == self.columns[name].formula if formula else name == old

        same = {name for name, old in self.origins.items() if is_as_before(name, old)}
        return [
            name for name, column in self.columns.items() if not (name in same or column.is_key)
        ]

    @property
    def obstacle(self) -> str | None:
        """Why the stored cells can't serve the plan, if they can't."""
        if not self._has_same_rows:
            return REGROUPS
        is_wider = has_widened(self.stored, self._plan.table)
        for name, column in self.columns.items():
            if old := self.origins.get(name):
                # Values are worked out again from the cells, so after a widening any type will do.
                is_changed = self.stored.columns[old].sql_type != column.sql_type and not is_wider
            else:
                is_changed = name in self.stored.columns and name not in self.origins.values()
            if is_changed:
                return f'changes the column "{name}"'
        are_cast = all(
            is_wider and can_cast(move.in_use[old], kind)
            for move in self._moves
            for name, kind in move.retyped.items()
            if (old := move.origins[name]) in move.in_use
        )
        is_replaced = self.removes_states and any(
            self.wanted.cells[state.level].path(state.name) in self._lacking
            for column in self.wanted.publishing.columns
            for state in (column.states if column.name in self.origins else ())
        )
        return None if are_cast and not is_replaced else "changes what an aggregation stores"

    @property
    def retypes_query(self) -> bool:
        """Whether a column of a `select` has another type, which may be a narrower one."""
        stored, columns = self.stored.columns, self.columns
        pairs = ((stored[old], columns[new]) for new, old in self.origins.items())
        return bool(self._plan.shape) and any(a.sql_type != b.sql_type for a, b in pairs)

    @property
    def changes_keys(self) -> bool:
        """Whether it has more of them, or another order."""
        return self._keys != list(self._plan.keys)

    @property
    def is_upgrade(self) -> bool:
        """Whether the same rows may now give other cells."""
        before, now = self.stored.table, self._plan.table
        assert before
        is_other = (before.edition, before.single_keys) != (now.edition, now.single_keys)
        return is_other and (editions.reads_jsonb(self._plan) or bool(self._statements))

    @property
    def removes_states(self) -> bool:
        return bool(removed.paths(self._removed) - self._removed_before)

    @property
    def adds_states(self) -> bool:
        return bool(self._lacking)

    @property
    def reads_again(self) -> bool:
        """Whether the unsealed buckets must be."""
        moves = self._moves
        is_whole = len(moves) == len(self.wanted.cells) and not any(m.missing for m in moves)
        return self.is_upgrade or self.adds_states or not is_whole

    def apply(self, tx: Transaction, history: History) -> None:
        """The wanted tables' layout must be a copy of the stored one. It becomes the new one."""
        layout, names = self.wanted.layout, self._names
        rereads = self.reads_again
        tx.dest.script(*self._statements)
        layout.dest.columns = self._described(layout.dest.columns)
        layout.removed = self._removed
        layout.upgraded_at = history.now if self.is_upgrade else layout.upgraded_at
        layout.unfilled, layout.filling = (
            {new: gaps[old] for new, old in names.items() if old in gaps}
            for gaps in (layout.unfilled, layout.filling)
        )
        lacking = {
            path: layout.unfilled.get(path, EVERYTHING) if is_restored else EVERYTHING
            for path, is_restored in self._lacking.items()
        }
        tx.mark_pending(history, unfilled.begin(layout, lacking, history))
        describe(self.wanted)
        removed.keep(tx.dest, layout, history, removed.paths(layout.removed) - self._removed_before)
        if rereads:
            kept_before = max(history.kept_before, history.progress.sealing.final_before)
            tx.mark_pending(history, history.live - Ranges.before(kept_before))
        added_keys = [
            move.table.path(key.name)
            for move in self._moves
            for key in move.table.keys
            if key.name in move.missing
        ]
        if added_keys:
            unfilled.begin(layout, dict.fromkeys(added_keys, EVERYTHING), history, refills=False)
            tx.mark_pending(history, history.live)  # no change can be merged into the old groups
        if any(move.changes_ids for move in self._moves):
            tx.progress.log.forget_cells(Reading(self._plan, seeks=False).buckets_at)
            change_records.forget_cells(tx.dest, *layout.children.values())

    @property
    def _plan(self) -> Plan:
        return self.wanted.plan

    def _as_stored(self, keys: Sequence[str] | None = None) -> Plan:
        assert self.stored.table
        now = self.stored.compiled_at
        return editions.former_plan(self._plan, self.stored.table, now=now, keys=keys)

    @cached_property
    def _with_all_keys(self) -> Plan:
        return self._as_stored()

    @cached_property
    def _meanings(self) -> dict[str, str]:
        """Today's signature of each key, by its stored one."""
        keys, former = self._plan.keys, self._with_all_keys.keys
        return {former[name].signature.text: key.signature.text for name, key in keys.items()}

    def _described(self, columns: Mapping[str, StoredColumn]) -> dict[str, StoredColumn]:
        return {
            name: replace(column, meaning=self._meanings.get(column.meaning, column.meaning))
            for name, column in columns.items()
        }

    @cached_property
    def _stored_keys(self) -> list[str]:
        """Their names, in the order in which the cells have them."""
        assert self.stored.table
        select, columns = self.stored.table.select, self.stored.columns
        return list(select.keys) if select else [name for name in columns if columns[name].is_key]

    @cached_property
    def _keys(self) -> list[str]:
        """Today's names of those that are left."""
        names = {old: new for new, old in self.origins.items()}
        return [names[old] for old in self._stored_keys if old in names]

    @cached_property
    def _former(self) -> Plan:
        if not self.changes_keys:
            return self._with_all_keys
        with suppress(Invalid):  # something needs a key that is new
            return self._as_stored(self._keys)
        return self._with_all_keys

    @property
    def _has_same_rows(self) -> bool:
        if len(self._keys) < len(self._stored_keys):
            return False
        former, whole, stored = self._former, self._with_all_keys, self.stored
        if meaning_of(former) != stored.meaning and formula_of(former) != stored.formula:
            return False
        buckets = [plan.bucketing and plan.bucketing.key.signature for plan in (former, whole)]
        # A key may leave out the rows that lack it, and children have those in their history.
        where = [[test.signature for test in plan.root.where] for plan in (former, whole)]
        return buckets[0] == buckets[1] and (where[0] == where[1] or not stored.children)

    def _name_of(self, level: Level) -> str:
        return self.wanted.root.name.removesuffix(self._plan.root.name) + level.name

    @cached_property
    def _moves(self) -> list[Move]:
        moves: dict[Level, Move] = {}
        for former in self._formers():
            for level, before in editions.former_levels(self._plan, former).items():
                name = self._name_of(before.level)
                kept, in_use = self.stored.removed.get(name), self.stored.tables.get(name, {})
                if in_use or kept:
                    columns = kept.frame | kept.states if kept else {}
                    moves.setdefault(
                        level, Move(self.wanted.cells[level], before, name, in_use, columns)
                    )
        return list(moves.values())

    def _formers(self) -> Iterator[Plan]:
        """The table of a removed aggregation has the keys of its own time."""
        yield self._former
        names = {key.signature.text: name for name, key in self._plan.keys.items()}
        for meanings in {tuple(kept.keys) for kept in self.stored.removed.values() if kept.frame}:
            keys = [names[now] for m in meanings if (now := self._meanings.get(m, m)) in names]
            if keys != self._keys:
                with suppress(Invalid):
                    yield self._as_stored(keys)

    @cached_property
    def _spent(self) -> set[str]:
        """Stored tables that the config asked for, and no longer does as it is compiled today."""
        former = set(map(self._name_of, self._former.levels))
        return (former & self.stored.tables.keys()) - {move.source for move in self._moves}

    @cached_property
    def _statements(self) -> list[str]:
        moved = {move.table for move in self._moves}
        return [
            *(f"DROP TABLE {sql.quote('transformd', name)}" for name in self._spent),
            *placing(self._moves),
            *(text for move in self._moves for text in move.reshaping()),
            *(text for t in self.wanted.cells.values() if t not in moved for text in t.create()),
        ]

    @cached_property
    def _lacking(self) -> dict[str, bool]:
        """The states that a result may read and that are not in use: whether each was removed."""
        moves, found = {move.table: move for move in self._moves}, {}
        for table in self.wanted.cells.values():
            move = moves.get(table)
            for name, slot in table.level.slots.items():
                origin = move.origins.get(name) if move and move.keeps_keys else None
                if origin is None and not (slot.is_check or LEFT_OUT in table.level.lineage):
                    found[table.path(name)] = False
                elif move and origin in move.removed:
                    found[table.path(name)] = True
        return found

    @cached_property
    def _removed(self) -> dict[str, Removed]:
        stored, gone = self.stored, self._spent | {move.source for move in self._moves}
        found = {name: kept for name, kept in stored.removed.items() if name not in gone}
        keys = [stored.columns[name].meaning for name in self._stored_keys]
        for name in stored.tables.keys() - gone:
            states = found[name].states if name in found else {}
            found[name] = removed.whole_table(stored.tables[name] | states, keys)
        return found | {m.table.name: Removed(m.left_over) for m in self._moves if m.left_over}

    @cached_property
    def _removed_before(self) -> set[str]:
        """The states that had been removed already, by today's paths."""
        before = removed.paths(self.stored.removed)
        return {new for new, old in self._names.items() if old in before}

    @cached_property
    def _names(self) -> dict[str, str]:
        """The stored name of all that `Layout.unfilled` may name."""
        names = {path: path for path in removed.paths(self._removed)}
        for move in self._moves:
            columns = {name: name for name in move.left_over} | move.origins
            names |= {move.table.path(new): f"{move.source}.{old}" for new, old in columns.items()}
        for name, kept in self._removed.items():
            names |= {f"{name}.{key}": f"{name}.{key}" for key in kept.frame}
        return self.origins | names


def describe(tables: Tables) -> None:
    """Have their layout say what their plan calls for."""
    layout, plan = tables.layout, tables.plan
    layout.columns, layout.tables = tables.dest_columns, tables.cell_columns
    layout.meaning, layout.formula, layout.table = meaning_of(plan), formula_of(plan), plan.table
