"""Rollups of rollups: opening a stored transform as a parent, and following it."""

from copy import deepcopy
from dataclasses import dataclass

from transformd import sql
from transformd.changes.catalog import Survey
from transformd.changes.parent import ParentSource
from transformd.compiler.chain import ChainReading, compile_child
from transformd.compiler.derive import count_arrays
from transformd.compiler.plan import compile_plan
from transformd.compiler.rollup import Rollup
from transformd.compiler.storage import cell_tables
from transformd.config.models import TransformConfig
from transformd.engine.inspection import Inspection, database_clock
from transformd.errors import Invalid, at, suggest
from transformd.store import definitions
from transformd.store.catalog import Relation
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.locks import Blocked
from transformd.store.migrate import has_schema

_OPENED: dict[str, tuple[Definition, Rollup | None, Rollup]] = {}
"""By token: the last rollup compiled, and from what. Compiling takes as long as a search."""


@dataclass(frozen=True)
class ChildInspection(Inspection):
    reading: ChainReading
    parent: Definition

    def source(self, token: str, number: int) -> ParentSource:
        return ParentSource(
            self.relation, self.reading, token, None, is_indexed=True, number=number
        )

    @property
    def survey(self) -> Survey:
        """Any change to the parent's definition has the child compiled again."""
        shape = sql.digest(str(self.parent.number), self.parent.layout.meaning)
        return Survey(str(self.parent.revision), shape, {})


def open_rollup(session: Session, definition: Definition, *, below: tuple[str, ...] = ()) -> Rollup:
    """Compile a stored transform from what is stored alone."""
    config, token, parent = definition.config, definition.layout.token, None
    if config.source.transform is not None:
        above = find_parent(session, config, below)
        parent = open_rollup(session, above, below=(*below, config.id))
    known = _OPENED.get(token)
    if known is None or known[0] != definition or known[1] is not parent:
        known = _OPENED[token] = deepcopy(definition), parent, _compiled(definition, parent)
    return known[2]


def _compiled(definition: Definition, parent: Rollup | None) -> Rollup:
    config, layout = definition.config, definition.layout
    if parent is None:
        assert layout.table
        plan = compile_plan(config, layout.table, layout.compiled_at)
        count_arrays(plan)
        raw_fields = plan.fields
    else:
        plan, raw_fields = compile_child(config, parent).plan, parent.raw_fields
    tables = cell_tables(plan, "transformd", definition.prefix)
    if {table.name: table.columns for table in tables.values()} != layout.tables:
        raise Blocked(f'"{config.id}" has yet to follow a change to its own parent; run it first')
    return Rollup(plan, tables, raw_fields, dict(layout.filled_from))


def find_parent(
    session: Session, config: TransformConfig, below: tuple[str, ...] = ()
) -> Definition:
    name = config.source.transform
    assert name
    with at("source", "transform"):
        if name in (*below, config.id):
            raise Invalid(f"this makes a cycle: {' <- '.join((*below, config.id, name))}; break it")
        known = definitions.ids(session) if has_schema(session) else []
        parent = definitions.find(session, name) if name in known else None
        if parent is None:
            cure = suggest(name, known)
            raise Invalid(
                f'there is no transform "{name}" in this destination\'s database'
                + (
                    cure
                    if "mean" in cure
                    else '; run its file too, with the same "dest.url" if it has one'
                )
            )
    return parent


def inspect_child(
    session: Session, config: TransformConfig, parent: Definition, rollup: Rollup | None = None
) -> ChildInspection:
    """`rollup` is the parent's, if that is not stored yet."""
    rollup = rollup or open_rollup(session, parent, below=(config.id,))
    reading = compile_child(config, rollup)
    plan = reading.plan
    relation = Relation(plan.table, parent.number, "transform", is_unlogged=False, is_owned=True)
    return ChildInspection(
        relation,
        plan,
        database_clock(session),
        sync_is_indexed=True,
        bucket_is_indexed=plan.bucketing is not None,
        is_plain=True,
        reads_elsewhere=False,
        reading=reading,
        parent=parent,
    )


def set_child(session: Session, parent_id: str, child: Definition, *, is_child: bool) -> None:
    """Have a parent start or stop leaving notes for a child. The lock orders this with its writes."""
    parent = definitions.find(session, parent_id)
    if parent is None or (child.config.id in parent.layout.children) == is_child:
        return
    session.script(f"LOCK {parent.lock_table} IN EXCLUSIVE MODE")
    parent = definitions.find(session, parent_id) or parent
    parent.layout.children.pop(child.config.id, None)
    parent.layout.children |= {child.config.id: child.number} if is_child else {}
    definitions.save(session, parent)
