"""Asking the live view's code what a checkpoint would do to a rollup's cells."""

from collections.abc import Sequence

import psycopg

from transformd import sql
from transformd.compiler.statement import Parameters, Statement
from transformd.engine.deploy.live_view import chain
from transformd.engine.deploy.live_view.function import LEFT_BEHIND, Function, name_of
from transformd.store.connections import Session
from transformd.store.definitions import Definition
from transformd.store.transactions import DatabasePair
from transformd.time.instants import WEEK

_BLOCKS: dict[str, tuple[Sequence[Definition], int, str]] = {}
"""By token, with the lineage and the week that each is for. A dashboard searches again and again."""


def handed_over(
    session: Session, lineage: Sequence[Definition], databases: DatabasePair, now: int
) -> Parameters | None:
    """For `overlay`, from the database that has both the source and the rollup.

    None where a live view would raise an error. Without a view, also where it would read whole
    buckets, which may be all of them.
    """
    definition = lineage[0]
    call = f"transformd.{name_of(definition.layout)}(false, true) AS (replaced tstzmultirange, cells json[])"
    try:
        with session.savepoint():
            if definition.config.dest.live_view:
                query = Statement(f"SELECT replaced::text, cells::text FROM {call}")
            else:
                session.script(f"DO {sql.quote_text(_block(session, lineage, databases, now))}")
                query = LEFT_BEHIND
            replaced, cells = session.one(query)
    except psycopg.DatabaseError as error:
        if isinstance(error, psycopg.errors.QueryCanceled) or session.connection.closed:
            raise
        return None
    return {"replaced": replaced, "new_cells": cells or None}


def _block(
    session: Session, lineage: Sequence[Definition], databases: DatabasePair, now: int
) -> str:
    token = lineage[0].layout.token
    known = _BLOCKS.get(token)
    if known is None or known[:2] != (lineage, now // WEEK):
        stages = chain.recall(session, lineage, databases, now)
        block = Function(session, stages, reads_buckets=False).block()
        known = _BLOCKS[token] = lineage, now // WEEK, block
    return known[2]
