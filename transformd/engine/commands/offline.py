"""Checking a config with no database, by compiling it for a table that has whatever it names.

The columns' types are guesses, so an error counts only if no other guess would get past it.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from transformd.compiler.plan import check_name, compile_plan
from transformd.compiler.publishing import Publishing
from transformd.compiler.sql_options import OVER_GROUPS, sql_expressions
from transformd.compiler.storage import cell_tables
from transformd.config.documents import along
from transformd.config.models import TransformConfig
from transformd.errors import Invalid, at
from transformd.expressions.types import EDITION, Column, Table
from transformd.store.catalog import split_name

# `jsonb` serves as a number, a key or a document, and so is the first guess.
_TYPES = ("jsonb", "timestamptz", "numeric", "int8", "text", "bool", "inet", "point", "uuid")
_BY_AGGREGATION = {"date_": "timestamptz", "geo": "point", "ip_": "inet"}


class _AnyColumns(dict[str, Column]):
    """Makes up each column as it is asked for. What follows a dot is taken for a path."""

    def __contains__(self, name: object) -> bool:
        return "." not in str(name) or super().__contains__(name)

    def __missing__(self, name: str) -> Column:
        return self.setdefault(name, Column(name, _TYPES[0], _TYPES[0]))


class _Attempt(NamedTuple):
    error: Invalid | None
    has_plan: bool
    """If so, only the destination's columns are at fault."""
    names: set[str]
    """The columns and `sql` expressions that it came to."""


def check(config: TransformConfig) -> None:
    """Raises `Invalid` for what would be refused whatever the database holds."""
    with at("dest", "table"):
        check_name(
            split_name(config.dest.table)[1] if config.dest.table else config.id, "table name"
        )
    if config.select:
        _ = config.tables  # which parses it
    if config.source.table is None or any(sql_expressions(config.written(), OVER_GROUPS)):
        return  # the rest depends on real columns, or on the types that PostgreSQL gives
    if config.source.lookups:
        return  # a stand-in could not tell their fields from paths
    with at("source", "table"):
        split_name(config.source.table)
    written, known = config.written(), _sync_column(config)
    guesses = dict(_guesses(written)) | known
    if config.latest and config.retention_policy:  # its destination has all the table's columns
        guesses.setdefault(config.retention_policy.time.field, "timestamptz")
    first = _compile(config, guesses)
    if first.error is None:
        return
    there = str(along(written, first.error.location)[-1])
    for name, kind in product(first.names - known.keys(), _TYPES):
        other = _compile(config, guesses | {name: kind})
        if other.error is None or other.has_plan > first.has_plan:
            return
        if other.has_plan == first.has_plan and str(other.error) != str(first.error):
            is_named = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", there)
            if is_named or other.error.location == first.error.location:
                return
    raise first.error


def _compile(config: TransformConfig, types: Mapping[str, str]) -> _Attempt:
    texts = {text for text, _ in sql_expressions(config.written())}
    typed = {name: Column(name, kind, kind) for name, kind in types.items()}
    columns = _AnyColumns({name: column for name, column in typed.items() if name not in texts})
    results = {text: typed.get(text) or _AnyColumns()[text] for text in texts}
    table = Table(
        "public",
        config.source.table or "",
        columns,
        sql_results=results,
        edition=EDITION,
        first_edition=EDITION,
    )
    plan = None
    try:
        plan = compile_plan(config, table, now=0)
        publishing = Publishing(plan, cell_tables(plan, "transformd", "t0"), "public", config.id)
        _ = publishing.columns, publishing.expiring_column
    except Invalid as error:
        return _Attempt(error, plan is not None, {*columns, *texts})
    return _Attempt(None, True, set())


def _sync_column(config: TransformConfig) -> dict[str, str]:
    """Its type is no guess, or none that matters."""
    if not (time := config.sync and config.sync.time):
        return {}
    unit = str(time.format)
    return {time.field: "int8" if "epoch" in unit else "uuid" if "uuid" in unit else "timestamptz"}


def _guesses(data: Any) -> Iterator[tuple[str, str]]:
    for key, value in data.items() if isinstance(data, dict) else ():
        field = value.get("field") if isinstance(value, dict) else None
        for start, kind in _BY_AGGREGATION.items():
            if key.startswith(start) and isinstance(field, str) and "." not in field:
                yield field, kind
        yield from _guesses(value)
