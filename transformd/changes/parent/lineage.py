"""Rollups of rollups: opening a stored transform as a parent, and joining its children."""

from collections.abc import Sequence

from transformd.compiler.chain import compile_child
from transformd.compiler.plan import compile_plan
from transformd.compiler.rollup import Rollup
from transformd.compiler.storage import cell_tables
from transformd.config.models import TransformConfig
from transformd.errors import Invalid, TransformdError, at, did_you_mean
from transformd.store import definitions
from transformd.store.connections import Session
from transformd.store.definitions import Definition, meaning_of
from transformd.store.locks import Blocked
from transformd.store.migrate import has_schema

_OPENED: dict[str, tuple[Definition, Rollup | None, Rollup]] = {}
"""By token: the last rollup compiled, and from what. Compiling takes as long as a search."""


def open_rollup(lineage: Sequence[Definition]) -> Rollup:
    """Compile a stored transform from what is stored alone: its definition, and its ancestors'."""
    definition, *ancestors = lineage
    parent, token = open_rollup(ancestors) if ancestors else None, definition.layout.token
    known = _OPENED.get(token)
    if known is None or known[0] != definition or known[1] is not parent:
        known = _OPENED[token] = definition, parent, _compiled(definition, parent)
    return known[2]


def _compiled(definition: Definition, parent: Rollup | None) -> Rollup:
    config, layout = definition.config, definition.layout
    assert layout.table
    if parent is None:
        plan = compile_plan(config, layout.table, layout.compiled_at)
        raw_fields = plan.fields
    else:
        parent = parent.knowing({**layout.table.sql_results, **parent.raw_fields.table.sql_results})
        try:
            plan, raw_fields = compile_child(config, parent).plan, parent.raw_fields
        except Invalid as error:  # its location would be taken for one in the caller's config
            raise TransformdError(
                f'the config of "{config.id}" no longer fits its parent, and must be mended: {error}'
            ) from None
    tables = cell_tables(plan, "transformd", definition.prefix)
    columns = {table.name: table.columns for table in tables.values()}
    if columns != layout.tables or (parent and meaning_of(plan) != layout.meaning):
        raise Blocked(f'"{config.id}" has yet to follow a change to its own parent; run it first')
    return Rollup(plan, tables, raw_fields, dict(layout.unfilled))


def ancestors_of(session: Session, config: TransformConfig) -> list[Definition]:
    """The parent comes first."""
    name = config.source.transform
    assert name
    known = definitions.ids(session) if has_schema(session) else []
    ancestors = definitions.lineage(session, name) if name in known else []
    line = [name, *(link.config.id for link in ancestors[1:])]
    with at("source", "transform"):
        if config.id in line:
            cycle = " <- ".join([config.id, *line[: line.index(config.id) + 1]])
            raise Invalid(f"this makes a cycle: {cycle}; break it")
        if not ancestors:
            otherwise = '; run its file too, with the same "dest.url" if it has one'
            cure = did_you_mean(name, known) or otherwise
            raise Invalid(f'there is no transform "{name}" in this destination\'s database{cure}')
    return ancestors


def set_child(session: Session, parent_id: str, child: Definition, *, is_child: bool) -> None:
    """Have a parent start or stop recording changes for a child. The lock orders this with its writes."""
    parent = definitions.find(session, parent_id)
    if parent is None or (child.config.id in parent.layout.children) == is_child:
        return
    parent = definitions.locked(session, parent)
    parent.layout.children.pop(child.config.id, None)
    parent.layout.children |= {child.config.id: child.number} if is_child else {}
    definitions.save(session, parent)
