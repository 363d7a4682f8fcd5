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

_MOST_BYTES = 2**26
"""Of new cells, which pass through our memory. Only a build has so many."""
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
    try:
        with session.savepoint():
            if definition.config.dest.live_view:
                call = f"transformd.{name_of(definition.layout)}(false, true)"
                given = f"SELECT a::text, b::text FROM {call} AS (a tstzmultirange, b json[])"
            else:
                session.script(f"DO {sql.quote_text(_block(session, lineage, databases, now))}")
                given = LEFT_BEHIND
            query = f"""SELECT replaced, nullif(cells, '') FROM ({given} OFFSET 0) _given(replaced, cells)
                        WHERE (octet_length(cells) > {_MOST_BYTES}) IS NOT TRUE"""
            found = session.run(Statement(query))
    except psycopg.DatabaseError as error:
        if isinstance(error, psycopg.errors.QueryCanceled) or session.connection.closed:
            raise
        return None
    return {"replaced": found[0][0], "new_cells": found[0][1]} if found else None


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
