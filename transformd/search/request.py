"""A search body, and the view of the one bucket that holds all its aggregations."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, field_validator

from transformd.aggregations import tree
from transformd.aggregations.buckets.filters import Global
from transformd.aggregations.core.answers import View
from transformd.aggregations.core.base import Pipeline
from transformd.aggregations.core.scope import Scope
from transformd.compiler.sql_options import sql_expressions
from transformd.errors import Invalid, at
from transformd.expressions.fields import Fields
from transformd.expressions.queries import Query
from transformd.options import Options, refusal, validate
from transformd.time.durations import DurationText, parse_duration
from transformd.time.instants import SECOND
from transformd.validation_errors import as_written

_NO_HITS = "a search gives aggregations and no rows, so remove it"


class Request(Options):
    synonyms: ClassVar[Mapping[str, str]] = {"aggs": "aggregations"}
    retired: ClassVar[Mapping[str, str]] = {
        "facets": 'write "aggs"',
        **dict.fromkeys(("from", "sort", "fields", "post_filter", "search_after"), _NO_HITS),
    }

    query: Query | None = None
    aggregations: dict[str, tree.Entry] = {}  # noqa: RUF012
    size: int = 0
    source: Any = Field(default=None, alias="_source")
    track_total_hits: bool | Annotated[int, Field(ge=0)] = True
    timeout: DurationText | None = None

    @field_validator("size")
    @classmethod
    def _no_hits(cls, size: int) -> int:
        if size:
            raise refusal('a search gives aggregations and no rows; write 0, or use "top_metrics"')
        return size

    @property
    def reads_count(self) -> bool:
        """Whether some aggregation may read the number of rows that match the query."""
        return any(
            isinstance(entry.options, Pipeline | Global) for entry in self.aggregations.values()
        )

    @property
    def counts_rows(self) -> bool:
        return self.track_total_hits is not False or self.reads_count

    def seconds(self, limit: float) -> float:
        """A body may shorten the time limit, but not lengthen it. Zero is no limit."""
        asked = parse_duration(self.timeout or "0") / SECOND
        return min(asked, limit) if asked and limit else asked or limit

    def lower(self, fields: Fields, *, folds: bool | None = None) -> View:
        conjuncts = self.query.conjuncts() if self.query else []
        with at("query"):
            apart, whole = fields.noting(), fields.noting()
            try:
                where = tuple(query.condition(apart) for query in conjuncts)
            except Invalid:
                assert self.query
                self.query.condition(whole)  # its errors point at what was written
                raise
        scope = replace(Scope.root(fields, where, in_pivot=False), folds=folds)
        scope.level()
        if self.query and apart.unreadable and folds is None:  # a rollup has no rows to look at
            self.query.condition(whole)
            scope.watch_left_out(whole.unreadable)
        with at("aggregations"):
            return View(scope.grain, tree.lower(self.aggregations, scope))


@contextmanager
def parsed(body: object, base: Path | None, *, trusted: bool = True) -> Iterator[Request]:
    """Errors from the block spell their path as the body does."""
    request = validate(Request, body, base if trusted else None)
    try:
        # SQL that is not trusted must not reach the server, even to have its type found.
        if not trusted and (found := next(sql_expressions(body), None)):
            reason = 'SQL is taken only from files and the command line; use "script" here'
            raise Invalid(reason, *found[1])
        yield request
    except Invalid as error:
        error.location = as_written(error.location, body)
        raise
