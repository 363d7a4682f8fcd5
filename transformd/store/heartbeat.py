"""What daemons say of their polls, since a poll that finds nothing writes nothing.

It is one row for all daemons and transforms: JSON from each id to the fields of its `Sign`, in whole
seconds. The row lives in `remote_destinations`, under a key that can't be an id. A new table would
stop the subscribers of a published schema, and an unlogged one can't be read on a replica.
"""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from transformd.compiler.statement import Statement
from transformd.store.connections import Session
from transformd.time.instants import SECOND

KEY = "#heartbeat"


class Sign(NamedTuple):
    """A sign of life, for one transform."""

    overdue_at: int
    """With no newer sign by then, its daemon is dead or stuck."""
    verified_at: int | None


class Pulse(NamedTuple):
    now: int
    signs: Mapping[str, Sign]
    """By id."""
    is_read_only: bool


_READ = Statement(f"""
    SELECT statement_timestamp(), (SELECT url FROM transformd.remote_destinations WHERE id = '{KEY}'),
           current_setting('transaction_read_only')::boolean
""")
_WRITE = Statement.fixed(f"""
    INSERT INTO transformd.remote_destinations AS r
    VALUES ('{KEY}', (%(first)s::jsonb || %(newer)s::jsonb)::text)
    ON CONFLICT (id) DO UPDATE SET url = (%(first)s::jsonb || coalesce(
        (SELECT jsonb_object_agg(key, value) FROM jsonb_each(r.url::jsonb)
         WHERE key IN (SELECT id FROM transformd.definitions)), '{{}}') || %(newer)s::jsonb)::text
    RETURNING url
""")
_FORGET = Statement.fixed(f"""
    UPDATE transformd.remote_destinations SET url = (url::jsonb - %(id)s::text)::text
    WHERE CASE WHEN id = '{KEY}' THEN url::jsonb ? %(id)s::text END
""")


def read(session: Session) -> Pulse:
    now, text, is_read_only = session.one(_READ)
    return Pulse(now, _parse(text or "{}"), is_read_only)


def write(
    session: Session, newer: Mapping[str, Sign], first: Mapping[str, Sign]
) -> Mapping[str, Sign]:
    """Those in `first` are kept only for transforms that have no sign yet. Gives all the signs."""
    return _parse(session.value(_WRITE, {"newer": _serialize(newer), "first": _serialize(first)}))


def forget(session: Session, transform_id: str) -> None:
    """No daemon is expected to run it. If one does, that one will say so again."""
    session.run(_FORGET, {"id": transform_id})


def _serialize(signs: Mapping[str, Sign]) -> str:
    seconds = {name: [time and time // SECOND for time in sign] for name, sign in signs.items()}
    return json.dumps(seconds, ensure_ascii=False)


@lru_cache(maxsize=8)
def _parse(text: str) -> Mapping[str, Sign]:
    return {
        name: Sign(overdue * SECOND, verified and verified * SECOND)
        for name, (overdue, verified) in json.loads(text).items()
    }
