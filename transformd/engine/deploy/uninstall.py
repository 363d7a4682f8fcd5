"""Removing what a transform has created. It needs no compiled plan, and so no working source."""

from transformd.changes.parent import lineage
from transformd.engine.deploy import install
from transformd.engine.deploy.live_view import view as live_view
from transformd.engine.storage import destination
from transformd.errors import Invalid
from transformd.store import definitions
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.locks import lock_briefly


def remove_state(session: Session, known: Definition, *, drop_dest: bool = False) -> Definition:
    """Gives the definition as it last was."""
    transform_id = known.config.id
    definitions.lock_id(session, transform_id)
    definition = definitions.locked(session, known, "ACCESS EXCLUSIVE")
    layout = definition.layout
    if layout.children:
        names = ", ".join(layout.children)
        raise Invalid(f'other transforms roll up "{transform_id}"; delete them first: {names}')
    if parent := definition.config.source.transform:
        lineage.set_child(session, parent, definition, is_child=False)
    if definition.config.dest.live_view:
        live_view.uninstall(session, layout)
    if drop_dest and destination.is_ours(session, layout):
        table = layout.dest.qualified
        lock_briefly(session, table, "ACCESS EXCLUSIVE")
        session.script(f"DROP TABLE {table}")
    install.drop_cell_tables(session, layout)
    definitions.delete(session, definition)
    return definition
