"""Taking over cells that an earlier edition stored, when a fix has changed what values mean.

Every cell keeps its states, under today's names, so sealed buckets keep their values. The other
buckets are then read again. A child is upgraded in the same way, once its parent has been.
"""

from dataclasses import dataclass, field, replace

from transformd import sql
from transformd.compiler import editions
from transformd.compiler.editions import FormerLevel
from transformd.compiler.plan import Plan
from transformd.compiler.storage import CellTable
from transformd.engine.storage.tables import Tables
from transformd.expressions.types import FIRST_STORAGE
from transformd.progress.record import Issue
from transformd.store.definitions import Layout, StoredColumn, meaning_of


@dataclass(frozen=True)
class Upgrade:
    layout: Layout
    """The stored one, as it is once `statements` have run."""
    statements: list[str] = field(default_factory=list)
    rereads: bool = False


@dataclass(frozen=True)
class _Move:
    """From a stored cell table to one of today's."""

    table: CellTable
    former: FormerLevel
    stored: dict[str, str]
    """The stored table's columns, with their types."""

    @property
    def source(self) -> str:
        return _name_of(self.former, self.table)

    @property
    def origins(self) -> dict[str, str]:
        """For each column, the stored one that has its values.

        One that the config no longer asks for stays, so that the comparison refuses to lose it.
        """
        states = {new: old for new, old in self.former.states.items() if old in self.stored}
        return {name: name for name in self.stored if name not in self.former.level.slots} | states

    @property
    def columns(self) -> dict[str, str]:
        return {new: self.stored[old] for new, old in self.origins.items()}

    def reshaping(self) -> list[str]:
        alter, columns = f"ALTER TABLE {self.table.qualified}", self.columns
        added = {new: old for new, old in self.origins.items() if new != old}
        copies = ", ".join(f"{sql.quote(new)} = {sql.quote(old)}" for new, old in added.items())
        return [
            *(f"{alter} ADD COLUMN {sql.quote(name)} {columns[name]}" for name in added),
            *([f"UPDATE {self.table.qualified} SET {copies}"] if added else []),
            *(f"{alter} DROP COLUMN {sql.quote(n)}" for n in self.stored if n not in columns),
            *self.table.create_indexes(columns.keys() - self.former.level.warnings.keys()),
        ]


def upgrade(wanted: Tables, stored: Layout) -> Upgrade:
    plan = wanted.plan
    if stored.table is None or stored.table.edition >= plan.table.edition:
        return Upgrade(stored)
    former = editions.in_edition(plan, stored.table.edition)
    moves = [
        _Move(table, before, stored.tables[name])
        for level, before in editions.former_levels(plan, former).items()
        if (name := _name_of(before, table := wanted.cells[level])) in stored.tables
    ]
    statements = [*_placing(moves), *(text for move in moves for text in move.reshaping())]
    layout = _moved(stored, moves, plan, former)
    rereads = bool(statements) or editions.reads_jsonb(plan)
    return Upgrade(layout, statements, rereads)


def held_back(plan: Plan) -> Issue | None:
    """A child of such a transform has its parent's edition, and nothing of its own to do."""
    is_held = plan.table.edition == FIRST_STORAGE and plan.config.source.transform is None
    if not (is_held and editions.reads_jsonb(plan)):
        return None
    return Issue(
        "yellow",
        "it may leave out values in jsonb, such as arrays, without saying so; to count them it needs "
        "new columns or tables, which a publication would take in and its subscribers lack; write "
        '"dest.published: true", and then give the subscribers the schema "transformd" as it is here',
    )


def _name_of(former: FormerLevel, table: CellTable) -> str:
    return table.name.removesuffix(table.level.name) + former.level.name


def _placing(moves: list[_Move]) -> list[str]:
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
            renames.append(f"ALTER TABLE {old} RENAME TO {sql.quote(move.table.name)}")
    return copies + renames


def _moved(stored: Layout, moves: list[_Move], plan: Plan, former: Plan) -> Layout:
    sources = {move.source for move in moves}
    tables = {move.table.name: move.columns for move in moves}
    tables |= {name: had for name, had in stored.tables.items() if name not in sources}
    # Names of destination columns stay, and those of states follow their moves.
    names = {name: name for name in stored.columns} | {
        f"{move.table.name}.{new}": f"{move.source}.{old}"
        for move in moves
        for new, old in move.origins.items()
    }
    meanings = {former.keys[name].signature.text: k.signature.text for name, k in plan.keys.items()}

    def described(columns: dict[str, StoredColumn]) -> dict[str, StoredColumn]:
        return {
            name: replace(column, meaning=meanings.get(column.meaning, column.meaning))
            for name, column in columns.items()
        }

    return replace(
        stored,
        meaning=meaning_of(plan) if stored.meaning == meaning_of(former) else stored.meaning,
        tables=tables,
        columns=described(stored.columns),
        dest=replace(stored.dest, columns=described(stored.dest.columns)),
        unfilled={
            new: stored.unfilled[old] for new, old in names.items() if old in stored.unfilled
        },
        filling={new: stored.filling[old] for new, old in names.items() if old in stored.filling},
    )
