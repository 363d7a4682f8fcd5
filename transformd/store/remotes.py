"""In the daemon's database: where the transforms that have a `dest.url` are kept."""

from transformd.compiler.statement import Statement
from transformd.store import heartbeat
from transformd.store.connections import Session
from transformd.store.urls import without_password

_REMOTES = Statement.indexed(
    f"SELECT id, url FROM transformd.remote_destinations WHERE id <> '{heartbeat.KEY}'"
)
_SET_REMOTE = Statement.fixed("""
    INSERT INTO transformd.remote_destinations AS r VALUES (%(id)s, %(url)s)
    ON CONFLICT (id) DO UPDATE SET url = excluded.url WHERE r.url <> excluded.url
""")
_UNSET_REMOTE = Statement.fixed(
    "DELETE FROM transformd.remote_destinations WHERE id = %(id)s::text"
)


def remote_destinations(session: Session) -> dict[str, str]:
    """URLs by id."""
    return dict(session.run(_REMOTES))


def set_destination(session: Session, transform_id: str, url: str | None) -> None:
    statement = _SET_REMOTE if url else _UNSET_REMOTE
    session.run(statement, {"id": transform_id, "url": url and without_password(url)})
