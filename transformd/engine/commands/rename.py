"""Giving a transform a new id. Its state goes by its number, so only names change."""

from contextlib import suppress

from transformd.config.models import TransformConfig
from transformd.engine.deploy.deployment import locate, note_destination
from transformd.errors import Invalid, NotFound
from transformd.options import validate
from transformd.store import definitions, heartbeat
from transformd.store.connections import Databases, Session
from transformd.store.definitions import Definition


def rename(databases: Databases, old: str, new: str) -> list[str]:
    """Gives its children, whose files must follow."""
    database, found = locate(databases, old)
    validate(TransformConfig, {**found.config.written(), "id": new})
    with suppress(NotFound):
        locate(databases, new)
        raise _taken(new)
    # The daemon's database points to both ids meanwhile, so that a failure hides neither.
    url = None if database is databases.default else found.config.dest.url
    if url:
        note_destination(databases, new, url)
    try:
        with database.transaction(timeout=0) as session:
            children = _rename(session, found, new)
    except Invalid:
        if url:
            note_destination(databases, new, None)
        raise
    if url:
        note_destination(databases, old, None)
    return children


def _rename(session: Session, found: Definition, new: str) -> list[str]:
    old = found.config.id
    for name in sorted((old, new)):
        definitions.lock_id(session, name)
    if definitions.find(session, new):
        raise _taken(new)
    if (latest := definitions.find(session, old)) is None:
        raise NotFound(f'"{old}" has just been renamed or deleted; see "transformd status"')
    # Children before their parent, as a deployment locks them.
    children = [_locked(session, name) for name in latest.layout.children]
    definition = definitions.locked(session, latest)
    if definition.layout.children != latest.layout.children:
        raise Invalid(f'the children of "{old}" are changing; try again')
    definition.layout.dest.default_name = definition.layout.dest.default_name or old
    definition.config = definition.config.replacing(id=new)
    definition.refused = definition.refused and definition.refused.replacing(id=new)
    definitions.save(session, definition)
    for child in children:
        child.config = _following(child.config, old, new)
        child.refused = child.refused and _following(child.refused, old, new)
        definitions.save(session, child)
    for other in definitions.every(session):
        if old in other.layout.follows:
            other = definitions.locked(session, other)
            other.layout.follows = [new if name == old else name for name in other.layout.follows]
            definitions.save(session, other)
    if parent_id := definition.config.source.transform:
        parent = _locked(session, parent_id)
        parent.layout.children[new] = parent.layout.children.pop(old)
        definitions.save(session, parent)
    # A daemon drops the old id, and the view must tell if none takes up the new one.
    if sign := heartbeat.read(session).signs.get(old):
        heartbeat.write(session, {new: sign}, first={})
    return [child.config.id for child in children]


def _locked(session: Session, transform_id: str) -> Definition:
    found = definitions.find(session, transform_id)
    assert found  # a parent outlives its children, and forgets them as they go
    return definitions.locked(session, found)


def _following(config: TransformConfig, old: str, new: str) -> TransformConfig:
    return config.with_source(transform=new) if config.source.transform == old else config


def _taken(transform_id: str) -> Invalid:
    return Invalid(f'there is a transform "{transform_id}" already; choose another id')
