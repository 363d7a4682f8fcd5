"""A search that is answered from a transform's rollup, as if it had been sent to the raw table."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from transformd.engine.inspection import database_clock
from transformd.engine.preparation import locate_lineage
from transformd.errors import Invalid
from transformd.search.answering import respond
from transformd.search.clock import Clock
from transformd.search.derived import derived_search
from transformd.search.opened import Opened
from transformd.search.request import parsed
from transformd.search.table import check_trust
from transformd.store import catalog
from transformd.store.catalog import Relation
from transformd.store.connections import Database, Databases
from transformd.store.definitions import Definition
from transformd.time.instants import to_iso


def search_transform(
    databases: Databases,
    transform_id: str,
    body: object,
    *,
    trusted: bool = True,
    timeout: float = 300,
    base: Path | None = None,
) -> dict[str, Any]:
    """Elasticsearch's response, with a `rollup` member that says how current it is."""
    with parsed(body, base if trusted else None) as request, ExitStack() as stack:
        check_trust(body, trusted=trusted)
        clock = Clock(request.seconds(timeout))
        database, lineage = locate_lineage(databases, transform_id)
        source, table = _raw_table(databases, clock, lineage[-1])
        is_local, locks = source is database, table.lock if table else []
        here = there = stack.enter_context(clock.reading(database, *locks * is_local))
        opened = Opened.of(here, transform_id, has_raw_table=table is not None)
        search = derived_search(opened.rollup, request, body, database_clock(here), trusted=trusted)
        unread = opened.unread(search.levels)
        compiled, gaps = search.compiled(opened, unread, is_local=is_local)
        parameters = unread.parameters if unread else {}
        for first, is_in_use in gaps:
            if clock.run(here, is_in_use, parameters)[0][0]:
                raise Invalid(
                    f'an aggregation was added to "{transform_id}" after its buckets before '
                    f"{to_iso(first)} were sealed, so they lack it; add a range query that starts there"
                )
        if unread and not is_local:
            there = stack.enter_context(clock.reading(source, *locks))
        return respond(compiled, clock, here, there, parameters) | {"rollup": opened.summary()}


def _raw_table(
    databases: Databases, clock: Clock, first: Definition
) -> tuple[Database, Relation | None]:
    """Its database, and the table if it is still there and its newest rows may be read."""
    source, sync = databases.at(first.config.source.url), first.config.sync
    if sync is None or sync.time is None or first.layout.table is None:
        return source, None
    with clock.reading(source) as session:
        return source, catalog.find_again(session, first.layout.table)
