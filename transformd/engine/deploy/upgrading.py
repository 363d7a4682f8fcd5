"""How far a transform from an earlier release follows today's meaning of values.

It goes as far as its subscribers and its children allow. `remapping.py` then carries its cells over.
"""

from collections.abc import Iterator
from contextlib import suppress

from transformd.changes.source import Source
from transformd.compiler import editions
from transformd.compiler.chain import compile_child
from transformd.compiler.plan import Plan
from transformd.compiler.rollup import Rollup
from transformd.compiler.storage import cell_tables
from transformd.errors import Invalid
from transformd.expressions.fields import Fields
from transformd.expressions.types import EDITION, FIRST_STORAGE
from transformd.progress.record import Issue
from transformd.store import definitions, publications
from transformd.store.connections import Database, Session
from transformd.store.definitions import Definition, Restraint


def restraint(dest: Database, definition: Definition, source: Source) -> Restraint | None:
    """`source` is compiled with none. A child needs none, as it reads values as its parent does."""
    stored, config, edition = definition.layout.table, definition.config, EDITION
    is_behind = stored is not None and stored.edition < EDITION
    if not stored or config.source.transform or not (is_behind or stored.single_keys):
        return None
    with dest.transaction(pinned=False) as session:
        family = list(_family(session, definition, source.plan, source.raw_fields))
        is_held = is_behind and not config.dest.published
        if is_held and any(_would_stop_a_subscriber(session, *member) for member in family):
            edition = FIRST_STORAGE
    # A row with several values would be in several groups, and count twice below without the key.
    single = tuple(
        key.meaning.text
        for key in source.plan.other_keys
        if key.of.shares_scan and (is_behind or key.meaning.text in stored.single_keys)
        if any(key.meaning not in [k.meaning for k in plan.other_keys] for _, plan in family)
    )
    return Restraint(edition, single) if single or edition < EDITION else None


def issue(plan: Plan) -> Issue | None:
    """A child of a transform that is held back has nothing of its own to do."""
    is_held = plan.table.edition == FIRST_STORAGE and plan.config.source.transform is None
    if is_held and editions.reads_jsonb(plan):
        return Issue(
            "yellow",
            "it may leave out values in jsonb, such as arrays, without saying so; to count them it or a child "
            "needs new columns or tables, which a publication would take in and its subscribers lack; write "
            '"dest.published: true", and then give the subscribers the schema "transformd" as it is here',
        )
    if plan.tolerated:
        return Issue(
            "yellow",
            f"a time_shift may give numbers that are not shifted: {plan.tolerated[0]}; with sealed "
            "history, give the mended aggregation another name",
        )
    return None


def _family(
    session: Session, definition: Definition, plan: Plan, raw_fields: Fields
) -> Iterator[tuple[Definition, Plan]]:
    """A transform and all below it, with the plans that they would have."""
    yield definition, plan
    rollup = Rollup(plan, cell_tables(plan, "transformd", definition.prefix), raw_fields)
    for child_id in definition.layout.children:
        if child := definitions.find(session, child_id):
            with suppress(Invalid):  # it says so itself
                yield from _family(
                    session, child, compile_child(child.config, rollup).plan, raw_fields
                )


def _would_stop_a_subscriber(session: Session, definition: Definition, plan: Plan) -> bool:
    return (
        not definition.config.dest.published
        and publications.have_any_of(session, *definition.layout.tables)
        and editions.adds_storage(plan, FIRST_STORAGE)
    )
