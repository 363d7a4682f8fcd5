"""A search of a table's rows."""

from pathlib import Path
from typing import Any

from transformd.aggregations.core.answers import View
from transformd.aggregations.core.levels import Grain, Level
from transformd.compiler.sql_options import sql_expressions
from transformd.expressions.fields import Fields
from transformd.search.answering import compile_search, respond
from transformd.search.request import Request, parsed
from transformd.search.scans import Scans
from transformd.search.time_limit import TimeLimit
from transformd.store import catalog, user_sql
from transformd.store.bad_rows import BAD_VALUES, BadRowFinder
from transformd.store.catalog import database_clock
from transformd.store.connections import Database


def search_table(
    database: Database,
    table: str,
    body: object,
    *,
    trusted: bool = True,
    timeout: float = 300,
    base: Path | None = None,
) -> dict[str, Any]:
    """Elasticsearch's response. `base` is the folder in which the body's Python files lie."""
    with parsed(body, base, trusted=trusted) as request:
        limit = TimeLimit(request.seconds(timeout))
        with limit.reading(database) as session:
            relation = catalog.describe(session, table)
            described = user_sql.with_sql_results(session, relation.table, sql_expressions(body))
            fields = Fields(described, trusted=trusted, now=database_clock(session))
        root = request.lower(fields)
        compiled = compile_search(request, root, Scans(fields, _uncounted(request, root)))
        try:
            with limit.reading(database, *relation.lock) as session:
                return respond(compiled, limit, session, session, {})
        except BAD_VALUES as error:
            BadRowFinder(relation, list(sql_expressions(body))).annotate(error, database)
            raise


def _uncounted(request: Request, root: View) -> frozenset[Level]:
    def added(grain: Grain) -> list[Level]:
        below = [level for child in grain.children for level in added(child)]
        return [*list(grain.levels.values())[1:], *below]

    return frozenset(added(root.grain) + [root.grain.main] * (not request.counts_rows))
