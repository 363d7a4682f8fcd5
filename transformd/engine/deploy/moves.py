"""The statements that turn a stored cell table into one of today's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from transformd import sql
from transformd.compiler.editions import FormerLevel
from transformd.compiler.storage import ID, CellTable
from transformd.engine.storage import renaming
from transformd.expressions.types import INTEGERS, Table, Type
from transformd.store.definitions import Layout

# Each can be cast to those after it.
_NUMBERS = (Type.INTEGER.value, Type.NUMERIC.value, Type.FLOAT.value)
_WIDER = ("numeric", "float4", "float8")


@dataclass(frozen=True)
class Move:
    table: CellTable
    former: FormerLevel
    source: str
    """The stored table's name."""
    in_use: dict[str, str]
    """With `removed`, its columns and their types."""
    removed: dict[str, str]

    @cached_property
    def stored(self) -> dict[str, str]:
        return self.in_use | self.removed

    @cached_property
    def origins(self) -> dict[str, str]:
        """For each of today's columns that is stored, its name there."""
        paired, wanted = self.former.columns, self.table.columns
        names = {name: name for name in (*self.table.address, *self.table.states)}
        names = {new: old for new, old in names.items() if old not in paired.values()} | paired
        return {
            new: old
            for new, old in names.items()
            if new in wanted and old in self.stored
            if old in self.in_use or can_cast(self.stored[old], wanted[new])
        }

    @property
    def missing(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.origins]

    @cached_property
    def left_over(self) -> dict[str, str]:
        """The stored states that the config does not ask for."""
        known = {*self.origins.values(), *self.table.columns, *self.former.level.slots}
        known |= {key.name for key in self.former.level.keys}
        return {name: kind for name, kind in self.stored.items() if name not in known}

    @cached_property
    def retyped(self) -> dict[str, str]:
        wanted = self.table.columns
        return {n: wanted[n] for n, old in self.origins.items() if self.stored[old] != wanted[n]}

    @property
    def keeps_keys(self) -> bool:
        """False for the table of a removed aggregation whose field has since got another type."""
        stored_keys = {key.name for key in self.former.level.keys} & self.stored.keys()
        return stored_keys <= set(self.origins.values())

    @property
    def changes_ids(self) -> bool:
        """An id is made of the keys' types and values, in their order."""
        before = [name for name in self.stored if name in {k.name for k in self.former.level.keys}]
        keys = [key.name for key in self.table.keys]
        return list(map(self.origins.get, keys)) != before or any(k in self.retyped for k in keys)

    def reshaping(self) -> Iterator[str]:
        """Once the table has its new name."""
        table, origins, name = self.table, self.origins, self.table.qualified
        heirs = {old: new for new, old in sorted(origins.items(), key=lambda p: p[0] == p[1])}
        copies = {new: heirs[old] for new, old in origins.items() if heirs[old] != new}
        if not self.keeps_keys:
            yield f"DELETE FROM {name}"
        spent = (n for n in self.stored if n not in heirs and n not in self.left_over)
        yield from renaming.altering(name, [f"DROP COLUMN {sql.quote(n)}" for n in spent])
        yield from renaming.statements(name, {new: old for old, new in heirs.items()})
        added = (f"ADD COLUMN {sql.quote(n)} {table.columns[n]}" for n in (*copies, *self.missing))
        cast = (
            f"ALTER {sql.quote(n)} TYPE {t}" for n, t in self.retyped.items() if n not in copies
        )
        yield from renaming.altering(name, [*added, *cast])
        values = [f"{sql.quote(new)} = {sql.quote(other)}" for new, other in copies.items()]
        if self.changes_ids:
            if not any(key.name in self.missing for key in table.keys):
                # One cell's new id may be another's old one.
                yield f"UPDATE {name} SET {ID} = int8send(-1) || {ID}"
            values += (f"{column.name} = {sql.render(column.element)}" for column in table.ids())
        if values:
            yield f"UPDATE {name} SET {', '.join(values)}"
        indexed = {new for old, new in heirs.items() if old in self.former.level.warnings}
        if self.source != table.name or self.missing or copies:
            yield from table.create_indexes(table.states.keys() - indexed)


def placing(moves: Sequence[Move]) -> list[str]:
    """A table is renamed, unless its level has become several. Then all but one get a copy."""
    heirs = {m.source: m for m in sorted(moves, key=lambda m: m.source == m.table.name)}
    copies, renames = [], []
    for move in moves:
        old, new = sql.quote(move.table.schema, move.source), move.table.qualified
        if heirs[move.source] is not move:
            copies += [
                f"CREATE TABLE {new} (LIKE {old} INCLUDING ALL)",
                f"INSERT INTO {new} TABLE {old}",
            ]
        elif old != new:
            index = sql.quote(move.table.schema, f"{move.source}_series")
            renames += [
                f"ALTER TABLE {old} RENAME TO {sql.quote(move.table.name)}",
                f"ALTER INDEX IF EXISTS {index} RENAME TO {sql.quote(f'{move.table.name}_series')}",
            ]
    return copies + renames


def has_widened(stored: Layout, table: Table) -> bool:
    """In a way that cells can follow. `integer` to `bigint` changes no stored type, and needs nothing."""
    assert stored.table
    before, now = stored.table.columns, table.columns
    return any(
        (before[name].base_type in INTEGERS and now[name].base_type in _WIDER)
        # A query's columns take their types from the source's, to the last digit of a `varchar`.
        or (table.select and before[name].declared_type != now[name].declared_type)
        for name in before.keys() & now.keys()
    )


def can_cast(had: str, wanted: str) -> bool:
    if had.endswith("[]") and wanted.endswith("[]"):
        had, wanted = had[:-2], wanted[:-2]
    return had == wanted or (had in _NUMBERS and wanted in _NUMBERS[_NUMBERS.index(had) :])
