"""A search that is answered from a transform's rollup, as if it had been sent to the raw table."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from transformd.changes.parent.lineage import open_rollup
from transformd.compiler.statement import Statement
from transformd.engine.deploy.deployment import locate_lineage
from transformd.errors import Invalid
from transformd.search.answering import levels_of, respond
from transformd.search.derived import derived_search
from transformd.search.freshness import RollupSnapshot
from transformd.search.request import Request, parsed
from transformd.search.time_limit import MultiValued, TimeLimit
from transformd.store import catalog
from transformd.store.catalog import Relation, database_clock
from transformd.store.connections import Database, Databases
from transformd.store.definitions import Definition
from transformd.store.lookups import finds_one_row
from transformd.store.transactions import DatabasePair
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
    with parsed(body, base, trusted=trusted) as request:
        limit = TimeLimit(request.seconds(timeout), "search a coarser rollup")
        answer = partial(_answer, databases, transform_id, limit, trusted)
        try:
            return answer(request, body)
        except MultiValued:
            if request.track_total_hits is False or not isinstance(body, dict):
                raise
        # It may be only the total that would count a row twice.
        no_total = {"track_total_hits": False}
        return answer(request.model_copy(update=no_total), body | no_total)


def _answer(
    databases: Databases,
    transform_id: str,
    limit: TimeLimit,
    trusted: bool,
    request: Request,
    body: object,
) -> dict[str, Any]:
    with ExitStack() as stack:
        database, lineage = locate_lineage(databases, transform_id)
        source, raw = _raw_table(databases, limit, lineage[-1]) or (database, None)
        is_local, locks = source is database, raw.lock if raw else []
        pair = DatabasePair(database, source).under(lineage[-1].layout.settings)
        database, source = pair.dest, pair.source
        here = there = stack.enter_context(limit.reading(database, *locks * is_local))
        now = database_clock(here)
        snapshot = RollupSnapshot.of(here, transform_id, raw.table if raw else None, now)
        search = derived_search(snapshot.rollup, request, body, now, trusted=trusted)
        has_view = bool(snapshot.chain[0].config.dest.live_view)
        # During a build, raw rows can be narrowed by the query, which the view's cells can't.
        tries_view = has_view and not (snapshot.is_current and snapshot.record.progress.pending)
        if tries_view:
            snapshot = snapshot.made_live(here, pair, now)
        if raw and snapshot.is_current and not snapshot.live:
            there = here if is_local else stack.enter_context(limit.reading(source, *locks))
            snapshot = snapshot.with_changes(here, there, raw, pair, now)
        is_behind = snapshot.changed is None if snapshot.is_whole else has_view
        if is_behind and is_local and not tries_view:
            snapshot = snapshot.made_live(here, pair, now)
        snapshot.check_whole()
        unread = snapshot.unread(levels_of(search.root))
        compiled, unfilled = search.compiled(snapshot, unread, is_local=is_local)
        parameters = unread.parameters if unread else snapshot.live or {}
        for gaps, is_in_use in unfilled:
            if limit.run(here, is_in_use, parameters)[0][0]:
                raise Invalid(
                    f'an aggregation or key was added to "{transform_id}" after buckets before '
                    f"{to_iso(gaps.end)} were sealed, so they lack it; add a range query that starts there"
                )
        return respond(compiled, limit, here, there, parameters) | {"rollup": snapshot.summary()}


def _raw_table(
    databases: Databases, limit: TimeLimit, first: Definition
) -> tuple[Database, Relation] | None:
    """With its database, if its newest rows are of use and it is still there."""
    plan = open_rollup([first]).plan
    if not plan.follows_buckets:
        return None
    source = databases.at(first.config.source.url)
    with limit.reading(source) as session:
        relation = catalog.find_again(session, plan.table)
        if relation and plan.table.lookups:
            is_unique = session.value(Statement(f"SELECT {finds_one_row(plan.table)}"))
            relation = relation if is_unique else None
    return (source, relation) if relation else None
