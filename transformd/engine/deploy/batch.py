"""What `now` means in a batch transform: the time at which it was last asked to build.

A resolved time is part of the names of cell tables and states. Moving it renames them, so that it
is no change of meaning, and sealed history stays.
"""

from transformd import sql
from transformd.compiler.plan import compile_plan
from transformd.compiler.storage import CellTable, cell_tables
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition, Layout
from transformd.store.transactions import Transaction


def move_clock(database: Database, known: Definition, now: int) -> Definition:
    with database.transaction() as session:
        definition = definitions.locked(session, known)
        if not definition.config.is_continuous:
            _follow(session, definition, now)
        definition.layout.compiled_at = now
        definitions.save(session, definition)
    return definition


def _follow(session: Session, definition: Definition, now: int) -> None:
    layout = definition.layout
    assert layout.table
    old, new = (compile_plan(definition.config, layout.table, t) for t in (layout.compiled_at, now))
    tables = [list(cell_tables(p, "transformd", definition.prefix).values()) for p in (old, new)]
    shapes = [[list(table.columns.values()) for table in side] for side in tables]
    is_as_stored = layout.tables == {table.name: table.columns for table in tables[0]}
    if is_as_stored and shapes[0] == shapes[1] and _rename(session, layout, *tables):
        layout.meaning = definitions.meaning_of(new)
        tx = Transaction.load(session, session, definition)
        history = History(new, tx.progress, now)
        tx.mark_pending(history, history.live)
        tx.save()


def _rename(session: Session, layout: Layout, old: list[CellTable], new: list[CellTable]) -> bool:
    """Gives whether any name depends on the time."""
    statements, names = [], {}
    for ours, theirs in zip(old, new, strict=True):
        for before, after in zip(ours.columns, theirs.columns, strict=True):
            names[f"{ours.name}.{before}"] = f"{theirs.name}.{after}"
            if before != after:
                statements.append(f"ALTER TABLE {ours.qualified} RENAME {before} TO {after}")
        if ours.name != theirs.name:
            statements.append(f"ALTER TABLE {ours.qualified} RENAME TO {sql.quote(theirs.name)}")
    session.script(*statements)
    layout.tables = {table.name: table.columns for table in new}
    layout.unfilled = {names.get(name, name): gap for name, gap in layout.unfilled.items()}
    layout.filling = {names.get(name, name): gap for name, gap in layout.filling.items()}
    return bool(statements)
