"""A search of a table's rows."""

from pathlib import Path
from typing import Any

from transformd.aggregations.core.answers import View
from transformd.aggregations.core.levels import Grain, Level
from transformd.compiler.plan import sql_expressions
from transformd.errors import Invalid
from transformd.expressions.fields import Fields
from transformd.search.answering import compile_search, respond
from transformd.search.clock import Clock
from transformd.search.request import Request, parsed
from transformd.search.scans import Scans
from transformd.store import catalog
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
    with parsed(body, base if trusted else None) as request:
        check_trust(body, trusted=trusted)
        clock = Clock(request.seconds(timeout))
        with clock.reading(database) as session:
            relation = catalog.describe(session, table)
            described = catalog.with_sql_results(session, relation.table, sql_expressions(body))
            fields = Fields(described, trusted=trusted, now=database_clock(session))
        root = request.lower(fields)
        compiled = compile_search(request, root, Scans(fields, _uncounted(request, root)))
        try:
            with clock.reading(database, *relation.lock) as session:
                return respond(compiled, clock, session, session, {})
        except BAD_VALUES as error:
            BadRowFinder(relation, list(sql_expressions(body))).annotate(error, database)
            raise


def check_trust(body: object, *, trusted: bool) -> None:
    """SQL that is not trusted must not reach the server, even to have its type found."""
    if not trusted and (found := next(sql_expressions(body), None)):
        reason = 'SQL is taken only from files and the command line; use "script" here'
        raise Invalid(reason, *found[1])


def _uncounted(request: Request, root: View) -> frozenset[Level]:
    def added(grain: Grain) -> list[Level]:
        below = [level for child in grain.children for level in added(child)]
        return [*list(grain.levels.values())[1:], *below]

    return frozenset(added(root.grain) + [root.grain.main] * (not request.counts_rows))
