"""Following an enum whose values are renamed or removed, in results that have its type.

Cells hold such a value as text, so that no migration has to wait for them. Publishing casts it back.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import State
from transformd.compiler.statement import Statement
from transformd.compiler.storage import BUCKET, ID, CellTable, lies_in
from transformd.engine.storage import destination
from transformd.engine.storage.cells import CellWriter
from transformd.engine.storage.tables import Tables
from transformd.errors import Invalid
from transformd.expressions.types import Table
from transformd.sql import Expr

_LONGER_THAN_A_LABEL = "_" * 64


@dataclass(frozen=True)
class _Holder:
    """A column of the cells."""

    table: CellTable
    name: str
    shown_as: str
    state: State | None = None
    """None for a key."""

    @property
    def enum(self) -> str:
        return self.shown_as.removesuffix("[]")

    @property
    def labels(self) -> Expr:
        text = self.state.text(sql.ref(self.name)) if self.state else sql.ref(self.name)
        return sql.array_of(text) if self.enum == self.shown_as else sql.cast(text, "text[]")

    def has_any(self, labels: Collection[str]) -> Expr:
        return sql.op(self.labels, "&&", sql.array_literal(labels, "text"))

    def relabelling(self, renames: Mapping[str, str]) -> Iterator[str]:
        # By way of other labels, as two may have changed places.
        steps = [(old, _LONGER_THAN_A_LABEL + new) for old, new in renames.items()]
        labels = self.labels
        for step in steps + [(_LONGER_THAN_A_LABEL + new, new) for new in renames.values()]:
            labels = sa.func.array_replace(labels, *(sql.literal(each, "text") for each in step))
        is_one = self.enum == self.shown_as
        text = sql.item(labels, sql.literal(1)) if is_one else sql.cast(labels, "text")
        value = self.state.with_text(sql.ref(self.name), text) if self.state else text
        update, found = f"UPDATE {self.table.qualified} _cell", sql.render(self.has_any(renames))
        change = f"{sql.quote(self.name)} = {sql.render(value)}"
        if self.state:
            yield f"{update} SET {change} WHERE {found}"
            return
        yield f"{update} SET {change}, {ID} = int8send(-1) || {ID} WHERE {found}"
        # A checkpoint that ran during the rename has made that cell. Its bucket is read again.
        new_id = sql.render(self.table.ids()[0].element)
        yield (
            f"{update} SET {ID} = {new_id} WHERE substr({ID}, 1, 8) = int8send(-1) AND NOT EXISTS ("
            f"SELECT FROM (SELECT {BUCKET} AS _bucket, {ID} AS _id FROM {self.table.qualified}) _twin "
            f"WHERE _bucket = {BUCKET} AND _id = {new_id})"
        )


def follow(cells: CellWriter, before: Table, *, force: bool) -> bool:
    """Once the cells are in today's tables. Gives whether the destination must be written anew."""
    tx, tables, has_changed = cells.tx, cells.tables, False
    for enum, renames, removed in _changes(before, tables.plan.table):
        for holder in (each for each in _holders(tables) if each.enum == enum):
            if renames:
                tx.dest.script(*holder.relabelling(renames))
            for label in () if force else removed:
                _check_is_not_sealed(cells, holder, label)
            has_changed |= bool(renames or removed)
    enums = {column.enum for column in tables.plan.table.columns.values() if column.labels}
    return destination.note_replaced_types(tx.dest, tables.layout.dest, enums) or has_changed


def _changes(before: Table, now: Table) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    """For each enum whose values have changed: its renames, and the labels that have gone."""
    pairs = {
        column.enum: (dict(before.columns[name].labels), dict(column.labels))
        for name, column in now.columns.items()
        if column.labels and name in before.columns and before.columns[name].labels != column.labels
    }
    for enum, (old, new) in pairs.items():
        if old.keys() <= new.keys():
            yield enum, {label: new[oid] for oid, label in old.items() if new[oid] != label}, []
        else:  # another type has taken its place, as in a restore
            yield enum, {}, [label for label in old.values() if label not in new.values()]


def _holders(tables: Tables) -> Iterator[_Holder]:
    plan = tables.plan
    for name, shown_as in plan.key_types.items() if plan.shape else ():
        yield _Holder(tables.root, plan.keys[name].name, shown_as)
    for table in tables.cells.values():
        for name, slot in table.level.slots.items():
            yield _Holder(table, name, slot.state.shown_as, slot.state)


def _check_is_not_sealed(cells: CellWriter, holder: _Holder, label: str) -> None:
    is_sealed = sa.not_(lies_in(sql.ref(BUCKET), cells.history.live))
    found = sa.exists().select_from(holder.table.relation).where(is_sealed, holder.has_any([label]))
    if cells.tx.dest.value(Statement.of(sa.select(found))):
        value = sql.render(sql.literal(label))
        raise Invalid(
            f"sealed history has the value {value}, which the type {holder.enum} no longer has; "
            f"run: ALTER TYPE {holder.enum} ADD VALUE {value}, or give up that history with "
            f'"transformd reset {cells.tx.definition.config.id} --force"'
        )
