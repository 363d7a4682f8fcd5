"""What `now` means in a batch transform: the time at which it was last asked to build.

A resolved time is part of the names of cell tables and states. Moving it renames them, so that it
is no change of meaning, and sealed history stays.
"""

from copy import deepcopy

from transformd.compiler.plan import compile_plan
from transformd.compiler.storage import cell_tables
from transformd.engine.deploy.remapping import Remapping
from transformd.engine.storage.tables import Tables
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition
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
    plan = compile_plan(definition.config, layout.table, now)
    tables = Tables(plan, cell_tables(plan, "transformd", definition.prefix), layout)
    remapping = Remapping(tables, deepcopy(layout))
    if tables.cell_columns != layout.tables and not remapping.obstacle:
        tx = Transaction.load(session, session, definition)
        history = History(plan, tx.progress, now)
        remapping.apply(tx, history)
        tx.mark_pending(history, history.live)
        tx.save()
